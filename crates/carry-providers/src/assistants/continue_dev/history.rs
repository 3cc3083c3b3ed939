//! Writes a history as a session of Continue, which is then its newest.

use std::path::Path;

use carry_core::Host;
use carry_core::history::{History, Intake, NewSession};
use serde_json::json;

use crate::kit::history::Writer;

pub(super) const WRITER: Writer = Writer { versions: [1, 5, 0]..[2, 0, 0], write };

/// With a first prompt, it would leave the history out.
fn write(host: &Host, cwd: &Path, history: &History, id: &str) -> NewSession {
    let items = Vec::from_iter(history.messages.iter().map(|message| {
        let role = if message.is_users { "user" } else { "assistant" };
        json!({"message": {"role": role, "content": message.text.as_str()}, "contextItems": []})
    }));
    let session =
        json!({"sessionId": id, "title": history.title, "workspaceDirectory": cwd.to_string_lossy(), "history": items});
    let file = super::home(host).join("sessions").join(format!("{id}.json"));
    NewSession::new(session.to_string(), Intake::File(file), ["--resume"])
}
