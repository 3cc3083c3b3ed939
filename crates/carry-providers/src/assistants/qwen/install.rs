//! Hooks carry into Qwen Code.

use carry_core::integration::{Edit, HookEvent, HookKind, Integration, Setup, Shell};
use carry_core::{Host, Redacted};
use serde_json::json;

use crate::kit::hooks::{Hook, HookTable};
use crate::kit::jsonl::Json;
use crate::kit::setup::{self, TIMEOUT_SECONDS};

/// Of the reply to a start, the client takes only the context.
const HOOKS: HookTable = HookTable(&[
    Hook::new("SessionStart", HookKind::Started),
    Hook::new("UserPromptSubmit", HookKind::Prompt),
    Hook::new("Stop", HookKind::Turn).showing_notices(),
    Hook::new("StopFailure", HookKind::Failed),
    Hook::new("PreCompact", HookKind::Compacting),
    Hook::new("SessionEnd", HookKind::Ended),
]);

pub(super) struct Hooks;

impl Integration for Hooks {
    fn edits(&self, setup: &Setup) -> Vec<Edit> {
        let folder = setup.path(super::home(&setup.host), ".qwen");
        let settings = folder.join("settings.json");
        let command = setup.command("hook qwen", Shell::PosixOrPowerShell);
        let mut hook = json!({"type": "command", "command": command, "timeout": TIMEOUT_SECONDS});
        // The client's usual shell on Windows is `cmd.exe`, started in a way that lets no quoted path through.
        if setup.windows && command.contains('\'') {
            hook["shell"] = json!("powershell");
        }
        let group = |event| Edit::hook(settings.clone(), &["hooks", event], json!({"hooks": [hook]}), &command);
        let mut edits: Vec<_> = HOOKS.names().map(group).collect();
        edits.push(setup::mcp_server(setup, settings, json!({})));
        edits.push(setup::markdown_command(setup, folder.join("commands").join("compact-all.md"), ""));
        edits
    }

    fn is_present(&self, host: &Host) -> bool {
        setup::is_present(host, &super::home(host), "qwen")
    }

    fn trust_step(&self, setup: &Setup) -> Option<String> {
        let files = [setup.project.join(".qwen"), super::home(&setup.host)].map(|folder| folder.join("settings.json"));
        (setup::setting(&files, "/disableAllHooks") == true)
            .then(|| "Remove `disableAllHooks` from Qwen Code's settings.".to_owned())
    }

    fn event(&self, _: &Host, payload: &str) -> Option<HookEvent> {
        HOOKS.event(Json::of(payload))
    }

    fn reply(&self, event: &HookEvent, context: &Redacted) -> String {
        HOOKS.reply(event, context)
    }

    fn reply_with_notice(&self, event: &HookEvent, context: Option<&Redacted>, notice: &Redacted) -> Option<String> {
        HOOKS.reply_with_notice(event, context, notice)
    }
}
