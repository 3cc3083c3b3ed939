//! Writes a history as a session of Claude Code, which has no import for one.

use std::path::Path;

use carry_core::Host;
use carry_core::history::{History, Intake, NewSession};
use serde_json::json;

use super::hook_folder::NAME_LENGTH;
use crate::kit::history::{Writer, dashed, json_lines, linked};

pub(super) const WRITER: Writer = Writer { versions: [2, 0, 0]..[3, 0, 0], write };

fn write(host: &Host, cwd: &Path, history: &History, id: &str) -> NewSession {
    let messages = linked(history).map(|(message, uuid, parent)| {
        let (role, text) = (if message.is_users { "user" } else { "assistant" }, message.text.as_str());
        let content = if message.is_users { json!(text) } else { json!([{"type": "text", "text": text}]) };
        json!({
            "type": role, "uuid": uuid, "parentUuid": parent, "isSidechain": false, "sessionId": id,
            "timestamp": message.time, "cwd": cwd.to_string_lossy(), "message": {"role": role, "content": content},
        })
    });
    let title = json!({"type": "custom-title", "customTitle": history.title, "sessionId": id});
    let file = super::home(host).join("projects").join(folder_name(cwd)).join(format!("{id}.jsonl"));
    NewSession::new(json_lines(messages.chain([title])), Intake::File(file), ["--resume", id]).prompt_after("--")
}

/// The client ends a name that it has cut with a hash of the whole path, in base 36.
fn folder_name(cwd: &Path) -> String {
    let name = dashed(cwd);
    if name.len() <= NAME_LENGTH {
        return name;
    }
    let hash =
        cwd.to_string_lossy().encode_utf16().fold(0i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    let rests = std::iter::successors(Some(hash.unsigned_abs()), |rest| Some(rest / 36).filter(|rest| *rest > 0));
    let digits = Vec::from_iter(rests.filter_map(|rest| char::from_digit(rest % 36, 36)));
    format!("{}-{}", &name[..NAME_LENGTH], String::from_iter(digits.iter().rev()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_folder_gets_the_name_that_the_client_was_seen_to_give_it() {
        let parts: String = (1..=12).map(|number| format!("/very-long-folder-name-{number:02}")).collect();
        let name = folder_name(Path::new(&format!("/home/dev{parts}/é")));
        assert!(name.len() == 207 && name.ends_with("-very-long-folde-26fcuv"), "{name}");
    }
}
