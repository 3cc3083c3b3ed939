//! Which rules and decisions bind a task, and which rules are only suggested. The page and `carry rules` both ask here.

use std::collections::BTreeMap;

use super::index::Index;
use super::log::Logged;
use super::tasks::TaskSpan;
use crate::model::{DecisionKind, Scope, SessionKey, TaskRef};

/// Being said again adds to an entry's weight no more often than this.
const REPEATS: usize = 3;

/// The entries that say one thing, and that nothing has taken out of force.
pub(crate) struct Group<'a> {
    /// The one that stands for them.
    pub(crate) shown: &'a Logged<'a>,
    /// The widest of their scopes.
    pub(crate) scope: Scope,
    /// Whether one was stated in the task that was asked about.
    pub(crate) of_this_task: bool,
    /// Whether one was recorded, edited, kept or noted, and not just detected.
    pub(crate) is_judged: bool,
    /// The sessions that said it again.
    repeaters: Vec<Option<&'a SessionKey>>,
}

impl<'a> Group<'a> {
    fn new(shown: &'a Logged<'a>) -> Self {
        Self { shown, scope: shown.scope, of_this_task: false, is_judged: false, repeaters: Vec::new() }
    }

    fn add(&mut self, logged: &'a Logged<'a>, of_this_task: bool) {
        let entry = logged.entry;
        self.of_this_task |= of_this_task;
        self.is_judged |= entry.is_judged();
        self.scope = self.scope.max(logged.scope);
        let is_new_repeater = entry.id != self.shown.entry.id && !self.repeaters.contains(&entry.session.as_ref());
        if is_new_repeater && self.repeaters.len() < REPEATS {
            self.repeaters.push(entry.session.as_ref());
        }
        // It is the entry that `carry decisions` lists, even if an older session was taken in after it.
        let rank = |Logged { entry, .. }: &Logged| {
            (entry.teammate.is_none(), entry.judgement.is_some(), entry.repeats.is_none())
        };
        if rank(logged) > rank(self.shown) {
            self.shown = logged;
        }
    }

    /// How many more sessions have said it, up to a few.
    pub(crate) fn repeats(&self) -> usize {
        self.repeaters.len()
    }
}

/// The log as one task sees it. Each list is oldest first.
pub(crate) struct Standing<'a> {
    /// The rules and decisions that bind the task, and its own reversals. The judged rules go before all others.
    pub(crate) in_force: Vec<Group<'a>>,
    /// The rules of other tasks and of teammates. Of several that say the same, it has the newest.
    pub(crate) suggested: Vec<&'a Logged<'a>>,
    /// The rules that would bind it if they had not been taken back.
    pub(crate) withdrawn: Vec<&'a Logged<'a>>,
}

impl<'a> Standing<'a> {
    pub(crate) fn at(index: &'a Index, place: &TaskRef) -> Self {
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
        let is_scripted = |logged: &Logged| {
            let session = logged.entry.session.as_ref().and_then(|key| index.record.sessions.get(key));
            session.is_some_and(|session| session.headless)
        };

        let mut groups = BTreeMap::<usize, Group>::new();
        let (mut suggested, mut withdrawn) = (BTreeMap::new(), BTreeMap::new());
        for logged in log.entries().iter().filter(|logged| !logged.is_rewound) {
            let kind = logged.entry.kind;
            let of_this_task = logged.task == place.task.as_ref();
            let is_meant =
                if kind == DecisionKind::Reversal { of_this_task } else { logged.binds(place.task.as_ref()) };
            let applies = is_meant && (logged.is_seen(&visibility) || was_brought(logged));
            match (applies, kind == DecisionKind::Rule, log.reverted_at(logged, &visibility)) {
                (true, _, None) => {
                    groups.entry(logged.wording).or_insert_with(|| Group::new(logged)).add(logged, of_this_task);
                }
                (true, true, Some(_)) => _ = withdrawn.insert(logged.wording, logged),
                // A teammate's request must not seem to hold a rule that they have taken back.
                (false, true, Some(_)) if of_this_task && logged.entry.is_only_proposed() => {
                    withdrawn.insert(logged.wording, logged);
                }
                (false, true, None) if !is_scripted(logged) => _ = suggested.insert(logged.wording, logged),
                _ => {}
            }
        }
        let others = |all: BTreeMap<usize, &'a Logged<'a>>| {
            let mut others = Vec::from_iter(all.into_values().filter(|logged| !groups.contains_key(&logged.wording)));
            others.sort_by_key(|logged| (logged.entry.time, logged.entry.position));
            others
        };
        let (suggested, withdrawn) = (others(suggested), others(withdrawn));
        let mut in_force = Vec::from_iter(groups.into_values());
        in_force.sort_by_key(|group| {
            let entry = group.shown.entry;
            (!(entry.kind == DecisionKind::Rule && group.is_judged), entry.time, entry.position)
        });
        Self { in_force, suggested, withdrawn }
    }
}
