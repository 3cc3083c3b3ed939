//! The parameters of the tools.
//!
//! Those that may be left out default to "", 0 and false: not every model's API takes a schema that allows null.

use rmcp::schemars::{self, JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};

#[derive(Deserialize, JsonSchema)]
pub(super) struct GetHandoff {
    /// This branch's handoff, not the checked-out branch's.
    #[serde(default, deserialize_with = "or_default")]
    pub(super) branch: String,
    /// A handoff made now from this session: an id from list_sessions, or its start.
    #[serde(default, deserialize_with = "or_default")]
    pub(super) session: String,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct StartSession {
    /// The name that the rule gives.
    pub(super) assistant: String,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Recall {
    /// One to three distinctive words. All must be in one message, edit or output. Case does not matter.
    #[serde(default, deserialize_with = "or_default")]
    pub(super) query: String,
    /// Only this session: its id, or the start of it.
    #[serde(default, deserialize_with = "or_default")]
    pub(super) session: String,
    /// Only this turn of the session. With no query, the whole turn is given.
    #[serde(default, deserialize_with = "or_default")]
    #[schemars(schema_with = "count")]
    pub(super) turn: usize,
    /// Only turns that read or changed this file or folder. With no query, their requests are given.
    #[serde(default, deserialize_with = "or_default")]
    pub(super) file: String,
    /// Only from then on: an age such as 12h, 7d or 2w, or a date such as 2026-12-25.
    #[serde(default, deserialize_with = "or_default")]
    pub(super) since: String,
    /// Search the user's other projects too.
    #[serde(default, deserialize_with = "or_default")]
    pub(super) all: bool,
    /// The most excerpts to give; 8 if left out.
    #[serde(default, deserialize_with = "or_default")]
    #[schemars(schema_with = "count")]
    pub(super) limit: usize,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Why {
    /// A line as FILE:LINE, a file, or a git commit.
    pub(super) subject: String,
    /// The most turns to give; 10 if left out.
    #[serde(default, deserialize_with = "or_default")]
    #[schemars(schema_with = "count")]
    pub(super) limit: usize,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct ListSessions {
    /// List those of the user's other projects too.
    #[serde(default, deserialize_with = "or_default")]
    pub(super) all: bool,
    /// The most sessions to give; 20 if left out.
    #[serde(default, deserialize_with = "or_default")]
    #[schemars(schema_with = "count")]
    pub(super) limit: usize,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct RecordDecision {
    /// The choice and its reason, in one sentence.
    pub(super) text: String,
    /// True only for a standing instruction that the user gave.
    #[serde(default, deserialize_with = "or_default")]
    pub(super) rule: bool,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SaveBrief {
    /// Markdown: a "# " title of at most 8 words, then any of "## Goal", "## Status", "## Next step",
    /// "## Key decisions", "## Pending", "## Open questions" and "## Gotchas".
    pub(super) brief: String,
    /// Make one task of all this project's sessions of the last 7 days.
    #[serde(default, deserialize_with = "or_default")]
    pub(super) all: bool,
}

/// Models send `null` for a parameter that they leave out, whatever the schema says.
fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(value: D) -> Result<T, D::Error> {
    Option::deserialize(value).map(Option::unwrap_or_default)
}

/// The derived schema has a `format` that clients warn about.
fn count(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "integer", "minimum": 0})
}
