//! Replays jj's recent operations, to tell what git's reflogs tell of branches.

use std::collections::HashMap;

use carry_core::Timestamp;
use gix::ObjectId;

use super::nearest::Search;
use super::operations::{Operation, OperationLog, View};
use crate::reflog::Entry;

/// How many of the newest operations are replayed. Snapshots do not count, as they never change the bookmark.
const OPERATIONS: usize = 300;
/// How many operations are read at most, snapshots included.
const READ: usize = 5000;

/// What became of the working copy and the bookmarks. Bookmarks have today's names.
#[derive(Default)]
pub(super) struct Timeline {
    /// The working copy's bookmark at the first operation, and then each change of it, oldest first.
    pub(super) switches: Vec<(Timestamp, Option<String>)>,
    /// Deleted bookmarks are kept.
    pub(super) lives: HashMap<String, Life>,
    /// Today's name for each former name of a bookmark.
    pub(super) renames: HashMap<String, String>,
    /// The bookmarks, with the one that was last created, moved or checked out by name at the front.
    recent: Vec<String>,
}

/// What became of one bookmark.
#[derive(Default)]
pub(super) struct Life {
    /// When it was created, and at which commit.
    pub(super) created: Option<(Timestamp, ObjectId)>,
    /// The bookmark that the working copy belonged to until this one was created on it.
    pub(super) parent: Option<String>,
    /// The commits that it was the first bookmark on, oldest first, each with the trunk's commits at that time.
    pub(super) commits: Vec<(ObjectId, Vec<ObjectId>)>,
    last_target: Option<ObjectId>,
}

impl Timeline {
    /// One with no operation, in which only the default branch, `trunk`, goes before other bookmarks.
    pub(super) fn empty(trunk: Option<&str>) -> Self {
        Self { recent: Vec::from_iter(trunk.map(str::to_owned)), ..Self::default() }
    }

    /// `trunk` is the name of the default branch, and `head_log` is the log of git's HEAD.
    pub(super) fn replay(
        repository: &gix::Repository,
        log: &OperationLog,
        latest: Operation,
        trunk: Option<&str>,
        head_log: &[Entry],
    ) -> Self {
        let mut timeline = Self::empty(trunk);
        let mut search = Search::new(repository, trunk);
        let mut by_git = head_log.iter().filter_map(|entry| Some((entry.time, entry.moved()?.1))).peekable();
        let mut before = None;
        let mut operations = newest(log, latest).into_iter().rev().peekable();
        while let Some(operation) = operations.next() {
            // Only the outcome of a run of snapshots matters.
            if operation.is_snapshot && operations.peek().is_some_and(|next| next.is_snapshot) {
                continue;
            }
            let Some(view) = log.view(&operation, trunk) else { continue };
            let mut created = Vec::new();
            if let Some(before) = &before {
                created = timeline.note_names(&operation, before, &view);
                timeline.note_recent(&operation, before, &view);
            }
            timeline.note_targets(&view);
            while let Some((_, name)) = by_git.next_if(|(time, _)| *time <= operation.time) {
                timeline.recent.retain(|other| other != name);
                timeline.recent.insert(0, name.to_owned());
            }
            // While jj sets a repository up, it has a working copy before it knows any bookmark.
            let is_midway = operations.peek().is_some_and(Operation::is_setup);
            // The commits of an old operation may have been collected as garbage.
            if let Some(Ok(nearest)) = view.working_copy.filter(|_| !is_midway).map(|id| search.bookmarks(&view, id)) {
                timeline.note_switch(operation.time, timeline.choose(&nearest), &created);
            }
            before = Some(view);
        }
        timeline
    }

    /// The one among equally near bookmarks that the user dealt with last.
    pub(super) fn choose(&self, bookmarks: &[String]) -> Option<String> {
        self.recent.iter().find(|name| bookmarks.contains(name)).or(bookmarks.first()).cloned()
    }

