//! The facts about sessions and their turns.

use serde::{Deserialize, Serialize};

use crate::model::{Author, BranchId, Session, SessionKey, SpanId, TaskId, Timestamp};
use crate::record::Fact;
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
