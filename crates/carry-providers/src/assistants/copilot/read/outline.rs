//! What the events and `workspace.yaml` say about their session.

use carry_core::internal::is_branch_name;
use carry_core::{Locator, Result, Stop, Timestamp};
use serde::Deserialize;

use super::record::Record;
use crate::kit::jsonl::Json;
use crate::kit::limits::limit_in;
use crate::kit::outline::{Format, MoveSearch, Outline, keep_latest};

#[derive(Default)]
pub(super) struct Copilot {
    /// The model that the user chose. Older versions do not record which one answered.
    chosen_model: Option<String>,
}

/// The content of `workspace.yaml`. Its branch is left out, since that stays as it was at the start.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Workspace {
    cwd: Option<String>,
    name: Option<String>,
    summary: Option<String>,
    user_named: bool,
}

impl Format for Copilot {
    type Record<'a> = Record<'a>;

    fn parse(line: &str) -> serde_json::Result<Record<'_>> {
        Record::parse(line)
    }

    fn time(record: &Record) -> Option<Timestamp> {
        record.message_time()
    }

    fn note(&mut self, record: &Record, outline: &mut Outline) {
        let data = &*record.data;
        let met_limit =
            |stop| (stop == Stop::RateLimit).then(|| limit_in(&data.message.text(), record.timestamp.time()));
        match record.r#type.word() {
            _ if record.is_from_subagent() => {}
            "session.error" => outline.limit = met_limit(data.failure()),
            "abort" => outline.limit = met_limit(data.abort_reason()).or(outline.limit),
            "session.start" | "session.resume" => {
                outline.id = outline.id.take().or_else(|| data.session_id.string());
                note_context(data.context.get("cwd"), data.context.get("branch"), outline);
                keep_latest(&mut self.chosen_model, data.selected_model);
            }
            "session.context_changed" => note_context(data.cwd, data.branch, outline),
            "session.model_change" => self.chosen_model = data.new_model.string(),
            "assistant.turn_start" => outline.limit = None,
            "assistant.message" => {
                outline.limit = None;
                keep_latest(&mut outline.model, data.model);
            }
            "user.message" => {
                outline.limit = None;
                outline.first_prompt = outline.first_prompt.take().or_else(|| Some(record.prompt()?.text));
            }
            _ => {}
        }
    }

    fn is_listed(&self, outline: &Outline) -> bool {
        outline.first_prompt.is_some()
    }

    /// The client notes a switch of branch just before a prompt, so the tail must reach back to one.
    fn completes_tail(record: &Record) -> bool {
        record.r#type.word() == "user.message" && !record.is_from_subagent()
    }

    /// A move is recorded once, and nothing at the end of the file shows that there was one.
    fn move_search(&self, _: &Outline, _: &Locator) -> Result<MoveSearch> {
        Ok(MoveSearch::LinesWith(&[r#""session.context_changed""#, r#""session.resume""#]))
    }

    fn finish(self, outline: &mut Outline, locator: &Locator) {
        let file = super::beside(&locator.path, super::WORKSPACE);
        let text = file.and_then(|file| std::fs::read_to_string(file.path).ok());
        let workspace: Workspace = text.and_then(|text| serde_saphyr::from_str(&text).ok()).unwrap_or_default();
        // Until it has a title, a session is called by the start of its first prompt.
        let repeats_prompt = |name: &String| {
            let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).take(200).collect::<String>();
            outline.first_prompt.as_deref().is_some_and(|prompt| letters(prompt).starts_with(&letters(name)))
        };
        outline.title =
            workspace.name.or(workspace.summary).filter(|name| workspace.user_named || !repeats_prompt(name));
        outline.id.get_or_insert_with(|| super::name_of(&locator.path));
        outline.began_in(&workspace.cwd.unwrap_or_default());
        outline.model = outline.model.take().or(self.chosen_model);
    }
}

fn note_context(cwd: Json, branch: Json, outline: &mut Outline) {
    outline.works_in(&cwd.text());
    if is_branch_name(branch.word()) {
        keep_latest(&mut outline.branch, branch);
    }
}
