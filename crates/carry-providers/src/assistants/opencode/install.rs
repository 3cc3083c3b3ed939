//! Hooks carry into OpenCode, which has plugins in place of hooks.

use std::path::PathBuf;

use carry_core::integration::{Edit, HookEvent, HookKind, Integration, Part, Setup, Syntax};
use carry_core::{Host, Redacted};
use serde_json::json;

use super::config_folder;
use crate::kit::hooks::{Hook, HookTable};
use crate::kit::jsonl::Json;
use crate::kit::setup;

/// What carry's own plugin sends.
const HOOKS: HookTable = HookTable(&[
    Hook::new("SessionStart", HookKind::Started),
    Hook::new("UserPromptSubmit", HookKind::Prompt),
    Hook::new("Stop", HookKind::Turn),
    Hook::new("StopFailure", HookKind::Failed),
    Hook::new("PreCompact", HookKind::Compacting),
    Hook::new("SessionEnd", HookKind::Ended),
]);

pub(super) struct Hooks;

impl Integration for Hooks {
    fn edits(&self, setup: &Setup) -> Vec<Edit> {
        let folder = setup.path(config_folder(&setup.host), ".opencode");
        let plugin =
            include_str!("plugin.js").replace(r#"PROGRAM = "carry""#, &format!("PROGRAM = {}", json!(setup.program)));
        let configs = ["opencode.json", "opencode.jsonc"].map(|name| setup.path(folder.join(name), name));
        let has_entry = |path: &&PathBuf| setup::settings(path, Syntax::Jsonc).pointer("/mcp/carry").is_some();
        let config =
            configs.iter().find(has_entry).or(configs.iter().find(|path| path.exists())).unwrap_or(&configs[0]).clone();
        let server = json!({"type": "local", "command": [setup.program, "mcp"]});
        vec![
            Edit::file(Part::Hooks, folder.join("plugins").join("carry.js"), plugin),
            setup::markdown_command(setup, folder.join("commands").join("compact-all.md"), ""),
            Edit::entry(Part::Mcp, config, Syntax::Jsonc, &["mcp", "carry"], server),
        ]
    }

    fn is_present(&self, host: &Host) -> bool {
        setup::is_present(host, &super::home(host), "opencode") || config_folder(host).is_dir()
    }

    fn event(&self, _: &Host, payload: &str) -> Option<HookEvent> {
        let payload = Json::of(payload);
        let mut event = HOOKS.event(payload)?;
        event.headless = payload.get("headless").is_true();
        Some(event)
    }

    /// The plugin takes a first line with this opening off the reply, and shows it as a toast.
    fn reply_with_notice(&self, _: &HookEvent, context: Option<&Redacted>, notice: &Redacted) -> Option<String> {
        let notice = notice.as_str().replace(['\r', '\n'], " ");
        Some(format!("[carry notice] {notice}\n{}", context.map_or("", Redacted::as_str)))
    }
}
