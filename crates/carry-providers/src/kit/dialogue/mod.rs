//! Turns what a session's records mean into a transcript and an outline.
//!
//! A reader says who spoke and what a call came to. A [`Dialogue`] does what is the same for every client: it keeps only
//! the user's own words, pairs calls with results, takes back an error that a retry got past, and notes the limit, the
//! times and the first prompt. [`store`](crate::kit::store) has an example.

mod calls;
mod endings;
mod records;
mod side_index;
mod turns;

use std::sync::Arc;

use carry_core::{Actor, EventId, EventKind, Prompt, PromptKind, Timestamp, Todo, Transcript, Usage};

pub(crate) use self::side_index::SideIndex;
use self::turns::TurnStart;
use crate::kit::calls::{Background, OpenCalls};
use crate::kit::outline::Outline;
use crate::kit::tools::Tools;
use crate::kit::typed::{own_answer, own_words};

/// Subagents of subagents are followed this far down.
const DEPTH: usize = 8;

/// A session as it is being told.
pub struct Dialogue<'t> {
    /// The events so far, for whatever has no method here.
    pub transcript: &'t mut Transcript,
    /// The session's id, folder, title and the like, for the reader to fill in.
    pub outline: Outline,
    /// Who makes the calls from here on.
    pub actor: Actor,
    /// `None` where only the outline is wanted.
    tools: Option<Tools>,
    calls: OpenCalls,
    background: Background,
    turns: Vec<TurnStart>,
    todos: Arc<[Todo]>,
    /// Whether the last thing that happened is a reply.
    ends_in_reply: bool,
    /// Whether the user has cleared the conversation, and said nothing since.
    is_cleared: bool,
    /// A failed request, which the client may yet retry.
    failure: Option<EventId>,
    time: Option<Timestamp>,
    /// The subagents that have been read, and how many of them are being read now.
    subagents: (Vec<String>, usize),
    has_summary: bool,
    is_hidden: bool,
}

impl<'t> Dialogue<'t> {
    /// One that fills `transcript`, and reads calls by the table `tools`.
    pub fn new(tools: Tools, transcript: &'t mut Transcript) -> Self {
        Self { tools: Some(tools), ..Self::outlining(transcript) }
    }

    /// One that only completes the session of `transcript`. It passes over calls, subagents and the middle of a long file.
    pub fn outlining(transcript: &'t mut Transcript) -> Self {
        Self {
            transcript,
            outline: Outline::default(),
            actor: Actor::Assistant,
            tools: None,
            calls: OpenCalls::default(),
            background: Background::default(),
            turns: Vec::new(),
            todos: Arc::default(),
            ends_in_reply: false,
            is_cleared: false,
            failure: None,
            time: None,
            subagents: (Vec::new(), 0),
            has_summary: false,
            is_hidden: false,
        }
    }

    /// Whether only the outline is wanted, so that a reader may spare itself work.
    pub fn is_outlining(&self) -> bool {
        self.tools.is_none()
    }

    /// Whether the records are a subagent's, which say nothing about the session itself.
    pub fn is_in_subagent(&self) -> bool {
        self.subagents.1 > 0
    }

    /// Dates what follows. `None` keeps the last time.
    pub fn at(&mut self, time: Option<Timestamp>) {
        if !self.is_in_subagent() {
            self.time = time.or(self.time);
            self.transcript.set_time(time);
        }
    }

    /// Dates the last event, where the store has no time for it. Call this after the last record.
    pub fn ended_at(&mut self, time: Timestamp) {
        self.transcript.date_last(time);
        self.outline.updated = self.outline.updated.max(Some(time));
    }

    /// Keeps the session out of listings, as a subagent's.
    pub fn hide(&mut self) {
        self.is_hidden |= !self.is_in_subagent();
    }

    /// Adds a message in the user's role, less what a program wrote in it.
    pub fn prompt(&mut self, kind: PromptKind, message: &str) {
        match own_words(message) {
            _ if message.trim_start().starts_with("[carry compact-all]") => self.command("compact-all", ""),
            "" => {}
            words => self.words(kind, words),
        }
    }

