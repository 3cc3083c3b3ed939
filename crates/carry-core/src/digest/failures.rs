//! Calls that went wrong and were not made good later.

use std::cell::LazyCell;
use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::commands::{self, Step};
use super::stashes::calls_on_the_work;
use super::verdict::{error_line, shows_ci_at_work, true_outcome};
use super::{Dated, Digest, Progress, Turn};
use crate::model::{Actor, Call, CallKind, Outcome, Timestamp};

/// Only this many of the last calls are looked at. Older ones have lost their output anyway.
const CALLS: usize = 3_000;
/// A failure that is no check, no missing program and no refusal is stale after this many turns.
const RECENT_TURNS: usize = 5;
const KEPT: usize = 20;
/// This many of the last commands that worked are kept.
const PASSES: usize = 60;
/// A shorter error line, such as "1 failed", may be that of different faults.
const DISTINCT_ERROR: usize = 40;
/// The exit code of a shell that cannot find the program.
const NOT_FOUND: i32 = 127;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Failure {
    pub(crate) kind: CallKind,
    pub(crate) tool: String,
    pub(crate) subject: String,
    pub(crate) outcome: Outcome,
    /// The line of output that best names the cause.
    pub(crate) error: String,
    /// Whether files were changed after it, so that it may no longer fail.
    pub(crate) edited_since: bool,
    /// `None` in a digest of format 1.
    #[serde(default)]
    pub(crate) time: Option<Timestamp>,
}

impl Failure {
    /// Whether a test, a build or a linter found a fault.
    pub(crate) fn is_check(&self) -> bool {
        let has_run = matches!(self.outcome, Outcome::Failed(code) if code != Some(NOT_FOUND));
        has_run && self.kind == CallKind::Shell && commands::steps(&self.subject).iter().any(Step::is_check)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Failures {
    pub(crate) open: Vec<Failure>,
    /// The last commands that worked, which may make good an earlier session's failures.
    passed: Vec<Dated>,
}

/// A failure, with the steps of it that have not passed since.
struct Open<'a> {
    call: &'a Call,
    turn: usize,
    time: Timestamp,
    steps: Vec<Step>,
    lasting: bool,
    edited_since: bool,
}

impl Failures {
    pub(super) fn of(turns: &[Turn]) -> Self {
        let calls = turns.iter().flat_map(|turn| {
            let is_over = super::ending::progress(*turn) == Progress::Answered;
            calls_on_the_work(turn).into_iter().map(move |(time, call)| (turn.number, time, is_over, call))
        });
        let mut calls: Vec<_> = calls.rev().take(CALLS).collect();
        calls.reverse();

        let (mut open, mut passed) = (Vec::<Open>::new(), Vec::new());
        for (turn, time, is_over, call) in calls {
            let steps = if call.kind == CallKind::Shell { commands::steps(&call.subject) } else { Vec::new() };
            if !call.changes_made().is_empty() || commands::edits_in_place(call) {
                for failure in &mut open {
                    failure.edited_since = true;
                }
            }
            match true_outcome(call) {
                // A check that is still running has shown nothing yet.
                Outcome::Running if steps.iter().any(Step::is_check) => {}
                Outcome::Succeeded | Outcome::Running => {
                    open.retain_mut(|failure| !failure.is_made_good(call, &steps));
                    if !steps.is_empty() {
                        passed.push((&call.subject, time));
                    }
                }
                // No result is recorded, but the assistant went on to finish the turn, so this run counts as passed.
                Outcome::Unknown if is_over => open.retain_mut(|failure| !failure.is_made_good(call, &steps)),
                outcome @ (Outcome::Failed(_) | Outcome::Rejected) if is_worth_telling(call, &steps) => {
                    // The newer failure of the same thing stands for both.
                    open.retain_mut(|failure| {
                        failure.call.outcome == Outcome::Rejected || !failure.is_made_good(call, &steps)
                    });
                    let is_missing = outcome == Outcome::Failed(Some(NOT_FOUND)) && call.output().contains("not found");
                    let lasting = is_missing || steps.iter().any(Step::is_check);
                    let steps = commands::suspects(steps);
                    open.push(Open { call, turn, time, steps, lasting, edited_since: false });
                }
                _ => {}
            }
        }
        let recent = turns.iter().rev().take(RECENT_TURNS).next_back().map_or(0, |turn| turn.number);
        open.retain(|failure| failure.lasting || failure.turn >= recent);
        open.drain(..open.len().saturating_sub(KEPT));
        let passed = passed[passed.len().saturating_sub(PASSES)..].iter();
        let passed = passed.map(|(command, time)| Dated::new(commands::shorten(command), *time)).collect();
        Self { open: open.iter().map(Open::failure).collect(), passed }
    }

