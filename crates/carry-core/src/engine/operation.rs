//! The two ways in which the engine uses its store: reading a snapshot, and committing a change.

use std::time::Duration;

use super::Engine;
use super::notices::Notices;
use super::sweep::begin_if_due;
use crate::changes::{find_merges, follow, judge_branch_rules, reword};
use crate::error::Result;
use crate::handoff::{Handoff, Sources, compose};
use crate::model::TaskRef;
use crate::plugin::Found;
use crate::project::{Context, Project};
use crate::publish::{EditableFiles, Publication, TakenEdits, active_file, keep_copy, rename_copies};
use crate::record::Stamp;
use crate::store::{Draft, LocalState, Snapshot, Staging, Transaction};

/// A change that is being planned. Nothing has been written yet, and no lock is held.
pub(super) struct Operation<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) transaction: Transaction,
    files: &'a EditableFiles,
    edits: TakenEdits,
    publication: Option<Publication>,
}

/// How a change is committed.
#[derive(Default)]
pub(super) struct CommitOptions<'a> {
    /// The files that were written for it beforehand.
    pub(super) staging: Option<&'a Staging>,
    /// How long to wait for the lock. With this set, a change that cannot be committed still gives its result.
    pub(super) patience: Option<Duration>,
}

/// The result of a change.
pub(super) struct Changed<T> {
    pub(super) value: T,
    /// Whether `.carry/handoff.md` holds the checked-out branch's handoff.
    is_in_work_tree: bool,
}

/// A draft of `snapshot` with what has happened outside the store: in git, and in the files that people edit.
fn observe(context: &Context, snapshot: &Snapshot, files: &EditableFiles) -> (Draft, TakenEdits) {
    for warning in &snapshot.warnings {
        context.project.warn(warning);
    }
    let mut draft = Draft::new(snapshot, Stamp { time: context.now, author: context.git.author() });
    draft.state_mut().roots.extend(context.project.work_trees().iter().cloned());
    begin_if_due(context, &mut draft);
    judge_branch_rules(&mut draft);
    follow(context, &mut draft, [context.git.head.clone()]);
    let edits = files.take_in(context, &mut draft);
    (draft, edits)
}

impl Engine {
    /// The store as the next change would find it, with edits, renames and merges that nothing has recorded yet.
    pub(super) fn read(&self, context: &Context) -> Result<(Draft, EditableFiles)> {
        let snapshot = self.store.snapshot()?;
        let files = EditableFiles::read(&self.project, &snapshot);
        let (mut draft, _) = observe(context, &snapshot, &files);
        find_merges(context, &mut draft)?;
        self.tell(Notices::of(&self.project, &draft));
        Ok((draft, files))
    }

    /// Plans a change with `plan`, commits it and publishes the handoffs.
    ///
    /// If anything that the plan rests on has changed by the time that the lock is taken, `plan` is called once more.
    pub(super) fn change<T>(
        &self,
        context: &Context,
        commit: CommitOptions,
        plan: impl Fn(&mut Operation) -> Result<T>,
    ) -> Result<Changed<T>> {
        let project = context.project;
        let base = self.store.snapshot()?;
        let files = EditableFiles::read(project, &base);
        let secrets_version = project.secrets.version();
        let (value, mut transaction, mut publication) = Operation::plan(context, &base, &files, &plan)?;
        let mut outcome = Changed { value, is_in_work_tree: true };
        if self.store.is_dry() {
            self.tell(Notices::of(project, &transaction));
            self.store.imagine(transaction);
            return Ok(outcome);
        }
        let write = || {
            let lock = self.store.lock(commit.patience)?;
            let replacement = self.store.replacement_for(&base, &lock)?;
            let switched = (context.git.has_switched())
                .then(|| Context { secrets_version: context.secrets_version, ..Context::new(project) });
            project.secrets.reload()?;
            project.or_warn(project.save_secrets());
            let has_new_secrets = project.secrets.version() != secrets_version;
            let files_now = EditableFiles::read(project, replacement.as_ref().unwrap_or(&base));
            if replacement.is_some() || switched.is_some() || has_new_secrets || files_now != files {
                let context = switched.as_ref().unwrap_or(context);
                (outcome.value, transaction, publication) =
                    Operation::plan(context, replacement.as_ref().unwrap_or(&base), &files_now, &plan)?;
            }
            let notices = Notices::of(project, &transaction);
            let is_sweeping = context.is_sweep_due(&transaction);
            self.store.commit(transaction, commit.staging.unwrap_or(&self.store.staging()), &lock)?;
            self.tell_once(notices);
            let is_in_work_tree = publication.write(project, &lock);
            if is_sweeping {
                project.or_warn(self.finish_sweep(&lock));
            }
            drop(lock);
            project.note_work_trees();
            // A hook does not wait for the locks of other projects.
            if commit.patience.is_none() {
                project.or_warn(self.sweep_other_projects());
            }
            Ok(is_in_work_tree)
        };
        let written = write();
        outcome.is_in_work_tree = if commit.patience.is_some() { project.or_warn(written) } else { written? };
        Ok(outcome)
    }

