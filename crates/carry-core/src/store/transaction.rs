//! A change to a store, and the order in which it is written.

use std::collections::BTreeSet;
use std::fs;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::draft::Draft;
use super::layout::Layout;
use super::local::Revision;
use super::lock::Lock;
use super::read_marks::ReadMarks;
use super::snapshot::{Digests, Snapshot, file_state};
use super::staging::Staging;
use super::{to_json, user_rules};
use crate::error::{Error, Result};
use crate::files::{
    decode_text, files_under, list_folder, read_text, remove_if_present, write_atomically, write_if_changed,
};
use crate::model::SessionKey;

/// A [`Draft`], with the files that are to be written and removed along with its facts.
///
/// The files go first, then the record, and last the local facts, which mark a session as read. So after a kill at any
/// point the store opens, and doing the same again completes the change.
pub(crate) struct Transaction {
    pub(super) draft: Draft,
    /// In order.
    files: Vec<(PathBuf, FileChange)>,
}

enum FileChange {
    /// The file waits in the [`Staging`].
    MoveIn,
    Write(Vec<u8>),
    /// The file has this other name now, unless it is missing.
    RenameFrom(PathBuf),
    Remove,
}

impl Transaction {
    pub(crate) fn new(mut draft: Draft) -> Self {
        let files = draft.first_files.drain(..).map(|(path, content)| (path, FileChange::Write(content))).collect();
        Self { draft, files }
    }

    /// Replaces a session's digests with those that were staged.
    pub(crate) fn put_digests(&mut self, session: &SessionKey, digests: &Arc<Digests>) {
        Arc::make_mut(&mut self.draft.snapshot.unsaved).digests.insert(session.clone(), Arc::clone(digests));
        self.files.push((self.layout.digests(session), FileChange::MoveIn));
    }

    /// Replaces a session's transcript with the one that was staged.
    pub(crate) fn put_transcript(&mut self, session: &SessionKey) {
        self.files.push((self.layout.transcript(session), FileChange::MoveIn));
    }

    pub(crate) fn put_revision(&mut self, id: &str, revision: Revision) -> Result<()> {
        self.write_json(self.layout.revision(id), &revision)?;
        Arc::make_mut(&mut self.draft.snapshot.unsaved).revisions.insert(id.to_owned(), revision);
        Ok(())
    }

    pub(crate) fn write_file(&mut self, path: PathBuf, content: impl Into<Vec<u8>>) {
        self.files.push((path, FileChange::Write(content.into())));
    }

    pub(crate) fn write_json(&mut self, path: PathBuf, value: &impl Serialize) -> Result<()> {
        let content = to_json(&path, value)?;
        self.write_file(path, content);
        Ok(())
    }

    pub(crate) fn rename_file(&mut self, from: PathBuf, to: PathBuf) {
        self.files.push((to, FileChange::RenameFrom(from)));
    }

    pub(crate) fn remove_file(&mut self, path: PathBuf) {
        self.files.push((path, FileChange::Remove));
    }

    /// Whether one of the changes so far gives the file at `path` new content.
    pub(crate) fn writes(&self, path: &Path) -> bool {
        self.files.iter().any(|(changed, change)| changed == path && matches!(change, FileChange::Write(_)))
    }

    /// The text that a page will have once the changes so far have been written.
    pub(crate) fn text_of<'a>(&'a self, mut path: &'a Path) -> Result<Option<String>> {
        for (changed, change) in self.files.iter().rev() {
            match change {
                _ if changed != path => {}
                FileChange::Write(content) => return decode_text(path, content).map(Some),
                FileChange::RenameFrom(old) => path = old,
                FileChange::MoveIn | FileChange::Remove => return Ok(None),
            }
        }
        self.before_renames(path).map_or(Ok(None), |file| read_text(&file))
    }

    /// What is in `folder`, and what the changes so far name there.
    pub(crate) fn files_in(&self, folder: &Path) -> BTreeSet<PathBuf> {
        let changed = self.files.iter().map(|(path, _)| path).filter(|path| path.parent() == Some(folder));
        changed.cloned().chain(list_folder(folder)).collect()
    }

    /// Whether there will be a file at `path` once the changes so far have been written.
    pub(crate) fn will_have(&self, path: &Path) -> bool {
        let last = self.files.iter().rfind(|(changed, _)| changed == path);
        last.map_or_else(|| path.exists(), |(_, change)| !matches!(change, FileChange::Remove))
    }

    /// Gives the snapshot of the store as it then is.
    pub(super) fn write(self, staging: &Staging, user: &Layout, _lock: &Lock) -> Result<Snapshot> {
        let Draft { mut snapshot, renames, .. } = self.draft;
        let layout = snapshot.layout.clone();
        layout.declare_current_format()?;
        for rename in &renames {
            move_files(&layout.branch(&rename.from), &layout.branch(&rename.to))?;
        }
        for (path, change) in &self.files {
            match change {
                FileChange::MoveIn => staging.move_in(path)?,
                FileChange::Write(content) => write_if_changed(path, content)?,
                FileChange::RenameFrom(old) if old.exists() => fs::rename(old, path).map_err(Error::io(path))?,
                FileChange::RenameFrom(_) => {}
                FileChange::Remove => remove_if_present(path)?,
            }
        }
        staging.clear();
        user_rules::save_record(&mut snapshot, user)?;
        // Tables that still have their marks have not changed.
        if snapshot.local.marks().is_none() {
            snapshot.change_local(|local| local.save(&layout.local_tables(), |_| true))?;
            save_read_marks(&snapshot)?;
        }
        let state = to_json(&layout.local_state(), &snapshot.state)?;
        write_if_changed(&layout.local_state(), &state)?;
        if !snapshot.merge_searches.is_empty() {
            write_if_changed(&layout.merge_searches(), &to_json(&layout.merge_searches(), &snapshot.merge_searches)?)?;
        }
        snapshot.state_bytes = Some(state);
        snapshot.unsaved = Arc::default();
        snapshot.watch_own_files();
        Ok(snapshot)
    }
}

fn save_read_marks(snapshot: &Snapshot) -> Result<()> {
    let local = snapshot.local.journal();
    let file = file_state(&snapshot.layout.local_tables());
    if file.is_none() || !local.damaged.is_empty() {
        return Ok(());
    }
    let path = snapshot.layout.read_marks();
    write_if_changed(&path, &to_json(&path, &ReadMarks::new(&local.tables, file, snapshot.record()))?)
}

/// Moves the files of one folder into another, which keeps those that it has. The two may be on different file systems.
pub(super) fn move_files(from: &Path, to: &Path) -> Result<()> {
    if !from.exists() || fs::rename(from, to).is_ok() {
        return Ok(());
    }
    for file in files_under(from) {
        let target = to.join(file.strip_prefix(from).unwrap_or(&file));
        if !target.exists() {
            write_atomically(&target, &fs::read(&file).map_err(Error::io(&file))?)?;
        }
    }
    fs::remove_dir_all(from).map_err(Error::io(from))
}

impl Deref for Transaction {
    type Target = Draft;

    fn deref(&self) -> &Draft {
        &self.draft
    }
}

impl DerefMut for Transaction {
    fn deref_mut(&mut self) -> &mut Draft {
        &mut self.draft
    }
}
