//! Claude Code.

mod install;
mod launch;
mod read;

use std::path::PathBuf;

use carry_core::{Host, Target};

use crate::assistants::builtin::Builtin;

pub(crate) const ID: &str = "claude";

pub(crate) const PROVIDER: Builtin = Builtin {
    id: ID,
    label: "Claude Code",
    source: &read::Sessions,
    launcher: &launch::Program,
    integration: &install::Hooks,
    target: || Target::assistant(".claude/handoff.md", "CLAUDE.md"),
};

/// The folder in which the client keeps its own files.
fn home(host: &Host) -> PathBuf {
    host.folder("CLAUDE_CONFIG_DIR", ".claude")
}
