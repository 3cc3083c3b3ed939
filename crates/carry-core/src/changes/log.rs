//! Adds entries that come from no session to the log, and reverts entries.

use std::collections::{HashMap, HashSet};

use super::rules::add_rule;
use super::take_backs::{Saying, hear};
use crate::error::{Error, Result};
use crate::handoff::ITEM_CHARS;
use crate::model::{BranchId, DecisionKind, EntryId, Origin, Scope, TaskRef, Timestamp};
use crate::project::Context;
use crate::record::{Entry, Index, Log, Logged, Visibility};
use crate::store::Draft;
use crate::text::{clip, key, safe_line};

/// An entry at `place`, with its text made safe to keep. A rule has yet to be given its scope.
pub(super) fn new_entry(
    context: &Context,
    kind: DecisionKind,
    text: &str,
    time: Timestamp,
    place: &TaskRef,
    origin: Origin,
) -> Entry {
    let text = safe_line(&context.project.redactor, text);
    Entry::new(kind, clip(&text, ITEM_CHARS).into_owned(), time, place, origin)
}

/// A [`new_entry`] of words that the user has just given to carry. Too few or too many are refused.
pub(super) fn entry_by_hand(
    context: &Context,
    kind: DecisionKind,
    text: &str,
    place: &TaskRef,
    origin: Origin,
) -> Result<Entry> {
    let entry = new_entry(context, kind, &typed(context, text), context.now, place, origin);
    if kind == DecisionKind::Reversal || key(&entry.text).is_empty() {
        return Err(Error::NothingToRecord);
    }
    if text.trim().chars().nth(ITEM_CHARS).is_some() {
        return Err(Error::EntryTooLong { most: ITEM_CHARS });
    }
    Ok(entry)
}

/// Words that the user has given to carry itself, redacted as a prompt would be.
pub(super) fn typed(context: &Context, text: &str) -> String {
    let mut text = text.to_owned();
    context.project.redactor.redact_typed(&mut text, "");
    text
}

pub(crate) fn reverted_text(text: &str) -> String {
    format!("Reverted: {text}")
}

/// An entry of the user's that is in force, says what `entry` says, and binds at least as far.
pub(super) fn twin_in_force<'a>(log: &Log<'a>, visibility: &Visibility, entry: &Entry) -> Option<&'a Entry> {
    log.twins(entry)
        .find(|twin| {
            twin.entry.outsider().is_none() && twin.entry.covers(entry, twin.task) && log.stands(twin, visibility)
        })
        .map(|twin| twin.entry)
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
        for twin in log.twins(&entry).filter(|_| entry.origin != Origin::Summarizer) {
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
    let twins = Vec::from_iter(log.get(target).into_iter().flat_map(|target| log.twins(target.entry)));
    // It must come after every stating of those words, even one that a clock which is ahead has dated.
    let last = twins.iter().filter(|twin| twin.entry.id != *target).map(|twin| twin.entry.time.plus_millis(1)).max();
    let time = context.now.max(last.unwrap_or_default());
    let standing = twins.into_iter().filter(|twin| log.is_standing_rule(twin));
    let (of_user, of_project): (Vec<_>, Vec<_>) = standing.partition(|twin| twin.scope == Scope::User);
    // A rule that binds all projects is taken back in the user's own log, where the other projects see it.
    let one_of = |twins: &[&Logged]| twins.iter().map(|twin| &twin.entry.id).min_by_key(|id| *id != target).cloned();
    let mut targets = Vec::from_iter(one_of(&of_project).map(|id| (id, Scope::Repository)));
    targets.extend(one_of(&of_user).map(|id| (id, Scope::User)));
    if targets.is_empty() {
        targets.push((target.clone(), Scope::Branch));
    }
    let reversal = new_entry(context, DecisionKind::Reversal, text, time, place, origin);
    let reversals = targets.into_iter().map(|(id, scope)| Entry { reverts: Some(id), scope, ..reversal.clone() });
    let reversals = Vec::from_iter(reversals.map(|reversal| placed(&index, reversal, 0)));
    let id = reversals[0].id.clone();
    for reversal in reversals {
        draft.put(reversal);
    }
    draft.touch(&place.branch);
    id
}

