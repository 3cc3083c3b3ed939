//! The sections `What was done` and `Other commits`.
//!
//! A brief speaks for the turns before it, and a commit with a body for the turns that led to it. The other turns that
//! changed files speak for themselves.

use super::commits::BranchCommit;
use super::goals::opening;
use super::open::admission;
use super::page::{Item, Writer};
use super::picks::{Pick, picks};
use super::work::{BranchWork, TaskWork};
use crate::digest::{Request, Undone};
use crate::language::{
    Report, choices_in, dead_ends_in, explanation_in, falls_short, reason_after, shared_topics, wishes_in,
};
use crate::model::Timestamp;
use crate::record::TaskChange;
use crate::text::{counted, key};

const BRIEF_CHARS: usize = 900;
const LEAD_CHARS: usize = 300;
const BODY_CHARS: usize = 420;
const POINT_CHARS: usize = 220;
const TITLE_CHARS: usize = 160;
/// An item has this many points under it, and fewer where there are more than a few items.
const POINTS: usize = 5;
const POINTS_OF_MANY: usize = 3;
const FEW_ITEMS: usize = 8;

/// A turn that changed files and came to its end.
struct Change<'a> {
    time: Timestamp,
    report: Report,
    files: Vec<&'a str>,
}

/// The items of `What was done`, and those of `Other commits`, which has the commits that nothing more is known of.
pub(super) fn items(work: &BranchWork, writer: Writer) -> (Vec<Item>, Vec<Item>) {
    let mut dated = Vec::new();
    // What is said of each commit.
    let mut details = Vec::from_iter(work.commits.iter().map(|commit| body(work, commit, writer)));
    for (at, task) in work.tasks.iter().enumerate() {
        let briefed = briefed(task);
        if let Some((prose, time)) = task.view.brief_status.as_ref().zip(briefed) {
            dated.extend(report_item(task, Report::of(&prose.text), time, BRIEF_CHARS, writer).map(|it| (time, it)));
        }
        if let Some(page) = task.view.imported.as_ref().filter(|_| !task.imported_files().is_empty()) {
            dated.push((page.time, Item::new(format!("Edited {}.", writer.files(&task.imported_files())))));
        }
        let mut changes = changes(task);
        changes.retain(|change| Some(change.time) > briefed && !went_into_reverted(work, change));
        let commits = Vec::from_iter(changes.iter().map(|change| commit_of(work, at, change)));
        for (change, &commit) in changes.into_iter().zip(&commits) {
            let item = report_item(task, change.report, change.time, LEAD_CHARS, writer);
            let is_alone = commits.iter().filter(|other| **other == commit).count() == 1;
            match commit {
                Some(commit) if !details[commit].is_empty() => {}
                Some(commit) if is_alone => {
                    details[commit].extend(item.into_iter().flat_map(|item| under(&work.commits[commit], item)));
                }
                _ => {
                    let is_untold = commit.is_none() && !change.files.is_empty();
                    let by_files = || is_untold.then(|| Item::new(format!("Edited {}.", writer.files(&change.files))));
                    dated.extend(item.or_else(by_files).map(|item| (change.time, item)));
                }
            }
        }
    }
    let earlier = (work.earlier_commits > 0).then(|| format!("… {}", counted(work.earlier_commits, "earlier commit")));
    let mut others = Vec::from_iter(earlier.map(Item::new));
    for (commit, details) in work.commits.iter().zip(details) {
        let item = Item { text: writer.line(&commit.title, TITLE_CHARS), details };
        if item.details.is_empty() { others.push(item) } else { dated.push((commit.time, item)) }
    }
    dated.sort_by_key(|(time, _)| *time);
    let points = if dated.len() > FEW_ITEMS { POINTS_OF_MANY } else { POINTS };
    for (_, item) in &mut dated {
        item.details.truncate(points);
    }
    let done = Vec::from_iter(dated.into_iter().map(|(_, item)| item));
    if done.is_empty() { (others, Vec::new()) } else { (done, others) }
}

/// An item as the points under a commit's title. Its lead goes if that is about something else, and there is more.
fn under(commit: &BranchCommit, item: Item) -> Vec<String> {
    let adds = item.details.is_empty() || shared_topics(&commit.title, &item.text) > 0;
    adds.then_some(item.text).into_iter().chain(item.details).collect()
}

/// Which of the branch's commits a change went into. That is the first of the next turn that made any, if it is known.
fn commit_of(work: &BranchWork, task: usize, change: &Change) -> Option<usize> {
    let at = work.commits.iter().position(|commit| commit.task == Some(task) && commit.time >= change.time)?;
    let requests = work.tasks[task].view.work.requests.iter().filter(|request| request.kind.starts_turn());
    let between = Vec::from_iter(requests.filter(|it| (change.time..=work.commits[at].time).contains(&it.time)));
    between.iter().rev().skip(1).all(|request| !request.committed).then_some(at)
}

