//! Hooks carry into pi, which has extensions in place of hooks.

use carry_core::Host;
use carry_core::integration::{Edit, HookEvent, Integration, Scope, Setup};
use serde_json::json;

use crate::kit::{hooks, setup};

pub(super) struct Extension;

impl Integration for Extension {
    fn edits(&self, setup: &Setup) -> Vec<Edit> {
        let folder = setup.path(super::home(&setup.host), ".pi");
        vec![
            setup::plugin(setup, folder.join("extensions").join("carry.js"), super::ID, include_str!("extension.js")),
            setup::markdown_command(setup, folder.join("prompts").join("compact-all.md"), ""),
            setup::mcp_server(setup, folder.join("mcp.json"), json!({"exposure": "direct"})),
        ]
    }

    fn is_present(&self, host: &Host) -> bool {
        // Other programs have this short name too.
        super::home(host).is_dir()
    }

    fn trust_step(&self, setup: &Setup) -> Option<String> {
        (setup.scope == Scope::Project).then(|| "Start `pi` here and trust the project when it asks.".to_owned())
    }

    fn event(&self, _: &Host, payload: &str) -> Option<HookEvent> {
        hooks::plugin_event(payload).map(hooks::deferring)
    }
}
