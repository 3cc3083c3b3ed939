//! Sets carry up in Continue, which runs no hooks.

use carry_core::Host;
use carry_core::integration::{Edit, Integration, Part, Scope, Setup, Syntax};
use serde_json::json;

use crate::kit::setup;

pub(super) struct Settings;

impl Integration for Settings {
    fn edits(&self, setup: &Setup) -> Vec<Edit> {
        let folder = setup.path(super::home(&setup.host), ".continue");
        let rules = setup::rules_file(setup, folder.join("rules").join("carry.md"), "alwaysApply: true\n");
        // The terminal client takes servers only from the user's own file, and would refuse one that has nothing else.
        let config = folder.join("config.yaml");
        let server = if setup.scope == Scope::User && config.exists() {
            let server = json!({"name": "carry", "command": setup.program, "args": ["mcp"]});
            Edit::item(Part::Mcp, config, Syntax::Yaml, "mcpServers", server)
        } else {
            setup::mcp_server(setup, folder.join("mcpServers").join("carry.json"), json!({}))
        };
        vec![rules, server]
    }

    fn is_present(&self, host: &Host) -> bool {
        setup::is_present(host, &super::home(host), "cn")
    }
}
