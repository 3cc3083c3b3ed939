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
        for once in ["I chose a table", "Should expired ones be hidden?"] {
            assert_eq!(handoff.matches(once).count(), 1, "{once}\n{handoff}");
        }
    }
}

#[test]
fn a_branch_with_no_commit_of_its_own_is_not_merged() {
    let world = World::with_git();
    world.git_at(minutes_ago(90), &["checkout", "-qb", "side"]);
    decide(&world, 1, 80, "side", "pure black");
    world.git_at(minutes_ago(70), &["checkout", "-q", "main"]);
    world.commit(65, "a.rs");
    world.work(2, 60, "main", "Build the cart page.");
    assert_says(&world.show(), &[], &["pure black"]);
}

/// Runs git commands that are parted by `;`, dated so many minutes ago.
#[track_caller]
fn git(world: &World, minutes: i64, commands: &str) {
    for command in commands.split(';') {
        world.git_at(minutes_ago(minutes), &Vec::from_iter(command.split_whitespace()));
    }
}

/// Takes in a session in which the assistant made a choice, so many minutes ago.
fn decide(world: &World, number: u32, minutes: i64, branch: &str, choice: &str) {
    let session = world.claude(&uuid(number)).at(minutes_ago(minutes)).branch(branch).user("Add refunds to the shop.");
    world.take_in(&session.reply(&format!("I chose {choice} because it is simple.")));
}

/// A project on `side`, which has a decision and two commits. Carry last ran before those.
fn with_decision_on_side() -> World {
    let world = World::with_git();
    git(&world, 90, "switch -qc side");
    decide(&world, 1, 85, "side", "a ledger");
    world.commit(80, "refund.rs");
    world.commit(75, "ledger.rs");
    world
}

/// The handoff of the checked-out branch after an unrelated task.
fn next_handoff(world: &World, branch: &str) -> String {
    world.work(9, 1, branch, "Build a newsletter form.");
    world.show()
}

const SQUASH: &str = "switch -q main; merge -q --squash side; commit -qm Refunds";

#[test]
fn a_recorded_decision_follows_a_squash_once() {
    let world = World::with_git();
    git(&world, 90, "switch -qc side");
    world.carry(&["decide", "Refunds go through the ledger"]).ok();
    world.commit(0, "refund.rs");
    git(&world, 0, &format!("{SQUASH}; branch -qD side"));
    assert_says(&world.show(), &["Refunds go through the ledger"], &[]);
    for file in ["one.rs", "two.rs"] {
        world.carry(&["sync"]).ok();
        world.commit(0, file);
    }
    assert_eq!(world.show().matches("Refunds go through the ledger").count(), 1);
}

#[test]
fn a_servers_merge_brings_what_was_decided_before_it_was_made() {
    for merge in ["merge -q --squash side; -C ../server commit -qm Refunds", "cherry-pick main..side"] {
        let world = with_decision_on_side();
        git(&world, 70, "clone -qb main . ../server; -C ../server branch -q side origin/side");
        world.write("~/server/other.rs", "other");
        git(&world, 65, "-C ../server add .; -C ../server commit -qm Other");
        git(&world, 60, &format!("-C ../server {merge}; -C ../server commit -q --allow-empty -m Later"));
        decide(&world, 2, 50, "side", "a queue");

        git(&world, 40, "switch -q main; branch before");
        world.carry(&["sync"]).ok();
        git(&world, 30, "pull -q ../server main; branch -qD side");
        git(&world, 20, "branch after");
        assert_says(&next_handoff(&world, "main"), &["a ledger"], &["a queue"]);
        git(&world, 0, "switch -q after");
        assert_says(&world.show(), &["a ledger"], &["a queue"]);
        git(&world, 0, "switch -q before");
        world.carry(&["decide", "Newsletters go out weekly"]).ok();
        assert_says(&world.show(), &["weekly"], &["a ledger", "a queue"]);
    }
}

#[test]
fn a_branch_has_a_squash_that_carry_never_saw_on_main() {
    let world = with_decision_on_side();
    git(&world, 70, "switch -q main");
    world.carry(&["sync"]).ok();
    git(&world, 60, &format!("{SQUASH}; branch -qD side"));
    git(&world, 0, "switch -qc next");
    world.carry(&["decide", "Newsletters go out weekly"]).ok();
    assert_says(&world.show(), &["· next\n", "a ledger"], &[]);
}

#[test]
fn a_decision_after_a_squash_waits_for_the_next() {
    let world = with_decision_on_side();
    git(&world, 60, &format!("{SQUASH}; switch -q side"));
    decide(&world, 2, 50, "side", "a queue");
    world.commit(40, "queue.rs");
    git(&world, 30, "switch -q main");
    assert_says(&next_handoff(&world, "main"), &["a ledger"], &["a queue"]);
    git(&world, 0, SQUASH);
    assert_says(&world.show(), &["a ledger", "a queue"], &[]);
}

