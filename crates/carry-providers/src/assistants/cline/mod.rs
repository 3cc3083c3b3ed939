//! Cline.

mod history;
mod install;
mod read;

use std::path::PathBuf;

use carry_core::launch::Switch;
use carry_core::{Host, Target};

use crate::assistants::builtin::Builtin;
use crate::kit::launch::Program;

const ID: &str = "cline";
const LABEL: &str = "Cline";

pub(crate) const PROVIDER: Builtin = Builtin {
    id: ID,
    label: LABEL,
    source: &read::STORE,
    launcher: &PROGRAM,
    integration: &install::Plugin,
    target: || Target::assistant(".cline/handoff.md", "AGENTS.md"),
};

/// Left to itself, the client approves every tool, and with a prompt it also runs with nobody at the terminal.
const ASKING: &[&str] = &["--tui", "--auto-approve", "false"];

const PROGRAM: Program = Program::new(&["cline"])
    .always_with(ASKING)
    .prompt_after("--")
    .resume_args(&["--id", "{id}"])
    .flags_for(Switch::Model, &["--model"])
    .flags_for(Switch::Plan, &["--plan"])
    .flags_for(Switch::Yolo, &["--auto-approve", "true"])
    .history_by(&history::WRITER)
    .installed_by("npm install -g cline");

/// The folder of the user's plugins, skills and rules.
fn home(host: &Host) -> PathBuf {
    host.folder("CLINE_DIR", ".cline")
}

/// The folder in which the client keeps its own files.
fn data_folder(host: &Host) -> PathBuf {
    host.path_var("CLINE_DATA_DIR").unwrap_or_else(|| home(host).join("data"))
}

fn sessions_folder(host: &Host) -> PathBuf {
    host.path_var("CLINE_SESSION_DATA_DIR").unwrap_or_else(|| data_folder(host).join("sessions"))
}
