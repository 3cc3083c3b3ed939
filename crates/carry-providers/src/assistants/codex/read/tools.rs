//! What each of the client's tools is for.

use carry_core::{Call, CallKind, Change, ChangeKind, Extent, Hunk};

use crate::kit::edits::{edit_call, patch_changes};
use crate::kit::hunks::diff_hunks;
use crate::kit::jsonl::Json;
use crate::kit::tools::{Arguments, Tool, Tools};

const TOOLS: Tools = Tools::new(
    &[
        Tool::new(
            CallKind::Shell,
            &["exec_command", "shell", "shell_command", "local_shell", "container.exec", "unified_exec"],
            &["cmd", "command", "input"],
        ),
        Tool::patch(&["apply_patch"], &["input", "patch"]),
        Tool::new(CallKind::Read, &["read_file", "view_image"], &["file_path", "path"]),
        Tool::new(CallKind::Search, &["grep_files", "list_dir"], &["pattern", "dir_path"]),
        Tool::new(CallKind::Web, &["web_search"], &["query", "q", "url", "ref_id"]),
        Tool::new(CallKind::Agent, &["spawn_agent"], &["task_name", "message"]),
        Tool::bookkeeping(&[
            "close_agent",
            "followup_task",
            "interrupt_agent",
            "list_agents",
            "resume_agent",
            "wait_agent",
        ]),
        Tool::bookkeeping(&["send_input", "send_message", "sleep", "wait", "write_stdin"]),
        Tool::bookkeeping(&["create_goal", "get_goal", "tool_search", "update_goal", "update_plan"]),
    ],
    &["file_path", "path", "relative_path", "filePath", "pathInProject", "source", "url", "query", "command", "title"],
);

/// The call that `tool` makes, where `argument` gives its arguments by name.
pub(super) fn call(tool: &str, argument: &dyn Fn(&str) -> Option<String>) -> Call {
    // One of the client's own tools may come with a namespace before its name.
    let row = match tool.rsplit_once("__") {
        Some(("web", "run")) => "web_search",
        Some((_, name)) if !tool.starts_with("mcp__") => name,
        _ => tool,
    };
    let mut call = TOOLS.call_as(row, tool, &argument);
    match call.kind {
        // The client applies a patch itself when the model sends it as a command.
        CallKind::Shell if is_patch_command(&call.subject) => {
            patch_command(&call.subject, &argument.first_text(&["workdir"]))
        }
        CallKind::Edit if row == "apply_patch" => {
            row.clone_into(&mut call.tool);
            call
        }
        _ => call,
    }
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

fn is_patch_command(line: &str) -> bool {
    line.split_once("*** Begin Patch").is_some_and(|(start, _)| start.contains("apply_patch"))
}

fn patch_command(line: &str, workdir: &str) -> Call {
    let mut changes = patch_changes(line);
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
        let hunks = || diff_hunks(&change.get("unified_diff").text());
        match (change.get("type").word(), change.get("move_path").string()) {
            (_, Some(to)) => {
                let [from, to] = Change::moved(path.text(), to);
                changes.extend([from, to.with_hunks(hunks())]);
            }
            ("add", _) => {
                let content = change.get("content").string().map(|content| Hunk::new(Extent::File, "", content));
                changes.push(Change::new(ChangeKind::Created, path.text()).with_hunks(content));
            }
            ("delete", _) => changes.push(Change::new(ChangeKind::Deleted, path.text())),
            _ => changes.push(Change::new(ChangeKind::Modified, path.text()).with_hunks(hunks())),
        }
    }
    changes
}
