//! The cache of session descriptions: a line that names the version, then an entry a line.

use std::collections::BTreeSet;
use std::fs;
use std::hash::{Hash, Hasher};
use std::path::PathBuf;

use carry_core::{Host, Locator, Result, Session, SessionKey, write_atomically};
use serde::{Deserialize, Serialize};

/// Another version may read or redact sessions differently, so its index is not used.
const HEADER: &str = concat!("carry index ", env!("CARGO_PKG_VERSION"));

/// What a provider said of one locator.
#[derive(Serialize, Deserialize)]
pub(super) enum Entry {
    /// A redacted description, with a hash of the user's patterns that it was redacted with.
    Listed { session: Session, patterns: u64 },
    /// Not a session to list.
    Unlisted { source: String, locator: Locator },
}

impl Entry {
    pub(super) fn key(&self) -> Key<'_> {
        match self {
            Self::Listed { session, .. } => Key(&session.source, &session.locator),
            Self::Unlisted { source, locator } => Key(source, locator),
        }
    }
}

/// A provider's id and a locator.
#[derive(PartialEq, Eq)]
pub(super) struct Key<'a>(pub(super) &'a str, pub(super) &'a Locator);

/// A path hashes part by part, which is slow. Its name and the rest tell sessions apart well enough.
impl Hash for Key<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.1.path.file_name(), &self.1.key, self.1.bytes, self.1.modified).hash(state);
    }
}

fn path(host: &Host) -> PathBuf {
    host.cache_home().join("carry").join("index")
}

/// The entries that can be used. A missing or damaged index only has fewer.
pub(super) fn load(host: &Host) -> Vec<Entry> {
    let text = fs::read_to_string(path(host)).unwrap_or_default();
    let mut lines = text.lines();
    if lines.next() != Some(HEADER) {
        return Vec::new();
    }
    lines.filter_map(|line| serde_json::from_str(line).ok()).collect()
}

/// Replaces the index.
pub(super) fn save(host: &Host, entries: &[&Entry]) -> Result<()> {
    let path = path(host);
    if entries.is_empty() && !path.exists() {
        return Ok(());
    }
    let lines = entries.iter().filter_map(|entry| serde_json::to_string(entry).ok());
    write_atomically(&path, lines.fold(format!("{HEADER}\n"), |text, line| text + &line + "\n").as_bytes())
}

/// The sessions that the index must not hold. They are the user's choice, so they are not kept with the cache.
pub(super) struct Excluded(BTreeSet<SessionKey>);

impl Excluded {
    fn path(host: &Host) -> PathBuf {
        host.data_home().join("carry").join("unindexed")
    }

    pub(super) fn load(host: &Host) -> Self {
        let text = fs::read_to_string(Self::path(host)).unwrap_or_default();
        let keys = text.lines().filter_map(|line| line.split_once(':'));
        Self(keys.map(|(source, id)| SessionKey::new(source, id)).collect())
    }

    pub(super) fn allows(&self, entry: &Entry) -> bool {
        self.0.is_empty() || !matches!(entry, Entry::Listed { session, .. } if self.0.contains(&session.key()))
    }
}

pub(super) fn exclude(host: &Host, session: &SessionKey) -> Result<()> {
    let mut excluded = Excluded::load(host);
    excluded.0.insert(session.clone());
    let lines: String = excluded.0.iter().map(|key| format!("{}:{}\n", key.source, key.id)).collect();
    write_atomically(&Excluded::path(host), lines.as_bytes())?;
    save(host, &load(host).iter().filter(|entry| excluded.allows(entry)).collect::<Vec<_>>())
}
