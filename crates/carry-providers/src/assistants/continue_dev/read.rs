//! Reads the sessions of Continue's terminal client and of its extensions: `sessions/<id>.json`.
//!
//! Its messages have no times. The index beside them says when a session began, and its file when it ended.

use std::collections::HashMap;
use std::path::Path;

use carry_core::{CallKind, ChangeKind, Host, Locator, Outcome, PromptKind, Result, Timestamp, Todo, TodoStatus};

use crate::kit::dialogue::{Dialogue, SideIndex};
use crate::kit::editors::path_in;
use crate::kit::files::{born, find_files, side_file, starts_with_all};
use crate::kit::jsonl::{Fields, Json};
use crate::kit::store::Store;
use crate::kit::text::number_after;
use crate::kit::tools::{Tool, Tools};
use crate::kit::typed::own_words_in;

const INDEX: &str = "sessions.json";

pub(super) const STORE: Store = Store::new(super::ID, |host| vec![super::home(host).join("sessions")], discover, read)
    .with_tools(TOOLS)
    .known_by_file(|file| starts_with_all(&file.path, &["\"workspaceDirectory\"", "\"history\""]).then_some(file));

const TOOLS: Tools = Tools::new(
    &[
        Tool::new(CallKind::Shell, &["Bash", "run_terminal_command"], &["command"]),
        Tool::new(CallKind::Read, &["Read", "read_file*"], &["filepath"]),
        Tool::new(CallKind::Search, &["Search", "List", "grep_search", "file_glob_search", "ls"], SEARCHED),
        Tool::edit(ChangeKind::Modified, &["Write", "Edit", "MultiEdit"], &["file_path", "filepath"]),
        Tool::edit(
            ChangeKind::Modified,
            &["edit_existing_file", "single_find_and_replace", "multi_edit"],
            &["filepath"],
        ),
        Tool::edit(ChangeKind::Created, &["create_new_file"], &["filepath"]),
        Tool::new(CallKind::Web, &["Fetch", "fetch_url_content", "search_web"], &["url", "query"]),
        Tool::new(CallKind::Agent, &["Subagent"], &["description"]),
        Tool::new(CallKind::Question, &["AskQuestion"], &["question"]),
        Tool::bookkeeping(&["Checklist", "Skills", "CheckBackgroundJob", "Exit", "Status"]),
    ],
    &["query", "url"],
);
const SEARCHED: &[&str] = &["pattern", "query", "dirpath", "dirPath"];

static BEGINNINGS: SideIndex<Timestamp> = SideIndex::new(beginnings);

fn beginnings(index: &Path) -> HashMap<String, Timestamp> {
    let beginning = |entry: Json| Some((entry.get("sessionId").word().to_owned(), entry.get("dateCreated").time()?));
    Json::of(&side_file(index)).items().into_iter().filter_map(beginning).collect()
}

pub(super) fn discover(root: &Path) -> Vec<Result<Locator>> {
    find_files(root, 0, &|name| name.ends_with(".json") && name != INDEX)
}

fn read(_: &Host, locator: &Locator, dialogue: &mut Dialogue) -> Result<()> {
    dialogue.document(&locator.path, super::LABEL, |session, dialogue| {
        let id = session.get("sessionId");
        let began = BEGINNINGS.get(&locator.path.with_file_name(INDEX), id.word()).unwrap_or_else(|| born(locator));
        dialogue.at(Some(began.min(locator.modified)));
        dialogue.outline.created = Some(began.min(locator.modified));
        dialogue.outline.id = id.string();
        dialogue.outline.began_in(&path_in(&session.get("workspaceDirectory").text()));
        let is_stock = |title: &String| matches!(title.as_str(), "Untitled Session" | "New Session");
        dialogue.outline.title = session.get("title").string().filter(|title| !is_stock(title));
        for entry in session.get("history").items() {
            item(&entry.fields(), dialogue);
        }
        dialogue.ended_at(locator.modified);
    })
}

