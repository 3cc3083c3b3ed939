//! The rules and decisions that a task's page shows.

use super::view::{LogItem, View};
use crate::model::{DecisionKind, EntryId, Origin, TaskRef};
use crate::record::{Group, Index, Standing};

/// Adds what is in force for a task, and the rules that no longer are.
pub(super) fn add_log_items(view: &mut View, index: &Index, place: &TaskRef) {
    let standing = Standing::at(index, place);
    view.suggested_rules = standing.suggested.len();
    view.withdrawn = standing.withdrawn.iter().map(|logged| logged.entry.text.clone()).collect();
    let is_decision = |id: Option<&EntryId>| {
        id.and_then(|id| index.record.entries.get(id)).is_some_and(|target| target.kind == DecisionKind::Decision)
    };
    for group in &standing.in_force {
        let entry = group.shown.entry;
        match entry.kind {
            DecisionKind::Rule => view.rules.push(item(group)),
            // What was deleted from the page does not come back as a note of its deletion.
            DecisionKind::Reversal
                if matches!(entry.origin, Origin::Rewound | Origin::Edited) || view.dismissed.has(&entry.text) => {}
            // A teammate's rules are not in force here, so neither is taking one back.
            DecisionKind::Reversal if entry.teammate.is_some() && !is_decision(entry.reverts.as_ref()) => {}
            _ => view.decisions.push(item(group)),
        }
    }
}

fn item(group: &Group) -> LogItem {
    let entry = group.shown.entry;
    LogItem {
        id: entry.id.clone(),
        text: entry.line().into_owned(),
        time: entry.time,
        branch: group.shown.branch.clone(),
        origin: entry.origin,
        teammate: entry.teammate.clone(),
        scope: group.scope,
        of_this_task: group.of_this_task,
        is_judged: group.is_judged,
        weight: 2 * usize::from(group.is_judged || entry.origin == Origin::Answer) + group.repeats(),
    }
}
