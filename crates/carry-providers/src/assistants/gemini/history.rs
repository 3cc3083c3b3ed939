//! Writes a history as a file that Gemini CLI imports at its start.

use std::path::Path;

use carry_core::Host;
use carry_core::history::{History, Intake, NewSession};
use serde_json::json;

use crate::kit::copies::path_in;
use crate::kit::hash::sha256;
use crate::kit::history::{Writer, json_lines, linked};

pub(super) const WRITER: Writer = Writer { versions: [0, 72, 0]..[1, 0, 0], write };

/// The client drops a message of the user's that starts so, as one that was never sent to the model.
const UNSENT: [&str; 4] = ["/", "?", "<session_context>", "<hook_context>"];

/// With a first prompt too, the client would start without the history.
fn write(host: &Host, cwd: &Path, history: &History, id: &str) -> NewSession {
    let header = json!({"sessionId": id, "projectHash": sha256(&cwd.to_string_lossy()), "summary": history.title});
    let messages = linked(history).map(|(message, id, _)| {
        let is_unsent = message.is_users && UNSENT.iter().any(|start| message.text.starts_with(start));
        let text = format!("{}{}", if is_unsent { "(Typed) " } else { "" }, message.text);
        match message.is_users {
            true => json!({"id": id, "timestamp": message.time, "type": "user", "content": text}),
            // A reply with no model would pass for one of the copies that the client makes when it compresses.
            false => json!({"id": id, "timestamp": message.time, "type": "gemini", "content": text, "model": "carry"}),
        }
    });
    let file = path_in(&super::home(host).join("tmp"), id, "jsonl");
    let args = ["--session-file".into(), file.clone().into_os_string()];
    NewSession::new(json_lines([header].into_iter().chain(messages)), Intake::File(file), args)
}
