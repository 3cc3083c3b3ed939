//! Searches what was said in many sessions again and again, as while the user types.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use carry_redact::{Redactor, printable};
use rayon::prelude::*;

use super::Voice;
use super::matching::{Listed, Said, SessionMatch, SessionQuery, redact_again};
use super::passages::passages;
use super::past::{Keep, PastSession};
use crate::error::Result;
use crate::text::marker::without_own_text;

/// The most that is kept in memory of what was said. Sessions beyond that are read again for each search.
const KEPT_BYTES: usize = 128 << 20;

/// What a search made of one session.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// It has all the words.
    Fits(SessionMatch),
    /// It lacks one.
    Differs,
    /// What was said in it cannot be read, so only its label counts.
    Unread,
    /// Its label has a secret that reading has brought to light, and that this masks. That holds for every search.
    Masks(Redactor),
}

/// Finds sessions by what the user and the assistant said in them. Only redacted text is matched, and a session is read
/// at most once, when its files first may hold the words.
pub struct SessionSearch<'a> {
    entries: Vec<Entry<'a>>,
    kept_bytes: AtomicUsize,
}

struct Entry<'a> {
    listed: Listed,
    /// One for each project that the session has been in.
    parts: Vec<PastSession<'a>>,
    messages: Option<Vec<Said>>,
    has_fitted: bool,
}

impl<'a> SessionSearch<'a> {
    /// A search of the `listed` sessions, in their order, which are read through those of `past` that have their keys.
    pub fn new(listed: Vec<Listed>, past: Vec<PastSession<'a>>) -> Self {
        let mut parts = HashMap::<_, Vec<PastSession>>::new();
        // Another work tree of its project lists a session again, as a saved transcript.
        for past in past.into_iter().filter(|past| past.found.is_some()) {
            parts.entry(past.session().key()).or_default().push(past);
        }
        let entries = listed.into_iter().map(|listed| {
            let parts = parts.get(&listed.key).cloned().unwrap_or_default();
            Entry { listed, parts, messages: None, has_fitted: false }
        });
        Self { entries: entries.collect(), kept_bytes: AtomicUsize::new(0) }
    }

    /// Reports on each session by its position, from several threads, for as long as the search `is_wanted`. A later
    /// report on how a session fits replaces an earlier one.
    pub fn run(
        &mut self,
        query: &SessionQuery,
        is_wanted: impl Fn() -> bool + Sync,
        report: impl Fn(usize, Verdict) + Sync,
    ) {
        let (kept_bytes, has_read) = (&self.kept_bytes, AtomicBool::new(false));
        let pass = |entries: &mut [Entry], is_due: fn(&Entry) -> bool| {
            let due = entries.iter_mut().enumerate().filter(|(_, entry)| is_due(entry));
            // A regular expression is fastest on the thread that first used it.
            due.take_while(|_| is_wanted()).par_bridge().for_each_init(
                || (query.clone(), Vec::new()),
                |(query, buffer), (at, entry)| {
                    let was_unread = entry.messages.is_none();
                    let verdict = entry.judge(query, buffer, kept_bytes, |masks| report(at, masks));
                    let verdict = verdict.unwrap_or(Verdict::Unread);
                    has_read.fetch_or(was_unread && entry.messages.is_some(), Ordering::Relaxed);
                    entry.has_fitted = matches!(verdict, Verdict::Fits(_));
                    report(at, verdict);
                },
            );
        };
        pass(&mut self.entries, |_| true);
        // Reading one session may have shown that a word of another is a secret.
        if has_read.load(Ordering::Relaxed) {
            for (at, entry) in self.entries.iter_mut().enumerate() {
                entry.redact_label(|masks| report(at, masks));
            }
            pass(&mut self.entries, |entry| entry.has_fitted && entry.messages.is_some());
        }
    }
}

impl Entry<'_> {
    /// A session whose label fits is read too, since only that shows whether a word of the label is a secret.
    fn judge(
        &mut self,
        query: &SessionQuery,
        buffer: &mut Vec<u8>,
        kept_bytes: &AtomicUsize,
        report: impl Fn(Verdict),
    ) -> Result<Verdict> {
        if self.parts.is_empty() {
            return Ok(Verdict::Unread);
        }
        let (mut messages, is_kept) = match self.messages.take() {
            Some(messages) => (messages, true),
            None => {
                let parts = Vec::from_iter(self.parts.iter().map(PastSession::text_files));
                if !query.lacking(&self.listed).all(|word| parts.iter().any(|it| word.may_be_in_files(it, buffer))) {
                    return Ok(Verdict::Differs);
                }
                let messages = self.read()?;
                self.redact_label(report);
                let bytes = messages.iter().map(|message| message.text.len()).sum::<usize>();
                let add = |kept: usize| Some(kept + bytes).filter(|sum| *sum <= KEPT_BYTES);
                (messages, kept_bytes.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add).is_ok())
            }
        };
        let found = self.fit(query, &mut messages);
        self.messages = is_kept.then_some(messages);
        Ok(found.map_or(Verdict::Differs, Verdict::Fits))
    }

    fn redact_label(&mut self, report: impl Fn(Verdict)) {
        for part in &self.parts {
            if self.listed.redact(&part.project.redactor) {
                report(Verdict::Masks(part.project.redactor.clone()));
            }
        }
    }

    /// A message is redacted again before it is quoted, since secrets may have become known after it was read.
    fn fit(&self, query: &SessionQuery, messages: &mut [Said]) -> Option<SessionMatch> {
        let mut is_checked = vec![false; messages.len()];
        loop {
            let (found, sources) = query.fit_and_sources(&self.listed, messages)?;
            let mut has_changed = false;
            for at in sources.into_iter().filter(|&at| !std::mem::replace(&mut is_checked[at], true)) {
                for part in &self.parts {
                    has_changed |= redact_again(&mut messages[at].text, &part.project.redactor);
                }
            }
            if !has_changed {
                return Some(found);
            }
        }
    }

    fn read(&self) -> Result<Vec<Said>> {
        let mut messages = Vec::new();
        if self.parts.iter().any(PastSession::is_forgotten) {
            return Ok(messages);
        }
        for part in &self.parts {
            let conversation = part.read_own(Keep { outputs: None, edits: None })?;
            let spoken = conversation.events.iter().filter_map(|event| passages(&event.kind));
            for (voice, texts) in spoken.filter(|(voice, _)| matches!(voice, Voice::User | Voice::Assistant)) {
                let said = |text: &str| Said { voice, text: printable(&without_own_text(text)).into_owned() };
                messages.extend(texts.iter().map(|text| said(text)));
            }
        }
        Ok(messages)
    }
}
