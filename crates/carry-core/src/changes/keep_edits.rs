//! Keeps away what the user has deleted from a page, when a word is erased from it.
//!
//! The record knows a dismissed item and a deleted sentence by a hash. Neither fits the text once that has a
//! mask in it, so the original is looked up while the revisions and digests still have it.

use std::collections::HashMap;

use super::reword::replace_task_fact;
use crate::handoff::sentence_hash;
use crate::project::Eraser;
use crate::record::{Deletion, Dismissals, TaskChange};
use crate::store::{Draft, Snapshot};
use crate::text::{item_text, key, sentences};

pub(crate) fn keep_edits(eraser: &Eraser, draft: &mut Draft) {
    let record = draft.record().clone();
    let has_dismissals = record.task_facts.iter().any(|fact| matches!(fact.change, TaskChange::Dismissed(_)));
    if !has_dismissals && record.deletions.iter().next().is_none() {
        return;
    }
    let (mut keys, mut hashes) = (HashMap::new(), HashMap::new());
    visit_originals(draft, &mut |text| {
        for line in text.lines().filter(|line| eraser.finds_in(line)) {
            let item = item_text(line);
            keys.insert(Dismissals::mark(&key(item)), Dismissals::mark(&key(&eraser.erased(item))));
            for sentence in sentences(line) {
                hashes.insert(sentence_hash(sentence), sentence_hash(&eraser.erased(sentence)));
            }
        }
    });
    for fact in record.task_facts.iter() {
        if let TaskChange::Dismissed(old) = &fact.change {
            // A store of format 1 has the item's words in the place of its hash.
            let old = Dismissals::mark(old);
            replace_task_fact(draft, fact, TaskChange::Dismissed(keys.get(&old).cloned().unwrap_or(old)));
        }
    }
    for deletion in record.deletions.iter() {
        if let Some(sentence) = hashes.get(&deletion.sentence) {
            let known = draft.record().deletions.get(&(deletion.branch.clone(), sentence.clone()));
            let until = known.map_or(deletion.until, |known| known.until.max(deletion.until));
            draft.put(Deletion { branch: deletion.branch.clone(), sentence: sentence.clone(), until });
        }
    }
}

/// Calls `visit` with each text that an edit may have been about. A damaged file is reported by whatever needs it.
fn visit_originals(snapshot: &Snapshot, visit: &mut dyn FnMut(&str)) {
    for place in &snapshot.state().revisions {
        if let Ok(Some(revision)) = snapshot.revision(&place.id) {
            visit(&revision.markdown);
        }
    }
    for mut fact in snapshot.record().task_facts.iter().cloned() {
        for text in fact.change.texts_mut() {
            visit(text);
        }
    }
    for session in snapshot.record().sessions.iter() {
        if let Ok(Some(digests)) = snapshot.digests(&session.key) {
            _ = digests.with_texts(&mut |text| visit(text));
        }
    }
}
