//! Hooks carry into Copilot Chat.

use std::path::PathBuf;

use carry_core::integration::{Edit, HookEvent, HookKind, Integration, Part, Scope, Setup, Shell, Syntax};
use carry_core::{Host, Redacted};
use serde_json::json;

use crate::assistants::callers::{self, Borrower};
use crate::kit::hooks::{Hook, HookTable};
use crate::kit::setup::{self, TIMEOUT_SECONDS};

const HOOKS: HookTable = HookTable(&[
    Hook::new("SessionStart", HookKind::Started),
    Hook::new("UserPromptSubmit", HookKind::Prompt),
    Hook::new("Stop", HookKind::Turn),
    Hook::new("PreCompact", HookKind::Compacting),
]);

pub(super) struct Hooks;

impl Integration for Hooks {
    fn edits(&self, setup: &Setup) -> Vec<Edit> {
        // The editor shares this folder with Copilot CLI.
        let hooks = setup.path(setup.host.home().join(".copilot"), ".github").join("hooks").join("carry-chat.json");
        let command = setup.command("hook copilot-chat", Shell::PowerShell);
        let hook = json!({"type": "command", "command": command, "timeout": TIMEOUT_SECONDS});
        let mut edits = vec![setup::hooks_file(hooks, HOOKS.names(), &hook)];
        let places = match setup.scope {
            Scope::Project => vec![(setup.project.join(".vscode"), setup.project.join(".github").join("instructions"))],
            _ => Vec::from_iter(in_use(&setup.host).into_iter().map(|user| (user.clone(), user.join("prompts")))),
        };
        for (settings, instructions) in places {
            let server = json!({"type": "stdio", "command": setup.program, "args": ["mcp"]});
            edits.push(Edit::entry(Part::Mcp, settings.join("mcp.json"), Syntax::Jsonc, &["servers", "carry"], server));
            edits.push(setup::rules_file(
                setup,
                instructions.join("carry.instructions.md"),
                super::ID,
                "applyTo: \"**\"\n",
            ));
        }
        edits
    }

    /// Many have the editor without the assistant.
    fn is_present(&self, host: &Host) -> bool {
        super::user_folders(host).iter().any(|user| user.join("globalStorage").join("github.copilot-chat").is_dir())
    }

    fn event(&self, _: &Host, payload: &str) -> Option<HookEvent> {
        let mut event = HOOKS.event(callers::own(payload, Some(Borrower::CopilotChat))?)?;
        // No start follows a compaction.
        event.deferred = event.kind == HookKind::Compacting;
        Some(event)
    }

    fn reply(&self, event: &HookEvent, context: &Redacted) -> String {
        HOOKS.reply(event, context)
    }
}

/// The `User` folders that exist, or else that of VS Code itself.
fn in_use(host: &Host) -> Vec<PathBuf> {
    let (existing, missing): (Vec<_>, Vec<_>) =
        super::user_folders(host).into_iter().partition(|folder| folder.is_dir());
    if existing.is_empty() { missing } else { existing }
}
