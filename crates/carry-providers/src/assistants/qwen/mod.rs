//! Qwen Code.

mod history;
mod install;
mod read;
mod runtime;

use std::path::PathBuf;

use carry_core::launch::Switch;
use carry_core::{Host, Target};

use crate::assistants::builtin::Builtin;
use crate::kit::launch::Program;

pub(crate) const ID: &str = "qwen";

pub(crate) const PROVIDER: Builtin = Builtin {
    id: ID,
    label: "Qwen Code",
    source: &read::Sessions,
    launcher: &PROGRAM,
    integration: &install::Hooks,
    target: || Target::assistant(".qwen/handoff.md", "QWEN.md"),
};

const PROGRAM: Program = Program::new(&["qwen"])
    .folder_flag("--include-directories")
    .prompt_after("-i")
    .escaping_mentions()
    .resume_args(&["--resume", "{id}"])
    .flags_for(Switch::Model, &["--model"])
    .flags_for(Switch::Plan, &["--approval-mode", "plan"])
    .flags_for(Switch::Yolo, &["--yolo"])
    .history_by(&history::WRITER)
    .marked_by(&[
        "QWEN_CODE",
        "QWEN_CODE_AGENT_ID",
        "QWEN_CODE_LAUNCHER_PID",
        "QWEN_CODE_MESSAGING_SOCKET",
        "QWEN_CODE_MESSAGING_TOKEN",
        "QWEN_CODE_PROJECT_DIR",
        "QWEN_CODE_PROMPT_ID",
        "QWEN_CODE_SESSION_ID",
    ])
    .installed_by("npm install -g @qwen-code/qwen-code");

/// The folder in which the client keeps its own files.
fn home(host: &Host) -> PathBuf {
    host.folder("QWEN_HOME", ".qwen")
}
