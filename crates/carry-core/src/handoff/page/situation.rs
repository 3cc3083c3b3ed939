//! Puts together the sections that say where the conversation stands, so that none repeats another.

use super::formatter::Formatter;
use super::layout::{Item, Page};
use super::quoter::{Quoter, WHOLE};
use super::rank::Rank;
use super::{Heading, goal, next_step, requests, status};
use crate::handoff::view::{Prose, View};

pub(super) fn write(page: &mut Page, view: &View, formatter: &Formatter) {
    let quoter = Quoter::new(view, formatter);
    let imported = view.imported.as_ref();
    let requests = &view.work.requests;
    let has_imported_step = imported.is_some_and(|imported| imported.has_next_step);
    let last = match imported.filter(|_| has_imported_step) {
        Some(imported) => requests.partition_point(|request| request.time < imported.time),
        None => next_step::last_requests(requests, view.progress),
    };
    let answering = view.work.requests[last..].iter().find_map(|request| request.answering.as_deref());
    if !has_imported_step {
        next_step::write(page, view, last, &quoter);
    }
    let replies = next_step::write_context(page, view, answering, formatter);
    let replies = if imported.is_some_and(|imported| imported.has_status) { &[] } else { replies };
    if let Some(prose) = &view.brief_next_step {
        page.add(Heading::NextStep, prose_item(prose, "Suggested", Rank::NextStepLong, formatter));
    }
    goal::write(page, view, last, &quoter);
    status::write(page, view, replies, formatter);
    requests::write(page, view, last, &quoter);
}

/// A part of a brief. Its start has this `rank` while it is current.
pub(super) fn prose_item(prose: &Prose, what: &str, rank: Rank, formatter: &Formatter) -> Item {
    let label = if prose.current { what.to_owned() } else { format!("{what}, before the latest work") };
    let form = |max| format!("{label}{}:\n{}", formatter.tag(&prose.tag), formatter.quote(&prose.text, max));
    let (brief, long) = if prose.current { (rank, Rank::StatusLong) } else { (Rank::OtherOpenItem, Rank::StatusWhole) };
    let item = Item::default().form(brief, form(200)).form(brief.max(Rank::NextStepLong), form(600));
    item.form(long, form(2_000)).form(Rank::StatusWhole, form(WHOLE))
}
