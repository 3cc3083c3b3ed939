//! Starts Copilot CLI.

use std::ffi::OsString;

use carry_core::launch::{Launch, Launcher, Request};
use carry_core::{Result, Session};

use crate::kit::allowing_folder;

pub(super) struct Program;

impl Launcher for Program {
    fn programs(&self) -> &[&str] {
        &["copilot"]
    }

    fn start(&self, request: &Request) -> Result<Launch> {
        Ok(allowing_folder(request, "--add-dir").arg("-i").arg(request.prompt()))
    }

    fn resume(&self, session: &Session, args: &[OsString]) -> Result<Option<Launch>> {
        Ok(Some(Launch::new().arg(format!("--resume={}", session.id)).args(args)))
    }

    fn session_vars(&self) -> &[&str] {
        &["COPILOT_AGENT_SESSION_ID", "COPILOT_CLI", "COPILOT_LOADER_PID"]
    }

    fn install_hint(&self) -> Option<&str> {
        Some("npm install -g @github/copilot")
    }
}
