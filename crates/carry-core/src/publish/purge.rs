//! Removes a forgotten session's words from the pages that were written before.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::aside::files_aside;
use super::folder::{FOLDER, active_file};
use super::stored::revision_id;
use crate::changes::Traces;
use crate::error::Result;
use crate::handoff::Heading;
use crate::project::Project;
use crate::record::{Fact, Lineage};
use crate::store::{NamedCopy, Revision, Transaction};
use crate::text::{item_text, key, marker, names};

/// A key shorter than this turns up inside other lines by chance.
const DISTINCT_KEY: usize = 12;

pub(crate) fn purge(project: &Project, transaction: &mut Transaction, traces: &Traces) -> Result<()> {
    // Each branch's page is written anew. Left without its revision by a kill, it would seem to have been edited.
    let branches = Vec::from_iter(transaction.touched().iter().map(|branch| transaction.layout.handoff(branch)));
    for file in branches {
        // One that cannot be read may have edits, so the user must mend it first.
        transaction.text_of(&file)?;
        transaction.remove_file(file);
    }
    let of_copies = purge_named_copies(project, transaction, traces)?;
    purge_files_aside(transaction, traces)?;
    for file in frozen_pages(project, transaction).into_iter().filter(|file| !of_copies.contains(file)) {
        transaction.remove_file(file);
    }
    let state = transaction.state_mut();
    state.revisions.clear();
    state.target_copies.clear();
    state.untold.warnings.clear();
    Ok(())
}

/// Removes the copies of the session's tasks. Those of other tasks lose the lines that quote its rules or name its
/// task, and all that they say of other tasks. Gives the files of the revisions that those then show.
fn purge_named_copies(project: &Project, transaction: &mut Transaction, traces: &Traces) -> Result<HashSet<PathBuf>> {
    let record = transaction.record();
    let lineage = Lineage::new(record);
    let copies = transaction.named_copies().iter().map(|copy| {
        let file = transaction.layout.named_copy(lineage.name_now(&copy.branch, copy.saved), &copy.file);
        (copy.clone(), file, copy.task.as_ref().is_some_and(|task| traces.tasks.contains(record.task_now(task))))
    });
    let mut revisions = HashSet::new();
    for (copy, file, is_of_its_task) in Vec::from_iter(copies) {
        if is_of_its_task {
            transaction.remove_file(file);
            transaction.remove_local::<NamedCopy>(&copy.id());
        } else if let Some(text) = transaction.text_of(&file)? {
            revisions.insert(write_clean_copy(project, transaction, copy, file, without_traces(&text, traces))?);
        }
    }
    Ok(revisions)
}

/// Does the same to the texts that were put aside. One whose task is not known may be the session's, and goes.
fn purge_files_aside(transaction: &mut Transaction, traces: &Traces) -> Result<()> {
    for (file, task) in files_aside(transaction) {
        if task.is_none_or(|task| traces.tasks.contains(transaction.record().task_now(&task))) {
            transaction.remove_file(file);
        } else if let Some(text) = transaction.text_of(&file)? {
            transaction.write_file(file, without_traces(&text, traces));
        }
    }
    Ok(())
}

fn without_traces(page: &str, traces: &Traces) -> String {
    let mut tells_of_others = false;
    let clean = page.split_inclusive('\n').filter(|line| {
        if line.starts_with("## ") || line.starts_with("<!--") {
            tells_of_others = line.trim_end().ends_with(Heading::Others.title());
        }
        !tells_of_others && !has_trace(line, &traces.keys)
    });
    clean.collect()
}

/// Gives the file of the revision that the copy then shows. One that has lost lines becomes a new revision, since an
/// editor's copy of the old one would seem to add them again.
fn write_clean_copy(
    project: &Project,
    transaction: &mut Transaction,
    copy: NamedCopy,
    file: PathBuf,
    mut text: String,
) -> Result<PathBuf> {
    let mut id = revision_id(&text);
    let old = transaction.revision(&id).ok().flatten();
    if old.as_ref().is_none_or(|old| old.markdown != text) {
        let new_id = names::hash(&[&text], 12);
        // It may have been edited.
        text = project.redactor.redact(&text.replacen(&id, &new_id, 1)).into_string();
        id = revision_id(&text);
        let NamedCopy { branch, task, saved: time, .. } = copy.clone();
        let entries = old.map(|old| old.entries).unwrap_or_default();
        transaction.put_revision(&id, Revision { branch, task, time, entries, markdown: text.clone() })?;
    }
    transaction.write_file(file, text);
    let revision = transaction.layout.revision(&id);
    transaction.put_local(NamedCopy { revision: Some(id), ..copy });
    Ok(revision)
}

fn has_trace(line: &str, traces: &[String]) -> bool {
    let item = item_text(line.trim_end());
    let whole = key(item);
    let after_label = item.split_once(": ").map(|(_, rest)| key(rest));
    traces.iter().any(|trace| match trace.len() {
        ..DISTINCT_KEY => whole == *trace || after_label.as_ref() == Some(trace),
        _ => whole.contains(trace),
    })
}

/// The revisions, the copies for launches and targets, and each work tree's handoff unless it has been edited.
fn frozen_pages(project: &Project, transaction: &Transaction) -> Vec<PathBuf> {
    let state = transaction.state();
    let mut files = Vec::new();
    for place in &state.revisions {
        let active = active_file(&place.root);
        let revision = project.or_warn(transaction.revision(&place.id));
        if revision.is_some_and(|revision| fs::read(&active).is_ok_and(|text| text == revision.markdown.as_bytes())) {
            files.push(active);
        }
    }
    let is_carrys = |copy: &&PathBuf| {
        let text = fs::read_to_string(copy).unwrap_or_default();
        marker::revision(text.lines().next().unwrap_or_default()).is_some()
    };
    files.extend(state.target_copies.iter().filter(is_carrys).cloned());
    let in_work_trees = state.roots.iter().map(|root| root.join(FOLDER).join("launches"));
    let folders = in_work_trees.filter(|folder| !folder.ancestors().take(2).any(Path::is_symlink));
    for folder in folders.chain([transaction.layout.launches(), transaction.layout.revisions()]) {
        files.extend(transaction.files_in(&folder));
    }
    files
}
