//! Takes in a handoff from elsewhere.

use std::collections::HashSet;
use std::path::Path;

use super::briefs::{ask, take_edits, warn};
use super::imported_entries::{log_entries, revert_missing};
use super::tasks::{add_task_fact, mark_up_to_date, open_task};
use crate::edits::{Edits, Envelope, Sections, Warning};
use crate::error::{Error, Result};
use crate::handoff::{Audience, Heading, PAGE_CHARS, PIECE_CHARS, SavedPage, Sources, render, view};
use crate::language::gist;
use crate::model::{Brief, Origin, TaskId, TaskRef};
use crate::project::Context;
use crate::record::{Fact, Index, StoredBrief, TaskChange, TaskFact};
use crate::store::Draft;
use crate::text::{clip, counted, key, marker, one_line};

/// Takes in a handoff as a task on the checked-out branch. Doing so twice changes nothing.
pub(crate) fn import(context: &Context, draft: &mut Draft, markdown: &str) -> Result<TaskRef> {
    if let Some(envelope) = Envelope::open(markdown) {
        return import_page(context, draft, envelope);
    }
    let sections = Sections::parse(markdown);
    if !sections.has_sections() && marker::is_resume_prompt(markdown) {
        return Err(Error::invalid(Path::new("the prompt"), "it only names a handoff's file, so import that file"));
    }
    if !sections.has_sections() {
        return Err(Error::NotAHandoff);
    }
    let mut place = TaskRef { branch: context.git.head.clone(), task: Some(TaskId::of(&[&key(markdown)])) };
    let (edits, warnings) = sections.whole();
    warn(context, draft, Origin::Imported, warnings);
    take_edits(context, draft, &mut place, edits, Origin::Imported, context.now);
    mark_up_to_date(context, draft, [&place]);
    Ok(place)
}

/// Takes in a page that carry wrote, under the id that its task has there.
fn import_page(context: &Context, draft: &mut Draft, envelope: Envelope) -> Result<TaskRef> {
    let (page, added, warnings) = read(context, &envelope);
    if page.sections.is_empty() && added == Edits::default() {
        return Err(Error::NotAHandoff);
    }
    warn(context, draft, Origin::Imported, warnings);
    let task = envelope.task.unwrap_or_else(|| TaskId::of(&[&page.words()]));
    let mut place = TaskRef { branch: context.git.head.clone(), task: Some(draft.record().task_now(&task).clone()) };

    let index = Index::new(draft.record());
    let task = index.task(&place);
    let is_own = task.is_some_and(|task| page.is_made_from(&task.spans, context.now));
    let earlier = Vec::from_iter(task.into_iter().flat_map(|task| &task.facts).filter_map(|fact| {
        let TaskChange::Brief(stored) = &fact.change else { return None };
        (!stored.page.is_empty() && fact.teammate.is_none()).then(|| (fact.id(), SavedPage::of_pieces(&stored.page)))
    }));
    let present = if task.is_some() { present_page(context, draft, &place)? } else { None };

    if earlier.iter().any(|(_, known)| known.pieces() == page.pieces()) {
        // It has been imported already, and what was edited since then stands.
    } else if let Some(present) = present.as_ref().filter(|_| is_own) {
        take_additions(context, draft, &mut place, &page, present)?;
    } else if earlier.iter().any(|(_, known)| known.header.time > page.header.time) {
        context.project.warn("a later page of this task has been imported, so this one was left out");
        return Ok(place);
    } else if !present.is_some_and(|present| adds_nothing(&page, envelope.is_whole, &present)) {
        open_task(context, draft, &mut place);
        for (id, known) in &earlier {
            // Only the clone that a fact was pulled from can remove it. Of several pages, the newest counts.
            if draft.record().task_facts.source_of(id).is_none() {
                draft.remove::<TaskFact>(id);
            }
            if envelope.is_whole {
                revert_missing(context, draft, &place, known, &page);
            }
        }
        add_task_fact(draft, &place, context.now, TaskChange::Brief(Box::new(stored(&page))));
        log_entries(context, draft, &place, &page, false);
        mark_up_to_date(context, draft, [&place]);
        if let Some(more) = page.sections.get(&Heading::Rules).map(|rules| rules.more).filter(|more| *more > 0) {
            let rules = counted(more, "rule");
            context.project.warn(format!("the page had no room for {rules}; write it with a larger `--budget`"));
        }
    }
    if added != Edits::default() {
        take_edits(context, draft, &mut place, added, Origin::Imported, context.now);
    }
    Ok(place)
}

/// The page in an envelope, redacted and bounded, and what a person has added to it.
fn read(context: &Context, envelope: &Envelope) -> (SavedPage, Edits, Vec<Warning>) {
    let redactor = &context.project.redactor;
    let body = redactor.redact(&envelope.body);
    let mut warnings = Vec::new();
    if body.chars().nth(PAGE_CHARS).is_some() {
        warnings.push(Warning::TooLong { texts: vec![body.to_string()], most: PAGE_CHARS });
    }
    let (mut page, mut added) = SavedPage::read(&clip(&body, PAGE_CHARS));
    let mut long = Vec::new();
    for part in page.sections.values_mut().flat_map(|section| &mut section.blocks).flat_map(|block| &mut block.parts) {
        // A pattern may be anchored to the start of a line that the page quotes or lists.
        redactor.redact_in_place(&mut part.text);
        long.extend(part.text.lines().filter(|line| line.chars().nth(PIECE_CHARS).is_some()).map(str::to_owned));
    }
    warnings.extend((!long.is_empty()).then_some(Warning::TooLong { texts: long, most: PIECE_CHARS }));

    let around = Vec::from_iter(envelope.around.lines().filter(|line| !line.trim().is_empty()).map(str::to_owned));
    if around.iter().any(|line| line.starts_with("## ")) {
        added += &format!("\n## {}\n{}", Heading::Notes.title(), envelope.around);
    } else if !around.is_empty() {
        warnings.push(Warning::OutsidePage(around));
    }
    let (added, of_added) = Sections::parse(&added).whole();
    warnings.extend(of_added);
    (SavedPage::of_pieces(&page.pieces()), added, warnings)
}

