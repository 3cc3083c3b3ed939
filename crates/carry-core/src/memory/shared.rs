//! The `memory` target: one file a project that other agents write too.

use std::path::PathBuf;

use super::Memory;
use crate::digest::Progress;
use crate::page::parse::{Changes, Outline};
use crate::page::{Note, View};
use crate::store::names;
use crate::targets::{self, memory};
use crate::text::{clip, code, one_line};
use crate::{Origin, Result};

impl Memory<'_> {
    /// The shared file, and the store's copy of it as carry last saw it.
    fn shared_files(&self) -> Option<(PathBuf, PathBuf)> {
        let file = memory::path(&self.project.host, &self.project.root);
        let seen = self.store.path().join("memory").join(names::hash(&[&file.to_string_lossy()], 12) + ".md");
        targets::has_memory(&self.project.options.targets).then_some((file, seen))
    }

    /// Takes in, as a brief, what another agent wrote since carry last did.
    pub(super) fn take_in_shared_file(&mut self) -> Result<()> {
        let Some((file, seen)) = self.shared_files() else { return Ok(()) };
        let Some(text) = self.project.or_warn(self.store.read_text(&file)) else { return Ok(()) };
        let (text, seen) = (self.project.redactor.redact(&text), self.store.read_text(&seen)?.unwrap_or_default());
        let Changes { brief, notes, .. } = Outline::parse(&text).changes_since(&Outline::parse(&seen));
        // Others rewrite its sections whole, so what they leave out is not withdrawn. Nor do they speak for the user.
        let changes = Changes { brief, notes, ..Changes::default() };
        if changes == Changes::default() {
            return Ok(());
        }
        let mut subject = self.current(&self.head.clone())?;
        self.take_changes(&mut subject, changes, Origin::Memory, self.modified(&file))
    }

    pub(super) fn write_shared_file(&self, view: &View) -> Result<()> {
        let Some((file, seen)) = self.shared_files() else { return Ok(()) };
        let (existing, last) = (self.store.read_text(&file)?, self.store.read_text(&seen)?);
        let text = memory::render(
            &self.project.name(),
            &self.shared_page(view),
            existing.as_deref(),
            last.as_deref(),
            self.now,
        );
        let text = self.project.redactor.redact(&text);
        self.store.write(&file, text.as_bytes())?;
        self.store.write(&seen, text.as_bytes())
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
        let stated = view.rules.iter().chain(&view.decisions).filter(|entry| is_own(&entry.tag));
        let unanswered = view
            .thread
            .requests
            .last()
            .filter(|_| view.progress != Progress::Answered)
            .map(|request| line(&request.typed()));
        memory::Page {
            status: current(&view.brief_status).or(view.status.last().map(|reply| line(reply))).unwrap_or_default(),
            threads: threads.filter(is_open).map(|note| format!("{place}: {}", line(&note.text))).collect(),
            decisions: stated.map(|entry| format!("{}: {}", &entry.tag[..10], line(&entry.text))).collect(),
            next_step: current(&view.brief_next_step).or(unanswered).unwrap_or_default(),
        }
    }
}
