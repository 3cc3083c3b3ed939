//! A project's own redaction patterns reach its sessions' text wherever that goes.

use std::fs;

use crate::harness::{World, uuid};

const SETTINGS: &str = "[redact]\nextra_patterns = ['ACME-\\d+']\n";
const REQUEST: &str = "Fix ACME-42. Never close the ticket.";

fn world() -> World {
    let world = World::with_git();
    world.write(".carry.toml", SETTINGS);
    world.write("~/blog/post.md", "");
    world
}

#[track_caller]
fn assert_masked(text: &str) {
    assert!(text.contains("Fix [REDACTED:custom]") && !text.contains("ACME-42"), "{text}");
}

#[test]
fn an_export_masks_the_branch_and_a_utf16_file() {
    let world = world();
    let utf16: String = "Closes ACME-42".chars().flat_map(|c| [c, '\0']).collect();
    world.claude(&uuid(1)).branch("fix/ACME-42").user(REQUEST).shell("cat notes.txt", 0, &utf16).save();
    let text = world.carry(&["export"]).ok();
    assert_masked(&text);
    assert!(text.contains("Closes [REDACTED:custom]"), "{text}");
}

#[test]
fn an_empty_git_folder_does_not_make_a_project_of_its_own() {
    let world = world();
    fs::create_dir_all(world.path("api/.git")).unwrap();
    world.claude(&uuid(1)).cwd("api").user(REQUEST).save();
    for folder in [".", "api"] {
        assert_masked(&world.carry(&["handoff", "--stdout", "--cwd", folder]).ok());
    }
}

#[test]
fn a_session_whose_folder_is_gone_stays_masked_and_forgotten() {
    let world = world();
    world.claude(&uuid(1)).cwd("removed/api").user(REQUEST).save();
    let from_blog = |args: &[&str]| world.carry(args).cwd(world.path("~/blog"));
    assert_masked(&from_blog(&["list", "--json"]).ok());
    assert_masked(&from_blog(&["export", &uuid(1)]).ok());
    world.carry(&["forget", &uuid(1)]).ok();
    assert!(from_blog(&["export", &uuid(1)]).fails(1).contains("forgotten"));

    world.claude(&uuid(2)).cwd("~/removed-worktree").user(REQUEST).save();
    assert_masked(&world.carry(&["list", "--json"]).ok());
}

#[cfg(unix)]
#[test]
fn a_session_that_is_taken_into_another_project_is_masked_and_can_be_forgotten_there() {
    let world = world();
    let own = [world.claude(&uuid(1)).user(REQUEST).save()];
    let from_blog = |args: &[&str]| world.carry(args).cwd(world.path("~/blog")).ok();
    world.stand_in("codex", "");
    from_blog(&["to", "codex", &uuid(1), "--here"]);
    assert_masked(&world.read("~/blog/.carry/handoff.md"));
    assert_eq!(world.files_holding("ACME-42"), own);
    from_blog(&["forget", &uuid(1)]);
    assert_eq!(world.files_holding("close the ticket"), own);
}
