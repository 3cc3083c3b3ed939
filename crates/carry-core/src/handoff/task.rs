//! Lays a task's spans and briefs end to end.

use super::Sources;
use super::deletions::Deletions;
use super::imported::Imported;
use super::open_items::{dead_ends, pending, questions};
use super::repeats::drop_repeated;
use super::reports::add_reports;
use super::view::{ListItem, Prose, View, Work};
use crate::digest::{Digest, Failures, Files, LooseEnd, Progress, Request, SessionFacts, opening_request};
use crate::error::Result;
use crate::language::{goes_on, is_small_talk, is_verdict};
use crate::model::{Brief, Origin, PromptKind, TaskRef, Timestamp};
use crate::record::{StoredBrief, Task, TaskChange, TaskSpan};
use crate::text::key;

/// Of a task with very many spans, this many are read from its start and from its end. A page has room for no more, and
/// their rules and decisions are in the log either way.
const SPANS_READ: (usize, usize) = (5, 35);

/// A page tells of no more commits than this.
const COMMITS: usize = 12;

/// A task's first spans, those that its page does not read, and its last.
pub(crate) fn split_read<T>(spans: &[T]) -> [&[T]; 3] {
    let (first, rest) = spans.split_at(spans.len().min(SPANS_READ.0));
    let (unread, last) = rest.split_at(rest.len().saturating_sub(SPANS_READ.1));
    [first, unread, last]
}

/// What a task's own spans and briefs say, without the log, git and other branches.
pub(crate) fn task_view(sources: &Sources, place: &TaskRef) -> Result<View> {
    let Some(task) = sources.index.task(place) else { return Ok(View::default()) };
    let Some(imported) = Imported::of(task) else { return view_of_spans(sources, place, &task.spans) };
    let spans = Vec::from_iter(task.spans.iter().copied().filter(|part| !imported.covers(part)));
    view_with_page(sources, place, &spans, Some(imported))
}

/// The same from some of the task's spans alone, which are in the order of their ends.
pub(super) fn view_of_spans(sources: &Sources, place: &TaskRef, spans: &[TaskSpan]) -> Result<View> {
    view_with_page(sources, place, spans, None)
}

fn view_with_page(sources: &Sources, place: &TaskRef, spans: &[TaskSpan], imported: Option<Imported>) -> Result<View> {
    let Some(task) = sources.index.task(place) else { return Ok(View::default()) };
    let [first, unread, last] = split_read(spans);
    let mut files = Vec::new();
    for part in first.iter().chain(last) {
        files.extend(sources.snapshot.digests(&part.session.key)?.map(|digests| (part.span, digests)));
    }
    let digests: Vec<&Digest> = files.iter().filter_map(|(span, digests)| digests.of(span)).collect();
    let mut sessions: Vec<SessionFacts> = Vec::new();
    for (_, digests) in &files {
        sessions.retain(|known| known.key != digests.facts.key);
        sessions.push(digests.facts.clone());
    }

    // A line that is typed in an old session makes it the last, and none of its work newer.
    let mut by_work = digests.clone();
    drop_repeated(&mut by_work);
    by_work.sort_by_key(|digest| digest.acted.unwrap_or(digest.began));

    let overtaken = overtaken(&digests);
    let worked = overtaken.or(digests.iter().copied().rfind(|digest| digest.progress.is_some()));
    let last = overtaken.or(digests.last().copied());
    let is_imported = |text: &str, time| imported.as_ref().is_some_and(|page| page.repeats(text, time));
    let mut given = given_requests(task);
    given.retain(|request| !is_imported(&request.typed(), request.time));
    let asked = given.iter().map(|request| request.time).max();
    given.extend(imported.iter().flat_map(Imported::requests));
    let is_asked_anew = asked > worked.map(|digest| digest.last_work);
    let (pending, outdated_todos) = pending(&by_work);
    let mut view = View {
        task: Some(task.id.clone()),
        updated: Some(task.last_news()),
        ended: spans.last().map(|part| part.span.ended),
        last_work: digests.iter().map(|digest| digest.last_work).chain(asked).max().unwrap_or_default(),
        stop: last.and_then(|digest| digest.stop.clone()),
        limit_resets: last.and_then(|digest| digest.limit_resets),
        progress: worked.and_then(|digest| digest.progress).filter(|_| !is_asked_anew).unwrap_or_default(),
        only_replied: worked.is_some_and(|digest| digest.only_replied),
        is_waiting: by_work.iter().rfind(|digest| digest.progress.is_some()).is_some_and(|digest| digest.is_waiting),
        work: work(&by_work, given),
        loose_end: loose_end(&digests),
        pending,
        questions: questions(&digests),
        notes: Vec::from_iter(outdated_todos),
        reasoning: worked.map(|digest| digest.reasoning.clone()).unwrap_or_default(),
        dismissed: task.dismissed(),
        summarizer_failure: task.summarizer_failure().map(str::to_owned),
        sessions,
        unread_sessions: unread.len(),
        teammates: task.teammates().cloned().collect(),
        last_teammate: spans.last().and_then(|part| part.session.teammate.clone()),
        ..View::default()
    };
    view.work.omitted_requests += unread.iter().map(|part| part.span.turn_count()).sum::<usize>();
    for digest in &by_work {
        view.activity.extend(&digest.activity, !digest.files.0.is_empty());
    }
    add_reports(&mut view, &digests);
    view.last_work = view.last_work.max(imported.as_ref().map(|page| page.time).unwrap_or_default());
    add_briefs(&mut view, &Vec::from_iter(task.briefs().filter(|(_, stored)| stored.page.is_empty())), asked);
    for prose in [&mut view.brief_goal, &mut view.brief_status, &mut view.brief_next_step] {
        prose.take_if(|prose| is_imported(&prose.text, prose.time));
    }
    if let Some(imported) = imported {
        imported.join(&mut view, &digests);
    }
    Deletions::of(&sources.index, &place.branch).strike_view(&mut view);
    view.gotchas.splice(..0, dead_ends(&by_work, &view.work.undone));
    Ok(view)
}

