//! What is known of a project, as plain data that can be shared and merged. It names no path of any machine.
//!
//! A [`Record`] is a set of tables. Each fact has an id that comes from its content, so two clones that learn the same
//! thing record the same fact. What follows from the facts, such as a branch's tasks or the rules in force, is never
//! stored: an [`Index`] works it out.

mod dismissals;
mod entry;
mod facts;
mod index;
mod lineage;
mod log;
mod standing;
mod table;
mod tasks;
#[cfg(test)]
mod tests;

pub(crate) use self::dismissals::Dismissals;
pub(crate) use self::entry::{Entry, Judgement};
pub(crate) use self::facts::{
    Branch, Deletion, GivenNote, Join, Merge, OpenItems, Rename, SessionSummary, Span, StoredBrief, Summarized,
    TaskChange, TaskFact, TaskStart,
};
pub(crate) use self::index::Index;
pub(crate) use self::lineage::{Lineage, Visibility};
pub(crate) use self::log::{Log, Logged, wording_of};
pub(crate) use self::standing::{Group, Standing};
pub(crate) use self::table::{Fact, Holds, Source, Stamp, Table, Tables, Version, tables};
pub(crate) use self::tasks::{Task, TaskSpan};
use crate::model::{SessionKey, TaskId};

tables! {
    /// Every fact about a project that could be shared with another clone.
    Record,
    /// One version of a fact of the record: a line of its file.
    Row {
        sessions: Session(SessionSummary),
        entries: Entry(Entry),
        notes: Note(GivenNote),
        task_starts: TaskStart(TaskStart),
        task_facts: Task(TaskFact),
        joins: Join(Join),
        branches: Branch(Branch),
        renames: Rename(Rename),
        merges: Merge(Merge),
        deletions: Deletion(Deletion),
    }
}

impl Record {
    /// Adds all that `other` knows. Neither the order of merges nor repeating one changes the result.
    pub(crate) fn merge(&mut self, other: &Self) {
        for row in other.rows() {
            self.insert(row);
        }
        // The clone that forgot a session cannot have removed the entries from it that only another clone had.
        let sessions = &self.sessions;
        self.entries.bury(|entry| entry.session.as_ref().is_some_and(|session| sessions.is_removed(session)));
        self.notes.bury(|note| sessions.is_removed(&note.session));
        self.task_starts.bury(|start| sessions.is_removed(&start.session));
    }

    /// The clone of each fact that was pulled.
    pub(crate) fn sources(&self) -> impl Iterator<Item = &Source> {
        let Self { sessions, entries, task_facts, joins, branches, merges, deletions, .. } = self;
        let of_tasks = sessions.sources().chain(entries.sources()).chain(task_facts.sources()).chain(joins.sources());
        of_tasks.chain(branches.sources()).chain(merges.sources()).chain(deletions.sources())
    }

    /// Takes out all that was pulled from these clones.
    pub(crate) fn drop_pulled(&mut self, is_unwanted: impl Fn(&Source) -> bool) {
        self.sessions.drop_pulled(|source, _| is_unwanted(source));
        self.entries.drop_pulled(|source, _| is_unwanted(source));
        self.task_facts.drop_pulled(|source, _| is_unwanted(source));
        self.joins.drop_pulled(|source, _| is_unwanted(source));
        self.branches.drop_pulled(|source, _| is_unwanted(source));
        self.merges.drop_pulled(|source, _| is_unwanted(source));
        self.deletions.drop_pulled(|source, _| is_unwanted(source));
    }

    /// Whether the user has had this session forgotten.
    pub(crate) fn is_forgotten(&self, session: &SessionKey) -> bool {
        self.sessions.is_removed(session)
    }

    /// The task that `task` is a part of today.
    pub(crate) fn task_now<'a>(&'a self, task: &'a TaskId) -> &'a TaskId {
        let into = |task: &&'a TaskId| self.joins.get(task).map(|join| &join.into);
        let mut now = task;
        for _ in 0..=self.joins.versions().len() {
            match into(&now) {
                Some(next) => now = next,
                None => return now,
            }
        }
        // Two clones have each joined one task into the other, and `now` is in that circle. Its lowest id stands for
        // it.
        std::iter::successors(into(&now), into).take_while(|task| *task != now).fold(now, Ord::min)
    }
}
