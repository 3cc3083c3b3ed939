//! Kiro's tools and their results, which are much the same in all its stores.

use carry_core::{CallKind, ChangeKind, Outcome, Todo, TodoStatus};

use crate::kit::dialogue::Dialogue;
use crate::kit::jsonl::Json;
use crate::kit::text::{number_after, split_exit_code};
use crate::kit::tools::{Tool, Tools};

const PATH: &[&str] = &["path", "targetFile"];

pub(super) const TOOLS: Tools = Tools::new(
    &[
        Tool::new(CallKind::Shell, &["shell", "execute_*", "executeBash", "executePwsh"], &["command"]),
        Tool::list(CallKind::Read, &["read", "fs_read", "read_file*", "readFile"], &["path", "paths"]),
        Tool::new(
            CallKind::Search,
            &["grep*", "glob", "file_search", "list_directory", "code"],
            &["pattern", "query", "path"],
        ),
        Tool::edit(
            ChangeKind::Modified,
            &["write", "fs_write", "fsWrite", "fs_append", "str_replace", "strReplace"],
            PATH,
        ),
        Tool::edit(ChangeKind::Deleted, &["delete_file", "deleteFile"], PATH),
        Tool::new(CallKind::Web, &["web_*"], &["query", "url"]),
        Tool::new(CallKind::Agent, &["subagent", "use_subagent", "delegate"], &["task", "__tool_use_purpose"]),
        Tool::bookkeeping(&["todo_list", "thinking", "introspect"]),
    ],
    &["query", "url", "__tool_use_purpose"],
);

pub(super) fn call(id: &str, tool: &str, input: Json, dialogue: &mut Dialogue) {
    // One call may read several files.
    let first_operation = input.get("operations").items().into_iter().next();
    dialogue.call(id, tool, first_operation.unwrap_or(input));
}

/// Ends a call with the `items` of its result, each a text or an object. A command that failed has no error.
pub(super) fn result(id: &str, is_error: bool, items: &[Json], dialogue: &mut Dialogue) {
    let object = items.iter().find(|item| item.raw().starts_with('{')).copied().unwrap_or_default();
    let texts = items.iter().flat_map(|item| [*item, item.get("stdout"), item.get("stderr")]).filter_map(Json::string);
    let text = Vec::from_iter(texts).join("\n");
    let status = object.get("exit_status");
    let (output, code) = split_exit_code(&text, "Exit Code:");
    let code = status
        .number()
        .or_else(|| number_after(status.word(), "exit status:"))
        .or(number_after(status.word(), "exit code:"))
        .or(code);
    let opening = text.lines().next().unwrap_or_default().to_lowercase();
    let outcome = match dialogue.kind_of(id) {
        Some(CallKind::Shell) if code.is_some() => code.map_or(Outcome::Unknown, Outcome::of_exit),
        _ if is_error
            && ["denied", "rejected"].iter().any(|word| opening.contains(word) && opening.contains("user")) =>
        {
            Outcome::Rejected
        }
        _ if is_error && opening.contains("cancelled") => Outcome::Interrupted,
        // A command that a signal ended has a status with no code.
        _ if is_error || status.exists() => Outcome::Failed(None),
        Some(CallKind::Shell) => Outcome::Unknown,
        _ => Outcome::Succeeded,
    };
    if opening.starts_with("successfully created") {
        dialogue.changes_as(id, ChangeKind::Created);
    }
    // The result of `todo_list` has the whole list, which is empty once all is done.
    if object.get("tasks").exists() && dialogue.kind_of(id) == Some(CallKind::Bookkeeping) {
        let todo = |task: Json| {
            let status = if task.get("completed").is_true() { TodoStatus::Done } else { TodoStatus::Pending };
            Some(Todo::new(status, task.get("task_description").string()?))
        };
        dialogue.todos(object.get("tasks").items().into_iter().filter_map(todo).collect());
    }
    dialogue.result(id, outcome, output);
}
