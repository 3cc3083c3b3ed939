//! Takes in what was edited in `.carry/handoff.md`, or in a copy of it.

use std::fs;
use std::path::Path;

use super::active::ACTIVE;
use super::standing::reverted_text;
use super::{Memory, Subject};
use crate::page::parse::{Changes, Outline, unstruck};
use crate::store::Revision;
use crate::text::key;
use crate::{DecisionKind, Error, Handoff, Origin, Result, Timestamp, marker};

impl Memory<'_> {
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
}
