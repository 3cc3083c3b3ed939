//! Records where the user says that a task began, and keeps what was added later with the right part of a session that
//! is split.

use std::ops::RangeInclusive;

use super::prepare::{Prepared, own_task};
use crate::digest::Turn;
use crate::model::{SessionKey, TaskId, Timestamp};
use crate::record::{Fact, Join, Record, SessionSummary, Span, TaskChange, TaskFact, TaskStart};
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

/// The runs of a session's turns that the user has declared to be one task, the last declared last. `new` is not
/// recorded yet.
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

/// Prepares the record for a session's new reading, in which its turns may be split into other tasks than before.
///
/// A brief, a request or another session that was added to one of its tasks was about the turns that were the last by
/// then. If those now belong to another task, it goes with them.
pub(super) fn follow_splits(draft: &mut Draft, session: &Prepared) {
    let record = draft.record();
    let Some(known) = record.sessions.get(session.key()) else { return };
    let (old, new) = (&known.spans[..], &session.summary.spans[..]);
    let is_split = |spans: &[Span]| spans.iter().any(|span| span.task != spans[0].task);
    if !(is_split(old) || is_split(new)) || old.iter().map(|span| &span.task).eq(new.iter().map(|span| &span.task)) {
        return;
    }
    let moved = |task: &TaskId, time: Timestamp| {
        let (was, is) = (task_at(old, time)?, task_at(new, time)?);
        (was != is && record.task_now(was) == record.task_now(task)).then(|| is.clone())
    };
    let moved_join = |other: &SessionSummary| {
        let join = record.joins.get(&own_task(&other.key)).filter(|_| other.key != known.key)?;
        Some(Join { task: join.task.clone(), into: moved(&join.into, other.created)? })
    };
    let moved_fact = |fact: &TaskFact| {
        let task = moved(&fact.task, fact.time).filter(|_| fact.change != TaskChange::Opened)?;
        Some((fact.id(), TaskFact::new(task, fact.branch.clone(), fact.time, fact.change.clone())))
    };
    let joins = Vec::from_iter(record.sessions.iter().filter_map(moved_join));
    let facts = Vec::from_iter(record.task_facts.iter().filter_map(moved_fact));
    for join in joins {
        draft.put(join);
    }
    for (old, new) in facts {
        draft.remove::<TaskFact>(&old);
        draft.put(new);
    }
}

/// The task of the span that had begun last by `time`.
fn task_at(spans: &[Span], time: Timestamp) -> Option<&TaskId> {
    spans.iter().filter(|span| span.began < time).max_by_key(|span| span.began).map(|span| &span.task)
}
