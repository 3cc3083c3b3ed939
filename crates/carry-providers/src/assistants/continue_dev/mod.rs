//! Continue.

mod history;
mod install;
mod read;

use std::path::PathBuf;

use carry_core::launch::Switch;
use carry_core::{Host, Session, Target};

use crate::assistants::builtin::Builtin;
use crate::kit::launch::Program;

const ID: &str = "continue";
const LABEL: &str = "Continue";

pub(crate) const PROVIDER: Builtin = Builtin {
    id: ID,
    label: LABEL,
    source: &read::STORE,
    launcher: &PROGRAM,
    integration: &install::Settings,
    target: || Target::assistant(".continue/handoff.md", "AGENTS.md"),
};

/// Its `--model` adds a model from its hub, and chooses none.
const PROGRAM: Program = Program::new(&["cn"])
    .prompt_after("--")
    .headless_with(&["-p", "--print"])
    .resume_args(&["--fork", "{id}"])
    .resume_by(|session| is_newest(session).then_some(&["--resume"]))
    .flags_for(Switch::Plan, &["--readonly"])
    .flags_for(Switch::Yolo, &["--auto"])
    .silent_on_limits()
    .history_by(&history::WRITER)
    .installed_by("npm install -g @continuedev/cli");

/// The client can reopen only the session whose file is the newest. Any other goes on as a copy.
fn is_newest(session: &Session) -> bool {
    let all = session.locator.path.parent().into_iter().flat_map(read::discover).flatten();
    all.max_by_key(|file| file.modified).is_some_and(|newest| newest.path == session.locator.path)
}

/// The folder in which the client keeps its own files.
fn home(host: &Host) -> PathBuf {
    host.folder("CONTINUE_GLOBAL_DIR", ".continue")
}
