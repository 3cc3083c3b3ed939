//! The log of rules and decisions, and which of them are in force on a branch.
//!
//! Every stating of a rule is an entry. A reversal names one entry, and also takes out of force every other that said
//! the same before it. So the result does not depend on the order in which sessions were taken in.

use std::collections::{HashMap, HashSet};

use super::Record;
use super::entry::Entry;
use super::lineage::{Lineage, Visibility};
use crate::language::wording;
use crate::model::{Author, BranchId, DecisionKind, EntryId, Origin, Scope, TaskId, Timestamp};
use crate::text::key;

/// An entry, with its branch and its task as they are called today.
pub(crate) struct Logged<'a> {
    pub(crate) entry: &'a Entry,
    pub(crate) branch: &'a BranchId,
    pub(crate) task: Option<&'a TaskId>,
    /// The same for all entries of one kind that say the same of the same path, however it is spelled.
    pub(crate) wording: usize,
    /// The entry's own, unless it is a task's rule that was stated in another task too, and so lasts.
    pub(crate) scope: Scope,
    /// When it was stated in that other task.
    widened: Option<Timestamp>,
    /// Whether the turn that it came from was rewound, which counts on every branch.
    pub(crate) is_rewound: bool,
}

impl Logged<'_> {
    /// Whether it binds `task`.
    pub(crate) fn binds(&self, task: Option<&TaskId>) -> bool {
        !self.entry.is_only_proposed() && (self.scope != Scope::Task || (task.is_some() && self.task == task))
    }

    /// Whether it bound `task` at `time`.
    pub(crate) fn bound(&self, task: Option<&TaskId>, time: Timestamp) -> bool {
        self.binds(task) && (self.task == task || self.widened < Some(time))
    }

    pub(crate) fn is_seen(&self, visibility: &Visibility) -> bool {
        self.scope.lasts() || visibility.sees_from(self.entry.outsider(), self.branch, self.entry.time)
    }
}

/// A reversal, as far as it is needed to tell what it takes out of force.
struct Reversal<'a> {
    target: &'a Entry,
    branch: BranchId,
    time: Timestamp,
    /// A teammate can take back only what they have stated.
    teammate: Option<&'a Author>,
}

/// Which of the entries that say the same as its target a reversal is about.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Extent<'a> {
    /// Those that were stated in this task.
    Task(Option<&'a TaskId>),
    /// Those that bind all projects. Another project may have the same rule as its own.
    User,
    All,
}

/// What the entries that say the same have in common: their kind, their words, their path and their variant.
type Wording = (DecisionKind, String, Option<String>, Option<EntryId>);

pub(crate) fn wording_of(entry: &Entry) -> Wording {
    let words = if entry.kind == DecisionKind::Rule { wording(&entry.text) } else { key(&entry.text) };
    (entry.kind, words, entry.path.clone(), entry.variant.clone())
}

pub(crate) struct Log<'a> {
    /// Oldest first.
    entries: Vec<Logged<'a>>,
    places: HashMap<&'a EntryId, usize>,
    /// The places in `entries` of those that say the same.
    wordings: HashMap<Wording, Vec<usize>>,
    /// By their target's wording. Each list is oldest first.
    reversals: HashMap<(usize, Extent<'a>), Vec<Reversal<'a>>>,
}

impl<'a> Log<'a> {
    pub(crate) fn new(record: &'a Record, lineage: &Lineage<'a>) -> Self {
        let mut all: Vec<&Entry> = record.entries.iter().collect();
        all.sort_by_key(|entry| (entry.time, entry.position));
        let rewinds = all.iter().filter(|entry| entry.origin == Origin::Rewound);
        let rewound: HashSet<(&EntryId, Option<&Author>)> =
            rewinds.filter_map(|entry| Some((entry.reverts.as_ref()?, entry.outsider()))).collect();

        let mut log =
            Self { entries: Vec::new(), places: HashMap::new(), wordings: HashMap::new(), reversals: HashMap::new() };
        for (at, entry) in all.into_iter().enumerate() {
            log.places.insert(&entry.id, at);
            let twins = log.wordings.entry(wording_of(entry)).or_default();
            twins.push(at);
            log.entries.push(Logged {
                entry,
                branch: lineage.name_now(&entry.branch, entry.time),
                task: entry.task.as_ref().map(|task| record.task_now(task)),
                wording: twins[0],
                scope: entry.scope,
                widened: None,
                is_rewound: rewound.contains(&(&entry.id, entry.outsider())),
            });
        }
        for at in 0..log.entries.len() {
            let Logged { entry, branch, is_rewound, .. } = log.entries[at];
            if let Some(target) = entry.reverts.as_ref().filter(|_| !is_rewound && entry.origin != Origin::Rewound) {
                log.add_reversal(target, entry.scope, branch, entry.time, entry.outsider());
            }
        }
        log.widen_repeated_rules();
        log
    }

