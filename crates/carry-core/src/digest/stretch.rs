//! Splits a session into the tasks that it worked on.

use std::collections::HashSet;
use std::sync::Arc;

use super::notes::{Noted, NotedRule, Notes, has_request};
use super::turn::{Turn, without_idle};
use crate::language::Note;
use crate::model::CallKind;

/// The turns in a row that a session spent on one task, on whichever branches.
pub(crate) struct Stretch<'a> {
    pub(crate) turns: &'a [Turn<'a>],
    /// All turns of the session in which something happened.
    pub(super) session: Arc<[Turn<'a>]>,
    pub(super) notes: Notes,
    pub(super) noted_rules: Vec<NotedRule>,
    /// Whether the session's todo list was last written here.
    pub(super) has_todos: bool,
}

impl<'a> Stretch<'a> {
    /// A whole session, as if it had no notes.
    pub(crate) fn whole(session: &'a [Turn<'a>]) -> Self {
        Self {
            turns: session,
            session: without_idle(session).into(),
            notes: Notes::default(),
            noted_rules: Vec::new(),
            has_todos: true,
        }
    }

    /// The stretches in their order. A new one begins at each turn with a `new task` note.
    pub(crate) fn all(session: &'a [Turn<'a>], notes: &[Noted]) -> Vec<Self> {
        let new_tasks = notes.iter().filter(|noted| matches!(noted.note, Note::NewTask(_)));
        let noted_turns: HashSet<usize> = new_tasks.map(|noted| noted.turn).collect();
        let starts_task = |turn: &Turn| noted_turns.contains(&turn.number) && has_request(*turn);
        let runs: Vec<&[Turn]> = session.chunk_by(|_, next| !starts_task(next)).collect();
        let keeps_books = |turn: &Turn| turn.calls().any(|call| call.kind == CallKind::Bookkeeping);
        let with_todos = runs.iter().rposition(|turns| turns.iter().any(keeps_books));
        let with_todos = with_todos.unwrap_or(runs.len().saturating_sub(1));
        let session: Arc<[Turn]> = without_idle(session).into();
        let stretch = |(at, turns): (usize, &'a [Turn<'a>])| {
            let (notes, noted_rules) = Notes::check(turns, notes);
            Self { turns, session: Arc::clone(&session), notes, noted_rules, has_todos: at == with_todos }
        };
        runs.into_iter().enumerate().map(stretch).collect()
    }

    /// The title that a note gave its task. With one, it goes on with no earlier task.
    pub(crate) fn title(&self) -> Option<&str> {
        self.notes.title.as_deref()
    }
}
