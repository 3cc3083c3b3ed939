//! Logs the rules and decisions that sessions state, and retracts those that were rewound.

use std::collections::{HashMap, HashSet};

use super::log::{new_entry, twin_in_force};
use super::prepare::Prepared;
use super::take_backs::hear_sessions;
use crate::digest::StatementKind;
use crate::model::{DecisionKind, EntryId, Origin, Scope, SessionKey};
use crate::project::Context;
use crate::record::{Entry, Index, Lineage};
use crate::store::Draft;
use crate::text::key;

/// `batch` is oldest first, and is in the record already.
pub(super) fn log_statements(context: &Context, draft: &mut Draft, batch: &[&Prepared]) {
    let index = Index::new(draft.record());
    let mut logged: HashMap<&SessionKey, Vec<&Entry>> =
        batch.iter().map(|session| (session.key(), Vec::new())).collect();
    for entry in index.record.entries.iter() {
        if let Some(own) = entry.session.as_ref().and_then(|session| logged.get_mut(session)) {
            own.push(entry);
        }
    }
    let mut new = Vec::new();
    let mut rewinds = Rewinds::default();
    for session in batch {
        let stated = stated_entries(context, &index, session);
        let known = &logged[session.key()];
        // A pattern may have been added since an entry was logged.
        let identity = |entry: &Entry| (entry.time, entry.kind, key(&context.project.redactor.redact(&entry.text)));
        let mut seen: HashSet<_> = known.iter().map(|entry| identity(entry)).collect();
        rewinds.find(context, &index.lineage, session, known, &stated);
        new.extend(stated.into_iter().filter(|entry| seen.insert((entry.time, entry.kind, key(&entry.text)))));
    }
    new.sort_by_key(|entry| entry.time);
    mark_repeats(&index, &mut new);

    let first_rule = new.iter().find(|entry| entry.kind == DecisionKind::Rule).map(|entry| entry.time);
    for entry in new.into_iter().chain(rewinds.new) {
        draft.put(entry);
    }
    for id in &rewinds.undone {
        draft.remove::<Entry>(id);
    }
    let sessions: HashSet<&SessionKey> = batch.iter().map(|session| session.key()).collect();
    hear_sessions(context, draft, &sessions, first_rule);
}

/// An entry for each statement of a session.
fn stated_entries(context: &Context, index: &Index, session: &Prepared) -> Vec<Entry> {
    let mut entries = Vec::new();
    for span in index.record.sessions.get(session.key()).into_iter().flat_map(|known| &known.spans) {
        let place = index.place_of(span);
        for (at, statement) in session.digests.of(span).into_iter().flat_map(|digest| &digest.statements).enumerate() {
            let origin = statement.kind.origin();
            let kind = if origin == Origin::User { DecisionKind::Rule } else { DecisionKind::Decision };
            let mut entry = new_entry(context, kind, &statement.text, statement.time, &place, origin);
            // What a script tells the assistant is about that run.
            if session.summary.headless || (statement.kind == StatementKind::Detail && !entry.explicit) {
                (entry.scope, entry.explicit) = (Scope::Task, false);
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
                let is_seen = visibility.sees(index.lineage.name_now(&first.branch, first.time), first.time);
                is_seen && (first.scope == Scope::Branch || (entry.scope, &entry.task) == (first.scope, &first.task))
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
        for entry in entries.into_iter().filter(|entry| entry.time >= session.readable_from) {
            // A later release may find other rules in the same words, and that is no rewind.
            let is_still_said = session.said_at.contains(&entry.time);
            let is_restated = || entry.reverts.is_none() && stated.contains(&key(&entry.text));
            match retractions.get(&Some(&entry.id)) {
                Some(&retraction) if is_still_said => self.undone.push(retraction.clone()),
                None if !is_still_said && !is_restated() => {
                    let retraction = Entry {
                        kind: DecisionKind::Reversal,
                        text: format!("Rewound: {}", entry.text),
                        time: context.now,
                        branch: lineage.name_at(lineage.name_now(&entry.branch, entry.time), context.now),
                        origin: Origin::Rewound,
                        reverts: Some(entry.id.clone()),
                        repeats: None,
                        ..entry.clone()
                    };
                    self.new.push(retraction.identified());
                }
                _ => {}
            }
        }
    }
}
