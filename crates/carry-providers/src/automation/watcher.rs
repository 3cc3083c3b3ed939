//! Keeps a project's handoff current for clients that have no hooks.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use carry_core::internal::{Pending, pending_sessions};
use carry_core::{Engine, Found, Handoff, Locator, Result, SessionKey, Timestamp};

use crate::Projects;
use crate::kit::files::modified;

/// The longest that a change to a session goes unnoticed.
const SEARCH_AT_LEAST_EVERY: Duration = Duration::from_secs(30);

/// Saves a project's sessions once they are idle, and follows its checkouts.
///
/// It has no thread: call [`Self::poll`] every [`Self::INTERVAL`]. At rest that reads `HEAD` and looks at one file.
/// The stores are searched at most twice a minute, or more often where sessions count as idle sooner.
pub struct Watcher {
    folder: PathBuf,
    /// Made anew before anything is saved, so that changed settings apply, redaction patterns above all.
    engine: Engine,
    idle: Duration,
    /// `None` until the first poll has succeeded.
    branch: Option<Option<String>>,
    /// The active handoff, and when that file was written.
    handoff: Option<(PathBuf, Option<Timestamp>)>,
    sessions: Vec<Found>,
    /// Since when each unsaved session has been as it is, or `None` once saving it so has been tried.
    quiet_since: HashMap<Locator, Option<Timestamp>>,
    next_search: Timestamp,
    last_error: Option<String>,
}

/// What a [`Watcher`] did or met.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WatchEvent {
    /// The checked-out branch's handoff is active, and watching has begun.
    #[non_exhaustive]
    Ready {},
    /// Another branch was checked out, and its handoff is active.
    #[non_exhaustive]
    Checkout {},
    /// The handoff changed.
    #[non_exhaustive]
    Refreshed {
        /// The idle sessions that were saved. With none, another process made the change.
        sessions: Vec<SessionKey>,
    },
    /// Something failed. Watching goes on.
    #[non_exhaustive]
    Warning {
        /// What failed.
        message: String,
    },
}

impl Watcher {
    /// How often to poll, so that a checkout is followed within two seconds.
    pub const INTERVAL: Duration = Duration::from_millis(500);

    /// Watches the project that `folder` lies in. A session is saved once it has not changed for `idle`.
    pub fn new(folder: &Path, idle: Duration, projects: &dyn Projects) -> Result<Self> {
        Ok(Self {
            folder: folder.to_owned(),
            engine: projects.engine(folder)?,
            idle,
            branch: None,
            handoff: None,
            sessions: Vec::new(),
            quiet_since: HashMap::new(),
            next_search: Timestamp::default(),
            last_error: None,
        })
    }

    /// The branch that was checked out at the last poll.
    pub fn branch(&self) -> Option<&str> {
        self.branch.as_ref()?.as_deref()
    }

    /// Where that branch's handoff is, if it has one.
    pub fn path(&self) -> Option<&Path> {
        self.handoff.as_ref().map(|(path, _)| path.as_path())
    }

    /// Does what is due at `now`.
    pub fn poll(&mut self, now: Timestamp, projects: &dyn Projects) -> Vec<WatchEvent> {
        let mut events = Vec::new();
        let error = self.step(now, projects, &mut events).err().map(|error| error.to_string());
        events.extend(self.engine.take_warnings().into_iter().map(warning));
        if error.is_some() && error != self.last_error {
            events.extend(error.clone().map(warning));
            self.last_error = error;
        }
        events
    }

    fn step(&mut self, now: Timestamp, projects: &dyn Projects, events: &mut Vec<WatchEvent>) -> Result<()> {
        let branch = Some(self.engine.branch()?);
        if branch != self.branch {
            self.engine = projects.engine(&self.folder)?;
            let handoff = self.engine.activate(&self.sessions)?;
            self.remember(handoff);
            let is_first = std::mem::replace(&mut self.branch, branch).is_none();
            events.push(if is_first { WatchEvent::Ready {} } else { WatchEvent::Checkout {} });
            return Ok(());
        }
        let mut saved = Vec::new();
        if now >= self.next_search {
            self.next_search = now.plus((self.idle / 4).min(SEARCH_AT_LEAST_EVERY));
            self.engine = projects.engine(&self.folder)?;
            self.sessions = projects.catalog()?.sessions().to_vec();
            let idle = self.idle_sessions(now)?;
            saved = self.engine.catch_up(&idle, |_, _| {})?;
            saved.reverse();
        } else if self.handoff.as_ref().is_none_or(|(path, written)| modified(path) == *written) {
            return Ok(());
        }
        let before = self.handoff.take();
        self.remember(self.engine.handoff(None, &self.sessions).ok());
        if !saved.is_empty() || self.handoff != before {
            events.push(WatchEvent::Refreshed { sessions: saved });
        }
        Ok(())
    }

    /// The changed sessions that have become idle. The next search is no later than the next of those.
    fn idle_sessions(&mut self, now: Timestamp) -> Result<Vec<Found>> {
        let known = std::mem::take(&mut self.quiet_since);
        let mut idle = Vec::new();
        for Pending { found, .. } in pending_sessions(&self.engine, &self.sessions)? {
            let locator = found.session.locator.clone();
            // A file's time can lie in the future.
            let mut since = known.get(&locator).copied().unwrap_or(Some(locator.modified.min(now)));
            match since.map(|since| since.plus(self.idle)) {
                Some(due) if due <= now => {
                    idle.push(found);
                    since = None;
                }
                Some(due) => self.next_search = self.next_search.min(due),
                None => {}
            }
            self.quiet_since.insert(locator, since);
        }
        Ok(idle)
    }

    fn remember(&mut self, handoff: Option<Handoff>) {
        self.handoff = handoff.map(|handoff| (handoff.path.clone(), modified(&handoff.path)));
    }
}

fn warning(message: String) -> WatchEvent {
    WatchEvent::Warning { message }
}
