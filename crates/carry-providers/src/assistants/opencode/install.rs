//! Hooks carry into OpenCode, which has plugins in place of hooks.

use std::path::PathBuf;

use carry_core::Host;
use carry_core::integration::{Edit, HookEvent, Integration, Part, Setup, Syntax};
use serde_json::json;

use crate::install::common;
use crate::kit::jsonl::Json;
use crate::kit::payload;

pub(super) struct Hooks;

impl Integration for Hooks {
    fn edits(&self, setup: &Setup) -> Vec<Edit> {
        let folder = setup.path(config_folder(&setup.host), ".opencode");
        let plugin =
            include_str!("plugin.js").replace(r#"PROGRAM = "carry""#, &format!("PROGRAM = {}", json!(setup.program)));
        let configs = ["opencode.json", "opencode.jsonc"].map(|name| setup.path(folder.join(name), name));
        let has_entry = |path: &&PathBuf| common::settings(path, Syntax::Jsonc).pointer("/mcp/carry").is_some();
        let config =
            configs.iter().find(has_entry).or(configs.iter().find(|path| path.exists())).unwrap_or(&configs[0]).clone();
        let server = json!({"type": "local", "command": [setup.program, "mcp"]});
        vec![
            Edit::file(Part::Hooks, folder.join("plugins").join("carry.js"), plugin),
            common::markdown_command(setup, folder.join("commands").join("compact-all.md"), ""),
            Edit::entry(Part::Mcp, config, Syntax::Jsonc, &["mcp", "carry"], server),
        ]
    }

    fn is_present(&self, host: &Host) -> bool {
        common::is_present(host, &super::home(host), "opencode") || config_folder(host).is_dir()
    }

    /// The payload is the plugin's own.
    fn event(&self, _: &Host, payload: &str) -> Option<HookEvent> {
        let payload = Json::of(payload);
        let mut event = payload::named_event(payload, |_| None)?;
        event.headless = payload.get("headless").is_true();
        Some(event)
    }
}

fn config_folder(host: &Host) -> PathBuf {
    host.config_home().join("opencode")
}
