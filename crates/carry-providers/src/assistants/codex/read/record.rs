//! The lines of a rollout. Whatever is not declared here is passed over unparsed.

use serde::Deserialize;

use crate::kit::jsonl::{self, Json, Object};

/// The types of the items that the first versions wrote with no envelope.
const BARE_ITEMS: &[&str] = &["message", "reasoning", "function_call", "function_call_output", "local_shell_call"];

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Record<'a> {
    pub(super) r#type: Json<'a>,
    pub(super) timestamp: Json<'a>,
    pub(super) ordinal: Json<'a>,
    pub(super) payload: Object<Payload<'a>>,
    id: Json<'a>,
    record_type: Json<'a>,
}

/// The fields of all headers, response items and events together.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Payload<'a> {
    pub(super) r#type: Json<'a>,
    pub(super) id: Json<'a>,
    pub(super) item: Option<Box<Object<Payload<'a>>>>,

    pub(super) cwd: Json<'a>,
    pub(super) git: Json<'a>,
    pub(super) model: Json<'a>,
    pub(super) source: Json<'a>,
    pub(super) originator: Json<'a>,
    pub(super) forked_from_id: Json<'a>,
    pub(super) history_base: Json<'a>,
    pub(super) subagent_history_start_ordinal: Json<'a>,

    pub(super) role: Json<'a>,
    pub(super) content: Json<'a>,
    pub(super) message: Json<'a>,
    pub(super) text: Json<'a>,
    pub(super) channels: Json<'a>,
    pub(super) turn_id: Json<'a>,
    pub(super) images: Json<'a>,
    pub(super) local_images: Json<'a>,
    pub(super) summary: Json<'a>,
    pub(super) goal: Json<'a>,
    pub(super) user_facing_hint: Json<'a>,
    #[serde(rename = "internal_chat_message_metadata_passthrough")]
    pub(super) labels: Json<'a>,

    pub(super) call_id: Json<'a>,
    pub(super) name: Json<'a>,
    pub(super) namespace: Json<'a>,
    pub(super) arguments: Json<'a>,
    pub(super) input: Json<'a>,
    pub(super) action: Json<'a>,
    pub(super) output: Json<'a>,

    pub(super) command: Json<'a>,
    pub(super) parsed_cmd: Json<'a>,
    pub(super) process_id: Json<'a>,
    pub(super) aggregated_output: Json<'a>,
    pub(super) exit_code: Json<'a>,
    pub(super) status: Json<'a>,
    pub(super) success: Json<'a>,
    pub(super) stderr: Json<'a>,
    pub(super) changes: Json<'a>,
    pub(super) invocation: Json<'a>,
    pub(super) server: Json<'a>,
    pub(super) tool: Json<'a>,
    pub(super) result: Json<'a>,
    pub(super) kind: Json<'a>,
    pub(super) agent_thread_id: Json<'a>,
    pub(super) agent_path: Json<'a>,
    pub(super) agents_states: Json<'a>,
    pub(super) author: Json<'a>,

    pub(super) info: Object<Info<'a>>,
    pub(super) rate_limits: Object<Limits<'a>>,
    pub(super) error: Json<'a>,
    pub(super) codex_error_info: Json<'a>,
    pub(super) reason: Json<'a>,
    pub(super) num_turns: Json<'a>,
    pub(super) last_agent_message: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Info<'a> {
    pub(super) last_token_usage: Object<Amount<'a>>,
    pub(super) model_context_window: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Limits<'a> {
    pub(super) primary: Object<Amount<'a>>,
    pub(super) secondary: Object<Amount<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Amount<'a> {
    pub(super) total_tokens: Json<'a>,
    pub(super) used_percent: Json<'a>,
    pub(super) resets_at: Json<'a>,
}

impl<'a> Record<'a> {
    /// Parses a line, and puts one of the first versions' into the later envelope.
    pub(super) fn parse(line: &'a str) -> serde_json::Result<Self> {
        let mut record: Self = jsonl::parse(line)?;
        let envelope = match record.r#type.word() {
            "" if record.record_type.exists() => r#""world_state""#,
            "" if record.id.exists() && line.contains(r#""instructions":"#) => r#""session_meta""#,
            bare if BARE_ITEMS.contains(&bare) => r#""response_item""#,
            _ => return Ok(record),
        };
        (record.r#type, record.payload) = (Json::of(envelope), jsonl::parse(line)?);
        Ok(record)
    }

    pub(super) fn is_header(&self) -> bool {
        self.r#type.word() == "session_meta"
    }

    /// The payload of an event, or the item in it where it says that one was completed.
    pub(super) fn event(&self) -> Option<&Payload<'a>> {
        match (self.r#type.word(), &self.payload.item) {
            ("event_msg", Some(item)) if self.payload.r#type.word() == "item_completed" => Some(item),
            ("event_msg", _) => Some(&self.payload),
            _ => None,
        }
    }
}

impl Payload<'_> {
    /// The id of the call that an event or an item is about.
    pub(super) fn call(&self) -> &str {
        self.call_id.or(self.id).word()
    }
}
