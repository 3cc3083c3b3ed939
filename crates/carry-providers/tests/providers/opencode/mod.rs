//! OpenCode: its JSON files and exports. The shapes of messages are tried in exports, which need no database.

#[cfg(feature = "sqlite")]
mod database;

use std::fs;

use carry_core::Host;
use carry_providers::{Catalog, Registry};
use serde_json::{Value, json};

use crate::support::{fixture, print_events, print_home, read_bytes, sessions};

fn user(parts: Value) -> Value {
    json!({"info": {"role": "user"}, "parts": parts})
}

fn typed(text: &str) -> Value {
    user(json!([{"type": "text", "text": text}]))
}

fn step(parts: Value) -> Value {
    json!({"info": {"role": "assistant"}, "parts": parts})
}

fn tool(name: &str, input: Value, output: &str) -> Value {
    json!({"type": "tool", "tool": name, "state": {"status": "completed", "input": input, "output": output}})
}

fn export(messages: &[Value]) -> String {
    format!(
        "{:#}",
        json!({"info": {"id": "ses_1", "directory": "/w/app", "subpath": "app", "time": {}}, "messages": messages})
    )
}

fn print(messages: &[Value]) -> String {
    print_events(&read_bytes("opencode", export(messages)))
}

#[test]
fn recorded_files() {
    insta::assert_snapshot!("1.1.65", print_home("opencode", "opencode-1.1.65"));
}

#[test]
fn a_session_file_without_its_store_names_the_way_out() {
    let folder = tempfile::tempdir().unwrap();
    let original = sessions("opencode", &Host::new(fixture("opencode-1.1.65"))).remove(0).session.locator.path;
    fs::copy(original, folder.path().join("session.json")).unwrap();
    let catalog = Catalog::new(Registry::builtin(), Host::new(folder.path()));
    let error = catalog.open(&folder.path().join("session.json")).unwrap_err().to_string();
    assert!(error.contains("`opencode export`"), "{error}");
}

#[test]
fn an_export_that_was_cut_short_says_where() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "{\n  \"info\": {\n    \"id\": \"ses_1\", \"tit").unwrap();
    let error = Catalog::new(Registry::builtin(), Host::new("/none")).open(file.path()).unwrap_err().to_string();
    assert!(error.contains("is damaged (EOF while parsing a string at line 3"), "{error}");
}

#[test]
fn an_export_reads_the_same_as_windows_saves_it() {
    let saved = format!("\u{feff}{}\r\n", export(&[typed("Add 返金")]).replace('\n', "\r\n"));
    assert_eq!(print_events(&read_bytes("opencode", saved)), "Typed: Add 返金\n");
}

#[test]
fn what_others_write_in_the_users_role_is_left_out() {
    let messages = [
        user(json!([{"type": "text", "text": "Continue if you have next steps.", "synthetic": true}])),
        user(json!([{"type": "text", "text": "Pruned 3 outputs.", "ignored": true}])),
        typed("<system-reminder>Always delegate.</system-reminder>\n\"Quoted\""),
        typed("[carry compact-all] Write a brief. Never invent."),
        user(json!([{"type": "file", "mime": "image/png"}])),
    ];
    assert_eq!(print(&messages), "Typed: \"Quoted\"\nCommand: /compact-all\nTyped: [image]\n");
}

#[test]
fn the_reason_for_a_refusal_is_the_users_but_not_the_same_words_in_output() {
    let refusal = "The user rejected permission to use this specific tool call with the following feedback: Use pnpm.";
    let state = json!({"status": "error", "input": {"command": "npm i"}, "error": refusal});
    let parts =
        json!([{"type": "tool", "tool": "bash", "state": state}, tool("read", json!({"filePath": "a"}), refusal)]);
    let printed = print(&[step(parts)]);
    assert!(printed.starts_with("  Shell bash `npm i` Rejected\nRejection: Use pnpm.\n"), "{printed}");
    assert_eq!(printed.matches("Rejection:").count(), 1);
}

#[test]
fn an_approved_plan_is_the_plan_file_as_last_edited() {
    let path = "/w/app/.opencode/plans/1.md";
    let parts = json!([
        tool("write", json!({"filePath": path, "content": "1. Add a table"}), ""),
        tool("edit", json!({"filePath": path, "oldString": "table", "newString": "view"}), ""),
        tool("plan_exit", json!({}), ""),
    ]);
    let printed = print(&[step(parts)]);
    assert!(printed.ends_with("  Plan: 1. Add a view\n") && !printed.contains("Modified"), "{printed}");
}

#[test]
fn a_steps_changes_that_no_edit_made_are_its_commands() {
    let patch = json!({"patchText": "*** Begin Patch\n*** Add File: a.rs\n"});
    let content = [tool("apply_patch", patch, "Done"), tool("shell", json!({"command": "cargo fmt"}), "")];
    let message = json!({"type": "assistant", "content": content, "snapshot": {"files": ["app/a.rs", "app/b.rs"]}});
    assert_eq!(
        print(&[message]),
        "  Edit apply_patch `a.rs` Succeeded [Created ./a.rs]\n  Shell shell `cargo fmt` Unknown [Modified ./b.rs]\n"
    );
}

