//! `.carry/`: puts the checked-out branch's handoff there, and keeps the revisions that edits are compared with.

use std::path::{Path, PathBuf};

use super::Memory;
use crate::store::{Revision, RevisionRecord};
use crate::{Error, Handoff, Result, Timestamp, marker};

pub(super) const FOLDER: &str = ".carry";
pub(super) const ACTIVE: &str = ".carry/handoff.md";
/// An editor's copy that is more revisions behind than this is put aside instead of compared.
const REVISIONS: usize = 200;

impl Memory<'_> {
    pub(super) fn active_file(&self) -> PathBuf {
        active_file(&self.project.root)
    }

    /// Whether carry may keep files in the work tree. A link there came from elsewhere, and could lead anywhere.
    pub(super) fn has_folder(&self) -> bool {
        let folder = self.project.root.join(FOLDER);
        let link = ["", "handoff.md", ".gitignore", "launches"]
            .iter()
            .map(|name| folder.join(name).components().collect::<PathBuf>())
            .find(|path| path.is_symlink());
        if let Some(link) = &link {
            self.project.warn(Error::invalid(link, "this is a link, so carry keeps its files out of the work tree"));
        }
        if folder.is_file() {
            self.project
                .warn(Error::invalid(&folder, "this is no folder, so carry keeps its files out of the work tree"));
        }
        link.is_none() && !folder.is_file() && self.project.root.is_dir()
    }

    /// Whether the work tree's handoff is this branch's, as it is not between a checkout and the next change.
    pub(crate) fn is_active(&self, branch: &str) -> bool {
        let last = self.ledger.revisions.iter().rfind(|revision| revision.root == self.project.root);
        let revision =
            last.and_then(|last| self.store.read_json::<Revision>(&self.store.revision_file(&last.id)).ok()?);
        self.active_file().exists() && revision.is_some_and(|revision| revision.branch == branch)
    }

    /// Writes a file under `.carry/`, which git is told to ignore first.
    pub(super) fn write_in_folder(&self, file: &Path, text: &crate::Redacted) -> Result<()> {
        let ignore = self.project.root.join(FOLDER).join(".gitignore");
        if !ignore.exists() {
            self.store.write(&ignore, b"*\n")?;
        }
        self.store.write(file, text.as_bytes())
    }

    /// Makes a handoff the active one, or with `None` leaves none. Says whether the file is there.
    pub(super) fn set_active(&mut self, active: Option<&Handoff>) -> Result<bool> {
        let (file, root) = (self.active_file(), self.project.root.clone());
        if !self.may_write_active {
            return Ok(false);
        }
        let Some(handoff) = active.filter(|_| self.project.options.in_project) else {
            return self.store.remove(&file).map(|()| false);
        };
        let markdown = &handoff.markdown;
        let id = marker::revision(markdown).map_or_else(|| crate::store::names::hash(&[markdown], 12), str::to_owned);
        let record = RevisionRecord { id, root };
        if self.ledger.revisions.iter().rfind(|known| known.root == record.root) != Some(&record) {
            if !file.exists() && self.project.is_tracked(ACTIVE) {
                return Ok(false);
            }
            self.store.write_json(&self.store.revision_file(&record.id), &handoff.revision(self.now))?;
            self.ledger.revisions.retain(|known| *known != record);
            self.ledger.revisions.push(record);
            self.expire_revisions()?;
            self.save()?;
        }
        self.write_in_folder(&file, markdown).map(|()| true)
    }

    /// Drops the oldest revisions, but never the one that a work tree still shows.
    fn expire_revisions(&mut self) -> Result<()> {
        let revisions = &mut self.ledger.revisions;
        let is_superseded = |revisions: &[RevisionRecord], at: usize| {
            revisions[at + 1..].iter().any(|later| later.root == revisions[at].root)
        };
        while revisions.len() > REVISIONS
            && let Some(at) =
                (0..revisions.len()).find(|&at| is_superseded(revisions, at) || !revisions[at].root.exists())
        {
            let old = revisions.remove(at);
            if revisions.iter().all(|kept| kept.id != old.id) {
                self.store.remove(&self.store.revision_file(&old.id))?;
            }
        }
        Ok(())
    }

    pub(super) fn launch_folder(&self) -> PathBuf {
        let is_inside = self.project.options.in_project && self.has_folder();
        if is_inside { self.project.root.join(FOLDER).join("launches") } else { self.store.path().join("launches") }
    }
}

impl Handoff {
    pub(super) fn revision(&self, time: Timestamp) -> Revision {
        let (branch, task) = (self.subject.branch.clone(), self.subject.task.clone().unwrap_or_default());
        Revision { branch, task, time, entries: self.entries.clone(), markdown: self.markdown.to_string() }
    }
}

pub(super) fn active_file(root: &Path) -> PathBuf {
    root.join(FOLDER).join("handoff.md")
}
