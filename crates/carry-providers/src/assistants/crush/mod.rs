//! Crush.

mod install;
#[cfg(feature = "sqlite")]
mod read;

use std::path::PathBuf;

use carry_core::launch::{Launch, Request, Switch};
use carry_core::{Host, Result, Target};

use crate::assistants::builtin::Builtin;
use crate::kit::launch::{Program, prompt_in_reach};

const ID: &str = "crush";
const LABEL: &str = "Crush";

pub(crate) const PROVIDER: Builtin = Builtin {
    id: ID,
    label: LABEL,
    #[cfg(feature = "sqlite")]
    source: &read::STORE,
    #[cfg(not(feature = "sqlite"))]
    source: &crate::kit::store::Store::new(ID, |_| Vec::new(), |_| Vec::new(), |_, _, _| Ok(())),
    launcher: &PROGRAM,
    integration: &install::Settings,
    target: || Target::assistant(".crush/handoff.md", "AGENTS.md"),
};

const PROGRAM: Program = Program::new(&["crush"])
    .start_with(start)
    .headless_with(&["run"])
    .resume_args(&["--session", "{id}"])
    .flags_for(Switch::Yolo, &["--yolo"])
    .installed_by("npm install -g @charmland/crush");

/// Only `crush run` takes a first prompt, and that approves every tool. So unless the user asks for it, they paste one.
fn start(request: &Request) -> Result<Launch> {
    let (launch, prompt) = (Launch::new().args(request.args), prompt_in_reach(request));
    if request.args.iter().any(|arg| arg == "run") {
        return Ok(launch.arg("--").arg(prompt));
    }
    Ok(launch.clipboard(prompt).instruction("Crush takes no first prompt, so paste it there and press Enter."))
}

/// The folder in which the client keeps its own files.
fn data_folder(host: &Host) -> PathBuf {
    let on_windows = host.path_var("LOCALAPPDATA").filter(|_| cfg!(windows) && host.var("XDG_DATA_HOME").is_none());
    host.path_var("CRUSH_GLOBAL_DATA").unwrap_or_else(|| on_windows.unwrap_or_else(|| host.data_home()).join("crush"))
}
