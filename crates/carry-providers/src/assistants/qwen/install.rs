//! Hooks carry into Qwen Code.

use carry_core::integration::{Edit, HookEvent, Integration, Setup, Shell};
use carry_core::{Host, Redacted};
use serde_json::json;

use crate::install::common;
use crate::kit::jsonl::Json;
use crate::kit::payload;

const EVENTS: [&str; 5] = ["SessionStart", "Stop", "StopFailure", "PreCompact", "SessionEnd"];

pub(super) struct Hooks;

impl Integration for Hooks {
    fn edits(&self, setup: &Setup) -> Vec<Edit> {
        let folder = setup.path(super::home(&setup.host), ".qwen");
        let settings = folder.join("settings.json");
        let command = setup.command("hook qwen", Shell::Cmd);
        let mut edits = Vec::from(EVENTS.map(|event| common::grouped_hook(&settings, event, &command)));
        edits.push(common::mcp_server(setup, settings, json!({})));
        edits.push(common::markdown_command(setup, folder.join("commands").join("compact-all.md"), ""));
        edits
    }

    fn is_present(&self, host: &Host) -> bool {
        common::is_present(host, &super::home(host), "qwen")
    }

    fn trust_step(&self, setup: &Setup) -> Option<String> {
        let files = [setup.project.join(".qwen"), super::home(&setup.host)].map(|folder| folder.join("settings.json"));
        (common::setting(&files, "/disableAllHooks") == true)
            .then(|| "Remove `disableAllHooks` from Qwen Code's settings.".to_owned())
    }

    fn event(&self, _: &Host, payload: &str) -> Option<HookEvent> {
        payload::named_event(Json::of(payload), |_| None)
    }

    fn reply(&self, _: &HookEvent, context: &Redacted) -> String {
        payload::context_reply("SessionStart", context)
    }
}
