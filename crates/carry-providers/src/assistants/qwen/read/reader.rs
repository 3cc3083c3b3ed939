//! Turns the records of a session into events.

use std::path::Path;

use carry_core::{Actor, EventId, EventKind, Outcome, PromptKind, Result, Stop, Timestamp, Transcript, Usage};

use super::outline::Qwen;
use super::record::Record;
use crate::assistants::genai::{Calls, Reported, UserMessage, summary};
use crate::kit::jsonl::{Json, Lines, Merge, Sink};
use crate::kit::outline::Outliner;

pub(super) fn read(path: &Path, transcript: &mut Transcript) -> Result<()> {
    let mut subagents = Merge::new(|line| Record::parse(line).map(|record| record.message_time()));
    subagents.add(super::subagent_files(path).into_iter().map(|file| file.path));
    let mut reader = Reader { transcript, subagents, state: State::default() };
    let mut lost = Lines::open(path)?.feed(&mut reader)?;
    reader.catch_up(Timestamp::from_millis(i64::MAX));
    lost += reader.subagents.lost();
    let State { outliner, calls, .. } = reader.state;
    lost.report(transcript);
    transcript.set_todos(calls.into_todos());
    outliner.complete(transcript);
    Ok(())
}

struct Reader<'r> {
    transcript: &'r mut Transcript,
    subagents: Merge,
    state: State,
}

#[derive(Default)]
struct State {
    outliner: Outliner<Qwen>,
    calls: Calls,
    /// Each prompt, with the id of the record before it. A rewind names that record as its own parent.
    prompts: Vec<(String, EventId)>,
    /// A slash command whose expansion is yet to come.
    command: Option<String>,
    /// The last goal that the model proposed.
    proposed_goal: Option<String>,
    /// Whether a request to the model is under way. Any other that fails was made on the side, as for a title.
    waiting: bool,
    /// A failed request, which the client may yet retry.
    failure: Option<EventId>,
    window: Option<u64>,
}

impl Sink for Reader<'_> {
    type Record<'a> = Record<'a>;

    fn parse(line: &str) -> serde_json::Result<Record<'_>> {
        Record::parse(line)
    }

    fn accept(&mut self, record: &Record) {
        self.state.outliner.note(record, self.transcript);
        let time = record.timestamp.time();
        if let Some(time) = time {
            self.catch_up(time);
        }
        self.transcript.set_time(time);
        match record.r#type.word() {
            _ if record.is_sidechain.is_true() => self.subagent(record),
            "user" => self.user(record),
            "assistant" => self.assistant(record),
            "tool_result" => self.results(record),
            "system" => self.system(record),
            other => self.transcript.skip_unknown(other),
        }
    }
}

