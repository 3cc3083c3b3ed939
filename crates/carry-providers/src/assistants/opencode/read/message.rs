//! One view of the messages of versions 1 and 2, which differ mostly in their names for things.

use std::time::Duration;

use carry_core::{Limit, Stop, Timestamp};
use serde::Deserialize;

use super::store::Stored;
use crate::kit::jsonl::{self, Json, Object};
use crate::kit::limits::limit_in;
use crate::kit::text::api_failure;

pub(super) struct Message<'a> {
    /// `user`, `assistant`, or one of version 2's other types. Empty if the message is damaged.
    pub(super) kind: &'a str,
    pub(super) data: Data<'a>,
    pub(super) parts: Vec<Part<'a>>,
    /// How many of its records could not be parsed.
    pub(super) damaged: u64,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Data<'a> {
    role: Json<'a>,
    r#type: Json<'a>,
    time: Json<'a>,
    #[serde(rename = "modelID")]
    model_id: Json<'a>,
    model: Json<'a>,
    content: Json<'a>,
    pub(super) text: Json<'a>,
    pub(super) files: Json<'a>,
    pub(super) agents: Json<'a>,
    /// A compaction's text; in version 1, `true` on a compaction, and on a prompt the changes of its turn.
    pub(super) summary: Json<'a>,
    pub(super) tokens: Json<'a>,
    pub(super) error: Json<'a>,
    pub(super) finish: Json<'a>,
    pub(super) snapshot: Json<'a>,
    pub(super) outcome: Json<'a>,
    pub(super) command: Json<'a>,
    pub(super) exit: Json<'a>,
    pub(super) output: Json<'a>,
    pub(super) metadata: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Part<'a> {
    pub(super) r#type: Json<'a>,
    pub(super) text: Json<'a>,
    synthetic: Json<'a>,
    ignored: Json<'a>,
    tool: Json<'a>,
    name: Json<'a>,
    pub(super) state: Object<State<'a>>,
    pub(super) files: Json<'a>,
    pub(super) mime: Json<'a>,
    pub(super) command: Json<'a>,
    pub(super) prompt: Json<'a>,
    pub(super) metadata: Json<'a>,
}

/// How a tool call stands.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct State<'a> {
    pub(super) status: Json<'a>,
    pub(super) input: Json<'a>,
    pub(super) output: Json<'a>,
    pub(super) content: Json<'a>,
    pub(super) error: Json<'a>,
    pub(super) metadata: Json<'a>,
}

impl<'a> Part<'a> {
    pub(super) fn tool(&self) -> &'a str {
        self.tool.or(self.name).word()
    }

    /// Whether it is text that the user or the model wrote, and not the client or a plugin.
    pub(super) fn is_own_text(&self) -> bool {
        self.r#type.word() == "text" && !self.synthetic.is_true() && !self.ignored.is_true()
    }
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Option<T> {
    jsonl::parse(text.trim_start_matches('\u{feff}').trim()).ok()
}

impl<'a> Message<'a> {
    pub(super) fn of(stored: &'a Stored) -> Self {
        let data = parse::<Data>(&stored.data);
        let mut parts: Vec<Part> = stored.parts.iter().filter_map(|part| parse(part)).collect();
        let damaged = u64::from(data.is_none()) + (stored.parts.len() - parts.len()) as u64;
        let kind = match &data {
            Some(data) if stored.kind.is_empty() => data.role.or(data.r#type).word(),
            Some(_) => &stored.kind,
            None => "",
        };
        let data = data.unwrap_or_default();
        parts.extend(data.content.items().into_iter().map(Json::parse));
        Self { kind, data, parts, damaged }
    }

    pub(super) fn began(&self) -> Option<Timestamp> {
        self.data.time.get("created").time()
    }

    pub(super) fn ended(&self) -> Option<Timestamp> {
        self.data.time.get("completed").time()
    }

    /// The model, if it answered here. A compaction may be another model's work.
    pub(super) fn model(&self) -> Option<String> {
        let answered = self.kind == "assistant" && !self.parts.is_empty() && !self.data.summary.is_true();
        self.data.model_id.or(self.data.model.get("id")).string().filter(|_| answered)
    }

    /// The tokens in the context once it was written.
    pub(super) fn context_tokens(&self) -> u64 {
        let tokens = self.data.tokens;
        let cache = self.data.tokens.get("cache");
        let counts = [tokens.get("input"), tokens.get("output"), cache.get("read"), cache.get("write")];
        counts.into_iter().filter_map(Json::number).fold(0, u64::saturating_add)
    }

    /// The limit that stopped it. The client stores the error once it has given up.
    pub(super) fn limit(&self) -> Option<Limit> {
        (self.stop() == Some(Stop::RateLimit)).then(|| {
            let mut limit = limit_in(self.data.error.raw(), self.ended().or(self.began()));
            let wait = self.data.error.get("data").get("responseHeaders").get("retry-after").number();
            limit.resets = limit.resets.or(wait.map(|seconds| limit.met.plus(Duration::from_secs(seconds))));
            limit
        })
    }

    /// Why the model did not finish it.
    pub(super) fn stop(&self) -> Option<Stop> {
        let error = Some(self.data.error).filter(|error| error.exists())?;
        let name = error.first_of(&["name", "type"]).word();
        let details = error.get("data").or(error);
        let message = details.get("message").string().unwrap_or_else(|| name.to_owned());
        Some(match name {
            "MessageAbortedError" | "aborted" => Stop::Interrupt,
            "provider.rate-limit" | "provider.quota" => Stop::RateLimit,
            _ => api_failure(&message, details.first_of(&["statusCode", "status"]).number()),
        })
    }
}
