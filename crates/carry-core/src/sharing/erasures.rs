//! Finds what another clone has forgotten or scrubbed, and removes it from all that was made of it here.

use std::collections::HashSet;

use crate::changes::{Traces, clear_merged_items, release_reversals, reverted_text};
use crate::error::Result;
use crate::handoff::description;
use crate::model::{EntryId, SessionKey};
use crate::project::Context;
use crate::publish::purge;
use crate::record::{Entry, Fact, Index, Lineage, Record, TaskChange};
use crate::store::Transaction;
use crate::text::key;

const MASK: &str = "[REDACTED";
/// A mask is known by this many bytes before it.
const LEAD: usize = 24;

/// Whether `new` has a mask where `old` had something else.
pub(super) fn has_new_mask(old: &str, new: &str) -> bool {
    let mut seen = HashSet::new();
    let leads = new.match_indices(MASK).map(|(at, _)| (&new[new.floor_char_boundary(at.saturating_sub(LEAD))..at], at));
    !old.is_empty()
        && old != new
        && leads.filter(|(lead, _)| seen.insert(*lead)).any(|(lead, _)| {
            let follow = |(at, _): (usize, &str)| old[at + lead.len()..].starts_with(MASK);
            let masks_before = old.match_indices(lead).map(follow);
            let (masked, plain) = masks_before
                .fold((0, 0), |(masked, plain), is| if is { (masked + 1, plain) } else { (masked, plain + 1) });
            plain > 0 && new.matches(&format!("{lead}{MASK}")).count() > masked
        })
}

/// What has been taken back since the last pull.
#[derive(Default)]
pub(super) struct Erasures {
    traces: Traces,
    /// The entries that are gone.
    gone: HashSet<EntryId>,
    /// Those that have lost some of their words.
    masked: HashSet<EntryId>,
}

impl Erasures {
    pub(super) fn between(before: &Record, after: &Record) -> Self {
        let mut erasures = Self::default();
        let is_masked = |old: serde_json::Result<String>, new: serde_json::Result<String>| {
            has_new_mask(&old.unwrap_or_default(), &new.unwrap_or_default())
        };
        for old in before.sessions.iter() {
            let has_lost = after
                .sessions
                .get(&old.key)
                .is_none_or(|new| new != old && is_masked(serde_json::to_string(old), serde_json::to_string(new)));
            if has_lost {
                erasures.add_session(before, &old.key);
            }
        }
        for old in
            before.task_facts.iter().filter(|it| matches!(it.change, TaskChange::Brief(_) | TaskChange::Asked(_)))
        {
            let has_lost = after
                .task_facts
                .get(&old.id())
                .is_none_or(|new| new != old && is_masked(serde_json::to_string(old), serde_json::to_string(new)));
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

    /// `before` is the record as it was before the pull.
    pub(super) fn finish(mut self, context: &Context, transaction: &mut Transaction, before: &Record) -> Result<()> {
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
}
