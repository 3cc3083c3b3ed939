//! Takes prose into a task: briefs, edits, imports and `--next`.

use std::collections::HashSet;

use carry_redact::printable;

use super::branches::follow;
use super::log::{add_entries, add_reversal, new_entry, reverted_text};
use super::take_backs::{Saying, hear};
use super::tasks::{add_task_fact, open_task, remove_task_facts};
use crate::edits::{Edits, Sections};
use crate::error::{Error, Result};
use crate::handoff::{ITEM_CHARS, description};
use crate::language::{has_an_end, lasting_reach, own_prose, rules_in, take_backs_in};
use crate::model::{BranchId, Brief, DecisionKind, EntryId, Origin, Scope, TaskId, TaskRef, Timestamp};
use crate::project::{Context, Project};
use crate::record::{Entry, Index, Record, StoredBrief, Task, TaskChange};
use crate::store::Draft;
use crate::text::{clip, key, one_line};

/// Limits on one brief, whoever wrote it.
const PROSE_CHARS: usize = 6_000;
const ITEMS: usize = 40;
const RULES: usize = 200;
/// A model that rambles must not crowd the page.
const MODEL_PROSE_CHARS: usize = 1_500;
const MODEL_ITEMS: usize = 12;

pub(crate) fn take_brief(context: &Context, draft: &mut Draft, place: &mut TaskRef, markdown: &str) -> Result<()> {
    let edits = Sections::parse(markdown).whole();
    if edits == Edits::default() {
        return Err(Error::EmptyBrief);
    }
    take_edits(context, draft, place, edits, Origin::Brief, context.now);
    Ok(())
}

/// Takes in a handoff from elsewhere as a task of its own. Doing so twice changes nothing.
pub(crate) fn import(context: &Context, draft: &mut Draft, markdown: &str) -> Result<TaskRef> {
    let sections = Sections::parse(markdown);
    if !sections.has_sections() {
        return Err(Error::NotAHandoff);
    }
    let mut place = TaskRef { branch: context.git.head.clone(), task: Some(TaskId::of(&[&key(markdown)])) };
    take_edits(context, draft, &mut place, sections.whole(), Origin::Imported, context.now);
    Ok(place)
}

/// Takes in, as a brief, the `news` that another agent wrote in the shared memory file at `time`.
pub(crate) fn take_from_memory_file(context: &Context, draft: &mut Draft, news: &str, time: Timestamp) {
    let Edits { brief, notes, .. } = Sections::parse(news).whole();
    // Other agents do not speak for the user, so they make no rules.
    let edits = Edits { brief, notes, ..Edits::default() };
    if edits == Edits::default() {
        return;
    }
    let checkouts = context.git.checkouts(&context.project.root);
    let left_since = checkouts.iter().find(|checkout| checkout.time > time);
    let branch = left_since.map_or(context.git.head.clone(), |checkout| checkout.from.branch());
    follow(context, draft, [branch.clone()]);
    let mut place = context.current_task(&Index::new(draft.record()), &branch);
    take_edits(context, draft, &mut place, edits, Origin::Memory, time);
}

/// Records what a text says about the task at `place`, which is opened if there is none.
pub(super) fn take_edits(
    context: &Context,
    draft: &mut Draft,
    place: &mut TaskRef,
    edits: Edits,
    origin: Origin,
    time: Timestamp,
) {
    open_task(context, draft, place);
    let mut stored = bounded(context.project, edits.brief, edits.notes, origin);
    let decisions = std::mem::take(&mut stored.brief.decisions);
    if origin == Origin::Edited {
        let Brief { pending, questions, gotchas, .. } = &stored.brief;
        let restored: HashSet<String> =
            [pending, questions, gotchas, &stored.notes].into_iter().flatten().map(|item| key(item)).collect();
        remove_task_facts(
            draft,
            place,
            |change| matches!(change, TaskChange::Dismissed(item) if restored.contains(item)),
        );
    }
    for item in edits.dismissed {
        add_task_fact(draft, place, time, TaskChange::Dismissed(item));
    }
    if stored.brief != Brief::default() || !stored.notes.is_empty() {
        add_brief(draft, place, stored, time);
    }

    let mut entries = Vec::new();
    for rule in edits.rules.iter().take(RULES) {
        let entry = new_entry(context, DecisionKind::Rule, rule, time, place, origin);
        let scope = match origin {
            Origin::Edited if !has_an_end(&entry.text) => lasting_reach(&entry.text).into(),
            // A page from elsewhere has its task's rules too, and makes none for other projects.
            Origin::Imported => entry.scope.min(Scope::Repository),
            // Only the user makes rules that outlast a task, and a brief is mostly an assistant's.
            _ => Scope::Task,
        };
        entries.push(Entry { scope, ..entry });
    }
    for decision in &decisions {
        let quoted = decision.strip_prefix(reverted_text("").trim_end());
        match quoted.and_then(|text| revertible_decision(draft.record(), &place.branch, text)) {
            Some(id) => _ = add_reversal(context, draft, &id, decision, place, origin),
            None => entries.push(new_entry(context, DecisionKind::Decision, undated(decision), time, place, origin)),
        }
    }
    entries.retain(|entry| !key(&entry.text).is_empty());
    add_entries(draft, place, entries);
}

