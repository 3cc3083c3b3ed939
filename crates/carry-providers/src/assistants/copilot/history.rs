//! Writes a history for Copilot CLI's own import.

use std::path::Path;

use carry_core::Host;
use carry_core::history::{History, Intake, NewSession};
use serde_json::json;

use crate::kit::history::{Writer, json_lines, linked};

pub(super) const WRITER: Writer = Writer { versions: [1, 0, 84]..[2, 0, 0], write };

fn write(_: &Host, cwd: &Path, history: &History, id: &str) -> NewSession {
    let began = history.messages.first().map(|message| message.time);
    let header =
        json!({"type": "session", "version": 1, "externalId": id, "createdAt": began, "cwd": cwd.to_string_lossy()});
    let messages = linked(history).map(|(message, id, _)| {
        json!({
            "type": "message", "id": id, "timestamp": message.time, "role": if message.is_users { "user" } else { "assistant" },
            "content": [{"type": "text", "text": message.text.as_str()}],
        })
    });
    let args = ["sessions", "import", "--output", "json", &format!("--name={}", history.title)].map(Into::into).into();
    let intake = Intake::Import { args, id_member: Some("sessionId") };
    NewSession::new(json_lines([header].into_iter().chain(messages)), intake, ["--resume={id}"]).prompt_after("-i")
}
