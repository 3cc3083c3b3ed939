//! Turns the records of a session into events.

use std::path::Path;

use carry_core::{
    Actor, Call, CallKind, EventId, EventKind, Outcome, PromptKind, Result, Stop, Timestamp, Transcript, Usage,
};

use super::calls::Calls;
use super::messages::{UserMessage, unknown_block};
use super::outline::Claude;
use super::queue::Queue;
use super::record::Record;
use super::turns::{Link, Turns};
use super::{errors, results, todos};
use crate::kit::jsonl::{Lines, Merge, Sink};
use crate::kit::outline::Outliner;

/// Types of records that hold nothing for a handoff, or only copies of what other records hold.
const BOOKKEEPING: &[&str] = &[
    "agent-color",
    "agent-name",
    "agent-setting",
    "ai-title",
    "api-request",
    "api-request-blob",
    "api-request-route",
    "api-request-shape",
    "atis-latch",
    "attribution-snapshot",
    "bridge-session",
    "call-started",
    "content-replacement",
    "continued-in",
    "cost-state",
    "custom-title",
    "declined-call",
    "file-history-delta",
    "file-history-snapshot",
    "last-prompt",
    "mode",
    "permission-mode",
    "pr-link",
    "relocated",
    "saved_hook_context",
    "summary",
    "tag",
    "tools-used",
    "worktree-state",
];

/// The kinds of what is queued while the assistant works.
const COMMAND_MODES: &[&str] = &["", "bash", "orphaned-permission", "prompt", "task-notification"];

/// What the client adds to the first few recaps of a session.
const RECAP_HINT: &str = "(disable recaps in /config)";

fn is_known(record_type: &str) -> bool {
    matches!(record_type, "user" | "assistant" | "attachment" | "system" | "progress" | "queue-operation")
        || BOOKKEEPING.contains(&record_type)
}

pub(super) fn read(path: &Path, transcript: &mut Transcript) -> Result<()> {
    let lines = Lines::open(path)?;
    let mut reader = Reader::new(path, transcript);
    let lost = lines.feed(&mut reader)?;
    reader.finish();
    lost.report(transcript);
    Ok(())
}

struct Reader<'r> {
    path: &'r Path,
    transcript: &'r mut Transcript,
    /// The first event's id.
    start: EventId,
    outliner: Outliner<Claude>,
    turns: Turns,
    queue: Queue,
    calls: Calls,
    subagents: Merge,
    /// Whether subagents have files, which makes the copies of their records in this one needless.
    has_subagent_files: bool,
    /// A `!command` whose output is yet to come.
    user_command: Option<EventId>,
    /// A compaction whose summary is yet to come.
    compaction: Option<EventId>,
    /// A failed request, which the client is to retry.
    failed_try: Option<EventId>,
    window: Option<u64>,
}

impl Sink for Reader<'_> {
    type Record<'a> = Record<'a>;

    fn parse(line: &str) -> serde_json::Result<Record<'_>> {
        let mut record = Record::parse(line);
        if let Ok(record) = &mut record {
            record.decode_outputs();
        }
        record
    }

    fn accept(&mut self, record: &Record) {
        self.record(record);
    }
}

impl<'r> Reader<'r> {
    fn new(path: &'r Path, transcript: &'r mut Transcript) -> Self {
        let folder = super::folder_of(path);
        let mut subagents = Merge::new(|line| Record::parse(line).map(|record| record.message_time()));
        let has_subagent_files = subagents.add(super::subagent_files(&folder).into_iter().map(|file| file.path));
        Self {
            path,
            start: transcript.next_id(),
            transcript,
            outliner: Outliner::default(),
            turns: Turns::default(),
            queue: Queue::default(),
            calls: Calls::new(folder),
            subagents,
            has_subagent_files,
            user_command: None,
            compaction: None,
            failed_try: None,
            window: None,
        }
    }

