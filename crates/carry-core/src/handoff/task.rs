//! Lays a task's spans and briefs end to end.

use super::Sources;
use super::deletions::Deletions;
use super::view::{ListItem, Prose, View, Work};
use crate::digest::{Digest, Failures, Files, Plan, Progress, Questions, Request, SessionFacts};
use crate::error::Result;
use crate::language::is_alike;
use crate::model::{Brief, Origin, PromptKind, TaskRef, Timestamp, TodoStatus};
use crate::record::{StoredBrief, Task};
use crate::text::{code, key};

/// Of a task with very many spans, this many are read from its start and from its end. A page has room for no more, and
/// their rules and decisions are in the log either way.
const SPANS_READ: (usize, usize) = (5, 35);

/// A page has room for no more noted dead ends than this.
const DEAD_ENDS: usize = 60;

/// A task's first spans, those that its page does not read, and its last.
pub(crate) fn split_read<T>(spans: &[T]) -> [&[T]; 3] {
    let (first, rest) = spans.split_at(spans.len().min(SPANS_READ.0));
    let (unread, last) = rest.split_at(rest.len().saturating_sub(SPANS_READ.1));
    [first, unread, last]
}

/// What a task's own spans and briefs say, without the log, git and other branches.
pub(crate) fn task_view(sources: &Sources, place: &TaskRef) -> Result<View> {
    let Some(task) = sources.index.task(place) else { return Ok(View::default()) };
    let [first, unread, last] = split_read(&task.spans);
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

    let worked = digests.iter().rfind(|digest| digest.progress.is_some());
    let asked = task.asked().map(|(time, _)| time).max();
    let is_asked_anew = asked > worked.map(|digest| digest.last_work);
    let status = digests.iter().rev().map(|digest| &digest.status).find(|status| !status.is_empty());
    let mut view = View {
        task: Some(task.id.clone()),
        updated: Some(task.last_news()),
        ended: task.spans.last().map(|part| part.span.ended),
        stop: digests.last().and_then(|digest| digest.stop.clone()),
        progress: worked.and_then(|digest| digest.progress).filter(|_| !is_asked_anew).unwrap_or_default(),
        work: work(&digests, task),
        status: status.cloned().unwrap_or_default(),
        pending: pending(&digests),
        questions: questions(&digests),
        gotchas: dead_ends(&digests),
        reasoning: worked.map(|digest| digest.reasoning.clone()).unwrap_or_default(),
        dismissed: task.dismissed().map(str::to_owned).collect(),
        summarizer_failure: task.summarizer_failure().map(str::to_owned),
        sessions,
        unread_sessions: unread.len(),
        ..View::default()
    };
    let unread_turns = unread.iter().flat_map(|part| &part.span.turns).map(|(first, last)| last - first + 1);
    view.work.omitted_requests += unread_turns.sum::<usize>();
    for digest in &digests {
        view.activity.extend(&digest.activity);
    }
    let last_work = digests.iter().map(|digest| digest.last_work).chain(asked).max().unwrap_or_default();
    add_briefs(&mut view, &Vec::from_iter(task.briefs()), last_work, asked);
    Deletions::of(&sources.index, &place.branch).strike_view(&mut view);
    Ok(view)
}

fn work(digests: &[&Digest], task: &Task) -> Work {
    let given = task.asked().map(|(time, text)| Request::new(None, time, PromptKind::Typed, text));
    let mut requests: Vec<Request> =
        digests.iter().flat_map(|digest| digest.requests.iter().cloned()).chain(given).collect();
    requests.sort_by_key(|request| request.time);
    // A fork repeats the turns of its origin.
    requests.dedup_by(|later, earlier| (later.time, &later.pieces) == (earlier.time, &earlier.pieces));

    let first = digests.iter().min_by_key(|digest| digest.began);
    let plan = digests.iter().rev().find_map(|digest| digest.plan.clone());
    let summary = first.and_then(|digest| digest.summary.clone());
    let is_set_by_plan = plan.as_ref().is_some_and(|plan| plan.opens)
        && first.is_some_and(|digest| digest.plan.as_ref().is_some_and(|plan| plan.opens));
    let set = requests.iter().take(12).position(Request::sets_task).filter(|_| !is_set_by_plan && summary.is_none());
    let noted = first.and_then(|digest| digest.noted_goal());
    let set = noted.and_then(|goal| requests.iter().position(|request| request.time == goal.time)).or(set);
    // A session that was resumed to do an open request has no words of its own to show that it did.
    let resumed = digests.iter().filter(|digest| !digest.status.is_empty()).map(|digest| digest.began).max();
    for request in requests.iter_mut().filter(|request| Some(request.time) < resumed) {
        request.cut_off = false;
    }
    let mut failures = Failures::default();
    for digest in digests {
        failures.extend(&digest.failures, &digest.files);
    }
    Work {
        goal: requests.iter().rposition(|request| request.turn.is_none()).or(set),
        requests,
        omitted_requests: digests.iter().map(|digest| digest.omitted_requests).sum(),
        plan,
        summary,
        failures: failures.open,
        files: Files::fold(digests.iter().flat_map(|digest| digest.files.0.iter().cloned())),
    }
}

