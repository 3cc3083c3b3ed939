//! The section `Open`.

use super::goals::opening;
use super::page::{Item, Writer};
use super::testing::has_failed;
use super::work::{BranchWork, TaskWork, is_in_project};
use crate::digest::{Progress, Request};
use crate::handoff::{ITEM_CHARS, ListItem, Open, State};
use crate::language::{
    asks_to_try, goes_on, is_chatter, is_undecided, only_asks, shared_topics, tells_of_git, wishes_in,
};
use crate::text::{prose_lines, sentences};

const REQUEST_CHARS: usize = 300;

pub(super) fn items(work: &BranchWork, writer: Writer) -> Vec<Item> {
    let failed = work.runs.iter().filter(|run| has_failed(run));
    let mut lines = Vec::from_iter(
        failed.map(|run| format!("{} failed, and no later run is known to have passed.", writer.code(&run.command))),
    );
    lines.extend(work.tasks.iter().rev().flat_map(|task| of_task(task, writer)));
    lines.extend(of_git(work, writer));
    lines.into_iter().map(Item::new).collect()
}

/// Only the files that sessions changed are named, since the user's other files may be nobody else's business.
fn of_git(work: &BranchWork, writer: Writer) -> Vec<String> {
    let Some(state) = &work.state else { return Vec::new() };
    let is_edited = |path: &&str| work.tasks.iter().flat_map(|task| &task.view.work.files.0).any(|it| it.path == *path);
    let uncommitted = Vec::from_iter(state.uncommitted.iter().map(|change| change.path.as_str()).filter(is_edited));
    let unseen = work.tasks.iter().flat_map(|task| &task.unseen).map(String::as_str);
    let mut unseen = Vec::from_iter(unseen.filter(|path| is_in_project(path)));
    unseen.sort_unstable();
    unseen.dedup();
    let files =
        [("Edits to these are not committed", uncommitted), ("Git shows no sign of the edits to these", unseen)];
    let files = files.into_iter().filter(|(_, paths)| !paths.is_empty());
    let operation = state.operation.iter().map(|operation| format!("A {} is in progress.", writer.line(operation, 20)));
    operation.chain(files.map(|(label, paths)| format!("{label}: {}.", writer.files(&paths)))).collect()
}

/// What a task leaves open, a line each.
pub(super) fn of_task(task: &TaskWork, writer: Writer) -> Vec<String> {
    let view = &task.view;
    // Of a merged branch whose work went on, the record no longer says what was open at the merge.
    if view.last_work > task.until {
        return Vec::new();
    }
    let mut lines = Vec::from_iter(open_requests(task).into_iter().filter_map(|it| request_line(task, it, writer)));
    let said = |text: &str| Some(writer.line(&task.kept(text, view.last_work), ITEM_CHARS)).filter(|it| !it.is_empty());
    lines.extend(match admission(task) {
        Some(words) if asks_to_try(&words) => Some("The last change was left to be tried by hand.".to_owned()),
        Some(words) if !is_chatter(&words) => said(&words).map(|words| format!("As last reported: “{words}”")),
        _ => None,
    });
    if matches!(State::of(view), State::Waiting(_)) && task.has_changes() && !task.was_left {
        lines.push("A check or another job was still running at the end, and its result is not recorded.".to_owned());
    }
    for undone in view.work.undone.iter().filter(|undone| undone.is_due) {
        lines.extend(said(&undone.work).map(|words| format!("Still to be undone: “{words}”")));
    }
    let next = view.brief_next_step.iter().filter(|prose| prose.current);
    lines.extend(
        next.filter_map(|prose| said(&opening(&wishes_in(&prose.text), ITEM_CHARS))).map(|it| format!("Next: {it}")),
    );

    let is_listed = |item: &&ListItem| !view.is_dismissed(item) && !is_chatter(&item.text);
    for item in view.pending.iter().filter(is_listed).filter(|item| !wishes_in(&item.text).is_empty()) {
        let label = match item.tag.as_deref().filter(|_| item.origin.is_none()) {
            Some(tag) if tag.starts_with("left running") => continue,
            Some(tag) if tag.starts_with("planned") => "Planned, and not known to be done",
            _ => "To do",
        };
        lines.extend(said(&item.text).map(|words| format!("{label}: {words}")));
    }
    // The user's next words have settled what a session asked before it went on to other work.
    let stands =
        |item: &&ListItem| item.origin.is_some() || (!task.was_left && task.has_changes() && is_undecided(&item.text));
    let questions = view.questions.iter().filter(is_listed).filter(stands);
    lines.extend(questions.filter_map(|item| said(&item.text)).map(|words| format!("Undecided: {words}")));
    lines
}

