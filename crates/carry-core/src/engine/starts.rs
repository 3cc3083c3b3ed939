//! Gets a handoff to a session that is starting.

use std::path::Path;
use std::time::Duration;

use carry_redact::Redacted;

use super::Engine;
use super::operation::CommitOptions;
use super::sessions::Pending;
use crate::changes::{Start, StartReason, note_launch, task_for_start};
use crate::error::Result;
use crate::handoff::{Audience, Handoff, Sources, View, render, view};
use crate::model::TaskRef;
use crate::plugin::{Found, Handover};
use crate::project::Context;
use crate::publish::plan_launch_copy;

/// The most that a starting session is given, in characters. Some clients cut a hook's output at 10,000.
const HOOK_BUDGET: usize = 9_500;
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
            Ok(plan_launch_copy(operation.context, &mut operation.transaction, &handoff.markdown))
        })?;
        Ok(Handover::new(changed.value, handoff.markdown.clone(), task.clone(), handoff.unanswered))
    }

    /// Takes in the newest of `sessions` that have changed, and gives the text to put before a starting session's model.
    /// The others are left for [`Self::catch_up`].
    ///
    /// A new session gets the branch's handoff once, and a cleared or compacted one its own task's. There is no text for
    /// a resumed or headless session, one begun by [`Self::hand_over`], or the first after [`Self::skip_next_start`].
    /// The text has at most 9,500 characters, since some clients cut a hook's output at 10,000.
    ///
    /// A store that is locked or cannot be written is a warning, and the text is given all the same.
    pub fn start_session(&self, start: &Start, sessions: &[Found]) -> Result<Option<Redacted>> {
        let snapshot = self.store.snapshot()?;
        let mut pending = self.pending(&snapshot, sessions);
        pending.retain(|pending| start.reason == StartReason::Compact || pending.found.session.key() != start.session);
        if pending.is_empty() && self.project.options.targets.is_empty() && snapshot.is_empty() {
            return Ok(None);
        }
        let context = Context::new(&self.project);
        let batch = self.read_pending(&context, &affordable(pending), || {})?;
        let options = CommitOptions { staging: Some(&batch.staging), patience: Some(PATIENCE) };
        let changed = self.change(&context, options, |operation| {
            batch.take_in(operation.context, &mut operation.transaction);
            operation.publish(&[], |sources, transaction, publication| {
                let Some(place) = task_for_start(sources, transaction.state_mut(), start) else { return Ok(None) };
                let text = |view: &View, file: &Path| text_for_start(sources, &place, view, start.reason, file);
                Ok(match (&publication.handoff, &publication.view) {
                    (Some(active), Some(view)) if active.place == place => Some(text(view, &active.path)),
                    _ => {
                        view(sources, &place)?.map(|view| text(&view, &sources.snapshot.layout.handoff(&place.branch)))
                    }
                })
            })
        })?;
        Ok(changed.value)
    }

    /// Lets the next new or cleared session start clean.
    pub fn skip_next_start(&self) -> Result<()> {
        let changed = self.change_now(|operation| {
            operation.transaction.state_mut().skip_next_start = true;
            Ok(())
        });
        changed.map(drop)
    }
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

/// `file` is where the whole handoff can be read.
fn text_for_start(sources: &Sources, place: &TaskRef, view: &View, reason: StartReason, file: &Path) -> Redacted {
    let Context { project, now, .. } = sources.context;
    let audience = if reason == StartReason::Compact {
        Audience::Compacted
    } else if now.since(sources.updated(view, &place.branch)) > project.options.stale_after() {
        Audience::Expired(file.to_owned())
    } else {
        Audience::Newcomer
    };
    render(project, &place.branch, view, &audience, project.options.budget.min(HOOK_BUDGET))
}
