//! Splits a session into the tasks that it worked on.

use super::notes::{Noted, NotedRule, Notes, has_request};
use super::turn::Turn;
use crate::language::Note;
use crate::model::CallKind;

/// The turns in a row that a session spent on one task, on whichever branches.
pub(crate) struct Stretch<'a> {
    pub(crate) turns: &'a [Turn<'a>],
    /// All turns of the session.
    pub(super) session: &'a [Turn<'a>],
    pub(super) notes: Notes,
    pub(super) noted_rules: Vec<NotedRule>,
    /// Whether the session's todo list was last written here.
    pub(super) has_todos: bool,
}

impl<'a> Stretch<'a> {
    /// A whole session, as if it had no notes.
    pub(crate) fn whole(session: &'a [Turn<'a>]) -> Self {
        Self { turns: session, session, notes: Notes::default(), noted_rules: Vec::new(), has_todos: true }
    }

    /// The stretches in their order. A new one begins at each turn with a `new task` note.
    pub(crate) fn all(session: &'a [Turn<'a>], notes: &[Noted]) -> Vec<Self> {
        let starts_task = |turn: &Turn| {
            let is_noted = |noted: &Noted| noted.turn == turn.number && matches!(noted.note, Note::NewTask(_));
            notes.iter().any(is_noted) && has_request(*turn)
        };
        let runs: Vec<&[Turn]> = session.chunk_by(|_, next| !starts_task(next)).collect();
        let keeps_books = |turn: &Turn| turn.calls().any(|call| call.kind == CallKind::Bookkeeping);
        let with_todos = runs.iter().rposition(|turns| turns.iter().any(keeps_books));
        let with_todos = with_todos.unwrap_or(runs.len().saturating_sub(1));
        let stretch = |(at, turns): (usize, &'a [Turn<'a>])| {
            let (notes, noted_rules) = Notes::check(turns, notes);
            Self { turns, session, notes, noted_rules, has_todos: at == with_todos }
        };
        runs.into_iter().enumerate().map(stretch).collect()
    }

    /// The title that a note gave its task. With one, it goes on with no earlier task.
    pub(crate) fn title(&self) -> Option<&str> {
        self.notes.title.as_deref()
    }
}
