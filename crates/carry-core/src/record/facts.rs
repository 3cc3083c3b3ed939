//! The facts that a record holds.
//!
//! A fact names a branch as that was called at the fact's own time, and a task by the id that it had then. Renames and
//! joins are facts of their own, so neither rewrites any other.

use serde::{Deserialize, Serialize};

use super::table::Fact;
use crate::model::{Author, BranchId, Brief, Origin, Session, SessionKey, SpanId, TaskId, Timestamp};
use crate::text::{clip, marker, names, one_line};

/// A session that has been taken in. Removing it forgets the session for good.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SessionSummary {
    pub(crate) key: SessionKey,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) title: Option<String>,
    pub(crate) first_prompt: Option<String>,
    pub(crate) model: Option<String>,
    /// The last branch that the session itself names.
    pub(crate) branch: Option<String>,
    pub(crate) created: Timestamp,
    pub(crate) updated: Timestamp,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) headless: bool,
    /// In the order of their ends.
    pub(crate) spans: Box<[Span]>,
    /// Whose it is, if it was pulled from another author than the user.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) teammate: Option<Author>,
}

impl SessionSummary {
    /// What can be shared of a redacted `session`.
    pub(crate) fn of(session: &Session, spans: Vec<Span>) -> Self {
        let opening = |text: &str| clip(&one_line(&marker::without_own_text(text)), 120).into_owned();
        Self {
            key: session.key(),
            title: session.title.clone(),
            first_prompt: session.first_prompt.as_deref().map(opening).filter(|text| !text.is_empty()),
            model: session.model.clone(),
            branch: session.branch.clone(),
            created: session.created,
            updated: session.updated,
            headless: session.headless,
            spans: spans.into(),
            teammate: None,
        }
    }

    /// Its texts, which come from the session.
    pub(crate) fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let names = [&mut self.title, &mut self.first_prompt, &mut self.model].into_iter().flatten();
        names.chain(self.spans.iter_mut().map(|span| &mut span.gist))
    }
}

impl Fact for SessionSummary {
    type Id = SessionKey;

    const REMOVAL_IS_FINAL: bool = true;

    fn id(&self) -> SessionKey {
        self.key.clone()
    }
}

/// The turns that one session spent on one task and one branch. Each span has a digest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Span {
    pub(crate) id: SpanId,
    pub(crate) task: TaskId,
    pub(crate) branch: BranchId,
    /// The first and last number of each run of its turns. A session can leave a branch and come back.
    pub(crate) turns: Box<[(usize, usize)]>,
    pub(crate) began: Timestamp,
    pub(crate) ended: Timestamp,
    /// The folder that it began in, from the work tree's root.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) folder: String,
    /// Whether nothing was asked or done in it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) small_talk: bool,
    /// Whether its digest has notes that quote no words of its own session.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) has_unmatched_notes: bool,
    /// The title that a note gave its task, or else the start of its goal.
    pub(crate) gist: String,
}

impl Span {
    /// `later_turn` is its first turn, if the session worked on another task before. Turns may have no times of their
    /// own.
    pub(crate) fn id_of(
        session: &SessionKey,
        branch: &BranchId,
        began: Timestamp,
        later_turn: Option<usize>,
    ) -> SpanId {
        let (branch, began, turn) = (branch.to_string(), began.to_string(), later_turn.map(|turn| turn.to_string()));
        let parts = [&*session.source, &session.id, &branch, &began].into_iter().chain(turn.as_deref());
        SpanId::new(names::hash(&Vec::from_iter(parts), 12))
    }

    pub(crate) fn turn_count(&self) -> usize {
        self.turns.iter().map(|(first, last)| last - first + 1).sum()
    }

    pub(crate) fn has_turn(&self, number: usize) -> bool {
        self.turns.iter().any(|(first, last)| (*first..=*last).contains(&number))
    }
}

/// A note that a summarizer gave on a turn. It is read along with the session, as if the turn's reply had ended with
/// it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct GivenNote {
    pub(crate) session: SessionKey,
    pub(crate) turn: usize,
    /// When the turn began. After a rewind, another turn has its number.
    pub(crate) began: Timestamp,
    pub(crate) line: String,
}

impl Fact for GivenNote {
    type Id = String;

    const REMOVAL_IS_FINAL: bool = true;

