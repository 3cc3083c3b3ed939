//! Logs the rules and decisions of a page that carry wrote elsewhere.

use std::collections::HashSet;

use super::briefs::warn;
use super::log::{add_entries, add_reversal, reverted_text};
use crate::edits::Warning;
use crate::handoff::{Heading, ITEM_CHARS, SavedPage};
use crate::model::{Origin, TaskRef};
use crate::project::Context;
use crate::record::{Entry, Index, Logged};
use crate::store::Draft;
use crate::text::{clip, key};

const HEADINGS: [Heading; 2] = [Heading::Rules, Heading::Decisions];
/// No more rules than this are logged from one page, and as many decisions.
const ENTRIES: usize = 1_000;
/// A page shows this much of a rule.
const ENTRY_CHARS: usize = 2 * ITEM_CHARS;

fn entries(context: &Context, place: &TaskRef, page: &SavedPage, heading: Heading) -> Vec<Entry> {
    let all = page.blocks(heading).iter().map(|block| page.entry(heading, block, context.now, place));
    all.filter(|entry| !key(&entry.text).is_empty()).collect()
}

/// Logs what `page` lists, except what the user has taken out of this task. If the page `is_own`, anything that the log
/// has ever had is left as it is.
pub(super) fn log_entries(context: &Context, draft: &mut Draft, place: &TaskRef, page: &SavedPage, is_own: bool) {
    let index = Index::new(draft.record());
    let (log, visibility) = (index.log(), index.lineage.visibility(&place.branch));
    let reversals = index.record.entries.iter().filter(|entry| entry.origin != Origin::Imported);
    let reverted = HashSet::<_>::from_iter(reversals.filter_map(|entry| entry.reverts.as_ref()));
    let lines = Vec::from_iter(log.entries().iter().filter(|_| is_own).map(|logged| key(&logged.entry.line())));
    let is_settled = |entry: &Entry| {
        let is_taken_out = |twin: &Logged| twin.task == place.task.as_ref() && reverted.contains(&twin.entry.id);
        // A teammate's entry is never in force as the user's, so adding it would not find its twin.
        let is_theirs = |twin: &Logged| {
            entry.teammate.is_some() && twin.entry.teammate == entry.teammate && log.stands(twin, &visibility)
        };
        let line = key(&entry.line());
        log.twins(entry).any(|twin| is_taken_out(twin) || is_theirs(twin))
            || lines.iter().any(|it| it.starts_with(&line))
    };
    let (mut new, mut warnings) = (Vec::new(), Vec::new());
    for heading in HEADINGS {
        let mut listed = entries(context, place, page, heading);
        if listed.len() > ENTRIES {
            let left_out = listed.drain(ENTRIES..).map(|entry| entry.text).collect();
            warnings.push(Warning::TooMany { heading, left_out, most: ENTRIES });
        }
        new.extend(listed.into_iter().filter(|entry| !is_settled(entry)));
    }
    let mut long = Vec::new();
    for entry in new.iter_mut().filter(|entry| entry.text.chars().nth(ENTRY_CHARS).is_some()) {
        let clipped = clip(&entry.text, ENTRY_CHARS).into_owned();
        long.push(std::mem::replace(&mut entry.text, clipped));
    }
    warnings.extend((!long.is_empty()).then_some(Warning::TooLong { texts: long, most: ENTRY_CHARS }));
    warn(context, draft, Origin::Imported, warnings);
    add_entries(draft, place, new);
}

/// Takes out of force what only the `earlier` page brought, where the `later` one lists all and lacks it.
pub(super) fn revert_missing(
    context: &Context,
    draft: &mut Draft,
    place: &TaskRef,
    earlier: &SavedPage,
    later: &SavedPage,
) {
    let index = Index::new(draft.record());
    let (log, visibility) = (index.log(), index.lineage.visibility(&place.branch));
    let mut missing = Vec::new();
    for heading in HEADINGS.into_iter().filter(|heading| later.has_all(*heading)) {
        let kept = HashSet::<_>::from_iter(entries(context, place, later, heading).iter().map(|it| key(&it.text)));
        for entry in entries(context, place, earlier, heading).iter().filter(|it| !kept.contains(&key(&it.text))) {
            let standing = Vec::from_iter(log.twins(entry).filter(|twin| log.stands(twin, &visibility)));
            let is_from_page = |twin: &&Logged| {
                twin.entry.origin == Origin::Imported && !twin.entry.is_judged() && twin.task == place.task.as_ref()
            };
            if standing.iter().all(is_from_page) {
                missing.extend(standing.first().map(|twin| (twin.entry.id.clone(), reverted_text(&twin.entry.line()))));
            }
        }
    }
    for (id, text) in missing {
        add_reversal(context, draft, &id, &text, place, Origin::Imported);
    }
}
