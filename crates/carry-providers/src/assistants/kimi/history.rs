//! Writes messages as a session of Kimi Code.

use std::path::{Path, PathBuf};

use carry_core::history::{History, Intake, NewSession};
use carry_core::{Host, Timestamp};
use serde_json::json;

use crate::kit::files::name_of;
use crate::kit::hash::sha256;
use crate::kit::history::{Writer, json_lines};

pub(super) const WRITER: Writer = Writer { versions: [2, 1, 0]..[3, 0, 0], write };

/// It takes no first prompt.
fn write(host: &Host, cwd: &Path, history: &History, id: &str) -> NewSession {
    let messages = history.messages.iter().map(|message| (message.is_users, message.text.as_str(), message.time));
    let Files { id, state, wire } = Files::new(host, cwd, id, Some(&history.title), &Vec::from_iter(messages));
    NewSession::new(wire.1, Intake::File(wire.0), ["--session", &id]).with_file(state.0, state.1)
}

/// The id of a new session, and the paths and texts of its two files.
pub(super) struct Files {
    pub(super) id: String,
    pub(super) state: (PathBuf, String),
    pub(super) wire: (PathBuf, String),
}

impl Files {
    /// Of each of the `messages`, it takes whether that is the user's, its text and its time.
    pub(super) fn new(
        host: &Host,
        cwd: &Path,
        uuid: &str,
        title: Option<&str>,
        messages: &[(bool, &str, Timestamp)],
    ) -> Self {
        let id = format!("session_{uuid}");
        let folder = super::home(host).join("sessions").join(workspace_name(cwd)).join(&id);
        let agent = folder.join("agents").join("main");
        let [began, ended] =
            [messages.first(), messages.last()].map(|message| message.map(|message| message.2.millis()));
        let mut state = json!({
            "id": id, "version": 2, "cwd": cwd.to_string_lossy(), "createdAt": began, "updatedAt": ended, "archived": false,
            "agents": {"main": {"homedir": agent.to_string_lossy(), "type": "main"}}, "custom": {},
        });
        if let Some(title) = title {
            (state["title"], state["titleKind"]) = (json!(title), json!("custom"));
        }
        let records = messages.iter().map(|&(is_users, text, time)| {
            let mut message =
                json!({"role": "assistant", "content": [{"type": "text", "text": text}], "toolCalls": []});
            if is_users {
                (message["role"], message["origin"]) = (json!("user"), json!({"kind": "user"}));
            }
            json!({"type": "context.append_message", "agentId": "main", "message": message, "time": time.millis()})
        });
        let header = json!({"type": "metadata", "protocol_version": "1.5", "created_at": began});
        let wire = json_lines([header].into_iter().chain(records));
        Self { id, state: (folder.join("state.json"), state.to_string()), wire: (agent.join("wire.jsonl"), wire) }
    }
}

/// The name of the folder for the sessions of `cwd`.
fn workspace_name(cwd: &Path) -> String {
    let name = name_of(cwd).to_lowercase();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c)).filter(|word| !word.is_empty());
    let slug = format!("{:.40}", Vec::from_iter(words).join("-").trim_matches('-'));
    let slug = Some(slug.trim_end_matches('-')).filter(|slug| !matches!(*slug, "" | "." | ".."));
    format!("wd_{}_{:.12}", slug.unwrap_or("workspace"), sha256(&cwd.to_string_lossy().replace('\\', "/")))
}
