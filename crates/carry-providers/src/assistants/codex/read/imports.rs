//! The threads that the client's `/import` made from another assistant's sessions. Their first turns are copies, which
//! are dated at the import. The work in those belongs to the original session for as long as that is there.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::record::Record;
use crate::kit::files::side_file;
use crate::kit::jsonl::Json;

/// The reply that the client puts after the copies.
pub(super) const END: &str = "<EXTERNAL SESSION IMPORTED>";
const LEDGER: &str = "external_agent_session_imports.json";

/// Whether a record shows that all up to it is copied. A second import adds turns after [`END`], and only their ids
/// tell that they are copies too.
fn is_copied(record: &Record) -> bool {
    record.event().is_some_and(|event| match event.r#type.word() {
        "agent_message" => event.message.word() == END,
        "AgentMessage" => event.content.raw().contains(END) && event.content.content() == END,
        _ => record.payload.turn_id.word().starts_with("external-import-turn-"),
    })
}

/// The file that each imported thread of a store was made from, by the thread's id.
pub(super) fn originals(home: &Path) -> HashMap<String, PathBuf> {
    let ledger = side_file(&home.join(LEDGER));
    let original =
        |entry: Json| Some((entry.get("imported_thread_id").string()?, entry.get("source_path").string()?.into()));
    Json::of(&ledger).get("records").items().into_iter().filter_map(original).collect()
}

/// Whether a thread's `original` is known to be gone, so that the copies are all that is left of it.
pub(super) fn is_gone(original: Option<&PathBuf>) -> bool {
    original.is_some_and(|file| !file.exists())
}

/// Follows the records of a thread to find where its copies end.
#[derive(Default)]
pub(super) struct Import {
    /// Whether the last record [shows](is_copied) that all up to it is copied.
    pub(super) is_copied: bool,
    /// Whether any record has.
    pub(super) has_copies: bool,
    /// Whether the client has run a turn itself. No copies come after that.
    pub(super) has_run: bool,
}

impl Import {
    pub(super) fn note(&mut self, record: &Record) {
        self.has_run |= record.r#type.word() == "turn_context";
        self.is_copied = !self.has_run && is_copied(record);
        self.has_copies |= self.is_copied;
    }
}
