//! What a summarizer is asked, and what becomes of its answer.

use std::sync::Arc;

use carry_redact::Redactor;

use super::briefs::take_edits;
use super::tasks::{add_task_fact, open_task, remove_task_facts};
use crate::digest::Turn;
use crate::edits::Edits;
use crate::error::Result;
use crate::handoff::{Deletions, LogItem, Said, Sources, render_repository, view};
use crate::language::Note;
use crate::model::{Brief, Conversation, Event, EventKind, Origin, SessionKey, TaskRef, Timestamp, TurnNote};
use crate::plugin::SummaryRequest;
use crate::project::Context;
use crate::record::{GivenNote, Index, Summarized, TaskChange};
use crate::store::Draft;
use crate::text::{clip, marker, safe_line};

/// Limits on one answer's notes.
const NOTES: usize = 100;
const LINE_CHARS: usize = 800;

/// What a summarizer was shown.
#[derive(Default)]
pub(crate) struct Coverage {
    /// How far it reaches into each session.
    pub(crate) sessions: Vec<Summarized>,
    /// The turns that it could count, in order: each one's session, its number there and its beginning.
    turns: Vec<(SessionKey, usize, Timestamp)>,
}

/// The request for a task's turns that no summarizer has seen, and what that covers. `None` if there are no such turns.
pub(crate) fn summary_request(
    sources: &Sources,
    place: &TaskRef,
    conversation: impl Fn(&SessionKey) -> Result<Option<Arc<Conversation>>>,
) -> Result<Option<(SummaryRequest, Coverage)>> {
    let Some((view, task)) = view(sources, place)?.zip(sources.index.task(place)) else { return Ok(None) };
    let mut events = Vec::new();
    let mut coverage = Coverage::default();
    // A pulled session is for its own clone to summarize, and its prompts may not be the user's.
    let is_own = |session: &&SessionKey| sources.index.record.sessions.source_of(session).is_none();
    for session in view.sessions.iter().map(|facts| &facts.key).filter(is_own) {
        let Some(conversation) = conversation(session)? else { continue };
        let is_of_task =
            |turn: &Turn| task.spans.iter().any(|part| part.session.key == *session && part.span.has_turn(turn.number));
        let seen = task.summarized(session);
        let mut turns = Turn::all(&conversation);
        turns.retain(|turn| is_of_task(turn) && seen.is_none_or(|seen| is_after(turn, seen)));
        for turn in &turns {
            for event in turn.events.iter().filter_map(as_sent) {
                if matches!(&event.kind, EventKind::Prompt(prompt) if prompt.kind.starts_turn()) {
                    coverage.turns.push((session.clone(), turn.number, turn.began));
                }
                events.push(event);
            }
        }
        if let Some(last) = turns.last() {
            coverage.sessions.push(Summarized {
                session: session.clone(),
                turn: last.number,
                events: last.events.len(),
                ended: last.ended,
            });
        }
    }
    if events.is_empty() {
        return Ok(None);
    }
    let deletions = Deletions::of(&sources.index, &place.branch);
    for event in &mut events {
        let time = event.time.unwrap_or_default();
        match &mut event.kind {
            EventKind::Prompt(prompt) => deletions.strike(&mut prompt.text, Said::ByUser(time)),
            EventKind::Reply(text) => deletions.strike(text, Said::ByOther(time)),
            _ => {}
        }
    }
    let redactor = &sources.context.project.redactor;
    let texts = |entries: &[LogItem]| entries.iter().map(|entry| redactor.redact(&entry.text)).collect();
    let previous =
        task.briefs().map(|(_, stored)| stored).rfind(|stored| !matches!(stored.origin, Origin::Edited | Origin::User));
    let request = SummaryRequest {
        previous: previous.map(|stored| redacted_again(stored.brief.clone(), redactor)),
        rules: texts(&view.rules),
        decisions: texts(&view.decisions),
        repository: render_repository(&view, redactor),
        events,
        wants_notes: sources.context.project.options.notes,
    };
    Ok(Some((request, coverage)))
}

fn is_after(turn: &Turn, seen: &Summarized) -> bool {
    turn.number > seen.turn || turn.ended > seen.ended || (turn.number == seen.turn && turn.events.len() != seen.events)
}

fn redacted_again(mut brief: Brief, redactor: &Redactor) -> Brief {
    let lists = [&mut brief.pending, &mut brief.questions, &mut brief.gotchas].into_iter().flatten();
    for text in lists.chain([&mut brief.description, &mut brief.goal, &mut brief.status, &mut brief.next_step]) {
        redactor.redact_in_place(text);
    }
    brief
}

/// An event without carry's own text, and without its folder, which is a real path.
fn as_sent(event: &Event) -> Option<Event> {
    let mut event = Event { folder: None, ..event.clone() };
    match &mut event.kind {
        EventKind::Prompt(prompt) => prompt.text = marker::without_own_text(&prompt.text).trim().to_owned(),
        EventKind::Call(call) if marker::revision(&call.output).is_some() => call.output.clear(),
        _ => {}
    }
    if let EventKind::Call(call) = &mut event.kind {
        call.spelled_out.clear();
        for change in &mut call.changes {
            change.hunks.clear();
        }
    }
    Some(event).filter(|event| !matches!(&event.kind, EventKind::Prompt(prompt) if prompt.text.is_empty()))
}

/// The notes of a summarizer's brief that have a note's form and are on a turn that it was shown.
pub(crate) fn given_notes(brief: &Brief, coverage: &Coverage, redactor: &Redactor) -> Vec<GivenNote> {
    let given = |note: &TurnNote| {
        let (session, turn, began) = coverage.turns.get(note.turn.checked_sub(1)?)?.clone();
        let line = clip(&safe_line(redactor, &note.line), LINE_CHARS).into_owned();
        Note::parse(&line).map(|_| GivenNote { session, turn, began, line })
    };
    brief.notes.iter().filter_map(given).take(NOTES).collect()
}

/// Takes in a summarizer's brief, or records the redacted reason why there is none.
pub(crate) fn take_summary(
    context: &Context,
    draft: &mut Draft,
    place: &mut TaskRef,
    answer: &Result<Brief, String>,
    coverage: &[Summarized],
) {
    // The task, or one of its sessions, may have been forgotten while the model was thinking.
    let record = draft.record();
    if Index::new(record).task(place).is_none() || coverage.iter().any(|seen| record.is_forgotten(&seen.session)) {
        return;
    }
    open_task(context, draft, place);
    remove_task_facts(draft, place, |change| matches!(change, TaskChange::SummarizerFailed(_)));
    let brief = match answer {
        Ok(brief) => brief.clone(),
        Err(why) => return add_task_fact(draft, place, context.now, TaskChange::SummarizerFailed(why.clone())),
    };
    for seen in coverage {
        add_task_fact(draft, place, context.now.max(seen.ended), TaskChange::Summarized(seen.clone()));
    }
    // It is as new as the last turn that it saw, however long the model took.
    let time = coverage.iter().map(|seen| seen.ended).max().unwrap_or_default();
    take_edits(context, draft, place, Edits { brief, ..Edits::default() }, Origin::Summarizer, time);
}
