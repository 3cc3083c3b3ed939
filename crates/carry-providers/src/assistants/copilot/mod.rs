//! Copilot CLI.

mod install;
mod launch;
mod read;

use std::path::PathBuf;

use carry_core::{Host, Target};

use crate::assistants::builtin::Builtin;

pub(crate) const ID: &str = "copilot";

pub(crate) const PROVIDER: Builtin = Builtin {
    id: ID,
    label: "Copilot CLI",
    source: &read::Sessions,
    launcher: &launch::Program,
    integration: &install::Hooks,
    target: || Target::assistant(".copilot/handoff.md", ".github/copilot-instructions.md"),
};

/// The folder in which the client keeps its own files.
fn home(host: &Host) -> PathBuf {
    host.folder("COPILOT_HOME", ".copilot")
}
