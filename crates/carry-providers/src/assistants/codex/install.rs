//! Hooks carry into Codex.

use std::path::{Path, PathBuf};

use carry_core::integration::{Edit, HookEvent, HookKind, Integration, Part, Scope, Setup, Shell, Syntax};
use carry_core::{Host, Redacted};
use serde_json::{Value, json};

use crate::kit::hash::sha256;
use crate::kit::hooks::{Hook, HookTable};
use crate::kit::jsonl::{Json, opens_with};
use crate::kit::setup::{self, TIMEOUT_SECONDS};

const HOOKS: HookTable = HookTable(&[
    Hook::new("SessionStart", HookKind::Started).showing_notices(),
    Hook::new("UserPromptSubmit", HookKind::Prompt).showing_notices(),
    Hook::new("Stop", HookKind::Turn).showing_notices(),
    Hook::new("PreCompact", HookKind::Compacting),
    Hook::new("SessionEnd", HookKind::Ended),
]);

const END_TIMEOUT_SECONDS: u64 = 3;

/// Codex starts a server with a reduced environment. These say where the sessions are, what carry writes where,
/// and whether it asks for notes.
const FORWARDED: [&str; 19] = [
    "AGENT_HANDOFF_DIR",
    "CARRY_BUDGET",
    "CARRY_IN_PROJECT",
    "CARRY_KEEP_DAYS",
    "CARRY_NOTES",
    "CARRY_NO_HOOKS",
    "CARRY_REDACT_EXTRA_PATTERNS",
    "CARRY_STALE_DAYS",
    "CARRY_TARGETS",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "COPILOT_HOME",
    "GEMINI_CLI_HOME",
    "OPENCODE_DB",
    "QWEN_HOME",
    "QWEN_RUNTIME_DIR",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
];

pub(super) struct Hooks;

impl Integration for Hooks {
    fn edits(&self, setup: &Setup) -> Vec<Edit> {
        let hook = |event| {
            let group = json!({"hooks": [handler(setup, event)]});
            Edit::hook(folder(setup).join("hooks.json"), &["hooks", event], group, &command(setup)).keeping_positions()
        };
        let mut edits: Vec<_> = HOOKS.names().map(hook).collect();
        // Gemini CLI loads `.agents/skills` too, and would rename its own `/compact-all` to make room.
        edits.push(setup::skill(setup, &folder(setup).join("skills")));
        let server = json!({"command": setup.program, "args": ["mcp"], "env_vars": FORWARDED});
        edits.push(Edit::entry(
            Part::Mcp,
            folder(setup).join("config.toml"),
            Syntax::Toml,
            &["mcp_servers", "carry"],
            server,
        ));
        edits
    }

    fn is_present(&self, host: &Host) -> bool {
        setup::is_present(host, &super::home(host), "codex")
    }

    fn trust_step(&self, setup: &Setup) -> Option<String> {
        let file = folder(setup).join("hooks.json");
        let hooks = setup::settings(&file, Syntax::Json);
        let config = setup::settings(&super::home(&setup.host).join("config.toml"), Syntax::Toml);
        if config["features"]["hooks"] == false {
            return Some("Remove `hooks = false` from `[features]` in Codex's config.toml.".to_owned());
        }
        let is_trusted = |event: &str| {
            let label = &snake_case(event);
            let (position, hash) = identity(&hooks["hooks"][event], label, &command(setup))?;
            let files = [Some(file.clone()), file.canonicalize().ok()];
            let state = |file: &Path| config["hooks"]["state"].get(format!("{}:{label}:{position}", file.display()));
            let state = files.iter().flatten().find_map(|file| state(file))?;
            Some(state["trusted_hash"] == hash && state["enabled"] != false)
        };
        let step = match setup.scope {
            Scope::Project => {
                "Start `codex` here, trust the folder, and trust carry's hooks when it asks (or in /hooks)."
            }
            _ => "Start `codex` and trust carry's hooks when it asks (or in /hooks). Until then it skips them.",
        };
        (!HOOKS.names().all(|event| is_trusted(event) == Some(true))).then(|| step.to_owned())
    }

    fn event(&self, _: &Host, payload: &str) -> Option<HookEvent> {
        // A thread without a transcript is ephemeral: a script's, or the one that makes up titles.
        let mut event = HOOKS.event(Json::of(payload))?;
        let transcript = event.transcript.as_ref()?;
        // At its start a thread has no prompt yet, so it is not listed, and only its header says who runs it.
        event.headless = event.kind != HookKind::Turn && opens_with(transcript, super::read::is_unattended);
        Some(event)
    }

    fn reply(&self, event: &HookEvent, context: &Redacted) -> String {
        HOOKS.reply(event, context)
    }

    fn reply_with_notice(&self, event: &HookEvent, context: Option<&Redacted>, notice: &Redacted) -> Option<String> {
        HOOKS.reply_with_notice(event, context, notice)
    }
}

fn folder(setup: &Setup) -> PathBuf {
    setup.path(super::home(&setup.host), ".codex")
}

fn command(setup: &Setup) -> String {
    setup.command("hook codex", Shell::PowerShell)
}

fn handler(setup: &Setup, event: &str) -> Value {
    let timeout = if event == "SessionEnd" { END_TIMEOUT_SECONDS } else { TIMEOUT_SECONDS };
    let mut handler = json!({"type": "command", "command": command(setup), "timeout": timeout});
    if event == "SessionStart" {
        // The default limit counts bytes, and would cut the middle out of a handoff that is not in ASCII.
        handler["additionalContextLimit"] = json!(0);
    }
    handler
}

/// The name under which Codex records its trust in the hooks of `event`, such as `session_start`.
fn snake_case(event: &str) -> String {
    let mut name = String::new();
    for letter in event.chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

/// The position (`group:index`) and the hash by which Codex knows the hook that runs `command`.
fn identity(groups: &Value, label: &str, command: &str) -> Option<(String, String)> {
    groups.as_array()?.iter().enumerate().find_map(|(position, group)| {
        let handlers = group["hooks"].as_array()?;
        let index = handlers.iter().position(|handler| handler["command"] == command)?;
        let mut handler = handlers[index].clone();
        handler.as_object_mut()?.entry("async").or_insert(json!(false));
        let mut identity = json!({"event_name": label, "hooks": [handler]});
        if let Some(matcher) = group.get("matcher") {
            identity["matcher"] = matcher.clone();
        }
        identity.sort_all_objects();
        Some((format!("{position}:{index}"), format!("sha256:{}", sha256(&identity.to_string()))))
    })
}