    /// Adds the call of a command or a skill, in place of the text that it stands for.
    pub fn command(&mut self, name: &str, arguments: &str) {
        self.words(PromptKind::Command, format!("/{name} {}", arguments.trim()).trim_end());
    }

    /// Adds the user's answer to a question that the assistant asked through a tool.
    pub fn answer(&mut self, question: &str, answer: &str) {
        if !own_answer(answer).trim().is_empty() {
            self.words(PromptKind::Answer(question.to_owned()), answer.trim());
        }
    }

    fn words(&mut self, kind: PromptKind, words: &str) {
        if self.is_in_subagent() {
            return;
        }
        // The user has gone on, so an error before this stands.
        self.failure = None;
        self.ends_in_reply = false;
        self.note_activity();
        self.outline.first_prompt.get_or_insert_with(|| words.to_owned());
        let mut prompt = Prompt::new(kind, words);
        prompt.follows_clear = std::mem::take(&mut self.is_cleared);
        self.transcript.push(EventKind::Prompt(prompt));
    }

    /// Adds what the assistant said.
    pub fn reply(&mut self, text: &str) {
        self.step(text, EventKind::Reply);
    }

    /// Adds the assistant's readable reasoning.
    pub fn reasoning(&mut self, text: &str) {
        self.step(text, EventKind::Reasoning);
    }

    /// Adds a plan that the user approved.
    pub fn plan(&mut self, text: &str) {
        self.step(text, EventKind::Plan);
    }

    fn step(&mut self, text: &str, kind: fn(String) -> EventKind) {
        if !text.trim().is_empty() && !self.is_in_subagent() {
            self.goes_on();
            let event = kind(text.trim().to_owned());
            if !matches!(event, EventKind::Reasoning(_)) {
                self.ends_in_reply = matches!(event, EventKind::Reply(_));
            }
            self.transcript.push(event);
        }
    }

    /// Says that the model has answered, so that a failure just before was got past. Replies and calls say so themselves.
    pub fn goes_on(&mut self) {
        if let Some(retried) = self.failure.take() {
            self.transcript.retract_one(retried);
        }
        self.note_activity();
    }

    fn note_activity(&mut self) {
        self.outline.limit = None;
        self.outline.created = self.outline.created.or(self.time);
        self.outline.updated = self.outline.updated.max(self.time);
    }

    /// Adds a compaction, with its summary if that can be read.
    pub fn compaction(&mut self, summary: &str) {
        if !self.is_in_subagent() {
            self.has_summary = true;
            self.transcript.push(EventKind::Compaction(summary.trim().to_owned()));
        }
    }

    /// Notes the model that answered, and how many tokens its context held then.
    pub fn answered_by(&mut self, model: Option<String>, tokens: Option<u64>) {
        if !self.is_in_subagent() {
            self.outline.model = model.or(self.outline.model.take());
            self.transcript.set_usage(Usage::new(tokens.unwrap_or(0), None));
        }
    }

    /// Has `read` tell the records of the subagent called `name`, of which only the calls count. Each is read once.
    pub fn subagent(&mut self, name: &str, read: impl FnOnce(&mut Self)) {
        let (seen, depth) = &mut self.subagents;
        if self.tools.is_none() || *depth == DEPTH || seen.iter().any(|known| known == name) {
            return;
        }
        seen.push(name.to_owned());
        *depth += 1;
        let actor = std::mem::replace(&mut self.actor, Actor::Subagent);
        read(self);
        self.actor = actor;
        self.subagents.1 -= 1;
    }

    /// Completes the transcript's session, and says whether that is one to list.
    pub fn finish(mut self) -> bool {
        let is_listed = !self.is_hidden && (self.outline.first_prompt.is_some() || self.has_summary);
        // Clients cut the first prompt short for want of a title. The whole says more, and has no half of a secret.
        let opening = |text: &str| String::from_iter(text.trim_end_matches(['.', '…']).split_whitespace());
        let first = opening(self.outline.first_prompt.as_deref().unwrap_or_default());
        self.outline.title.take_if(|title| first.starts_with(&opening(title)));
        self.outline.complete(self.transcript.session_mut());
        is_listed
    }
}
