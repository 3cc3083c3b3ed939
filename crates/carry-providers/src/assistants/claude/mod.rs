//! Claude Code.

mod history;
mod hook_folder;
mod install;
mod read;

use std::path::PathBuf;

use carry_core::launch::Switch;
use carry_core::{Host, Target};

use crate::assistants::builtin::Builtin;
use crate::kit::launch::Program;

pub(crate) const ID: &str = "claude";

pub(crate) const PROVIDER: Builtin = Builtin {
    id: ID,
    label: "Claude Code",
    source: &read::Sessions,
    launcher: &PROGRAM,
    integration: &install::Hooks,
    target: || Target::assistant(".claude/handoff.md", "CLAUDE.md"),
};

/// Without the `--`, an option that takes a list would swallow the prompt.
const PROGRAM: Program = Program::new(&["claude"])
    .folder_flag("--add-dir")
    .prompt_after("--")
    .headless_with(&["-p", "--print"])
    .resume_args(&["--resume", "{id}"])
    .flags_for(Switch::Model, &["--model"])
    .flags_for(Switch::Plan, &["--permission-mode", "plan"])
    .flags_for(Switch::Yolo, &["--dangerously-skip-permissions"])
    .history_by(&history::WRITER)
    .marked_by(&[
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
    ])
    .installed_by("npm install -g @anthropic-ai/claude-code");

/// The folder in which the client keeps its own files.
fn home(host: &Host) -> PathBuf {
    host.folder("CLAUDE_CONFIG_DIR", ".claude")
}
