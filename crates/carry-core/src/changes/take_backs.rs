//! Takes rules out of force when the user's later words take them back.

use std::collections::HashSet;

use super::reversals::reversals;
use crate::language::{Reach, lasting_reach, own_prose, take_backs_in};
use crate::model::{DecisionKind, Origin, Scope, SessionKey, TaskRef, Timestamp};
use crate::project::Context;
use crate::record::{Entry, Index, Record};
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
    pub(super) form: Form,
}

/// What the text of a [`Saying`] is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// A sentence of the user's.
    Sentence,
    /// A rule with this scope.
    Rule(Scope),
    /// What a `drop` note quotes of a rule.
    Quote,
}

impl Saying {
    /// The sentences of a request that was given with `--next`. `own` is its own prose.
    pub(super) fn of_request(own: &str, time: Timestamp, place: &TaskRef) -> Vec<Self> {
        let saying = |text| Self {
            text,
            time,
            place: place.clone(),
            origin: Origin::User,
            session: None,
            turn: None,
            form: Form::Sentence,
        };
        take_backs_in(own).into_iter().map(saying).collect()
    }

    /// A new rule may contradict an old one. Only the user's own rules count for that.
    pub(super) fn of_rule(entry: &Entry, place: TaskRef) -> Option<Self> {
        let is_users =
            matches!(entry.origin, Origin::User | Origin::Recorded | Origin::Edited) && entry.outsider().is_none();
        (is_users && entry.kind == DecisionKind::Rule && entry.path.is_none()).then(|| Self {
            text: entry.text.clone(),
            time: entry.time,
            place,
            origin: entry.origin,
            session: entry.session.clone(),
            turn: entry.turn,
            form: Form::Rule(entry.scope),
        })
    }

    /// Whether it is a rule that lasts.
    pub(super) fn stands(&self) -> bool {
        matches!(self.form, Form::Rule(scope) if scope.lasts())
    }

    pub(super) fn is_for_all_projects(&self) -> bool {
        match self.form {
            Form::Sentence => lasting_reach(&self.text) == Reach::User,
            Form::Rule(scope) => scope == Scope::User,
            Form::Quote => false,
        }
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
        let is_own = logged.scope != Scope::User || is_from_here(index.record, logged.entry);
        if !logged.is_rewound && is_own && is_due(logged.entry.session.as_ref(), logged.entry.time) {
            sayings.extend(Saying::of_rule(
                logged.entry,
                TaskRef { branch: logged.branch.clone(), task: logged.task.cloned() },
            ));
        }
    }
    let users = index.record.sessions.iter().filter(|session| session.teammate.is_none());
    for session in users.filter(|session| is_due(Some(&session.key), session.updated)) {
        let Some(digests) = context.project.or_warn(draft.digests(&session.key)) else { continue };
        for span in &session.spans {
            let place = index.place_of(span);
            let Some(digest) = digests.of(span) else { continue };
            let said = |text, time, turn, form| Saying {
                text,
                time,
                place: place.clone(),
                origin: Origin::User,
                session: Some(session.key.clone()),
                turn,
                form,
            };
            sayings.extend(
                digest.take_backs().map(|(request, text)| said(text, request.time, request.turn, Form::Sentence)),
            );
            let drops = digest.notes.drops.iter();
            sayings.extend(drops.map(|quote| said(quote.words.clone(), quote.time, Some(quote.turn), Form::Quote)));
        }
    }
    for (place, time, text) in index.asked().filter(|(_, time, _)| is_later(*time)) {
        sayings.extend(Saying::of_request(&own_prose(text), time, &place));
    }
    hear(draft, sayings);
}

/// Whether an entry is from a session of this project. The user's rules may be from any.
pub(super) fn is_from_here(record: &Record, entry: &Entry) -> bool {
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
