//! Asks git which other branches' work has reached the checked-out one.

use std::collections::HashSet;

use crate::model::{BranchId, Timestamp};
use crate::plugin::{BranchWork, Repository};
use crate::project::{Context, Git};
use crate::record::{Lineage, Merge, OpenItems};
use crate::store::{MergeSearch, Snapshot};

/// Another branch, with the commits that it has had since it was last merged into the checked-out one or its parent.
struct Candidate<'a> {
    name: &'a BranchId,
    work: BranchWork,
}

/// A branch whose work is in the checked-out one's history.
struct Found<'a> {
    from: &'a BranchId,
    /// The last of its commits whose work is there.
    commit: String,
    /// The commit of that history which has the work: the same one, unless it was rewritten.
    here: String,
    /// When it was squashed or rebased.
    rewritten: Option<Timestamp>,
}

/// The merges in the history of `tip` that the record lacks, and the note that spares the next search this one's work.
/// There is no note if the search failed.
pub(super) fn search(
    context: &Context,
    snapshot: &Snapshot,
    lineage: &Lineage,
    repository: &dyn Repository,
    tip: &str,
) -> (Vec<Merge>, Option<MergeSearch>) {
    let Context { project, git, now, .. } = context;
    let candidates = candidates(git, lineage);
    let mut found = reachable(context, repository, tip, &candidates);

    let earlier = earlier_search(context, snapshot, lineage, repository);
    let (mut names, mut works, mut compared) = (Vec::new(), Vec::new(), Vec::new());
    for Candidate { name, work } in candidates {
        let Some(newest) = work.tips.first() else { continue };
        let searched = earlier.filter(|search| search.has_compared(newest)).map(|search| search.tip.clone());
        compared.push(newest.clone());
        names.push(name);
        works.push(BranchWork { searched, ..work });
    }
    let rewritten = if works.is_empty() { Ok(Vec::new()) } else { repository.rewritten_merges(tip, &works) };
    let note = rewritten.is_ok().then(|| MergeSearch::new(*now, tip, lineage.names().len(), &compared));
    for (from, merge) in names.into_iter().zip(project.or_warn(rewritten)) {
        let Some(merge) = merge else { continue };
        found.push(Found { from, commit: merge.original, here: merge.commit, rewritten: Some(merge.time) });
    }
    (merge_facts(context, lineage, repository, found), note)
}

/// The other branches that have commits of their own to merge.
fn candidates<'a>(git: &Git, lineage: &Lineage<'a>) -> Vec<Candidate<'a>> {
    let mut merged = HashSet::new();
    // Another clone's word for a merge may be taken away again, so this one looks for itself.
    for (name, until) in lineage.own_visibility(&git.head).iter() {
        let merges = lineage.merges_into(name).iter().filter(|merge| merge.time <= until && lineage.is_own(merge));
        merged.extend(merges.filter_map(|merge| merge.commit.as_ref()));
    }
    let is_unmerged = |commit: &&String| !merged.contains(commit);

    let mut candidates = Vec::new();
    for name in lineage.names().filter(|name| **name != git.head) {
        let history = git.history(name);
        // The record keeps a commit that the reflogs have lost.
        let recorded = lineage.own_commits(name);
        let own_commits = Vec::from_iter(history.own_commits.iter().chain(recorded).take_while(is_unmerged).cloned());
        if own_commits.is_empty() {
            continue;
        }
        let is_logged = !history.tips.is_empty() && !history.own_commits.is_empty();
        let tips = if is_logged { &history.tips } else { &own_commits };
        let tips = history.tip.iter().chain(tips).take_while(is_unmerged).cloned().collect();
        candidates.push(Candidate { name, work: BranchWork { tips, own_commits, searched: None } });
    }
    candidates
}

/// The candidates that have a commit of their own in the history of `tip`.
fn reachable<'a>(
    context: &Context,
    repository: &dyn Repository,
    tip: &str,
    candidates: &[Candidate<'a>],
) -> Vec<Found<'a>> {
    let commits = Vec::from_iter(candidates.iter().flat_map(|candidate| &candidate.work.own_commits).cloned());
    let reached = reached(context, repository, tip, &commits);
    let found = candidates.iter().filter_map(|candidate| {
        let commit = candidate.work.own_commits.iter().find(|commit| reached.contains(*commit))?;
        Some(Found { from: candidate.name, commit: commit.clone(), here: commit.clone(), rewritten: None })
    });
    found.collect()
}

/// A search whose findings the checked-out branch has: its own last one, or its parent's from before it began.
fn earlier_search<'a>(
    context: &Context,
    snapshot: &'a Snapshot,
    lineage: &Lineage,
    repository: &dyn Repository,
) -> Option<&'a MergeSearch> {
    let head = &context.git.head;
    let branch = lineage.branch(head)?;
    // One that is older than the branch was of a deleted branch with the same name.
    let own = snapshot.merge_search(head).filter(|search| search.time >= branch.since);
    own.or_else(|| {
        let search = snapshot.merge_search(lineage.parent(head)?.0).filter(|search| search.time <= branch.since)?;
        let inherited = reached(context, repository, branch.start.as_ref()?, std::slice::from_ref(&search.tip));
        inherited.contains(&search.tip).then_some(search)
    })
}

fn merge_facts(context: &Context, lineage: &Lineage, repository: &dyn Repository, found: Vec<Found>) -> Vec<Merge> {
    let Context { project, git, now, .. } = context;
    let start = lineage.branch(&git.head).and_then(|head| head.start.as_ref());
    let commits = Vec::from_iter(found.iter().map(|found| found.here.clone()));
    let inherited = start.map(|start| reached(context, repository, start, &commits)).unwrap_or_default();
    let ancestors = lineage.ancestors(&git.head);

    let mut merges = Vec::new();
    for Found { from, commit, here, rewritten } in found {
        let is_inherited = inherited.contains(&here);
        let is_ancestor = ancestors.contains(&from);
        // A parent's work is here from the start.
        if is_ancestor && (is_inherited || start.is_none()) {
            continue;
        }
        let arrival = project.or_warn(repository.arrival(&git.head.to_string(), &here));
        let time = arrival.map_or(*now, |time| context.latest(time));
        merges.push(Merge {
            into: lineage.name_at(&git.head, time),
            from: lineage.name_at(from, time),
            time,
            commit: Some(commit),
            // A server's squash may be pulled long after it was made, and has nothing that was decided in between.
            until: rewritten.map_or(time, |rewritten| context.latest(rewritten).min(time)),
            // The open items of a parent, and of what was merged into it, stay with the parent.
            open: (!is_inherited && !is_ancestor).then(OpenItems::default),
        });
    }
    merges
}

fn reached(context: &Context, repository: &dyn Repository, tip: &str, commits: &[String]) -> HashSet<String> {
    if commits.is_empty() {
        return HashSet::new();
    }
    context.project.or_warn(repository.reached(tip, commits)).into_iter().collect()
}
