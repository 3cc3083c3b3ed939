//! Takes in what was edited in a handoff.

use std::collections::HashSet;
use std::path::Path;

use super::briefs::{take_edits, warn};
use super::log::{add_entries, add_reversal, new_entry, reverted_text};
use super::saved_again::{remember, without_repeats};
use crate::edits::{Edits, Sections, deleted_sentences, has_same_quotations, sections_bringing_back};
use crate::error::Result;
use crate::handoff::{Heading, Sources, compose, erased_page, sentence_hash, view};
use crate::language::{reach, topics};
use crate::model::{BranchId, Brief, DecisionKind, EntryId, Origin, Scope, TaskRef, Timestamp};
use crate::project::Context;
use crate::record::{Deletion, Entry, Fact, Index, Task};
use crate::store::{Draft, Revision, TakenEdit};
use crate::text::{key, names, sentences, unstruck};

/// Records how `edited`, which was saved at `time`, differs from `revision`. Gives the task that the edits went to.
pub(crate) fn take_edited(
    context: &Context,
    draft: &mut Draft,
    revision: &Revision,
    edited: &str,
    time: Timestamp,
) -> TaskRef {
    take(context, draft, revision, edited, time, &mut Vec::new())
}

/// The same for a text in `file`, where an editor may have saved the revision `id` before with some of these edits.
///
/// If that revision `is_latest`, the last that carry wrote there, the edits may have been made afresh, and all count.
pub(crate) fn take_saved(
    context: &Context,
    draft: &mut Draft,
    (id, revision): (&str, &Revision),
    edited: &str,
    file: &Path,
    is_latest: bool,
) -> TaskRef {
    let time = context.modified(file);
    let file = names::hash(&[&file.to_string_lossy()], 12);
    let last = draft.state().taken.iter().find(|edit| edit.revision == id && edit.file == file);
    let mut entries = last.filter(|_| !is_latest).map(|edit| edit.entries.clone()).unwrap_or_default();
    let place = take(context, draft, revision, edited, time, &mut entries);
    remember(draft, TakenEdit { revision: id.to_owned(), file, entries });
    place
}

/// `added` has the entries that the last save of this text added, and is left with those that this one has.
fn take(
    context: &Context,
    draft: &mut Draft,
    revision: &Revision,
    edited: &str,
    time: Timestamp,
    added: &mut Vec<EntryId>,
) -> TaskRef {
    // A sweep may have reached only one of the two, as when an editor saves the copy that it had open.
    let [original, edited] = [&revision.markdown, edited].map(|page| erased_page(&context.project.erasers().own, page));
    let before = Sections::parse(&original);
    let after = Sections::parse_edited(&edited, &before);
    let (mut edits, warnings) = after.edits_since(&before);
    warn(context, draft, Origin::Edited, warnings);
    let index = Index::new(draft.record());
    let branch = index.lineage.name_now(&revision.branch, revision.time).clone();
    let mut place = match &revision.task {
        Some(task) => TaskRef { branch, task: Some(index.record.task_now(task).clone()) },
        None => context.current_task(&index, &branch),
    };
    if after.is_copy() {
        context.project.or_warn(note_deletions(context, draft, &place, &before, &after, time));
    }
    let shown = [&revision.entries[..], &added[..]].concat();
    without_repeats(context, draft.record(), added, &mut edits);
    if edits != Edits::default() {
        let logged: HashSet<EntryId> = draft.record().entries.iter().map(|entry| entry.id.clone()).collect();
        undo_deletions(draft, &place.branch, &edits.brief);
        revoke(context, draft, &place, &shown, &mut edits);
        take_edits(context, draft, &mut place, edits, Origin::Edited, time);
        added.extend(note_untold(draft, &logged));
    }
    if after.is_copy() {
        context.project.or_warn(warn_of_returns(&Sources::new(context, draft), &place, &before, &after));
    }
    place
}

/// Notes that the user is to be told of every entry but those that were `logged` before the edit. Gives them.
fn note_untold(draft: &mut Draft, logged: &HashSet<EntryId>) -> Vec<EntryId> {
    let mut new: Vec<&Entry> = draft.record().entries.iter().filter(|entry| !logged.contains(&entry.id)).collect();
    new.sort_by_key(|entry| (entry.time, entry.position));
    let ids: Vec<EntryId> = new.into_iter().map(|entry| entry.id.clone()).collect();
    draft.state_mut().untold.entries.extend(ids.iter().cloned());
    ids
}

