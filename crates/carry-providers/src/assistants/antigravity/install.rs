//! Hooks carry into Antigravity.

use carry_core::integration::{Edit, HookEvent, HookKind, Integration, Scope, Setup, Shell};
use carry_core::{Host, Redacted};
use serde_json::json;

use crate::kit::hooks::{Hook, HookTable};
use crate::kit::jsonl::{Json, Lines};
use crate::kit::setup::{self, TIMEOUT_SECONDS};

/// A payload does not name its hook. None runs at a session's start, and `PreInvocation` runs before each request.
const HOOKS: HookTable = HookTable(&[
    Hook::new("Stop", HookKind::Turn).known_by("terminationReason"),
    Hook::new("PreInvocation", HookKind::Prompt).known_by("conversationId"),
]);

pub(super) struct Hooks;

impl Integration for Hooks {
    fn edits(&self, setup: &Setup) -> Vec<Edit> {
        let folder = setup.path(setup.host.home().join(".gemini").join("config"), ".agents");
        let command = setup.command("hook antigravity", Shell::CmdWithoutQuotes);
        let hook = json!({"type": "command", "command": command, "timeout": TIMEOUT_SECONDS});
        let hooks =
            HOOKS.names().map(|event| Edit::hook(folder.join("hooks.json"), &["carry", event], &hook, &command));
        let mut edits =
            Vec::from_iter(hooks.chain([setup::mcp_server(setup, folder.join("mcp_config.json"), json!({}))]));
        // The user's own rules are one file, which Gemini CLI reads too.
        if setup.scope == Scope::Project {
            edits.push(setup::rules_file(
                setup,
                folder.join("rules").join("carry.md"),
                super::ID,
                "trigger: always_on\n",
            ));
        }
        edits
    }

    fn is_present(&self, host: &Host) -> bool {
        super::homes(host).iter().any(|home| home.is_dir()) || host.find_program("agy").is_some()
    }

    fn event(&self, _: &Host, payload: &str) -> Option<HookEvent> {
        let payload = Json::of(payload);
        let mut event = HOOKS.event(payload)?;
        if event.kind == HookKind::Prompt {
            // Only a turn's first request counts, and it is a start if the model has not answered before.
            payload.get("invocationNum").number::<u64>().is_none_or(|number| number == 0).then_some(())?;
            let lines = event.transcript.as_deref().and_then(|file| Lines::open(file).ok());
            if !lines.is_some_and(|lines| lines.mentions(&["\"PLANNER_RESPONSE\""]).unwrap_or(false)) {
                event.kind = HookKind::Started;
            }
        }
        Some(event)
    }

    /// Only a message in the user's role lasts. The tags keep it from being read as the user's words.
    fn reply(&self, _: &HookEvent, context: &Redacted) -> String {
        let message = format!("{}\n{}\n</hook_context>", super::steps::FROM_HOOK, context.as_str());
        json!({"injectSteps": [{"userMessage": message}]}).to_string()
    }
}
