//! Work that is too slow for a hook, and the one process that does it.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use carry_core::internal::write_atomically;
use carry_core::{Error, Found, Locator, Result, SessionKey};
use serde::{Deserialize, Serialize};

use super::detached;
use super::records::file_name;
use crate::Catalog;
use crate::kit::files::{files_in, try_lock};
use crate::kit::hash::sha256;

/// Something for the worker to do.
#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Chore {
    Save(Job),
    /// Take in every session that the project at this root lacks.
    CatchUp {
        project: PathBuf,
    },
}

/// A session to save.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Job {
    pub(super) session: SessionKey,
    pub(super) cwd: PathBuf,
    pub(super) transcript: Option<PathBuf>,
    /// Whether to keep a named copy.
    pub(super) milestone: bool,
    pub(super) summarize: bool,
}

impl Job {
    pub(super) fn new(session: SessionKey, cwd: &Path, transcript: Option<PathBuf>) -> Self {
        Self { session, cwd: cwd.to_owned(), transcript, milestone: false, summarize: false }
    }

    /// Whether the session at `locator` seems to be this one, without a look inside.
    pub(super) fn may_be_at(&self, locator: &Locator) -> bool {
        let id = &self.session.id;
        locator.key.as_ref() == Some(id)
            || self.transcript.as_ref() == Some(&locator.path)
            || locator.path.to_string_lossy().contains(id)
    }

    /// By its id first, since the path that a client names may be stale or a stub.
    pub(super) fn find(&self, catalog: &Catalog) -> Option<Found> {
        let by_path = || catalog.open(self.transcript.as_deref()?).ok().filter(|found| found.session.cwd.is_some());
        catalog.get(&self.session).cloned().or_else(by_path)
    }
}

/// A file for each chore, so that asking twice is asking once.
pub(super) struct Queue {
    jobs: PathBuf,
    lock: PathBuf,
}

impl Queue {
    pub(super) fn new(folder: &Path) -> Self {
        Self { jobs: folder.join("queue"), lock: folder.join("worker.lock") }
    }

    pub(super) fn push(&self, chore: &Chore) -> Result<()> {
        let name = match chore {
            Chore::Save(job) if job.milestone => format!("{}-milestone", file_name(&job.session)),
            Chore::Save(job) => format!("{}-refresh", file_name(&job.session)),
            Chore::CatchUp { project } => format!("{}-catch-up", &sha256(&project.to_string_lossy())[..24]),
        };
        let path = self.jobs.join(name + ".json");
        write_atomically(&path, &serde_json::to_vec(chore).map_err(|error| Error::invalid(&path, error))?)
    }

    /// Starts the worker, unless one is running.
    pub(super) fn wake(&self, program: &Path, args: &[OsString]) -> Result<()> {
        if try_lock(&self.lock)?.is_none() {
            return Ok(());
        }
        detached::start(program, args, &self.jobs).map_err(Error::io(program))
    }

    /// Does chores until none is left. Each is removed first, so one that kills the worker is not tried for ever.
    pub(super) fn drain(&self, mut run: impl FnMut(Chore)) -> Result<()> {
        // The queue is looked at again after the lock is let go, for a chore whose hook saw the lock still held.
        while !self.waiting().is_empty() {
            let Some(_lock) = try_lock(&self.lock)? else { break };
            for path in self.waiting() {
                let chore = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
                fs::remove_file(&path).map_err(Error::io(&path))?;
                if let Some(chore) = chore {
                    run(chore);
                }
            }
        }
        Ok(())
    }

    fn waiting(&self) -> Vec<PathBuf> {
        files_in(&self.jobs).into_iter().filter(|path| path.extension().is_some_and(|end| end == "json")).collect()
    }
}
