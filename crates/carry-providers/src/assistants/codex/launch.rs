//! Starts Codex.

use std::ffi::OsString;

use carry_core::launch::{Launch, Launcher, Request};
use carry_core::{Result, Session};

pub(super) struct Program;

impl Launcher for Program {
    fn programs(&self) -> &[&str] {
        &["codex"]
    }

    /// Its sandbox lets the model read a file anywhere.
    fn start(&self, request: &Request) -> Result<Launch> {
        Ok(Launch::new().args(request.args).arg("--").arg(request.prompt()))
    }

    fn resume(&self, session: &Session, args: &[OsString]) -> Result<Option<Launch>> {
        Ok(Some(Launch::new().args(["resume", &session.id]).args(args)))
    }

    fn session_vars(&self) -> &[&str] {
        &["CODEX_CI", "CODEX_SESSION_ID", "CODEX_THREAD_ID", "CODEX_TOOL_CALL_ID"]
    }

    fn install_hint(&self) -> Option<&str> {
        Some("npm install -g @openai/codex")
    }
}