    fn record(&mut self, record: &Record) {
        self.outliner.note(record, self.transcript);
        match record.r#type.word() {
            "user" | "assistant" if record.is_sidechain.is_true() => self.subagent(record),
            "user" => self.user(record),
            "assistant" if self.enter(record, Link::Reply) => self.assistant(record),
            "attachment" if self.enter(record, Link::Filler) => self.attachment(record),
            "system" if self.enter(record, Link::Filler) => self.system(record),
            "queue-operation" => self.queue_operation(record),
            "progress" if record.data.r#type.word() == "agent_progress" && !self.has_subagent_files => {
                self.subagent(&Record::parse(record.data.message.raw()).unwrap_or_default());
            }
            other if !is_known(other) => self.transcript.skip_unknown(other),
            _ => {}
        }
    }

    /// Sets the transcript's time and branch to those of `record`. Returns false if the record repeats an earlier one.
    fn enter(&mut self, record: &Record, link: Link) -> bool {
        let time = record.timestamp.time();
        if let Some(time) = time {
            self.catch_up(time);
        }
        if !self.turns.add(record, time, link, self.transcript.next_id()) {
            return false;
        }
        self.transcript.set_time(time);
        if record.git_branch.exists() {
            self.transcript.set_branch(&record.git_branch.text());
        }
        true
    }

    /// Takes in what subagents did before `time`.
    fn catch_up(&mut self, time: Timestamp) {
        while let Some((_, line)) = self.subagents.next_before(time) {
            self.subagent(&Record::parse(&line).unwrap_or_default());
        }
    }

    /// Takes in a subagent's calls. Its prompts are not the user's and its replies are not to the user, so those are
    /// left out.
    fn subagent(&mut self, record: &Record) {
        self.transcript.set_time(record.timestamp.time());
        for block in record.blocks("tool_use") {
            self.calls.start(block, record, Actor::Subagent, self.transcript);
        }
        for block in record.blocks("tool_result") {
            self.calls.finish(block, record, self.transcript);
        }
        // The notice that a subagent's own command has ended goes to the subagent.
        if record.r#type.word() != "assistant" {
            let texts = record.texts().chain([record.attachment.prompt.content()]);
            for notices in texts.filter(|text| text.contains("<task-notification>")) {
                self.calls.tasks.notify(&notices, self.transcript);
            }
        }
    }

    fn user(&mut self, record: &Record) {
        let has_results = record.blocks("tool_result").next().is_some();
        let message = UserMessage::in_record(record);
        let link = match &message {
            _ if has_results => Link::Result,
            UserMessage::Prompt(PromptKind::Typed | PromptKind::Command, _)
            | UserMessage::Plan { .. }
            | UserMessage::Shell(_) => Link::Prompt,
            UserMessage::Interrupt | UserMessage::Summary(_) | UserMessage::Notification(_) => Link::Result,
            _ => Link::Filler,
        };
        // Before subagents had a folder, their files lay beside the session's.
        let agent = record.tool_use_result.agent_id.word();
        if !agent.is_empty() && agent.chars().all(char::is_alphanumeric) {
            self.subagents.add([self.path.with_file_name(format!("agent-{agent}.jsonl"))]);
        }
        if !self.enter(record, link) {
            return;
        }
        for block in record.blocks("tool_result") {
            self.calls.finish(block, record, self.transcript);
        }
        if !has_results {
            self.calls.tasks.note_message(record.timestamp.time(), record.origin, self.transcript);
        }
        let unknown = match &message {
            UserMessage::Unknown(kind) => Some(kind.as_str()),
            _ if record.is_clients() => None,
            _ => unknown_block(record.message.content.items.iter().map(|block| block.r#type)),
        };
        if let Some(kind) = unknown {
            self.transcript.set_aside(kind);
        }
        if link == Link::Prompt {
            self.failed_try = None;
        }
        match message {
            UserMessage::Prompt(_, text) if has_results => {
                self.user_message(UserMessage::Prompt(PromptKind::MidTurn, text))
            }
            // Text from a plugin or a timer passes through the queue too, where it was taken for the user's.
            UserMessage::Nothing | UserMessage::Unknown(_) if !has_results => {
                for text in record.texts() {
                    self.queue.disown(text.trim(), self.transcript);
                }
            }
            message => self.user_message(message),
        }
    }

    fn user_message(&mut self, message: UserMessage) {
        let transcript = &mut *self.transcript;
        match message {
            UserMessage::Prompt(kind, text) => {
                self.queue.deliver(&text, kind != PromptKind::MidTurn, transcript);
                transcript.prompt(kind, text);
            }
            UserMessage::Plan { plan, feedback } => {
                if transcript.next_id() == self.start {
                    self.outliner.format.note_opening_plan(&plan);
                }
                transcript.push(EventKind::Plan(plan));
                transcript.prompt(PromptKind::MidTurn, feedback);
            }
            UserMessage::Shell(command) => {
                self.queue.disown(&command, transcript);
                let mut call = Call::new(CallKind::Shell, "Bash", command);
                call.actor = Actor::User;
                self.user_command = Some(transcript.call(call));
            }
            UserMessage::ShellOutput(output) => {
                if let Some(call) = self.user_command.take() {
                    let folder = super::folder_of(self.path);
                    transcript.finish_call(call, Outcome::Unknown, &results::whole_output(output.trim(), &folder));
                }
            }
            UserMessage::Notification(notices) => self.calls.tasks.notify(&notices, transcript),
            UserMessage::Summary(summary) => {
                if let Some(bare) = self.compaction.take() {
                    transcript.retract_one(bare);
                }
                transcript.push(EventKind::Compaction(summary));
            }
            // A session that starts from a plan opens with an interruption. That belongs to the session that made the
            // plan.
            UserMessage::Interrupt if transcript.next_id() != self.start => {
                _ = transcript.push(EventKind::Stop(Stop::Interrupt))
            }
            UserMessage::Interrupt | UserMessage::Unknown(_) | UserMessage::Nothing => {}
        }
    }

    fn assistant(&mut self, record: &Record) {
        if record.is_notice() {
            if let Some(stop) = errors::stop_in(record) {
                self.take_back_failed_try();
                self.transcript.push(EventKind::Stop(stop));
            }
            return;
        }
        self.take_back_failed_try();
        if !record.message.content.text.is_empty() {
            self.reply(&record.message.content.text);
        }
        for block in &record.message.content.items {
            match block.r#type.word() {
                "text" => self.reply(&block.text.text()),
                "thinking" if !block.thinking.or(block.text).word().is_empty() => {
                    self.transcript.push(EventKind::Reasoning(block.thinking.or(block.text).text().into_owned()));
                }
                "tool_use" => self.calls.start(block, record, Actor::Assistant, self.transcript),
                _ => {}
            }
        }
        self.window = record.requested_model.word().ends_with("[1m]").then_some(1_000_000);
        self.set_usage(record.message.usage.in_context());
    }

    fn take_back_failed_try(&mut self) {
        if let Some(stop) = self.failed_try.take() {
            self.transcript.retract_one(stop);
        }
    }

    fn reply(&mut self, text: &str) {
        let text = results::without_reminders(text);
        if !matches!(text.trim(), "" | "(no content)" | "No response requested.") {
            self.transcript.reply(text.trim());
        }
    }

    fn set_usage(&mut self, tokens: u64) {
        self.transcript.set_usage(Usage::new(tokens, self.window));
    }

    fn attachment(&mut self, record: &Record) {
        let attachment = &record.attachment;
        if attachment.r#type.word() != "queued_command" || record.is_sidechain.is_true() {
            return;
        }
        let mode = attachment.command_mode.word();
        let is_meta = attachment.is_meta.is_true() || !matches!(mode, "" | "prompt");
        let text = attachment.prompt.content();
        self.calls.tasks.note_message(None, attachment.origin, self.transcript);
        let message = UserMessage::in_text(&text, attachment.origin, is_meta);
        let unknown = match &message {
            UserMessage::Unknown(kind) => Some(kind.as_str()),
            UserMessage::Nothing if !attachment.origin.exists() && !COMMAND_MODES.contains(&mode) => Some(mode),
            _ if is_meta => None,
            _ => unknown_block(attachment.prompt.items().into_iter().map(|block| block.get("type"))),
        };
        if let Some(kind) = unknown {
            self.transcript.set_aside(kind);
        }
        match message {
            UserMessage::Prompt(_, text) => self.user_message(UserMessage::Prompt(PromptKind::MidTurn, text)),
            notification @ UserMessage::Notification(_) => self.user_message(notification),
            _ => self.queue.disown(text.trim(), self.transcript),
        }
    }

    fn queue_operation(&mut self, record: &Record) {
        let text = record.content.content();
        match (record.operation.word(), UserMessage::in_text(&text, record.origin, record.is_clients())) {
            ("enqueue", UserMessage::Prompt(_, text)) => {
                self.transcript.set_time(record.timestamp.time());
                self.queue.enqueue(text, self.transcript);
            }
            ("enqueue", UserMessage::Notification(notices)) => self.calls.tasks.notify(&notices, self.transcript),
            ("remove", UserMessage::Prompt(_, text)) => self.queue.absorb(Some(&text)),
            ("remove", _) if text.is_empty() => self.queue.absorb(None),
            ("popAll", _) => self.queue.withdraw(self.transcript),
            _ => {}
        }
    }

    fn system(&mut self, record: &Record) {
        match record.subtype.word() {
            _ if record.is_sidechain.is_true() => {}
            "compact_boundary" => {
                if record.compact_metadata.get("trigger").word() == "auto" {
                    self.transcript.push(EventKind::Stop(Stop::Compaction));
                }
                self.compaction = Some(self.transcript.push(EventKind::Compaction(String::new())));
                self.set_usage(record.compact_metadata.get("postTokens").number().unwrap_or(0));
            }
            "api_error" => {
                if let Some(stop) = errors::failed_try(record, self.outliner.format.last_message) {
                    self.take_back_failed_try();
                    self.failed_try = Some(self.transcript.push(EventKind::Stop(stop)));
                }
            }
            "away_summary" => {
                let recap = record.content.text();
                self.transcript.push(EventKind::Recap(recap.trim().trim_end_matches(RECAP_HINT).trim_end().to_owned()));
            }
            "scheduled_task_fire" => self.calls.tasks.fire(record.task_id.word(), self.transcript),
            _ => {}
        }
    }

    fn finish(mut self) {
        self.catch_up(Timestamp::from_millis(i64::MAX));
        self.subagents.lost().report(self.transcript);
        let rewound = self.turns.rewound();
        self.transcript.set_todos(todos::replay(self.calls.todo_edits, &rewound));
        for events in rewound {
            self.transcript.retract(events);
        }
        self.outliner.complete(self.transcript);
    }
}
