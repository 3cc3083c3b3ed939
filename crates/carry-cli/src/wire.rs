//! The JSON shapes that several commands share. They are promises, listed in docs/json.md, and the model is not.

use std::borrow::Cow;

use carry_core::{Decision, DecisionKind, Handoff, Rule, Session, SessionKey, Timestamp};
use serde::Serialize;

/// A session, as `list` gives it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SessionJson<'a> {
    id: &'a str,
    source: &'a str,
    cwd: Option<Cow<'a, str>>,
    moves: Vec<Cow<'a, str>>,
    branch: Option<&'a str>,
    summary: Option<&'a str>,
    model: Option<&'a str>,
    bytes: u64,
    created_at: Timestamp,
    updated_at: Timestamp,
    original_path: Cow<'a, str>,
    rate_limited: bool,
    limit_resets_at: Option<Timestamp>,
}

impl<'a> SessionJson<'a> {
    /// `session` is a catalog's or a conversation's, and so redacted. `branch` is its branch as it may be shown.
    pub(crate) fn new(session: &'a Session, branch: Option<&'a str>) -> Self {
        Self {
            id: &session.id,
            source: &session.source,
            cwd: session.cwd.as_deref().map(|cwd| cwd.to_string_lossy()),
            moves: session.moves.iter().map(|folder| folder.to_string_lossy()).collect(),
            branch,
            summary: session.name(),
            model: session.model.as_deref(),
            bytes: session.locator.bytes,
            created_at: session.created,
            updated_at: session.updated,
            original_path: session.locator.path.to_string_lossy(),
            rate_limited: session.limit.is_some(),
            limit_resets_at: session.limit.and_then(|limit| limit.resets),
        }
    }
}

/// The name of a session.
#[derive(Serialize)]
pub(crate) struct KeyJson<'a> {
    source: &'a str,
    id: &'a str,
}

impl<'a> From<&'a SessionKey> for KeyJson<'a> {
    fn from(key: &'a SessionKey) -> Self {
        Self { source: &key.source, id: &key.id }
    }
}

/// A handoff.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct HandoffJson<'a> {
    path: Option<Cow<'a, str>>,
    copy: Option<Cow<'a, str>>,
    branch: Option<&'a str>,
    description: &'a str,
    updated: Timestamp,
    stale: Option<&'a str>,
    session: Option<KeyJson<'a>>,
    rate_limited: bool,
    limit_resets_at: Option<Timestamp>,
    unanswered: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    markdown: Option<&'a str>,
}

impl HandoffJson<'_> {
    /// For a dry run, whose files do not exist.
    pub(crate) fn unsaved(self) -> Self {
        Self { path: None, copy: None, ..self }
    }

    pub(crate) fn without_markdown(self) -> Self {
        Self { markdown: None, ..self }
    }
}

impl<'a> From<&'a Handoff> for HandoffJson<'a> {
    fn from(handoff: &'a Handoff) -> Self {
        Self {
            path: Some(handoff.path.to_string_lossy()),
            copy: handoff.copy.as_deref().map(|copy| copy.to_string_lossy()),
            branch: handoff.branch.as_deref(),
            description: &handoff.description,
            updated: handoff.updated,
            stale: handoff.stale.as_deref(),
            session: handoff.session.as_ref().map(KeyJson::from),
            rate_limited: handoff.rate_limited,
            limit_resets_at: handoff.limit_resets,
            unanswered: handoff.unanswered,
            markdown: Some(&handoff.markdown),
        }
    }
}

/// The origin of what another author pushed. Any other origin would pass it off as the user's.
pub(crate) const TEAMMATE: &str = "teammate";

/// An entry of the decision log.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DecisionJson<'a> {
    id: &'a str,
    pub(crate) kind: &'static str,
    text: &'a str,
    time: Timestamp,
    branch: Option<&'a str>,
    origin: &'a str,
    author: Option<&'a str>,
    teammate: Option<&'a str>,
    session: Option<KeyJson<'a>>,
    turn: Option<usize>,
    in_force: bool,
    reverts: Option<&'a str>,
}

impl<'a> From<&'a Decision> for DecisionJson<'a> {
    fn from(entry: &'a Decision) -> Self {
        Self {
            id: &entry.id,
            kind: match entry.kind {
                DecisionKind::Rule => "rule",
                DecisionKind::Reversal => "reversal",
                _ => "decision",
            },
            text: &entry.text,
            time: entry.time,
            branch: entry.branch.as_deref(),
            origin: if entry.teammate.is_some() { TEAMMATE } else { entry.origin.label() },
            teammate: entry.teammate.as_deref(),
            author: entry.author.as_deref(),
            session: entry.session.as_ref().map(KeyJson::from),
            turn: entry.turn,
            in_force: entry.in_force,
            reverts: entry.reverts.as_deref(),
        }
    }
}

/// A rule that is in force or suggested.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RuleJson<'a> {
    id: &'a str,
    text: &'a str,
    scope: &'static str,
    path: Option<&'a str>,
    in_force: bool,
    time: Timestamp,
    origin: &'static str,
    teammate: Option<&'a str>,
    noted: bool,
    kept: bool,
    session: Option<KeyJson<'a>>,
    turn: Option<usize>,
}

impl<'a> From<&'a Rule> for RuleJson<'a> {
    fn from(rule: &'a Rule) -> Self {
        Self {
            id: &rule.id,
            text: &rule.text,
            scope: rule.scope.label(),
            path: rule.path.as_deref(),
            in_force: rule.in_force,
            time: rule.time,
            origin: if rule.teammate.is_some() { TEAMMATE } else { rule.origin.label() },
            teammate: rule.teammate.as_deref(),
            noted: rule.noted,
            kept: rule.kept,
            session: rule.session.as_ref().map(KeyJson::from),
            turn: rule.turn,
        }
    }
}
