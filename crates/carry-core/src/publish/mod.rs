//! Puts handoffs where they are read: in the store, in the work tree's `.carry/`, and in the targets.
//!
//! A [`Publication`] is planned along with a transaction, and written once that has been committed.

mod active;
mod aside;
mod block;
mod copies;
mod folder;
mod launches;
mod memory_file;
mod old_pages;
mod purge;
mod rules;
mod stored;
mod sweep;
mod targets;

use std::path::PathBuf;

use carry_redact::Redacted;

use self::active::ActiveChange;
pub(crate) use self::active::ActiveFile;
pub use self::copies::SavedHandoff;
pub(crate) use self::copies::{keep_copy, rename_copies, saved_handoffs};
pub(crate) use self::folder::active_file;
use self::folder::{FOLDER, may_use_folder};
pub(crate) use self::launches::plan_launch_copy;
pub(crate) use self::memory_file::{MemoryFile, keep_memory_lines};
pub(crate) use self::purge::purge;
pub(crate) use self::rules::publish_rules;
use self::stored::{EditedPages, StoredPages, write_branch_page};
pub(crate) use self::sweep::{Places, sweep_files, sweep_user_files};
use self::targets::{Site, sync_assistants};
use crate::error::Result;
use crate::files::write_if_changed;
use crate::handoff::{Handoff, RepositoryView, Sources, View, compose};
use crate::plugin::{Found, Target};
use crate::project::{Context, Project};
use crate::store::{Draft, Lock, SavedRepository, Snapshot, Transaction};

/// The files that people and other agents edit, as a command found them.
#[derive(PartialEq)]
pub(crate) struct EditableFiles {
    pub(crate) active: ActiveFile,
    memory: Option<MemoryFile>,
    stored: StoredPages,
}

/// What taking in the edits has left for the [`Publication`] to do.
pub(crate) struct TakenEdits {
    access: Access,
    stored: EditedPages,
}

impl EditableFiles {
    pub(crate) fn read(project: &Project, snapshot: &Snapshot) -> Self {
        Self {
            active: ActiveFile::read(project),
            memory: MemoryFile::read(project),
            stored: StoredPages::read(snapshot),
        }
    }

    /// Whether the shared memory file is a target and has text, which another agent may have left for this project.
    pub(crate) fn has_shared_memory(&self) -> bool {
        self.memory.as_ref().is_some_and(|memory| !memory.is_empty())
    }

    /// Takes in what has been written in them since carry last wrote them.
    pub(crate) fn take_in(&self, context: &Context, draft: &mut Draft) -> TakenEdits {
        let stored = self.stored.take_in(context, draft);
        let access = self.active.take_in(context, draft);
        if let Some(memory) = &self.memory {
            memory.take_in(context, draft);
        }
        TakenEdits { access, stored }
    }
}

/// What may be done with the work tree's handoff.
#[derive(Clone, Copy, PartialEq)]
enum Access {
    /// It is not carry's to touch.
    None,
    Replace,
    /// This store did not write it, so it must first be put aside.
    PutAside,
}

/// What is to be written outside the store.
pub(crate) struct Publication {
    /// The checked-out branch's handoff.
    pub(crate) handoff: Option<Handoff>,
    /// What that shows.
    pub(crate) view: Option<View>,
    active: ActiveChange,
    memory: Option<(PathBuf, Redacted)>,
}

