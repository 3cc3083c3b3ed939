//! Hooks carry into GitHub Copilot CLI.

use std::path::Path;

use carry_core::integration::{Edit, HookEvent, HookKind, Integration, Part, Scope, Setup, Shell, Syntax};
use carry_core::{Host, Redacted};
use serde_json::{Value, json};

use crate::install::common::{self, TIMEOUT_SECONDS};
use crate::kit::jsonl::Json;
use crate::kit::payload;

const EVENTS: [&str; 5] = ["sessionStart", "userPromptSubmitted", "agentStop", "preCompact", "sessionEnd"];

pub(super) struct Hooks;

impl Integration for Hooks {
    fn edits(&self, setup: &Setup) -> Vec<Edit> {
        let home = super::home(&setup.host);
        let folder = setup.path(home.clone(), ".github");
        let hook = json!([{
            "type": "command",
            "bash": setup.command("hook copilot", Shell::Posix),
            "powershell": setup.command("hook copilot", Shell::PowerShell),
            "timeoutSec": TIMEOUT_SECONDS,
        }]);
        let hooks: Value = EVENTS.into_iter().map(|event| (event, hook.clone())).collect();
        let hooks = format!("{:#}\n", json!({"version": 1, "hooks": hooks}));
        let servers = setup.path(home.join("mcp-config.json"), Path::new(".github").join("mcp.json"));
        vec![
            Edit::file(Part::Hooks, folder.join("hooks").join("carry.json"), hooks),
            common::skill(setup, &folder.join("skills")),
            common::mcp_server(setup, servers, json!({"type": "local", "tools": ["*"]})),
        ]
    }

    fn is_present(&self, host: &Host) -> bool {
        common::is_present(host, &super::home(host), "copilot")
    }

    fn trust_step(&self, setup: &Setup) -> Option<String> {
        let config = common::settings(&super::home(&setup.host).join("config.json"), Syntax::Jsonc);
        let mut trusted = config["trustedFolders"].as_array().into_iter().flatten().filter_map(Value::as_str);
        (setup.scope == Scope::Project && !trusted.any(|folder| setup.project.starts_with(folder)))
            .then(|| "Start `copilot` here and trust the folder when it asks.".to_owned())
    }

    /// A payload does not name its event, so that is told by the field that only it has.
    fn event(&self, _: &Host, payload: &str) -> Option<HookEvent> {
        let payload = Json::of(payload);
        let kinds = [
            ("prompt", HookKind::Prompt),
            ("stopReason", HookKind::Turn),
            ("trigger", HookKind::Compacting),
            ("reason", HookKind::Ended),
            ("source", payload::start(payload)),
        ];
        let (_, kind) = kinds.into_iter().find(|(field, _)| payload.get(field).exists())?;
        let mut event = payload::event(kind, payload)?;
        // A compaction drops what the start added, and no start follows it.
        event.deferred = kind == HookKind::Compacting;
        Some(event)
    }

    fn reply(&self, _: &HookEvent, context: &Redacted) -> String {
        json!({"additionalContext": context.as_str()}).to_string()
    }
}
