//! What each of the clients' tools is for.

use carry_core::{Call, CallKind, Change, ChangeKind, Todo};
use serde::Deserialize;

use crate::kit::jsonl::Json;
use crate::kit::reading::{mcp_changes, question_list, todo_list};

/// The arguments of all tools together.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Args<'a> {
    command: Json<'a>,
    file_path: Json<'a>,
    absolute_path: Json<'a>,
    notebook_path: Json<'a>,
    relative_path: Json<'a>,
    dir_path: Json<'a>,
    path: Json<'a>,
    paths: Json<'a>,
    include: Json<'a>,
    #[serde(rename = "filePath", alias = "pathInProject")]
    editors_path: Json<'a>,
    source: Json<'a>,
    destination: Json<'a>,
    #[serde(rename = "dryRun")]
    dry_run: Json<'a>,
    pattern: Json<'a>,
    url: Json<'a>,
    query: Json<'a>,
    prompt: Json<'a>,
    objective: Json<'a>,
    description: Json<'a>,
    name: Json<'a>,
    skill: Json<'a>,
    fact: Json<'a>,
    questions: Json<'a>,
    pub(super) todos: Json<'a>,
    pub(super) plan: Json<'a>,
    pub(super) content: Json<'a>,
    pub(super) old_string: Json<'a>,
    pub(super) new_string: Json<'a>,
}

impl<'a> Args<'a> {
    /// The file or folder that the call is about.
    fn file(&self) -> Json<'a> {
        let names = [self.absolute_path, self.notebook_path, self.relative_path, self.dir_path, self.path];
        names.into_iter().fold(self.file_path, Json::or)
    }

    pub(super) fn questions(&self) -> Vec<String> {
        question_list(self.questions)
    }
}

pub(super) fn call(tool: &str, args: &Args) -> Call {
    let (kind, subject) = match tool {
        "run_shell_command" | "monitor" => (CallKind::Shell, args.command.text()),
        "edit" | "notebook_edit" | "replace" | "write_file" => (CallKind::Edit, args.file().text()),
        "read_file" => (CallKind::Read, args.file().text()),
        "read_many_files" => (CallKind::Read, args.include.or(args.paths).content()),
        "glob" | "grep_search" | "list_directory" | "lsp" | "search_file_content" => {
            (CallKind::Search, args.pattern.or(args.query).or(args.file()).text())
        }
        "google_web_search" | "web_fetch" | "web_search" => {
            (CallKind::Web, args.url.or(args.query).or(args.prompt).text())
        }
        "agent" | "codebase_investigator" | "delegate_to_agent" | "invoke_agent" | "task" => {
            (CallKind::Agent, args.description.or(args.objective).or(args.prompt).text())
        }
        "ask_user" | "ask_user_question" => (CallKind::Question, args.questions().join("\n").into()),
        "complete_task" | "enter_plan_mode" | "exit_plan_mode" | "get_goal" | "list_agents" | "loop_wakeup"
        | "todo_write" | "tool_search" | "update_goal" | "update_topic" | "write_todos" => {
            (CallKind::Bookkeeping, "".into())
        }
        _ if tool.starts_with("tracker_") || tool.starts_with("task_") => (CallKind::Bookkeeping, "".into()),
        _ => return other(tool, args),
    };
    let mut call = Call::new(kind, tool, subject);
    if kind == CallKind::Edit && !call.subject.is_empty() {
        call.changes = vec![Change::new(ChangeKind::Modified, &call.subject)];
    }
    call
}

fn other(tool: &str, args: &Args) -> Call {
    let file = args.file().or(args.editors_path).or(args.source);
    let changes =
        if args.dry_run.is_true() { Vec::new() } else { mcp_changes(tool, &file.text(), &args.destination.text()) };
    let subjects = [args.url, args.query, file, args.command, args.pattern, args.fact, args.name, args.description];
    let kind = if changes.is_empty() { CallKind::Other } else { CallKind::Edit };
    let mut call = Call::new(kind, tool, subjects.into_iter().fold(args.skill, Json::or).text());
    call.changes = changes;
    call
}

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
