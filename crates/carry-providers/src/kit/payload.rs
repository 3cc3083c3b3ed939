//! The payloads and replies of the built-in clients' hooks, which most copied from one another.

use std::path::PathBuf;

use carry_core::integration::{HookEvent, HookKind};
use serde_json::json;

use crate::kit::jsonl::Json;

/// The event in a payload, by the names that Claude Code gave its hooks. `other` reads any other name.
pub(crate) fn named_event(payload: Json, other: impl FnOnce(&str) -> Option<HookKind>) -> Option<HookEvent> {
    let kind = match payload.get("hook_event_name").word() {
        "SessionStart" => start(payload),
        "Stop" => HookKind::Turn,
        "StopFailure" => HookKind::Failed,
        "PreCompact" => HookKind::Compacting,
        "SessionEnd" => HookKind::Ended,
        name => other(name)?,
    };
    event(kind, payload)
}

/// The kind of start that a payload's `source` names. A fork, like any source to come, has its history with it.
pub(crate) fn start(payload: Json) -> HookKind {
    match payload.get("source").word() {
        "" | "startup" | "new" => HookKind::Started,
        "clear" => HookKind::Cleared,
        "compact" => HookKind::Compacted,
        _ => HookKind::Resumed,
    }
}

/// An event of `kind` in the session that a payload names.
pub(crate) fn event(kind: HookKind, payload: Json) -> Option<HookEvent> {
    let session = payload.first_of(&["session_id", "sessionId"]).string()?;
    let mut event = HookEvent::new(kind, session, payload.get("cwd").string()?);
    event.transcript = payload.first_of(&["transcript_path", "transcriptPath"]).string().map(PathBuf::from);
    Some(event)
}

/// The reply by which a hook for the event `name` adds `context`.
pub(crate) fn context_reply(name: &str, context: &str) -> String {
    json!({"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}}).to_string()
}
