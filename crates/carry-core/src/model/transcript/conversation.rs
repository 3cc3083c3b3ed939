//! A session after redaction.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::event::{Event, EventKind, Todo, Usage};
use crate::model::session::Session;

/// A whole session with its secrets and personal paths removed, made by [`crate::Transcript::redact`].
///
/// Only its folders, `session.locator` and the names of branches are left real, since they are needed to find things.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Conversation {
    /// The assistant's name, for people.
    pub assistant: String,
    /// Which session it is.
    pub session: Session,
    /// What happened, in order, without what was rewound.
    pub events: Vec<Event>,
    /// The todo list as it last stood.
    pub todos: Vec<Todo>,
    /// How full the context is.
    pub usage: Option<Usage>,
    /// The records that could not be used.
    pub skipped: Skipped,
    /// The author whose prompts these are, if the session was pulled from someone other than the user.
    #[serde(skip)]
    pub teammate: Option<String>,
    /// The numbers of the turns that are not among `events`, because they belong to another project.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) absent_turns: BTreeSet<usize>,
}

impl Conversation {
    /// The events in turns. A turn starts where the user typed at the prompt, or sent a plan in place of that. Turn
    /// numbers count from 1.
    pub fn turns(&self) -> impl Iterator<Item = &[Event]> {
        let mut asked = false;
        self.events.chunk_by(move |event, next| {
            let is_plan = |event: &Event| matches!(event.kind, EventKind::Plan(_));
            let has_ended = matches!(event.kind, EventKind::Reply(_) | EventKind::Stop(_) | EventKind::Recap(_));
            asked |= starts_turn(event) || is_plan(event);
            !(asked && (starts_turn(next) || (has_ended && is_plan(next))))
        })
    }

    /// [`Self::turns`], each with its number. A project's saved transcript lacks the turns that the session spent in
    /// another project, so numbers may be skipped.
    pub fn numbered_turns(&self) -> impl Iterator<Item = (usize, &[Event])> {
        (1..).filter(|number| !self.absent_turns.contains(number)).zip(self.turns())
    }

    /// The folder that the session was in at the end of a turn.
    pub(crate) fn folder_of<'a>(&'a self, turn: &'a [Event]) -> Option<&'a Path> {
        turn.last().and_then(|event| event.folder.as_deref()).or(self.session.cwd.as_deref())
    }

    pub(super) fn first_prompt(&self) -> Option<String> {
        self.events.iter().find_map(|event| match &event.kind {
            EventKind::Prompt(prompt) => Some(prompt.text.clone()),
            _ => None,
        })
    }

    /// Drops the turns that did not end in a folder that `is_wanted`. The others keep their numbers.
    pub(crate) fn keep_turns_in(&mut self, is_wanted: impl Fn(Option<&Path>) -> bool) {
        let mut dropped = Vec::new();
        let mut is_kept = Vec::with_capacity(self.events.len());
        for (number, turn) in self.numbered_turns() {
            let is_own = is_wanted(self.folder_of(turn));
            dropped.extend((!is_own).then_some(number));
            is_kept.extend(std::iter::repeat_n(is_own, turn.len()));
        }
        if dropped.is_empty() {
            return;
        }
        // The todo list is the one that stood at the last turn.
        if is_kept.last() == Some(&false) {
            self.todos.clear();
        }
        let mut is_kept = is_kept.into_iter();
        self.events.retain(|_| is_kept.next() == Some(true));
        self.absent_turns.extend(dropped);
        self.session.first_prompt = self.first_prompt();
    }

    /// Puts the events of an `earlier` reading in front of this one's, up to the place where the two `overlap`.
    pub(crate) fn prepend(&mut self, mut earlier: Self, overlap: Option<usize>) {
        earlier.events.truncate(overlap.unwrap_or(usize::MAX));
        let Some((last_number, _)) = earlier.numbered_turns().last() else { return };
        // Events with no folder of their own are in the one that their reading began in.
        if earlier.session.cwd != self.session.cwd {
            let folder: Option<Arc<Path>> = self.session.cwd.as_deref().map(Arc::from);
            for event in self.events.iter_mut().take_while(|event| event.folder.is_none()) {
                event.folder.clone_from(&folder);
            }
            let began_in = std::mem::replace(&mut self.session.cwd, earlier.session.cwd);
            self.session.moves.splice(..0, began_in);
        }
        let later = self.absent_turns.iter().map(|number| number + last_number);
        self.absent_turns = earlier.absent_turns.range(..last_number).copied().chain(later).collect();
        self.events.splice(..0, earlier.events);
        self.session.first_prompt = self.first_prompt();
    }
}

fn starts_turn(event: &Event) -> bool {
    matches!(&event.kind, EventKind::Prompt(prompt) if prompt.kind.starts_turn())
}

/// Counts of the records that a reader passed over.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Skipped {
    /// Records that could not be parsed.
    pub damaged: u64,
    /// Records over the size limit.
    pub oversized: u64,
    /// Records of a type that the reader does not know, by type.
    pub unknown: BTreeMap<String, u64>,
    /// Records in the user's role of a kind that the reader does not know, by kind. They may hold the user's words.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub set_aside: BTreeMap<String, u64>,
}