    fn id(&self) -> String {
        let Self { session, turn, began, line } = self;
        names::hash(&[&session.source, &session.id, &turn.to_string(), &began.to_string(), line], 16)
    }
}

/// The user has said that one task runs from `turn` to `until`, which was the session's last turn then.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct TaskStart {
    pub(crate) session: SessionKey,
    pub(crate) turn: usize,
    /// When the turn began. After a rewind, another turn has its number.
    pub(crate) began: Timestamp,
    pub(crate) until: usize,
}

impl Fact for TaskStart {
    /// Saying it anew of the same turns corrects it.
    type Id = (SessionKey, usize);

    fn id(&self) -> Self::Id {
        (self.session.clone(), self.until)
    }
}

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
    /// The open item with this [mark](super::Dismissals::mark) was deleted from its handoff.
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

/// Where a branch comes from. It is recorded while git's reflog still says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Branch {
    pub(crate) name: BranchId,
    /// When it began. It sees its parent's log up to then.
    pub(crate) since: Timestamp,
    pub(crate) parent: Option<BranchId>,
    /// The commit that it began at.
    pub(crate) start: Option<String>,
    /// The last commit known to have been made on it, by which a merge is found after the branch has been deleted.
    pub(crate) own_commit: Option<String>,
    /// The clone whose account this is, if it was pulled. Two clones may have begun the branch in the same second.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) pulled_from: Option<String>,
}

impl Fact for Branch {
    type Id = (BranchId, Timestamp, Option<String>);

    fn id(&self) -> Self::Id {
        (self.name.clone(), self.since, self.pulled_from.clone())
    }
}

/// What was called `from` up to `time` is called `to`. After that time the old name may mean another branch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rename {
    pub(crate) from: BranchId,
    pub(crate) to: BranchId,
    pub(crate) time: Timestamp,
}

impl Rename {
    /// Whether it renames what was called `branch` at `time`.
    pub(crate) fn applies_to(&self, branch: &BranchId, time: Timestamp) -> bool {
        // Work from outside git may be dated by another clock, and no later branch can be without a name.
        self.from == *branch && (time <= self.time || *branch == BranchId::OUTSIDE_GIT)
    }
}

impl Fact for Rename {
    type Id = (Timestamp, BranchId);

    fn id(&self) -> Self::Id {
        (self.time, self.from.clone())
    }
}

/// The work of the branch `from` has reached the branch `into`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Merge {
    pub(crate) into: BranchId,
    pub(crate) from: BranchId,
    /// When it was made or, where git does not say, noticed.
    pub(crate) time: Timestamp,
    /// The last commit of `from` that `into` has. `None` if the branch was imported by hand.
    pub(crate) commit: Option<String>,
    /// The log of `from` counts up to this time.
    pub(crate) until: Timestamp,
    /// `None` if it brings only the log, as a parent's work does.
    pub(crate) open: Option<OpenItems>,
}

impl Merge {
    /// The open items that it brings.
    pub(crate) fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.open.iter_mut().flat_map(|open| [&mut open.pending, &mut open.questions, &mut open.gotchas]).flatten()
    }
}

impl Fact for Merge {
    type Id = (BranchId, Timestamp, BranchId);

    fn id(&self) -> Self::Id {
        (self.into.clone(), self.time, self.from.clone())
    }
}

/// What was still open on a branch when it was merged. It is kept as it stood, since work may go on there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct OpenItems {
    /// `None` until a task of that branch has been taken in.
    pub(crate) task: Option<TaskId>,
    pub(crate) pending: Vec<String>,
    pub(crate) questions: Vec<String>,
    pub(crate) gotchas: Vec<String>,
    /// The teammate who worked on that task or merged it, if one did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) teammate: Option<Author>,
}

/// A quoted sentence was deleted from a branch's handoff.
///
/// Only its hash is kept, so that nothing is left to read once its session has been forgotten.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Deletion {
    pub(crate) branch: BranchId,
    pub(crate) sentence: String,
    /// What was said up to this time stays out. What the user types again later is a new request.
    pub(crate) until: Timestamp,
}

impl Fact for Deletion {
    type Id = (BranchId, String);

    fn id(&self) -> Self::Id {
        (self.branch.clone(), self.sentence.clone())
    }
}