    /// Changes the local state alone, and publishes nothing.
    pub(super) fn change_state(&self, patience: Option<Duration>, change: impl FnOnce(&mut LocalState)) -> Result<()> {
        let base = self.store.snapshot()?;
        let lock = self.store.lock(patience)?;
        let replacement = self.store.replacement_for(&base, &lock)?;
        let stamp = Stamp { time: self.project.host.now(), author: None };
        let mut draft = Draft::new(replacement.as_ref().unwrap_or(&base), stamp);
        change(draft.state_mut());
        self.store.commit(Transaction::new(draft), &self.store.staging(), &lock)
    }

    /// [`Self::change`], for one that has no staged files.
    pub(super) fn change_now<T>(&self, plan: impl Fn(&mut Operation) -> Result<T>) -> Result<Changed<T>> {
        self.change(&Context::new(&self.project), CommitOptions::default(), plan)
    }
}

impl<'a> Operation<'a> {
    fn plan<T>(
        context: &'a Context,
        snapshot: &Snapshot,
        files: &'a EditableFiles,
        plan: impl Fn(&mut Operation) -> Result<T>,
    ) -> Result<(T, Transaction, Publication)> {
        let (draft, edits) = observe(context, snapshot, files);
        let mut operation = Self { context, transaction: Transaction::new(draft), files, edits, publication: None };
        if context.is_sweep_due(&operation.transaction) {
            rename_copies(&context.project.erasers().own, &mut operation.transaction);
        }
        let value = plan(&mut operation)?;
        if operation.publication.is_none() {
            operation.publish(&[], |_, _, _| Ok(()))?;
        }
        Ok((value, operation.transaction, operation.publication.expect("it has just been planned")))
    }

    /// Composes the handoffs, so the record must not be changed after this. `then` may read what they were made from.
    pub(super) fn publish<T>(
        &mut self,
        pending: &[Found],
        then: impl FnOnce(&Sources, &mut Transaction, &Publication) -> Result<T>,
    ) -> Result<T> {
        find_merges(self.context, &mut self.transaction)?;
        // A session may have been digested before another one gave a secret away.
        if self.context.is_sweep_due(&self.transaction) {
            reword(self.context.project.erasers(), &mut self.transaction);
        }
        let snapshot = Snapshot::clone(&self.transaction);
        let sources = Sources::new(self.context, &snapshot);
        let publication = Publication::plan(&sources, &mut self.transaction, self.files, &self.edits, pending)?;
        then(&sources, &mut self.transaction, self.publication.insert(publication))
    }

    /// Publishes, and gives the handoff of the task at `place`. One that is not its branch's own gets a named copy to
    /// be read from.
    ///
    /// That there is no handoff is the inner error, since what was changed is to be committed all the same.
    pub(super) fn deliver(&mut self, place: &TaskRef, wants_copy: bool) -> Result<Result<Handoff>> {
        let task = place.task.as_ref().map(|task| self.transaction.record().task_now(task).clone());
        let place = &TaskRef { branch: place.branch.clone(), task };
        self.publish(&[], |sources, transaction, publication| {
            let handoff = match publication.handoff.as_ref().filter(|handoff| handoff.place == *place) {
                Some(handoff) => Some(handoff.clone()),
                None => compose(sources, place, &[])?.map(|(handoff, _)| handoff),
            };
            let is_current = sources.current_task(&place.branch) == *place;
            let Some(mut handoff) = handoff else { return Ok(Err(sources.context.project.no_handoff(&place.branch))) };
            if wants_copy || !is_current {
                let copy = keep_copy(sources.context, transaction, &handoff)?;
                if !is_current {
                    handoff.path.clone_from(&copy);
                }
                handoff.copy = Some(copy);
            }
            Ok(Ok(handoff))
        })
    }
}

impl Changed<Result<Handoff>> {
    /// The handoff, pointed to the store if it was meant for the work tree and could not be written there.
    pub(super) fn into_handoff(self, project: &Project) -> Result<Handoff> {
        let mut handoff = self.value?;
        if !self.is_in_work_tree && handoff.path == active_file(&project.root) {
            handoff.path = project.store.layout().handoff(&handoff.place.branch);
        }
        Ok(handoff)
    }
}
