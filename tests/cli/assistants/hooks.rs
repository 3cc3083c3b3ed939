//! Their hooks, and those of others that they run.

use serde_json::{Value, json};

use crate::harness::{World, minutes_ago, section, uuid};
use crate::mcp::Client;

const RULE: &str = "Never touch the migrations folder.";

fn world() -> World {
    let world = World::with_git();
    world.claude(&uuid(1)).user(&format!("Add refunds to the cart. {RULE}")).reply("Added.").save();
    world
}

fn answer(world: &World, assistant: &str, payload: &Value) -> String {
    world.carry(&["hook", assistant]).stdin(payload.to_string()).ok()
}

fn cursor_start(world: &World) -> Value {
    let roots = [&world.project];
    json!({"hook_event_name": "sessionStart", "conversation_id": "c", "cursor_version": "2.5", "workspace_roots": roots})
}

fn chat_start(world: &World) -> Value {
    let transcript = world.path("~/GitHub.copilot-chat/transcripts/v.jsonl");
    json!({"hook_event_name": "SessionStart", "session_id": "v", "cwd": world.project, "transcript_path": transcript})
}

fn from_grok(world: &World, event: &str) -> Value {
    let folder = &world.project;
    json!({"hook_event_name": event, "hookEventName": event, "session_id": "g", "cwd": folder, "workspaceRoot": folder})
}

#[test]
fn each_editor_gets_the_handoff_once_in_its_own_form() {
    let world = world();
    let antigravity = json!({"conversationId": "a", "invocationNum": 0, "workspacePaths": [world.project]});
    for (assistant, payload, place) in [
        ("cursor", cursor_start(&world), "/additional_context"),
        ("copilot-chat", chat_start(&world), "/hookSpecificOutput/additionalContext"),
        ("antigravity", antigravity, "/injectSteps/0/userMessage"),
    ] {
        let reply: Value = serde_json::from_str(&answer(&world, assistant, &payload)).unwrap();
        assert!(reply.pointer(place).unwrap().as_str().unwrap().contains(RULE), "{assistant}");
        assert!(!answer(&world, assistant, &payload).contains(RULE), "{assistant}");
    }
}

#[test]
fn grok_gets_the_handoff_with_the_result_of_its_first_call() {
    let world = world();
    assert_eq!(answer(&world, "grok", &from_grok(&world, "SessionStart")), "");
    assert!(answer(&world, "grok", &from_grok(&world, "PostToolUse")).contains(RULE));
    assert_eq!(answer(&world, "grok", &from_grok(&world, "PostToolUse")), "");
}

fn ask(world: &World, assistant: &str) -> String {
    world.carry(&["hook", assistant, "--ask"]).ok()
}

#[test]
fn a_model_that_a_rule_has_ask_gets_what_a_start_hook_would_give() {
    let world = world();
    world.carry(&["install", "kiro"]).ok();
    let rule = world.read("~/.kiro/steering/carry.md");
    assert!(rule.contains("`start_session`") && rule.contains("hook kiro --ask`"), "{rule}");

    // The session that asks is on disk, and is not the work to go on with.
    let said = json!({"message": {"role": "user", "content": "Explain how the feed of the blog is built."}});
    let session = json!({"sessionId": "n1", "workspaceDirectory": world.project, "history": [said]});
    world.write("~/.continue/sessions/n1.json", session.to_string());
    let mut client = Client::start(&world).initialize();
    for answer in [ask(&world, "continue"), client.call("start_session", json!({"assistant": "continue"})).unwrap()] {
        assert!(answer.contains("Add refunds") && answer.contains(RULE) && !answer.contains("the feed"), "{answer}");
    }
    client.finish();
}

#[test]
fn a_session_whose_model_asked_for_the_handoff_goes_on_with_its_task() {
    let world = world();
    let session = world.codex(&uuid(2)).at(minutes_ago(1)).user("Go on.");
    session.shell("/opt/bin/carry hook codex --ask", 0, RULE).creates("refund.py").reply("Refunds are tested.").save();
    let page = world.carry(&["handoff", "--stdout"]).ok();
    assert!(section(&page, "Goal").contains("Add refunds") && page.contains("Refunds are tested."), "{page}");
    assert!(!world.carry(&["recall", "migrations"]).ok().contains("--ask"));
}

#[test]
fn a_model_that_asks_is_spared_an_old_handoff() {
    let world = World::with_git();
    world
        .claude(&uuid(1))
        .at(minutes_ago(20 * 24 * 60))
        .user("Add refunds to the cart.")
        .reply("They round up.")
        .save();
    let answer = ask(&world, "kiro");
    assert!(answer.contains("carry:handoff") && !answer.contains("round up"), "{answer}");
}

#[test]
fn a_skip_holds_for_one_session_whose_model_asks_with_or_without_a_hook_before_it() {
    let world = world();
    let skip = || world.carry(&["skip"]).ok();
    skip();
    assert!(!ask(&world, "kiro").contains(RULE));
    assert!(ask(&world, "kiro").contains(RULE));

    skip();
    assert!(!answer(&world, "cursor", &cursor_start(&world)).contains(RULE));
    assert!(!ask(&world, "cursor").contains(RULE));
    assert!(ask(&world, "cursor").contains(RULE));
}

#[test]
fn a_hook_that_another_client_has_borrowed_does_nothing() {
    let world = world();
    let mut from_cursor = cursor_start(&world);
    from_cursor["hook_event_name"] = json!("SessionStart");
    from_cursor["session_id"] = json!("c");
    from_cursor["cwd"] = json!(world.project);
    let before = world.files();
    for (assistant, payload) in [
        ("claude", from_cursor),
        ("claude", from_grok(&world, "SessionStart")),
        ("cursor", from_grok(&world, "sessionStart")),
        ("claude", chat_start(&world)),
        ("copilot", chat_start(&world)),
    ] {
        assert_eq!(answer(&world, assistant, &payload), "", "{assistant}: {payload}");
    }
    assert_eq!(world.files(), before);
}

#[test]
fn an_assistant_with_no_hooks_is_not_promised_any() {
    let world = world();
    let output = world.carry(&["install", "crush"]).ends_with(0);
    assert!(output.stdout.contains("only on request") && !output.stderr.contains("start with the handoff"));
    let report = world.carry(&["doctor"]).ok();
    let block = report.split("\n\n").find(|block| block.starts_with("Crush")).unwrap();
    assert!(block.contains("mcp (user)") && !block.contains("carry install"), "{report}");
}

#[test]
fn doctor_gives_an_absent_assistant_one_line() {
    let report = world().carry(&["doctor"]).ok();
    assert!(report.contains("\nClaude Code (not on PATH)\n"), "{report}");
    let lines = Vec::from_iter(report.lines().filter(|line| line.to_lowercase().contains("kimi")));
    assert!(lines.len() == 1 && lines[0].contains(".kimi-code"), "{report}");
}
