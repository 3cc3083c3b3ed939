//! The sections that come from records alone: `Files changed`, `Tool activity`, `Repository state`, `Session notes`.

use super::formatter::Formatter;
use super::layout::{Item, Page};
use super::rank::Rank;
use super::{Heading, lists};
use crate::digest::{ChangedFile, Files, Progress, SessionFacts};
use crate::handoff::view::{RepositoryView, View};
use crate::model::{ChangeKind, Outcome, short_id};
use crate::plugin::RepositoryState;
use crate::text::counted;

/// How many files have each of the first two ranks, and how many are offered at all.
const FILES: [usize; 3] = [12, 40, 150];

/// This many of the last calls say where an unfinished turn stopped.
const LAST_CALLS: usize = 3;

pub(super) fn write(page: &mut Page, view: &View, formatter: &Formatter) {
    files(page, &view.work.files, formatter);
    activity(page, view, formatter);
    repository(page, view, formatter);
    notes(page, view, formatter);
}

/// The last edited and the most edited files by turns, and those outside the project last.
fn by_value(files: &Files) -> Vec<&ChangedFile> {
    let mut most_edited: Vec<usize> = (0..files.0.len()).rev().collect();
    most_edited.sort_by_key(|&at| std::cmp::Reverse(files.0[at].edits));
    let mut ranked: Vec<_> = most_edited
        .into_iter()
        .enumerate()
        .map(|(place, at)| (place.min(files.0.len() - 1 - at), &files.0[at]))
        .collect();
    ranked.sort_by_key(|(place, file)| (!file.path.starts_with("./"), *place));
    ranked.into_iter().map(|(_, file)| file).collect()
}

fn changed_file(file: &ChangedFile, formatter: &Formatter) -> String {
    match file.kind {
        ChangeKind::Deleted if file.unconfirmed => formatter.code(&file.path) + " (deletion unconfirmed)",
        _ if file.unconfirmed => formatter.code(&file.path) + " (edit unconfirmed)",
        kind => change(&file.path, kind, formatter),
    }
}

fn change(path: &str, kind: ChangeKind, formatter: &Formatter) -> String {
    let how = match kind {
        ChangeKind::Created => " (new)",
        ChangeKind::Deleted => " (deleted)",
        ChangeKind::Modified => "",
    };
    formatter.code(path) + how
}

fn files(page: &mut Page, files: &Files, formatter: &Formatter) {
    let mut ranked: Vec<_> = by_value(files).into_iter().take(FILES[2]).enumerate().collect();
    page.leave_out(Heading::Files, files.0.len() - ranked.len());
    ranked.sort_by_key(|(_, file)| (!file.path.starts_with("./"), &file.path));
    for (place, file) in ranked {
        let rank = match place {
            _ if !file.path.starts_with("./") && place >= 3 => Rank::LastFile,
            _ if place < FILES[0] => Rank::MainFile,
            _ if place < FILES[1] => Rank::OtherFile,
            _ => Rank::LastFile,
        };
        page.add(
            Heading::Files,
            Item::entry(FILES[2] - place).form(rank, format!("- {}", changed_file(file, formatter))),
        );
    }
}

/// `label: a, b, and 3 more`, with at most `max` of `total` items named.
fn in_a_line(label: &str, items: impl Iterator<Item = String>, total: usize, max: usize) -> String {
    let named: Vec<String> = items.take(max).collect();
    match total - named.len() {
        _ if named.is_empty() => String::new(),
        0 => format!("- {label} {}", named.join(", ")),
        more => format!("- {label} {}, and {more} more", named.join(", ")),
    }
}

pub(super) fn files_in_a_line(files: &Files, formatter: &Formatter) -> Item {
    let ranked = by_value(files);
    let form =
        |max| in_a_line("Changed there:", ranked.iter().map(|file| changed_file(file, formatter)), ranked.len(), max);
    Item::default().form(Rank::MainFile, form(FILES[0] / 2)).form(Rank::LastFile, form(FILES[1]))
}

