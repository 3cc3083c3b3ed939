//! Adds entries that come from no session to the log, and reverts entries.

use std::collections::HashMap;

use carry_redact::printable;

use super::take_backs::{Saying, hear};
use crate::error::{Error, Result};
use crate::handoff::ITEM_CHARS;
use crate::language::{Reach, reach};
use crate::model::{BranchId, DecisionKind, EntryId, Origin, Scope, TaskRef, Timestamp};
use crate::project::Context;
use crate::record::{Entry, Index, Log, Logged, Visibility};
use crate::store::Draft;
use crate::text::{clip, key, one_line};

/// An entry at `place`, with its text made safe to keep. A rule binds as far as its wording says.
pub(super) fn new_entry(
    context: &Context,
    kind: DecisionKind,
    text: &str,
    time: Timestamp,
    place: &TaskRef,
    origin: Origin,
) -> Entry {
    let text = one_line(&context.project.redactor.redact(&printable(text)));
    let entry = Entry::new(kind, clip(&text, ITEM_CHARS).into_owned(), time, place, origin);
    match (kind == DecisionKind::Rule).then(|| reach(&entry.text)) {
        Some(Reach::Task) => Entry { scope: Scope::Task, ..entry },
        Some(Reach::Explicit) => Entry { explicit: true, ..entry },
        Some(Reach::Lasting) | None => entry,
    }
}

pub(super) fn reverted_text(text: &str) -> String {
    format!("Reverted: {text}")
}

/// An entry in force that says what `entry` says, and binds at least as far.
pub(super) fn twin_in_force<'a>(log: &Log<'a>, visibility: &Visibility, entry: &Entry) -> Option<&'a Entry> {
    let covers = |twin: &Logged| {
        twin.entry.scope == Scope::Branch || (entry.scope == Scope::Task && twin.task == entry.task.as_ref())
    };
    log.saying(entry.kind, &entry.text).find(|twin| covers(twin) && log.stands(twin, visibility)).map(|twin| twin.entry)
}

/// Adds rules and decisions that were stated at `place`, except those that are in force there already.
///
/// Gives for each the id of the entry that says it.
pub(super) fn add_entries(draft: &mut Draft, place: &TaskRef, entries: Vec<Entry>) -> Vec<EntryId> {
    if entries.is_empty() {
        return Vec::new();
    }
    let index = Index::new(draft.record());
    let log = index.log();
    let visibility = index.lineage.visibility(&place.branch);
    let mut ids = Vec::new();
    let mut new: Vec<Entry> = Vec::new();
    let mut sayings = Vec::new();
    for mut entry in entries {
        let is_same = |other: &&Entry| other.kind == entry.kind && key(&other.text) == key(&entry.text);
        let twin = twin_in_force(log, &visibility, &entry).or_else(|| new.iter().find(is_same));
        sayings.extend(Saying::of_rule(&entry, place.clone()));
        if let Some(twin) = twin {
            ids.push(twin.id.clone());
            // What the user records must outlast the session that says the same, and any take-back that it holds.
            if entry.origin == Origin::Recorded && twin.session.is_some() {
                let repeat = Entry { repeats: Some(twin.repeats.clone().unwrap_or_else(|| twin.id.clone())), ..entry };
                new.push(placed(&index, repeat, new.len()));
            }
            continue;
        }
        // Stating something anew overrules its reversal, even one that a clock which is ahead has dated. A summarizer
        // only reports what was said.
        for twin in log.saying(entry.kind, &entry.text).filter(|_| entry.origin != Origin::Summarizer) {
            if let Some(reverted) = log.reverted_at(twin, &visibility) {
                entry.time = entry.time.max(reverted).max(twin.entry.time.plus_millis(1));
            }
        }
        let entry = placed(&index, entry, new.len());
        ids.push(entry.id.clone());
        new.push(entry);
    }
    for entry in new {
        draft.put(entry);
    }
    draft.touch(&place.branch);
    hear(draft, sayings);
    ids
}

/// Completes an entry that names its branch as that is called today. It comes after all others of its time, and after
/// `unlogged` more.
fn placed(index: &Index, entry: Entry, unlogged: usize) -> Entry {
    let same_time = index.log().entries().iter().filter(|logged| logged.entry.time == entry.time);
    let position = same_time.map(|logged| logged.entry.position).max().unwrap_or_default() + unlogged + 1;
    Entry { position, branch: index.lineage.name_at(&entry.branch, entry.time), ..entry }.identified()
}

