//! Finds the sessions that go on with an earlier task, and joins their own task into it.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::prepare::{Prepared, own_task};
use super::tasks::join_into;
use crate::digest::{Digest, Progress, Receipt, Request};
use crate::error::Result;
use crate::handoff::{Sources, View, task_view};
use crate::language::{goes_on, shared_topics, topics};
use crate::model::{SessionKey, TaskId, TaskRef, Timestamp};
use crate::project::Context;
use crate::record::{Record, Span, Task};
use crate::store::Draft;

/// A session that begins this soon after a request met a usage limit may have been opened to do it.
const AFTER_A_LIMIT: Duration = Duration::from_secs(3600);

/// `batch` is oldest first, and is in the record already. That a session goes on with a task may show only after some
/// turns, so this is asked each time that it is taken in.
pub(super) fn join_continuations(context: &Context, draft: &mut Draft, batch: &[&Prepared]) {
    let sources = Sources::new(context, draft);
    let record = draft.record();
    let origins = fork_origins(record, batch);
    let mut joins = Vec::new();
    for session in batch {
        let own = own_task(session.key());
        let spans = record.sessions.get(session.key()).map_or(&[][..], |known| &known.spans);
        let first = spans.iter().min_by_key(|span| span.began).filter(|span| *record.task_now(&span.task) == own);
        let Some(first) = first else { continue };
        let forked = || {
            let (origin, span) = origins.get(&opening_of(session.key(), first))?;
            (*origin != session.key()).then(|| span.task.clone())
        };
        let starts_task = session.digests.of(first).is_some_and(|digest| digest.starts_task);
        let continued = match &session.receipt {
            _ if starts_task => forked(),
            Some(Receipt::Resumed(task)) => {
                Some(picked_from_overview(&sources, session, first, task).unwrap_or(task).clone())
            }
            _ => forked()
                .or_else(|| context.project.or_warn(went_on_with(&sources, session, first)))
                .or_else(|| context.project.or_warn(went_past_a_limit(&sources, session, first))),
        };
        joins.extend(continued.map(|task| (own, task)));
    }
    for (own, continued) in &joins {
        join_into(draft, own, continued);
    }
}

/// What a fork shares with its origin: it repeats the first turn, to the millisecond.
type Opening<'a> = (&'a str, Timestamp, &'a str);

fn opening_of<'a>(session: &'a SessionKey, span: &'a Span) -> Opening<'a> {
    (&session.source, span.began, &span.gist)
}

/// For each opening in `batch`, the session whose task the others with that opening are to join.
fn fork_origins<'a>(record: &'a Record, batch: &[&Prepared]) -> HashMap<Opening<'a>, (&'a SessionKey, &'a Span)> {
    let times: HashSet<Timestamp> =
        batch.iter().flat_map(|session| &session.summary.spans).map(|span| span.began).collect();
    let new: HashSet<&SessionKey> = batch.iter().map(|session| session.key()).collect();
    let spans = record.sessions.iter().flat_map(|session| session.spans.iter().map(move |span| (session, span)));
    let mut alike: Vec<_> = spans.filter(|(_, span)| times.contains(&span.began) && !span.gist.is_empty()).collect();
    // A task that was there before keeps its id, since handoffs name it.
    alike.sort_by_key(|(session, _)| (new.contains(&session.key), session.updated));
    let mut origins = HashMap::new();
    for (session, span) in alike {
        origins.entry(opening_of(&session.key, span)).or_insert((&session.key, span));
    }
    origins
}

/// The task whose handoff a session was given, if it plainly went on with that work.
fn went_on_with(sources: &Sources, session: &Prepared, first: &Span) -> Result<Option<TaskId>> {
    let branch = sources.index.place_of(first).branch;
    let start = sources.snapshot.state().starts.iter().find(|start| start.session == *session.key());
    let last_before = || {
        let earlier = sources.index.tasks(&branch).iter().filter(|task| task.began() < first.began);
        earlier.max_by_key(|task| (!task.is_small_talk(), task.updated())).map(|task| task.id)
    };
    let given = start.and_then(|start| start.task.as_ref());
    let task = given.or_else(|| (session.receipt == Some(Receipt::Read)).then(last_before)?).cloned();
    let Some(digest) = session.digests.of(first).filter(|_| task.is_some()) else { return Ok(None) };
    if let Some(picked) = task.as_ref().and_then(|given| picked_from_overview(sources, session, first, given)) {
        return Ok(Some(picked.clone()));
    }
    let earlier = task_view(sources, &TaskRef { branch: branch.clone(), task: task.clone() })?;
    Ok(task.filter(|_| plainly_goes_on(digest, &earlier)))
}

