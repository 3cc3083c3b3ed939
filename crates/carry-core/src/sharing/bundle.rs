//! The files of a clone's ref. No name of a file is ever used as a path.
//!
//! | File | Holds |
//! |---|---|
//! | `version` | the format |
//! | `facts.jsonl` | a [`Line`] for each fact |
//! | `<hash>.digests.json` | a session's digests |
//! | `<hash>.transcript.json` | its transcript, if that was asked for |

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::model::{Author, BranchId, Conversation, Locator, SessionKey, Timestamp};
use crate::record::{Branch, Deletion, Entry, Join, Merge, SessionSummary, TaskFact};
use crate::store::Digests;
use crate::text::{counted, names};

/// The format that this release writes. Within one, fields are only added, each with a default.
pub(super) const FORMAT: u32 = 2;
pub(super) const VERSION: &str = "version";
pub(super) const FACTS: &str = "facts.jsonl";

/// The most bytes that one file may have. Hosts refuse files that are not much larger.
pub(super) const FILE_BYTES: u64 = 16 << 20;
/// The most that all files of a ref may have.
pub(crate) const REF_BYTES: u64 = 256 << 20;

/// The content of each file, by its name.
pub(crate) type Files = BTreeMap<String, Vec<u8>>;

/// All that one clone shares.
#[derive(Default)]
pub(crate) struct Bundle {
    pub(super) lines: Vec<Line>,
    pub(super) digests: BTreeMap<SessionKey, Digests>,
    pub(super) transcripts: BTreeMap<SessionKey, Conversation>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Line {
    pub(super) written: Timestamp,
    pub(super) fact: Shared,
}

/// The facts that mean something in another clone. Each names a branch as that is called today.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Shared {
    Session(SessionSummary),
    Entry(Entry),
    Task(TaskFact),
    Join(Join),
    Branch(Branch),
    Merge(Merge),
    Deletion(Deletion),
    /// The [hash](session_hash) of a session that has been forgotten.
    Forgotten(String),
}

impl Shared {
    /// The texts that a person or a model wrote.
    pub(super) fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Session(session) => session.texts_mut().collect(),
            Self::Entry(entry) => [&mut entry.text].into_iter().chain(&mut entry.path).collect(),
            Self::Task(fact) => fact.change.texts_mut(),
            Self::Merge(merge) => merge.texts_mut().collect(),
            Self::Join(_) | Self::Branch(_) | Self::Deletion(_) | Self::Forgotten(_) => Vec::new(),
        }
    }

    /// The branches that it names, each with the time at which it was called so.
    pub(super) fn branches_mut(&mut self) -> Vec<(&mut BranchId, Timestamp)> {
        match self {
            Self::Session(session) => session.spans.iter_mut().map(|span| (&mut span.branch, span.ended)).collect(),
            Self::Entry(entry) => vec![(&mut entry.branch, entry.time)],
            Self::Task(fact) => vec![(&mut fact.branch, fact.time)],
            Self::Branch(Branch { name, parent, since, .. }) => {
                [name].into_iter().chain(parent).map(|branch| (branch, *since)).collect()
            }
            Self::Merge(merge) => vec![(&mut merge.into, merge.time), (&mut merge.from, merge.time)],
            Self::Deletion(deletion) => vec![(&mut deletion.branch, deletion.until)],
            Self::Join(_) | Self::Forgotten(_) => Vec::new(),
        }
    }

    /// Where it says whose words it has, if it has any.
    pub(super) fn teammate_mut(&mut self) -> Option<&mut Option<Author>> {
        match self {
            Self::Session(session) => Some(&mut session.teammate),
            Self::Entry(entry) => Some(&mut entry.teammate),
            Self::Task(fact) => Some(&mut fact.teammate),
            Self::Merge(merge) => merge.open.as_mut().map(|open| &mut open.teammate),
            Self::Join(_) | Self::Branch(_) | Self::Deletion(_) | Self::Forgotten(_) => None,
        }
    }
}

pub(super) fn session_hash(session: &SessionKey) -> String {
    names::hash(&[&session.source, &session.id], 32)
}

/// A shorter hash, for a list of a ref's sessions.
pub(crate) fn session_mark(session: &SessionKey) -> String {
    names::hash(&[&session.source, &session.id], 12)
}

/// Stands for the session with this [hash](session_hash), as far as it is `author`'s.
pub(super) fn withdrawal(author: &Author, session: &str) -> String {
    names::hash(&[&author.to_lowercase(), session], 32)
}

pub(super) fn digests_file(session: &SessionKey) -> String {
    session_hash(session) + ".digests.json"
}

pub(super) fn transcript_file(session: &SessionKey) -> String {
    session_hash(session) + ".transcript.json"
}

/// Takes out of a transcript where it happened, which redaction leaves as it is.
pub(super) fn clear_places(conversation: &mut Conversation) {
    let session = &mut conversation.session;
    (session.locator, session.cwd, session.moves, session.branch) = (Locator::default(), None, Vec::new(), None);
    for event in &mut conversation.events {
        (event.folder, event.branch) = (None, None);
    }
}

impl Bundle {
    /// Its files. Transcripts that do not fit are left out of it, the oldest first, and `warn` is told.
    pub(crate) fn pack(&mut self, warn: impl Fn(String)) -> Result<Files> {
        let mut facts = Vec::new();
        for line in &self.lines {
            facts.extend(json(line)?);
            facts.push(b'\n');
        }
        let mut files = Files::from([(VERSION.into(), format!("{FORMAT}\n").into_bytes()), (FACTS.into(), facts)]);
        for (session, digests) in &self.digests {
            files.insert(digests_file(session), json(digests)?);
        }
        let sizes = || files.values().map(|content| content.len() as u64);
        let room = REF_BYTES.checked_sub(sizes().sum()).filter(|_| sizes().all(|size| size <= FILE_BYTES));
        let mut room = room.ok_or(Error::PushTooLarge { file_bytes: FILE_BYTES, bytes: REF_BYTES })?;

        let mut transcripts = Vec::from_iter(std::mem::take(&mut self.transcripts));
        transcripts.sort_by_key(|(_, conversation)| std::cmp::Reverse(conversation.session.updated));
        let count = transcripts.len();
        for (session, conversation) in transcripts {
            let content = json(&conversation)?;
            if content.len() as u64 <= room.min(FILE_BYTES) {
                room -= content.len() as u64;
                files.insert(transcript_file(&session), content);
                self.transcripts.insert(session, conversation);
            }
        }
        if count > self.transcripts.len() {
            let left_out = counted(count - self.transcripts.len(), "transcript");
            let (each, all) = (FILE_BYTES >> 20, REF_BYTES >> 20);
            warn(format!("left out {left_out}: one may have {each} MiB, and a whole push {all} MiB"));
        }
        Ok(files)
    }
}

fn json(value: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(value).map_err(Error::external)
}
