//! Reads the transcript that the extension writes for hooks. It has Copilot CLI's events, with the editor's tools and
//! none of their output.

use carry_core::{CallKind, ChangeKind, Outcome, PromptKind};

use crate::kit::dialogue::Dialogue;
use crate::kit::jsonl::Fields;
use crate::kit::tools::{Tool, Tools};

pub(super) const TOOLS: Tools = Tools::new(
    &[
        Tool::new(CallKind::Shell, &["run_in_terminal"], &["command"]),
        Tool::new(CallKind::Read, &["read_file"], &["filePath"]),
        Tool::new(CallKind::Search, &["grep_search", "file_search", "semantic_search", "list_dir"], &["query", "path"]),
        Tool::edit(ChangeKind::Created, &["create_file"], &["filePath"]),
        Tool::edit(
            ChangeKind::Modified,
            &["replace_string_in_file", "insert_edit_into_file", "edit_notebook_file"],
            &["filePath"],
        ),
        Tool::patch(&["apply_patch"], &["input"]),
        Tool::list(CallKind::Web, &["fetch_webpage"], &["urls"]),
        Tool::new(CallKind::Agent, &["runSubagent"], &["description"]),
        Tool::bookkeeping(&["manage_todo_list", "get_errors", "get_terminal_output"]),
    ],
    &["query", "filePath"],
);

/// Whether this is the first record of such a transcript.
pub(crate) fn opens(record: &Fields) -> bool {
    record.get("type").word() == "session.start" && record.get("data").get("vscodeVersion").exists()
}

pub(super) fn record(record: &Fields, dialogue: &mut Dialogue) {
    dialogue.at(record.get("timestamp").time());
    let data = record.get("data").fields();
    let (id, arguments) = (data.get("toolCallId").word(), data.get("arguments"));
    match record.get("type").word() {
        "session.start" => dialogue.outline.id = data.get("sessionId").string(),
        "user.message" => dialogue.prompt(PromptKind::Typed, &data.get("content").text()),
        "assistant.message" => {
            dialogue.reasoning(&data.get("reasoningText").text());
            dialogue.reply(&data.get("content").text());
        }
        "tool.execution_start" if data.get("toolName").word() == "multi_replace_string_in_file" => {
            for replacement in arguments.get("replacements").items() {
                dialogue.call(id, "replace_string_in_file", replacement);
            }
        }
        "tool.execution_start" => dialogue.call(id, data.get("toolName").word(), arguments),
        "tool.execution_complete" => {
            while let Some(kind) = dialogue.kind_of(id) {
                // A command is a success here whatever its exit code.
                let outcome = if kind == CallKind::Shell { Outcome::Unknown } else { Outcome::Succeeded };
                dialogue.result(id, if data.get("success").is_true() { outcome } else { Outcome::Failed(None) }, "");
            }
        }
        "assistant.turn_start" | "assistant.turn_end" => {}
        other if other.starts_with("user.") => dialogue.set_aside(other),
        other => dialogue.transcript.skip_unknown(other),
    }
}
