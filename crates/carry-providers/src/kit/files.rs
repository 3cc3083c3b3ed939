//! Looks at files whose absence is no failure.

use std::fs;
use std::path::{Path, PathBuf};

use carry_core::Timestamp;

/// Nothing, if the folder cannot be listed.
pub(crate) fn files_in(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

pub(crate) fn modified(path: &Path) -> Option<Timestamp> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok().map(Timestamp::from)
}
