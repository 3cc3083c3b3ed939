//! Starts Qwen Code.

use std::ffi::OsString;

use carry_core::launch::{Launch, Launcher, Request};
use carry_core::{Result, Session};

use crate::kit::{allowing_folder, escape_mentions};

pub(super) struct Program;

impl Launcher for Program {
    fn programs(&self) -> &[&str] {
        &["qwen"]
    }

    fn start(&self, request: &Request) -> Result<Launch> {
        Ok(allowing_folder(request, "--include-directories").arg("-i").arg(escape_mentions(&request.prompt())))
    }

    fn resume(&self, session: &Session, args: &[OsString]) -> Result<Option<Launch>> {
        Ok(Some(Launch::new().args(["--resume", &session.id]).args(args)))
    }

    fn session_vars(&self) -> &[&str] {
        &[
            "QWEN_CODE",
            "QWEN_CODE_AGENT_ID",
            "QWEN_CODE_LAUNCHER_PID",
            "QWEN_CODE_MESSAGING_SOCKET",
            "QWEN_CODE_MESSAGING_TOKEN",
            "QWEN_CODE_PROJECT_DIR",
            "QWEN_CODE_PROMPT_ID",
            "QWEN_CODE_SESSION_ID",
        ]
    }

    fn install_hint(&self) -> Option<&str> {
        Some("npm install -g @qwen-code/qwen-code")
    }
}
