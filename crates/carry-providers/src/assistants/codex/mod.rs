//! Codex.

mod install;
mod launch;
mod read;

use std::path::PathBuf;

use carry_core::{Host, Target};

use crate::assistants::builtin::Builtin;

pub(crate) const ID: &str = "codex";

pub(crate) const PROVIDER: Builtin = Builtin {
    id: ID,
    label: "Codex",
    source: &read::Sessions,
    launcher: &launch::Program,
    integration: &install::Hooks,
    target: || Target::assistant(".codex/handoff.md", "AGENTS.md"),
};

/// The folder in which the client keeps its own files.
fn home(host: &Host) -> PathBuf {
    host.folder("CODEX_HOME", ".codex")
}