impl Publication {
    /// Composes the handoffs of the checked-out branch and of every changed one, and adds their files to `transaction`.
    ///
    /// A handoff says that it is stale if one of the `pending` sessions has newer work.
    pub(crate) fn plan(
        sources: &Sources,
        transaction: &mut Transaction,
        files: &EditableFiles,
        edits: &TakenEdits,
        pending: &[Found],
    ) -> Result<Self> {
        let context = sources.context;
        let project = context.project;
        let head = &context.git.head;
        let mut pages = Vec::new();
        for branch in transaction.touched().iter().filter(|branch| *branch != head) {
            let page = compose(sources, &sources.current_task(branch), pending)?;
            pages.push((branch.clone(), page.map(|(handoff, _)| handoff)));
        }
        let (mut handoff, view) = compose(sources, &sources.current_task(head), pending)?.unzip();
        pages.push((head.clone(), handoff.clone()));

        files.stored.expire_revisions(context, transaction);
        edits.stored.plan(sources, transaction)?;
        for (branch, page) in pages {
            write_branch_page(context, transaction, &branch, page.as_ref())?;
        }
        if let Some(view) = &view {
            save_repository(context, transaction, view)?;
        }
        let copies = project.options.targets.iter().filter_map(Target::copy);
        transaction.state_mut().target_copies.extend(copies.map(|copy| project.root.join(copy)));
        let memory = files.memory.as_ref().and_then(|memory| memory.plan(context, transaction, view.as_ref()));
        let active = files.active.plan(context, transaction, edits.access, handoff.as_ref())?;
        if let Some(handoff) = handoff.as_mut().filter(|_| active.writes_handoff()) {
            handoff.path = active_file(&project.root);
        }
        Ok(Self { handoff, view, active, memory })
    }

    /// Writes the files, and says whether the work tree has the handoff. That is safe in the store by now, so a file
    /// that cannot be written is only a warning.
    pub(crate) fn write(&self, project: &Project, lock: &Lock) -> bool {
        clear_up(project, lock);
        let markdown = self.handoff.as_ref().map(|handoff| &handoff.markdown);
        let is_in_work_tree = project.or_warn(self.active.write(project, markdown));
        if project.options.in_project && project.root.is_dir() {
            let common_dir = project.repository.as_ref().map(|repository| repository.common_dir());
            let site = Site { root: &project.root, common_dir, is_tracked: &|file| project.is_tracked(file) };
            for error in sync_assistants(&site, &project.options.targets, markdown, project.options.notes) {
                project.warn(error);
            }
        }
        if let Some((file, text)) = &self.memory {
            project.or_warn(write_if_changed(file, text.as_bytes()));
        }
        is_in_work_tree
    }
}

/// The targets' copies and pointers, and the shared memory file if that is one of them. Each comes once.
pub(crate) fn target_files(project: &Project) -> Vec<PathBuf> {
    let wanted = &project.options.targets;
    let in_project = wanted.iter().flat_map(|target| [target.copy(), target.instructions()]).flatten();
    let mut files = Vec::from_iter(in_project.map(|file| project.root.join(file)));
    files.sort();
    files.dedup();
    files.extend(targets::has_memory(wanted).then(|| targets::memory::path(&project.host, &project.root)));
    files
}

/// Keeps what git says of the checked-out branch, for its handoff to show once another is checked out.
fn save_repository(context: &Context, transaction: &mut Transaction, view: &View) -> Result<()> {
    let Some(RepositoryView::Read { state, unlisted, as_of: None, .. }) = &view.repository else { return Ok(()) };
    let last = transaction.saved_repository(&context.git.head).ok().flatten();
    if last.is_some_and(|last| last.state == **state && last.unlisted == *unlisted) {
        return Ok(());
    }
    let file = transaction.layout.saved_repository(&context.git.head);
    transaction.write_json(file, &SavedRepository { time: context.now, state: (**state).clone(), unlisted: *unlisted })
}

/// Removes what a killed process left half written beside the files that carry keeps in the work tree.
fn clear_up(project: &Project, lock: &Lock) {
    if may_use_folder(project) {
        lock.clear_up(&project.root.join(FOLDER), 1);
    }
    for file in project.options.targets.iter().flat_map(|target| [target.copy(), target.instructions()]).flatten() {
        if let Some(folder) = project.root.join(file).parent() {
            lock.clear_up(folder, 0);
        }
    }
}
