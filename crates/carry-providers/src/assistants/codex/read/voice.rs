//! What the user says in a voice conversation.
//!
//! The client records their speech as it is transcribed. When the voice model hands work over, the client also writes a
//! message in the user's role, before or after the speech that led to it. Older versions record only that message.

use carry_core::{EventKind, Prompt, PromptKind};

use super::record::Payload;
use crate::kit::tags::{element, leading_element, unescape};

/// The types of the `realtime_item` records that hold no speech, or only a copy of some.
pub(super) const WITHOUT_SPEECH: &[&str] = &[
    "bem_item_promoted",
    "realtime_session_closed",
    "realtime_session_started",
    "session_end_input_saved",
    "turn_input_accepted",
];

/// Who spoke in a `realtime_item`, and what they said.
pub(super) fn speech<'a>(item: &Payload<'a>) -> Option<(&'a str, String)> {
    let spoken = item.channels.get("voice_transcript");
    let (role, text) = (spoken.get("role").or(item.role), spoken.get("text").or(item.text));
    text.is_string().then(|| (role.word(), text.text().trim().to_owned()))
}

/// The request in a `realtime_item`, if the user spoke in it.
pub(super) fn request(item: &Payload) -> Option<EventKind> {
    let (_, words) = speech(item).filter(|(role, words)| *role == "user" && !words.is_empty())?;
    Some(EventKind::Prompt(Prompt::new(PromptKind::Typed, words)))
}

/// The user's words in a message that hands work over. `None` for any other message.
pub(super) fn handed_over(message: &str) -> Option<String> {
    let body = leading_element(message.trim_start()).filter(|wrapper| wrapper.name == "realtime_delegation")?.body;
    // At the end of a conversation the input is the client's own, and comes with the lines that were not handed over.
    let words = if element(body, "source") == Some("transcript_tail_flush") {
        let lines = element(body, "transcript_delta").unwrap_or_default().lines();
        Vec::from_iter(lines.filter_map(|line| line.strip_prefix("user:")).map(str::trim)).join("\n")
    } else {
        element(body, "input")?.trim().to_owned()
    };
    Some(unescape(&words))
}

/// Keeps what was both transcribed and handed over from counting twice.
#[derive(Default)]
pub(super) struct Voice {
    /// Whether the user has spoken since work was last handed over.
    has_spoken: bool,
    /// The letters of what was handed over ahead of its transcription.
    ahead: String,
}

impl Voice {
    /// Notes transcribed words, and says whether they are new.
    pub(super) fn hear(&mut self, words: &str) -> bool {
        let rest = self.ahead.strip_prefix(&letters(words)).map(str::to_owned);
        let is_new = rest.is_none();
        self.has_spoken |= is_new;
        self.ahead = rest.unwrap_or_default();
        is_new
    }

    /// Notes words that were handed over, and says whether they are new.
    pub(super) fn hand_over(&mut self, words: &str) -> bool {
        let is_new = !std::mem::take(&mut self.has_spoken);
        self.ahead = if is_new { letters(words) } else { String::new() };
        is_new
    }
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
