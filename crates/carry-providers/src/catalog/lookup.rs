//! Finds the session that a user means.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf, is_separator};
use std::sync::Arc;
use std::time::Duration;

use carry_core::internal::{holds, is_in_a_turn, is_small_talk, session_of_branch};
use carry_core::{Engine, Error, Found, Host, Provider, Session, SessionKey};

use super::Catalog;
use super::describe::Describer;

/// Why no one session was found.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LookupError {
    /// No session's id starts with the name.
    #[error("no session has an id that starts with `{name}`")]
    #[non_exhaustive]
    Unknown {
        /// What was asked for.
        name: String,
    },
    /// The ids of several sessions start with the name.
    #[error("`{name}` matches {} sessions", matches.len())]
    #[non_exhaustive]
    Ambiguous {
        /// What was asked for.
        name: String,
        /// The sessions, newest first.
        matches: Vec<Found>,
    },
    /// The file holds nothing.
    #[error("{} is empty", path.display())]
    #[non_exhaustive]
    EmptyFile {
        /// The file.
        path: PathBuf,
    },
    /// No provider knows the file's content.
    #[error("{} is not a session in any format that carry knows", path.display())]
    #[non_exhaustive]
    UnknownFormat {
        /// The file.
        path: PathBuf,
    },
    /// The project has no session.
    #[error("no session was found for this project")]
    #[non_exhaustive]
    NoSessions {
        /// Where sessions were looked for, without the usual places that do not exist.
        searched: Vec<PathBuf>,
        /// How many sessions other projects have.
        elsewhere: usize,
        /// How many of this project's the user has had forgotten.
        forgotten: usize,
    },
    /// The file cannot be read.
    #[error(transparent)]
    Unreadable(#[from] Error),
}

impl Catalog {
    /// The session with this id or unique start of an id, or in the file at this path, taken from `cwd`.
    ///
    /// `claude:3f2a` looks only among one assistant's ids.
    pub fn find(&self, name: &str, cwd: &Path) -> Result<Found, LookupError> {
        let path = cwd.join(name);
        if name.contains(is_separator) || path.is_file() {
            return self.open(&path);
        }
        match self.by_id(name, self.sessions()) {
            Err(LookupError::Unknown { .. }) if !name.is_empty() && (path.extension().is_some() || path.is_dir()) => {
                self.open(&path)
            }
            chosen => chosen,
        }
    }

    /// [`Self::find`] by id among other sessions, such as those that an engine has saved.
    pub fn find_among(&self, name: &str, sessions: impl IntoIterator<Item = Session>) -> Result<Found, LookupError> {
        let found = |session: Session| Some(Found::new(self.registry.get(&session.source)?.clone(), session));
        self.by_id(name, &sessions.into_iter().filter_map(found).collect::<Vec<_>>())
    }

    fn by_id(&self, name: &str, sessions: &[Found]) -> Result<Found, LookupError> {
        let qualified = name.split_once(':').filter(|(source, _)| self.registry.get(source).is_some());
        let (source, id) = qualified.map_or((None, name), |(source, id)| (Some(source), id));
        let mut seen = HashSet::new();
        let mut matches: Vec<_> = (sessions.iter())
            .filter(|found| source.is_none_or(|source| found.session.source == source))
            .filter(|found| !id.is_empty() && found.session.id.starts_with(id) && seen.insert(found.session.key()))
            .cloned()
            .collect();
        if matches.iter().any(|found| found.session.id == id) {
            matches.retain(|found| found.session.id == id);
        }
        match matches.len() {
            0 => Err(LookupError::Unknown { name: name.to_owned() }),
            1 => Ok(matches.remove(0)),
            _ => Err(LookupError::Ambiguous { name: name.to_owned(), matches }),
        }
    }

    /// The session in a file of any known format, wherever it lies. No store is searched.
    pub fn open(&self, path: &Path) -> Result<Found, LookupError> {
        let metadata = fs::metadata(path).map_err(Error::io(path))?;
        if metadata.is_file() {
            File::open(path).map_err(Error::io(path))?;
            if metadata.len() == 0 {
                return Err(LookupError::EmptyFile { path: path.to_owned() });
            }
        } else if !metadata.is_dir() {
            return Err(Error::invalid(path, "a session is read from a file, not from a pipe or a device").into());
        }
        for provider in self.registry.providers() {
            let Some(source) = provider.source() else { continue };
            let Some(mut locator) = source.recognize(&self.host, path) else { continue };
            let described = Describer::new(self).describe(provider.id(), source, &locator)?.session;
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            let mut session = described.unwrap_or_else(|| Session::new(provider.id(), name, locator.clone()));
            locator.bytes = locator.bytes.max(session.locator.bytes);
            session.locator = locator;
            return Ok(Found::new(provider.clone(), session));
        }
        Err(LookupError::UnknownFormat { path: path.to_owned() })
    }

    /// The session meant when none is named, of those that are `in_project`.
    ///
    /// That is the session whose shell runs this process, else the project's newest, with headless ones last. A
    /// calling session of another project counts only where this one has none.
    pub fn current(&self, in_project: impl Fn(&Session) -> bool) -> Result<Found, LookupError> {
        let callers = self.callers();
        let calls = |session: &Session| callers.iter().any(|key| session.has_key(key));
        let newest = |wanted: &dyn Fn(&Session) -> bool| self.sessions().iter().find(|found| wanted(&found.session));
        newest(&|session| calls(session) && in_project(session))
            .or_else(|| newest(&|session| !session.headless && in_project(session)))
            .or_else(|| newest(&|session| session.headless && in_project(session)))
            .or_else(|| newest(&calls))
            .cloned()
            .ok_or_else(|| LookupError::NoSessions {
                searched: self.roots_in_use(),
                elsewhere: self.sessions().len(),
                forgotten: 0,
            })
    }

