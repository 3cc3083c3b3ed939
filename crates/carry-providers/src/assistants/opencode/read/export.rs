//! The document that `opencode export` writes: one session, without its subagents.

use std::path::Path;

use carry_core::{Error, Result};
use serde::de::IgnoredAny;

use super::store::{Info, MOVED, Move, Order, Store, Stored, is_session};
use crate::kit::jsonl::Json;

pub(super) struct Export<'a> {
    info: Json<'a>,
    messages: Json<'a>,
}

/// Whether `document` starts as an export does, whatever has become of the rest.
pub(super) fn opens_as_one(document: &str) -> bool {
    let start = document.chars().filter(|c| !c.is_whitespace() && *c != '\u{feff}').take(100);
    start.collect::<String>().contains(r#"{"info":{"id":"ses_"#)
}

/// Why such a document cannot be read. A pipe may have cut it short.
pub(super) fn damage(path: &Path, document: &str) -> Error {
    let cause = serde_json::from_str::<IgnoredAny>(document.trim_start_matches('\u{feff}')).err();
    let cause = cause.map_or_else(|| "it has no session".to_owned(), |cause| cause.to_string());
    Error::invalid(path, format!("this export of OpenCode is damaged ({cause}); export it again, straight into a file"))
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
        let moves = self.messages.items().into_iter().filter(|message| message.get("type").word() == MOVED);
        Ok(Info { moves: moves.map(Move::of).collect(), ..Info::of(self.info) })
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
