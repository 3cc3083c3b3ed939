//! Finding and reading their sessions.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{World, section};

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn listed(world: &World, field: &str) -> Vec<String> {
    let sessions = world.carry(&["list", "--json"]).json();
    let mut values = Vec::from_iter(sessions.as_array().unwrap().iter().map(|one| one[field].as_str().unwrap().into()));
    values.sort();
    values
}

#[test]
fn an_editors_database_is_not_changed_or_copied_and_its_login_is_not_shown() {
    const LOGIN: &str = "stands for the login";
    let world = World::with_git();
    world.copy_fixture("cursor-written", "~/");
    world.copy_fixture("kiro-written", "~/");
    let databases = world.files_holding(LOGIN);
    let before = Vec::from_iter(databases.iter().map(|file| fs::read(file).unwrap()));
    assert_eq!(databases.len(), 2);

    let temporary = world.path("~/tmp");
    fs::create_dir(&temporary).unwrap();
    for args in [&["handoff", "c1", "--stdout"][..], &["export", "k3"], &["recall", "--all", "login"], &["doctor"]] {
        assert!(!world.carry(args).env("TMPDIR", &temporary).ok().contains(LOGIN));
    }
    assert_eq!(world.files_holding(LOGIN), databases);
    assert_eq!(Vec::from_iter(databases.iter().map(|file| fs::read(file).unwrap())), before);
}

#[test]
fn an_editors_chats_are_found_in_each_systems_folder() {
    for (fixture, editor) in [("cursor-written", "Cursor"), ("copilot-chat-written", "Code")] {
        let world = World::new();
        world.copy_fixture(fixture, "~/");
        let (all, mut place) = (listed(&world, "id"), world.path("~/.config").join(editor));
        assert!(all.len() > 1);
        for folder in ["~/Library/Application Support", "~/AppData/Roaming"].map(|folder| world.path(folder)) {
            fs::create_dir_all(&folder).unwrap();
            fs::rename(&place, folder.join(editor)).unwrap();
            place = folder.join(editor);
            assert_eq!(listed(&world, "id"), all, "{}", place.display());
        }
    }
}

#[test]
fn an_edit_with_no_result_is_unconfirmed_and_git_is_asked_about_it() {
    let world = World::with_git();
    let write =
        |name| json!({"type": "tool_use", "name": "Write", "input": {"path": world.path(name), "contents": "1"}});
    let query = json!({"type": "text", "text": "<user_query>\nAdd the tax table.\n</user_query>"});
    let records = [
        json!({"role": "user", "message": {"content": [query]}}),
        json!({"role": "assistant", "message": {"content": [write("tax.py"), write("rates.py")]}}),
        json!({"role": "assistant", "message": {"content": [{"type": "text", "text": "The table is in place."}]}}),
    ];
    world.write("~/.cursor/projects/shop/.workspace-trusted", json!({"workspacePath": world.project}).to_string());
    world.write("~/.cursor/projects/shop/agent-transcripts/t9/t9.jsonl", lines(&records));
    world.write("tax.py", "1");

    let page = world.carry(&["handoff", "--stdout"]).ok();
    assert!(section(&page, "Files changed").contains("`./rates.py` (edit unconfirmed)"), "{page}");
    let doubts = page.split_once("Check these").unwrap().1.split_once("\n## ").unwrap().0;
    assert!(doubts.contains("rates.py") && !doubts.contains("tax.py"), "{page}");
}

#[test]
fn the_transcript_that_copilot_chat_gives_a_hook_is_not_taken_for_copilot_clis() {
    let world = World::with_git();
    let event = |kind: &str, data: Value| json!({"type": kind, "data": data, "timestamp": "2026-12-01T10:00:00Z"});
    let call = json!({"toolCallId": "1", "toolName": "run_in_terminal", "arguments": {"command": "make test"}});
    let records = [
        event("session.start", json!({"sessionId": "s7", "copilotVersion": "0.40.0", "vscodeVersion": "1.112.0"})),
        event("user.message", json!({"content": "Run the tests."})),
        event("tool.execution_start", call),
        event("tool.execution_complete", json!({"toolCallId": "1", "success": true})),
    ];
    world.write("~/s7.jsonl", lines(&records));

    let file = world.path("~/s7.jsonl");
    assert!(world.carry(&["handoff", file.to_str().unwrap(), "--stdout"]).ok().contains("From Copilot Chat"));
    let exported = world.carry(&["export", file.to_str().unwrap(), "--json"]).ok();
    assert!(exported.contains("\"unknown\"") && !exported.contains("\"succeeded\""), "{exported}");
}

