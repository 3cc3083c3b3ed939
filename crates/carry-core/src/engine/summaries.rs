//! Has a model write a brief.

use std::collections::BTreeSet;
use std::sync::{Arc, PoisonError};

use super::Engine;
use super::intake::Batch;
use super::operation::CommitOptions;
use crate::changes::{Coverage, given_notes, summary_request, take_summary};
use crate::error::Result;
use crate::handoff::{Handoff, Sources};
use crate::model::{Conversation, SessionKey, TaskRef};
use crate::plugin::{Summarizer, SummaryRequest};
use crate::project::{Context, saved_conversation};
use crate::record::{GivenNote, Index};
use crate::store::{Draft, Snapshot};

impl Engine {
    /// Exactly what [`Self::summarize`] would ask. `None` if there has been no turn since the last summary.
    pub fn summary_request(&self, handoff: &Handoff) -> Result<Option<SummaryRequest>> {
        Ok(self.request_with_coverage(&handoff.place)?.map(|(request, _)| request))
    }

    /// Has a model write a brief for a handoff's task, and gives the handoff with it.
    ///
    /// The summarizer's failure is no error: the handoff stands as it was, with the reason in its notes and in the
    /// warnings. The store is not locked while the model thinks, and dropping the future loses nothing.
    pub async fn summarize(&self, summarizer: &dyn Summarizer, handoff: Handoff) -> Result<Handoff> {
        let Some((request, coverage)) = self.request_with_coverage(&handoff.place)? else { return Ok(handoff) };
        let answer = summarizer.summarize(&request).await.map_err(|error| {
            let why = self.redactor().redact(&format!("The summarizer {} gave no brief: {error}", summarizer.id()));
            self.project.warn(&why);
            why.into_string()
        });
        let mut place = handoff.place.clone();
        if let Ok(brief) = &answer {
            let notes = given_notes(brief, &coverage, self.redactor());
            if !notes.is_empty() && self.project.options.notes {
                place = self.take_notes(&notes, &coverage)?.unwrap_or(place);
            }
        }
        let changed = self.change_now(|operation| {
            let mut place = place.clone();
            take_summary(operation.context, &mut operation.transaction, &mut place, &answer, &coverage.sessions);
            operation.deliver(&place, handoff.copy.is_some())
        })?;
        changed.into_handoff(&self.project)
    }

    /// Records a summarizer's notes, and digests their sessions again with them. Gives the task that the last turn which
    /// it saw is then a part of.
    fn take_notes(&self, notes: &[GivenNote], coverage: &Coverage) -> Result<Option<TaskRef>> {
        let context = Context::new(&self.project);
        let add_notes = |draft: &mut Draft| {
            for note in notes {
                if !draft.record().is_forgotten(&note.session) {
                    draft.put(note.clone());
                }
            }
        };
        let (mut draft, _) = self.read(&context)?;
        add_notes(&mut draft);
        let mut conversations = Vec::new();
        for session in BTreeSet::from_iter(notes.iter().map(|note| &note.session)) {
            let Some((conversation, now)) = self.conversation(&draft, session)?.zip(draft.session(session)) else {
                continue;
            };
            // One that has gone on meanwhile gets its notes when it is next read.
            if conversation.session.locator == now.locator {
                conversations.push(Conversation::clone(&conversation));
            }
        }
        let batch = Batch::of(&context, &self.store, &draft, conversations);
        let options = CommitOptions { staging: Some(&batch.staging), patience: None };
        let changed = self.change(&context, options, |operation| {
            add_notes(&mut operation.transaction);
            batch.take_in(operation.context, &mut operation.transaction);
            let index = Index::new(operation.transaction.record());
            let span = coverage.sessions.last().and_then(|last| {
                index.record.sessions.get(&last.session)?.spans.iter().find(|span| span.has_turn(last.turn))
            });
            Ok(span.map(|span| index.place_of(span)))
        })?;
        Ok(changed.value)
    }

    fn request_with_coverage(&self, place: &TaskRef) -> Result<Option<(SummaryRequest, Coverage)>> {
        let context = Context::new(&self.project);
        let (draft, _) = self.read(&context)?;
        summary_request(&Sources::new(&context, &draft), place, |session| self.conversation(&draft, session))
    }

    /// A session as the last update read it, or else as it was saved.
    fn conversation(&self, snapshot: &Snapshot, session: &SessionKey) -> Result<Option<Arc<Conversation>>> {
        match self.recent.lock().unwrap_or_else(PoisonError::into_inner).get(session) {
            Some(recent) if self.project.secrets.known().is_empty() => Ok(Some(Arc::clone(recent))),
            // A session that was read after it may have given a secret away.
            Some(recent) => {
                let mut conversation = Conversation::clone(recent);
                conversation.redact_again(self.project.erasers().own.redactor());
                Ok(Some(Arc::new(conversation)))
            }
            None => Ok(saved_conversation(&self.project, snapshot, session)?.map(Arc::new)),
        }
    }
}
