//! The values that are known to be secrets in a project, and so are masked wherever they stand.
//!
//! They come from its sessions, from its `.env` files and from `carry scrub`. A value stays in memory until a command
//! writes, and only keyed hashes of it are ever saved.

mod env_files;
mod eraser;
mod folder;
mod stored;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use carry_redact::{Key, KnownValues};

pub(super) use self::env_files::learn_from_env_files;
pub(crate) use self::eraser::{Eraser, Erasers};
pub use self::folder::FolderSecrets;
use self::stored::{Stored, append, create_key};
pub(crate) use self::stored::{note_scrubbed, note_swept_patterns, unswept_patterns};
use crate::error::Result;
use crate::model::Host;

pub(crate) struct Secrets {
    host: Host,
    /// The project's lists of hashes. New ones go in the first.
    lists: Vec<PathBuf>,
    /// All values, for redactors to share.
    known: Arc<KnownValues>,
    held: Mutex<Held>,
}

#[derive(Default)]
struct Held {
    stored: Stored,
    /// The values that no file has a hash of yet.
    unsaved: BTreeSet<String>,
    version: u64,
}

impl Secrets {
    /// The values that the user has had scrubbed, and those in a project's `lists`.
    ///
    /// A file that cannot be read is an error, since what it stands for would otherwise be shown.
    pub(crate) fn load(host: &Host, lists: Vec<PathBuf>) -> Result<Self> {
        let secrets = Self { host: host.clone(), lists, known: Arc::default(), held: Mutex::default() };
        secrets.reload()?;
        Ok(secrets)
    }

    pub(crate) fn known(&self) -> &Arc<KnownValues> {
        &self.known
    }

    /// A number that grows whenever a value is added. Text that was redacted under an earlier one may hold that value.
    pub(crate) fn version(&self) -> u64 {
        self.held().version
    }

    /// Takes in what other processes have saved.
    pub(crate) fn reload(&self) -> Result<()> {
        let mut held = self.held();
        let stored = Stored::read(&self.host, &self.lists)?;
        if stored != held.stored {
            held.version += 1;
            self.replace(&mut held, stored);
        }
        Ok(())
    }

    pub(super) fn knows(&self, value: &str) -> bool {
        self.held().has(value)
    }

    /// Has these values masked from now on.
    pub(super) fn learn(&self, values: impl IntoIterator<Item = String>) {
        let mut held = self.held();
        for value in values {
            if !held.has(&value) {
                self.known.add(&value);
                held.unsaved.insert(value);
                held.version += 1;
            }
        }
    }

    /// Saves hashes of the values that were learned. The key is made if there are any, or if the caller `needs_key`.
    ///
    /// The store must be locked.
    pub(super) fn save(&self, needs_key: bool) -> Result<()> {
        let mut held = self.held();
        if held.unsaved.is_empty() && (!needs_key || held.stored.key().is_some()) {
            return Ok(());
        }
        let key = create_key(&self.host)?;
        let new = BTreeSet::from_iter(held.unsaved.iter().flat_map(|value| key.fingerprints(value)));
        append(&self.lists[0], &new)?;
        let stored = Stored::read(&self.host, &self.lists)?;
        // A value may have been scrubbed since the last look.
        if stored.fingerprints().iter().any(|it| !new.contains(it) && !held.stored.fingerprints().contains(it)) {
            held.version += 1;
        }
        held.unsaved.clear();
        self.replace(&mut held, stored);
        Ok(())
    }

    /// The user's key, if one has been made.
    fn key(&self) -> Option<Key> {
        self.held().stored.key()
    }

    /// A keyed hash of the whole set, which is empty for an empty set. `None` while a value is unsaved.
    fn digest(&self) -> Option<String> {
        let held = self.held();
        held.unsaved.is_empty().then(|| held.stored.digest().to_owned())
    }

    fn replace(&self, held: &mut Held, stored: Stored) {
        held.unsaved.retain(|value| !stored.has(value));
        // Hashes that stay in memory need no secret key.
        let key = stored.key().unwrap_or(Key::new([0; 16]));
        let unsaved = held.unsaved.iter().flat_map(|value| key.fingerprints(value));
        self.known.replace(key, stored.fingerprints().iter().copied().chain(unsaved));
        held.stored = stored;
    }

    fn held(&self) -> MutexGuard<'_, Held> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Held {
    fn has(&self, value: &str) -> bool {
        self.unsaved.contains(value) || self.stored.has(value)
    }
}
