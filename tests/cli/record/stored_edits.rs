//! Edits to the handoffs in the store: named copies, and those of branches that are not checked out.

use std::fs;
use std::path::{Path, PathBuf};

use super::{assert_says, with_side_branch};
use crate::harness::{World, fake_secret, minutes_ago, section, uuid};

const MAIN: &str = ".git/carry/branches/main/handoff.md";

/// Two tasks on `main`, and the file that `carry handoff` names for the older one.
fn with_older_task() -> (World, PathBuf) {
    let world = World::with_git();
    world.work(1, 100, "main", "Build the cart page. Always write tests.");
    world.work(2, 50, "main", "Build a newsletter form.");
    let copy = PathBuf::from(world.carry(&["handoff", &uuid(1)]).ok().trim());
    assert!(copy.starts_with(world.path(".git/carry/branches/main/handoffs")));
    (world, copy)
}

#[track_caller]
fn change(world: &World, page: impl AsRef<Path>, from: &str, to: &str) {
    let text = world.read(&page);
    assert!(text.contains(from), "{text}");
    world.write(page, text.replace(from, to));
}

fn add_rule(world: &World, page: impl AsRef<Path>) {
    change(world, page, "## Rules\n", "## Rules\n- Never log card numbers.\n");
}

fn stderr(world: &World, args: &[&str]) -> String {
    world.carry(args).ends_with(0).stderr
}

#[test]
fn a_named_copy_takes_edits_in_for_its_own_task() {
    let (world, copy) = with_older_task();
    add_rule(&world, &copy);
    change(&world, &copy, "> Done.", &format!("> Only the header is left. The token is {}", fake_secret()));
    assert_says(&world.carry(&["rules"]).ok(), &["Never log card numbers."], &[]);

    assert_says(&stderr(&world, &["sync"]), &["added the rule \"Never log card numbers.\""], &["warning"]);
    assert_eq!(world.files_holding(&fake_secret()), [] as [PathBuf; 0]);
    world.carry(&["handoff", &uuid(1)]).ok();
    assert_says(&world.read(&copy), &["Never log card numbers.", "Only the header is left."], &[]);
    assert_says(&world.show(), &["newsletter", "Never log card numbers."], &["Only the header is left."]);
}

#[test]
fn an_edit_counts_once() {
    let (world, copy) = with_older_task();
    add_rule(&world, &copy);
    world.carry(&["sync"]).ok();
    world.edit("- Never log card numbers.", "- Keep functions short.");
    for _ in 0..2 {
        world.carry(&["sync"]).ok();
        assert_says(&world.in_force().join("\n"), &["Keep functions short."], &["card numbers"]);
    }
}

#[test]
fn another_branchs_handoff_takes_edits_in() {
    let world = with_side_branch();
    change(&world, MAIN, "- Always write tests.", "- Never log card numbers.");
    change(&world, MAIN, "> Done.", "> Only the header is left.");
    world.carry(&["handoff"]).ok();
    assert_says(section(&world.show(), "Status"), &["table"], &["header"]);
    world.git(&["checkout", "-q", "main"]);
    world.carry(&["activate"]).ok();
    assert_says(&world.show(), &["Never log card numbers.", "Only the header is left."], &["Always write tests."]);
}

#[test]
fn an_edit_follows_a_branch_that_was_renamed_before_it_was_taken_in() {
    let (world, copy) = with_older_task();
    add_rule(&world, &copy);
    world.git(&["branch", "-m", "main", "trunk"]);
    world.carry(&["sync"]).ok();
    let moved = Path::new(".git/carry/branches/trunk/handoffs").join(copy.file_name().unwrap());
    assert_says(&world.read(moved), &["# Handoff: shop · trunk", "Never log card numbers. _("], &[]);
    assert!(!copy.exists());
}

#[test]
fn an_old_copy_still_takes_edits_when_old_revisions_have_gone() {
    let (world, copy) = with_older_task();
    for number in 3..9 {
        world.work(number, 40 - i64::from(number), "main", &format!("Build report number {number}."));
    }
    let revisions = world.path(".git/carry/revisions");
    for number in 0..200 {
        world.write(revisions.join(format!("{number:012}.json")), "{}");
    }
    world.carry(&["sync"]).ok();
    assert!(fs::read_dir(&revisions).unwrap().count() < 100);
    add_rule(&world, &copy);
    assert_says(&world.in_force().join("\n"), &["Never log card numbers."], &[]);
}

#[test]
fn a_copy_takes_edits_after_another_session_was_forgotten() {
    let (world, copy) = with_older_task();
    assert_says(&stderr(&world, &["forget", &uuid(2)]), &[], &["warning"]);
    assert_says(&stderr(&world, &["sync"]), &[], &["warning", "An edit"]);
    change(&world, &copy, "- Always write tests.", "- Never log card numbers.");
    assert_eq!(world.in_force(), ["Never log card numbers."]);
    world.carry(&["sync"]).ok();
    assert_eq!(world.kept_with("newsletter"), [] as [PathBuf; 0]);
}

#[test]
fn an_edited_copy_does_not_outlast_its_forgotten_session() {
    let (world, copy) = with_older_task();
    add_rule(&world, &copy);
    world.carry(&["forget", &uuid(1)]).ok();
    assert!(!copy.exists());
    assert_eq!(world.kept_with("cart page"), [] as [PathBuf; 0]);
}

#[test]
fn a_page_that_names_no_revision_is_kept_aside_with_one_warning() {
    let world = with_side_branch();
    world.write(MAIN, "## Status\nOnly the header is left.\n");
    world.claude(&uuid(3)).at(minutes_ago(95)).branch("main").user("Build a login page.").reply("Done.").save();
    assert_says(&stderr(&world, &["handoff", &uuid(3)]), &["cannot tell what was edited", "found-"], &[]);
    assert_says(&stderr(&world, &["sync"]), &[], &["cannot tell"]);
    let kept = world.files_holding("Only the header is left.");
    assert!(matches!(&kept[..], [file] if file.to_string_lossy().contains("found-")), "{kept:?}");
}

#[test]
fn pages_from_before_their_revisions_were_kept_raise_no_alarm_and_take_edits() {
    let (world, copy) = with_older_task();
    let mut state: serde_json::Value = serde_json::from_str(&world.read(".git/carry/local/state.json")).unwrap();
    state.as_object_mut().unwrap().remove("pages_read_until").unwrap();
    world.write(".git/carry/local/state.json", state.to_string());
    fs::remove_dir_all(world.path(".git/carry/revisions")).unwrap();
    fs::remove_file(world.path(".carry/handoff.md")).unwrap();
    for _ in 0..2 {
        assert_says(&stderr(&world, &["sync"]), &[], &["warning"]);
    }
    change(&world, &copy, "- Always write tests.", "- Never log card numbers.");
    assert_eq!(world.in_force(), ["Never log card numbers."]);
}
