//! Whether a session that has not been taken in makes a handoff out of date.

use super::Memory;
use crate::digest::{Digest, Turn};
use crate::{Found, Timestamp};

/// A larger session is judged by its last message's time alone, since a status line cannot wait for it to be read.
const READ_BYTES: u64 = 4 << 20;

impl Memory<'_> {
    /// Whether a session has a turn on `branch` that the store lacks and that ended after `updated`.
    pub(super) fn has_newer_work(&self, found: &Found, branch: &str, updated: Option<Timestamp>) -> bool {
        let session = &found.session;
        let digested = self.ledger.session(&session.key()).map(|record| record.session.updated);
        let known = updated.max(digested).unwrap_or_default();
        let last = Turn { number: 0, began: session.updated, ended: session.updated, events: &[] };
        if session.headless || session.updated <= known || self.branches_of(session, &[last]) != [branch] {
            return false;
        }
        let read = (session.locator.bytes <= READ_BYTES).then(|| found.read(&self.project.host));
        let Some(Ok(transcript)) = read else { return true };
        let conversation = self.project.redact(transcript);
        let turns = Turn::all(&conversation);
        let Some(last) = turns.last() else { return false };
        let digest = Digest::new(&conversation, &turns, &turns[turns.partition_point(|turn| turn.ended <= known)..]);
        digest.progress.is_some() && (digest.last_work > known || !ends_by_saving(last))
    }
}

/// Whether the assistant's last call was to carry, so that what it says after that is only that it has saved.
fn ends_by_saving(turn: &Turn) -> bool {
    turn.calls().next_back().is_some_and(|call| call.subject.starts_with("carry ") || call.tool.contains("carry"))
}
