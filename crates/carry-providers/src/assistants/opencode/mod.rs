//! OpenCode.

mod history;
mod install;
mod read;
mod request_log;

use std::path::PathBuf;

use carry_core::launch::{Launch, Request, Switch};
use carry_core::{Host, Result, Target};

use crate::assistants::builtin::Builtin;
use crate::kit::copies::copy_in;
use crate::kit::launch::Program;

pub(crate) const ID: &str = "opencode";

pub(crate) const PROVIDER: Builtin = Builtin {
    id: ID,
    label: "OpenCode",
    source: &read::Sessions,
    launcher: &PROGRAM,
    integration: &install::Hooks,
    target: || Target::assistant(".opencode/handoff.md", "AGENTS.md"),
};

const PROGRAM: Program = Program::new(&["opencode"])
    .start_with(start)
    .resume_args(&["--session", "{id}"])
    .flags_for(Switch::Model, &["--model"])
    .flags_for(Switch::Plan, &["--agent", "plan"])
    .flags_for(Switch::Yolo, &["--auto"])
    .logging_requests(&request_log::Statuses)
    .history_by(&history::WRITER)
    .marked_by(&["AGENT", "OPENCODE", "OPENCODE_PID", "OPENCODE_SESSION_ID"])
    .installed_by("npm install -g opencode-ai");

/// No option lets it read outside the working folder unasked, but it may always read where it keeps long tool output.
fn start(request: &Request) -> Result<Launch> {
    let (launch, path) = match request.outside_folder() {
        Some(_) => copy_in(&saved_outputs(request.host), request),
        None => (Launch::new(), request.handover.path.clone()),
    };
    Ok(launch.args(request.args).arg("--prompt").arg(request.handover.prompt_for(&path)))
}

/// The folder in which the client keeps its own files.
fn home(host: &Host) -> PathBuf {
    host.data_home().join("opencode")
}

/// The folder of the user's settings, commands and plugins.
fn config_folder(host: &Host) -> PathBuf {
    host.config_home().join("opencode")
}

/// The folder in which the client keeps tool output that is too long for a session.
fn saved_outputs(host: &Host) -> PathBuf {
    home(host).join("tool-output")
}
