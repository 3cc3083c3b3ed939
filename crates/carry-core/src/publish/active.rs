//! `.carry/handoff.md`: takes in its edits, and replaces it with the checked-out branch's handoff.

use carry_redact::Redacted;

use super::Access;
use super::folder::{ACTIVE, active_file, may_use_folder, write_in_folder};
use super::stored::revision_id;
use crate::changes::take_saved;
use crate::error::{Error, Result};
use crate::files::{read_text, remove_if_present};
use crate::handoff::Handoff;
use crate::model::BranchId;
use crate::project::{Context, Project};
use crate::store::{Draft, RevisionPlace, Snapshot, Transaction};
use crate::text::{marker, names};

/// An editor's copy that is more revisions behind than this may be put aside instead of compared.
const REVISIONS: usize = 200;

/// The file as a command found it.
#[derive(PartialEq)]
pub(crate) enum ActiveFile {
    /// It cannot be read, or carry may keep no files where it is.
    OutOfReach,
    Missing,
    Text(String),
}

/// What is to become of the file.
pub(super) struct ActiveChange {
    /// The text to keep under another name first.
    aside: Option<Redacted>,
    action: Action,
}

#[derive(PartialEq)]
enum Action {
    Leave,
    Remove,
    Write,
}

impl ActiveFile {
    pub(super) fn read(project: &Project) -> Self {
        if !may_use_folder(project) {
            return Self::OutOfReach;
        }
        match read_text(&active_file(&project.root)) {
            Ok(text) => text.map_or(Self::Missing, Self::Text),
            Err(error) => {
                project.warn(error);
                Self::OutOfReach
            }
        }
    }

    /// Whether it holds this branch's handoff, which it does not between a checkout and the next change.
    pub(crate) fn is_of(&self, project: &Project, snapshot: &Snapshot, branch: &BranchId) -> bool {
        let last = snapshot.state().last_revision_in(&project.root).and_then(|id| snapshot.revision(id).ok()?);
        matches!(self, Self::Text(_)) && last.is_some_and(|revision| revision.branch == *branch)
    }

    pub(super) fn take_in(&self, context: &Context, draft: &mut Draft) -> Access {
        let text = match self {
            Self::OutOfReach => return Access::None,
            Self::Missing => return Access::Replace,
            Self::Text(text) => text,
        };
        let project = context.project;
        let file = active_file(&project.root);
        let last = draft.state().last_revision_in(&project.root);
        let named = marker::revision(text);
        let id = named.or(last).map(str::to_owned);
        let is_latest = id.as_deref() == last;
        let revision = id.as_ref().and_then(|id| project.or_warn(draft.revision(id)));
        let is_unedited = revision.as_ref().is_some_and(|revision| revision.markdown == *text);
        let is_as_written = is_unedited && is_latest;
        if !is_as_written && project.is_tracked(ACTIVE) {
            project
                .warn(Error::invalid(file, "this file is under version control, so carry neither reads nor writes it"));
            return Access::None;
        }
        match id.zip(revision) {
            Some((id, revision)) if !is_unedited => {
                _ = take_saved(context, draft, (&id, &revision), text, &file, is_latest)
            }
            None if !text.trim().is_empty() => return Access::PutAside,
            _ => {}
        }
        Access::Replace
    }

    /// Plans to make `handoff` the active one or, with `None`, to leave none.
    pub(super) fn plan(
        &self,
        context: &Context,
        transaction: &mut Transaction,
        access: Access,
        handoff: Option<&Handoff>,
    ) -> Result<ActiveChange> {
        let project = context.project;
        let aside = match self {
            Self::Text(text) if access == Access::PutAside => Some(project.redactor.redact(text)),
            _ => None,
        };
        let action = match handoff.filter(|_| project.options.in_project) {
            _ if access == Access::None => Action::Leave,
            None => Action::Remove,
            Some(handoff) => self.record_revision(context, transaction, handoff)?,
        };
        Ok(ActiveChange { aside, action })
    }

    /// Keeps a handoff that is about to be written, for edits to be compared with.
    fn record_revision(&self, context: &Context, transaction: &mut Transaction, handoff: &Handoff) -> Result<Action> {
        let project = context.project;
        let id = revision_id(&handoff.markdown);
        if transaction.state().last_revision_in(&project.root) == Some(&id) {
            return Ok(Action::Write);
        }
        if *self == Self::Missing && project.is_tracked(ACTIVE) {
            return Ok(Action::Leave);
        }
        transaction.put_revision(&id, handoff.revision(context.now))?;
        let place = RevisionPlace { id, root: project.root.clone() };
        let revisions = &mut transaction.state_mut().revisions;
        revisions.retain(|known| *known != place);
        revisions.push(place);
        expire(revisions);
        Ok(Action::Write)
    }
}

/// Drops the oldest revisions, but never the one that a work tree still shows. Their files go later, since a page
/// in the store may show one too.
fn expire(revisions: &mut Vec<RevisionPlace>) {
    let is_shown = |revisions: &[RevisionPlace], at: usize| {
        revisions[at + 1..].iter().all(|later| later.root != revisions[at].root) && revisions[at].root.exists()
    };
    while revisions.len() > REVISIONS
        && let Some(at) = (0..revisions.len()).find(|&at| !is_shown(revisions, at))
    {
        revisions.remove(at);
    }
}

impl ActiveChange {
    pub(super) fn writes_handoff(&self) -> bool {
        self.action == Action::Write
    }

    /// Says whether the file now holds `markdown`.
    pub(super) fn write(&self, project: &Project, markdown: Option<&Redacted>) -> Result<bool> {
        let file = active_file(&project.root);
        if let Some(text) = &self.aside {
            let aside = file.with_file_name(format!("found-{}.md", names::hash(&[text], 8)));
            write_in_folder(project, &aside, text)?;
            let reason = "carry did not write the handoff that was here, so it was moved to this file; `carry import` takes it in";
            project.warn(Error::invalid(aside, reason));
        }
        match (&self.action, markdown) {
            (Action::Write, Some(markdown)) => write_in_folder(project, &file, markdown).map(|()| true),
            (Action::Leave, _) => Ok(false),
            _ => remove_if_present(&file).map(|()| false),
        }
    }
}
