//! Erases words from the facts of the record. Ids, times and the names of branches stay as they are.

use std::collections::{HashMap, HashSet};

use crate::model::Scope;
use crate::project::{Eraser, Erasers};
use crate::record::{
    Entry, Fact, GivenNote, Lineage, Log, Merge, Record, SessionSummary, TaskChange, TaskFact, wording_of,
};
use crate::store::Draft;

pub(crate) fn reword(erasers: &Erasers, draft: &mut Draft) {
    let record = draft.record().clone();
    let eraser = &erasers.own;
    let eraser_for = |entry: &Entry| if entry.scope == Scope::User { &erasers.users } else { eraser };
    for entry in reworded_entries(&record, eraser_for) {
        draft.revise(entry);
    }
    for session in record.sessions.iter() {
        draft.amend(reworded_session(eraser, session.clone()));
    }
    for merge in record.merges.iter() {
        draft.amend(reworded_merge(eraser, merge.clone()));
    }
    for note in record.notes.iter() {
        // What stands before the colon says which sort of note it is.
        let (sort, words) = note.line.split_at(note.line.find([':', '：']).unwrap_or(0));
        let reworded = GivenNote { line: format!("{sort}{}", eraser.erased(words)), ..note.clone() };
        if reworded != *note {
            draft.remove::<GivenNote>(&note.id());
            draft.put(reworded);
        }
    }
    for fact in record.task_facts.iter() {
        replace_task_fact(draft, fact, reworded_change(eraser, fact.change.clone()));
    }
    for warning in &mut draft.state_mut().untold.warnings {
        eraser.erase(warning);
    }
}

/// The entries that have to change, as they are to be. Each keeps its id, so reversals and revisions still name it.
pub(crate) fn reworded_entries<'a>(record: &Record, eraser_for: impl Fn(&Entry) -> &'a Eraser) -> Vec<Entry> {
    let reworded = |entry: &Entry| {
        let eraser = eraser_for(entry);
        let path = entry.path.as_deref().map(|path| eraser.erased(path));
        Entry { text: eraser.erased(&entry.text), path, ..entry.clone() }
    };
    if record.entries.iter().all(|entry| reworded(entry) == *entry) {
        return Vec::new();
    }
    let log = Log::new(record, &Lineage::new(record));
    let entries = Vec::from_iter(log.entries().iter().map(|logged| (logged, reworded(logged.entry))));
    let mut old_wordings = HashMap::<_, HashSet<usize>>::new();
    for (logged, entry) in &entries {
        old_wordings.entry(wording_of(entry)).or_default().insert(logged.wording);
    }
    let targets = record.entries.iter().filter_map(|entry| log.get(entry.reverts.as_ref()?));
    let reverted: HashSet<usize> = targets.map(|target| target.wording).collect();
    let mut changed = Vec::new();
    for (logged, mut entry) in entries {
        // Rules about an old password and its successor now read alike. The reversal of one must not reach the other.
        if reverted.contains(&logged.wording) && old_wordings[&wording_of(&entry)].len() > 1 {
            entry.variant = Some(log.entries()[logged.wording].entry.id.clone());
        }
        if entry != *logged.entry {
            changed.push(entry);
        }
    }
    changed
}

fn reworded_session(eraser: &Eraser, mut session: SessionSummary) -> SessionSummary {
    for text in session.texts_mut() {
        eraser.erase(text);
    }
    session
}

fn reworded_merge(eraser: &Eraser, mut merge: Merge) -> Merge {
    for item in merge.texts_mut() {
        eraser.erase(item);
    }
    merge
}

/// `keep_edits` sees to the mark of a dismissed item.
fn reworded_change(eraser: &Eraser, mut change: TaskChange) -> TaskChange {
    for text in change.texts_mut() {
        eraser.erase(text);
    }
    change
}

/// Gives a fact other words, from which its id may come.
pub(super) fn replace_task_fact(draft: &mut Draft, old: &TaskFact, change: TaskChange) {
    if change == old.change {
        return;
    }
    // A pulled fact keeps its id, by which the next pull replaces it.
    if draft.record().task_facts.source_of(&old.id()).is_some() {
        let mut pulled = old.clone();
        pulled.change = change;
        return draft.amend(pulled);
    }
    let new = TaskFact::new(old.task.clone(), old.branch.clone(), old.time, change);
    if new.id() != old.id() {
        draft.remove::<TaskFact>(&old.id());
    }
    // Of two facts that now say the same, the later counts.
    if draft.record().task_facts.get(&new.id()).is_none_or(|other| other.time <= new.time) {
        draft.put(new);
    }
}
