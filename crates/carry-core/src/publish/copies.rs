//! The named copies of handoffs, and the list of all that are saved.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use super::stored::write_page;
use crate::error::Result;
use crate::handoff::{Handoff, Sources, compose, describe};
use crate::model::{BranchId, Session, TaskRef, Timestamp};
use crate::project::{Context, Eraser};
use crate::record::{Fact, Lineage, Task};
use crate::store::{NamedCopy, Snapshot, Transaction};
use crate::text::names;

/// Masks can make a name longer than file systems allow.
const STEM_BYTES: usize = 200;

/// A handoff in the store.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SavedHandoff {
    /// Its branch. `None` outside git.
    pub branch: Option<String>,
    /// Its file.
    pub path: PathBuf,
    /// What it is about.
    pub name: String,
    /// The time of the last thing that it tells of.
    pub updated: Timestamp,
    /// Whether it is the branch's own handoff, and not a named copy.
    pub current: bool,
}

/// Adds a copy of a handoff, named after its session and its task, to `transaction`. Gives its path.
pub(crate) fn keep_copy(context: &Context, transaction: &mut Transaction, handoff: &Handoff) -> Result<PathBuf> {
    let session = handoff.session.as_ref().and_then(|key| transaction.session(key));
    let source = session.as_ref().map_or("brief", |session| &session.source);
    let title = session.as_ref().and_then(Session::name).unwrap_or(&handoff.description);
    let title = context.project.redactor.redact(title).into_string();
    let name = format!("{source}: {title} — {}", handoff.description);
    let plain = file_stem(&context.project.erasers().own, [source, &title, &handoff.description]);

    let branch = &handoff.place.branch;
    let lineage = Lineage::new(transaction.record());
    let all = transaction.named_copies().iter();
    let on_branch: Vec<_> = all.filter(|copy| lineage.name_now(&copy.branch, copy.saved) == branch).collect();
    let (task, updated) = (handoff.place.task.clone(), handoff.updated);
    let copy = match on_branch.iter().find(|copy| copy.name == name) {
        Some(&known) => NamedCopy { task, updated, ..known.clone() },
        None => {
            // Different titles can have the same letters.
            let is_taken = on_branch.iter().any(|copy| copy.file.strip_suffix(".md") == Some(&plain));
            let file =
                if is_taken { format!("{plain}~{}.md", names::hash(&[&name], 8)) } else { format!("{plain}.md") };
            NamedCopy {
                branch: lineage.name_at(branch, context.now),
                saved: context.now,
                file,
                name,
                task,
                updated,
                revision: None,
            }
        }
    };
    let path = transaction.layout.named_copy(branch, &copy.file);
    if let Some(id) = write_page(context, transaction, path.clone(), handoff)? {
        transaction.put_local(NamedCopy { revision: Some(id), ..copy });
    }
    transaction.state_mut().last_kept = handoff.session.clone().map(|session| (session, context.now));
    Ok(path)
}

/// Puts its task's present handoff in a copy that was `found` when the command began. A sweep may have renamed the copy
/// since, and forgetting may have removed it.
pub(super) fn renew_copy(sources: &Sources, transaction: &mut Transaction, found: &NamedCopy) -> Result<()> {
    let is_same =
        |copy: &&NamedCopy| (&copy.branch, copy.saved, &copy.task) == (&found.branch, found.saved, &found.task);
    let Some(copy) = transaction.named_copies().iter().find(is_same).cloned() else { return Ok(()) };
    let branch = sources.index.lineage.name_now(&copy.branch, copy.saved);
    let place = match &copy.task {
        Some(task) => TaskRef { branch: branch.clone(), task: Some(sources.index.record.task_now(task).clone()) },
        None => sources.current_task(branch),
    };
    let path = transaction.layout.named_copy(branch, &copy.file);
    if let Some((handoff, _)) = compose(sources, &place, &[])?
        && let Some(id) = write_page(sources.context, transaction, path, &handoff)?
    {
        transaction.put_local(NamedCopy { task: place.task, updated: handoff.updated, revision: Some(id), ..copy });
    }
    Ok(())
}

