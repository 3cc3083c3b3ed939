//! What is true of this machine alone: where files are, what was delivered, and what git last said here.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::digest::DIGEST_VERSION;
use crate::model::{BranchId, EntryId, Locator, Session, SessionKey, TaskId, Timestamp};
use crate::plugin::RepositoryState;
use crate::record::{Fact, Record, tables};
use crate::text::names;

tables! {
    /// The local facts that grow with the number of sessions.
    LocalTables,
    /// One version of a local fact: a line of their file.
    LocalRow {
        sessions: Session(LocalSession),
        copies: Copy(NamedCopy),
    }
}

impl LocalTables {
    pub(super) fn oldest_transcript(&self) -> Option<Timestamp> {
        self.sessions.iter().filter_map(|session| session.saved).min()
    }
}

/// Where a session is, and how it stood when it was last read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LocalSession {
    pub(crate) key: SessionKey,
    pub(crate) locator: Locator,
    pub(crate) cwd: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) moves: Vec<PathBuf>,
    /// From each time on, its turns were on that branch. This is kept because reflogs expire.
    pub(crate) branches: Box<[(Timestamp, BranchId)]>,
    /// When its transcript was saved, if that is still kept.
    pub(crate) saved: Option<Timestamp>,
    /// The [`DIGEST_VERSION`] that it was read with.
    pub(crate) digest_version: u32,
    /// Whether the assistant's file lacks turns from its beginning that the store has.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) lost_beginning: bool,
    /// Whether its content was refused. It is not tried again unasked until it has changed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) refused: bool,
}

impl LocalSession {
    /// A session that has just been read, of which nothing more is known.
    pub(crate) fn of(session: &Session) -> Self {
        Self {
            key: session.key(),
            locator: session.locator.clone(),
            cwd: session.cwd.clone(),
            moves: session.moves.clone(),
            branches: Box::default(),
            saved: None,
            digest_version: DIGEST_VERSION,
            lost_beginning: false,
            refused: false,
        }
    }

    /// Whether there is no need to read it again for as long as it does not change.
    pub(super) fn is_settled(&self, record: &Record) -> bool {
        self.refused || (self.digest_version == DIGEST_VERSION && record.sessions.get(&self.key).is_some())
    }
}

impl Fact for LocalSession {
    type Id = SessionKey;

    fn id(&self) -> SessionKey {
        self.key.clone()
    }
}

/// A file under a branch's `handoffs/`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct NamedCopy {
    /// The branch, as it was called at the time `saved`.
    pub(crate) branch: BranchId,
    pub(crate) saved: Timestamp,
    pub(crate) file: String,
    /// The session's name and the description, in full.
    pub(crate) name: String,
    pub(crate) task: Option<TaskId>,
    /// The time of the last thing that it tells of.
    pub(crate) updated: Timestamp,
    /// The revision that was last written to it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) revision: Option<String>,
}

impl Fact for NamedCopy {
    /// A hash, since the file's name has a session's words, which a tombstone must not keep.
    type Id = String;

    fn id(&self) -> String {
        names::hash(&[&self.branch.to_string(), &self.saved.to_string(), &self.file], 16)
    }
}

/// The local facts that are few, and of which one changes at nearly every command.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct LocalState {
    /// Every work tree that the project has had, so that its sessions are still its own after a move or a removal.
    pub(crate) roots: BTreeSet<PathBuf>,
    /// Recent starts of sessions, oldest first.
    pub(crate) starts: Vec<Started>,
    /// Handoffs that were given to a session which has not started yet.
    pub(crate) launches: Vec<Launch>,
    /// The session that last had a named copy saved, and when.
    pub(crate) last_kept: Option<(SessionKey, Timestamp)>,
    pub(crate) skip_next_start: bool,
    /// The assistant whose hook last used up a skip, and when.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) last_skipped: Option<(String, Timestamp)>,
    /// The handoffs that were put in a work tree, oldest first.
    pub(crate) revisions: Vec<RevisionPlace>,
    /// A handoff in the store that last changed before this time has no edit to take in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) pages_read_until: Option<Timestamp>,
    /// The latest edits that logged something, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) taken: Vec<TakenEdit>,
    /// The files that targets have had copies in, even those that are targets no longer.
    pub(crate) target_copies: BTreeSet<PathBuf>,
    pub(crate) shared: SharedLines,
    #[serde(skip_serializing_if = "Untold::is_empty")]
    pub(crate) untold: Untold,
    /// The files that rules have been published in.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) published: BTreeSet<PathBuf>,
    #[serde(skip_serializing_if = "Swept::is_empty")]
    pub(crate) swept: Swept,
}

