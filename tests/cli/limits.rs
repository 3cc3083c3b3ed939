//! Where a limit's reset time is shown.

use carry_core::Timestamp;
use serde_json::json;

use crate::harness::{World, minutes_ago, uuid};

#[test]
fn the_reset_time_is_on_the_page_and_in_status_and_list() {
    let resets = Timestamp::from_millis(minutes_ago(-90).millis() / 1000 * 1000);
    let clock = resets.minute()[11..16].to_owned();
    for session in [World::claude, World::codex] {
        let world = World::with_git();
        let session = session(&world, &uuid(1)).user("Add refunds.").limited_until(resets);
        session.save();
        world.carry(&["handoff"]).ok();
        let header = format!("**Stopped by a rate limit.** Its reset time is {}.", resets.minute());
        assert!(world.read(".carry/handoff.md").contains(&header));
        assert!(world.carry(&["status"]).ok().contains(&format!("resets at {clock} (in 1h ")));
        assert!(world.carry(&["status", "--line"]).ok().contains(&format!("limit until {clock}")));
        assert!(world.carry(&["list"]).ok().contains(&format!("[limit until {clock}] Add refunds.")));
        assert_eq!(world.carry(&["list", "--json"]).json()[0]["limitResetsAt"], json!(resets));
        assert_eq!(world.carry(&["status", "--json"]).json()["handoff"]["limitResetsAt"], json!(resets));

        session.user("Try again.").reply("Added.").save();
        world.carry(&["handoff"]).ok();
        for command in ["show", "status", "list"] {
            assert!(!world.carry(&[command]).ok().to_lowercase().contains("limit"), "{command}");
        }
    }
}

#[test]
fn a_limit_that_has_been_reset_is_no_longer_marked() {
    let world = World::with_git();
    world.claude(&uuid(1)).user("Add refunds.").limited_until(minutes_ago(10)).save();
    world.carry(&["handoff"]).ok();
    assert!(!world.carry(&["list"]).ok().contains("limit"));
    assert!(world.carry(&["status"]).ok().contains("was reset at"));
}
