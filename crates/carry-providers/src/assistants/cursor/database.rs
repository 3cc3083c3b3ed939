//! The chats in the database of Cursor's editor, `globalStorage/state.vscdb`.
//!
//! That file can have many gigabytes, and also holds the user's login. So every query here names the keys of chats, and
//! finds them through the index.

use std::path::Path;

use carry_core::{Locator, Result, Timestamp};

use super::index::Index;
use super::messages::Messages;
use super::{LABEL, bubbles};
use crate::kit::dialogue::Dialogue;
use crate::kit::hash::fingerprint;
use crate::kit::jsonl::{Fields, Json};
use crate::kit::sqlite::{Database, deleted, each_or_error, is_database, session_in};
use crate::kit::tools::todo_list;

/// The editor replaces a row when it writes one, so its place and size tell of a change without its value being read.
const CHATS: &str = "SELECT substr(key, 14), rowid, octet_length(value) FROM cursorDiskKV
    WHERE key > 'composerData:' AND key < 'composerData;'";

/// An outline is made of this many messages from each end.
const ENDS: usize = 8;

pub(super) fn discover(path: &Path) -> Vec<Result<Locator>> {
    each_or_error(Database::open(path, LABEL).and_then(|database| match database.has_table("cursorDiskKV")? {
        true => database.all(CHATS, &[], |row| {
            session_in(path, row.text(0), Timestamp::default(), fingerprint((row.number(1), row.number(2))))
        }),
        false => Ok(Vec::new()),
    }))
}

/// The chat that was last written and has any messages.
pub(super) fn recognize(file: Locator) -> Option<Locator> {
    let database = is_database(&file.path).then(|| Database::open(&file.path, LABEL))?.ok()?;
    let ids = database.all(&format!("{CHATS} ORDER BY rowid DESC"), &[], |row| row.text(0)).ok()?;
    let has_messages =
        |id: &String| chat(&database, id).is_ok_and(|chat| !messages(&Json::of(&chat).fields()).is_empty());
    Some(session_in(&file.path, ids.into_iter().find(has_messages)?, file.modified, 0))
}

/// The text under `key` in one of the editor's two tables of keys and values.
pub(super) fn value(database: &Database, table: &str, key: &str) -> Result<String> {
    let query = format!("SELECT value FROM {table} WHERE key = ?1");
    Ok(database.all(&query, &[key], |row| row.text(0))?.pop().unwrap_or_default())
}

fn chat(database: &Database, id: &str) -> Result<String> {
    value(database, "cursorDiskKV", &format!("composerData:{id}"))
}

/// The headers of a chat's messages in their order. Old versions have the whole messages there.
fn messages<'a>(chat: &Fields<'a>) -> Vec<Json<'a>> {
    ["fullConversationHeadersOnly", "conversation"]
        .map(|list| chat.get(list).items())
        .into_iter()
        .max_by_key(Vec::len)
        .unwrap_or_default()
}

/// Reads the chat `id`, and says whether it has any messages.
pub(super) fn read(path: &Path, id: &str, dialogue: &mut Dialogue) -> Result<bool> {
    let database = Database::open(path, LABEL)?;
    let chat = chat(&database, id)?;
    if chat.is_empty() && !dialogue.is_outlining() {
        return Err(deleted(path, id));
    }
    let index = Index::of(path);
    let (chat, header) = (Json::of(&chat).fields(), index.header(&database, id));
    let header = Json::of(&header);
    let either = |key| chat.get(key).or(header.get(key));
    dialogue.outline.id = Some(id.to_owned());
    dialogue.outline.title = either("name").string();
    dialogue.outline.model = chat.get("modelConfig").get("modelName").string();
    if either("subagentInfo").exists() || either("isSubagent").is_true() || either("isBestOfNSubcomposer").is_true() {
        dialogue.hide();
    }
    let mut messages = messages(&chat);
    if messages.is_empty() {
        return Ok(false);
    }
    let folder = index.folder(&database, id, either("workspaceIdentifier"));
    dialogue.outline.began_in(&folder.unwrap_or_default());
    dialogue.at(chat.get("createdAt").time());
    if dialogue.is_outlining() && messages.len() > 2 * ENDS {
        messages.drain(ENDS..messages.len() - ENDS);
    }
    let mut earlier = Messages::default();
    for header in messages {
        let stored = value(&database, "cursorDiskKV", &format!("bubbleId:{id}:{}", header.get("bubbleId").word()))?;
        match Json::of(&stored).or(header) {
            bare if bare == header && !header.get("text").exists() => dialogue.transcript.skip_damaged(1),
            whole => bubbles::read(&whole.fields(), &mut earlier, dialogue),
        }
    }
    // The editor also stores a chat that is still at work as aborted, so this does not show that the user stopped it.
    if matches!(chat.get("status").word(), "aborted" | "generating") {
        dialogue.left_unfinished();
    }
    dialogue.todos(todo_list(chat.get("todos"), &["content"]));
    dialogue.answered_by(None, chat.get("contextTokensUsed").number());
    // Only newer versions date each message.
    if let Some(time) =
        chat.get("lastUpdatedAt").time().filter(|_| dialogue.outline.updated == dialogue.outline.created)
    {
        dialogue.ended_at(time);
    }
    Ok(true)
}
