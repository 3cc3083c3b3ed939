//! Prose about a task.

use serde::{Deserialize, Serialize};

/// Prose about a task, from a model, from the assistant itself or from the user. Empty parts say nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Brief {
    /// The task in at most 8 words. It names saved copies.
    pub description: String,
    /// What the work is for.
    pub goal: String,
    /// How far it has got.
    pub status: String,
    /// What comes next.
    pub next_step: String,
    /// New choices, each with its reason.
    pub decisions: Vec<String>,
    /// What is still to do.
    pub pending: Vec<String>,
    /// What the user has yet to answer.
    pub questions: Vec<String>,
    /// Traps and dead ends.
    pub gotchas: Vec<String>,
    /// A summarizer's notes. They are checked like the assistant's own, and are not kept with the brief.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<TurnNote>,
}

/// A note that a summarizer gives for one turn, as the assistant could have ended its reply there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TurnNote {
    /// The turn, counted from 1 over the prompts in [`SummaryRequest::events`](crate::SummaryRequest::events) that
    /// [start one](crate::PromptKind::starts_turn).
    pub turn: usize,
    /// One of the lines that [`NOTE_REQUEST`](crate::NOTE_REQUEST) asks for, such as `[carry] new task: CSV export`.
    pub line: String,
}

impl TurnNote {
    /// The note `line` for the request's turn `turn`.
    pub fn new(turn: usize, line: impl Into<String>) -> Self {
        Self { turn, line: line.into() }
    }
}
