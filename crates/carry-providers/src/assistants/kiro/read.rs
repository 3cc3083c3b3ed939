//! Reads Kiro's files of sessions. The terminal client has `sessions/cli/<id>.jsonl` beside `<id>.json`. The editor and
//! newer clients have `sessions/<project>/sess_<id>/messages.jsonl` beside `session.json`.

use std::path::{Path, PathBuf};

use carry_core::{Host, Locator, PromptKind, Result, Timestamp};

use super::tools::{self, TOOLS};
use crate::kit::dialogue::Dialogue;
use crate::kit::editors::{app_folders, path_in};
use crate::kit::files::{changing_with, find_files, find_in_each, side_file, starts_with_all};
use crate::kit::jsonl::{Fields, Json};
use crate::kit::store::Store;

const MESSAGES: &str = "messages.jsonl";

pub(super) const STORE: Store = Store::new(super::ID, roots, discover, read)
    .with_tools(TOOLS)
    .known_by_record(is_own_record)
    .known_by_file(recognize);

fn roots(host: &Host) -> Vec<PathBuf> {
    let databases =
        app_folders(host, host.data_home(), "kiro-cli").into_iter().map(|folder| folder.join("data.sqlite3"));
    [super::home(host).join("sessions")].into_iter().chain(databases).collect()
}

fn discover(root: &Path) -> Vec<Result<Locator>> {
    #[cfg(feature = "sqlite")]
    if root.is_file() {
        return super::database::discover(root);
    }
    let mut found = find_files(&root.join("cli"), 0, &|name| name.ends_with(".jsonl"));
    found.extend(find_in_each(root, 2, &|session| session.join(MESSAGES)));
    changing_with(found, details_of)
}

fn is_own_record(record: &Fields) -> bool {
    let is_old = matches!(record.get("kind").word(), "Prompt" | "AssistantMessage") && record.get("data").exists();
    let is_new = matches!(record.get("payload").get("type").word(), "user" | "session_start" | "turn_start");
    is_old || is_new && record.get("id").exists() && !record.get("type").exists()
}

/// The file of a session's details stands for the session.
fn recognize(file: Locator) -> Option<Locator> {
    if starts_with_all(&file.path, &["\"session_id\"", "\"session_state\""]) {
        return crate::kit::files::locate(&file.path.with_extension("jsonl"));
    }
    #[cfg(feature = "sqlite")]
    if crate::kit::sqlite::is_database(&file.path) {
        return super::database::discover(&file.path).into_iter().flatten().max_by_key(|session| session.modified);
    }
    None
}

fn details_of(file: &Path) -> PathBuf {
    if file.ends_with(MESSAGES) { file.with_file_name("session.json") } else { file.with_extension("json") }
}

fn read(_: &Host, locator: &Locator, dialogue: &mut Dialogue) -> Result<()> {
    #[cfg(feature = "sqlite")]
    if let Some(id) = &locator.key {
        return super::database::read(&locator.path, id, dialogue);
    }
    let details = side_file(&details_of(&locator.path));
    let (details, outline) = (Json::of(&details).fields(), &mut dialogue.outline);
    let first_folder = details.get("workspacePaths").items().into_iter().next().unwrap_or_default();
    let model = details.get("session_state").at(&["rts_model_state", "model_info", "model_id"]);
    let own_folder = locator.path.parent().filter(|_| locator.path.ends_with(MESSAGES));
    outline.id = details.first_of(&["session_id", "id"]).string().or(own_folder.map(crate::kit::files::name_of));
    outline.began_in(&path_in(&details.get("cwd").or(first_folder).text()));
    outline.title = details.get("title").string().filter(|title| title != "New Session");
    outline.model = model.or(details.get("modelId")).string();
    // `session_created_reason` says `subagent` of the user's own sessions too.
    if details.get("parent_session_id").exists() && details.get("session_created_reason").word() == "subagent" {
        dialogue.hide();
    }
    let mut is_in_turn = false;
    dialogue.each_line(&locator.path, |record, dialogue| match record.get("payload") {
        payload if payload.exists() => {
            dialogue.at(record.get("timestamp").time());
            let payload = payload.fields();
            if let kind @ ("turn_start" | "turn_end") = payload.get("type").word() {
                is_in_turn = kind == "turn_start";
            }
            event(&payload, dialogue);
        }
        _ => message(record.get("kind").word(), &record.get("data").fields(), dialogue),
    })?;
    if is_in_turn {
        dialogue.left_unfinished();
    }
    // Only the terminal client's prompts have a time.
    if let Some(time) = details.get("updated_at").time() {
        dialogue.ended_at(time);
    }
    Ok(())
}

