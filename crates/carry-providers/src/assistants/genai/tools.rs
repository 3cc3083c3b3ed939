//! What each of the clients' tools is for.

use carry_core::{CallKind, ChangeKind, Todo};

use crate::kit::jsonl::Json;
use crate::kit::tools::{Tool, Tools, todo_list};

const FILE: &[&str] = &["file_path", "absolute_path", "notebook_path", "relative_path", "dir_path", "path"];

pub(super) const TOOLS: Tools = Tools::new(
    &[
        Tool::new(CallKind::Shell, &["run_shell_command", "monitor"], &["command"]),
        Tool::edit(ChangeKind::Modified, &["edit", "notebook_edit", "replace", "write_file"], FILE),
        Tool::new(CallKind::Read, &["read_file"], FILE),
        Tool::list(CallKind::Read, &["read_many_files"], &["include", "paths"]),
        Tool::new(
            CallKind::Search,
            &["glob", "grep_search", "list_directory", "lsp", "search_file_content"],
            &["pattern", "query", "file_path", "absolute_path", "dir_path", "path"],
        ),
        Tool::new(CallKind::Web, &["google_web_search", "web_fetch", "web_search"], &["url", "query", "prompt"]),
        Tool::new(
            CallKind::Agent,
            &["agent", "codebase_investigator", "delegate_to_agent", "invoke_agent", "task"],
            &["description", "objective", "prompt"],
        ),
        Tool::questions(&["ask_user", "ask_user_question"], &["questions"]),
        Tool::bookkeeping(&["task_*", "todo_write", "tracker_*", "write_todos", "get_goal", "update_goal"]),
        Tool::bookkeeping(&["complete_task", "enter_plan_mode", "exit_plan_mode", "update_topic"]),
        Tool::new(CallKind::Bookkeeping, &["loop_wakeup"], &["reason", "prompt"]),
        Tool::bookkeeping(&["list_agents", "tool_search"]),
    ],
    &[
        "skill",
        "url",
        "query",
        "file_path",
        "absolute_path",
        "notebook_path",
        "relative_path",
        "dir_path",
        "path",
        "filePath",
        "pathInProject",
        "source",
        "command",
        "pattern",
        "fact",
        "name",
        "description",
    ],
);

/// A todo list, as a call's arguments or its result hold it.
pub(super) fn todos(list: Json) -> Vec<Todo> {
    let todos = todo_list(list, &["description", "content"]).into_iter();
    todos.map(|todo| Todo::new(todo.status, tracked_title(&todo.text).unwrap_or(&todo.text))).collect()
}

/// The tracker shows a task as `type: title (id)`.
fn tracked_title(text: &str) -> Option<&str> {
    let (kind, rest) = text.trim_start().split_once(": ")?;
    let (title, id) = rest.strip_suffix(')')?.rsplit_once(" (")?;
    (matches!(kind, "epic" | "task" | "bug") && id.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(title)
}
