//! Starts Claude Code.

use std::ffi::OsString;

use carry_core::launch::{Launch, Launcher, Request};
use carry_core::{Result, Session};

use crate::kit::allowing_folder;

pub(super) struct Program;

impl Launcher for Program {
    fn programs(&self) -> &[&str] {
        &["claude"]
    }

    /// Without the `--`, an option that takes a list would swallow the prompt.
    fn start(&self, request: &Request) -> Result<Launch> {
        Ok(allowing_folder(request, "--add-dir").arg("--").arg(request.prompt()))
    }

    fn resume(&self, session: &Session, args: &[OsString]) -> Result<Option<Launch>> {
        Ok(Some(Launch::new().args(["--resume", &session.id]).args(args)))
    }

    fn session_vars(&self) -> &[&str] {
        &[
            "AI_AGENT",
            "CLAUDECODE",
            "CLAUDE_CODE_CHILD_NOTES_DIR",
            "CLAUDE_CODE_CHILD_SESSION",
            "CLAUDE_CODE_ENTRYPOINT",
            "CLAUDE_CODE_EXECPATH",
            "CLAUDE_CODE_MESSAGING_SOCKET",
            "CLAUDE_CODE_MESSAGING_TOKEN",
            "CLAUDE_CODE_SESSION_ATTENDED",
            "CLAUDE_CODE_SESSION_ID",
            "CLAUDE_ENV_FILE",
            "CLAUDE_PID",
            "CLAUDE_PROJECT_DIR",
        ]
    }

    fn install_hint(&self) -> Option<&str> {
        Some("npm install -g @anthropic-ai/claude-code")
    }
}