/// A line of the terminal client's file.
fn message(kind: &str, data: &Fields, dialogue: &mut Dialogue) {
    let blocks = data.get("content").items().into_iter().map(|block| (block.get("kind").word(), block.get("data")));
    match kind {
        "Prompt" => {
            // A rewind appends the turns that it keeps once more, under their old ids.
            dialogue.begin_turn(data.get("message_id").word());
            dialogue.at(data.get("meta").get("timestamp").number().map(Timestamp::from_seconds));
            let mut texts = Vec::new();
            for (kind, data) in blocks {
                match kind {
                    "text" => texts.push(data.text()),
                    "image" => texts.push("[image]".into()),
                    other => dialogue.set_aside(other),
                }
            }
            dialogue.prompt(PromptKind::Typed, &texts.join("\n"));
        }
        "AssistantMessage" | "ToolResults" => {
            for (block, data) in blocks {
                let id = data.get("toolUseId").word();
                match block {
                    "text" if kind == "AssistantMessage" => reply(&data.text(), dialogue),
                    "thinking" => dialogue.reasoning(&data.get("text").or(data).text()),
                    "toolUse" => tools::call(id, data.get("name").word(), data.get("input"), dialogue),
                    "toolResult" => {
                        let items =
                            Vec::from_iter(data.get("content").items().into_iter().map(|item| item.get("data")));
                        tools::result(id, data.get("status").word() != "success", &items, dialogue);
                    }
                    other if kind == "ToolResults" => dialogue.set_aside(other),
                    other => dialogue.transcript.skip_unknown(other),
                }
            }
        }
        "Compaction" => dialogue.compaction(&data.get("summary").text()),
        "Clear" => dialogue.clear(),
        other => dialogue.transcript.skip_unknown(other),
    }
}

/// The client writes an interruption as the assistant's words.
pub(super) fn reply(text: &str, dialogue: &mut Dialogue) {
    if text.starts_with("Response was interrupted by the user") || text.starts_with("Tool uses were interrupted") {
        dialogue.interrupt();
    } else {
        dialogue.reply(text);
    }
}

/// A line of the editor's file.
fn event(payload: &Fields, dialogue: &mut Dialogue) {
    let (id, content) = (payload.get("toolCallId").word(), payload.get("content"));
    match (payload.get("type").word(), payload.first_of(&["operationType", "stopReason"]).word()) {
        ("user", _) => dialogue.prompt(PromptKind::Typed, &content.content()),
        ("assistant", "Reasoning") => dialogue.reasoning(&content.content()),
        ("assistant", "Summary") => dialogue.compaction(&content.content()),
        ("assistant", _) => dialogue.reply(&content.content()),
        ("tool_call", _) => tools::call(id, payload.get("toolName").word(), payload.get("args"), dialogue),
        ("tool_result", _) => tools::result(id, payload.get("success").raw() == "false", &[content], dialogue),
        ("turn_end", "cancelled" | "aborted" | "interrupted") => dialogue.interrupt(),
        ("turn_end", "max_tokens") => dialogue.ran_out_of_tokens(),
        ("turn_end", "max_turn_requests") => dialogue.ran_out_of_steps(),
        ("turn_start" | "turn_end" | "usage_summary", _) => {}
        (other, _) if other.starts_with("session_") => {}
        (other, _) => dialogue.transcript.skip_unknown(other),
    }
}
