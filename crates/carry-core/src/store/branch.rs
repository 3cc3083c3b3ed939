//! `branches/<branch>/state.json`: one branch's tasks and where it comes from.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Origin;
use crate::page::Note;
use crate::{Brief, RepositoryState, SessionKey, Timestamp};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Branch {
    /// Empty outside git.
    pub(crate) name: String,
    /// When it began. It sees its parent's log up to then.
    pub(crate) since: Timestamp,
    pub(crate) parent: Option<String>,
    /// The commit that it began at.
    pub(crate) start: Option<String>,
    /// The last commit known to have been made on it. It outlives the branch and its reflog.
    pub(crate) own_commit: Option<String>,
    pub(crate) merges: Vec<Merge>,
    /// Its tip, and the number of stored branches, when merges were last looked for.
    pub(crate) searched: Option<(String, usize)>,
    pub(crate) tasks: Vec<Task>,
    pub(crate) snapshot: Option<Snapshot>,
    pub(crate) copies: Vec<NamedCopy>,
    #[serde(skip_serializing_if = "Deleted::is_empty")]
    pub(crate) deleted: Deleted,
}

/// The hash of each quoted sentence that was deleted from a handoff, and when.
pub(crate) type Deleted = BTreeMap<String, Timestamp>;

/// Another branch whose work has reached this one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Merge {
    pub(crate) branch: String,
    /// Its last commit that is here. `None` if it was imported by hand.
    pub(crate) commit: Option<String>,
    /// Its log counts up to this time.
    pub(crate) until: Timestamp,
    /// When it was made, or failing a record of that, noticed.
    pub(crate) time: Timestamp,
    /// The task that was open there, and what it had left open.
    pub(crate) task: Option<String>,
    pub(crate) pending: Vec<Note>,
    pub(crate) questions: Vec<Note>,
    pub(crate) gotchas: Vec<Note>,
}

/// A chain of sessions about one thing, as far as it happened on this branch.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Task {
    pub(crate) id: String,
    /// When it was made, if no session made it.
    pub(crate) created: Option<Timestamp>,
    /// In the order of their ends.
    pub(crate) parts: Vec<Part>,
    /// Oldest first.
    pub(crate) briefs: Vec<StoredBrief>,
    /// What the user asked for with `--next`.
    pub(crate) asked: Vec<(Timestamp, String)>,
    /// The keys of the open items that were deleted from its handoff.
    pub(crate) dismissed: BTreeSet<String>,
    /// The branch's tip when the task was last brought up to date.
    pub(crate) commit: Option<String>,
    pub(crate) summarizer_failure: Option<String>,
}

/// One session's share of a task.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Part {
    pub(crate) session: SessionKey,
    /// The name under which the session's digest file has this branch.
    pub(crate) digest: String,
    /// The session's folder, from the work tree's root.
    pub(crate) folder: String,
    pub(crate) headless: bool,
    /// Whether nothing was asked or done in it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) small_talk: bool,
    pub(crate) began: Timestamp,
    pub(crate) ended: Timestamp,
    /// The start of its goal.
    pub(crate) gist: String,
    /// The first and last number of each run of its turns.
    pub(crate) turns: Vec<(usize, usize)>,
    pub(crate) summarized: Option<Summarized>,
}

/// The last turn that a summarizer has seen.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Summarized {
    pub(crate) turn: usize,
    pub(crate) events: usize,
    pub(crate) ended: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredBrief {
    pub(crate) origin: Origin,
    pub(crate) time: Timestamp,
    /// Its decisions are in the log instead.
    pub(crate) brief: Brief,
    #[serde(default)]
    pub(crate) notes: Vec<String>,
}

/// The repository as it stood when the branch was last checked out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    pub(crate) time: Timestamp,
    pub(crate) state: RepositoryState,
    /// How many uncommitted changes there were beyond those in `state`.
    pub(crate) unlisted: usize,
}

/// A file under `handoffs/`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct NamedCopy {
    pub(crate) file: String,
    /// The session's name and the description, in full.
    pub(crate) name: String,
    pub(crate) task: String,
    pub(crate) updated: Timestamp,
}

impl Merge {
    /// Drops the open items. The branch's log still counts.
    pub(crate) fn close(&mut self) {
        (self.task, self.pending, self.questions, self.gotchas) = Default::default();
    }
}

impl Task {
    pub(crate) fn began(&self) -> Timestamp {
        self.parts.iter().map(|part| part.began).chain(self.created).min().unwrap_or_default()
    }

    pub(crate) fn updated(&self) -> Timestamp {
        let asked = self.asked.iter().map(|(time, _)| *time);
        self.parts.iter().map(|part| part.ended).chain(self.created).chain(asked).max().unwrap_or_default()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.parts.is_empty() && self.briefs.is_empty() && self.asked.is_empty() && self.created.is_none()
    }

    /// Whether all that it has is sessions in which nothing was asked or done.
    pub(crate) fn is_small_talk(&self) -> bool {
        let has_words = self.created.is_some() || !self.briefs.is_empty() || !self.asked.is_empty();
        !has_words && self.parts.iter().all(|part| part.small_talk)
    }

    /// What it is about, in a line.
    pub(crate) fn gist(&self) -> &str {
        let described = self.briefs.iter().rev().map(|stored| stored.brief.description.as_str());
        let asked = self.asked.iter().rev().map(|(_, text)| text.as_str());
        let first = self.parts.iter().filter(|part| !part.gist.is_empty()).min_by_key(|part| part.began);
        let stated = self.briefs.iter().flat_map(|stored| [stored.brief.goal.as_str(), &stored.brief.status]);
        described
            .chain(asked)
            .chain(first.map(|part| part.gist.as_str()))
            .chain(stated)
            .find(|text| !text.is_empty())
            .unwrap_or_default()
    }
}

impl Branch {
    pub(crate) fn task(&self, id: &str) -> Option<&Task> {
        self.tasks.iter().find(|task| task.id == id)
    }

    /// The task `id`, made if it is not here yet.
    pub(crate) fn task_mut(&mut self, id: &str) -> &mut Task {
        let at = self.tasks.iter().position(|task| task.id == id).unwrap_or_else(|| {
            self.tasks.push(Task { id: id.to_owned(), ..Task::default() });
            self.tasks.len() - 1
        });
        &mut self.tasks[at]
    }
}
