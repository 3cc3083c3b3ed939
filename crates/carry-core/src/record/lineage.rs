//! How branches are related: their names today, their parents, and what was merged into them.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Record;
use super::facts::{Branch, Merge, OpenItems, Rename, Span};
use super::table::{Fact, Source};
use crate::model::{Author, BranchId, Timestamp};

/// The branches of a record, each under its name today.
pub(crate) struct Lineage<'a> {
    record: &'a Record,
    /// Oldest first.
    renames: Vec<&'a Rename>,
    /// For each name, the places in `renames` of those that start from it.
    renames_from: HashMap<&'a BranchId, Vec<usize>>,
    branches: BTreeMap<&'a BranchId, Accounts<'a>>,
    /// By the branch that they went into, oldest first.
    merges: HashMap<&'a BranchId, Vec<&'a Merge>>,
}

/// What the clones have recorded of one branch.
struct Accounts<'a> {
    /// This clone's account, which fits its reflogs.
    own: Option<&'a Branch>,
    /// The one that knows best where the branch comes from. A clone that only checked it out knows less than the one
    /// that made it.
    best: &'a Branch,
    /// The last commit that each other clone made on it.
    commits: Vec<&'a String>,
}

/// The branches whose log one branch sees, each up to a time.
///
/// A teammate's branch may have the name of an unrelated one of the user's. So what a teammate says of parents and
/// merges brings in only what teammates have stated.
#[derive(Debug)]
pub(crate) struct Visibility {
    of_user: Reach,
    of_teammates: Reach,
}

type Reach = HashMap<BranchId, Timestamp>;

impl Visibility {
    /// Whether it sees what the user stated on `branch`, by its name today, at `time`.
    pub(crate) fn sees(&self, branch: &BranchId, time: Timestamp) -> bool {
        self.sees_from(None, branch, time)
    }

    /// The same for what a `teammate` stated, or with `None` the user.
    pub(crate) fn sees_from(&self, teammate: Option<&Author>, branch: &BranchId, time: Timestamp) -> bool {
        let reach = if teammate.is_some() { &self.of_teammates } else { &self.of_user };
        reach.get(branch).is_some_and(|until| time <= *until)
    }

    pub(crate) fn includes(&self, branch: &BranchId) -> bool {
        self.of_user.contains_key(branch)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&BranchId, Timestamp)> {
        self.of_user.iter().map(|(branch, until)| (branch, *until))
    }
}

impl<'a> Lineage<'a> {
    pub(crate) fn new(record: &'a Record) -> Self {
        let mut lineage = Self {
            record,
            renames: record.renames.iter().collect(),
            renames_from: HashMap::new(),
            branches: BTreeMap::new(),
            merges: HashMap::new(),
        };
        for (at, rename) in record.renames.iter().enumerate() {
            lineage.renames_from.entry(&rename.from).or_default().push(at);
        }
        for version in record.branches.versions() {
            let Some(branch) = version.fact() else { continue };
            let name = lineage.name_now(&branch.name, branch.since);
            let held =
                lineage.branches.entry(name).or_insert(Accounts { own: None, best: branch, commits: Vec::new() });
            let is_teammates =
                |branch: &Branch| record.branches.source_of(&branch.id()).is_some_and(|it| it.is_teammates);
            let rank = |branch: &Branch| (branch.parent.is_none(), is_teammates(branch), branch.since);
            if !std::ptr::eq(branch, held.best) && rank(branch) < rank(held.best) {
                held.best = branch;
            }
            match version.source() {
                Some(_) => held.commits.extend(&branch.own_commit),
                None if held.own.is_none_or(|own| rank(branch) < rank(own)) => held.own = Some(branch),
                None => {}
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

    /// What this clone has recorded of a branch.
    pub(crate) fn branch(&self, name: &BranchId) -> Option<&'a Branch> {
        self.branches.get(name)?.own
    }

    /// Where a branch comes from, by the account of any clone.
    pub(crate) fn origin(&self, name: &BranchId) -> Option<&'a Branch> {
        self.branches.get(name).map(|accounts| accounts.best)
    }

    /// The last commits known to have been made on a branch: here, and then in other clones.
    pub(crate) fn own_commits(&self, name: &BranchId) -> impl Iterator<Item = &'a String> {
        let pulled = self.branches.get(name).into_iter().flat_map(|accounts| accounts.commits.iter().copied());
        self.branch(name).and_then(|own| own.own_commit.as_ref()).into_iter().chain(pulled)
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
        let branch = self.origin(name)?;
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
        let of_user = self.reach(name, |name| self.origin(name), |source| !source.is_teammates);
        Visibility { of_user, of_teammates: self.reach(name, |name| self.origin(name), |_| true) }
    }

    /// The same by what this clone has recorded itself.
    pub(crate) fn own_visibility(&self, name: &BranchId) -> Visibility {
        Visibility { of_user: self.reach(name, |name| self.branch(name), |_| false), of_teammates: Reach::new() }
    }

    /// Whether this clone has recorded a merge itself.
    pub(crate) fn is_own(&self, merge: &Merge) -> bool {
        self.record.merges.source_of(&merge.id()).is_none()
    }

    /// `account` gives a branch's parent, and `believes` says which clones' parents and merges count.
    fn reach(
        &self,
        name: &BranchId,
        account: impl Fn(&BranchId) -> Option<&'a Branch>,
        believes: fn(&Source) -> bool,
    ) -> Reach {
        let mut seen = Reach::new();
        // The latest goes first, so that a branch which is reached in many ways is worked through only once.
        let mut queue = std::collections::BinaryHeap::from([(Timestamp::END, name)]);
        while let Some((until, name)) = queue.pop() {
            if seen.get(name).is_some_and(|known| *known >= until) {
                continue;
            }
            seen.insert(name.clone(), until);
            let branch =
                account(name).filter(|branch| self.record.branches.source_of(&branch.id()).is_none_or(believes));
            if let Some(Branch { parent: Some(parent), since, .. }) = branch {
                queue.push((until.min(*since), self.name_now(parent, *since)));
            }
            for merge in self.merges_into(name).iter().filter(|merge| merge.time <= until) {
                if self.record.merges.source_of(&merge.id()).is_none_or(believes) {
                    queue.push((merge.until, self.source_of(merge)));
                }
            }
        }
        seen
    }
}
