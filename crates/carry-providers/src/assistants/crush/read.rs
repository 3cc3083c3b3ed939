//! Reads the sessions of Crush. Each project has a database, `.crush/crush.db`, and `projects.json` lists them.

use std::path::{Path, PathBuf};

use carry_core::{CallKind, ChangeKind, Host, Locator, Outcome, PromptKind, Result, Timestamp};

use super::LABEL;
use crate::kit::dialogue::Dialogue;
use crate::kit::files::side_file;
use crate::kit::hash::fingerprint;
use crate::kit::jsonl::{Fields, Json};
use crate::kit::sqlite::{Database, deleted, each_or_error, is_database, session_in};
use crate::kit::store::Store;
use crate::kit::text::split_exit_code;
use crate::kit::tools::{Tool, Tools, todo_list};

const DATABASE: &str = "crush.db";

pub(super) const STORE: Store = Store::new(super::ID, roots, discover, read).with_tools(TOOLS).known_by_file(|file| {
    is_database(&file.path).then(|| sessions(&file.path).ok())??.into_iter().max_by_key(|session| session.modified)
});

const TOOLS: Tools = Tools::new(
    &[
        Tool::new(CallKind::Shell, &["bash"], &["command"]),
        Tool::new(CallKind::Read, &["view"], &["file_path"]),
        Tool::new(CallKind::Search, &["grep", "glob", "ls", "lsp_references"], &["pattern", "symbol", "path"]),
        Tool::edit(ChangeKind::Modified, &["write", "edit", "multiedit", "download"], &["file_path"]),
        Tool::new(CallKind::Web, &["fetch", "agentic_fetch", "sourcegraph"], &["url", "query", "prompt"]),
        Tool::new(CallKind::Agent, &["agent"], &["prompt"]),
        Tool::bookkeeping(&["todos", "job_*"]),
    ],
    &["query", "url", "file_path"],
);

/// Each project's folder, and the folder of its database.
fn projects(host: &Host) -> Vec<(PathBuf, PathBuf)> {
    let list = side_file(&super::data_folder(host).join("projects.json"));
    let listed = Json::of(&list).get("projects").items().into_iter().filter_map(|project| {
        let folder = PathBuf::from(project.get("path").string()?);
        Some((folder.clone(), folder.join(project.get("data_dir").string()?)))
    });
    listed.filter(|(_, data)| data.is_absolute()).collect()
}

/// The list is the only way to a database. One that merely lies in a project may have come with a clone.
fn roots(host: &Host) -> Vec<PathBuf> {
    let mut folders = Vec::from_iter(projects(host).into_iter().map(|(_, data)| data));
    folders.sort();
    folders.dedup();
    folders.insert(0, super::data_folder(host));
    folders
}

fn discover(root: &Path) -> Vec<Result<Locator>> {
    let path = root.join(DATABASE);
    if path.is_file() { each_or_error(sessions(&path)) } else { Vec::new() }
}

/// Its times are whole seconds, so the size of the last message is what shows that a reply has grown.
fn sessions(path: &Path) -> Result<Vec<Locator>> {
    let query = "SELECT s.id, max(s.updated_at, ifnull(m.updated_at, 0)), title, message_count, octet_length(m.parts)
        FROM sessions s LEFT JOIN messages m ON m.rowid = (SELECT max(rowid) FROM messages WHERE session_id = s.id)
        WHERE parent_session_id IS NULL ORDER BY s.id";
    Database::open(path, LABEL)?.all(query, &[], |row| {
        let revision = fingerprint((row.text(2), row.number(3), row.number(4)));
        session_in(path, row.text(0), Timestamp::from_seconds(row.number(1)), revision)
    })
}

