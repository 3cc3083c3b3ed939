//! Antigravity: its terminal client, and its editor.

mod artifacts;
mod install;
mod read;
mod steps;
mod tasks;

use std::path::PathBuf;

use carry_core::launch::Switch;
use carry_core::{Host, Target};

use crate::assistants::builtin::Builtin;
use crate::kit::launch::Program;

const ID: &str = "antigravity";

pub(crate) const PROVIDER: Builtin = Builtin {
    id: ID,
    label: "Antigravity",
    source: &read::STORE,
    launcher: &PROGRAM,
    integration: &install::Hooks,
    target: || Target::assistant(".agents/handoff.md", "AGENTS.md"),
};

const PROGRAM: Program = Program::new(&["agy"])
    .folder_flag("--add-dir")
    .prompt_after("-i")
    .resume_args(&["--conversation", "{id}"])
    .flags_for(Switch::Model, &["--model"])
    .flags_for(Switch::Yolo, &["--dangerously-skip-permissions"])
    .silent_on_limits()
    .installed_by("https://antigravity.google");

/// The folders in which the terminal client and the editors keep their own files.
fn homes(host: &Host) -> [PathBuf; 3] {
    ["antigravity-cli", "antigravity", "antigravity-ide"].map(|name| host.home().join(".gemini").join(name))
}
