//! What the store says about a session.

use carry_core::{Host, Locator, Result, Session};

use super::message::Message;
use super::prompts;
use super::store::{Info, Order, Store};
use super::templates::Templates;
use crate::assistants::opencode::Client;
use crate::kit::outline::Outline;

/// What the store knows without reading the conversation.
pub(super) fn of_info(id: &str, info: &Info) -> Outline {
    let mut outline = Outline::default();
    outline.id = Some(id.to_owned());
    // The client uses this title until the model has made one up.
    let is_blank = info.title.trim().is_empty() || info.title.starts_with("New session - ");
    outline.title = (!is_blank).then(|| info.title.clone());
    outline.headless = info.headless;
    outline.began_in(&info.first_location().directory);
    for change in &info.moves {
        outline.works_in(&change.to.directory);
    }
    outline
}

/// Describes a session from its first and last messages.
pub(super) fn describe(
    client: Client,
    host: &Host,
    store: &dyn Store,
    id: &str,
    locator: &Locator,
) -> Result<Option<Session>> {
    let info = store.info(id)?;
    if info.is_subagent {
        return Ok(None);
    }
    let mut outline = of_info(id, &info);
    let templates = Templates::new(client, host, &info.first_location().directory);
    store.messages(id, Order::OldestFirst, &mut |stored| {
        if stored.id == info.undone_from {
            return Ok(true);
        }
        let message = Message::of(stored);
        outline.first_prompt = prompts::prompt(&message, info.headless, &templates).map(|prompt| prompt.text);
        outline.created = message.began().or(Some(info.created));
        Ok(outline.first_prompt.is_some())
    })?;
    if outline.first_prompt.is_none() {
        return Ok(None);
    }
    let mut undone = !info.undone_from.is_empty();
    store.messages(id, Order::NewestFirst, &mut |stored| {
        if undone {
            undone = stored.id != info.undone_from;
            return Ok(false);
        }
        let message = Message::of(stored);
        if matches!(message.kind, "user" | "assistant") {
            if outline.updated.is_none() {
                outline.limit = message.limit();
            }
            outline.updated = outline.updated.max(message.ended().or(message.began()));
        }
        outline.model = message.model();
        Ok(outline.model.is_some())
    })?;
    let mut session = outline.into_session(client.id, locator);
    session.locator.bytes = store.bytes(id)?.unwrap_or(locator.bytes);
    Ok(Some(session))
}
