//! What the records say about their session. The client records no folder, and so no move either.

use std::fs;

use carry_core::{Host, Locator, Result, Session};
use memchr::memmem;

use super::record::{API_ERROR, Record};
use super::{document, folder, store};
use crate::kit::jsonl::search_tail;
use crate::kit::limits::limit_in;
use crate::kit::outline::{Outline, keep_latest};
use crate::kit::text::says_rate_limit;

/// A session can be several files, or a JSON document, so this fills its [`Outline`] without the kit's line reader.
#[derive(Default)]
pub(super) struct Gemini {
    outline: Outline,
    /// Whether the file that is being read is a subagent's.
    pub(super) in_subagent: bool,
    project_hash: String,
}

impl Gemini {
    pub(super) fn note(&mut self, record: &Record) {
        let outline = &mut self.outline;
        if record.is_header() {
            self.in_subagent |= record.kind.word() == "subagent";
            if outline.id.is_none() {
                outline.id = record.session_id.string();
                outline.created = record.start_time.time();
                self.project_hash = record.project_hash.word().to_owned();
            }
        }
        if self.in_subagent {
            return;
        }
        keep_latest(&mut outline.title, record.set.as_ref().map_or(record.summary, |set| set.summary));
        keep_latest(&mut outline.model, record.model);
        outline.updated = outline.updated.max(record.message_time());
        match record.r#type.word() {
            "user" | "gemini" => outline.limit = None,
            "error" => {
                let text = record.content.spoken();
                let is_limit = text.trim_start().starts_with(API_ERROR) && says_rate_limit(&text);
                outline.limit = is_limit.then(|| limit_in(&text, record.message_time())).or(outline.limit);
            }
            _ => {}
        }
        if outline.first_prompt.is_none() && record.r#type.word() == "user" {
            outline.first_prompt = record.user_message().into_text();
            // Only `--prompt` puts a hook's context before the first prompt.
            outline.headless = outline.first_prompt.is_some()
                && record.content.items.first().is_some_and(|part| part.text.word().starts_with("<hook_context>"));
        }
    }

    fn note_all(&mut self, record: &Record) {
        self.note(record);
        for message in record.listed() {
            self.note(&message);
        }
    }

    /// The finished outline of the session at `locator`.
    pub(super) fn finish(mut self, host: &Host, locator: &Locator) -> Outline {
        self.outline.headless = self.outline.headless || self.is_unlogged(locator);
        let mut outline = self.outline;
        outline.began_in(&folder::Known::new(host).of_session(&locator.path, &self.project_hash).unwrap_or_default());
        outline.created = outline.created.or(outline.updated);
        outline.id.get_or_insert_with(|| {
            let name = locator.path.file_stem().unwrap_or_default().to_string_lossy();
            name.rsplit('-').next().unwrap_or_default().to_owned()
        });
        outline
    }

    /// Whether the session is missing from the log of all that was typed at the terminal, as a script's is. After
    /// `/clear` the client logs under the id that it started with, so the first prompt is looked for too.
    fn is_unlogged(&self, locator: &Locator) -> bool {
        let log = store::project_of(&locator.path).and_then(|project| fs::read(project.join("logs.json")).ok());
        let (Some(log), Some(prompt)) = (log, &self.outline.first_prompt) else { return false };
        let opening: String = prompt.chars().take_while(|c| !c.is_control() && !matches!(c, '"' | '\\')).collect();
        [self.outline.id.as_deref().unwrap_or_default(), &opening]
            .iter()
            .all(|sign| memmem::find(&log, sign.as_bytes()).is_none())
    }
}

/// Describes a session from the two ends of its files. A document has no end to start from, so it is read whole.
pub(super) fn describe(host: &Host, locator: &Locator) -> Result<Option<Session>> {
    let mut gemini = Gemini::default();
    let mut is_main = false;
    for file in store::files(locator) {
        let is_document = document::is_indented(&file);
        gemini.in_subagent = locator.key.is_some() && is_subagent_file(&file);
        document::until(&file, |record, _| {
            gemini.note_all(record);
            gemini.in_subagent || !is_document && gemini.outline.first_prompt.is_some()
        })?;
        is_main |= !gemini.in_subagent;
        if !is_document && !gemini.in_subagent {
            search_tail(&file, locator.bytes, |line| {
                let record = Record::parse(line)?;
                gemini.note_all(&record);
                Ok(record.model.exists())
            })?;
        }
    }
    if !is_main || gemini.outline.first_prompt.is_none() && gemini.outline.model.is_none() {
        return Ok(None);
    }
    Ok(Some(gemini.finish(host, locator).into_session(super::super::ID, locator)))
}

/// Some versions save a subagent's work under its parent's id. A document says so only at its end.
pub(super) fn is_subagent_file(file: &std::path::Path) -> bool {
    let mut kind = None;
    _ = document::until(file, |record, _| {
        kind = record.kind.string();
        kind.is_some()
    });
    kind.is_some_and(|kind| kind == "subagent")
}
