//! Grok Build.

mod history;
mod install;
mod read;

use std::path::PathBuf;

use carry_core::launch::Switch;
use carry_core::{Host, Target};

use crate::assistants::builtin::Builtin;
use crate::kit::launch::Program;

const ID: &str = "grok";

pub(crate) const PROVIDER: Builtin = Builtin {
    id: ID,
    label: "Grok Build",
    source: &read::STORE,
    launcher: &PROGRAM,
    integration: &install::Hooks,
    target: || Target::assistant(".grok/handoff.md", "AGENTS.md"),
};

const PROGRAM: Program = Program::new(&["grok"])
    .prompt_after("--")
    .resume_args(&["--resume", "{id}"])
    .flags_for(Switch::Model, &["--model"])
    .flags_for(Switch::Plan, &["--permission-mode", "plan"])
    .flags_for(Switch::Yolo, &["--always-approve"])
    .history_by(&history::WRITER)
    .marked_by(&["GROK_SESSION_ID"])
    .installed_by("npm install -g @xai-official/grok");

/// The folder in which the client keeps its own files.
fn home(host: &Host) -> PathBuf {
    host.folder("GROK_HOME", ".grok")
}
