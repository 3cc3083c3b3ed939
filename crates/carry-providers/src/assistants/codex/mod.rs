//! Codex.

mod history;
mod install;
mod read;

use std::path::PathBuf;

use carry_core::launch::Switch;
use carry_core::{Host, Target};

use crate::assistants::builtin::Builtin;
use crate::kit::launch::Program;

pub(crate) const ID: &str = "codex";

pub(crate) const PROVIDER: Builtin = Builtin {
    id: ID,
    label: "Codex",
    source: &read::Sessions,
    launcher: &PROGRAM,
    integration: &install::Hooks,
    target: || Target::assistant(".codex/handoff.md", "AGENTS.md"),
};

/// Its sandbox lets the model read a file anywhere, so no folder has to be allowed.
const PROGRAM: Program = Program::new(&["codex"])
    .prompt_after("--")
    .headless_with(&["exec", "e"])
    .resume_args(&["resume", "{id}"])
    .flags_for(Switch::Model, &["--model"])
    .flags_for(Switch::Yolo, &["--dangerously-bypass-approvals-and-sandbox"])
    // Older versions refuse `--no-daemon`. A setting that is no feature keeps the session out of the shared daemon too,
    // and this one spares a switch the question about an update.
    .foreground_with(&["-c", "check_for_update_on_startup=false"])
    .history_by(&history::WRITER)
    .marked_by(&["CODEX_CI", "CODEX_SESSION_ID", "CODEX_THREAD_ID", "CODEX_TOOL_CALL_ID"])
    .installed_by("npm install -g @openai/codex");

/// The folder in which the client keeps its own files.
fn home(host: &Host) -> PathBuf {
    host.folder("CODEX_HOME", ".codex")
}
