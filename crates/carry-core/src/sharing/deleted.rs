//! Takes what the user has deleted from a handoff out of what is sent. The store itself keeps the originals.

use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::handoff::{Deletions, Said};
use crate::language::Piece;
use crate::model::{Brief, Timestamp};
use crate::record::{Dismissals, TaskChange, TaskFact};
use crate::store::change_texts;
use crate::text::item_text;

pub(super) fn strike_digest(digest: &mut Digest, deletions: &Deletions, dismissed: &Dismissals) -> Result<()> {
    digest.todos.retain(|todo| !dismissed.has(&todo.text));
    digest.notes.dead_ends.retain(|end| !dismissed.has(&end.text));
    digest.questions.retain(|question| !dismissed.has(question));
    let steps = digest.plan.iter_mut().map(|plan| &mut plan.steps);
    for items in steps.chain([&mut digest.dead_ends, &mut digest.running]) {
        items.retain(|item| !dismissed.has(item));
    }
    if deletions.is_empty() {
        return Ok(());
    }
    // What the user types again later is a new request, so their words go by their own times.
    let typed = Vec::from_iter(digest.requests.iter_mut().map(|request| std::mem::take(&mut request.pieces)));
    let said = Said::ByOther(digest.ended);
    change_texts(digest, &mut |text| deletions.strike(text, said)).map_err(Error::external)?;
    for (request, mut pieces) in digest.requests.iter_mut().zip(typed) {
        for Piece::Typed(text) | Piece::Pasted { start: text, .. } in &mut pieces {
            deletions.strike(text, Said::ByUser(request.time));
        }
        request.pieces = pieces;
    }
    Ok(())
}

pub(super) fn strike_fact(fact: &mut TaskFact, deletions: &Deletions, dismissed: &Dismissals) {
    match &mut fact.change {
        TaskChange::Asked(text) => deletions.strike(text, Said::ByUser(fact.time)),
        TaskChange::Dismissed(item) => *item = Dismissals::mark(item),
        TaskChange::Brief(stored) => {
            let Brief { description, goal, status, next_step, pending, questions, gotchas, .. } = &mut stored.brief;
            for text in [description, goal, status, next_step] {
                deletions.strike(text, Said::ByOther(fact.time));
            }
            for items in [pending, questions, gotchas, &mut stored.notes] {
                items.retain(|item| !dismissed.has(item));
            }
            for piece in &mut stored.page {
                *piece = String::from_iter(
                    piece.split_inclusive('\n').filter_map(|line| page_line(line, fact.time, deletions, dismissed)),
                );
            }
        }
        _ => {}
    }
}

/// What is left of a line of an imported page. A quotation keeps its sign, so that its label still leads to it.
fn page_line(line: &str, time: Timestamp, deletions: &Deletions, dismissed: &Dismissals) -> Option<String> {
    let words = line.trim_end();
    let Some(quoted) = words.strip_prefix("> ") else {
        return (!words.starts_with("- ") || !dismissed.has(item_text(words))).then(|| line.to_owned());
    };
    let mut left = quoted.to_owned();
    deletions.strike(&mut left, Said::ByOther(time));
    Some(if left == quoted { line.to_owned() } else { format!("> {left}{}", &line[words.len()..]) })
}