fn pending(digests: &[&Digest]) -> Vec<ListItem> {
    let mut pending = Vec::new();
    // A later session's list overrules an earlier one's for the items that it has too.
    let mut listed: Vec<&str> = Vec::new();
    for (age, digest) in digests.iter().rev().filter(|digest| digest.progress.is_some()).enumerate() {
        let is_overruled = |text: &str| listed.iter().any(|later| is_alike(later, text));
        for todo in digest.todos.iter().filter(|todo| todo.status != TodoStatus::Done && !is_overruled(&todo.text)) {
            let begun = (todo.status == TodoStatus::InProgress).then_some("in progress");
            pending
                .push(ListItem::new(&todo.text, if age > 0 { Some("from an earlier session's list") } else { begun }));
        }
        listed.extend(digest.todos.iter().map(|todo| todo.text.as_str()));
        if age > 0 {
            continue;
        }
        let is_open =
            |plan: &&Plan| digest.todos.is_empty() && (digest.progress != Some(Progress::Answered) || !plan.begun);
        for step in digest.plan.iter().filter(is_open).flat_map(|plan| &plan.steps) {
            pending.push(ListItem::new(step, Some("planned; no record says whether it is done")));
        }
        for command in &digest.running {
            pending.push(ListItem::new(code(command), Some("left running in the background")));
        }
    }
    pending
}

/// Those that were noted, newest first, and then those that recent replies told of.
fn dead_ends(digests: &[&Digest]) -> Vec<ListItem> {
    let noted = digests.iter().flat_map(|digest| &digest.notes.dead_ends).rev();
    let noted = noted.map(|end| ListItem::new(&end.text, Some(&format!("dead end · {}", end.origin.label()))));
    let told = digests.iter().rev().take(3).flat_map(|digest| &digest.dead_ends).map(|text| ListItem::new(text, None));
    let mut items: Vec<ListItem> = Vec::new();
    for item in noted.take(DEAD_ENDS).chain(told) {
        if !items.iter().any(|known| is_alike(&known.text, &item.text)) {
            items.push(item);
        }
    }
    items
}

fn questions(digests: &[&Digest]) -> Vec<ListItem> {
    let mut open = Questions::default();
    for digest in digests {
        for request in &digest.requests {
            open.hear(&request.typed());
        }
        open.extend(&digest.questions);
    }
    open.texts().map(|text| ListItem::new(text, None)).collect()
}

/// Each part comes from the newest brief that has it. An edit adds to a list, where a whole new brief replaces it.
fn add_briefs(view: &mut View, briefs: &[(Timestamp, &StoredBrief)], last_work: Timestamp, asked: Option<Timestamp>) {
    let dated = |time: Timestamp, stored: &StoredBrief| format!("{} · {}", time.date(), stored.origin.label());
    let prose = |part: fn(&Brief) -> &String, after: Option<Timestamp>| {
        let &(time, stored) =
            briefs.iter().rfind(|(time, stored)| !part(&stored.brief).is_empty() && Some(*time) >= after)?;
        Some(Prose { text: part(&stored.brief).clone(), tag: dated(time, stored), current: time >= last_work })
    };
    // A goal carries on through the task, until the user sets another.
    view.brief_goal = prose(|brief| &brief.goal, asked).map(|goal| Prose { current: true, ..goal });
    view.brief_status = prose(|brief| &brief.status, None);
    view.brief_next_step = prose(|brief| &brief.next_step, asked);

    let adds = |stored: &StoredBrief| matches!(stored.origin, Origin::Edited | Origin::Memory);
    let extend = |items: &mut Vec<ListItem>, part: fn(&StoredBrief) -> &Vec<String>| {
        let replaces = |stored| !adds(stored) && (stored.origin == Origin::Summarizer || !part(stored).is_empty());
        let newest = briefs.iter().rposition(|(_, stored)| replaces(stored));
        for (at, &(time, stored)) in briefs.iter().enumerate() {
            let tag = if time >= last_work { stored.origin.label().to_owned() } else { dated(time, stored) };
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
