//! Splits a session into the tasks that it worked on.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::boundaries::{BoundaryKind, boundaries};
use super::notes::{Noted, NotedRule, Notes};
use super::requests::opening_words;
use super::todos::writes_todos;
use super::turn::{Turn, without_idle};
use crate::model::{Call, CallKind};

/// The turns in a row that a session spent on one task, on whichever branches.
pub(crate) struct Stretch<'a> {
    pub(crate) turns: &'a [Turn<'a>],
    /// All turns of the session in which something happened.
    pub(super) session: Arc<[Turn<'a>]>,
    pub(super) start: BoundaryKind,
    pub(super) notes: Notes,
    pub(super) noted_rules: Vec<NotedRule>,
    /// Whether the session's todo list was last written here.
    pub(super) has_todos: bool,
}

impl<'a> Stretch<'a> {
    /// A whole session, as if it had one task and no notes.
    pub(crate) fn whole(session: &'a [Turn<'a>]) -> Self {
        Self {
            turns: session,
            session: without_idle(session).into(),
            start: BoundaryKind::Opening,
            notes: Notes::default(),
            noted_rules: Vec::new(),
            has_todos: true,
        }
    }

    /// The stretches in their order. `notes` are in the order of their turns. `given` are the numbers of the turns that
    /// the user has declared to be one task.
    pub(crate) fn all(session: &'a [Turn<'a>], notes: &[Noted], given: &[RangeInclusive<usize>]) -> Vec<Self> {
        let starts = boundaries(session, notes, given);
        let ends = starts.iter().skip(1).map(|next| next.at).chain([session.len()]);
        let runs: Vec<&[Turn]> = starts.iter().zip(ends).map(|(start, end)| &session[start.at..end]).collect();
        let last_with = |test: fn(&Call) -> bool| {
            runs.iter().rposition(|turns| turns.iter().rev().any(|turn| turn.calls().any(test)))
        };
        let with_todos = last_with(writes_todos).or_else(|| last_with(|call| call.kind == CallKind::Bookkeeping));
        let with_todos = with_todos.unwrap_or(runs.len().saturating_sub(1));
        let session: Arc<[Turn]> = without_idle(session).into();
        let stretch = |(at, turns): (usize, &'a [Turn<'a>])| {
            let (first, last) = (turns[0].number, turns[turns.len() - 1].number);
            let own = &notes[notes.partition_point(|it| it.turn < first)..notes.partition_point(|it| it.turn <= last)];
            let (notes, noted_rules) = Notes::check(turns, own, starts[at].kind == BoundaryKind::Pointed);
            let (session, start) = (Arc::clone(&session), starts[at].kind);
            Self { turns, session, start, notes, noted_rules, has_todos: at == with_todos }
        };
        runs.into_iter().enumerate().map(stretch).collect()
    }

    /// The position of the earlier stretch whose task it goes back to.
    pub(crate) fn returns_to(&self) -> Option<usize> {
        if let BoundaryKind::Return(earlier) = self.start { Some(earlier) } else { None }
    }

    /// What the user typed to start it.
    pub(crate) fn opening_words(&self) -> &str {
        self.turns.first().and_then(|turn| opening_words(*turn)).unwrap_or_default()
    }
}
