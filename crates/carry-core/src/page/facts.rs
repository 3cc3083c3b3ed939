//! The sections that come from records alone: `Files changed`, `Tool activity`, `Repository state`, `Session notes`.

use super::layout::{Item, Page};
use super::rank::Rank;
use super::{Heading, Pen, RepositoryView, SessionFacts, View, lists};
use crate::digest::{ChangedFile, Files};
use crate::session::short_id;
use crate::text::counted;
use crate::{ChangeKind, Outcome, RepositoryState};

/// How many files have each of the first two ranks, and how many are offered at all.
const FILES: [usize; 3] = [12, 40, 150];

pub(super) fn write(page: &mut Page, view: &View, pen: &Pen) {
    files(page, &view.thread.files, pen);
    activity(page, view, pen);
    repository(page, view, pen);
    notes(page, view, pen);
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

fn change(path: &str, kind: ChangeKind, pen: &Pen) -> String {
    let how = match kind {
        ChangeKind::Created => " (new)",
        ChangeKind::Deleted => " (deleted)",
        ChangeKind::Modified => "",
    };
    pen.code(path) + how
}

fn files(page: &mut Page, files: &Files, pen: &Pen) {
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
            Item::entry(FILES[2] - place).form(rank, format!("- {}", change(&file.path, file.kind, pen))),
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

pub(super) fn files_in_a_line(files: &Files, pen: &Pen) -> Item {
    let ranked = by_value(files);
    let form = |max| {
        in_a_line("Changed there:", ranked.iter().map(|file| change(&file.path, file.kind, pen)), ranked.len(), max)
    };
    Item::default().form(Rank::MainFile, form(FILES[0] / 2)).form(Rank::LastFile, form(FILES[1]))
}

fn activity(page: &mut Page, view: &View, pen: &Pen) {
    let activity = &view.activity;
    let counts = activity.counts.iter().map(|(tool, calls)| format!("{} ×{calls}", pen.line(tool, 60)));
    page.add(
        Heading::Activity,
        Item::entry(usize::MAX).form(Rank::Activity, in_a_line("Calls:", counts, activity.counts.len(), 8)),
    );
    let is_gotcha = |subject: &String| view.thread.failures.iter().any(|failure| failure.subject == *subject);
    for (at, sample) in activity.samples.iter().enumerate().filter(|(_, sample)| !is_gotcha(&sample.subject)) {
        let tool = if sample.tool == "Shell" { String::new() } else { pen.line(&sample.tool, 60) + " " };
        let by = if sample.by_user { pen.tag("run by the user") } else { String::new() };
        let outcome =
            if sample.outcome == Outcome::Unknown { String::new() } else { format!(" → {}", sample.outcome) };
        let text = format!("- {tool}{}{outcome}{by}", pen.code(&sample.subject));
        page.add(Heading::Activity, Item::entry(at).form(Rank::Activity, text));
    }
}

pub(super) fn repository(page: &mut Page, view: &View, pen: &Pen) {
    let (state, unlisted, as_of, unseen) = match &view.repository {
        None => return,
        Some(RepositoryView::Unreadable(why)) => {
            let text =
                format!("- Git could not be read, so nothing here is checked against it: {}", pen.line(why, 200));
            return page.add_line(Heading::Repository, Rank::Warning, text);
        }
        Some(RepositoryView::Read { state, unlisted, as_of, unseen }) => (state, unlisted, as_of, unseen),
    };
    let when = as_of.map(|time| format!("Not checked out. As of {}: ", time.minute())).unwrap_or_default();
    let position = position(state, view.branch.as_deref().unwrap_or_default(), pen);
    page.add_line(Heading::Repository, Rank::Branch, format!("- {when}{position}"));
    if let Some(operation) = &state.operation {
        page.add_line(
            Heading::Repository,
            Rank::Warning,
            format!("- **A {} is in progress.**", pen.line(operation, 20)),
        );
    }
    let paths =
        |label, paths: &[String], max| in_a_line(label, paths.iter().map(|path| pen.code(path)), paths.len(), max);
    page.add_line(Heading::Repository, Rank::Warning, paths("Conflicts:", &state.conflicted, 8));

    let total = state.uncommitted.len() + unlisted;
    let uncommitted = |max| {
        in_a_line("Uncommitted:", state.uncommitted.iter().map(|file| change(&file.path, file.kind, pen)), total, max)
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
    let commits = earlier.iter().map(|commit| format!("“{}”", pen.line(&commit.subject, 80)));
    page.add_line(Heading::Repository, Rank::Commits, in_a_line(label, commits, total, total.min(8)));

    let label = "**Check these:** the session edited them, but git shows no change and no commit since:";
    page.add(
        Heading::Repository,
        Item::default().form(Rank::Warning, paths(label, unseen, 5)).form(Rank::Commits, paths(label, unseen, 30)),
    );
}

fn position(state: &RepositoryState, branch: &str, pen: &Pen) -> String {
    let ahead =
        state.base.as_ref().map(|base| format!(", {} ahead of {}", counted(state.ahead, "commit"), pen.code(base)));
    let last = match &state.last_commit {
        Some(commit) => format!(
            "Last commit: {} {}",
            pen.code(&commit.id.chars().take(7).collect::<String>()),
            pen.line(&commit.subject, 100)
        ),
        None => "No commits yet".to_owned(),
    };
    format!("On {}{}. {last}", pen.code(branch), ahead.unwrap_or_default())
}

fn notes(page: &mut Page, view: &View, pen: &Pen) {
    if let Some(why) = &view.summarizer_failure {
        page.add_line(Heading::Notes, Rank::Warning, format!("- {}", pen.line(why, 300)));
    }
    for (at, facts) in view.sessions.iter().enumerate() {
        let id = pen.raw(short_id(&facts.key.id));
        let name = format!("- {} session {}", pen.line(&facts.assistant, 30), pen.code(&id));
        let item = match view.sessions.len() - at {
            1 => {
                let export = pen.code(&format!("carry export {id}"));
                let brief = format!("{name}. All of it: {export}");
                Item::entry(at)
                    .form(Rank::SessionId, brief)
                    .form(Rank::Note, format!("{name}: {}. All of it: {export}", figures(facts, pen)))
            }
            2..=4 => Item::entry(at).form(Rank::Note, format!("{name}: {}", figures(facts, pen))),
            _ => {
                page.leave_out(Heading::Notes, 1);
                continue;
            }
        };
        page.add(Heading::Notes, item);
        page.add_line(Heading::Notes, Rank::SessionId, skipped(facts, pen));
    }
    for (at, note) in view.notes.iter().enumerate() {
        let rank = if at < 5 { Rank::OtherOpenItem } else { Rank::Note };
        page.add(Heading::Notes, Item::entry(view.notes.len() - at).form(rank, lists::note("- ", note, pen)));
    }
    for task in &view.other_tasks {
        page.add_line(Heading::Notes, Rank::Note, lists::note("- Another task: ", task, pen));
    }
    for thought in &view.reasoning {
        page.add_line(Heading::Notes, Rank::Reasoning, format!("- Reasoning: {}", pen.line(thought, 200)));
    }
}

fn figures(facts: &SessionFacts, pen: &Pen) -> String {
    let tokens = facts.usage.map(|usage| match usage.window {
        Some(window) => format!("{} of {window} tokens in context", usage.tokens),
        None => format!("{} tokens in context", usage.tokens),
    });
    let compactions = (facts.compactions > 0).then(|| counted(facts.compactions, "compaction"));
    let model = facts.model.as_ref().map(|model| pen.line(model, 60));
    [Some(counted(facts.turns, "turn")), model, tokens, compactions]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(", ")
}

fn skipped(facts: &SessionFacts, pen: &Pen) -> String {
    let skipped = &facts.skipped;
    let types = skipped.unknown.keys().take(3).map(|name| pen.code(name)).collect::<Vec<_>>().join(", ");
    let counts = [
        (skipped.damaged, "damaged".to_owned()),
        (skipped.oversized, "oversized".to_owned()),
        (skipped.unknown.values().sum(), format!("of unknown type ({types})")),
    ];
    let counts: Vec<String> =
        counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")).collect();
    let total = counts.len();
    in_a_line("Records skipped:", counts.into_iter(), total, total)
}