    /// Makes the same instruction in two tasks last, unless it came with the same request, as in a retry or a template.
    fn widen_repeated_rules(&mut self) {
        let mut repeated = Vec::new();
        for places in self.wordings.values().filter(|places| places.len() > 1) {
            let counts = |logged: &Logged<'a>| logged.entry.occasion.is_some() && self.is_standing_rule(logged);
            let places = Vec::from_iter(places.iter().copied().filter(|&at| counts(&self.entries[at])));
            let (mut tasks, mut occasions) = (HashSet::new(), HashSet::new());
            let second = places.iter().map(|&at| &self.entries[at]).find(|logged| {
                tasks.insert(logged.task);
                occasions.insert(&logged.entry.occasion);
                tasks.len() > 1 && occasions.len() > 1
            });
            repeated.extend(second.into_iter().flat_map(|second| places.iter().map(|&at| (at, second.entry.time))));
        }
        for (at, time) in repeated {
            let logged = &mut self.entries[at];
            if logged.scope == Scope::Task {
                (logged.scope, logged.widened) = (Scope::Repository, Some(time));
            }
        }
    }

    /// Counts a reversal with this scope that was made on `branch` at `time`. It need not be in the record yet.
    pub(crate) fn add_reversal(
        &mut self,
        target: &EntryId,
        scope: Scope,
        branch: &BranchId,
        time: Timestamp,
        teammate: Option<&'a Author>,
    ) {
        let Some(target) = self.get(target) else { return };
        let extent = match scope {
            Scope::User => Extent::User,
            Scope::Repository => Extent::All,
            _ if target.entry.kind == DecisionKind::Rule || target.scope == Scope::Task => Extent::Task(target.task),
            _ => Extent::All,
        };
        let group = (target.wording, extent);
        let reversal = Reversal { target: target.entry, branch: branch.clone(), time, teammate };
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

    /// The entries that say what `entry` says, however it is spelled, oldest first.
    pub(crate) fn twins(&self, entry: &Entry) -> impl Iterator<Item = &Logged<'a>> + use<'_, 'a> {
        self.wordings.get(&wording_of(entry)).into_iter().flatten().map(|&at| &self.entries[at])
    }

    /// When an entry was first taken out of force, as a branch with this visibility sees it. A rule is taken back on
    /// every branch at once.
    pub(crate) fn reverted_at(&self, logged: &Logged<'a>, visibility: &Visibility) -> Option<Timestamp> {
        let is_rule = logged.entry.kind == DecisionKind::Rule;
        self.first_reversal(logged, |reversal| {
            is_rule || visibility.sees_from(reversal.teammate, &reversal.branch, reversal.time)
        })
    }

    fn first_reversal(&self, logged: &Logged<'a>, is_seen: impl Fn(&Reversal) -> bool) -> Option<Timestamp> {
        if self.reversals.is_empty() {
            return None;
        }
        let entry = logged.entry;
        let of_user = (entry.scope == Scope::User).then_some(Extent::User);
        let extents = [Extent::All, Extent::Task(logged.task)].into_iter().chain(of_user);
        let reversals = extents.filter_map(|extent| self.reversals.get(&(logged.wording, extent)));
        let counts = |reversal: &&Reversal| {
            // A session's clock may be ahead of the one that dated the reversal.
            (entry.time < reversal.time || entry.time <= reversal.target.time)
                && reversal.teammate.is_none_or(|teammate| entry.outsider() == Some(teammate))
                && is_seen(reversal)
        };
        reversals.filter_map(|group| group.iter().find(counts)).map(|reversal| reversal.time).min()
    }

    /// Whether it is a rule that is in force or suggested.
    pub(crate) fn is_standing_rule(&self, logged: &Logged<'a>) -> bool {
        logged.entry.kind == DecisionKind::Rule && !logged.is_rewound && self.first_reversal(logged, |_| true).is_none()
    }

    /// Whether a branch with this visibility sees an entry, and has nothing that takes it out of force.
    pub(crate) fn stands(&self, logged: &Logged<'a>, visibility: &Visibility) -> bool {
        logged.is_seen(visibility) && !logged.is_rewound && self.reverted_at(logged, visibility).is_none()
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
