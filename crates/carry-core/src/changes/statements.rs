//! Logs the rules and decisions that sessions state, and retracts those that were rewound or superseded.

use std::collections::{HashMap, HashSet};

use super::log::{new_entry, twin_in_force};
use super::notes::match_notes;
use super::prepare::Prepared;
use super::take_backs::hear_sessions;
use crate::model::{DecisionKind, EntryId, Origin, Scope, SessionKey};
use crate::project::Context;
use crate::record::{Entry, Index, Judgement, Lineage, Record};
use crate::store::Draft;
use crate::text::key;

/// `batch` is oldest first, and is in the record already.
pub(super) fn log_statements(context: &Context, draft: &mut Draft, batch: &[&Prepared]) {
    let index = Index::new(draft.record());
    let mut logged: HashMap<&SessionKey, Vec<&Entry>> =
        batch.iter().map(|session| (session.key(), Vec::new())).collect();
    let mut adopted = Vec::new();
    for entry in index.record.entries.iter().filter(|entry| entry.teammate.is_none()) {
        if let Some(own) = entry.session.as_ref().and_then(|session| logged.get_mut(session)) {
            own.push(entry);
            // Another of the user's clones has read this session too. What it found must outlast its ref.
            adopted.extend(index.record.entries.source_of(&entry.id).map(|_| entry.clone()));
        }
    }
    let (mut new, mut revised) = (Vec::new(), Vec::new());
    let mut rewinds = Rewinds::default();
    for session in batch {
        let stated = stated_entries(context, &index, session);
        // A rule for all projects is in every project's log, but only the one that has its turn can judge it.
        let is_elsewhere = |entry: &Entry| {
            entry.scope == Scope::User && entry.turn.is_some_and(|turn| session.absent_turns.contains(&turn))
        };
        let known = Vec::from_iter(logged[session.key()].iter().copied().filter(|entry| !is_elsewhere(entry)));
        rewinds.find(context, &index.lineage, session, &known, &stated);
        let (same, unlogged) = pair_up(context, &known, &stated);
        let readable = known.iter().zip(same).filter(|(entry, _)| entry.time >= session.readable_from);
        revised.extend(readable.filter_map(|(entry, stated)| revision(index.record, entry, stated)));
        new.extend(unlogged.into_iter().cloned());
    }
    new.sort_by_key(|entry| entry.time);
    mark_repeats(&index, &mut new);

    let rules = new.iter().chain(&revised).filter(|entry| entry.kind == DecisionKind::Rule);
    let first_rule = rules.map(|entry| entry.time).min();
    for entry in adopted {
        draft.put(entry);
    }
    for entry in revised {
        draft.revise(entry);
    }
    for entry in new.into_iter().chain(rewinds.new) {
        draft.put(entry);
    }
    for id in &rewinds.undone {
        draft.remove::<Entry>(id);
    }
    let sessions: HashSet<&SessionKey> = batch.iter().map(|session| session.key()).collect();
    match_notes(context, draft, &sessions);
    hear_sessions(context, draft, &sessions, first_rule);
}

/// For each `known` entry of a session the one that is `stated` for it now, and then those that are stated for none.
fn pair_up<'a>(context: &Context, known: &[&Entry], stated: &'a [Entry]) -> (Vec<Option<&'a Entry>>, Vec<&'a Entry>) {
    let mut by_time = HashMap::<_, Vec<(&Entry, String)>>::new();
    for entry in stated {
        by_time.entry((entry.time, entry.kind)).or_default().push((entry, key(&entry.text)));
    }
    let same = Vec::from_iter(known.iter().map(|known| {
        // A pattern may have been added since it was logged.
        let words = key(&context.project.redactor.redact(&known.text));
        let then = by_time.get(&(known.time, known.kind))?;
        // Another release may have taken the sentence before a rule along, or left it out.
        let is_nearly = |(entry, now): &&(&Entry, String)| {
            entry.kind == DecisionKind::Rule
                && entry.judgement.is_none()
                && (now.ends_with(&words) || words.ends_with(now))
        };
        let is_masked = |(entry, _): &&(&Entry, String)| is_masked_form(&entry.text, &known.text);
        let same = then.iter().find(|(_, now)| *now == words).or_else(|| then.iter().find(is_masked));
        same.or_else(|| then.iter().find(is_nearly)).map(|(entry, _)| *entry)
    }));
    let identity = |entry: &Entry| (entry.time, entry.kind, key(&entry.text));
    let mut seen: HashSet<_> = same.iter().flatten().map(|entry| identity(entry)).collect();
    let unlogged = stated.iter().filter(|entry| seen.insert(identity(entry))).collect();
    (same, unlogged)
}

