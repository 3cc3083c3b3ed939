//! What names and describes a session.

use carry_core::{Locator, Result, Session};

use super::message::Message;
use super::store::{Info, Order, Store};
use super::words;

/// Fills in what the store knows without the messages.
pub(super) fn complete(session: &mut Session, id: &str, info: &Info) {
    // This stands in until the model has made up a title.
    let is_blank = info.title.trim().is_empty() || info.title.starts_with("New session - ");
    session.id = id.to_owned();
    session.title = (!is_blank).then(|| info.title.clone());
    session.cwd = (!info.directory.is_empty()).then(|| info.directory.clone().into());
    session.headless = info.headless;
}

/// Describes a session from its first and last messages.
pub(super) fn describe(store: &dyn Store, id: &str, locator: &Locator) -> Result<Option<Session>> {
    let info = store.info(id)?;
    if info.is_subagent {
        return Ok(None);
    }
    let mut session = Session::new(super::super::ID, id, locator.clone());
    complete(&mut session, id, &info);
    store.messages(id, Order::OldestFirst, &mut |stored| {
        if stored.id == info.undone_from {
            return Ok(true);
        }
        let message = Message::of(stored);
        session.first_prompt = words::prompt(&message, info.headless).map(|prompt| prompt.text);
        session.created = message.began().unwrap_or(info.created);
        Ok(session.first_prompt.is_some())
    })?;
    if session.first_prompt.is_none() {
        return Ok(None);
    }
    let (mut undone, mut updated) = (!info.undone_from.is_empty(), None);
    store.messages(id, Order::NewestFirst, &mut |stored| {
        if undone {
            undone = stored.id != info.undone_from;
            return Ok(false);
        }
        let message = Message::of(stored);
        if matches!(message.kind, "user" | "assistant") {
            updated = updated.max(message.ended().or(message.began()));
        }
        session.model = message.model();
        Ok(session.model.is_some())
    })?;
    session.updated = updated.unwrap_or(session.updated);
    Ok(Some(session))
}
