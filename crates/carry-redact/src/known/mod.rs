//! Secrets that have been recognised once, and are then found by their hashes wherever they stand.

mod findings;
mod fingerprint;
mod settings;

use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{PoisonError, RwLock};

use self::fingerprint::{PIECE, fold, slide};
use crate::edit::{self, Edit};

pub use self::findings::Findings;
pub(crate) use self::findings::Source;
pub use self::fingerprint::{Fingerprint, Key, NoFingerprint, SHORTEST_KNOWN};
pub use self::settings::secrets_in_settings;

/// A set of secrets, held as keyed hashes. The redactors that [share](crate::Redactor::with_known) it see each change.
///
/// A value is found within longer words too, whatever the case of its letters and whatever backslashes escape it.
///
/// ```
/// use std::sync::Arc;
///
/// let known = Arc::new(carry_redact::KnownValues::default());
/// let redactor = carry_redact::Redactor::new().with_known(&known);
/// known.add("blue&heron7");
/// assert_eq!(redactor.redact("./login.sh ada blue%26heron7").as_str(), "./login.sh ada [REDACTED:secret]");
/// ```
pub struct KnownValues {
    table: RwLock<Table>,
    /// Most sets are empty, and threads that redact side by side would contend for the lock to learn that.
    has_values: AtomicBool,
}

struct Table {
    key: Key,
    /// A bit for each tag that some value has. It is empty while the set is.
    tags: Vec<u64>,
    /// The lengths of the values that have each tag.
    lengths: BTreeSet<(u16, u8)>,
    hashes: HashSet<u128>,
}

/// An empty set for use in memory. One that is to be stored needs a random key: see [`KnownValues::replace`].
impl Default for KnownValues {
    fn default() -> Self {
        Self { table: RwLock::new(Table::new(Key::new([0; 16]))), has_values: AtomicBool::new(false) }
    }
}

impl KnownValues {
    /// Makes it the set of these fingerprints, which `key` has made.
    pub fn replace(&self, key: Key, fingerprints: impl IntoIterator<Item = Fingerprint>) {
        let mut table = Table::new(key);
        table.extend(fingerprints);
        let mut held = self.table.write().unwrap_or_else(PoisonError::into_inner);
        self.has_values.store(!table.hashes.is_empty(), Ordering::Release);
        *held = table;
    }

    /// Adds a secret, unless it is shorter than [`SHORTEST_KNOWN`].
    pub fn add(&self, secret: &str) {
        let mut table = self.table.write().unwrap_or_else(PoisonError::into_inner);
        let fingerprints = table.key.fingerprints(secret);
        table.extend(fingerprints);
        self.has_values.store(!table.hashes.is_empty(), Ordering::Release);
    }

    /// Whether it has no value.
    pub fn is_empty(&self) -> bool {
        !self.has_values.load(Ordering::Acquire)
    }

    /// Whether one of its values stands in `text`.
    pub fn is_in(&self, text: &str) -> bool {
        !edit::find(text, |text, edits| self.find(text, edits)).is_empty()
    }

    pub(crate) fn find(&self, text: &str, edits: &mut Vec<Edit>) {
        if self.is_empty() {
            return;
        }
        let found = self.table.read().unwrap_or_else(PoisonError::into_inner).find(text.as_bytes());
        if found.is_empty() {
            return;
        }
        // A value such as `redacted` must not be found again in its own mask.
        let masks: Vec<_> = edit::masks(text).collect();
        for found in found {
            let next_mask = masks.get(masks.partition_point(|mask| mask.end <= found.start));
            if next_mask.is_none_or(|mask| mask.start >= found.end) {
                let whole = text.floor_char_boundary(found.start)..text.ceil_char_boundary(found.end);
                edits.push(Edit::guessed_mask(whole, "secret"));
            }
        }
    }
}

/// A set of these secrets, for use in memory.
impl<S: AsRef<str>> FromIterator<S> for KnownValues {
    fn from_iter<I: IntoIterator<Item = S>>(secrets: I) -> Self {
        let known = Self::default();
        for secret in secrets {
            known.add(secret.as_ref());
        }
        known
    }
}

impl fmt::Debug for KnownValues {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("KnownValues")
    }
}

impl Table {
    fn new(key: Key) -> Self {
        Self { key, tags: Vec::new(), lengths: BTreeSet::new(), hashes: HashSet::new() }
    }

    fn extend(&mut self, fingerprints: impl IntoIterator<Item = Fingerprint>) {
        for Fingerprint { tag, length, hash } in fingerprints {
            self.tags.resize((1 << u16::BITS) / 64, 0);
            self.tags[usize::from(tag / 64)] |= 1 << (tag % 64);
            self.lengths.insert((tag, length));
            self.hashes.insert(hash);
        }
    }

    fn find(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        let mut window = 0;
        for (at, &byte) in text.iter().enumerate() {
            let Some(byte) = fold(byte) else { continue };
            window = slide(window, byte);
            let tag = self.key.tag(window);
            if self.tags.get(usize::from(tag / 64)).is_some_and(|bits| bits >> (tag % 64) & 1 == 1) {
                let start = (0..=at).rev().filter(|&at| fold(text[at]).is_some()).nth(SHORTEST_KNOWN - 1);
                found.extend(start.and_then(|start| self.longest_at(text, start, tag)));
            }
        }
        found
    }

    /// The longest value with this tag that stands at `start`.
    fn longest_at(&self, text: &[u8], start: usize, tag: u16) -> Option<Range<usize>> {
        let mut rest = (start..text.len()).filter_map(|at| Some((at, fold(text[at])?)));
        let (mut piece, mut length, mut end) = ([0; PIECE], 0, start);
        let mut longest = None;
        for &(_, wanted) in self.lengths.range((tag, 0)..=(tag, u8::MAX)) {
            while length < usize::from(wanted) {
                let Some((at, byte)) = rest.next() else { return longest };
                piece[length] = byte;
                (length, end) = (length + 1, at + 1);
            }
            if self.hashes.contains(&self.key.hash(&piece[..length])) {
                longest = Some(start..end);
            }
        }
        longest
    }
}