impl Reader<'_> {
    /// Takes in what subagents did before `time`.
    fn catch_up(&mut self, time: Timestamp) {
        while let Some((_, line)) = self.subagents.next_before(time) {
            let record = Record::parse(&line).unwrap_or_default();
            self.transcript.set_time(record.timestamp.time());
            self.subagent(&record);
        }
    }

    /// Only a subagent's calls count: its words are not to or from the user.
    fn subagent(&mut self, record: &Record) {
        self.start_calls(record, Actor::Subagent);
        self.finish_calls(record);
    }

    fn user(&mut self, record: &Record) {
        let state = &mut self.state;
        let transcript = &mut *self.transcript;
        if let Some(kind) = record.unknown_kind() {
            transcript.set_aside(kind);
        }
        let command = state.command.take_if(|_| record.prompt_kind() == Some(PromptKind::Typed));
        match command.map_or_else(|| record.user_message(), |typed| UserMessage::Prompt(PromptKind::Command, typed)) {
            UserMessage::Prompt(PromptKind::MidTurn, text) => _ = transcript.prompt(PromptKind::MidTurn, text),
            UserMessage::Prompt(kind, text) => {
                state.prompts.push((record.parent_uuid.word().to_owned(), transcript.prompt(kind, text)));
                state.failure = None;
            }
            UserMessage::Shell { command, output } => return Calls::add_user_command(&command, &output, transcript),
            UserMessage::Nothing if record.subtype.word() == "cron" => state.calls.wake(transcript),
            UserMessage::Nothing => state.calls.notify(&record.message.parts.spoken(), transcript),
        }
        state.waiting = true;
    }

    fn assistant(&mut self, record: &Record) {
        if let Some(retried) = self.state.failure.take() {
            self.transcript.retract_one(retried);
        }
        self.state.waiting = false;
        let reasoning = record.message.parts.reasoning();
        let reply = record.message.parts.spoken();
        if !reasoning.is_empty() {
            self.transcript.push(EventKind::Reasoning(reasoning));
        }
        if !reply.is_empty() {
            self.transcript.reply(reply.trim());
        }
        self.start_calls(record, Actor::Assistant);
        self.state.window = record.context_window_size.number().or(self.state.window);
        self.set_usage(record.usage_metadata.get("promptTokenCount"));
    }

    fn set_usage(&mut self, tokens: Json) {
        if let Some(tokens) = tokens.number() {
            self.transcript.set_usage(Usage::new(tokens, self.state.window));
        }
    }

    fn start_calls(&mut self, record: &Record, actor: Actor) {
        for call in record.message.parts.calls() {
            let name = if call.name.word() == "tool_call" { call.args.get("name") } else { call.name };
            if name.word() == "propose_goal" {
                self.state.proposed_goal = call.args.get("arguments").or(call.args).get("objective").string();
            }
            self.state.calls.start(call.id.word(), call.name.word(), call.args, actor, self.transcript);
        }
    }

    /// Gives the last outcome.
    fn finish_calls(&mut self, record: &Record) -> Option<Outcome> {
        let details = &record.tool_call_result;
        let mut last = None;
        for result in record.message.parts.results() {
            let id = result.id.or(details.call_id).word();
            let mut reported = Reported { response: result.response.0, ..Reported::default() };
            if id == details.call_id.word() {
                reported.status = details.status.word();
                reported.display = details.result_display;
            }
            last = self.state.calls.finish(id, reported, self.transcript);
        }
        last
    }

    fn results(&mut self, record: &Record) {
        self.state.waiting = true;
        self.state.calls.notify(&record.message.parts.spoken(), self.transcript);
        if self.finish_calls(record) == Some(Outcome::Interrupted) {
            self.transcript.push(EventKind::Stop(Stop::Interrupt));
        }
    }

    fn system(&mut self, record: &Record) {
        let payload = record.system_payload;
        match record.subtype.word() {
            "slash_command" if payload.get("phase").word() == "invocation" => self.state.command = record.command(),
            "slash_command" => {
                let shown = payload.get("outputHistoryItems").items().into_iter();
                for recap in shown.filter(|item| item.get("type").word() == "away_recap") {
                    self.transcript.push(EventKind::Recap(recap.get("text").text().trim().to_owned()));
                }
            }
            "goal_state" => self.goal(record),
            "ui_telemetry" if self.state.waiting => self.telemetry(record),
            "chat_compression" => {
                let first = payload.get("compressedHistory").items().into_iter().next().unwrap_or_default();
                let text = first.get("parts").items().into_iter().next().unwrap_or_default().content();
                // Trimming old tool output is recorded in the same way, with the first prompt still in its place.
                let text = if text.contains("<state_snapshot>") { summary(&text) } else { String::new() };
                self.transcript.push(EventKind::Compaction(text));
                self.set_usage(payload.get("info").get("newTokenCount"));
            }
            "rewind" => {
                let prompts = &mut self.state.prompts;
                if let Some(at) = prompts.iter().rposition(|(parent, _)| parent == record.parent_uuid.word()) {
                    self.state.calls.rewind(prompts[at].1, self.transcript);
                    prompts.truncate(at);
                }
            }
            _ => {}
        }
    }

    /// A goal is the user's request. One that they only approved is in the model's words, as a plan is.
    fn goal(&mut self, record: &Record) {
        let Some(goal) = record.goal() else { return };
        if self.state.proposed_goal.take().is_some_and(|proposed| proposed.trim() == goal) {
            self.transcript.push(EventKind::Plan(goal));
        } else {
            let event = self.transcript.prompt(PromptKind::Typed, goal);
            self.state.prompts.push((record.parent_uuid.word().to_owned(), event));
            self.state.failure = None;
        }
    }

    fn telemetry(&mut self, record: &Record) {
        if let Some((stop, _)) = record.failed_request() {
            let earlier = self.state.failure.replace(self.transcript.push(EventKind::Stop(stop)));
            if let Some(earlier) = earlier {
                self.transcript.retract_one(earlier);
            }
        }
    }
}
