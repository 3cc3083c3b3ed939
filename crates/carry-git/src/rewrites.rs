//! Finds squash and rebase merges, which leave no link in the history, by what their commits change.
//!
//! A commit completes the merge of a branch if its tree is the first to have all that the branch had changed by then,
//! and it changes nothing else itself. That is true of a squash, and of the last commit of a rebase merge.
//!
//! Whatever cannot be read is passed over, since git prunes the objects of deleted branches.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use carry_core::{BranchWork, RewrittenMerge, Timestamp};
use gix::ObjectId;
use gix::bstr::BString;
use gix::revision::walk::Sorting;
use gix::traverse::commit::simple::CommitTimeOrder::NewestFirst;

use crate::commits;
use crate::patch::{Matcher, Patch};

/// How many of the newest commits are searched.
const SEARCHED_COMMITS: usize = 1000;

/// How many branches are looked for the first time. Those with the newest commits go first.
const NEW_BRANCHES: usize = 1000;

/// How many branches are looked for again, in the commits that have come since.
const KNOWN_BRANCHES: usize = 100;

/// How many commits a branch may be ahead by.
const BRANCH_COMMITS: usize = 500;

/// For each of `branches`, its latest squash or rebase merge in the history of `tip`.
pub(crate) fn find(repository: &gix::Repository, tip: &str, branches: &[BranchWork]) -> Vec<Option<RewrittenMerge>> {
    let mut merges = vec![None; branches.len()];
    let Some(tip) = commits::existing(repository, tip) else { return merges };
    let mut groups: BTreeMap<Option<&str>, Vec<_>> = BTreeMap::new();
    for (at, branch) in branches.iter().enumerate() {
        groups.entry(branch.searched.as_deref()).or_default().push((at, branch));
    }
    let mut search = Search { repository, tip, commits: HashMap::new(), matcher: Matcher::new(repository) };
    for (searched, group) in groups {
        let searched = searched.and_then(|id| commits::existing(repository, id));
        let candidates = search.candidates(group, if searched.is_some() { KNOWN_BRANCHES } else { NEW_BRANCHES });
        for (at, merge) in search.merges(candidates, searched) {
            merges[at] = Some(merge);
        }
    }
    merges
}

/// A commit, which is read and compared with its parent once in a search.
struct Commit {
    id: ObjectId,
    tree: ObjectId,
    parents: Vec<ObjectId>,
    /// When it was committed, in seconds.
    time: i64,
    /// The author's date and the subject, which a rebase keeps.
    authored: (i64, BString),
    patch: OnceCell<Option<Patch>>,
}

impl Commit {
    fn read(repository: &gix::Repository, id: ObjectId) -> Option<Self> {
        let object = repository.find_commit(id).ok()?;
        let commit = object.decode().ok()?;
        Some(Self {
            id,
            tree: commit.tree(),
            parents: commit.parents().collect(),
            time: commit.committer().ok()?.seconds(),
            authored: (commit.author().ok()?.seconds(), commit.message().title.to_owned()),
            patch: OnceCell::new(),
        })
    }
}

/// A branch that may have been merged.
struct Candidate<'a> {
    /// Its place among the branches that were asked about.
    at: usize,
    own_commits: &'a [String],
    /// The commits that it has pointed to and that the searched history lacks, newest first.
    tips: Vec<Tip>,
}

struct Tip {
    commit: Rc<Commit>,
    work: OnceCell<Option<Work>>,
}

/// All that a branch had changed at one of its tips.
struct Work {
    /// The last commit that it shares with the searched history.
    base: ObjectId,
    patch: Patch,
}

struct Candidates<'a> {
    branches: Vec<Candidate<'a>>,
    /// The commits that their tips reach and the searched history lacks.
    unmerged: HashSet<ObjectId>,
}

struct Search<'a> {
    repository: &'a gix::Repository,
    tip: ObjectId,
    commits: HashMap<ObjectId, Option<Rc<Commit>>>,
    matcher: Matcher<'a>,
}

