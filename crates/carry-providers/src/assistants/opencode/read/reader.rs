//! Turns the messages of a session into events.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use carry_core::{
    Actor, Call, CallKind, Change, ChangeKind, EventId, EventKind, Host, Outcome, PromptKind, Result, Stop, Timestamp,
    Transcript, Usage,
};

use super::message::{Message, Part};
use super::store::{Info, Location, MOVED, Order, Store};
use super::templates::Templates;
use super::{calls, outline, prompts};
use crate::assistants::opencode::Client;
use crate::kit::calls::{Background, finish};
use crate::kit::jsonl::Json;

/// Types of messages and parts that hold nothing for a handoff, or that are read along with another.
const BOOKKEEPING: &[&str] = &[
    "agent",
    "agent-switched",
    "compaction",
    "file",
    "model-switched",
    "patch",
    "retry",
    "skill",
    "snapshot",
    "step-finish",
    "step-start",
    "subtask",
    "system",
    "text",
];
/// A prompt that is stored this soon after a step was typed while the step ran.
const MID_TURN_GAP: Duration = Duration::from_millis(500);
/// Subagents of subagents are followed this far down.
const DEPTH: usize = 8;

pub(super) fn read(
    client: Client,
    host: &Host,
    store: &dyn Store,
    id: &str,
    transcript: &mut Transcript,
) -> Result<()> {
    let info = store.info(id)?;
    outline::of_info(id, &info).complete(transcript.session_mut());
    let state = State { location: info.first_location().clone(), ..State::default() };
    let templates = Templates::new(client, host, &state.location.directory);
    let saved_outputs = &client.saved_outputs(host);
    let mut reader = Reader { store, info: &info, saved_outputs, templates, transcript, state };
    store.messages(id, Order::OldestFirst, &mut |stored| {
        if !stored.id.is_empty() && stored.id == info.undone_from {
            return Ok(true);
        }
        let message = Message::of(stored);
        if message.kind == MOVED {
            reader.move_to(Location::of(Json::of(&stored.data)));
        } else {
            reader.message(&message)?;
        }
        Ok(false)
    })
}

struct Reader<'r> {
    store: &'r dyn Store,
    info: &'r Info,
    saved_outputs: &'r Path,
    templates: Templates<'r>,
    transcript: &'r mut Transcript,
    state: State,
}

#[derive(Default)]
struct State {
    location: Location,
    /// When the last step ended, if the assistant had more to do after it.
    working: Option<Timestamp>,
    /// Whether the last step has said why it stopped.
    stopped: bool,
    /// Whether the last prompt was a `!command`, which version 1 stores as the assistant's call.
    user_command: bool,
    /// The files that this turn created or deleted, from the repository's root.
    turn_changes: Vec<Change>,
    plan: String,
    /// The subagents' sessions that are being read, outermost first.
    within: Vec<String>,
    /// The messages of subagents that have been read. One that is resumed goes on in the same session.
    seen: HashSet<String>,
    /// The work in the background, by the id of its session or shell.
    background: Background,
}

