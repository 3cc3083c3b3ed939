//! Takes rules out of force when the user's later words take them back.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::log::reverted_text;
use crate::digest::Digest;
use crate::language::{RuleIndex, TakeBack, take_backs_in};
use crate::model::{BranchId, DecisionKind, Origin, Scope, SessionKey, TaskRef, Timestamp};
use crate::project::Context;
use crate::record::{Entry, Index, Lineage, Log, Logged, Record, TaskChange};
use crate::store::Draft;

/// Words of the user's that may take a rule back.
pub(super) struct Saying {
    pub(super) text: String,
    pub(super) time: Timestamp,
    /// By today's names.
    pub(super) place: TaskRef,
    pub(super) origin: Origin,
    pub(super) session: Option<SessionKey>,
    pub(super) turn: Option<usize>,
}

impl Saying {
    /// Words from outside any session.
    pub(super) fn new(text: String, time: Timestamp, place: &TaskRef, origin: Origin) -> Self {
        Self { text, time, place: place.clone(), origin, session: None, turn: None }
    }

    /// A new rule may contradict an old one. Only the user's own rules count for that.
    pub(super) fn of_rule(entry: &Entry, place: TaskRef) -> Option<Self> {
        let is_users = matches!(entry.origin, Origin::User | Origin::Recorded | Origin::Edited);
        (is_users && entry.kind == DecisionKind::Rule).then(|| Self {
            session: entry.session.clone(),
            turn: entry.turn,
            ..Self::new(entry.text.clone(), entry.time, &place, entry.origin)
        })
    }
}

/// Hears all that `sessions` say. If they have brought new rules, the earliest at `first_rule`, it also hears everything
/// that was said after that anywhere else, since sessions are not always taken in in their order.
pub(super) fn hear_sessions(
    context: &Context,
    draft: &mut Draft,
    sessions: &HashSet<&SessionKey>,
    first_rule: Option<Timestamp>,
) {
    let index = Index::new(draft.record());
    let is_later = |time: Timestamp| first_rule.is_some_and(|first| time > first);
    let is_due =
        |session: Option<&SessionKey>, time| is_later(time) || session.is_some_and(|key| sessions.contains(key));
    if index.record.entries.iter().all(|entry| entry.kind != DecisionKind::Rule) {
        return;
    }
    let mut sayings = Vec::new();
    for logged in index.log().entries() {
        if !logged.is_rewound && is_due(logged.entry.session.as_ref(), logged.entry.time) {
            sayings.extend(Saying::of_rule(
                logged.entry,
                TaskRef { branch: logged.branch.clone(), task: logged.task.cloned() },
            ));
        }
    }
    for session in index.record.sessions.iter().filter(|session| is_due(Some(&session.key), session.updated)) {
        let Some(digests) = context.project.or_warn(draft.digests(&session.key)) else { continue };
        for span in &session.spans {
            let place = index.place_of(span);
            for (request, text) in digests.of(span).into_iter().flat_map(Digest::take_backs) {
                let saying = Saying::new(text, request.time, &place, Origin::User);
                sayings.push(Saying { session: Some(session.key.clone()), turn: request.turn, ..saying });
            }
        }
    }
    for fact in index.record.task_facts.iter().filter(|fact| is_later(fact.time)) {
        if let TaskChange::Asked(text) = &fact.change {
            let branch = index.lineage.name_now(&fact.branch, fact.time).clone();
            let place = TaskRef { branch, task: Some(index.record.task_now(&fact.task).clone()) };
            sayings
                .extend(take_backs_in(text).into_iter().map(|text| Saying::new(text, fact.time, &place, Origin::User)));
        }
    }
    hear(draft, sayings);
}

/// Hears everything that was said after `time`, for rules that it has not yet been held against.
pub(super) fn hear_since(context: &Context, draft: &mut Draft, time: Option<Timestamp>) {
    if time.is_some() {
        hear_sessions(context, draft, &HashSet::new(), time);
    }
}

