//! Turns a session's events into a transcript. They are read in file order, since a rewind removes its lines.

use std::path::Path;

use carry_core::{Actor, EventKind, Outcome, Result, Transcript, Usage};

use super::calls::Calls;
use super::goals::Goals;
use super::outline::Copilot;
use super::record::{Data, Record};
use crate::kit::jsonl::{Json, Lines, Sink};
use crate::kit::outline::Outliner;

/// Families of events. Each release adds to them, and those that are not read hold settings, progress or copies.
const FAMILIES: &[&str] = &[
    "abort",
    "assistant",
    "auto_mode_switch",
    "command",
    "elicitation",
    "exit_plan_mode",
    "external_tool",
    "hook",
    "mcp",
    "model",
    "permission",
    "session",
    "skill",
    "subagent",
    "system",
    "tool",
    "tool_search",
    "user_input",
    "workflow",
];

pub(super) fn read(path: &Path, transcript: &mut Transcript) -> Result<()> {
    let lines = Lines::open(path)?;
    let mut reader = Reader {
        transcript,
        outliner: Outliner::default(),
        calls: Calls::default(),
        goals: Goals::default(),
        window: None,
    };
    let lost = lines.feed(&mut reader)?;
    let Reader { outliner, goals, .. } = reader;
    goals.finish(path, transcript);
    outliner.complete(transcript);
    lost.report(transcript);
    #[cfg(feature = "sqlite")]
    super::todos::read_database(path, transcript);
    Ok(())
}

struct Reader<'r> {
    transcript: &'r mut Transcript,
    outliner: Outliner<Copilot>,
    calls: Calls,
    goals: Goals,
    window: Option<u64>,
}

impl Sink for Reader<'_> {
    type Record<'a> = Record<'a>;

    fn parse(line: &str) -> serde_json::Result<Record<'_>> {
        Record::parse(line)
    }

    fn accept(&mut self, record: &Record) {
        self.outliner.note(record, self.transcript);
        let kind = record.r#type.word();
        let data = &*record.data;
        let transcript = &mut *self.transcript;
        transcript.set_time(record.timestamp.time());
        let actor = if record.is_from_subagent() { Actor::Subagent } else { Actor::Assistant };
        match kind {
            "tool.execution_start" => self.calls.start(data, actor, transcript),
            "tool.user_requested" => self.calls.start(data, Actor::User, transcript),
            "tool.execution_complete" => self.calls.finish(data, transcript),
            "permission.completed" => self.calls.permission(data, transcript),
            "human_response.recorded" => self.calls.response(data, transcript),
            "system.notification" => self.calls.notify(data.kind, transcript),
            "subagent.completed" => self.calls.end_task(data.tool_call_id.word(), Outcome::Succeeded, "", transcript),
            "subagent.failed" => {
                self.calls.end_task(data.tool_call_id.word(), Outcome::Failed(None), &data.error.text(), transcript);
            }
            // A subagent's prompts are not the user's and its replies are not to the user, so only its calls are read.
            _ if actor == Actor::Subagent => {}
            "session.mode_changed" => self.calls.on_autopilot = data.new_mode.word() == "autopilot",
            "session.autopilot_objective_changed" => self.goals.id = data.id.number(),
            "user.message" => {
                self.goals.message(data, transcript);
                self.calls.summary.clear();
                if data.agent_mode.exists() {
                    self.calls.on_autopilot = data.agent_mode.word() == "autopilot";
                }
                if let Some(kind) = data.unknown_kind() {
                    transcript.set_aside(kind);
                }
                if let Some(prompt) = record.prompt() {
                    transcript.push(EventKind::Prompt(prompt));
                }
            }
            _ => self.own_event(kind, data),
        }
    }
}

impl Reader<'_> {
    fn own_event(&mut self, kind: &str, data: &Data) {
        match kind {
            "assistant.message" => {
                self.say(EventKind::Reasoning, data.reasoning_text);
                self.say(EventKind::Reply, data.content);
            }
            "assistant.reasoning" => self.say(EventKind::Reasoning, data.content),
            "session.task_complete" => self.calls.complete_task(&data.summary.text(), self.transcript),
            "session.compaction_complete" if data.success.raw() != "false" => {
                self.transcript.push(EventKind::Compaction(data.summary_content.text().trim().to_owned()));
                self.set_usage(data.post_compaction_tokens.number(), data.token_limit);
            }
            "session.usage_record" if !data.usage.get("parentToolCallId").exists() => {
                let count = |name| data.usage.get(name).number::<u64>();
                let tokens = count("inputTokens").map(|input| input.saturating_add(count("outputTokens").unwrap_or(0)));
                self.set_usage(tokens, data.usage.get("maxPromptTokens"));
            }
            "session.shutdown" => {
                self.calls.quit(self.transcript);
                self.set_usage(data.current_tokens.number(), data.token_limit);
            }
            "session.error" => _ = self.transcript.push(EventKind::Stop(data.failure())),
            "abort" => {
                self.calls.interrupt(self.transcript);
                self.transcript.push(EventKind::Stop(data.abort_reason()));
            }
            _ if kind.starts_with("user.") => self.transcript.set_aside(kind),
            _ if FAMILIES.contains(&kind.split('.').next().unwrap_or_default()) => {}
            _ => self.transcript.skip_unknown(kind),
        }
    }

    fn say(&mut self, kind: fn(String) -> EventKind, text: Json) {
        if let Some(text) = text.string() {
            self.transcript.push(kind(text.trim().to_owned()));
        }
    }

    fn set_usage(&mut self, tokens: Option<u64>, window: Json) {
        self.window = window.number().or(self.window);
        if let Some(tokens) = tokens {
            self.transcript.set_usage(Usage::new(tokens, self.window));
        }
    }
}
