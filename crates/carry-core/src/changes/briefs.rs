//! Takes prose into a task: briefs, edits, imports and `--next`.

use std::collections::HashSet;

use carry_redact::printable;

use super::branches::follow;
use super::log::{add_entries, add_reversal, new_entry, reverted_text, typed};
use super::take_backs::{Saying, hear};
use super::tasks::{add_task_fact, open_task, remove_task_facts};
use crate::edits::{Edits, Sections, Warning};
use crate::error::{Error, Result};
use crate::handoff::{Heading, ITEM_CHARS, description};
use crate::language::{has_an_end, lasting_reach, own_prose, reach, rules_in};
use crate::model::{BranchId, Brief, DecisionKind, EntryId, Origin, Scope, TaskRef, Timestamp};
use crate::project::{Context, Project};
use crate::record::{Dismissals, Entry, Index, Record, StoredBrief, Task, TaskChange};
use crate::store::Draft;
use crate::text::{clip, key, one_line};

/// Limits on one brief, whoever wrote it.
const PROSE_CHARS: usize = 6_000;
const ITEMS: usize = 40;
/// Rules, and as many decisions.
const ENTRIES: usize = 200;
/// A model that rambles must not crowd the page.
const MODEL_PROSE_CHARS: usize = 1_500;
const MODEL_ITEMS: usize = 12;
/// No more warnings than this wait for the user to see them.
const UNTOLD_WARNINGS: usize = 10;

pub(crate) fn take_brief(context: &Context, draft: &mut Draft, place: &mut TaskRef, markdown: &str) -> Result<()> {
    let (edits, warnings) = Sections::parse(markdown).whole();
    warn(context, draft, Origin::Brief, warnings);
    if edits == Edits::default() {
        return Err(Error::EmptyBrief);
    }
    take_edits(context, draft, place, edits, Origin::Brief, context.now);
    Ok(())
}

