//! Which branch each turn of a session belongs to.

use std::collections::HashMap;
use std::path::Path;

use super::Memory;
use crate::digest::Turn;
use crate::project::branch_name;
use crate::{Checkout, Session, Timestamp};

impl Memory<'_> {
    pub(super) fn checkouts(&self, work_tree: &Path) -> Vec<Checkout> {
        let repository = self.project.repository.as_ref();
        repository.map(|repository| self.project.or_warn(repository.checkouts(work_tree))).unwrap_or_default()
    }

    /// The branch that was checked out when each turn ended, by today's name.
    pub(super) fn branches_of(&self, session: &Session, turns: &[Turn]) -> Vec<String> {
        let Some((work_tree, _)) = self.project.locate(session).filter(|_| self.project.repository.is_some()) else {
            return vec![self.head.clone(); turns.len()];
        };
        let checkouts = self.checkouts(&work_tree);
        let record = self.ledger.session(&session.key());
        let mut renamed: HashMap<String, Option<String>> = HashMap::new();
        let branch_of = |turn: &Turn| {
            let stored = record.filter(|record| turn.ended <= record.session.updated).and_then(|record| {
                record.branches.iter().rfind(|(from, _)| *from <= turn.ended).map(|(_, branch)| branch.clone())
            });
            let name = (recorded(turn).or(stored))
                .or_else(|| checked_out(&checkouts, turn.ended))
                .or(session.branch.clone().filter(|branch| !matches!(branch.as_str(), "" | "HEAD")))
                .unwrap_or_else(|| self.head.clone());
            let name = self.ledger.branch_now(&name, turn.ended).to_owned();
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

fn checked_out(checkouts: &[Checkout], time: Timestamp) -> Option<String> {
    let before = checkouts.iter().rfind(|checkout| checkout.time <= time).map(|checkout| &checkout.to);
    before.or(checkouts.first().map(|checkout| &checkout.from)).map(branch_name)
}
