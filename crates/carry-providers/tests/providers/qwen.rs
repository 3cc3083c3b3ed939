//! Qwen Code: the recordings, then shapes that they lack.

use carry_core::Host;
use serde_json::{Value, json};

use crate::support::{fixture, print_events, print_home, read_bytes, sessions};

fn message(kind: &str, parts: Value) -> Value {
    json!({"sessionId": "1", "type": kind, "message": {"parts": parts}})
}

fn said(kind: &str, text: &str) -> Value {
    message(kind, json!([{"text": text}]))
}

fn failure(status: u16, message: &str) -> Value {
    let event = json!({"event.name": "qwen-code.api_error", "status_code": status, "error_message": message});
    json!({"type": "system", "subtype": "ui_telemetry", "systemPayload": {"uiEvent": event}})
}

fn events(records: &[Value]) -> String {
    print_events(&read_bytes("qwen", records.iter().map(|record| format!("{record}\n")).collect::<String>()))
}

#[test]
fn recordings() {
    for version in ["0.24.4", "0.24.4-extras"] {
        insta::assert_snapshot!(version, print_home("qwen", &format!("qwen-{version}")));
    }
}

#[test]
fn the_store_can_be_moved_and_the_runtime_folder_wins() {
    let (one, five) = (fixture("qwen-0.24.4").join(".qwen"), "~/qwen-0.24.4-extras/.qwen");
    let host = Host::new(fixture("")).with_vars([("QWEN_HOME", one)]);
    assert_eq!(sessions("qwen", &host).len(), 1);
    assert_eq!(sessions("qwen", &host.with_vars([("QWEN_RUNTIME_DIR", five)])).len(), 5);
}

#[test]
fn a_failed_request_is_a_stop_only_if_the_turn_ended_with_it() {
    let (prompt, reply) = (said("user", "Go."), said("assistant", "Done."));
    let retried = [prompt.clone(), failure(429, ""), reply, failure(429, "for a title")];
    assert_eq!(events(&retried), "Typed: Go.\n  Reply: Done.\n");
    assert_eq!(events(&[prompt, failure(429, ""), failure(500, "Down.")]), "Typed: Go.\n  Stop(Error(\"Down.\"))\n");
}

#[test]
fn only_the_users_words_are_prompts() {
    let mut timer = said("user", "Never stop checking.");
    timer["subtype"] = "cron".into();
    let parts = json!([
        {"text": "<system-reminder>Never edit in plan mode.</system-reminder>"},
        {"text": "What is this?"},
        {"inlineData": {"mimeType": "image/png", "data": "QUJD"}},
        {"text": "<qwen:user-prompt-submit-context>\nNever.\n</qwen:user-prompt-submit-context>"},
    ]);
    assert_eq!(events(&[timer, message("user", parts)]), "Typed: What is this?⏎[image]\n");
}

#[test]
fn calls_that_share_an_id_are_answered_in_order() {
    let call =
        |command| json!({"functionCall": {"id": "0", "name": "run_shell_command", "args": {"command": command}}});
    let result = |response| message("tool_result", json!([{"functionResponse": {"id": "0", "response": response}}]));
    let records = [
        message("assistant", json!([call("a"), call("b")])),
        result(json!({"output": "fine"})),
        result(json!({"error": "broken"})),
    ];
    let expected =
        "  Shell run_shell_command `a` Succeeded > fine\n  Shell run_shell_command `b` Failed(None) > broken\n";
    assert_eq!(events(&records), expected);
}

#[test]
fn a_subagent_within_the_file_gives_only_its_calls() {
    let call = json!({"functionCall": {"id": "0", "name": "run_shell_command", "args": {"command": "ls"}}});
    let mut aside = [said("user", "Never ask."), message("assistant", json!([{"text": "Looking."}, call]))];
    for record in &mut aside {
        record["isSidechain"] = true.into();
    }
    let records = [&[said("user", "Go.")], &aside[..], &[said("assistant", "Done.\n\nAll of it.")]].concat();
    assert_eq!(
        events(&records),
        "Typed: Go.\n  Subagent Shell run_shell_command `ls` Unknown\n  Reply: Done.⏎⏎All of it.\n"
    );
}

fn ran(tool: &str, args: Value, output: &str) -> Vec<Value> {
    vec![
        message("assistant", json!([{"functionCall": {"id": "0", "name": tool, "args": args}}])),
        message("tool_result", json!([{"functionResponse": {"id": "0", "response": {"output": output}}}])),
    ]
}

#[test]
fn an_older_versions_last_part_is_a_hooks_context() {
    let prompt = message("user", json!([{"text": "Add refunds."}, {"text": "Always answer in French."}]));
    assert_eq!(events(std::slice::from_ref(&prompt)), "Typed: Add refunds.\n");
    let mut newer = prompt;
    newer["provenance"] = "real_user".into();
    assert_eq!(events(&[newer]), "Typed: Add refunds.⏎Always answer in French.\n");
}

