//! Adds calls to a transcript, and completes them once their results are read.

use super::{Call, CallKind, Change, Event, EventId, EventKind, Outcome, Transcript, paths, shell_changes};

impl Transcript {
    /// Adds a tool call.
    pub fn call(&mut self, call: Call) -> EventId {
        self.push(EventKind::Call(Box::new(call)))
    }

    /// An earlier call, to amend. `None` if `id` is no call or was retracted.
    pub fn call_mut(&mut self, id: EventId) -> Option<&mut Call> {
        match &mut self.events.get_mut(id.0)?.as_mut()?.kind {
            EventKind::Call(call) => Some(call),
            _ => None,
        }
    }

    /// Gives a call its outcome and output.
    pub fn finish_call(&mut self, id: EventId, outcome: Outcome, output: &str) {
        if let Some(call) = self.call_mut(id) {
            call.outcome = outcome;
            self.set_output(id, output);
        }
    }

    /// Gives a call its whole output, without the client's wrapping. Set the outcome first: more of a failure is kept.
    pub fn set_output(&mut self, id: EventId, output: &str) {
        let Some(Some(Event { kind: EventKind::Call(call), .. })) = self.events.get(id.0) else { return };
        // Only the command tells that its output is a secret, so that is masked before any of it is cut.
        let output = match call.kind {
            CallKind::Shell => self.findings.mask_output(&call.subject, output),
            CallKind::Read => self.findings.mask_file(&call.subject, output),
            _ => output.into(),
        };
        self.outputs.keep(id, &output, matches!(call.outcome, Outcome::Failed(_)));
    }

    /// Replaces a call's changes with those that its result reports. One with no hunks keeps the text that the call
    /// had for that file.
    pub fn set_changes(&mut self, id: EventId, mut changes: Vec<Change>) {
        let Some(Some(Event { kind: EventKind::Call(call), .. })) = self.events.get_mut(id.0) else { return };
        for change in changes.iter_mut().filter(|change| change.hunks.is_empty()) {
            let same = call.changes.iter_mut().filter(|known| paths::may_be_same(&known.path, &change.path));
            if let Some(known) = same.max_by_key(|known| known.path.len()) {
                (change.held, change.ends_move) = (known.held.take(), change.ends_move || known.ends_move);
            }
        }
        for replaced in &call.changes {
            self.edit_texts.release(replaced);
        }
        self.edit_texts.hold(&mut changes, &self.findings);
        call.changes = changes;
    }

    /// Takes the text of its edits out of a call that is about to be added, while its command is still whole.
    pub(super) fn take_edit_texts(&mut self, call: &mut Call) {
        if let Some(written) = call.written.take() {
            self.findings.mask_file(&call.subject, &written);
        }
        let folder = call.folder.take().unwrap_or_default();
        if call.kind == CallKind::Shell {
            let (changes, before_failure) = shell_changes::spelled_out(&call.subject, &folder);
            (call.spelled_out, call.spelled_before_failure) = (changes, before_failure.try_into().unwrap_or(u16::MAX));
        }
        self.edit_texts.hold(&mut call.changes, &self.findings);
        self.edit_texts.hold(&mut call.spelled_out, &self.findings);
    }
}
