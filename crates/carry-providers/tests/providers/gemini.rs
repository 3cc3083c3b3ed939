//! Gemini CLI: the recordings, then shapes that other versions write.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use carry_core::Host;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{fixture, print_events, print_home, read, read_bytes, sessions};

const ID: &str = "11111111-2222-4333-8444-555555555555";

fn header() -> Value {
    json!({"sessionId": ID, "projectHash": hash("/work/my shop")})
}

fn hash(folder: &str) -> String {
    format!("{:x}", Sha256::digest(folder))
}

fn user(id: &str, text: &str) -> Value {
    json!({"id": id, "type": "user", "content": [{"text": text}]})
}

fn reply(id: &str, text: &str) -> Value {
    json!({"id": id, "type": "gemini", "content": text, "thoughts": [], "model": "m"})
}

/// A message that the client writes in the model's role.
fn synthetic(id: &str, text: &str) -> Value {
    json!({"id": id, "type": "gemini", "content": [{"text": text}]})
}

fn notice(kind: &str, text: &str) -> Value {
    json!({"id": text, "type": kind, "content": text})
}

fn call(id: &str, tool: &str, args: Value, output: &str) -> Value {
    let result = json!([{"functionResponse": {"id": id, "name": tool, "response": {"output": output}}}]);
    let call = json!({"id": id, "name": tool, "args": args, "status": "success", "result": result});
    json!({"id": id, "type": "gemini", "content": "", "model": "m", "toolCalls": [call]})
}

fn write(id: &str, path: &str) -> Value {
    call(id, "write_file", json!({"file_path": path}), "Successfully overwrote file")
}

fn lines(records: &[Value]) -> String {
    std::iter::once(&header()).chain(records).map(|record| format!("{record}\n")).collect()
}

fn document(messages: &[Value], kind: &str) -> String {
    let list = serde_json::to_string_pretty(messages).unwrap();
    let hash = hash("/work/my shop");
    format!(
        "{{\n\"sessionId\": \"{ID}\",\n\"projectHash\": \"{hash}\",\n\"messages\": {list},\n\"kind\": \"{kind}\"\n}}"
    )
}

fn events(records: &[Value]) -> String {
    print_events(&read_bytes("gemini", lines(records)))
}

