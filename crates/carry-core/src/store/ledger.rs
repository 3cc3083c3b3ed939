//! `ledger.json`: what is known across branches.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::page::SessionFacts;
use crate::targets::memory::Known;
use crate::{Session, SessionKey, Timestamp};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Ledger {
    /// Every session that has been digested.
    pub(crate) sessions: Vec<SessionRecord>,
    pub(crate) forgotten: BTreeSet<SessionKey>,
    /// Every work tree that the project has had, so that its sessions are still its own after a move or a removal.
    pub(crate) roots: BTreeSet<PathBuf>,
    /// Oldest first.
    pub(crate) renames: Vec<Rename>,
    /// Tasks that became part of another.
    pub(crate) joined: BTreeMap<String, String>,
    /// Recent starts of sessions, oldest first.
    pub(crate) starts: Vec<StartRecord>,
    /// Handoffs given to a session that has not started yet.
    pub(crate) launches: Vec<LaunchRecord>,
    /// The session that was last saved at its end, on request or at a compaction, and when.
    pub(crate) last_kept: Option<(SessionKey, Timestamp)>,
    pub(crate) skip_next_start: bool,
    /// The handoffs that were put in a work tree, oldest first.
    pub(crate) revisions: Vec<RevisionRecord>,
    /// The files that targets have had copies in, even those that are targets no longer.
    pub(crate) copies: BTreeSet<PathBuf>,
    /// Whose the lines in the shared memory file are.
    pub(crate) shared: Known,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SessionRecord {
    pub(crate) session: Session,
    pub(crate) task: String,
    /// From each time on, its turns were on that branch. Kept because reflogs expire.
    pub(crate) branches: Vec<(Timestamp, String)>,
    /// Log entries from elsewhere that it stated again.
    pub(crate) repeats: BTreeSet<String>,
    /// When its transcript was saved, if that is still kept.
    pub(crate) saved: Option<Timestamp>,
    /// The release that digested it.
    pub(crate) release: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rename {
    pub(crate) from: String,
    pub(crate) to: String,
    /// When it was noticed. The old name may mean another branch after that.
    pub(crate) time: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StartRecord {
    pub(crate) session: SessionKey,
    /// The task whose handoff it was given.
    pub(crate) task: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LaunchRecord {
    pub(crate) assistant: String,
    pub(crate) task: String,
    pub(crate) time: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RevisionRecord {
    pub(crate) id: String,
    pub(crate) root: PathBuf,
}

/// `revisions/<id>.json`: a handoff as it was put in a work tree, to tell edits by.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Revision {
    pub(crate) branch: String,
    pub(crate) task: String,
    pub(crate) time: Timestamp,
    /// The log entries that it could show. Deleting a line revokes one of these and never a newer one.
    pub(crate) entries: Vec<String>,
    pub(crate) markdown: String,
}

/// `digests/<session>.json`: a session's digest on each of its branches, in the order in which it last left them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Digests {
    pub(crate) facts: SessionFacts,
    pub(crate) branches: Vec<(String, Digest)>,
}

impl Ledger {
    pub(crate) fn session(&self, key: &SessionKey) -> Option<&SessionRecord> {
        self.sessions.iter().find(|record| record.is(key))
    }

    /// Today's name for what was called `branch` at `time`.
    pub(crate) fn branch_now<'a>(&'a self, branch: &'a str, time: Timestamp) -> &'a str {
        // Work from outside git may be dated by another clock, and the empty name is never used again.
        let applies = |rename: &Rename, name: &str| rename.from == name && (time <= rename.time || name.is_empty());
        self.renames.iter().fold(branch, |name, rename| if applies(rename, name) { &rename.to } else { name })
    }

    /// The task that `task` is part of today.
    pub(crate) fn task_now<'a>(&'a self, task: &'a str) -> &'a str {
        self.joined.get(task).map_or(task, String::as_str)
    }
}

impl SessionRecord {
    pub(crate) fn is(&self, key: &SessionKey) -> bool {
        self.session.id == key.id && self.session.source == key.source
    }
}
