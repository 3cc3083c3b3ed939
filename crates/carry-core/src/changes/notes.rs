//! Makes rules of the notes that quote an earlier session of their task.

use std::collections::HashSet;

use super::log::new_entry;
use super::take_backs::hear_since;
use crate::digest::{Quote, Request, noted_sentence};
use crate::handoff::split_read;
use crate::language::lasting_reach;
use crate::model::{DecisionKind, Origin, PromptKind, SessionKey, TaskId, TaskRef, Timestamp};
use crate::project::Context;
use crate::record::{Entry, Index, Judgement, SessionSummary, Span};
use crate::store::Draft;

/// A request of a task, and where it was made.
struct Typed<'a> {
    own_prose: String,
    time: Timestamp,
    turn: Option<usize>,
    session: Option<&'a SessionKey>,
    place: TaskRef,
}

impl<'a> Typed<'a> {
    fn new(request: &Request, session: Option<&'a SessionKey>, place: TaskRef) -> Self {
        Self { own_prose: request.own_prose(), time: request.time, turn: request.turn, session, place }
    }
}

/// Looks for the words of each unmatched note in the tasks of `sessions`. Either session may be the one that is taken in
/// first.
pub(crate) fn match_notes(context: &Context, draft: &mut Draft, sessions: &HashSet<&SessionKey>) {
    let index = Index::new(draft.record());
    let record = index.record;
    // What a teammate typed is not the user's word, and a note in their session is not the user's assistant's.
    let users = || record.sessions.iter().filter(|session| session.teammate.is_none());
    let spans = || users().flat_map(|session| session.spans.iter().map(move |span| (session, span)));
    let tasks: HashSet<&TaskId> = spans()
        .filter(|(session, _)| sessions.contains(&session.key))
        .map(|(_, span)| record.task_now(&span.task))
        .collect();
    let mut rules = Vec::new();
    for (session, span) in spans().filter(|(session, span)| span.has_unmatched_notes && !session.headless) {
        let task = record.task_now(&span.task);
        let Some(digests) =
            tasks.contains(task).then(|| context.project.or_warn(draft.digests(&session.key))).flatten()
        else {
            continue;
        };
        let mut others = Vec::from_iter(
            spans().filter(|(other, part)| other.key != session.key && record.task_now(&part.task) == task),
        );
        others.retain(|(_, part)| part.began <= span.ended);
        others.sort_by_key(|(_, part)| part.ended);
        // The assistant can only have read what its page had.
        let [first, _, last] = split_read(&others);
        let typed = requests(context, draft, &index, task, first.iter().chain(last).copied());
        for quote in digests.of(span).into_iter().flat_map(|digest| &digest.notes.unmatched) {
            rules.extend(noted_rule(context, &index, quote, &session.key, &typed));
        }
    }
    let earliest = rules.iter().map(|rule| rule.time).min();
    for rule in rules {
        draft.put(rule);
    }
    hear_since(context, draft, earliest);
}

/// What the user typed in these spans of `task`, or gave it with `--next`, oldest first.
fn requests<'a>(
    context: &Context,
    draft: &Draft,
    index: &Index,
    task: &TaskId,
    spans: impl Iterator<Item = (&'a SessionSummary, &'a Span)>,
) -> Vec<Typed<'a>> {
    let mut typed = Vec::new();
    for (session, span) in spans.filter(|(session, _)| !session.headless) {
        let digests = context.project.or_warn(draft.digests(&session.key));
        let requests = digests.iter().filter_map(|digests| digests.of(span)).flat_map(|digest| &digest.requests);
        for request in requests.filter(|request| !matches!(request.kind, PromptKind::Answer(_))) {
            typed.push(Typed::new(request, Some(&session.key), index.place_of(span)));
        }
    }
    for (place, time, text) in index.asked().filter(|(place, ..)| place.task.as_ref() == Some(task)) {
        typed.push(Typed::new(&Request::new(None, time, PromptKind::Typed, text), None, place));
    }
    typed.sort_by_key(|typed| typed.time);
    typed
}

/// The entry for the last sentence before a note that has its words. `None` if there is none, or it has been judged.
fn noted_rule(context: &Context, index: &Index, quote: &Quote, noter: &SessionKey, typed: &[Typed]) -> Option<Entry> {
    let mut earlier = typed.iter().rev().filter(|typed| typed.time <= quote.time);
    let (&Typed { time, turn, session, ref place, .. }, text) =
        earlier.find_map(|typed| Some((typed, noted_sentence(&quote.words, &typed.own_prose)?)))?;
    let new = Entry {
        branch: index.lineage.name_at(&place.branch, time),
        session: session.cloned(),
        turn,
        ..new_entry(context, DecisionKind::Rule, &text, time, place, Origin::User)
    };
    let mut twins = index.log().twins(&new).map(|twin| twin.entry);
    let logged =
        twins.find(|twin| (twin.time, &twin.session, &twin.teammate) == (new.time, &new.session, &None)).cloned();
    let entry = logged.unwrap_or_else(|| new.identified());
    let judgement = Some(Judgement::Noted(noter.clone()));
    entry.judgement.is_none().then(|| Entry { scope: lasting_reach(&text).into(), judgement, ..entry })
}
