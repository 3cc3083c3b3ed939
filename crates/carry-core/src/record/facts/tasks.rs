//! The facts about tasks.

use serde::{Deserialize, Serialize};

use crate::model::{Author, BranchId, Brief, Origin, SessionKey, TaskId, Timestamp};
use crate::record::Fact;
use crate::text::names;

/// Something about a task that does not come from its sessions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct TaskFact {
    id: String,
    pub(crate) task: TaskId,
    pub(crate) branch: BranchId,
    pub(crate) time: Timestamp,
    pub(crate) change: TaskChange,
    /// Whose it is, if it was pulled from another author than the user.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) teammate: Option<Author>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum TaskChange {
    /// It was begun without a session, as by an import.
    Opened,
    Brief(Box<StoredBrief>),
    /// The user gave this request with `--next`.
    Asked(String),
    /// Its handoff is also to tell of the tasks of all sessions that went on until this time or later.
    Overview(Timestamp),
    /// The open item with this [mark](crate::record::Dismissals::mark) was deleted from its handoff.
    Dismissed(String),
    Summarized(Summarized),
    /// The last summarizer gave no brief, for this reason.
    SummarizerFailed(String),
    /// It was brought up to date while its branch was at this commit, which is empty before the first.
    UpToDateAt(String),
}

impl TaskChange {
    /// Its texts. The mark of a dismissed item is not one.
    pub(crate) fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Brief(stored) => {
                let Brief { description, goal, status, next_step, decisions, pending, questions, gotchas, notes: _ } =
                    &mut stored.brief;
                let items = [decisions, pending, questions, gotchas, &mut stored.notes, &mut stored.page];
                items.into_iter().flatten().chain([description, goal, status, next_step]).collect()
            }
            Self::Asked(text) | Self::SummarizerFailed(text) => vec![text],
            Self::Dismissed(_) | Self::Opened | Self::Overview(_) | Self::Summarized(_) | Self::UpToDateAt(_) => {
                Vec::new()
            }
        }
    }
}

impl TaskFact {
    /// A later fact with the same id takes this one's place. A task has one brief from a summarizer, for instance, and
    /// any number of different ones from elsewhere.
    pub(crate) fn new(task: TaskId, branch: BranchId, time: Timestamp, change: TaskChange) -> Self {
        let (kind, subject) = match &change {
            TaskChange::Opened => ("opened", String::new()),
            TaskChange::Brief(stored) if stored.origin == Origin::Summarizer => ("summary", String::new()),
            TaskChange::Brief(stored) => ("brief", serde_json::to_string(stored).unwrap_or_default()),
            TaskChange::Asked(text) => ("asked", text.clone()),
            TaskChange::Overview(_) => ("overview", String::new()),
            TaskChange::Dismissed(key) => ("dismissed", key.clone()),
            TaskChange::Summarized(Summarized { session, .. }) => {
                ("summarized", format!("{}:{}", session.source, session.id))
            }
            TaskChange::SummarizerFailed(_) => ("failed", String::new()),
            TaskChange::UpToDateAt(_) => ("commit", String::new()),
        };
        let id = names::hash(&[&task, &branch.to_string(), kind, &subject], 16);
        Self { id, task, branch, time, change, teammate: None }
    }

    /// The fact under an id that only the clone `source` has. What two clones say of one task then both stands, and
    /// the later counts.
    pub(crate) fn of_clone(self, source: &str) -> Self {
        Self { id: names::hash(&[source, &self.id], 16), ..self }
    }
}

impl Fact for TaskFact {
    type Id = String;

    fn id(&self) -> String {
        self.id.clone()
    }
}

/// Prose about a task. Its rules and decisions are in the log instead.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredBrief {
    pub(crate) origin: Origin,
    pub(crate) brief: Brief,
    /// What belongs under none of a brief's headings.
    #[serde(default)]
    pub(crate) notes: Vec<String>,
    /// The Markdown of an imported page that carry wrote, in runs of whole lines. With one, the brief only names the task.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) page: Vec<String>,
    /// Whose it is, if it was pulled from another author than the user.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) teammate: Option<Author>,
}

impl StoredBrief {
    /// Where it came from, as a page says that.
    pub(crate) fn label(&self) -> String {
        self.teammate.as_ref().map_or_else(|| self.origin.label().to_owned(), Author::credit)
    }
}

/// The last turn of a session that a summarizer has seen, as that turn stood then.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Summarized {
    pub(crate) session: SessionKey,
    pub(crate) turn: usize,
    pub(crate) events: usize,
    pub(crate) ended: Timestamp,
}

/// A task has become a part of another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Join {
    pub(crate) task: TaskId,
    pub(crate) into: TaskId,
}

impl Fact for Join {
    type Id = TaskId;

    fn id(&self) -> TaskId {
        self.task.clone()
    }
}
