//! Finds the project that a session belongs to, which need not be the working folder's.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use carry_core::internal::{holds, known_roots};
use carry_core::{Engine, Found, Handoff, Result, Session};

use super::{Catalog, LookupError};
use crate::Registry;

/// Opens projects with their own settings. The program that embeds carry implements it, for [`Hooks`](crate::Hooks),
/// the [`Watcher`](crate::Watcher) and [`Located`].
pub trait Projects {
    /// The engine of the project that `folder` lies in.
    fn engine(&self, folder: &Path) -> Result<Engine>;

    /// The sessions as they are now.
    fn catalog(&self) -> Result<Catalog>;

    /// The assistants. A hook asks for them at every prompt, so give them without reading anything if you can.
    fn registry(&self) -> Result<Registry> {
        Ok(self.catalog()?.registry)
    }

    /// [`Self::engine`], which also masks what the other projects that `session` has been in would.
    fn engine_for(&self, folder: &Path, _session: &Session) -> Result<Engine> {
        self.engine(folder)
    }

    /// The same projects with faulty settings passed over, where that reveals nothing. Their engines must be dry runs.
    /// A starting session is served from these if it cannot be otherwise.
    fn ignoring_faults(&self) -> Option<Box<dyn Projects>> {
        None
    }

    /// Whether [`Self::summarize`] has anything to do.
    fn summarizes(&self) -> bool {
        false
    }

    /// Has a model write a brief for `handoff`. Hooks call it after a compaction or a session's end.
    fn summarize(&self, _engine: &Engine, _handoff: Handoff) -> Result<()> {
        Ok(())
    }
}

/// A session, with the engine of its own project.
#[derive(Debug)]
#[non_exhaustive]
pub struct Located {
    /// The session.
    pub found: Found,
    /// Its project's engine.
    pub engine: Engine,
    /// The folder that the engine was opened in, if it is not the one that was given.
    pub folder: Option<PathBuf>,
}

impl Located {
    /// Finds a session's project, given the `engine` of the working folder `cwd`.
    ///
    /// A session stays with that engine if it ran in the same work tree or in one that is gone, or names no folder. One
    /// that has been in several projects goes to this one if that is among them, and otherwise to its last.
    pub fn new(projects: &dyn Projects, engine: Engine, cwd: &Path, found: Found) -> Result<Self> {
        let session = &found.session;
        let own_folder = session.folders().rfind(|folder| engine.has_folder(session, folder));
        let Some(folder) = own_folder.or(session.folders().next_back()).map(Path::to_owned) else {
            return Ok(Self { found, engine, folder: None });
        };
        let is_own = own_folder.is_some();
        if !is_own || (folder != cwd && folder.is_dir()) {
            let other = projects.engine_for(&folder, session)?;
            let is_other_work_tree = other.root() != engine.root() && other.store_path() == engine.store_path();
            if !is_own || is_other_work_tree {
                return Ok(Self { found, engine: other, folder: Some(folder) });
            }
        }
        let engine = if session.moves.is_empty() { engine } else { projects.engine_for(cwd, session)? };
        Ok(Self { found, engine, folder: None })
    }

    /// The engines of the other projects that the session has been in.
    pub fn other_engines(&self, projects: &dyn Projects) -> Result<Vec<Engine>> {
        let mut others: Vec<Engine> = Vec::new();
        for folder in self.found.session.folders().filter(|_| !self.found.session.moves.is_empty()) {
            let engine = projects.engine(folder)?;
            if others.iter().chain([&self.engine]).all(|known| known.store_path() != engine.store_path()) {
                others.push(engine);
            }
        }
        Ok(others)
    }

    /// The engines of the other projects whose stores have anything of the session, and an error for each project that
    /// could not be looked at.
    ///
    /// A session may have been taken in under folders that it no longer names, or that are gone. So this looks in every
    /// project that carry has written to, and in those above the session's folders.
    pub fn other_holders(&self, projects: &dyn Projects) -> Vec<Result<Engine>> {
        let session = &self.found.session;
        let above = session.folders().flat_map(Path::ancestors).map(Path::to_owned);
        let folders = BTreeSet::from_iter(above.chain(known_roots(self.engine.host())));
        let mut stores = BTreeSet::from([self.engine.store_path().to_owned()]);
        let mut holder = |folder: &Path| {
            let engine = projects.engine(folder)?;
            let is_new = stores.insert(engine.store_path().to_owned());
            Ok((is_new && holds(&engine, &session.key())?).then_some(engine))
        };
        folders.iter().filter(|folder| folder.is_absolute()).filter_map(|folder| holder(folder).transpose()).collect()
    }
}

impl Catalog {
    /// The session that `name` means, as [`Self::find`] takes it, or with no name the engine's [current](Self::current_in)
    /// one.
    pub fn choose(&self, engine: &Engine, name: Option<&str>, cwd: &Path) -> Result<Found, LookupError> {
        name.map_or_else(|| self.current_in(engine), |name| self.find(name, cwd))
    }

    /// The session that [`Self::choose`] would have meant, among those of which only the engine's saved transcript is
    /// left. It gives back the `error` of that call where that is not for want of a session.
    pub fn choose_saved(
        &self,
        engine: &Engine,
        name: Option<&str>,
        error: LookupError,
    ) -> Result<Session, LookupError> {
        match (&error, name) {
            (LookupError::Unknown { .. }, Some(name)) => Ok(self.find_among(name, engine.saved_sessions()?)?.session),
            (LookupError::NoSessions { .. }, None) => engine.saved_sessions()?.into_iter().next().ok_or(error),
            _ => Err(error),
        }
    }

    /// The sessions that have worked outside the engine's project, by each folder in which they did.
    pub fn elsewhere(&self, engine: &Engine) -> BTreeMap<&Path, Vec<Found>> {
        let mut folders = BTreeMap::<_, Vec<Found>>::new();
        for found in self.sessions() {
            for folder in found.session.folders().filter(|folder| !engine.has_folder(&found.session, folder)) {
                folders.entry(folder).or_default().push(found.clone());
            }
        }
        folders
    }
}
