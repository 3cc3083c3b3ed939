//! Whether a session that has not been taken in makes a handoff out of date.

use super::Sources;
use crate::digest::{Digest, Stretch, Turn};
use crate::model::{BranchId, Timestamp};
use crate::plugin::Found;
use crate::project::last_branch;

/// A larger session is judged by its last message's time alone, since a status line cannot wait for it to be read.
const READ_BYTES: u64 = 4 << 20;
/// For the same reason, no more sessions than this are looked at.
const SESSIONS: usize = 20;

/// The newest of the `pending` sessions with a turn on `branch` that the store lacks and that ended after `ended`.
pub(super) fn newer_session<'a>(
    sources: &Sources,
    pending: &'a [Found],
    branch: &BranchId,
    ended: Option<Timestamp>,
) -> Option<&'a Found> {
    pending.iter().take(SESSIONS).find(|found| has_newer_work(sources, found, branch, ended))
}

fn has_newer_work(sources: &Sources, found: &Found, branch: &BranchId, ended: Option<Timestamp>) -> bool {
    let Sources { context, snapshot, index } = sources;
    let session = &found.session;
    let taken_in = snapshot.record().sessions.get(&session.key()).map(|known| known.updated);
    let known = ended.max(taken_in).unwrap_or_default();
    if session.headless || session.updated <= known {
        return false;
    }
    if last_branch(context, snapshot, &index.lineage, session) != *branch {
        return false;
    }
    let read = (session.locator.bytes <= READ_BYTES).then(|| found.read(&context.project.host));
    let Some(Ok(transcript)) = read else { return true };
    let mut conversation = context.project.redact(transcript);
    context.project.keep_own_turns(&mut conversation);
    let turns = Turn::all(&conversation);
    let Some(last) = turns.last() else { return false };
    let digest = Digest::new(
        &conversation,
        &Stretch::whole(&turns),
        &turns[turns.partition_point(|turn| turn.ended <= known)..],
    );
    digest.progress.is_some() && (digest.last_work > known || !ends_by_saving(last))
}

/// Whether the assistant's last call was to carry, so that what it says after that is only that it has saved.
fn ends_by_saving(turn: &Turn) -> bool {
    turn.calls().next_back().is_some_and(|call| call.subject.starts_with("carry ") || call.tool.contains("carry"))
}
