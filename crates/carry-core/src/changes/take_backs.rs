//! Takes rules out of force when the user's later words take them back.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::log::reverted_text;
use crate::language::{Reach, RuleIndex, TakeBack, lasting_reach, own_prose, quotes_rule, take_backs_in};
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
    /// Whether `text` is what a `drop` note quotes of a rule, and not a sentence of the user's.
    pub(super) is_noted: bool,
}

impl Saying {
    /// Words from outside any session.
    pub(super) fn new(text: String, time: Timestamp, place: &TaskRef, origin: Origin) -> Self {
        Self { text, time, place: place.clone(), origin, session: None, turn: None, is_noted: false }
    }

    /// A new rule may contradict an old one. Only the user's own rules count for that.
    pub(super) fn of_rule(entry: &Entry, place: TaskRef) -> Option<Self> {
        let is_users = matches!(entry.origin, Origin::User | Origin::Recorded | Origin::Edited);
        (is_users && entry.kind == DecisionKind::Rule && entry.path.is_none()).then(|| Self {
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
        let is_from_here = logged.scope != Scope::User || is_known(index.record, logged.entry);
        if !logged.is_rewound && is_from_here && is_due(logged.entry.session.as_ref(), logged.entry.time) {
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
            let Some(digest) = digests.of(span) else { continue };
            let typed = digest.take_backs().map(|(request, text)| (text, request.time, request.turn, false));
            let noted =
                digest.notes.drops.iter().map(|quote| (quote.words.clone(), quote.time, Some(quote.turn), true));
            for (text, time, turn, is_noted) in typed.chain(noted) {
                let saying = Saying::new(text, time, &place, Origin::User);
                sayings.push(Saying { session: Some(session.key.clone()), turn, is_noted, ..saying });
            }
        }
    }
    for fact in index.record.task_facts.iter().filter(|fact| is_later(fact.time)) {
        if let TaskChange::Asked(text) = &fact.change {
            let branch = index.lineage.name_now(&fact.branch, fact.time).clone();
            let place = TaskRef { branch, task: Some(index.record.task_now(&fact.task).clone()) };
            sayings.extend(
                take_backs_in(&own_prose(text))
                    .into_iter()
                    .map(|text| Saying::new(text, fact.time, &place, Origin::User)),
            );
        }
    }
    hear(draft, sayings);
}

/// Whether an entry is from a session of this project. The user's rules may be from any.
fn is_known(record: &Record, entry: &Entry) -> bool {
    entry.session.as_ref().is_some_and(|session| record.sessions.get(session).is_some())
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
            waiting.extend((logged.scope == Scope::Task).then_some(logged.task));
        }
    }
    let twins = Vec::from_iter(twins.into_values());
    let texts: Vec<&str> = twins.iter().map(|same| log.entries()[same[0]].entry.text.as_str()).collect();
    let rules = LazyCell::new(|| RuleIndex::new(texts.iter().copied()));

    let mut visibilities = HashMap::new();
    let mut reversals = Vec::new();
    sayings.sort_by_key(|saying| saying.time);
    for saying in &sayings {
        let TaskRef { branch, task } = &saying.place;
        let take_back = TakeBack::of(&saying.text, waiting.contains(&task.as_ref())).filter(|_| !saying.is_noted);
        if take_back.is_none() && !saying.is_noted {
            continue;
        }
        let visibility = &*visibilities.entry(branch).or_insert_with(|| lineage.visibility(branch));
        let is_scripted =
            saying.session.as_ref().and_then(|key| record.sessions.get(key)).is_some_and(|known| known.headless);
        let is_meant = |logged: &&Logged| {
            logged.binds(task.as_ref())
                && (!is_scripted || logged.entry.session == saying.session)
                && logged.is_seen(visibility)
        };
        // A rule that these very words have taken back counts as well, so that hearing them again finds the same.
        let was_in_force =
            |logged: &&Logged| log.reverted_at(logged, visibility).is_none_or(|time| time >= saying.time);
        let open = |at: usize| {
            let all = twins[at].iter().map(|&place| &log.entries()[place]);
            // A rule in the same message is not taken back: "Don't commit yet. Test it. Commit it." is one plan.
            let earlier = all.rev().filter(|logged| logged.entry.chosen() < saying.time).filter(is_meant);
            // What reverted one that lasts has reverted all before it too.
            earlier.take_while(|logged| logged.scope == Scope::Task || was_in_force(logged)).filter(was_in_force)
        };
        let is_open = |at: usize| open(at).next().is_some();
        let taken = match &take_back {
            Some(take_back) => take_back.among(&rules, is_open),
            None => (0..twins.len())
                .filter(|&at| is_open(at) && quotes_rule(&saying.text, texts[at]))
                .filter(|&at| !open(at).any(|logged| logged.entry.is_by_hand()))
                .collect(),
        };
        let rank = |logged: &&Logged| (Reverse(logged.scope), logged.entry.repeats.is_some(), logged.entry.time);
        let mut targets = Vec::new();
        for at in taken {
            let of_project = open(at).filter(|logged| logged.scope != Scope::User).min_by_key(rank);
            targets.extend(of_project.map(|logged| (logged, logged.scope)));
            // What is said in one project is an exception there to a rule of all, unless the rule was made there.
            targets.extend(open(at).filter(|logged| logged.scope == Scope::User).min_by_key(rank).map(|logged| {
                let is_for_all = is_known(record, logged.entry) || lasting_reach(&saying.text) == Reach::User;
                (logged, if is_for_all { Scope::User } else { Scope::Repository })
            }));
        }
        targets.retain(|(logged, _)| log.reverted_at(logged, visibility) != Some(saying.time));
        for (target, scope) in Vec::from_iter(targets.into_iter().map(|(logged, scope)| (logged.entry, scope))) {
            log.add_reversal(&target.id, scope, branch, saying.time);
            let text = reverted_text(&target.line());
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
