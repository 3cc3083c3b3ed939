//! Cursor: its editor, and its terminal agent.

#[cfg(feature = "sqlite")]
mod bubbles;
#[cfg(feature = "sqlite")]
mod database;
#[cfg(feature = "sqlite")]
mod index;
mod install;
mod messages;
mod read;
mod transcript;

use std::ffi::OsString;
use std::path::PathBuf;

use carry_core::launch::{Launch, Request, Switch};
use carry_core::{Error, Host, Result, Target};

use crate::assistants::builtin::Builtin;
use crate::kit::launch::{Program, prompt_in_reach};

const ID: &str = "cursor";
const LABEL: &str = "Cursor";
const EDITOR: &str = "cursor";

pub(crate) const PROVIDER: Builtin = Builtin {
    id: ID,
    label: LABEL,
    source: &read::STORE,
    launcher: &PROGRAM,
    integration: &install::Hooks,
    target: || {
        let always = "---\ndescription: The handoff from the last session\nalwaysApply: true\n---\n";
        Target::assistant(".cursor/handoff.md", ".cursor/rules/carry.mdc").with_front_matter(always)
    },
};

/// The terminal agent cannot reopen a chat of the editor's.
const PROGRAM: Program = Program::new(&["cursor-agent", EDITOR])
    .start_with(start)
    .checking(check)
    .headless_with(&["-p", "--print"])
    .resume_by(|session| session.locator.key.is_none().then_some(&["--resume", "{id}"]))
    .flags_for(Switch::Model, &["--model"])
    .flags_for(Switch::Plan, &["--mode", "plan"])
    .flags_for(Switch::Yolo, &["--force"])
    .silent_on_limits()
    .marked_by(&["CURSOR_AGENT"])
    .installed_by("https://cursor.com/cli");

/// Nothing on the editor's command line starts a chat, so there the user pastes the prompt.
fn start(request: &Request) -> Result<Launch> {
    let launch = Launch::new().args(request.args);
    Ok(match request.program {
        Some(EDITOR) => launch.arg(request.cwd).clipboard(request.handover.prompt_inline()),
        _ => launch.arg(prompt_in_reach(request)),
    })
}

/// The editor would pass over these flags in silence.
fn check(program: &str, args: &[OsString]) -> Result<()> {
    match ["--resume", "--model", "--mode", "--force"].into_iter().find(|flag| args.iter().any(|arg| arg == flag)) {
        Some(flag) if program == EDITOR => Err(Error::external(format!(
            "only Cursor's terminal agent takes `{flag}`, and there is no `cursor-agent` on PATH"
        ))),
        _ => Ok(()),
    }
}

/// The folder of the user's hooks and servers, and of the transcripts.
fn home(host: &Host) -> PathBuf {
    host.home().join(".cursor")
}
