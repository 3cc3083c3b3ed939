//! Puts what other clones have sent in the place of what they sent before.
//!
//! The result depends only on the refs, and not on the order in which they were pulled.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::bundle::{Line, Shared, session_hash, withdrawal};
use super::erasures::{Erasures, has_new_mask};
use super::incoming::Arrival;
use crate::changes::{forget, is_masked_form, user_rules_from};
use crate::error::Result;
use crate::model::{Author, BranchId, Scope, SessionKey, TaskId};
use crate::project::Context;
use crate::publish::purge;
use crate::record::{Entry, Fact, Holds, Lineage, Record, Source, Stamp, Table, Tables, TaskChange, TaskFact, Version};
use crate::store::{LocalSession, Snapshot, Staging, Transaction};

/// One step of a pull.
pub(crate) struct Replacement<'a> {
    pub(crate) arrivals: &'a [Arrival],
    /// The clones whose earlier facts go: those of `arrivals`, and those whose ref is gone.
    pub(crate) clones: BTreeSet<&'a str>,
    /// Hashes of the sessions that the user has had forgotten in any of their other clones.
    pub(crate) forgotten: BTreeSet<String>,
    /// The [marks](withdrawal) of those that teammates have had forgotten.
    pub(crate) withdrawn: BTreeSet<String>,
}

/// What came of a [`Replacement`].
pub(crate) struct Replaced {
    /// Whether a fact has gone or grown older. It may have hidden another clone's, so all refs must be read again.
    pub(crate) has_lost: bool,
    /// The sessions that were forgotten, as they have been in another of the user's clones.
    pub(crate) forgotten: BTreeSet<SessionKey>,
}

pub(crate) fn take_in(
    context: &Context,
    transaction: &mut Transaction,
    staging: &Staging,
    replacement: &Replacement,
) -> Result<Replaced> {
    let forgotten = forgotten_elsewhere(transaction.record(), replacement);
    for session in &forgotten {
        let user_rules = user_rules_from(transaction.record(), session);
        let traces = forget(context, transaction, session, &user_rules);
        purge(context.project, transaction, &traces.unwrap_or_default())?;
    }
    let old = Snapshot::clone(transaction);
    let before = old.record();
    let mut after = before.clone();
    after.drop_pulled(|source| replacement.clones.contains(&*source.clone));
    for arrival in replacement.arrivals {
        for line in &arrival.bundle.lines {
            add(&mut after, arrival, line, |session| context.project.is_forgotten(transaction, session));
        }
    }
    drop_foreign_joins(&mut after);
    drop_withdrawn(&mut after, &replacement.withdrawn);

    let mut erasures = Erasures::between(before, &after);
    let lost = has_lost(&before.sessions, &after.sessions)
        || has_lost(&before.entries, &after.entries)
        || has_lost(&before.joins, &after.joins)
        || has_lost(&before.merges, &after.merges)
        || has_lost(&before.deletions, &after.deletions);
    for session in before.sessions.iter().filter(|session| !after.sessions.has(&session.key)) {
        let file = transaction.layout.digests(&session.key);
        transaction.remove_file(file);
        remove_transcript(transaction, &session.key);
    }
    transaction.replace_record(after);
    for arrival in replacement.arrivals {
        for session in store_files(context, transaction, staging, arrival) {
            erasures.add_session(before, session);
        }
        follow_own_entries(transaction, arrival, &mut erasures);
        touch_branches(transaction, arrival);
    }
    erasures.finish(context, transaction, &old, replacement.arrivals)?;
    Ok(Replaced { has_lost: lost, forgotten })
}

/// How many facts the record has of each other clone.
pub(crate) fn facts_by_clone(record: &Record) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    for source in record.sources() {
        *counts.entry(&*source.clone).or_default() += 1;
    }
    counts
}

