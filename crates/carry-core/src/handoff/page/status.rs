//! The sections that say what was found and done: `Status` and `Commits and pull requests`.

use super::Heading;
use super::formatter::Formatter;
use super::layout::{Item, Page};
use super::rank::Rank;
use super::situation::prose_item;
use crate::digest::{Commit, Progress};
use crate::handoff::view::View;
use crate::language::highlights;
use crate::model::{Outcome, Prompt};
use crate::text::quote;

/// This many of the newest commits are told of before earlier requests are.
const MAIN_COMMITS: usize = 3;

/// `replies` are those of the view's status that stand nowhere else.
pub(super) fn write(page: &mut Page, view: &View, replies: &[String], formatter: &Formatter) {
    let brief = view.brief_status.as_ref();
    if let Some(prose) = brief.filter(|prose| prose.current) {
        page.add(Heading::Status, prose_item(prose, "As noted", Rank::StatusGist, formatter));
        let last = replies.last().map(|reply| format!("The last reply:\n{}", formatter.quote(reply, 1_000)));
        page.add_line(Heading::Status, Rank::StatusWhole, last.unwrap_or_default());
    } else {
        write_replies(page, view, replies, formatter);
        if let Some(prose) = brief {
            page.add(Heading::Status, prose_item(prose, "As noted", Rank::StatusBrief, formatter));
        }
    }
    if let Some(output) = view.unread.as_deref().filter(|output| !output.is_empty()) {
        let text = format!(
            "Nobody has read the result of the last command:\n{}",
            quote(&Prompt::fence(&formatter.raw(output)))
        );
        page.add_line(Heading::Status, Rank::OpenItem, text);
    }
    last_check(page, view, formatter);
    // Where git can be asked, `Repository state` has the better answer.
    if view.repository.is_none() {
        page.add_line(Heading::Status, Rank::OpenItem, edited_since_commit(view, formatter).unwrap_or_default());
    }
    for (at, commit) in view.work.commits.iter().enumerate() {
        page.add(Heading::Commits, commit_item(commit, at, view.work.commits.len() - at, formatter));
    }
}

fn write_replies(page: &mut Page, view: &View, replies: &[String], formatter: &Formatter) {
    let quoted = |label: &str, text: &str, sizes: &[(Rank, usize)]| {
        let text = formatter.raw(text);
        let form = |item: Item, &(rank, max)| item.form(rank, format!("{label}{}", quote(&highlights(&text, max))));
        if text.is_empty() { Item::default() } else { sizes.iter().fold(Item::default(), form) }
    };
    let (last, before) = replies.split_last().map_or(("", &[][..]), |(last, before)| (last.as_str(), before));
    let label = if view.progress == Progress::Unanswered { "The reply before the unanswered request:\n" } else { "" };
    let sizes =
        [(Rank::StatusGist, 200), (Rank::StatusBrief, 600), (Rank::StatusLong, 1_500), (Rank::StatusWhole, 4_000)];
    let mut items = vec![quoted(label, last, &sizes), trail(&view.trail, formatter)];

    // A turn that is not over has summed nothing up, however long its last words are.
    let sizes = match last.len() < 600 || view.progress == Progress::Unfinished {
        true => [(Rank::Finding, 700), (Rank::FindingLong, 1_500), (Rank::Activity, 4_000)],
        false => [(Rank::Outcome, 600), (Rank::Activity, 1_500), (Rank::Paste, 4_000)],
    };
    let (own, of_before) = view.findings.split_at(view.findings.len() - view.findings_before);
    let finding = |text: &String| quoted("Earlier in that turn:\n", text, &sizes);
    items.extend(own.iter().map(finding));
    items.extend(before.iter().map(|reply| quoted("An earlier reply:\n", reply, &sizes)));
    items.extend(of_before.iter().map(finding));
    items.extend(view.report.iter().map(|it| quoted("A recent subagent's report:\n", it, &[(Rank::Commit, 500)])));
    if let Some(recap) = &view.recap {
        let rank =
            if view.progress == Progress::Answered && recap.len() > 600 { Rank::Activity } else { Rank::Finding };
        items.push(quoted("The client's recap:\n", recap, &[(rank, 600), (rank.max(Rank::GoalLong), 2_000)]));
    }
    for item in items {
        page.add(Heading::Status, item);
    }
}

/// The last `steps` of an unfinished turn, a line each.
fn trail(steps: &[String], formatter: &Formatter) -> Item {
    let form = |count: usize, max: usize| {
        let last = steps[steps.len().saturating_sub(count)..].iter().filter(|step| !step.is_empty());
        let lines = String::from_iter(last.map(|step| format!("\n> - {}", formatter.line(step, max))));
        if lines.is_empty() { lines } else { format!("On the way there, in order:{lines}") }
    };
    Item::default().form(Rank::Finding, form(3, 160)).form(Rank::FindingLong, form(steps.len(), 200))
}

fn edited_since_commit(view: &View, formatter: &Formatter) -> Option<String> {
    let committed = view.work.commits.iter().rfind(|commit| commit.pull_request.is_none())?.time;
    let edited =
        view.work.files.0.iter().rev().filter(|file| file.until > Some(committed) && file.path.starts_with("./"));
    let names = Vec::from_iter(edited.clone().take(5).map(|file| formatter.code(&file.path)));
    let more = if edited.count() > names.len() { ", and more" } else { "" };
    (!names.is_empty()).then(|| format!("Edited after the session's last commit: {}{more}.", names.join(", ")))
}

/// Says how the work was last tested. A run that still fails is under `Gotchas`.
fn last_check(page: &mut Page, view: &View, formatter: &Formatter) {
    let Some(check) = &view.activity.last_check else { return };
    let verdict = match check.outcome {
        Outcome::Succeeded => "passed",
        Outcome::Interrupted => "was interrupted",
        _ => return,
    };
    let since = if check.edited_since { " Files were edited after it, and have not been checked." } else { "" };
    let text = format!("The last check, {}, {verdict}.{since}", formatter.code(&check.command));
    page.add_line(Heading::Status, if check.edited_since { Rank::OpenItem } else { Rank::Commit }, text);
}

/// `age` counts from 1 for the newest.
fn commit_item(commit: &Commit, urgency: usize, age: usize, formatter: &Formatter) -> Item {
    let title = formatter.line(&commit.title, 150);
    let title = if title.is_empty() { "(its description)".to_owned() } else { title };
    let line = match commit.pull_request.as_deref() {
        None => format!("- {title}"),
        Some("") => format!("- Pull request: {title}"),
        Some(address) => format!("- Pull request {}: {title}", formatter.code(address)),
    };
    let with_body = |max| match commit.body.is_empty() {
        true => line.clone(),
        false => format!("{line}\n  - {}", formatter.line(&commit.body, max)),
    };
    let is_main = age <= MAIN_COMMITS || commit.pull_request.is_some();
    let item = Item::entry(urgency).form(if is_main { Rank::Commit } else { Rank::Outcome }, line.clone());
    match is_main {
        true => item.form(Rank::Outcome, with_body(300)).form(Rank::Commits, with_body(900)),
        false => item.form(Rank::Commits, with_body(200)),
    }
}
