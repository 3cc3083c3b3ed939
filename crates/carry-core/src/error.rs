//! What can go wrong, as facts. Frontends word the advice.

use std::io;
use std::path::PathBuf;

/// A result with carry's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure of the engine or of something plugged into it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system refused to read or write a file.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// A file's content cannot be used. The file was left as it is.
    #[error("{}: {reason}", path.display())]
    #[non_exhaustive]
    Invalid {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// The store was written by a later carry. It was left as it is.
    #[error("{} is a store of format {format}, which is newer than this carry", path.display())]
    #[non_exhaustive]
    NewerStore {
        /// The store's folder.
        path: PathBuf,
        /// The format that it declares.
        format: u32,
    },
    /// Nothing has been saved for a branch.
    #[error("there is no handoff for {branch} yet")]
    #[non_exhaustive]
    NoHandoff {
        /// The branch, or the folder's name outside git.
        branch: String,
    },
    /// A provider, a repository or the program that embeds the engine failed, for a reason of its own.
    #[error(transparent)]
    External(Box<dyn std::error::Error + Send + Sync>),
    /// Any other failure, in words for the user.
    #[error("{0}")]
    Other(String),
}

impl Error {
    /// For `map_err`: ties an I/O error to the file that it is about.
    pub fn io(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.into(), cause }
    }

    /// A failure of code outside this crate, as an error of that code's own type or as a sentence.
    pub fn external(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::External(cause.into())
    }

    /// A file whose content cannot be used.
    pub fn invalid(path: impl Into<PathBuf>, reason: impl ToString) -> Self {
        Self::Invalid { path: path.into(), reason: reason.to_string() }
    }
}
