//! Which decisions a branch has.

use super::fake::Shop;
use crate::plugin::BranchHistory;

const TABLE: &str = "We chose a table for the cart lines.";
const CENTS: &str = "We chose whole cents for all amounts.";

/// `main` has one decision. `side` is checked out, and has another and a commit.
fn with_side_branch() -> Shop {
    let mut shop = Shop::new();
    shop.work("1", &format!("Build the cart. {TABLE}"));
    shop.branch("side");
    shop.commit(&[]);
    shop.work("2", &format!("Add coupons. {CENTS}"));
    shop
}

#[test]
fn a_branch_has_its_parents_decisions_up_to_its_beginning() {
    let mut shop = with_side_branch();
    shop.switch("main");
    shop.work("3", "Fix the footer. We chose a grid for the footer links.");
    assert_eq!(shop.decisions("side"), [TABLE, CENTS]);
    assert_eq!(shop.decisions("main"), [TABLE, "We chose a grid for the footer links."]);
}

#[test]
fn a_merge_brings_the_decisions_up_to_it_even_after_the_branch_is_deleted() {
    let mut shop = with_side_branch();
    shop.switch("main");
    shop.commit(&["side"]);
    shop.git().branches.remove("side");
    assert_eq!(shop.decisions("main"), [TABLE, CENTS]);
}

#[test]
fn a_checkout_in_the_middle_of_a_command_merges_nothing() {
    let mut shop = with_side_branch();
    shop.switch("main");
    shop.git().switches_to = Some("side".to_owned());
    shop.engine().activate(&[]).unwrap();
    assert_eq!(shop.git().head, "side");
    assert_eq!(shop.decisions("main"), [TABLE]);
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
    assert_eq!(shop.decisions("side"), [TABLE]);
    assert_eq!(shop.decisions("coupons"), [TABLE, CENTS]);
}

#[test]
fn a_deleted_branchs_name_means_a_new_branch() {
    let mut shop = with_side_branch();
    shop.switch("main");
    shop.branch("side");
    shop.work("3", "Add a banner.");
    assert_eq!(shop.decisions("side"), [TABLE]);
    let log = shop.engine().decisions().unwrap();
    assert!(log[1].branch.as_ref().unwrap().starts_with("side until "), "{log:?}");
}

#[test]
fn a_session_that_switches_branch_has_a_span_on_each() {
    let mut shop = Shop::new();
    let mut session = shop.session("1", "Build the cart.");
    shop.branch("side");
    shop.add_turn(&mut session, &format!("Add coupons. {CENTS}"));
    let page = shop.take_in(session);
    assert!(page.contains("## Goal\n> Add coupons.") && page.contains("The same session was on `main`"), "{page}");
    assert_eq!(shop.decisions("main"), [""; 0]);
}

#[test]
fn a_namesake_from_before_the_first_run_is_another_branch() {
    let mut shop = Shop::new();
    shop.branch("fix");
    let abandoned = shop.session("1", &format!("Try a new cart. {CENTS}"));
    shop.switch("main");
    shop.branch("fix");
    shop.work("2", &format!("Mend the cart. {TABLE}"));
    shop.take_in(abandoned);
    assert_eq!(shop.decisions("fix"), [TABLE]);
    let earlier = shop.engine().decisions().unwrap().remove(0).branch.unwrap();
    assert_eq!(shop.decisions(&earlier), [CENTS]);
}

#[test]
fn a_reversal_counts_on_its_own_branch_and_where_that_is_merged() {
    let mut shop = with_side_branch();
    let id = shop.engine().decisions().unwrap().remove(0).id;
    shop.engine().revert(&id, None).unwrap();
    assert_eq!(shop.decisions("side"), [CENTS, &format!("Reverted: {TABLE}")]);
    assert_eq!(shop.decisions("main"), [TABLE]);
    shop.switch("main");
    shop.commit(&["side"]);
    assert_eq!(shop.decisions("main"), [CENTS]);
}
