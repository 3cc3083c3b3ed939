//! The facts that a record holds.
//!
//! A fact names a branch as that was called at the fact's own time, and a task by the id that it had then. Renames and
//! joins are facts of their own, so neither rewrites any other.

mod branches;
mod sessions;
mod tasks;

pub(crate) use self::branches::{Branch, Deletion, Merge, OpenItems, Rename};
pub(crate) use self::sessions::{GivenNote, SessionSummary, Span, TaskStart};
pub(crate) use self::tasks::{Join, StoredBrief, Summarized, TaskChange, TaskFact};
