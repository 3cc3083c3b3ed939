//! Tells what a person typed from what a program wrote in the user's role.
//!
//! A client marks some of its own text, and a reader goes by those marks first. Plugins, hooks and wrapper apps mostly
//! leave none, so what remains is judged here by its shape:
//!
//! | Shape | Example | Left out |
//! |---|---|---|
//! | Nothing but elements with a program's names | `<build-watch>…</build-watch>` | all |
//! | A notice's element before or after other text | `<hook_context>…</hook_context>` | the element |
//! | A directive's or a mode's header | `[SYSTEM DIRECTIVE: …]`, `[search-mode]` | up to a `---`, or all |
//! | A comment that marks the message as a program's | `<!-- INTERNAL_INITIATOR -->` | all |
//! | An event of a background task, as JSON | `{"task_id": "b1", "task_type": "shell"}` | all |
//! | A hook's report, or an answer for an absent user | `The user is not available to respond. …` | all |
//!
//! To lose a person's words is worse than to keep a program's, so text that could be either is kept. Only the two ends
//! of a message are looked at, which keeps this cheap and leaves alone whatever the user quotes in between.
//!
//! ```
//! use carry_providers::kit::typed::own_words;
//!
//! assert_eq!(own_words("[search-mode]\nNEVER stop at one hit.\n\n---\n\nFind the fee."), "Find the fee.");
//! assert_eq!(own_words("<ci-monitor-event>A check failed.</ci-monitor-event>"), "");
//! assert_eq!(own_words("[BUG] login fails"), "[BUG] login fails");
//! ```

mod elements;
mod headers;
mod names;
mod notices;

/// No message has more layers of added text. The bound keeps one that has nothing else from costing quadratic time.
const LAYERS: usize = 16;

/// The part of a message that a person wrote, trimmed. It is empty if a program wrote all of it.
pub fn own_words(message: &str) -> &str {
    let mut text = message.trim();
    if notices::has_marker(text) {
        return "";
    }
    for _ in 0..LAYERS {
        let inner = elements::after_leading(text)
            .or_else(|| elements::before_trailing(text))
            .or_else(|| headers::after_preamble(text));
        match inner {
            Some(inner) => text = inner.trim(),
            None => break,
        }
    }
    if elements::are_all_added(text) || notices::is_notice(text) { "" } else { text }
}

/// [`own_words`] for a message that is stored in several parts, each of which a hook may have added. What is left of
/// them is joined by line breaks.
pub fn own_words_in<S: AsRef<str>>(parts: &[S]) -> String {
    if parts.iter().any(|part| notices::has_marker(part.as_ref().trim())) {
        return String::new();
    }
    let kept = parts.iter().map(|part| own_words(part.as_ref())).filter(|words| !words.is_empty());
    kept.collect::<Vec<_>>().join("\n")
}

/// The answer to a question as the user gave it, or the empty string if the client answered in their absence.
pub fn own_answer(answer: &str) -> &str {
    if notices::speaks_for_absent_user(answer.trim()) { "" } else { answer }
}

#[cfg(test)]
mod tests;
