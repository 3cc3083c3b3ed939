//! Gets a handoff and the request for notes to a session that is starting.

use std::time::Duration;

use carry_redact::Redacted;

use super::Engine;
use super::delivery::Delivery;
use super::operation::CommitOptions;
use super::sessions::Pending;
use crate::changes::{Due, Start, StartReason, due_at_start};
use crate::error::Result;
use crate::handoff::{Handoff, Sources, view};
use crate::model::Timestamp;
use crate::plugin::Found;
use crate::project::Context;
use crate::publish::EditableFiles;

/// A start takes in no more sessions than this, so that the first one in an old project is not held up.
const SESSIONS: usize = 20;
/// Of sessions that are not urgent, it reads no more than this.
const SPARE_BYTES: u64 = 4 << 20;
/// How long it waits for another process to let go of the store.
const PATIENCE: Duration = Duration::from_secs(2);

impl Engine {
    /// Takes in the newest of `sessions` that have changed, and gives the text to put before a starting session's model.
    /// The others are left for [`Self::catch_up`].
    ///
    /// A new session gets the branch's handoff once, and a cleared or compacted one its own task's. [`NOTE_REQUEST`](crate::NOTE_REQUEST)
    /// follows it. Where there is no handoff, the rules for all of the user's projects take its place, and after
    /// [`Self::skip_next_start`] the request comes alone. A resumed session is told, once, what other sessions have done on
    /// its task since its last turn. There is no text for a headless session, or for one begun by [`Self::hand_over`]. The
    /// text has at most 9,500 characters, since some clients cut a hook's output at 10,000.
    ///
    /// With a page, [`Self::take_notices`] has a line for the user. In a project with no past, nothing is written.
    ///
    /// A store that is locked or cannot be written is a warning, and the text is given all the same.
    pub fn start_session(&self, start: &Start, sessions: &[Found]) -> Result<Option<Redacted>> {
        let snapshot = self.store.snapshot()?;
        let mut pending = self.pending(&snapshot, sessions);
        let is_other = |pending: &Pending| pending.found.session.key() != start.session;
        let has_others = || {
            pending.iter().any(is_other) || snapshot.record().sessions.iter().any(|known| known.key != start.session)
        };
        // Some clients call at the first prompt, when the new session is on disk. It is not the work to go on with.
        if !(start.reason == StartReason::Compact || (start.reason == StartReason::Resume && has_others())) {
            pending.retain(is_other);
        }
        let context = Context::new(&self.project);
        if pending.is_empty()
            && snapshot.is_empty()
            && !EditableFiles::read(&self.project, &snapshot).has_shared_memory()
        {
            let delivery = start.is_fresh().then(|| Delivery::of_user_rules(&Sources::new(&context, &snapshot)));
            return Ok(delivery.and_then(|delivery| delivery.announce(&self.project)));
        }
        let batch = self.read_pending(&context, &affordable(pending), || {})?;
        let options = CommitOptions { staging: Some(&batch.staging), patience: Some(PATIENCE) };
        let changed = self.change(&context, options, |operation| {
            batch.take_in(operation.context, &mut operation.transaction);
            operation.publish(&[], |sources, transaction, publication| {
                let place = match due_at_start(sources, transaction.state_mut(), start)? {
                    Due::Nothing => return Ok(None),
                    Due::Request => return Ok(Some(Delivery::of_request(&self.project))),
                    Due::UserRules => return Ok(Some(Delivery::of_user_rules(sources))),
                    Due::News(news) => return Ok(Some(Delivery::of_news(&self.project, *news))),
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

    /// A branch's handoff as it is to be given to a session for which the user has not asked for it. There is none after
    /// [`Self::skip_next_start`], and one that is older than `stale_days` has no request to act on.
    pub fn offer(&self, mut handoff: Handoff) -> Result<Option<Handoff>> {
        handoff.unanswered &= !Context::new(&self.project).has_expired(handoff.updated);
        Ok((!self.store.snapshot()?.state().skip_next_start).then_some(handoff))
    }

    /// Lets the next new or cleared session start without a handoff.
    pub fn skip_next_start(&self) -> Result<()> {
        self.set_skip(true)
    }

    /// Takes [`Self::skip_next_start`] back, as after a session of an assistant that has no hook to use it up.
    pub fn cancel_skip(&self) -> Result<()> {
        self.set_skip(false)
    }

    fn set_skip(&self, skips: bool) -> Result<()> {
        let changed = self.change_now(|operation| {
            operation.transaction.state_mut().skip_next_start = skips;
            Ok(())
        });
        changed.map(drop)
    }
}

/// Whether [`Engine::skip_next_start`] is in force.
pub fn skips_next_start(engine: &Engine) -> Result<bool> {
    Ok(engine.store.snapshot()?.state().skip_next_start)
}

/// Whether work that was last `updated` then is too old for a start to be given all of its handoff.
pub fn has_expired(engine: &Engine, updated: Timestamp) -> bool {
    Context::new(&engine.project).has_expired(updated)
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
