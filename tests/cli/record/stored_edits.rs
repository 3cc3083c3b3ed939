//! Edits to the handoffs in the store: named copies, and those of branches that are not checked out.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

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

fn name_unknown_revision(world: &World, page: impl AsRef<Path>) {
    change(world, page, "revision=", "revision=abcd");
}

fn remove_first_line(world: &World, page: impl AsRef<Path>) {
    let text = world.read(&page);
    world.write(page, text.split_once('\n').unwrap().1);
}

fn drop_rule(world: &World, text: &str) {
    let log: serde_json::Value = serde_json::from_str(&world.carry(&["decisions", "--json"]).ok()).unwrap();
    let entry = log.as_array().unwrap().iter().find(|entry| entry["text"] == text).unwrap();
    world.carry(&["rules", "drop", entry["id"].as_str().unwrap()]).ok();
}

fn set_time(file: &Path, time: SystemTime) {
    fs::File::options().write(true).open(file).unwrap().set_modified(time).unwrap();
}

/// Makes the store one that has kept no revisions of its pages.
fn remove_revisions(world: &World) {
    let mut state: serde_json::Value = serde_json::from_str(&world.read(".git/carry/local/state.json")).unwrap();
    state.as_object_mut().unwrap().remove("pages_read_until").unwrap();
    world.write(".git/carry/local/state.json", state.to_string());
    fs::remove_dir_all(world.path(".git/carry/revisions")).unwrap();
    fs::remove_file(world.path(".carry/handoff.md")).unwrap();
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
fn a_page_that_names_an_unknown_revision_is_kept_aside_with_one_warning() {
    let world = with_side_branch();
    name_unknown_revision(&world, MAIN);
    change(&world, MAIN, "> Done.", "> Only the header is left.");
    world.claude(&uuid(3)).at(minutes_ago(95)).branch("main").user("Build a login page.").reply("Done.").save();
    assert_says(&stderr(&world, &["handoff", &uuid(3)]), &["cannot tell what was edited", "found-"], &[]);
    assert_says(&stderr(&world, &["sync"]), &[], &["cannot tell"]);
    let kept = world.files_holding("Only the header is left.");
    assert!(matches!(&kept[..], [file] if file.to_string_lossy().contains("found-")), "{kept:?}");
}

#[test]
fn pages_from_before_their_revisions_were_kept_raise_no_alarm_and_take_edits() {
    let (world, copy) = with_older_task();
    remove_revisions(&world);
    for _ in 0..2 {
        assert_says(&stderr(&world, &["sync"]), &[], &["warning"]);
    }
    change(&world, &copy, "- Always write tests.", "- Never log card numbers.");
    assert_eq!(world.in_force(), ["Never log card numbers."]);
}

#[test]
fn a_secret_typed_in_a_copy_is_kept_nowhere() {
    for (has_revisions, command) in [(true, "forget"), (false, "forget"), (false, "handoff")] {
        let (world, copy) = with_older_task();
        if !has_revisions {
            remove_revisions(&world);
        }
        change(&world, &copy, "> Done.", &format!("> The token is {}", fake_secret()));
        world.carry(&[command, &uuid(2)]).ok();
        assert_eq!(world.files_holding(&fake_secret()), [] as [PathBuf; 0]);
        assert_says(&world.read(&copy), &["The token is [REDACTED"], &[]);
    }
}

#[test]
fn a_rule_added_to_a_page_without_a_revision_is_taken_in() {
    let (world, copy) = with_older_task();
    drop_rule(&world, "Always write tests.");
    remove_revisions(&world);
    add_rule(&world, &copy);
    change(&world, &copy, "> Done.", "> Only the header is left.");
    assert_says(&stderr(&world, &["handoff", &uuid(1)]), &["added the rule", "found-"], &[]);
    assert_eq!(world.in_force(), ["Never log card numbers."]);
    assert_eq!(world.files_holding("Only the header is left.").len(), 1);
}

#[test]
fn prose_changed_in_a_page_without_a_revision_is_kept_aside() {
    let (world, copy) = with_older_task();
    remove_revisions(&world);
    change(&world, &copy, "> Done.", "> Only the header is left.");
    set_time(&copy, SystemTime::now() + Duration::from_secs(60));
    assert_says(&stderr(&world, &["handoff", &uuid(1)]), &["found-"], &[]);
    assert_eq!(world.files_holding("Only the header is left.").len(), 1);
}

#[test]
fn a_page_without_a_revision_takes_deletions_after_a_session_was_forgotten() {
    let (world, copy) = with_older_task();
    remove_revisions(&world);
    world.carry(&["forget", &uuid(2)]).ok();
    assert_eq!(world.kept_with("newsletter"), [] as [PathBuf; 0]);
    change(&world, &copy, "- Always write tests.", "- Never log card numbers.");
    assert_eq!(world.in_force(), ["Never log card numbers."]);
}

#[test]
#[cfg(unix)]
fn an_edit_with_an_old_file_time_is_taken_in() {
    let (world, copy) = with_older_task();
    for number in 3..7 {
        world.work(number, 40 - i64::from(number), "main", &format!("Build report number {number}."));
    }
    add_rule(&world, &copy);
    set_time(&copy, SystemTime::now() - Duration::from_secs(600));
    assert_says(&stderr(&world, &["sync"]), &["added the rule"], &["warning"]);
}

#[test]
fn an_edit_that_no_time_gives_away_is_kept_aside_before_its_page_is_replaced() {
    let (world, copy) = with_older_task();
    add_rule(&world, &copy);
    let mut state: serde_json::Value = serde_json::from_str(&world.read(".git/carry/local/state.json")).unwrap();
    state["pages_read_until"] = serde_json::to_value(minutes_ago(-60)).unwrap();
    world.write(".git/carry/local/state.json", state.to_string());
    assert_says(&stderr(&world, &["handoff", &uuid(1)]), &["found-"], &[]);
    assert_eq!(world.files_holding("card numbers").len(), 1);
}

#[test]
fn a_page_in_another_encoding_is_left_as_it_is() {
    let (world, copy) = with_older_task();
    for page in [copy, world.path(MAIN)] {
        let bytes = [world.read(&page).as_bytes(), b"caf\xe9\n"].concat();
        fs::write(&page, &bytes).unwrap();
        assert_says(&stderr(&world, &["handoff", &uuid(1)]), &["save it as UTF-8"], &[]);
        assert_eq!(fs::read(&page).unwrap(), bytes);
    }
}

#[test]
fn forgetting_reaches_the_texts_that_were_kept_aside() {
    for is_aside_before in [true, false] {
        let (world, copy) = with_older_task();
        name_unknown_revision(&world, &copy);
        name_unknown_revision(&world, MAIN);
        change(&world, MAIN, "> Done.", "> Only the header is left.");
        if is_aside_before {
            assert_says(&stderr(&world, &["sync"]), &["found-"], &[]);
        }
        world.carry(&["forget", &uuid(1)]).ok();
        assert_eq!(world.kept_with("cart page"), [] as [PathBuf; 0]);
        assert_eq!(world.files_holding("Only the header is left.").len(), 1);
    }
}

#[test]
fn a_page_without_its_first_line_is_compared_with_what_was_last_written_there() {
    let (world, copy) = with_older_task();
    for page in [copy, world.path(MAIN)] {
        remove_first_line(&world, &page);
        change(&world, &page, "> Done.", &format!("> The token is {}", fake_secret()));
        add_rule(&world, &page);
    }
    assert_says(&stderr(&world, &["sync"]), &["added the rule"], &["found-"]);
    assert_eq!(world.in_force(), ["Always write tests.", "Never log card numbers."]);
    assert_eq!(world.files_holding(&fake_secret()), [] as [PathBuf; 0]);
}

#[test]
fn other_files_beside_the_copies_are_not_read() {
    let (world, copy) = with_older_task();
    let stray = copy.with_file_name("cart copy.md");
    fs::copy(&copy, &stray).unwrap();
    add_rule(&world, &stray);
    world.write(copy.with_file_name("notes.md"), "My notes.\n");
    fs::write(copy.with_file_name("._cart.md"), b"\0\x05\xff\xb0").unwrap();
    assert_says(&stderr(&world, &["sync"]), &[], &["warning", "An edit"]);
    assert_eq!(world.in_force(), ["Always write tests."]);
}

#[test]
fn deleting_a_rule_that_was_stated_again_since_names_the_command_that_drops_it() {
    let (world, copy) = with_older_task();
    drop_rule(&world, "Always write tests.");
    world.carry(&["rules", "add", "Always write tests."]).ok();
    change(&world, &copy, "- Always write tests.", "- Never log card numbers.");
    assert_says(&stderr(&world, &["sync"]), &["carry rules drop"], &["extra_patterns"]);
}

#[test]
fn a_second_save_of_the_same_text_adds_only_what_is_new() {
    for is_active in [true, false] {
        let (world, copy) = with_older_task();
        let page = if is_active { world.path(".carry/handoff.md") } else { copy };
        add_rule(&world, &page);
        let first = world.read(&page);
        let second = first.replace("card numbers", "email addresses");
        for text in [&first, &second] {
            world.write(&page, text);
            world.carry(&["sync"]).ok();
        }
        assert_says(&world.in_force().join("\n"), &["email addresses"], &["card numbers"]);
        drop_rule(&world, "Never log email addresses.");
        world.carry(&["rules", "add", "Keep functions short."]).ok();
        world.write(&page, &second);
        world.carry(&["sync"]).ok();
        assert_eq!(world.in_force(), ["Always write tests.", "Keep functions short."]);
    }
}

#[test]
fn a_rule_that_was_deleted_can_be_typed_in_the_new_page_again() {
    let (world, copy) = with_older_task();
    for _ in 0..2 {
        add_rule(&world, &copy);
        assert_says(&stderr(&world, &["sync"]), &["added the rule"], &[]);
        let text = world.read(&copy);
        world.write(&copy, String::from_iter(text.split_inclusive('\n').filter(|line| !line.contains("card numbers"))));
        assert_says(&stderr(&world, &["sync"]), &["revoked the rule"], &[]);
    }
}
