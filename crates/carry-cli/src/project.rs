//! Wires a folder's repository and settings into an engine, and finds the project that a session belongs to.

use std::path::Path;
use std::time::Duration;

use carry_core::{Engine, Found, Options, Repository, Session, Target};
use carry_git::GitRepository;
use carry_providers::{Catalog, LookupError};

use crate::context::Context;
use crate::error::Result;
use crate::output;

/// How far back `carry compact-all` looks by default.
pub(crate) const RECENT: Duration = Duration::from_secs(7 * 24 * 60 * 60);
/// The target that is no assistant.
const MEMORY: &str = "memory";

/// A session with the context and engine of its own project, which need not be the working folder's.
pub(crate) struct Located {
    pub(crate) context: Context,
    pub(crate) engine: Engine,
    pub(crate) found: Found,
}

impl Context {
    /// A new engine for the working folder's project.
    pub(crate) fn engine(&self) -> Result<Engine> {
        let settings = self.settings()?;
        let mut options = Options::default();
        options.budget = self.budget().unwrap_or(settings.budget);
        options.targets = settings.targets.iter().filter_map(|name| self.target(name)).collect();
        options.in_project = settings.in_project;
        options.stale_days = settings.stale_days;
        options.keep_days = settings.keep_days;
        options.extra_patterns.clone_from(&settings.extra_patterns);

        let is_here = self.cwd().is_absolute() && self.cwd().is_dir();
        let repository = if is_here { GitRepository::discover(self.cwd(), self.host())? } else { None };
        let repository = repository.map(|repository| Box::new(repository) as Box<dyn Repository>);
        let engine = Engine::new(self.host().clone(), self.cwd(), repository, options)?;
        Ok(if self.is_dry_run() { engine.dry_run() } else { engine })
    }

    /// Passes on what the engine has to tell the user.
    pub(crate) fn warn_of(&self, engine: &Engine) {
        engine.take_warnings().into_iter().for_each(|warning| self.warn(warning));
    }

    /// The result of a call to the engine, once its warnings have been passed on. They matter after a failure too.
    pub(crate) fn heeding<T>(&self, engine: &Engine, result: T) -> T {
        self.warn_of(engine);
        result
    }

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

    /// The project's current session. One with no request in it counts only where there is no other.
    fn current_session(&self, catalog: &Catalog, engine: &Engine) -> Result<Found, LookupError> {
        let is_wanted =
            |session: &Session| engine.owns(session) && !engine.is_forgotten(&session.key()).unwrap_or(false);
        let mut newest = catalog.current(is_wanted);
        if let Err(LookupError::NoSessions { elsewhere, .. }) = &mut newest {
            let forgotten = catalog.sessions().iter().filter(|found| engine.owns(&found.session)).count();
            *elsewhere -= forgotten;
            if forgotten > 0 {
                self.warn(format_args!(
                    "`carry forget` keeps out this project's {}",
                    output::count(forgotten, "session")
                ));
            }
        }
        let (newest, mut passed) = (newest?, Vec::new());
        let mut found = newest.clone();
        while engine.is_small_talk(&found) {
            passed.push(found.session.key());
            match catalog.current(|session| is_wanted(session) && !passed.contains(&session.key())) {
                Ok(next) if is_wanted(&next.session) && !passed.contains(&next.session.key()) => found = next,
                _ => return Ok(newest),
            }
        }
        Ok(found)
    }

    /// Says how many recent sessions beside `chosen` were never taken in, since their rules are in no handoff.
    pub(crate) fn tell_of_unread(&self, catalog: &Catalog, engine: &Engine, chosen: &Found) {
        // A store that cannot be read is reported by the work that follows.
        let unread = engine.unread(catalog.sessions(), RECENT).unwrap_or_default();
        let count = unread.iter().filter(|found| found.session.key() != chosen.session.key()).count();
        if count > 0 {
            output::note(format_args!(
                "hint: this project has {} not taken in, whose rules may be missing; `carry compact-all` takes in all of the last 7 days",
                output::count(count, "recent session")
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

    /// A project's settings may name a target that only a colleague's build of carry has, so that is no error.
    fn target(&self, name: &str) -> Option<Target> {
        let name = name.to_lowercase();
        if name == MEMORY {
            return Some(Target::memory());
        }
        let target = self.registry().get(&name).and_then(|provider| provider.target());
        if target.is_none() {
            let targets = self.registry().providers().iter().filter(|provider| provider.target().is_some());
            let known: Vec<_> = targets.map(|provider| provider.id()).chain([MEMORY]).collect();
            self.warn(format_args!("unknown target `{name}` in `targets`; the known ones are {}", known.join(", ")));
        }
        target
    }
}
