//! Hooks carry into Claude Code.

use std::path::{Path, PathBuf};

use carry_core::integration::{Edit, HookEvent, HookKind, Integration, Part, Setup, Shell};
use carry_core::{Host, Redacted};
use serde_json::json;

use super::hook_folder::session_folder;
use crate::assistants::callers;
use crate::kit::hooks::{Hook, HookTable};
use crate::kit::setup;

const HOOKS: HookTable = HookTable(&[
    Hook::new("SessionStart", HookKind::Started).showing_notices(),
    Hook::new("UserPromptSubmit", HookKind::Prompt).showing_notices(),
    Hook::new("Stop", HookKind::Turn).showing_notices(),
    Hook::new("StopFailure", HookKind::Failed),
    Hook::new("PreCompact", HookKind::Compacting),
    Hook::new("SessionEnd", HookKind::Ended),
]);
const MOD: Part = Part::Extra("mod");

pub(super) struct Hooks;

impl Integration for Hooks {
    fn edits(&self, setup: &Setup) -> Vec<Edit> {
        let folder = setup.path(super::home(&setup.host), ".claude");
        // Not `command` with `args`, which needs no shell: the clients that borrow these hooks might drop the `args`.
        let command = setup.command("hook claude", Shell::PosixOrPowerShell);
        let mut edits: Vec<_> =
            HOOKS.names().map(|event| setup::grouped_hook(&settings(setup), event, &command)).collect();
        edits.push(setup::markdown_command(
            setup,
            folder.join("commands").join("compact-all.md"),
            "disable-model-invocation: true\nallowed-tools: mcp__carry__save_brief\n",
        ));
        let servers = setup.path(setup.host.folder("CLAUDE_CONFIG_DIR", "").join(".claude.json"), ".mcp.json");
        edits.push(setup::mcp_server(setup, servers, json!({"type": "stdio"})));
        edits.extend(mod_edits(setup, &folder.join("skills").join("carry")));
        edits
    }

    fn is_present(&self, host: &Host) -> bool {
        setup::is_present(host, &super::home(host), "claude")
    }

    fn trust_step(&self, setup: &Setup) -> Option<String> {
        let project = setup.project.join(".claude");
        let by_precedence = [
            project.join("settings.local.json"),
            project.join("settings.json"),
            super::home(&setup.host).join("settings.json"),
        ];
        (setup::setting(&by_precedence, "/disableAllHooks") == true)
            .then(|| "Remove `disableAllHooks` from Claude Code's settings.".to_owned())
    }

    fn event(&self, host: &Host, payload: &str) -> Option<HookEvent> {
        let mut event = HOOKS.event(callers::own(payload, None)?)?;
        // Copilot CLI runs a project's Claude Code hooks too, and those calls are ignored. A Claude Code that was
        // started from Copilot's shell also has Copilot's variable, so the session's id tells the two apart.
        if host.var("COPILOT_CLI").is_some() && host.var("CLAUDE_CODE_SESSION_ID") != Some(&event.session) {
            return None;
        }
        event.cwd = session_folder(&event, host.path_var("CLAUDE_PROJECT_DIR").as_deref());
        event.headless = self.is_headless(host);
        Some(event)
    }

    fn is_headless(&self, host: &Host) -> bool {
        host.var("CLAUDE_CODE_ENTRYPOINT") == Some("sdk-cli")
    }

    fn reply(&self, event: &HookEvent, context: &Redacted) -> String {
        HOOKS.reply(event, context)
    }

    fn reply_with_notice(&self, event: &HookEvent, context: Option<&Redacted>, notice: &Redacted) -> Option<String> {
        HOOKS.reply_with_notice(event, context, notice)
    }
}

fn settings(setup: &Setup) -> PathBuf {
    setup.path(super::home(&setup.host).join("settings.json"), Path::new(".claude").join("settings.local.json"))
}

/// The mod is copied into the folder of skills, from where the client loads it without any change to its settings.
fn mod_edits(setup: &Setup, folder: &Path) -> Vec<Edit> {
    let path = |relative: &str| relative.split('/').fold(folder.to_owned(), |path, part| path.join(part));
    let files = carry_claude_mod::FILES.iter().copied().chain([("carry-path", setup.program.as_str())]);
    let generated = ["tsconfig.json", ".claude-plugin/types"].map(|name| Edit::generated(MOD, path(name)));
    files.map(|(name, text)| Edit::file(MOD, path(name), text)).chain(generated).collect()
}
