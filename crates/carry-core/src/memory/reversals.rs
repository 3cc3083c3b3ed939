//! Takes rules out of force when the user's later words take them back.

use std::cell::OnceCell;

use super::Memory;
use super::standing::reverted_text;
use crate::digest::{Reach, Rule, TakeBack};
use crate::store::Entry;
use crate::{DecisionKind, Origin, SessionKey};

/// A rule in force.
pub(super) struct InForce {
    entry: Entry,
    read: OnceCell<Rule>,
}

impl InForce {
    pub(super) fn of(entry: &Entry) -> Option<Self> {
        (entry.kind == DecisionKind::Rule).then(|| Self { entry: entry.clone(), read: OnceCell::new() })
    }
}

impl Memory<'_> {
    /// Logs a reversal of each of `rules` that `said` takes back, and moves those out.
    pub(super) fn take_back(&mut self, said: &Entry, rules: &mut Vec<InForce>) -> Vec<Entry> {
        let is_users = matches!(said.origin, Origin::User | Origin::Recorded | Origin::Edited);
        if rules.is_empty() || !is_users || said.kind == DecisionKind::Decision {
            return Vec::new();
        }
        let waits = rules.iter().any(|rule| rule.entry.reach == Reach::Task);
        let Some(take_back) = TakeBack::of(&said.text, waits) else { return Vec::new() };
        let record = said.session.as_ref().and_then(|session| self.ledger.session(session));
        let is_scripted = record.is_some_and(|record| record.session.headless);
        let is_open = |rule: &Entry| {
            // "Don't commit yet. Test it. Commit it." is one plan.
            rule.time < said.time
                && (rule.reach != Reach::Task || self.task_of_entry(rule) == self.task_of_entry(said))
                && (!is_scripted || rule.session == said.session)
        };
        let open: Vec<&InForce> = rules.iter().filter(|rule| is_open(&rule.entry)).collect();
        let read: Vec<&Rule> = open.iter().map(|rule| rule.read.get_or_init(|| Rule::new(&rule.entry.text))).collect();
        let taken: Vec<Entry> = take_back.among(&read).into_iter().map(|at| open[at].entry.clone()).collect();
        for rule in &taken {
            rules.retain(|known| known.entry.id != rule.id);
            let (reverts, text) = (Some(rule.id.clone()), reverted_text(&rule.text));
            self.log.push(Entry { kind: DecisionKind::Reversal, reverts, text, ..said.clone() });
        }
        taken
    }

    /// Lets later sessions have their say on the entries that `session` added, from the log's entry `from` on.
    /// Sessions are not always taken in in their order.
    pub(super) fn hear_later_sessions(&mut self, session: &SessionKey, from: usize) {
        let added = self.log.entries()[from..].iter().filter(|entry| entry.kind != DecisionKind::Decision);
        let Some(since) = added.map(|entry| entry.time).min() else { return };
        let later = self.ledger.sessions.iter().filter(|record| record.session.updated > since && !record.is(session));
        let mut later: Vec<_> = later.map(|record| (record.session.created, record.session.key())).collect();
        later.sort();
        for (_, session) in later {
            if let Some(digests) = self.project.or_warn(self.store.read_json(&self.store.digest_file(&session))) {
                self.log_statements(&session, &digests);
            }
        }
    }
}
