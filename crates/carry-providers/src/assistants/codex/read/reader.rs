//! Turns the records of a thread into events.

use std::ops::Range;
use std::path::Path;

use carry_core::{Actor, EventId, EventKind, Result, Timestamp, Todo, Transcript, Usage};

use super::calls::{Calls, Effect};
use super::dialogue::Dialogue;
use super::history::{self, Store};
use super::imports;
use super::outline::Codex;
use super::record::{Payload, Record};
use super::subagents::Subagents;
use crate::kit::jsonl::{Json, Lines, Sink};
use crate::kit::outline::Outliner;

/// Types of records and of response items that hold nothing for a handoff, or only copies of what others hold.
const BOOKKEEPING: &[&str] = &[
    "additional_tools",
    "compaction",
    "compaction_summary",
    "configuration_update",
    "context_compaction",
    "dynamic_tools_updated",
    "ghost_snapshot",
    "id_allocation",
    "image_generation_call",
    "inter_agent_communication",
    "inter_agent_communication_metadata",
    "retained_context",
    "security_risk_score",
    "token_usage_record",
    "tool_search_call",
    "tool_search_output",
    "turn_context",
    "world_state",
];

pub(super) fn read(path: &Path, store: Store, transcript: &mut Transcript) -> Result<()> {
    let mut outliner = Outliner::<Codex>::default();
    let base = history::header(path, |header| {
        outliner.note(header, transcript);
        // A subagent that names this thread as one that it started must not have it read a second time.
        transcript.session_mut().id = header.payload.id.word().to_owned();
        header.payload.history_base.raw().to_owned()
    })?;
    let (bases, complete) = store.bases(Json::of(&base.unwrap_or_default()));
    transcript.skip_damaged(u64::from(!complete));

    outliner.format.is_inherited = true;
    let mut reader = Reader::new(store, outliner, transcript);
    for part in bases {
        let each = |line: &str| {
            let record = Record::parse(line)?;
            let ended = part.ends_before(&record);
            if !ended && !record.is_header() {
                reader.record(&record);
            }
            Ok(ended)
        };
        match Lines::open(&part.path).and_then(|lines| lines.until(each)) {
            Ok(lost) => lost.report(reader.transcript),
            Err(_) => reader.transcript.skip_damaged(1),
        }
    }
    reader.outliner.format.is_inherited = false;
    let lost = Lines::open(path)?.feed(&mut reader)?;
    reader.finish();
    lost.report(transcript);
    Ok(())
}

struct Reader<'r> {
    transcript: &'r mut Transcript,
    store: Store,
    outliner: Outliner<Codex>,
    dialogue: Dialogue,
    calls: Calls,
    subagents: Subagents,
    /// Each state of the todo list, with the event that follows it.
    todos: Vec<(EventId, Vec<Todo>)>,
    /// The events that were imported from another assistant's session.
    imported: Range<EventId>,
}

impl Sink for Reader<'_> {
    type Record<'a> = Record<'a>;

    fn parse(line: &str) -> serde_json::Result<Record<'_>> {
        Record::parse(line)
    }

    fn accept(&mut self, record: &Record) {
        self.record(record);
    }
}

impl<'r> Reader<'r> {
    fn new(store: Store, outliner: Outliner<Codex>, transcript: &'r mut Transcript) -> Self {
        Self {
            imported: transcript.next_id()..transcript.next_id(),
            transcript,
            store,
            outliner,
            dialogue: Dialogue::default(),
            calls: Calls::new(Actor::Assistant),
            subagents: Subagents::new(),
            todos: Vec::new(),
        }
    }

