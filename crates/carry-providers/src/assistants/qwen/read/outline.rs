//! What names and describes a session, gathered from whichever records are read.

use carry_core::internal::is_branch_name;
use carry_core::{Locator, Result, Session, Timestamp};

use super::record::Record;
use crate::kit::jsonl::{search_head, search_tail};

#[derive(Default)]
pub(super) struct Outline {
    id: Option<String>,
    cwd: Option<String>,
    branch: Option<String>,
    model: Option<String>,
    title: Option<String>,
    updated: Option<Timestamp>,
    /// Whether the first reply came with no snapshot for `/rewind` before it, which the terminal takes at each prompt.
    /// Versions that give records no provenance take none.
    unattended: Option<bool>,
}

impl Outline {
    pub(super) fn note(&mut self, record: &Record) {
        // A session that was branched from another starts with that one's records.
        for (known, newer) in
            [(&mut self.id, record.session_id), (&mut self.branch, record.git_branch), (&mut self.model, record.model)]
        {
            if newer.exists() && known.as_deref() != Some(newer.word()) {
                *known = newer.string();
            }
        }
        if self.cwd.is_none() {
            self.cwd = record.cwd.string();
        }
        if record.subtype.word() == "custom_title" {
            self.title = record.system_payload.get("customTitle").string();
        }
        self.unattended = self.unattended.or(match (record.r#type.word(), record.subtype.word()) {
            ("assistant", _) => Some(record.provenance.exists()),
            (_, "file_history_snapshot" | "session_source") => Some(false),
            _ => None,
        });
        self.updated = self.updated.max(record.message_time());
    }

    /// The client looks the branch up only once a turn, so it is not given to each event.
    pub(super) fn complete(self, session: &mut Session) {
        let name = || session.locator.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        session.id = self.id.unwrap_or_else(name);
        // The terminal also leaves a file beside the session.
        let is_stored = session.locator.path.parent().is_some_and(|folder| folder.ends_with("chats"));
        session.headless =
            is_stored && self.unattended == Some(true) && !session.locator.path.with_extension("runtime.json").exists();
        session.cwd = self.cwd.map(Into::into);
        session.branch = self.branch.filter(|branch| is_branch_name(branch));
        (session.title, session.model) = (self.title, self.model);
        session.updated = self.updated.unwrap_or(session.updated);
    }
}

/// Describes a session from the two ends of its file.
pub(super) fn describe(locator: &Locator) -> Result<Option<Session>> {
    let mut session = Session::new(super::super::ID, "", locator.clone());
    let mut outline = Outline::default();
    let (mut created, mut is_subagents) = (None, false);
    search_head(&locator.path, |line| {
        let record = Record::parse(line)?;
        outline.note(&record);
        created = created.or(record.timestamp.time());
        is_subagents = record.is_sidechain.is_true();
        session.first_prompt =
            session.first_prompt.take().or_else(|| record.command().or_else(|| record.said().into_words()));
        Ok(is_subagents || session.first_prompt.is_some() && outline.unattended.is_some())
    })?;
    if is_subagents || session.first_prompt.is_none() && outline.model.is_none() {
        return Ok(None);
    }
    search_tail(&locator.path, locator.bytes, |line| {
        Record::parse(line).inspect(|record| outline.note(record)).map(|record| record.model.exists())
    })?;
    session.created = created.unwrap_or(session.created);
    outline.complete(&mut session);
    Ok(Some(session))
}
