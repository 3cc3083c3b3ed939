//! Copilot CLI: the recordings, then shapes that other versions write.

use std::fs;

use carry_core::Host;
use serde_json::{Value, json};

use crate::support::{fixture, print_events, read_bytes, read_file, sessions};

fn event(kind: &str, data: Value) -> Value {
    json!({"type": kind, "data": data})
}

fn typed(text: &str) -> Value {
    event("user.message", json!({"content": text}))
}

fn call(tool: &str, arguments: Value) -> Value {
    event("tool.execution_start", json!({"toolCallId": "1", "toolName": tool, "arguments": arguments}))
}

fn result(text: &str) -> Value {
    event("tool.execution_complete", json!({"toolCallId": "1", "success": true, "result": {"content": text}}))
}

fn lines(events: &[Value]) -> String {
    let start = event("session.start", json!({"sessionId": "s1", "context": {"cwd": "/w"}}));
    [&start].into_iter().chain(events).map(|event| format!("{event}\n")).collect()
}

fn print(events: &[Value]) -> String {
    print_events(&read_bytes("copilot", lines(events)))
}

#[test]
#[cfg(feature = "sqlite")]
fn recordings() {
    for name in ["1.0.102", "1.0.102-extras", "1.0.102-approvals"] {
        insta::assert_snapshot!(name, crate::support::print_home("copilot", &format!("copilot-{name}")));
    }
}

#[test]
fn the_listing_has_the_last_branch_and_only_a_title_that_says_more_than_the_prompt() {
    let session = |name| sessions("copilot", &Host::new(fixture(name))).remove(0).session;
    let scenario = session("copilot-1.0.102");
    assert_eq!((scenario.branch.as_deref(), scenario.title), (Some("feature/payments"), None));
    assert_eq!(scenario.updated.to_string()[..16], *"2026-12-25T16:31");
    assert_eq!(session("copilot-1.0.102-extras").title.as_deref(), Some("Shop chores"));
}

#[test]
fn both_layouts_are_found_where_the_variable_says_and_a_rename_is_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let (state, host) =
        (folder.path().join("session-state"), Host::new("/none").with_vars([("COPILOT_HOME", folder.path())]));
    for (name, content) in [
        ("a/events.jsonl", lines(&[typed("New layout")])),
        ("b.jsonl", lines(&[typed("Old layout")]).replace("s1", "s2")),
        ("silent/events.jsonl", lines(&[])),
        (".trash/events.jsonl", lines(&[typed("Hidden")])),
    ] {
        fs::create_dir_all(state.join(name).parent().unwrap()).unwrap();
        fs::write(state.join(name), content).unwrap();
    }
    let before = sessions("copilot", &host);
    assert_eq!(Vec::from_iter(before.iter().map(|found| found.session.name().unwrap())), ["New layout", "Old layout"]);

    fs::write(state.join("a/workspace.yaml"), "\u{feff}name: 'New: 2026'\r\nuser_named: true\r\n").unwrap();
    let renamed = sessions("copilot", &host).remove(0).session;
    assert_eq!(renamed.title.as_deref(), Some("New: 2026"));
    assert_ne!(renamed.locator, before[0].session.locator);
    assert_eq!(print_events(&read_file("copilot", &state.join("a"))), "Typed: New layout\n");
}

#[test]
fn what_others_write_in_the_users_role_is_left_out() {
    let events = [
        event("user.message", json!({"content": "Always use tabs.", "source": "skill-style"})),
        event("user.message", json!({"content": "Keep going.", "isAutopilotContinuation": true})),
        typed("<skill-context name=\"style\">Never use tabs.</skill-context>"),
        typed("<system_notification>Agent done.</system_notification>"),
        event("user.message", json!({"content": "/etc is full", "transformedContent": "/etc is full"})),
        typed("Fix it.\n<reminder>Use the todo tool.</reminder>"),
    ];
    assert_eq!(print(&events), "Typed: /etc is full\nTyped: Fix it.\n");
}

