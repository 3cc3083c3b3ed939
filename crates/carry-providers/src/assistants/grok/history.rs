//! Writes a history as a session of Grok Build: once as it is shown, and once as the model gets it.

use std::path::Path;

use carry_core::Host;
use carry_core::history::{History, Intake, NewSession};
use carry_core::integration::Syntax;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use crate::kit::history::{Writer, json_lines};
use crate::kit::setup;

pub(super) const WRITER: Writer = Writer { versions: [1, 0, 41]..[2, 0, 0], write };

/// What is escaped in the name of a project's folder.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

fn write(host: &Host, cwd: &Path, history: &History, id: &str) -> NewSession {
    let cwd = cwd.to_string_lossy();
    let (mut shown, mut sent) = (Vec::new(), Vec::new());
    for (at, message) in history.messages.iter().enumerate() {
        let (text, millis) = (message.text.as_str(), message.time.millis());
        let content = json!({"type": "text", "text": text});
        let update = if message.is_users {
            sent.push(json!({"type": "user", "content": [content], "prompt_index": at / 2}));
            json!({"sessionUpdate": "user_message_chunk", "content": content, "_meta": {"promptIndex": at / 2}})
        } else {
            sent.push(json!({"type": "assistant", "content": text}));
            json!({"sessionUpdate": "agent_message_chunk", "content": content})
        };
        let params = json!({"sessionId": id, "update": update, "_meta": {"agentTimestampMs": millis}});
        shown.push(json!({"timestamp": millis / 1000, "method": "session/update", "params": params}));
    }
    let [began, ended] = [history.messages.first(), history.messages.last()].map(|it| it.map(|message| message.time));
    // In place of a model that it does not know, the client takes its maker's default and not the user's.
    let settings = setup::settings(&super::home(host).join("config.toml"), Syntax::Toml);
    let model = settings["models"]["default"].as_str().unwrap_or_default();
    let summary = json!({
        "info": {"id": id, "cwd": cwd}, "session_summary": history.title, "generated_title": history.title,
        "created_at": began, "updated_at": ended, "num_messages": shown.len(), "num_chat_messages": sent.len(),
        "current_model_id": model, "chat_format_version": 1,
    });
    let folder = super::home(host).join("sessions").join(utf8_percent_encode(&cwd, ESCAPED).to_string()).join(id);
    NewSession::new(json_lines(shown), Intake::File(folder.join("updates.jsonl")), ["--resume", id])
        .with_file(folder.join("summary.json"), summary)
        .with_file(folder.join("chat_history.jsonl"), json_lines(sent))
        .prompt_after("--")
}
