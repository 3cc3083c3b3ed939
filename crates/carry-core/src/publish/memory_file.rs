//! The `memory` target: one file for a project, which other agents write too.

use std::path::PathBuf;

use carry_redact::{Redacted, Redactor};

use super::sweep::memory_files;
use super::targets::{has_memory, memory};
use crate::changes::take_from_memory_file;
use crate::digest::Progress;
use crate::files::read_text;
use crate::handoff::{Prose, View, failure_item};
use crate::model::Origin;
use crate::project::{Context, Project};
use crate::store::Draft;
use crate::text::{clip, code, one_line};

/// No line of the file is longer.
const LINE_CHARS: usize = 600;

/// The file as a command found it.
#[derive(PartialEq)]
pub(crate) struct MemoryFile {
    path: PathBuf,
    /// Empty if the file is missing.
    text: Redacted,
    /// The same as it stands there.
    original: String,
}

impl MemoryFile {
    /// `None` if it is no target, or cannot be read.
    pub(super) fn read(project: &Project) -> Option<Self> {
        if !has_memory(&project.options.targets) {
            return None;
        }
        let path = memory::path(&project.host, &project.root);
        let original = read_text(&path).inspect_err(|error| project.warn(error)).ok()?.unwrap_or_default();
        Some(Self { path, text: project.redactor.redact(&original), original })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub(super) fn take_in(&self, context: &Context, draft: &mut Draft) {
        let known = &mut draft.state_mut().shared;
        if *self.text != self.original {
            memory::note_masked(known, &self.original, &context.project.redactor);
        }
        let news = memory::take_news(known, &self.text);
        take_from_memory_file(context, draft, &news, context.modified(&self.path));
    }

    /// The file and what it should hold. `draft` learns which lines are carry's, so it must be committed first.
    pub(super) fn plan(
        &self,
        context: &Context,
        draft: &mut Draft,
        view: Option<&View>,
    ) -> Option<(PathBuf, Redacted)> {
        let redactor = &context.project.redactor;
        let known = &mut draft.state_mut().shared;
        // With no handoff, all that is to do is to take carry's own lines out.
        if view.is_none() && !memory::has_own(known, &self.text) {
            return None;
        }
        let page = view.map(|view| page(view, redactor)).unwrap_or_default();
        let folder = self.path.file_stem()?.to_string_lossy();
        let text = redactor.redact(&memory::render(&folder, &page, &self.text, known, context.now));
        memory::note_written(known, &text);
        Some((self.path.clone(), text))
    }
}

/// Has the lines of the project's memory files still count as carry's own, or as taken in, once they have been swept.
pub(crate) fn keep_memory_lines(project: &Project, draft: &mut Draft) {
    for (_, text) in memory_files(project, draft.state()) {
        memory::note_masked(&mut draft.state_mut().shared, &text, project.erasers().own.redactor());
    }
}

fn page(view: &View, redactor: &Redactor) -> memory::Page {
    let line = |text: &str| clip(&one_line(&redactor.redact(text)), LINE_CHARS).into_owned();
    let current = |prose: &Option<Prose>| prose.as_ref().filter(|prose| prose.current).map(|prose| line(&prose.text));
    let place = code(view.branch.as_deref().unwrap_or(&view.project));
    let failures = view.work.failures.iter().rev().map(|failure| failure_item(failure, redactor));
    let threads = view.questions.iter().rev().cloned().chain(failures).chain(view.pending.iter().cloned());
    // What came from the file is still there in its writer's words.
    let threads = threads.filter(|item| item.origin != Some(Origin::Memory) && !view.is_dismissed(item));
    let mut stated: Vec<_> =
        view.rules.iter().chain(&view.decisions).filter(|entry| entry.origin != Origin::Memory).collect();
    stated.sort_by_cached_key(|entry| entry.time.date());
    let unanswered = view.work.requests.last().filter(|_| view.progress != Progress::Answered);
    memory::Page {
        status: current(&view.brief_status).or(view.status.last().map(|reply| line(reply))).unwrap_or_default(),
        threads: threads.map(|item| format!("{place}: {}", line(&item.text))).collect(),
        decisions: stated.iter().map(|entry| format!("{}: {}", entry.time.date(), line(&entry.text))).collect(),
        next_step: current(&view.brief_next_step)
            .or(unanswered.map(|request| line(&request.typed())))
            .unwrap_or_default(),
    }
}
