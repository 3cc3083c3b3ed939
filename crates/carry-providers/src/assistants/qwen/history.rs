//! Writes a history as a session of Qwen Code, which has no import for one.

use std::path::Path;

use carry_core::Host;
use carry_core::history::{History, Intake, NewSession};
use serde_json::json;

use crate::kit::history::{Writer, dashed, json_lines, linked};

pub(super) const WRITER: Writer = Writer { versions: [0, 24, 0]..[1, 0, 0], write };

fn write(host: &Host, cwd: &Path, history: &History, id: &str) -> NewSession {
    let mut records = Vec::from_iter(linked(history).map(|(message, uuid, parent)| {
        let (kind, role) = if message.is_users { ("user", "user") } else { ("assistant", "model") };
        json!({
            "uuid": uuid, "parentUuid": parent, "sessionId": id, "timestamp": message.time, "type": kind,
            "cwd": cwd.to_string_lossy(), "version": "0.0.0", "message": {"role": role, "parts": [{"text": message.text.as_str()}]},
        })
    }));
    let last = records.last().cloned().unwrap_or_default();
    records.push(json!({
        "uuid": id, "parentUuid": last["uuid"], "sessionId": id, "timestamp": last["timestamp"], "type": "system",
        "cwd": last["cwd"], "version": "0.0.0", "subtype": "custom_title", "systemPayload": {"customTitle": history.title},
    }));
    let name = if cfg!(windows) { dashed(cwd).to_lowercase() } else { dashed(cwd) };
    let file = super::runtime::projects_from(host, cwd).join(name).join("chats").join(format!("{id}.jsonl"));
    NewSession::new(json_lines(records), Intake::File(file), ["--resume", id]).prompt_after("-i")
}
