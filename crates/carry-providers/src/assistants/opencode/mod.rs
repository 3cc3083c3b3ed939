//! OpenCode.

mod install;
mod launch;
mod read;

use std::path::PathBuf;

use carry_core::{Host, Target};

use crate::assistants::builtin::Builtin;

pub(crate) const ID: &str = "opencode";

pub(crate) const PROVIDER: Builtin = Builtin {
    id: ID,
    label: "OpenCode",
    source: &read::Sessions,
    launcher: &launch::Program,
    integration: &install::Hooks,
    target: || Target::assistant(".opencode/handoff.md", "AGENTS.md"),
};

/// The folder in which the client keeps its own files.
fn home(host: &Host) -> PathBuf {
    host.data_home().join("opencode")
}

/// The folder in which the client keeps tool output that is too long for a session.
fn saved_outputs(host: &Host) -> PathBuf {
    home(host).join("tool-output")
}
