//! What can go wrong, as facts. Frontends word the advice.

use std::io;
use std::path::PathBuf;

use carry_redact::PatternError;

use crate::text::counted;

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
    /// Another process held the store's lock for longer than this one could wait.
    #[error("another carry is holding the store in {}", path.display())]
    #[non_exhaustive]
    Locked {
        /// The store's folder.
        path: PathBuf,
    },
    /// The budget leaves no room for a handoff.
    #[error("a budget of {budget} is too small: a handoff needs {least} characters")]
    #[non_exhaustive]
    BudgetTooSmall {
        /// The budget that was set.
        budget: usize,
        /// The smallest that will do.
        least: usize,
    },
    /// One of the extra patterns is no regular expression.
    #[error(transparent)]
    Pattern(#[from] PatternError),
    /// The assistant's provider reads no sessions.
    #[error("{assistant} keeps no sessions to read")]
    #[non_exhaustive]
    NoSource {
        /// The assistant's name.
        assistant: String,
    },
    /// The user has had the session forgotten.
    #[error("the session {session} was forgotten, so carry keeps it out")]
    #[non_exhaustive]
    Forgotten {
        /// The start of its id.
        session: String,
    },
    /// Neither the assistant nor the store has the session's transcript any more.
    #[error("the saved transcript of session {session} is gone")]
    #[non_exhaustive]
    TranscriptGone {
        /// The start of its id.
        session: String,
    },
    /// The session has no turn of that number.
    #[error("there is no turn {turn}: session {session} has {}", counted(*turns, "turn"))]
    #[non_exhaustive]
    NoSuchTurn {
        /// The start of its id.
        session: String,
        /// The turn that was asked for.
        turn: usize,
        /// How many it has.
        turns: usize,
    },
    /// A search has no words, or too many.
    #[error("a search takes 1 to {most} words, not {words}")]
    #[non_exhaustive]
    WordCount {
        /// How many it has.
        words: usize,
        /// How many it may have.
        most: usize,
    },
    /// A search's words are too long to be looked for.
    #[error("the words of the search are too long")]
    WordsTooLong,
    /// The text that was given as a rule or a decision has no words, or is of neither kind.
    #[error("there is no rule or decision to record in that")]
    NothingToRecord,
    /// A rule or a decision is too long for the log.
    #[error("a rule or decision can have {most} characters at most; record it in parts")]
    #[non_exhaustive]
    EntryTooLong {
        /// How many characters it may have.
        most: usize,
    },
    /// No entry's id starts so.
    #[error("the entry `{id}` is not in the log")]
    #[non_exhaustive]
    UnknownEntry {
        /// What was asked for.
        id: String,
    },
    /// The ids of several entries start so.
    #[error("the entry `{id}` could be any of {}", matches.join(", "))]
    #[non_exhaustive]
    AmbiguousEntry {
        /// What was asked for.
        id: String,
        /// The ids that start with it.
        matches: Vec<String>,
    },
    /// The entry cannot be reverted, since it is a reversal or is out of force already.
    #[error("the entry `{id}` is not a rule or decision in force")]
    #[non_exhaustive]
    NotInForce {
        /// What was asked for.
        id: String,
    },
    /// The entry is a decision or a reversal.
    #[error("the entry `{id}` is not a rule")]
    #[non_exhaustive]
    NotARule {
        /// What was asked for.
        id: String,
    },
    /// A rule's glob is blank, names the whole project or is too long.
    #[error("a rule's path must name a part of the project, in {most} characters at most")]
    #[non_exhaustive]
    UnusablePath {
        /// How many characters it may have.
        most: usize,
    },
    /// A brief says nothing.
    #[error("the brief is empty")]
    EmptyBrief,
    /// The request that was given as the next step says nothing.
    #[error("the next step is empty")]
    EmptyRequest,
    /// The goal that was given says nothing.
    #[error("the goal is empty")]
    EmptyGoal,
    /// A secret that was to be scrubbed is so short that it would also be found in other words, or none was given.
    #[error("a secret needs at least {least} characters to be told from other text")]
    #[non_exhaustive]
    ShortSecret {
        /// How many characters it needs.
        least: usize,
    },
    /// The text that was to be imported has none of a handoff's headings.
    #[error("this is no handoff: it has none of the headings, such as `## Status`")]
    NotAHandoff,
    /// What a push would send is more than a pull takes, even without transcripts.
    #[error("there is too much to push: one file may have {} MiB, and all together {} MiB", file_bytes >> 20, bytes >> 20)]
    #[non_exhaustive]
    PushTooLarge {
        /// The most that one file may have.
        file_bytes: u64,
        /// The most that all may have.
        bytes: u64,
    },
    /// A remote has the refs of more clones than a pull reads.
    #[error("the remote has {refs} refs under refs/carry/, and a pull reads {most} at most")]
    #[non_exhaustive]
    TooManyRefs {
        /// How many it has.
        refs: usize,
        /// How many it may have.
        most: usize,
    },
    /// The ref with this clone's name is at a commit that this clone did not push. It was left as it is.
    #[error("{reference} has been written by something else, such as a copy of this clone")]
    #[non_exhaustive]
    ForeignRef {
        /// Its full name.
        reference: String,
    },
    /// A provider, a repository or the program that embeds the engine failed, for a reason of its own.
    #[error(transparent)]
    External(Box<dyn std::error::Error + Send + Sync>),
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