/// Logs a reversal of each rule that one of `sayings` takes back, and that was in force when that was said.
pub(super) fn hear(draft: &mut Draft, sayings: Vec<Saying>) {
    if sayings.is_empty() {
        return;
    }
    for (branch, reversal) in reversals(draft.record(), sayings) {
        draft.put(reversal);
        draft.touch(&branch);
    }
}

fn reversals(record: &Record, mut sayings: Vec<Saying>) -> Vec<(BranchId, Entry)> {
    let lineage = Lineage::new(record);
    let mut log = Log::new(record, &lineage);
    // The places in the log of the rules that say one thing, and the tasks that have a rule of their own.
    let mut twins = BTreeMap::<usize, Vec<usize>>::new();
    let mut waiting = HashSet::new();
    for (at, logged) in log.entries().iter().enumerate() {
        if logged.entry.kind == DecisionKind::Rule && !logged.is_rewound {
            twins.entry(logged.wording).or_default().push(at);
            waiting.extend((logged.entry.scope == Scope::Task).then_some(logged.task));
        }
    }
    let twins = Vec::from_iter(twins.into_values());
    let texts: Vec<&str> = twins.iter().map(|same| log.entries()[same[0]].entry.text.as_str()).collect();
    let rules = LazyCell::new(|| RuleIndex::new(texts));

    let mut visibilities = HashMap::new();
    let mut reversals = Vec::new();
    sayings.sort_by_key(|saying| saying.time);
    for saying in &sayings {
        let TaskRef { branch, task } = &saying.place;
        let Some(take_back) = TakeBack::of(&saying.text, waiting.contains(&task.as_ref())) else { continue };
        let visibility = &*visibilities.entry(branch).or_insert_with(|| lineage.visibility(branch));
        let is_scripted =
            saying.session.as_ref().and_then(|key| record.sessions.get(key)).is_some_and(|known| known.headless);
        let is_meant = |logged: &&Logged| {
            logged.binds(task.as_ref())
                && (!is_scripted || logged.entry.session == saying.session)
                && visibility.sees(logged.branch, logged.entry.time)
        };
        // A rule that these very words have taken back counts as well, so that hearing them again finds the same.
        let was_in_force =
            |logged: &&Logged| log.reverted_at(logged, visibility).is_none_or(|time| time >= saying.time);
        let open = |at: usize| {
            let all = twins[at].iter().map(|&place| &log.entries()[place]);
            // A rule in the same message is not taken back: "Don't commit yet. Test it. Commit it." is one plan.
            let earlier = all.rev().skip_while(|logged| logged.entry.time >= saying.time).filter(is_meant);
            // What reverted one that binds the branch has reverted all before it too.
            earlier.take_while(|logged| logged.entry.scope == Scope::Task || was_in_force(logged)).filter(was_in_force)
        };
        let taken = take_back.among(&rules, |at| open(at).next().is_some());
        // Reverting one that binds the branch also reverts those that bind a task, but not the other way round.
        let rank =
            |logged: &&Logged| (logged.entry.scope == Scope::Task, logged.entry.repeats.is_some(), logged.entry.time);
        let widest = taken.into_iter().filter_map(|at| open(at).min_by_key(rank));
        let new = widest.filter(|logged| log.reverted_at(logged, visibility) != Some(saying.time));
        let targets: Vec<&Entry> = new.map(|logged| logged.entry).collect();
        for target in targets {
            log.add_reversal(&target.id, branch, saying.time);
            let reversal = Entry {
                branch: lineage.name_at(branch, saying.time),
                session: saying.session.clone(),
                turn: saying.turn,
                reverts: Some(target.id.clone()),
                ..Entry::new(
                    DecisionKind::Reversal,
                    reverted_text(&target.text),
                    saying.time,
                    &saying.place,
                    saying.origin,
                )
            };
            reversals.push((branch.clone(), reversal.identified()));
        }
    }
    reversals
}