/// Takes the entry `target` out of force at `place`, and gives the id of the reversal, which says `text`.
pub(super) fn add_reversal(
    context: &Context,
    draft: &mut Draft,
    target: &EntryId,
    text: &str,
    place: &TaskRef,
    origin: Origin,
) -> EntryId {
    let index = Index::new(draft.record());
    let log = index.log();
    // It must come after every stating of those words, even one that a clock which is ahead has dated.
    let twins = log.get(target).into_iter().flat_map(|target| log.saying(target.entry.kind, &target.entry.text));
    let last = twins.filter(|twin| twin.entry.id != *target).map(|twin| twin.entry.time.plus_millis(1)).max();
    let time = context.now.max(last.unwrap_or_default());
    let reversal = Entry {
        reverts: Some(target.clone()),
        ..new_entry(context, DecisionKind::Reversal, text, time, place, origin)
    };
    let reversal = placed(&index, reversal, 0);
    let id = reversal.id.clone();
    draft.put(reversal);
    draft.touch(&place.branch);
    id
}

/// Adds an entry on the checked-out branch, and gives the id of the one that says it.
pub(crate) fn decide(context: &Context, draft: &mut Draft, kind: DecisionKind, text: &str) -> Result<EntryId> {
    let place = context.current_task(&Index::new(draft.record()), &context.git.head);
    let entry = new_entry(context, kind, text, context.now, &place, Origin::Recorded);
    if kind == DecisionKind::Reversal || key(&entry.text).is_empty() {
        return Err(Error::NothingToRecord);
    }
    if text.trim().chars().nth(ITEM_CHARS).is_some() {
        return Err(Error::EntryTooLong { most: ITEM_CHARS });
    }
    // Recording a rule outright says that it lasts.
    let entry = Entry { scope: Scope::Branch, explicit: true, ..entry };
    add_entries(draft, &place, vec![entry]).pop().ok_or(Error::NothingToRecord)
}

/// Reverts the entry whose id starts with `prefix`, and gives the reversal's id.
pub(crate) fn revert(context: &Context, draft: &mut Draft, prefix: &str, reason: Option<&str>) -> Result<EntryId> {
    let index = Index::new(draft.record());
    let mut matches = judge_log(context, &index);
    matches.retain(|(logged, _)| !prefix.is_empty() && logged.entry.id.starts_with(prefix));
    if matches.iter().any(|(logged, _)| *logged.entry.id == *prefix) {
        matches.retain(|(logged, _)| *logged.entry.id == *prefix);
    }
    let id = prefix.to_owned();
    let logged = match matches[..] {
        [(logged, true)] => logged,
        [] => return Err(Error::UnknownEntry { id }),
        [_] => return Err(Error::NotInForce { id }),
        _ => {
            let matches = matches.iter().map(|(logged, _)| logged.entry.id.to_string()).collect();
            return Err(Error::AmbiguousEntry { id, matches });
        }
    };
    let head = &context.git.head;
    let is_seen_here = index.lineage.visibility(head).sees(logged.branch, logged.entry.time);
    let place = context.current_task(&index, if is_seen_here { head } else { logged.branch });
    let text = reverted_text(&logged.entry.text) + &reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
    let target = logged.entry.id.clone();
    Ok(add_reversal(context, draft, &target, &text, &place, Origin::Recorded))
}

/// The entries that a user is shown, oldest first, each with whether it is in force.
///
/// An entry that the checked-out branch sees is judged from there, and any other from its own branch.
pub(crate) fn judge_log<'a, 'b>(context: &Context, index: &'b Index<'a>) -> Vec<(&'b Logged<'a>, bool)> {
    let standpoint = |branch: &BranchId| (index.lineage.visibility(branch), context.current_task(index, branch).task);
    let here = standpoint(&context.git.head);
    let mut elsewhere = HashMap::new();
    index.log().listed(|logged| {
        let (visibility, task) = match here.0.sees(logged.branch, logged.entry.time) {
            true => &here,
            false => &*elsewhere.entry(logged.branch).or_insert_with(|| standpoint(logged.branch)),
        };
        logged.entry.kind != DecisionKind::Reversal
            && logged.binds(task.as_ref())
            && index.log().stands(logged, visibility)
    })
}
