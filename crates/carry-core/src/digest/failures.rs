//! Calls that went wrong and were not made good later.

use serde::{Deserialize, Serialize};

use super::commands::{self, Step};
use super::verdict::{error_line, true_outcome};
use super::{Progress, Turn, files};
use crate::model::{Actor, Call, CallKind, Outcome};

/// Only this many of the last calls are looked at. Older ones have lost their output anyway.
const CALLS: usize = 3_000;
/// A failure that is no check, no missing program and no refusal is stale after this many turns.
const RECENT_TURNS: usize = 5;
const KEPT: usize = 20;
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
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Failures {
    pub(crate) open: Vec<Failure>,
    /// The last commands that worked, which may make good an earlier session's failures.
    passed: Vec<String>,
}

/// A failure, with the steps of it that have not passed since.
struct Open<'a> {
    call: &'a Call,
    turn: usize,
    steps: Vec<Step>,
    lasting: bool,
    edited_since: bool,
}

impl Failures {
    pub(super) fn of(turns: &[Turn]) -> Self {
        let calls = turns.iter().flat_map(|turn| {
            let is_over = super::ending::progress(*turn) == Progress::Answered;
            turn.calls().map(move |call| (turn.number, is_over, call))
        });
        let mut calls: Vec<_> = calls.rev().take(CALLS).collect();
        calls.reverse();

        let (mut open, mut passed) = (Vec::<Open>::new(), Vec::new());
        for (turn, is_over, call) in calls {
            let steps = if call.kind == CallKind::Shell { commands::steps(&call.subject) } else { Vec::new() };
            if !call.changes_made().is_empty() {
                for failure in &mut open {
                    failure.edited_since = true;
                }
            }
            match true_outcome(call) {
                Outcome::Succeeded | Outcome::Running => {
                    open.retain_mut(|failure| !failure.is_made_good(call, &steps));
                    if !steps.is_empty() {
                        passed.push(commands::shorten(&call.subject));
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
                    open.push(Open { call, turn, steps, lasting, edited_since: false });
                }
                _ => {}
            }
        }
        let recent = turns.iter().rev().take(RECENT_TURNS).next_back().map_or(0, |turn| turn.number);
        open.retain(|failure| failure.lasting || failure.turn >= recent);
        open.drain(..open.len().saturating_sub(KEPT));
        let mut failures = Self { open: open.iter().map(Open::failure).collect(), passed };
        failures.bound();
        failures
    }

    fn bound(&mut self) {
        self.open.drain(..self.open.len().saturating_sub(KEPT));
        self.passed.dedup();
        self.passed.drain(..self.passed.len().saturating_sub(60));
    }

    /// Adds a later session's failures, and drops those that it made good. `edited` are the files that it changed.
    pub(crate) fn extend(&mut self, later: &Self, edited: &files::Files) {
        let rerun = later.passed.iter().chain(later.open.iter().map(|failure| &failure.subject));
        let rerun: Vec<Step> = rerun.flat_map(|command| commands::steps(command)).collect();
        self.open.retain_mut(|failure| {
            failure.edited_since |= !edited.0.is_empty();
            match failure.kind {
                CallKind::Shell if failure.outcome != Outcome::Rejected => {
                    !commands::suspects(commands::steps(&failure.subject))
                        .iter()
                        .all(|step| rerun.iter().any(|later| later.makes_good(step)))
                }
                _ => edited.0.iter().all(|file| file.path != failure.subject),
            }
        });
        self.open.extend(later.open.iter().cloned());
        self.bound();
    }
}

impl Open<'_> {
    fn is_made_good(&mut self, later: &Call, steps: &[Step]) -> bool {
        match self.call.kind {
            CallKind::Shell if self.call.outcome == Outcome::Rejected => later.subject == self.call.subject,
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
        }
    }
}

fn is_worth_telling(call: &Call, steps: &[Step]) -> bool {
    call.actor != Actor::Subagent
        && match call.kind {
            CallKind::Shell => !steps.is_empty(),
            CallKind::Edit | CallKind::Other => true,
            CallKind::Web | CallKind::Agent => call.outcome == Outcome::Rejected,
            _ => false,
        }
}