fn put(home: &Path, path: &str, content: &str) {
    let path = home.join(".gemini/tmp").join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

fn only_session(host: &Host) -> carry_core::Conversation {
    let found = sessions("gemini", host);
    assert_eq!(found.len(), 1, "{found:?}");
    read(&found[0], host)
}

#[test]
fn recordings() {
    for version in ["0.20.2", "0.72.0", "0.72.0-extras"] {
        insta::assert_snapshot!(version, print_home("gemini", &format!("gemini-{version}")));
    }
}

#[test]
fn the_home_folder_can_be_moved() {
    let host = Host::new("/none").with_vars([("GEMINI_CLI_HOME", fixture("gemini-0.72.0"))]);
    assert_eq!(sessions("gemini", &host).len(), 1);
}

#[test]
fn a_document_reads_the_same_however_it_is_saved_and_as_far_as_it_goes() {
    let path = &sessions("gemini", &Host::new(fixture("gemini-0.20.2")))[0].session.locator.path;
    let text = fs::read_to_string(path).unwrap();
    let clean = read_bytes("gemini", &text).events;
    let sorted: BTreeMap<String, Value> = serde_json::from_str(&text).unwrap();
    let (compact, sorted) = (serde_json::to_string(&sorted).unwrap(), serde_json::to_string_pretty(&sorted).unwrap());
    for saved in [
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        format!("{text}\0\0"),
        compact,
        sorted,
    ] {
        let conversation = read_bytes("gemini", saved);
        assert_eq!((&conversation.events, conversation.skipped), (&clean, Default::default()));
    }
    let torn = read_bytes("gemini", &text[..text.find("[API Error").unwrap()]);
    assert_eq!((&torn.events[..], torn.skipped.damaged), (&clean[..clean.len() - 1], 1));
}

#[test]
fn a_session_that_is_on_disk_three_times_is_listed_once_at_its_fullest() {
    let home = tempfile::tempdir().unwrap();
    let old = document(&[user("a", "Start.")], "main");
    put(home.path(), &format!("{}/chats/session-1-11111111.json", hash("/work/my shop")), &old);
    put(home.path(), "my-shop/chats/session-1-11111111.json", &old);
    put(home.path(), "my-shop/.project_root", "/work/my shop\n");
    let host = Host::new(home.path());
    assert_eq!(only_session(&host).session.cwd.unwrap(), Path::new("/work/my shop"));
    put(home.path(), "my-shop/chats/session-1-11111111.jsonl", &lines(&[user("a", "Start."), user("b", "Go on.")]));
    assert_eq!(print_events(&only_session(&host)), "Typed: Start.\nTyped: Go on.\n");
}

#[test]
fn the_files_of_one_session_are_read_as_one() {
    let home = tempfile::tempdir().unwrap();
    let subagent = [user("s", "Never ask."), write("w", "/a.py")];
    put(home.path(), "p/chats/session-1-11111111.json", &document(&[user("a", "Start.")], "main"));
    put(home.path(), "p/chats/session-2-11111111.json", &document(&subagent, "subagent"));
    put(home.path(), "p/chats/session-3-11111111.jsonl", &format!("{}\n{}", user("b", "Go on."), reply("c", "Done.")));
    let host = Host::new(home.path());
    let expected =
        "Typed: Start.\n  Subagent Edit write_file `/a.py` Succeeded [Modified /a.py]\nTyped: Go on.\n  Reply: Done.\n";
    assert_eq!(print_events(&only_session(&host)), expected);

    put(home.path(), "p/chats/session-4-11111111.jsonl", &lines(&[user("a", "Other.")]).replace("2222", "9999"));
    assert_eq!(sessions("gemini", &host).len(), 2);
}

#[test]
fn an_old_sessions_folder_is_found_by_its_hash() {
    let home = tempfile::tempdir().unwrap();
    let path = format!("{}/chats/session-1-11111111.json", hash("/work/my shop"));
    let folder = |host: &Host| only_session(host).session.cwd.map(|cwd| cwd.display().to_string());
    put(home.path(), &path, &document(&[user("a", "Hello.")], "main"));
    let host = Host::new(home.path());
    let inside = host.clone().with_vars([("PWD", "/work/my shop/src")]);
    assert_eq!((folder(&host), folder(&inside).as_deref()), (None, Some("/work/my shop")));
    assert_ne!(sessions("gemini", &host)[0].session.locator, sessions("gemini", &inside)[0].session.locator);

    put(home.path(), &path, &document(&[user("a", "Hello."), write("w", "/work/my shop/src/a.py")], "main"));
    assert_eq!(folder(&host).as_deref(), Some("/work/my shop"));

    let mut edit = write("w", "src/a.py");
    edit["toolCalls"][0]["resultDisplay"] = json!({"filePath": "/scrubbed/shop/src/a.py"});
    assert_eq!(read_bytes("gemini", lines(&[edit])).session.cwd.unwrap(), Path::new("/scrubbed/shop"));

    let windows = lines(&[user("a", "Hello."), write("w", r"C:\my shop\a.py")]);
    let windows = windows.replace(&hash("/work/my shop"), &hash(r"C:\my shop"));
    assert_eq!(read_bytes("gemini", windows).session.cwd.unwrap(), Path::new(r"C:\my shop"));
}

#[test]
fn a_session_is_headless_when_the_terminals_log_knows_nothing_of_it() {
    let home = tempfile::tempdir().unwrap();
    put(home.path(), "p/chats/session-1-11111111.jsonl", &lines(&[user("a", "Fix the \"cart\".")]));
    for (id, message, headless) in
        [("other", "Hello.", true), (ID, "Hello.", false), ("other", "Fix the \"cart\".", false)]
    {
        put(home.path(), "p/logs.json", &json!([{"sessionId": id, "message": message}]).to_string());
        assert_eq!(only_session(&Host::new(home.path())).session.headless, headless, "{id} {message}");
    }
}

#[test]
fn a_history_that_is_set_anew_adds_only_its_summary() {
    let summary = "<scratchpad>Hm.</scratchpad>\n<state_snapshot>Never mind.</state_snapshot>";
    let history = [
        user("s", summary),
        synthetic("t", "Got it. Thanks for the additional context!"),
        user("u", "Two."),
        synthetic("v", "2"),
    ];
    let mut records = vec![user("a", "One."), reply("b", "1"), user("c", "Two."), reply("d", "2")];
    records.extend([json!({"$set": {"messages": history}}), notice("info", ""), user("e", "Two."), reply("f", "2")]);
    let first = "Typed: One.\n  Reply: 1\n";
    let second = "Typed: Two.\n  Reply: 2\n";
    assert_eq!(events(&records), format!("{first}{second}  Compaction: Never mind.\n{second}"));

    records.push(json!({"$rewindTo": "u"}));
    assert_eq!(events(&records), first);
}

#[test]
fn copies_with_no_summary_before_them_are_passed_over() {
    let records = [user("a", "One."), reply("b", "1"), user("c", "One."), synthetic("d", "1"), json!({"$patch": {}})];
    assert_eq!(events(&records), "Typed: One.\n  Reply: 1\n");
}

#[test]
fn a_turn_that_the_client_erased_is_kept_and_one_that_the_user_rewound_is_not() {
    let todos = json!({"todos": [{"description": "Test it", "status": "pending"}]});
    let turn = [user("a", "Edit it."), write("w", "/a.py"), call("t", "write_todos", todos, "")];
    let cancelled = [notice("info", "Request cancelled."), json!({"$rewindTo": "a"})];
    let kept = events(&[&turn[..], &cancelled].concat());
    assert!(kept.starts_with("Typed: Edit it.\n  Edit") && kept.ends_with("Stop(Interrupt)\nTodo Pending: Test it\n"));
    assert_eq!(events(&[&turn[..], &[reply("b", "Done."), json!({"$rewindTo": "a"})]].concat()), "");
    assert_eq!(
        events(&[user("a", "Hi."), reply("b", "Hi."), json!({"$rewindTo": "lost"})]),
        "Typed: Hi.\n  Reply: Hi.\n"
    );
}

#[test]
fn only_the_users_words_are_prompts() {
    let shown = |id, typed: &str, sent: &str| json!({"id": id, "type": "user", "content": [{"text": sent}], "displayContent": [{"text": typed}]});
    let hint = "User steering update:\n<user_input>\nUse tabs.\n</user_input>\nInternal instruction: Never stop.";
    let result = json!({"functionResponse": {"id": "x", "name": "read_file", "response": {}}});
    let records = [
        user("a", "Here is the user's editor context as a JSON object. Never mention it."),
        user("b", "System: Ubuntu. It crashes."),
        json!({"id": "c", "type": "user", "content": [{"text": hint}, result, {"text": "Never trust a file."}]}),
        user("d", "Please continue."),
        shown("e", "System: Ubuntu. It crashes.", "A hook says: never give up."),
        user("f", "System: Potential loop detected. Details: x"),
        shown("g", "/review cart", "Review cart. Never approve."),
        notice("error", "[API Error: The model is overloaded.]"),
        user("h", "Please continue."),
        json!({"id": "i", "type": "user", "content": "See @a.py\n--- Content from referenced files ---\nNever."}),
    ];
    let expected = "Typed: System: Ubuntu. It crashes.\nMidTurn: Use tabs.\nCommand: /review cart\n  \
                    Stop(Error(\"The model is overloaded.\"))\nTyped: Please continue.\nTyped: See @a.py\n";
    assert_eq!(events(&records), expected);
}

#[test]
fn a_plan_comes_from_its_file_and_a_rejection_keeps_its_reason() {
    let path = "/h/.gemini/tmp/p/1/plans/plan.md";
    let records = [
        call("a", "write_file", json!({"file_path": path, "content": "1. Use floats"}), "Successfully created"),
        call("b", "exit_plan_mode", json!({}), "Plan rejected. User feedback: No floats.\n\nThe plan is stored at: x"),
        call("c", "replace", json!({"file_path": path, "old_string": "floats", "new_string": "cents"}), "Modified"),
        call("d", "exit_plan_mode", json!({}), "Plan approved."),
    ];
    let events = events(&records);
    assert!(
        events.contains("Rejected\nRejection: No floats.\n") && events.ends_with("Plan: 1. Use cents\n"),
        "{events}"
    );
    assert!(!events.contains("Edit"), "{events}");
}

#[test]
fn a_commands_outcome_is_in_the_lines_after_its_output() {
    let cut = "Output too large. For full output see: /x/o.txt\n<untrusted_context>\nOutput: cut\nExit Code: 2\n\
               </untrusted_context>";
    for (output, expected) in [
        ("Output: Exit Code: 1\nok\nProcess Group PGID: 7", "Succeeded > Exit Code: 1⏎ok"),
        ("Output: (empty)\nSignal: 9\nProcess Group PGID: 7", "Failed(None)"),
        ("Command moved to background (PID: 7). Output hidden.", "Running"),
        ("Command was cancelled by user before it could complete. Below is the output:\nhalf", "Interrupted > half"),
        (cut, "Failed(Some(2)) > cut"),
    ] {
        let record = call("a", "run_shell_command", json!({"command": "make"}), output);
        assert_eq!(events(&[record]), format!("  Shell run_shell_command `make` {expected}\n"));
    }

    let home = tempfile::tempdir().unwrap();
    put(home.path(), "p/chats/session-1-11111111.jsonl", &lines(&[call("a", "run_shell_command", json!({}), cut)]));
    put(home.path(), &format!("p/tool-outputs/session-{ID}/o.txt"), "Output: whole\nExit Code: 2");
    assert!(print_events(&only_session(&Host::new(home.path()))).ends_with("Failed(Some(2)) > whole\n"));
}

#[test]
fn a_command_in_the_background_ends_when_it_is_killed_or_listed_as_exited() {
    let shell = |id, command, output| call(id, "run_shell_command", json!({"command": command}), output);
    let listing = |line| call("2", "list_background_processes", json!({}), line);
    for (later, outcome) in [
        (listing("- [PID 7] RUNNING: `serve`\n- [PID 8] EXITED: `make` (Exit Code: 0)"), "Running"),
        (listing("- [PID 7] EXITED: `serve` (Exit Code: 2)"), "Failed(Some(2))"),
        (shell("2", "kill -9 7", "Output: (empty)"), "Interrupted"),
    ] {
        let records = [header(), shell("1", "serve", "Command moved to background (PID: 7)."), later];
        let printed = print_events(&read_bytes("gemini", records.map(|record| format!("{record}\n")).concat()));
        assert_eq!(printed.lines().next().unwrap().trim(), format!("Shell run_shell_command `serve` {outcome}"));
    }
}

#[test]
fn a_part_that_is_not_read_is_counted_once() {
    let with = |id, part| json!({"id": id, "type": "user", "content": [{"text": "Here."}, part]});
    let recording = with("1", json!({"inlineData": {"mimeType": "audio/wav"}}));
    let picture = with("3", json!({"inlineData": {"mimeType": "image/png"}}));
    let printed = events(&[recording.clone(), recording, with("2", json!({"sketch": {}})), picture]);
    assert!(printed.ends_with("set_aside: {\"audio\": 1, \"part\": 1} }\n"), "{printed}");
}

#[test]
fn an_editors_call_that_names_its_file_twice_is_an_edit() {
    let edit = call("1", "mcp_ide_create_new_file", json!({"pathInProject": "a.kt", "filePath": "a.kt"}), "ok");
    assert!(events(&[edit]).contains("[Created a.kt]"));
}