/// The sessions that the user has had forgotten in another clone, and not yet in this one.
fn forgotten_elsewhere(record: &Record, replacement: &Replacement) -> BTreeSet<SessionKey> {
    if replacement.forgotten.is_empty() {
        return BTreeSet::new();
    }
    let users = replacement.arrivals.iter().filter(|arrival| !arrival.source.is_teammates);
    let arriving = users.flat_map(|arrival| &arrival.bundle.lines).filter_map(|line| session_of(&line.fact));
    let known = record.sessions.iter().map(|session| &session.key);
    let logged = record.entries.iter().filter_map(|entry| entry.session.as_ref());
    let is_due = |key: &&SessionKey| !record.is_forgotten(key) && replacement.forgotten.contains(&session_hash(key));
    known.chain(logged).chain(arriving).filter(is_due).cloned().collect()
}

fn session_of(fact: &Shared) -> Option<&SessionKey> {
    match fact {
        Shared::Session(session) => Some(&session.key),
        Shared::Entry(entry) => entry.session.as_ref(),
        _ => None,
    }
}

fn add(record: &mut Record, arrival: &Arrival, line: &Line, is_forgotten: impl Fn(&SessionKey) -> bool) {
    fn insert<T: Fact + Clone>(record: &mut Record, fact: &T, stamp: Stamp, source: &Source)
    where
        Record: Holds<T>,
    {
        record.insert(<Record as Holds<T>>::row(Version::pulled(fact.clone(), stamp, source.clone())));
    }
    if session_of(&line.fact).is_some_and(is_forgotten) {
        return;
    }
    let (stamp, source) = (Stamp { time: line.written, author: Some(arrival.author.clone()) }, &arrival.source);
    match &line.fact {
        Shared::Session(session) => insert(record, session, stamp, source),
        Shared::Entry(entry) => insert(record, entry, stamp, source),
        // What a teammate deleted of their own was taken out before it was sent, and the user's is not theirs to hide.
        Shared::Task(TaskFact { change: TaskChange::Dismissed(_), .. }) | Shared::Deletion(_)
            if source.is_teammates => {}
        Shared::Task(fact) => insert(record, fact, stamp, source),
        Shared::Join(join) => insert(record, join, stamp, source),
        Shared::Branch(branch) => insert(record, branch, stamp, source),
        Shared::Merge(merge) => insert(record, merge, stamp, source),
        Shared::Deletion(deletion) => insert(record, deletion, stamp, source),
        Shared::Forgotten(_) => {}
    }
}

/// A teammate may join their work to the user's task, but may not make that a part of another.
fn drop_foreign_joins(record: &mut Record) {
    let users = record.sessions.iter().filter(|session| session.teammate.is_none());
    let tasks: HashSet<&TaskId> = users.flat_map(|session| &session.spans).map(|span| &span.task).collect();
    record.joins.drop_pulled(|source, join| source.is_teammates && tasks.contains(&join.task));
}

/// A teammate may have pushed a session from two clones, as after cloning anew. Forgetting it in one counts for both.
fn drop_withdrawn(record: &mut Record, withdrawn: &BTreeSet<String>) {
    let is_withdrawn = |source: &Source, author: Option<&Author>, session: Option<&SessionKey>| {
        let theirs = author.zip(session).filter(|_| source.is_teammates && !withdrawn.is_empty());
        theirs.is_some_and(|(author, session)| withdrawn.contains(&withdrawal(author, &session_hash(session))))
    };
    record.sessions.drop_pulled(|source, it| is_withdrawn(source, it.teammate.as_ref(), Some(&it.key)));
    record.entries.drop_pulled(|source, it| is_withdrawn(source, it.teammate.as_ref(), it.session.as_ref()));
}

fn has_lost<T: Fact>(before: &Table<T>, after: &Table<T>) -> bool {
    before
        .versions()
        .any(|old| after.version(&old.id()).is_none_or(|new| !std::ptr::eq(&**old, new) && old.wins_over(new)))
}

