//! The other tasks that a page tells of, each with its own goal and state.

use std::cmp::Reverse;

use super::Sources;
use super::compose::description;
use super::deletions::Deletions;
use super::page::failure_item;
use super::state::State;
use super::task::task_view;
use super::view::{ListItem, OtherTask, TaskDetails, View};
use crate::digest::Progress;
use crate::error::Result;
use crate::language::gist;
use crate::model::{BranchId, DecisionKind, Scope, SessionKey, TaskRef, Timestamp};
use crate::record::{Index, Standing, Task};

/// How many tasks a page names: of its own sessions, of its branch's other sessions, and in an overview.
const EARLIER_TASKS: usize = 8;
const NEIGHBOURS: usize = 3;
const OVERVIEW_TASKS: usize = 40;
/// An overview has this many of each task's open items, rules and files.
const DETAILS: usize = 4;

/// How much is told of a task.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Depth {
    /// Its first words and its state.
    Name,
    /// Its goal in a line and, unless it is done, where it stopped.
    Line,
    Details,
}

/// Adds the tasks that the view's sessions worked on before, and the branch's newest. After `compact-all`, and until
/// the task is worked on again, it adds all of the project's recent tasks in their place.
pub(super) fn add_other_tasks(sources: &Sources, view: &mut View, place: &TaskRef) -> Result<()> {
    let index = &sources.index;
    let overview = overview_since(index, place, view);
    let branches: Vec<&BranchId> =
        if overview.is_some() { index.lineage.names().collect() } else { vec![&place.branch] };
    let all = branches.into_iter().flat_map(|branch| index.tasks(branch).iter().map(move |task| (branch, task)));
    let mut others: Vec<_> =
        all.filter(|(_, task)| Some(task.id) != place.task.as_ref() && !task.is_small_talk()).collect();
    others.sort_by_cached_key(|(_, task)| Reverse((task.updated(), task.began(), task.id)));

    let own_sessions: Vec<&SessionKey> = view.sessions.iter().map(|facts| &facts.key).collect();
    let (mut chosen, mut unnamed) = (Vec::<(&BranchId, &Task, Depth)>::new(), 0);
    for (branch, task) in others {
        let (depth, most) = match overview {
            Some(since) if task.is_of_sessions_since(since) => (Depth::Details, OVERVIEW_TASKS),
            Some(_) => continue,
            None if task.spans.iter().any(|part| own_sessions.contains(&&part.session.key)) => {
                (Depth::Line, EARLIER_TASKS)
            }
            None => (Depth::Name, NEIGHBOURS),
        };
        if chosen.iter().filter(|(.., other)| *other == depth).count() < most {
            chosen.push((branch, task, depth));
        } else if depth > Depth::Name {
            unnamed += 1;
        }
    }
    let deletions = Deletions::of(index, &place.branch);
    for (branch, task, depth) in chosen {
        let mut other = other_task(sources, branch, task, depth)?;
        other.branch = branch.to_name().filter(|_| *branch != place.branch);
        deletions.strike_other(&mut other);
        // A teammate's task is news to the user, so it gets its whole first sentence.
        if depth == Depth::Name && other.teammate.is_none() {
            other.goal = description(&other.goal);
        }
        view.other_tasks.extend(Some(other).filter(|other| !other.goal.is_empty()));
    }
    if overview.is_some() {
        view.other_tasks.sort_by_key(|other| other.is_done);
    }
    view.unnamed_tasks = unnamed;
    Ok(())
}

/// How far back the overview on a task's page reaches, if it has one that still stands.
fn overview_since(index: &Index, place: &TaskRef, view: &View) -> Option<Timestamp> {
    index.task(place)?.overview().filter(|(time, _)| *time >= view.last_work).map(|(_, since)| since)
}

fn other_task(sources: &Sources, branch: &BranchId, task: &Task, depth: Depth) -> Result<OtherTask> {
    let place = TaskRef { branch: branch.clone(), task: Some(task.id.clone()) };
    let view = task_view(sources, &place)?;
    let brief = view.brief_status.as_ref().filter(|prose| prose.current).map(|prose| &prose.text);
    let state = if depth == Depth::Line { State::of(&view).once_left() } else { State::of(&view) };
    let is_done = matches!(state, State::Done);
    let has_outcome = depth == Depth::Details || (depth == Depth::Line && !is_done);
    let outcome = brief.or(view.status.last()).filter(|_| has_outcome).map(|text| gist(text));
    let stated = view.brief_goal.as_ref().map(|prose| prose.text.clone());
    let stated = stated.or_else(|| Some(view.work.requests[view.work.goal?].typed())).filter(|it| !it.is_empty());
    Ok(OtherTask {
        goal: stated
            .filter(|_| depth == Depth::Details)
            .unwrap_or_else(|| Deletions::of(&sources.index, branch).gist_of(task)),
        state: (!task.spans.is_empty() || view.imported.is_some()).then(|| state.name()),
        is_done,
        is_of_same_session: depth == Depth::Line,
        teammate: task.teammates().next().cloned(),
        outcome: outcome.unwrap_or_default(),
        updated: task.updated(),
        branch: None,
        details: (depth == Depth::Details).then(|| details(sources, &place, &view, is_done)),
    })
}

fn details(sources: &Sources, place: &TaskRef, view: &View, is_done: bool) -> TaskDetails {
    let redactor = &sources.context.project.redactor;
    let failures: Vec<ListItem> = view.work.failures.iter().rev().map(|it| failure_item(it, redactor)).collect();
    let open = [&view.pending, &view.questions, &failures].into_iter();
    let open = open.flat_map(|items| items.iter().filter(|item| !view.is_dismissed(item)).take(DETAILS));
    let standing = if is_done { Vec::new() } else { Standing::at(&sources.index, place).in_force };
    let rules =
        standing.iter().filter(|group| group.scope == Scope::Task && group.shown.entry.kind == DecisionKind::Rule);
    let request = view.work.requests.iter().rfind(|request| !request.is_bare());
    TaskDetails {
        request: request.filter(|_| view.progress != Progress::Answered).map(|it| it.typed()).unwrap_or_default(),
        open: open.map(|item| item.text.clone()).collect(),
        gotchas: view
            .gotchas
            .iter()
            .filter(|item| !view.is_dismissed(item))
            .take(DETAILS)
            .map(|it| it.text.clone())
            .collect(),
        rules: rules.take(DETAILS).map(|group| group.shown.entry.text.clone()).collect(),
        files: view.work.files.0.iter().rev().take(DETAILS).map(|file| file.path.clone()).collect(),
        session: view.sessions.last().map(|facts| facts.key.clone()),
    }
}
