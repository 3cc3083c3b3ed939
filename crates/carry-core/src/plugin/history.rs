//! Writing a task's conversation as a session of another assistant.
//!
//! A [`HistoryWriter`] only describes the new session, as data. `carry-providers` writes it and starts the client.

use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};

use carry_redact::Redacted;

use crate::model::{Host, TaskId, Timestamp};

/// A task's handoff and its newest turns, as plain messages. [`Engine::history`](crate::Engine::history) makes it.
///
/// Its first and last messages have a mark. By that, a session that has nothing more is not listed, and none of the
/// copies is ever taken for new work.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct History {
    /// A name for the session, which says that carry made it.
    pub title: String,
    /// The user's and the assistant's by turns, from the user's to the assistant's. None is empty.
    pub messages: Vec<Message>,
    /// How many of the task's turns they tell of.
    pub turns: usize,
    /// How many earlier ones they have no room for.
    pub omitted_turns: usize,
    /// The prompt that has the open request done, if there is one.
    pub prompt: Option<String>,
    pub(crate) task: Option<TaskId>,
}

/// One message of a [`History`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Message {
    /// Whether it is in the user's role, and not the assistant's.
    pub is_users: bool,
    /// Its text.
    pub text: Redacted,
    /// Its time. Each is later than the one before.
    pub time: Timestamp,
}

/// A client's version: major, minor and patch.
pub type Version = [u32; 3];

/// Describes a [`History`] as a session of one assistant.
pub trait HistoryWriter: Send + Sync {
    /// The versions of the client that take what it writes.
    fn versions(&self) -> Range<Version>;

    /// The new session, for the folder `cwd`. `id` is a new random UUID. It must write nothing.
    fn write(&self, host: &Host, cwd: &Path, history: &History, id: &str) -> NewSession;
}

/// A session that is yet to be added to an assistant's store.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NewSession {
    /// The content of its file.
    pub text: String,
    /// How that gets to the client.
    pub intake: Intake,
    /// The arguments that open it. In them, `{id}` stands for an id that the import gives it.
    pub args: Vec<OsString>,
    /// The argument before a first prompt, if the client takes one with an old session.
    pub prompt_flag: Option<&'static str>,
    /// Further files that the client needs to open it, with their text.
    pub beside: Vec<(PathBuf, String)>,
}

/// How a client gets a [`NewSession`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Intake {
    /// As this file, which must not exist yet.
    File(PathBuf),
    /// By a run of its program with these arguments, followed by a temporary file.
    Import {
        /// The arguments.
        args: Vec<OsString>,
        /// The member of the JSON that it prints which has the session's id, if the client chooses that.
        id_member: Option<&'static str>,
    },
}

impl NewSession {
    /// A session that `args` open with no prompt.
    pub fn new<T: Into<OsString>>(text: String, intake: Intake, args: impl IntoIterator<Item = T>) -> Self {
        Self { text, intake, args: args.into_iter().map(Into::into).collect(), prompt_flag: None, beside: Vec::new() }
    }

    /// Has another file written too, before the session's own.
    #[must_use]
    pub fn with_file(mut self, path: PathBuf, text: impl ToString) -> Self {
        self.beside.push((path, text.to_string()));
        self
    }

    /// Says that the client takes a first prompt too, after this argument.
    #[must_use]
    pub fn prompt_after(self, flag: &'static str) -> Self {
        Self { prompt_flag: Some(flag), ..self }
    }
}
