//! Removes from the record all that was kept from a session.

use std::collections::BTreeSet;

use super::copied::{Words, strike_copied};
use super::take_backs::hear_since;
use crate::handoff::description;
use crate::model::{Origin, Scope, SessionKey, TaskId};
use crate::project::Context;
use crate::record::{
    Entry, Fact, GivenNote, Index, Log, Logged, Merge, OpenItems, Record, SessionSummary, TaskChange, TaskFact,
    TaskStart,
};
use crate::store::{Draft, LocalSession, Transaction};
use crate::text::key;

/// What a forgotten session may have left in pages that were written earlier.
#[derive(Default)]
pub(crate) struct Traces {
    /// The tasks that it worked on.
    pub(crate) tasks: BTreeSet<TaskId>,
    /// The keys of its rules and decisions, and of its tasks' names.
    pub(crate) keys: Vec<String>,
}

/// The keys of the rules for all projects that came from a session. Every project's pages may have shown them.
pub(crate) fn user_rules_from(record: &Record, session: &SessionKey) -> Vec<String> {
    let own =
        record.entries.iter().filter(|entry| entry.scope == Scope::User && entry.session.as_ref() == Some(session));
    own.map(|entry| key(&entry.text)).collect()
}

/// `None` if the project had nothing of the session. Either way it is kept out from now on.
///
/// `user_rules` are [those from the session](user_rules_from), which another project may have removed already.
pub(crate) fn forget(
    context: &Context,
    transaction: &mut Transaction,
    session: &SessionKey,
    user_rules: &[String],
) -> Option<Traces> {
    for file in [transaction.layout.transcript(session), transaction.layout.digests(session)] {
        transaction.remove_file(file);
    }
    let state = transaction.state_mut();
    state.starts.retain(|start| start.session != *session);
    state.last_kept.take_if(|(kept, _)| kept == session);
    let known = transaction.record().sessions.get(session).cloned();
    let record = transaction.record();
    let own = record.entries.iter().filter(|entry| entry.session.as_ref() == Some(session));
    let first_reverted =
        own.filter_map(|entry| record.entries.get(entry.reverts.as_ref()?)).map(|rule| rule.time).min();
    let mut traces = known.map(|known| erase(transaction, &known));
    if !user_rules.is_empty() {
        let keys = &mut traces.get_or_insert_default().keys;
        keys.extend(erase_user_rules(transaction, session));
        keys.extend_from_slice(user_rules);
    }
    transaction.remove::<SessionSummary>(session);
    transaction.remove_local::<LocalSession>(session);
    // Another session, such as its fork, may have taken the same rules back.
    hear_since(context, transaction, first_reverted);
    traces
}

fn erase(draft: &mut Draft, session: &SessionSummary) -> Traces {
    let before = draft.record().clone();
    let index = Index::new(&before);
    let tasks: BTreeSet<TaskId> = session.spans.iter().map(|span| before.task_now(&span.task).clone()).collect();
    let is_its_task = |task: Option<&TaskId>| task.is_some_and(|task| tasks.contains(before.task_now(task)));
    // What a model wrote about the task since the session began may repeat it.
    let is_derived = |origin, time| matches!(origin, Origin::Brief | Origin::Summarizer) && time >= session.created;

    let mut keys = erase_entries(draft, index.log(), |entry| {
        entry.session.as_ref() == Some(&session.key)
            || (is_its_task(entry.task.as_ref()) && is_derived(entry.origin, entry.time))
    });
    for fact in before.task_facts.iter().filter(|fact| is_its_task(Some(&fact.task))) {
        let is_unwanted = match &fact.change {
            TaskChange::Brief(stored) => is_derived(stored.origin, fact.time),
            TaskChange::Dismissed(_) | TaskChange::Summarized(_) => true,
            _ => false,
        };
        if is_unwanted {
            draft.remove::<TaskFact>(&fact.id());
        }
    }
    let mut words = Words::default();
    words.add_session(draft, &session.key);
    strike_copied(draft, |task| is_its_task(Some(task)), &words, &Words::default());
    for note in before.notes.iter().filter(|note| note.session == session.key) {
        draft.remove::<GivenNote>(&note.id());
    }
    for start in before.task_starts.iter().filter(|start| start.session == session.key) {
        draft.remove::<TaskStart>(&start.id());
    }
    clear_merged_items(draft, |task| is_its_task(Some(task)));
    for branch in index.lineage.names() {
        let own = index.tasks(branch).iter().filter(|task| tasks.contains(task.id));
        keys.extend(own.map(|task| key(&description(task.gist()))));
        draft.touch(branch);
    }
    keys.retain(|key| !key.is_empty());
    Traces { tasks, keys }
}

/// Empties the open items that merges have brought from the tasks that are `unwanted`.
pub(crate) fn clear_merged_items(draft: &mut Draft, unwanted: impl Fn(&TaskId) -> bool) {
    let is_of_them = |merge: &&Merge| merge.open.as_ref().and_then(|open| open.task.as_ref()).is_some_and(&unwanted);
    for merge in Vec::from_iter(draft.record().merges.iter().filter(is_of_them).cloned()) {
        draft.amend(Merge { open: Some(OpenItems::default()), ..merge });
    }
}

/// Removes a session's rules for all projects and this project's exceptions to them, and gives their keys.
fn erase_user_rules(draft: &mut Draft, session: &SessionKey) -> Vec<String> {
    let before = draft.record().clone();
    let index = Index::new(&before);
    for branch in index.lineage.names() {
        draft.touch(branch);
    }
    erase_entries(draft, index.log(), |entry| {
        entry.session.as_ref() == Some(session)
            || entry.reverts.as_ref().is_some_and(|id| before.entries.get(id).is_none())
    })
}

/// Removes the `unwanted` entries and their reversals, and gives their keys.
fn erase_entries(draft: &mut Draft, log: &Log, unwanted: impl Fn(&Entry) -> bool) -> Vec<String> {
    let mut keys = release_reversals(draft, log, &unwanted);
    for entry in log.entries().iter().map(|logged| logged.entry).filter(|entry| unwanted(entry)) {
        draft.remove::<Entry>(&entry.id);
        keys.push(key(&entry.text));
    }
    keys
}

/// Removes the reversals of the `unwanted` entries, and gives their keys.
///
/// A reversal stays if it also holds back the same words from elsewhere, and then names an entry with those.
pub(crate) fn release_reversals(draft: &mut Draft, log: &Log, unwanted: impl Fn(&Entry) -> bool) -> Vec<String> {
    let mut keys = Vec::new();
    for entry in log.entries().iter().map(|logged| logged.entry).filter(|entry| !unwanted(entry)) {
        let target = entry.reverts.as_ref().and_then(|id| log.get(id));
        let Some(target) = target.filter(|target| unwanted(target.entry)) else { continue };
        let is_held_back = |twin: &&Logged| {
            !unwanted(twin.entry)
                && twin.entry.time < entry.time
                && (entry.scope.lasts() || target.scope != Scope::Task || twin.task == target.task)
                && (entry.scope != Scope::User || twin.scope == Scope::User)
        };
        match log.twins(target.entry).filter(is_held_back).min_by_key(|twin| twin.entry.scope != target.entry.scope) {
            Some(survivor) => draft.amend(Entry { reverts: Some(survivor.entry.id.clone()), ..entry.clone() }),
            None => {
                draft.remove::<Entry>(&entry.id);
                keys.push(key(&entry.text));
            }
        }
    }
    keys
}