/// The name of a copy's file, without its ending. A pattern may match it in lower case and not as it was typed.
fn file_stem(eraser: &Eraser, parts: [&str; 3]) -> String {
    let [source, title, description] = parts.map(names::slug);
    let stem = eraser.erased(&format!("{source}-{title}--{description}"));
    let stem = stem.to_lowercase().replace(['[', ']'], "").replace(':', "-");
    stem[..stem.floor_char_boundary(STEM_BYTES)].to_owned()
}

/// Takes the eraser's words out of the names of the copies, and of their files.
pub(crate) fn rename_copies(eraser: &Eraser, transaction: &mut Transaction) {
    let snapshot = Snapshot::clone(transaction);
    let lineage = Lineage::new(snapshot.record());
    let path_of = |copy: &NamedCopy| snapshot.layout.named_copy(lineage.name_now(&copy.branch, copy.saved), &copy.file);
    let mut taken: HashSet<PathBuf> = snapshot.named_copies().iter().map(path_of).collect();
    for old in snapshot.named_copies().iter() {
        let (source, words) = old.name.split_once(": ").unwrap_or(("", &old.name));
        let words = eraser.erased(words);
        let name = format!("{source}: {words}");
        if name == old.name && !eraser.finds_in(&old.file) {
            continue;
        }
        let (title, description) = words.rsplit_once(" — ").unwrap_or((&words, ""));
        let stem = file_stem(eraser, [source, title, description]);
        let mut new = NamedCopy { name, file: format!("{stem}.md"), ..old.clone() };
        if new.file != old.file && !taken.insert(path_of(&new)) {
            new.file = format!("{stem}~{}.md", names::hash(&[&new.name, &new.saved.to_string()], 8));
        }
        if new.file != old.file {
            transaction.rename_file(path_of(old), path_of(&new));
            transaction.remove_local::<NamedCopy>(&old.id());
        }
        transaction.put_local(new);
    }
}

/// Every saved handoff: the checked-out branch's first, then the other branches' by their newest.
pub(crate) fn saved_handoffs(sources: &Sources) -> Vec<SavedHandoff> {
    let Sources { context, snapshot, index } = sources;
    let saved = |branch: &BranchId, path, name: &str, updated, current| SavedHandoff {
        branch: branch.to_name(),
        path,
        name: context.project.redactor.redact(name).into_string(),
        updated,
        current,
    };
    let mut groups = BTreeMap::<&BranchId, Vec<SavedHandoff>>::new();
    for branch in index.lineage.names() {
        let place = sources.current_task(branch);
        let updated = index.task(&place).map(Task::updated).or(index.lineage.origin(branch).map(|known| known.since));
        let own = saved(
            branch,
            snapshot.layout.handoff(branch),
            &describe(sources, &place),
            updated.unwrap_or_default(),
            true,
        );
        groups.insert(branch, vec![own]);
    }
    let mut copies = Vec::from_iter(snapshot.named_copies().iter());
    copies.sort_by_key(|copy| Reverse((copy.updated, copy.saved)));
    for copy in copies {
        let branch = index.lineage.name_now(&copy.branch, copy.saved);
        let path = snapshot.layout.named_copy(branch, &copy.file);
        groups.entry(branch).or_default().push(saved(branch, path, &copy.name, copy.updated, false));
    }
    let mut groups = Vec::from_iter(groups);
    for (_, group) in &mut groups {
        group.retain(|handoff| handoff.path.exists());
    }
    groups.sort_by_key(|(branch, group)| {
        Reverse((**branch == context.git.head, group.iter().map(|handoff| handoff.updated).max()))
    });
    groups.into_iter().flat_map(|(_, group)| group).collect()
}
