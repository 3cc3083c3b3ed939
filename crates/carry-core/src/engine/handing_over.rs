//! Readies a handoff for a session that carry or the user is about to start.

use super::Engine;
use super::operation::Operation;
use crate::changes::note_launch;
use crate::error::Result;
use crate::handoff::{Handoff, Sources};
use crate::plugin::history::History;
use crate::plugin::{Found, Handover};
use crate::project::Context;
use crate::publish::plan_launch_copy;
use crate::recall::history;

impl Engine {
    /// Freezes a copy of a handoff for a fresh session of the provider `assistant`.
    ///
    /// That assistant's next start, if it comes within ten minutes, gets nothing from [`Self::start_session`].
    pub fn hand_over(&self, handoff: &Handoff, assistant: &str) -> Result<Handover> {
        self.hand_over_by(handoff, assistant, None)
    }

    /// [`Self::hand_over`] for a client that the process with this id starts and waits for, or becomes. A start that
    /// comes after that process has ended is served as usual, so a launch that fails costs nothing.
    pub fn hand_over_by(&self, handoff: &Handoff, assistant: &str, process: Option<u32>) -> Result<Handover> {
        let task = &handoff.place.task;
        let changed = self.change_now(|operation| {
            note_launch(operation.context, &mut operation.transaction, assistant, task.clone(), process);
            Ok(freeze(operation, handoff))
        })?;
        Ok(changed.value.asking(self.project.note_request()))
    }

    /// [`Self::hand_over`] for a session that a script runs. Its prompts ask for no notes, and the assistant's next
    /// interactive start is served as usual.
    pub fn hand_over_to_script(&self, handoff: &Handoff) -> Result<Handover> {
        Ok(self.change_now(|operation| Ok(freeze(operation, handoff)))?.value)
    }

    /// A handoff and the newest turns of its task, to be written as a session of another assistant. Turns are read from
    /// `sessions`, or from the saved transcript of one that its client has deleted. Nothing is written.
    pub fn history(&self, handoff: &Handoff, sessions: &[Found]) -> Result<History> {
        let context = Context::new(&self.project);
        let (draft, _) = self.read(&context)?;
        let known = sessions.iter().filter(|found| draft.record().sessions.get(&found.session.key()).is_some());
        Ok(history(&Sources::new(&context, &draft), handoff, &self.past_sessions(known.cloned())?))
    }

    /// [`Self::hand_over_by`] for a session that has the handoff in its `history`, and so needs no copy.
    pub fn hand_over_history(&self, history: &History, assistant: &str, process: Option<u32>) -> Result<()> {
        let changed = self.change_now(|operation| {
            note_launch(operation.context, &mut operation.transaction, assistant, history.task.clone(), process);
            Ok(())
        });
        changed.map(drop)
    }
}

/// Adds a copy of a handoff to a change. It is redacted again, since a secret may have become known after it was made.
fn freeze(operation: &mut Operation, handoff: &Handoff) -> Handover {
    let markdown = operation.context.project.redactor.redact(&handoff.markdown);
    let file = plan_launch_copy(operation.context, &mut operation.transaction, &markdown);
    Handover::new(file, markdown, handoff.place.task.clone(), handoff.unanswered)
}
