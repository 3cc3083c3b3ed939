//! A session that is sent to the background goes on in a file of a new id, which starts with copies of its records.

use std::path::Path;

use carry_core::{Locator, Result};

use super::messages::UserMessage;
use super::record::Record;
use super::{folder_of, subagent_files};
use crate::kit::jsonl::{Lines, search_tail};

const IN_BACKGROUND: &[&str] = &[r#""sessionKind":"bg""#, r#""sessionKind": "bg""#];

/// Whether `copy` is a session in the background that holds all the work of `original`.
pub(super) fn holds_all(copy: &Locator, original: &Locator) -> Result<bool> {
    let mentions = |texts: &[&str]| Lines::open(&copy.path)?.mentions(texts);
    if !mentions(IN_BACKGROUND)? || !has_subagents_of(&copy.path, &original.path) {
        return Ok(false);
    }
    let ending = ending(original)?;
    for text in &ending {
        if !mentions(&[text])? {
            return Ok(false);
        }
    }
    Ok(!ending.is_empty())
}

fn has_subagents_of(copy: &Path, original: &Path) -> bool {
    let copies = subagent_files(&folder_of(copy));
    subagent_files(&folder_of(original)).iter().all(|file| {
        copies.iter().any(|copy| copy.path.file_name() == file.path.file_name() && copy.bytes >= file.bytes)
    })
}

/// The id of a session's last message and all that was typed after it, as JSON. The command that sent the session to
/// the background and the interruption that this causes do not count as messages.
fn ending(session: &Locator) -> Result<Vec<String>> {
    let mut ending = Vec::new();
    search_tail(&session.path, session.bytes, |line| {
        let record = Record::parse(line)?;
        let is_message = match record.r#type.word() {
            "assistant" => !record.is_notice(),
            "user" => {
                record.blocks("tool_result").next().is_some()
                    || !matches!(UserMessage::in_record(&record), UserMessage::Nothing | UserMessage::Interrupt)
            }
            _ => false,
        };
        let queued = record.attachment.prompt.or(record.content);
        let is_queued = record.operation.word() == "enqueue" || record.attachment.prompt.exists();
        if is_message {
            ending = Vec::from_iter(record.uuid.exists().then(|| record.uuid.raw().to_owned()));
        } else if is_queued && queued.exists() && !queued.word().starts_with('/') && !ending.is_empty() {
            ending.push(queued.raw().to_owned());
        }
        Ok(is_message)
    })?;
    Ok(ending)
}
