//! Has a model write a brief.

use std::sync::{Arc, PoisonError};

use super::Engine;
use crate::changes::{summary_request, take_summary};
use crate::error::Result;
use crate::handoff::{Handoff, Sources};
use crate::model::{SessionKey, TaskRef};
use crate::plugin::{Summarizer, SummaryRequest};
use crate::project::{Context, saved_conversation};
use crate::record::Summarized;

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
        let changed = self.change_now(|operation| {
            let mut place = handoff.place.clone();
            take_summary(operation.context, &mut operation.transaction, &mut place, &answer, &coverage);
            operation.deliver(&place, handoff.copy.is_some())
        })?;
        changed.into_handoff(&self.project)
    }

    fn request_with_coverage(&self, place: &TaskRef) -> Result<Option<(SummaryRequest, Vec<Summarized>)>> {
        let context = Context::new(&self.project);
        let (draft, _) = self.read(&context)?;
        // A session as the last update read it, or else as it was saved.
        let conversation =
            |session: &SessionKey| match self.recent.lock().unwrap_or_else(PoisonError::into_inner).get(session) {
                Some(recent) => Ok(Some(Arc::clone(recent))),
                None => Ok(saved_conversation(&self.project, &draft, session)?.map(Arc::new)),
            };
        summary_request(&Sources::new(&context, &draft), place, conversation)
    }
}
