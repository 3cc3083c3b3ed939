//! Writes a history as a thread of Codex. Its own import takes only whole, unredacted sessions of Claude Code.

use std::path::Path;

use carry_core::Host;
use carry_core::history::{History, Intake, NewSession};
use carry_core::integration::Syntax;
use serde_json::json;

use crate::kit::history::{Writer, json_lines};
use crate::kit::setup;

pub(super) const WRITER: Writer = Writer { versions: [0, 100, 0]..[1, 0, 0], write };

/// The model gets the response items, and the screen shows the events.
fn write(host: &Host, cwd: &Path, history: &History, id: &str) -> NewSession {
    let began = history.messages.first().map(|message| message.time).unwrap_or_default();
    let header = json!({"timestamp": began, "type": "session_meta", "payload": {
        "id": id, "timestamp": began, "cwd": cwd.to_string_lossy(), "originator": "carry", "cli_version": "0.0.0",
        "source": "cli", "model_provider": model_provider(host),
    }});
    let messages = history.messages.iter().flat_map(|message| {
        let (role, part, event) = match message.is_users {
            true => ("user", "input_text", "user_message"),
            false => ("assistant", "output_text", "agent_message"),
        };
        let (time, text) = (message.time, message.text.as_str());
        let item = json!({"type": "message", "role": role, "content": [{"type": part, "text": text}]});
        [
            json!({"timestamp": time, "type": "response_item", "payload": item}),
            json!({"timestamp": time, "type": "event_msg", "payload": {"type": event, "message": text}}),
        ]
    });
    let folder = began.date().split('-').fold(super::home(host).join("sessions"), |folder, part| folder.join(part));
    let file = folder.join(format!("rollout-{:.19}-{id}.jsonl", began.to_string().replace(':', "-")));
    let text = json_lines([header].into_iter().chain(messages));
    NewSession::new(text, Intake::File(file), ["resume", id]).prompt_after("--")
}

/// The terminal client goes on only with a thread of the provider that the user has set.
fn model_provider(host: &Host) -> String {
    let config = setup::settings(&super::home(host).join("config.toml"), Syntax::Toml);
    let of_profile = config["profile"].as_str().and_then(|name| config["profiles"][name]["model_provider"].as_str());
    of_profile.or(config["model_provider"].as_str()).unwrap_or("openai").to_owned()
}
