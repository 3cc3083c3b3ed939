//! How a model that writes briefs plugs in.

use async_trait::async_trait;
use carry_redact::Redacted;

use crate::model::{Brief, Event};

/// Writes a brief with a model. It adds prose to a handoff and cannot remove what the records say.
#[async_trait]
pub trait Summarizer: Send + Sync {
    /// The name that users choose it by.
    fn id(&self) -> &str;

    /// Updates `request.previous` with the new events. The engine redacts and bounds the answer.
    async fn summarize(&self, request: &SummaryRequest) -> Result<Brief, SummaryError>;

    /// Exactly what [`Self::summarize`] would send, without credentials. `None` if it sends nothing.
    fn preview(&self, _request: &SummaryRequest) -> Option<String> {
        None
    }
}

/// What a summarizer is told. The engine has redacted all of it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SummaryRequest {
    /// The task's last brief.
    pub previous: Option<Brief>,
    /// The user's rules that are in force.
    pub rules: Vec<Redacted>,
    /// The decisions that are in force. Only new ones are wanted.
    pub decisions: Vec<Redacted>,
    /// What git says, as Markdown. It is to be trusted over the events.
    pub repository: Redacted,
    /// What has happened since `previous`, oldest first. Never empty.
    pub events: Vec<Event>,
    /// Whether to give [`Brief::notes`].
    pub wants_notes: bool,
}

/// Why a summarizer gave no brief. The reason is shown to the user and written in the handoff.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{reason}")]
pub struct SummaryError {
    reason: String,
}

impl SummaryError {
    /// A failure for this reason, which must hold no key.
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into() }
    }
}
