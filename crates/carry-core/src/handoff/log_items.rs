//! The rules and decisions that a task's page shows.

use std::collections::BTreeMap;

use super::view::{LogItem, View};
use crate::model::{DecisionKind, Origin, SessionKey, TaskRef};
use crate::record::{Index, Logged, TaskSpan};
use crate::text::key;

/// Being said again adds to an entry's weight no more often than this.
const REPEATS: usize = 3;

/// The entries in force that say one thing.
struct Group<'a> {
    /// The one that the page shows.
    first: &'a Logged<'a>,
    of_this_task: bool,
    is_explicit: bool,
    /// The sessions that said it again.
    repeaters: Vec<Option<&'a SessionKey>>,
}

/// Adds what is in force for a task, and the rules that no longer are.
pub(super) fn add_log_items(view: &mut View, index: &Index, place: &TaskRef) {
    let log = index.log();
    let visibility = index.lineage.visibility(&place.branch);
    let ancestors = index.lineage.ancestors(&place.branch);
    let spans = index.task(place).map_or(&[][..], |task| &task.spans);
    // A session that comes from the parent to an older branch brings along what the user told it there.
    let was_brought = |logged: &Logged| {
        let is_earlier_turn = |part: &TaskSpan| {
            logged.entry.session.as_ref() == Some(&part.session.key) && logged.entry.time < part.span.ended
        };
        ancestors.contains(&logged.branch) && spans.iter().any(is_earlier_turn)
    };

    let mut groups = BTreeMap::<usize, Group>::new();
    let mut withdrawn = BTreeMap::new();
    for logged in log.entries() {
        let entry = logged.entry;
        if logged.is_rewound || !(visibility.sees(logged.branch, entry.time) || was_brought(logged)) {
            continue;
        }
        if log.reverted_at(logged, &visibility).is_some() {
            withdrawn.extend((entry.kind == DecisionKind::Rule).then_some((logged.wording, &entry.text)));
            continue;
        }
        let of_this_task = logged.task == place.task.as_ref();
        let is_shown = match entry.kind {
            // What was deleted from the page does not come back as a note of its deletion.
            DecisionKind::Reversal => {
                of_this_task
                    && !matches!(entry.origin, Origin::Rewound | Origin::Edited)
                    && !view.dismissed.contains(&key(&entry.text))
            }
            _ => logged.binds(place.task.as_ref()),
        };
        if is_shown {
            groups.entry(logged.wording).or_insert_with(|| Group::new(logged)).add(logged, of_this_task);
        }
    }
    withdrawn.retain(|wording, _| !groups.contains_key(wording));
    view.withdrawn = withdrawn.into_values().cloned().collect();

    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort_by_key(|group| (group.first.entry.time, group.first.entry.position));
    for group in groups {
        let list = if group.first.entry.kind == DecisionKind::Rule { &mut view.rules } else { &mut view.decisions };
        list.push(group.into_item());
    }
}

impl<'a> Group<'a> {
    fn new(first: &'a Logged<'a>) -> Self {
        Self { first, of_this_task: false, is_explicit: false, repeaters: Vec::new() }
    }

    fn add(&mut self, logged: &'a Logged<'a>, of_this_task: bool) {
        let entry = logged.entry;
        self.of_this_task |= of_this_task;
        self.is_explicit |=
            entry.explicit || matches!(entry.origin, Origin::Answer | Origin::Recorded | Origin::Edited);
        let is_new_repeater = entry.id != self.first.entry.id && !self.repeaters.contains(&entry.session.as_ref());
        if is_new_repeater && self.repeaters.len() < REPEATS {
            self.repeaters.push(entry.session.as_ref());
        }
        // The page shows the entry that `carry decisions` lists, even if an older session was taken in after it.
        if self.first.entry.repeats.is_some() && entry.repeats.is_none() {
            self.first = logged;
        }
    }

    fn into_item(self) -> LogItem {
        let entry = self.first.entry;
        LogItem {
            id: entry.id.clone(),
            text: entry.text.clone(),
            time: entry.time,
            branch: self.first.branch.clone(),
            origin: entry.origin,
            of_this_task: self.of_this_task,
            weight: 2 * usize::from(self.is_explicit) + self.repeaters.len(),
        }
    }
}
