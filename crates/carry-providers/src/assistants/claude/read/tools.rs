//! What each of the client's tools is for.

use carry_core::{Call, CallKind, Change, ChangeKind, Hunk};
use serde::Deserialize;

use super::record::Record;
use crate::kit::hunks::marked_hunks;
use crate::kit::jsonl::{Fields, Json, unescape};
use crate::kit::tools::{Tool, Tools};

const FILE: &[&str] = &["file_path", "notebook_path", "filePath", "relative_path", "pathInProject", "path"];

const TOOLS: Tools = Tools::new(
    &[
        Tool::new(CallKind::Shell, &["Bash", "PowerShell", "Monitor"], &["command", "description"]),
        Tool::edit(ChangeKind::Modified, &["Edit", "MultiEdit", "Write", "NotebookEdit"], FILE),
        Tool::new(CallKind::Read, &["Read", "NotebookRead"], FILE),
        Tool::new(CallKind::Search, &["Grep", "Glob", "LS", "LSP"], &["pattern", "file_path", "filePath", "path"]),
        Tool::new(CallKind::Web, &["WebFetch", "WebSearch"], &["url", "query"]),
        Tool::new(CallKind::Agent, &["Agent", "Task"], &["description"]),
        Tool::questions(&["AskUserQuestion"], &["questions"]),
        Tool::bookkeeping(&["TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TodoRead", "TodoWrite"]),
        Tool::bookkeeping(&["AgentOutputTool", "BashOutput", "KillBash", "KillShell", "TaskOutput", "TaskStop"]),
        Tool::bookkeeping(&["EnterPlanMode", "ExitPlanMode", "exit_plan_mode"]),
        Tool::new(CallKind::Bookkeeping, &["CronCreate", "ScheduleWakeup"], &["reason", "prompt"]),
        Tool::bookkeeping(&["CronDelete", "CronList", "Sleep", "ToolSearch"]),
        Tool::new(CallKind::Other, &["SendMessage"], &["summary", "to", "recipient"]),
    ],
    &[
        "skill",
        "url",
        "query",
        "file_path",
        "notebook_path",
        "filePath",
        "relative_path",
        "pathInProject",
        "path",
        "command",
        "pattern",
        "source",
        "description",
    ],
);

/// The call that a `tool_use` block of `record` makes.
pub(super) fn call(tool: &str, input: &Fields, record: &Record) -> Call {
    let mut call = TOOLS.call(tool, input);
    if call.kind == CallKind::Shell {
        call.set_folder(&record.cwd.text());
    }
    let in_plans = || call.subject.contains("/.claude/plans/") || call.subject.contains(r"\.claude\plans\");
    if call.kind == CallKind::Edit && !tool.starts_with("mcp__") && (in_plans() || record.names_plan_file.exists()) {
        return Call::new(CallKind::Bookkeeping, tool, call.subject);
    }
    call
}

/// The files that a command changed, where the client took note.
pub(super) fn shell_changes(diff: Json) -> Vec<Change> {
    let created = diff.get("createdFiles").items();
    let mut deleted = diff.get("deletedFiles").items();
    let files = diff.get("files").items();
    deleted.extend(files.iter().filter(|file| file.get("deleted").is_true()).map(|file| file.get("filePath")));
    let mut changed = diff.get("changedFiles").items();
    changed.retain(|path| !created.contains(path) && !deleted.contains(path));
    deleted.dedup();
    let kinds = [(ChangeKind::Modified, changed), (ChangeKind::Created, created), (ChangeKind::Deleted, deleted)];
    let paths = kinds.into_iter().flat_map(|(kind, paths)| paths.into_iter().map(move |path| (kind, path)));
    let text = |path: Json| files.iter().find(|file| file.get("filePath") == path).map(|file| hunks(file.get("hunks")));
    let changes = paths
        .filter_map(|(kind, path)| Some(Change::new(kind, path.string()?).with_hunks(text(path).unwrap_or_default())));
    changes.collect()
}

/// The hunks of a patch that the client made of a change.
pub(super) fn hunks(patch: Json) -> Vec<Hunk> {
    #[derive(Default, Deserialize)]
    #[serde(default, bound(deserialize = "'de: 'a"))]
    struct Part<'a> {
        lines: Vec<Json<'a>>,
    }
    // No mark needs an escape, so the lines are decoded together once they are sorted.
    let escaped = |part: Json| marked_hunks(part.parse::<Part>().lines.into_iter().map(Json::word));
    let decoded = |hunk: Hunk| Hunk::new(hunk.extent, unescape(&hunk.old), unescape(&hunk.new));
    patch.items().into_iter().flat_map(escaped).map(decoded).collect()
}
