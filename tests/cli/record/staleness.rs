use serde_json::json;

use super::assert_says;
use crate::harness::{World, minutes_ago, uuid};

#[test]
fn a_handoff_says_when_a_commit_or_a_session_is_newer() {
    let world = World::with_git();
    world.work(1, 50, "main", "Rewrite the importer.");
    assert_says(&world.show(), &[], &["Stale"]);
    world.commit(1, "importer.rs");
    assert_says(&world.show(), &["**Stale:** the branch has a newer commit"], &[]);
    world.carry(&["handoff"]).ok();
    world.codex(&uuid(2)).at(minutes_ago(5)).user("Try another way.").reply("Tried.").save();
    assert_says(&world.show(), &["**Stale:** a Codex session"], &[]);
}

#[test]
fn a_starting_session_is_told_of_a_newer_commit() {
    let world = World::with_git();
    world.work(1, 50, "main", "Rewrite the importer.");
    world.commit(1, "importer.rs");
    assert_says(&world.start(2, "startup"), &["**Stale:** the branch has a newer commit"], &[]);
}

#[test]
fn only_a_newer_turn_makes_it_stale() {
    let world = World::with_git();
    let session = world.claude(&uuid(1)).user("Rewrite the importer, then save.").shell("carry handoff", 0, "");
    world.take_in(&session);
    let session = session.reply("Saved.").record(json!({"type": "system", "subtype": "turn_duration"}));
    let session = session.record(json!({"type": "custom-title", "customTitle": "Importer"}));
    session.save();
    let prompt = world.carry(&["prompt", "codex", "--json"]).json();
    world.codex(&uuid(2)).at(minutes_ago(5)).user(prompt["prompt"].as_str().unwrap()).reply("I read it.").save();
    assert_says(&world.show(), &[], &["Stale"]);
    session.user("Now the exporter.").save();
    assert_says(&world.show(), &["**Stale:** a Claude Code session"], &[]);
}

#[test]
fn what_is_said_after_saving_from_within_a_turn_is_no_newer_work() {
    for (command, is_stale) in [("carry handoff", false), ("cat importer.rs", true)] {
        let world = World::with_git();
        let session = world.claude(&uuid(1)).user("Look at the importer.").shell(command, 0, "");
        world.take_in(&session);
        session.reply("That is done.").save();
        assert_eq!(world.show().contains("**Stale:**"), is_stale, "{command}");
    }
}

#[test]
fn a_session_on_another_branch_makes_only_that_one_stale() {
    let world = World::with_git();
    world.work(1, 100, "main", "Rewrite the importer.");
    world.git_at(minutes_ago(90), &["worktree", "add", "-q", "-b", "side", "../side"]);
    world.codex(&uuid(2)).cwd("~/side").branch("").user("Add coupons now.").reply("Added.").save();
    assert_says(&world.show(), &[], &["Stale"]);
    assert_says(&world.carry(&["show", "--branch", "side"]).ok(), &["**Stale:** a Codex session"], &[]);
}

#[test]
fn an_edit_neither_hides_a_missing_turn_nor_redates_the_session() {
    let world = World::with_git();
    let session = world.work(1, 50, "main", "Rewrite the importer.");
    let source = world.show().lines().find(|line| line.starts_with("From Claude Code")).unwrap().to_owned();
    session.user("Now the exporter.").reply("Rewritten.").save();
    world.edit("> Done.", "> Nearly done.");
    assert_says(&world.show(), &["Nearly done.", &source, "**Stale:** a Claude Code session"], &[]);
}

#[test]
fn reading_a_session_again_does_not_make_its_handoff_current() {
    let world = World::with_git();
    world.work(1, 50, "main", "Build the cart page.");
    world.commit(10, "later.rs");
    std::fs::remove_file(world.path(".git/carry/local/files.jsonl")).unwrap();
    assert_says(&world.start(2, "startup"), &["the branch has a newer commit"], &[]);
}
