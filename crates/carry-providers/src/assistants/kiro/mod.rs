//! Kiro: its terminal client, and its editor.

#[cfg(feature = "sqlite")]
mod database;
mod install;
mod read;
mod tools;

use std::path::PathBuf;

use carry_core::launch::Switch;
use carry_core::{Host, Target};

use crate::assistants::builtin::Builtin;
use crate::kit::launch::Program;

const ID: &str = "kiro";

pub(crate) const PROVIDER: Builtin = Builtin {
    id: ID,
    label: "Kiro",
    source: &read::STORE,
    launcher: &PROGRAM,
    integration: &install::Settings,
    target: || Target::assistant(".kiro/handoff.md", "AGENTS.md"),
};

const PROGRAM: Program = Program::new(&["kiro-cli"])
    .always_with(&["chat"])
    .reading_only_its_folder()
    .headless_with(&["--no-interactive"])
    .resume_args(&["--resume-id", "{id}"])
    .flags_for(Switch::Model, &["--model"])
    .flags_for(Switch::Yolo, &["--trust-all-tools"])
    .silent_on_limits()
    .installed_by("https://kiro.dev/cli");

/// The folder in which the client keeps its own files.
fn home(host: &Host) -> PathBuf {
    host.folder("KIRO_HOME", ".kiro")
}
