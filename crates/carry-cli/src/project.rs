//! Finds the session that a command is about, and the project that it belongs to.

use std::path::Path;
use std::time::Duration;

use carry_core::internal::counted;
use carry_core::{Engine, Found};
use carry_providers::{Catalog, LookupError};

use crate::context::Context;
use crate::error::Result;
use crate::output;

/// How far back `carry compact-all` looks by default.
pub(crate) const RECENT: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// A session with the context and engine of its own project, which need not be the working folder's.
pub(crate) struct Located {
    pub(crate) context: Context,
    pub(crate) engine: Engine,
    pub(crate) found: Found,
}

impl Context {
    /// The session that a `SESSION` argument names or, with none, the current one.
    pub(crate) fn session(&self, catalog: &Catalog, engine: &Engine, name: Option<&str>) -> Result<Found, LookupError> {
        let found = match name {
            Some(name) => catalog.find(name, self.cwd()),
            None => self.current_session(catalog, engine),
        };
        // The session that was meant may be among those that could not be read.
        if name.is_none() || matches!(found, Err(LookupError::Unknown { .. })) {
            self.warn_of_problems(catalog);
        }
        found
    }

    /// The project's current session. If all are forgotten, it says so.
    fn current_session(&self, catalog: &Catalog, engine: &Engine) -> Result<Found, LookupError> {
        let mut current = catalog.current_in(engine);
        if let Err(LookupError::NoSessions { elsewhere, .. }) = &mut current {
            let forgotten = catalog.sessions().iter().filter(|found| engine.owns(&found.session)).count();
            *elsewhere -= forgotten;
            if forgotten > 0 {
                self.warn(format_args!("`carry forget` keeps out this project's {}", counted(forgotten, "session")));
            }
        }
        current
    }

    /// Says how many recent sessions beside `chosen` were never taken in, since their rules are in no handoff.
    pub(crate) fn tell_of_unread(&self, catalog: &Catalog, engine: &Engine, chosen: &Found) {
        // A store that cannot be read is reported by the work that follows.
        let unread = engine.unread(catalog.sessions(), RECENT).unwrap_or_default();
        let count = unread.iter().filter(|found| found.session.key() != chosen.session.key()).count();
        if count > 0 {
            output::note(format_args!(
                "hint: this project has {} not taken in, whose rules may be missing; `carry compact-all` takes in all of the last 7 days",
                counted(count, "recent session")
            ));
        }
    }

    /// [`Self::session`], in its own project.
    pub(crate) fn locate(&self, catalog: &Catalog, name: Option<&str>) -> Result<Located> {
        let engine = self.engine()?;
        let found = self.session(catalog, &engine, name)?;
        self.settle(engine, found)
    }

    /// A session in its own project.
    pub(crate) fn adopt(&self, found: Found) -> Result<Located> {
        self.settle(self.engine()?, found)
    }

    /// [`Self::adopt`], given the working folder's engine.
    ///
    /// A session stays with that engine if it ran in the same work tree or in one that is gone, or names no folder.
    pub(crate) fn settle(&self, engine: Engine, found: Found) -> Result<Located> {
        let is_owned = engine.owns(&found.session);
        let may_be_elsewhere = |folder: &&Path| !is_owned || (*folder != self.cwd() && folder.is_dir());
        if let Some(folder) = found.session.cwd.as_deref().filter(may_be_elsewhere) {
            let context = self.at(folder);
            let own = context.engine()?;
            if !is_owned || (own.root() != engine.root() && own.store_path() == engine.store_path()) {
                return Ok(Located { engine: own, context, found });
            }
        }
        Ok(Located { context: self.clone(), engine, found })
    }
}
