//! What each of the client's tools is for.

use carry_core::{Call, CallKind, Change, ChangeKind};

use super::record::{Input, Record};
use crate::kit::jsonl::Json;
use crate::kit::reading::{mcp_changes, question_list};

/// The call that a `tool_use` block of `record` makes.
pub(super) fn call(tool: &str, input: &Input, record: &Record) -> Call {
    let (kind, subject) = match tool {
        "Bash" | "PowerShell" | "Monitor" => (CallKind::Shell, input.command),
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => return edit(tool, input, record),
        "Read" | "NotebookRead" => (CallKind::Read, input.file()),
        "Grep" | "Glob" | "LS" | "LSP" => (CallKind::Search, input.pattern.or(input.file())),
        "WebFetch" | "WebSearch" => (CallKind::Web, input.url.or(input.query)),
        "Agent" | "Task" => (CallKind::Agent, input.description),
        "AskUserQuestion" => return Call::new(CallKind::Question, tool, question_list(input.questions).join("\n")),
        "AgentOutputTool" | "BashOutput" | "EnterPlanMode" | "ExitPlanMode" | "exit_plan_mode" | "KillBash"
        | "KillShell" | "ScheduleWakeup" | "Sleep" | "TaskCreate" | "TaskGet" | "TaskList" | "TaskOutput"
        | "TaskStop" | "TaskUpdate" | "TodoRead" | "TodoWrite" | "ToolSearch" => {
            (CallKind::Bookkeeping, Json::default())
        }
        _ => return other(tool, input),
    };
    Call::new(kind, tool, subject.text())
}

fn edit(tool: &str, input: &Input, record: &Record) -> Call {
    let path = input.file().text();
    let in_plans = path.contains("/.claude/plans/") || path.contains(r"\.claude\plans\");
    if in_plans || record.names_plan_file.exists() {
        return Call::new(CallKind::Bookkeeping, tool, path);
    }
    let mut call = Call::new(CallKind::Edit, tool, &*path);
    if !path.is_empty() {
        call.changes = vec![Change::new(ChangeKind::Modified, path)];
    }
    call
}

fn other(tool: &str, input: &Input) -> Call {
    let subjects =
        [input.url, input.query, input.file(), input.command, input.pattern, input.source, input.description];
    let mut call = Call::new(CallKind::Other, tool, subjects.into_iter().fold(input.skill, Json::or).text());
    if tool.starts_with("mcp__") && !input.dry_run.is_true() {
        call.changes = mcp_changes(tool, &input.file().or(input.source).text(), &input.destination.text());
    }
    if !call.changes.is_empty() {
        call.kind = CallKind::Edit;
    }
    call
}

/// The files that a command changed, where the client took note.
pub(super) fn shell_changes(diff: Json) -> Vec<Change> {
    let (created, mut deleted) = (diff.get("createdFiles").items(), diff.get("deletedFiles").items());
    let files = diff.get("files").items().into_iter();
    deleted.extend(files.filter(|file| file.get("deleted").is_true()).map(|file| file.get("filePath")));
    let mut changed = diff.get("changedFiles").items();
    changed.retain(|path| !created.contains(path) && !deleted.contains(path));
    deleted.dedup();
    let kinds = [(ChangeKind::Modified, changed), (ChangeKind::Created, created), (ChangeKind::Deleted, deleted)];
    let paths = kinds.into_iter().flat_map(|(kind, paths)| paths.into_iter().map(move |path| (kind, path)));
    paths.filter_map(|(kind, path)| Some(Change::new(kind, path.string()?))).collect()
}