#[test]
fn a_subagent_in_the_background_runs_until_its_notice() {
    let mut task = tool("task", json!({"description": "Audit"}), "<task id=\"ses_2\" state=\"running\">\n</task>");
    task["state"]["metadata"] = json!({"sessionId": "ses_2"});
    let text = "<task id=\"ses_2\" state=\"completed\">\n<task_result>\nClean.\n</task_result>\n</task>";
    let messages = [step(json!([task])), user(json!([{"type": "text", "text": text, "synthetic": true}]))];
    assert_eq!(print(&messages[..1]), "  Agent task `Audit` Running\n");
    assert_eq!(print(&messages), "  Agent task `Audit` Succeeded > Clean.\n");
}

#[test]
fn errors_are_stops_and_unknown_types_are_counted() {
    let failed = |error| json!({"info": {"role": "assistant", "error": error}, "parts": []});
    let messages = [
        failed(json!({"name": "APIError", "data": {"message": "Slow down.", "statusCode": 429}})),
        failed(json!({"name": "ProviderAuthError", "data": {"message": "No key."}})),
        step(json!([{"type": "hologram"}, 7])),
    ];
    let conversation = read_bytes("opencode", export(&messages));
    assert!(print_events(&conversation).starts_with("  Stop(RateLimit)\n  Stop(Error(\"No key.\"))\n"));
    assert_eq!((conversation.skipped.unknown["hologram"], conversation.skipped.damaged), (1, 1));
}

#[test]
fn a_command_that_the_plugin_has_marked_is_read_as_its_call() {
    let metadata = json!({"carry": {"command": "audit", "arguments": "the cart"}});
    let parts = json!([{"type": "text", "text": "Never use tabs. Audit the cart.", "metadata": metadata}]);
    assert_eq!(print(&[user(parts)]), "Command: /audit the cart\n");
}

#[test]
fn a_command_is_known_by_its_template() {
    let project = tempfile::tempdir().unwrap();
    let steps = "Always run the whole suite before you report back.";
    fs::create_dir_all(project.path().join(".opencode/commands/ci")).unwrap();
    fs::write(
        project.path().join(".opencode/commands/ci/fix.md"),
        format!("---\nagent: a\n---\n{steps}\n\n$ARGUMENTS\n"),
    )
    .unwrap();
    let settings = json!({"command": {"ship": {"template": format!("Ship $1. {steps}")}}});
    fs::write(project.path().join("opencode.json"), settings.to_string()).unwrap();
    let messages =
        [format!("{steps}\n\nthe cart"), format!("Ship it. {steps}"), format!("Go. {steps}")].map(|text| typed(&text));
    let session =
        json!({"info": {"id": "ses_1", "directory": project.path().join("app"), "time": {}}, "messages": messages});
    let printed = print_events(&read_bytes("opencode", format!("{session:#}")));
    assert_eq!(printed, format!("Command: /ci/fix the cart\nCommand: /ship it\nTyped: Go. {steps}\n"));
}

#[test]
fn a_call_that_the_client_could_not_run_has_failed() {
    let invalid = tool("invalid", json!({"tool": "edit", "error": "No filePath."}), "The arguments are invalid.");
    assert_eq!(print(&[step(json!([invalid]))]), "  Other invalid `edit` Failed(None) > No filePath.\n");
}

#[test]
fn an_editors_call_that_names_its_file_twice_is_an_edit() {
    let edit = tool("ide_create_new_file", json!({"pathInProject": "a.kt", "filePath": "a.kt"}), "ok");
    assert!(print(&[step(json!([edit]))]).contains("[Created ./a.kt]"));
}

#[test]
fn a_part_of_an_unknown_type_in_the_users_message_is_counted() {
    let printed = print(&[user(json!([{"type": "file"}, {"type": "agent"}, {"type": "dictation"}]))]);
    assert!(printed.ends_with("set_aside: {\"dictation\": 1} }\n"), "{printed}");
}

#[test]
fn a_session_file_that_names_no_folder_is_in_its_projects_work_tree() {
    for (worktree, expected) in [("/w/app", Some("/w/app".into())), ("/", None)] {
        let home = tempfile::tempdir().unwrap();
        for (file, content) in [
            ("project/p", json!({"worktree": worktree})),
            ("session/p/ses_1", json!({"id": "ses_1", "projectID": "p", "time": {}})),
            ("message/ses_1/msg_1", json!({"role": "user"})),
            ("part/msg_1/prt_1", json!({"type": "text", "text": "Go."})),
        ] {
            let path = home.path().join(format!(".local/share/opencode/storage/{file}.json"));
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content.to_string()).unwrap();
        }
        assert_eq!(sessions("opencode", &Host::new(home.path()))[0].session.cwd, expected);
    }
}
