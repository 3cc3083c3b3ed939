//! Hooks carry into Grok Build.

use carry_core::integration::{Edit, HookEvent, HookKind, Integration, Part, Scope, Setup, Shell, Syntax};
use carry_core::{Host, Redacted};
use serde_json::json;

use crate::assistants::callers::{self, Borrower};
use crate::kit::hooks::{Hook, HookTable, deferring};
use crate::kit::setup;

/// The client throws away the replies to a start and to a prompt. So what is due comes with the result of the model's
/// next call, and a rule has it make one.
const HOOKS: HookTable = HookTable(&[
    Hook::new("SessionStart", HookKind::Started),
    Hook::new("PostToolUse", HookKind::Prompt),
    Hook::new("Stop", HookKind::Turn),
    Hook::new("StopFailure", HookKind::Failed),
    Hook::new("PreCompact", HookKind::Compacting),
    Hook::new("SessionEnd", HookKind::Ended),
]);

pub(super) struct Hooks;

impl Integration for Hooks {
    fn edits(&self, setup: &Setup) -> Vec<Edit> {
        let folder = setup.path(super::home(&setup.host), ".grok");
        let (hooks, command) =
            (folder.join("hooks").join("carry.json"), setup.command("hook grok", Shell::PosixOrPowerShell));
        let server = json!({"command": setup.program, "args": ["mcp"]});
        let mut edits: Vec<_> = HOOKS.names().map(|event| setup::grouped_hook(&hooks, event, &command)).collect();
        edits.extend([
            Edit::entry(Part::Mcp, folder.join("config.toml"), Syntax::Toml, &["mcp_servers", "carry"], server),
            setup::skill(setup, &folder.join("skills")),
            Edit::file(
                Part::Rules,
                folder.join("rules").join("carry.md"),
                include_str!("rule.md").replace("\r\n", "\n"),
            ),
        ]);
        edits
    }

    fn is_present(&self, host: &Host) -> bool {
        // An unrelated program has the same name and folder, but no such file.
        super::home(host).join("config.toml").exists() || super::home(host).join("sessions").is_dir()
    }

    fn trust_step(&self, setup: &Setup) -> Option<String> {
        (setup.scope == Scope::Project).then(|| "Start `grok` here and run `/hooks-trust`.".to_owned())
    }

    fn event(&self, _: &Host, payload: &str) -> Option<HookEvent> {
        let payload = callers::own(payload, Some(Borrower::Grok)).filter(|it| !it.get("subagentType").exists())?;
        let mut event = deferring(HOOKS.event(payload)?);
        // No start follows a compaction.
        event.deferred |= event.kind == HookKind::Compacting;
        event.headless = event.transcript.as_deref().is_some_and(super::read::is_scripted);
        Some(event)
    }

    fn reply(&self, event: &HookEvent, context: &Redacted) -> String {
        HOOKS.reply(event, context)
    }
}
