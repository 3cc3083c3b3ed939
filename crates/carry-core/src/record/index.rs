//! What follows from a record. Each part is worked out once, when it is first needed.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::time::Duration;

use super::Record;
use super::facts::{Deletion, Span, TaskChange};
use super::lineage::Lineage;
use super::log::Log;
use super::tasks::{Task, tasks_by_branch};
use crate::model::{BranchId, SessionKey, TaskRef, Timestamp};

pub(crate) struct Index<'a> {
    pub(crate) record: &'a Record,
    pub(crate) lineage: Lineage<'a>,
    tasks: OnceCell<HashMap<&'a BranchId, Vec<Task<'a>>>>,
    log: OnceCell<Log<'a>>,
}

impl<'a> Index<'a> {
    pub(crate) fn new(record: &'a Record) -> Self {
        Self { record, lineage: Lineage::new(record), tasks: OnceCell::new(), log: OnceCell::new() }
    }

    pub(crate) fn log(&self) -> &Log<'a> {
        self.log.get_or_init(|| Log::new(self.record, &self.lineage))
    }

    /// A branch's tasks, in the order in which they began.
    pub(crate) fn tasks(&self, branch: &BranchId) -> &[Task<'a>] {
        self.tasks.get_or_init(|| tasks_by_branch(self.record, &self.lineage)).get(branch).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn task(&self, place: &TaskRef) -> Option<&Task<'a>> {
        let id = self.record.task_now(place.task.as_ref()?);
        self.tasks(&place.branch).iter().find(|task| task.id == id)
    }

    /// The task that a span is a part of, on its branch, both by their names today.
    pub(crate) fn place_of(&self, span: &Span) -> TaskRef {
        let branch = self.lineage.branch_of(span).clone();
        TaskRef { branch, task: Some(self.record.task_now(&span.task).clone()) }
    }

    /// Every request that the user gave with `--next`, with its task and branch by their names today, and its time.
    pub(crate) fn asked(&self) -> impl Iterator<Item = (TaskRef, Timestamp, &'a str)> {
        self.record.task_facts.iter().filter(|fact| fact.teammate.is_none()).filter_map(|fact| {
            let TaskChange::Asked(text) = &fact.change else { return None };
            let branch = self.lineage.name_now(&fact.branch, fact.time).clone();
            Some((TaskRef { branch, task: Some(self.record.task_now(&fact.task).clone()) }, fact.time, text.as_str()))
        })
    }

    /// The task that a session worked on last. One that the user has only announced does not count yet.
    pub(crate) fn last_place_of(&self, session: &SessionKey) -> Option<TaskRef> {
        let spans = &self.record.sessions.get(session)?.spans;
        let last = spans.last()?;
        let is_announced = last.small_talk && spans.iter().all(|span| span.task != last.task || span.small_talk);
        Some(self.place_of(spans.iter().rfind(|span| is_announced && !span.small_talk).unwrap_or(last)))
    }

    /// Whether nothing was asked or done in a task.
    pub(crate) fn is_small_talk(&self, place: &TaskRef) -> bool {
        self.task(place).is_some_and(Task::is_small_talk)
    }

    /// The task that a branch's handoff is about. That is its newest, unless one that was begun in `folder` is no more
    /// than `patience` behind. Small talk and scripts count only where there is nothing else, and a task that has no
    /// session but `starting` does not count.
    ///
    /// On a branch with no parent, such as `main`, everyone's unrelated work meets. There a teammate's task comes after
    /// the user's own, unless that is more than `patience` behind.
    pub(crate) fn current_task(
        &self,
        branch: &BranchId,
        folder: &str,
        patience: Duration,
        starting: Option<&SessionKey>,
    ) -> TaskRef {
        let tasks = self.tasks(branch).iter().filter(|task| !task.has_only(|session| Some(&session.key) == starting));
        let weight = |task: &Task| (!task.is_small_talk(), !task.has_only(|session| session.headless));
        let rank = |task: &&Task| (weight(task), task.updated());
        let preferred = tasks.clone().max_by_key(rank).map(|newest| {
            let is_shared = self.lineage.parent(branch).is_none();
            let is_near = |task: &Task| task.first_span().is_none_or(|span| span.folder == folder);
            let preference = |task: &&Task| (!(is_shared && task.is_teammates()), is_near(task), task.updated());
            let rivals = tasks
                .filter(|task| weight(task) == weight(newest) && newest.updated().since(task.updated()) <= patience);
            rivals.max_by_key(preference).unwrap_or(newest)
        });
        TaskRef { branch: branch.clone(), task: preferred.map(|task| task.id.clone()) }
    }

    /// The sentences that were deleted from a branch's handoffs.
    pub(crate) fn deletions(&self, branch: &BranchId) -> impl Iterator<Item = &'a Deletion> {
        let all = self.record.deletions.iter();
        all.filter(move |deletion| self.lineage.name_now(&deletion.branch, deletion.until) == branch)
    }
}