fn read(host: &Host, locator: &Locator, dialogue: &mut Dialogue) -> Result<()> {
    let (database, id) = (Database::open(&locator.path, LABEL)?, locator.key.as_deref().unwrap_or_default());
    let title = database.all("SELECT title FROM sessions WHERE id = ?1", &[id], |row| row.text(0))?.pop();
    let title = title.ok_or_else(|| deleted(&locator.path, id))?;
    dialogue.outline.id = Some(id.to_owned());
    dialogue.outline.title = Some(title).filter(|title| !matches!(title.as_str(), "New Session" | "Untitled Session"));
    dialogue.outline.headless =
        dialogue.outline.title.as_ref().is_some_and(|title| title.starts_with("Non-interactive: "));
    // Subfolders of a project share its database.
    let data = locator.path.parent().unwrap_or(&locator.path);
    let listed = || projects(host).into_iter().find_map(|(folder, own)| (own == data).then_some(folder));
    let folder = data.parent().filter(|_| data.ends_with(".crush")).map(Path::to_owned).or_else(listed);
    dialogue.outline.began_in(&folder.unwrap_or_default().to_string_lossy());

    // `SELECT *`, since old databases lack the last columns.
    database.until("SELECT * FROM messages WHERE session_id = ?1 ORDER BY rowid", &[id], |row| {
        dialogue.at(Some(Timestamp::from_seconds(row.number(row.column("created_at")))));
        let parts = row.text(row.column("parts"));
        message(
            &row.text(row.column("role")),
            row.number(row.column("is_summary_message")) != 0,
            Json::of(&parts),
            dialogue,
        );
        dialogue.answered_by(Some(row.text(row.column("model"))).filter(|model| !model.is_empty()), None);
        Ok(false)
    })?;
    database.until("SELECT * FROM sessions WHERE id = ?1", &[id], |row| {
        dialogue.todos(todo_list(Json::of(&row.text(row.column("todos"))), &["content"]));
        dialogue.answered_by(None, row.number(row.column("prompt_tokens")).try_into().ok());
        Ok(true)
    })
}

fn message(role: &str, is_summary: bool, parts: Json, dialogue: &mut Dialogue) {
    if !parts.exists() {
        dialogue.transcript.skip_damaged(1);
    }
    for part in parts.items() {
        let data = part.get("data").fields();
        match (role, part.get("type").word()) {
            (_, "text") if is_summary => dialogue.compaction(&data.get("text").text()),
            // After a compaction in mid-turn, the client sends the user's request again under these words.
            ("user", "text") if data.get("text").word().starts_with("The previous session was interrupted because") => {
            }
            ("user", "text") => dialogue.prompt(PromptKind::Typed, &data.get("text").text()),
            ("assistant", "text") => dialogue.reply(&data.get("text").text()),
            (_, "reasoning") => dialogue.reasoning(&data.get("thinking").text()),
            (_, "tool_call") => dialogue.call(data.get("id").word(), data.get("name").word(), data.get("input")),
            (_, "tool_result") => result(&data, dialogue),
            (_, "finish") if data.get("reason").word() == "error" => {
                dialogue.fail(&format!("{}: {}", data.get("message").text(), data.get("details").text()), None);
            }
            (_, "finish") if data.get("reason").word() == "canceled" => dialogue.interrupt(),
            (_, "finish") if data.get("reason").word() == "max_tokens" => dialogue.ran_out_of_tokens(),
            (_, "finish" | "binary" | "image_url" | "text") => {}
            ("user", other) => dialogue.set_aside(other),
            (_, other) => dialogue.transcript.skip_unknown(other),
        }
    }
    // A reply is stored as it grows, and gets this part last.
    if role == "assistant" && !is_summary && !parts.items().iter().any(|part| part.get("type").word() == "finish") {
        dialogue.left_unfinished();
    }
}

/// A command that failed is no error here. Its output ends with the exit code, and then the folder.
fn result(data: &Fields, dialogue: &mut Dialogue) {
    let (id, text, metadata) =
        (data.get("tool_call_id").word(), data.get("content").text(), data.get("metadata").text());
    let (metadata, kind) = (Json::of(&metadata), dialogue.kind_of(id));
    let output = text.rsplit_once("\n\n<cwd>").map_or(&*text, |(output, _)| output);
    let (outcome, output) = match split_exit_code(output, "Exit code ") {
        _ if text.eq_ignore_ascii_case("user denied permission") => (Outcome::Rejected, ""),
        _ if data.get("is_error").is_true() => (Outcome::Failed(None), output),
        _ if kind != Some(CallKind::Shell) => (Outcome::Succeeded, output),
        _ if metadata.get("background").is_true() => return dialogue.backgrounded(id, metadata.get("shell_id").word()),
        _ if output.ends_with("Command was aborted before completion") => (Outcome::Interrupted, output),
        (output, code) => (Outcome::of_exit(code.unwrap_or(0)), output),
    };
    let task = metadata.get("shell_id").word();
    match data.get("name").word() {
        "job_kill" => dialogue.task_ended(task, Outcome::Interrupted, ""),
        "job_output" if metadata.get("done").is_true() => {
            let (output, code) = split_exit_code(output, "Exit code ");
            dialogue.task_ended(task, Outcome::of_exit(code.unwrap_or(0)), output);
        }
        "write" if metadata.get("diff").word().contains("\\n@@ -0,0 ") => dialogue.changes_as(id, ChangeKind::Created),
        _ => {}
    }
    dialogue.result(id, outcome, output);
}