    /// The failures of a task's `digests` that no other of them has made good or repeated since, oldest first.
    pub(crate) fn across(digests: &[&Digest]) -> Vec<Failure> {
        // Of two things at one time, the one in the later digest came later.
        let moment = |at: usize, time: Option<Timestamp>| (time.unwrap_or(digests[at].ended), at);
        let runs = LazyCell::new(|| {
            let of_digest = |(at, digest): (usize, &&Digest)| {
                let Self { open, passed } = &digest.failures;
                let runs = passed.iter().map(|run| (&run.text, run.time));
                let runs = runs.chain(open.iter().map(|failure| (&failure.subject, failure.time)));
                Vec::from_iter(runs.map(|(command, time)| (moment(at, time), commands::steps(command))))
            };
            Vec::from_iter(digests.iter().enumerate().flat_map(of_digest))
        });
        let mut standing = Vec::new();
        for (at, digest) in digests.iter().enumerate() {
            for failure in &digest.failures.open {
                let failed = moment(at, failure.time);
                let others =
                    (0..digests.len()).filter(|&other| other != at && moment(other, digests[other].acted) > failed);
                let mut edited = others.flat_map(|other| &digests[other].files.0).peekable();
                let edited_since = failure.edited_since || edited.peek().is_some();
                let is_rerun = |step: &Step| {
                    let mut later = runs.iter().filter(|(run, _)| run.1 != at && *run > failed);
                    later.any(|(_, steps)| steps.iter().any(|later| later.makes_good(step)))
                };
                let is_over = match failure.kind {
                    _ if digests.len() == 1 => false,
                    CallKind::Shell if failure.outcome != Outcome::Rejected => {
                        commands::suspects(commands::steps(&failure.subject)).iter().all(is_rerun)
                    }
                    _ => edited.any(|file| file.path == failure.subject),
                };
                standing.extend((!is_over).then(|| (failed, Failure { edited_since, ..failure.clone() })));
            }
        }
        standing.sort_by_key(|(failed, _)| *failed);
        // One cause need not be told for each command that met it.
        let mut errors = HashSet::new();
        standing.reverse();
        standing.retain(|(_, failure)| failure.error.len() < DISTINCT_ERROR || errors.insert(failure.error.clone()));
        standing.reverse();
        standing.drain(..standing.len().saturating_sub(KEPT));
        standing.into_iter().map(|(_, failure)| failure).collect()
    }
}

impl Open<'_> {
    fn is_made_good(&mut self, later: &Call, steps: &[Step]) -> bool {
        match self.call.kind {
            CallKind::Shell if self.call.outcome == Outcome::Rejected => {
                later.subject == self.call.subject
                    || (!self.steps.is_empty()
                        && self.steps.iter().all(|refused| steps.iter().any(|step| step.repeats(refused))))
            }
            CallKind::Shell => {
                self.steps.retain(|failed| !steps.iter().any(|step| step.makes_good(failed)));
                self.steps.is_empty()
            }
            // A failed patch may not name its file; any later edit is then the retry.
            CallKind::Edit if self.call.changes.is_empty() && self.call.subject.is_empty() => {
                later.kind == CallKind::Edit
            }
            CallKind::Edit => {
                let edits = |path: &String| later.changes.iter().any(|change| change.path == *path);
                (later.kind == CallKind::Edit && later.subject == self.call.subject)
                    || self.call.changes.iter().any(|change| edits(&change.path))
            }
            CallKind::Read => later.subject == self.call.subject,
            _ => later.tool == self.call.tool,
        }
    }

    fn failure(&self) -> Failure {
        let call = self.call;
        let file = call.changes.first().filter(|_| call.kind == CallKind::Edit).map(|change| change.path.clone());
        Failure {
            kind: call.kind,
            tool: call.tool.clone(),
            subject: file.unwrap_or_else(|| commands::shorten(&call.subject)),
            outcome: true_outcome(call),
            error: if call.outcome == Outcome::Rejected { String::new() } else { error_line(call.output()) },
            edited_since: self.edited_since,
            time: Some(self.time),
        }
    }
}

fn is_worth_telling(call: &Call, steps: &[Step]) -> bool {
    call.actor != Actor::Subagent
        && match call.kind {
            // The user's no holds for a mere look too.
            CallKind::Shell | CallKind::Read if call.outcome == Outcome::Rejected => true,
            CallKind::Shell => {
                let found_nothing = call.outcome == Outcome::Failed(Some(1)) && call.output().trim().is_empty();
                !(steps.is_empty()
                    || (found_nothing && commands::ends_in_search(&call.subject))
                    || shows_ci_at_work(call))
            }
            CallKind::Edit | CallKind::Other => true,
            CallKind::Web | CallKind::Agent => call.outcome == Outcome::Rejected,
            _ => false,
        }
}
