//! Starts OpenCode.

use std::ffi::OsString;

use carry_core::launch::{Launch, Launcher, Request};
use carry_core::{Result, Session};

use crate::kit::copy_in;

pub(super) struct Program;

impl Launcher for Program {
    fn programs(&self) -> &[&str] {
        &["opencode"]
    }

    /// No option lets it read outside the working folder unasked, but it always may where it keeps long tool output.
    fn start(&self, request: &Request) -> Result<Launch> {
        let (launch, path) = match request.outside_folder() {
            Some(_) => copy_in(&super::saved_outputs(request.host), request),
            None => (Launch::new(), request.handover.path.clone()),
        };
        Ok(launch.args(request.args).arg("--prompt").arg(request.handover.prompt_for(&path)))
    }

    fn resume(&self, session: &Session, args: &[OsString]) -> Result<Option<Launch>> {
        Ok(Some(Launch::new().args(["--session", &session.id]).args(args)))
    }

    fn session_vars(&self) -> &[&str] {
        &["AGENT", "OPENCODE", "OPENCODE_PID", "OPENCODE_SESSION_ID"]
    }

    fn install_hint(&self) -> Option<&str> {
        Some("npm install -g opencode-ai")
    }
}
