//! Gemini CLI, as `gemini -p`.

use std::fs;
use std::path::Path;
use std::process::Output;

use carry_core::Host;
use serde_json::{Value, json};

use super::{Client, Run};
use crate::Prompt;

const INSTRUCTIONS: &str = ".gemini/system.md";

pub(super) const CLIENT: Client = Client {
    id: "gemini-cli",
    label: "Gemini CLI, on your login",
    program: "gemini",
    // With no model named, it spends a request on choosing one.
    default_model: Some("flash"),
    run,
    survey: None,
    text,
    tidy,
};

fn run(prompt: &Prompt) -> Run {
    let settings = json!({
        "tools": {"core": []},
        "hooksConfig": {"enabled": false},
        "skills": {"enabled": false},
        "experimental": {"enableAgents": false},
        "context": {"includeDirectoryTree": false},
    });
    Run {
        // An empty list of servers would allow them all.
        arguments: vec!["--output-format", "json", "--extensions", "none", "--allowed-mcp-server-names", "none"],
        // It reads a folder's settings only if it trusts the folder.
        vars: &[("GEMINI_CLI_TRUST_WORKSPACE", "true"), ("GEMINI_SYSTEM_MD", INSTRUCTIONS)],
        files: vec![(".gemini/settings.json", settings.to_string()), (INSTRUCTIONS, prompt.instructions.clone())],
        stdin: super::without_mentions(&prompt.input),
    }
}

fn text(output: &Output) -> Result<String, Option<String>> {
    // Log lines may come before the report, which goes to stderr after a failure.
    let report = [&output.stdout, &output.stderr].into_iter().find_map(|bytes| {
        let printed = format!("\n{}", String::from_utf8_lossy(bytes));
        serde_json::Deserializer::from_str(&printed[printed.rfind("\n{")?..]).into_iter::<Value>().next()?.ok()
    });
    let report = report.unwrap_or_default();
    match report["response"].as_str() {
        Some(text) if output.status.success() => Ok(super::with_mentions(text)),
        _ => Err(report["error"]["message"].as_str().map(str::to_owned)),
    }
}

/// It saves every session, in a folder named after the one that it ran in. That name is random, so it is this run's.
fn tidy(host: &Host, folder: &Path) {
    let Some(name) = folder.file_name().and_then(|name| name.to_str()) else { return };
    let store = host.path_var("GEMINI_CLI_HOME").unwrap_or_else(|| host.home().to_owned()).join(".gemini");
    for part in ["tmp", "history"] {
        // What is left is harmless: carry lists no session of such a folder.
        let _ = fs::remove_dir_all(store.join(part).join(name.to_lowercase()));
    }
}
