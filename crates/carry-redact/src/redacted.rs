//! The proof that a text was redacted.

use std::fmt;
use std::ops::Deref;

/// Text that has been through a [`Redactor`](crate::Redactor). Nothing else can make one.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(transparent)]
pub struct Redacted(pub(crate) String);

impl Redacted {
    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// How many masks stand in it. Changed paths do not count.
    pub fn masks(&self) -> usize {
        crate::edit::masks(&self.0).count()
    }

    /// The text, as an ordinary string.
    pub fn into_string(self) -> String {
        self.0
    }
}

impl Deref for Redacted {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Redacted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
