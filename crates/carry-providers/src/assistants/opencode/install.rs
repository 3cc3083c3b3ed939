//! Hooks carry into OpenCode, which has plugins in place of hooks.

use std::path::PathBuf;

use carry_core::integration::{Edit, HookEvent, Integration, Part, Setup, Syntax};
use carry_core::{Host, Redacted};
use serde_json::json;

use super::Client;
use crate::kit::{hooks, setup};

impl Integration for Client {
    fn edits(&self, setup: &Setup) -> Vec<Edit> {
        let folder = setup.path(self.config_folder(&setup.host), format!(".{}", self.id));
        let configs = self.settings_names().map(|name| setup.path(folder.join(&name), name));
        let has_entry = |path: &&PathBuf| setup::settings(path, Syntax::Jsonc).pointer("/mcp/carry").is_some();
        let config =
            configs.iter().find(has_entry).or(configs.iter().find(|path| path.exists())).unwrap_or(&configs[0]).clone();
        let server = json!({"type": "local", "command": [setup.program, "mcp"]});
        vec![
            setup::plugin(setup, folder.join("plugins").join("carry.js"), self.id, include_str!("plugin.js")),
            setup::markdown_command(setup, folder.join("commands").join("compact-all.md"), ""),
            Edit::entry(Part::Mcp, config, Syntax::Jsonc, &["mcp", "carry"], server),
        ]
    }

    fn is_present(&self, host: &Host) -> bool {
        setup::is_present(host, &self.home(host), self.id) || self.config_folder(host).is_dir()
    }

    fn event(&self, _: &Host, payload: &str) -> Option<HookEvent> {
        hooks::plugin_event(payload)
    }

    /// The plugin takes a first line with this opening off the reply, and shows it as a toast.
    fn reply_with_notice(&self, _: &HookEvent, context: Option<&Redacted>, notice: &Redacted) -> Option<String> {
        let notice = notice.as_str().replace(['\r', '\n'], " ");
        Some(format!("[carry notice] {notice}\n{}", context.map_or("", Redacted::as_str)))
    }
}
