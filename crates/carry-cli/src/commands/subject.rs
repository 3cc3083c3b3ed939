//! The handoff that `to`, `prompt` and `run` hand over.

use std::path::{Path, PathBuf};

use carry_core::{Engine, Error, Found, Handoff, Update};
use carry_providers::{Catalog, LookupError};
use clap::ValueHint;

use crate::context::Context;
use crate::error::{CliError, Result};
use crate::progress;
use crate::project::Located;

/// What is handed over.
#[derive(clap::Args, Default)]
pub(super) struct Subject {
    /// An id, the start of one, or a session file [default: the one that `carry status` shows]
    #[arg(value_hint = ValueHint::FilePath)]
    session: Option<String>,
    /// Hand over this branch's handoff, not the checked-out one's
    #[arg(long, value_name = "BRANCH", conflicts_with = "session")]
    branch: Option<String>,
    /// Set what the new session is to do
    #[arg(long, value_name = "TEXT", value_parser = super::some_words)]
    next: Option<String>,
}

/// A handoff that is saved and up to date, with its project.
pub(super) struct Saved {
    pub(super) context: Context,
    pub(super) engine: Engine,
    pub(super) catalog: Catalog,
    pub(super) handoff: Handoff,
    /// Where its work goes on.
    pub(super) folder: PathBuf,
}

impl Subject {
    pub(super) fn of_session(name: String) -> Self {
        Self { session: Some(name), ..Self::default() }
    }

    /// Updates the handoff in the session's own project or, if `here`, in the working folder's.
    pub(super) fn save(&self, context: &Context, here: bool) -> Result<Saved> {
        let (catalog, engine) = (context.catalog()?, context.engine()?);
        let found = match context.session(&catalog, &engine, self.session.as_deref()) {
            // A handoff outlives its sessions, and an imported one never had any here.
            Err(LookupError::NoSessions { .. })
                if self.next.is_some() || engine.handoff(self.branch.as_deref(), &[]).is_ok() =>
            {
                None
            }
            found => Some(found?),
        };
        let Some(found) = found else { return self.save_branch(context.clone(), engine, catalog, None, here) };
        let is_named = self.session.is_some() || (self.branch.is_none() && catalog.is_calling(&found));
        if is_named && !here {
            return self.save_session(context.locate(engine, found)?, catalog, Update::session);
        }
        let located = context.host_here(engine, found)?;
        match is_named {
            true => {
                Ok(Saved { folder: context.cwd().to_owned(), ..self.save_session(located, catalog, Update::session)? })
            }
            false => self.save_branch(located.context, located.engine, catalog, Some(located.found), here),
        }
    }

    /// Updates the handoff of a session's task. `input` adds the session to the update.
    pub(super) fn save_session(
        &self,
        located: Located,
        catalog: Catalog,
        input: impl FnOnce(Update, Found) -> Update,
    ) -> Result<Saved> {
        let Located { context, engine, found } = located;
        // A session that changed folder goes on in the last one that it had in the handoff's project.
        let own_folder = found.session.folders().rfind(|folder| engine.has_folder(&found.session, folder));
        let folder = folder_or_cwd(own_folder, &context);
        let handoff = context.heeding(&engine, engine.update(input(self.update(&catalog), found)))?;
        Ok(Saved { context, engine, catalog, handoff, folder })
    }

    /// Updates the handoff of a branch, in the work tree that has it checked out. `current` is the session that the
    /// checked-out branch seems to be at. It must be readable, and a summarizer needs it even where no transcript is kept.
    fn save_branch(
        &self,
        context: Context,
        engine: Engine,
        catalog: Catalog,
        current: Option<Found>,
        here: bool,
    ) -> Result<Saved> {
        let branch = self.branch.as_deref();
        let work_tree =
            branch.and_then(|branch| engine.work_tree_of(branch)).filter(|root| !here && root != engine.root());
        let (context, engine) = match work_tree.map(|root| context.at(&root)) {
            Some(there) => (there.clone(), there.engine()?),
            None => (context, engine),
        };
        let (update, head) = (|| self.update(&catalog).of_branch(branch), engine.branch()?);
        let handoff = match current.filter(|_| branch.is_none()).map(|found| engine.update(update().session(found))) {
            Some(handoff) if handoff.as_ref().ok().is_none_or(|handoff| handoff.branch == head) => handoff,
            // The work of another branch is handed over only by name.
            _ => engine.update(update()),
        };
        let handoff = context.heeding(&engine, handoff).map_err(|error| match error {
            Error::NoHandoff { .. } => CliError::failure(error)
                .hint("name a session from `carry list --here`, or a branch from `carry log` with --branch"),
            error => error.into(),
        })?;
        if let Some((branch, head)) = branch.zip(head).filter(|(branch, head)| branch != head) {
            context.warn(format_args!("this is the handoff of {branch}, and {head} is checked out"));
        }
        let session = handoff.session.as_ref().and_then(|key| catalog.get(key)).filter(|_| !here);
        let pulled = engine.pulled_folder(&handoff).filter(|_| !here);
        let own = session.and_then(|found| engine.folder_in_work_tree(&found.session));
        let folder = folder_or_cwd(own.or(pulled.as_deref()), &context);
        Ok(Saved { context, engine, catalog, handoff, folder })
    }

    /// An update that still lacks its session or branch.
    pub(super) fn update(&self, catalog: &Catalog) -> Update {
        let update = Update::new().keep_copy().earlier(catalog.sessions(), progress::of_earlier_sessions());
        self.next.iter().fold(update, |update, next| update.next(next))
    }
}

/// A subfolder or a worktree may be gone while its project is not.
fn folder_or_cwd(folder: Option<&Path>, context: &Context) -> PathBuf {
    folder.filter(|folder| folder.is_dir()).unwrap_or(context.cwd()).to_owned()
}
