//! What names and describes a session, gathered from whichever records are read.

use std::path::Path;

use carry_core::internal::is_branch_name;
use carry_core::{Locator, Result, Session};

use super::record::Record;
use super::words::Said;
use crate::kit::jsonl::{Json, search_head, search_tail};

#[derive(Default)]
pub(super) struct Outline {
    id: String,
    cwd: Option<String>,
    branch: String,
    model: String,
    headless: bool,
    custom_title: Option<String>,
    made_up_title: Option<String>,
}

impl Outline {
    pub(super) fn note(&mut self, record: &Record) {
        match record.r#type.word() {
            "custom-title" => self.custom_title = record.custom_title.string(),
            "ai-title" => self.made_up_title = record.ai_title.string(),
            "user" | "assistant" if !record.is_sidechain.is_true() => {
                // A session that went on from another starts with that one's records.
                replace(&mut self.id, record.session_id.word());
                replace(&mut self.branch, &record.git_branch.text());
                replace(&mut self.model, record.model().unwrap_or_default());
                self.headless = record.entrypoint.word() == "sdk-cli";
            }
            _ => {}
        }
        if self.cwd.is_none() {
            self.cwd = record.cwd.string();
        }
    }

    /// A session that opens with a plan is called after the plan until it gets a title.
    pub(super) fn note_plan(&mut self, plan: &str) {
        self.made_up_title = self.made_up_title.take().or_else(|| crate::kit::reading::heading(plan));
    }

    pub(super) fn complete(self, session: &mut Session) {
        let path = &session.locator.path;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        // The client finds a session by its file's name, so that is the id unless someone renamed the file.
        session.id =
            if crate::kit::reading::is_uuid(&name) || self.id.is_empty() { name.into_owned() } else { self.id };
        session.title = saved_title(&super::folder_of(path)).or(self.custom_title).or(self.made_up_title);
        session.cwd = self.cwd.map(Into::into);
        session.branch = Some(self.branch).filter(|branch| is_branch_name(branch));
        session.model = Some(self.model).filter(|model| !model.is_empty());
        session.headless = self.headless;
    }
}

fn replace(known: &mut String, newer: &str) {
    if !newer.is_empty() && known != newer {
        newer.clone_into(known);
    }
}

fn saved_title(folder: &Path) -> Option<String> {
    Json::of(&std::fs::read_to_string(folder.join("custom-title.json")).ok()?).get("customTitle").string()
}

/// Describes a session from the two ends of its file.
pub(super) fn describe(locator: &Locator) -> Result<Option<Session>> {
    let mut session = Session::new(super::super::ID, "", locator.clone());
    let mut outline = Outline::default();
    let (mut created, mut spoken) = (None, false);
    search_head(&locator.path, |line| {
        let record = Record::parse(line)?;
        outline.note(&record);
        created = created.or_else(|| record.message_time());
        match record.r#type.word() {
            _ if record.is_sidechain.is_true() => {}
            "user" => match Said::in_record(&record) {
                Said::Words(_, text) => session.first_prompt = Some(text),
                Said::Plan { plan, .. } => {
                    outline.note_plan(&plan);
                    spoken = true;
                    return Ok(true);
                }
                _ => {}
            },
            "assistant" => spoken |= record.model().is_some(),
            _ => {}
        }
        Ok(session.first_prompt.is_some())
    })?;
    if !spoken && session.first_prompt.is_none() {
        return Ok(None);
    }
    let mut updated = None;
    search_tail(&locator.path, locator.bytes, |line| {
        let record = Record::parse(line)?;
        outline.note(&record);
        updated = updated.max(record.message_time());
        Ok(record.r#type.word() == "assistant" && record.model().is_some())
    })?;
    session.created = created.unwrap_or(session.created);
    session.updated = updated.unwrap_or(session.updated);
    outline.complete(&mut session);
    Ok(Some(session))
}
