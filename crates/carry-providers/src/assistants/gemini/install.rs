//! Hooks carry into Gemini CLI.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use carry_core::integration::{Edit, HookEvent, HookKind, Integration, Setup, Shell, Syntax};
use carry_core::{Host, Redacted};
use serde_json::json;

use crate::kit::hooks::{Hook, HookTable};
use crate::kit::jsonl::Json;
use crate::kit::setup::{self, TIMEOUT_SECONDS};

const HOOKS: HookTable = HookTable(&[
    Hook::new("SessionStart", HookKind::Started).showing_notices(),
    Hook::new("BeforeAgent", HookKind::Prompt).showing_notices(),
    Hook::new("AfterAgent", HookKind::Turn),
    Hook::new("PreCompress", HookKind::Compacting),
    Hook::new("SessionEnd", HookKind::Ended),
]);

/// How much of one turn's records is searched for a compression.
const SEARCHED_BYTES: u64 = 16 << 20;

pub(super) struct Hooks;

impl Integration for Hooks {
    fn edits(&self, setup: &Setup) -> Vec<Edit> {
        let folder = setup.path(super::home(&setup.host), ".gemini");
        let settings = folder.join("settings.json");
        let command = setup.command("hook gemini", Shell::PowerShell);
        // The client shows a running hook by its name.
        let hook = json!({"type": "command", "name": "carry", "command": command, "timeout": TIMEOUT_SECONDS * 1000});
        let group = |event| Edit::hook(settings.clone(), &["hooks", event], json!({"hooks": [hook]}), &command);
        let mut edits: Vec<_> = HOOKS.names().map(group).collect();
        edits.push(setup::mcp_server(setup, settings, json!({})));
        edits.push(setup::toml_command(setup, folder.join("commands").join("compact-all.toml")));
        edits
    }

    fn is_present(&self, host: &Host) -> bool {
        setup::is_present(host, &super::home(host), "gemini")
    }

    fn trust_step(&self, setup: &Setup) -> Option<String> {
        let files =
            [setup.project.join(".gemini"), super::home(&setup.host)].map(|folder| folder.join("settings.json"));
        let disabled = setup::setting(&files, "/hooksConfig/disabled");
        if setup::setting(&files, "/hooksConfig/enabled") == false
            || disabled.as_array().is_some_and(|names| names.contains(&json!("carry")))
        {
            return Some("Switch carry's hooks on under `hooksConfig` in Gemini CLI's settings.".to_owned());
        }
        let step =
            "Trust the project's folder when `gemini` asks (or in /permissions). It runs no hooks in other folders.";
        (!is_trusted(&setup.host, &setup.project, setup.windows || cfg!(target_os = "macos"))).then(|| step.to_owned())
    }

    fn event(&self, _: &Host, payload: &str) -> Option<HookEvent> {
        let payload = Json::of(payload);
        let mut event = HOOKS.event(payload)?;
        // With the trigger `auto`, the hook fires before every request, whether or not anything is compressed.
        if event.kind == HookKind::Compacting && payload.get("trigger").word() != "manual" {
            return None;
        }
        // The client does not wait for a start's reply, and throws it away after /clear. It does wait for a prompt's.
        event.deferred = true;
        Some(event)
    }

    fn reply(&self, event: &HookEvent, context: &Redacted) -> String {
        HOOKS.reply(event, context)
    }

    fn reply_with_notice(&self, event: &HookEvent, context: Option<&Redacted>, notice: &Redacted) -> Option<String> {
        HOOKS.reply_with_notice(event, context, notice)
    }

    /// A compression writes a record that sets the session's id, and then the summary as a message. A resume sets the
    /// id too, but follows it with a patch.
    fn compacted_since(&self, event: &HookEvent, offset: u64) -> bool {
        let Some(mut file) = event.transcript.as_ref().and_then(|path| File::open(path).ok()) else { return false };
        let mut after_id = false;
        file.seek(SeekFrom::Start(offset)).is_ok()
            && BufReader::new(file.take(SEARCHED_BYTES)).split(b'\n').map_while(Result::ok).any(|line| {
                std::mem::replace(&mut after_id, line.starts_with(br#"{"$set":{"sessionId""#))
                    && line.starts_with(br#"{"id""#)
            })
    }
}

/// The rule for the longest path that covers the folder decides. Where the client `ignores_case`, it also saves its
/// rules in lower case.
fn is_trusted(host: &Host, folder: &Path, ignores_case: bool) -> bool {
    let read = |name| setup::settings(&super::home(host).join(name), Syntax::Json);
    if read("settings.json")["security"]["folderTrust"]["enabled"] == false {
        return true;
    }
    let rules = read("trustedFolders.json");
    let folded = |path: &str| PathBuf::from(if ignores_case { path.to_lowercase() } else { path.to_owned() });
    let folder = folded(&folder.to_string_lossy());
    let covering = rules.as_object().into_iter().flatten().filter(|(path, rule)| {
        let path = folded(path);
        folder.starts_with(path.parent().filter(|_| *rule == "TRUST_PARENT").unwrap_or(&path))
    });
    covering.max_by_key(|(path, _)| path.len()).is_some_and(|(_, rule)| rule != "DO_NOT_TRUST")
}