/// The session that left the newest request open, if the one that ended last was at an earlier request all the while.
fn overtaken<'a>(digests: &[&'a Digest]) -> Option<&'a Digest> {
    let newest_of = |digest: &Digest| {
        digest.requests.iter().rfind(|request| request.kind.starts_turn() && !request.is_bare()).map(|it| it.time)
    };
    let newest = digests.iter().filter_map(|digest| newest_of(digest)).max()?;
    let has_had_it =
        |digest: &Digest| digest.began.max(digest.last_began) >= newest || newest_of(digest) == Some(newest);
    let mut worked = digests.iter().copied().rev().filter(|digest| digest.progress.is_some());
    worked.next().filter(|last| !has_had_it(last))?;
    worked.find(|digest| has_had_it(digest)).filter(|digest| digest.progress != Some(Progress::Answered))
}

/// The requests that were given with `--next`.
fn given_requests(task: &Task) -> Vec<Request> {
    let given = task.facts.iter().filter_map(|fact| {
        let TaskChange::Asked(text) = &fact.change else { return None };
        Some(Request { teammate: fact.teammate.clone(), ..Request::new(None, fact.time, PromptKind::Typed, text) })
    });
    given.collect()
}

/// `digests` are in the order in which they were last worked on, and the `given` requests are in none of them.
fn work(digests: &[&Digest], given: Vec<Request>) -> Work {
    let mut requests: Vec<Request> =
        digests.iter().flat_map(|digest| digest.requests.iter().cloned()).chain(given).collect();
    requests.sort_by_key(|request| request.time);
    // A fork repeats the turns of its origin.
    requests.dedup_by(|later, earlier| (later.time, &later.pieces) == (earlier.time, &earlier.pieces));
    settle_resumed(&mut requests, digests);

    let first = digests.iter().min_by_key(|digest| digest.began);
    let mut plan = digests.iter().rev().find_map(|digest| digest.plan.clone());
    let is_set_by_plan = first.is_some_and(|digest| digest.plan.as_ref().is_some_and(|plan| plan.opens));
    if let Some(plan) = &mut plan {
        plan.opens = is_set_by_plan;
    }
    let pointed = first.and_then(|digest| digest.pointed_goal());
    let pointed =
        pointed.and_then(|goal| requests.iter().position(|it| (it.time, &it.pieces) == (goal.time, &goal.pieces)));
    let set = pointed.or_else(|| opening_request(&requests).filter(|_| !is_set_by_plan));

    let mut undone: Vec<_> = digests.iter().flat_map(|digest| digest.undone.iter().cloned()).collect();
    undone.sort_by_key(|undone| undone.time);
    let last_action = digests.iter().filter_map(|digest| digest.acted).max();
    for undone in undone.iter_mut().filter(|undone| Some(undone.time) < last_action) {
        undone.is_due = false;
    }
    let mut commits: Vec<_> = digests.iter().flat_map(|digest| digest.commits.iter().cloned()).collect();
    commits.sort_by_key(|commit| commit.time);
    commits.dedup_by(|later, earlier| later.title == earlier.title && later.pull_request == earlier.pull_request);
    commits.drain(..commits.len().saturating_sub(COMMITS));
    Work {
        goal: requests.iter().rposition(|request| request.turn.is_none()).or(set),
        moved: None,
        requests,
        omitted_requests: digests.iter().map(|digest| digest.omitted_requests).sum(),
        plan,
        summary: first.and_then(|digest| digest.summary.clone()),
        failures: Failures::across(digests),
        undone,
        commits,
        files: Files::fold(digests.iter().flat_map(|digest| digest.files.0.iter().cloned())),
    }
}

