//! The cache of session descriptions: a header, then each entry under its stamp, all in postcard.

use std::collections::HashMap;
use std::fs;
use std::ops::Range;

use carry_core::internal::{session_index, write_atomically};
use carry_core::{Host, Locator, Result, Session};
use serde::{Deserialize, Serialize};

use crate::kit::hash::fingerprint;

/// Stands for a provider's locator, and so for one state of one session.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Stamp(u64);

impl Stamp {
    pub(super) fn of(source: &str, locator: &Locator) -> Self {
        // As a path it would be hashed part by part, which is slow.
        let Locator { path, key, bytes, modified, revision, .. } = locator;
        Self(fingerprint((source, path.as_os_str(), key, bytes, modified, revision)))
    }
}

/// What a provider said of one locator.
#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    /// A redacted description without its locator, or `None` if this is no session to list.
    pub(super) session: Option<Session>,
    /// A hash of the patterns that it was redacted with, and of how the files of known secrets stood.
    pub(super) mask: u64,
    /// The session's branch as it may be shown, where that differs from the true name.
    pub(super) masked_branch: Option<String>,
}

/// The index as it was read. An entry is decoded when it is asked for.
#[derive(Default)]
pub(super) struct Index {
    bytes: Vec<u8>,
    places: HashMap<Stamp, Range<usize>>,
}

impl Index {
    /// Another version may read or redact sessions differently, or give them other fields, so its index is not used.
    fn header() -> Vec<u8> {
        let header = (concat!("carry index ", env!("CARGO_PKG_VERSION")), Session::default());
        postcard::to_stdvec(&header).unwrap_or_default()
    }

    /// A missing or damaged index only has fewer entries.
    pub(super) fn load(host: &Host) -> Self {
        let (bytes, mut places) = (fs::read(session_index(host)).unwrap_or_default(), HashMap::new());
        let mut rest = bytes.strip_prefix(&*Self::header()).unwrap_or_default();
        while let Ok(((stamp, entry), after)) = postcard::take_from_bytes::<(Stamp, &[u8])>(rest) {
            let end = bytes.len() - after.len();
            places.insert(stamp, end - entry.len()..end);
            rest = after;
        }
        Self { bytes, places }
    }

    pub(super) fn stamps(&self) -> impl ExactSizeIterator<Item = Stamp> {
        self.places.keys().copied()
    }

    fn encoded(&self, stamp: Stamp) -> Option<&[u8]> {
        Some(&self.bytes[self.places.get(&stamp)?.clone()])
    }

    pub(super) fn get(&self, stamp: Stamp) -> Option<Entry> {
        postcard::from_bytes(self.encoded(stamp)?).ok()
    }

    /// Replaces the index on disk with the entries of this one that are `kept`, and the `new` ones.
    pub(super) fn save(&self, host: &Host, kept: &[Stamp], new: &[(Stamp, &Entry)]) -> Result<()> {
        let path = session_index(host);
        if kept.is_empty() && new.is_empty() && !path.exists() {
            return Ok(());
        }
        let kept = kept.iter().filter_map(|stamp| postcard::to_stdvec(&(stamp, self.encoded(*stamp)?)).ok());
        let new = new
            .iter()
            .filter_map(|(stamp, entry)| postcard::to_stdvec(&(stamp, postcard::to_stdvec(entry).ok()?)).ok());
        write_atomically(&path, &[Self::header()].into_iter().chain(kept).chain(new).collect::<Vec<_>>().concat())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_stamp_changes_with_each_field_of_a_locator() {
        let Value::Object(fields) = json!(Locator::default()) else { panic!("a locator is an object") };
        for name in fields.keys() {
            let changed = [json!("2026-01-01T00:00:00Z"), json!(1)]
                .into_iter()
                .find_map(|value| serde_json::from_value(json!({ name: value })).ok());
            assert!(Stamp::of("a", &changed.unwrap()) != Stamp::of("a", &Locator::default()), "{name}");
        }
    }
}