    /// Whether a session's shell runs this process.
    pub fn is_calling(&self, found: &Found) -> bool {
        self.callers().contains(&found.session.key())
    }

    fn callers(&self) -> Vec<SessionKey> {
        let caller = |provider: &Arc<dyn Provider>| {
            Some(SessionKey::new(provider.id(), provider.source()?.calling_session(&self.host)?))
        };
        self.registry.providers().iter().filter_map(caller).collect()
    }

    /// The session that commands take in the engine's project when none is named.
    ///
    /// That is the one whose shell runs this process, else the one that the checked-out branch's handoff is about. On a
    /// branch with no session it is this work tree's newest, and then the project's. It is never a forgotten session,
    /// and one with no request in it only where there is no other.
    pub fn current_in(&self, engine: &Engine) -> Result<Found, LookupError> {
        self.current_among(engine, |_| true)
    }

    /// [`Self::current_in`], of the sessions that are `wanted`.
    pub fn current_among(&self, engine: &Engine, wanted: impl Fn(&Session) -> bool) -> Result<Found, LookupError> {
        let is_candidate = |session: &Session| wanted(session) && is_kept_by(engine, session);
        let is_any = |test: &dyn Fn(&Session) -> bool| {
            self.sessions().iter().any(|it| test(&it.session) && is_candidate(&it.session))
        };
        let callers = self.callers();
        let is_called = !callers.is_empty() && is_any(&|session| callers.contains(&session.key()));
        let own = self.sessions().iter().filter(|found| wanted(&found.session) && engine.owns(&found.session));
        if !is_called && let Some(found) = session_of_branch(engine, &Vec::from_iter(own))? {
            return Ok(found.clone());
        }
        let is_here = |session: &Session| engine.folder_in_work_tree(session).is_some();
        let is_any_here = !is_called && is_any(&is_here);
        self.newest_with_a_request(engine, |session| is_candidate(session) && (!is_any_here || is_here(session)))
    }

    fn newest_with_a_request(
        &self,
        engine: &Engine,
        is_candidate: impl Fn(&Session) -> bool,
    ) -> Result<Found, LookupError> {
        let newest = self.current(&is_candidate).map_err(|mut error| {
            if let LookupError::NoSessions { elsewhere, forgotten, .. } = &mut error {
                *forgotten = self.sessions().iter().filter(|found| engine.owns(&found.session)).count();
                *elsewhere -= *forgotten;
            }
            error
        })?;
        let mut passed = Vec::new();
        let mut found = newest.clone();
        while is_small_talk(engine, &found) {
            passed.push(found.session.key());
            let is_left = |session: &Session| is_candidate(session) && !passed.contains(&session.key());
            match self.current(is_left) {
                Ok(next) if is_left(&next.session) => found = next,
                _ => return Ok(newest),
            }
        }
        Ok(found)
    }

    /// The sessions of the engine's project that were active within `age` and are not forgotten, oldest first.
    pub fn recent(&self, engine: &Engine, age: Duration) -> Vec<Found> {
        let now = engine.host().now();
        let recent = self.sessions().iter().rev().filter(|found| now.since(found.session.updated) <= age);
        recent.filter(|found| is_kept_by(engine, &found.session)).cloned().collect()
    }

    /// The new session whose model is calling one of carry's tools, if its client has written it yet.
    ///
    /// No client says which that is. It is taken to be the last written one, if carry has never saved that and it is in
    /// the middle of a turn. `client` is the caller's name, which rules out other assistants if it has an id in it.
    pub fn asking(&self, engine: &Engine, client: &str) -> Option<SessionKey> {
        /// How long the user may take to approve the call.
        const APPROVAL: Duration = Duration::from_secs(600);
        let words = format!("-{}-", client.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
        let ids = self.registry.providers().iter().map(|provider| provider.id());
        let named = ids.filter(|id| words.contains(&format!("-{id}-"))).max_by_key(|id| id.len());
        let own = self.sessions().iter().filter(|found| named.is_none_or(|id| found.session.source == id));
        let last =
            own.filter(|found| engine.owns(&found.session)).max_by_key(|found| found.session.locator.modified)?;
        let is_new = self.host.now().since(last.session.locator.modified) <= APPROVAL
            && !holds(engine, &last.session.key()).unwrap_or(true);
        (is_new && is_in_a_turn(engine, last)).then(|| last.session.key())
    }

    /// The files and folders in which sessions are looked for, whether or not they exist.
    pub fn roots(&self) -> Vec<PathBuf> {
        self.roots_on(&self.host)
    }

    /// Most people have one or two of the assistants, and the others' folders would bury theirs.
    fn roots_in_use(&self) -> Vec<PathBuf> {
        let usual = self.roots_on(&Host::new(self.host.home()));
        self.roots().into_iter().filter(|root| root.exists() || !usual.contains(root)).collect()
    }

    fn roots_on(&self, host: &Host) -> Vec<PathBuf> {
        let sources = self.registry.providers().iter().filter_map(|provider| provider.source());
        sources.flat_map(|source| source.roots(host)).collect()
    }
}

fn is_kept_by(engine: &Engine, session: &Session) -> bool {
    engine.owns(session) && !engine.is_forgotten(&session.key()).unwrap_or(false)
}
