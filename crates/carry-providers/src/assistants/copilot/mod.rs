//! Copilot CLI.

mod history;
mod install;
mod read;

use std::path::PathBuf;

use carry_core::launch::Switch;
use carry_core::{Host, Target};

use crate::assistants::builtin::Builtin;
use crate::kit::launch::Program;

pub(crate) const ID: &str = "copilot";

pub(crate) const PROVIDER: Builtin = Builtin {
    id: ID,
    label: "Copilot CLI",
    source: &read::Sessions,
    launcher: &PROGRAM,
    integration: &install::Hooks,
    target: || Target::assistant(".copilot/handoff.md", ".github/copilot-instructions.md"),
};

const PROGRAM: Program = Program::new(&["copilot"])
    .folder_flag("--add-dir")
    .prompt_after("-i")
    .resume_args(&["--resume={id}"])
    .flags_for(Switch::Model, &["--model"])
    .flags_for(Switch::Plan, &["--plan"])
    .flags_for(Switch::Yolo, &["--yolo"])
    .history_by(&history::WRITER)
    .marked_by(&["COPILOT_AGENT_SESSION_ID", "COPILOT_CLI", "COPILOT_LOADER_PID"])
    .installed_by("npm install -g @github/copilot");

/// The folder in which the client keeps its own files.
fn home(host: &Host) -> PathBuf {
    host.folder("COPILOT_HOME", ".copilot")
}