/// A session that was resumed to do an open request has no words of its own to show that it did.
fn settle_resumed(requests: &mut [Request], digests: &[&Digest]) {
    let only_goes_on = |words: &str| (goes_on(words) || is_small_talk(words)) && !is_verdict(words);
    for digest in digests.iter().filter(|digest| !digest.reports.status.is_empty()) {
        let (before, after) = requests.split_at_mut(requests.partition_point(|request| request.time < digest.began));
        let last_turn = before.iter_mut().rfind(|request| request.kind.starts_turn());
        if let Some(open) = last_turn.filter(|last| last.reply.is_none() && digest.resumed_outcome.is_some()) {
            open.reply.clone_from(&digest.resumed_outcome);
        }
        for request in before {
            request.cut_off = false;
        }
        // "Go on" in an older session means the work as it stands, and not that session's last reply.
        let is_elsewhere = |request: &Request| !digest.requests.iter().any(|own| own.time == request.time);
        let went_on =
            after.iter_mut().filter(|it| it.answering.is_some() && it.time > digest.ended && is_elsewhere(it));
        for request in went_on.filter(|request| only_goes_on(&request.typed())) {
            request.answering = None;
        }
    }
}

/// What the last session left open before its last questions and chores, unless another has worked since.
fn loose_end(digests: &[&Digest]) -> Option<LooseEnd> {
    let (last, others) = digests.split_last()?;
    last.loose_end.clone().filter(|open| others.iter().all(|other| other.acted < Some(open.time)))
}

/// Each part comes from the newest brief that has it. An edit adds to a list, where a whole new brief replaces it.
fn add_briefs(view: &mut View, briefs: &[(Timestamp, &StoredBrief)], asked: Option<Timestamp>) {
    let last_work = view.last_work;
    let dated = |time: Timestamp, stored: &StoredBrief| format!("{} · {}", time.date(), stored.label());
    let prose = |&(time, stored): &(Timestamp, &StoredBrief), text: &str| Prose {
        text: text.to_owned(),
        tag: dated(time, stored),
        time,
        current: time >= last_work,
    };
    let having = |part: fn(&Brief) -> &String, after: Option<Timestamp>| {
        briefs.iter().filter(move |(time, stored)| !part(&stored.brief).is_empty() && Some(*time) >= after)
    };
    // A goal carries on through the task, until the user sets another. Only an edit overrules what `--goal` said.
    let is_given = having(|brief| &brief.goal, None).any(|(_, stored)| stored.origin == Origin::User);
    let mut goals = having(|brief| &brief.goal, asked.filter(|_| !is_given));
    let goal = goals.rfind(|(_, stored)| !is_given || matches!(stored.origin, Origin::User | Origin::Edited));
    view.brief_goal = goal.map(|goal| Prose { current: true, ..prose(goal, &goal.1.brief.goal) });
    view.brief_status = having(|brief| &brief.status, None).next_back().map(|it| prose(it, &it.1.brief.status));
    view.brief_next_step =
        having(|brief| &brief.next_step, asked).next_back().map(|it| prose(it, &it.1.brief.next_step));

    let adds = |stored: &StoredBrief| matches!(stored.origin, Origin::Edited | Origin::Memory);
    let extend = |items: &mut Vec<ListItem>, part: fn(&StoredBrief) -> &Vec<String>| {
        let replaces = |stored| !adds(stored) && (stored.origin == Origin::Summarizer || !part(stored).is_empty());
        let newest = briefs.iter().rposition(|(_, stored)| replaces(stored));
        for (at, &(time, stored)) in briefs.iter().enumerate() {
            let tag = if time >= last_work { stored.label() } else { dated(time, stored) };
            for text in part(stored).iter().filter(|_| adds(stored) || newest == Some(at)) {
                if items.iter().all(|known| key(&known.text) != key(text)) {
                    items.push(ListItem { origin: Some(stored.origin), ..ListItem::new(text, Some(&tag)) });
                }
            }
        }
    };
    extend(&mut view.pending, |stored| &stored.brief.pending);
    extend(&mut view.questions, |stored| &stored.brief.questions);
    extend(&mut view.gotchas, |stored| &stored.brief.gotchas);
    extend(&mut view.notes, |stored| &stored.notes);
}
