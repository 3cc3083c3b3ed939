//! Which branch each turn of a session belongs to.

use std::collections::HashMap;
use std::path::Path;

use super::{Memory, UNKNOWN_BRANCH};
use crate::digest::Turn;
use crate::project::branch_name;
use crate::session::is_branch_name;
use crate::{CallKind, Checkout, EventKind, Session};

impl Memory<'_> {
    pub(super) fn checkouts(&self, work_tree: &Path) -> Vec<Checkout> {
        let repository = self.project.repository.as_ref();
        repository.map(|repository| self.project.or_warn(repository.checkouts(work_tree))).unwrap_or_default()
    }

    /// The branch that was checked out when each turn ended, by today's name.
    pub(super) fn branches_of(&self, session: &Session, turns: &[Turn]) -> Vec<String> {
        let Some(((work_tree, _), repository)) = self.project.locate(session).zip(self.project.repository.as_ref())
        else {
            return vec![self.head.clone(); turns.len()];
        };
        let checkouts = self.checkouts(&work_tree);
        let record = self.ledger.session(&session.key());
        // Some clients record only the branch that a session began on.
        let last_known = record.and_then(|record| record.branches.last()).map(|(_, branch)| branch.clone());
        // While git cannot be read, a guess must not be stored as a turn's branch.
        let otherwise = (self.head == UNKNOWN_BRANCH)
            .then(|| self.head.clone())
            .or(last_known)
            .or(session.branch.clone().filter(|branch| is_branch_name(branch)))
            .or_else(|| repository.head_of(&work_tree).ok()?.as_ref().map(branch_name))
            .unwrap_or_else(|| self.head.clone());
        let mut renamed: HashMap<String, Option<String>> = HashMap::new();
        let branch_of = |turn: &Turn| {
            let stored = record.filter(|record| turn.ended <= record.session.updated).and_then(|record| {
                record.branches.iter().rfind(|(from, _)| *from <= turn.ended).map(|(_, branch)| branch.clone())
            });
            let name = recorded(turn).or(stored).or_else(|| checked_out(&checkouts, turn));
            let name = self.ledger.branch_now(name.as_ref().unwrap_or(&otherwise), turn.ended).to_owned();
            let today = renamed.entry(name.clone()).or_insert_with(|| self.history(&name).renamed_to);
            today.clone().unwrap_or(name)
        };
        turns.iter().map(branch_of).collect()
    }
}

fn recorded(turn: &Turn) -> Option<String> {
    let last = turn.events.iter().rfind(|event| event.time.is_none_or(|time| time <= turn.ended))?;
    last.branch.as_deref().map(str::to_owned)
}

fn checked_out(checkouts: &[Checkout], turn: &Turn) -> Option<String> {
    let before = checkouts.iter().rfind(|checkout| came_before_end(checkout, turn)).map(|checkout| &checkout.to);
    before.or(checkouts.first().map(|checkout| &checkout.from)).map(branch_name)
}

/// A switch that is known only to the second in which a turn ended is the turn's own doing, or else it waited for the
/// turn: it came after one that was already running, and before one that began in that second.
fn came_before_end(checkout: &Checkout, turn: &Turn) -> bool {
    let is_unclear = checkout.time.millis() == turn.ended.millis() / 1000 * 1000;
    if is_unclear { turn.began >= checkout.time || switches(turn) } else { checkout.time <= turn.ended }
}

fn switches(turn: &Turn) -> bool {
    turn.events.iter().any(|event| {
        let EventKind::Call(call) = &event.kind else { return false };
        let mut words = call.subject.split_whitespace();
        call.kind == CallKind::Shell && words.any(|word| matches!(word, "checkout" | "switch"))
    })
}
