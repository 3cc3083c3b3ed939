//! A rate limit, usage limit or quota that has stopped a session.

use serde::{Deserialize, Serialize};

use super::timestamp::Timestamp;

/// The limit that a session's last turn met, as its client recorded it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limit {
    /// When the request was last refused.
    pub met: Timestamp,
    /// When the limit resets, if the record says.
    pub resets: Option<Timestamp>,
    /// Until when the client may yet get through by itself, where it records each try and not that it has given up.
    pub retried_until: Option<Timestamp>,
}

impl Limit {
    /// A refusal at the time `met`, after which the client has given up.
    pub fn new(met: Timestamp, resets: Option<Timestamp>) -> Self {
        Self { met, resets, retried_until: None }
    }

    /// Whether no retry is to be expected any more at `now`.
    pub fn is_final(&self, now: Timestamp) -> bool {
        self.retried_until.is_none_or(|until| until <= now)
    }
}
