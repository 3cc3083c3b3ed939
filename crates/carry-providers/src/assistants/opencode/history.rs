//! Writes a history for the import of OpenCode 1. A missing key would fail that halfway, and leave half a session.

use std::path::Path;

use carry_core::Host;
use carry_core::history::{History, Intake, Message, NewSession};
use serde_json::{Value, json};

use crate::kit::history::Writer;

pub(super) const WRITER: Writer = Writer { versions: [1, 19, 0]..[2, 0, 0], write };

/// The client takes its default model in place of one that it does not know.
const MODEL: &str = "carry";

/// It ignores a first prompt when it reopens a session.
pub(crate) fn write(_: &Host, cwd: &Path, history: &History, id: &str) -> NewSession {
    let (random, cwd) = (id.replace('-', ""), cwd.to_string_lossy());
    let session = format!("ses_{random:.26}");
    // The client orders messages by their ids too. Its own start with 48 bits of the time in 4,096ths of a millisecond.
    let id_of = |kind: &str, message: &Message| {
        format!("{kind}_{:012x}{random:.14}", (message.time.millis() << 12) & 0xffff_ffff_ffff)
    };
    let entry = |message: &Message, mut info: Value| {
        let id = id_of("msg", message);
        let part = json!({"id": id_of("prt", message), "sessionID": session, "messageID": id, "type": "text", "text": message.text.as_str()});
        (info["id"], info["sessionID"], info["agent"]) = (json!(id), json!(session), json!("build"));
        json!({"info": info, "parts": [part]})
    };
    let messages = history.messages.as_chunks().0.iter().flat_map(|[asked, answer]| {
        let (began, ended) = (asked.time.millis(), answer.time.millis());
        let user =
            json!({"role": "user", "time": {"created": began}, "model": {"providerID": MODEL, "modelID": MODEL}});
        let assistant = json!({
            "role": "assistant", "time": {"created": ended, "completed": ended}, "parentID": id_of("msg", asked),
            "mode": "build", "providerID": MODEL, "modelID": MODEL, "path": {"cwd": cwd, "root": cwd}, "cost": 0,
            "finish": "stop", "tokens": {"input": 0, "output": 0, "reasoning": 0, "cache": {"read": 0, "write": 0}},
        });
        [entry(asked, user), entry(answer, assistant)]
    });
    let [created, updated] =
        [history.messages.first(), history.messages.last()].map(|it| it.map(|it| it.time.millis()));
    let info = json!({
        "id": session, "slug": "carry", "title": history.title, "version": "0", "directory": cwd,
        "time": {"created": created, "updated": updated},
    });
    let text = json!({"info": info, "messages": Vec::from_iter(messages)}).to_string();
    NewSession::new(text, Intake::Import { args: vec!["import".into()], id_member: None }, ["--session", &session])
}
