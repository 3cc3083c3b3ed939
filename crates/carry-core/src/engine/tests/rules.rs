//! Which rules are in force.

use super::fake::Shop;
use crate::model::{DecisionKind, SessionKey};

const TESTS: &str = "Always write tests.";
const FLOATS: &str = "Never use floats.";

#[test]
fn a_lasting_rule_and_its_taking_back_count_on_every_branch_at_once() {
    let mut shop = Shop::new();
    shop.work("1", &format!("Build the cart. {TESTS}"));
    shop.branch("side");
    shop.work("2", &format!("Add coupons. {FLOATS} Don't touch the ledger."));
    assert_eq!(shop.rules("main"), [TESTS, FLOATS]);
    shop.work("3", "Add a banner. Forget what I said about tests.");
    assert_eq!(shop.rules("main"), [FLOATS]);
    shop.switch("main");
    shop.work("4", "Round the totals. Floats are fine.");
    assert_eq!(shop.rules("side"), [""; 0]);
}

#[test]
fn the_same_instruction_lasts_once_two_different_requests_have_had_it() {
    const RULE: &str = "Don't add comments to the code.";
    let mut shop = Shop::new();
    for id in ["1", "2"] {
        shop.work(id, &format!("Build the cart. {RULE} Don't commit yet."));
    }
    shop.work("3", "Fix the footer.");
    assert_eq!(shop.rules("main"), [""; 0]);
    shop.work("4", "Add coupons. Please do not add comments to the code. Don't commit yet.");
    shop.work("5", "Fix the header.");
    assert_eq!(shop.rules("main"), [RULE]);
    shop.engine().forget(&SessionKey::new("test", "4")).unwrap();
    assert_eq!(shop.rules("main"), [""; 0]);
}

#[test]
fn words_between_two_statings_take_back_nothing_that_did_not_bind_then() {
    for order in [[0, 1, 2], [2, 0, 1]] {
        let mut shop = Shop::new();
        let requests =
            ["Build the cart. Avoid mocks.", "Test the footer. Mocks are fine.", "Add coupons. Avoid mocks."];
        let mut sessions = requests.map(|request| Some(shop.session(request, request)));
        for at in order {
            shop.take_in(sessions[at].take().unwrap());
        }
        shop.work("4", "Fix the header.");
        assert_eq!(shop.rules("main"), ["Avoid mocks."], "{order:?}");
    }
}

#[test]
fn a_note_finds_its_words_in_an_earlier_session_whichever_is_taken_in_first() {
    for is_reversed in [false, true] {
        let mut shop = Shop::new();
        let first = shop.session("1", "Build the cart. Prices are whole cents here.");
        let resume = crate::text::marker::resume_close(&crate::model::TaskId::of(&["test", "1"]));
        let mut second = shop.session("2", &format!("Go on. {resume}"));
        second.reply("[carry] rule: \"Prices are whole cents\"");
        let mut sessions = [first, second];
        sessions.rotate_left(usize::from(is_reversed));
        for session in sessions {
            shop.take_in(session);
        }
        shop.work("3", "Fix the footer.");
        assert_eq!(shop.rules("main"), ["Prices are whole cents here."]);
        shop.engine().forget(&SessionKey::new("test", "1")).unwrap();
        assert_eq!(shop.rules("main"), [""; 0]);
    }
}

#[test]
fn a_kept_rule_is_taken_back_only_by_what_is_said_after_that() {
    let mut shop = Shop::new();
    shop.work("1", "Build the cart. Don't use lodash here at all.");
    shop.work("2", "Sort the list. Don't use lodash.");
    let between = shop.session("3", "Sort the table. Lodash is fine.");
    let id = shop.engine().rules().unwrap().remove(0).id;
    shop.engine().keep_rules(&[id], false).unwrap();
    shop.take_in(between);
    assert_eq!(shop.rules("main"), ["Don't use lodash."]);
    shop.work("4", "Sort the menu. Lodash is fine.");
    assert_eq!(shop.rules("main"), [""; 0]);
}

#[test]
fn what_is_in_force_does_not_depend_on_the_order_of_intake() {
    let requests = ["Never use lodash. Never use tabs.", "Lodash is fine. Tabs are fine.", "Never use tabs."];
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let mut shop = Shop::new();
        let mut sessions = requests.map(|request| Some(shop.session(request, &format!("Build the cart. {request}"))));
        for at in order {
            shop.take_in(sessions[at].take().unwrap());
        }
        assert_eq!(shop.rules("main"), ["Never use tabs."], "{order:?}");
    }
}

#[test]
fn reverting_a_rule_reverts_every_stating_of_it() {
    let mut shop = Shop::new();
    for id in ["1", "2"] {
        shop.work(id, &format!("Build page {id}. {FLOATS}"));
    }
    let log = shop.engine().decisions().unwrap();
    assert_eq!(log.len(), 1);
    shop.engine().revert(&log[0].id, None).unwrap();
    assert_eq!(shop.rules("main"), [""; 0]);

    // The reversal outlasts the session whose entry it named.
    shop.engine().forget(&SessionKey::new("test", "1")).unwrap();
    assert_eq!(shop.rules("main"), [""; 0]);
    shop.engine().decide(DecisionKind::Rule, FLOATS).unwrap();
    assert_eq!(shop.rules("main"), [FLOATS]);
}

#[test]
fn recording_a_rule_of_one_task_makes_it_last() {
    let mut shop = Shop::new();
    shop.work("1", "Build the cart. Don't deploy yet.");
    shop.engine().decide(DecisionKind::Rule, "Don't deploy yet.").unwrap();
    shop.work("2", "Fix the footer.");
    assert_eq!(shop.rules("main"), ["Don't deploy yet."]);
}

#[test]
fn words_that_name_one_rule_take_back_no_second_when_an_older_session_arrives() {
    let mut shop = Shop::new();
    let older = shop.session("1", "Set up the build. Never use yarn in CI.");
    let mut newer = shop.session("2", "Tidy the packages. Always pin yarn versions.");
    shop.add_turn(&mut newer, "Forget what I said about yarn.");
    shop.take_in(newer);
    shop.take_in(older);
    assert_eq!(shop.rules("main"), ["Never use yarn in CI."]);
}

#[test]
fn a_recorded_rule_outlasts_the_session_that_said_the_same() {
    let mut shop = Shop::new();
    shop.work("1", &format!("Build the cart. {FLOATS}"));
    shop.engine().decide(DecisionKind::Rule, FLOATS).unwrap();
    shop.engine().forget(&SessionKey::new("test", "1")).unwrap();
    assert_eq!(shop.rules("main"), [FLOATS]);
}

#[test]
fn a_rule_that_two_sessions_took_back_stays_out_when_one_is_forgotten() {
    let mut shop = Shop::new();
    shop.work("1", &format!("Build the cart. {FLOATS}"));
    for id in ["2", "3"] {
        shop.work(id, "Round the totals. Floats are fine.");
    }
    shop.engine().forget(&SessionKey::new("test", "2")).unwrap();
    assert_eq!(shop.rules("main"), [""; 0]);
}