/// Whether `masked` is `text` with masks in the place of some of its words.
pub(crate) fn is_masked_form(masked: &str, text: &str) -> bool {
    let mut parts = masked.split("[REDACTED:");
    let Some(mut rest) = parts.next().and_then(|start| text.strip_prefix(start)) else { return false };
    let mut parts = Vec::from_iter(parts.map(|part| part.split_once(']').map_or(part, |(_, after)| after)));
    let Some(end) = parts.pop() else { return false };
    for part in parts {
        let Some((_, after)) = rest.split_once(part) else { return false };
        rest = after;
    }
    rest.ends_with(end)
}

/// A `known` entry with the task and the scope that a new reading has `stated`, if they differ. A note can have come
/// since, or a later release can judge the same words otherwise.
fn revision(record: &Record, known: &Entry, stated: Option<&Entry>) -> Option<Entry> {
    let mut entry = known.clone();
    if let Some(stated) =
        stated.filter(|stated| known.task.as_ref().map(|task| record.task_now(task)) != stated.task.as_ref())
    {
        entry.task.clone_from(&stated.task);
    }
    // A later release may find a secret in it by its context. What a pattern hides is for a sweep to erase.
    let hides_more = |stated: &&Entry| {
        is_masked_form(&stated.text, &known.text)
            && !is_masked_form(&known.text, &stated.text)
            && !stated.text.contains("[REDACTED:custom]")
    };
    if let Some(stated) = stated.filter(hides_more) {
        entry.text.clone_from(&stated.text);
    }
    entry.turn = stated.map_or(entry.turn, |stated| stated.turn);
    let is_own_to_judge = match &known.judgement {
        Some(Judgement::Noted(noter)) => known.session.as_ref() == Some(noter),
        judgement => judgement.is_none(),
    };
    if known.kind == DecisionKind::Rule && is_own_to_judge {
        // What is no longer found to be a rule stays as a suggestion.
        entry.scope = stated.map_or(Scope::Task, |stated| stated.scope);
        entry.judgement = stated.and_then(|stated| stated.judgement.clone());
        entry.occasion = stated.and_then(|stated| stated.occasion.clone());
    }
    (entry != *known).then_some(entry)
}

/// An entry for each statement of a session.
fn stated_entries(context: &Context, index: &Index, session: &Prepared) -> Vec<Entry> {
    let mut entries = Vec::new();
    for span in index.record.sessions.get(session.key()).into_iter().flat_map(|known| &known.spans) {
        let place = index.place_of(span);
        let statements = session.digests.of(span).into_iter().flat_map(|digest| &digest.statements);
        for (at, statement) in statements.enumerate().filter(|(_, statement)| !statement.is_superseded) {
            let origin = statement.kind.origin();
            let kind = if origin == Origin::User { DecisionKind::Rule } else { DecisionKind::Decision };
            let mut entry = new_entry(context, kind, &statement.text, statement.time, &place, origin);
            if kind == DecisionKind::Rule && !session.summary.headless {
                entry.scope = statement.reach.into();
                entry.judgement = statement.noted.then(|| Judgement::Noted(session.key().clone()));
                entry.occasion.clone_from(&statement.occasion);
            } else if session.summary.headless {
                // What a script tells the assistant is about that run.
                entry.scope = Scope::Task;
            }
            let branch = index.lineage.name_at(&place.branch, entry.time);
            let session = Some(session.key().clone());
            entries.push(Entry { branch, session, turn: Some(statement.turn), position: at + 1, ..entry }.identified());
        }
    }
    entries
}

