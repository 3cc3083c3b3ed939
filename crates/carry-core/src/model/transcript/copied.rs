//! Leaves out the turns that carry copied into a session when it wrote that, since they are another session's work.

use std::time::Duration;

use super::Transcript;
use super::event::{Event, EventKind};
use crate::text::marker;

/// The copies are written within this time of the first message, even by an import that dates them itself.
const WRITING: Duration = Duration::from_secs(2);

impl Transcript {
    /// Whether the session has only what carry wrote into it: a handoff, and perhaps a [`History`](crate::history::History).
    pub fn is_unused_history(mut self) -> bool {
        if let Some(first) = self.drop_copied_turns() {
            return self.events[first + 1..].iter().all(Option::is_none);
        }
        matches!(&self.events[..], [Some(Event { kind: EventKind::Prompt(only), .. })] if marker::opens_written_session(&only.text))
    }

    /// Of the first message it keeps what links the session to its task. Gives the place of that, or `None` if it opens
    /// no history.
    pub(super) fn drop_copied_turns(&mut self) -> Option<usize> {
        let (first, began, prompt) = self.events.iter_mut().enumerate().find_map(|(at, event)| match event {
            Some(Event { kind: EventKind::Prompt(prompt), time, .. }) => Some((at, *time, &mut prompt.text)),
            _ => None,
        })?;
        let mark = marker::history_in(prompt)?.to_owned();
        *prompt = format!("{} {}", marker::RESUME_OPEN, marker::resume_close(marker::task(prompt)?));
        let later = &mut self.events[first + 1..];
        let is_last = |event: &Option<Event>| matches!(event, Some(Event { kind: EventKind::Reply(text), .. }) if text.ends_with(&mark));
        // After a rewind into the copies, the last of them is gone.
        let is_early = |event: &&Option<Event>| {
            event
                .as_ref()
                .is_none_or(|event| event.time.zip(began).is_some_and(|(time, began)| time.since(began) <= WRITING))
        };
        let copies =
            later.iter().position(is_last).map_or_else(|| later.iter().take_while(is_early).count(), |last| last + 1);
        later[..copies].fill(None);
        Some(first)
    }
}
