//! The record's logic, on a repository that exists only in memory.

mod fake;

use self::fake::Shop;
use crate::model::{DecisionKind, SessionKey};
use crate::plugin::BranchHistory;

const TESTS: &str = "Always write tests.";
const FLOATS: &str = "Never use floats.";

/// `main` has one rule. `side` is checked out, and has another and a commit.
fn with_side_branch() -> Shop {
    let mut shop = Shop::new();
    shop.work("1", &format!("Build the cart. {TESTS}"));
    shop.branch("side");
    shop.commit(&[]);
    shop.work("2", &format!("Add coupons. {FLOATS}"));
    shop
}

#[test]
fn a_branch_has_its_parents_rules_up_to_its_beginning() {
    let mut shop = with_side_branch();
    shop.switch("main");
    shop.work("3", "Fix the footer. Never use tabs.");
    assert_eq!(shop.rules("side"), [TESTS, FLOATS]);
    assert_eq!(shop.rules("main"), [TESTS, "Never use tabs."]);
}

#[test]
fn a_merge_brings_the_rules_up_to_it_even_after_the_branch_is_deleted() {
    let mut shop = with_side_branch();
    shop.switch("main");
    shop.commit(&["side"]);
    shop.git().branches.remove("side");
    assert_eq!(shop.rules("main"), [TESTS, FLOATS]);
}

#[test]
fn a_reversal_counts_on_its_own_branch_and_where_that_is_merged() {
    let mut shop = with_side_branch();
    shop.work("3", "Add a banner. Forget what I said about tests.");
    assert_eq!((shop.rules("side"), shop.rules("main")), (vec![FLOATS.to_owned()], vec![TESTS.to_owned()]));
    shop.switch("main");
    shop.commit(&["side"]);
    assert_eq!(shop.rules("main"), [FLOATS]);
}

#[test]
fn a_checkout_in_the_middle_of_a_command_merges_nothing() {
    let mut shop = with_side_branch();
    shop.switch("main");
    shop.git().switches_to = Some("side".to_owned());
    shop.engine().activate(&[]).unwrap();
    assert_eq!(shop.git().head, "side");
    assert_eq!(shop.rules("main"), [TESTS]);
}

#[test]
fn a_renamed_branch_keeps_its_record_and_its_old_name_starts_afresh() {
    let mut shop = with_side_branch();
    {
        let mut git = shop.git();
        let renamed = BranchHistory { renamed_to: Some("coupons".to_owned()), ..BranchHistory::default() };
        let history = git.branches.insert("side".to_owned(), renamed).unwrap();
        git.branches.insert("coupons".to_owned(), history);
        git.head = "coupons".to_owned();
    }
    shop.engine().activate(&[]).unwrap();
    shop.switch("main");
    shop.branch("side");
    assert_eq!(shop.rules("side"), [TESTS]);
    assert_eq!(shop.rules("coupons"), [TESTS, FLOATS]);
}

#[test]
fn a_deleted_branchs_name_means_a_new_branch() {
    let mut shop = with_side_branch();
    shop.switch("main");
    shop.branch("side");
    shop.work("3", "Add a banner.");
    assert_eq!(shop.rules("side"), [TESTS]);
    let log = shop.engine().decisions().unwrap();
    assert!(log[1].branch.as_ref().unwrap().starts_with("side until "), "{log:?}");
}

#[test]
fn a_session_that_switches_branch_has_a_span_on_each() {
    let mut shop = Shop::new();
    let mut session = shop.session("1", "Build the cart.");
    shop.branch("side");
    shop.add_turn(&mut session, &format!("Add coupons. {FLOATS}"));
    let page = shop.take_in(session);
    assert!(page.contains("## Goal\n> Add coupons.") && page.contains("The same session was on `main`"), "{page}");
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
fn a_merged_rule_can_be_taken_back_before_the_merge_is_noticed() {
    let mut shop = with_side_branch();
    shop.switch("main");
    shop.commit(&["side"]);
    shop.work("3", "Round the totals. Floats are fine.");
    assert_eq!(shop.rules("main"), [TESTS]);
}

#[test]
fn a_namesake_from_before_the_first_run_is_another_branch() {
    let mut shop = Shop::new();
    shop.branch("fix");
    let abandoned = shop.session("1", &format!("Try a new cart. {FLOATS}"));
    shop.switch("main");
    shop.branch("fix");
    shop.work("2", &format!("Mend the cart. {TESTS}"));
    shop.take_in(abandoned);
    assert_eq!(shop.rules("fix"), [TESTS]);
    let earlier = shop.engine().decisions().unwrap().remove(0).branch.unwrap();
    assert_eq!(shop.rules(&earlier), [FLOATS]);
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