fn activity(page: &mut Page, view: &View, formatter: &Formatter) {
    let activity = &view.activity;
    let counts = activity.counts.iter().map(|(tool, calls)| format!("{} ×{calls}", formatter.line(tool, 60)));
    page.add(
        Heading::Activity,
        Item::default().form(Rank::Activity, in_a_line("Calls:", counts, activity.counts.len(), 5)),
    );
    // A check is under `Status` or `Gotchas`. The other calls matter only while their turn is open, or if the user ran
    // them.
    let is_told = |subject: &String| {
        view.work.failures.iter().any(|failure| failure.subject == *subject)
            || activity
                .last_check
                .as_ref()
                .is_some_and(|check| check.command == *subject && check.outcome == Outcome::Succeeded)
    };
    let count = activity.samples.len();
    for (at, sample) in activity.samples.iter().enumerate().filter(|(_, sample)| !is_told(&sample.subject)) {
        let is_under_way = view.progress == Progress::Unfinished && count - at <= LAST_CALLS;
        if !is_under_way && !sample.by_user {
            continue;
        }
        let tool = if sample.tool == "Shell" { String::new() } else { formatter.line(&sample.tool, 60) + " " };
        let how = if view.teammates.is_empty() { "run by the user" } else { "run by hand" };
        let by = if sample.by_user { formatter.tag(how) } else { String::new() };
        let is_cut = is_under_way && at + 1 == count;
        let outcome = if sample.outcome == Outcome::Unknown && !is_cut {
            String::new()
        } else {
            format!(" → {}", sample.outcome)
        };
        let text = format!("- {tool}{}{outcome}{by}", formatter.code(&sample.subject));
        page.add(
            Heading::Activity,
            Item::entry(at).form(if is_under_way { Rank::Commit } else { Rank::Outcome }, text),
        );
    }
}

pub(super) fn repository(page: &mut Page, view: &View, formatter: &Formatter) {
    let (state, unlisted, as_of, unseen) = match &view.repository {
        None => return,
        Some(RepositoryView::Unreadable(why)) => {
            let text =
                format!("- Git could not be read, so nothing here is checked against it: {}", formatter.line(why, 200));
            return page.add_line(Heading::Repository, Rank::Warning, text);
        }
        Some(RepositoryView::Read { state, unlisted, as_of, unseen }) => (state, unlisted, as_of, unseen),
    };
    let when = as_of.map(|time| format!("Not checked out. As of {}: ", time.minute())).unwrap_or_default();
    let position = position(state, view.branch.as_deref().unwrap_or_default(), formatter);
    page.add_line(Heading::Repository, Rank::Branch, format!("- {when}{position}"));
    if let Some(operation) = &state.operation {
        page.add_line(
            Heading::Repository,
            Rank::Warning,
            format!("- **A {} is in progress.**", formatter.line(operation, 20)),
        );
    }
    let paths = |label, paths: &[String], max| {
        in_a_line(label, paths.iter().map(|path| formatter.code(path)), paths.len(), max)
    };
    page.add_line(Heading::Repository, Rank::Warning, paths("Conflicts:", &state.conflicted, 8));

    let total = state.uncommitted.len() + unlisted;
    let uncommitted = |max| {
        in_a_line(
            "Uncommitted:",
            state.uncommitted.iter().map(|file| change(&file.path, file.kind, formatter)),
            total,
            max,
        )
    };
    let count = format!("- Uncommitted: {}", if total == 0 { "nothing".to_owned() } else { counted(total, "file") });
    page.add(
        Heading::Repository,
        Item::default()
            .form(Rank::Branch, count)
            .form(Rank::Uncommitted, uncommitted(8))
            .form(Rank::Commits, uncommitted(40)),
    );

    let earlier = state.commits.get(1..).unwrap_or_default();
    let (label, total) = if state.base.is_some() {
        ("Earlier on this branch:", state.ahead.max(1) - 1)
    } else {
        ("Before that:", earlier.len().min(4))
    };
    let commits = earlier.iter().map(|commit| format!("“{}”", formatter.line(&commit.subject, 80)));
    page.add_line(Heading::Repository, Rank::Commits, in_a_line(label, commits, total, total.min(8)));

    let label = "**Check these:** the session edited them, but git shows no change and no commit since:";
    page.add(
        Heading::Repository,
        Item::default().form(Rank::Warning, paths(label, unseen, 5)).form(Rank::Commits, paths(label, unseen, 30)),
    );
}

