//! What comes in through a channel: a server that passes on the messages of a chat app, or the events of a service.

use crate::kit::tags::{leading_element, remove_elements};
use crate::kit::typed::own_words;

const OPENING: &str = "<channel source=\"";
/// The attributes by which a server names the person who wrote a message.
const SENDERS: &[&str] = &["author", "from", "sender", "user", "user_id", "username"];
/// The attributes of an event.
const EVENT_ATTRIBUTES: &[&str] = &["event", "event_type", "method", "run_id", "severity"];
/// Words in the name of a server that passes on events.
const EVENT_SOURCES: &[&str] = &["alert", "alerts", "ci", "cron", "monitor", "webhook", "webhooks"];

/// Whether `text` is nothing but a channel's elements. Not every record that holds them says where they came from.
pub(super) fn is_wrapped(text: &str) -> bool {
    text.starts_with(OPENING) && remove_elements(text, |tag| tag == "channel").trim().is_empty()
}

/// What people wrote in the messages of a channel, and whether an event was left out.
pub(super) fn words_in(text: &str) -> (String, bool) {
    if !text.contains("</channel>") {
        return (own_words(text).to_owned(), false);
    }
    let (mut messages, mut has_event, mut rest) = (Vec::new(), false, text);
    while let Some(start) = rest.find("<channel").map(|at| &rest[at..])
        && let Some(element) = leading_element(start)
    {
        if is_event(start.split('>').next().unwrap_or_default()) {
            has_event = true;
        } else {
            messages.push(own_words(element.body));
        }
        rest = element.rest;
    }
    messages.retain(|words| !words.is_empty());
    (messages.join("\n\n"), has_event)
}

/// Whether the element with this opening tag plainly has no person behind it.
fn is_event(tag: &str) -> bool {
    let has_any = |names: &[&str]| names.iter().any(|name| tag.contains(&format!(" {name}=\"")));
    let source = tag.strip_prefix(OPENING).and_then(|rest| rest.split('"').next()).unwrap_or_default();
    let is_service = source.split(|c: char| !c.is_alphanumeric()).any(|word| EVENT_SOURCES.contains(&word));
    !has_any(SENDERS) && (is_service || has_any(EVENT_ATTRIBUTES))
}
