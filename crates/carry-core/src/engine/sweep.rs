//! Erases newly known secrets, and what new patterns match, from all that a project has kept.
//!
//! A sweep has two steps. The record is reworded in the change that finds one due, and the files follow its commit. The
//! store is marked as swept last, so the next change finishes a sweep that was cut short.

use super::Engine;
use crate::changes::{keep_edits, reword};
use crate::error::{Error, Result};
use crate::project::{Context, Project};
use crate::publish::{keep_memory_lines, rename_copies, sweep_files};
use crate::record::Stamp;
use crate::store::{Draft, Lock, Transaction};

/// The first step, if it is due. It comes before all else in a change, which then sees only the new words.
pub(super) fn begin_if_due(context: &Context, draft: &mut Draft) {
    if context.is_sweep_due(draft) {
        begin(context.project, draft);
    }
    // What is written without a pattern has to be swept if the pattern comes back.
    if let Some(mark) = context.project.sweep_mark() {
        draft.state_mut().swept.patterns.retain(|pattern| mark.patterns.contains(pattern));
    }
}

pub(super) fn begin(project: &Project, draft: &mut Draft) {
    let erasers = project.erasers();
    keep_edits(&erasers.own, draft);
    keep_memory_lines(project, draft);
    reword(erasers, draft);
    draft.state_mut().swept.values.clear();
}

impl Engine {
    /// Both steps of a sweep, with no other change.
    pub(super) fn sweep(&self) -> Result<()> {
        let project = &*self.project;
        let base = self.store.snapshot()?;
        // A project that has no store is not given one.
        if base.is_empty() {
            for error in sweep_files(project, &base, false) {
                warn_of_unswept(project, &error);
            }
            return Ok(());
        }
        let lock = self.store.lock(None)?;
        let replacement = self.store.replacement_for(&base, &lock)?;
        project.secrets.reload()?;
        project.save_secrets()?;
        let stamp = Stamp { time: project.host.now(), author: None };
        let mut transaction = Transaction::new(Draft::new(replacement.as_ref().unwrap_or(&base), stamp));
        begin(project, &mut transaction);
        rename_copies(&project.erasers().own, &mut transaction);
        self.store.commit(transaction, &self.store.staging(), &lock)?;
        self.finish_sweep(&lock)
    }

    /// The second step. A file that cannot be swept is a warning, and is tried again at the next change.
    pub(super) fn finish_sweep(&self, lock: &Lock) -> Result<()> {
        let project = &*self.project;
        let snapshot = self.store.snapshot()?;
        let mark = project.sweep_mark();
        let has_new_patterns =
            mark.as_ref().is_none_or(|mark| !mark.patterns.is_subset(&snapshot.state().swept.patterns));
        let erasers = project.erasers();
        for pattern in erasers.too_wide.iter().filter(|_| has_new_patterns) {
            project.warn(format!(
                "the pattern `{pattern}` in `redact.extra_patterns` matches much of any text, so it masks what carry \
                 shows and takes in, but was not erased from what carry has kept"
            ));
        }
        let errors = sweep_files(project, &snapshot, has_new_patterns);
        let mut draft = Draft::new(&snapshot, Stamp { time: project.host.now(), author: None });
        draft.drop_old_lines(|line| erasers.own.erased(line));
        if let Some(mark) = mark.filter(|_| errors.is_empty()) {
            draft.state_mut().swept = mark;
        }
        for error in errors {
            warn_of_unswept(project, &error);
        }
        self.store.commit(Transaction::new(draft), &self.store.staging(), lock)
    }
}

pub(super) fn warn_of_unswept(project: &Project, error: &Error) {
    // A file's name may have the word in it.
    project.warn(project.erasers().own.erased(&format!("a secret may be left in {error}")));
}
