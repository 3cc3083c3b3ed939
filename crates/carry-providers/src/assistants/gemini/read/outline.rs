//! What names and describes a session, gathered from whichever records are read.

use std::fs;

use carry_core::{Host, Locator, Result, Session, Timestamp};
use memchr::memmem;

use super::record::Record;
use super::{document, folder, store};
use crate::kit::jsonl::search_tail;

#[derive(Default)]
pub(super) struct Outline {
    pub(super) id: String,
    /// Whether the file that is being read is a subagent's.
    pub(super) in_subagent: bool,
    project_hash: String,
    title: Option<String>,
    model: Option<String>,
    first_prompt: Option<String>,
    started: Option<Timestamp>,
    updated: Option<Timestamp>,
    /// Whether the first prompt has a hook's context before it, as only `--prompt` writes it.
    scripted: bool,
}

impl Outline {
    pub(super) fn note(&mut self, record: &Record) {
        if record.is_header() {
            self.in_subagent |= record.kind.word() == "subagent";
            if self.id.is_empty() {
                self.id = record.session_id.text().into_owned();
                self.project_hash = record.project_hash.word().to_owned();
                self.started = record.start_time.time();
            }
        }
        if self.in_subagent {
            return;
        }
        let title = record.set.as_ref().map_or(record.summary, |set| set.summary);
        self.title = title.string().or(self.title.take());
        self.updated = self.updated.max(record.message_time());
        if record.model.exists() && self.model.as_deref() != Some(record.model.word()) {
            self.model = record.model.string();
        }
        if self.first_prompt.is_none() && record.r#type.word() == "user" {
            self.first_prompt = record.said().into_words();
            self.scripted = self.first_prompt.is_some()
                && record.content.items.first().is_some_and(|part| part.text.word().starts_with("<hook_context>"));
        }
    }

    fn note_all(&mut self, record: &Record) {
        self.note(record);
        record.listed().for_each(|message| self.note(&message));
    }

    pub(super) fn complete(self, host: &Host, session: &mut Session) {
        let path = &session.locator.path;
        session.cwd = folder::Known::new(host).of_session(path, &self.project_hash);
        session.headless = self.scripted || self.is_unlogged(&session.locator);
        session.id = Some(self.id).filter(|id| !id.is_empty()).unwrap_or_else(|| {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            name.rsplit('-').next().unwrap_or_default().to_owned()
        });
        (session.title, session.model) = (self.title, self.model);
    }

    /// The client logs all that is typed at its terminal. After `/clear` it does so under the id that it started with.
    fn is_unlogged(&self, locator: &Locator) -> bool {
        let log = store::project_of(&locator.path).and_then(|project| fs::read(project.join("logs.json")).ok());
        let (Some(log), Some(prompt)) = (log, &self.first_prompt) else { return false };
        let opening: String = prompt.chars().take_while(|c| !c.is_control() && !matches!(c, '"' | '\\')).collect();
        [&self.id, &opening].iter().all(|sign| memmem::find(&log, sign.as_bytes()).is_none())
    }
}

/// Describes a session from the two ends of its files. A document has no end to start from, so it is read whole.
pub(super) fn describe(host: &Host, locator: &Locator) -> Result<Option<Session>> {
    let mut outline = Outline::default();
    let mut is_main = false;
    for file in store::files(locator) {
        let is_document = document::is_indented(&file);
        outline.in_subagent = locator.key.is_some() && is_subagents(&file);
        document::until(&file, |record, _| {
            outline.note_all(record);
            outline.in_subagent || !is_document && outline.first_prompt.is_some()
        })?;
        is_main |= !outline.in_subagent;
        if !is_document && !outline.in_subagent {
            search_tail(&file, locator.bytes, |line| {
                Record::parse(line).inspect(|record| outline.note_all(record)).map(|record| record.model.exists())
            })?;
        }
    }
    if !is_main || outline.first_prompt.is_none() && outline.model.is_none() {
        return Ok(None);
    }
    let mut session = Session::new(super::super::ID, "", locator.clone());
    session.first_prompt = outline.first_prompt.clone();
    session.updated = outline.updated.unwrap_or(session.updated);
    session.created = outline.started.unwrap_or(session.updated);
    outline.complete(host, &mut session);
    Ok(Some(session))
}

/// Some versions save a subagent's work under its parent's id. A document says so only at its end.
pub(super) fn is_subagents(file: &std::path::Path) -> bool {
    let mut kind = None;
    _ = document::until(file, |record, _| {
        kind = record.kind.string();
        kind.is_some()
    });
    kind.is_some_and(|kind| kind == "subagent")
}
