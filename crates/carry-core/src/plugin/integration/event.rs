//! What a client tells a hook, in words that all clients share.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// What has just happened in a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum HookKind {
    /// It is new.
    Started,
    /// It is new, and replaces one that was cleared.
    Cleared,
    /// It was opened again, with its history.
    Resumed,
    /// The user sent a prompt. A reply can carry a delivery that had to wait.
    Prompt,
    /// The assistant took a step or finished a turn.
    Turn,
    /// A turn failed, as on a rate limit.
    Failed,
    /// It is about to be compacted.
    Compacting,
    /// It was compacted.
    Compacted,
    /// It ended.
    Ended,
}

/// One call of a hook.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HookEvent {
    /// What happened.
    pub kind: HookKind,
    /// The assistant's own id for the session.
    pub session: String,
    /// The folder that the session works in.
    pub cwd: PathBuf,
    /// The session's file, if the client names one. It need not exist.
    pub transcript: Option<PathBuf>,
    /// Whether a script runs the session.
    pub headless: bool,
    /// Whether the handoff that this start or compaction calls for can only arrive with the next [`HookKind::Prompt`].
    pub deferred: bool,
}

impl HookEvent {
    /// An event in an interactive session, with no transcript named and nothing deferred.
    pub fn new(kind: HookKind, session: impl Into<String>, cwd: impl Into<PathBuf>) -> Self {
        Self { kind, session: session.into(), cwd: cwd.into(), transcript: None, headless: false, deferred: false }
    }
}
