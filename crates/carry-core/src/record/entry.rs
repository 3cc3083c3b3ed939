//! The entries of the log.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::table::Fact;
use crate::model::{Author, BranchId, DecisionKind, EntryId, Origin, Scope, SessionKey, TaskId, TaskRef, Timestamp};
use crate::text::{code, names};

/// An entry of the log: one stating of a rule or a decision, or the reversal of one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// See [`Self::identified`]. An entry of format 1 keeps the id that it had there.
    pub(crate) id: EntryId,
    pub(crate) kind: DecisionKind,
    pub(crate) text: String,
    pub(crate) time: Timestamp,
    /// Orders the entries that have the same time, as those of one message do.
    #[serde(default)]
    pub(crate) position: usize,
    pub(crate) branch: BranchId,
    pub(crate) origin: Origin,
    pub(crate) scope: Scope,
    /// The glob of the files that a rule is about, from the work tree's root.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) path: Option<String>,
    /// Who said that a rule from a session lasts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) judgement: Option<Judgement>,
    /// A hash of the request that a task's rule came with, if saying it in another task would make it last.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) occasion: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) task: Option<TaskId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) session: Option<SessionKey>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) turn: Option<usize>,
    /// The entry that it takes out of force.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) reverts: Option<EntryId>,
    /// The entry that already said the same when this one was logged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) repeats: Option<EntryId>,
    /// Tells it from entries that differed from it only in a secret which has been erased since. It is the id of the
    /// first entry that had its words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) variant: Option<EntryId>,
    /// Whose words it has, if they were pulled from another author than the user.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) teammate: Option<Author>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Judgement {
    /// A note in this session did.
    Noted(SessionKey),
    /// The user did, at this time.
    Kept(Timestamp),
}

impl Entry {
    /// An entry of no session, which binds its branch. It has no id until it is [`Self::identified`].
    pub(crate) fn new(kind: DecisionKind, text: String, time: Timestamp, place: &TaskRef, origin: Origin) -> Self {
        Self {
            id: EntryId::new(""),
            kind,
            text,
            time,
            position: 0,
            branch: place.branch.clone(),
            origin,
            scope: Scope::Branch,
            path: None,
            judgement: None,
            occasion: None,
            task: place.task.clone(),
            session: None,
            turn: None,
            reverts: None,
            repeats: None,
            variant: None,
            teammate: None,
        }
    }

    /// Gives it its id, which is a hash of what was said, when and where. So reading the same words again, here or in
    /// another clone, gives the same entry.
    pub(crate) fn identified(self) -> Self {
        let place = match &self.session {
            Some(session) => format!("{}:{}", session.source, session.id),
            None => self.branch.to_string(),
        };
        let kind = match self.kind {
            DecisionKind::Rule => "rule",
            DecisionKind::Decision => "decision",
            DecisionKind::Reversal => "reversal",
        };
        let time = self.time.to_string();
        let mut parts = vec![kind, &self.text, &time, &place, self.reverts.as_deref().unwrap_or_default()];
        parts.extend(self.path.as_deref());
        Self { id: EntryId::new(names::hash(&parts, 12)), ..self }
    }

    /// Its words, after the path that they are about.
    pub(crate) fn line(&self) -> Cow<'_, str> {
        self.path.as_ref().map_or(Cow::Borrowed(&self.text), |path| format!("In {}: {}", code(path), self.text).into())
    }

    /// Whether it binds all that `other` binds, given its own `task` as that is called today.
    pub(crate) fn covers(&self, other: &Self, task: Option<&TaskId>) -> bool {
        self.scope >= other.scope && (self.scope != Scope::Task || task == other.task.as_ref())
    }

    /// Whether the user recorded, edited or kept it.
    pub(crate) fn is_by_hand(&self) -> bool {
        self.is_kept() || (matches!(self.origin, Origin::Recorded | Origin::Edited) && self.teammate.is_none())
    }

    fn is_kept(&self) -> bool {
        matches!(self.judgement, Some(Judgement::Kept(_)))
    }

    /// The teammate who stated it, unless the user has made it their own by keeping it.
    pub(crate) fn outsider(&self) -> Option<&Author> {
        self.teammate.as_ref().filter(|_| !self.is_kept())
    }

    /// Whether it is a teammate's rule, which binds nothing until the user keeps it.
    pub(crate) fn is_only_proposed(&self) -> bool {
        self.kind == DecisionKind::Rule && self.outsider().is_some()
    }

    /// Whether more than a pattern stands behind it.
    pub(crate) fn is_judged(&self) -> bool {
        self.is_by_hand() || self.judgement.is_some()
    }

    /// When the user last made it their choice. Only later words can take it back.
    pub(crate) fn chosen(&self) -> Timestamp {
        if let Some(Judgement::Kept(time)) = self.judgement { time.max(self.time) } else { self.time }
    }
}

impl Fact for Entry {
    type Id = EntryId;

    const REMOVAL_IS_FINAL: bool = true;

    fn id(&self) -> EntryId {
        self.id.clone()
    }
}
