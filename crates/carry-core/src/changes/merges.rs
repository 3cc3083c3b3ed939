//! Finds the branches that were merged into the checked-out one, and what they bring.

use std::collections::HashSet;

use super::branches::{follow, stored_branch};
use super::take_backs::hear_since;
use crate::error::Result;
use crate::handoff::{ListItem, Sources, failure_item, task_view, view};
use crate::model::{BranchId, DecisionKind, TaskRef};
use crate::plugin::Repository;
use crate::project::{Context, Git};
use crate::record::{Lineage, Logged, Merge, OpenItems};
use crate::store::Draft;

/// Records the branches whose own commits have reached the checked-out one.
pub(crate) fn find_merges(context: &Context, draft: &mut Draft) -> Result<()> {
    let head = &context.git.head;
    let Some(repository) = context.git.repository().filter(|_| *head != BranchId::unknown()) else { return Ok(()) };
    let Some(tip) = context.git.tip(head).filter(|tip| !tip.is_empty()) else { return Ok(()) };
    refresh_open_items(context, draft)?;
    // A merge can only have appeared with a new commit, or with a branch that is new to the record.
    let names: Vec<BranchId> = Lineage::new(draft.record()).names().cloned().collect();
    if draft.has_searched_for_merges(head, &tip, names.len()) {
        return Ok(());
    }
    follow(context, draft, names);
    let sources = Sources::new(context, draft);
    let branches = sources.index.lineage.names().len();
    let mut merges = Vec::new();
    for merge in search(&sources, repository, &tip) {
        merges.push(with_open_items(&sources, merge)?);
    }
    let merged: HashSet<&BranchId> =
        merges.iter().map(|merge| sources.index.lineage.name_now(&merge.from, merge.time)).collect();
    let is_merged_rule = |logged: &&Logged| logged.entry.kind == DecisionKind::Rule && merged.contains(logged.branch);
    let first_rule = (!merges.is_empty()).then(|| sources.index.log().entries().iter().find(is_merged_rule)).flatten();
    let first_rule = first_rule.map(|logged| logged.entry.time);
    for merge in merges {
        draft.put(merge);
    }
    // The user may have taken a merged rule back before the merge was noticed.
    hear_since(context, draft, first_rule);
    draft.note_search_for_merges(head, &tip, branches);
    Ok(())
}

fn search(sources: &Sources, repository: &dyn Repository, tip: &str) -> Vec<Merge> {
    let Context { project, git, now } = sources.context;
    let lineage = &sources.index.lineage;
    let candidates = unmerged_commits(git, lineage);
    let commits = Vec::from_iter(candidates.iter().flat_map(|(_, commits)| commits).cloned());
    if commits.is_empty() {
        return Vec::new();
    }
    let reached = project.or_warn(repository.reached(tip, &commits));
    let start = lineage.branch(&git.head).and_then(|head| head.start.as_ref());
    let inherited = start.map(|start| project.or_warn(repository.reached(start, &reached))).unwrap_or_default();
    let [reached, inherited] = [reached, inherited].map(HashSet::<String>::from_iter);
    let ancestors = lineage.ancestors(&git.head);

    let mut merges = Vec::new();
    for (other, commits) in candidates {
        let Some(commit) = commits.into_iter().find(|commit| reached.contains(commit)) else { continue };
        let is_inherited = inherited.contains(&commit);
        let is_ancestor = ancestors.contains(&other);
        // A parent's work is here from the start.
        if is_ancestor && (is_inherited || start.is_none()) {
            continue;
        }
        let arrival = project.or_warn(repository.arrival(&git.head.to_string(), &commit));
        let time = arrival.map_or(*now, |time| sources.context.latest(time));
        merges.push(Merge {
            into: lineage.name_at(&git.head, time),
            from: lineage.name_at(other, time),
            time,
            commit: Some(commit),
            until: time,
            // The open items of a parent, and of what was merged into it, stay with the parent.
            open: (!is_inherited && !is_ancestor).then(OpenItems::default),
        });
    }
    merges
}

/// Each other branch's own commits since it was last merged into the checked-out one or its parent, newest first.
fn unmerged_commits<'a>(git: &Git, lineage: &Lineage<'a>) -> Vec<(&'a BranchId, Vec<String>)> {
    let mut merged = HashSet::new();
    for (name, until) in lineage.visibility(&git.head).iter() {
        let merges = lineage.merges_into(name).iter().filter(|merge| merge.time <= until);
        merged.extend(merges.filter_map(|merge| merge.commit.as_ref()));
    }
    let unmerged = lineage.names().filter(|other| **other != git.head).map(|other| {
        let history = git.history(other);
        let commits =
            history.own_commits.iter().chain(lineage.branch(other).and_then(|known| known.own_commit.as_ref()));
        (other, commits.take_while(|commit| !merged.contains(commit)).cloned().collect())
    });
    unmerged.collect()
}

/// Takes another branch's rules, decisions and open items into the checked-out one, as after a squash merge.
pub(crate) fn import_branch(context: &Context, draft: &mut Draft, name: &str) -> Result<()> {
    let from = stored_branch(context, draft, name)?;
    let sources = Sources::new(context, draft);
    if view(&sources, &sources.current_task(&from))?.is_none() {
        return Err(context.project.no_handoff(&from));
    }
    if from != context.git.head {
        let open = Some(OpenItems::default());
        let merge =
            Merge { into: context.git.head.clone(), from, time: context.now, commit: None, until: context.now, open };
        let merge = with_open_items(&sources, merge)?;
        draft.put(merge);
    }
    Ok(())
}

/// A merged branch's sessions may be taken in only after the merge.
fn refresh_open_items(context: &Context, draft: &mut Draft) -> Result<()> {
    let sources = Sources::new(context, draft);
    let lineage = &sources.index.lineage;
    let mut refreshed = Vec::new();
    for (merge, _) in lineage.open_merges(&context.git.head) {
        if draft.touched().contains(lineage.source_of(merge)) {
            refreshed.push(with_open_items(&sources, merge.clone())?);
        }
    }
    for merge in refreshed {
        draft.put(merge);
    }
    Ok(())
}

/// Gives a merge that brings open items those of its branch, unless the work there has gone on since.
fn with_open_items(sources: &Sources, merge: Merge) -> Result<Merge> {
    let branch = sources.index.lineage.name_now(&merge.from, merge.time);
    let earlier = sources.index.tasks(branch).iter().filter(|task| task.began() <= merge.time);
    let last = earlier.max_by_key(|task| task.updated().min(merge.time));
    let Some(task) = last.filter(|_| merge.open.is_some()) else { return Ok(merge) };
    let view = task_view(sources, &TaskRef { branch: branch.clone(), task: Some(task.id.clone()) })?;
    if view.work.requests.last().is_some_and(|request| request.time > merge.time) {
        return Ok(merge);
    }
    let texts = |items: &[ListItem]| {
        items.iter().filter(|item| !view.is_dismissed(item)).map(|item| item.text.clone()).collect()
    };
    let failures = view.work.failures.iter().map(|failure| failure_item(failure, &sources.context.project.redactor));
    let open = OpenItems {
        task: Some(task.id.clone()),
        pending: texts(&view.pending),
        questions: texts(&view.questions),
        gotchas: texts(&Vec::from_iter(failures.chain(view.gotchas.iter().cloned()))),
    };
    // The turn that made the merge ends after it.
    Ok(Merge { until: merge.until.max(task.updated()), open: Some(open), ..merge })
}
