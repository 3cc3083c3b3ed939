//! The files in which carry keeps a project's memory. `docs/store.md` describes the format.

mod branch;
mod ledger;
mod lock;
mod log;
pub(crate) mod names;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use self::branch::*;
pub(crate) use self::ledger::*;
pub(crate) use self::lock::Lock;
pub use self::log::{DecisionKind, Origin};
pub(crate) use self::log::{Entry, Log};
use crate::files::{read_if_present, write_with};
use crate::{Error, Result, SessionKey, write_atomically};

/// The format that this release reads and writes.
const FORMAT: u32 = 1;

/// Files as a dry run has changed them. `None` is a removed file.
type Overlay = BTreeMap<PathBuf, Option<Vec<u8>>>;

/// Reads and writes files, in the store and outside it, for real or in memory.
pub(crate) struct Store {
    path: PathBuf,
    overlay: Option<Mutex<Overlay>>,
}

impl Store {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self { path, overlay: None }
    }

    /// A view of the store at `path` whose changes stay in memory. It starts with this one's.
    pub(crate) fn dry_run(&self, path: &Path) -> Self {
        let overlay = self.overlay().map(|overlay| overlay.clone()).unwrap_or_default();
        Self { path: path.to_owned(), overlay: Some(Mutex::new(overlay)) }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn is_dry(&self) -> bool {
        self.overlay.is_some()
    }

    fn overlay(&self) -> Option<MutexGuard<'_, Overlay>> {
        self.overlay.as_ref().map(|overlay| overlay.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(crate) fn exists(path: &Path) -> bool {
        path.join("version").exists()
    }

    /// Refuses a store of a later format. Says whether the store exists.
    pub(crate) fn check_format(&self) -> Result<bool> {
        let file = self.path.join("version");
        let Some(text) = self.read_text(&file)? else { return Ok(false) };
        match text.trim().parse() {
            Ok(..=FORMAT) => Ok(true),
            Ok(format) => Err(Error::NewerStore { path: self.path.clone(), format }),
            Err(_) => Err(Error::invalid(file, "this should hold the number of the store's format")),
        }
    }

    /// Waits until no other process is changing the store, and keeps them out until the lock is dropped.
    pub(crate) fn lock(&self) -> Result<Option<Lock>> {
        let existed = self.check_format()?;
        if self.is_dry() {
            return Ok(None);
        }
        let lock = Lock::take(&self.path)?;
        if !existed && !self.check_format()? {
            self.write(&self.path.join("version"), format!("{FORMAT}\n").as_bytes())?;
        }
        Ok(Some(lock))
    }

    pub(crate) fn read(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        match self.overlay().and_then(|overlay| overlay.get(path).cloned()) {
            Some(changed) => Ok(changed),
            None => read_if_present(path),
        }
    }

    pub(crate) fn read_text(&self, path: &Path) -> Result<Option<String>> {
        let text = self.read(path)?.map(String::from_utf8).transpose();
        text.map_err(|_| Error::invalid(path, "this is not UTF-8 text; save it as UTF-8"))
    }

    pub(crate) fn read_json<T: DeserializeOwned>(&self, path: &Path) -> Result<Option<T>> {
        let value = self.read(path)?.map(|bytes| serde_json::from_slice(&bytes)).transpose();
        value.map_err(|error| {
            Error::invalid(
                path,
                format!("this file is damaged ({error}) and was left as it is; move it away to go on without it"),
            )
        })
    }

    /// Writes a file, unless it already holds `content`.
    pub(crate) fn write(&self, path: &Path, content: &[u8]) -> Result<()> {
        if let Some(mut overlay) = self.overlay() {
            overlay.insert(path.to_owned(), Some(content.to_owned()));
            return Ok(());
        }
        if fs::read(path).is_ok_and(|old| old == content) { Ok(()) } else { write_atomically(path, content) }
    }

    pub(crate) fn write_json(&self, path: &Path, value: &impl Serialize) -> Result<()> {
        self.write(path, &serde_json::to_vec(value).map_err(|error| Error::invalid(path, error))?)
    }

    /// Streams a large value to its file. A dry run drops it.
    pub(crate) fn write_large_json(&self, path: &Path, value: &impl Serialize) -> Result<()> {
        if self.is_dry() { Ok(()) } else { write_with(path, |out| Ok(serde_json::to_writer(out, value)?)) }
    }

    pub(crate) fn append(&self, path: &Path, content: &[u8]) -> Result<()> {
        if self.is_dry() {
            return self.write(path, &[&self.read(path)?.unwrap_or_default(), content].concat());
        }
        let append = || {
            let mut file = private_file().append(true).open(path)?;
            let length = file.metadata()?.len();
            // A full disk must not leave half a line.
            file.write_all(content).inspect_err(|_| _ = file.set_len(length))?;
            file.sync_data()
        };
        append().map_err(Error::io(path))
    }

    pub(crate) fn remove(&self, path: &Path) -> Result<()> {
        if let Some(mut overlay) = self.overlay() {
            overlay.insert(path.to_owned(), None);
            return Ok(());
        }
        match fs::remove_file(path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::io(path)(error)),
            _ => Ok(()),
        }
    }

    /// Moves a folder. A dry run leaves it.
    pub(crate) fn move_folder(&self, from: &Path, to: &Path) -> Result<()> {
        if self.is_dry() || !from.exists() { Ok(()) } else { fs::rename(from, to).map_err(Error::io(from)) }
    }

    /// The entries of a folder on disk, sorted. One that cannot be read has none.
    pub(crate) fn list(folder: &Path) -> Vec<PathBuf> {
        let mut entries: Vec<_> =
            fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        entries.sort();
        entries
    }

    /// Takes over the store that the project had before it was a repository. The caller holds the lock.
    pub(crate) fn adopt(&self, earlier: &Path) -> Result<()> {
        fn copy(from: &Path, to: &Path) -> Result<()> {
            if from.is_dir() {
                let entries = Store::list(from);
                return entries
                    .iter()
                    .try_for_each(|entry| copy(entry, &to.join(entry.file_name().unwrap_or_default())));
            }
            // The lock file is in use, and replacing it would let another process in.
            if from.ends_with("lock") {
                Ok(())
            } else {
                write_atomically(to, &fs::read(from).map_err(Error::io(from))?)
            }
        }
        // The two may be on different file systems. The ledger goes last, since it marks the copy as complete.
        let (ledger, rest): (Vec<_>, Vec<_>) =
            Self::list(earlier).into_iter().partition(|entry| entry.ends_with(LEDGER));
        for entry in rest.iter().chain(&ledger) {
            copy(entry, &self.path.join(entry.file_name().unwrap_or_default()))?;
        }
        fs::remove_dir_all(earlier).map_err(Error::io(earlier))
    }

    pub(crate) fn ledger_file(&self) -> PathBuf {
        self.path.join(LEDGER)
    }

    pub(crate) fn branch_folder(&self, branch: &str) -> PathBuf {
        self.path.join("branches").join(names::file_name(branch))
    }

    pub(crate) fn state_file(&self, branch: &str) -> PathBuf {
        self.branch_folder(branch).join(STATE)
    }

    pub(crate) fn digest_file(&self, session: &SessionKey) -> PathBuf {
        self.session_file("digests", session)
    }

    pub(crate) fn transcript_file(&self, session: &SessionKey) -> PathBuf {
        self.session_file("transcripts", session)
    }

    fn session_file(&self, folder: &str, session: &SessionKey) -> PathBuf {
        self.path.join(folder).join(names::file_name(&format!("{}/{}", session.source, session.id)) + ".json")
    }

    pub(crate) fn revision_file(&self, revision: &str) -> PathBuf {
        self.path.join("revisions").join(names::file_name(revision) + ".json")
    }
}

const LEDGER: &str = "ledger.json";
pub(crate) const STATE: &str = "state.json";

fn private_file() -> fs::OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true);
    options
}
