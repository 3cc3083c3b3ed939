//! Kimi Code.

mod history;
mod install;
mod read;

use std::path::PathBuf;

use carry_core::launch::{Launch, Request, Switch};
use carry_core::{Host, Result, Target};

use crate::assistants::builtin::Builtin;
use crate::kit::launch::Program;

const ID: &str = "kimi";

pub(crate) const PROVIDER: Builtin = Builtin {
    id: ID,
    label: "Kimi Code",
    source: &read::STORE,
    launcher: &PROGRAM,
    integration: &install::Hooks,
    target: || Target::assistant(".kimi-code/handoff.md", "AGENTS.md"),
};

const PROGRAM: Program = Program::new(&["kimi"])
    .start_with(start)
    .resume_args(&["--session", "{id}"])
    .flags_for(Switch::Model, &["--model"])
    .flags_for(Switch::Plan, &["--plan"])
    .flags_for(Switch::Yolo, &["--auto"])
    .history_by(&history::WRITER)
    .installed_by("npm install -g @moonshot-ai/kimi-code");

/// Only a script's session takes a first prompt, and that approves every tool. So the handoff is written as the first
/// message of a session, which is then resumed.
fn start(request: &Request) -> Result<Launch> {
    let (prompt, id) = (request.handover.prompt_inline(), uuid::Uuid::new_v4().to_string());
    let messages = [(true, prompt.as_str(), request.host.now())];
    let session = history::Files::new(request.host, request.cwd, &id, None, &messages);
    let mut launch = Launch::new().args(["--session", &session.id]).args(request.args);
    launch.files = vec![session.state, session.wire];
    Ok(launch.instruction("Kimi Code opens with the handoff as its first message. Type \"go on\" there."))
}

/// The folder in which the client keeps its own files.
fn home(host: &Host) -> PathBuf {
    host.folder("KIMI_CODE_HOME", ".kimi-code")
}
