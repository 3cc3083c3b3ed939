//! Records the branches that were merged into the checked-out one, and what they bring.

use super::branches::{follow, stored_branch};
use super::merge_search::search;
use crate::error::Result;
use crate::handoff::{ListItem, Sources, failure_item, task_view, view};
use crate::model::{BranchId, TaskRef};
use crate::project::Context;
use crate::record::{Lineage, Merge, OpenItems};
use crate::store::Draft;

/// Records the branches whose work has reached the checked-out one.
pub(crate) fn find_merges(context: &Context, draft: &mut Draft) -> Result<()> {
    let head = &context.git.head;
    let Some(repository) = context.git.repository().filter(|_| *head != BranchId::unknown()) else { return Ok(()) };
    let Some(tip) = context.git.tip(head).filter(|tip| !tip.is_empty()) else { return Ok(()) };
    refresh_open_items(context, draft)?;
    // A merge can only have appeared with a new commit, or with a branch that is new to the record.
    let names: Vec<BranchId> = Lineage::new(draft.record()).names().cloned().collect();
    if draft.merge_search(head).is_some_and(|last| last.tip == tip && last.branches == names.len()) {
        return Ok(());
    }
    follow(context, draft, names);
    let sources = Sources::new(context, draft);
    let (found, note) = search(context, draft, &sources.index.lineage, repository, &tip);
    let mut merges = Vec::new();
    for merge in found {
        merges.push(with_open_items(&sources, merge)?);
    }
    for merge in merges {
        draft.put(merge);
    }
    if let Some(note) = note {
        draft.note_merge_search(head, note);
    }
    Ok(())
}

/// Takes another branch's decisions and open items into the checked-out one, as if it had been merged.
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
        draft.amend(merge);
    }
    Ok(())
}

/// Gives a merge that brings open items those of its branch, unless the work there has gone on since.
fn with_open_items(sources: &Sources, merge: Merge) -> Result<Merge> {
    let branch = sources.index.lineage.name_now(&merge.from, merge.time);
    // A squash may have been made some time before it arrived.
    let made = merge.time.min(merge.until);
    let earlier = sources.index.tasks(branch).iter().filter(|task| task.began() <= made);
    let last = earlier.max_by_key(|task| task.updated().min(made));
    let Some(task) = last.filter(|_| merge.open.is_some()) else { return Ok(merge) };
    let view = task_view(sources, &TaskRef { branch: branch.clone(), task: Some(task.id.clone()) })?;
    if view.work.requests.last().is_some_and(|request| request.time > made) {
        return Ok(merge);
    }
    let texts = |items: &[ListItem]| {
        items.iter().filter(|item| !view.is_dismissed(item)).map(|item| item.text.clone()).collect()
    };
    let failures = view.work.failures.iter().map(|failure| failure_item(failure, &sources.context.project.redactor));
    let open = OpenItems {
        task: Some(task.id.clone()),
        teammate: task.teammates().next().cloned(),
        pending: texts(&view.pending),
        questions: texts(&view.questions),
        gotchas: texts(&Vec::from_iter(failures.chain(view.gotchas.iter().cloned()))),
    };
    // The turn that made the merge ends after it.
    Ok(Merge { until: merge.until.max(task.updated()), open: Some(open), ..merge })
}
