//! What each of the client's tools is for.

use carry_core::{Call, CallKind, Change, ChangeKind};

use crate::kit::edits::patch_call;
use crate::kit::jsonl::Json;
use crate::kit::text::is_uuid;
use crate::kit::tools::{Tool, Tools};

const FILE: &[&str] = &["path", "file_path", "relative_path"];

const TOOLS: Tools = Tools::new(
    &[
        Tool::new(CallKind::Shell, &["bash", "local_shell", "powershell"], &["command"]),
        Tool::edit(ChangeKind::Created, &["create"], FILE),
        Tool::edit(ChangeKind::Modified, &["edit", "insert", "str_replace"], FILE),
        Tool::patch(&["apply_patch"], &["input", "patch"]),
        Tool::new(CallKind::Read, &["show_file", "view"], FILE),
        Tool::new(CallKind::Search, &["glob", "grep", "lsp", "rg"], &["pattern", "query", "file"]),
        Tool::new(CallKind::Web, &["web_fetch", "web_search"], &["url", "query"]),
        Tool::new(CallKind::Agent, &["task"], &["description", "name"]),
        Tool::new(CallKind::Question, &["ask_user"], &["question", "message"]),
        Tool::bookkeeping(&["list_bash", "read_bash", "stop_bash", "write_bash", "list_agents", "read_agent"]),
        Tool::bookkeeping(&["list_powershell", "read_powershell", "stop_powershell", "write_powershell"]),
        Tool::bookkeeping(&["exit_plan_mode", "report_intent", "sql", "task_complete", "update_todo"]),
        Tool::bookkeeping(&["fetch_copilot_cli_documentation", "tool_search_tool"]),
    ],
    &["path", "file_path", "relative_path", "url", "query", "command", "skill", "description"],
);

pub(super) fn call(tool: &str, arguments: Json) -> Call {
    let mut call = match tool {
        "apply_patch" if arguments.is_string() => patch_call(tool, &arguments.text()),
        // Older versions have one tool for files, with the action as its argument.
        "str_replace_editor" => TOOLS.call_as(arguments.get("command").word(), tool, &arguments.fields()),
        _ => TOOLS.call(tool, &arguments.fields()),
    };
    call.changes.retain(|change| !is_clients_own(&change.path));
    if call.kind == CallKind::Edit && call.changes.is_empty() && !call.subject.is_empty() {
        call.kind = CallKind::Bookkeeping;
    }
    call
}

/// The client keeps plans and notes in the session's folder.
fn is_clients_own(path: &str) -> bool {
    let mut folders = path.split(['/', '\\']).skip_while(|folder| *folder != "session-state").skip(1);
    folders.next().is_some_and(is_uuid)
}

/// The files that a finished call changed, where the client took note.
pub(super) fn changes(file_edits: Json) -> Vec<Change> {
    let change = |edit: Json| {
        let kind = match edit.get("kind").word() {
            "create" => ChangeKind::Created,
            "delete" => ChangeKind::Deleted,
            _ => ChangeKind::Modified,
        };
        Some(Change::new(kind, edit.get("path").string().filter(|path| !is_clients_own(path))?))
    };
    file_edits.items().into_iter().filter_map(change).collect()
}
