//! What names and describes a thread, gathered from whichever records are read.

use std::path::{Path, PathBuf};

use carry_core::{EventKind, Locator, Result, Session};

use super::history::Store;
use super::record::{Payload, Record};
use super::store;
use super::words;
use crate::kit::jsonl::{Json, Lines, search_head, search_tail};
use crate::kit::reading::element;

/// A packed file has to be unpacked whole to reach its tail. Above this size its modification time has to do.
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

/// Takes in what a record says about its thread. The first header names it; others are copies from a parent, or repeats
/// with a newer branch.
pub(super) fn note(session: &mut Session, record: &Record) {
    let payload = &record.payload;
    if record.is_header() && (session.id.is_empty() || session.id == payload.id.word()) {
        session.id = payload.id.word().to_owned();
        session.branch = payload.git.get("branch").string().or(session.branch.take());
        session.headless |= is_scripted(payload);
    }
    match record.r#type.word() {
        "session_meta" | "turn_context" => {
            session.cwd = session.cwd.take().or_else(|| payload.cwd.string().map(PathBuf::from));
            session.model = payload.model.string().or(session.model.take());
        }
        // The first versions name the folder only to the model.
        "response_item" if session.cwd.is_none() && payload.role.word() == "user" => {
            let text = payload.content.content();
            let context = element(&text, "environment_context").unwrap_or_default();
            let in_prose = context.lines().find_map(|line| line.strip_prefix("Current working directory: "));
            session.cwd = element(context, "cwd").or(in_prose).map(PathBuf::from);
        }
        _ => {}
    }
}

pub(super) fn name_if_unnamed(session: &mut Session) {
    if session.id.is_empty() {
        session.id = store::id_in_name(&session.locator.path).to_owned();
    }
}

/// The first thing that was asked in a file.
#[derive(Default)]
struct Opening {
    /// From the model's copy, which has to do if no event follows.
    copy: Option<EventKind>,
    asked: Option<EventKind>,
}

impl Opening {
    /// True once the search is over.
    fn note(&mut self, record: &Record) -> bool {
        let payload = record.event().unwrap_or(&record.payload);
        match (payload.r#type.word(), payload.role.word()) {
            ("user_message" | "UserMessage", _) => self.asked = words::in_event(payload).into_iter().next(),
            ("thread_goal_updated", _) => self.asked = words::goal(payload),
            ("entered_review_mode" | "EnteredReviewMode", _) => self.asked = Some(words::review(payload)),
            ("message", "user") => self.copy = words::in_copy(payload).into_iter().next().or(self.copy.take()),
            ("message", "assistant") | ("function_call" | "custom_tool_call", _) => self.asked = self.copy.take(),
            _ => {}
        }
        self.asked.is_some()
    }
}

/// Describes a thread from the two ends of its file.
pub(super) fn describe(locator: &Locator, store: &Store) -> Result<Option<Session>> {
    let mut session = Session::new(super::super::ID, "", locator.clone());
    let (mut opening, mut base, mut is_subagent, mut created) = (Opening::default(), String::new(), false, None);
    search_head(&locator.path, |line| {
        let record = Record::parse(line)?;
        if record.is_header() && session.id.is_empty() {
            base = record.payload.history_base.raw().to_owned();
            is_subagent = is_another_threads(&record.payload);
        }
        created = created.or(record.timestamp.time());
        note(&mut session, &record);
        Ok(is_subagent || opening.note(&record))
    })?;
    if is_subagent {
        return Ok(None);
    }
    let mut inherited = Opening::default();
    for part in store.bases(Json::of(&base)).0 {
        let each = |line: &str| Record::parse(line).map(|record| part.ends_before(&record) || inherited.note(&record));
        if Lines::open(&part.path).and_then(|lines| lines.until(each)).is_ok() && inherited.asked.is_some() {
            break;
        }
    }
    match inherited.asked.or(opening.asked).or(opening.copy) {
        Some(EventKind::Prompt(prompt)) => session.first_prompt = Some(prompt.text),
        Some(EventKind::Plan(plan)) => session.title = crate::kit::reading::heading(&plan),
        _ => return Ok(None),
    }
    session.created = created.unwrap_or(session.created);
    if !is_packed(&locator.path) || locator.bytes <= PACKED_BYTES {
        read_tail(locator, &mut session)?;
    }
    name_if_unnamed(&mut session);
    if locator.revision != 0 {
        session.title = store.name_of(&session.id).or(session.title);
    }
    Ok(Some(session))
}

pub(super) fn is_packed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "zst")
}

fn read_tail(locator: &Locator, session: &mut Session) -> Result<()> {
    let mut updated = None;
    search_tail(&locator.path, locator.bytes, |line| {
        let record = Record::parse(line)?;
        note(session, &record);
        updated = updated.max(record.timestamp.time());
        Ok(updated.is_some())
    })?;
    session.updated = updated.unwrap_or(session.updated);
    Ok(())
}
