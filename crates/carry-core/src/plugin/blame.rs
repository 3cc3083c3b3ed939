//! What version control says of where a line came from, and of what a commit changed.

use super::repository::Commit;
use crate::model::ChangeKind;

/// One file before and after a change.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileDiff {
    /// What became of it. A file that was renamed counts as modified.
    pub kind: ChangeKind,
    /// Its path after the change, or before if it was deleted.
    pub path: String,
    /// Its path before, if it was renamed.
    pub renamed_from: Option<String>,
    /// Its text before. It is empty if the file was missing, binary or too large.
    pub before: String,
    /// Its text after, likewise.
    pub after: String,
}

impl FileDiff {
    /// A change to the file at `path`, with no text yet.
    pub fn new(kind: ChangeKind, path: impl Into<String>) -> Self {
        Self { kind, path: path.into(), renamed_from: None, before: String::new(), after: String::new() }
    }
}

/// The change that brought a line into a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LineOrigin {
    /// The commit that made the change. `None` if it has not been committed.
    pub commit: Option<Commit>,
    /// The file, under the name that it had then.
    pub file: FileDiff,
    /// The line's place in [`FileDiff::after`], counted from 0.
    pub line: usize,
}

impl LineOrigin {
    /// The change to `file` that put in `line`.
    pub fn new(commit: Option<Commit>, file: FileDiff, line: usize) -> Self {
        Self { commit, file, line }
    }
}

/// A commit that changed or renamed a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileVersion {
    /// The commit.
    pub commit: Commit,
    /// The file's path in that commit.
    pub path: String,
    /// Its path before, if the commit renamed it.
    pub renamed_from: Option<String>,
}

impl FileVersion {
    /// The file at `path` as `commit` left it.
    pub fn new(commit: Commit, path: impl Into<String>, renamed_from: Option<String>) -> Self {
        Self { commit, path: path.into(), renamed_from }
    }
}
