//! Which of a clone's own facts a push sends.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::personal::is_personal;
use crate::error::Result;
use crate::handoff::{Sources, view};
use crate::model::{BranchId, DecisionKind, Origin, Scope, SessionKey, TaskId, TaskRef, Timestamp};
use crate::record::{Deletion, Entry, Fact, Index, Logged, Merge, Span, Task, TaskChange, TaskFact};
use crate::store::Selection;
use crate::text::names;

/// The keys of a [`Selection`] stay the same when a branch is renamed or a word is erased.
pub(super) fn span_key(session: &SessionKey, span: &Span) -> String {
    let first_turn = span.turns.first().map_or(0, |(first, _)| *first).to_string();
    names::hash(&[&session.source, &session.id, &span.began.to_string(), &first_turn], 16)
}

pub(super) fn fact_key(fact: &TaskFact) -> String {
    match fact.change {
        // A later one takes its place, and has no words.
        TaskChange::UpToDateAt(_) => fact.id(),
        _ => names::hash(&[&fact.task, &fact.time.to_string()], 16),
    }
}

pub(super) fn merge_key(merge: &Merge) -> String {
    names::hash(&[&merge.into.to_string(), &merge.from.to_string(), &merge.time.to_string()], 16)
}

pub(super) fn deletion_key(deletion: &Deletion) -> String {
    names::hash(&[&deletion.sentence, &deletion.until.to_string()], 16)
}

/// Adds to `selection` the repository's rules, and all that the handoffs of the checked-out branch are made from, or
/// those of all branches.
pub(crate) fn select(sources: &Sources, selection: &mut Selection, all: bool, with_transcripts: bool) -> Result<()> {
    let index = &sources.index;
    let head = &sources.context.git.head;
    let branches = if all { Vec::from_iter(index.lineage.names()) } else { vec![head] };
    for &branch in &branches {
        for task in index.tasks(branch) {
            add_task(selection, task, with_transcripts);
        }
        selection.items.extend(index.lineage.merges_into(branch).iter().map(|merge| merge_key(merge)));
    }
    let is_of_these = |it: &&Deletion| branches.contains(&index.lineage.name_now(&it.branch, it.until));
    selection.items.extend(index.record.deletions.iter().filter(is_of_these).map(deletion_key));
    let background = if all { None } else { view(sources, &sources.current_task(head))?.and_then(|it| it.background) };
    // What another clone says of parents and merges must not make this one send another branch's work.
    let (visibility, own) = (index.lineage.visibility(head), index.lineage.own_visibility(head));
    let background =
        background.filter(|it| own.includes(&it.branch)).map(|it| TaskRef { branch: it.branch, task: it.task });
    if let Some(task) = background.and_then(|place| index.task(&place)) {
        add_task(selection, task, false);
    }

    let mut ancestors = index.lineage.ancestors(head);
    ancestors.retain(|ancestor| own.includes(ancestor));
    let tasks: HashSet<&TaskId> = index.tasks(head).iter().map(|task| task.id).collect();
    let is_of_head = |logged: &Logged| {
        let is_inherited = logged.scope == Scope::Branch && logged.is_seen(&visibility) && logged.is_seen(&own);
        // A session that came from the parent brings along what was said in it there.
        let was_brought = ancestors.contains(&logged.branch) && logged.task.is_some_and(|task| tasks.contains(task));
        logged.branch == head || is_inherited || was_brought
    };
    for logged in index.log().entries() {
        let is_repositorys = logged.scope == Scope::Repository && index.log().is_standing_rule(logged);
        // Nobody needs to hear of a rule that was recorded and dropped again between two pushes.
        let is_past = logged.entry.kind == DecisionKind::Rule
            && logged.entry.session.is_none()
            && !index.log().is_standing_rule(logged);
        if (all || is_repositorys || is_of_head(logged)) && !is_past {
            selection.items.insert(logged.entry.id.to_string());
        }
    }
    Ok(())
}

fn add_task(selection: &mut Selection, task: &Task, with_transcripts: bool) {
    for part in &task.spans {
        let key = span_key(&part.session.key, part.span);
        if let Some((_, last)) = part.span.turns.last().filter(|_| with_transcripts) {
            selection.transcripts.insert(key.clone(), *last);
        }
        selection.items.insert(key);
    }
    selection.items.extend(task.facts.iter().map(|fact| fact_key(fact)));
}

/// The clone's own entries that go, oldest first, each with the scope that it has come to have. `spans` are those that go, with their sessions.
pub(super) fn entries(index: &Index, selection: &Selection, spans: &[(&SessionKey, &Span)]) -> Vec<Entry> {
    let (log, table) = (index.log(), &index.record.entries);
    let turns: BTreeSet<(&SessionKey, usize)> = (spans.iter())
        .flat_map(|(session, span)| {
            span.turns.iter().flat_map(move |(from, to)| (*from..=*to).map(move |n| (*session, n)))
        })
        .collect();
    let is_pulled = |entry: &Entry| table.source_of(&entry.id).is_some();
    let is_personal = |logged: &Logged| is_personal(index, logged);
    let by_edits =
        log.entries().iter().filter(|logged| logged.entry.origin == Origin::Edited && logged.entry.teammate.is_none());
    let deleted: HashMap<usize, Timestamp> = by_edits
        .filter_map(|logged| Some((log.get(logged.entry.reverts.as_ref()?)?.wording, logged.entry.time)))
        .collect();
    let is_selected = |Logged { entry, wording, .. }: &Logged| {
        let is_in_a_span = entry.session.as_ref().zip(entry.turn).is_some_and(|turn| turns.contains(&turn));
        let is_deleted =
            entry.kind == DecisionKind::Decision && deleted.get(wording).is_some_and(|time| entry.time <= *time);
        (selection.items.contains(&*entry.id) || is_in_a_span) && !is_deleted
    };
    let goes = |logged: &&Logged| {
        let Some(target) = &logged.entry.reverts else { return is_selected(logged) && !is_personal(logged) };
        // A reversal quotes its target, so it goes only where that is known. One that counts on every branch always does.
        let Some(target) = log.get(target).filter(|target| !is_personal(target)) else { return false };
        let counts_everywhere = target.entry.kind == DecisionKind::Rule || logged.entry.origin == Origin::Rewound;
        logged.scope != Scope::User
            && (is_pulled(target.entry) || is_selected(target))
            && (counts_everywhere || is_selected(logged))
    };
    let own = log.entries().iter().filter(|logged| !is_pulled(logged.entry));
    own.filter(goes).map(|logged| Entry { scope: logged.scope, ..logged.entry.clone() }).collect()
}

/// These branches, and those whose decisions they see by this clone's own account.
pub(super) fn related(index: &Index, branches: BTreeSet<&BranchId>) -> BTreeSet<BranchId> {
    let mut related = BTreeSet::new();
    for branch in branches {
        related.extend(index.lineage.own_visibility(branch).iter().map(|(seen, _)| seen.clone()));
    }
    related
}
