//! A provider for [aider](https://aider.chat), written against carry's public API alone.

mod chat;
mod history;

use carry_core::launch::{Launch, Launcher, Request};
use carry_core::{Provider, Result, Source};
use carry_providers::kit::launch::Program;

const ID: &str = "aider";
const PROGRAM: Program = Program::new(&["aider"]).start_with(start).installed_by("pipx install aider-chat");

/// Reads aider's chats and starts it with a handoff.
pub struct Aider;

impl Provider for Aider {
    fn id(&self) -> &str {
        ID
    }

    fn label(&self) -> &str {
        "aider"
    }

    fn source(&self) -> Option<&dyn Source> {
        Some(&history::History)
    }

    fn launcher(&self) -> Option<&dyn Launcher> {
        Some(&PROGRAM)
    }
}

/// `--read` puts the handoff into every request. `--message` would answer and exit, so the first prompt comes from
/// a file of commands.
fn start(request: &Request) -> Result<Launch> {
    let handoff = &request.handover.path;
    let prompt = request.handover.prompt_delivered();
    let commands = handoff.with_extension("aider");
    let launch = Launch::new().file(&commands, format!("/code {prompt}\n"));
    Ok(launch.arg("--read").arg(handoff).arg("--load").arg(commands).args(request.args))
}
