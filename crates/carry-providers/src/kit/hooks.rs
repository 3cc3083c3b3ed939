//! Reads a client's hook payloads and answers them, from a table of its hooks.
//!
//! Most clients copied their payloads and replies from Claude Code, and differ mainly in the names of their hooks.
//!
//! ```
//! use carry_core::integration::HookKind;
//! use carry_providers::kit::hooks::{Hook, HookTable};
//! use carry_providers::kit::jsonl::Json;
//!
//! const HOOKS: HookTable = HookTable(&[
//!     Hook::new("SessionStart", HookKind::Started).showing_notices(),
//!     Hook::new("AfterTurn", HookKind::Turn),
//! ]);
//!
//! let payload = Json::of(r#"{"hook_event_name": "AfterTurn", "session_id": "7", "cwd": "/home/dev/shop"}"#);
//! assert_eq!(HOOKS.event(payload).unwrap().kind, HookKind::Turn);
//! ```

use std::path::PathBuf;

use carry_core::Redacted;
use carry_core::integration::{HookEvent, HookKind};
use serde_json::{Value, json};

use crate::kit::editors::native_path;
use crate::kit::jsonl::Json;

/// One of a client's hooks.
#[derive(Clone, Copy, Debug)]
pub struct Hook {
    name: &'static str,
    kind: HookKind,
    field: Option<&'static str>,
    shows_notices: bool,
}

impl Hook {
    /// The hook that the client calls `name`. Use [`HookKind::Started`] for the one that fires at every kind of start.
    pub const fn new(name: &'static str, kind: HookKind) -> Self {
        Self { name, kind, field: None, shows_notices: false }
    }

    /// Says that the client shows the user the `systemMessage` in this hook's reply.
    #[must_use]
    pub const fn showing_notices(self) -> Self {
        Self { shows_notices: true, ..self }
    }

    /// For a client whose payloads do not name their hook: says that a payload with this field is this hook's.
    #[must_use]
    pub const fn known_by(self, field: &'static str) -> Self {
        Self { field: Some(field), ..self }
    }

    fn sent(&self, payload: Json) -> bool {
        match self.field {
            Some(field) => payload.get(field).exists(),
            None => payload.first_of(&["hook_event_name", "hookEventName"]).word() == self.name,
        }
    }
}

/// The hooks that carry uses in one client. The first row that fits a payload counts.
#[derive(Clone, Copy, Debug)]
pub struct HookTable(pub &'static [Hook]);

impl HookTable {
    /// The names of the hooks, to install them.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|hook| hook.name)
    }

    /// The event in a payload. `None` if its hook is not in the table, or if it names no session or no folder.
    pub fn event(self, payload: Json) -> Option<HookEvent> {
        let kind = match self.0.iter().find(|hook| hook.sent(payload))?.kind {
            HookKind::Started => kind_of_start(payload),
            kind => kind,
        };
        let session = payload.first_of(&["conversation_id", "conversationId", "session_id", "sessionId"]).string()?;
        let first_root = || payload.first_of(&["workspace_roots", "workspacePaths"]).items().first()?.string();
        let folder = payload.get("cwd").string().or_else(first_root)?;
        let mut event = HookEvent::new(kind, session, native_path(&folder));
        event.transcript = payload.first_of(&["transcript_path", "transcriptPath"]).string().map(PathBuf::from);
        Some(event)
    }

    /// The reply that puts `context` before the model.
    pub fn reply(self, event: &HookEvent, context: &Redacted) -> String {
        self.context_reply(event, context).to_string()
    }

    /// The reply that shows the user `notice` if this event's hook can, and puts any `context` before the model.
    pub fn reply_with_notice(self, event: &HookEvent, context: Option<&Redacted>, notice: &Redacted) -> Option<String> {
        let mut reply = context.map(|context| self.context_reply(event, context));
        if self.hook_of(event).is_some_and(|hook| hook.shows_notices) {
            reply.get_or_insert_default()["systemMessage"] = json!(notice.as_str());
        }
        reply.map(|reply| reply.to_string())
    }

    fn context_reply(self, event: &HookEvent, context: &Redacted) -> Value {
        let name = self.hook_of(event).map(|hook| hook.name);
        json!({"hookSpecificOutput": {"hookEventName": name, "additionalContext": context.as_str()}})
    }

    fn hook_of(self, event: &HookEvent) -> Option<&'static Hook> {
        let kind = match event.kind {
            HookKind::Cleared | HookKind::Resumed | HookKind::Compacted => HookKind::Started,
            kind => kind,
        };
        self.0.iter().find(|hook| hook.kind == event.kind).or_else(|| self.0.iter().find(|hook| hook.kind == kind))
    }
}

/// Claude Code's hooks, none of which shows a notice. Other clients have copied them, and carry's own plugins send them.
pub const USUAL_HOOKS: HookTable = HookTable(&[
    Hook::new("SessionStart", HookKind::Started),
    Hook::new("UserPromptSubmit", HookKind::Prompt),
    Hook::new("Stop", HookKind::Turn),
    Hook::new("StopFailure", HookKind::Failed),
    Hook::new("PreCompact", HookKind::Compacting),
    Hook::new("SessionEnd", HookKind::Ended),
]);

/// The event that a [plugin](crate::kit::setup::plugin) has sent. It has Claude Code's form, and may say `headless`.
pub fn plugin_event(payload: &str) -> Option<HookEvent> {
    let payload = Json::of(payload);
    let mut event = USUAL_HOOKS.event(payload)?;
    event.headless = payload.get("headless").is_true();
    Some(event)
}

/// For a client that throws away the reply to a start: has the handoff wait for the next prompt.
pub fn deferring(mut event: HookEvent) -> HookEvent {
    event.deferred =
        matches!(event.kind, HookKind::Started | HookKind::Cleared | HookKind::Resumed | HookKind::Compacted);
    event
}

/// The kind of start that a payload's `source` names. A fork has its history with it, and so may an unknown source.
fn kind_of_start(payload: Json) -> HookKind {
    match payload.get("source").word() {
        "" | "startup" | "new" => HookKind::Started,
        "clear" => HookKind::Cleared,
        "compact" => HookKind::Compacted,
        _ => HookKind::Resumed,
    }
}