/// Reverts the rules and decisions whose lines were deleted. The deleted line of a reversal is only dismissed.
fn revoke(context: &Context, draft: &mut Draft, place: &TaskRef, shown: &[EntryId], edits: &mut Edits) {
    if edits.revoked.is_empty() {
        return;
    }
    let index = Index::new(draft.record());
    let log = index.log();
    let visibility = index.lineage.visibility(&place.branch);
    let shown = shown.iter().filter_map(|id| log.get(id));
    let in_force = shown.filter(|logged| !logged.is_rewound && log.reverted_at(logged, &visibility).is_none());
    let is_deleted = |entry: &&Entry| edits.revoked.contains(&line_key(context, entry));
    let deleted: Vec<Entry> = in_force
        .filter(|logged| is_deleted(&logged.entry))
        .map(|logged| Entry { scope: logged.scope, ..logged.entry.clone() })
        .collect();
    for entry in deleted {
        match entry.kind {
            DecisionKind::Reversal => _ = edits.dismissed.insert(key(&entry.text)),
            _ => _ = add_reversal(context, draft, &entry.id, &reverted_text(&entry.line()), place, Origin::Edited),
        }
        if let Some(reworded) = take_rewording(context, &entry, &mut edits.rules, place) {
            add_entries(draft, place, vec![reworded]);
        }
    }
}

/// The key of an entry's line in a page.
pub(super) fn line_key(context: &Context, entry: &Entry) -> String {
    key(&unstruck(&context.project.redactor.redact(&entry.line())))
}

/// Takes from the `added` rules one that only rewords a `deleted` entry. It binds as far as that did.
fn take_rewording(context: &Context, deleted: &Entry, added: &mut Vec<String>, place: &TaskRef) -> Option<Entry> {
    let about = topics(&deleted.text);
    let is_rewording = |rule: &String| topics(rule).intersection(&about).count() * 2 > about.len();
    let is_narrow_or_wide = deleted.scope != Scope::Repository || deleted.path.is_some();
    let at = added.iter().position(is_rewording).filter(|_| deleted.kind == DecisionKind::Rule && is_narrow_or_wide)?;
    let line = deleted.line();
    let text = added[at].strip_prefix(line.strip_suffix(&deleted.text)?)?;
    let entry = new_entry(context, DecisionKind::Rule, text, context.now, place, Origin::Edited);
    // "Always" has been added on purpose.
    let scope = deleted.scope.max(reach(&entry.text).into());
    added.remove(at);
    Some(Entry { scope, path: deleted.path.clone(), ..entry })
}

/// Records which of the sentences that `before` quoted are not in `after`.
fn note_deletions(
    context: &Context,
    draft: &mut Draft,
    place: &TaskRef,
    before: &Sections,
    after: &Sections,
    time: Timestamp,
) -> Result<()> {
    if has_same_quotations(before, after) {
        return Ok(());
    }
    let sources = Sources::new(context, draft);
    let Some(view) = view(&sources, place)? else { return Ok(()) };
    // A session's clock may be ahead of this one.
    let until = time.max(view.ended.unwrap_or_default());
    let branch = sources.index.lineage.name_at(&place.branch, until);
    let gists: Vec<&str> = sources.index.tasks(&place.branch).iter().map(Task::gist).collect();
    for sentence in deleted_sentences(view, &gists, before, after) {
        draft.put(Deletion { branch: branch.clone(), sentence, until });
    }
    draft.touch(&place.branch);
    Ok(())
}

/// Lets sentences that were written back into the page be shown again.
fn undo_deletions(draft: &mut Draft, branch: &BranchId, brief: &Brief) {
    let lines = [&brief.goal, &brief.status, &brief.next_step].into_iter().flat_map(|text| text.lines());
    let written: HashSet<String> = lines.flat_map(sentences).map(sentence_hash).collect();
    let index = Index::new(draft.record());
    let undone: Vec<_> =
        index.deletions(branch).filter(|deletion| written.contains(&deletion.sentence)).map(Deletion::id).collect();
    for id in &undone {
        draft.remove::<Deletion>(id);
    }
}

/// Tells the user if the next page has something that they took out of this one.
fn warn_of_returns(sources: &Sources, place: &TaskRef, before: &Sections, after: &Sections) -> Result<()> {
    let Some((next, _)) = compose(sources, place, &[])? else { return Ok(()) };
    let mut headings = sections_bringing_back(&Sections::parse(&next.markdown), before, after);
    for (heading, advice) in [
        (Heading::Rules, "run `carry rules drop ID`, with the id that `carry rules` shows"),
        (Heading::Decisions, "delete it from the present handoff"),
    ] {
        let title = heading.title();
        if let Some(at) = headings.iter().position(|known| *known == title) {
            headings.remove(at);
            sources.context.project.warn(format!(
                "a line that was deleted under {title} stays in force, as when it was stated again after that copy \
                 of the handoff was written; to take it back, {advice}"
            ));
        }
    }
    if !headings.is_empty() {
        sources.context.project.warn(format!(
            "text that was deleted from the handoff comes back under {} when it is refreshed; to keep it out, add a \
             pattern to `redact.extra_patterns` or run `carry forget SESSION`",
            headings.join(", ")
        ));
    }
    Ok(())
}
