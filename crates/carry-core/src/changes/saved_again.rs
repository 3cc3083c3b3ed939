//! Keeps an edit from counting twice when an editor, which has not loaded the new page, saves its text again.

use std::collections::HashSet;

use super::edited::line_key;
use crate::edits::Edits;
use crate::model::{DecisionKind, EntryId};
use crate::project::Context;
use crate::record::{Entry, Record};
use crate::store::{Draft, TakenEdit};
use crate::text::{key, safe_line};

/// How many edits are remembered.
const EDITS: usize = 20;

pub(super) fn remember(draft: &mut Draft, edit: TakenEdit) {
    let taken = &mut draft.state_mut().taken;
    taken.retain(|known| (&known.revision, &known.file) != (&edit.revision, &edit.file));
    taken.extend(Some(edit).filter(|edit| !edit.entries.is_empty()));
    taken.drain(..taken.len().saturating_sub(EDITS));
}

/// Takes out of `edits` what the last save `added`, and leaves in `added` only what the text still has.
///
/// An entry that the text now words differently is revoked. One that it merely lacks stays, since the text may be
/// another copy of the same revision, which never had it.
pub(super) fn without_repeats(context: &Context, record: &Record, added: &mut Vec<EntryId>, edits: &mut Edits) {
    let mut missing = Vec::new();
    added.retain(|id| {
        let Some(entry) = record.entries.get(id).filter(|entry| entry.kind != DecisionKind::Reversal) else {
            return false;
        };
        let (lines, own) = (lines_like(entry, edits), line_key(context, entry));
        let at = lines.iter().position(|line| key(&safe_line(&context.project.redactor, line)) == own);
        match at {
            Some(at) => _ = lines.remove(at),
            None => missing.push(entry),
        }
        at.is_some()
    });
    for entry in missing {
        let old = words(&entry.text);
        if lines_like(entry, edits).iter().any(|line| words(line).intersection(&old).count() * 2 >= old.len()) {
            edits.revoked.insert(line_key(context, entry));
        }
    }
}

/// The added lines of an entry's kind.
fn lines_like<'a>(entry: &Entry, edits: &'a mut Edits) -> &'a mut Vec<String> {
    if entry.kind == DecisionKind::Rule { &mut edits.rules } else { &mut edits.brief.decisions }
}

fn words(text: &str) -> HashSet<String> {
    text.split_whitespace().map(key).collect()
}
