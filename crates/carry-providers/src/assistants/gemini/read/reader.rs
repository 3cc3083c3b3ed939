//! Turns the records of a session into events.
//!
//! The file is a log of the model's context: the client erases what failed or was cancelled, and replaces old turns
//! with a summary and copies. The history of the work is wanted here, so only the user's own rewind takes anything
//! back, and copies are passed over.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use carry_core::{
    Actor, EventId, EventKind, Host, Locator, Outcome, PromptKind, Result, Stop, Timestamp, Transcript, Usage,
};

use super::outline::{Gemini, is_subagent_file};
use super::record::{API_ERROR, Record};
use super::{document, store};
use crate::assistants::genai::{Calls, Reported, UserMessage, summary};
use crate::kit::jsonl::{Json, Lines, Merge, Sink};
use crate::kit::text::api_failure;

/// What the client says in the model's role after a summary.
const ACKNOWLEDGEMENT: &str = "Got it. Thanks for the additional context!";
/// What else it says in that role.
const FILLERS: &[&str] = &[
    "Binary content received. Proceeding with analysis.",
    "Got it. Thanks for the context!",
    "[Continuing from previous AI thoughts...]",
    "[The previous response was interrupted before it completed.]",
];
/// What it says in the user's role to keep the model going.
const NUDGE: &str = "Please continue.";

pub(super) fn read(host: &Host, locator: &Locator, transcript: &mut Transcript) -> Result<()> {
    let mut reader = Reader::new(transcript);
    let id = document::session_id(&locator.path).unwrap_or_default();
    reader.subagents.add(store::subagent_files(&locator.path, &id).into_iter().map(|file| file.path));
    reader.calls.saved_outputs = store::saved_outputs(&locator.path, &id);
    for file in store::files(locator) {
        reader.side_file = locator.key.is_some() && is_subagent_file(&file);
        reader.outline.in_subagent = reader.side_file;
        let lost = if document::is_indented(&file) {
            document::until(&file, |record, _| {
                reader.accept(record);
                false
            })?
        } else {
            Lines::open(&file)?.feed(&mut reader)?
        };
        lost.report(reader.transcript);
    }
    reader.catch_up(Timestamp::from_millis(i64::MAX));
    let Reader { outline, calls, subagents, .. } = reader;
    subagents.lost().report(transcript);
    transcript.set_todos(calls.into_todos());
    outline.finish(host, locator).complete(transcript.session_mut());
    Ok(())
}

/// What has been taken from a message. The client writes one again each time that it adds to it.
#[derive(Clone, Copy, Default)]
struct Taken {
    /// The prompt that it is, or is a copy of.
    prompt: Option<EventId>,
    /// Its reply, with the hash of the text.
    reply: Option<(EventId, u64)>,
    thoughts: bool,
}

/// The last prompt.
struct Asked {
    event: EventId,
    /// The hashes of its words as typed and as sent.
    hashes: (u64, u64),
    /// Its text and message, while nothing has followed it. It may yet prove to be a summary or a copy.
    fresh: Option<(String, u64)>,
    /// An earlier prompt with the same words.
    twin: Option<EventId>,
}

/// The reader keeps ids and texts only as hashes, so that it stays small in a long session.
struct Reader<'r> {
    transcript: &'r mut Transcript,
    outline: Gemini,
    calls: Calls,
    subagents: Merge,
    /// Whether the file is a subagent's among the session's own.
    side_file: bool,
    hasher: RandomState,
    messages: HashMap<u64, Taken>,
    call_ids: HashSet<u64>,
    /// The last event with each text, for knowing a copy.
    texts: HashMap<u64, EventId>,
    asked: Option<Asked>,
    /// Whether the client is writing out its history anew.
    copying: bool,
    /// Whether a summary has come whose notice has not.
    summarized: bool,
    /// Whether a request to the model is under way.
    waiting: bool,
    /// The stop that nothing has followed yet.
    stop: Option<(EventId, Stop)>,
}

impl Sink for Reader<'_> {
    type Record<'a> = Record<'a>;

    fn parse(line: &str) -> serde_json::Result<Record<'_>> {
        Record::parse(line)
    }

    fn accept(&mut self, record: &Record) {
        if record.r#type.exists() {
            return self.message(record);
        }
        self.outline.note(record);
        if record.rewind_to.exists() {
            self.rewind(record.rewind_to.word());
        } else if !(record.is_header() || record.set.is_some() || record.patch.exists()) {
            self.transcript.skip_unknown("");
        }
        let is_rewritten = record.set.is_some();
        for message in record.listed() {
            self.copying |= is_rewritten;
            if !(is_rewritten && self.messages.contains_key(&self.hasher.hash_one(message.id.word()))) {
                self.message(&message);
            }
        }
        self.copying = false;
    }
}

