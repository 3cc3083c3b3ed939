//! What is in force: adding to the log, and reading it from a branch.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::lineage::Horizons;
use super::reversals::InForce;
use super::{Memory, Subject};
use crate::digest::{Reach, StatementKind, reach};
use crate::page::ITEM_CHARS;
use crate::store::{Digests, Entry};
use crate::text::{clip, key, one_line};
use crate::{Conversation, DecisionKind, EventKind, Origin, Result, SessionKey, Timestamp};

/// What became of an entry that was offered to the log.
pub(super) enum Logged {
    New(String),
    /// The entry with this id already says it.
    Repeat(String),
    /// It was logged before, or taken back after it was said.
    Settled,
}

impl Memory<'_> {
    pub(super) fn sees(&self, horizons: &Horizons, entry: &Entry) -> bool {
        horizons.get(self.ledger.branch_now(&entry.branch, entry.time)).is_some_and(|until| entry.time <= *until)
    }

    /// The entries that a branch has taken out of force, each with its reversal. A rewind counts everywhere.
    pub(super) fn reversals(&self, horizons: &Horizons) -> HashMap<&str, &Entry> {
        let mut reversals = HashMap::new();
        // Newest first, since a reversal can itself be rewound.
        for entry in self.log.entries().iter().rev() {
            let counts = (entry.origin == Origin::Rewound || self.sees(horizons, entry))
                && !reversals.contains_key(entry.id.as_str());
            reversals.extend(entry.reverts.as_deref().filter(|_| counts).map(|id| (id, entry)));
        }
        reversals
    }

    pub(super) fn task_of_entry<'e>(&'e self, entry: &'e Entry) -> Option<&'e str> {
        entry.task.as_deref().map(|task| self.ledger.task_now(task))
    }

    /// Offers entries of one branch to the log, in order. A reversal is offered as the words that may make one.
    pub(super) fn state(&mut self, branch: &str, offered: Vec<Entry>) -> Vec<Logged> {
        if offered.is_empty() {
            return Vec::new();
        }
        let horizons = self.horizons(branch);
        let reversals = self.reversals(&horizons);
        let mut standing: HashMap<(DecisionKind, String), Vec<Entry>> = HashMap::new();
        let mut reverted: HashMap<String, Timestamp> = HashMap::new();
        for entry in self.log.entries().iter().filter(|entry| self.sees(&horizons, entry)) {
            match reversals.get(entry.id.as_str()) {
                None => standing.entry((entry.kind, key(&entry.text))).or_default().push(entry.clone()),
                Some(reversal) if reversal.origin == Origin::Rewound => {}
                Some(reversal) => _ = reverted.insert(key(&entry.text), reversal.time.max(entry.time)),
            }
        }

        let is_in_force = |entry: &&Entry| self.sees(&horizons, entry) && !reversals.contains_key(entry.id.as_str());
        let mut rules: Vec<InForce> = self.log.entries().iter().filter(is_in_force).filter_map(InForce::of).collect();

        let mut logged = Vec::new();
        for entry in offered {
            for rule in self.take_back(&entry, &mut rules) {
                standing.entry((rule.kind, key(&rule.text))).or_default().retain(|known| known.id != rule.id);
                reverted.insert(key(&rule.text), entry.time);
            }
            if entry.kind == DecisionKind::Reversal {
                continue;
            }
            let said = (entry.kind, key(&entry.text));
            let covers =
                |known: &&Entry| known.reach != Reach::Task || self.task_of_entry(known) == self.task_of_entry(&entry);
            logged.push(match standing.get(&said).and_then(|known| known.iter().find(covers)) {
                Some(known)
                    if known.session.is_some() && (&known.session, known.time) == (&entry.session, entry.time) =>
                {
                    Logged::Settled
                }
                Some(known) => Logged::Repeat(known.id.clone()),
                None if entry.session.is_some() && reverted.get(&said.1).is_some_and(|time| *time >= entry.time) => {
                    Logged::Settled
                }
                None => {
                    let entry = self.log.push(entry).clone();
                    let id = entry.id.clone();
                    rules.extend(InForce::of(&entry));
                    standing.entry(said).or_default().push(entry);
                    Logged::New(id)
                }
            });
        }
        logged
    }

    /// An entry for a subject, with its text made safe to keep.
    pub(super) fn entry(
        &self,
        kind: DecisionKind,
        text: &str,
        time: Timestamp,
        subject: &Subject,
        origin: Origin,
    ) -> Entry {
        let text = one_line(&self.project.redactor.redact(&crate::printable(text)));
        let mut entry = Entry::new(kind, &clip(&text, ITEM_CHARS), time, &subject.branch, origin);
        entry.task.clone_from(&subject.task);
        if kind == DecisionKind::Rule {
            entry.reach = reach(&entry.text);
        }
        entry
    }

    /// Logs what a session stated, and notes what it only repeated.
    pub(super) fn log_statements(&mut self, session: &SessionKey, digests: &Digests) {
        let Some(record) = self.ledger.session(session).cloned() else { return };
        let mut repeats = BTreeSet::new();
        let mut in_order: Vec<_> = digests.branches.iter().collect();
        in_order.sort_by_key(|(_, digest)| digest.began);
        for (branch, digest) in in_order {
            let subject = Subject {
                branch: self.ledger.branch_now(branch, digest.ended).to_owned(),
                task: Some(record.task.clone()),
            };
            let entries = digest.statements.iter().map(|statement| {
                let (kind, origin) = match statement.kind {
                    StatementKind::Rule | StatementKind::Detail => (DecisionKind::Rule, Origin::User),
                    StatementKind::Answer => (DecisionKind::Decision, Origin::Answer),
                    StatementKind::Choice => (DecisionKind::Decision, Origin::Assistant),
                };
                let mut entry = self.entry(kind, &statement.text, statement.time, &subject, origin);
                // What a script tells the assistant is about that run.
                let is_detail = statement.kind == StatementKind::Detail && entry.reach != Reach::Explicit;
                entry.reach = if record.session.headless || is_detail { Reach::Task } else { entry.reach };
                Entry { session: Some(session.clone()), turn: Some(statement.turn), ..entry }
            });
            let take_backs = digest.take_backs().map(|(request, text)| Entry {
                task: subject.task.clone(),
                session: Some(session.clone()),
                turn: Some(request.turn),
                ..Entry::new(DecisionKind::Reversal, &text, request.time, &subject.branch, Origin::User)
            });
            let mut entries: Vec<Entry> = entries.chain(take_backs).collect();
            entries.sort_by_key(|entry| (entry.turn, entry.time));
            for logged in self.state(&subject.branch, entries) {
                repeats.extend(if let Logged::Repeat(id) = logged { Some(id) } else { None });
            }
        }
        self.ledger
            .sessions
            .iter_mut()
            .filter(|record| record.is(session))
            .for_each(|record| record.repeats.clone_from(&repeats));
    }

    /// Retracts a session's entries whose words are no longer in it, and gives their ids.
    pub(super) fn retract_rewound(&mut self, conversation: &Conversation, digests: &Digests) -> Vec<String> {
        let session = Some(conversation.session.key());
        let statements = digests.branches.iter().flat_map(|(_, digest)| &digest.statements);
        let stated: HashSet<String> = statements.map(|statement| key(&statement.text)).collect();
        // A later release may find other rules in the same words, and that is no rewind.
        let is_still_said = |entry: &Entry| {
            conversation.events.iter().any(|event| {
                event.time == Some(entry.time) && matches!(event.kind, EventKind::Prompt(_) | EventKind::Reply(_))
            })
        };
        let retracted: HashSet<&str> = self.reversals(&Horizons::new()).into_keys().collect();
        let own = || {
            self.log.entries().iter().filter(|entry| {
                entry.session == session && entry.origin != Origin::Rewound && !retracted.contains(entry.id.as_str())
            })
        };
        let is_gone =
            |entry: &&Entry| (entry.reverts.is_some() || !stated.contains(&key(&entry.text))) && !is_still_said(entry);
        let gone: Vec<Entry> = own().filter(is_gone).cloned().collect();
        for entry in &gone {
            let (text, reverts) = (format!("Rewound: {}", entry.text), Some(entry.id.clone()));
            self.log.push(Entry {
                kind: DecisionKind::Reversal,
                text,
                time: self.now,
                origin: Origin::Rewound,
                reverts,
                ..entry.clone()
            });
        }
        gone.into_iter().map(|entry| entry.id).collect()
    }

    /// Gives entries that are gone back to the other sessions that had stated them too.
    pub(super) fn restate(&mut self, gone: &[String]) -> Result<()> {
        let repeaters = self.ledger.sessions.iter().filter(|record| gone.iter().any(|id| record.repeats.contains(id)));
        for session in repeaters.map(|record| record.session.key()).collect::<Vec<_>>() {
            if let Some(digests) = self.store.read_json(&self.store.digest_file(&session))? {
                self.log_statements(&session, &digests);
            }
        }
        Ok(())
    }

    /// Takes an entry out of force on the subject's branch.
    pub(super) fn reverse(&mut self, id: &str, text: &str, subject: &Subject, origin: Origin) -> String {
        let entry = self.entry(DecisionKind::Reversal, text, self.now, subject, origin);
        self.touched.insert(subject.branch.clone());
        self.log.push(Entry { reverts: Some(id.to_owned()), ..entry }).id.clone()
    }
}

pub(super) fn reverted_text(text: &str) -> String {
    format!("Reverted: {text}")
}