    /// Notes a rename or the creation of bookmarks, and gives the names of those that were created.
    fn note_names(&mut self, operation: &Operation, before: &View, after: &View) -> Vec<String> {
        let added: Vec<_> = after.bookmarks.iter().filter(|(name, _)| !before.bookmarks.contains_key(*name)).collect();
        let gone: Vec<_> = before.bookmarks.iter().filter(|(name, _)| !after.bookmarks.contains_key(*name)).collect();
        if let ([(new, new_targets)], [(old, old_targets)]) = (&added[..], &gone[..])
            && new_targets == old_targets
        {
            self.rename(old, new);
            return Vec::new();
        }
        let mut created = Vec::new();
        for (name, targets) in added {
            self.renames.remove(name);
            // A bookmark that returns to where it was deleted, as by `jj undo`, is the same one.
            if self.lives.get(name).is_none_or(|life| life.last_target != Some(targets[0])) {
                self.lives
                    .insert(name.clone(), Life { created: Some((operation.time, targets[0])), ..Life::default() });
                created.push(name.clone());
            }
        }
        created
    }

    fn rename(&mut self, old: &str, new: &str) {
        if let Some(life) = self.lives.remove(old) {
            self.lives.insert(new.to_owned(), life);
        }
        self.renames.remove(new);
        let switches = self.switches.iter_mut().filter_map(|(_, name)| name.as_mut());
        let parents = self.lives.values_mut().filter_map(|life| life.parent.as_mut());
        for name in switches.chain(parents).chain(self.renames.values_mut()).chain(&mut self.recent) {
            if name == old {
                new.clone_into(name);
            }
        }
        self.renames.insert(old.to_owned(), new.to_owned());
    }

    fn note_recent(&mut self, operation: &Operation, before: &View, after: &View) {
        // Of several bookmarks on one commit, `jj new NAME` and `jj edit NAME` say which one is meant.
        let is_asked_for = |name: &str| {
            before.working_copy != after.working_copy && operation.command.split(' ').skip(1).any(|word| word == name)
        };
        let is_moved = |name: &str| before.bookmarks.get(name) != after.bookmarks.get(name);
        for name in after.bookmarks.keys() {
            if !self.recent.contains(name) {
                self.recent.push(name.clone());
            }
        }
        // The sort is stable, so bookmarks that move together keep their order.
        self.recent.sort_by_cached_key(|name| (!is_asked_for(name), !is_moved(name)));
    }

    fn note_targets(&mut self, view: &View) {
        let is_unmoved =
            |name: &str, id: ObjectId| self.lives.get(name).is_some_and(|life| life.last_target == Some(id));
        let targets = view.bookmarks.iter().map(|(name, targets)| (name, targets[0]));
        let (unmoved, moved): (Vec<_>, Vec<_>) = targets.partition(|(name, id)| is_unmoved(name, *id));
        for (name, id) in moved {
            let life = self.lives.entry(name.clone()).or_default();
            life.last_target = Some(id);
            if unmoved.iter().all(|(_, taken)| *taken != id) {
                life.commits.push((id, view.trunk.clone()));
            }
        }
    }

    fn note_switch(&mut self, time: Timestamp, bookmark: Option<String>, created: &[String]) {
        let previous = self.switches.last().map(|(_, name)| name);
        if previous == Some(&bookmark) {
            return;
        }
        if let Some(name) = bookmark.as_ref().filter(|name| created.contains(name))
            && let Some(life) = self.lives.get_mut(name)
        {
            life.parent = previous.cloned().flatten();
        }
        self.switches.push((time, bookmark));
    }
}

/// The operations to replay, newest first.
fn newest(log: &OperationLog, latest: Operation) -> Vec<Operation> {
    let mut operations = Vec::new();
    let mut counted = 0;
    for operation in std::iter::successors(Some(latest), |operation| log.parent(operation)).take(READ) {
        counted += usize::from(!operation.is_snapshot);
        operations.push(operation);
        if counted == OPERATIONS {
            break;
        }
    }
    operations
}