/// Whether the first commit after a change was reverted.
fn went_into_reverted(work: &BranchWork, change: &Change) -> bool {
    work.commits.iter().find(|it| it.time >= change.time).is_some_and(|commit| commit.is_reverted(&work.commits))
}

/// What a commit's message explains, unless a later brief speaks for it.
fn body(work: &BranchWork, commit: &BranchCommit, writer: Writer) -> Vec<String> {
    let is_briefed = commit.task.is_some_and(|at| Some(commit.time) <= briefed(&work.tasks[at]));
    let line = writer.line(&opening(&explanation_in(&commit.body), BODY_CHARS), BODY_CHARS);
    Vec::from_iter(Some(line).filter(|line| !line.is_empty() && !is_briefed && !commit.is_reverted(&work.commits)))
}

/// When the brief was written that says how far a task has got.
fn briefed(task: &TaskWork) -> Option<Timestamp> {
    task.view.brief_status.as_ref()?;
    let has_status = |change: &TaskChange| matches!(change, TaskChange::Brief(it) if !it.brief.status.is_empty());
    task.task
        .facts
        .iter()
        .rfind(|fact| has_status(&fact.change))
        .map(|fact| fact.time)
        .filter(|time| *time <= task.until)
}

/// The turns of a task whose changes still stand, as far as the record shows.
fn changes<'a>(task: &'a TaskWork) -> Vec<Change<'a>> {
    let work = &task.view.work;
    let is_undone = |reply: &str| work.undone.iter().any(|undone| tells_of(reply, undone));
    let is_account_of = |request: &Request, turn, began| request.turn == Some(turn) && request.time == began;
    let picks = picks(task);
    // The request asked for nothing but a choice that the user went back on.
    let is_replaced = |request: &Request| {
        let is_its = |pick: &&Pick| pick.is_superseded && std::ptr::eq(pick.request, request);
        picks.iter().filter(is_its).count() >= wishes_in(&request.typed()).len().max(1)
    };
    let mut changes = Vec::new();
    for request in &work.requests {
        let (Some(outcome), files) = (&request.reply, task.standing(&request.files)) else { continue };
        if files.is_empty() || request.unfinished || is_undone(outcome) || is_replaced(request) {
            continue;
        }
        let account = task.accounts.iter().find(|account| is_account_of(request, account.turn, account.began));
        let reply = account.map_or(outcome, |account| &account.reply);
        if !falls_short(reply) {
            let mut report = if account.is_some() { Report::of(reply) } else { Report::of_outcome(outcome) };
            report.drop_answers_to_asides(&request.typed());
            changes.push(Change { time: request.time, report, files });
        }
    }
    // A turn that began with a handoff or a plan has no request.
    for account in &task.accounts {
        let is_asked =
            work.requests.iter().any(|it| is_account_of(it, account.turn, account.began) && !it.files.is_empty());
        if !is_asked && !falls_short(&account.reply) && !is_undone(&account.reply) {
            changes.push(Change { time: account.began, report: Report::of(&account.reply), files: Vec::new() });
        }
    }
    changes.retain(|change| change.time <= task.until);
    changes
}

/// Whether a reply is the one that told of undone work, or of undoing it.
fn tells_of(reply: &str, undone: &Undone) -> bool {
    let reply = key(reply);
    [&undone.work, &undone.remark]
        .into_iter()
        .map(|words| key(words))
        .any(|words| !words.is_empty() && reply.starts_with(&words))
}

/// What a report says that the user has not deleted, and that is not under `Open`.
fn report_item(task: &TaskWork, report: Report, time: Timestamp, max: usize, writer: Writer) -> Option<Item> {
    let admitted = admission(task).map(|sentence| key(&sentence));
    let kept = |sentences: Vec<String>| {
        let kept = sentences.into_iter().map(|sentence| task.kept(&sentence, time));
        Vec::from_iter(kept.filter(|sentence| !sentence.is_empty() && Some(key(sentence)) != admitted))
    };
    let (mut lead, mut points) = (kept(report.lead), kept(report.points));
    // These have sections of their own.
    for sentences in [&mut lead, &mut points] {
        let all = sentences.join(" ");
        let choices = sentences.iter().flat_map(|sentence| choices_in(sentence));
        let reasons = choices.filter_map(|choice| reason_after(&choice, &all));
        let others = Vec::from_iter(reasons.chain(dead_ends_in(&all)));
        sentences.retain(|sentence| {
            let is_told = others.iter().any(|other| other.contains(sentence.as_str()));
            !is_told && choices_in(sentence).is_empty() && dead_ends_in(sentence).is_empty()
        });
    }
    let text = match lead.is_empty() {
        true if points.is_empty() => return None,
        true => points.remove(0),
        false => opening(&lead, max),
    };
    let details = points.iter().map(|point| writer.line(point, POINT_CHARS)).collect();
    Some(Item { text: writer.line(&text, max + 100), details })
}
