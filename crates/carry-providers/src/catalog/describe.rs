//! Asks a provider about a session, and makes the answer fit to keep and to print.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use carry_core::internal::{FolderSecrets, SUMMARIZER_FOLDER, opens_written_session};
use carry_core::{Locator, Redactor, Result, Session, Source, Transcript, is_resume_prompt, printable};

use super::Catalog;
use super::index::Entry;
use crate::kit::hash::fingerprint;

/// The most characters of a title or first prompt that are kept.
const NAME_CHARS: usize = 200;
/// A history that carry writes is smaller than this in every client's form.
const HISTORY_BYTES: u64 = 2 << 20;

pub(super) struct Describer<'a> {
    catalog: &'a Catalog,
    /// By folder. The empty name stands for none.
    masks: Mutex<HashMap<OsString, Arc<Mask>>>,
}

/// How the sessions of one folder are redacted.
struct Mask {
    patterns: Vec<String>,
    secrets: Vec<FolderSecrets>,
    hash: u64,
    redactor: OnceLock<Option<Redactor>>,
}

impl<'a> Describer<'a> {
    pub(super) fn new(catalog: &'a Catalog) -> Self {
        Self { catalog, masks: Mutex::default() }
    }

    pub(super) fn describe(&self, id: &str, source: &dyn Source, locator: &Locator) -> Result<Entry> {
        let described = source.describe(&self.catalog.host, locator)?;
        let Some(mut session) =
            described.filter(|session| !is_summarizers(session) && !self.is_unused_history(source, session))
        else {
            return Ok(Entry { session: None, mask: 0, masked_branch: None });
        };
        if session.first_prompt.as_deref().is_some_and(is_resume_prompt) {
            session.first_prompt = Some("Continued from a handoff".to_owned());
        }
        let mask = self.mask(&session);
        let redactor = mask.redactor.get_or_init(|| self.redactor(&mask, session.cwd.as_deref()));
        if let Some((prompt, redactor)) = session.first_prompt.as_mut().zip(redactor.as_ref()) {
            redactor.redact_typed(prompt, "");
        }
        for field in [&mut session.title, &mut session.first_prompt, &mut session.model] {
            let redacted = field.as_deref().zip(redactor.as_ref()).map(|(text, by)| by.redact(&printable(text)));
            *field = redacted.map(|text| short_line(&text)).filter(|line| !line.is_empty());
        }
        let masked_branch = session.branch.as_deref().map(printable).and_then(|name| {
            let shown = redactor.as_ref().map(|by| by.redact(&name).into_string()).unwrap_or_default();
            (shown != name).then_some(shown)
        });
        // The size of a session in a database is known only once it has been described.
        let bytes = std::mem::take(&mut session.locator).bytes;
        (session.source, session.locator.bytes) = (id.to_owned(), bytes);
        Ok(Entry { session: Some(session), mask: mask.hash, masked_branch })
    }

    /// Whether carry wrote the session, and nothing has been said in it since.
    fn is_unused_history(&self, source: &dyn Source, session: &Session) -> bool {
        let may_be = session.locator.bytes <= HISTORY_BYTES
            && session.first_prompt.as_deref().is_some_and(opens_written_session);
        may_be && {
            let mut transcript = Transcript::new("", session.clone());
            source.read(&self.catalog.host, &session.locator, &mut transcript).is_ok() && transcript.is_unused_history()
        }
    }

    /// Whether an entry was redacted with the patterns and the secrets that hold now.
    pub(super) fn is_current(&self, entry: &Entry) -> bool {
        entry.session.as_ref().is_none_or(|session| self.mask(session).hash == entry.mask)
    }

    /// A session that has changed folder is masked with the patterns and the secrets of all its projects.
    fn mask(&self, session: &Session) -> Arc<Mask> {
        if session.moves.is_empty() {
            return self.mask_in(session.cwd.as_deref());
        }
        let masks = Vec::from_iter(session.folders().map(|folder| self.mask_in(Some(folder))));
        Arc::new(Mask {
            patterns: masks.iter().flat_map(|mask| mask.patterns.clone()).collect(),
            secrets: masks.iter().flat_map(|mask| mask.secrets.clone()).collect(),
            hash: fingerprint(Vec::from_iter(masks.iter().map(|mask| mask.hash))),
            redactor: OnceLock::new(),
        })
    }

    fn mask_in(&self, folder: Option<&Path>) -> Arc<Mask> {
        let name = folder.map(Path::as_os_str).unwrap_or_default();
        let mut masks = self.masks.lock().unwrap_or_else(PoisonError::into_inner);
        masks.get(name).cloned().unwrap_or_else(|| {
            let (patterns, secrets) = ((self.catalog.patterns)(folder), FolderSecrets::new(&self.catalog.host, folder));
            let hash = fingerprint((&patterns, secrets.stamp()));
            let mask = Arc::new(Mask { patterns, secrets: vec![secrets], hash, redactor: OnceLock::new() });
            masks.insert(name.to_owned(), Arc::clone(&mask));
            mask
        })
    }

    /// `None` where a pattern is not valid or the known secrets cannot be read, since then nothing is safe to keep.
    fn redactor(&self, mask: &Mask, folder: Option<&Path>) -> Option<Redactor> {
        let redactor = Redactor::new().with_patterns(&mask.patterns).ok()?;
        let redactor = mask.secrets.iter().try_fold(redactor, |redactor, secrets| secrets.added_to(redactor)).ok()?;
        let redactor = redactor.with_home(&self.catalog.host.home().to_string_lossy());
        Some(match folder {
            Some(folder) => redactor.with_project(&folder.to_string_lossy()),
            None => redactor,
        })
    }
}

/// Some clients save a session even while they only write a brief for carry, in a folder named for that.
fn is_summarizers(session: &Session) -> bool {
    let folder = session.cwd.as_deref().and_then(|cwd| cwd.file_name());
    folder.is_some_and(|name| name.to_string_lossy().starts_with(SUMMARIZER_FOLDER))
}

fn short_line(text: &str) -> String {
    let mut line = String::new();
    for word in text.split_whitespace() {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
        if let Some((end, _)) = line.char_indices().nth(NAME_CHARS) {
            line.truncate(line[..end].rfind(' ').filter(|space| *space > end / 2).unwrap_or(end));
            line.push('…');
            break;
        }
    }
    line
}
