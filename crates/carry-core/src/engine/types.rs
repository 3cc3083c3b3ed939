//! What goes into the engine and what comes out.

use std::path::PathBuf;

use carry_redact::Redacted;

use crate::memory::Subject;
use crate::{DecisionKind, Found, Origin, SessionKey, Target, Timestamp, Transcript, Usage};

/// The smallest budget, in characters, that leaves room for more than a handoff's header.
pub const MIN_BUDGET: usize = 1_000;

/// The engine's settings. Start from [`Options::default`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The most characters that a handoff may have. At least [`MIN_BUDGET`].
    pub budget: usize,
    /// Where else the checked-out branch's handoff goes.
    pub targets: Vec<Target>,
    /// Whether carry may keep files in the work tree.
    pub in_project: bool,
    /// After this many days, a starting session is given only a handoff's rules.
    pub stale_days: u32,
    /// How many days a redacted transcript is kept after it was last saved. With 0, none is.
    pub keep_days: u32,
    /// Regular expressions for secrets that the built-in rules do not know.
    pub extra_patterns: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            budget: 16_000,
            targets: Vec::new(),
            in_project: true,
            stale_days: 7,
            keep_days: 90,
            extra_patterns: Vec::new(),
        }
    }
}

/// What [`Engine::update`](crate::Engine::update) is to take in.
#[derive(Default)]
#[must_use]
pub struct Update {
    pub(super) inputs: Vec<Input>,
    pub(super) join: bool,
    pub(super) brief: Option<String>,
    pub(super) next: Option<String>,
    pub(super) keep_copy: bool,
}

pub(super) enum Input {
    Session(Box<Found>),
    Transcript(Box<Transcript>),
}

impl Update {
    /// An update that takes in nothing but edits and the repository's state.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a session. It is read only if it has changed since it was last digested.
    pub fn session(mut self, found: Found) -> Self {
        self.inputs.push(Input::Session(Box::new(found)));
        self
    }

    /// Adds a session that has already been read.
    pub fn transcript(mut self, transcript: Transcript) -> Self {
        self.inputs.push(Input::Transcript(Box::new(transcript)));
        self
    }

    /// Makes one task of the sessions.
    pub fn join(mut self) -> Self {
        self.join = true;
        self
    }

    /// Adds a brief: Markdown under a handoff's headings. A `# Title` is its description, and bare text its status.
    pub fn brief(mut self, markdown: &str) -> Self {
        self.brief = Some(markdown.to_owned());
        self
    }

    /// Sets a new goal, in the user's words. It is the next step until a session has worked on it.
    pub fn next(mut self, text: &str) -> Self {
        self.next = Some(text.to_owned());
        self
    }

    /// Also saves a copy that is named after the session and the task.
    pub fn keep_copy(mut self) -> Self {
        self.keep_copy = true;
        self
    }
}

/// A task's handoff.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Handoff {
    /// The page.
    pub markdown: Redacted,
    /// The file to read it from: the work tree's if it is the active one, else one in the store.
    pub path: PathBuf,
    /// The named copy, if one was saved.
    pub copy: Option<PathBuf>,
    /// Its branch. `None` outside git.
    pub branch: Option<String>,
    /// The task in at most eight words.
    pub description: String,
    /// The time of the last thing that it tells of.
    pub updated: Timestamp,
    /// Why it is out of date, if it is.
    pub stale: Option<String>,
    /// The task's newest session.
    pub session: Option<SessionKey>,
    /// How full that session's context is.
    pub usage: Option<Usage>,
    /// Whether that session was stopped by a rate limit.
    pub rate_limited: bool,
    /// Whether there is a request that a successor should act on without being asked again.
    pub unanswered: bool,
    pub(crate) subject: Subject,
    /// The ids of the log entries that it could show.
    pub(crate) entries: Vec<String>,
}

/// A handoff in the store.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SavedHandoff {
    /// Its branch. `None` outside git.
    pub branch: Option<String>,
    /// Its file.
    pub path: PathBuf,
    /// What it is about.
    pub name: String,
    /// The time of the last thing that it tells of.
    pub updated: Timestamp,
    /// Whether it is the branch's own handoff, and not a named copy.
    pub current: bool,
}

/// An entry in the log of rules and decisions.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decision {
    /// What [`Engine::revert`](crate::Engine::revert) knows it by.
    pub id: String,
    /// What sort of entry it is.
    pub kind: DecisionKind,
    /// Its words.
    pub text: String,
    /// When it was stated.
    pub time: Timestamp,
    /// The branch that it was stated on. `None` outside git.
    pub branch: Option<String>,
    /// Who stated it.
    pub origin: Origin,
    /// The session that it was stated in.
    pub session: Option<SessionKey>,
    /// The turn of that session, counted from 1.
    pub turn: Option<usize>,
    /// Whether it still holds: it has not been reverted or rewound, and has not ended with its task.
    pub in_force: bool,
    /// The id of the entry that it takes out of force.
    pub reverts: Option<String>,
}

/// The start of a session.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Start {
    /// The session that is starting.
    pub session: SessionKey,
    /// Why.
    pub reason: StartReason,
    /// Whether a script runs it, with nobody at the terminal.
    pub headless: bool,
}

impl Start {
    /// The start of an interactive session.
    pub fn new(session: SessionKey, reason: StartReason) -> Self {
        Self { session, reason, headless: false }
    }
}

/// Why a session starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StartReason {
    /// The assistant was launched.
    Startup,
    /// The user cleared the conversation.
    Clear,
    /// The conversation was compacted.
    Compact,
    /// An old session was reopened or forked, with its history.
    Resume,
}
