//! What was typed while the assistant was working.
//!
//! Some versions record it only as it enters the queue, and others again when it is delivered. So it is taken at once,
//! and taken back if it comes a second time.

use carry_core::{EventId, PromptKind, Transcript};

/// A queue is a handful of messages. The bound keeps a file of nothing else from costing quadratic time.
const LONGEST: usize = 64;

struct Queued {
    text: String,
    event: EventId,
    /// It was given to the model within a turn, so a later prompt that reads the same is another one.
    absorbed: bool,
}

#[derive(Default)]
pub(super) struct Queue(Vec<Queued>);

impl Queue {
    pub(super) fn enqueue(&mut self, text: String, transcript: &mut Transcript) {
        let name = text.split_whitespace().next().and_then(|word| word.strip_prefix('/'));
        if name.is_some_and(|name| !name.contains(['/', '.'])) {
            return;
        }
        if self.0.len() == LONGEST {
            self.0.remove(0);
        }
        let event = transcript.prompt(PromptKind::MidTurn, text.as_str());
        self.0.push(Queued { text, event, absorbed: false });
    }

    /// The model was given `text` within the turn, or the oldest message if the record does not say which.
    pub(super) fn absorb(&mut self, text: Option<&str>) {
        let mut waiting = self.0.iter_mut().filter(|queued| !queued.absorbed);
        if let Some(queued) = waiting.find(|queued| text.is_none_or(|text| queued.text == text)) {
            queued.absorbed = true;
        }
    }

    /// The user took the waiting messages back into the editor.
    pub(super) fn withdraw(&mut self, transcript: &mut Transcript) {
        for queued in self.0.extract_if(.., |queued| !queued.absorbed) {
            transcript.retract_one(queued.event);
        }
    }

    /// `text` turned out not to be a message from the user.
    pub(super) fn disown(&mut self, text: &str, transcript: &mut Transcript) {
        for queued in self.0.extract_if(.., |queued| queued.text == text) {
            transcript.retract_one(queued.event);
        }
    }

    /// A record of its own holds `text`, which may be one queued message or several joined.
    pub(super) fn deliver(&mut self, text: &str, starts_turn: bool, transcript: &mut Transcript) {
        self.0.retain(|queued| !(starts_turn && queued.absorbed));
        match self.0.iter().position(|queued| queued.text == text) {
            Some(same) => transcript.retract_one(self.0.remove(same).event),
            None => {
                let parts = self.0.extract_if(.., |queued| text.contains(&queued.text));
                for queued in parts {
                    transcript.retract_one(queued.event);
                }
            }
        }
    }
}
