//! The files in which a project's record is kept. `docs/store.md` describes the format.
//!
//! Reading takes no lock, and gives a [`Snapshot`]. A [`Draft`] adds facts to one in memory, and a [`Transaction`] adds
//! the files that go with them. Only its commit needs the [`Lock`].

mod draft;
mod format1;
mod journal;
mod layout;
mod local;
mod lock;
mod merge_searches;
mod read_marks;
mod sharing;
mod snapshot;
mod staging;
mod texts;
mod transaction;
mod upgrade;
mod user_rules;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use self::draft::Draft;
pub(crate) use self::layout::Layout;
pub(crate) use self::local::{
    Heard, Launch, LocalSession, LocalState, NamedCopy, Revision, RevisionPlace, SavedRepository, SharedLines, Started,
    Swept, TakenEdit, Untold,
};
pub(crate) use self::lock::Lock;
pub(crate) use self::merge_searches::MergeSearch;
pub(crate) use self::sharing::{Received, Selection, Sent, SharingState, Transfer, clear_scratch};
pub(crate) use self::snapshot::{Digests, Snapshot, file_state};
pub(crate) use self::staging::Staging;
pub(crate) use self::texts::{change_texts, visit_texts};
pub(crate) use self::transaction::Transaction;
pub(crate) use self::user_rules::revise_user_rules;
use crate::error::{Error, Result};
use crate::files::read_if_present;

/// A project's store, and the last snapshot of it.
pub(crate) struct Store {
    layout: Layout,
    /// Where the project's store would be if it were no repository. One that is there is merged into this one.
    earlier: Option<Layout>,
    /// Where the rules are that bind all of the user's projects.
    user: Layout,
    /// Whether changes stay in `latest`, and nothing is written.
    is_dry: bool,
    latest: Mutex<Option<Arc<Snapshot>>>,
}

impl Store {
    pub(crate) fn new(layout: Layout, earlier: Option<Layout>, user: Layout) -> Self {
        Self { layout, earlier, user, is_dry: false, latest: Mutex::default() }
    }

    /// The same store, with changes that stay in memory. It starts with this one's.
    pub(crate) fn dry_run(&self) -> Self {
        let latest = Mutex::new(self.latest().clone());
        Self {
            layout: self.layout.clone(),
            earlier: self.earlier.clone(),
            user: self.user.clone(),
            is_dry: true,
            latest,
        }
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The files with hashes of the project's secrets: its own, and then the one from before it was a repository.
    pub(crate) fn lists_of_secrets(&self) -> Vec<PathBuf> {
        [&self.layout].into_iter().chain(&self.earlier).map(Layout::secrets).collect()
    }

    pub(crate) fn is_dry(&self) -> bool {
        self.is_dry
    }

    fn latest(&self) -> MutexGuard<'_, Option<Arc<Snapshot>>> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The store as it is now. Its files are read again only if they have changed.
    pub(crate) fn snapshot(&self) -> Result<Arc<Snapshot>> {
        let mut latest = self.latest();
        match latest.as_ref().filter(|snapshot| snapshot.is_imagined || snapshot.seems_current()) {
            Some(snapshot) => Ok(Arc::clone(snapshot)),
            None => {
                let mut snapshot = Snapshot::read(&self.layout, self.earlier.as_ref())?;
                user_rules::add(&mut snapshot, &self.user);
                Ok(Arc::clone(latest.insert(Arc::new(snapshot))))
            }
        }
    }

    /// A place for the files that will be moved into the store at a commit.
    pub(crate) fn staging(&self) -> Staging {
        Staging::new((!self.is_dry).then(|| self.layout.staging()))
    }

    /// Keeps other writers out until the lock is dropped. With no `patience`, it waits for them as long as it takes.
    pub(crate) fn lock(&self, patience: Option<Duration>) -> Result<Lock> {
        Lock::take(&self.layout, patience)
    }

    /// A snapshot to commit on, if `base` will not do: because another process has changed the store since, or because
    /// the store first had to be brought to this format.
    pub(crate) fn replacement_for(&self, base: &Snapshot, lock: &Lock) -> Result<Option<Arc<Snapshot>>> {
        let was_upgraded = upgrade::upgrade(&self.layout, self.earlier.as_ref(), lock)?;
        if !was_upgraded && base.is_current() {
            return Ok(None);
        }
        *self.latest() = None;
        self.snapshot().map(Some)
    }

    /// Writes a transaction. It must be based on a snapshot for which there was no [replacement](Self::replacement_for).
    pub(crate) fn commit(&self, transaction: Transaction, staging: &Staging, lock: &Lock) -> Result<()> {
        *self.latest() = None;
        let snapshot = transaction.write(staging, &self.user, lock)?;
        *self.latest() = Some(Arc::new(snapshot));
        Ok(())
    }

    /// In a dry run: has later snapshots show a transaction's changes.
    pub(crate) fn imagine(&self, transaction: Transaction) {
        let mut snapshot = transaction.draft.into_snapshot();
        snapshot.is_imagined = true;
        *self.latest() = Some(Arc::new(snapshot));
    }
}

/// The value in one of the store's JSON files, or `None` if there is no such file.
fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    read_if_present(path)?.map(|bytes| parse_json(path, &bytes)).transpose()
}

pub(crate) fn parse_json<T: DeserializeOwned>(path: &Path, bytes: &[u8]) -> Result<T> {
    serde_json::from_slice(bytes).map_err(|error| {
        let advice = "move it away to go on without it";
        Error::invalid(path, format!("this file is damaged ({error}) and was left as it is; {advice}"))
    })
}

pub(crate) fn to_json(path: &Path, value: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(value).map_err(|error| Error::invalid(path, error))
}
