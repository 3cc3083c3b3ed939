//! pi.

mod history;
mod install;
mod read;

use std::path::PathBuf;

use carry_core::launch::Switch;
use carry_core::{Host, Target};

use crate::assistants::builtin::Builtin;
use crate::kit::files::expand_home;
use crate::kit::launch::Program;

const ID: &str = "pi";

pub(crate) const PROVIDER: Builtin = Builtin {
    id: ID,
    label: "pi",
    source: &read::STORE,
    launcher: &PROGRAM,
    integration: &install::Extension,
    target: || Target::assistant(".pi/handoff.md", "AGENTS.md"),
};

/// It never asks before it uses a tool, only whether to trust a project. The nearest that it has to a plan mode is to get
/// only the tools that read.
const PROGRAM: Program = Program::new(&["pi"])
    .prompt_after("--")
    .headless_with(&["-p", "--print"])
    .resume_args(&["--session", "{id}"])
    .flags_for(Switch::Model, &["--model"])
    .flags_for(Switch::Plan, &["--tools", "read,grep,find,ls"])
    .flags_for(Switch::Yolo, &["--approve"])
    .history_by(&history::WRITER)
    .marked_by(&["AI_AGENT", "PI_CODING_AGENT", "PI_SESSION_FILE", "PI_SESSION_ID"])
    .installed_by("npm install -g @earendil-works/pi-coding-agent");

/// The folder in which the client keeps its own files.
fn home(host: &Host) -> PathBuf {
    expand_home(host, host.folder("PI_CODING_AGENT_DIR", ".pi/agent"))
}
