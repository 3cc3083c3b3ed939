//! A cache of which sessions have been taken in as they are. With it, a command that finds no session changed need not
//! parse the local tables, which are as large as the record.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::journal::Journal;
use super::local::{LocalSession, LocalTables};
use super::snapshot::FileState;
use crate::digest::DIGEST_VERSION;
use crate::model::{Locator, Session, Timestamp};
use crate::record::Record;

/// What the local tables and the record said of the sessions, when their files last changed together.
#[derive(Serialize, Deserialize)]
pub(super) struct ReadMarks {
    /// The file of the local tables, as it stood then.
    file: FileState,
    /// How many sessions the record had. It has fewer if its file was moved away.
    sessions: usize,
    pub(super) oldest_transcript: Option<Timestamp>,
    /// In order.
    marks: Vec<u64>,
}

/// Another build of carry may hash differently. It then finds no mark, and looks in the tables.
fn mark(source: &str, id: &str, locator: &Locator) -> u64 {
    let Locator { path, key, bytes, modified, revision } = locator;
    let mut hasher = DefaultHasher::new();
    (DIGEST_VERSION, source, id, path.as_os_str(), key, bytes, modified, revision).hash(&mut hasher);
    hasher.finish()
}

impl ReadMarks {
    pub(super) fn new(local: &LocalTables, file: FileState, record: &Record) -> Self {
        let read = local.sessions.iter().filter(|session| session.is_settled(record));
        let mut marks: Vec<u64> =
            read.map(|LocalSession { key, locator, .. }| mark(&key.source, &key.id, locator)).collect();
        marks.sort_unstable();
        Self { file, sessions: record.sessions.versions().len(), oldest_transcript: local.oldest_transcript(), marks }
    }

    pub(super) fn are_of(&self, file: FileState, record: &Record) -> bool {
        self.file == file && self.sessions == record.sessions.versions().len()
    }

    pub(super) fn include(&self, session: &Session) -> bool {
        self.marks.binary_search(&mark(&session.source, &session.id, &session.locator)).is_ok()
    }
}

/// The local tables, which are parsed when they are first needed. Until then their marks answer for them.
#[derive(Default)]
pub(super) struct LazyTables {
    bytes: Vec<u8>,
    marks: Option<ReadMarks>,
    parsed: OnceLock<Journal<LocalTables>>,
}

impl LazyTables {
    pub(super) fn new(bytes: Vec<u8>, marks: Option<ReadMarks>) -> Self {
        Self { bytes, marks, parsed: OnceLock::new() }
    }

    pub(super) fn of(journal: Journal<LocalTables>) -> Self {
        Self { parsed: journal.into(), ..Self::default() }
    }

    /// `None` where there are none that hold.
    pub(super) fn marks(&self) -> Option<&ReadMarks> {
        self.marks.as_ref()
    }

    pub(super) fn journal(&self) -> &Journal<LocalTables> {
        self.parsed.get_or_init(|| parse(&self.bytes))
    }

    pub(super) fn into_journal(self) -> Journal<LocalTables> {
        self.parsed.into_inner().unwrap_or_else(|| parse(&self.bytes))
    }
}

fn parse(bytes: &[u8]) -> Journal<LocalTables> {
    // Reading from memory cannot fail.
    Journal::parse(bytes).unwrap_or_default()
}