/// The sentence in which the last reply on the work says that something is unchecked, left to do or could not be done.
pub(super) fn admission(task: &TaskWork) -> Option<String> {
    let sentence = match State::of(&task.view) {
        State::Blocked => {
            task.view.status.last().and_then(|it| prose_lines(it).flat_map(sentences).next()).map(str::to_owned)
        }
        State::Open(open) => open.into_iter().find_map(|open| match open {
            Open::Admitted(sentence) | Open::Earlier(sentence) => Some(sentence),
            _ => None,
        }),
        _ => None,
    };
    sentence.filter(|it| task.has_changes() && !tells_of_git(it) && !it.ends_with([':', '?']))
}

/// The requests for work whose turn ended early or never began, and that no later turn seems to have taken up.
fn open_requests<'a>(task: &'a TaskWork) -> Vec<&'a Request> {
    let view = &task.view;
    let requests = &view.work.requests;
    let last_turn = requests.iter().rposition(|request| request.kind.starts_turn());
    let is_last_open =
        view.progress != Progress::Answered || view.only_replied || matches!(State::of(view), State::Blocked);
    let is_imported_open = |request: &Request| view.imported.as_ref().is_some_and(|it| it.leaves_open(request));
    let mut open = Vec::new();
    for (at, request) in requests.iter().enumerate() {
        let is_open = match Some(at) == last_turn {
            true => is_last_open,
            false if request.late => Some(at) > last_turn && is_last_open,
            // What the user stopped before it had changed anything, they did not want.
            false => {
                let is_wanted = request.cut_off || !task.standing(&request.files).is_empty();
                let was_left = request.unfinished && request.reply.is_none() && is_wanted;
                (was_left || is_imported_open(request)) && !is_taken_up(request, &requests[at + 1..])
            }
        };
        if !is_open || (Some(at) == last_turn && view.is_request_deleted) {
            continue;
        }
        // "Go on" stands for the request before it, if that is unfinished too.
        let is_slight = |request: &Request| request.is_bare() || (goes_on(&request.typed()) && !request.sets_task());
        let before = requests[..at].iter().rfind(|it| it.kind.starts_turn() && !is_slight(it));
        let is_meant = |before: &&Request| is_slight(request) && (before.unfinished || is_imported_open(before));
        open.push(before.filter(is_meant).unwrap_or(request));
    }
    open.dedup_by(|later, earlier| std::ptr::eq(*later, *earlier));
    open
}

/// Whether one of the `later` turns came to its end, and went on with a request, its subject or its files.
fn is_taken_up(request: &Request, later: &[Request]) -> bool {
    let words = request.typed();
    let is_next_going_on = later.iter().find(|it| it.kind.starts_turn()).is_some_and(|next| goes_on(&next.typed()));
    is_next_going_on
        || later.iter().filter(|it| it.reply.is_some()).any(|it| {
            let has_acted = it.committed || !it.files.is_empty();
            it.committed && !request.files.is_empty()
                || it.files.iter().any(|file| request.files.contains(file))
                || has_acted && shared_topics(&it.typed(), &words) > 0
        })
}

/// `None` for a chore or a side question that changed nothing.
fn request_line(task: &TaskWork, request: &Request, writer: Writer) -> Option<String> {
    let (typed, files) = (request.typed(), task.standing(&request.files));
    let words = writer.line(&opening(&wishes_in(&typed), REQUEST_CHARS), REQUEST_CHARS);
    if files.is_empty() && (words.is_empty() || only_asks(&typed)) {
        return None;
    }
    let edits = writer.files(&files);
    let credit = writer.credit("asked", request.teammate.as_ref());
    let label = if request.interrupted { "Stopped before it was finished" } else { "Not finished" };
    Some(match (words.is_empty(), files.is_empty()) {
        (true, _) => format!("{label}{credit}: edits to {edits}."),
        (false, false) => format!("{label}{credit}: “{words}” It has edits to {edits}."),
        (false, true) if request.interrupted => format!("{label}{credit}: “{words}”"),
        (false, true) => format!("Not done{credit}: “{words}”"),
    })
}
