//! Hooks carry into GitHub Copilot CLI.

use std::path::Path;

use carry_core::integration::{Edit, HookEvent, HookKind, Integration, Scope, Setup, Shell, Syntax};
use carry_core::{Host, Redacted};
use serde_json::{Value, json};

use crate::assistants::callers;
use crate::kit::hooks::{Hook, HookTable};
use crate::kit::setup::{self, TIMEOUT_SECONDS};

/// A payload does not name its hook, so each is known by a field that those below it lack.
const HOOKS: HookTable = HookTable(&[
    Hook::new("userPromptSubmitted", HookKind::Prompt).known_by("prompt"),
    Hook::new("agentStop", HookKind::Turn).known_by("stopReason"),
    Hook::new("preCompact", HookKind::Compacting).known_by("trigger"),
    Hook::new("sessionEnd", HookKind::Ended).known_by("reason"),
    Hook::new("sessionStart", HookKind::Started).known_by("source"),
]);

pub(super) struct Hooks;

impl Integration for Hooks {
    fn edits(&self, setup: &Setup) -> Vec<Edit> {
        let home = super::home(&setup.host);
        let folder = setup.path(home.clone(), ".github");
        let hook = json!({
            "type": "command",
            "bash": setup.command("hook copilot", Shell::Posix),
            "powershell": setup.command("hook copilot", Shell::PowerShell),
            "timeoutSec": TIMEOUT_SECONDS,
        });
        let servers = setup.path(home.join("mcp-config.json"), Path::new(".github").join("mcp.json"));
        vec![
            setup::hooks_file(folder.join("hooks").join("carry.json"), HOOKS.names(), &hook),
            setup::skill(setup, &folder.join("skills")),
            setup::mcp_server(setup, servers, json!({"type": "local", "tools": ["*"]})),
        ]
    }

    fn is_present(&self, host: &Host) -> bool {
        setup::is_present(host, &super::home(host), "copilot")
    }

    fn trust_step(&self, setup: &Setup) -> Option<String> {
        let config = setup::settings(&super::home(&setup.host).join("config.json"), Syntax::Jsonc);
        let mut trusted = config["trustedFolders"].as_array().into_iter().flatten().filter_map(Value::as_str);
        (setup.scope == Scope::Project && !trusted.any(|folder| setup.project.starts_with(folder)))
            .then(|| "Start `copilot` here and trust the folder when it asks.".to_owned())
    }

    fn event(&self, _: &Host, payload: &str) -> Option<HookEvent> {
        let mut event = HOOKS.event(callers::own(payload, None)?)?;
        // A compaction drops what the start added, and no start follows it.
        event.deferred = event.kind == HookKind::Compacting;
        Some(event)
    }

    fn reply(&self, _: &HookEvent, context: &Redacted) -> String {
        json!({"additionalContext": context.as_str()}).to_string()
    }
}
