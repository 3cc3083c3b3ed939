//! The `memory` target: one file a project that other agents write too.

use std::path::PathBuf;

use carry_redact::Redacted;

use super::Memory;
use crate::digest::Progress;
use crate::page::parse::{Changes, Outline};
use crate::page::{Note, View};
use crate::project::branch_name;
use crate::targets::{self, memory};
use crate::text::{clip, code, one_line};
use crate::{Origin, Result};

impl Memory<'_> {
    /// The shared file and its text, which is empty if it is missing. `None` if it is no target or cannot be read.
    fn shared_file(&self) -> Option<(PathBuf, Redacted)> {
        if !targets::has_memory(&self.project.options.targets) {
            return None;
        }
        let file = memory::path(&self.project.host, &self.project.root);
        let text = self.store.read_text(&file).inspect_err(|error| self.project.warn(error)).ok()?;
        Some((file, self.project.redactor.redact(&text.unwrap_or_default())))
    }

    /// Takes in, as a brief, what another agent wrote since carry last looked.
    pub(super) fn take_in_shared_file(&mut self) -> Result<()> {
        let Some((file, text)) = self.shared_file() else { return Ok(()) };
        let Changes { brief, notes, .. } = Outline::parse(&self.ledger.shared.take_news(&text)).whole();
        // Other agents do not speak for the user, so they make no rules.
        let changes = Changes { brief, notes, ..Changes::default() };
        if changes == Changes::default() {
            return Ok(());
        }
        let time = self.modified(&file);
        let left = self.checkouts(&self.project.root).into_iter().find(|checkout| checkout.time > time);
        let mut subject = self.current(&left.map_or(self.head.clone(), |checkout| branch_name(&checkout.from)))?;
        self.take_changes(&mut subject, changes, Origin::Memory, time)
    }

    /// The shared file and what it should hold. The ledger must be saved before that is written.
    pub(super) fn shared_text(&mut self, view: Option<&View>) -> Option<(PathBuf, Redacted)> {
        let (file, existing) = self.shared_file()?;
        // With no handoff, all that is to do is to take carry's own lines out.
        if view.is_none() && !self.ledger.shared.has_own(&existing) {
            return None;
        }
        let page = view.map(|view| self.shared_page(view)).unwrap_or_default();
        let folder = file.file_stem()?.to_string_lossy();
        let text =
            self.project.redactor.redact(&memory::render(&folder, &page, &existing, &self.ledger.shared, self.now));
        self.ledger.shared.note_written(&text);
        Some((file, text))
    }

    fn shared_page(&self, view: &View) -> memory::Page {
        let line = |text: &str| clip(&one_line(&self.project.redactor.redact(text)), 600).into_owned();
        let current = |prose: &Option<crate::page::Prose>| {
            prose.as_ref().filter(|prose| prose.current).map(|prose| line(&prose.text))
        };
        let place = code(view.branch.as_deref().unwrap_or(&view.project));
        // What came from the file is still there in its writer's words.
        let is_own = |tag: &str| !tag.contains(Origin::Memory.label());
        let failures =
            view.thread.failures.iter().rev().map(|failure| crate::page::failure_note(failure, &self.project.redactor));
        let threads = view.questions.iter().rev().cloned().chain(failures).chain(view.pending.iter().cloned());
        let is_open = |note: &Note| {
            note.tag.as_deref().is_none_or(is_own) && !view.dismissed.contains(&crate::text::key(&note.text))
        };
        let mut stated: Vec<_> = view.rules.iter().chain(&view.decisions).filter(|entry| is_own(&entry.tag)).collect();
        // A tag starts with its date.
        stated.sort_by_key(|entry| &entry.tag[..10]);
        let unanswered = view
            .thread
            .requests
            .last()
            .filter(|_| view.progress != Progress::Answered)
            .map(|request| line(&request.typed()));
        memory::Page {
            status: current(&view.brief_status).or(view.status.last().map(|reply| line(reply))).unwrap_or_default(),
            threads: threads.filter(is_open).map(|note| format!("{place}: {}", line(&note.text))).collect(),
            decisions: stated.iter().map(|entry| format!("{}: {}", &entry.tag[..10], line(&entry.text))).collect(),
            next_step: current(&view.brief_next_step).or(unanswered).unwrap_or_default(),
        }
    }
}
