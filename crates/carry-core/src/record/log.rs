//! The log of rules and decisions, and which of them are in force on a branch.
//!
//! Every stating of a rule is an entry. A reversal names one entry, and also takes out of force every other that said
//! the same before it. So the result does not depend on the order in which sessions were taken in.

use std::collections::{HashMap, HashSet};

use super::Record;
use super::facts::Entry;
use super::lineage::{Lineage, Visibility};
use crate::model::{BranchId, DecisionKind, EntryId, Origin, Scope, TaskId, Timestamp};
use crate::text::key;

/// An entry, with its branch and its task as they are called today.
pub(crate) struct Logged<'a> {
    pub(crate) entry: &'a Entry,
    pub(crate) branch: &'a BranchId,
    pub(crate) task: Option<&'a TaskId>,
    /// The same for all entries of one kind that say the same, however it is spelled.
    pub(crate) wording: usize,
    /// Whether the turn that it came from was rewound, which counts on every branch.
    pub(crate) is_rewound: bool,
}

impl<'a> Logged<'a> {
    /// The one task that it binds, if it does not bind its whole branch.
    fn bound_task(&self) -> Option<Option<&'a TaskId>> {
        (self.entry.scope == Scope::Task).then_some(self.task)
    }

    /// Whether it binds `task`.
    pub(crate) fn binds(&self, task: Option<&TaskId>) -> bool {
        self.entry.scope != Scope::Task || self.task == task
    }
}

/// A reversal, as far as it is needed to tell what it takes out of force.
struct Reversal<'a> {
    target: &'a Entry,
    branch: BranchId,
    time: Timestamp,
}

pub(crate) struct Log<'a> {
    /// Oldest first.
    entries: Vec<Logged<'a>>,
    places: HashMap<&'a EntryId, usize>,
    /// The places in `entries` of those that are of one kind and have one key.
    wordings: HashMap<(DecisionKind, String), Vec<usize>>,
    /// By their target's wording and by the one task that it binds, if so. Each list is oldest first.
    reversals: HashMap<(usize, Option<Option<&'a TaskId>>), Vec<Reversal<'a>>>,
}

impl<'a> Log<'a> {
    pub(crate) fn new(record: &'a Record, lineage: &Lineage<'a>) -> Self {
        let mut all: Vec<&Entry> = record.entries.iter().collect();
        all.sort_by_key(|entry| (entry.time, entry.position));
        let rewinds = all.iter().filter(|entry| entry.origin == Origin::Rewound);
        let rewound: HashSet<&EntryId> = rewinds.filter_map(|entry| entry.reverts.as_ref()).collect();

        let mut log =
            Self { entries: Vec::new(), places: HashMap::new(), wordings: HashMap::new(), reversals: HashMap::new() };
        for (at, entry) in all.into_iter().enumerate() {
            log.places.insert(&entry.id, at);
            let twins = log.wordings.entry((entry.kind, key(&entry.text))).or_default();
            twins.push(at);
            log.entries.push(Logged {
                entry,
                branch: lineage.name_now(&entry.branch, entry.time),
                task: entry.task.as_ref().map(|task| record.task_now(task)),
                wording: twins[0],
                is_rewound: rewound.contains(&entry.id),
            });
        }
        for at in 0..log.entries.len() {
            let Logged { entry, branch, is_rewound, .. } = log.entries[at];
            if let Some(target) = entry.reverts.as_ref().filter(|_| !is_rewound && entry.origin != Origin::Rewound) {
                log.add_reversal(target, branch, entry.time);
            }
        }
        log
    }

    /// Counts a reversal that was made on `branch` at `time`. It need not be in the record yet.
    pub(crate) fn add_reversal(&mut self, target: &EntryId, branch: &BranchId, time: Timestamp) {
        let Some(target) = self.get(target) else { return };
        let group = (target.wording, target.bound_task());
        let reversal = Reversal { target: target.entry, branch: branch.clone(), time };
        let reversals = self.reversals.entry(group).or_default();
        reversals.insert(reversals.partition_point(|known| known.time <= time), reversal);
    }

    /// Oldest first.
    pub(crate) fn entries(&self) -> &[Logged<'a>] {
        &self.entries
    }

    pub(crate) fn get(&self, id: &EntryId) -> Option<&Logged<'a>> {
        self.places.get(id).map(|&at| &self.entries[at])
    }

    /// The entries of this kind that say `text`, however it is spelled, oldest first.
    pub(crate) fn saying(&self, kind: DecisionKind, text: &str) -> impl Iterator<Item = &Logged<'a>> + use<'_, 'a> {
        self.wordings.get(&(kind, key(text))).into_iter().flatten().map(|&at| &self.entries[at])
    }

    /// When an entry was first taken out of force, as a branch with this visibility sees it.
    pub(crate) fn reverted_at(&self, logged: &Logged<'a>, visibility: &Visibility) -> Option<Timestamp> {
        let entry = logged.entry;
        let groups = [None].into_iter().chain(logged.bound_task().map(Some));
        let reversals = groups.filter_map(|task| self.reversals.get(&(logged.wording, task)));
        let counts = |reversal: &&Reversal| {
            // A session's clock may be ahead of the one that dated the reversal.
            let is_covered = entry.time < reversal.time || entry.time <= reversal.target.time;
            is_covered && visibility.sees(&reversal.branch, reversal.time)
        };
        reversals.filter_map(|group| group.iter().find(counts)).map(|reversal| reversal.time).min()
    }

    /// Whether a branch with this visibility sees an entry, and has nothing that takes it out of force.
    pub(crate) fn stands(&self, logged: &Logged<'a>, visibility: &Visibility) -> bool {
        visibility.sees(logged.branch, logged.entry.time)
            && !logged.is_rewound
            && self.reverted_at(logged, visibility).is_none()
    }

    /// The entries that a user is shown, oldest first, each with whether it `holds`.
    ///
    /// A repeat is left out, unless it says something that the entry which it repeats does not.
    pub(crate) fn listed(&self, mut holds: impl FnMut(&Logged<'a>) -> bool) -> Vec<(&Logged<'a>, bool)> {
        let holding: Vec<bool> = self.entries.iter().map(&mut holds).collect();
        let reverted: HashSet<&EntryId> =
            self.entries.iter().filter_map(|logged| logged.entry.reverts.as_ref()).collect();
        let mut replaced = HashSet::new();
        let mut listed = Vec::new();
        for (logged, &holds) in self.entries.iter().zip(&holding) {
            let is_listed = match &logged.entry.repeats {
                None => true,
                Some(_) if reverted.contains(&logged.entry.id) => true,
                // One repeat stands in for an entry that has been forgotten, or that holds no longer while this one does.
                Some(first) => self.places.get(first).is_none_or(|&at| holds && !holding[at]) && replaced.insert(first),
            };
            if is_listed {
                listed.push((logged, holds));
            }
        }
        listed
    }
}
