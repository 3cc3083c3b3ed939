//! Redacts the user's words in the light of what they answer.

use carry_redact::Redactor;

use super::event::{Event, EventKind, Prompt, PromptKind};
use crate::parallel::map_in_parallel;

/// How much of the end of a message the next one is taken to answer.
const SAID_BYTES: usize = 4_000;
/// A shorter message, such as "go ahead" or "one moment", does not end the talk before it.
const SHORT_BYTES: usize = 80;

/// The last three messages before a prompt.
#[derive(Clone, Copy, Default)]
struct Said<'a> {
    earlier_reply: &'a str,
    prompt: &'a str,
    reply: &'a str,
}

impl Said<'_> {
    /// The reply, and what came before it if that may still be what the prompt answers.
    fn text(&self) -> String {
        let all = [self.earlier_reply, self.prompt, self.reply];
        let first = match (self.prompt.len() < SHORT_BYTES, self.reply.len() < SHORT_BYTES) {
            (true, true) => 0,
            (false, true) => 1,
            (_, false) => 2,
        };
        all.map(|text| &text[text.ceil_char_boundary(text.len().saturating_sub(SAID_BYTES))..])[first..].join("\n\n")
    }
}

pub(super) fn redact_prompts<'a>(events: &mut [Option<Event>], redactor_of: impl Fn(&Event) -> &'a Redactor + Sync) {
    let (mut prompts, mut said) = (Vec::new(), Said::default());
    for (index, event) in events.iter().enumerate().filter_map(|(index, event)| Some((index, event.as_ref()?))) {
        match &event.kind {
            EventKind::Prompt(prompt) => {
                prompts.push((index, prompt, redactor_of(event), said));
                said = Said { earlier_reply: said.reply, prompt: &prompt.text, reply: "" };
            }
            EventKind::Reply(text) if !text.trim().is_empty() => said.reply = text,
            _ => {}
        }
    }
    // Only the prompts that change are held twice.
    let changed = map_in_parallel(prompts, |(index, prompt, redactor, said)| {
        Some(redacted(prompt, redactor, said))
            .filter(|redacted| redacted != prompt)
            .map(|redacted| (index, Box::new(redacted)))
    });
    for (index, prompt) in changed.into_iter().flatten() {
        if let Some(event) = &mut events[index] {
            event.kind = EventKind::Prompt(*prompt);
        }
    }
}

fn redacted(prompt: &Prompt, redactor: &Redactor, said: Said) -> Prompt {
    let mut prompt = prompt.clone();
    if let PromptKind::Answer(question) = &mut prompt.kind {
        redactor.redact_typed(&mut prompt.text, question);
        redactor.redact_in_place(question);
    } else {
        redactor.redact_typed(&mut prompt.text, &said.text());
    }
    prompt
}