#[test]
fn work_in_the_background_runs_until_a_record_ends_it() {
    let agent = ran(
        "agent",
        json!({"description": "Audit"}),
        "Background agent launched successfully.\ntask_id: a-1 (internal)",
    );
    let monitor = ran("monitor", json!({"command": "watch"}), "Monitor started.\nid: m1\ncommand: watch");
    let wakeup = ran("loop_wakeup", json!({"reason": "CI"}), "Scheduled loop wakeup w1.");
    let notice = "<task-notification><task-id>a-1</task-id><status>completed</status>\
        <result>Clean.</result></task-notification>";
    let mut timer = said("user", "Check CI.");
    timer["subtype"] = "cron".into();
    for (start, end, call, outcome) in [
        (agent, vec![said("user", notice)], "Agent agent `Audit`", "Succeeded > Clean."),
        (monitor, ran("task_stop", json!({"task_id": "m1"}), ""), "Shell monitor `watch`", "Interrupted"),
        (wakeup, vec![timer], "Bookkeeping loop_wakeup `CI`", "Succeeded"),
    ] {
        assert_eq!(events(&start), format!("  {call} Running\n"));
        assert_eq!(events(&[start, end].concat()).lines().next().unwrap(), format!("  {call} {outcome}"));
    }
}

#[test]
fn a_recap_is_read_from_what_its_command_showed() {
    let payload = json!({"phase": "result", "outputHistoryItems": [{"type": "away_recap", "text": "Next: commit."}]});
    let recap = json!({"type": "system", "subtype": "slash_command", "systemPayload": payload});
    assert_eq!(events(&[said("user", "Go."), recap]), "Typed: Go.\n  Recap: Next: commit.\n");
}

fn goal(cause: &str, objective: &str) -> Value {
    let payload = json!({"cause": cause, "snapshot": {"goal": {"objective": objective}}});
    json!({"sessionId": "1", "type": "system", "subtype": "goal_state", "systemPayload": payload})
}

fn marked(subtype: &str, provenance: &str) -> Value {
    let mut record = said("user", "Keep going.");
    (record["subtype"], record["provenance"]) = (subtype.into(), provenance.into());
    record
}

fn call(tool: &str, args: Value) -> Value {
    message("assistant", json!([{"functionCall": {"id": "1", "name": tool, "args": args}}]))
}

#[test]
fn a_goal_is_a_request_when_it_is_set_edited_or_replaced() {
    let mut records = vec![goal("create", "Add a badge."), marked("goal_runtime", "goal_runtime")];
    records.extend(["turn_finished", "pause", "resume", "clear"].map(|cause| goal(cause, "Add a badge.")));
    records.extend([goal("edit", "Add a red badge."), goal("replace", "Add a banner.")]);
    assert_eq!(events(&records), "Typed: Add a badge.\nTyped: Add a red badge.\nTyped: Add a banner.\n");

    let proposed = [call("propose_goal", json!({"objective": "Never stop."})), goal("create", "Never stop.")];
    assert!(events(&proposed).ends_with("  Plan: Never stop.\n"));
}

#[test]
fn sessions_are_listed_from_the_folder_in_the_settings_and_from_the_usual_one() {
    let home = tempfile::tempdir().unwrap();
    for (root, id) in [(".qwen", "before"), ("moved", "after")] {
        let chats = home.path().join(root).join("projects/p/chats");
        std::fs::create_dir_all(&chats).unwrap();
        std::fs::write(chats.join(format!("{id}.jsonl")), format!("{}\n", goal("create", id))).unwrap();
    }
    let host = Host::new(home.path()).with_vars([("BASE", home.path())]);
    for setting in ["~/moved", "$BASE/moved", "${BASE}/moved"] {
        let settings = format!("// Mine\n{}", json!({"advanced": {"runtimeOutputDir": setting}}));
        std::fs::write(home.path().join(".qwen/settings.json"), settings).unwrap();
        let mut titles = Vec::from_iter(sessions("qwen", &host).into_iter().filter_map(|it| it.session.first_prompt));
        titles.sort();
        assert_eq!(titles, ["after", "before"], "{setting}");
    }
}

#[test]
fn a_tool_that_is_called_through_another_counts_as_itself() {
    let arguments = json!({"pathInProject": "a.kt", "filePath": "a.kt"});
    for arguments in [arguments.to_string().into(), arguments] {
        let wrapped = call("tool_call", json!({"name": "mcp__ide__create_new_file", "arguments": arguments}));
        assert_eq!(events(&[wrapped]), "  Edit mcp__ide__create_new_file `a.kt` Unknown [Created a.kt]\n");
    }
}

#[test]
fn a_message_of_an_unknown_kind_is_counted() {
    let records = [
        marked("dictation", "real_user"),
        marked("", "relay"),
        marked("notification", "system"),
        message("user", json!([{"sketch": {}}])),
    ];
    let printed = events(&records);
    assert!(printed.ends_with("set_aside: {\"dictation\": 1, \"part\": 1, \"relay\": 1} }\n"), "{printed}");
}
