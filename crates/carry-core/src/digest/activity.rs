//! Counts and samples of tool calls.

use serde::{Deserialize, Serialize};

use super::{Turn, commands, failures};
use crate::{Actor, Call, CallKind, Outcome};

const SAMPLES: usize = 8;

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

impl Activity {
    pub(super) fn of(turns: &[Turn]) -> Self {
        let calls = || turns.iter().flat_map(|turn| turn.calls()).filter(|call| call.kind != CallKind::Bookkeeping);
        let mut activity = Self::default();
        calls().for_each(|call| activity.count(tool_name(call), 1));

        let is_telling = |call: &&Call| match call.kind {
            CallKind::Shell => call.actor == Actor::User || !commands::only_looks(&call.subject),
            CallKind::Web | CallKind::Agent | CallKind::Other => !call.subject.is_empty(),
            _ => false,
        };
        for call in calls().rev().take(500).filter(|call| call.actor != Actor::Subagent).filter(is_telling) {
            let subject = commands::shorten(&call.subject);
            if activity.samples.len() < SAMPLES && activity.samples.iter().all(|later| later.subject != subject) {
                let (tool, by_user) = (tool_name(call).to_owned(), call.actor == Actor::User);
                activity.samples.insert(0, Sample { tool, subject, outcome: failures::true_outcome(call), by_user });
            }
        }
        activity.counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        activity
    }

    fn count(&mut self, tool: &str, calls: usize) {
        match self.counts.iter_mut().find(|(known, _)| known == tool) {
            Some((_, count)) => *count += calls,
            None => self.counts.push((tool.to_owned(), calls)),
        }
    }

    pub(crate) fn extend(&mut self, later: &Self) {
        later.counts.iter().for_each(|(tool, calls)| self.count(tool, *calls));
        self.counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        self.samples.retain(|earlier| later.samples.iter().all(|sample| sample.subject != earlier.subject));
        self.samples.extend(later.samples.iter().cloned());
        self.samples.drain(..self.samples.len().saturating_sub(SAMPLES));
    }
}
