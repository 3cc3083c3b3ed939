//! Writes a history as a session of pi.

use std::path::Path;

use carry_core::Host;
use carry_core::history::{History, Intake, NewSession};
use serde_json::json;

use crate::kit::history::{Writer, json_lines, linked};

pub(super) const WRITER: Writer = Writer { versions: [1, 11, 0]..[2, 0, 0], write };

fn write(host: &Host, cwd: &Path, history: &History, id: &str) -> NewSession {
    let (cwd, began) = (cwd.to_string_lossy(), history.messages.first().map(|message| message.time));
    let header = json!({"type": "session", "version": 3, "id": id, "timestamp": began, "cwd": cwd});
    let mut records = Vec::from_iter(linked(history).map(|(message, id, parent)| {
        let content = json!([{"type": "text", "text": message.text.as_str()}]);
        let mut body = json!({"role": "user", "content": content, "timestamp": message.time.millis()});
        if !message.is_users {
            let mut usage = json!({"input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0, "total": 0});
            (usage["cost"], usage["totalTokens"]) = (usage.clone(), json!(0));
            (body["role"], body["stopReason"], body["usage"]) = (json!("assistant"), json!("stop"), usage);
        }
        json!({"type": "message", "id": id, "parentId": parent, "timestamp": message.time, "message": body})
    }));
    let last = records.last().cloned().unwrap_or_default();
    records.push(json!({
        "type": "session_info", "id": id, "parentId": last["id"], "timestamp": last["timestamp"], "name": history.title,
    }));
    // A folder of the user's own choosing has no folder in it for each project.
    let project = format!("--{}--", cwd.trim_start_matches(['/', '\\']).replace(['/', '\\', ':'], "-"));
    let folder = super::read::chosen_folder(host).unwrap_or_else(|| super::home(host).join("sessions").join(project));
    let file = folder.join(format!("{}_{id}.jsonl", began.unwrap_or_default().date()));
    let text = json_lines([header].into_iter().chain(records));
    NewSession::new(text, Intake::File(file), ["--session", id]).prompt_after("--")
}
