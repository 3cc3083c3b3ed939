//! What hooks remember about one session, so that each handoff is delivered once.

use std::fs;

use carry_core::StartReason;
use carry_core::integration::{HookEvent, HookKind, Integration};
use serde::{Deserialize, Serialize};

use super::queue::Job;
use super::returning::Others;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Mark {
    /// How to find the session, once it has had a turn.
    pub(super) changed: Option<Job>,
    /// The event whose delivery waits for the next prompt.
    pending: Option<HookKind>,
    /// Whether its start has been answered. A project's first session leaves no store that would remember it.
    started: bool,
    /// Whether the last compaction has been answered.
    compacted: bool,
    /// The transcript's size at the last prompt.
    bytes: Option<u64>,
    pub(super) others: Others,
}

/// What an event calls for, beyond its mark.
pub(super) enum Work {
    Start(StartReason),
    /// The session is to be told of other sessions' work, if any has changed since they stood so.
    Prompt(Others),
    /// A milestone is a compaction or a session's end.
    Save {
        milestone: bool,
    },
}

impl Mark {
    /// Notes `event`, and says what else it calls for.
    pub(super) fn advance(&mut self, integration: &dyn Integration, event: &HookEvent, job: &Job) -> Option<Work> {
        let due = match event.kind {
            HookKind::Started | HookKind::Cleared if event.deferred => {
                self.pending = Some(event.kind);
                return None;
            }
            // Hooks installed both for the user and for the project fire twice.
            HookKind::Started | HookKind::Cleared if std::mem::replace(&mut self.started, true) => HookKind::Resumed,
            HookKind::Started | HookKind::Cleared => event.kind,
            HookKind::Resumed => {
                self.bytes = None;
                // What it has missed must wait for a reply that the client does not throw away.
                (!event.deferred).then_some(event.kind)?
            }
            HookKind::Compacted if std::mem::replace(&mut self.compacted, true) => return None,
            HookKind::Compacted if event.deferred => {
                self.pending.get_or_insert(event.kind);
                return None;
            }
            HookKind::Compacted => event.kind,
            HookKind::Prompt => {
                let bytes = event.transcript.as_ref().and_then(|path| fs::metadata(path).ok()).map(|file| file.len());
                let seen = std::mem::replace(&mut self.bytes, bytes);
                let unannounced = || seen.is_some_and(|offset| integration.compacted_since(event, offset));
                let due = self.pending.take().or_else(|| unannounced().then_some(HookKind::Compacted));
                let Some(due) = due else { return Some(Work::Prompt(self.others)) };
                due
            }
            HookKind::Turn => {
                (self.changed, self.compacted) = (Some(job.clone()), false);
                return None;
            }
            HookKind::Compacting => {
                self.compacted = false;
                if event.deferred {
                    self.pending.get_or_insert(HookKind::Compacted);
                }
                return Some(Work::Save { milestone: true });
            }
            HookKind::Ended => {
                self.changed = None;
                return Some(Work::Save { milestone: true });
            }
            HookKind::Failed => return Some(Work::Save { milestone: false }),
            _ => return None,
        };
        Some(Work::Start(match due {
            HookKind::Started => StartReason::Startup,
            HookKind::Cleared => StartReason::Clear,
            HookKind::Compacted => StartReason::Compact,
            _ => StartReason::Resume,
        }))
    }
}
