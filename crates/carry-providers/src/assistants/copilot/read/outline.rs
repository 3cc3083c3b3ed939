//! What names and describes a session, gathered from whichever events are read.

use std::path::Path;

use carry_core::internal::is_branch_name;
use carry_core::{Locator, Result, Session};
use serde::Deserialize;

use super::record::Record;
use crate::kit::jsonl::{Json, search_head, search_tail};

#[derive(Default)]
pub(super) struct Outline {
    id: Option<String>,
    cwd: Option<String>,
    branch: Option<String>,
    /// The model that answered last. Older versions do not say, and then it is the one that was chosen.
    model: Option<String>,
    chosen_model: Option<String>,
    first_prompt: Option<String>,
}

/// `workspace.yaml`. Its branch is left out, since that stays as it was at the start.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Workspace {
    cwd: Option<String>,
    name: Option<String>,
    summary: Option<String>,
    user_named: bool,
}

impl Outline {
    pub(super) fn note(&mut self, record: &Record) {
        let data = &*record.data;
        match record.r#type.word() {
            _ if record.is_subagents() => {}
            "session.start" | "session.resume" => {
                self.id = self.id.take().or_else(|| data.session_id.string());
                self.place(data.context.get("cwd"), data.context.get("branch"));
                self.chosen_model = data.selected_model.string().or(self.chosen_model.take());
            }
            "session.context_changed" => self.place(data.cwd, data.branch),
            "session.model_change" => self.chosen_model = data.new_model.string(),
            "assistant.message" if data.model.exists() && self.model.as_deref() != Some(data.model.word()) => {
                self.model = data.model.string();
            }
            "user.message" if self.first_prompt.is_none() => self.first_prompt = record.prompt().map(|said| said.text),
            _ => {}
        }
    }

    fn place(&mut self, cwd: Json, branch: Json) {
        self.cwd = self.cwd.take().or_else(|| cwd.string());
        self.branch = branch.string().filter(|branch| is_branch_name(branch)).or(self.branch.take());
    }

    pub(super) fn complete(self, path: &Path, session: &mut Session) {
        let workspace = super::beside(path, super::WORKSPACE).and_then(|file| std::fs::read_to_string(file.path).ok());
        let workspace: Workspace = workspace.and_then(|text| serde_saphyr::from_str(&text).ok()).unwrap_or_default();
        // Until it has a title, a session is called by the start of its first prompt.
        let repeats_prompt = |name: &String| {
            let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).take(200).collect::<String>();
            self.first_prompt.as_deref().is_some_and(|prompt| letters(prompt).starts_with(&letters(name)))
        };
        session.title =
            workspace.name.or(workspace.summary).filter(|name| workspace.user_named || !repeats_prompt(name));
        session.id = self.id.unwrap_or_else(|| super::name_of(path));
        session.cwd = self.cwd.or(workspace.cwd).map(Into::into);
        session.branch = self.branch;
        session.model = self.model.or(self.chosen_model);
        session.first_prompt = self.first_prompt;
    }
}

/// Describes a session from the two ends of its file.
pub(super) fn describe(locator: &Locator) -> Result<Option<Session>> {
    let mut session = Session::new(super::super::ID, "", locator.clone());
    let mut outline = Outline::default();
    search_head(&locator.path, |line| {
        let record = Record::parse(line)?;
        outline.note(&record);
        session.created = record.message_time().unwrap_or(session.created);
        Ok(outline.first_prompt.is_some())
    })?;
    if outline.first_prompt.is_none() {
        return Ok(None);
    }
    // The client notes a switch of branch just before a prompt, so the tail must reach back to one.
    let mut updated = None;
    search_tail(&locator.path, locator.bytes, |line| {
        let record = Record::parse(line)?;
        outline.note(&record);
        updated = updated.max(record.message_time());
        Ok(record.r#type.word() == "user.message" && !record.is_subagents())
    })?;
    session.updated = updated.unwrap_or(session.updated);
    outline.complete(&locator.path, &mut session);
    Ok(Some(session))
}