fn item(item: &Fields, dialogue: &mut Dialogue) {
    let (message, summary) = (item.get("message").fields(), item.get("conversationSummary"));
    let content = message.get("content");
    match message.get("role").word() {
        // The terminal client leaves nothing of a compacted conversation but its summary, as a reply.
        _ if summary.exists() && summary == content => {}
        "user" => {
            let texts = dialogue.user_texts(content);
            dialogue.prompt(PromptKind::Typed, &own_words_in(&texts));
        }
        "assistant" => {
            dialogue.reasoning(&item.get("reasoning").get("text").text());
            dialogue.reply(&content.content());
            dialogue.answered_by(
                message.get("usage").get("model").string(),
                message.get("usage").get("prompt_tokens").number(),
            );
        }
        "thinking" => dialogue.reasoning(&content.content()),
        "tool" | "system" => {}
        other => dialogue.transcript.skip_unknown(other),
    }
    for state in item.get("toolCallStates").items().into_iter().chain([item.get("toolCallState")]) {
        call(&state.fields(), dialogue);
    }
    if summary.exists() {
        dialogue.compaction(&summary.text());
    }
}

fn call(state: &Fields, dialogue: &mut Dialogue) {
    let (id, function) = (state.get("toolCallId").word(), state.get("toolCall").get("function"));
    let (tool, arguments) = (function.get("name").word(), state.get("parsedArgs").or(function.get("arguments")));
    match tool {
        "" => return,
        _ if id.starts_with("shell-") => {
            dialogue.user_command(id, &Json::of(&arguments.embedded()).get("command").text());
        }
        _ => dialogue.call(id, tool, arguments),
    }
    let outputs = state.get("output").items();
    let text = Vec::from_iter(outputs.iter().map(|output| output.get("content").text())).join("\n");
    let outcome = match (state.get("status").word(), dialogue.kind_of(id)) {
        ("done", Some(CallKind::Question)) => {
            let answer = text.split_once(": \"").and_then(|(_, answer)| answer.strip_suffix('"'));
            return dialogue.answered(id, answer.unwrap_or(&text));
        }
        ("done", Some(CallKind::Shell)) => {
            of_command(&text, &outputs.first().copied().unwrap_or_default().get("status").text())
        }
        ("done", _) => Outcome::Succeeded,
        ("errored", _) => Outcome::Failed(number_after(text.lines().next().unwrap_or_default(), "Error (exit code")),
        ("canceled", _) => Outcome::Rejected,
        _ => Outcome::Unknown,
    };
    if outcome == Outcome::Succeeded && tool == "Checklist" {
        dialogue.todos(arguments.get("checklist").text().lines().filter_map(todo).collect());
    } else if text.starts_with("Successfully created file") {
        dialogue.changes_as(id, ChangeKind::Created);
    }
    let output =
        text.split_once("): ").filter(|(opening, _)| opening.contains("Error (exit code") && !opening.contains('\n'));
    dialogue.result(id, outcome, output.map_or(&text, |(_, output)| output));
}

/// How a command went that is stored as done. The extensions give that as a `status`.
///
/// The terminal client takes a command for failed only if it also wrote to stderr. So one that wrote there and is done
/// succeeded, and of any other nothing is known.
fn of_command(output: &str, status: &str) -> Outcome {
    match status {
        "Command completed" => Outcome::Succeeded,
        _ if status.starts_with("Command failed") => Outcome::Failed(number_after(status, "exit code")),
        _ if status.contains("background") => Outcome::Running,
        "" if output.contains("\nStderr: ") => Outcome::Succeeded,
        _ => Outcome::Unknown,
    }
}

/// A line of a Markdown checklist.
fn todo(line: &str) -> Option<Todo> {
    let (mark, text) = line.trim_start().trim_start_matches(['-', '*', ' ']).strip_prefix('[')?.split_once("] ")?;
    Some(Todo::new(if mark.eq_ignore_ascii_case("x") { TodoStatus::Done } else { TodoStatus::Pending }, text.trim()))
}
