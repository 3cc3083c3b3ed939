//! Gemini CLI.

mod history;
mod install;
mod launch;
mod read;
mod request_log;

use std::path::PathBuf;

use carry_core::{Host, Target};

use crate::assistants::builtin::Builtin;

pub(crate) const ID: &str = "gemini";
const LABEL: &str = "Gemini CLI";

/// In each of the client's scratch folders, names the project that the folder is for.
const OWNER: &str = ".project_root";

pub(crate) const PROVIDER: Builtin = Builtin {
    id: ID,
    label: LABEL,
    source: &read::Sessions,
    launcher: &launch::PROGRAM,
    integration: &install::Hooks,
    // Its tools refuse a file that git ignores.
    target: || Target::assistant(".gemini/handoff.md", "GEMINI.md").imported(),
};

/// The folder in which the client keeps its own files.
fn home(host: &Host) -> PathBuf {
    host.folder("GEMINI_CLI_HOME", "").join(".gemini")
}
