//! Sets carry up in Crush, which has no hook at a session's start.

use carry_core::Host;
use carry_core::integration::{Edit, Integration, Part, Setup, Syntax};
use serde_json::json;

use crate::kit::setup;

pub(super) struct Settings;

impl Integration for Settings {
    fn edits(&self, setup: &Setup) -> Vec<Edit> {
        let host = &setup.host;
        let folder = host.path_var("CRUSH_GLOBAL_CONFIG").unwrap_or_else(|| host.config_home().join("crush"));
        let server = json!({"type": "stdio", "command": setup.program, "args": ["mcp"]});
        let settings = setup.path(folder.join("crush.json"), ".crush.json");
        vec![Edit::entry(Part::Mcp, settings, Syntax::Json, &["mcp", "carry"], server)]
    }

    fn is_present(&self, host: &Host) -> bool {
        setup::is_present(host, &super::data_folder(host), "crush")
    }
}
