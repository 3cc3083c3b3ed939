//! Reads the chats of VS Code: `workspaceStorage/<workspace>/chatSessions/<id>.jsonl`, or the older `<id>.json`.

use std::path::Path;

use carry_core::{Host, Locator, PromptKind, Result};

use super::{LABEL, edit_log, events, response};
use crate::kit::dialogue::Dialogue;
use crate::kit::editors::workspace_folder;
use crate::kit::files::{best_of_each, entries, find_files, is_jsonl, starts_with_all};
use crate::kit::jsonl::{self, Fields, Json, opens_with};
use crate::kit::store::Store;

pub(super) const STORE: Store = Store::new(super::ID, super::user_folders, discover, read)
    .with_tools(events::TOOLS)
    .choosing(one_of_each)
    .known_by_record(|record| opens_log(record) || events::opens(record))
    .known_by_file(|file| starts_with_all(&file.path, &["\"responderUsername\"", "\"requests\""]).then_some(file));

// The values of a request's `modelState`, of which 1 says that it is complete.
const PENDING: &str = "0";
const CANCELLED: &str = "2";
const FAILED: &str = "3";
const NEEDS_INPUT: &str = "4";

fn discover(user: &Path) -> Vec<Result<Locator>> {
    let workspaces = match entries(&user.join("workspaceStorage")) {
        Ok(workspaces) => workspaces,
        Err(error) => return vec![Err(error)],
    };
    let folders = workspaces.iter().map(|workspace| workspace.path().join("chatSessions"));
    let folders = folders.chain([user.join("globalStorage").join("emptyWindowChatSessions")]);
    folders
        .flat_map(|folder| find_files(&folder, 0, &|name| name.ends_with(".jsonl") || name.ends_with(".json")))
        .collect()
}

/// A chat that has moved to the log leaves its older file behind.
fn one_of_each(found: Vec<Result<Locator>>) -> Vec<Result<Locator>> {
    let id = |locator: &Locator| locator.path.file_stem().map(ToOwned::to_owned);
    best_of_each(found, id, |newer, older| is_jsonl(&older.path) && !is_jsonl(&newer.path))
}

fn opens_log(record: &Fields) -> bool {
    record.get("kind").raw() == "0" && record.get("v").get("requests").exists()
}

fn read(_: &Host, locator: &Locator, dialogue: &mut Dialogue) -> Result<()> {
    let path = &locator.path;
    let storage =
        path.ancestors().take(4).find(|folder| folder.parent().is_some_and(|it| it.ends_with("workspaceStorage")));
    dialogue.outline.began_in(&storage.and_then(workspace_folder).unwrap_or_default());
    let opens_as = |test: fn(&Fields) -> bool| opens_with(path, |line| Ok(test(&jsonl::parse(line)?)));
    if opens_as(events::opens) {
        return dialogue.each_line(path, events::record);
    } else if !is_jsonl(path) && !opens_as(opens_log) || !opens_as(|record| record.get("kind").exists()) {
        return dialogue.document(path, LABEL, chat);
    }
    let (state, lost) = edit_log::replay(path)?;
    lost.report(dialogue.transcript);
    chat(&Json::of(&state).fields(), dialogue);
    Ok(())
}

/// `inputState` is not read. It holds unsent drafts, and the name of the user's account.
fn chat(chat: &Fields, dialogue: &mut Dialogue) {
    dialogue.outline.id = chat.get("sessionId").string();
    dialogue.outline.title = chat.get("customTitle").string();
    dialogue.at(chat.get("creationDate").time());
    let queued = chat.get("pendingRequests").items().into_iter().map(|pending| pending.get("request"));
    for request in chat.get("requests").items().into_iter().chain(queued).map(Json::fields) {
        // One that the user has undone stays until they send the next.
        let undone = request.get("shouldBeRemovedOnSend");
        if (!undone.exists() || undone.get("afterUndoStop").exists()) && !request.get("isHidden").is_true() {
            turn(&request, dialogue);
        }
    }
}

fn turn(request: &Fields, dialogue: &mut Dialogue) {
    dialogue.at(request.get("timestamp").time());
    let (message, result) = (request.get("message"), request.get("result").fields());
    // The editor sends a request of its own when a button is pressed, or when a command in the background ends.
    if !request.get("confirmation").exists() && !request.get("isSystemInitiated").is_true() {
        let is_command = |part: &Json| matches!(part.get("kind").word(), "slash" | "subcommand" | "prompt");
        let kind =
            if message.get("parts").items().iter().any(is_command) { PromptKind::Command } else { PromptKind::Typed };
        dialogue.prompt(kind, &message.get("text").or(message).text());
    }
    let (metadata, state, error) = (result.get("metadata"), request.get("modelState"), result.get("errorDetails"));
    dialogue.at(state.get("completedAt").time());
    response::read(request.get("response"), metadata, dialogue);
    let tokens = result.get("usage").or(metadata).get("promptTokens").number();
    dialogue.answered_by(request.get("modelId").string(), tokens);
    if let Some(summary) = metadata.get("summary").get("text").string() {
        dialogue.compaction(&summary);
    }
    if request.get("isCanceled").is_true()
        || state.get("value").raw() == CANCELLED
        || error.get("code").word() == "canceled"
    {
        dialogue.interrupt();
    } else if error.exists() {
        let is_limit = error.get("isRateLimited").is_true() || error.get("isQuotaExceeded").is_true();
        dialogue.fail(&error.get("message").text(), is_limit.then_some(429));
    } else if metadata.get("maxToolCallsExceeded").is_true() {
        dialogue.ran_out_of_steps();
    } else if state.get("value").raw() == FAILED {
        dialogue.fail("The request failed.", None);
    } else if matches!(state.get("value").raw(), PENDING | NEEDS_INPUT) {
        dialogue.left_unfinished();
    }
}
