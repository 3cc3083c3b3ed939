//! A file in which a client notes something about each of its sessions.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use carry_core::Locator;

use crate::kit::files::locate;

type Entries<T> = HashMap<String, T>;

/// The entries of such files, by the ids of sessions. A listing asks for each session, so a file is read again only
/// once it has changed.
pub(crate) struct SideIndex<T> {
    read: fn(&Path) -> Entries<T>,
    files: Mutex<BTreeMap<PathBuf, (Locator, Entries<T>)>>,
}

impl<T: Clone> SideIndex<T> {
    pub(crate) const fn new(read: fn(&Path) -> Entries<T>) -> Self {
        Self { read, files: Mutex::new(BTreeMap::new()) }
    }

    /// What the file at `path` has for the session `id`.
    pub(crate) fn get(&self, path: &Path, id: &str) -> Option<T> {
        let stamp = locate(path)?;
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        if files.get(path).is_none_or(|(known, _)| *known != stamp) {
            files.insert(path.to_owned(), (stamp, (self.read)(path)));
        }
        files.get(path)?.1.get(id).cloned()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn a_file_is_read_once_until_it_changes() {
        static READINGS: AtomicUsize = AtomicUsize::new(0);
        let index = SideIndex::new(|path| {
            READINGS.fetch_add(1, Ordering::Relaxed);
            std::fs::read_to_string(path).unwrap().split(' ').map(String::from).zip(0..).collect()
        });
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "a b").unwrap();
        assert_eq!(["a", "b", "c"].map(|id| index.get(file.path(), id)), [Some(0), Some(1), None]);
        assert_eq!(READINGS.load(Ordering::Relaxed), 1);
        std::fs::write(&file, "a b c").unwrap();
        assert_eq!(index.get(file.path(), "c"), Some(2));
    }
}
