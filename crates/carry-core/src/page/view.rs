//! Everything that one handoff could say.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::digest::{Activity, Failure, Files, Plan, Progress, Request};
use crate::{RepositoryState, SessionKey, Skipped, Stop, Timestamp, Usage};

#[derive(Default)]
pub(crate) struct View {
    pub(crate) project: String,
    pub(crate) branch: Option<String>,
    pub(crate) task: String,
    pub(crate) updated: Option<Timestamp>,
    /// When the last session's last turn ended. An edit or a brief may be later.
    pub(crate) ended: Option<Timestamp>,
    pub(crate) stop: Option<Stop>,
    pub(crate) stale: Option<String>,
    pub(crate) thread: Thread,
    /// How far the last request got.
    pub(crate) progress: Progress,
    /// Whether the last request was deleted from the page, with nothing put in its place.
    pub(crate) is_request_deleted: bool,
    pub(crate) status: Vec<String>,
    pub(crate) brief_goal: Option<Prose>,
    pub(crate) brief_status: Option<Prose>,
    pub(crate) brief_next_step: Option<Prose>,
    pub(crate) rules: Vec<Stated>,
    /// Rules that were taken out of force.
    pub(crate) withdrawn: Vec<String>,
    pub(crate) decisions: Vec<Stated>,
    pub(crate) pending: Vec<Note>,
    pub(crate) questions: Vec<Note>,
    pub(crate) gotchas: Vec<Note>,
    /// The keys of list items that the user deleted.
    pub(crate) dismissed: BTreeSet<String>,
    pub(crate) activity: Activity,
    pub(crate) repository: Option<RepositoryView>,
    pub(crate) background: Option<Background>,
    /// Oldest first.
    pub(crate) sessions: Vec<SessionFacts>,
    pub(crate) summarizer_failure: Option<String>,
    pub(crate) notes: Vec<Note>,
    pub(crate) reasoning: Vec<String>,
    pub(crate) other_tasks: Vec<Note>,
}

/// What was asked and done on one branch.
#[derive(Default)]
pub(crate) struct Thread {
    pub(crate) requests: Vec<Request>,
    pub(crate) omitted_requests: usize,
    /// Which of `requests` set the task.
    pub(crate) goal: Option<usize>,
    pub(crate) plan: Option<Plan>,
    pub(crate) summary: Option<String>,
    pub(crate) failures: Vec<Failure>,
    pub(crate) files: Files,
}

/// Part of a brief.
pub(crate) struct Prose {
    pub(crate) text: String,
    /// Who wrote it and when.
    pub(crate) tag: String,
    /// Whether no work has been done since.
    pub(crate) current: bool,
}

/// A list item.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Note {
    pub(crate) text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) tag: Option<String>,
}

impl Note {
    pub(crate) fn new(text: impl Into<String>, tag: Option<&str>) -> Self {
        Self { text: text.into(), tag: tag.map(str::to_owned) }
    }
}

/// A rule or decision in force.
pub(crate) struct Stated {
    pub(crate) id: String,
    pub(crate) text: String,
    pub(crate) tag: String,
    /// Whether the user stated it, so that its tag can go when space is short.
    pub(crate) by_user: bool,
    pub(crate) of_this_task: bool,
    /// Higher for explicit and repeated ones.
    pub(crate) weight: usize,
}

pub(crate) enum RepositoryView {
    Read {
        state: Box<RepositoryState>,
        /// How many uncommitted changes there are beyond those in `state`.
        unlisted: usize,
        /// When it was read, if the branch is no longer checked out.
        as_of: Option<Timestamp>,
        /// Edits that git shows no sign of.
        unseen: Vec<String>,
    },
    Unreadable(String),
}

/// The work that a branch grew out of.
pub(crate) struct Background {
    pub(crate) branch: String,
    pub(crate) same_session: bool,
    pub(crate) thread: Thread,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SessionFacts {
    pub(crate) key: SessionKey,
    pub(crate) assistant: String,
    pub(crate) model: Option<String>,
    pub(crate) usage: Option<Usage>,
    pub(crate) turns: usize,
    pub(crate) compactions: usize,
    pub(crate) skipped: Skipped,
}
