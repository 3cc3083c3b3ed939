//! What the clients write beside plain turns, as it shows on the page and in listings.

use std::path::Path;

use serde_json::{Value, json};

use crate::harness::{World, section, uuid};
use crate::mcp::Client;

/// Marks each record of a session's file as Claude Code does in the background, with the ids of the first session.
fn mark_as_background(world: &World, file: &Path) {
    let mark = |line: &str| {
        let mut record: Value = serde_json::from_str(line).unwrap();
        (record["sessionId"], record["sessionKind"]) = (uuid(2).into(), "bg".into());
        format!("{record}\n")
    };
    world.write(
        file.with_file_name(format!("{}.jsonl", uuid(2))),
        world.read(file).lines().map(mark).collect::<String>(),
    );
}

fn listed(world: &World) -> usize {
    world.carry(&["list", "--json"]).json().as_array().unwrap().len()
}

#[test]
fn a_message_that_is_set_aside_is_counted_on_the_page_and_by_doctor() {
    let world = World::with_git();
    let unknown = json!({"type": "user", "origin": {"kind": "pager"}, "message": {"content": "Roll it back."}});
    world.claude(&uuid(1)).user("Add refunds.").reply("Added.").record(unknown).save();
    let page = world.carry(&["handoff", "--stdout"]).ok();
    assert!(page.contains("1 in the user's role, which may hold their words (`pager`)"), "{page}");
    let report = world.carry(&["doctor", "--json"]).json().to_string();
    assert!(report.contains(r#""setAsideRecords":{"pager":1}"#), "{report}");
    assert!(world.carry(&["doctor"]).ok().contains("pager"));
}

#[test]
fn a_session_in_the_background_counts_once_even_if_it_was_saved_before() {
    for is_saved in [false, true] {
        let world = World::with_git();
        let original = world.claude(&uuid(1)).user("Add refunds.").creates("refund.py").shell("make lint", 0, "");
        let copy = original.clone().shell("make test", 0, "").reply("Refunds work.").user("Now log each refund.");
        mark_as_background(&world, &copy.reply("They are logged.").save());
        let file = original.save();
        if is_saved {
            world.carry(&["handoff", file.to_str().unwrap()]).ok();
        }
        assert_eq!(listed(&world), 1);
        for command in ["handoff", "compact-all"] {
            let page = world.carry(&[command, "--stdout"]).ok();
            let activity = section(&page, "Tool activity");
            assert!(activity.contains("Shell ×2") && activity.contains("Edit ×1"), "{page}");
            assert!(page.contains("Refunds work.") && !section(&page, "Files changed").contains('2'), "{page}");
        }
    }
}

#[test]
fn a_session_that_has_more_than_its_copy_in_the_background_stays_listed() {
    let queued = json!({"type": "queue-operation", "operation": "enqueue", "content": "Use cents."});
    for is_queued in [false, true] {
        let world = World::with_git();
        let original = world.claude(&uuid(1)).user("Add refunds.").reply("Added.");
        let file = original.clone().user("Log them.").reply("Logged.").shell("make", 0, "").save();
        world.write(&file, world.read(&file).replace(&format!("{}-2", uuid(1)), "later"));
        mark_as_background(&world, &file);
        if is_queued { original.record(queued.clone()) } else { original.user("Use cents.") }.save();
        assert_eq!(listed(&world), 2);
    }
}

#[test]
fn an_mcp_tool_takes_null_for_what_may_be_left_out() {
    let world = World::with_git();
    world.claude(&uuid(1)).user("Add refunds.").reply("Added.").save();
    let mut client = Client::start(&world).initialize();
    for (tool, arguments, expected) in [
        ("list_sessions", json!({"all": null, "limit": null}), "Add refunds."),
        ("recall", json!({"query": "refunds", "session": null, "turn": null, "all": null, "limit": null}), "refunds"),
        ("record_decision", json!({"text": "Use cents.", "rule": null}), "Recorded"),
        ("save_brief", json!({"brief": "# Refunds\n\n## Status\nAdded.", "all": null}), "Saved"),
        ("get_handoff", json!({"branch": null, "session": null}), "Add refunds."),
    ] {
        assert!(client.call(tool, arguments).unwrap().contains(expected), "{tool}");
    }
    client.finish();
}
