//! Finds the turns at which a session leaves one task for another.
//!
//! A split ends the rules of the task before it, so where the signs disagree there is none.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::commits::is_commit;
use super::ending::{Progress, progress};
use super::notes::{Noted, has_request};
use super::outcomes::outcome;
use super::requests::{opening_words, sets_task};
use super::turn::Turn;
use crate::language::{
    Bearing, Note, Turning, closing_questions, goes_on, gone_back_to, is_aside, shared_topics, topics,
};
use crate::model::EventKind;
use crate::text::clip;

/// This much of a request or a plan says what it is about.
const SUBJECT_CHARS: usize = 600;
/// A task's subject is in its first so many turns, and the talk that led to a plan in as many before it.
const TALK_TURNS: usize = 20;
/// The user can go back to one of this many of the last tasks.
const RECENT_TASKS: usize = 20;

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
    /// The user's plain words start a task.
    Said,
    /// The talk about a newly approved plan starts here.
    Planned,
    /// The user goes back to the task that the boundary with this position started.
    Return(usize),
}

/// The boundaries in their order. The first is at the first turn.
///
/// Each of the `given` runs of turns is one task, since the user said so. Where they overlap, the later one counts.
pub(super) fn boundaries(session: &[Turn], notes: &[Noted], given: &[RangeInclusive<usize>]) -> Vec<Boundary> {
    let new_tasks = notes.iter().filter(|noted| matches!(noted.note, Note::NewTask(_)));
    let noted: HashSet<usize> = new_tasks.map(|noted| noted.turn).collect();
    let mut search = Search { session, found: Vec::new(), settled: 0, worked: None };
    for (at, turn) in session.iter().enumerate() {
        let boundary = match given.iter().rfind(|turns| turns.contains(&turn.number)) {
            Some(turns) => {
                search.settled = at + 1;
                (*turns.start() == turn.number).then_some(Boundary { at, kind: BoundaryKind::Pointed })
            }
            None if noted.contains(&turn.number) && has_request(*turn) => {
                search.returned(at).or_else(|| Some(search.noted(at)))
            }
            None => search
                .said(at)
                .or_else(|| search.returned(at))
                .or_else(|| search.cleared(at))
                .or_else(|| search.planned(at)),
        };
        if let Some(boundary) = boundary.or((at == 0).then_some(Boundary { at, kind: BoundaryKind::Opening })) {
            (search.settled, search.worked) = (search.settled.max(boundary.at + 1), None);
            search.found.push(boundary);
        }
        if turn.has_edits() {
            (search.settled, search.worked) = (at + 1, Some(at));
        }
    }
    search.found
}

struct Search<'a> {
    session: &'a [Turn<'a>],
    found: Vec<Boundary>,
    /// The turns before this position stay with their task: they started it, changed files for it, or were given to it.
    settled: usize,
    /// The present task's last turn with edits.
    worked: Option<usize>,
}