impl<'r> Reader<'r> {
    fn new(transcript: &'r mut Transcript) -> Self {
        Self {
            transcript,
            outline: Gemini::default(),
            calls: Calls::default(),
            subagents: Merge::new(|line| Record::parse(line).map(|record| record.message_time())),
            side_file: false,
            hasher: RandomState::new(),
            messages: HashMap::new(),
            call_ids: HashSet::new(),
            texts: HashMap::new(),
            asked: None,
            copying: false,
            summarized: false,
            waiting: false,
            stop: None,
        }
    }

    fn message(&mut self, record: &Record) {
        self.outline.note(record);
        let time = record.message_time();
        if let Some(time) = time {
            self.catch_up(time);
        }
        self.transcript.set_time(time);
        if self.side_file {
            return self.tools(record, Actor::Subagent);
        }
        let id = self.hasher.hash_one(record.id.word());
        let earlier = self.messages.get(&id).copied().filter(|_| record.id.exists());
        let mut taken = earlier.unwrap_or_default();
        match record.r#type.word() {
            "gemini" => self.answer(record, &mut taken),
            "user" | "info" | "warning" | "error" if earlier.is_some() => {}
            "user" => taken.prompt = self.user(record, id),
            kind @ ("info" | "warning" | "error") => self.notice(kind, record.content.spoken().trim()),
            other => self.transcript.skip_unknown(other),
        }
        self.messages.insert(id, taken);
    }

    /// Takes in what subagents did before `time`. Only their calls count: their words are not to or from the user.
    fn catch_up(&mut self, time: Timestamp) {
        while let Some((_, line)) = self.subagents.next_before(time) {
            let record = Record::parse(&line).unwrap_or_default();
            self.transcript.set_time(record.message_time());
            self.tools(&record, Actor::Subagent);
        }
    }

    fn user(&mut self, record: &Record, id: u64) -> Option<EventId> {
        self.tools(record, Actor::Assistant);
        if let Some(kind) = record.content.unknown_kind().filter(|_| !self.copying) {
            self.transcript.set_aside(kind);
        }
        match record.user_message() {
            UserMessage::Prompt(kind, text) => return self.words(kind, text, record, id),
            UserMessage::Shell { command, output } => {
                let hash = self.hasher.hash_one((&command, &output));
                if self.texts.insert(hash, self.transcript.next_id()).is_none() || !self.copying {
                    Calls::add_user_command(&command, &output, self.transcript);
                }
            }
            UserMessage::Nothing => {}
        }
        None
    }

    fn words(&mut self, kind: PromptKind, text: String, record: &Record, id: u64) -> Option<EventId> {
        let sent = if record.has_display() { UserMessage::as_sent(&record.content).into_text() } else { None };
        let sent = sent.as_ref().unwrap_or(&text);
        let hashes = (self.hasher.hash_one(&text), self.hasher.hash_one(sent));
        let twin = self.texts.get(&hashes.1).copied();
        // When the client or a hook tells the model to go on, the record displays the user's last prompt again, while
        // its content is their own text.
        let is_sent_on = kind == PromptKind::Typed
            && hashes.0 != hashes.1
            && self.asked.as_ref().is_some_and(|last| last.hashes.0 == hashes.0 && last.hashes.1 != hashes.1);
        if is_sent_on || sent == NUDGE && self.asked.is_some() && self.stop.is_none() {
            self.texts.insert(hashes.1, self.asked.as_ref()?.event);
            return None;
        }
        if self.copying && twin.is_some() {
            return twin;
        }
        let starts_turn = kind != PromptKind::MidTurn;
        let event = self.transcript.prompt(kind, text.clone());
        self.texts.insert(hashes.1, event);
        if starts_turn {
            self.asked = Some(Asked { event, hashes, fresh: Some((text, id)), twin });
        }
        self.waiting = true;
        self.stop = None;
        Some(event)
    }

    fn answer(&mut self, record: &Record, taken: &mut Taken) {
        let text = record.content.spoken();
        let text = text.trim();
        let hash = self.hasher.hash_one(("gemini", text.trim()));
        let fresh = self.asked.as_mut().and_then(|asked| Some((asked.fresh.take()?, asked.event, asked.twin)));
        // The client leaves the model's name off the messages that it writes itself.
        if !record.model.exists() {
            if FILLERS.contains(&text) {
                return;
            }
            let has_old_call = record.content.calls().any(|call| self.call_ids.contains(&self.call_hash(call.id, 0)));
            let is_copy = has_old_call || taken.reply.is_none() && self.texts.contains_key(&hash);
            if text == ACKNOWLEDGEMENT || is_copy && !record.thoughts.exists() {
                if let Some(((words, id), event, twin)) = fresh.filter(|(.., twin)| !is_copy || twin.is_some()) {
                    self.transcript.retract_one(event);
                    self.messages.entry(id).or_default().prompt = twin;
                    if !is_copy {
                        self.transcript.push(EventKind::Compaction(summary(&words)));
                        self.summarized = true;
                    }
                }
                self.copying = true;
                self.waiting = false;
                return;
            }
        } else {
            self.copying = false;
        }
        if !taken.thoughts {
            let thoughts = record.thoughts.items().into_iter().map(thought).chain([record.content.reasoning()]);
            let thoughts = thoughts.filter(|thought| !thought.is_empty()).collect::<Vec<_>>().join("\n");
            taken.thoughts = !thoughts.is_empty();
            if taken.thoughts {
                self.transcript.push(EventKind::Reasoning(thoughts));
            }
        }
        if !text.is_empty() && taken.reply.is_none_or(|(_, known)| known != hash) {
            if let Some((shorter, _)) = taken.reply {
                self.transcript.retract_one(shorter);
            }
            let event = self.transcript.reply(text);
            self.texts.insert(hash, event);
            taken.reply = Some((event, hash));
            self.waiting = false;
            self.stop = None;
        }
        if let Some(tokens) = record.tokens.get("input").number() {
            self.transcript.set_usage(Usage::new(tokens, None));
        }
        self.tools(record, Actor::Assistant);
    }

    /// Identifies a call. One that has no id is identified by its message's id and its place in that message.
    fn call_hash(&self, id: Json, place: usize) -> u64 {
        self.hasher.hash_one((id.word(), place))
    }

    /// Calls are in `toolCalls` with their results. A history that was brought in has them only in its content.
    fn tools(&mut self, record: &Record, actor: Actor) {
        let recorded = record.tool_calls.items.iter().map(|call| {
            let response = call.result.results().next().map(|result| result.response.0).unwrap_or_default();
            let status = call.status.word();
            let has_ended = matches!(status, "success" | "error" | "cancelled");
            (
                call.id,
                call.name,
                call.args,
                has_ended.then_some(Reported { status, response, display: call.result_display }),
            )
        });
        let called =
            record.content.calls().filter(|call| call.id.exists()).map(|call| (call.id, call.name, call.args, None));
        let answered = record.content.results().filter(|result| result.id.exists()).map(|result| {
            (
                result.id,
                Json::default(),
                Json::default(),
                Some(Reported { response: result.response.0, ..Reported::default() }),
            )
        });
        for (place, (id, name, args, reported)) in recorded.chain(called).chain(answered).enumerate() {
            let hash = if id.exists() { self.call_hash(id, 0) } else { self.call_hash(record.id, place + 1) };
            let key = hash.to_string();
            if name.exists() && self.call_ids.insert(hash) {
                self.calls.start(&key, name.word(), args, actor, self.transcript);
            }
            let outcome = reported.and_then(|reported| self.calls.finish(&key, reported, self.transcript));
            if let (Some(outcome), Actor::Assistant) = (outcome, actor) {
                self.waiting = !matches!(outcome, Outcome::Interrupted | Outcome::Rejected);
                // The notice of a cancellation may come before the call that it cancelled.
                if let Some((early, stop)) = self.stop.take().filter(|_| !self.waiting) {
                    self.transcript.retract_one(early);
                    self.stop(stop);
                }
            }
        }
    }

    fn notice(&mut self, kind: &str, text: &str) {
        self.copying = false;
        match kind {
            "error" if text.starts_with(API_ERROR) => {
                self.waiting = false;
                let message = text.trim_start_matches("[API Error: ");
                self.stop(match api_failure(message, None) {
                    Stop::Error(message) => Stop::Error(message.trim_end_matches(']').to_owned()),
                    stop => stop,
                });
            }
            "info" if matches!(text, "Request cancelled." | "User cancelled the request.") => {
                self.stop(Stop::Interrupt);
            }
            // In older versions this is all that a compression leaves.
            "info" if text.is_empty() && !std::mem::take(&mut self.summarized) => {
                self.transcript.push(EventKind::Compaction(String::new()));
            }
            _ => {}
        }
    }

    fn stop(&mut self, stop: Stop) {
        if self.stop.as_ref().is_none_or(|(_, last)| *last != stop) {
            self.stop = Some((self.transcript.push(EventKind::Stop(stop.clone())), stop));
        }
    }

    /// Takes back the turns from the prompt `id` on. The client writes the same record when it erases a turn whose
    /// request failed or was cancelled. The work of such a turn was still done, so it is kept.
    fn rewind(&mut self, id: &str) {
        let Some(start) = self.messages.get(&self.hasher.hash_one(id)).and_then(|taken| taken.prompt) else { return };
        let is_erased =
            std::mem::take(&mut self.waiting) && self.asked.as_ref().is_some_and(|asked| asked.event <= start);
        if !is_erased {
            self.calls.rewind(start, self.transcript);
            self.asked = None;
            self.stop = None;
        }
    }
}

fn thought(thought: Json) -> String {
    let parts = [thought.get("subject").string(), thought.get("description").string()];
    parts.into_iter().flatten().collect::<Vec<_>>().join(": ")
}