/// The page as the record keeps it. The brief only names the task.
fn stored(page: &SavedPage) -> StoredBrief {
    let line = |heading| page.opening(heading).map(|text| clip(&one_line(&gist(&text)), 300).into_owned());
    let goal = line(Heading::Goal).or_else(|| line(Heading::NextStep)).unwrap_or_default();
    let status = line(Heading::Status).filter(|it| !it.is_empty()).unwrap_or_else(|| "An imported handoff".to_owned());
    let brief = Brief { goal, status, ..Brief::default() };
    StoredBrief { origin: Origin::Imported, brief, notes: Vec::new(), teammate: None, page: page.pieces() }
}

/// All that this clone would say of the task at `place`.
fn present_page(context: &Context, draft: &Draft, place: &TaskRef) -> Result<Option<SavedPage>> {
    let Some(view) = view(&Sources::new(context, draft), place)? else { return Ok(None) };
    let text = render(context.project, &place.branch, &view, &Audience::Successor, PAGE_CHARS);
    Ok(Envelope::open(&text).map(|envelope| SavedPage::read(&envelope.body).0))
}

/// Whether `page` is the `present` one, or only that cut to a smaller budget.
fn adds_nothing(page: &SavedPage, is_whole: bool, present: &SavedPage) -> bool {
    let texts = |page: &SavedPage| page.pieces().concat();
    let words = |text: &str| HashSet::<String>::from_iter(text.split_whitespace().map(key));
    let (text, known) = (texts(page), texts(present));
    let known_words = words(&known);
    let blocks = page.sections.values().flat_map(|section| &section.blocks);
    let new_words = words(&Vec::from_iter(blocks.map(|block| block.text())).join("\n"));
    let is_known = |word: &String| known_words.contains(word) || known_words.iter().any(|it| it.contains(word));
    let lacking = |page: &SavedPage| page.sections.values().map(|section| section.more).sum::<usize>();
    let is_cut = !is_whole
        || page.left_out.len() > present.left_out.len()
        || lacking(page) > lacking(present)
        || text.matches('…').count() > known.matches('…').count();
    text == known || (page.header == present.header && is_cut && new_words.iter().all(is_known))
}

/// For a page that was written from this clone's own sessions: takes in what was added to it elsewhere.
fn take_additions(
    context: &Context,
    draft: &mut Draft,
    place: &mut TaskRef,
    page: &SavedPage,
    present: &SavedPage,
) -> Result<()> {
    log_entries(context, draft, place, page, true);
    if page.header.time < present.header.time {
        context.project.warn("this clone has later work on that task, so only new rules and decisions were taken in");
        return Ok(());
    }
    let index = Index::new(draft.record());
    let Some(task) = index.task(place) else { return Ok(()) };
    let (dismissed, known) = (task.dismissed(), present.words());
    let is_new = |text: &str| !known.contains(&key(text)) && !dismissed.has(text);
    let items = |heading| {
        Vec::from_iter(page.blocks(heading).iter().map(|item| item.words().to_owned()).filter(|text| is_new(text)))
    };
    // The sessions' own words are quoted, and notes on them have a tag or were typed onto the page.
    let prose = |heading| {
        let noted = page.blocks(heading).iter().filter_map(|block| match block.quotation() {
            Some(text) => block.label().ends_with(")_:").then(|| text.to_owned()),
            None => Some(block.text()),
        });
        let is_new = |text: &String| text.split('…').any(|piece| is_new(piece.trim_end_matches('[')));
        Vec::from_iter(noted.filter(is_new)).join("\n\n")
    };
    let brief = Brief {
        goal: prose(Heading::Goal),
        status: prose(Heading::Status),
        next_step: prose(Heading::NextStep),
        pending: items(Heading::Pending),
        questions: items(Heading::Questions),
        gotchas: items(Heading::Gotchas),
        ..Brief::default()
    };
    let mut notes = items(Heading::Notes);
    notes.retain(|note| !note.contains(" session `"));
    let given = page.last_request(context.now).map(|last| last.request).filter(|it| it.turn.is_none());
    let given = given.map(|request| request.typed()).filter(|text| {
        let start = key(text.split(['…', '[']).next().unwrap_or_default());
        task.asked().all(|(_, asked)| !key(asked).starts_with(&start))
    });
    let edits = Edits { brief, notes, ..Edits::default() };
    if edits != Edits::default() {
        take_edits(context, draft, place, edits, Origin::Edited, context.now);
    }
    context.project.warn("this clone has the sessions that the page was written from, so they stay as they are");
    given.map_or(Ok(()), |text| ask(context, draft, place, &text))
}