    fn record(&mut self, record: &Record) {
        let time = record.timestamp.time();
        if let Some(time) = time {
            self.subagents.catch_up(time, &self.store, self.transcript);
        }
        self.transcript.set_time(time);
        self.outliner.note(record, self.transcript);
        let payload = &record.payload;
        match (record.r#type.word(), record.event()) {
            (_, Some(event)) => self.event(event),
            ("response_item", _) => self.item(payload),
            ("realtime_item", _) => self.dialogue.realtime(payload, self.transcript),
            ("compacted", _) => self.dialogue.compacted(&payload.message.text(), self.transcript),
            // A fork that was appended to its parent's file repeats the history that it keeps.
            ("session_meta", _) if Some(payload.forked_from_id.word()) == self.outliner.outline.id.as_deref() => {
                self.roll_back(usize::MAX)
            }
            ("session_meta", _) => {}
            (other, _) => self.pass_over(other),
        }
        if self.outliner.format.import.is_copied {
            self.imported.end = self.transcript.next_id();
        }
        for effect in std::mem::take(&mut self.calls.effects) {
            match effect {
                Effect::Todos(todos) => self.todos.push((self.transcript.next_id(), todos)),
                Effect::Spawned(id, spawn) => self.subagents.spawned(&id, spawn, &self.store, self.transcript),
            }
        }
    }

    /// Events are many and mostly for the screen, so one of an unknown type is not counted.
    fn event(&mut self, event: &Payload) {
        match event.r#type.word() {
            "token_count" => self.token_count(event),
            "thread_rolled_back" => self.roll_back(event.num_turns.number().unwrap_or(0)),
            _ => {
                self.dialogue.event(event, self.transcript);
                self.calls.event(event, self.transcript);
            }
        }
    }

    fn item(&mut self, item: &Payload) {
        if item.r#type.word() == "message" {
            self.calls.agent_message(item, self.transcript);
            return self.dialogue.message(item, self.transcript);
        }
        self.dialogue.settle(self.transcript);
        if item.r#type.word() == "reasoning" {
            let text = Some(item.summary.content())
                .filter(|summary| !summary.is_empty())
                .unwrap_or_else(|| item.content.content());
            if !text.is_empty() {
                self.transcript.push(EventKind::Reasoning(text.into_owned()));
            }
        } else if self.calls.item(item, self.transcript) {
            self.subagents.note_parents_call(item.call());
        } else if item.role.word() == "user" {
            self.transcript.set_aside(item.r#type.word());
        } else {
            self.pass_over(item.r#type.word());
        }
    }

    fn pass_over(&mut self, record_type: &str) {
        if !BOOKKEEPING.contains(&record_type) {
            self.transcript.skip_unknown(record_type);
        }
    }

    fn token_count(&mut self, event: &Payload) {
        if let Some(tokens) = event.info.last_token_usage.total_tokens.number() {
            self.transcript.set_usage(Usage::new(tokens, event.info.model_context_window.number()));
        }
        let meters = [&event.rate_limits.primary, &event.rate_limits.secondary];
        if let Some(used) = meters.iter().filter_map(|meter| meter.used_percent.number()).reduce(f64::max) {
            self.dialogue.limit_reached = used >= 100.0;
        }
    }

    fn roll_back(&mut self, turns: usize) {
        if let Some(start) = self.dialogue.roll_back(turns, self.transcript) {
            self.todos.truncate(self.todos.partition_point(|(event, _)| *event <= start));
        }
    }

    fn finish(mut self) {
        self.subagents.catch_up(Timestamp::from_millis(i64::MAX), &self.store, self.transcript);
        self.subagents.lost().report(self.transcript);
        self.dialogue.finish(self.transcript);
        if let Some(start) = self.dialogue.last_start() {
            self.calls.finish(start, self.transcript);
            // An import that nobody went on with is read only when the user names it, and then they want the copies.
            let has_own_turns = !self.imported.is_empty() && start >= self.imported.end;
            if has_own_turns && !imports::is_gone(self.store.original().as_ref()) {
                self.transcript.retract(self.imported.clone());
            }
        }
        self.transcript.set_todos(self.todos.pop().map(|(_, todos)| todos).unwrap_or_default());
        self.outliner.complete(self.transcript);
        let session = self.transcript.session_mut();
        session.title = self.store.name_of(&session.id).or(session.title.take());
    }
}
