//! The conversations in the database of Kiro's older terminal client, `data.sqlite3`.
//!
//! That file also holds the user's login. Only the table of conversations is read.

use std::path::Path;

use carry_core::{Locator, PromptKind, Result, Timestamp};

use super::tools;
use crate::kit::dialogue::Dialogue;
use crate::kit::files::newest_of_each;
use crate::kit::jsonl::Json;
use crate::kit::sqlite::{Database, deleted, each_or_error, session_in};

const OWNER: &str = "Kiro";

pub(super) fn discover(path: &Path) -> Vec<Result<Locator>> {
    let query = "SELECT conversation_id, updated_at, octet_length(value) FROM conversations_v2";
    let found = Database::open(path, OWNER).and_then(|database| match database.has_table("conversations_v2")? {
        true => database.all(query, &[], |row| {
            session_in(path, row.text(0), Timestamp::from_millis(row.number(1)), row.number(2).unsigned_abs())
        }),
        false => Ok(Vec::new()),
    });
    newest_of_each(each_or_error(found), |locator| locator.key.clone())
}

pub(super) fn read(path: &Path, id: &str, dialogue: &mut Dialogue) -> Result<()> {
    let query = "SELECT key, value, created_at, updated_at FROM conversations_v2 WHERE conversation_id = ?1 ORDER BY updated_at";
    let rows = Database::open(path, OWNER)?
        .all(query, &[id], |row| (row.text(0), row.text(1), [2, 3].map(|at| row.number(at))));
    let (folder, conversation, times) = rows?.pop().ok_or_else(|| deleted(path, id))?;
    let [created, updated] = times.map(Timestamp::from_millis);
    let conversation = Json::of(&conversation).fields();
    dialogue.outline.id = Some(id.to_owned());
    dialogue.outline.began_in(&folder);
    dialogue.outline.model = conversation.get("model_info").get("model_id").string();
    dialogue.at(Some(created));
    if let Some(summary) = conversation.get("latest_summary").items().first() {
        dialogue.compaction(&summary.text());
    }
    for pair in conversation.get("history").items() {
        user(pair.get("user"), dialogue);
        let (_, answer) = pair.get("assistant").members().pop().unwrap_or_default();
        super::read::reply(&answer.get("content").text(), dialogue);
        for call in answer.get("tool_uses").items() {
            tools::call(call.get("id").word(), call.get("name").word(), call.get("args"), dialogue);
        }
    }
    user(conversation.get("next_message"), dialogue);
    dialogue.ended_at(updated);
    Ok(())
}

fn user(message: Json, dialogue: &mut Dialogue) {
    dialogue.at(message.get("timestamp").time());
    let Some((kind, content)) = message.get("content").members().pop() else { return };
    for result in content.get("tool_use_results").items() {
        let items =
            Vec::from_iter(result.get("content").items().into_iter().map(|item| item.first_of(&["Text", "Json"])));
        tools::result(result.get("tool_use_id").word(), result.get("status").word() != "Success", &items, dialogue);
    }
    match (kind.word(), content.get("prompt").text()) {
        ("Prompt", words) => dialogue.prompt(PromptKind::Typed, &words),
        // The client has words of its own for an interruption, and for a refusal with no reason.
        ("CancelledToolUses", words)
            if words.starts_with("The user interrupted") || words.starts_with("I deny this tool") => {}
        ("CancelledToolUses", words) => dialogue.prompt(PromptKind::Rejection, &words),
        ("ToolUseResults", _) => {}
        (other, _) => dialogue.set_aside(other),
    }
}
