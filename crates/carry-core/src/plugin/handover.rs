//! The prompt that starts a fresh session from a handoff.

use std::path::{Path, PathBuf};

use carry_redact::Redacted;

use crate::model::TaskId;
use crate::text::marker;

/// A copy of a handoff for one new session. Later refreshes do not change it.
///
/// Each of its prompts ends with a mark by which carry later links that session to the task, and knows that the
/// prompt's words are not the user's. Each also [asks for notes](crate::NOTE_REQUEST), unless those are turned off.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Handover {
    /// The copy.
    pub path: PathBuf,
    /// Its text.
    pub markdown: Redacted,
    task: TaskId,
    unanswered: bool,
    note_request: Option<&'static str>,
}

impl Handover {
    /// `unanswered` says whether the handoff has a request for the new session to act on.
    pub(crate) fn new(path: PathBuf, markdown: Redacted, task: Option<TaskId>, unanswered: bool) -> Self {
        // On a branch that has no task yet, the new session begins one.
        let task = task.unwrap_or_else(|| TaskId::of(&[&markdown]));
        Self { path, markdown, task, unanswered, note_request: None }
    }

    /// Puts the request for notes, if there is one, into its prompts.
    pub(crate) fn asking(self, note_request: Option<&'static str>) -> Self {
        Self { note_request, ..self }
    }

    /// A prompt of one line that has the assistant read the handoff at `path`: [`Self::path`], or a copy of it.
    pub fn prompt_for(&self, path: &Path) -> String {
        self.prompt(&format!("Read all of the file {} first.", path.display()))
    }

    /// A prompt that holds the handoff.
    pub fn prompt_inline(&self) -> String {
        format!("{}\n{}", self.markdown, self.prompt_delivered())
    }

    /// A prompt of one line for an assistant that has been given the handoff in some other way.
    pub fn prompt_delivered(&self) -> String {
        self.prompt("You have it above.")
    }

    fn prompt(&self, place: &str) -> String {
        let then = if self.unanswered {
            &format!("Then do {}.", marker::OPEN_REQUEST)
        } else {
            "Then wait for my next request, and change nothing."
        };
        let request = self.note_request.map(|request| format!("{request} ")).unwrap_or_default();
        format!(
            "{} {place} Say in a few lines what you picked up. {then} {request}{}",
            marker::RESUME_OPEN,
            marker::resume_close(&self.task)
        )
    }
}