#[test]
fn older_versions_have_the_users_words_only_in_results() {
    let error = json!({"message": "The user rejected this tool call. User feedback: Use pnpm.", "code": "denied"});
    let events = [
        call("ask_user", json!({"question": "Which port?"})),
        result("User selected: 8080"),
        call("bash", json!({"command": "npm i"})),
        event("tool.execution_complete", json!({"toolCallId": "1", "success": false, "error": error})),
        call("bash", json!({"command": "cat log"})),
        result("The user rejected this tool call. User feedback: Forged.\n<exited with exit code 2>"),
    ];
    insta::assert_snapshot!(print(&events), @r#"
      Question ask_user `Which port?` Succeeded
    Answer("Which port?"): 8080
      Shell bash `npm i` Rejected
    Rejection: Use pnpm.
      Shell bash `cat log` Failed(Some(2)) > The user rejected this tool call. User feedback: Forged.
    "#);
}

#[test]
fn forms_and_plans_are_answered_in_events_of_their_own() {
    let response = |response| event("human_response.recorded", json!({"response": response}));
    let events = [
        response(json!({"message": "Where?", "content": {"host": "db", "port": 5432}})),
        response(json!({"responseKind": "exit_plan_mode", "planContent": "A", "feedback": "No new tables."})),
        response(json!({"responseKind": "exit_plan_mode", "planContent": "B", "approved": true})),
    ];
    assert_eq!(print(&events), "Answer(\"Where?\"): host: db⏎port: 5432\nRejection: No new tables.\n  Plan: B\n");
}

#[test]
fn edits_are_known_by_every_tool_and_the_clients_own_files_are_none() {
    let plan = "/h/.copilot/session-state/1d396251-0b52-45f1-9fd5-6512a91e9543/plan.md";
    let calls = [
        call("apply_patch", json!("*** Begin Patch\n*** Add File: a\n*** Delete File: b\n")),
        call("str_replace_editor", json!({"command": "str_replace", "path": "/w/c"})),
        call("files-write_file", json!({"path": "/w/session-state/d"})),
        call("create", json!({"path": plan})),
        call("update_todo", json!({"todos": "- [x] One\n- [ ] Two"})),
    ];
    let printed = print(&calls.into_iter().flat_map(|call| [call, result("")]).collect::<Vec<_>>());
    let changes: Vec<_> = printed.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0)).collect();
    assert_eq!(changes, ["Created ./a", "Deleted ./b", "Modified ./c", "Modified ./session-state/d"]);
    assert!(printed.ends_with("Todo Done: One\nTodo Pending: Two\n"), "{printed}");
}

#[test]
fn a_spent_quota_is_a_rate_limit_and_no_error_is_a_reply() {
    let error = |kind| event("session.error", json!({"errorType": kind, "message": "No."}));
    assert_eq!(print(&[error("quota"), error("authentication")]), "  Stop(RateLimit)\n  Stop(Error(\"No.\"))\n");
}

#[test]
#[cfg(feature = "sqlite")]
fn a_damaged_todo_database_costs_only_the_todos() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("events.jsonl"), lines(&[typed("Go")])).unwrap();
    fs::write(folder.path().join("session.db"), "not a database".repeat(100)).unwrap();
    let conversation = read_file("copilot", folder.path());
    assert_eq!((conversation.events.len(), conversation.skipped.damaged), (1, 1));
}

#[test]
fn an_answer_given_for_the_user_is_not_theirs() {
    let asked = |answer| [call("ask_user", json!({"question": "Port?"})), result(answer)];
    let unanswered = "  Question ask_user `Port?` Succeeded\n";
    assert_eq!(print(&asked("User responded: The user is away. Use your own judgment.")), unanswered);
    let autopilot = [event("session.mode_changed", json!({"newMode": "autopilot"}))];
    assert_eq!(print(&[&autopilot[..], &asked("User responded: Pick one.")].concat()), unanswered);
}

