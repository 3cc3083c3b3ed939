//! Puts a task in its setting: the log, merged branches, the parent branch and the other tasks.

use std::collections::HashSet;

use super::Sources;
use super::deletions::Deletions;
use super::goal::moved;
use super::imported::{drop_repeats, follow_log};
use super::log_items::add_log_items;
use super::others::add_other_tasks;
use super::repository::repository_view;
use super::task::task_view;
use super::view::{Background, ListItem, View};
use crate::error::Result;
use crate::model::{BranchId, Scope, TaskRef, is_branch_name};
use crate::record::{Fact, Index, Span, Task, TaskChange};
use crate::text::{clip, key};

/// Everything that a task's handoff could say. `None` if that is nothing.
pub(crate) fn view(sources: &Sources, place: &TaskRef) -> Result<Option<View>> {
    let Sources { context, index, .. } = sources;
    let task = index.task(place);
    let place = &TaskRef {
        branch: place.branch.clone(),
        task: place.task.as_ref().map(|id| index.record.task_now(id).clone()),
    };
    let mut view = task_view(sources, place)?;
    let is_imported = |at: &usize| view.imported.as_ref().is_some_and(|it| it.has_request(&view.work.requests[*at]));
    view.work.moved = moved(&view).filter(|at| !is_imported(at));
    add_log_items(&mut view, index, place);
    follow_log(&mut view, index, place);
    add_merged_items(&mut view, index, &place.branch);
    view.background = context.project.or_warn(background(sources, place, view.work.goal.is_some()));
    let has_open_items = [&view.pending, &view.questions, &view.gotchas].iter().any(|items| !items.is_empty());
    // Rules for all projects alone are no reason to keep files in this one.
    let has_own_entries = view.rules.iter().chain(&view.decisions).any(|entry| entry.scope != Scope::User);
    if task.is_none() && view.background.is_none() && !has_own_entries && !has_open_items {
        return Ok(None);
    }

    let earlier = view.background.iter().flat_map(|background| &background.work.requests);
    view.teammates.extend(earlier.filter_map(|request| request.teammate.clone()));
    view.project = context.project.name();
    // With no repository to ask, the session's own word for its branch is the best there is.
    let recorded = || index.record.sessions.get(&view.sessions.last()?.key)?.branch.clone();
    view.branch = place.branch.to_name().or_else(|| recorded().filter(|name| is_branch_name(name)));
    view.repository = repository_view(sources, &place.branch, &view.work.files)?;
    context.project.or_warn(add_other_tasks(sources, &mut view, place));
    drop_repeats(&mut view);
    view.stale = task.and_then(|task| staleness(sources, place, task)).map(str::to_owned);
    Ok(Some(view))
}

/// The rules for all of the user's projects, where a branch has no [`view`]. `None` if there are none.
pub(crate) fn view_of_user_rules(sources: &Sources, branch: &BranchId) -> Option<View> {
    let mut view = View { project: sources.context.project.name(), ..View::default() };
    add_log_items(&mut view, &sources.index, &TaskRef { branch: branch.clone(), task: None });
    Some(view).filter(|view| !view.rules.is_empty())
}

/// A task in a few words.
pub(crate) fn describe(sources: &Sources, place: &TaskRef) -> String {
    let Some(task) = sources.index.task(place) else { return String::new() };
    let gist = Deletions::of(&sources.index, &place.branch).gist_of(task);
    description(&sources.context.project.redactor.redact(&gist))
}

/// The first eight words of `text`.
pub(crate) fn description(text: &str) -> String {
    let words = text.split_whitespace().take(8).collect::<Vec<_>>().join(" ");
    clip(&words, 80).trim_end_matches(['.', ',', ':', ';', '…', ' ']).to_owned()
}

