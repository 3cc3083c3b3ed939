use super::{assert_says, with_side_branch};
use crate::harness::{World, minutes_ago, uuid};

#[test]
fn a_side_branch_reaches_main_at_the_merge_and_once() {
    for merge in [&["merge", "-q", "side"][..], &["merge", "-q", "--no-ff", "-m", "Merge", "side"]] {
        let world = with_side_branch();
        world.git_at(minutes_ago(60), &["checkout", "-q", "main"]);
        world.carry(&["activate"]).ok();
        assert_says(&world.read(".carry/handoff.md"), &["Build the cart page."], &["coupon", "table", "expired"]);
        assert_says(&world.carry(&["show", "--branch", "side"]).ok(), &["Not checked out", "coupon.rs"], &[]);

        world.git(merge);
        world.git(&["branch", "-qd", "side"]);
        world.carry(&["activate"]).ok();
        world.commit(0, "later.rs");
        world.carry(&["sync"]).ok();
        let handoff = world.read(".carry/handoff.md");
        for once in ["Never log a coupon.", "I chose a table", "Should expired ones be hidden?"] {
            assert_eq!(handoff.matches(once).count(), 1, "{once}\n{handoff}");
        }
    }
}

#[test]
fn a_branch_with_no_commit_of_its_own_is_not_merged() {
    let world = World::with_git();
    world.git_at(minutes_ago(90), &["checkout", "-qb", "side"]);
    world.work(1, 80, "side", "Try a dark theme. Never use pure black.");
    world.git_at(minutes_ago(70), &["checkout", "-q", "main"]);
    world.commit(65, "a.rs");
    world.work(2, 60, "main", "Build the cart page.");
    assert_says(&world.show(), &[], &["pure black"]);
}

#[test]
fn a_squash_merge_is_imported_by_hand() {
    let world = with_side_branch();
    world.git(&["checkout", "-q", "main"]);
    world.git(&["merge", "-q", "--squash", "side"]);
    world.git(&["commit", "-qm", "Coupons"]);
    assert_says(&world.show(), &[], &["Never log a coupon."]);
    for _ in 0..2 {
        world.carry(&["import", "--branch", "side"]).ok();
    }
    let handoff = world.show();
    assert_eq!(
        (handoff.matches("Never log a coupon.").count(), handoff.matches("expired ones").count()),
        (1, 1),
        "{handoff}"
    );
    assert_says(&world.carry(&["import", "--branch", "nowhere"]).fails(1), &["nowhere"], &[]);
}

#[test]
fn work_after_a_merge_waits_for_the_next_even_if_carry_missed_the_first() {
    let world = with_side_branch();
    for step in [&["checkout", "-q", "main"], &["merge", "-q", "side"], &["checkout", "-q", "side"]] {
        world.git_at(minutes_ago(60), step);
    }
    let later = world.claude(&uuid(3)).at(minutes_ago(50)).branch("side").user("Add gift cards. Always encrypt them.");
    world.take_in(&later.reply("Added. Which cipher do you want?"));
    world.commit(40, "gift.rs");
    world.carry(&["sync"]).ok();
    world.git_at(minutes_ago(30), &["checkout", "-q", "main"]);
    world.carry(&["activate"]).ok();
    assert_says(&world.show(), &["Never log a coupon.", "expired ones"], &["encrypt", "cipher", "gift"]);
    world.git(&["merge", "-q", "side"]);
    assert_says(&world.show(), &["Never log a coupon.", "Always encrypt them.", "Which cipher"], &[]);
}

#[test]
fn a_branch_is_merged_under_a_new_name_and_after_a_rebase() {
    let world = with_side_branch();
    world.git(&["checkout", "-q", "main"]);
    world.commit(0, "other.rs");
    for step in ["rebase -q main side", "checkout -q main", "branch -m side coupons", "merge -q coupons"] {
        world.git(&Vec::from_iter(step.split(' ')));
    }
    assert_says(&world.show(), &["Never log a coupon.", "from coupons"], &[]);
}

#[test]
fn a_merge_counts_when_the_branch_and_its_work_tree_are_already_gone() {
    let world = World::with_git();
    world.git_at(minutes_ago(90), &["worktree", "add", "-q", "-b", "side", "../side"]);
    world.carry(&["decide", "Coupons go in a table"]).cwd(world.path("~/side")).ok();
    world.git(&["-C", "../side", "commit", "-q", "--allow-empty", "-m", "Coupons"]);
    for step in ["merge -q side", "worktree remove ../side", "branch -qd side"] {
        world.git(&Vec::from_iter(step.split(' ')));
    }
    assert_says(&world.show(), &["Coupons go in a table"], &[]);
}

#[test]
fn a_turn_that_is_digested_after_its_merge_still_arrives() {
    let world = World::with_git();
    world.git_at(minutes_ago(90), &["checkout", "-qb", "side"]);
    let session = world.work(1, 80, "side", "Add coupons now.");
    session.at(minutes_ago(75)).user("Never log a coupon.").reply("Should expired ones be hidden?").save();
    world.commit(70, "coupon.rs");
    world.git_at(minutes_ago(60), &["checkout", "-q", "main"]);
    world.git_at(minutes_ago(60), &["merge", "-q", "side"]);
    world.carry(&["activate"]).ok();
    world.carry(&["handoff"]).ok();
    assert_says(&world.show(), &["· main\n", "Never log a coupon.", "expired ones"], &[]);
}

#[test]
fn a_branch_gets_its_parents_later_rules_by_merging_it() {
    let world = with_side_branch();
    world.git_at(minutes_ago(60), &["checkout", "-q", "main"]);
    world.work(3, 50, "main", "Restyle the footer. Never use inline styles.");
    world.commit(40, "footer.css");
    world.git_at(minutes_ago(30), &["checkout", "-q", "side"]);
    assert_says(&world.show(), &[], &["inline"]);
    world.git(&["merge", "-q", "--no-edit", "main"]);
    assert_says(&world.show(), &["Never use inline styles."], &[]);
    assert_says(&world.carry(&["show", "--branch", "main"]).ok(), &[], &["coupon"]);
}
