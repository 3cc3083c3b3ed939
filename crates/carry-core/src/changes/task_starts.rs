//! Records where the user says that a task began, and keeps later sessions with the right part of a session that is split.

use std::ops::RangeInclusive;

use super::prepare::{Prepared, own_task};
use crate::digest::Turn;
use crate::model::SessionKey;
use crate::record::{Join, Record, SessionSummary, Span, TaskStart};
use crate::store::Draft;

/// The fact that a session's present task began at the turn with this `number`, if it has one.
pub(super) fn task_start(session: &SessionKey, turns: &[Turn], number: usize) -> Option<TaskStart> {
    let began = turns.iter().find(|turn| turn.number == number)?.began;
    Some(TaskStart { session: session.clone(), turn: number, began, until: turns.last()?.number })
}

/// Records `start`. A session whose task begins at its first turn goes on with no other's.
pub(super) fn put_task_start(draft: &mut Draft, start: &TaskStart) {
    let own = own_task(&start.session);
    if start.turn == 1 && draft.record().joins.get(&own).is_some() {
        draft.remove::<Join>(&own);
    }
    draft.put(start.clone());
}

/// The runs of a session's turns that the user has declared to be one task, the last declared last. `new` is not recorded yet.
pub(super) fn given_tasks(
    record: &Record,
    session: &SessionKey,
    turns: &[Turn],
    new: Option<&TaskStart>,
) -> Vec<RangeInclusive<usize>> {
    let is_kept = |start: &&TaskStart| {
        start.session == *session
            && new.is_none_or(|new| start.until < new.until)
            && turns.iter().any(|turn| (turn.number, turn.began) == (start.turn, start.began))
    };
    let mut runs = Vec::from_iter(record.task_starts.iter().filter(is_kept).chain(new).map(|it| it.turn..=it.until));
    runs.sort_by_key(|run| *run.end());
    runs
}

/// The joins to make before a session's new reading is recorded.
///
/// Another session that went on with one of its tasks took up the turns that were the last by then. If those now belong
/// to another task, that session goes with them.
pub(super) fn moved_joins(record: &Record, session: &Prepared) -> Vec<Join> {
    let Some(known) = record.sessions.get(session.key()) else { return Vec::new() };
    let (old, new) = (&known.spans[..], &session.summary.spans[..]);
    let tasks = |spans: &'_ [Span]| Vec::from_iter(spans.iter().map(|span| span.task.clone()));
    let is_split = |spans: &[Span]| spans.iter().any(|span| span.task != spans[0].task);
    if !(is_split(old) || is_split(new)) || tasks(old) == tasks(new) {
        return Vec::new();
    }
    let moved = |other: &SessionSummary| {
        let join = record.joins.get(&own_task(&other.key)).filter(|_| other.key != known.key)?;
        let last_by_then = |spans: &'_ [Span]| {
            spans
                .iter()
                .filter(|span| span.began < other.created)
                .max_by_key(|span| span.began)
                .map(|span| span.task.clone())
        };
        let (was, is) = (last_by_then(old)?, last_by_then(new)?);
        (was != is && *record.task_now(&was) == join.into).then(|| Join { task: join.task.clone(), into: is })
    };
    record.sessions.iter().filter_map(moved).collect()
}
