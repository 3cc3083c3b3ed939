//! What the records say about their session.

use std::path::Path;

use carry_core::{Limit, Locator, Result, Stop, Timestamp};

use super::errors::{failed_try, limit_of, limit_of_try};
use super::folders::Folders;
use super::messages::UserMessage;
use super::record::Record;
use crate::kit::jsonl::Json;
use crate::kit::outline::{Format, MoveSearch, Outline, keep_latest};
use crate::kit::text::{heading, is_uuid};

#[derive(Default)]
pub(super) struct Claude {
    folders: Folders,
    /// The title that the client made up. One that the user gave counts for more.
    made_up_title: Option<String>,
    opens_with_plan: bool,
    pub(super) last_message: Option<Timestamp>,
}

impl Claude {
    /// A session that opens with a plan is called after the plan until it gets a title.
    pub(super) fn note_opening_plan(&mut self, plan: &str) {
        self.opens_with_plan = true;
        self.made_up_title = self.made_up_title.take().or_else(|| heading(plan));
    }
}

impl Format for Claude {
    type Record<'a> = Record<'a>;

    fn parse(line: &str) -> serde_json::Result<Record<'_>> {
        Record::parse(line)
    }

    fn time(record: &Record) -> Option<Timestamp> {
        record.message_time()
    }

    fn note(&mut self, record: &Record, outline: &mut Outline) {
        self.folders.note(record, outline);
        match record.r#type.word() {
            "custom-title" => outline.title = record.custom_title.string(),
            "ai-title" => self.made_up_title = record.ai_title.string(),
            "user" | "assistant" if !record.is_sidechain.is_true() => {
                // A session that continues another starts with that one's records, so the last id counts.
                keep_latest(&mut outline.id, record.session_id);
                keep_latest(&mut outline.branch, record.git_branch);
                if record.model().is_some() {
                    keep_latest(&mut outline.model, record.message.model);
                }
                outline.headless = record.entrypoint.word() == "sdk-cli";
                // A command such as `/usage` is written in the user's role too, and the limit outlasts it.
                if outline.limit.is_none_or(|limit| record.r#type.word() == "assistant" || ends(limit, record)) {
                    outline.limit = limit_of(record);
                }
                self.last_message = self.last_message.max(record.timestamp.time());
            }
            "system" => {
                if let Some(stop) = failed_try(record, self.last_message) {
                    outline.limit = (stop == Stop::RateLimit).then(|| limit_of_try(record));
                }
            }
            _ => {}
        }
    }

    fn note_opening(&mut self, record: &Record, outline: &mut Outline) -> bool {
        if record.r#type.word() == "user" && !record.is_sidechain.is_true() {
            match UserMessage::in_record(record) {
                UserMessage::Prompt(_, text) => outline.first_prompt = Some(text),
                UserMessage::Plan { plan, .. } => self.note_opening_plan(&plan),
                _ => {}
            }
        }
        outline.first_prompt.is_some() || self.opens_with_plan
    }

    fn is_listed(&self, outline: &Outline) -> bool {
        outline.first_prompt.is_some() || outline.model.is_some() || self.opens_with_plan
    }

    fn completes_tail(record: &Record) -> bool {
        record.r#type.word() == "assistant" && record.model().is_some()
    }

    fn move_search(&self, outline: &Outline, locator: &Locator) -> Result<MoveSearch> {
        self.folders.search(outline, &locator.path)
    }

    fn finish(self, outline: &mut Outline, locator: &Locator) {
        // The client finds a session by its file's name, so that is the id unless someone renamed the file.
        let name = locator.path.file_stem().unwrap_or_default().to_string_lossy();
        if is_uuid(&name) || outline.id.is_none() {
            outline.id = Some(name.into_owned());
        }
        outline.title = saved_title(&super::folder_of(&locator.path)).or(outline.title.take()).or(self.made_up_title);
    }
}

/// Whether a `user` record means that the session no longer stands at `limit`.
fn ends(limit: Limit, record: &Record) -> bool {
    match UserMessage::in_record(record) {
        UserMessage::Prompt(..) | UserMessage::Plan { .. } => true,
        UserMessage::Interrupt => limit.retried_until.is_some(),
        _ => false,
    }
}

fn saved_title(folder: &Path) -> Option<String> {
    Json::of(&std::fs::read_to_string(folder.join("custom-title.json")).ok()?).get("customTitle").string()
}
