//! Codex, as `codex exec`.

use std::process::Output;

use serde_json::Value;

use super::{Client, Run, Survey};
use crate::Prompt;

const SCHEMA: &str = ".request/schema.json";
/// Unlike `--disable`, these pass on a version that lacks a feature.
const SETTINGS: &[&str] = &[
    // The default model starts subagents whatever `features.multi_agent` says.
    "agents.enabled=false",
    "features.hooks=false",
    "features.shell_tool=false",
    "features.apps=false",
    "features.plugins=false",
    "features.multi_agent=false",
    "features.memories=false",
    "features.image_generation=false",
    "features.view_image=false",
    "features.browser_use=false",
    "features.computer_use=false",
    "features.goals=false",
    "features.sleep_tool=false",
    "skills.include_instructions=false",
    "web_search=disabled",
    "project_doc_max_bytes=0",
    "notify=[]",
];

pub(super) const CLIENT: Client = Client {
    id: "codex-cli",
    label: "Codex, on your login",
    program: "codex",
    default_model: None,
    run,
    survey: Some(Survey { arguments: &["mcp", "list", "--json", "--disable", "plugins"], read: without_servers }),
    text,
    tidy: |_, _| {},
};

fn run(prompt: &Prompt) -> Run {
    let mut arguments = vec!["exec", "--ephemeral", "--sandbox", "read-only", "--skip-git-repo-check"];
    arguments.extend(["--output-schema", SCHEMA]);
    arguments.extend(SETTINGS.iter().flat_map(|&setting| ["-c", setting]));
    let stdin = format!("{}\n\n{}", prompt.instructions, prompt.input);
    Run { arguments, vars: &[], files: vec![(SCHEMA, prompt.schema.clone())], stdin }
}

/// MCP servers can be switched off only by name. The client splits a setting's key at every dot, quoted or not, so the
/// names go in its value: a TOML table, whose keys are quoted as JSON's strings are.
fn without_servers(listing: &[u8]) -> Option<Vec<String>> {
    let servers: Vec<Value> = serde_json::from_slice(listing).ok()?;
    let names = servers.iter().map(|server| &server["name"]).filter(|name| name.is_string());
    let table = Vec::from_iter(names.map(|name| format!("{name}={{enabled=false}}"))).join(",");
    Some(if table.is_empty() { Vec::new() } else { vec!["-c".to_owned(), format!("mcp_servers={{{table}}}")] })
}

fn text(output: &Output) -> Result<String, Option<String>> {
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let log = String::from_utf8_lossy(&output.stderr);
    Err(log.lines().rev().find_map(|line| line.strip_prefix("ERROR:")).map(str::to_owned))
}
