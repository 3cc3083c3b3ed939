//! Gets a handoff and the request for notes to a session that is starting.

use std::time::Duration;

use carry_redact::Redacted;

use super::Engine;
use super::delivery::Delivery;
use super::operation::{CommitOptions, Operation};
use super::sessions::Pending;
use crate::changes::{Due, Start, StartReason, due_at_start, note_launch};
use crate::error::Result;
use crate::handoff::{Handoff, Sources, view};
use crate::language::NOTE_REQUEST;
use crate::plugin::{Found, Handover};
use crate::project::Context;
use crate::publish::{EditableFiles, plan_launch_copy};

/// A start takes in no more sessions than this, so that the first one in an old project is not held up.
const SESSIONS: usize = 20;
/// Of sessions that are not urgent, it reads no more than this.
const SPARE_BYTES: u64 = 4 << 20;
/// How long it waits for another process to let go of the store.
const PATIENCE: Duration = Duration::from_secs(2);

impl Engine {
    /// Freezes a copy of a handoff for a fresh session of the provider `assistant`.
    ///
    /// That assistant's next start, if it comes within ten minutes, gets nothing from [`Self::start_session`].
    pub fn hand_over(&self, handoff: &Handoff, assistant: &str) -> Result<Handover> {
        let task = &handoff.place.task;
        let changed = self.change_now(|operation| {
            note_launch(operation.context, &mut operation.transaction, assistant, task.clone());
            Ok(freeze(operation, handoff))
        })?;
        Ok(changed.value.asking(self.project.options.notes.then_some(NOTE_REQUEST)))
    }

    /// [`Self::hand_over`] for a session that a script runs. Its prompts ask for no notes, and the assistant's next
    /// interactive start is served as usual.
    pub fn hand_over_to_script(&self, handoff: &Handoff) -> Result<Handover> {
        Ok(self.change_now(|operation| Ok(freeze(operation, handoff)))?.value)
    }

    /// Takes in the newest of `sessions` that have changed, and gives the text to put before a starting session's model.
    /// The others are left for [`Self::catch_up`].
    ///
    /// A new session gets the branch's handoff once, and a cleared or compacted one its own task's. [`NOTE_REQUEST`]
    /// follows it. Where there is no handoff, the rules for all of the user's projects take its place, and after
    /// [`Self::skip_next_start`] the request comes alone. There is no text for a resumed or headless session, or for one
    /// begun by [`Self::hand_over`]. The text has at most 9,500 characters, since some clients cut a hook's output at 10,000.
    ///
    /// With a page, [`Self::take_notices`] has a line for the user. In a project with no past, nothing is written.
    ///
    /// A store that is locked or cannot be written is a warning, and the text is given all the same.
    pub fn start_session(&self, start: &Start, sessions: &[Found]) -> Result<Option<Redacted>> {
        let snapshot = self.store.snapshot()?;
        let mut pending = self.pending(&snapshot, sessions);
        pending.retain(|pending| start.reason == StartReason::Compact || pending.found.session.key() != start.session);
        let context = Context::new(&self.project);
        if pending.is_empty() && snapshot.is_empty() && !EditableFiles::read(&self.project).has_shared_memory() {
            let delivery = start.is_fresh().then(|| Delivery::of_user_rules(&Sources::new(&context, &snapshot)));
            return Ok(delivery.and_then(|delivery| delivery.announce(&self.project)));
        }
        let batch = self.read_pending(&context, &affordable(pending), || {})?;
        let options = CommitOptions { staging: Some(&batch.staging), patience: Some(PATIENCE) };
        let changed = self.change(&context, options, |operation| {
            batch.take_in(operation.context, &mut operation.transaction);
            operation.publish(&[], |sources, transaction, publication| {
                let place = match due_at_start(sources, transaction.state_mut(), start) {
                    Due::Nothing => return Ok(None),
                    Due::Request => return Ok(Some(Delivery::of_request(&self.project))),
                    Due::UserRules => return Ok(Some(Delivery::of_user_rules(sources))),
                    Due::Handoff(place) => place,
                };
                let delivery = match (&publication.handoff, &publication.view) {
                    (Some(active), Some(view)) if active.place == place => {
                        Delivery::of_task(sources, &place, view, start.reason, &active.path)
                    }
                    _ => match view(sources, &place)? {
                        Some(view) => {
                            let file = sources.snapshot.layout.handoff(&place.branch);
                            Delivery::of_task(sources, &place, &view, start.reason, &file)
                        }
                        None => Delivery::of_user_rules(sources),
                    },
                };
                Ok(Some(delivery))
            })
        })?;
        Ok(changed.value.and_then(|delivery| delivery.announce(&self.project)))
    }

    /// Lets the next new or cleared session start without a handoff.
    pub fn skip_next_start(&self) -> Result<()> {
        let changed = self.change_now(|operation| {
            operation.transaction.state_mut().skip_next_start = true;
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

/// The pending sessions that a start has time for.
fn affordable(mut pending: Vec<Pending>) -> Vec<Found> {
    pending.sort_by_key(|pending| !pending.is_urgent);
    let mut spent = 0;
    let due = pending.into_iter().take(SESSIONS).take_while(|pending| {
        spent += if pending.is_urgent { 0 } else { pending.found.session.locator.bytes };
        spent <= SPARE_BYTES
    });
    due.map(|pending| pending.found).collect()
}
