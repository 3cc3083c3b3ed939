//! How branches are related: their names today, their parents, and what was merged into them.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Record;
use super::facts::{Branch, Merge, OpenItems, Rename, Span};
use crate::model::{BranchId, Timestamp};

/// The branches of a record, each under its name today.
pub(crate) struct Lineage<'a> {
    /// Oldest first.
    renames: Vec<&'a Rename>,
    /// For each name, the places in `renames` of those that start from it.
    renames_from: HashMap<&'a BranchId, Vec<usize>>,
    branches: BTreeMap<&'a BranchId, &'a Branch>,
    /// By the branch that they went into, oldest first.
    merges: HashMap<&'a BranchId, Vec<&'a Merge>>,
}

/// The branches whose log one branch sees, each up to a time.
#[derive(Debug)]
pub(crate) struct Visibility(HashMap<BranchId, Timestamp>);

impl Visibility {
    /// Whether it sees what was stated on `branch`, by its name today, at `time`.
    pub(crate) fn sees(&self, branch: &BranchId, time: Timestamp) -> bool {
        self.0.get(branch).is_some_and(|until| time <= *until)
    }

    pub(crate) fn includes(&self, branch: &BranchId) -> bool {
        self.0.contains_key(branch)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&BranchId, Timestamp)> {
        self.0.iter().map(|(branch, until)| (branch, *until))
    }
}

impl<'a> Lineage<'a> {
    pub(crate) fn new(record: &'a Record) -> Self {
        let mut lineage = Self {
            renames: record.renames.iter().collect(),
            renames_from: HashMap::new(),
            branches: BTreeMap::new(),
            merges: HashMap::new(),
        };
        for (at, rename) in record.renames.iter().enumerate() {
            lineage.renames_from.entry(&rename.from).or_default().push(at);
        }
        for branch in record.branches.iter() {
            // Several facts can come to one name, as when two clones have each recorded the branch.
            let rank = |branch: &Branch| (branch.parent.is_none(), branch.since);
            let held = lineage.branches.entry(lineage.name_now(&branch.name, branch.since)).or_insert(branch);
            if rank(branch) < rank(held) {
                *held = branch;
            }
        }
        for merge in record.merges.iter() {
            lineage.merges.entry(lineage.name_now(&merge.into, merge.time)).or_default().push(merge);
        }
        for merges in lineage.merges.values_mut() {
            merges.sort_by_key(|merge| merge.time);
        }
        lineage
    }

    /// Today's name for what was called `branch` at `time`.
    pub(crate) fn name_now<'b>(&self, mut branch: &'b BranchId, time: Timestamp) -> &'b BranchId
    where
        'a: 'b,
    {
        let mut next = 0;
        while let Some(places) = self.renames_from.get(branch)
            && let Some(&at) = places.iter().find(|&&at| at >= next && self.renames[at].applies_to(branch, time))
        {
            branch = &self.renames[at].to;
            next = at + 1;
        }
        branch
    }

    /// What to call a branch in a fact of `time`, so that [`Self::name_now`] gives `today`. That is its name today,
    /// unless that was another branch's at the time.
    pub(crate) fn name_at(&self, today: &BranchId, time: Timestamp) -> BranchId {
        let former = self.renames.iter().map(|rename| &rename.from);
        [today].into_iter().chain(former).find(|name| self.name_now(name, time) == today).unwrap_or(today).clone()
    }

    /// The last time at which a branch gave this name up.
    pub(crate) fn freed(&self, name: &BranchId) -> Option<Timestamp> {
        self.renames_from.get(name)?.last().map(|&at| self.renames[at].time)
    }

    /// The names of all branches on record, in order.
    pub(crate) fn names(&self) -> impl ExactSizeIterator<Item = &'a BranchId> {
        self.branches.keys().copied()
    }

    pub(crate) fn branch(&self, name: &BranchId) -> Option<&'a Branch> {
        self.branches.get(name).copied()
    }

    /// The merges into a branch, oldest first.
    pub(crate) fn merges_into(&self, name: &BranchId) -> &[&'a Merge] {
        self.merges.get(name).map_or(&[], Vec::as_slice)
    }

    /// The merges into a branch that bring open items. A later merge from the same branch overtakes an earlier one's.
    pub(crate) fn open_merges(&self, name: &BranchId) -> Vec<(&'a Merge, &'a OpenItems)> {
        let mut sources = HashSet::new();
        let all = self.merges_into(name).iter().rev().filter_map(|&merge| Some((merge, merge.open.as_ref()?)));
        let mut newest: Vec<_> = all.filter(|(merge, _)| sources.insert(self.source_of(merge))).collect();
        newest.reverse();
        newest
    }

    /// Today's name of the branch that a span is on.
    pub(crate) fn branch_of<'b>(&self, span: &'b Span) -> &'b BranchId
    where
        'a: 'b,
    {
        self.name_now(&span.branch, span.ended)
    }

    /// Today's name of the branch that a merge came from.
    pub(crate) fn source_of(&self, merge: &'a Merge) -> &'a BranchId {
        self.name_now(&merge.from, merge.time)
    }

    /// The branch that `name` was made from, and when.
    pub(crate) fn parent(&self, name: &BranchId) -> Option<(&'a BranchId, Timestamp)> {
        let branch = self.branch(name)?;
        let parent = self.name_now(branch.parent.as_ref()?, branch.since);
        (parent != name).then_some((parent, branch.since))
    }

    /// The branch's parent, that one's parent, and so on.
    pub(crate) fn ancestors(&self, name: &BranchId) -> Vec<&'a BranchId> {
        let mut line: Vec<&BranchId> = Vec::new();
        while let Some((parent, _)) = self.parent(line.last().copied().unwrap_or(name))
            && parent != name
            && !line.contains(&parent)
        {
            line.push(parent);
        }
        line
    }

    /// What a branch sees: all of its own log, its parent's up to its beginning, and each merged branch's up to the merge.
    pub(crate) fn visibility(&self, name: &BranchId) -> Visibility {
        let mut seen = HashMap::<BranchId, Timestamp>::new();
        // The latest goes first, so that a branch which is reached in many ways is worked through only once.
        let mut queue = std::collections::BinaryHeap::from([(Timestamp::END, name)]);
        while let Some((until, name)) = queue.pop() {
            if seen.get(name).is_some_and(|known| *known >= until) {
                continue;
            }
            seen.insert(name.clone(), until);
            if let Some((parent, since)) = self.parent(name) {
                queue.push((since.min(until), parent));
            }
            for merge in self.merges_into(name).iter().filter(|merge| merge.time <= until) {
                queue.push((merge.until, self.source_of(merge)));
            }
        }
        Visibility(seen)
    }
}
