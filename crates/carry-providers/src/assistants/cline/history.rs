//! Writes a history as a session of Cline.

use std::path::Path;

use carry_core::Host;
use carry_core::history::{History, Intake, NewSession};
use serde_json::json;

use crate::kit::history::{Writer, linked};

pub(super) const WRITER: Writer = Writer { versions: [3, 0, 76]..[4, 0, 0], write };

/// It ignores a first prompt when it reopens a session.
fn write(host: &Host, cwd: &Path, history: &History, id: &str) -> NewSession {
    let messages = Vec::from_iter(linked(history).map(|(message, id, _)| {
        let text = message.text.as_str();
        let (role, text) = if message.is_users {
            ("user", format!("<user_input mode=\"act\">{text}</user_input>"))
        } else {
            ("assistant", text.into())
        };
        json!({"id": id, "role": role, "content": [{"type": "text", "text": text}], "ts": message.time.millis()})
    }));
    let (folder, cwd) = (super::sessions_folder(host).join(id), cwd.to_string_lossy());
    let (file, began) =
        (folder.join(format!("{id}.messages.json")), history.messages.first().map(|message| message.time));
    let manifest = json!({
        "version": 1, "session_id": id, "source": "cli", "pid": 0, "started_at": began, "status": "completed",
        "interactive": true, "provider": "carry", "model": "carry", "cwd": cwd, "workspace_root": cwd, "enable_tools": true,
        "enable_spawn": true, "enable_teams": false, "metadata": {"title": history.title}, "messages_path": file.to_string_lossy(),
    });
    let text = json!({"version": 1, "updated_at": began, "agent": "lead", "sessionId": id, "messages": messages});
    NewSession::new(text.to_string(), Intake::File(file), ["--id", id])
        .with_file(folder.join(format!("{id}.json")), manifest)
}
