//! The files of format 1. An empty name stands for no branch or no task there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Deserialize;

use crate::digest::{Digest, SessionFacts};
use crate::model::{DecisionKind, EntryId, Origin, Session, SessionKey, TaskId, Timestamp};
use crate::record::StoredBrief;
use crate::store::local::{Launch, RevisionPlace, SavedRepository, SharedLines, Started};

/// `ledger.json`
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Ledger {
    pub(super) sessions: Vec<LedgerSession>,
    pub(super) forgotten: Vec<SessionKey>,
    pub(super) roots: BTreeSet<PathBuf>,
    pub(super) renames: Vec<LedgerRename>,
    pub(super) joined: BTreeMap<TaskId, TaskId>,
    pub(super) starts: Vec<Started>,
    pub(super) launches: Vec<Launch>,
    pub(super) last_kept: Option<(SessionKey, Timestamp)>,
    pub(super) skip_next_start: bool,
    pub(super) revisions: Vec<RevisionPlace>,
    pub(super) copies: BTreeSet<PathBuf>,
    pub(super) shared: SharedLines,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct LedgerSession {
    pub(super) session: Session,
    pub(super) task: String,
    pub(super) branches: Vec<(Timestamp, String)>,
    /// Entries from elsewhere that it stated again.
    pub(super) repeats: Vec<EntryId>,
    pub(super) saved: Option<Timestamp>,
}

#[derive(Deserialize)]
pub(super) struct LedgerRename {
    pub(super) from: String,
    pub(super) to: String,
    pub(super) time: Timestamp,
}

/// A line of `decisions.jsonl`.
#[derive(Deserialize)]
pub(super) struct LogLine {
    pub(super) id: EntryId,
    pub(super) kind: DecisionKind,
    pub(super) text: String,
    pub(super) time: Timestamp,
    pub(super) branch: String,
    pub(super) origin: Origin,
    /// `task`, `lasting` or `explicit`.
    #[serde(default)]
    pub(super) reach: String,
    pub(super) task: Option<TaskId>,
    pub(super) session: Option<SessionKey>,
    pub(super) turn: Option<usize>,
    pub(super) reverts: Option<EntryId>,
}

/// `branches/<branch>/state.json`
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct BranchFile {
    pub(super) name: String,
    pub(super) since: Timestamp,
    pub(super) parent: Option<String>,
    pub(super) start: Option<String>,
    pub(super) own_commit: Option<String>,
    pub(super) merges: Vec<BranchMerge>,
    pub(super) tasks: Vec<BranchTask>,
    pub(super) snapshot: Option<SavedRepository>,
    pub(super) copies: Vec<BranchCopy>,
    pub(super) deleted: BTreeMap<String, Timestamp>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct BranchMerge {
    pub(super) branch: String,
    pub(super) commit: Option<String>,
    pub(super) until: Timestamp,
    pub(super) time: Timestamp,
    pub(super) task: Option<TaskId>,
    pub(super) pending: Vec<MergedItem>,
    pub(super) questions: Vec<MergedItem>,
    pub(super) gotchas: Vec<MergedItem>,
}

/// Its tag only names the merged branch.
#[derive(Deserialize)]
pub(super) struct MergedItem {
    pub(super) text: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct BranchTask {
    pub(super) id: String,
    pub(super) created: Option<Timestamp>,
    pub(super) parts: Vec<TaskPart>,
    pub(super) briefs: Vec<TaskBrief>,
    pub(super) asked: Vec<(Timestamp, String)>,
    pub(super) dismissed: Vec<String>,
    pub(super) commit: Option<String>,
    pub(super) summarizer_failure: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct TaskPart {
    pub(super) session: SessionKey,
    /// The name under which the session's digest file has this branch.
    pub(super) digest: String,
    pub(super) folder: String,
    pub(super) headless: bool,
    #[serde(default)]
    pub(super) small_talk: bool,
    pub(super) began: Timestamp,
    pub(super) ended: Timestamp,
    pub(super) gist: String,
    pub(super) turns: Vec<(usize, usize)>,
    pub(super) summarized: Option<PartSummarized>,
}

#[derive(Deserialize)]
pub(super) struct PartSummarized {
    pub(super) turn: usize,
    pub(super) events: usize,
    pub(super) ended: Timestamp,
}

#[derive(Deserialize)]
pub(super) struct TaskBrief {
    pub(super) time: Timestamp,
    #[serde(flatten)]
    pub(super) stored: StoredBrief,
}

#[derive(Deserialize)]
pub(super) struct BranchCopy {
    pub(super) file: String,
    pub(super) name: String,
    pub(super) task: TaskId,
    pub(super) updated: Timestamp,
}

/// `digests/<session>.json`
#[derive(Deserialize)]
pub(super) struct DigestFile {
    pub(super) facts: SessionFacts,
    pub(super) branches: Vec<(String, Digest)>,
}

/// `revisions/<id>.json`
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct RevisionFile {
    pub(super) branch: String,
    pub(super) task: String,
    pub(super) time: Timestamp,
    pub(super) entries: Vec<EntryId>,
    pub(super) markdown: String,
}