impl LocalState {
    /// Adds the state of a store that the project had before this one.
    pub(super) fn absorb(&mut self, earlier: Self) {
        fn put_first<T: PartialEq>(list: &mut Vec<T>, mut earlier: Vec<T>) {
            earlier.retain(|item| !list.contains(item));
            list.splice(..0, earlier);
        }
        self.roots.extend(earlier.roots);
        put_first(&mut self.starts, earlier.starts);
        put_first(&mut self.launches, earlier.launches);
        self.last_kept = self.last_kept.take().or(earlier.last_kept);
        self.skip_next_start |= earlier.skip_next_start;
        put_first(&mut self.revisions, earlier.revisions);
        self.pages_read_until = None;
        self.target_copies.extend(earlier.target_copies);
        put_first(&mut self.shared.written, earlier.shared.written);
        put_first(&mut self.shared.taken, earlier.shared.taken);
        put_first(&mut self.untold.entries, earlier.untold.entries);
        put_first(&mut self.untold.warnings, earlier.untold.warnings);
        self.published.extend(earlier.published);
        // Each of the two stores may hold what only the other has erased.
        self.swept = Swept::default();
    }

    /// The id of the revision that was last put in the work tree at `root`.
    pub(crate) fn last_revision_in(&self, root: &Path) -> Option<&str> {
        self.revisions.iter().rfind(|revision| revision.root == root).map(|revision| revision.id.as_str())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Started {
    pub(crate) session: SessionKey,
    /// The task whose handoff it was given.
    pub(crate) task: Option<TaskId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) heard: Option<Heard>,
}

/// How much a session's model has been told of other sessions' work on its task.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Heard {
    pub(crate) until: Timestamp,
    /// The time of the request whose outcome was not known then.
    pub(crate) open: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Launch {
    pub(crate) assistant: String,
    pub(crate) task: Option<TaskId>,
    pub(crate) time: Timestamp,
    /// The process that runs for as long as the client does, where carry itself started that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) process: Option<u32>,
}

/// A revision was put in the work tree at `root`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RevisionPlace {
    pub(crate) id: String,
    pub(crate) root: PathBuf,
}

/// What the last text that was saved over a revision had added to it. An editor may still have that text open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct TakenEdit {
    pub(crate) revision: String,
    /// A hash of the file's path.
    pub(crate) file: String,
    pub(crate) entries: Vec<EntryId>,
}

/// Hashes of the items that have been in the shared memory file, oldest first.
///
/// An agent may write back what it read many versions ago, so the last version alone cannot tell whose a line is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SharedLines {
    /// Those that carry wrote.
    pub(crate) written: Vec<String>,
    /// Those of other writers that it has taken in.
    pub(crate) taken: Vec<String>,
}

/// What edits did that the user has not been shown, since a hook or the worker may take one in with nobody watching.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Untold {
    /// The rules, decisions and reversals that they logged, oldest first.
    pub(crate) entries: Vec<EntryId>,
    /// These may quote a page, so they are dropped when a session is forgotten.
    pub(crate) warnings: Vec<String>,
}

impl Untold {
    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.warnings.is_empty()
    }

    pub(crate) fn remove(&mut self, told: &Self) {
        self.entries.retain(|id| !told.entries.contains(id));
        self.warnings.retain(|warning| !told.warnings.contains(warning));
    }
}

/// Keyed hashes of what has been erased from all of the project's files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Swept {
    /// One for each pattern.
    pub(crate) patterns: BTreeSet<String>,
    /// One for the whole set of known values. It is empty for the empty set, and while a sweep is under way.
    pub(crate) values: String,
}

impl Swept {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether all has been erased that `wanted` stands for.
    pub(crate) fn covers(&self, wanted: &Self) -> bool {
        self.values == wanted.values && self.patterns.is_superset(&wanted.patterns)
    }
}

/// A handoff as it was put in a work tree or in the store. Edits are found by comparing with it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Revision {
    pub(crate) branch: BranchId,
    pub(crate) task: Option<TaskId>,
    pub(crate) time: Timestamp,
    /// The log entries that it could show. Deleting a line revokes one of these, and never a newer one.
    pub(crate) entries: Vec<EntryId>,
    pub(crate) markdown: String,
}

/// The repository as it stood when a branch was last checked out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedRepository {
    pub(crate) time: Timestamp,
    pub(crate) state: RepositoryState,
    /// How many uncommitted changes there were beyond those in `state`.
    pub(crate) unlisted: usize,
}
