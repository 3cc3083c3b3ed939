//! Large files are written before the lock is taken, so that a commit has only to rename them.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use serde::Serialize;
use tempfile::TempPath;

use crate::error::{Error, Result};
use crate::files::{create_private_folder, list_folder, move_over, private_file};

/// Each process that has files in the folder holds a shared lock on this one.
const IN_USE: &str = "in-use";

/// Files that wait to be moved into the store. Those that are not moved are removed when it is dropped.
pub(crate) struct Staging {
    /// `None` in a dry run.
    folder: Option<PathBuf>,
    /// By the path that each is meant for. A failure to write one is an error only if it is to be moved.
    files: Mutex<HashMap<PathBuf, io::Result<TempPath>>>,
    in_use: OnceLock<io::Result<File>>,
}

impl Staging {
    pub(super) fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, files: Mutex::default(), in_use: OnceLock::new() }
    }

    /// Writes `value` to a file that is meant to become `target`.
    pub(crate) fn add(&self, target: PathBuf, value: &impl Serialize) {
        self.add_with(target, |out| Ok(serde_json::to_writer(out, value)?));
    }

    /// The same for a value that has been written as JSON already.
    pub(crate) fn add_text(&self, target: PathBuf, json: &str) {
        self.add_with(target, |out| out.write_all(json.as_bytes()));
    }

    fn add_with(&self, target: PathBuf, fill: impl FnOnce(&mut BufWriter<&mut File>) -> io::Result<()>) {
        let Some(folder) = &self.folder else { return };
        let write = || {
            self.in_use.get_or_init(|| claim(folder)).as_ref().map_err(|error| io::Error::from(error.kind()))?;
            let mut file = tempfile::Builder::new().prefix("staged-").tempfile_in(folder)?;
            let mut out = BufWriter::with_capacity(1 << 16, file.as_file_mut());
            fill(&mut out)?;
            out.into_inner()?.sync_data()?;
            Ok(file.into_temp_path())
        };
        let staged = write();
        self.files().insert(target, staged);
    }

    /// Moves the file that was added for `target` there.
    pub(super) fn move_in(&self, target: &Path) -> Result<()> {
        let Some(staged) = self.files().remove(target) else { return Ok(()) };
        let place = || {
            let staged = staged?;
            target.parent().map_or(Ok(()), create_private_folder)?;
            move_over(staged, target)
        };
        place().map_err(Error::io(target))
    }

    /// Removes this process's files that were not moved and, unless another is staging, those of killed processes.
    pub(super) fn clear(&self) {
        self.files().clear();
        if let Some(Ok(own)) = self.in_use.get() {
            _ = own.unlock();
        }
        let Some(folder) = &self.folder else { return };
        let Ok(in_use) = File::open(folder.join(IN_USE)) else { return };
        if in_use.try_lock().is_ok() {
            for file in list_folder(folder).iter().filter(|file| !file.ends_with(IN_USE)) {
                _ = fs::remove_file(file);
            }
        }
    }

    fn files(&self) -> MutexGuard<'_, HashMap<PathBuf, io::Result<TempPath>>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn claim(folder: &Path) -> io::Result<File> {
    create_private_folder(folder)?;
    let file = private_file().read(true).write(true).truncate(false).open(folder.join(IN_USE))?;
    file.lock_shared()?;
    Ok(file)
}
