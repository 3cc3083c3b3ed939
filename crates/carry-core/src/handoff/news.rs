//! What other sessions have done on a session's task since its model last heard of it.

use std::collections::HashMap;

use super::Sources;
use super::compose::view;
use super::task::view_of_spans;
use super::view::{LogItem, View};
use crate::digest::{Digest, Progress, Request};
use crate::error::Result;
use crate::model::{SessionKey, TaskId, TaskRef, Timestamp};
use crate::record::{Standing, TaskSpan};
use crate::store::Heard;

/// What a returning session is to be told.
pub(crate) struct News {
    /// Where the newest of that work was done.
    pub(crate) place: TaskRef,
    /// A view of that work alone.
    pub(crate) view: View,
    /// The rules that have been taken back meanwhile.
    pub(crate) dropped_rules: Vec<String>,
    /// How much its model knows once it has been told.
    pub(crate) heard: Heard,
}

/// The news for `session`, whose model has `heard` so much from carry. `given` is the task whose handoff it started with,
/// which counts until it has turns of its own.
pub(crate) fn news(
    sources: &Sources,
    session: &SessionKey,
    given: Option<&TaskId>,
    heard: Option<Heard>,
) -> Result<Option<News>> {
    let index = &sources.index;
    let own_task =
        index.last_place_of(session).filter(|place| !index.is_small_talk(place)).and_then(|place| place.task);
    let Some(task) = own_task.as_ref().or(given).map(|task| index.record.task_now(task)) else { return Ok(None) };
    let own = sources.snapshot.digests(session)?;
    let own = Vec::from_iter(own.iter().flat_map(|digests| digests.spans.values()));
    let (told, was_open) = (heard.map(|heard| heard.until), heard.and_then(|heard| heard.open));
    let last_turn = last_turn(&own);
    let Some(until) = told.max(last_turn).or(own.iter().map(|digest| digest.began).min()) else { return Ok(None) };

    // The work may have gone on on another branch.
    let mut spans = Vec::new();
    for session in index.record.sessions.iter() {
        let of_task = session.spans.iter().filter(|span| index.record.task_now(&span.task) == task);
        spans.extend(of_task.map(|span| TaskSpan { session, span }));
    }
    spans.sort_by_key(|part| part.span.ended);
    let mut later = Vec::new();
    for part in spans.iter().filter(|part| part.session.key != *session && part.span.ended > until) {
        let digests = sources.snapshot.digests(&part.session.key)?;
        if digests.as_ref().and_then(|all| all.of(part.span)).is_some_and(|digest| digest.progress.is_some()) {
            later.push(*part);
        }
    }
    let Some(newest) = later.last().map(|part| part.span) else { return Ok(None) };
    let place = index.place_of(newest);
    let Some(whole) = view(sources, &place)? else { return Ok(None) };

    let mut view = view_of_spans(sources, &place, &later)?;
    let own: HashMap<Timestamp, &Request> =
        own.iter().flat_map(|digest| &digest.requests).map(|it| (it.time, it)).collect();
    // A session that began before a request was typed here was not handed that one.
    let last_start = later.iter().map(|part| part.span.began).filter(|began| *began > until).max();
    let was_handed_over = |own: &Request| own.cut_off && Some(own.time) > last_turn && Some(own.time) < last_start;
    let is_news = |request: &Request| {
        Some(request.time) == was_open
            || own.get(&request.time).map_or(request.time > until, |own| was_handed_over(own))
    };
    let is_new = |item: &LogItem| item.time > until && !own.contains_key(&item.time);
    // The whole task's requests have the outcome of one that a later session took up.
    view.work.requests = view_of_spans(sources, &place, &spans)?.work.requests.into_iter().filter(is_news).collect();
    view.rules = whole.rules.into_iter().filter(is_new).collect();
    view.decisions = whole.decisions.into_iter().filter(is_new).collect();
    (view.project, view.branch, view.repository, view.withdrawn) =
        (whole.project, whole.branch, whole.repository, whole.withdrawn);
    keep_later_than(&mut view, until);

    let starts = view.work.requests.iter().filter(|request| request.kind.starts_turn());
    let last = starts.max_by_key(|request| !request.is_bare());
    let open = last.filter(|_| view.progress != Progress::Answered).map(|request| request.time);
    let dropped_rules = dropped_since(sources, &place, until);
    Ok(Some(News { place, view, dropped_rules, heard: Heard { until: newest.ended, open } }))
}

/// When a session's last turn began that was not cut off, as are one that met a limit and the one that is being sent.
fn last_turn(digests: &[&Digest]) -> Option<Timestamp> {
    let of_digest = |digest: &&Digest| {
        let last = digest.requests.iter().rfind(|request| request.kind.starts_turn() && !request.cut_off);
        // A session that only took up another's request has none of its own.
        last.map(|request| request.time).or(digest.resumed_outcome.as_ref().map(|_| digest.began))
    };
    digests.iter().filter_map(of_digest).max()
}

/// Takes out what the session has from its own history or from earlier news.
fn keep_later_than(view: &mut View, time: Timestamp) {
    let work = &mut view.work;
    work.files.0.retain(|file| file.until.is_none_or(|until| until > time));
    work.commits.retain(|commit| commit.time > time);
    work.undone.retain(|undone| undone.time > time);
    (work.goal, work.summary, work.omitted_requests) = (None, None, 0);
    (view.brief_goal, view.brief_status, view.brief_next_step) = (None, None, None);
}

fn dropped_since(sources: &Sources, place: &TaskRef, time: Timestamp) -> Vec<String> {
    let (log, visibility) = (sources.index.log(), sources.index.lineage.visibility(&place.branch));
    let withdrawn = Standing::at(&sources.index, place).withdrawn.into_iter();
    let dropped = withdrawn.filter(|logged| log.reverted_at(logged, &visibility) > Some(time));
    dropped.map(|logged| logged.entry.text.clone()).collect()
}
