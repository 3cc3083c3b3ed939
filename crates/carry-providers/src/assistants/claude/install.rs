//! Hooks carry into Claude Code.

use std::path::{Path, PathBuf};

use carry_core::integration::{Edit, HookEvent, Integration, Part, Setup, Shell};
use carry_core::{Host, Redacted};
use serde_json::json;

use crate::install::common;
use crate::kit::jsonl::Json;
use crate::kit::payload;

const EVENTS: [&str; 5] = ["SessionStart", "Stop", "StopFailure", "PreCompact", "SessionEnd"];
const MOD: Part = Part::Extra("mod");

pub(super) struct Hooks;

impl Integration for Hooks {
    fn edits(&self, setup: &Setup) -> Vec<Edit> {
        let folder = setup.path(super::home(&setup.host), ".claude");
        let command = setup.command("hook claude", Shell::Posix);
        let mut edits = Vec::from(EVENTS.map(|event| common::grouped_hook(&settings(setup), event, &command)));
        edits.push(common::markdown_command(
            setup,
            folder.join("commands").join("compact-all.md"),
            "disable-model-invocation: true\nallowed-tools: mcp__carry__save_brief\n",
        ));
        let servers = setup.path(setup.host.folder("CLAUDE_CONFIG_DIR", "").join(".claude.json"), ".mcp.json");
        edits.push(common::mcp_server(setup, servers, json!({"type": "stdio"})));
        edits.extend(mod_edits(setup, &folder.join("skills").join("carry")));
        edits
    }

    fn is_present(&self, host: &Host) -> bool {
        common::is_present(host, &super::home(host), "claude")
    }

    fn trust_step(&self, setup: &Setup) -> Option<String> {
        let project = setup.project.join(".claude");
        let by_precedence = [
            project.join("settings.local.json"),
            project.join("settings.json"),
            super::home(&setup.host).join("settings.json"),
        ];
        (common::setting(&by_precedence, "/disableAllHooks") == true)
            .then(|| "Remove `disableAllHooks` from Claude Code's settings.".to_owned())
    }

    fn event(&self, host: &Host, payload: &str) -> Option<HookEvent> {
        let mut event = payload::named_event(Json::of(payload), |_| None)?;
        // Copilot runs a project's Claude hooks too. Claude Code started from Copilot's shell inherits its mark.
        if host.var("COPILOT_CLI").is_some() && host.var("CLAUDE_CODE_SESSION_ID") != Some(&event.session) {
            return None;
        }
        // The payload's folder follows the shell's `cd`, which only entering a worktree makes another project.
        if let Some(project) = host.path_var("CLAUDE_PROJECT_DIR")
            && !event.cwd.starts_with(project.join(".claude").join("worktrees"))
        {
            event.cwd = project;
        }
        event.headless = host.var("CLAUDE_CODE_ENTRYPOINT") == Some("sdk-cli");
        Some(event)
    }

    fn reply(&self, _: &HookEvent, context: &Redacted) -> String {
        payload::context_reply("SessionStart", context)
    }
}

fn settings(setup: &Setup) -> PathBuf {
    setup.path(super::home(&setup.host).join("settings.json"), Path::new(".claude").join("settings.local.json"))
}

/// A plain copy among the skills loads with no change to the settings.
fn mod_edits(setup: &Setup, folder: &Path) -> Vec<Edit> {
    let path = |relative: &str| relative.split('/').fold(folder.to_owned(), |path, part| path.join(part));
    let files = carry_claude_mod::FILES.iter().copied().chain([("carry-path", setup.program.as_str())]);
    let generated = ["tsconfig.json", ".claude-plugin/types"].map(|name| Edit::generated(MOD, path(name)));
    files.map(|(name, text)| Edit::file(MOD, path(name), text)).chain(generated).collect()
}
