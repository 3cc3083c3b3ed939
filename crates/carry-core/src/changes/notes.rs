//! Makes rules of the notes that quote an earlier session of their task.

use std::collections::HashSet;

use super::log::new_entry;
use crate::digest::{Quote, Request, noted_sentence};
use crate::language::lasting_reach;
use crate::model::{DecisionKind, Origin, PromptKind, SessionKey, TaskId, TaskRef, Timestamp};
use crate::project::Context;
use crate::record::{Entry, Index, Judgement, SessionSummary, Span, TaskChange};
use crate::store::Draft;

/// A request of a task, and where it was made.
struct Typed<'a> {
    request: Request,
    session: Option<&'a SessionKey>,
    place: TaskRef,
}

/// Looks for the words of each unmatched note in the tasks of `sessions`. Either session may be the one that is taken in
/// first. Gives the time of the earliest rule that has come to last.
pub(super) fn match_notes(context: &Context, draft: &mut Draft, sessions: &HashSet<&SessionKey>) -> Option<Timestamp> {
    let index = Index::new(draft.record());
    let record = index.record;
    let spans = || record.sessions.iter().flat_map(|session| session.spans.iter().map(move |span| (session, span)));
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
        let others = spans().filter(|(other, part)| other.key != session.key && record.task_now(&part.task) == task);
        let typed = requests(context, draft, &index, task, others);
        for quote in digests.of(span).into_iter().flat_map(|digest| &digest.notes.unmatched) {
            rules.extend(noted_rule(context, &index, quote, &session.key, &typed));
        }
    }
    let earliest = rules.iter().map(|rule| rule.time).min();
    for rule in rules {
        draft.put(rule);
    }
    earliest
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
            typed.push(Typed { request: request.clone(), session: Some(&session.key), place: index.place_of(span) });
        }
    }
    for fact in index.record.task_facts.iter().filter(|fact| index.record.task_now(&fact.task) == task) {
        if let TaskChange::Asked(text) = &fact.change {
            let branch = index.lineage.name_now(&fact.branch, fact.time).clone();
            let request = Request::new(None, fact.time, PromptKind::Typed, text);
            typed.push(Typed { request, session: None, place: TaskRef { branch, task: Some(task.clone()) } });
        }
    }
    typed.sort_by_key(|typed| typed.request.time);
    typed
}

/// The entry for the last sentence before a note that has its words. `None` if there is none, or it has been judged.
fn noted_rule(context: &Context, index: &Index, quote: &Quote, noter: &SessionKey, typed: &[Typed]) -> Option<Entry> {
    let mut earlier = typed.iter().rev().filter(|typed| typed.request.time <= quote.time);
    let (Typed { request, session, place }, text) =
        earlier.find_map(|typed| Some((typed, noted_sentence(&quote.words, &typed.request.own_prose())?)))?;
    let new = Entry {
        branch: index.lineage.name_at(&place.branch, request.time),
        session: session.cloned(),
        turn: request.turn,
        ..new_entry(context, DecisionKind::Rule, &text, request.time, place, Origin::User)
    };
    let mut twins = index.log().twins(&new).map(|twin| twin.entry);
    let logged = twins.find(|twin| (twin.time, &twin.session) == (new.time, &new.session)).cloned();
    let entry = logged.unwrap_or_else(|| new.identified());
    let judgement = Some(Judgement::Noted(noter.clone()));
    entry.judgement.is_none().then(|| Entry { scope: lasting_reach(&text).into(), judgement, ..entry })
}
