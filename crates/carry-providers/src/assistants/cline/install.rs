//! Hooks carry into Cline. It does not wait for the hooks that are scripts, so a plugin stands in for them.

use carry_core::Host;
use carry_core::integration::{Edit, HookEvent, HookKind, Integration, Scope, Setup};
use serde_json::json;

use crate::kit::files::{modified, plain_name};
use crate::kit::jsonl::Json;
use crate::kit::{hooks, setup};

pub(super) struct Plugin;

impl Integration for Plugin {
    fn edits(&self, setup: &Setup) -> Vec<Edit> {
        let (host, folder) = (&setup.host, setup.path(super::home(&setup.host), ".cline"));
        let mut edits = vec![
            setup::plugin(setup, folder.join("plugins").join("carry.js"), super::ID, include_str!("plugin.js")),
            setup::skill(setup, &folder.join("skills")),
        ];
        // A project has no servers of its own.
        if setup.scope == Scope::User {
            let usual = super::data_folder(host).join("settings").join("cline_mcp_settings.json");
            edits.push(setup::mcp_server(setup, host.path_var("CLINE_MCP_SETTINGS_PATH").unwrap_or(usual), json!({})));
        }
        edits
    }

    fn is_present(&self, host: &Host) -> bool {
        setup::is_present(host, &super::home(host), "cline")
    }

    /// No plugin is told of a compaction. Its file shows whether there has been one since the last turn began.
    fn event(&self, host: &Host, payload: &str) -> Option<HookEvent> {
        let mut event = hooks::plugin_event(payload)?;
        let id = plain_name(&event.session)?;
        let compacted = modified(&super::sessions_folder(host).join(id).join(format!("{id}.compaction.json")));
        let last_turn = Json::of(payload).get("last_turn").time();
        if event.kind == HookKind::Prompt && last_turn.is_some() && compacted > last_turn {
            event.kind = HookKind::Compacted;
        }
        Some(event)
    }
}
