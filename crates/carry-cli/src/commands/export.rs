//! `carry export`

use carry_core::{
    Actor, Call, CallKind, ChangeKind, Conversation, Event, EventKind, Outcome, PromptKind, Stop, Timestamp, TodoStatus,
};
use clap::ValueHint;
use serde::Serialize;

use crate::context::Context;
use crate::error::Result;
use crate::output;
use crate::wire::SessionJson;

/// Print a whole conversation, redacted, as Markdown
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  carry export > session.md\n  carry export 3f2a --json")]
pub(super) struct Args {
    /// An id, the start of one, or a session file [default: the one that `carry status` shows]
    #[arg(value_hint = ValueHint::FilePath)]
    session: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (catalog, name) = (context.catalog()?, self.session.as_deref());
        let conversation = context.with_past_session(&catalog, name, |past| Ok(past.conversation()?))?;
        match self.json {
            true => output::json(&ConversationJson::from(&conversation)),
            false => output::text(conversation.to_markdown()),
        }
    }
}

/// For a kind that a later carry-core has and this command does not know.
const OTHER: &str = "other";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ConversationJson<'a> {
    session: SessionJson<'a>,
    teammate: Option<&'a str>,
    events: Vec<EventJson<'a>>,
    todos: Vec<TodoJson<'a>>,
    unread_records: u64,
}

#[derive(Serialize)]
struct EventJson<'a> {
    turn: usize,
    time: Option<Timestamp>,
    kind: &'static str,
    /// How a prompt was given, or why the assistant stopped.
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    question: Option<&'a str>,
    text: &'a str,
    #[serde(flatten)]
    call: Option<CallJson<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CallJson<'a> {
    tool: &'a str,
    actor: &'static str,
    outcome: &'static str,
    exit_code: Option<i32>,
    output: &'a str,
    files: Vec<FileJson<'a>>,
}

#[derive(Serialize)]
struct FileJson<'a> {
    path: &'a str,
    change: &'static str,
}

#[derive(Serialize)]
struct TodoJson<'a> {
    text: &'a str,
    status: &'static str,
}

impl<'a> From<&'a Conversation> for ConversationJson<'a> {
    fn from(conversation: &'a Conversation) -> Self {
        let teammate = conversation.teammate.as_deref();
        let person = if teammate.is_some() { "teammate" } else { "user" };
        let turns = conversation.numbered_turns();
        let events =
            turns.flat_map(|(turn, events)| events.iter().filter_map(move |event| EventJson::of(event, turn, person)));
        let todos = conversation.todos.iter().map(|todo| {
            let status = match todo.status {
                TodoStatus::Done => "done",
                TodoStatus::InProgress => "inProgress",
                _ => "pending",
            };
            TodoJson { text: &todo.text, status }
        });
        Self {
            session: SessionJson::new(&conversation.session, conversation.session.branch.as_deref()),
            teammate,
            events: events.collect(),
            todos: todos.collect(),
            unread_records: conversation.skipped.damaged + conversation.skipped.oversized,
        }
    }
}

impl<'a> EventJson<'a> {
    /// `person` is the word for whoever typed the prompts.
    fn of(event: &'a Event, turn: usize, person: &'static str) -> Option<Self> {
        let (mut question, mut call_json) = (None, None);
        let (kind, detail, text): (_, _, &str) = match &event.kind {
            EventKind::Prompt(prompt) => {
                let detail = match &prompt.kind {
                    PromptKind::Typed => "typed",
                    PromptKind::Command => "command",
                    PromptKind::MidTurn => "midTurn",
                    PromptKind::Rejection => "rejection",
                    PromptKind::Answer(asked) => {
                        question = Some(asked.as_str());
                        "answer"
                    }
                    _ => OTHER,
                };
                (person, Some(detail), &prompt.text)
            }
            EventKind::Reply(text) => ("assistant", None, text),
            EventKind::Reasoning(text) => ("reasoning", None, text),
            EventKind::Plan(text) => ("plan", None, text),
            EventKind::Compaction(text) => ("compaction", None, text),
            EventKind::Recap(text) => ("recap", None, text),
            EventKind::Stop(Stop::RateLimit) => ("stop", Some("rateLimit"), ""),
            EventKind::Stop(Stop::Compaction) => ("stop", Some("compaction"), ""),
            EventKind::Stop(Stop::Unfinished) => ("stop", Some("unfinished"), ""),
            EventKind::Stop(Stop::Interrupt) => ("stop", Some("interrupt"), ""),
            EventKind::Stop(Stop::Error(text)) => ("stop", Some("error"), text),
            EventKind::Call(call) if call.kind != CallKind::Bookkeeping => {
                call_json = Some(CallJson::of(call, person));
                ("tool", None, &call.subject)
            }
            _ => return None,
        };
        Some(Self { turn, time: event.time, kind, detail, question, text, call: call_json })
    }
}

impl<'a> CallJson<'a> {
    fn of(call: &'a Call, person: &'static str) -> Self {
        let actor = match call.actor {
            Actor::Assistant => "assistant",
            Actor::Subagent => "subagent",
            Actor::User => person,
            _ => OTHER,
        };
        let (outcome, exit_code) = match call.outcome {
            Outcome::Succeeded => ("succeeded", None),
            Outcome::Failed(code) => ("failed", code),
            Outcome::Rejected => ("rejected", None),
            Outcome::Interrupted => ("interrupted", None),
            Outcome::Running => ("running", None),
            _ => ("unknown", None),
        };
        let files =
            call.changes_made().iter().map(|file| FileJson { path: &file.path, change: change_label(file.kind) });
        Self { tool: &call.tool, actor, outcome, exit_code, output: call.output(), files: files.collect() }
    }
}

pub(super) fn change_label(kind: ChangeKind) -> &'static str {
    match kind {
        ChangeKind::Created => "created",
        ChangeKind::Deleted => "deleted",
        _ => "modified",
    }
}
