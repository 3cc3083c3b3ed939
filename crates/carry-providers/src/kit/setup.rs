//! Describes the usual edits of `carry install`, and reads a client's settings.

use std::path::{Path, PathBuf};

use carry_core::Host;
use carry_core::integration::{Edit, Part, Setup, Shell, Syntax};
use serde_json::{Value, json};

use super::document;

/// How long a hook may run before the client kills it. A hook normally takes milliseconds.
pub const TIMEOUT_SECONDS: u64 = 30;

const DESCRIPTION: &str = "Save a handoff of this work with carry, for a fresh session in any assistant";

/// Whether the client has made its folder, or its program is on `PATH`.
pub fn is_present(host: &Host, folder: &Path, program: &str) -> bool {
    folder.is_dir() || host.find_program(program).is_some()
}

/// One hook in a group of its own, under `hooks.<event>`.
pub fn grouped_hook(path: &Path, event: &str, command: &str) -> Edit {
    let group = json!({"hooks": [{"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}]});
    Edit::hook(path.to_owned(), &["hooks", event], group, command)
}

/// Registers `carry mcp` under `mcpServers`, with the client's own further `members`.
pub fn mcp_server(setup: &Setup, path: PathBuf, mut members: Value) -> Edit {
    members["command"] = json!(setup.program);
    members["args"] = json!(["mcp"]);
    Edit::entry(Part::Mcp, path, Syntax::Json, &["mcpServers", "carry"], members)
}

/// What `compact-all` asks of the assistant.
fn compact_all(setup: &Setup) -> String {
    let text = include_str!("compact-all.md").replace("\r\n", "\n");
    text.replace("{command}", &setup.command("compact-all --brief -", Shell::PosixOrPowerShell))
}

/// `compact-all` as Markdown, with further lines of `front_matter`.
pub fn markdown_command(setup: &Setup, path: PathBuf, front_matter: &str) -> Edit {
    Edit::file(
        Part::Command,
        path,
        format!("---\n{front_matter}description: {DESCRIPTION}\n---\n{}", compact_all(setup)),
    )
}

/// `compact-all` as a skill in the folder `skills`.
pub fn skill(setup: &Setup, skills: &Path) -> Edit {
    markdown_command(setup, skills.join("compact-all").join("SKILL.md"), "name: compact-all\n")
}

/// `compact-all` as a TOML command.
pub fn toml_command(setup: &Setup, path: PathBuf) -> Edit {
    let mut command = toml_edit::DocumentMut::new();
    command["description"] = toml_edit::value(DESCRIPTION);
    command["prompt"] = toml_edit::value(compact_all(setup));
    Edit::file(Part::Command, path, command.to_string())
}

/// A file of standing instructions that has the model of `assistant` ask for the handoff, under the client's own `front_matter`.
pub fn rules_file(setup: &Setup, path: PathBuf, assistant: &str, front_matter: &str) -> Edit {
    let text = include_str!("fetch-handoff.md").replace("\r\n", "\n");
    let text = text
        .replace("{assistant}", assistant)
        .replace("{command}", &setup.command(&format!("hook {assistant} --ask"), Shell::PosixOrPowerShell));
    let opening = if front_matter.is_empty() { String::new() } else { format!("---\n{front_matter}---\n") };
    Edit::file(Part::Rules, path, opening + &text)
}

/// A file of hooks that is carry's alone: the `hook` under each of `events`.
pub fn hooks_file(path: PathBuf, events: impl Iterator<Item = &'static str>, hook: &Value) -> Edit {
    let hooks: Value = events.map(|event| (event, json!([hook]))).collect();
    Edit::file(Part::Hooks, path, format!("{:#}\n", json!({"version": 1, "hooks": hooks})))
}

/// A plugin in JavaScript, made of `source` and the function `hook(payload)` that calls `carry hook` for the client `id`.
pub fn plugin(setup: &Setup, path: PathBuf, id: &str, source: &str) -> Edit {
    let caller = include_str!("call-hook.js").replace("\"{id}\"", &json!(id).to_string());
    let caller = caller.replace("\"{program}\"", &json!(setup.program).to_string());
    Edit::file(Part::Hooks, path, format!("{caller}\n{source}"))
}

/// A client's settings, or `null` if they cannot be read.
pub fn settings(path: &Path, syntax: Syntax) -> Value {
    let text = std::fs::read_to_string(path).unwrap_or_default();
    document::parse(syntax, &text).ok().and_then(|document| document.get(&[])).unwrap_or_default()
}

/// The setting at the JSON pointer `key` in the first of `files` that has it, or `null`.
pub fn setting(files: &[PathBuf], key: &str) -> Value {
    files.iter().find_map(|file| settings(file, Syntax::Json).pointer(key).cloned()).unwrap_or_default()
}
