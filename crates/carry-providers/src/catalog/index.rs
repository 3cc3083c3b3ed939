//! The cache of session descriptions: a line that names the version, then an entry a line.

use std::fs;
use std::path::PathBuf;

use carry_core::{Host, Locator, Session, write_atomically};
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
    pub(super) fn key(&self) -> (&str, &Locator) {
        match self {
            Self::Listed { session, .. } => (&session.source, &session.locator),
            Self::Unlisted { source, locator } => (source, locator),
        }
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

/// Replaces the index. Where it cannot be written, as in an assistant's sandbox, the next scan just takes longer.
pub(super) fn save(host: &Host, entries: &[Entry]) {
    let mut text = format!("{HEADER}\n");
    for line in entries.iter().filter_map(|entry| serde_json::to_string(entry).ok()) {
        text.push_str(&line);
        text.push('\n');
    }
    let path = path(host);
    if !entries.is_empty() || path.exists() {
        let _ = write_atomically(&path, text.as_bytes());
    }
}
