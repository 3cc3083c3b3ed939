//! Opens tasks, joins them, and records facts about them.

use crate::model::{BranchId, SessionKey, TaskId, TaskRef, Timestamp};
use crate::project::Context;
use crate::record::{Fact, Index, Join, Lineage, TaskChange, TaskFact};
use crate::store::Draft;

/// Gives `place` the id that its task has today. If it has no task, one is opened.
pub(super) fn open_task(context: &Context, draft: &mut Draft, place: &mut TaskRef) {
    let id = match &place.task {
        Some(id) => draft.record().task_now(id).clone(),
        None => TaskId::of(&[&place.branch.to_string(), &context.now.to_string()]),
    };
    place.task = Some(id);
    if Index::new(draft.record()).task(place).is_none() {
        add_task_fact(draft, place, context.now, TaskChange::Opened);
    }
    draft.touch(&place.branch);
}

/// Records something about the task at `place`, if it has one.
pub(super) fn add_task_fact(draft: &mut Draft, place: &TaskRef, time: Timestamp, change: TaskChange) {
    if let Some(task) = &place.task {
        let branch = Lineage::new(draft.record()).name_at(&place.branch, time);
        draft.put(TaskFact::new(task.clone(), branch, time, change));
    }
}

/// Removes those facts about the task at `place` that are `unwanted`.
pub(super) fn remove_task_facts(draft: &mut Draft, place: &TaskRef, unwanted: impl Fn(&TaskChange) -> bool) {
    let index = Index::new(draft.record());
    let facts = index.task(place).into_iter().flat_map(|task| &task.facts);
    let ids: Vec<String> = facts.filter(|fact| unwanted(&fact.change)).map(|fact| fact.id()).collect();
    for id in &ids {
        draft.remove::<TaskFact>(id);
    }
}

/// Notes that the handoffs of these tasks are up to date with their branches' commits.
pub(crate) fn mark_up_to_date<'a>(context: &Context, draft: &mut Draft, places: impl IntoIterator<Item = &'a TaskRef>) {
    let index = Index::new(draft.record());
    let mut facts = Vec::new();
    for place in places {
        let Some((task, tip)) = index.task(place).zip(context.git.tip(&place.branch)) else { continue };
        if task.commit() != Some(&tip) {
            // It must come after the one that it overrules, which a clock that is ahead may have dated.
            let is_mark = |fact: &&&TaskFact| matches!(fact.change, TaskChange::UpToDateAt(_));
            let last = task.facts.iter().rfind(is_mark).map(|fact| fact.time.plus_millis(1));
            let time = context.now.max(last.unwrap_or_default());
            let branch = index.lineage.name_at(&place.branch, time);
            facts.push((&place.branch, TaskFact::new(task.id.clone(), branch, time, TaskChange::UpToDateAt(tip))));
        }
    }
    for (branch, fact) in facts {
        draft.put(fact);
        draft.touch(branch);
    }
}

/// Has the handoff of the task at `place` also tell of the tasks of `sessions`, until it is worked on again.
pub(crate) fn add_overview(context: &Context, draft: &mut Draft, place: &TaskRef, sessions: &[SessionKey]) {
    let index = Index::new(draft.record());
    let since = sessions.iter().filter_map(|key| index.record.sessions.get(key)).map(|session| session.updated).min();
    if let Some((task, since)) = index.task(place).zip(since) {
        // The session's clock may be ahead of this one.
        let time = context.now.max(task.updated());
        add_task_fact(draft, place, time, TaskChange::Overview(since));
    }
}

/// Makes one task of the tasks of these sessions, leaving out small talk.
pub(crate) fn join(draft: &mut Draft, sessions: &[SessionKey]) {
    let index = Index::new(draft.record());
    let mut tasks = Vec::new();
    for session in sessions.iter().filter_map(|key| index.record.sessions.get(key)) {
        let place = index.last_place_of(&session.key).filter(|place| !index.is_small_talk(place));
        tasks.extend(place.and_then(|place| place.task).map(|task| (session.created, task)));
    }
    tasks.sort();
    let Some(((_, first), others)) = tasks.split_first() else { return };
    let has_any = |branch: &&BranchId| index.tasks(branch).iter().any(|task| tasks.iter().any(|(_, id)| id == task.id));
    let branches: Vec<BranchId> = index.lineage.names().filter(has_any).cloned().collect();
    for (_, task) in others {
        join_into(draft, task, first);
    }
    for branch in &branches {
        draft.touch(branch);
    }
}

/// Makes `task` a part of `into`, unless they are one already.
pub(super) fn join_into(draft: &mut Draft, task: &TaskId, into: &TaskId) {
    let record = draft.record();
    let join = Join { task: record.task_now(task).clone(), into: record.task_now(into).clone() };
    if join.task != join.into {
        draft.put(join);
    }
}
