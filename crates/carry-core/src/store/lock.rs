//! One writer at a time, and the clearing up after one that was killed.

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{io, thread};

use super::layout::Layout;
use crate::error::{Error, Result};
use crate::files::{TEMPORARY, create_private_folder, list_folder, private_file};

const RETRY_EVERY: Duration = Duration::from_millis(10);

/// The store's lock. Its file has one byte while it is held, so a holder that was killed leaves that byte behind.
pub(crate) struct Lock {
    file: File,
    follows_kill: bool,
}

impl Lock {
    pub(super) fn take(layout: &Layout, patience: Option<Duration>) -> Result<Self> {
        let path = layout.lock();
        let take = || {
            create_private_folder(layout.folder())?;
            let file = private_file().write(true).truncate(false).open(&path)?;
            if !acquire(&file, patience)? {
                return Ok(None);
            }
            let follows_kill = file.metadata()?.len() > 0;
            file.set_len(1)?;
            Ok(Some(Self { file, follows_kill }))
        };
        let lock =
            take().map_err(Error::io(&path))?.ok_or_else(|| Error::Locked { path: layout.folder().to_owned() })?;
        lock.clear_up(layout.folder(), 3);
        Ok(lock)
    }

    /// If the last holder was killed, removes the half-written files in `folder` and, to `depth`, below it. They may
    /// hold a session's words.
    pub(crate) fn clear_up(&self, folder: &Path, depth: usize) {
        if !self.follows_kill {
            return;
        }
        for entry in list_folder(folder).into_iter().filter(|entry| !entry.is_symlink()) {
            let name = entry.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with(TEMPORARY.0) && name.ends_with(TEMPORARY.1) {
                _ = fs::remove_file(&entry);
            } else if depth > 0 && entry.is_dir() {
                self.clear_up(&entry, depth - 1);
            }
        }
    }
}

/// Locks `file`, and says whether that succeeded in time.
fn acquire(file: &File, patience: Option<Duration>) -> io::Result<bool> {
    let Some(patience) = patience else { return file.lock().map(|()| true) };
    let started = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(true),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if started.elapsed() >= patience => return Ok(false),
            Err(TryLockError::WouldBlock) => thread::sleep(RETRY_EVERY),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        _ = self.file.set_len(0);
    }
}
