//! What each of the client's tools is for.

use carry_core::{Call, CallKind, Change, ChangeKind};

use crate::kit::jsonl::Json;
use crate::kit::reading::{MCP_PATHS, edit_call, mcp_changes, patch_changes};

/// The call that `tool` makes, where `argument` gives its arguments by name.
pub(super) fn call(tool: &str, argument: &dyn Fn(&str) -> Option<String>) -> Call {
    let first_of = |names: &[&str]| names.iter().find_map(|name| argument(name)).unwrap_or_default();
    let (kind, subject) = match tool.rsplit("__").next().filter(|_| !tool.starts_with("mcp__")).unwrap_or(tool) {
        "exec_command" | "shell" | "shell_command" | "local_shell" | "container.exec" | "unified_exec" => {
            return command(tool, first_of(&["cmd", "command", "input"]), &first_of(&["workdir"]));
        }
        "apply_patch" => return edit(patch_changes(&first_of(&["input", "patch"]))),
        "read_file" | "view_image" => (CallKind::Read, first_of(&["file_path", "path"])),
        "grep_files" | "list_dir" => (CallKind::Search, first_of(&["pattern", "dir_path"])),
        "web_search" | "run" if tool.starts_with("web") => (CallKind::Web, first_of(&["query", "q", "url", "ref_id"])),
        "spawn_agent" => (CallKind::Agent, first_of(&["task_name", "message"])),
        "close_agent" | "create_goal" | "followup_task" | "get_goal" | "list_agents" | "resume_agent"
        | "send_input" | "send_message" | "sleep" | "tool_search" | "update_goal" | "update_plan" | "wait"
        | "wait_agent" | "write_stdin" => (CallKind::Bookkeeping, String::new()),
        _ => {
            let path = first_of(MCP_PATHS);
            let is_dry_run = first_of(&["dryRun"]) == "true";
            let changes = if is_dry_run { Vec::new() } else { mcp_changes(tool, &path, &first_of(&["destination"])) };
            let kind = if changes.is_empty() { CallKind::Other } else { CallKind::Edit };
            let subject = if path.is_empty() { first_of(&["url", "query", "command", "title"]) } else { path };
            let mut call = Call::new(kind, tool, subject);
            call.changes = changes;
            return call;
        }
    };
    Call::new(kind, tool, subject)
}

/// [`call`] with arguments in JSON.
pub(super) fn call_with(tool: &str, arguments: Json) -> Call {
    let arguments = arguments.members();
    call(tool, &|name| {
        let (_, value) = arguments.iter().find(|(key, _)| key.word() == name)?;
        let text = if value.is_true() { value.raw().to_owned() } else { command_line(*value) };
        Some(text).filter(|text| !text.is_empty())
    })
}

fn command(tool: &str, line: String, workdir: &str) -> Call {
    // The client applies a patch itself when the model sends it as a command.
    let applies_patch = line.split_once("*** Begin Patch").is_some_and(|(start, _)| start.contains("apply_patch"));
    if !applies_patch {
        return Call::new(CallKind::Shell, tool, line);
    }
    let mut changes = patch_changes(&line);
    let is_relative = |change: &&mut Change| !change.path.starts_with(['/', '\\']) && !change.path.contains(':');
    for change in changes.iter_mut().filter(is_relative).filter(|_| !workdir.is_empty()) {
        change.path = format!("{workdir}/{}", change.path);
    }
    edit(changes)
}

pub(super) fn edit(changes: Vec<Change>) -> Call {
    edit_call("apply_patch", changes)
}

/// A string as it is, or a program's arguments as one line, without the shell that only runs the last of them.
pub(super) fn command_line(value: Json) -> String {
    let words: Vec<_> = value.items().into_iter().map(Json::text).collect();
    match &words[..] {
        [] => value.text().into_owned(),
        [shell, .., flag, line] if is_shell(shell) && matches!(&**flag, "-c" | "-lc" | "-Command" | "/c") => {
            line.to_string()
        }
        [program, ..] if program == "apply_patch" => words.join("\n"),
        _ => shlex::try_join(words.iter().map(|word| &**word)).unwrap_or_else(|_| words.join(" ")),
    }
}

fn is_shell(program: &str) -> bool {
    let name = program.trim_end_matches(".exe");
    name.ends_with("sh") || name.ends_with("powershell") || name.ends_with("cmd")
}

/// A command that the client understood to do nothing but read or search is of that kind.
pub(super) fn kind_of_command(parsed: Json) -> CallKind {
    let parts: Vec<_> = parsed.items().into_iter().map(|part| part.get("type").word()).collect();
    if parts.is_empty() || parts.iter().any(|part| !matches!(*part, "read" | "search" | "list_files")) {
        return CallKind::Shell;
    }
    if parts.iter().all(|part| *part == "read") { CallKind::Read } else { CallKind::Search }
}

/// The changes that an event lists by path.
pub(super) fn recorded_changes(by_path: Json) -> Vec<Change> {
    let mut changes = Vec::new();
    for (path, change) in by_path.members() {
        match (change.get("type").word(), change.get("move_path").string()) {
            (_, Some(to)) => {
                changes.extend([Change::new(ChangeKind::Deleted, path.text()), Change::new(ChangeKind::Created, to)])
            }
            ("add", _) => changes.push(Change::new(ChangeKind::Created, path.text())),
            ("delete", _) => changes.push(Change::new(ChangeKind::Deleted, path.text())),
            _ => changes.push(Change::new(ChangeKind::Modified, path.text())),
        }
    }
    changes
}
