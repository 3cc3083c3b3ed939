//! Hooks carry into Cursor.

use carry_core::integration::{Edit, HookEvent, HookKind, Integration, Part, Setup, Shell, Syntax};
use carry_core::{Host, Redacted};
use serde_json::{Value, json};

use crate::assistants::callers::{self, Borrower};
use crate::kit::document::same_call;
use crate::kit::hooks::{Hook, HookTable};
use crate::kit::setup::{self, TIMEOUT_SECONDS};

/// The reply to a prompt's hook cannot reach the model, so there is none.
const HOOKS: HookTable = HookTable(&[
    Hook::new("sessionStart", HookKind::Started),
    Hook::new("stop", HookKind::Turn),
    Hook::new("preCompact", HookKind::Compacting),
    Hook::new("sessionEnd", HookKind::Ended),
]);

pub(super) struct Hooks;

impl Integration for Hooks {
    fn edits(&self, setup: &Setup) -> Vec<Edit> {
        let folder = setup.path(super::home(&setup.host), ".cursor");
        let (hooks, command) = (folder.join("hooks.json"), setup.command("hook cursor", Shell::PosixOrPowerShell));
        let hook = json!({"command": command, "timeout": TIMEOUT_SECONDS});
        // The file needs its version, which must stay for as long as it has any hook of the user's.
        let settings = setup::settings(&hooks, Syntax::Json);
        let lists = settings["hooks"].as_object().into_iter().flatten().filter_map(|(_, list)| list.as_array());
        let mut all = lists.flatten().peekable();
        let is_carrys = |hook: &Value| hook["command"].as_str().is_some_and(|line| same_call(line, &command));
        let is_carrys_alone = all.peek().is_some() && all.all(is_carrys);
        let version = Edit::entry(Part::Hooks, hooks.clone(), Syntax::Json, &["version"], 1);
        let mut edits = Vec::from_iter((is_carrys_alone || settings["version"].is_null()).then_some(version));
        edits.extend(HOOKS.names().map(|event| Edit::hook(hooks.clone(), &["hooks", event], &hook, &command)));
        edits.extend([
            setup::mcp_server(setup, folder.join("mcp.json"), json!({})),
            setup::markdown_command(setup, folder.join("commands").join("compact-all.md"), ""),
            setup::rules_file(setup, folder.join("rules").join("carry-handoff.mdc"), super::ID, "alwaysApply: true\n"),
        ]);
        edits
    }

    fn is_present(&self, host: &Host) -> bool {
        setup::is_present(host, &super::home(host), "cursor-agent") || host.find_program(super::EDITOR).is_some()
    }

    fn event(&self, _: &Host, payload: &str) -> Option<HookEvent> {
        let payload = callers::own(payload, Some(Borrower::Cursor))?;
        let mut event = HOOKS.event(payload)?;
        event.headless = payload.get("is_background_agent").is_true();
        Some(event)
    }

    fn reply(&self, _: &HookEvent, context: &Redacted) -> String {
        json!({"additional_context": context.as_str()}).to_string()
    }
}