/// Adds an entry on the checked-out branch, and gives the id of the one that says it. A rule that is recorded lasts.
pub(crate) fn decide(context: &Context, draft: &mut Draft, kind: DecisionKind, text: &str) -> Result<EntryId> {
    if kind == DecisionKind::Rule {
        return add_rule(context, draft, text, Scope::Repository, None);
    }
    let place = context.current_task(&Index::new(draft.record()), &context.git.head);
    let entry = entry_by_hand(context, kind, text, &place, Origin::Recorded)?;
    add_entries(draft, &place, vec![entry]).pop().ok_or(Error::NothingToRecord)
}

/// The entry whose id is `prefix`, or starts so. Entries that say the same count as one, and the newest is given.
pub(super) fn named_entry<'a, 'b>(log: &'b Log<'a>, prefix: &str) -> Result<&'b Logged<'a>> {
    let id = prefix.to_owned();
    let starts_so = |logged: &&Logged| !prefix.is_empty() && logged.entry.id.starts_with(prefix);
    let matches = Vec::from_iter(log.entries().iter().filter(starts_so));
    match (log.get(&EntryId::new(prefix)), matches.last()) {
        (Some(exact), _) => Ok(exact),
        (None, Some(last)) if matches.iter().all(|logged| logged.wording == last.wording) => Ok(last),
        (None, Some(_)) => Err(Error::AmbiguousEntry {
            id,
            matches: matches.iter().map(|logged| logged.entry.id.to_string()).collect(),
        }),
        (None, None) => Err(Error::UnknownEntry { id }),
    }
}

/// Reverts the entries whose ids start with `prefixes`, and gives the id of each reversal.
pub(crate) fn revert(
    context: &Context,
    draft: &mut Draft,
    prefixes: &[impl AsRef<str>],
    reason: Option<&str>,
) -> Result<Vec<EntryId>> {
    let index = Index::new(draft.record());
    let log = index.log();
    let head = &context.git.head;
    let here = index.lineage.visibility(head);
    let reason = reason.map(|reason| format!(" ({})", typed(context, reason))).unwrap_or_default();
    let mut seen = HashSet::new();
    let mut targets = Vec::new();
    for prefix in prefixes.iter().map(AsRef::as_ref) {
        let logged = named_entry(log, prefix)?;
        let branch = if logged.is_seen(&here) { head } else { logged.branch };
        if logged.entry.kind == DecisionKind::Reversal || !log.stands(logged, &index.lineage.visibility(branch)) {
            return Err(Error::NotInForce { id: prefix.to_owned() });
        }
        let text = reverted_text(&logged.entry.line()) + &reason;
        if seen.insert(logged.wording) {
            targets.push((logged.entry.id.clone(), text, context.current_task(&index, branch)));
        }
    }
    let add = |(id, text, place): (EntryId, String, TaskRef)| {
        add_reversal(context, draft, &id, &text, &place, Origin::Recorded)
    };
    Ok(targets.into_iter().map(add).collect())
}

/// The entries that a user is shown, oldest first, each with whether it is in force.
///
/// An entry that the checked-out branch sees is judged from there, and any other from its own branch.
pub(crate) fn judge_log<'a, 'b>(context: &Context, index: &'b Index<'a>) -> Vec<(&'b Logged<'a>, bool)> {
    let standpoint = |branch: &BranchId| (index.lineage.visibility(branch), context.current_task(index, branch).task);
    let here = standpoint(&context.git.head);
    let mut elsewhere = HashMap::new();
    index.log().listed(|logged| {
        let (visibility, task) = match logged.is_seen(&here.0) {
            true => &here,
            false => &*elsewhere.entry(logged.branch).or_insert_with(|| standpoint(logged.branch)),
        };
        logged.entry.kind != DecisionKind::Reversal
            && logged.binds(task.as_ref())
            && index.log().stands(logged, visibility)
    })
}