fn position(state: &RepositoryState, branch: &str, formatter: &Formatter) -> String {
    let ahead = state
        .base
        .as_ref()
        .map(|base| format!(", {} ahead of {}", counted(state.ahead, "commit"), formatter.code(base)));
    let last = match &state.last_commit {
        Some(commit) => format!(
            "Last commit: {} {}",
            formatter.code(&commit.id.chars().take(7).collect::<String>()),
            formatter.line(&commit.subject, 100)
        ),
        None => "No commits yet".to_owned(),
    };
    format!("On {}{}. {last}", formatter.code(branch), ahead.unwrap_or_default())
}

fn notes(page: &mut Page, view: &View, formatter: &Formatter) {
    if let Some(why) = &view.summarizer_failure {
        page.add_line(Heading::Notes, Rank::Warning, format!("- {}", formatter.line(why, 300)));
    }
    if view.unread_sessions > 0 {
        let sessions = counted(view.unread_sessions, "session");
        let text = format!("- Of {sessions} from the middle of this task, only rules and decisions are on this page.");
        page.add_line(Heading::Notes, Rank::SessionId, text);
    }
    for (at, facts) in view.sessions.iter().enumerate() {
        let id = formatter.raw(short_id(&facts.key.id));
        let name = format!("- {} session {}", formatter.line(&facts.assistant, 30), formatter.code(&id));
        let item = match view.sessions.len() - at {
            1 => {
                let export = formatter.code(&format!("carry export {id}"));
                let brief = format!("{name}. All of it: {export}");
                Item::entry(at)
                    .form(Rank::SessionId, brief)
                    .form(Rank::Note, format!("{name}: {}. All of it: {export}", figures(facts, formatter)))
            }
            2..=4 => Item::entry(at).form(Rank::Note, format!("{name}: {}", figures(facts, formatter))),
            _ => {
                page.leave_out(Heading::Notes, 1);
                continue;
            }
        };
        page.add(Heading::Notes, item);
        page.add_line(Heading::Notes, Rank::SessionId, skipped(facts, formatter));
    }
    for (at, note) in view.not_imported(&view.notes).into_iter().enumerate() {
        let rank = if at < 5 { Rank::OtherOpenItem } else { Rank::Note };
        page.add(Heading::Notes, Item::entry(view.notes.len() - at).form(rank, lists::note("- ", note, formatter)));
    }
    for thought in &view.reasoning {
        page.add_line(Heading::Notes, Rank::Reasoning, format!("- Reasoning: {}", formatter.line(thought, 200)));
    }
}

fn figures(facts: &SessionFacts, formatter: &Formatter) -> String {
    let tokens = facts.usage.map(|usage| match usage.window {
        Some(window) => format!("{} of {window} tokens in context", usage.tokens),
        None => format!("{} tokens in context", usage.tokens),
    });
    let compactions = (facts.compactions > 0).then(|| counted(facts.compactions, "compaction"));
    let model = facts.model.as_ref().map(|model| formatter.line(model, 60));
    [Some(counted(facts.turns, "turn")), model, tokens, compactions]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(", ")
}

fn skipped(facts: &SessionFacts, formatter: &Formatter) -> String {
    let skipped = &facts.skipped;
    let [types, kinds] = [&skipped.unknown, &skipped.set_aside]
        .map(|counts| Vec::from_iter(counts.keys().take(3).map(|name| formatter.code(name))).join(", "));
    let counts = [
        (skipped.set_aside.values().sum(), format!("in the user's role, which may hold their words ({kinds})")),
        (skipped.damaged, "damaged".to_owned()),
        (skipped.oversized, "oversized".to_owned()),
        (skipped.unknown.values().sum(), format!("of unknown type ({types})")),
    ];
    let counts: Vec<String> =
        counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")).collect();
    let total = counts.len();
    in_a_line("Records skipped:", counts.into_iter(), total, total)
}
