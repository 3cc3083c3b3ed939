//! Claude Code, as `claude -p`.

use std::process::Output;

use serde_json::Value;

use super::{Client, Run};
use crate::Prompt;

const INSTRUCTIONS: &str = ".request/instructions.md";

pub(super) const CLIENT: Client = Client {
    id: "claude-cli",
    label: "Claude Code, on your login",
    program: "claude",
    default_model: Some("haiku"),
    run,
    survey: None,
    text,
    tidy: |_, _| {},
};

fn run(prompt: &Prompt) -> Run {
    // Safe mode loads no hook, MCP server or CLAUDE.md. Unlike `--bare`, it keeps the login.
    let mut arguments = vec!["-p", "--safe-mode", "--tools", "", "--no-session-persistence"];
    arguments.extend(["--system-prompt-file", INSTRUCTIONS, "--output-format", "json"]);
    let files = vec![(INSTRUCTIONS, prompt.instructions.clone())];
    Run { arguments, vars: &[], files, stdin: super::without_mentions(&prompt.input) }
}

fn text(output: &Output) -> Result<String, Option<String>> {
    let printed: Value = serde_json::from_slice(&output.stdout).map_err(|_| None)?;
    // With `verbose` in the user's settings, it prints every message and the result last.
    let result = printed.as_array().and_then(|messages| messages.last()).unwrap_or(&printed);
    match result["result"].as_str() {
        Some(text) if output.status.success() && result["is_error"] != true => Ok(super::with_mentions(text)),
        reason => Err(reason.map(str::to_owned)),
    }
}
