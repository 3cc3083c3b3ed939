//! Hooks carry into Kimi Code.

use carry_core::Host;
use carry_core::integration::{Edit, HookEvent, HookKind, Integration, Part, Scope, Setup, Shell, Syntax};
use serde_json::json;

use crate::kit::hooks::{USUAL_HOOKS, deferring};
use crate::kit::jsonl::Json;
use crate::kit::setup::{self, TIMEOUT_SECONDS};

pub(super) struct Hooks;

impl Integration for Hooks {
    fn edits(&self, setup: &Setup) -> Vec<Edit> {
        let folder = setup.path(super::home(&setup.host), ".kimi-code");
        let hook = |event| {
            let hook =
                json!({"event": event, "command": setup.command("hook kimi", Shell::Cmd), "timeout": TIMEOUT_SECONDS});
            Edit::item(Part::Hooks, folder.join("config.toml"), Syntax::Toml, "hooks", hook)
        };
        // A project has no settings that could hold hooks.
        let hooks = USUAL_HOOKS.names().filter(|_| setup.scope == Scope::User).map(hook);
        let others =
            [setup::skill(setup, &folder.join("skills")), setup::mcp_server(setup, folder.join("mcp.json"), json!({}))];
        hooks.chain(others).collect()
    }

    fn is_present(&self, host: &Host) -> bool {
        setup::is_present(host, &super::home(host), "kimi")
    }

    /// Only what the prompt's hook prints reaches the model.
    fn event(&self, _: &Host, payload: &str) -> Option<HookEvent> {
        let mut event = deferring(USUAL_HOOKS.event(Json::of(payload))?);
        // No start follows a compaction.
        event.deferred |= event.kind == HookKind::Compacting;
        Some(event)
    }
}