/// The task before a session, if a usage limit had just stopped that and the user asks for the same thing again.
fn went_past_a_limit(sources: &Sources, session: &Prepared, first: &Span) -> Result<Option<TaskId>> {
    let tasks = sources.index.tasks(&sources.index.place_of(first).branch);
    let earlier = &tasks[..tasks.partition_point(|task| task.began() < first.began)];
    let task = earlier.iter().rfind(|task| !task.is_small_talk());
    let last = task.and_then(|task| task.spans.iter().rfind(|part| part.span.began < first.began));
    if let Some(task) = task.filter(|_| last.is_none()) {
        return went_past_an_imported_limit(sources, session, first, task);
    }
    let Some(last) = last.filter(|last| first.began.since(last.span.ended) <= AFTER_A_LIMIT) else { return Ok(None) };
    let Some(words) = session.digests.of(first).and_then(opening_words) else { return Ok(None) };
    let digests = sources.snapshot.digests(&last.session.key)?;
    let requests = digests.iter().filter_map(|all| all.of(last.span)).flat_map(|digest| &digest.requests);
    let mut stopped = requests.rev().skip_while(|request| request.time > first.began).take_while(|it| it.limited);
    let is_asked_again = stopped.any(|request| goes_on(&words) || takes_up(&words, &request.typed()));
    Ok(is_asked_again.then(|| last.span.task.clone()))
}

/// The same for a `task` that has no session here. The hour counts from its import.
fn went_past_an_imported_limit(
    sources: &Sources,
    session: &Prepared,
    first: &Span,
    task: &Task,
) -> Result<Option<TaskId>> {
    let is_soon = first.began.since(task.updated()) <= AFTER_A_LIMIT;
    let Some(words) = session.digests.of(first).and_then(opening_words).filter(|_| is_soon) else { return Ok(None) };
    let place = TaskRef { task: Some(task.id.clone()), ..sources.index.place_of(first) };
    let stopped = task_view(sources, &place)?.work.requests.pop().filter(|last| last.limited);
    Ok(place.task.filter(|_| stopped.is_some_and(|last| goes_on(&words) || takes_up(&words, &last.typed()))))
}

/// The other task that a session's first request names, where the page of the `given` one was an overview of several.
fn picked_from_overview<'a>(
    sources: &Sources<'a>,
    session: &Prepared,
    first: &Span,
    given: &TaskId,
) -> Option<&'a TaskId> {
    let index = &sources.index;
    let branch = index.place_of(first).branch;
    let given = index.task(&TaskRef { branch: branch.clone(), task: Some(given.clone()) })?;
    let (time, since) = given.overview()?;
    let was_on_page =
        time <= first.began && given.spans.iter().all(|part| part.span.began < time || part.span.began >= first.began);
    let words = session.digests.of(first).filter(|_| was_on_page)?.goal()?.typed();
    let fit = |task: &&Task| shared_topics(&words, task.gist());
    let shown = index.tasks(&branch).iter().filter(|task| task.began() < time && task.is_of_sessions_since(since));
    let best = shown.max_by_key(fit).filter(|best| fit(best) > fit(&given))?;
    (2 * fit(&best) >= topics(&words).len().max(topics(best.gist()).len()).min(4)).then_some(best.id)
}

/// Being shown a handoff is not enough, since `/clear` is also how people start something new.
fn plainly_goes_on(digest: &Digest, earlier: &View) -> bool {
    let Some(words) = opening_words(digest) else { return false };
    let work = &earlier.work;
    let asked = topics(&words);
    let shared = |text: &str| topics(text).intersection(&asked).count();
    let last_request = work.requests.last().filter(|_| earlier.progress != Progress::Answered).map(Request::typed);
    let open = earlier.pending.iter().chain(&earlier.questions).map(|item| item.text.clone());
    let mut open = open.chain(last_request).chain(earlier.brief_next_step.as_ref().map(|prose| prose.text.clone()));
    let imported = earlier.imported.iter().flat_map(|imported| imported.page.files());
    let mut files = work.files.0.iter().map(|file| file.path.as_str()).chain(imported);
    let same_files = files.any(|path| digest.files.0.iter().any(|file| file.path == path));
    let same_subject = || work.goal.is_some_and(|goal| shared(&work.requests[goal].typed()) >= 2.max(asked.len() / 2));
    goes_on(&words) || open.any(|item| takes_up(&words, &item)) || (same_files && same_subject())
}

/// The first of a session's requests that says what it is for.
fn opening_words(digest: &Digest) -> Option<String> {
    digest.requests.iter().take(3).find(|request| !request.is_bare() || goes_on(&request.typed())).map(Request::typed)
}

/// Whether `words` name an open `item`.
fn takes_up(words: &str, item: &str) -> bool {
    let (asked, open) = (topics(words), topics(item));
    let shared = open.intersection(&asked).count();
    shared >= 2 && shared * 2 >= open.len().min(asked.len())
}
