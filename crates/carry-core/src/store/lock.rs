//! One writer at a time, and the clearing up after one that was killed.

use std::fs::{self, File};
use std::path::Path;

use super::{Store, private_file};
use crate::files::{TEMPORARY, create_private_folder};
use crate::{Error, Result};

/// The store's lock. Its file has one byte while it is held, so a holder that was killed leaves that byte behind.
pub(crate) struct Lock {
    file: File,
    pub(crate) follows_kill: bool,
}

impl Lock {
    pub(super) fn take(store: &Path) -> Result<Self> {
        let path = store.join("lock");
        let take = || {
            create_private_folder(store)?;
            let file = private_file().write(true).truncate(false).open(&path)?;
            file.lock()?;
            let follows_kill = file.metadata()?.len() > 0;
            file.set_len(1)?;
            Ok(Self { file, follows_kill })
        };
        take().map_err(Error::io(&path))
    }

    /// Removes the half-written files in `folder` and, to `depth`, below it. They may hold a session's words.
    pub(crate) fn sweep(&self, folder: &Path, depth: usize) {
        for entry in Store::list(folder).into_iter().filter(|entry| !entry.is_symlink()) {
            let name = entry.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with(TEMPORARY.0) && name.ends_with(TEMPORARY.1) {
                _ = fs::remove_file(&entry);
            } else if depth > 0 && entry.is_dir() {
                self.sweep(&entry, depth - 1);
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        _ = self.file.set_len(0);
    }
}
