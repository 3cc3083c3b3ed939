//! Works out which rules the user's words take back, and how far.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::log::reverted_text;
use super::take_backs::{Form, Saying, is_from_here};
use crate::language::{RuleIndex, TakeBack, rules_quoted};
use crate::model::{BranchId, DecisionKind, Scope};
use crate::parallel::map_in_parallel;
use crate::record::{Entry, Lineage, Log, Logged, Record, Visibility};

/// A reversal of each rule that one of `sayings` takes back, with today's name of the branch that it is on.
pub(super) fn reversals(record: &Record, mut sayings: Vec<Saying>) -> Vec<(BranchId, Entry)> {
    let lineage = Lineage::new(record);
    let mut log = Log::new(record, &lineage);
    // The places in the log of the rules that say one thing, and the tasks that have a rule of their own.
    let mut twins = BTreeMap::<usize, Vec<usize>>::new();
    let mut waiting = HashSet::new();
    for (at, logged) in log.entries().iter().enumerate() {
        // A path's rule is an exception that was written by hand, and general words leave it alone.
        let is_general = logged.entry.path.is_none() && !logged.entry.is_only_proposed();
        if logged.entry.kind == DecisionKind::Rule && !logged.is_rewound && is_general {
            twins.entry(logged.wording).or_default().push(at);
            waiting.extend((logged.entry.scope == Scope::Task).then_some(logged.task));
        }
    }
    let twins = Vec::from_iter(twins.into_values());
    let texts: Vec<&str> = twins.iter().map(|same| log.entries()[same[0]].entry.text.as_str()).collect();
    let rules = LazyCell::new(|| RuleIndex::new(texts.iter().copied()));

    let mut visibilities = HashMap::new();
    let mut reversals = Vec::new();
    sayings.sort_by_key(|saying| saying.time);
    let read = map_in_parallel(sayings.iter().collect(), |saying: &Saying| {
        let waits = waiting.contains(&saying.place.task.as_ref());
        if saying.form == Form::Quote {
            Some((saying, None))
        } else {
            Some((saying, Some(TakeBack::of(&saying.text, waits, saying.stands())?)))
        }
    });
    for (saying, take_back) in read.into_iter().flatten() {
        let branch = &saying.place.branch;
        let visibility = visibilities.entry(branch).or_insert_with(|| lineage.visibility(branch));
        let hearing = Hearing { record, log: &log, visibility, saying };
        let open = |at: usize| hearing.open(&twins[at]);
        let is_open = |at: usize| open(at).next().is_some();
        let is_by_hand = |at: usize| open(at).any(|logged| logged.entry.is_by_hand());
        let taken = match take_back {
            Some(take_back) => take_back.among(&rules, is_open, is_by_hand),
            None => rules_quoted(&saying.text, &texts, |at| is_open(at) && !is_by_hand(at)),
        };
        for (target, scope) in Vec::from_iter(taken.into_iter().flat_map(|at| hearing.targets(&twins[at]))) {
            log.add_reversal(&target.id, scope, branch, saying.time, None);
            let text = reverted_text(&target.text);
            let reversal = Entry {
                branch: lineage.name_at(branch, saying.time),
                scope,
                session: saying.session.clone(),
                turn: saying.turn,
                reverts: Some(target.id.clone()),
                ..Entry::new(DecisionKind::Reversal, text, saying.time, &saying.place, saying.origin)
            };
            reversals.push((branch.clone(), reversal.identified()));
        }
    }
    reversals
}

/// One saying, and the log as it stood then.
struct Hearing<'a, 'b> {
    record: &'a Record,
    log: &'b Log<'a>,
    visibility: &'b Visibility,
    saying: &'b Saying,
}

impl<'a, 'b> Hearing<'a, 'b> {
    /// Those of the entries at `places`, which all say the same, that the saying could take back. Newest first.
    fn open(&self, places: &'b [usize]) -> impl Iterator<Item = &'b Logged<'a>> {
        let Self { record, log, visibility, saying } = *self;
        let session = saying.session.as_ref().and_then(|key| record.sessions.get(key));
        let is_scripted = session.is_some_and(|session| session.headless);
        // A rule in the same message is not taken back: "Don't commit yet. Test it. Commit it." is one plan.
        let is_meant = move |logged: &&Logged| {
            logged.entry.chosen() < saying.time
                && logged.bound(saying.place.task.as_ref(), saying.time)
                && logged.is_seen(visibility)
                && (!is_scripted || logged.entry.session == saying.session)
        };
        // A rule that these very words have taken back counts as well, so that hearing them again finds the same.
        let was_in_force =
            move |logged: &&Logged<'a>| log.reverted_at(logged, visibility).is_none_or(|time| time >= saying.time);
        let earlier = places.iter().rev().map(|&at| &log.entries()[at]).filter(is_meant);
        // What reverted one that lasts has reverted all before it too.
        earlier.take_while(move |logged| logged.scope == Scope::Task || was_in_force(logged)).filter(was_in_force)
    }

    /// The entries at `places` that a reversal is to name, each with that reversal's scope. There is one for the project's
    /// own rule and one for the user's, unless the saying has taken it back before.
    fn targets(&self, places: &'b [usize]) -> Vec<(&'a Entry, Scope)> {
        let rank = |logged: &&Logged| (Reverse(logged.scope), logged.entry.repeats.is_some(), logged.entry.time);
        let widest = |of_user| self.open(places).filter(|it| (it.scope == Scope::User) == of_user).min_by_key(rank);
        let is_new = |logged: &&Logged<'a>| self.log.reverted_at(logged, self.visibility) != Some(self.saying.time);
        let with_scope = |logged: &Logged<'a>| {
            // What is said in one project is an exception there to a rule of all, unless the rule was made there.
            let is_exception = logged.scope == Scope::User
                && !self.saying.is_for_all_projects()
                && !is_from_here(self.record, logged.entry);
            (logged.entry, if is_exception { Scope::Repository } else { logged.scope })
        };
        [false, true].into_iter().filter_map(widest).filter(is_new).map(with_scope).collect()
    }
}
