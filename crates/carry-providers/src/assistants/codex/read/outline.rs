//! What the records say about their thread.

use std::path::Path;

use carry_core::{EventKind, Locator, Result, Session, Timestamp};

use super::history::{Part, Store};
use super::imports::{self, Import};
use super::limits::Meters;
use super::record::{Payload, Record};
use super::{messages, store, voice};
use crate::kit::jsonl::{Json, Lines, search_last};
use crate::kit::outline::{Format, MoveSearch, Outline, Outliner, keep_latest};
use crate::kit::tags::element;
use crate::kit::text::heading;

/// Each turn opens with a record of this type, which names the folder that the turn runs in.
const TURN_CONTEXT: &str = r#""turn_context""#;
/// A compressed file has to be unpacked whole to reach its end. Above this size, its modification time is used instead.
const PACKED_BYTES: u64 = 256 << 10;

/// Whether the thread with this header is a script's or another thread's.
pub(crate) fn is_unattended(header: &str) -> serde_json::Result<bool> {
    Record::parse(header).map(|record| is_scripted(&record.payload) || is_another_threads(&record.payload))
}

fn is_scripted(header: &Payload) -> bool {
    header.source.word() == "exec" || header.originator.word() == "codex_exec"
}

fn is_another_threads(header: &Payload) -> bool {
    header.source.first_of(&["subagent", "internal"]).exists()
}

#[derive(Default)]
pub(super) struct Codex {
    /// Whether the records come from an earlier file of the history. The folders in those are not this thread's moves.
    pub(super) is_inherited: bool,
    is_subagent: bool,
    /// The header's pointer to the earlier part of the history, as JSON.
    base: String,
    opening: Opening,
    meters: Meters,
    pub(super) import: Import,
}

impl Format for Codex {
    type Record<'a> = Record<'a>;

