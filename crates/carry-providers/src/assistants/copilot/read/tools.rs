//! What each of the client's tools is for.

use carry_core::{Call, CallKind, Change, ChangeKind};

use crate::kit::jsonl::Json;
use crate::kit::reading::{edit_call, is_uuid, mcp_call_changes, patch_changes};

const BOOKKEEPING: &[&str] = &[
    "exit_plan_mode",
    "fetch_copilot_cli_documentation",
    "list_agents",
    "list_bash",
    "list_powershell",
    "read_agent",
    "read_bash",
    "read_powershell",
    "report_intent",
    "sql",
    "stop_bash",
    "stop_powershell",
    "task_complete",
    "tool_search_tool",
    "update_todo",
    "write_bash",
    "write_powershell",
];

pub(super) fn call(tool: &str, arguments: Json) -> Call {
    let file = || arguments.first_of(&["path", "file_path", "relative_path"]);
    // Older versions have one tool for files, with the action as its argument.
    let action = if tool == "str_replace_editor" { arguments.get("command").word() } else { tool };
    let one = |kind| Vec::from_iter(file().string().map(|path| Change::new(kind, path)));
    let (kind, subject) = match action {
        "bash" | "local_shell" | "powershell" => (CallKind::Shell, arguments.get("command")),
        "create" => return edit(tool, one(ChangeKind::Created)),
        "edit" | "insert" | "str_replace" => return edit(tool, one(ChangeKind::Modified)),
        "apply_patch" => {
            return edit(tool, patch_changes(&arguments.first_of(&["input", "patch"]).or(arguments).text()));
        }
        "show_file" | "view" => (CallKind::Read, file()),
        "glob" | "grep" | "lsp" | "rg" => (CallKind::Search, arguments.first_of(&["pattern", "query", "file"])),
        "web_fetch" | "web_search" => (CallKind::Web, arguments.first_of(&["url", "query"])),
        "task" => (CallKind::Agent, arguments.first_of(&["description", "name"])),
        "ask_user" => (CallKind::Question, arguments.first_of(&["question", "message"])),
        _ if BOOKKEEPING.contains(&tool) => (CallKind::Bookkeeping, Json::default()),
        _ => {
            let changes = mcp_call_changes(tool, arguments);
            if !changes.is_empty() {
                return edit(tool, changes);
            }
            (CallKind::Other, file().or(arguments.first_of(&["url", "query", "command", "skill", "description"])))
        }
    };
    Call::new(kind, tool, subject.text())
}

fn edit(tool: &str, changes: Vec<Change>) -> Call {
    let mut call = edit_call(tool, changes);
    call.changes.retain(|change| !is_clients_own(&change.path));
    if call.changes.is_empty() && !call.subject.is_empty() {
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
