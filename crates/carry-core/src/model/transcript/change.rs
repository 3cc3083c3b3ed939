//! What a call did to a file, and with which text.

use serde::{Deserialize, Serialize};

/// A change to one file. A move is a deletion and a creation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Change {
    /// Absolute, or relative to the session's folder.
    pub path: String,
    /// What became of it.
    pub kind: ChangeKind,
    /// The text that was taken out and put in. A transcript holds it back until it is redacted, and keeps none for a
    /// file of secrets, or for the oldest edits of a very long session.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hunks: Vec<Hunk>,
    /// Whether this is the new name of the file that the change before it deleted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) ends_move: bool,
    /// The number under which a transcript holds the hunks while it is being read.
    #[serde(skip)]
    pub(super) held: Option<u32>,
}

impl Change {
    /// A change to the file at `path`.
    pub fn new(kind: ChangeKind, path: impl Into<String>) -> Self {
        Self { path: path.into(), kind, hunks: Vec::new(), ends_move: false, held: None }
    }

    /// The deletion and the creation that a move is. Any hunks belong to the second.
    pub fn moved(from: impl Into<String>, to: impl Into<String>) -> [Self; 2] {
        [Self::new(ChangeKind::Deleted, from), Self { ends_move: true, ..Self::new(ChangeKind::Created, to) }]
    }

    /// The same change with its text.
    #[must_use]
    pub fn with_hunks(self, hunks: impl IntoIterator<Item = Hunk>) -> Self {
        Self { hunks: Vec::from_iter(hunks), ..self }
    }
}

/// What became of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ChangeKind {
    /// It did not exist before.
    Created,
    /// Its content changed.
    Modified,
    /// It is gone.
    Deleted,
}

/// Some text of a file, before and after an edit. What the edit left unchanged may stand in both.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Hunk {
    /// How much of the file the texts are.
    pub extent: Extent,
    /// The text before. It is empty where none was replaced, or none is recorded.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub old: String,
    /// The text after.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub new: String,
}

impl Hunk {
    /// The text `new` in place of `old`.
    pub fn new(extent: Extent, old: impl Into<String>, new: impl Into<String>) -> Self {
        Self { extent, old: old.into(), new: new.into() }
    }

    /// Whether the middle of one of its texts was left out.
    pub(crate) fn is_clipped(&self) -> bool {
        [&self.old, &self.new].iter().any(|text| text.lines().any(|line| line == "[…]"))
    }
}

/// How much of a file a [`Hunk`] is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Extent {
    /// Whole lines in a row, as in a diff.
    #[default]
    Lines,
    /// A stretch that may begin and end in the middle of a line, as in a search and replace.
    Part,
    /// All of it.
    File,
    /// Changed lines among unchanged ones, with no record of which are which.
    Sketch,
}
