//! The fields of an event that are of use.

use carry_core::{Prompt, PromptKind, Stop, Timestamp};
use serde::Deserialize;

use crate::kit::jsonl::{self, Json, Object};
use crate::kit::tags::{leading_element, remove_elements};
use crate::kit::typed::own_words;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Record<'a> {
    pub(super) r#type: Json<'a>,
    pub(super) data: Object<Data<'a>>,
    pub(super) timestamp: Json<'a>,
    agent_id: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Data<'a> {
    pub(super) id: Json<'a>,
    pub(super) session_id: Json<'a>,
    pub(super) context: Json<'a>,
    pub(super) cwd: Json<'a>,
    pub(super) branch: Json<'a>,
    pub(super) model: Json<'a>,
    pub(super) new_model: Json<'a>,
    pub(super) selected_model: Json<'a>,

    pub(super) content: Json<'a>,
    transformed_content: Json<'a>,
    attachments: Json<'a>,
    source: Json<'a>,
    delivery: Json<'a>,
    is_autopilot_continuation: Json<'a>,
    pub(super) agent_mode: Json<'a>,
    pub(super) new_mode: Json<'a>,
    parent_tool_call_id: Json<'a>,
    pub(super) reasoning_text: Json<'a>,

    pub(super) tool_call_id: Json<'a>,
    pub(super) tool_name: Json<'a>,
    pub(super) arguments: Json<'a>,
    pub(super) success: Json<'a>,
    pub(super) result: Object<Outcome<'a>>,
    pub(super) error: Json<'a>,
    pub(super) shell_execution: Json<'a>,
    pub(super) file_edits: Json<'a>,
    pub(super) actor: Json<'a>,
    pub(super) response: Json<'a>,
    pub(super) kind: Json<'a>,

    pub(super) summary: Json<'a>,
    pub(super) summary_content: Json<'a>,
    pub(super) message: Json<'a>,
    pub(super) reason: Json<'a>,
    pub(super) error_type: Json<'a>,
    pub(super) status_code: Json<'a>,

    pub(super) usage: Json<'a>,
    pub(super) token_limit: Json<'a>,
    pub(super) current_tokens: Json<'a>,
    pub(super) post_compaction_tokens: Json<'a>,
}

/// A tool's result, or the answer to a request for permission.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Outcome<'a> {
    pub(super) content: Json<'a>,
    pub(super) kind: Json<'a>,
    pub(super) feedback: Json<'a>,
}

/// The starts of the `source` of a message that the client, a skill or another agent wrote.
const OTHER_SOURCES: &[&str] = &["agent", "hook", "instruction", "schedule", "skill", "system"];
/// The source of the messages by which the client keeps the model going.
const NUDGE: &str = "autopilot";
/// What the client puts before the words of `/goal` and `/autopilot`.
const GOAL: &str = "Autopilot objective: ";
const RESUMED_GOAL: &str = "Resume autopilot objective: ";

/// Who wrote a `user.message`.
enum Author {
    User(String),
    Other,
    Unknown,
}

impl<'a> Record<'a> {
    pub(super) fn parse(line: &'a str) -> serde_json::Result<Self> {
        jsonl::parse(line)
    }

    /// Whether a subagent wrote this event. Subagents write into the session's own file.
    pub(super) fn is_from_subagent(&self) -> bool {
        self.agent_id.exists() || self.data.parent_tool_call_id.exists()
    }

    /// The time, if this is a part of the conversation and not of the client's housekeeping.
    pub(super) fn message_time(&self) -> Option<Timestamp> {
        let kind = self.r#type.word();
        let is_message = matches!(kind, "user.message" | "assistant.message" | "abort" | "session.error");
        (is_message || kind == "tool.execution_start").then(|| self.timestamp.time())?
    }

