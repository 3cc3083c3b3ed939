//! Finds the turns at which a session leaves one task for another.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::ending::{Progress, progress};
use super::notes::{Noted, has_request};
use super::requests::{opening_words, sets_task};
use super::turn::Turn;
use crate::language::{Note, after_turning, goes_back, only_asks, shared_topics};
use crate::model::EventKind;
use crate::text::clip;

/// This much of a request or a plan says what it is about.
const SUBJECT_CHARS: usize = 400;
/// The talk that led to a plan is looked for in this many turns before it.
const PLANNING_TURNS: usize = 20;

/// Where a run of turns on one task starts.
#[derive(Debug, PartialEq)]
pub(super) struct Boundary {
    /// The position of its first turn.
    pub(super) at: usize,
    pub(super) kind: BoundaryKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum BoundaryKind {
    /// The session starts here, and may go on with another session's task.
    Opening,
    /// The user or a model has pointed to the turn, so its request is the goal.
    Pointed,
    /// The user's words or a plan start a task.
    Found,
    /// The user goes back to the task that the boundary with this position started.
    Return(usize),
}

/// The boundaries in their order. The first is at the first turn.
///
/// Each of the `given` runs of turns is one task, since the user said so. Where they overlap, the later one counts.
pub(super) fn boundaries(session: &[Turn], notes: &[Noted], given: &[RangeInclusive<usize>]) -> Vec<Boundary> {
    let new_tasks = notes.iter().filter(|noted| matches!(noted.note, Note::NewTask(_)));
    let noted: HashSet<usize> = new_tasks.map(|noted| noted.turn).collect();
    let mut found: Vec<Boundary> = Vec::new();
    for (at, turn) in session.iter().enumerate() {
        let here = |kind| Some(Boundary { at, kind });
        let boundary = match given.iter().rfind(|turns| turns.contains(&turn.number)) {
            Some(turns) if *turns.start() == turn.number => here(BoundaryKind::Pointed),
            Some(_) => None,
            None if noted.contains(&turn.number) && has_request(*turn) => {
                here(returned_to(session, &found, *turn).unwrap_or(BoundaryKind::Pointed))
            }
            None if turns_away(*turn) => here(BoundaryKind::Found),
            None => returned_to(session, &found, *turn).and_then(here).or_else(|| {
                let start = planned_start(session, found.last()?.at, at)?;
                let is_settled = given.iter().any(|turns| turns.contains(&session[start].number));
                Some(Boundary { at: if is_settled { at } else { start }, kind: BoundaryKind::Found })
            }),
        };
        found.extend(boundary.or_else(|| here(BoundaryKind::Opening).filter(|_| at == 0)));
    }
    found
}

/// Whether the user plainly turns to another task. A question that leads to no edit is only an aside.
fn turns_away(turn: Turn) -> bool {
    opening_words(turn).and_then(after_turning).is_some_and(|rest| turn.has_edits() || !only_asks(rest))
}

/// What the run of turns that starts at `start` is about: its first plan or request.
fn subject(session: &[Turn], start: usize) -> String {
    let of_turn = |turn: &Turn<'_>| {
        let words = opening_words(*turn).filter(|_| sets_task(*turn));
        words.or_else(|| plan_in(*turn)).map(|text| clip(text, SUBJECT_CHARS).into_owned())
    };
    session[start..].iter().take(PLANNING_TURNS).find_map(of_turn).unwrap_or_default()
}

/// The earlier task that the user says to go back to, if the words fit it better than the present one.
fn returned_to(session: &[Turn], found: &[Boundary], turn: Turn) -> Option<BoundaryKind> {
    let words = opening_words(turn).filter(|words| found.len() > 1 && goes_back(words))?;
    let words = clip(words, SUBJECT_CHARS);
    let origin = |at: usize| if let BoundaryKind::Return(origin) = found[at].kind { origin } else { at };
    let fit = |at: &usize| shared_topics(&words, &subject(session, found[*at].at));
    let recent = found.len().saturating_sub(PLANNING_TURNS)..found.len();
    // Of equals the last counts, and that is the present task.
    let best = recent.map(origin).max_by_key(fit)?;
    (best != origin(found.len() - 1)).then_some(BoundaryKind::Return(best))
}

fn plan_in<'a>(turn: Turn<'a>) -> Option<&'a str> {
    turn.events.iter().find_map(|event| match &event.kind {
        EventKind::Plan(plan) => Some(plan.as_str()),
        _ => None,
    })
}

/// Where the task starts whose plan is approved in the turn at `at`. `None` if there is no plan, or it is one for the task
/// that started at `start`: nothing has been changed for that yet, or the plan has the same subject.
fn planned_start(session: &[Turn], start: usize, at: usize) -> Option<usize> {
    let plan = clip(plan_in(session[at])?, SUBJECT_CHARS);
    let worked = start + session[start..at].iter().rposition(|turn| turn.has_edits())?;
    let title = plan.lines().find(|line| !line.trim().is_empty())?;
    let earlier = subject(session, start);
    let earlier = earlier.lines().next().unwrap_or_default();
    if progress(session[worked]) != Progress::Answered || shared_topics(title, earlier) >= 2 {
        return None;
    }
    let asks_for_it = |at: &usize| {
        opening_words(session[*at]).is_some_and(|words| shared_topics(&clip(words, SUBJECT_CHARS), &plan) >= 2)
    };
    Some(((worked + 1).max(at.saturating_sub(PLANNING_TURNS))..at).find(asks_for_it).unwrap_or(at))
}