fn add_brief(draft: &mut Draft, place: &TaskRef, stored: StoredBrief, mut time: Timestamp) {
    if stored.origin == Origin::Summarizer {
        // A summarizer's brief is an update of its last one.
        remove_task_facts(
            draft,
            place,
            |change| matches!(change, TaskChange::Brief(last) if last.origin == stored.origin),
        );
    }
    for (known_time, known) in Index::new(draft.record()).task(place).into_iter().flat_map(Task::briefs) {
        // An outdated copy that is saved again repeats its edits, and they must not seem new.
        if *known == stored && matches!(stored.origin, Origin::Edited | Origin::Imported) {
            return;
        }
        // Briefs are ordered by their times alone.
        if known_time == time {
            time = time.plus_millis(1);
        }
    }
    add_task_fact(draft, place, time, TaskChange::Brief(Box::new(stored)));
}

/// The decision in force that `text` quotes. Prose cannot revert a rule, or a choice that the user made.
fn revertible_decision(record: &Record, branch: &BranchId, text: &str) -> Option<EntryId> {
    let index = Index::new(record);
    let visibility = index.lineage.visibility(branch);
    let text = key(text);
    let found = index.log().entries().iter().rfind(|logged| {
        logged.entry.kind == DecisionKind::Decision
            && matches!(logged.entry.origin, Origin::Assistant | Origin::Summarizer | Origin::Brief)
            && text.contains(&key(&logged.entry.text))
            && index.log().stands(logged, &visibility)
    });
    found.map(|logged| logged.entry.id.clone())
}

/// Redacts a brief and holds it to the limits.
fn bounded(project: &Project, brief: Brief, notes: Vec<String>, origin: Origin) -> StoredBrief {
    let is_models = origin == Origin::Summarizer;
    let chars = if is_models { MODEL_PROSE_CHARS } else { PROSE_CHARS };
    let items = if is_models { MODEL_ITEMS } else { ITEMS };
    let clean = |text: &str, max: usize| {
        let text = project.redactor.redact(&printable(text));
        let kept = clip(text.trim(), max);
        if kept.len() < text.trim().len() && !is_models {
            project.warn(format!("a part of the brief was cut to {max} characters"));
        }
        kept.into_owned()
    };
    let list = |list: Vec<String>| {
        if list.len() > items && !is_models {
            project.warn(format!("a list in the brief was cut to {items} items"));
        }
        list.iter().map(|item| one_line(&clean(item, ITEM_CHARS))).filter(|item| !item.is_empty()).take(items).collect()
    };
    let brief = Brief {
        description: description(&project.redactor.redact(&printable(&brief.description))),
        goal: clean(&brief.goal, chars),
        status: clean(&brief.status, chars),
        next_step: clean(&brief.next_step, chars),
        decisions: list(brief.decisions),
        pending: list(brief.pending),
        questions: list(brief.questions),
        gotchas: list(brief.gotchas),
        ..Brief::default()
    };
    StoredBrief { origin, brief, notes: list(notes) }
}

/// Sets a new goal, which is also the next step.
pub(crate) fn ask(context: &Context, draft: &mut Draft, place: &mut TaskRef, text: &str) -> Result<()> {
    let text = context.project.redactor.redact(text.trim()).into_string();
    if text.is_empty() {
        return Err(Error::EmptyRequest);
    }
    open_task(context, draft, place);
    // The session's clock may be ahead of this one.
    let updated = Index::new(draft.record()).task(place).map(Task::updated).unwrap_or_default();
    let time = context.now.max(updated.plus_millis(1));
    add_task_fact(draft, place, time, TaskChange::Asked(text.clone()));
    let own = own_prose(&text);
    let rules = rules_in(&own, &|_| false).into_iter().map(|rule| Entry {
        scope: rule.reach.into(),
        ..new_entry(context, DecisionKind::Rule, &rule.text, time, place, Origin::User)
    });
    add_entries(draft, place, rules.collect());
    hear(draft, take_backs_in(&own).into_iter().map(|text| Saying::new(text, time, place, Origin::User)).collect());
    Ok(())
}

/// A decision without the date that some handoffs put before it. The log has a date of its own.
fn undated(decision: &str) -> &str {
    let is_dated = decision.get(..10).is_some_and(|start| Timestamp::parse(&format!("{start}T00:00:00Z")).is_some());
    if is_dated { decision[10..].trim_start_matches([':', ' ', '-', '–', '—']) } else { decision }
}
