//! The sections that list what holds and what is open: `Rules`, `Key decisions`, `Pending`, `Open questions`, `Gotchas`.

use super::layout::{Item, Page};
use super::rank::Rank;
use super::{Heading, Note, Pen, Stated, View};
use crate::digest::{Failure, Worth};
use crate::text::length;
use crate::{CallKind, Outcome};

/// No list item is longer.
pub(crate) const ITEM_CHARS: usize = 700;
/// Of a list of open items or decisions, this many have the higher rank.
const MAIN_ITEMS: usize = 6;

pub(super) fn rules(page: &mut Page, view: &View, budget: usize, pen: &Pen) {
    stated(page, Heading::Rules, &view.rules, [Rank::Rule, Rank::EarlierRule], budget / 5, pen);
}

pub(super) fn open_items(page: &mut Page, view: &View, budget: usize, pen: &Pen) {
    // Rules and decisions of earlier tasks share a fifth of the budget, and rules come first.
    let earlier_rules = view.rules.iter().filter(|rule| !rule.of_this_task);
    let room = (budget / 5).saturating_sub(earlier_rules.map(|rule| length(&tagged(rule, pen)) + 1).sum());
    stated(page, Heading::Decisions, &view.decisions, [Rank::Decision, Rank::EarlierDecision], room, pen);

    notes(page, Heading::Pending, "- [ ] ", &view.pending, pen);
    notes(page, Heading::Questions, "- ", &view.questions, pen);
    for (at, failed) in view.thread.failures.iter().enumerate() {
        let rank = if view.thread.failures.len() - at <= 3 { Rank::OpenItem } else { Rank::OtherOpenItem };
        page.add(Heading::Gotchas, Item::entry(at).form(rank, failure(failed, pen)));
    }
    notes(page, Heading::Gotchas, "- ", &view.gotchas, pen);
}

fn tagged(entry: &Stated, pen: &Pen) -> String {
    format!("- {}{}", pen.line(&entry.text, ITEM_CHARS), pen.tag(&entry.tag))
}

/// Lists entries in their order. Those of earlier tasks get `room` at most, the weightiest and then the newest first.
fn stated(page: &mut Page, heading: Heading, entries: &[Stated], ranks: [Rank; 2], mut room: usize, pen: &Pen) {
    let mut by_value: Vec<usize> = (0..entries.len()).collect();
    by_value.sort_by_key(|&at| entries[at].weight);
    let mut items = Vec::new();
    for (urgency, &at) in by_value.iter().enumerate().rev() {
        let entry = &entries[at];
        let whole = tagged(entry, pen);
        if !entry.of_this_task {
            let Some(left) = room.checked_sub(length(&whole) + 1) else {
                page.leave_out(heading, 1);
                continue;
            };
            room = left;
        }
        let rank = match ranks[usize::from(!entry.of_this_task)] {
            Rank::Decision if items.len() >= MAIN_ITEMS && Worth::of(&entry.text) < Worth::Directive => {
                Rank::OtherDecision
            }
            rank => rank,
        };
        let brief = if entry.by_user { format!("- {}", pen.line(&entry.text, ITEM_CHARS)) } else { whole.clone() };
        items.push((at, Item::entry(urgency).form(rank, brief).form(rank.max(Rank::Tag), whole)));
    }
    items.sort_by_key(|(at, _)| *at);
    items.into_iter().for_each(|(_, item)| page.add(heading, item));
}

pub(super) fn note(bullet: &str, note: &Note, pen: &Pen) -> String {
    format!(
        "{bullet}{}{}",
        pen.line(&note.text, ITEM_CHARS),
        note.tag.as_ref().map(|tag| pen.tag(tag)).unwrap_or_default()
    )
}

fn notes(page: &mut Page, heading: Heading, bullet: &str, notes: &[Note], pen: &Pen) {
    for (at, item) in notes.iter().enumerate() {
        let rank = if at < MAIN_ITEMS { Rank::OpenItem } else { Rank::OtherOpenItem };
        page.add(heading, Item::entry(notes.len() - at).form(rank, note(bullet, item, pen)));
    }
}

pub(super) fn failure(failure: &Failure, pen: &Pen) -> String {
    let what = match (failure.kind, failure.subject.is_empty()) {
        (CallKind::Shell, _) => pen.code(&failure.subject),
        (CallKind::Edit, false) => format!("An edit of {}", pen.code(&failure.subject)),
        (CallKind::Edit, true) => "An edit".to_owned(),
        (_, false) => format!("{} {}", pen.line(&failure.tool, 60), pen.code(&failure.subject)),
        (_, true) => pen.line(&failure.tool, 60),
    };
    let verdict = match failure.outcome {
        Outcome::Rejected => return format!("- {what} was refused and did not run"),
        Outcome::Failed(Some(code)) if failure.kind == CallKind::Shell => format!("failed when last run (exit {code})"),
        _ if failure.kind == CallKind::Shell => "failed when last run".to_owned(),
        _ => "failed".to_owned(),
    };
    let error = if failure.error.is_empty() { String::new() } else { format!(": {}", pen.code(&failure.error)) };
    let since = if failure.edited_since && failure.kind == CallKind::Shell {
        pen.tag("files were edited since")
    } else {
        String::new()
    };
    format!("- {what} {verdict}{error}{since}")
}
