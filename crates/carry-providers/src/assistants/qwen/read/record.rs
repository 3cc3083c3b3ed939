//! The lines of a session file. Whatever is not declared here is passed over unparsed.

use carry_core::{PromptKind, Stop, Timestamp};
use serde::Deserialize;

use crate::assistants::genai::{Parts, UserMessage};
use crate::kit::jsonl::{self, Json, Object};
use crate::kit::text::api_failure;
use crate::kit::typed::own_words;

/// The subtypes and provenances of what the client writes in the user's role.
const CLIENTS_OWN: &[&str] = &[
    "agent_bootstrap",
    "agent_launch_prompt",
    "background_task_completed",
    "cron",
    "goal_control",
    "goal_runtime",
    "notification",
    "system",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Record<'a> {
    pub(super) r#type: Json<'a>,
    pub(super) subtype: Json<'a>,
    pub(super) provenance: Json<'a>,
    pub(super) parent_uuid: Json<'a>,
    pub(super) session_id: Json<'a>,
    pub(super) timestamp: Json<'a>,
    pub(super) cwd: Json<'a>,
    pub(super) git_branch: Json<'a>,
    pub(super) is_sidechain: Json<'a>,
    pub(super) model: Json<'a>,
    pub(super) message: Object<Message<'a>>,
    pub(super) usage_metadata: Json<'a>,
    pub(super) context_window_size: Json<'a>,
    pub(super) tool_call_result: Object<ToolResult<'a>>,
    pub(super) system_payload: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Message<'a> {
    pub(super) parts: Parts<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct ToolResult<'a> {
    pub(super) call_id: Json<'a>,
    pub(super) status: Json<'a>,
    pub(super) result_display: Json<'a>,
}

impl<'a> Record<'a> {
    pub(super) fn parse(line: &'a str) -> serde_json::Result<Self> {
        jsonl::parse(line)
    }

    /// Whether Qwen Code wrote this record. It combines Claude Code's envelope with Gemini CLI's parts, as no other
    /// client does.
    pub(super) fn is_ours(&self) -> bool {
        self.session_id.exists() && (self.system_payload.exists() || !self.message.parts.items.is_empty())
    }

    /// Its time, if it is a message.
    pub(super) fn message_time(&self) -> Option<Timestamp> {
        matches!(self.r#type.word(), "user" | "assistant" | "tool_result").then(|| self.timestamp.time())?
    }

    /// How the user gave it, if they did. Timers, goals and background work also write `user` records.
    pub(super) fn prompt_kind(&self) -> Option<PromptKind> {
        match self.subtype.word() {
            _ if self.r#type.word() != "user" || !matches!(self.provenance.word(), "" | "real_user") => None,
            "" | "realtime_message" => Some(PromptKind::Typed),
            "mid_turn_user_message" => Some(PromptKind::MidTurn),
            _ => None,
        }
    }

    /// The provenance or the subtype of a `user` record or the kind of a part in it, if that is not known.
    pub(super) fn unknown_kind(&self) -> Option<&str> {
        match (self.provenance.word(), self.subtype.word()) {
            _ if self.prompt_kind().is_some() => self.message.parts.unknown_kind(),
            (provenance, subtype) if CLIENTS_OWN.contains(&provenance) || CLIENTS_OWN.contains(&subtype) => None,
            ("" | "real_user", kind) | (kind, _) => Some(kind),
        }
    }

    /// The words of a goal that was just set, replaced or edited. Each other change of its state repeats them.
    pub(super) fn goal(&self) -> Option<String> {
        let payload = Some(self.system_payload).filter(|_| self.subtype.word() == "goal_state")?;
        let is_new = matches!(payload.get("cause").word(), "create" | "replace" | "edit");
        payload.at(&["snapshot", "goal", "objective"]).string().filter(|_| is_new)
    }

    /// What the user said in it.
    pub(super) fn user_message(&self) -> UserMessage {
        let Some(kind) = self.prompt_kind() else { return UserMessage::Nothing };
        let words = match self.system_payload.get("displayText").string() {
            Some(shown) => own_words(&shown).to_owned(),
            None if kind == PromptKind::Typed => return self.without_hook_context(),
            None => UserMessage::in_parts(&self.message.parts).into_text().unwrap_or_default(),
        };
        if words.is_empty() { UserMessage::Nothing } else { UserMessage::Prompt(kind, words) }
    }

    /// The prompt in its parts. What is typed is a single part, and the versions that record no provenance put a prompt
    /// hook's context after that as another, with no mark.
    fn without_hook_context(&self) -> UserMessage {
        let parts = &self.message.parts;
        if let [earlier @ .., last] = &parts.items[..]
            && !self.provenance.exists()
            && last.text.exists()
            && earlier.last().is_some_and(|part| part.text.exists())
            && let prompt @ UserMessage::Prompt(..) = UserMessage::in_first_parts(parts, earlier.len())
        {
            return prompt;
        }
        UserMessage::in_parts(parts)
    }

    /// Why a request to the model failed and its message, if this is the log of that. It is written at each try, and a
    /// failed request shows nowhere else.
    pub(super) fn failed_request(&self) -> Option<(Stop, String)> {
        let event = Some(self.system_payload).filter(|_| self.subtype.word() == "ui_telemetry")?.get("uiEvent");
        (event.get("event.name").word() == "qwen-code.api_error" && !event.get("subagent_name").exists()).then(|| {
            let message = event.get("error_message").text().into_owned();
            (api_failure(&message, event.get("status_code").number()), message)
        })
    }

    /// The slash command that it records, if that sets the assistant to work. The next prompt is then its expansion.
    pub(super) fn command(&self) -> Option<String> {
        let payload = Some(self.system_payload).filter(|_| self.subtype.word() == "slash_command")?;
        payload.get("sentToModel").is_true().then(|| payload.get("rawCommand").string())?
    }
}
