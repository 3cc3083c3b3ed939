//! Sets carry up in Continue, which runs no hooks.

use carry_core::Host;
use carry_core::integration::{Edit, Integration, Part, Scope, Setup, Syntax};
use serde_json::json;

use crate::kit::setup;

pub(super) struct Settings;

impl Integration for Settings {
    fn edits(&self, setup: &Setup) -> Vec<Edit> {
        let folder = setup.path(super::home(&setup.host), ".continue");
        let rules = setup::rules_file(setup, folder.join("rules").join("carry.md"), super::ID, "alwaysApply: true\n");
        // The terminal client takes servers only from the user's own file, and would refuse one that has nothing else.
        let (config, own_file) = (folder.join("config.yaml"), folder.join("mcpServers").join("carry.json"));
        let (has_config, mut edits) = (setup.scope == Scope::User && config.exists(), vec![rules]);
        if has_config {
            let server = json!({"name": "carry", "command": setup.program, "args": ["mcp"]});
            edits.push(Edit::item(Part::Mcp, config, Syntax::Yaml, "mcpServers", server));
        }
        if !has_config || own_file.exists() {
            edits.push(setup::mcp_server(setup, own_file, json!({})));
        }
        edits
    }

    fn is_present(&self, host: &Host) -> bool {
        setup::is_present(host, &super::home(host), "cn")
    }
}
