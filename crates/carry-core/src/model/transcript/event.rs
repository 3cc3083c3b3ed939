//! What happens in a session, in terms that are the same for every assistant.

use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;
use std::sync::Arc;

use carry_redact::Findings;
use serde::{Deserialize, Serialize};

use super::change::Change;
use crate::model::timestamp::Timestamp;

/// One thing that happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// When, if it is recorded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<Timestamp>,
    /// The git branch that was checked out, if the client records that for each turn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<Arc<str>>,
    /// The folder that the session had moved to. `None` until it has left [`Session::cwd`](crate::Session::cwd).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<Arc<Path>>,
    /// What.
    pub kind: EventKind,
}

/// The kinds of [`Event`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum EventKind {
    /// The user's own words. Never text that the client, a hook or another agent put in the user's place.
    Prompt(Prompt),
    /// What the assistant said to the user. Never an API error.
    Reply(String),
    /// The assistant's readable reasoning.
    Reasoning(String),
    /// A tool call with its result.
    Call(Box<Call>),
    /// A plan that the assistant wrote and the user approved, or that the client opened the session with.
    Plan(String),
    /// The client compacted the conversation, with this summary. Empty if the summary is not readable.
    Compaction(String),
    /// Where the work stands, as the client had a model sum it up for a user who was away.
    Recap(String),
    /// The assistant stopped before it had finished.
    Stop(Stop),
}

/// The user's words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Prompt {
    /// The text as typed. What is known to be pasted stands in a fenced block; see [`Prompt::fence`].
    pub text: String,
    /// How it was given.
    pub kind: PromptKind,
    /// Whether it is the first since the user emptied the model's context, in a client that keeps to the same session.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub follows_clear: bool,
}

impl Prompt {
    /// Words given in the way that `kind` says.
    pub fn new(kind: PromptKind, text: impl Into<String>) -> Self {
        Self { text: text.into(), kind, follows_clear: false }
    }

    /// Wraps pasted text for use in a prompt, so that it is never taken for the user's own rules.
    pub fn fence(pasted: &str) -> String {
        let fence = "`".repeat(crate::text::longest_ticks(pasted).max(2) + 1);
        format!("\n{fence}\n{}\n{fence}\n", pasted.trim_matches(['\r', '\n']))
    }
}

/// How the user's words were given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum PromptKind {
    /// At the prompt. It starts a turn.
    Typed,
    /// As `/name arguments`: a custom command or skill that sets the assistant to work. It starts a turn.
    Command,
    /// While the assistant was working.
    MidTurn,
    /// As the reason for refusing a tool call or sending back a plan.
    Rejection,
    /// In answer to this question, which the assistant asked through a tool.
    Answer(String),
}

impl PromptKind {
    /// Whether words that are given so start a turn.
    pub fn starts_turn(&self) -> bool {
        matches!(self, Self::Typed | Self::Command)
    }
}

/// Why the assistant stopped early.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Stop {
    /// A rate limit, usage limit or quota.
    RateLimit,
    /// The user interrupted it.
    Interrupt,
    /// The context was full, and the client compacted it unasked. Push it before that [`EventKind::Compaction`]. It is
    /// kept only if the session ends there.
    Compaction,
    /// Another failure of the model's service, with its message.
    Error(String),
    /// The turn has not ended, and no record says why. It may still be at work, or its client may be gone. Push it after
    /// a reply that would otherwise pass for the answer.
    Unfinished,
}

/// A tool call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Call {
    /// What sort of tool it is.
    pub kind: CallKind,
    /// The client's name for the tool.
    pub tool: String,
    /// What it was about: the command without its shell wrapper, the path, the pattern, the address or the question.
    pub subject: String,
    /// How it ended.
    pub outcome: Outcome,
    /// The files that it changed or was to change. They count only if it succeeded or was a shell command.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    /// Who made the call.
    #[serde(default, skip_serializing_if = "Actor::is_assistant")]
    pub actor: Actor,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) output: String,
    /// Hashes of the text that an edit replaced and of what it put there. They are gone once the reading ends.
    #[serde(skip)]
    pub(crate) replacement: Option<(u64, u64)>,
    /// What an edit put in a file of settings. It is gone once the call is in a transcript.
    #[serde(skip)]
    pub(crate) written: Option<Box<str>>,
    /// Whether it is the exact reverse of an earlier edit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) undoes: bool,
    /// The changes that a command spells out, as with a here-document. No record of the client's says that they took place.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) spelled_out: Vec<Change>,
    /// How many of those stand even if the command fails. It is gone once the reading ends.
    #[serde(skip)]
    pub(super) spelled_before_failure: u16,
    /// The folder that a command ran in. It is gone once the call is in a transcript.
    #[serde(skip)]
    pub(super) folder: Option<Box<str>>,
}

impl Call {
    /// A call by the assistant that has no result yet.
    pub fn new(kind: CallKind, tool: impl Into<String>, subject: impl Into<String>) -> Self {
        Self {
            kind,
            tool: tool.into(),
            subject: subject.into(),
            outcome: Outcome::Unknown,
            changes: Vec::new(),
            actor: Actor::Assistant,
            output: String::new(),
            replacement: None,
            written: None,
            undoes: false,
            spelled_out: Vec::new(),
            spelled_before_failure: 0,
            folder: None,
        }
    }

    /// Says that a command runs in `folder`, which need not be the session's.
    pub fn set_folder(&mut self, folder: &str) {
        self.folder = Some(folder.into());
    }

