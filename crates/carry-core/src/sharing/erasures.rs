//! Finds what another clone has forgotten or scrubbed, and removes it from all that was made of it here.

use std::collections::{BTreeSet, HashSet};

use super::incoming::Arrival;
use crate::changes::{Traces, Words, clear_merged_items, release_reversals, reverted_text, strike_copied};
use crate::error::Result;
use crate::handoff::description;
use crate::model::{EntryId, Origin, SessionKey, TaskId};
use crate::project::Context;
use crate::publish::purge;
use crate::record::{Entry, Fact, Index, Lineage, Record, TaskChange, TaskFact};
use crate::store::{Snapshot, Transaction};
use crate::text::key;

const MASK: &str = "[REDACTED";
/// A mask is known by this many bytes before it.
const LEAD: usize = 24;

/// Whether `new` has a mask where `old` had something else.
pub(super) fn has_new_mask(old: &str, new: &str) -> bool {
    if old.is_empty() || old == new {
        return false;
    }
    let lead = |(at, _): (usize, &str)| &new[new.floor_char_boundary(at.saturating_sub(LEAD))..at];
    HashSet::<&str>::from_iter(new.match_indices(MASK).map(lead)).into_iter().any(|lead| {
        let with_mask = format!("{lead}{MASK}");
        let masked_before = old.matches(&with_mask).count();
        old.matches(lead).count() > masked_before && new.matches(&with_mask).count() > masked_before
    })
}

/// Whether a fact is gone, or has a mask where it had something else.
fn has_lost_words<T: PartialEq + serde::Serialize>(old: &T, new: Option<&T>) -> bool {
    let json = |fact| serde_json::to_string(fact).unwrap_or_default();
    new.is_none_or(|new| new != old && has_new_mask(&json(old), &json(new)))
}

/// What has been taken back since the last pull.
#[derive(Default)]
pub(super) struct Erasures {
    traces: Traces,
    /// The sessions that are gone, or have lost some of their words.
    sessions: BTreeSet<SessionKey>,
    /// The entries that are gone.
    gone: HashSet<EntryId>,
    /// Those that have lost some of their words.
    masked: HashSet<EntryId>,
}

impl Erasures {
    pub(super) fn between(before: &Record, after: &Record) -> Self {
        let mut erasures = Self::default();
        for old in before.sessions.iter() {
            if has_lost_words(old, after.sessions.get(&old.key)) {
                erasures.add_session(before, &old.key);
            }
        }
        for old in
            before.task_facts.iter().filter(|it| matches!(it.change, TaskChange::Brief(_) | TaskChange::Asked(_)))
        {
            let has_lost = has_lost_words(old, after.task_facts.get(&old.id()));
            erasures.traces.tasks.extend(has_lost.then(|| before.task_now(&old.task).clone()));
        }
        for old in before.entries.iter() {
            match after.entries.get(&old.id) {
                Some(new) if new.line() == old.line() => {}
                Some(_) => erasures.add_entry(old),
                None => {
                    erasures.traces.keys.push(key(&old.text));
                    erasures.gone.insert(old.id.clone());
                }
            }
        }
        erasures
    }

    /// Notes that a session of the `record` is gone, or has lost some of its words.
    pub(super) fn add_session(&mut self, record: &Record, session: &SessionKey) {
        self.sessions.insert(session.clone());
        for span in record.sessions.get(session).into_iter().flat_map(|known| &known.spans) {
            self.traces.tasks.insert(record.task_now(&span.task).clone());
            self.traces.keys.push(key(&description(&span.gist)));
        }
    }

    /// Notes that an entry has other words than these now.
    pub(super) fn add_entry(&mut self, old: &Entry) {
        self.traces.keys.push(key(&old.text));
        self.masked.insert(old.id.clone());
    }

