//! The open items that were deleted from a task's handoff.

use std::collections::BTreeSet;

use crate::text::{key, names};

/// Each is known by its [mark](Self::mark) or, in a store of format 1, by its key.
#[derive(Clone, Debug, Default)]
pub(crate) struct Dismissals(BTreeSet<String>);

impl Dismissals {
    /// What the record keeps of the item with this key. It is a hash, so that deleted words are not pushed.
    pub(crate) fn mark(key: &str) -> String {
        if key.starts_with('#') { key.to_owned() } else { format!("#{}", names::hash(&[key], 16)) }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the item with this text is among them.
    pub(crate) fn has(&self, text: &str) -> bool {
        !self.is_empty() && self.0.contains(&Self::mark(&key(text)))
    }
}

impl<'a> FromIterator<&'a str> for Dismissals {
    fn from_iter<T: IntoIterator<Item = &'a str>>(marks_or_keys: T) -> Self {
        Self(marks_or_keys.into_iter().map(Self::mark).collect())
    }
}
