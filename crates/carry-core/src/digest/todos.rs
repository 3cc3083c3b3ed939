//! How up to date the todo list is.

use serde::{Deserialize, Serialize};

use super::commits::is_new_commit;
use super::turn::Turn;
use crate::model::{Call, CallKind, EventKind, Timestamp};

/// When a todo list was last written, and what has happened since.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct TodoAge {
    pub(crate) written: Timestamp,
    /// How many commits were made since.
    pub(crate) commits: usize,
    /// Whether it was written in the last turn.
    pub(crate) is_in_use: bool,
    /// Whether a later turn both changed files and committed.
    pub(crate) has_later_work: bool,
}

/// Clients name such a tool after todos, tasks or the plan. Their tools for background tasks only read or stop.
pub(super) fn writes_todos(call: &Call) -> bool {
    call.kind == CallKind::Bookkeeping && {
        let tool = call.tool.to_ascii_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| tool.contains(word));
        has(&["todo", "sql"]) || (has(&["task", "plan"]) && has(&["create", "update"]))
    }
}

impl TodoAge {
    /// `None` if no call in `turns` is known to have written the list.
    pub(super) fn of(turns: &[Turn]) -> Option<Self> {
        let is_writing = |kind: &EventKind| matches!(kind, EventKind::Call(call) if writes_todos(call));
        let (at, event) = turns
            .iter()
            .enumerate()
            .rev()
            .find_map(|(at, turn)| Some((at, turn.events.iter().rposition(|event| is_writing(&event.kind))?)))?;
        let rest = Turn { events: &turns[at].events[event..], ..turns[at] };
        let later = &turns[at + 1..];
        let first_edit = later.iter().position(|turn| turn.has_edits()).unwrap_or(later.len());
        let count =
            |turns: &[Turn]| turns.iter().flat_map(|turn| turn.calls()).filter(|call| is_new_commit(call)).count();
        Some(Self {
            written: rest.events[0].time.unwrap_or(rest.began),
            commits: count(&[rest]) + count(later),
            is_in_use: later.is_empty(),
            has_later_work: count(&later[first_edit..]) > 0,
        })
    }
}