impl Search<'_> {
    fn commit(&mut self, id: ObjectId) -> Option<Rc<Commit>> {
        self.commits.entry(id).or_insert_with(|| Commit::read(self.repository, id).map(Rc::new)).clone()
    }

    fn commit_named(&mut self, id: &str) -> Option<Rc<Commit>> {
        self.commit(commits::parse(self.repository, id)?)
    }

    /// The `limit` branches with the newest commits, without those that have nothing left to merge.
    fn candidates<'b>(&mut self, mut group: Vec<(usize, &'b BranchWork)>, limit: usize) -> Candidates<'b> {
        group.sort_by_cached_key(|(_, branch)| {
            Reverse(branch.tips.first().and_then(|id| self.commit_named(id)).map(|commit| commit.time))
        });
        let mut branches = Vec::new();
        for (at, branch) in group.into_iter().take(limit) {
            let commits = branch.tips.iter().filter_map(|id| self.commit_named(id));
            let tips = commits.map(|commit| Tip { commit, work: OnceCell::new() }).collect();
            branches.push(Candidate { at, own_commits: &branch.own_commits, tips });
        }
        let tips = Vec::from_iter(branches.iter().flat_map(|branch| &branch.tips).map(|tip| tip.commit.id));
        let unmerged = commits::not_reached(self.repository, self.tip, &tips);
        for branch in &mut branches {
            branch.tips.retain(|tip| unmerged.contains(&tip.commit.id));
        }
        branches.retain(|branch| !branch.tips.is_empty());
        Candidates { branches, unmerged }
    }

    /// Goes back through the commits that `searched` lacks, until each branch is found or is newer than they are.
    fn merges(&mut self, candidates: Candidates, searched: Option<ObjectId>) -> Vec<(usize, RewrittenMerge)> {
        let Candidates { mut branches, unmerged } = candidates;
        let mut merges = Vec::new();
        if branches.is_empty() {
            return merges;
        }
        let walk = self.repository.rev_walk([self.tip]).sorting(Sorting::ByCommitTime(NewestFirst));
        let Ok(walk) = walk.with_hidden(searched).all() else { return merges };
        for step in walk.map_while(Result::ok).take(SEARCHED_COMMITS) {
            let Some(commit) = self.commit(step.id) else { continue };
            branches.retain(|branch| {
                let Some(tip) = self.merged_tip(branch, &unmerged, &commit) else { return true };
                merges.push((
                    branch.at,
                    RewrittenMerge::new(tip.to_string(), commit.id.to_string(), Timestamp::from_seconds(commit.time)),
                ));
                false
            });
            // A wrong clock may have dated one commit before its parent, so the walk ends only if both are too old.
            let parents = commit.parents.iter().filter_map(|id| self.commit(*id));
            let newest = parents.map(|parent| parent.time).fold(commit.time, i64::max);
            if branches.iter().flat_map(|branch| &branch.tips).all(|tip| tip.commit.time > newest) {
                break;
            }
        }
        merges
    }

    /// The tip of `branch` whose merge `commit` completes.
    ///
    /// Only the tip that the branch had when `commit` was made can be it. An earlier one means that a part of the branch
    /// was cherry-picked, and a later one that the branch took the change from here.
    fn merged_tip(&mut self, branch: &Candidate, unmerged: &HashSet<ObjectId>, commit: &Commit) -> Option<ObjectId> {
        for tip in branch.tips.iter().filter(|tip| tip.commit.time <= commit.time) {
            match tip.work.get_or_init(|| self.work(&tip.commit, branch.own_commits, unmerged)) {
                Some(work) => return self.completes(commit, &tip.commit, work)?.then_some(tip.commit.id),
                // The branch may have merged its own squash, within the second in which that was made.
                None if tip.commit.parents.len() > 1 => {}
                None => break,
            }
        }
        None
    }

    /// `None` if the branch has changed nothing itself, or is too long.
    fn work(&mut self, tip: &Rc<Commit>, own_commits: &[String], unmerged: &HashSet<ObjectId>) -> Option<Work> {
        let mut ahead = HashSet::from([tip.id]);
        let mut shared = Vec::new();
        let mut due = vec![Rc::clone(tip)];
        while let Some(commit) = due.pop() {
            for &parent in &commit.parents {
                if !unmerged.contains(&parent) {
                    shared.push(parent);
                } else if ahead.insert(parent) {
                    due.push(self.commit(parent)?);
                }
            }
            if ahead.len() > BRANCH_COMMITS {
                return None;
            }
        }
        // A branch that was made from another has that one's changes, which alone do not make it merged.
        let mut own = own_commits.iter().filter_map(|id| commits::parse(self.repository, id));
        let first_own = self.commit(own.rfind(|id| ahead.contains(id))?)?;
        if self.commit(*first_own.parents.first()?)?.tree == tip.tree {
            return None;
        }
        let base = shared.into_iter().reduce(|base, other| if self.reaches(other, base) { other } else { base })?;
        Some(Work { base, patch: Patch::between(self.repository, self.commit(base)?.tree, tip.tree)? })
    }

    /// Whether `commit` completes the merge of `work`, which led to `tip`. `None` if that cannot be told.
    fn completes(&mut self, commit: &Commit, tip: &Commit, work: &Work) -> Option<bool> {
        let [parent] = commit.parents[..] else { return Some(false) };
        let before = self.commit(parent)?.tree;
        let patch = commit.patch.get_or_init(|| Patch::between(self.repository, before, commit.tree)).as_ref()?;
        // The last commit of a rebase may only undo a part of an earlier one. Then its parent has all the work too.
        let is_rebased_tip = commit.authored == tip.authored;
        Some(
            (is_rebased_tip || patch.stays_within(&work.patch))
                && self.matcher.has(commit.tree, &work.patch)?
                && self.matcher.has(tip.tree, patch)?
                && (is_rebased_tip || self.matcher.has(before, &work.patch) != Some(true))
                && !self.reaches(work.base, commit.id)
                // Where some of a branch's commits are missing, one of the others may have been taken for its base.
                && self.reaches(self.tip, work.base),
        )
    }

    fn reaches(&self, tip: ObjectId, commit: ObjectId) -> bool {
        self.repository.is_ancestor(commit, tip).unwrap_or(false)
    }
}