#[test]
fn searched_history_is_searched_again_for_a_branch_that_is_new_to_the_record() {
    let world = World::with_git();
    git(&world, 90, "switch -qc side");
    world.commit(80, "refund.rs");
    git(&world, 60, &format!("{SQUASH}; branch -qD side"));
    world.carry(&["decide", "Newsletters go out weekly"]).ok();
    decide(&world, 1, 85, "side", "a ledger");
    assert_says(&world.show(), &["weekly", "a ledger"], &[]);
}

#[test]
fn a_squash_is_found_after_the_branchs_name_is_used_again() {
    let world = with_decision_on_side();
    git(&world, 60, &format!("{SQUASH}; branch -qD side"));
    git(&world, 50, "switch -qc side");
    decide(&world, 2, 45, "side", "a queue");
    git(&world, 40, "switch -q main");
    assert_says(&next_handoff(&world, "main"), &["a ledger"], &["a queue"]);
}

#[test]
fn a_squash_is_found_after_the_branch_is_renamed_and_deleted() {
    let world = with_decision_on_side();
    git(&world, 70, "branch -m draft; branch -m refunds");
    world.commit(65, "receipt.rs");
    git(&world, 60, "switch -q main; merge -q --squash refunds; commit -qm Refunds; branch -qD refunds");
    assert_says(&next_handoff(&world, "main"), &["a ledger"], &[]);
}

#[test]
fn a_cherry_pick_of_a_part_brings_no_decision() {
    for part in ["side~1", "side"] {
        let world = with_decision_on_side();
        git(&world, 60, &format!("switch -q main; cherry-pick {part}; branch -qD side"));
        assert_says(&next_handoff(&world, "main"), &["newsletter"], &["a ledger"]);
    }
}

#[test]
fn a_squash_with_other_changes_in_it_is_imported_by_hand() {
    let world = with_side_branch();
    git(&world, 0, "checkout -q main; merge -q --squash side");
    world.commit(0, "other.rs");
    assert_says(&world.show(), &[], &["I chose a table"]);
    for _ in 0..2 {
        world.carry(&["import", "--branch", "side"]).ok();
    }
    let handoff = world.show();
    assert_eq!(
        (handoff.matches("I chose a table").count(), handoff.matches("expired ones").count()),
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
    let later = world.claude(&uuid(3)).at(minutes_ago(50)).branch("side").user("Add gift cards.");
    world.take_in(&later.reply("I chose to encrypt the cards at rest. Which cipher do you want?"));
    world.commit(40, "gift.rs");
    world.carry(&["sync"]).ok();
    world.git_at(minutes_ago(30), &["checkout", "-q", "main"]);
    world.carry(&["activate"]).ok();
    assert_says(&world.show(), &["I chose a table", "expired ones"], &["encrypt", "cipher", "gift"]);
    world.git(&["merge", "-q", "side"]);
    assert_says(&world.show(), &["I chose a table", "encrypt the cards", "Which cipher"], &[]);
}

#[test]
fn a_branch_is_merged_under_a_new_name_and_after_a_rebase() {
    let world = with_side_branch();
    world.git(&["checkout", "-q", "main"]);
    world.commit(0, "other.rs");
    for step in ["rebase -q main side", "checkout -q main", "branch -m side coupons", "merge -q coupons"] {
        world.git(&Vec::from_iter(step.split(' ')));
    }
    assert_says(&world.show(), &["I chose a table", "from coupons"], &[]);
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
    session
        .at(minutes_ago(75))
        .user("Store them.")
        .reply("I chose a table because it is small. Should expired ones be hidden?")
        .save();
    world.commit(70, "coupon.rs");
    world.git_at(minutes_ago(60), &["checkout", "-q", "main"]);
    world.git_at(minutes_ago(60), &["merge", "-q", "side"]);
    world.carry(&["activate"]).ok();
    world.carry(&["handoff"]).ok();
    assert_says(&world.show(), &["· main\n", "I chose a table", "expired ones"], &[]);
}

#[test]
fn a_branch_gets_its_parents_later_decisions_by_merging_it() {
    let world = with_side_branch();
    world.git_at(minutes_ago(60), &["checkout", "-q", "main"]);
    decide(&world, 3, 50, "main", "inline styles");
    world.commit(40, "footer.css");
    world.git_at(minutes_ago(30), &["checkout", "-q", "side"]);
    assert_says(&world.show(), &[], &["inline"]);
    world.git(&["merge", "-q", "--no-edit", "main"]);
    assert_says(&world.show(), &["inline styles"], &[]);
    assert_says(&world.carry(&["show", "--branch", "main"]).ok(), &[], &["coupon"]);
}
