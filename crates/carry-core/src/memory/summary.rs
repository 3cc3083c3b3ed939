//! What a summarizer is asked, and what becomes of its answer.

use super::deletions::{Said, strike};
use super::{Memory, Subject};
use crate::digest::Turn;
use crate::page::parse::Changes;
use crate::page::{self, Stated};
use crate::store::Summarized;
use crate::{Brief, Conversation, Event, EventKind, Origin, Result, SessionKey, SummaryRequest, marker};

/// How far into each session a request reached.
pub(crate) type Coverage = Vec<(SessionKey, Summarized)>;

impl Memory<'_> {
    /// The request for the turns that no summarizer has seen. `None` if there are none.
    pub(crate) fn summary_request<C: std::borrow::Borrow<Conversation>>(
        &mut self,
        subject: &Subject,
        conversation: impl Fn(&SessionKey) -> Result<Option<C>>,
    ) -> Result<Option<(SummaryRequest, Coverage)>> {
        let Some(view) = self.view(subject)? else { return Ok(None) };
        let Some(task) = self.branches[&subject.branch].task(&view.task) else { return Ok(None) };
        let (mut events, mut coverage) = (Vec::new(), Coverage::new());
        for part in &task.parts {
            let Some(conversation) = conversation(&part.session)? else { continue };
            let mut turns = Turn::all(conversation.borrow());
            turns.retain(|turn| {
                let is_new = |seen: Summarized| {
                    turn.number > seen.turn
                        || turn.ended > seen.ended
                        || (turn.number == seen.turn && turn.events.len() != seen.events)
                };
                part.turns.iter().any(|(first, last)| (*first..=*last).contains(&turn.number))
                    && part.summarized.is_none_or(is_new)
            });
            events.extend(turns.iter().flat_map(|turn| turn.events).filter_map(without_own_text));
            let last =
                turns.last().map(|turn| Summarized { turn: turn.number, events: turn.events.len(), ended: turn.ended });
            coverage.extend(last.map(|last| (part.session.clone(), last)));
        }
        if events.is_empty() {
            return Ok(None);
        }
        let deleted = &self.branches[&subject.branch].deleted;
        for event in &mut events {
            let time = event.time.unwrap_or_default();
            match &mut event.kind {
                EventKind::Prompt(prompt) => strike(deleted, &mut prompt.text, Said::ByUser(time)),
                EventKind::Reply(text) => strike(deleted, text, Said::ByOther(time)),
                _ => {}
            }
        }
        let redactor = &self.project.redactor;
        let texts = |entries: &[Stated]| entries.iter().map(|entry| redactor.redact(&entry.text)).collect();
        let previous = task.briefs.iter().rfind(|stored| stored.origin != Origin::Edited).map(|stored| {
            let mut brief = stored.brief.clone();
            let lists = [&mut brief.pending, &mut brief.questions, &mut brief.gotchas].into_iter().flatten();
            let prose = [&mut brief.description, &mut brief.goal, &mut brief.status, &mut brief.next_step];
            lists.chain(prose).for_each(|text| redactor.redact_in_place(text));
            brief
        });
        let repository = page::render_repository(&view, redactor);
        Ok(Some((
            SummaryRequest {
                previous,
                rules: texts(&view.rules),
                decisions: texts(&view.decisions),
                repository,
                events,
            },
            coverage,
        )))
    }

    /// Takes in a summarizer's brief, or notes why there is none.
    pub(crate) fn take_summary(
        &mut self,
        subject: &mut Subject,
        answer: Result<Brief, String>,
        coverage: &Coverage,
    ) -> Result<()> {
        subject.task = subject.task.as_ref().map(|task| self.ledger.task_now(task).to_owned());
        // The task may have been forgotten while the model was thinking.
        if subject
            .task
            .as_ref()
            .is_none_or(|id| self.project.or_warn(self.branch(&subject.branch).map(|branch| branch.task(id).is_none())))
        {
            return Ok(());
        }
        let failure = answer.as_ref().err().map(|why| self.project.redactor.redact(why).into_string());
        let task = self.task_mut(subject)?;
        task.summarizer_failure = failure;
        let Ok(brief) = answer else { return Ok(()) };
        for (session, seen) in coverage {
            task.parts
                .iter_mut()
                .filter(|part| part.session == *session)
                .for_each(|part| part.summarized = Some(*seen));
        }
        // It is as new as the last turn that it saw, however long the model took.
        let time = coverage.iter().map(|(_, seen)| seen.ended).max().unwrap_or_default();
        self.take_changes(subject, Changes { brief, ..Changes::default() }, Origin::Summarizer, time)
    }
}

fn without_own_text(event: &Event) -> Option<Event> {
    let mut event = event.clone();
    match &mut event.kind {
        EventKind::Prompt(prompt) => prompt.text = marker::without_own_text(&prompt.text).trim().to_owned(),
        EventKind::Call(call) if marker::revision(&call.output).is_some() => call.output.clear(),
        _ => {}
    }
    Some(event).filter(|event| !matches!(&event.kind, EventKind::Prompt(prompt) if prompt.text.is_empty()))
}
