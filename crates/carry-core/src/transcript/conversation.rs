//! A session after redaction.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Event, EventKind, Todo, Usage};
use crate::Session;

/// A whole session with its secrets and personal paths removed, made by [`crate::Transcript::redact`].
///
/// Only `session.cwd`, `session.locator` and the names of branches are left real, since they are needed to find things.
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
}

impl Conversation {
    /// The events in turns. A turn starts where the user typed at the prompt; turn numbers count from 1.
    pub fn turns(&self) -> impl Iterator<Item = &[Event]> {
        let mut asked = false;
        self.events.chunk_by(move |event, next| {
            asked |= starts_turn(event);
            !(asked && starts_turn(next))
        })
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
}