impl Search<'_> {
    /// What the run of turns that starts at `start` is about: its first request or plan.
    fn subject(&self, start: usize) -> String {
        let of_turn = |turn: &Turn<'_>| {
            let words = opening_words(*turn).filter(|_| sets_task(*turn));
            words.or_else(|| plan_in(*turn)).map(|text| clip(text, SUBJECT_CHARS).into_owned())
        };
        self.session[start..].iter().take(TALK_TURNS).find_map(of_turn).unwrap_or_default()
    }

    fn present_subject(&self) -> String {
        self.found.last().map(|last| self.subject(last.at)).unwrap_or_default()
    }

    /// The turns from the earliest at which a new task may have begun, up to `at`.
    fn talk_before(&self, at: usize) -> std::ops::Range<usize> {
        self.settled.max(at.saturating_sub(TALK_TURNS)).min(at)..at
    }

    /// The turn with the request that the one at `at` only goes on with, as an answer or a go-ahead does.
    fn request_behind(&self, at: usize) -> usize {
        let leaves_off = |turn: Turn| {
            progress(turn) != Progress::Answered
                || turn.replies().next_back().is_some_and(|it| !closing_questions(&it).is_empty())
        };
        let leads_on = |before: &usize| {
            let turn = self.session[*before];
            !turn.calls().any(is_commit) && (leaves_off(turn) || !sets_task(self.session[before + 1]))
        };
        let led = self.talk_before(at).rev().take_while(leads_on);
        led.filter(|&before| sets_task(self.session[before])).last().unwrap_or(at)
    }

    /// A note may come only once the user has said yes.
    fn noted(&self, at: usize) -> Boundary {
        let at = if sets_task(self.session[at]) { at } else { self.request_behind(at) };
        Boundary { at, kind: BoundaryKind::Pointed }
    }

    /// The task that the user's words plainly start.
    fn said(&self, at: usize) -> Option<Boundary> {
        let turn = self.session[at];
        let (turning, rest) = Turning::in_text(opening_words(turn)?)?;
        let rest = clip(rest, SUBJECT_CHARS);
        let is_other_work =
            || (turn.has_edits() || !is_aside(&rest)) && shared_topics(&rest, &self.present_subject()) < 2;
        let is_new = match turning {
            Turning::Task => true,
            Turning::Subject => is_other_work(),
            Turning::Step => {
                let before = self.session[..at].last().filter(|before| progress(**before) == Progress::Answered)?;
                let told = [self.present_subject(), outcome(*before)?].join(" ");
                is_other_work() && topics(&rest).len() >= 2 && shared_topics(&rest, &told) == 0
            }
        };
        is_new.then_some(Boundary { at, kind: BoundaryKind::Said })
    }

    /// After a clear the user starts anew, as in a new session, unless their words go on with the task.
    fn cleared(&self, at: usize) -> Option<Boundary> {
        let turn = self.session[at];
        let follows_clear = matches!(&turn.events.first()?.kind, EventKind::Prompt(prompt) if prompt.follows_clear);
        let words = clip(opening_words(turn).filter(|_| follows_clear && at > 0)?, SUBJECT_CHARS);
        let is_new = !goes_on(&words) && shared_topics(&words, &self.present_subject()) < 2;
        is_new.then_some(Boundary { at, kind: BoundaryKind::Said })
    }

    /// The earlier task that the user says to go back to, if the words fit it better than the present one.
    fn returned(&self, at: usize) -> Option<Boundary> {
        let found = &self.found;
        let named = opening_words(self.session[at]).filter(|_| found.len() > 1).and_then(gone_back_to)?;
        let origin = |place: usize| if let BoundaryKind::Return(origin) = found[place].kind { origin } else { place };
        let fit = |place: &usize| shared_topics(named, &self.subject(found[*place].at));
        // Of equals the last counts, and that is the present task.
        let best = (found.len().saturating_sub(RECENT_TASKS)..found.len()).map(origin).max_by_key(fit)?;
        (best != origin(found.len() - 1)).then_some(Boundary { at, kind: BoundaryKind::Return(best) })
    }

    /// The task whose plan is approved in the turn at `at`, unless that is a plan for the present one.
    fn planned(&self, at: usize) -> Option<Boundary> {
        let worked = self.worked?;
        let plan = clip(plan_in(self.session[at])?, SUBJECT_CHARS);
        let asks_for_it = |at: &usize| {
            opening_words(self.session[*at]).is_some_and(|words| shared_topics(&clip(words, SUBJECT_CHARS), &plan) >= 2)
        };
        let start = self.talk_before(at).find(asks_for_it).unwrap_or_else(|| self.request_behind(at));

        let subject = topics(self.present_subject().lines().next().unwrap_or_default());
        let in_title = topics(plan.lines().next().unwrap_or_default()).intersection(&subject).count();
        let in_plan = topics(&plan).intersection(&subject).count();
        let has_same_subject = in_title >= 2 || (in_plan >= 2 && 2 * in_plan >= subject.len().min(8));
        let objects =
            start == worked + 1 && opening_words(self.session[start]).is_some_and(Bearing::leans_on_last_turn);
        let is_same_task = has_same_subject || objects || progress(self.session[worked]) != Progress::Answered;
        (!is_same_task).then_some(Boundary { at: start, kind: BoundaryKind::Planned })
    }
}

fn plan_in<'a>(turn: Turn<'a>) -> Option<&'a str> {
    turn.events.iter().find_map(|event| match &event.kind {
        EventKind::Plan(plan) => Some(plan.as_str()),
        _ => None,
    })
}