    /// Says that this edit replaces the text `old` with `new`, so that a later one can be seen to put it back. This
    /// keeps neither text; [`Change::hunks`] does.
    pub fn set_replacement(&mut self, old: &str, new: &str) {
        let hash = |text: &str| BuildHasherDefault::<DefaultHasher>::new().hash_one(text);
        let prints =
            |text: &str| ["print(", "println!", "console.log", "dbg!", "DEBUG"].map(|call| text.contains(call));
        // A line that prints a value is put in to be taken out again.
        self.replacement = (old != new && prints(old) == prints(new)).then(|| (hash(old), hash(new)));
    }

    /// Says what this edit puts in its file, so that a secret in it is known where the session uses it. `text` is called
    /// only for a file of settings, and is not kept. An edit that has [`Change::hunks`] does not need this.
    pub fn set_written(&mut self, text: impl FnOnce() -> String) {
        self.written = Findings::is_settings_file(&self.subject).then(|| text().into());
    }

    /// The clipped output. It is empty until the transcript is redacted; see [`crate::Transcript::set_output`].
    pub fn output(&self) -> &str {
        &self.output
    }

    /// Those of [`Self::changes`] that took place. A command that ran may have changed files even if it failed.
    pub fn changes_made(&self) -> &[Change] {
        let ran = self.kind == CallKind::Shell && self.outcome != Outcome::Rejected;
        if ran || self.outcome == Outcome::Succeeded { &self.changes } else { &[] }
    }

    /// The changes that the client recorded, and those that the command spells out.
    pub(crate) fn all_changes_mut(&mut self) -> impl Iterator<Item = &mut Change> {
        self.changes.iter_mut().chain(&mut self.spelled_out)
    }

    /// The changes that its command spells out, unless it was refused or stopped.
    pub(crate) fn possible_spelled_out(&self) -> &[Change] {
        if matches!(self.outcome, Outcome::Rejected | Outcome::Interrupted) { &[] } else { &self.spelled_out }
    }

    /// Whether it calls one of carry's MCP tools that have these `names`, under whatever prefix the client gives them.
    pub(crate) fn is_carrys_tool(&self, names: &[&str]) -> bool {
        self.tool.contains("carry") && names.iter().any(|name| self.tool.ends_with(name))
    }

    /// [`Self::changes_made`], or the changes of a call whose result is not recorded.
    pub(crate) fn possible_changes(&self) -> &[Change] {
        if self.outcome == Outcome::Unknown { &self.changes } else { self.changes_made() }
    }
}

/// Sorts of tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum CallKind {
    /// Runs a command.
    Shell,
    /// Creates, changes or deletes files.
    Edit,
    /// Reads a file.
    Read,
    /// Searches or lists files.
    Search,
    /// Fetches or searches the web.
    Web,
    /// Gives work to a subagent.
    Agent,
    /// Asks the user a question. An answer is a [`PromptKind::Answer`].
    Question,
    /// Keeps the client's own books: todo lists, plan mode, tool lookup, waiting. Handoffs leave these out.
    Bookkeeping,
    /// Any other, such as an MCP tool.
    Other,
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Outcome {
    /// No record says.
    Unknown,
    /// It worked.
    Succeeded,
    /// It failed, with this exit code if it has one.
    Failed(Option<i32>),
    /// The user or a policy refused it, so it never ran.
    Rejected,
    /// It was stopped while it ran.
    Interrupted,
    /// It went on in the background, and no record says that it ended.
    Running,
}

impl Outcome {
    /// The outcome of a command that exited with `code`.
    pub fn of_exit(code: i32) -> Self {
        if code == 0 { Self::Succeeded } else { Self::Failed(Some(code)) }
    }
}

/// In a word or two: `ok`, `exit 1`, `refused`.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Failed(Some(code)) => return write!(f, "exit {code}"),
            Self::Failed(None) => "failed",
            Self::Succeeded => "ok",
            Self::Rejected => "refused",
            Self::Interrupted => "interrupted",
            Self::Running => "left running",
            Self::Unknown => "no result recorded",
        })
    }
}

/// Who made a call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Actor {
    /// The assistant that the user talks to.
    #[default]
    Assistant,
    /// An agent that it started.
    Subagent,
    /// The user, as with `!command`.
    User,
}

impl Actor {
    fn is_assistant(&self) -> bool {
        *self == Self::Assistant
    }
}

/// An item of the assistant's todo list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Todo {
    /// What is to be done.
    pub text: String,
    /// How far it got.
    pub status: TodoStatus,
}

impl Todo {
    /// An item in this state.
    pub fn new(status: TodoStatus, text: impl Into<String>) -> Self {
        Self { text: text.into(), status }
    }
}

/// How far a todo got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum TodoStatus {
    /// Not begun, or blocked.
    Pending,
    /// Begun.
    InProgress,
    /// Finished or cancelled.
    Done,
}

impl TodoStatus {
    /// Reads the words that clients use, such as `in_progress` and `completed`. An unknown one is still pending.
    pub fn from_word(word: &str) -> Self {
        match word {
            "in_progress" | "in-progress" | "inProgress" => Self::InProgress,
            "completed" | "done" | "closed" | "cancelled" | "canceled" | "deleted" => Self::Done,
            _ => Self::Pending,
        }
    }
}

/// How full the model's context is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Usage {
    /// The tokens in the context after the last reply or compaction. Not a running total.
    pub tokens: u64,
    /// The size of the context, where the session records it.
    pub window: Option<u64>,
}

impl Usage {
    /// `tokens` used out of `window`.
    pub fn new(tokens: u64, window: Option<u64>) -> Self {
        Self { tokens, window }
    }
}