    fn parse(line: &str) -> serde_json::Result<Record<'_>> {
        Record::parse(line)
    }

    fn time(record: &Record) -> Option<Timestamp> {
        record.timestamp.time()
    }

    /// The first header names the thread. Later ones are copies from a parent, or repeats with a newer branch.
    fn note(&mut self, record: &Record, outline: &mut Outline) {
        let payload = &record.payload;
        self.import.note(record);
        self.meters.follow(record, &mut outline.limit);
        if record.is_header() && outline.id.as_deref().is_none_or(|id| id == payload.id.word()) {
            if outline.id.is_none() {
                self.base = payload.history_base.raw().to_owned();
                self.is_subagent = is_another_threads(payload);
            }
            keep_latest(&mut outline.id, payload.id);
            keep_latest(&mut outline.branch, payload.git.get("branch"));
            outline.headless |= is_scripted(payload);
        }
        match record.r#type.word() {
            "turn_context" if !self.is_inherited => {
                outline.works_in(&payload.cwd.text());
                keep_latest(&mut outline.model, payload.model);
            }
            "session_meta" | "turn_context" => {
                outline.began_in(&payload.cwd.text());
                keep_latest(&mut outline.model, payload.model);
            }
            // The first versions name the folder only in a message to the model.
            "response_item" if outline.folder().is_none() && payload.role.word() == "user" => {
                let text = payload.content.content();
                let context = element(&text, "environment_context").unwrap_or_default();
                let in_prose = context.lines().find_map(|line| line.strip_prefix("Current working directory: "));
                outline.began_in(element(context, "cwd").or(in_prose).unwrap_or_default());
            }
            _ => {}
        }
    }

    fn note_opening(&mut self, record: &Record, _: &mut Outline) -> bool {
        self.is_subagent || self.opening.note(record)
    }

    fn move_search(&self, outline: &Outline, locator: &Locator) -> Result<MoveSearch> {
        let folder_of_turn = |line: &str| {
            let record = Record::parse(line)?;
            Ok(record.payload.cwd.string().filter(|_| record.r#type.word() == "turn_context"))
        };
        let last = search_last(&locator.path, TURN_CONTEXT, folder_of_turn)?.flatten();
        // A compressed file cannot be searched backwards, but only a small one comes this far.
        let has_moved = is_packed(&locator.path)
            || outline.has_moved()
            || last.is_some_and(|last| outline.folder() != Some(Path::new(&last)));
        Ok(if has_moved { MoveSearch::LinesWith(&[TURN_CONTEXT]) } else { MoveSearch::Nothing })
    }

    fn finish(self, outline: &mut Outline, locator: &Locator) {
        outline.id.get_or_insert_with(|| store::id_in_name(&locator.path).to_owned());
    }
}

/// The first thing that was asked in a file.
#[derive(Default)]
struct Opening {
    /// The request as the model's copy has it. It is used only if no event follows.
    copy: Option<EventKind>,
    asked: Option<EventKind>,
}

impl Opening {
    /// True once the search is over.
    fn note(&mut self, record: &Record) -> bool {
        let payload = record.event().unwrap_or(&record.payload);
        match (payload.r#type.word(), payload.role.word()) {
            ("user_message" | "UserMessage", _) => self.asked = messages::in_event(payload).into_iter().next(),
            _ if record.r#type.word() == "realtime_item" => self.asked = voice::request(payload),
            ("thread_goal_updated", _) => self.asked = messages::goal(payload),
            ("entered_review_mode" | "EnteredReviewMode", _) => self.asked = Some(messages::review(payload)),
            ("message", "user") => self.copy = messages::in_copy(payload).into_iter().next().or(self.copy.take()),
            ("message", "assistant") | ("function_call" | "custom_tool_call", _) => self.asked = self.copy.take(),
            _ => {}
        }
        self.asked.is_some()
    }
}

/// Describes a thread from the two ends of its file.
pub(super) fn describe(locator: &Locator, store: &Store) -> Result<Option<Session>> {
    let mut outliner = Outliner::<Codex>::default();
    outliner.read_head(&locator.path)?;
    if outliner.format.is_subagent {
        return Ok(None);
    }
    let mut inherited = Opening::default();
    let (mut parts, _) = store.bases(Json::of(&outliner.format.base));
    let mut import = Import::default();
    for part in &parts {
        let each = |line: &str| {
            let record = Record::parse(line)?;
            import.note(&record);
            Ok(part.ends_before(&record) || inherited.note(&record))
        };
        if Lines::open(&part.path).and_then(|lines| lines.until(each)).is_ok() && inherited.asked.is_some() {
            break;
        }
    }
    let opening = std::mem::take(&mut outliner.format.opening);
    let mut asked = inherited.asked.or(opening.asked).or(opening.copy);
    let may_be_imported = !outliner.format.import.has_run;
    if asked.is_some() && (!is_packed(&locator.path) || locator.bytes <= PACKED_BYTES) {
        outliner.read_tail(locator)?;
    }
    let original = may_be_imported.then(|| store.original()).flatten();
    let is_imported = original.is_some() || import.has_copies || outliner.format.import.has_copies;
    if is_imported && !imports::is_gone(original.as_ref()) {
        parts.push(Part::whole(&locator.path));
        (asked, outliner.outline.created) = opening_after_copies(&parts);
    }
    match asked {
        Some(EventKind::Prompt(prompt)) => outliner.outline.first_prompt = Some(prompt.text),
        Some(EventKind::Plan(plan)) => outliner.outline.title = heading(&plan),
        _ => return Ok(None),
    }
    let mut session = outliner.finish(locator).into_session(super::super::ID, locator);
    if locator.revision != 0 {
        session.title = store.name_of(&session.id).or(session.title);
    }
    Ok(Some(session))
}

/// The first thing that was asked in an imported thread itself, and when.
fn opening_after_copies(parts: &[Part]) -> (Option<EventKind>, Option<Timestamp>) {
    let (mut import, mut opening, mut time) = (Import::default(), Opening::default(), None);
    for part in parts {
        let each = |line: &str| {
            let record = Record::parse(line)?;
            if part.ends_before(&record) {
                return Ok(true);
            }
            import.note(&record);
            if import.is_copied {
                opening = Opening::default();
            } else if opening.asked.is_none() {
                opening.note(&record);
                time = record.timestamp.time();
            }
            Ok(import.has_run && opening.asked.is_some())
        };
        // The reader counts a part that cannot be read as damaged.
        Lines::open(&part.path).and_then(|lines| lines.until(each)).ok();
    }
    (opening.asked.or(opening.copy), time)
}

fn is_packed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "zst")
}
