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
}