impl Reader<'_> {
    fn message(&mut self, message: &Message) -> Result<()> {
        let data = &message.data;
        self.transcript.skip_damaged(message.damaged);
        self.transcript.set_time(message.began());
        if matches!(message.kind, "user" | "assistant") && self.state.within.is_empty() {
            self.transcript.session_mut().limit = message.limit();
        }
        match message.kind {
            "user" => self.user(message),
            "assistant" if data.summary.is_true() => {
                let texts = message.parts.iter().filter(|part| part.is_own_text()).map(|part| part.text.text());
                self.compaction(message, texts.collect::<Vec<_>>().join("\n"));
            }
            "assistant" => self.assistant(message)?,
            "compaction" => self.compaction(message, data.summary.text().into()),
            "shell" => {
                let mut call = Call::new(CallKind::Shell, "shell", data.command.text());
                call.actor = Actor::User;
                let event = self.transcript.call(call);
                let output = data.output.get("output").or(data.output).text();
                self.transcript.finish_call(
                    event,
                    data.exit.number().map_or(Outcome::Unknown, Outcome::of_exit),
                    &output,
                );
            }
            "synthetic" => self.notice(&data.text.text(), data.metadata),
            "idle" => {
                let stop = message.stop().or((data.outcome.word() == "interrupted").then_some(Stop::Interrupt));
                self.stop(stop.filter(|_| !self.state.stopped));
                self.state.working = None;
                self.state.stopped = false;
            }
            "" if message.damaged > 0 => {}
            other => self.pass_over(other),
        }
        Ok(())
    }

    fn move_to(&mut self, location: Location) {
        if !location.directory.is_empty() && location.directory != self.state.location.directory {
            self.transcript.move_to(&location.directory);
            self.state.location = location;
        }
    }

    fn pass_over(&mut self, kind: &str) {
        if !BOOKKEEPING.contains(&kind) {
            self.transcript.skip_unknown(kind);
        }
    }

    fn user(&mut self, message: &Message) {
        if let Some(part) = message.parts.iter().find(|part| !BOOKKEEPING.contains(&part.r#type.word())) {
            self.transcript.set_aside(part.r#type.word());
        }
        let added = message.parts.iter().filter(|part| !part.is_own_text());
        self.state.user_command = added.clone().any(|part| part.text.word().ends_with("was executed by the user"));
        for part in added.filter(|part| part.text.word().starts_with("<task ")) {
            self.notice(&part.text.text(), Json::default());
        }
        let diffs = message.data.summary.get("diffs").items().into_iter();
        let changes = diffs.filter_map(|diff| match diff.get("status").word() {
            "added" => Some(Change::new(ChangeKind::Created, diff.get("file").text())),
            "deleted" => Some(Change::new(ChangeKind::Deleted, diff.get("file").text())),
            _ => None,
        });
        self.state.turn_changes = changes.collect();
        let Some(mut prompt) = prompts::prompt(message, self.info.headless, &self.templates) else { return };
        let gap = message.began().zip(self.state.working).map(|(sent, ended)| sent.since(ended));
        if prompt.kind == PromptKind::Typed && gap.is_some_and(|gap| gap < MID_TURN_GAP) {
            prompt.kind = PromptKind::MidTurn;
        }
        self.transcript.push(EventKind::Prompt(prompt));
    }

    fn assistant(&mut self, message: &Message) -> Result<()> {
        let actor = if std::mem::take(&mut self.state.user_command) { Actor::User } else { Actor::Assistant };
        self.step(message, actor)?;
        self.stop(message.stop());
        let goes_on = message.data.finish.word() == "tool-calls" && !self.state.stopped;
        self.state.working = message.ended().filter(|_| goes_on);
        self.set_usage(message.context_tokens());
        if let Some(model) = message.model() {
            self.transcript.session_mut().model = Some(model);
        }
        Ok(())
    }

    /// Takes in one step of the model. A subagent does not talk to the user, so only its calls are read.
    fn step(&mut self, message: &Message, actor: Actor) -> Result<()> {
        let mut events = Vec::new();
        for part in &message.parts {
            self.transcript.set_time(message.ended().or(message.began()));
            match part.r#type.word() {
                "tool" => events.push(self.call(part, actor, message.ended())?),
                _ if actor == Actor::Subagent => {}
                "reasoning" => _ = self.transcript.push(EventKind::Reasoning(part.text.text().into())),
                _ if part.is_own_text() => _ = self.transcript.reply(part.text.text().trim()),
                other => self.pass_over(other),
            }
        }
        self.transcript.set_time(message.ended());
        self.shell_edits(message, &events);
        Ok(())
    }

    fn call(&mut self, part: &Part, actor: Actor, ended: Option<Timestamp>) -> Result<EventId> {
        let (mut call, output) = calls::call(part);
        call.actor = actor;
        let kind = call.kind;
        let outcome = call.outcome;
        let event = self.transcript.call(call);
        let whole = calls::whole_output(part, &output, self.saved_outputs);
        finish(event, outcome, whole.as_deref().unwrap_or(&output), self.transcript);
        for prompt in calls::prompts(part) {
            self.transcript.push(EventKind::Prompt(prompt));
        }
        if outcome == Outcome::Succeeded && kind == CallKind::Bookkeeping && actor == Actor::Assistant {
            self.note_bookkeeping(part.tool(), part.state.input);
        }
        let task = part.state.metadata.first_of(&["sessionId", "sessionID", "shellID"]).word();
        if outcome == Outcome::Running {
            self.state.background.start(task, event, self.transcript);
        }
        if kind == CallKind::Agent {
            let is_detached = outcome == Outcome::Running || outcome == Outcome::Succeeded && calls::is_detached(part);
            self.subagent(task, ended.filter(|_| !is_detached))?;
            if is_detached
                && !task.is_empty()
                && let Some(outcome) = self.outcome_of(task)?
            {
                self.state.background.start(task, event, self.transcript);
                self.state.background.end(task, outcome, "", self.transcript);
            }
        }
        Ok(event)
    }

    fn note_bookkeeping(&mut self, tool: &str, input: Json) {
        let plan = &mut self.state.plan;
        match tool {
            "todowrite" => self.transcript.set_todos(calls::todos(input)),
            "write" => *plan = input.get("content").text().into(),
            "edit" => *plan = plan.replacen(&*input.get("oldString").text(), &input.get("newString").text(), 1),
            "plan_exit" => _ = self.transcript.push(EventKind::Plan(std::mem::take(plan))),
            _ => {}
        }
    }

    /// Takes in what a subagent did, up to `until`.
    fn subagent(&mut self, session: &str, until: Option<Timestamp>) -> Result<()> {
        if session.is_empty() || self.state.within.len() == DEPTH || self.state.within.iter().any(|id| id == session) {
            return Ok(());
        }
        self.state.within.push(session.to_owned());
        let store = self.store;
        store.messages(session, Order::OldestFirst, &mut |stored| {
            if self.state.seen.contains(&stored.id) {
                return Ok(false);
            }
            let message = Message::of(stored);
            if until.is_some() && message.began() > until {
                return Ok(true);
            }
            self.state.seen.insert(stored.id.clone());
            self.transcript.skip_damaged(message.damaged);
            self.step(&message, Actor::Subagent).map(|()| false)
        })?;
        self.state.within.pop();
        Ok(())
    }

    /// How a subagent stands, by its last message. `None` if the store does not have its session.
    fn outcome_of(&self, session: &str) -> Result<Option<Outcome>> {
        let mut outcome = None;
        self.store.messages(session, Order::NewestFirst, &mut |stored| {
            let message = Message::of(stored);
            outcome = match (message.kind, message.stop()) {
                ("assistant", Some(Stop::Interrupt)) => Some(Outcome::Interrupted),
                ("assistant", Some(_)) => Some(Outcome::Failed(None)),
                ("assistant", None) if message.data.finish.word() == "stop" => Some(Outcome::Succeeded),
                ("assistant" | "user", _) => Some(Outcome::Running),
                _ => None,
            };
            Ok(outcome.is_some())
        })?;
        Ok(outcome)
    }

    /// The client lists the files that changed during a step. Those that no edit accounts for are put down to its last
    /// command.
    fn shell_edits(&mut self, message: &Message, events: &[EventId]) {
        let mut edited = Vec::new();
        let mut command = None;
        for &event in events {
            match self.transcript.call_mut(event) {
                Some(call) if call.kind == CallKind::Agent => return,
                Some(call) if call.kind == CallKind::Shell => command = Some(event),
                Some(call) => edited.extend(call.changes.iter().map(|change| change.path.clone())),
                None => {}
            }
        }
        let Some(command) = command.and_then(|event| self.transcript.call_mut(event)) else { return };
        let is_same = |a: &str, b: &str| {
            a.rsplit(['/', '\\']).zip(b.rsplit(['/', '\\'])).all(|(a, b)| a == b || a == "." || b == ".")
        };
        let up = "../".repeat(self.state.location.subfolder.split(['/', '\\']).filter(|name| !name.is_empty()).count());
        // Version 1's paths are absolute, and version 2's start at the repository's root.
        let absolute = message.parts.iter().flat_map(|part| part.files.items()).map(|path| ("", path));
        let relative = message.data.snapshot.get("files").items().into_iter().map(|path| (&*up, path));
        for (start, path) in absolute.chain(relative).map(|(start, path)| (start, path.text())) {
            if !edited.iter().any(|known| is_same(known, &path)) {
                let known = self.state.turn_changes.iter().find(|change| is_same(&change.path, &path));
                let kind = known.map_or(ChangeKind::Modified, |change| change.kind);
                command.changes.push(Change::new(kind, format!("{start}{path}")));
            }
        }
    }

    /// Takes in the client's notice that background work has ended.
    fn notice(&mut self, text: &str, metadata: Json) {
        let tag = text.lines().find(|line| line.starts_with('<')).unwrap_or_default();
        let Some(task) = tag.split('"').nth(1) else { return };
        let (outcome, output) = calls::ended_agent(&text[text.find(tag).unwrap_or(0)..]);
        let outcome = metadata.get("exit").number().map_or(outcome, Outcome::of_exit);
        self.state.background.end(task, outcome, output, self.transcript);
    }

    fn compaction(&mut self, message: &Message, summary: String) {
        self.state.working = None;
        self.stop(message.stop());
        if !self.state.stopped && !summary.trim().is_empty() {
            self.transcript.push(EventKind::Compaction(summary));
            self.set_usage(message.data.tokens.get("output").number().unwrap_or(0));
        }
    }

    fn stop(&mut self, stop: Option<Stop>) {
        self.state.stopped = stop.map(|stop| self.transcript.push(EventKind::Stop(stop))).is_some();
    }

    fn set_usage(&mut self, tokens: u64) {
        self.transcript.set_usage(Usage::new(tokens, None));
    }
}
