//! Takes prepared sessions into the record, in place of what it held of them.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use super::branches::follow;
use super::continuations::join_continuations;
use super::prepare::{Prepared, own_task};
use super::statements::log_statements;
use super::task_starts::{follow_splits, put_task_start};
use super::tasks::mark_up_to_date;
use crate::model::{BranchId, Session, TaskRef, days};
use crate::project::Context;
use crate::record::{Index, Lineage, Span};
use crate::store::{Draft, LocalSession, Snapshot, Transaction};

/// The work is linear in the size of the record and of `batch`, so many sessions are best taken in together.
pub(crate) fn take_in(context: &Context, transaction: &mut Transaction, batch: &[Prepared]) {
    let wanted = batch.iter().filter(|session| !transaction.record().is_forgotten(session.key()));
    let (outdated, mut batch): (Vec<&Prepared>, Vec<&Prepared>) =
        wanted.partition(|session| is_outdated(transaction, session));
    // Such a file counts as read, so that it is not read at every start. If it has gone on since, it will be.
    for session in outdated {
        if let Some(known) = transaction.local_sessions().get(session.key()).cloned() {
            transaction.put_local(LocalSession { locator: session.local.locator.clone(), ..known });
        }
    }
    if batch.is_empty() {
        return;
    }
    // A session can only go on with a task that began before it.
    batch.sort_by_key(|session| (session.summary.created, session.summary.updated));
    follow(context, transaction, batch.iter().flat_map(|session| session.branches.iter().cloned()));

    // A session that was only read again tells nothing of the commits since.
    let has_gone_on = |session: &&Prepared| {
        transaction.record().sessions.get(session.key()).is_none_or(|known| known.updated != session.summary.updated)
    };
    let with_news: Vec<&Prepared> = batch.iter().copied().filter(has_gone_on).collect();
    let mut changed = known_branches(transaction, &batch);
    for session in &batch {
        put_session(transaction, session);
    }
    changed.extend(known_branches(transaction, &batch));
    for branch in &changed {
        transaction.touch(branch);
    }
    join_continuations(context, transaction, &batch);
    log_statements(context, transaction, &batch);
    let newest = newest_tasks(transaction, &with_news);
    mark_up_to_date(context, transaction, &newest);
}

/// Whether the record has a later state of a session's file: another process has read it since this one did, or an
/// older copy has been put in its place.
fn is_outdated(snapshot: &Snapshot, session: &Prepared) -> bool {
    let known = snapshot.local_sessions().get(session.key()).zip(snapshot.record().sessions.get(session.key()));
    known.is_some_and(|(local, summary)| {
        let read = &session.local.locator;
        local.locator.path == read.path
            && local.locator.modified > read.modified
            && summary.updated > session.summary.updated
    })
}

/// The branches on which the record has these sessions.
fn known_branches(snapshot: &Snapshot, batch: &[&Prepared]) -> BTreeSet<BranchId> {
    let lineage = Lineage::new(snapshot.record());
    let known = batch.iter().filter_map(|session| snapshot.record().sessions.get(session.key()));
    known.flat_map(|known| &known.spans).map(|span| lineage.branch_of(span).clone()).collect()
}

fn put_session(transaction: &mut Transaction, session: &Prepared) {
    let key = session.key();
    follow_splits(transaction, session);
    if let Some(start) = &session.start {
        put_task_start(transaction, start);
    }
    let mut summary = session.summary.clone();
    // A session of format 1 may have been filed under another's task with no join to say so.
    let known = transaction.record().sessions.get(key);
    if let Some(first) = known.and_then(|known| known.spans.iter().min_by_key(|span| span.began)) {
        for span in summary.spans.iter_mut().filter(|span| span.task == own_task(key)) {
            span.task = first.task.clone();
        }
    }
    let local = session.local.clone();
    match local.saved {
        Some(_) => transaction.put_transcript(key),
        None if transaction.local_sessions().get(key).is_some_and(|known| known.saved.is_some()) => {
            let file = transaction.layout.transcript(key);
            transaction.remove_file(file);
        }
        None => {}
    }
    transaction.put_digests(key, &session.digests);
    transaction.put(summary);
    transaction.put_local(local);
    transaction.state_mut().roots.extend(session.roots.iter().cloned());
}

/// For each branch and folder, the task that the batch worked on last. No other can have become a branch's handoff.
fn newest_tasks(snapshot: &Snapshot, batch: &[&Prepared]) -> Vec<TaskRef> {
    let index = Index::new(snapshot.record());
    let sessions = batch.iter().filter_map(|session| index.record.sessions.get(session.key()));
    let mut spans: Vec<(bool, &Span)> =
        sessions.flat_map(|known| known.spans.iter().map(|span| (known.headless, span))).collect();
    spans.sort_by_key(|(_, span)| Reverse(span.ended));
    let mut seen = HashSet::new();
    let places =
        spans.into_iter().map(|(headless, span)| (index.place_of(span), (&span.folder, headless, span.small_talk)));
    places.filter(|(place, kind)| seen.insert((place.branch.clone(), *kind))).map(|(place, _)| place).collect()
}

/// Notes that a session's content cannot be used, so that it is not tried again unasked until it changes.
pub(crate) fn note_refusal(draft: &mut Draft, session: &Session) {
    let known = draft.local_sessions().get(&session.key()).cloned().unwrap_or_else(|| LocalSession::of(session));
    draft.put_local(LocalSession { locator: session.locator.clone(), refused: true, ..known });
}

/// Removes the transcripts that are past `keep_days`.
pub(crate) fn expire_transcripts(context: &Context, transaction: &mut Transaction) {
    let limit = days(context.project.options.keep_days);
    if transaction.oldest_transcript().is_none_or(|saved| context.now.since(saved) < limit) {
        return;
    }
    let is_expired = |local: &&LocalSession| local.saved.is_some_and(|saved| context.now.since(saved) >= limit);
    let expired: Vec<LocalSession> = transaction.local_sessions().iter().filter(is_expired).cloned().collect();
    for local in expired {
        let file = transaction.layout.transcript(&local.key);
        transaction.remove_file(file);
        transaction.put_local(LocalSession { saved: None, ..local });
    }
}
