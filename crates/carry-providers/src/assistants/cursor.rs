//! Cursor, as a target: its terminal agent, or else the editor.

use std::ffi::OsString;

use carry_core::launch::{Launch, Launcher, Request};
use carry_core::{Provider, Result, Target};

const AGENT: &str = "cursor-agent";
const EDITOR: &str = "cursor";

pub(crate) struct Cursor;

impl Provider for Cursor {
    fn id(&self) -> &str {
        "cursor"
    }

    fn label(&self) -> &str {
        "Cursor"
    }

    fn launcher(&self) -> Option<&dyn Launcher> {
        Some(self)
    }

    fn target(&self) -> Option<Target> {
        let always = "---\ndescription: The handoff from the last session\nalwaysApply: true\n---\n";
        Some(Target::assistant(".cursor/handoff.md", ".cursor/rules/carry.mdc").with_front_matter(always))
    }
}

impl Launcher for Cursor {
    fn programs(&self) -> &[&str] {
        &[AGENT, EDITOR]
    }

    /// Nothing on the editor's command line starts a chat, so there the user pastes the prompt.
    fn start(&self, request: &Request) -> Result<Launch> {
        let launch = Launch::new().args(request.args);
        Ok(match (request.program, request.outside_folder()) {
            (Some(EDITOR), _) => launch.arg(request.cwd).clipboard(request.handover.prompt_inline()),
            (_, Some(_)) => launch.arg(request.handover.prompt_inline()),
            (_, None) => launch.arg(request.prompt()),
        })
    }

    fn is_headless(&self, args: &[OsString]) -> bool {
        args.iter().any(|arg| arg == "-p" || arg == "--print")
    }

    fn session_vars(&self) -> &[&str] {
        &["CURSOR_AGENT"]
    }

    fn install_hint(&self) -> Option<&str> {
        Some("https://cursor.com/cli")
    }
}