/// Why a task's handoff is out of date, as far as the record and git show.
fn staleness(sources: &Sources, place: &TaskRef, task: &Task) -> Option<&'static str> {
    let tip = sources.context.git.tip(&place.branch);
    if let Some((tip, seen)) = tip.zip(task.commit()).filter(|(tip, seen)| tip != seen) {
        let mark = task.facts.iter().rfind(|fact| matches!(fact.change, TaskChange::UpToDateAt(_)));
        let is_pulled = mark.is_some_and(|mark| sources.index.record.task_facts.source_of(&mark.id()).is_some());
        let reached = || sources.context.git.repository()?.reached(&tip, &[seen.to_owned()]).ok();
        return Some(match is_pulled && !seen.is_empty() && reached().is_some_and(|reached| reached.is_empty()) {
            true => "it was written at a commit that this clone's branch lacks",
            false => "the branch has a newer commit",
        });
    }
    let updated = task.updated();
    let has_newer =
        sources.index.tasks(&place.branch).iter().any(|other| other.updated() > updated && !other.is_small_talk());
    (has_newer && sources.current_task(&place.branch) != *place)
        .then_some("a newer session on this branch worked on another task")
}

/// A merged branch's open items stay through the first task that begins after the merge.
fn add_merged_items(view: &mut View, index: &Index, branch: &BranchId) {
    let tasks = index.tasks(branch);
    let last_but_one = tasks.iter().rev().nth(1).map(Task::began);
    for (merge, open) in index.lineage.open_merges(branch) {
        if last_but_one > Some(merge.time) {
            continue;
        }
        let credit = open.teammate.as_ref().map(|teammate| format!(" · {}", teammate.credit()));
        let tag = format!("from {}{}", index.lineage.source_of(merge), credit.unwrap_or_default());
        for (items, merged) in [
            (&mut view.pending, &open.pending),
            (&mut view.questions, &open.questions),
            (&mut view.gotchas, &open.gotchas),
        ] {
            let known: HashSet<String> = items.iter().map(|item| key(&item.text)).collect();
            let new = merged.iter().filter(|text| !known.contains(&key(text)));
            items.extend(new.map(|text| ListItem::new(text, Some(&tag))));
        }
    }
}

/// The work that the branch grew out of, until it has a session of its own that sets a goal.
fn background(sources: &Sources, place: &TaskRef, has_goal: bool) -> Result<Option<Background>> {
    let index = &sources.index;
    let came_from =
        came_from(sources, place)?.filter(|branch| index.lineage.visibility(&place.branch).includes(branch));
    let has_sessions = index.tasks(&place.branch).iter().any(|task| !task.spans.is_empty() && !task.is_small_talk());
    let (branch, task) = match (came_from, index.lineage.parent(&place.branch)) {
        (Some(branch), _) => (branch, place.task.as_ref()),
        (None, Some((parent, since))) if !has_sessions => {
            let earlier = index.tasks(parent).iter().filter(|task| task.began() <= since);
            (parent, earlier.max_by_key(|task| (!task.is_small_talk(), task.updated().min(since))).map(|task| task.id))
        }
        (None, Some((parent, _))) if !has_goal => (parent, place.task.as_ref()),
        _ => return Ok(None),
    };
    let mut work = task_view(sources, &TaskRef { branch: branch.clone(), task: task.cloned() })?.work;
    Deletions::of(index, &place.branch).strike_work(&mut work);
    Ok((!work.requests.is_empty()).then(|| Background {
        branch: branch.clone(),
        task: task.cloned(),
        same_session: came_from.is_some(),
        work,
    }))
}

/// The branch on which a task's only session worked before it came to this one.
fn came_from<'a>(sources: &Sources<'a>, place: &TaskRef) -> Result<Option<&'a BranchId>> {
    let Some(&[only]) = sources.index.task(place).map(|task| &task.spans[..]) else { return Ok(None) };
    let mut earlier = only
        .session
        .spans
        .iter()
        .filter(|other| other.began < only.span.began && other.task == only.span.task)
        .peekable();
    if earlier.peek().is_none() {
        return Ok(None);
    }
    let digests = sources.snapshot.digests(&only.session.key)?;
    let has_work =
        |span: &&Span| digests.as_ref().and_then(|all| all.of(span)).is_some_and(|digest| digest.progress.is_some());
    Ok(earlier.rfind(has_work).map(|span| sources.index.lineage.branch_of(span)))
}
