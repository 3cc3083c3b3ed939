//! Passes a command's choice of session to the catalog, and tells the user what came of it.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use carry_core::internal::counted;
use carry_core::{Engine, Error, Found, Handoff, PastSession, Session};
use carry_providers::{Catalog, LookupError, Projects, Registry};

use crate::context::Context;
use crate::error::{CliError, Result};
use crate::summarize::{self, Choice};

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
        let found = catalog.choose(engine, name, self.cwd());
        if let Err(LookupError::NoSessions { forgotten: count @ 1.., .. }) = found {
            self.warn(format_args!("`carry forget` keeps out this project's {}", counted(count, "session")));
        }
        // The session that was meant may be among those that could not be read.
        if name.is_none() || matches!(found, Err(LookupError::Unknown { .. })) {
            self.warn_of_problems(catalog);
        }
        found
    }

    /// A session in its own project. `engine` is the working folder's.
    pub(crate) fn locate(&self, engine: Engine, found: Found) -> Result<Located> {
        let located = carry_providers::Located::new(self, engine, self.cwd(), found)?;
        let context = located.folder.map_or_else(|| self.clone(), |folder| self.at(&folder));
        Ok(Located { context, engine: located.engine, found: located.found })
    }

    /// A session in the working folder's work tree, wherever it ran. `engine` is the working folder's, and is replaced
    /// if that would not mask all that the session's own projects do.
    pub(crate) fn host_here(&self, engine: Engine, found: Found) -> Result<Located> {
        if found.session.moves.is_empty() && engine.owns(&found.session) {
            return Ok(Located { context: self.clone(), engine, found });
        }
        let context = self.hosting(&found.session);
        Ok(Located { engine: context.engine()?, context, found })
    }

    /// Hands `read` the session that [`Self::session`] means, even if only carry's saved transcript is left of it.
    pub(crate) fn with_past_session<T>(
        &self,
        catalog: &Catalog,
        name: Option<&str>,
        read: impl FnOnce(PastSession) -> Result<T>,
    ) -> Result<T> {
        let engine = self.engine()?;
        let (key, live, engine) = match self.session(catalog, &engine, name) {
            Ok(found) => {
                let Located { engine, found, .. } = self.locate(engine, found)?;
                (found.session.key(), Some(found), engine)
            }
            Err(error) => (catalog.choose_saved(&engine, name, error)?.key(), None, engine),
        };
        let past = engine.past_sessions(live)?.into_iter().find(|past| past.session().key() == key);
        read(past.ok_or_else(|| CliError::failure("the session's saved transcript has just been removed"))?)
    }

    /// Hands `read` the sessions of this project, or of `all`. Each is read through its own project's engine, which knows
    /// what to mask there and what was forgotten.
    pub(crate) fn with_past_sessions<T>(
        &self,
        catalog: &Catalog,
        all: bool,
        read: impl FnOnce(Vec<PastSession>) -> T,
    ) -> Result<T> {
        let engine = self.engine()?;
        let mut others = Vec::new();
        let elsewhere = if all { catalog.elsewhere(&engine) } else { BTreeMap::new() };
        for (folder, sessions) in elsewhere {
            match self.at(folder).engine() {
                Ok(engine) => others.push((engine, sessions)),
                Err(error) => self.warn(format_args!("a project was not searched: {error}")),
            }
        }
        let is_own = |found: &&Found| engine.owns(&found.session) || (all && found.session.folders().next().is_none());
        let mut sessions = engine.past_sessions(catalog.sessions().iter().filter(is_own).cloned())?;
        for (engine, found) in &mut others {
            match engine.past_sessions(std::mem::take(found)) {
                Ok(past) => sessions.extend(past),
                Err(error) => self.warn(format_args!("a project was not searched: {error}")),
            }
        }
        Ok(read(sessions))
    }
}

impl Projects for Context {
    fn engine(&self, folder: &Path) -> carry_core::Result<Engine> {
        self.at(folder).engine().map_err(Error::from)
    }

    fn catalog(&self) -> carry_core::Result<Catalog> {
        Context::catalog(self).map_err(Error::from)
    }

    fn registry(&self) -> carry_core::Result<Registry> {
        Ok(Context::registry(self).clone())
    }

    fn engine_for(&self, folder: &Path, session: &Session) -> carry_core::Result<Engine> {
        self.at(folder).hosting(session).engine().map_err(Error::from)
    }

    fn ignoring_faults(&self) -> Option<Box<dyn Projects>> {
        Some(Box::new(self.lenient()))
    }

    fn summarizes(&self) -> bool {
        Choice::default().resolve(self).is_ok_and(|summarizer| summarizer.is_some())
    }

    fn summarize(&self, engine: &Engine, handoff: Handoff) -> carry_core::Result<()> {
        let summarizer = Choice::default().resolve(self)?;
        summarize::run(self, engine, summarizer.as_deref(), handoff).map(drop).map_err(Error::from)
    }
}
