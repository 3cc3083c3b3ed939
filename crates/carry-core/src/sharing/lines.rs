//! Gathers the facts that go along with the sessions of a push.

use std::collections::{BTreeSet, HashSet};

use super::bundle::{Line, Shared, session_hash};
use super::selection::{deletion_key, entries, fact_key, merge_key, related};
use crate::model::{BranchId, TaskId, TaskRef, Timestamp};
use crate::record::{Branch, Deletion, Fact, Index, Merge, SessionSummary, Table, TaskChange};
use crate::store::Selection;

/// The facts that this clone wrote, each with its time.
pub(super) fn own<T: Fact>(table: &Table<T>) -> impl Iterator<Item = (Timestamp, &T)> {
    let own = table.versions().filter(|version| version.source().is_none());
    own.filter_map(|version| Some((version.written(), version.fact()?)))
}

/// The facts that go along with `sessions`.
pub(super) fn lines(index: &Index, selection: &Selection, sessions: Vec<SessionSummary>) -> Vec<Line> {
    let (record, lineage) = (index.record, &index.lineage);
    let spans = Vec::from_iter(sessions.iter().flat_map(|it| it.spans.iter().map(move |span| (&it.key, span))));
    let entries = entries(index, selection, &spans);
    let facts = Vec::from_iter(own(&record.task_facts).filter(|(_, fact)| {
        // How far a summarizer has read, and why it failed, matter only here.
        let is_local = matches!(fact.change, TaskChange::Summarized(_) | TaskChange::SummarizerFailed(_));
        // The commit that counts is that of the clone which worked on the task last.
        let is_idle_mark = matches!(fact.change, TaskChange::UpToDateAt(_)) && {
            let place =
                TaskRef { branch: lineage.name_now(&fact.branch, fact.time).clone(), task: Some(fact.task.clone()) };
            let last = index.task(&place).and_then(|task| task.spans.last());
            last.is_some_and(|last| record.sessions.source_of(&last.session.key).is_some())
        };
        !is_local && !is_idle_mark && selection.items.contains(&fact_key(fact))
    }));

    let mut branches = BTreeSet::from_iter(spans.iter().map(|(_, span)| lineage.branch_of(span)));
    branches.extend(facts.iter().map(|(_, fact)| lineage.name_now(&fact.branch, fact.time)));
    let of_branches = entries.iter().filter(|entry| !entry.scope.lasts());
    branches.extend(of_branches.map(|entry| lineage.name_now(&entry.branch, entry.time)));
    let merges = own(&record.merges).filter(|(_, merge)| selection.items.contains(&merge_key(merge)));
    branches.extend(merges.map(|(_, merge)| lineage.name_now(&merge.into, merge.time)));
    let branches = related(index, branches);
    let is_related = |branch: &BranchId, time| branches.contains(lineage.name_now(branch, time));

    let mut tasks: HashSet<&TaskId> = spans.iter().map(|(_, span)| &span.task).collect();
    tasks.extend(facts.iter().map(|(_, fact)| &fact.task));
    let roots: HashSet<&TaskId> = tasks.into_iter().map(|task| record.task_now(task)).collect();

    let mut lines = Vec::new();
    let mut add = |written, fact| lines.push(Line { written, fact });
    for entry in entries {
        add(record.entries.version(&entry.id).map_or(entry.time, |it| it.written()), Shared::Entry(entry));
    }
    for (written, fact) in facts {
        add(written, Shared::Task(fact.clone()));
    }
    for (written, join) in own(&record.joins).filter(|(_, join)| roots.contains(record.task_now(&join.task))) {
        add(written, Shared::Join(join.clone()));
    }
    for (written, branch) in own(&record.branches).filter(|(_, branch)| is_related(&branch.name, branch.since)) {
        let name = lineage.name_now(&branch.name, branch.since);
        let renames =
            record.renames.iter().filter(|it| it.from.name().is_some() && lineage.name_now(&it.from, it.time) == name);
        let former_names = renames.map(|rename| (rename.from.clone(), rename.time)).collect();
        add(written, Shared::Branch(Branch { start: None, former_names, ..branch.clone() }));
    }
    for (written, merge) in own(&record.merges).filter(|(_, merge)| is_related(&merge.into, merge.time)) {
        let open = merge.open.clone().filter(|_| selection.items.contains(&merge_key(merge)));
        add(written, Shared::Merge(Merge { open, ..merge.clone() }));
    }
    let goes = |it: &Deletion| is_related(&it.branch, it.until) || selection.items.contains(&deletion_key(it));
    for (written, deletion) in own(&record.deletions).filter(|(_, deletion)| goes(deletion)) {
        add(written, Shared::Deletion(deletion.clone()));
    }
    for version in record.sessions.versions().filter(|version| version.fact().is_none()) {
        add(Timestamp::BEGINNING, Shared::Forgotten(session_hash(&version.id())));
    }
    for session in sessions {
        add(record.sessions.version(&session.key).map_or(session.updated, |it| it.written()), Shared::Session(session));
    }
    lines
}
