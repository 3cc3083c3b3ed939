//! The sessions that a project had before carry first ran in it.

use super::assert_says;
use crate::harness::{World, minutes_ago, section, uuid, wait_until};

/// Enough sessions for several batches, a day apart. The oldest states two rules, of which a much later one takes one back.
fn old_project() -> World {
    let world = World::with_git();
    for number in 1..=45 {
        let request = match number {
            1 => "Set up the shop. Never use floats. Never use lodash.".to_owned(),
            40 => "Sort the list. Lodash is fine.".to_owned(),
            _ => format!("Build page {number}."),
        };
        world
            .claude(&uuid(number))
            .at(minutes_ago(i64::from(45 - number) * 1440 + 30))
            .user(&request)
            .reply("OK.")
            .save();
    }
    world
}

#[test]
fn a_handoff_takes_in_every_earlier_session_once_and_says_so() {
    let world = old_project();
    assert_eq!(world.carry(&["handoff"]).ends_with(0).stderr, "Taking in 44 earlier sessions.\n");
    let handoff = world.read(".carry/handoff.md");
    assert_says(section(&handoff, "Rules"), &["Never use floats."], &["lodash"]);
    assert_says(section(&handoff, "Goal"), &["Build page 45."], &[]);
    assert_eq!(world.carry(&["handoff"]).ends_with(0).stderr, "");
}

#[test]
fn naming_a_session_leaves_the_later_ones_out() {
    let world = old_project();
    world.carry(&["handoff", &uuid(3)]).ok();
    let handoff = world.read(".carry/handoff.md");
    assert_says(&handoff, &["Build page 3.", "Never use lodash."], &["page 4"]);
}

#[test]
fn a_start_answers_with_the_newest_and_leaves_the_rest_to_the_worker() {
    let world = old_project();
    assert_says(&world.start(100, "startup"), &["Build page 45."], &["floats"]);
    let has_rule =
        || std::fs::read_to_string(world.path(".carry/handoff.md")).is_ok_and(|text| text.contains("floats"));
    wait_until("the worker has taken in the oldest session", has_rule);
    assert_says(&world.start(101, "startup"), &["Build page 45.", "Never use floats."], &["lodash"]);
}
