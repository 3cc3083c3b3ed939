//! Counts and samples of tool calls.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::commands::{self, Step};
use super::stashes::calls_on_the_work;
use super::{Turn, verdict};
use crate::model::{Actor, Call, CallKind, Outcome};

const SAMPLES: usize = 6;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Sample {
    pub(crate) tool: String,
    pub(crate) subject: String,
    pub(crate) outcome: Outcome,
    pub(crate) by_user: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Activity {
    /// Calls by tool, the most used first.
    pub(crate) counts: Vec<(String, usize)>,
    /// The last calls that say something about the work, oldest first.
    pub(crate) samples: Vec<Sample>,
    pub(crate) last_check: Option<Check>,
}

/// A run of tests, a build or a linter.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Check {
    pub(crate) command: String,
    pub(crate) outcome: Outcome,
    /// Whether files were changed after it.
    pub(crate) edited_since: bool,
}

/// The last check among `calls`, which are newest first.
fn last_check<'a>(calls: impl Iterator<Item = &'a Call>) -> Option<Check> {
    let mut edited_since = false;
    for call in calls {
        if commands::is_check(call) {
            let (command, outcome) = (commands::shorten(&call.subject), verdict::true_outcome(call));
            return Some(Check { command, outcome, edited_since });
        }
        edited_since |= !call.changes_made().is_empty() || commands::edits_in_place(call);
    }
    None
}

/// One name for each sort of tool, whatever the client calls it.
fn tool_name(call: &Call) -> &str {
    match call.kind {
        CallKind::Shell => "Shell",
        CallKind::Edit => "Edit",
        CallKind::Read => "Read",
        CallKind::Search => "Search",
        CallKind::Web => "Web",
        CallKind::Agent => "Subagent",
        CallKind::Question => "Question",
        CallKind::Bookkeeping | CallKind::Other => &call.tool,
    }
}

/// The last call of each sort, given the newest first. Checks and the user's own commands are chosen before others.
fn samples<'a>(calls: impl Iterator<Item = &'a Call>) -> Vec<Sample> {
    let (mut sorts, mut later_steps) = (Vec::<(bool, &Call)>::new(), Vec::<Step>::new());
    for call in calls {
        let steps = if call.kind == CallKind::Shell { commands::steps(&call.subject) } else { Vec::new() };
        let is_repeat = match steps.is_empty() {
            true => sorts.iter().any(|(_, later)| later.tool == call.tool && later.actor == call.actor),
            false => steps.iter().all(|step| later_steps.iter().any(|later| later.makes_good(step))),
        };
        if !is_repeat {
            sorts.push((call.actor == Actor::User || steps.iter().any(Step::is_check), call));
            later_steps.extend(steps);
        }
    }
    let telling = (0..sorts.len()).filter(|&at| sorts[at].0).take(SAMPLES / 2);
    let mut chosen = BTreeSet::from_iter(telling);
    for at in 0..sorts.len().min(SAMPLES) {
        if chosen.len() < SAMPLES {
            chosen.insert(at);
        }
    }
    let sample = |call: &Call| Sample {
        tool: tool_name(call).to_owned(),
        subject: commands::shorten(&call.subject),
        outcome: verdict::true_outcome(call),
        by_user: call.actor == Actor::User,
    };
    chosen.into_iter().rev().map(|at| sample(sorts[at].1)).collect()
}

impl Activity {
    pub(super) fn of(turns: &[Turn]) -> Self {
        let calls = || turns.iter().flat_map(|turn| turn.calls()).filter(|call| call.kind != CallKind::Bookkeeping);
        let mut activity = Self::default();
        for call in calls() {
            activity.count(tool_name(call), 1);
        }

        let is_telling = |call: &&Call| match call.kind {
            CallKind::Shell => call.actor == Actor::User || !commands::only_looks(&call.subject),
            CallKind::Web | CallKind::Agent | CallKind::Other => !call.subject.is_empty(),
            _ => false,
        };
        let recent = calls().rev().take(500).filter(|call| call.actor != Actor::Subagent).filter(is_telling);
        activity.samples = samples(recent);
        let on_the_work = turns.iter().flat_map(calls_on_the_work).map(|(_, call)| call);
        activity.last_check = last_check(on_the_work.filter(|call| call.kind != CallKind::Bookkeeping).rev().take(200));
        activity.counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        activity
    }

    fn count(&mut self, tool: &str, calls: usize) {
        match self.counts.iter_mut().find(|(known, _)| known == tool) {
            Some((_, count)) => *count += calls,
            None => self.counts.push((tool.to_owned(), calls)),
        }
    }

    /// Adds that of a later span, which may have changed files.
    pub(crate) fn extend(&mut self, later: &Self, has_edits: bool) {
        if let Some(check) = &mut self.last_check {
            check.edited_since |= has_edits;
        }
        self.last_check = later.last_check.clone().or(self.last_check.take());
        for (tool, calls) in &later.counts {
            self.count(tool, *calls);
        }
        self.counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        self.samples.retain(|earlier| later.samples.iter().all(|sample| sample.subject != earlier.subject));
        self.samples.extend(later.samples.iter().cloned());
        self.samples.drain(..self.samples.len().saturating_sub(SAMPLES));
    }
}
