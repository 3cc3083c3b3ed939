//! Finds session files.

use std::collections::HashSet;
use std::fs::{self, DirEntry};
use std::hash::Hash;
use std::io::ErrorKind;
use std::path::Path;

use carry_core::{Error, Locator, Result};

/// What a folder holds, by name. A folder that does not exist is empty.
pub(crate) fn entries(folder: &Path) -> Result<Vec<DirEntry>> {
    let mut entries: Vec<_> = match fs::read_dir(folder) {
        Ok(entries) => entries.flatten().collect(),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Vec::new(),
        Err(error) => return Err(Error::io(folder)(error)),
    };
    entries.sort_by_cached_key(DirEntry::file_name);
    Ok(entries)
}

/// The files with a `wanted` name in `folder` and up to `depth` folders below it, and an error for each folder that
/// cannot be listed. Links are followed.
pub(crate) fn find_files(folder: &Path, depth: usize, wanted: &dyn Fn(&str) -> bool) -> Vec<Result<Locator>> {
    let entries = match entries(folder) {
        Ok(entries) => entries,
        Err(error) => return vec![Err(error)],
    };
    let mut found = Vec::new();
    for entry in entries {
        if entry.file_name().to_str().is_some_and(wanted) {
            found.extend(locate_entry(&entry).map(Ok));
        } else if depth > 0 && entry.file_type().is_ok_and(|kind| !kind.is_file()) {
            found.extend(find_files(&entry.path(), depth - 1, wanted));
        }
    }
    found
}

pub(crate) fn is_jsonl(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jsonl")
}

/// The locator of a session that is the regular file at `path`.
pub(crate) fn locate(path: &Path) -> Option<Locator> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|metadata| Locator::of_file(path, &metadata))
}

/// [`locate`] for a file in an open folder, which saves the system from walking its path again.
pub(crate) fn locate_entry(entry: &DirEntry) -> Option<Locator> {
    // On Windows a folder's record of a file that is being written can be out of date.
    match entry.metadata().ok().filter(|metadata| cfg!(unix) && metadata.is_file()) {
        Some(metadata) => Some(Locator::of_file(entry.path(), &metadata)),
        None => locate(&entry.path()),
    }
}

/// Of the files that hold the same `session`, keeps the one that was written last.
pub(crate) fn newest_of_each<K: Eq + Hash>(
    mut found: Vec<Result<Locator>>,
    session: impl Fn(&Locator) -> K,
) -> Vec<Result<Locator>> {
    found.sort_by_key(|locator| std::cmp::Reverse(locator.as_ref().ok().map(|locator| locator.modified)));
    let mut seen = HashSet::with_capacity(found.len());
    found.retain(|locator| locator.as_ref().map_or(true, |locator| seen.insert(session(locator))));
    found
}
