//! Which request a task's goal is, and at which one its work seems to have moved on.

use std::collections::BTreeSet;

use super::view::{View, Work};
use crate::digest::Request;
use crate::language::{Bearing, topics};
use crate::text::clip;

/// A move is looked for among this many of the last requests.
const SEARCHED: usize = 60;
/// This much of a request says what it is about.
const SUBJECT_CHARS: usize = 600;
const PAUSE_SECONDS: u64 = 60 * 60;
/// The least score of a move. A request whose topics are all new has 100, before the other signs.
const ENOUGH: i32 = 110;

/// A request with what it and its turn were about.
struct Step<'a> {
    request: &'a Request,
    asked: BTreeSet<String>,
}

/// The request at which the work seems to have left the goal. A brief's goal knew what came before it.
pub(super) fn moved(view: &View) -> Option<usize> {
    let Work { requests, goal, plan, .. } = &view.work;
    let plan = plan.as_ref().map_or("", |plan| &plan.text);
    match (&view.brief_goal, goal) {
        (Some(prose), _) => moved_at(requests, requests.partition_point(|it| it.time <= prose.time), &prose.text)
            .filter(|&at| requests[at].turn.is_some()),
        (None, Some(goal)) => {
            let request = &requests[*goal];
            let told = request.reply.iter().chain(&request.files).map(String::as_str);
            let opening = Vec::from_iter(told.chain([&*request.typed(), plan])).join("\n");
            moved_at(requests, goal + 1, &opening)
        }
        (None, None) if plan.is_empty() => None,
        (None, None) => moved_at(requests, 0, plan),
    }
}

/// The one request after `start` at which the work most plainly turned to something that `opening` does not speak of.
///
/// Nothing here can tell a new task from a new part of the same one, so the page only says that the work seems to have
/// moved.
fn moved_at(requests: &[Request], start: usize, opening: &str) -> Option<usize> {
    let start = start.max(requests.len().saturating_sub(SEARCHED));
    let step = |request| Step { request, asked: topics(&clip(&request.typed(), SUBJECT_CHARS)) };
    let steps: Vec<Step> = requests[start..].iter().map(step).collect();
    let mut seen = topics(&clip(opening, 4 * SUBJECT_CHARS));
    let mut best = None;
    for (at, Step { request, asked }) in steps.iter().enumerate() {
        let new: BTreeSet<&String> = asked.difference(&seen).collect();
        let (before, from) = requests.split_at(start + at);
        let score = score(request, asked, &new, &steps[at + 1..]).map(|score| score + signs_of_work(before, from));
        // Of two moves that are about as plain, the later is the one that counts now.
        best = best.max(score.filter(|score| *score >= ENOUGH).map(|score| (score + 2 * at as i32, start + at)));
        seen.extend(asked.iter().cloned());
        seen.extend(request.reply.iter().chain(&request.files).flat_map(|text| topics(text)));
    }
    best.map(|(_, at)| at)
}

/// How plainly a request's words bring up something else. `None` if it cannot be a goal.
fn score(request: &Request, asked: &BTreeSet<String>, new: &BTreeSet<&String>, later: &[Step]) -> Option<i32> {
    if asked.len() < 3 || !request.sets_task() {
        return None;
    }
    let bearing = match Bearing::of(&request.typed()) {
        Bearing::Reacts => return None,
        Bearing::FollowsUp => -30,
        Bearing::Unknown => 0,
        Bearing::Adds => 20,
    };
    let taken_up = new.iter().filter(|topic| later.iter().any(|step| step.asked.contains(**topic))).take(2).count();
    let stayed = if later.is_empty() { 0 } else { 10 * (taken_up as i32 - 1) };
    Some((100 * new.len() / asked.len() + 3 * new.len().min(10)) as i32 + bearing + stayed)
}

/// What files, commits and the clock say of a move between the requests `before` and those `from` there on.
fn signs_of_work(before: &[Request], from: &[Request]) -> i32 {
    let files =
        |requests: &'_ [Request]| BTreeSet::from_iter(requests.iter().flat_map(|request| request.files.clone()));
    let (earlier, later) = (files(before), files(from));
    let by_files = match (earlier.is_disjoint(&later), earlier.is_empty() || later.is_empty()) {
        (false, _) => -30,
        (true, false) => 10,
        (true, true) => 0,
    };
    let Some(last) = before.iter().rfind(|request| request.kind.starts_turn()) else { return by_files };
    let has_paused = from[0].time.since(last.time).as_secs() >= PAUSE_SECONDS;
    by_files + 10 * i32::from(last.committed) + 20 * i32::from(has_paused)
}
