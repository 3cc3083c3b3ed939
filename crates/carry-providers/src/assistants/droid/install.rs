//! Hooks carry into Factory Droid.

use carry_core::integration::{Edit, HookEvent, HookKind, Integration, Setup, Shell};
use carry_core::{Host, Redacted};
use serde_json::json;

use crate::kit::hooks::{Hook, HookTable};
use crate::kit::jsonl::Json;
use crate::kit::setup;

const HOOKS: HookTable = HookTable(&[
    Hook::new("SessionStart", HookKind::Started),
    Hook::new("UserPromptSubmit", HookKind::Prompt),
    Hook::new("Stop", HookKind::Turn),
    Hook::new("PreCompact", HookKind::Compacting),
    Hook::new("SessionEnd", HookKind::Ended),
]);

pub(super) struct Hooks;

impl Integration for Hooks {
    fn edits(&self, setup: &Setup) -> Vec<Edit> {
        let folder = setup.path(super::home(&setup.host), ".factory");
        let (settings, command) = (folder.join("settings.json"), setup.command("hook droid", Shell::Cmd));
        let mut edits: Vec<_> = HOOKS.names().map(|event| setup::grouped_hook(&settings, event, &command)).collect();
        edits.push(setup::mcp_server(setup, folder.join("mcp.json"), json!({"type": "stdio"})));
        edits.push(setup::markdown_command(setup, folder.join("commands").join("compact-all.md"), ""));
        edits
    }

    fn is_present(&self, host: &Host) -> bool {
        setup::is_present(host, &super::home(host), "droid")
    }

    fn event(&self, _: &Host, payload: &str) -> Option<HookEvent> {
        let mut event = HOOKS.event(Json::of(payload))?;
        event.headless = event.transcript.as_deref().is_some_and(super::read::is_scripted);
        Some(event)
    }

    fn reply(&self, event: &HookEvent, context: &Redacted) -> String {
        HOOKS.reply(event, context)
    }
}
