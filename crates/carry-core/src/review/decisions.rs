//! The sections `Decisions` and `Dead ends`.

use std::collections::HashSet;

use super::goals::opening;
use super::page::{Item, Writer};
use super::picks::picks;
use super::work::{BranchWork, TaskWork};
use crate::digest::Undone;
use crate::handoff::{ITEM_CHARS, ListItem, Sources, tells_of_a_failed_run};
use crate::language::{Report, shared_topics, wishes_in, withdraws_last_message, without_advice};
use crate::model::{DecisionKind, Origin};
use crate::text::key;

const QUOTE_CHARS: usize = 240;
/// A shorter remark, such as "I put it back.", does not say what was undone.
const TELLING_CHARS: usize = 60;

/// The decisions that were made on the branch and still stand, oldest first.
pub(super) fn decisions(sources: &Sources, work: &BranchWork, writer: Writer) -> Vec<Item> {
    let (log, visibility) = (sources.index.log(), sources.index.lineage.visibility(&work.branch));
    let (mut items, mut wordings) = (Vec::new(), HashSet::new());
    for logged in log.entries().iter().filter(|logged| logged.entry.kind == DecisionKind::Decision) {
        let entry = logged.entry;
        let is_own = work.parts.iter().any(|(part, until)| part == logged.branch && entry.time <= *until);
        if is_own && log.stands(logged, &visibility) && wordings.insert(logged.wording) {
            let verb = if entry.origin == Origin::Assistant { "from work" } else { "decided" };
            let credit = writer.credit(verb, entry.teammate.as_ref());
            let reason = work.tasks.iter().find_map(|task| task.reason_for(&entry.text)).unwrap_or_default();
            let line = format!("{} {reason}", without_advice(&entry.line()));
            items.push((entry.time, Item::new(writer.line(line.trim_end(), ITEM_CHARS) + &credit)));
        }
    }
    // The log may have a pick too. It is then listed above, taken back, or a rule of all work.
    let is_logged = |sentence: &str| {
        let mut twins = log.entries().iter().filter(|logged| key(&logged.entry.text).ends_with(&key(sentence)));
        twins.any(|it| it.entry.kind != DecisionKind::Rule || it.entry.scope.lasts() || !log.stands(it, &visibility))
    };
    for task in &work.tasks {
        for pick in picks(task).into_iter().filter(|pick| !pick.is_superseded && !is_logged(&pick.sentence)) {
            let line = format!("{} {}", pick.sentence, pick.reason.unwrap_or_default());
            let line = writer.line(&task.kept(line.trim_end(), pick.request.time), ITEM_CHARS);
            let credit = writer.credit("decided", pick.request.teammate.as_ref());
            items.extend((!line.is_empty()).then(|| (pick.request.time, Item::new(line + &credit))));
        }
    }
    items.sort_by_key(|(time, _)| *time);
    items.into_iter().map(|(_, item)| item).collect()
}

/// What was undone, and what notes, replies and briefs say was tried in vain.
pub(super) fn dead_ends(work: &BranchWork, writer: Writer) -> Vec<Item> {
    let mut items = Vec::new();
    for task in &work.tasks {
        let view = &task.view;
        let (deleted, listed): (Vec<_>, Vec<_>) = view.gotchas.iter().partition(|item| view.is_dismissed(item));
        // The handoff has its own words for undone work, around the same quotations.
        let is_about = |item: &ListItem, undone: &Undone| {
            let quotes = [&undone.work, &undone.objection, &undone.remark];
            let starts = quotes.map(|words| key(words).chars().take(60).collect::<String>());
            is_of_undone_work(item) && starts.iter().all(|start| key(&item.text).contains(start))
        };
        for undone in view.work.undone.iter().filter(|undone| !undone.is_due && undone.time <= task.until) {
            // A message that was sent by mistake led to no attempt at the task.
            if !withdraws_last_message(&undone.objection) && !deleted.iter().any(|item| is_about(item, undone)) {
                items.extend(undone_item(task, undone, writer));
            }
        }
        let told = listed.into_iter().filter(|item| !is_of_undone_work(item) && !tells_of_a_failed_run(&item.text));
        items.extend(told.map(|item| Item::new(writer.line(&task.kept(&item.text, view.last_work), ITEM_CHARS))));
    }
    items
}

fn is_of_undone_work(item: &ListItem) -> bool {
    let is_worded_so = ["Undone.", "Undone in ", "To be undone"].iter().any(|start| item.text.starts_with(start));
    item.origin.is_none() && item.tag.is_some() && is_worded_so
}

/// It quotes and sums nothing up, since only a part of the work may have been undone.
fn undone_item(task: &TaskWork, undone: &Undone, writer: Writer) -> Option<Item> {
    let told = |words: &str| {
        let Report { lead, points } = Report::of_outcome(words);
        opening(&[lead, points].concat(), QUOTE_CHARS)
    };
    let asked = |words: &str| opening(&wishes_in(words), QUOTE_CHARS);
    let what = Some(told(&undone.work)).filter(|work| !work.is_empty()).unwrap_or_else(|| asked(&undone.request));
    let (against, then) = (asked(&undone.objection), told(&undone.remark));
    // The reply that came with the work may be about something else. It goes where the other words say enough.
    let is_astray = then.len() >= TELLING_CHARS && shared_topics(&what, &format!("{against} {then}")) == 0;
    let quotes = [("The work", if is_astray { String::new() } else { what }), ("Against it", against), ("Then", then)];
    let quotes = quotes.into_iter().map(|(label, words)| (label, task.kept(&words, undone.time)));
    let quotes = quotes.filter(|(_, words)| !words.is_empty());
    let quotes =
        Vec::from_iter(quotes.map(|(label, words)| format!("{label}: “{}”", writer.line(&words, QUOTE_CHARS))));
    let files = Vec::from_iter(undone.files.iter().map(String::as_str).filter(|path| path.starts_with("./")));
    let place = if files.is_empty() { String::new() } else { format!(" in {}", writer.files(&files)) };
    let credit = writer.credit("asked", undone.teammate.as_ref());
    // That a file was put back says nothing without the words around it.
    (!quotes.is_empty()).then(|| Item::new(format!("Undone{place}{credit}. {}", quotes.join(" "))))
}