/// Names, in each of the `new` entries, an entry that says the same and that it adds nothing to.
fn mark_repeats(index: &Index, new: &mut [Entry]) {
    let mut visibilities = HashMap::new();
    let mut firsts = HashMap::<(DecisionKind, String), Vec<usize>>::new();
    for at in 0..new.len() {
        let entry = &new[at];
        let branch = index.lineage.name_now(&entry.branch, entry.time);
        let visibility = visibilities.entry(branch.clone()).or_insert_with(|| index.lineage.visibility(branch));
        let earlier = firsts.entry((entry.kind, key(&entry.text))).or_default();
        let in_batch = || {
            earlier.iter().map(|&first| &new[first]).find(|first| {
                let is_seen = || visibility.sees(index.lineage.name_now(&first.branch, first.time), first.time);
                first.covers(entry, first.task.as_ref()) && (first.scope.lasts() || is_seen())
            })
        };
        let first = twin_in_force(index.log(), visibility, entry).or_else(in_batch);
        new[at].repeats = first.map(|first| first.repeats.clone().unwrap_or_else(|| first.id.clone()));
        if new[at].repeats.is_none() {
            earlier.push(at);
        }
    }
}

#[derive(Default)]
struct Rewinds {
    /// The entries that retract others.
    new: Vec<Entry>,
    /// The ids of such entries whose turn is back, as after a redo.
    undone: Vec<EntryId>,
}

impl Rewinds {
    /// Compares the entries that are `known` of a session with what is `stated` in it now.
    fn find(&mut self, context: &Context, lineage: &Lineage, session: &Prepared, known: &[&Entry], stated: &[Entry]) {
        let (retractions, entries): (Vec<&Entry>, Vec<&Entry>) =
            known.iter().partition(|entry| entry.origin == Origin::Rewound);
        let retractions: HashMap<_, _> = retractions.iter().map(|entry| (entry.reverts.as_ref(), &entry.id)).collect();
        let stated: HashSet<String> = stated.iter().map(|entry| key(&entry.text)).collect();
        let statements = session.digests.spans.values().flat_map(|digest| &digest.statements);
        let superseded: HashSet<_> =
            statements.filter(|it| it.is_superseded).map(|it| (it.time, key(&it.text))).collect();
        for entry in entries.into_iter().filter(|entry| entry.time >= session.readable_from && !entry.is_by_hand()) {
            // A later release may find other rules in the same words, and that is no rewind.
            let is_superseded = !superseded.is_empty() && superseded.contains(&(entry.time, key(&entry.text)));
            let is_still_said = session.said_at.contains(&entry.time) && !is_superseded;
            let is_restated = || entry.reverts.is_none() && stated.contains(&key(&entry.text));
            match retractions.get(&Some(&entry.id)) {
                Some(&retraction) if is_still_said => self.undone.push(retraction.clone()),
                None if !is_still_said && !is_restated() => {
                    let retraction = Entry {
                        kind: DecisionKind::Reversal,
                        text: format!("{}: {}", if is_superseded { "Superseded" } else { "Rewound" }, entry.text),
                        time: context.now,
                        branch: lineage.name_at(lineage.name_now(&entry.branch, entry.time), context.now),
                        origin: Origin::Rewound,
                        reverts: Some(entry.id.clone()),
                        repeats: None,
                        judgement: None,
                        occasion: None,
                        ..entry.clone()
                    };
                    self.new.push(retraction.identified());
                }
                _ => {}
            }
        }
    }
}
