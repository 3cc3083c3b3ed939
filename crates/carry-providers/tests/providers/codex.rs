//! Codex: the recordings, then shapes that other versions write.

use carry_core::{EventKind, Host};
use serde_json::{Value, json};

use crate::support::{fixture, print, print_events, print_home, read_bytes, sessions};

fn event(payload: Value) -> Value {
    json!({"type": "event_msg", "payload": payload})
}

fn item(payload: Value) -> Value {
    json!({"type": "response_item", "payload": payload})
}

fn typed(text: &str) -> Value {
    event(json!({"type": "user_message", "message": text}))
}

fn message(role: &str, text: &str) -> Value {
    item(json!({"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}))
}

fn call(id: &str, tool: &str, arguments: Value) -> Value {
    item(json!({"type": "function_call", "call_id": id, "name": tool, "arguments": arguments.to_string()}))
}

fn output(id: &str, text: &str) -> Value {
    item(json!({"type": "function_call_output", "call_id": id, "output": text}))
}

fn script(id: &str, source: &str) -> Value {
    item(json!({"type": "custom_tool_call", "call_id": id, "name": "exec", "input": source}))
}

fn printed(id: &str, text: &str) -> Value {
    let parts = json!([{"text": "Script completed\nWall time 0.1 seconds\nOutput:\n"}, {"text": text}]);
    item(json!({"type": "custom_tool_call_output", "call_id": id, "output": parts}))
}

fn turn() -> Value {
    event(json!({"type": "task_started"}))
}

fn events(records: &[Value]) -> String {
    let header = json!({"type": "session_meta", "payload": {"id": "1", "cwd": "/p"}});
    let content: String = [header].iter().chain(records).map(|record| format!("{record}\n")).collect();
    print_events(&read_bytes("codex", content))
}

#[track_caller]
fn check(records: &[Value], expected: &[&str]) {
    assert_eq!(events(records).lines().map(str::trim).collect::<Vec<_>>(), expected);
}

#[test]
fn recordings() {
    for name in ["0.47.0", "0.100.0", "0.100.0-extras", "0.177.3", "0.177.3-extras", "0.177.3-plain"] {
        insta::assert_snapshot!(name, print_home("codex", &format!("codex-{name}")));
    }
}

#[test]
fn migration_changes_nothing() {
    assert_eq!(print_home("codex", "codex-0.100.0-migrated"), print_home("codex", "codex-0.100.0"));
}

#[test]
fn the_store_can_be_moved_and_a_renaming_changes_the_locator() {
    let found = sessions("codex", &Host::new(fixture("codex-0.47.0"))).remove(0).session;
    let home = tempfile::tempdir().unwrap();
    let copy = home.path().join("archived_sessions").join(found.locator.path.file_name().unwrap());
    carry_core::internal::write_atomically(&copy, &std::fs::read(&found.locator.path).unwrap()).unwrap();
    let host = Host::new("/none").with_vars([("CODEX_HOME", home.path())]);
    let before = sessions("codex", &host).remove(0).session;
    let names = ["Old", "New"].map(|name| json!({"id": found.id, "thread_name": name}).to_string());
    std::fs::write(home.path().join("session_index.jsonl"), names.join("\n")).unwrap();
    let after = sessions("codex", &host).remove(0).session;
    assert_ne!(before.locator, after.locator);
    assert_eq!((before.title, after.title.as_deref()), (None, Some("New")));
}

#[test]
fn a_fork_without_its_base_says_that_something_is_missing() {
    let header = json!({"type": "session_meta", "payload": {"id": "1", "history_base": {"thread_id": "0"}}});
    let conversation = read_bytes("codex", format!("{header}\n{}", typed("go on")));
    assert_eq!((conversation.events.len(), conversation.skipped.damaged), (1, 1));
}

#[test]
fn the_first_format_has_no_envelopes() {
    let records = [
        json!({"id": "1", "timestamp": "2025-08-01T00:00:00Z", "instructions": null, "git": {"branch": "main"}}),
        json!({"record_type": "state"}),
        message("user", "<environment_context>\n<cwd>/p</cwd>\n</environment_context>")["payload"].take(),
        message("user", "List it")["payload"].take(),
        call("c", "shell", json!({"command": ["ls", "a b"]}))["payload"].take(),
    ];
    let conversation = read_bytes("codex", records.map(|record| record.to_string()).join("\n"));
    assert_eq!(print(&conversation), "# 1 cwd=/p branch=main\nTyped: List it\n  Shell shell `ls 'a b'` Unknown\n");
}

#[test]
fn the_request_is_taken_out_of_an_editors_context() {
    let records = [
        typed("# Context from my IDE setup:\n\n## Active file: a.rs\n\n## My request for Codex:\nFix it\n"),
        typed("# Diff comments:\n\n## Comment 1\nFile: a.rs\nComment:\nToo long\n\n## My request:\nAll of them"),
        typed("<subagent_notification>{}</subagent_notification>"),
        typed("Automation: Nightly\nAutomation ID: 1\n\nTriage"),
        typed("Why is <skill>x</skill> here?"),
    ];
    check(
        &records,
        &["Typed: Fix it", "Typed: Too long⏎⏎All of them", "Typed: Triage", "Typed: Why is <skill>x</skill> here?"],
    );
}

#[test]
fn steering_is_mid_turn_and_a_lost_event_is_made_up_from_its_copy() {
    let records = [
        turn(),
        typed("one"),
        message("user", "one"),
        message("user", "two"),
        typed("two"),
        turn(),
        message("user", "# AGENTS.md instructions for /p"),
        message("user", "three"),
        message("assistant", "3"),
    ];
    check(&records, &["Typed: one", "MidTurn: two", "Typed: three", "Reply: 3"]);
}

#[test]
fn replies_lose_the_apps_directives_and_an_approved_plan_is_kept() {
    let records = [
        message("assistant", "See std::fmt::{a}\u{e200}cite\u{e201}\n\n::git-push{cwd=\"/p\"}"),
        event(json!({"type": "agent_message", "message": "Here."})),
        message("assistant", "Here.\n<proposed_plan>Add it.</proposed_plan>"),
        typed("Implement the plan."),
    ];
    check(
        &records,
        &["Reply: See std::fmt::{a}", "Reply: Here.⏎Add it.", "Typed: Implement the plan.", "Plan: Add it."],
    );
}

#[test]
fn a_dry_run_of_a_servers_tool_changes_no_file() {
    let records = [
        call("1", "mcp__files__edit_file", json!({"path": "a.rs", "dryRun": true})),
        script("2", "await tools.mcp__files__edit_file({path: 'b.rs', dryRun: true})"),
        call("3", "mcp__files__edit_file", json!({"path": "c.rs", "dryRun": false})),
    ];
    let content: String = records.iter().map(|record| format!("{record}\n")).collect();
    let changes =
        read_bytes("codex", format!("{}\n{content}", turn())).events.into_iter().map(|event| match event.kind {
            EventKind::Call(call) => call.changes.len(),
            other => panic!("{other:?} is no call"),
        });
    assert_eq!(changes.collect::<Vec<_>>(), [0, 0, 1]);
}

#[test]
fn a_long_command_ends_in_a_later_poll_or_event() {
    let running = |number| format!("Chunk ID: a\nProcess running with session ID {number}\nOutput:\nstart\n");
    let records = [
        call("1", "exec_command", json!({"cmd": "build"})),
        output("1", &running(1)),
        call("2", "exec_command", json!({"cmd": "test"})),
        output("2", &running(2)),
        call("3", "exec_command", json!({"cmd": "serve"})),
        output("3", &running(3)),
        call("4", "write_stdin", json!({"session_id": 1})),
        output("4", "Chunk ID: b\nProcess exited with code 2\nOutput:\nTotal output lines: 9\n\nend"),
        event(json!({"type": "exec_command_end", "call_id": "2", "exit_code": 0, "aggregated_output": "all"})),
    ];
    let expected = [
        "Shell exec_command `build` Failed(Some(2)) > start⏎end",
        "Shell exec_command `test` Succeeded > all",
        "Shell exec_command `serve` Running > start",
        "Bookkeeping write_stdin `` Succeeded",
    ];
    check(&records, &expected);
}

#[test]
fn refusals_and_sandbox_failures_are_told_apart() {
    let dump = r#"exec_command failed for `b`: Denied { exit_code: 1, aggregated_output: StreamOutput { text: \"no\\n\", truncated_after_lines: None } }"#;
    let records = [
        call("1", "shell", json!({"command": ["bash", "-lc", "a"]})),
        output("1", "exec command rejected by user"),
        call("2", "exec_command", json!({"cmd": "b"})),
        output("2", dump),
        call(
            "3",
            "shell",
            json!({"command": ["apply_patch", "*** Begin Patch\n*** Add File: c\n"], "workdir": "/p/q"}),
        ),
        output("3", r#"{"output": "Done", "metadata": {"exit_code": 0}}"#),
    ];
    let expected = ["Shell shell `a` Rejected", "Shell exec_command `b` Failed(Some(1)) > no"];
    check(&records, &[&expected[..], &["Edit apply_patch `./q/c` Succeeded [Created ./q/c]"]].concat());
}

#[test]
fn a_script_without_items_claims_only_what_it_shows() {
    let records = [
        script("1", "const r = await tools.exec_command({cmd: 'make'}); text(r.output);"),
        printed("1", "one\n"),
        script("2", "const p = '*** Begin Patch\\n*** Update File: a\\n'; text(await tools.apply_patch(p));"),
        event(
            json!({"type": "patch_apply_end", "call_id": "x", "success": true, "changes": {"/p/a": {"type": "update"}}}),
        ),
        printed("2", "{}"),
        script("3", "text((await tools.write_stdin({session_id: 7})).output);"),
        printed("3", "two"),
        script("4", "text(`exit=${(await tools.exec_command({cmd: 'lint'})).exit_code}`);"),
        printed("4", "exit=1"),
    ];
    let expected = [
        "Shell exec_command `make` Unknown > one⏎two",
        "Edit apply_patch `./a` Succeeded [Modified ./a]",
        "Bookkeeping write_stdin `` Succeeded",
        "Shell exec_command `lint` Failed(Some(1)) > exit=1",
    ];
    check(&records, &expected);
}

#[test]
fn a_rollback_restores_the_todo_list() {
    let plan = |id, step| call(id, "update_plan", json!({"plan": [{"step": step, "status": "pending"}]}));
    let back = event(json!({"type": "thread_rolled_back", "num_turns": 1}));
    let records = [typed("one"), plan("1", "kept"), output("1", ""), typed("two"), plan("2", "dropped"), back];
    check(&records, &["Typed: one", "Bookkeeping update_plan `` Succeeded", "Todo Pending: kept"]);
}

#[test]
fn the_users_own_sections_stay() {
    let own = "<custom_instructions>Never touch the database.</custom_instructions> Add refunds.";
    let records = [
        typed("<sandbox_context>off</sandbox_context>"),
        typed(&format!("<environment_context>a</environment_context>{own}")),
    ];
    check(&records, &[&format!("Typed: {own}")]);
}

#[test]
fn a_prompt_that_opens_with_a_skill_is_a_command_and_the_skills_text_is_left_out() {
    let sent = |text: &str| {
        let content =
            json!([{"type": "text", "text": text}, {"type": "skill", "name": "audit", "path": "/s/SKILL.md"}]);
        event(json!({"type": "item_completed", "item": {"type": "UserMessage", "content": content}}))
    };
    let skill = message("user", "<skill>\n<name>audit</name>\nNever use tabs.\n</skill>");
    let records = [sent("$audit the cart"), skill, sent("$HOME is wrong; see $audit")];
    check(&records, &["Command: $audit the cart", "Typed: $HOME is wrong; see $audit"]);
}

#[test]
fn a_script_that_prints_no_exit_codes_gives_each_command_its_output() {
    let source = r#"text((await tools.exec_command({cmd: "test"})).output);
        text((await tools.exec_command({cmd: "ls"})).output)"#;
    let parts = json!([{"text": "Script completed\nOutput:\n"}, {"text": "1 failed"}, {"text": "a.rs"}]);
    let output = item(json!({"type": "custom_tool_call_output", "call_id": "1", "output": parts}));
    check(
        &[script("1", source), output],
        &["Shell exec_command `test` Unknown > 1 failed", "Shell exec_command `ls` Unknown > a.rs"],
    );
}

#[test]
fn a_script_that_has_yielded_runs_until_a_wait_or_an_abort_ends_it() {
    let started = [
        script("1", r#"await tools.exec_command({cmd: "make"})"#),
        output("1", "Script running with cell ID 4\nOutput:\n"),
    ];
    check(&started, &["Shell exec_command `make` Running"]);
    let waited = [call("2", "wait", json!({"cell_id": "4"})), printed("2", "built")];
    check(
        &[&started[..], &waited].concat(),
        &["Shell exec_command `make` Unknown > built", "Bookkeeping wait `` Succeeded"],
    );
    let aborted = [event(json!({"type": "turn_aborted"}))];
    check(&[&started[..], &aborted].concat(), &["Shell exec_command `make` Interrupted", "Stop(Interrupt)"]);
}

#[test]
fn an_agent_whose_file_is_missing_runs_until_its_parent_hears_of_its_end() {
    let spawn = [
        call("1", "spawn_agent", json!({"message": "Audit"})),
        output("1", r#"{"agent_id":"t2","task_name":"/root/a"}"#),
    ];
    let wait =
        |statuses: &str| vec![call("2", "wait_agent", json!({})), output("2", &format!(r#"{{"status":{statuses}}}"#))];
    let notice = r#"<subagent_notification>{"agent_id":"t2","status":{"errored":"Down."}}</subagent_notification>"#;
    let answer = json!([{"text": "Message Type: FINAL_ANSWER\nPayload:\nClean."}]);
    for (later, outcome) in [
        (wait("{}"), "Running"),
        (wait(r#"{"t2":{"completed":"Clean."}}"#), "Succeeded > Clean."),
        (vec![message("user", notice)], "Failed(None) > Down."),
        (vec![item(json!({"type": "agent_message", "author": "/root/a", "content": answer}))], "Succeeded > Clean."),
        (vec![event(json!({"type": "SubAgentActivity", "kind": "completed", "agent_thread_id": "t2"}))], "Succeeded"),
        (vec![call("2", "close_agent", json!({"target": "t2"})), output("2", "{}")], "Interrupted"),
    ] {
        let printed = events(&[&spawn[..], &later].concat());
        assert_eq!(printed.lines().next().unwrap().trim(), format!("Agent spawn_agent `Audit` {outcome}"));
    }
}

#[test]
fn a_request_names_the_files_that_came_with_it() {
    let pasted = "# Files pasted by the user:\n\n## \"Spec: sizes…\": C:\\a b\\Pasted text.txt\n\n";
    let mentioned = "# Files mentioned by the user:\n\n## a.rs: /p/a.rs\n\n\
        # Context from my IDE setup:\n\n## Active file: b.rs\n\n";
    check(
        &[typed(&format!("{pasted}{mentioned}## My request:\nBuild it"))],
        &["Typed: Build it⏎[attached: C:\\a b\\Pasted text.txt]⏎[attached: ./a.rs]"],
    );
}

#[test]
fn an_import_counts_from_its_first_own_turn_while_its_original_is_there() {
    let home = tempfile::tempdir().unwrap();
    let (host, store, original) = (Host::new(home.path()), home.path().join(".codex"), home.path().join("original"));
    let id = "00000000-0000-4000-8000-000000000001";
    std::fs::create_dir_all(store.join("sessions")).unwrap();
    std::fs::write(&original, "").unwrap();
    let ledger = json!({"records": [{"imported_thread_id": id, "source_path": original}]});
    std::fs::write(store.join("external_agent_session_imports.json"), ledger.to_string()).unwrap();
    let listed = |records: &[Value]| {
        let content: String = records.iter().map(|record| format!("{record}\n")).collect();
        std::fs::write(store.join(format!("sessions/rollout-1-{id}.jsonl")), content).unwrap();
        let found = sessions("codex", &host).pop()?;
        Some((found.session.first_prompt.clone()?, print_events(&crate::support::read(&found, &host))))
    };
    let added = |kind| event(json!({"type": kind, "turn_id": "external-import-turn-2"}));
    let mut records = vec![
        json!({"type": "session_meta", "payload": {"id": id, "cwd": "/p"}}),
        typed("Add a badge."),
        event(json!({"type": "agent_message", "message": "<EXTERNAL SESSION IMPORTED>"})),
        added("task_started"),
        typed("Make it red."),
        added("task_complete"),
    ];
    assert_eq!(listed(&records), None);
    assert_eq!(events(&records[1..]), "Typed: Add a badge.\nTyped: Make it red.\n");

    records.extend([turn(), json!({"type": "turn_context", "payload": {}}), typed("Move it.")]);
    assert_eq!(listed(&records), Some(("Move it.".to_owned(), "Typed: Move it.\n".to_owned())));

    let revision = || sessions("codex", &host)[0].session.locator.revision;
    let before = revision();
    std::fs::remove_file(&original).unwrap();
    assert_ne!(revision(), before);
    let (title, all) = listed(&records).unwrap();
    assert_eq!((&*title, all.lines().count()), ("Add a badge.", 3));
}

#[test]
fn speech_is_the_users_and_counts_once_beside_its_handover() {
    let realtime = |payload| json!({"type": "realtime_item", "payload": payload});
    let said = |role, text| realtime(json!({"type": "transcript_segment", "role": role, "text": text}));
    let handed = |body: &str| typed(&format!("<realtime_delegation>\n  {body}\n</realtime_delegation>"));
    let records = [
        realtime(json!({"type": "realtime_session_started"})),
        realtime(json!({"type": "frame", "channels": {"voice_transcript": {"role": "user", "text": "Add a badge."}}})),
        said("assistant", "Consider it done."),
        handed("<input>Put a badge on the page</input>"),
        handed("<input>Show it if a &lt; b</input>"),
        said("user", "show it, if a < b."),
        handed(
            "<source>transcript_tail_flush</source><input>It ended.</input>\
             <transcript_delta>user: Use red.\nassistant: Yes.</transcript_delta>",
        ),
        json!({"type": "dynamic_tools_updated"}),
        json!({"type": "security_risk_score"}),
        json!({"type": "id_allocation"}),
    ];
    check(&records, &["Typed: Add a badge.", "Typed: Show it if a < b", "Typed: Use red."]);
}

#[test]
fn a_message_of_an_unknown_kind_is_counted_once_for_its_two_records() {
    let records = [
        item(json!({"type": "message", "role": "user", "content": [{"type": "input_audio"}]})),
        event(json!({"type": "item_completed", "item": {"type": "UserMessage", "content": [{"type": "audio"}]}})),
        event(json!({"type": "user_sketch"})),
        message("user", "<environment_context></environment_context>"),
    ];
    assert!(
        events(&records).ends_with("set_aside: {\"input_audio\": 1, \"user_sketch\": 1} }\n"),
        "{}",
        events(&records)
    );
}

#[test]
fn an_editors_call_that_names_its_file_twice_is_an_edit() {
    let edit = call("1", "mcp__ide__create_new_file", json!({"pathInProject": "a.kt", "filePath": "a.kt"}));
    assert!(events(&[edit, output("1", "ok")]).contains("[Created ./a.kt]"));
}