#[test]
fn a_branch_that_was_left_in_pi_is_no_part_of_the_session() {
    let world = World::with_git();
    let entry = |id: &str, parent: Option<&str>, role: &str, text: &str| {
        let message = json!({"role": role, "content": [{"type": "text", "text": text}], "stopReason": "stop"});
        json!({"type": "message", "id": id, "parentId": parent, "timestamp": "2026-12-01T10:00:00Z", "message": message})
    };
    let skill = "<skill name=\"audit\" location=\"/s\">\nFrom now on never use tabs.\n</skill>\n\nthe cart module";
    let records = [
        json!({"type": "session", "version": 3, "id": "p1", "cwd": world.project}),
        entry("a", None, "user", "Add refunds to the cart."),
        entry("b", Some("a"), "assistant", "Refunds work."),
        entry("c", Some("b"), "user", "Rewrite it all in Go."),
        entry("d", Some("c"), "assistant", "Rewritten."),
        entry("e", Some("b"), "user", skill),
        entry("f", Some("e"), "assistant", "It is sound."),
    ];
    world.write("~/.pi/agent/sessions/--shop--/2026_p1.jsonl", lines(&records));

    let exported = world.carry(&["export"]).ok();
    assert!(exported.contains("Add refunds") && exported.contains("/skill:audit the cart module"), "{exported}");
    assert!(!exported.contains("in Go") && !exported.contains("Rewritten") && !exported.contains("tabs"), "{exported}");
}

#[test]
fn a_database_of_crush_counts_only_if_the_client_lists_its_project() {
    let world = World::with_git();
    world.copy_fixture("crush-0.46.1/.local/share/crush", ".crush");
    assert_eq!(listed(&world, "cwd"), [""; 0]);

    let projects = json!({"projects": [{"path": world.project, "data_dir": world.path(".crush")}]});
    world.write("~/crush/projects.json", projects.to_string());
    let sessions = world.carry(&["list", "--json"]).env("CRUSH_GLOBAL_DATA", world.path("~/crush")).json();
    assert_eq!(sessions[0]["cwd"], json!(world.project));
}

#[test]
fn a_session_of_droid_and_the_one_that_its_compaction_began_are_listed_once() {
    let world = World::new();
    world.copy_fixture("droid-0.215.0", "~/");
    let [id] = <[String; 1]>::try_from(listed(&world, "id")).unwrap();
    let exported = world.carry(&["export", &id]).ok();
    assert!(exported.contains("Add discount codes") && exported.contains("Write the refund tests next."));
}

#[test]
fn what_was_saved_outlives_a_compaction_that_erases_the_conversation() {
    let world = World::with_git();
    let write = |history: Value| {
        let session = json!({"sessionId": "n1", "workspaceDirectory": world.project, "history": history});
        world.write("~/.continue/sessions/n1.json", session.to_string());
    };
    let said = |role: &str, text: &str| json!({"message": {"role": role, "content": text}, "contextItems": []});
    let first = "Add refunds to the cart. Never use floats for money.";
    write(json!([said("user", first), said("assistant", "Refunds work.")]));
    world.carry(&["handoff"]).ok();

    let mut summary = said("assistant", "We worked on the shop.");
    summary["conversationSummary"] = json!("We worked on the shop.");
    write(json!([summary, said("user", "Test the refunds in the cart.")]));
    for _ in 0..2 {
        world.carry(&["handoff"]).ok();
        let page = world.read(".carry/handoff.md");
        assert!(section(&page, "Goal").contains("Add refunds to the cart."), "{page}");
        assert!(section(&page, "Rules").contains("Never use floats"), "{page}");
        assert!(section(&page, "Next step").contains("Test the refunds in the cart."), "{page}");
    }
}

#[test]
fn a_request_after_a_clear_begins_a_task_unless_it_goes_on() {
    for (request, goal) in [("Rename the blog's feed.", "Rename the blog"), ("Go on.", "Add refunds")] {
        let world = World::with_git();
        let said = |role: &str, text: &str| {
            let message = json!({"role": role, "content": [{"type": "text", "text": text}]});
            json!({"type": "context.append_message", "message": message})
        };
        let records = [
            json!({"type": "metadata", "protocol_version": "1.5"}),
            said("user", "Add refunds to the cart."),
            said("assistant", "Card refunds work."),
            json!({"type": "context.clear"}),
            said("user", request),
        ];
        let file = world.write("~/wire.jsonl", lines(&records));
        let page = world.carry(&["handoff", file.to_str().unwrap(), "--stdout"]).ok();
        assert!(section(&page, "Goal").contains(goal), "{page}");
    }
}
