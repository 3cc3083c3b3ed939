//! The document that `opencode export` writes: one session, without its subagents.

use carry_core::Result;

use super::store::{Info, Order, Store, Stored, is_session};
use crate::jsonl::Json;

pub(super) struct Export<'a> {
    info: Json<'a>,
    messages: Json<'a>,
}

impl<'a> Export<'a> {
    pub(super) fn of(document: &'a str) -> Option<Self> {
        let document = Json::of(document);
        Some(Self { info: document.get("info"), messages: document.get("messages") })
            .filter(|export| is_session(export.info))
    }

    pub(super) fn id(&self) -> &str {
        self.info.get("id").word()
    }
}

impl Store for Export<'_> {
    fn info(&self, _: &str) -> Result<Info> {
        Ok(Info::of(self.info))
    }

    fn messages(&self, session: &str, order: Order, each: &mut dyn FnMut(&Stored) -> Result<bool>) -> Result<()> {
        for message in order.of(if session == self.id() { self.messages.items() } else { Vec::new() }) {
            let data = message.get("info").or(message);
            let parts = message.get("parts").items().iter().map(|part| part.raw().to_owned()).collect();
            if each(&Stored { id: data.get("id").word().into(), data: data.raw().into(), parts, ..Stored::default() })?
            {
                break;
            }
        }
        Ok(())
    }
}
