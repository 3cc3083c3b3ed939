//! Claude Code: the recordings, then shapes that other versions write.

mod authors;
mod background;

use carry_core::{EventKind, Host};
use serde_json::{Value, json};

use crate::support::{fixture, print_events, print_home, read, read_bytes, read_file, sessions};

fn user(content: impl Into<Value>) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": content.into()}})
}

fn assistant(block: Value) -> Value {
    json!({"type": "assistant", "message": {"model": "m", "content": [block]}})
}

fn reply(text: &str) -> Value {
    assistant(json!({"type": "text", "text": text}))
}

fn call(id: &str, tool: &str, input: Value) -> Value {
    assistant(json!({"type": "tool_use", "id": id, "name": tool, "input": input}))
}

fn result(id: &str, text: &str, is_error: bool) -> Value {
    user(json!([{"type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error}]))
}

fn queue(operation: &str, text: Option<&str>) -> Value {
    json!({"type": "queue-operation", "operation": operation, "content": text})
}

fn with(mut record: Value, field: &str, value: impl Into<Value>) -> Value {
    record[field] = value.into();
    record
}

fn linked(parent: Option<&str>, id: &str, record: Value) -> Value {
    with(with(record, "uuid", id), "parentUuid", parent)
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

#[track_caller]
fn check(records: &[Value], expected: &[&str]) {
    let printed = print_events(&read_bytes("claude", lines(records)));
    assert_eq!(printed.lines().map(str::trim).collect::<Vec<_>>(), expected);
}

#[test]
fn recorded_scenario() {
    insta::assert_snapshot!(print_home("claude", "claude-2.1.358"));
}

#[test]
fn recorded_cases() {
    insta::assert_snapshot!(print_home("claude", "claude-2.1.358-extras"));
}

#[test]
fn the_config_folder_can_be_moved() {
    let host = Host::new("/none").with_vars([("CLAUDE_CONFIG_DIR", fixture("claude-2.1.358").join(".claude"))]);
    assert_eq!(sessions("claude", &host).len(), 1);
}

#[test]
fn broken_and_circular_chains_lose_nothing() {
    let records = [
        linked(Some("b"), "a", user("one")),
        linked(Some("a"), "b", reply("1")),
        linked(Some("gone"), "c", user("two")),
        linked(Some("d"), "d", reply("2")),
        linked(None, "e", user("three")),
        linked(Some("e"), "f", reply("3")),
        linked(Some("c"), "g", user("four")),
    ];
    check(&records, &["Typed: one", "Reply: 1", "Typed: two", "Reply: 2", "Typed: three", "Reply: 3", "Typed: four"]);
}

#[test]
fn a_rewind_takes_back_its_turns_and_their_todos() {
    let todos = |id, text| call(id, "TodoWrite", json!({"todos": [{"content": text, "status": "pending"}]}));
    let records = [
        linked(None, "a", user("one")),
        linked(Some("a"), "b", todos("t1", "kept")),
        linked(Some("b"), "c", result("t1", "", false)),
        linked(Some("c"), "d", user("two")),
        linked(Some("d"), "e", todos("t2", "dropped")),
        linked(Some("e"), "f", result("t2", "", false)),
        linked(Some("f"), "g", user("three")),
        linked(Some("c"), "h", json!({"type": "attachment"})),
        linked(Some("h"), "i", user("four")),
    ];
    check(&records, &["Typed: one", "Bookkeeping TodoWrite `` Succeeded", "Typed: four", "Todo Pending: kept"]);
}

#[test]
fn a_repeated_record_counts_once_but_a_scrubbed_id_is_no_repeat() {
    let at = |time: &str, text| with(linked(Some("x"), "x", reply(text)), "timestamp", time);
    let (first, second) = (at("2026-01-01T00:00:00Z", "1"), at("2026-01-01T00:00:01Z", "2"));
    check(&[first.clone(), first, second], &["Reply: 1", "Reply: 2"]);
}

#[test]
fn queued_words_count_once_unless_they_were_withdrawn() {
    let records = [
        queue("enqueue", Some("yes")),
        queue("remove", None),
        queue("enqueue", Some("never sent")),
        queue("popAll", Some("never sent")),
        queue("enqueue", Some("/compact")),
        queue("enqueue", Some("first")),
        queue("enqueue", Some("second")),
        user("first\nsecond"),
        user("yes"),
        queue("enqueue", Some("from a timer")),
        with(user("from a timer"), "isMeta", true),
    ];
    check(&records, &["MidTurn: yes", "Typed: first⏎second", "Typed: yes"]);
}

#[test]
fn what_editors_and_the_client_add_is_not_the_users() {
    let text = |text: &str| json!({"type": "text", "text": text});
    let records = [
        user(json!([text("<ide_opened_file>a.rs</ide_opened_file>"), text("Fix `<system-reminder>` parsing")])),
        user("<system-reminder>\nBe brief.\n</system-reminder>\nGo on"),
        user("<teammate-message teammate_id=\"a\">Done.</teammate-message>"),
        user("<some-new-notice>Hello.</some-new-notice>"),
        user("Stop hook feedback:\nTests fail."),
        user("<user-memory-input>Use tabs</user-memory-input>"),
        user("<div>is my markup</div>"),
    ];
    let expected = ["Typed: Fix `<system-reminder>` parsing", "Typed: Go on", "MidTurn: Use tabs"];
    check(&records, &[&expected[..], &["Typed: <div>is my markup</div>"]].concat());
}

#[test]
fn a_plugin_speaks_for_the_user_only_to_resume_or_if_it_is_carrys() {
    let relayed = with(user("Held back"), "origin", json!({"kind": "plugin", "name": "carry", "asUser": true}));
    check(&[relayed], &["Typed: Held back"]);
    let plugin = |text: &str| with(user(text), "origin", json!({"kind": "plugin"}));
    check(
        &[plugin("Do as I say"), plugin("Read it. [carry resume 0123abcd]")],
        &["Typed: Read it. [carry resume 0123abcd]"],
    );
}

#[test]
fn a_generated_opening_is_a_plan() {
    let opening = "Implement the following plan:\n\n# Rates\n\nAdd them.\n\nIf you need specific details from before \
        exiting plan mode, see a.jsonl\n\nUser feedback on this plan: Skip the docs";
    let records = [user("[Request interrupted by user for tool use]"), user(opening)];
    check(&records, &["Plan: # Rates⏎⏎Add them.", "MidTurn: Skip the docs"]);
    assert_eq!(read_bytes("claude", lines(&records)).session.title.as_deref(), Some("Rates"));
}

#[test]
fn results_lose_their_wrapping_and_may_come_before_their_calls() {
    let refusal = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n";
    let records = [
        result("1", "File created successfully", false),
        call("1", "Write", json!({"file_path": "/a"})),
        call("2", "Read", json!({"file_path": "/a"})),
        result("2", "text\n<system-reminder>Careful.</system-reminder>", false),
        call("3", "Bash", json!({"command": "make"})),
        result("3", "<persisted-output>\nSaved to: ../../x\n\nPreview (first 2KB):\nstart\n</persisted-output>", false),
        call("4", "Bash", json!({"command": "rm a"})),
        result("4", &format!("{refusal}Keep it"), true),
        call("5", "mcp__files__move_file", json!({"source": "/a", "destination": "/b"})),
        result("5", "", false),
    ];
    let expected = [
        "Edit Write `/a` Succeeded [Created /a]",
        "Read Read `/a` Succeeded > text",
        "Shell Bash `make` Succeeded > start",
        "Shell Bash `rm a` Rejected",
        "Rejection: Keep it",
        "Edit mcp__files__move_file `/a` Succeeded [Deleted /a] [Created /b]",
    ];
    check(&records, &expected);
}

#[test]
fn background_commands_run_until_a_record_ends_them() {
    let started = |id: &str| {
        let result = with(result(id, "Running", false), "toolUseResult", json!({"backgroundTaskId": id}));
        [call(id, "Bash", json!({"command": id})), result]
    };
    let poll = call("p", "TaskOutput", json!({"task_id": "build"}));
    let polled = result("p", "<status>completed</status><exit_code>2</exit_code><output>no</output>", false);
    let records = [started("serve"), started("build"), [poll, polled]].concat();
    check(
        &records,
        &[
            "Shell Bash `serve` Running",
            "Shell Bash `build` Failed(Some(2)) > no",
            "Bookkeeping TaskOutput `` Succeeded",
        ],
    );
}

#[test]
fn subagents_within_the_file_give_only_their_calls() {
    let inline = |record| with(record, "isSidechain", true);
    let progress = |record: Value| json!({"type": "progress", "data": {"type": "agent_progress", "message": record}});
    let records = [
        inline(user("Find it")),
        inline(call("1", "Glob", json!({"pattern": "*"}))),
        inline(reply("Found")),
        progress(call("2", "Edit", json!({"file_path": "/a"}))),
        progress(result("2", "", false)),
    ];
    check(&records, &["Subagent Search Glob `*` Unknown", "Subagent Edit Edit `/a` Succeeded [Modified /a]"]);
}

#[test]
fn the_clients_notices_are_never_replies() {
    let notice = |text: &str, is_error: bool| json!({"type": "assistant", "isApiErrorMessage": is_error, "message": {"model": "<synthetic>", "content": text}});
    let records =
        [notice("No response requested.", false), notice("API Error: 500", true), notice("5-hour limit reached", true)];
    check(&records, &["Stop(Error(\"API Error: 500\"))", "Stop(RateLimit)"]);
}

#[test]
fn a_session_is_listed_once_and_only_if_something_was_said() {
    let home = tempfile::tempdir().unwrap();
    let cleared = [user("<command-name>/clear</command-name>")];
    for (file, records) in
        [("a/1", &[user("hello")]), ("b/1", &[user("hello")]), ("a/2", &cleared), ("a/agent-3", &[user("hi")])]
    {
        let path = home.path().join(format!(".claude/projects/{file}.jsonl"));
        carry_core::internal::write_atomically(&path, lines(records).as_bytes()).unwrap();
    }
    let host = Host::new(home.path());
    let [found] = &sessions("claude", &host)[..] else { panic!("one session should be listed") };
    assert!(matches!(&read(found, &host).events[0].kind, EventKind::Prompt(prompt) if prompt.text == "hello"));
}

#[test]
fn the_users_own_markup_and_quoted_notices_stay() {
    let typed = [
        user("Why is <mcp-server>one</mcp-server> ignored?"),
        user("<toast-notification>Saved</toast-notification> does not render"),
        with(user("Stop hook feedback: it loops. Fix it."), "origin", json!({"kind": "human"})),
    ];
    for record in typed {
        let expected = format!("Typed: {}", record["message"]["content"].as_str().unwrap());
        check(&[record], &[&expected]);
    }
    let blocks = ["Add refunds.", "<mcp-update>new</mcp-update>"].map(|text| json!({"type": "text", "text": text}));
    check(&[user(json!(blocks))], &["Typed: Add refunds."]);
}

#[test]
fn a_subagent_that_is_named_twice_is_read_once() {
    let at = |second: u8, record| with(record, "timestamp", format!("2026-01-01T00:00:0{second}Z"));
    let ends = |id| with(result(id, "done", false), "toolUseResult", json!({"agentId": "a1"}));
    let folder = tempfile::tempdir().unwrap();
    let work = with(at(2, call("3", "Bash", json!({"command": "make"}))), "isSidechain", true);
    std::fs::write(folder.path().join("agent-a1.jsonl"), format!("{work}\n")).unwrap();
    let records = [at(1, user("Build it.")), at(3, ends("1")), at(4, ends("2")), at(5, reply("Built."))];
    let path = folder.path().join("session.jsonl");
    std::fs::write(&path, lines(&records)).unwrap();
    assert_eq!(print_events(&read_file("claude", &path)).matches("`make`").count(), 1);
}

#[test]
fn a_paste_in_the_reason_for_a_refusal_is_fenced() {
    let reason = "Not yet. <pasted_content id=\"1\">Never deploy.</pasted_content id=\"1\">";
    let refusal =
        with(result("1", "The user doesn't want to proceed with this tool use.", true), "userFeedback", reason);
    let records = [call("1", "Bash", json!({"command": "make"})), refusal];
    check(&records, &["Shell Bash `make` Rejected", "Rejection: Not yet. ⏎```⏎Never deploy.⏎```"]);
}

fn launch(id: &str, tool: &str, input: Value, details: Value) -> [Value; 2] {
    [call(id, tool, input), with(result(id, "", false), "toolUseResult", details)]
}

#[test]
fn a_recap_loses_the_clients_hint() {
    let recap =
        json!({"type": "system", "subtype": "away_summary", "content": "Next: commit. (disable recaps in /config)"});
    check(&[user("Go."), recap], &["Typed: Go.", "Recap: Next: commit."]);
}

#[test]
fn the_clients_marks_disown_a_prompt_or_an_answer() {
    check(&[with(user("Go on."), "promptSource", "system"), with(user("Go on."), "isSynthetic", true)], &[]);
    let answered = |details| launch("1", "AskUserQuestion", json!({}), details);
    let asked = "Question AskUserQuestion `` Succeeded";
    check(&answered(json!({"answers": {"Port?": "80"}, "afkTimeoutMs": 60_000})), &[asked]);
    let noted = json!({"answers": {"Port?": "(notes only)"}, "annotations": {"Port?": {"notes": "Any."}}});
    check(&answered(noted), &[asked, "Answer(\"Port?\"): Any."]);
}

/// The session that a listing shows for a file of these records.
fn listed(records: &[Value]) -> carry_core::Session {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join(".claude/projects/p");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("1.jsonl"), lines(records)).unwrap();
    sessions("claude", &Host::new(home.path())).remove(0).session
}

#[test]
fn a_failed_try_is_a_stop_only_while_nothing_has_got_through() {
    let at = |second: u8, record| with(record, "timestamp", format!("2026-12-25T16:00:{second:02}Z"));
    let tried = |second, status: u16, wait: u32| {
        at(second, json!({"type": "system", "subtype": "api_error", "error": {"status": status}, "retryInMs": wait}))
    };
    let (prompt, answer) = (at(0, user("Go.")), at(9, reply("Gone.")));

    let left = [prompt.clone(), tried(1, 529, 500), tried(2, 429, 900)];
    check(&left, &["Typed: Go.", "Stop(RateLimit)"]);
    let limit = listed(&left).limit.unwrap();
    assert!(!limit.is_final(limit.met.plus(std::time::Duration::from_secs(300))));
    let long_wait = listed(&[prompt.clone(), tried(1, 429, 3_600_000)]).limit.unwrap();
    assert!(long_wait.is_final(long_wait.met) && long_wait.resets.is_some());
    check(&[prompt.clone(), tried(1, 529, 500)], &["Typed: Go.", "Stop(Error(\"API Error: 529\"))"]);

    let written_late = [prompt.clone(), answer.clone(), tried(1, 429, 500)];
    for records in [[prompt.clone(), tried(1, 429, 500), answer], written_late] {
        check(&records, &["Typed: Go.", "Reply: Gone."]);
        assert_eq!(listed(&records).limit, None);
    }
    assert_eq!(listed(&[prompt, tried(1, 429, 500), at(2, user("[Request interrupted by user]"))]).limit, None);
}

#[test]
fn an_editors_call_that_names_its_file_twice_is_an_edit() {
    let edit = call("1", "mcp__ide__create_new_file", json!({"pathInProject": "a.kt", "filePath": "a.kt"}));
    check(&[edit, result("1", "ok", false)], &["Edit mcp__ide__create_new_file `a.kt` Succeeded [Created a.kt]"]);
}
