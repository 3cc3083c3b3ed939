//! A session whose file has lost its beginning.

use std::path::Path;

use super::assert_says;
use crate::harness::{SessionBuilder, World, minutes_ago, section, uuid};

fn two_turns(world: &World) -> SessionBuilder<'_> {
    let first = world.claude(&uuid(1)).user("Add refunds. Never use floats.").reply("Added.");
    first.user("Now fix the header.").reply("Fixed.")
}

fn drop_lines(world: &World, file: &Path, lines: usize) {
    world.write(file, String::from_iter(world.read(file).split_inclusive('\n').skip(lines)));
}

#[test]
fn the_lost_turns_stay_on_the_page_and_in_recall() {
    for lost in [2, 4] {
        let world = World::with_git();
        let session = two_turns(&world);
        world.take_in(&session);
        drop_lines(&world, &session.user("Make it blue.").reply("Blue.").save(), lost);
        for _ in 0..2 {
            assert_says(&world.carry(&["recall", "floats"]).ok(), &["turn 1"], &[]);
            let handoff = world.read(world.carry(&["handoff"]).ok().trim());
            assert_says(&handoff, &["## Goal\n> Add refunds.", "- Never use floats.", "Make it blue.", "3 turns"], &[]);
        }
    }
}

#[test]
fn with_no_saved_transcript_the_digest_of_the_lost_turns_stays() {
    let world = World::with_git();
    world.write(".carry.toml", "keep_days = 0\n");
    let mut session = two_turns(&world);
    world.take_in(&session);
    for request in ["Make it blue.", "Make it red."] {
        session = session.user(request).reply("Done.");
        drop_lines(&world, &session.save(), 2);
        let handoff = world.read(world.carry(&["handoff"]).ok().trim());
        assert_says(&handoff, &["## Goal\n> Add refunds.", "- Never use floats.", request], &[]);
        assert_eq!(handoff.matches("fix the header").count(), 1, "{handoff}");
    }
}

#[test]
fn a_rewind_to_the_first_turn_is_no_loss() {
    let world = World::with_git();
    let session = world.codex(&uuid(1)).user("Add refunds. Never use floats.").reply("Added.");
    world.take_in(&session);
    let rollback = serde_json::json!({"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}});
    let handoff = world.take_in(&session.record(rollback).at(minutes_ago(30)).user("Add coupons.").reply("Added."));
    assert_says(section(&handoff, "Goal"), &["Add coupons."], &[]);
    assert_says(&handoff, &[], &["floats", "refunds"]);
}

#[test]
fn an_older_copy_of_the_file_erases_nothing_and_is_read_once() {
    let world = World::with_git();
    let older = two_turns(&world);
    world.take_in(&older.clone().user("Make it blue. Never use tabs.").reply("Blue."));
    older.save();
    assert_says(&world.start(2, "startup"), &["Make it blue.", "- Never use tabs."], &[]);
    assert!(!world.path("~/.local/share/carry/hooks/queue").exists(), "nothing is left for the worker");
}
