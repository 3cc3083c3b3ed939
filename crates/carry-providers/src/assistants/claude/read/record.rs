//! The lines of a session file. Whatever is not declared here is passed over unparsed.

use std::borrow::Cow;

use carry_core::Timestamp;
use serde::Deserialize;

use crate::kit::jsonl::{self, Fields, Json, List, Object};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Record<'a> {
    #[serde(skip)]
    pub(super) line: &'a str,
    pub(super) r#type: Json<'a>,
    pub(super) subtype: Json<'a>,
    pub(super) uuid: Json<'a>,
    pub(super) parent_uuid: Json<'a>,
    pub(super) leaf_uuid: Json<'a>,
    pub(super) timestamp: Json<'a>,
    pub(super) session_id: Json<'a>,
    pub(super) cwd: Json<'a>,
    pub(super) git_branch: Json<'a>,
    pub(super) entrypoint: Json<'a>,
    pub(super) is_sidechain: Json<'a>,
    pub(super) message: Object<Message<'a>>,

    pub(super) origin: Json<'a>,
    is_meta: Json<'a>,
    is_synthetic: Json<'a>,
    prompt_source: Json<'a>,
    pub(super) is_compact_summary: Json<'a>,
    pub(super) tool_use_result: Object<Details<'a>>,
    pub(super) tool_denial_kind: Json<'a>,
    pub(super) tool_call_ended: Json<'a>,
    pub(super) user_feedback: Json<'a>,

    pub(super) is_api_error_message: Json<'a>,
    pub(super) api_error_status: Json<'a>,
    pub(super) error: Json<'a>,
    pub(super) retry_in_ms: Json<'a>,
    pub(super) quota_limits: Json<'a>,
    pub(super) requested_model: Json<'a>,
    pub(super) names_plan_file: Json<'a>,

    pub(super) attachment: Object<Attachment<'a>>,
    pub(super) operation: Json<'a>,
    pub(super) content: Json<'a>,
    pub(super) task_id: Json<'a>,
    pub(super) compact_metadata: Json<'a>,
    pub(super) data: Object<Progress<'a>>,
    pub(super) custom_title: Json<'a>,
    pub(super) ai_title: Json<'a>,
    pub(super) relocated_cwd: Json<'a>,
    pub(super) worktree_session: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Message<'a> {
    pub(super) model: Json<'a>,
    pub(super) content: List<'a, Block<'a>>,
    pub(super) usage: Object<Tokens<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Block<'a> {
    pub(super) r#type: Json<'a>,
    pub(super) text: Json<'a>,
    pub(super) thinking: Json<'a>,
    pub(super) id: Json<'a>,
    pub(super) name: Json<'a>,
    pub(super) input: Fields<'a>,
    pub(super) tool_use_id: Json<'a>,
    content: Json<'a>,
    /// The text of `content`, if it has been decoded ahead.
    #[serde(skip)]
    output: Option<Cow<'a, str>>,
    pub(super) is_error: Json<'a>,
}

/// What a result says beyond its text.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Details<'a> {
    pub(super) r#type: Json<'a>,
    pub(super) interrupted: Json<'a>,
    pub(super) background_task_id: Json<'a>,
    pub(super) bash_edit_diff: Json<'a>,
    pub(super) structured_patch: Json<'a>,
    pub(super) user_modified: Json<'a>,
    pub(super) agent_id: Json<'a>,
    pub(super) resumed_agent_id: Json<'a>,
    pub(super) task_id: Json<'a>,
    pub(super) id: Json<'a>,
    pub(super) name: Json<'a>,
    pub(super) scheduled_for: Json<'a>,
    pub(super) status: Json<'a>,
    pub(super) answers: Json<'a>,
    pub(super) annotations: Json<'a>,
    /// What the user typed in place of choosing an answer.
    pub(super) response: Json<'a>,
    /// Set if the client closed a question because nobody answered it in time.
    pub(super) afk_timeout_ms: Json<'a>,
    pub(super) plan: Json<'a>,
    pub(super) task: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Tokens<'a> {
    input_tokens: Json<'a>,
    cache_creation_input_tokens: Json<'a>,
    cache_read_input_tokens: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Attachment<'a> {
    pub(super) r#type: Json<'a>,
    pub(super) prompt: Json<'a>,
    pub(super) command_mode: Json<'a>,
    pub(super) origin: Json<'a>,
    pub(super) is_meta: Json<'a>,
}

/// Some versions copy each record of a subagent into the main file.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Progress<'a> {
    pub(super) r#type: Json<'a>,
    pub(super) message: Json<'a>,
}

impl<'a> Record<'a> {
    pub(super) fn parse(line: &'a str) -> serde_json::Result<Self> {
        let mut record = jsonl::parse::<Self>(line);
        // A record is large, so it is changed in place and not moved out of its `Result`.
        if let Ok(record) = &mut record {
            record.line = line;
        }
        record
    }

    /// Decodes the outputs of tools now, where [`Block::output`] would otherwise do it.
    pub(super) fn decode_outputs(&mut self) {
        for block in &mut self.message.0.content.items {
            block.output = Some(block.content.content());
        }
    }

    /// Whether it is marked as one that the client wrote in the user's role. An `origin` says more than the source.
    pub(super) fn is_clients(&self) -> bool {
        self.is_meta.is_true()
            || self.is_synthetic.is_true()
            || self.prompt_source.word() == "system" && !self.origin.exists()
    }

    /// Whether the client wrote it in the assistant's role.
    pub(super) fn is_notice(&self) -> bool {
        self.is_api_error_message.is_true() || self.message.model.word() == "<synthetic>"
    }

    /// Its time, if it is a message.
    pub(super) fn message_time(&self) -> Option<Timestamp> {
        matches!(self.r#type.word(), "user" | "assistant").then(|| self.timestamp.time())?
    }

    pub(super) fn blocks(&self, block_type: &str) -> impl Iterator<Item = &Block<'a>> {
        self.message.content.items.iter().filter(move |block| block.r#type.word() == block_type)
    }

    /// The text blocks, or the plain string that stands in their place.
    pub(super) fn texts(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let plain = Cow::Borrowed(&*self.message.content.text);
        std::iter::once(plain).chain(self.blocks("text").map(|block| block.text.text())).filter(|text| !text.is_empty())
    }

    /// The model that wrote it. The client's own notices have none.
    pub(super) fn model(&self) -> Option<&'a str> {
        Some(self.message.model.word()).filter(|model| !matches!(*model, "" | "<synthetic>"))
    }
}

impl Block<'_> {
    /// The text of a tool's result.
    pub(super) fn output(&self) -> Cow<'_, str> {
        self.output.as_deref().map_or_else(|| self.content.content(), Cow::Borrowed)
    }
}

impl Tokens<'_> {
    /// All that the model read.
    pub(super) fn in_context(&self) -> u64 {
        let parts = [self.input_tokens, self.cache_creation_input_tokens, self.cache_read_input_tokens];
        parts.into_iter().filter_map(Json::number).fold(0, u64::saturating_add)
    }
}
