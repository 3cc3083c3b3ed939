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

pub(super) use self::history::write as write_history;

const CLIENT: Client = Client { id: "opencode", label: "OpenCode" };

pub(crate) const PROVIDER: Builtin = Builtin {
    id: CLIENT.id,
    label: CLIENT.label,
    source: &CLIENT,
    launcher: &PROGRAM,
    integration: &CLIENT,
    target: || Target::assistant(".opencode/handoff.md", "AGENTS.md"),
};

const PROGRAM: Program = program(&["opencode"])
    .start_with(|request| CLIENT.start(request))
    .history_by(&history::WRITER)
    .marked_by(&["AGENT", "OPENCODE", "OPENCODE_PID", "OPENCODE_SESSION_ID"])
    .installed_by("npm install -g opencode-ai");

/// The options that every [`Client`] has.
pub(super) const fn program(names: &'static [&'static str]) -> Program {
    Program::new(names)
        .resume_args(&["--session", "{id}"])
        .flags_for(Switch::Model, &["--model"])
        .flags_for(Switch::Plan, &["--agent", "plan"])
        .flags_for(Switch::Yolo, &["--auto"])
        .logging_requests(&request_log::Statuses)
}

/// OpenCode, or a client that is built on it. Its id is also the name of its program, its folders and its variables.
#[derive(Clone, Copy)]
pub(super) struct Client {
    pub(super) id: &'static str,
    pub(super) label: &'static str,
}

impl Client {
    /// No option lets it read outside the working folder unasked, but it may always read where it keeps long tool output.
    pub(super) fn start(self, request: &Request) -> Result<Launch> {
        let (launch, path) = match request.outside_folder() {
            Some(_) => copy_in(&self.saved_outputs(request.host), request),
            None => (Launch::new(), request.handover.path.clone()),
        };
        Ok(launch.args(request.args).arg("--prompt").arg(request.handover.prompt_for(&path)))
    }

    /// The folder in which the client keeps its own files.
    fn home(self, host: &Host) -> PathBuf {
        host.data_home().join(self.id)
    }

    /// The folder of the user's settings, commands and plugins.
    fn config_folder(self, host: &Host) -> PathBuf {
        host.config_home().join(self.id)
    }

    /// The names that a file of its settings may have.
    fn settings_names(self) -> [String; 2] {
        ["json", "jsonc"].map(|extension| format!("{}.{extension}", self.id))
    }

    /// The name of its own variable that ends in `name`.
    fn variable(self, name: &str) -> String {
        format!("{}_{name}", self.id.to_ascii_uppercase())
    }

    /// The folder in which the client keeps tool output that is too long for a session.
    fn saved_outputs(self, host: &Host) -> PathBuf {
        self.home(host).join("tool-output")
    }
}