    /// `old` is the store as it was before the `arrivals` were taken in.
    pub(super) fn finish(
        mut self,
        context: &Context,
        transaction: &mut Transaction,
        old: &Snapshot,
        arrivals: &[Arrival],
    ) -> Result<()> {
        let before = old.record();
        self.traces.keys.retain(|key| !key.is_empty());
        if self.traces.tasks.is_empty() && self.traces.keys.is_empty() {
            return Ok(());
        }
        // This clone's own reversals quote what they take back.
        release_reversals(transaction, Index::new(before).log(), |entry| self.gone.contains(&entry.id));
        let record = transaction.record().clone();
        for reversal in record.entries.iter().filter(|entry| record.entries.source_of(&entry.id).is_none()) {
            let target = reversal.reverts.as_ref().filter(|id| self.masked.contains(*id));
            if let Some(target) = target.and_then(|id| record.entries.get(id)) {
                transaction.revise(Entry { text: reverted_text(&target.line()), ..reversal.clone() });
            }
        }
        clear_merged_items(transaction, |task| self.traces.tasks.contains(before.task_now(task)));
        self.erase_from_briefs(transaction, old, arrivals);
        let tasks = Vec::from_iter(self.traces.tasks.iter().map(|task| record.task_now(task).clone()));
        self.traces.tasks.extend(tasks);
        // The named copies of a task may be filed under an id that only the facts which are gone have joined to it.
        let joined = before.joins.iter().filter(|join| self.traces.tasks.contains(before.task_now(&join.task)));
        let joined = Vec::from_iter(joined.map(|join| record.task_now(&join.task).clone()));
        self.traces.tasks.extend(joined);
        for branch in Lineage::new(before).names() {
            transaction.touch(branch);
        }
        purge(context.project, transaction, &self.traces)
    }

    /// This clone's briefs lose the sentences that they have copied. One that a model wrote goes whole if the task's
    /// last session has been forgotten, since it can tell of nothing else.
    fn erase_from_briefs(&self, transaction: &mut Transaction, old: &Snapshot, arrivals: &[Arrival]) {
        let (before, record) = (old.record(), transaction.record().clone());
        let is_meant = |task: &TaskId| self.traces.tasks.contains(before.task_now(task));
        let [old_words, new_words] = [old, transaction].map(|snapshot| {
            let (mut words, known) = (Words::default(), snapshot.record());
            for session in self.sessions.iter().filter(|session| known.sessions.get(session).is_some()) {
                words.add_session(snapshot, session);
            }
            // Another clone's edit may be a copy itself, so it is no sign that the words are still wanted.
            let is_original = |fact: &&TaskFact| {
                let is_edit = matches!(&fact.change, TaskChange::Brief(it) if it.origin == Origin::Edited);
                known.task_facts.source_of(&fact.id()).is_some() && is_meant(&fact.task) && !is_edit
            };
            for mut fact in known.task_facts.iter().filter(is_original).cloned() {
                for text in fact.change.texts_mut() {
                    words.add(text);
                }
            }
            words
        });
        strike_copied(transaction, is_meant, &old_words, &new_words);

        let is_forgotten = |session: &&SessionKey| {
            let source = before.sessions.source_of(session).filter(|_| record.sessions.get(session).is_none());
            arrivals.iter().any(|arrival| Some(&arrival.source) == source)
        };
        let forgotten = self.sessions.iter().filter(is_forgotten).filter_map(|session| before.sessions.get(session));
        let mut orphans: HashSet<&TaskId> =
            forgotten.flat_map(|it| &it.spans).map(|span| before.task_now(&span.task)).collect();
        for span in record.sessions.iter().flat_map(|session| &session.spans) {
            orphans.remove(before.task_now(&span.task));
        }
        for fact in
            transaction.record().clone().task_facts.iter().filter(|fact| orphans.contains(before.task_now(&fact.task)))
        {
            if matches!(&fact.change, TaskChange::Brief(it) if matches!(it.origin, Origin::Brief | Origin::Summarizer))
            {
                transaction.remove::<TaskFact>(&fact.id());
            }
        }
    }
}