/// Stages the digests and transcripts of the sessions that the record now has from `arrival`, where they have changed.
/// Gives the sessions from which something has been erased.
fn store_files<'a>(
    context: &Context,
    transaction: &mut Transaction,
    staging: &Staging,
    arrival: &'a Arrival,
) -> Vec<&'a SessionKey> {
    let (layout, sessions) = (&transaction.layout, &transaction.record().sessions);
    let own = Vec::from_iter(
        arrival.bundle.digests.iter().filter(|(key, _)| sessions.source_of(key) == Some(&arrival.source)),
    );
    // Says whether a file has changed, and whether it has a new mask.
    let stage = |file: std::path::PathBuf, new: String| {
        let old = std::fs::read_to_string(&file).unwrap_or_default();
        let change = (old != new, has_new_mask(&old, &new));
        if change.0 {
            staging.add_text(file, &new);
        }
        change
    };
    let staged: Vec<_> = (own.par_iter())
        .map(|&(key, digests)| {
            let transcript = arrival.bundle.transcripts.get(key);
            let transcript =
                transcript.map(|it| stage(layout.transcript(key), serde_json::to_string(it).unwrap_or_default()));
            (stage(layout.digests(key), serde_json::to_string(digests).unwrap_or_default()), transcript)
        })
        .collect();

    let mut erased = Vec::new();
    for ((key, digests), ((is_changed, has_mask), transcript)) in own.into_iter().zip(staged) {
        if is_changed {
            transaction.put_digests(key, &Arc::new(digests.clone()));
        }
        match transcript.zip(arrival.bundle.transcripts.get(key)) {
            Some(((true, _), conversation)) => {
                transaction.put_transcript(key);
                transaction
                    .put_local(LocalSession { saved: Some(context.now), ..LocalSession::of(&conversation.session) });
            }
            Some(_) => {}
            None => remove_transcript(transaction, key),
        }
        erased.extend((has_mask || transcript.is_some_and(|(_, has_mask)| has_mask)).then_some(key));
    }
    erased
}

fn remove_transcript(transaction: &mut Transaction, session: &SessionKey) {
    if transaction.local_sessions().get(session).is_some() {
        let file = transaction.layout.transcript(session);
        transaction.remove_file(file);
        transaction.remove_local::<LocalSession>(session);
    }
}

/// An entry of this clone's own hides every pulled one with its id. So it takes over what the user has since done to it
/// in another clone, and the masks that the teammate whose words it has put in it.
fn follow_own_entries(transaction: &mut Transaction, arrival: &Arrival, erasures: &mut Erasures) {
    for line in &arrival.bundle.lines {
        let Shared::Entry(theirs) = &line.fact else { continue };
        let own = transaction.record().entries.version(&theirs.id).filter(|version| version.source().is_none());
        let Some((written, own)) = own.and_then(|version| Some((version.written(), version.fact()?))) else { continue };
        let is_from_there = !arrival.source.is_teammates || own.teammate == theirs.teammate;
        if own.scope == Scope::User || !is_from_there {
            continue;
        }
        let mut entry = own.clone();
        if !arrival.source.is_teammates && line.written > written && theirs.is_judged() {
            entry = Entry {
                scope: own.scope.max(theirs.scope),
                judgement: theirs.judgement.clone().or(entry.judgement),
                ..entry
            };
        }
        if is_masked_form(&theirs.text, &own.text) && !is_masked_form(&own.text, &theirs.text) {
            erasures.add_entry(own);
            entry.text.clone_from(&theirs.text);
        }
        transaction.revise(entry);
    }
}

fn touch_branches(transaction: &mut Transaction, arrival: &Arrival) {
    let lineage = Lineage::new(transaction.record());
    let mut branches = BTreeSet::<BranchId>::new();
    for line in &arrival.bundle.lines {
        match &line.fact {
            Shared::Session(session) => {
                branches.extend(session.spans.iter().map(|span| lineage.branch_of(span).clone()))
            }
            Shared::Task(fact) => _ = branches.insert(lineage.name_now(&fact.branch, fact.time).clone()),
            Shared::Entry(entry) if !entry.scope.lasts() && !entry.is_only_proposed() => {
                branches.insert(lineage.name_now(&entry.branch, entry.time).clone());
            }
            _ => {}
        }
    }
    for branch in &branches {
        transaction.touch(branch);
    }
}
