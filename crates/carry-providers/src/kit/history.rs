//! Describes how a history becomes a session of an assistant, as a table row.

use std::ops::Range;
use std::path::Path;

use carry_core::Host;
use carry_core::history::{History, HistoryWriter, Message, NewSession, Version};
use serde_json::Value;

/// A [`HistoryWriter`] that is made of its two parts.
#[derive(Clone, Debug)]
pub struct Writer {
    /// See [`HistoryWriter::versions`].
    pub versions: Range<Version>,
    /// See [`HistoryWriter::write`].
    pub write: fn(&Host, &Path, &History, &str) -> NewSession,
}

impl HistoryWriter for Writer {
    fn versions(&self) -> Range<Version> {
        self.versions.clone()
    }

    fn write(&self, host: &Host, cwd: &Path, history: &History, id: &str) -> NewSession {
        (self.write)(host, cwd, history, id)
    }
}

/// Records as the text of a file, a line each.
pub fn json_lines(records: impl IntoIterator<Item = Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

/// Each message with a new UUID, and with the UUID of the one before it.
pub fn linked(history: &History) -> impl Iterator<Item = (&Message, String, Option<String>)> {
    history.messages.iter().scan(None, |last, message| {
        let id = uuid::Uuid::new_v4().to_string();
        Some((message, id.clone(), last.replace(id)))
    })
}

/// A folder's path with `-` for each UTF-16 unit that is no ASCII letter or digit, as several clients name its sessions'
/// folder.
pub fn dashed(folder: &Path) -> String {
    let spell = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    folder.to_string_lossy().encode_utf16().map(spell).collect()
}