    /// The prompt in this event, if the user typed one.
    pub(super) fn prompt(&self) -> Option<Prompt> {
        let data = &*self.data;
        if self.r#type.word() != "user.message" || self.is_from_subagent() {
            return None;
        }
        let Author::User(text) = data.author() else { return None };
        let text = remove_elements(&text, is_added);
        let mut text = own_words(&text).to_owned();
        if leading_element(&text).is_some_and(|element| element.name == "skill-context") {
            return None;
        }
        let is_image = |file: &Json| file.get("mimeType").word().starts_with("image");
        if text.is_empty() && data.attachments.items().iter().any(is_image) {
            text = "[image]".to_owned();
        }
        let kind = if data.delivery.word() == "steering" {
            PromptKind::MidTurn
        } else if is_command(&text, &data.transformed_content) {
            PromptKind::Command
        } else {
            PromptKind::Typed
        };
        (!text.is_empty()).then(|| Prompt::new(kind, text))
    }
}

impl Data<'_> {
    fn author(&self) -> Author {
        let source = self.source.word();
        let is_others = OTHER_SOURCES.iter().any(|start| source.starts_with(start));
        if is_others || self.is_nudge() || self.content.word().starts_with(RESUMED_GOAL) {
            return Author::Other;
        }
        match self.stated_goal() {
            Some(goal) => Author::User(goal),
            None if source.starts_with(NUDGE) => Author::Unknown,
            None => Author::User(self.content.content().into_owned()),
        }
    }

    /// The goal that a `user.message` sets.
    pub(super) fn stated_goal(&self) -> Option<String> {
        let is_stated = self.content.word().starts_with(GOAL) && !self.is_nudge();
        is_stated.then(|| self.content.text()[GOAL.len()..].to_owned())
    }

    /// The goal that a `user.message` reminds the model of.
    pub(super) fn goal_in_nudge(&self) -> Option<String> {
        let sent = self.is_nudge().then(|| self.transformed_content.text())?;
        let (_, rest) = sent.split_once("\nActive autopilot objective:\n")?;
        Some(rest.rsplit_once("\nContinue toward this objective")?.0.to_owned())
    }

    fn is_nudge(&self) -> bool {
        self.source.word() == NUDGE || self.is_autopilot_continuation.is_true()
    }

    /// The source of a `user.message` or the type of a block in it, if that is left out for being unknown.
    pub(super) fn unknown_kind(&self) -> Option<&str> {
        let mut unread = self.content.items().into_iter().filter(|block| block.content().is_empty());
        match self.author() {
            Author::User(_) => unread.find_map(|block| Some(block.get("type").word()).filter(|kind| *kind != "text")),
            Author::Other => None,
            Author::Unknown => Some(self.source.word()),
        }
    }

    /// Why the turn ended, in a `session.error`. The client writes that once its retries are spent.
    pub(super) fn failure(&self) -> Stop {
        let is_limit = matches!(self.error_type.word(), "rate_limit" | "quota")
            || matches!(self.status_code.number(), Some(402 | 429));
        if is_limit { Stop::RateLimit } else { Stop::Error(self.message.text().into()) }
    }

    /// The same in an `abort`.
    pub(super) fn abort_reason(&self) -> Stop {
        if self.reason.word().ends_with("limit") { Stop::RateLimit } else { Stop::Interrupt }
    }
}

fn is_added(tag: &str) -> bool {
    matches!(tag, "current_datetime" | "reminder" | "system_notification" | "system_reminder")
}

/// Whether `text` is a slash command. The client expands a command before the model gets it, while a request that only
/// starts with a path reaches the model unchanged.
fn is_command(text: &str, transformed: &Json) -> bool {
    let name = text.split_whitespace().next().and_then(|word| word.strip_prefix('/'));
    name.is_some_and(|name| !name.contains('/')) && {
        let transformed = transformed.text();
        let transformed = remove_elements(&transformed, is_added);
        !transformed.is_empty() && !transformed.trim_start().starts_with(text)
    }
}
