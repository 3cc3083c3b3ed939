//! The sections that list what was decided and what is open: `Key decisions`, `Pending`, `Open questions`, `Gotchas`.

use std::collections::HashMap;

use super::Heading;
use super::formatter::Formatter;
use super::layout::{Item, Page};
use super::rank::Rank;
use crate::digest::Failure;
use crate::handoff::view::{ListItem, LogItem, View};
use crate::language::Worth;
use crate::model::{CallKind, Outcome};
use crate::text::length;

/// No list item is longer.
pub(crate) const ITEM_CHARS: usize = 700;
/// Of a list of open items or decisions, this many have the higher rank.
const MAIN_ITEMS: usize = 6;
/// What a bullet, a line break and the marks around a tag add to an entry.
const MARKUP: usize = "- \n _()_".len();

/// Tags as Markdown. Many entries have the same, and each is redacted once.
pub(super) struct Tags<'a> {
    formatter: &'a Formatter<'a>,
    written: HashMap<String, String>,
}

impl<'a> Tags<'a> {
    pub(super) fn new(formatter: &'a Formatter<'a>) -> Self {
        Self { formatter, written: HashMap::new() }
    }

    pub(super) fn of(&mut self, tag: String) -> &str {
        self.written.entry(tag).or_insert_with_key(|tag| self.formatter.tag(tag))
    }
}

pub(super) fn open_items(page: &mut Page, view: &View, budget: usize, formatter: &Formatter) {
    decisions(page, view, budget, formatter);
    notes(page, Heading::Pending, "- [ ] ", &view.not_imported(&view.pending), formatter);
    notes(page, Heading::Questions, "- ", &view.not_imported(&view.questions), formatter);
    for (at, failed) in view.work.failures.iter().enumerate() {
        let rank = if view.work.failures.len() - at <= 3 { Rank::OpenItem } else { Rank::OtherOpenItem };
        page.add(Heading::Gotchas, Item::entry(at).form(rank, failure(failed, formatter)));
    }
    notes(page, Heading::Gotchas, "- ", &view.not_imported(&view.gotchas), formatter);
}

/// About how much room an entry takes with its tag. It is not redacted for this, since that seldom changes stored text.
fn size(entry: &LogItem) -> usize {
    length(&entry.text) + length(&entry.tag(None)) + MARKUP
}

/// Lists the decisions in their order. Those of earlier tasks get a fifth of the budget at most, the weightiest and then
/// the newest first.
fn decisions(page: &mut Page, view: &View, budget: usize, formatter: &Formatter) {
    let (heading, entries) = (Heading::Decisions, &view.decisions);
    let mut room = budget / 5;
    let mut by_value: Vec<usize> = (0..entries.len()).filter(|&at| !view.has_imported_line(&entries[at])).collect();
    by_value.sort_by_key(|&at| entries[at].weight);
    let mut items = Vec::new();
    let mut offered = 0;
    let mut tags = Tags::new(formatter);
    for (urgency, &at) in by_value.iter().enumerate().rev() {
        let entry = &entries[at];
        // A project can have thousands of entries, and most need not be redacted to show that they do not fit.
        let is_crowded_out = match entry.of_this_task {
            true => offered > budget,
            false => length(&entry.text) > room || size(entry) > room,
        };
        if is_crowded_out {
            page.leave_out(heading, 1);
            continue;
        }
        offered += if entry.of_this_task { length(&entry.text) } else { 0 };
        let line = format!("- {}", formatter.line(&entry.text, ITEM_CHARS));
        let whole = line.clone() + tags.of(entry.tag(None));
        if !entry.of_this_task {
            let Some(left) = room.checked_sub(length(&whole) + 1) else {
                page.leave_out(heading, 1);
                continue;
            };
            room = left;
        }
        let rank = match entry.of_this_task {
            false => Rank::EarlierDecision,
            true if items.len() >= MAIN_ITEMS && Worth::of(&entry.text) < Worth::Directive => Rank::OtherDecision,
            true => Rank::Decision,
        };
        let brief = if entry.is_users() { line } else { whole.clone() };
        items.push((at, Item::entry(urgency).form(rank, brief).form(rank.max(Rank::Tag), whole)));
    }
    items.sort_by_key(|(at, _)| *at);
    for (_, item) in items {
        page.add(heading, item);
    }
}

pub(super) fn note(bullet: &str, note: &ListItem, formatter: &Formatter) -> String {
    format!(
        "{bullet}{}{}",
        formatter.line(&note.text, ITEM_CHARS),
        note.tag.as_ref().map(|tag| formatter.tag(tag)).unwrap_or_default()
    )
}

fn notes(page: &mut Page, heading: Heading, bullet: &str, notes: &[&ListItem], formatter: &Formatter) {
    for (at, item) in notes.iter().enumerate() {
        let rank = if at < MAIN_ITEMS { Rank::OpenItem } else { Rank::OtherOpenItem };
        page.add(heading, Item::entry(notes.len() - at).form(rank, note(bullet, item, formatter)));
    }
}

pub(super) fn failure(failure: &Failure, formatter: &Formatter) -> String {
    let what = match (failure.kind, failure.subject.is_empty()) {
        (CallKind::Shell, _) => formatter.code(&failure.subject),
        (CallKind::Edit, false) => format!("An edit of {}", formatter.code(&failure.subject)),
        (CallKind::Edit, true) => "An edit".to_owned(),
        (_, false) => format!("{} {}", formatter.line(&failure.tool, 60), formatter.code(&failure.subject)),
        (_, true) => formatter.line(&failure.tool, 60),
    };
    let verdict = match failure.outcome {
        Outcome::Rejected => return format!("- {what} was refused and did not run"),
        Outcome::Failed(Some(code)) if failure.kind == CallKind::Shell => format!("failed when last run (exit {code})"),
        _ if failure.kind == CallKind::Shell => "failed when last run".to_owned(),
        _ => "failed".to_owned(),
    };
    let error = if failure.error.is_empty() { String::new() } else { format!(": {}", formatter.code(&failure.error)) };
    let since = if failure.edited_since && failure.kind == CallKind::Shell {
        formatter.tag("files were edited since")
    } else {
        String::new()
    };
    format!("- {what} {verdict}{error}{since}")
}
