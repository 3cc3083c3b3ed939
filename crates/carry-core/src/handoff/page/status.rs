//! The sections that say what was found and done: `Status` and `Commits and pull requests`.

use super::Heading;
use super::formatter::Formatter;
use super::layout::{Item, Page};
use super::rank::Rank;
use super::situation::prose_item;
use crate::digest::{Commit, Progress};
use crate::handoff::view::View;
use crate::language::cause_in;
use crate::model::Outcome;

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
    last_check(page, view, formatter);
    for (at, commit) in view.work.commits.iter().enumerate() {
        page.add(Heading::Commits, commit_item(commit, at, view.work.commits.len() - at, formatter));
    }
}

fn write_replies(page: &mut Page, view: &View, replies: &[String], formatter: &Formatter) {
    let mut add = |label: &str, text: &str, sizes: &[(Rank, usize)]| {
        let form = |item: Item, &(rank, max)| item.form(rank, format!("{label}{}", excerpt(text, max, formatter)));
        page.add(Heading::Status, sizes.iter().fold(Item::default(), form));
    };
    let (last, before) = replies.split_last().map_or(("", &[][..]), |(last, before)| (last.as_str(), before));
    let label = match view.progress {
        _ if last.is_empty() => "",
        Progress::Unanswered => "The reply before the unanswered request:\n",
        Progress::Unfinished | Progress::Answered => "",
    };
    let whole = (Rank::StatusWhole, 4_000);
    add(label, last, &[(Rank::StatusGist, 200), (Rank::StatusBrief, 600), (Rank::StatusLong, 1_500), whole]);

    let is_short = last.len() < 600;
    let earlier = match is_short {
        true => [(Rank::Finding, 600), (Rank::GoalLong, 1_500), (Rank::Activity, 4_000)],
        false => [(Rank::Outcome, 600), (Rank::Activity, 1_500), (Rank::Paste, 4_000)],
    };
    let (own, of_before) = view.findings.split_at(view.findings.len() - view.findings_before);
    for finding in own {
        add("Earlier in that turn:\n", finding, &earlier);
    }
    for reply in before {
        add("The reply to the request before:\n", reply, &earlier);
    }
    for finding in of_before {
        add("Earlier in that turn:\n", finding, &earlier);
    }
    if let Some(recap) = &view.recap {
        let rank =
            if view.progress == Progress::Answered && recap.len() > 600 { Rank::Activity } else { Rank::Finding };
        add("The client's recap:\n", recap, &[(rank, 600), (rank.max(Rank::GoalLong), 2_000)]);
    }
}

/// A reply as a quotation of about `max` characters. If the cut takes the cause that it names, that is put back.
fn excerpt(reply: &str, max: usize, formatter: &Formatter) -> String {
    let quoted = formatter.quote(reply, max);
    let cause = (max >= 600 && reply.len() > max).then(|| cause_in(reply)).flatten();
    match cause.map(|cause| formatter.line(&cause, 320)) {
        Some(cause) if !quoted.contains(&cause) => quoted.replacen("[…]", &format!("[…] {cause} […]"), 1),
        _ => quoted,
    }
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
