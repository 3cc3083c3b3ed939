//! The records of a session file. Whatever is not declared here is passed over unparsed.

use carry_core::{PromptKind, Timestamp};
use serde::Deserialize;

use crate::assistants::genai::{Parts, UserMessage};
use crate::kit::jsonl::{self, Json, List, Object};

/// How the notice of a failed request to the model begins.
pub(super) const API_ERROR: &str = "[API Error";

/// A header, a message, or a change to what came before.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Record<'a> {
    pub(super) session_id: Json<'a>,
    pub(super) project_hash: Json<'a>,
    pub(super) start_time: Json<'a>,
    pub(super) kind: Json<'a>,
    pub(super) summary: Json<'a>,
    pub(super) messages: Json<'a>,

    pub(super) id: Json<'a>,
    pub(super) timestamp: Json<'a>,
    pub(super) r#type: Json<'a>,
    pub(super) content: Parts<'a>,
    /// What the user typed, where the client made more of it.
    display_content: Parts<'a>,
    pub(super) thoughts: Json<'a>,
    pub(super) tokens: Json<'a>,
    pub(super) model: Json<'a>,
    pub(super) tool_calls: List<'a, ToolCall<'a>>,

    #[serde(rename = "$set")]
    pub(super) set: Option<Object<Update<'a>>>,
    #[serde(rename = "$patch")]
    pub(super) patch: Json<'a>,
    #[serde(rename = "$rewindTo")]
    pub(super) rewind_to: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Update<'a> {
    pub(super) summary: Json<'a>,
    pub(super) messages: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct ToolCall<'a> {
    pub(super) id: Json<'a>,
    pub(super) name: Json<'a>,
    pub(super) args: Json<'a>,
    pub(super) status: Json<'a>,
    pub(super) result: Parts<'a>,
    pub(super) result_display: Json<'a>,
}

impl<'a> Record<'a> {
    pub(super) fn parse(line: &'a str) -> serde_json::Result<Self> {
        jsonl::parse(line)
    }

    pub(super) fn is_header(&self) -> bool {
        self.session_id.or(self.messages).exists() && !self.r#type.exists()
    }

    /// The messages of a whole session in one record, or of a history that replaces the one before.
    pub(super) fn listed(&self) -> impl Iterator<Item = Self> {
        let list = self.set.as_ref().map_or(self.messages, |set| set.messages);
        list.items().into_iter().map(Json::parse)
    }

    pub(super) fn message_time(&self) -> Option<Timestamp> {
        self.r#type.exists().then(|| self.timestamp.time())?
    }

    /// What a `user` message says, as it was typed.
    pub(super) fn user_message(&self) -> UserMessage {
        if !self.has_display() {
            return UserMessage::in_parts(&self.content);
        }
        match (UserMessage::in_parts(&self.display_content), UserMessage::as_sent(&self.content)) {
            (UserMessage::Prompt(_, typed), UserMessage::Prompt(PromptKind::Typed, sent)) => {
                let is_command = typed.starts_with('/') && !sent.starts_with('/');
                UserMessage::Prompt(if is_command { PromptKind::Command } else { PromptKind::Typed }, typed)
            }
            _ => UserMessage::in_parts(&self.content),
        }
    }

    /// Whether the message's content is other than what was typed.
    pub(super) fn has_display(&self) -> bool {
        !(self.display_content.items.is_empty() && self.display_content.text.is_empty())
    }
}
