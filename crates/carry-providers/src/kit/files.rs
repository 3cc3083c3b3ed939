//! Finds session files, and reads the small files beside them.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs::{self, DirEntry, File, TryLockError};
use std::hash::Hash;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use carry_core::{Error, Host, Locator, Result, Timestamp};

use crate::kit::hash::fingerprint;

const DOCUMENT_BYTES: u64 = 256 << 20;
const HEAD_BYTES: u64 = 16 << 10;
/// No more than this much is read of an output that a client saved to a file.
const SAVED_BYTES: u64 = 16 << 20;

/// The paths of what a folder holds, in no set order. There are none if it cannot be listed.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// When a file was last written, if that can be told.
pub fn modified(path: &Path) -> Option<Timestamp> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok().map(Timestamp::from)
}

/// When the file of a session that has no times was made, or else when it was last written.
pub fn born(file: &Locator) -> Timestamp {
    let made = fs::metadata(&file.path).and_then(|metadata| metadata.created());
    made.map_or(file.modified, |made| file.modified.min(made.into()))
}

/// What a folder holds, sorted by name. A folder that does not exist is empty.
pub fn entries(folder: &Path) -> Result<Vec<DirEntry>> {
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
pub fn find_files(folder: &Path, depth: usize, wanted: &dyn Fn(&str) -> bool) -> Vec<Result<Locator>> {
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

/// The files at the `relative` path in each folder that lies `depth` folders below `folder`, and an error for each folder
/// that cannot be listed. This is for a store that gives each session a folder.
pub fn find_in_each(folder: &Path, depth: usize, relative: &dyn Fn(&Path) -> PathBuf) -> Vec<Result<Locator>> {
    let Some(below) = depth.checked_sub(1) else { return Vec::from_iter(locate(&relative(folder)).map(Ok)) };
    match entries(folder) {
        Ok(entries) => entries.iter().flat_map(|entry| find_in_each(&entry.path(), below, relative)).collect(),
        Err(error) => vec![Err(error)],
    }
}

/// Makes each locator change with the file that `beside` names for it, such as one that holds the title.
pub fn changing_with(mut found: Vec<Result<Locator>>, beside: impl Fn(&Path) -> PathBuf) -> Vec<Result<Locator>> {
    for locator in found.iter_mut().flatten() {
        let file = locate(&beside(&locator.path)).map(|file| (file.bytes, file.modified));
        locator.revision = fingerprint((locator.revision, file));
    }
    found
}

/// The text of a file that is one JSON document. It is held whole, so one of over 256 MiB is refused.
pub fn read_document(path: &Path) -> Result<String> {
    let file = File::open(path).map_err(Error::io(path))?;
    if file.metadata().map_err(Error::io(path))?.len() > DOCUMENT_BYTES {
        return Err(Error::invalid(path, format!("a JSON document is read only up to {} MiB", DOCUMENT_BYTES >> 20)));
    }
    text_of(file, DOCUMENT_BYTES).map_err(Error::io(path))
}

/// [`read_document`] for a file that a session can do without. It is empty if it cannot be read.
pub fn side_file(path: &Path) -> String {
    locate(path).and_then(|file| read_document(&file.path).ok()).unwrap_or_default()
}

/// Whether each of `signs` is in the first 16 KiB of a file.
pub fn starts_with_all(path: &Path, signs: &[&str]) -> bool {
    let head = File::open(path).and_then(|file| text_of(file, HEAD_BYTES));
    head.is_ok_and(|head| signs.iter().all(|sign| head.contains(sign)))
}

fn text_of(file: File, most_bytes: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.take(most_bytes).read_to_end(&mut bytes)?;
    Ok(String::from_utf8(bytes).unwrap_or_else(|text| String::from_utf8_lossy(text.as_bytes()).into_owned()))
}

/// `path` with the home folder in place of a leading `~`, for a client that expands that itself.
pub fn expand_home(host: &Host, path: PathBuf) -> PathBuf {
    path.strip_prefix("~").map_or_else(|_| path.clone(), |rest| host.home().join(rest))
}

/// The last part of a path, as text.
pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The name of a file or a folder that a session names by its `id`. `None` if that could lead to another folder.
pub fn plain_name(id: &str) -> Option<&str> {
    Some(id).filter(|id| !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)))
}

