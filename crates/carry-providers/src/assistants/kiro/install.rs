//! Sets carry up in Kiro. Its hooks belong to an agent's file, and the agent that it starts with has none.

use carry_core::Host;
use carry_core::integration::{Edit, Integration, Setup};
use serde_json::json;

use crate::kit::setup;

pub(super) struct Settings;

impl Integration for Settings {
    fn edits(&self, setup: &Setup) -> Vec<Edit> {
        let folder = setup.path(super::home(&setup.host), ".kiro");
        vec![
            setup::mcp_server(setup, folder.join("settings").join("mcp.json"), json!({})),
            setup::rules_file(setup, folder.join("steering").join("carry.md"), super::ID, "inclusion: always\n"),
        ]
    }

    fn is_present(&self, host: &Host) -> bool {
        setup::is_present(host, &super::home(host), "kiro-cli")
    }
}
