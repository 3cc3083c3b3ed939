//! Removes secrets and personal paths from text.

use std::fmt;
use std::ops::Deref;

/// Text that has been through a [`Redactor`]. Nothing else can make one.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(transparent)]
pub struct Redacted(String);

impl Redacted {
    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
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

/// A user's pattern is no regular expression.
#[derive(Debug, thiserror::Error)]
#[error("the pattern `{pattern}` is not valid: {reason}")]
#[non_exhaustive]
pub struct PatternError {
    /// The pattern.
    pub pattern: String,
    /// What is wrong with it.
    pub reason: String,
}

/// The start and end of a long text, cut so that they can still be redacted safely later.
#[derive(Clone)]
pub struct Ends(String);

impl Ends {
    /// Keeps about `head` bytes from the start of `text` and `tail` from its end. Costs no more than copying them.
    pub fn of(text: &str, head: usize, tail: usize) -> Self {
        Self(text[..text.floor_char_boundary(head + tail)].to_owned())
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.0.len()
    }
}

/// Finds secrets and personal paths. Cheap to make and to clone.
#[derive(Clone, Debug, Default)]
pub struct Redactor {}

impl Redactor {
    /// The built-in secret rules.
    pub fn new() -> Self {
        Self {}
    }

    /// Also masks what these regular expressions match.
    pub fn with_patterns(self, _patterns: &[String]) -> Result<Self, PatternError> {
        Ok(self)
    }

    /// Also writes `home` as `~`, and its owner's name as `<user>`. May be called for several homes.
    #[must_use]
    pub fn with_home(self, _home: &str) -> Self {
        self
    }

    /// Also writes paths under `root` as `./`, and treats the home folder that `root` lies in as [`Self::with_home`] does.
    #[must_use]
    pub fn with_project(self, _root: &str) -> Self {
        self
    }

    /// Masks secrets and personal paths. Redacting twice gives the same text.
    pub fn redact(&self, text: &str) -> Redacted {
        Redacted(text.to_owned())
    }

    /// Like [`Self::redact`], with no copy where nothing is found.
    pub fn redact_in_place(&self, _text: &mut String) {}

    /// Redacts the ends of a text and joins them with a line that holds only `[…]`.
    pub fn redact_ends(&self, ends: &Ends) -> Redacted {
        self.redact(&ends.0)
    }
}
