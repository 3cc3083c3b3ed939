//! The log as its user sees and changes it.

use std::collections::{BTreeSet, HashMap};

use super::standing::{Logged, reverted_text};
use super::{Memory, named};
use crate::digest::Reach;
use crate::page::ITEM_CHARS;
use crate::store::Entry;
use crate::text::key;
use crate::{Decision, DecisionKind, Error, Origin, Result};

impl Memory<'_> {
    /// Adds an entry on the checked-out branch, and gives the id of the one that says it.
    pub(crate) fn decide(&mut self, kind: DecisionKind, text: &str) -> Result<String> {
        let subject = self.current(&self.head.clone())?;
        let mut entry = self.entry(kind, text, self.now, &subject, Origin::Recorded);
        if kind == DecisionKind::Reversal || key(&entry.text).is_empty() {
            return Err(Error::Other("there is no rule or decision to record in that".to_owned()));
        }
        if text.trim().chars().nth(ITEM_CHARS).is_some() {
            return Err(Error::Other(format!(
                "a rule or decision can have {ITEM_CHARS} characters at most; record it in parts"
            )));
        }
        // Recording a rule outright says that it stands.
        entry.reach = Reach::Explicit;
        match self.state(&subject.branch, vec![entry]).pop() {
            Some(Logged::New(id) | Logged::Repeat(id)) => Ok(id),
            _ => Err(Error::Other("the log did not take the entry".to_owned())),
        }
    }

    /// Reverts the entry whose id starts with `prefix`, and gives the reversal's id.
    pub(crate) fn revert(&mut self, prefix: &str, reason: Option<&str>) -> Result<String> {
        let all = self.decisions()?;
        let matches: Vec<&Decision> =
            all.iter().filter(|entry| !prefix.is_empty() && entry.id.starts_with(prefix)).collect();
        let problem = match matches[..] {
            [entry] if entry.in_force && entry.kind != DecisionKind::Reversal => {
                let horizons = self.horizons(&self.head.clone());
                let is_here =
                    self.log.entries().iter().any(|known| known.id == entry.id && self.sees(&horizons, known));
                let branch = if is_here { self.head.clone() } else { entry.branch.clone().unwrap_or_default() };
                let text =
                    reverted_text(&entry.text) + &reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
                let subject = self.current(&branch)?;
                return Ok(self.reverse(&entry.id, &text, &subject, Origin::Recorded));
            }
            [] => "is not in the log".to_owned(),
            [_] => "is not a rule or decision in force".to_owned(),
            _ => format!(
                "could be any of {}",
                matches.iter().map(|entry| entry.id.as_str()).collect::<Vec<_>>().join(", ")
            ),
        };
        Err(Error::Other(format!("the entry `{prefix}` {problem}")))
    }

    /// The whole log. An entry that the checked-out branch sees is judged from there, any other from its own branch.
    pub(crate) fn decisions(&mut self) -> Result<Vec<Decision>> {
        let branch_of = |entry: &Entry| self.ledger.branch_now(&entry.branch, entry.time).to_owned();
        let mut branches: BTreeSet<String> = self.log.entries().iter().map(branch_of).collect();
        branches.remove(&self.head);
        let mut in_force: HashMap<String, bool> = HashMap::new();
        for branch in [self.head.clone()].into_iter().chain(branches) {
            let (horizons, task) =
                (self.horizons(&branch), self.project.or_warn(self.current(&branch).map(|subject| subject.task)));
            let reversals = self.reversals(&horizons);
            let is_judged = |entry: &&Entry| {
                (branch == self.head && self.sees(&horizons, entry))
                    || self.ledger.branch_now(&entry.branch, entry.time) == branch
            };
            for entry in self.log.entries().iter().filter(is_judged) {
                let has_ended = entry.reach == Reach::Task && self.task_of_entry(entry) != task.as_deref();
                let holds =
                    entry.kind != DecisionKind::Reversal && !has_ended && !reversals.contains_key(entry.id.as_str());
                in_force.entry(entry.id.clone()).or_insert(holds);
            }
        }
        let public = |entry: &Entry| Decision {
            id: entry.id.clone(),
            kind: entry.kind,
            text: self.project.redactor.redact(&entry.text).into_string(),
            time: entry.time,
            branch: named(self.ledger.branch_now(&entry.branch, entry.time)),
            origin: entry.origin,
            session: entry.session.clone(),
            turn: entry.turn,
            in_force: in_force.get(&entry.id) == Some(&true),
            reverts: entry.reverts.clone(),
        };
        Ok(self.log.entries().iter().map(public).collect())
    }
}