/// Whether the name ends in `.jsonl`.
pub fn is_jsonl(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jsonl")
}

/// The locator of a session that is the regular file at `path`.
pub fn locate(path: &Path) -> Option<Locator> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|metadata| Locator::of_file(path, &metadata))
}

/// [`locate`] for a file in an open folder, which saves the system from walking its path again.
pub fn locate_entry(entry: &DirEntry) -> Option<Locator> {
    // On Windows a folder's record of a file that is being written can be out of date.
    match entry.metadata().ok().filter(|metadata| cfg!(unix) && metadata.is_file()) {
        Some(metadata) => Some(Locator::of_file(entry.path(), &metadata)),
        None => locate(&entry.path()),
    }
}

/// Of the locators for which `session` gives the same value, keeps the one that was written last.
pub fn newest_of_each<K: Eq + Hash>(
    found: Vec<Result<Locator>>,
    session: impl Fn(&Locator) -> K,
) -> Vec<Result<Locator>> {
    best_of_each(found, session, |_, _| false)
}

/// Like [`newest_of_each`], but an older copy is kept if `prefers_older` says so, given the newer one and the older.
pub fn best_of_each<K: Eq + Hash>(
    mut found: Vec<Result<Locator>>,
    session: impl Fn(&Locator) -> K,
    prefers_older: impl Fn(&Locator, &Locator) -> bool,
) -> Vec<Result<Locator>> {
    found.sort_by_key(|locator| Reverse(locator.as_ref().ok().map(|locator| locator.modified)));
    let mut places = HashMap::with_capacity(found.len());
    let mut kept: Vec<Result<Locator>> = Vec::with_capacity(found.len());
    for copy in found {
        let Ok(locator) = &copy else {
            kept.push(copy);
            continue;
        };
        match places.entry(session(locator)) {
            Entry::Vacant(place) => {
                place.insert(kept.len());
                kept.push(copy);
            }
            Entry::Occupied(place) => {
                let known = &mut kept[*place.get()];
                if known.as_ref().is_ok_and(|newer| prefers_older(newer, locator)) {
                    *known = copy;
                }
            }
        }
    }
    kept
}

/// Reads a tool's output that a client moved to a file in `folder`. `mention` is a text that ends with the file's path.
///
/// Only the file's name is taken from `mention` and no link is followed, so a session cannot name a file elsewhere.
pub fn saved_output(folder: &Path, mention: &str) -> Option<String> {
    let path = folder.join(mention.trim().rsplit(['/', '\\', ':']).next()?);
    path.symlink_metadata().ok().filter(|metadata| metadata.is_file())?;
    File::open(path).and_then(|file| text_of(file, SAVED_BYTES)).ok()
}

/// The id of another process that has `file` open. Only Linux tells.
pub fn holder_of(file: &Path) -> Option<u32> {
    let file = file.canonicalize().ok()?;
    files_in(Path::new("/proc")).into_iter().find_map(|folder| {
        let id = folder.file_name()?.to_str()?.parse().ok().filter(|id| *id != std::process::id())?;
        files_in(&folder.join("fd"))
            .iter()
            .any(|link| link.read_link().is_ok_and(|target| target == file))
            .then_some(id)
    })
}

/// Locks the file at `path` until the value is dropped, and makes it if need be. `None` if another process has it.
pub(crate) fn try_lock(path: &Path) -> Result<Option<File>> {
    let file = File::create(path).map_err(Error::io(path))?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(Error::io(path)(error)),
    }
}