/// Takes in, as a brief, the `news` that another agent wrote in the shared memory file at `time`.
pub(crate) fn take_from_memory_file(context: &Context, draft: &mut Draft, news: &str, time: Timestamp) {
    let (Edits { brief, notes, rules, .. }, mut warnings) = Sections::parse(news).whole();
    // Other agents do not speak for the user, so they make no rules.
    warnings.extend((!rules.is_empty()).then_some(Warning::ForeignRules(rules)));
    warn(context, draft, Origin::Memory, warnings);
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

/// Passes on the warnings about a text. Those about an edit are also kept until the user has seen them.
pub(super) fn warn(context: &Context, draft: &mut Draft, origin: Origin, warnings: Vec<Warning>) {
    for warning in warnings {
        let message = warning.message(&context.project.redactor);
        match origin {
            Origin::Edited => warn_of_edit(context, draft, message),
            _ => context.project.warn(message),
        }
    }
}

/// Gives a warning about an edit, which must have been redacted, and keeps it until the user has seen it.
pub(crate) fn warn_of_edit(context: &Context, draft: &mut Draft, message: String) {
    context.project.warn(&message);
    let untold = &mut draft.state_mut().untold.warnings;
    if !untold.contains(&message) {
        untold.push(message);
        untold.drain(..untold.len().saturating_sub(UNTOLD_WARNINGS));
    }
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
    let mut limits = Limits { project: context.project, origin, warnings: Vec::new() };
    let mut stored = limits.brief(edits.brief, edits.notes);
    let rules = limits.list(Heading::Rules, edits.rules);
    if origin != Origin::Summarizer {
        warn(context, draft, origin, limits.warnings);
    }
    let decisions = std::mem::take(&mut stored.brief.decisions);
    if origin == Origin::Edited {
        let Brief { pending, questions, gotchas, .. } = &stored.brief;
        let restored: HashSet<String> = [pending, questions, gotchas, &stored.notes]
            .into_iter()
            .flatten()
            .map(|item| Dismissals::mark(&key(item)))
            .collect();
        remove_task_facts(
            draft,
            place,
            |change| matches!(change, TaskChange::Dismissed(item) if restored.contains(&Dismissals::mark(item))),
        );
    }
    for item in edits.dismissed {
        add_task_fact(draft, place, time, TaskChange::Dismissed(Dismissals::mark(&item)));
    }
    if stored.brief != Brief::default() || !stored.notes.is_empty() {
        add_brief(draft, place, stored, time);
    }

    let mut entries = Vec::new();
    for rule in &rules {
        let entry = new_entry(context, DecisionKind::Rule, rule, time, place, origin);
        let scope = match origin {
            Origin::Edited if !has_an_end(&entry.text) => lasting_reach(&entry.text).into(),
            // A page from elsewhere has its task's rules too, and makes none for other projects.
            Origin::Imported => Scope::from(reach(&entry.text)).min(Scope::Repository),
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

/// Redacts the parts of a brief and holds them to the limits.
struct Limits<'a> {
    project: &'a Project,
    origin: Origin,
    /// What has been cut.
    warnings: Vec<Warning>,
}

impl Limits<'_> {
    fn brief(&mut self, brief: Brief, notes: Vec<String>) -> StoredBrief {
        let brief = Brief {
            description: description(&self.project.redactor.redact(&printable(&brief.description))),
            goal: self.prose(brief.goal),
            status: self.prose(brief.status),
            next_step: self.prose(brief.next_step),
            decisions: self.list(Heading::Decisions, brief.decisions),
            pending: self.list(Heading::Pending, brief.pending),
            questions: self.list(Heading::Questions, brief.questions),
            gotchas: self.list(Heading::Gotchas, brief.gotchas),
            ..Brief::default()
        };
        StoredBrief {
            origin: self.origin,
            brief,
            notes: self.list(Heading::Notes, notes),
            teammate: None,
            page: Vec::new(),
        }
    }

    fn prose(&mut self, text: String) -> String {
        let most = if self.origin == Origin::Summarizer { MODEL_PROSE_CHARS } else { PROSE_CHARS };
        self.clipped(vec![text], most).concat()
    }

    fn list(&mut self, heading: Heading, mut items: Vec<String>) -> Vec<String> {
        let most = match heading {
            _ if self.origin == Origin::Summarizer => MODEL_ITEMS,
            Heading::Rules | Heading::Decisions => ENTRIES,
            _ => ITEMS,
        };
        items.retain(|item| !printable(item).trim().is_empty());
        if items.len() > most {
            self.warnings.push(Warning::TooMany { heading, left_out: items.split_off(most), most });
        }
        self.clipped(items, ITEM_CHARS).iter().map(|item| one_line(item)).collect()
    }

    fn clipped(&mut self, texts: Vec<String>, most: usize) -> Vec<String> {
        let redacted = |text: String| self.project.redactor.redact(&printable(&text)).trim().to_owned();
        let texts: Vec<String> = texts.into_iter().map(redacted).collect();
        let long: Vec<String> = texts.iter().filter(|text| text.chars().nth(most).is_some()).cloned().collect();
        if !long.is_empty() {
            self.warnings.push(Warning::TooLong { texts: long, most });
        }
        texts.iter().map(|text| clip(text, most).into_owned()).collect()
    }
}

/// Sets a new goal, which is also the next step.
pub(crate) fn ask(context: &Context, draft: &mut Draft, place: &mut TaskRef, text: &str) -> Result<()> {
    let text = typed(context, text.trim());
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
    hear(draft, Saying::of_request(&own, time, place));
    Ok(())
}

/// Says what the task at `place` is, in the user's words.
pub(crate) fn set_goal(context: &Context, draft: &mut Draft, place: &mut TaskRef, text: &str) -> Result<()> {
    if printable(text).trim().is_empty() {
        return Err(Error::EmptyGoal);
    }
    // It comes after the task's last request, whatever the clocks say.
    let updated = Index::new(draft.record()).task(place).map(Task::updated).unwrap_or_default();
    let goal = typed(context, text);
    let brief = Brief { description: goal.clone(), goal, ..Brief::default() };
    take_edits(context, draft, place, Edits { brief, ..Edits::default() }, Origin::User, context.now.max(updated));
    Ok(())
}

/// A decision without the date that some handoffs put before it. The log has a date of its own.
fn undated(decision: &str) -> &str {
    let is_dated = decision.get(..10).is_some_and(|start| Timestamp::parse(&format!("{start}T00:00:00Z")).is_some());
    if is_dated { decision[10..].trim_start_matches([':', ' ', '-', '–', '—']) } else { decision }
}
