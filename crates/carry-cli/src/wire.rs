//! The JSON shapes that several commands share. They are promises, listed in docs/json.md, and the model is not.

use std::borrow::Cow;

use carry_core::{Session, Timestamp};
use serde::Serialize;

/// A session, as `list` gives it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SessionJson<'a> {
    id: &'a str,
    source: &'a str,
    cwd: Option<Cow<'a, str>>,
    branch: Option<&'a str>,
    summary: Option<&'a str>,
    model: Option<&'a str>,
    bytes: u64,
    created_at: Timestamp,
    updated_at: Timestamp,
    original_path: Cow<'a, str>,
}

impl<'a> From<&'a Session> for SessionJson<'a> {
    /// `session` is a catalog's or a conversation's, and so redacted.
    fn from(session: &'a Session) -> Self {
        Self {
            id: &session.id,
            source: &session.source,
            cwd: session.cwd.as_deref().map(|cwd| cwd.to_string_lossy()),
            branch: session.branch.as_deref(),
            summary: session.name(),
            model: session.model.as_deref(),
            bytes: session.locator.bytes,
            created_at: session.created,
            updated_at: session.updated,
            original_path: session.locator.path.to_string_lossy(),
        }
    }
}
