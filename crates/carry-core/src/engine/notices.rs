//! Tells the user what edits of the handoff added and revoked.

use std::sync::PoisonError;
use std::time::Duration;

use super::Engine;
use crate::model::{DecisionKind, Scope};
use crate::project::Project;
use crate::store::{Snapshot, Untold};
use crate::text::{clip, counted, safe_line};

/// This many entries of each sort are named, and the others are counted.
const NAMED: usize = 5;
const NAME_CHARS: usize = 120;
/// How long to wait for the lock in order to note what has been told. Without it, that is told once more.
const PATIENCE: Duration = Duration::from_millis(500);

/// What a store has as untold, and the lines that tell it.
pub(super) struct Notices {
    untold: Untold,
    lines: Vec<String>,
}

impl Notices {
    pub(super) fn of(project: &Project, snapshot: &Snapshot) -> Self {
        let untold = snapshot.state().untold.clone();
        let entries = &snapshot.record().entries;
        // The entries of a session that has been forgotten since are no longer there.
        let changes = untold.entries.iter().filter_map(|id| entries.get(id)).filter_map(|entry| match &entry.reverts {
            Some(target) => Some(("revoked", entries.get(target)?)),
            None => Some(("added", entry)),
        });
        let changes: Vec<_> = changes.collect();
        let mut lines = Vec::new();
        for (kind, noun) in [(DecisionKind::Rule, "rule"), (DecisionKind::Decision, "decision")] {
            for verb in ["added", "revoked"] {
                let mut alike = changes.iter().filter(|(done, entry)| *done == verb && entry.kind == kind);
                for (_, entry) in alike.by_ref().take(NAMED) {
                    let text = safe_line(&project.redactor, &entry.line());
                    let extent = if entry.scope == Scope::User { " for all your projects" } else { "" };
                    lines.push(format!(
                        "An edit of the handoff {verb} the {noun} \"{}\"{extent}",
                        clip(&text, NAME_CHARS)
                    ));
                }
                if let more @ 1.. = alike.count() {
                    let more = counted(more, &format!("more {noun}"));
                    lines.push(format!("An edit of the handoff {verb} {more}; `carry decisions` lists them"));
                }
            }
        }
        lines.extend(untold.warnings.iter().map(|warning| project.redactor.redact(warning).into_string()));
        Self { untold, lines }
    }
}

impl Engine {
    /// Gives the notices of a store that was only read. They stay untold in it.
    pub(super) fn tell(&self, notices: Notices) {
        for line in notices.lines {
            self.project.tell(line);
        }
    }

    /// Gives the notices of a store that has just been written. They count as told once they have been taken.
    pub(super) fn tell_once(&self, notices: Notices) {
        self.told.lock().unwrap_or_else(PoisonError::into_inner).clone_from(&notices.untold);
        self.tell(notices);
    }

    /// Notes in the store that the notices have been taken. If that fails, they are only given again.
    pub(super) fn mark_told(&self) {
        let told = std::mem::take(&mut *self.told.lock().unwrap_or_else(PoisonError::into_inner));
        if !told.is_empty() {
            _ = self.change_state(Some(PATIENCE), |state| state.untold.remove(&told));
        }
    }
}