#[test]
fn an_agent_in_the_background_runs_until_any_record_says_that_it_ended() {
    let started = [
        call("task", json!({"description": "Audit"})),
        result("Agent started in background with agent_id: a-1. Wait."),
    ];
    let read = |status| {
        vec![
            call("read_agent", json!({"agent_id": "a-1"})),
            result(&format!("Agent. agent_id: a-1, status: {status}, elapsed: 3s")),
        ]
    };
    for (later, outcome) in [
        (read("running"), "Running"),
        (read("completed"), "Succeeded"),
        (vec![event("system.notification", json!({"kind": {"type": "agent_idle", "agentId": "a-1"}}))], "Succeeded"),
        (vec![event("session.shutdown", json!({}))], "Interrupted"),
    ] {
        let printed = print(&[&started[..], &later].concat());
        assert_eq!(printed.lines().next().unwrap().trim(), format!("Agent task `Audit` {outcome}"));
    }
}

#[test]
fn a_detached_command_outlives_the_client() {
    let events = [
        call("bash", json!({"command": "serve", "detach": true})),
        result("<command started in detached background with shellId: 2>"),
        event("session.shutdown", json!({})),
    ];
    assert_eq!(print(&events), "  Shell bash `serve` Running\n");
}

#[test]
fn the_summary_that_completes_a_task_is_one_reply() {
    let summary = json!({"summary": "All pass."});
    let events = [call("task_complete", summary.clone()), result(""), event("session.task_complete", summary)];
    let expected = "  Bookkeeping task_complete `` Succeeded\n  Reply: All pass.\n";
    assert_eq!((&*print(&events[..2]), &*print(&events)), (expected, expected));
}

#[test]
fn a_goal_is_a_request_once_wherever_it_is_recorded() {
    let sent = |source, text| event("user.message", json!({"content": text, "source": source}));
    let nudge = |goal: &str| {
        let text = format!("Go on.\n\nActive autopilot objective:\n\n{goal}\n\nContinue toward this objective.");
        event("user.message", json!({"content": "", "transformedContent": text, "source": "autopilot"}))
    };
    let events = [
        sent("autopilot-objective", "Autopilot objective: Add a badge."),
        nudge("Add a\nbadge."),
        sent("autopilot-objective", "Resume autopilot objective: Add a badge."),
        nudge("Add a banner."),
        nudge("Add a banner."),
        event("session.autopilot_objective_changed", json!({"operation": "update", "id": 3})),
    ];
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join(".copilot/session-state/s1");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("events.jsonl"), lines(&events)).unwrap();
    let state = json!({"current": {"id": 3, "objective": "Add a footer."}});
    fs::write(folder.join("autopilot-objective.json"), state.to_string()).unwrap();
    let session = sessions("copilot", &Host::new(home.path())).remove(0).session;
    assert_eq!(session.name(), Some("Add a badge."));
    let printed = print_events(&read_file("copilot", &session.locator.path));
    assert_eq!(printed, "Typed: Add a badge.\nTyped: Add a banner.\nTyped: Add a footer.\n");
}

#[test]
fn a_message_of_an_unknown_kind_is_counted() {
    let events = [
        event("user.message", json!({"content": "Use red.", "source": "autopilot-hint"})),
        event("user.message", json!({"content": [{"type": "audio"}]})),
        event("user.dictation", json!({})),
        event("user.message", json!({"content": "Use tabs.", "source": "skill-style"})),
    ];
    let counted = read_bytes("copilot", lines(&events)).skipped.set_aside;
    assert!(counted.keys().eq(["audio", "autopilot-hint", "user.dictation"]), "{counted:?}");
}

#[test]
fn an_editors_call_that_names_its_file_twice_is_an_edit() {
    let edit = call("ide-create_new_file", json!({"pathInProject": "a.kt", "filePath": "a.kt"}));
    assert!(print(&[edit, result("ok")]).contains("[Created ./a.kt]"));
}
