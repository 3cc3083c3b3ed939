//! `.carry/handoff.md`: takes in what was edited there, and puts the checked-out branch's handoff in its place.

use std::fs;
use std::path::{Path, PathBuf};

use super::standing::reverted_text;
use super::{Memory, Subject};
use crate::page::parse::{Changes, Outline, unstruck};
use crate::store::{Revision, RevisionRecord};
use crate::text::key;
use crate::{DecisionKind, Error, Handoff, Origin, Result, Timestamp, marker};

pub(super) const FOLDER: &str = ".carry";
const ACTIVE: &str = ".carry/handoff.md";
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

    pub(super) fn take_in_edits(&mut self) -> Result<()> {
        let (project, file) = (self.project, self.active_file());
        if !self.has_folder() {
            return Ok(());
        }
        let text = match self.store.read_text(&file) {
            Ok(text) => text,
            Err(error) => {
                project.warn(error);
                return Ok(());
            }
        };
        let Some(text) = text else {
            self.may_write_active = true;
            return Ok(());
        };
        let last = self
            .ledger
            .revisions
            .iter()
            .rfind(|revision| revision.root == project.root)
            .map(|revision| revision.id.as_str());
        let named = marker::revision(&text);
        let revision: Option<Revision> = match named.or(last) {
            Some(id) => project.or_warn(self.store.read_json(&self.store.revision_file(id))),
            None => None,
        };
        let is_unchanged = revision.as_ref().is_some_and(|revision| revision.markdown == text)
            && named.is_none_or(|id| Some(id) == last);
        if !is_unchanged && project.is_tracked(ACTIVE) {
            project
                .warn(Error::invalid(file, "this file is under version control, so carry neither reads nor writes it"));
            return Ok(());
        }
        self.may_write_active = true;
        match revision {
            Some(revision) if revision.markdown == text => Ok(()),
            Some(revision) => self.apply(&revision, &text, self.modified(&file)).map(drop),
            None if text.trim().is_empty() => Ok(()),
            None => self.put_aside(&file, &text),
        }
    }

    /// Whether the work tree's handoff is this branch's, as it is not between a checkout and the next change.
    pub(crate) fn is_active(&self, branch: &str) -> bool {
        let last = self.ledger.revisions.iter().rfind(|revision| revision.root == self.project.root);
        let revision =
            last.and_then(|last| self.store.read_json::<Revision>(&self.store.revision_file(&last.id)).ok()?);
        self.active_file().exists() && revision.is_some_and(|revision| revision.branch == branch)
    }

    /// When a file was saved. That is when its edits were made, however much later they are noticed.
    pub(super) fn modified(&self, file: &Path) -> Timestamp {
        fs::metadata(file).and_then(|metadata| metadata.modified()).map_or(self.now, |time| self.now.min(time.into()))
    }

    pub(crate) fn take_edited_copy(&mut self, handoff: &Handoff, edited: &str) -> Result<Subject> {
        self.apply(&handoff.revision(self.now), edited, self.now)
    }

    /// Gives the subject that the edits went to.
    fn apply(&mut self, revision: &Revision, edited: &str, time: Timestamp) -> Result<Subject> {
        let (before, after) = (Outline::parse(&revision.markdown), Outline::parse(edited));
        let mut changes = after.changes_since(&before);
        if marker::revision(edited).is_none() {
            // It was written anew rather than edited, so what it lacks was not deleted.
            (changes.revoked, changes.dismissed) = Default::default();
        }
        let branch = self.ledger.branch_now(&revision.branch, revision.time).to_owned();
        let task = Some(self.ledger.task_now(&revision.task).to_owned()).filter(|task| !task.is_empty());
        let mut subject = if task.is_some() { Subject { branch, task } } else { self.current(&branch)? };
        let is_edited_copy = marker::revision(edited).is_some() || after.is_closed();
        if is_edited_copy {
            self.project.or_warn(self.note_deletions(&subject, &before, &after, time));
        }
        if changes != Changes::default() {
            self.note_additions(&subject.branch, &changes.brief)?;
            self.apply_changes(revision, &mut subject, changes, time)?;
        }
        if is_edited_copy {
            self.project.or_warn(self.warn_of_returns(&subject, &before, &after));
        }
        Ok(subject)
    }

    fn apply_changes(
        &mut self,
        revision: &Revision,
        subject: &mut Subject,
        mut changes: Changes,
        time: Timestamp,
    ) -> Result<()> {
        let horizons = self.horizons(&subject.branch);
        let reversals = self.reversals(&horizons);
        let shown = self
            .log
            .entries()
            .iter()
            .filter(|entry| revision.entries.contains(&entry.id) && !reversals.contains_key(entry.id.as_str()));
        let deleted: Vec<_> = shown
            .filter(|entry| changes.revoked.contains(&key(&unstruck(&self.project.redactor.redact(&entry.text)))))
            .cloned()
            .collect();
        for entry in deleted {
            match entry.kind {
                DecisionKind::Reversal => _ = changes.dismissed.insert(key(&entry.text)),
                _ => _ = self.reverse(&entry.id, &reverted_text(&entry.text), subject, Origin::Edited),
            }
        }
        self.take_changes(subject, changes, Origin::Edited, time)
    }

    /// Keeps a file that this store did not write, without taking in a word of it.
    fn put_aside(&mut self, file: &Path, text: &str) -> Result<()> {
        let aside = file.with_file_name(format!("found-{}.md", crate::store::names::hash(&[text], 8)));
        self.write_in_folder(&aside, &self.project.redactor.redact(text))?;
        self.store.remove(file)?;
        if !self.store.is_dry() {
            self.project.warn(Error::invalid(aside, "carry did not write the handoff that was here, so it was moved to this file; `carry import` takes it in"));
        }
        Ok(())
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
    fn revision(&self, time: Timestamp) -> Revision {
        let (branch, task) = (self.subject.branch.clone(), self.subject.task.clone().unwrap_or_default());
        Revision { branch, task, time, entries: self.entries.clone(), markdown: self.markdown.to_string() }
    }
}

pub(super) fn active_file(root: &Path) -> PathBuf {
    root.join(FOLDER).join("handoff.md")
}
