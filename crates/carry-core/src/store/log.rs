//! `decisions.jsonl`: every rule and decision, one a line. It only grows, unless a session is forgotten.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Store, names};
use crate::digest::Reach;
use crate::{Error, Result, SessionKey, Timestamp};

/// The kinds of entry in the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum DecisionKind {
    /// A standing instruction or correction.
    Rule,
    /// A choice that was made.
    Decision,
    /// Takes an earlier entry out of force.
    Reversal,
}

/// Where a rule, a decision or a brief came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Origin {
    /// The user typed it in a session.
    User,
    /// The user chose it when the assistant asked.
    Answer,
    /// The assistant said it in a session.
    Assistant,
    /// It was given to carry directly.
    Recorded,
    /// Someone edited the handoff file.
    Edited,
    /// A brief that was handed to carry.
    Brief,
    /// A summarizer.
    Summarizer,
    /// A handoff from elsewhere.
    Imported,
    /// Another agent wrote it in the shared memory file.
    Memory,
    /// The turn that an entry came from was rewound.
    Rewound,
}

impl Origin {
    /// The words that a handoff tags it with.
    pub fn label(self) -> &'static str {
        match self {
            Self::User => "user request",
            Self::Answer => "user's answer",
            Self::Assistant => "assistant",
            Self::Recorded => "recorded",
            Self::Edited => "edited",
            Self::Brief => "brief",
            Self::Summarizer => "summarizer",
            Self::Imported => "imported",
            Self::Memory => "memory file",
            Self::Rewound => "rewound",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) id: String,
    pub(crate) kind: DecisionKind,
    pub(crate) text: String,
    pub(crate) time: Timestamp,
    /// Its name at the time. Empty outside git.
    pub(crate) branch: String,
    pub(crate) origin: Origin,
    #[serde(default)]
    pub(crate) reach: Reach,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) task: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) session: Option<SessionKey>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) turn: Option<usize>,
    /// The entry that it takes out of force.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) reverts: Option<String>,
}

impl Entry {
    pub(crate) fn new(kind: DecisionKind, text: &str, time: Timestamp, branch: &str, origin: Origin) -> Self {
        let (id, text, branch, reach) = (String::new(), text.to_owned(), branch.to_owned(), Reach::Lasting);
        Self { id, kind, text, time, branch, origin, reach, task: None, session: None, turn: None, reverts: None }
    }
}

pub(crate) struct Log {
    path: PathBuf,
    entries: Vec<Entry>,
    /// How many of `entries` are in the file.
    saved: usize,
    /// Lines that are no entry. They stay in the file.
    damaged: Vec<Vec<u8>>,
    /// Whether a kill left the last line without its end.
    torn: bool,
}

impl Log {
    pub(crate) fn load(store: &Store) -> Result<Self> {
        let path = store.path().join("decisions.jsonl");
        let bytes = store.read(&path)?.unwrap_or_default();
        let (mut entries, mut damaged) = (Vec::new(), Vec::new());
        let lines = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).split(|byte| *byte == b'\n');
        for line in lines.filter(|line| !line.trim_ascii().is_empty()) {
            match serde_json::from_slice(line) {
                Ok(entry) => entries.push(entry),
                Err(_) => damaged.push(line.to_owned()),
            }
        }
        Ok(Self { path, saved: entries.len(), entries, damaged, torn: !bytes.is_empty() && !bytes.ends_with(b"\n") })
    }

    /// What to tell the user about lines that could not be read.
    pub(crate) fn warning(&self) -> Option<Error> {
        let lines = crate::text::counted(self.damaged.len(), "damaged line");
        (!self.damaged.is_empty()).then(|| Error::invalid(&self.path, format!("passed over {lines}")))
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Gives `entry` its id and adds it.
    pub(crate) fn push(&mut self, mut entry: Entry) -> &Entry {
        entry.id = names::hash(&[&entry.text, &entry.time.to_string(), &self.entries.len().to_string()], 8);
        self.entries.push(entry);
        &self.entries[self.entries.len() - 1]
    }

    pub(crate) fn save(&mut self, store: &Store) -> Result<()> {
        if self.saved < self.entries.len() {
            let start: &[u8] = if self.torn { b"\n" } else { b"" };
            store.append(&self.path, &[start, &self.lines(self.saved)?].concat())?;
            (self.saved, self.torn) = (self.entries.len(), false);
        }
        Ok(())
    }

    /// Rewrites the file without the entries that `unwanted` picks or their reversals, and returns them.
    pub(crate) fn erase(&mut self, store: &Store, unwanted: impl Fn(&Entry) -> bool) -> Result<Vec<Entry>> {
        let mut erased: Vec<Entry> = self.entries.extract_if(.., |entry| unwanted(entry)).collect();
        let is_erased = |id: &String| erased.iter().any(|entry| entry.id == *id);
        let reversals: Vec<Entry> =
            self.entries.extract_if(.., |entry| entry.reverts.as_ref().is_some_and(is_erased)).collect();
        erased.extend(reversals);
        let damaged = self.damaged.iter().flat_map(|line| line.iter().chain(b"\n"));
        store.write(&self.path, &damaged.copied().chain(self.lines(0)?).collect::<Vec<u8>>())?;
        (self.saved, self.torn) = (self.entries.len(), false);
        Ok(erased)
    }

    fn lines(&self, from: usize) -> Result<Vec<u8>> {
        let mut lines = Vec::new();
        for entry in &self.entries[from..] {
            serde_json::to_writer(&mut lines, entry).map_err(|error| Error::invalid(&self.path, error))?;
            lines.push(b'\n');
        }
        Ok(lines)
    }
}
