//! Follows one thread's calls to their ends.
//!
//! A call is entered when the model makes it. Its end comes from an event where the version writes one, and else from
//! the output that the model was shown, which for a long command is spread over later polls.

mod agents;
mod events;
mod scripts;

use carry_core::{Actor, Call, CallKind, EventId, Outcome, Todo, Transcript};

use self::events::outcome_of;
use super::output::Output;
use super::record::Payload;
use super::{messages, tools};
use crate::kit::calls::{Background, OpenCall, OpenCalls};
use crate::kit::jsonl::Json;
use crate::kit::tools::todo_list;

/// A running process's output is gathered up to this size, and then begun again.
const GATHERED_BYTES: usize = 64 << 10;

/// A call that has not ended. Its id is its own, or that of the script that makes it.
type Open = OpenCall<State>;

struct State {
    role: Role,
    /// The number by which the model polls its process. Empty if a script started it and did not print that.
    process: Option<String>,
    /// The number by which the model waits for its script.
    cell: Option<String>,
    /// Whether a script makes the call.
    scripted: bool,
    output: String,
}

enum Role {
    Plain,
    /// It reads from the process with this number.
    Poll(String),
    /// It waits for the script with this number.
    Wait(String),
    /// It waits for agents, and returns their statuses.
    Join,
    /// It stops the agent of this name.
    Close(String),
    /// It asks these questions, by id.
    Ask(Vec<(String, String)>),
    /// It stands in for the calls that a script computes, which cannot be read from its source.
    Script,
}

/// What a call did beyond its own event.
pub(super) enum Effect {
    Todos(Vec<Todo>),
    /// It started the thread with this id.
    Spawned(String, EventId),
}

#[derive(Default)]
pub(super) struct Calls {
    actor: Actor,
    open: OpenCalls<State>,
    /// The last calls that ended with their output. An event about one of them may still follow.
    ended: OpenCalls<State>,
    agents: Background,
    has_command_events: bool,
    pub(super) effects: Vec<Effect>,
}

impl Calls {
    pub(super) fn new(actor: Actor) -> Self {
        Self { actor, ..Self::default() }
    }

    /// Takes in a response item. False if it is no call, output or message from an agent.
    pub(super) fn item(&mut self, item: &Payload, transcript: &mut Transcript) -> bool {
        match item.r#type.word() {
            "custom_tool_call" if item.name.word() == "exec" => self.script(item, transcript),
            "custom_tool_call" => {
                let call = tools::call(item.name.word(), &|name| (name == "input").then(|| item.input.text().into()));
                self.enter(item.call(), call, Role::Plain, transcript);
            }
            "function_call" => self.function(item, transcript),
            "local_shell_call" => {
                _ = self.enter(item.call(), tools::call_with("shell", item.action), Role::Plain, transcript)
            }
            "agent_message" => self.agent_message(item, transcript),
            "web_search_call" => {
                let event = self.add(tools::call_with("web_search", item.action), transcript);
                transcript.finish_call(event, outcome_of(item), "");
            }
            "function_call_output" | "custom_tool_call_output" => self.output(item, transcript),
            _ => return false,
        }
        true
    }

    /// Marks the outcome of calls that are still open from before `last_turn` as unknown. Some versions record the end
    /// of a process only if the model polls it, so these may well be over.
    pub(super) fn finish(&self, last_turn: EventId, transcript: &mut Transcript) {
        for open in self.open.iter().filter(|open| !self.has_command_events && open.event < last_turn) {
            if let Some(call) = transcript.call_mut(open.event) {
                call.outcome = Outcome::Unknown;
            }
        }
    }

    fn add(&self, mut call: Call, transcript: &mut Transcript) -> EventId {
        call.actor = self.actor;
        transcript.call(call)
    }

    fn enter(&mut self, id: &str, mut call: Call, role: Role, transcript: &mut Transcript) -> &mut State {
        call.actor = self.actor;
        let state = State { role, process: None, cell: None, scripted: false, output: String::new() };
        &mut self.open.start(id, call, state, transcript).state
    }

    /// The event of the newest open call that is `wanted`.
    fn newest(&self, mut wanted: impl FnMut(&Open) -> bool) -> Option<EventId> {
        self.open.iter().rfind(|open| wanted(open)).map(|open| open.event)
    }

    fn function(&mut self, item: &Payload, transcript: &mut Transcript) {
        let namespace = item.namespace.word();
        let arguments = item.arguments.text();
        let tool = match item.name.word() {
            name if namespace.starts_with("mcp__") => {
                format!("{}__{}", namespace.trim_end_matches('_'), name.trim_start_matches('_'))
            }
            name => name.to_owned(),
        };
        let arguments = Json::of(&arguments).or(item.arguments);
        let number = |name| arguments.get(name).raw().trim_matches('"').to_owned();
        let mut call = tools::call_with(&tool, arguments);
        let role = match &*tool {
            "write_stdin" => Role::Poll(number("session_id")),
            "wait_agent" => Role::Join,
            "wait" if arguments.get("ids").exists() => Role::Join,
            "close_agent" | "interrupt_agent" => Role::Close(arguments.first_of(&["target", "id"]).word().to_owned()),
            "wait" => Role::Wait(number("cell_id")),
            "request_user_input" | "request_user_input_async" => {
                let asked = arguments.get("questions").items().into_iter();
                let text = |question: Json| question.first_of(&["question", "title"]).text().into_owned();
                let asked: Vec<_> =
                    asked.map(|question| (question.get("id").word().to_owned(), text(question))).collect();
                let questions: Vec<_> = asked.iter().map(|(_, question)| question.as_str()).collect();
                call = Call::new(CallKind::Question, &tool, questions.join("\n"));
                Role::Ask(asked)
            }
            "update_plan" => {
                self.effects.push(Effect::Todos(todo_list(arguments.get("plan"), &["step"])));
                Role::Plain
            }
            _ => Role::Plain,
        };
        self.enter(item.call(), call, role, transcript);
    }

    fn output(&mut self, item: &Payload, transcript: &mut Transcript) {
        let is_awaited = |open: &&Open| open.id == item.call() && open.state.process.is_none();
        let Some(open) = self.open.iter().find(is_awaited) else { return };
        if open.state.scripted {
            return self.script_output(item.call(), item.output, transcript);
        }
        let text = item.output.get("content").or(item.output).content();
        let mut output = Output::parse(&text);
        let event = open.event;
        let kind = transcript.call_mut(event).map(|call| call.kind);
        match &open.state.role {
            Role::Wait(cell) => {
                let script = self.open.iter().rfind(|open| open.state.cell.as_ref() == Some(cell));
                let script = script.map(|open| open.id.clone());
                self.close(event, Outcome::Succeeded, transcript);
                if let Some(script) = script {
                    self.script_output(&script, item.output, transcript);
                }
                return;
            }
            Role::Ask(asked) => {
                let answers = Json::of(&text).get("answers");
                for (id, question) in asked {
                    let answer = answers.get(id).get("answers").content().replace("user_note: ", "");
                    transcript.push(messages::answer(question, &answer));
                }
                output.text = "".into();
            }
            Role::Join => self.agents_reported(Json::of(&text).get("status"), transcript),
            Role::Close(agent) => self.agents.end(agent, Outcome::Interrupted, "", transcript),
            _ if kind == Some(CallKind::Agent) => {
                let names = Json::of(&text).fields();
                if names.first_of(&["agent_id", "task_name"]).exists() {
                    return self.spawned(event, names.get("agent_id"), names.get("task_name"), transcript);
                }
            }
            _ => {}
        }
        if output.outcome == Outcome::Unknown && kind != Some(CallKind::Shell) {
            output.outcome = Outcome::Succeeded;
        }
        self.advance(event, output, transcript);
    }

    /// Gives an open call an output. The output of a poll goes to the command that it reads from.
    fn advance(&mut self, event: EventId, output: Output, transcript: &mut Transcript) {
        let Some(Role::Poll(process)) = self.open.at(event).map(|open| &open.state.role) else {
            return self.add_output(event, output, transcript);
        };
        let process = process.clone();
        self.close(event, Outcome::Succeeded, transcript);
        let Some(command) = self.command_of(&process).and_then(|command| self.open.at(command)) else { return };
        command.state.process = Some(process);
        let command = command.event;
        if output.outcome == Outcome::Failed(None) {
            // A poll that fails says nothing about how the process ended.
            self.close(command, Outcome::Unknown, transcript);
        } else {
            self.add_output(command, output, transcript);
        }
    }

    /// The call that started `process`. A script need not print the number, so that may first show in a poll.
    fn command_of(&self, process: &str) -> Option<EventId> {
        let is_unnumbered = |open: &Open| open.state.process.as_deref() == Some("");
        self.newest(|open| open.state.process.as_deref() == Some(process))
            .or_else(|| self.newest(|open| is_unnumbered(open) && open.state.output.contains(process)))
            .or_else(|| self.newest(is_unnumbered))
    }

    /// Adds to the output of an open call, and ends the call unless its process goes on.
    fn add_output(&mut self, event: EventId, output: Output, transcript: &mut Transcript) {
        let Some(Open { state, .. }) = self.open.at(event) else { return };
        state.output.push_str(&output.text);
        let is_command = transcript.call_mut(event).is_some_and(|call| call.kind == CallKind::Shell);
        // A script's command may outlive the script unseen, and end in a later poll or event.
        let may_go_on =
            is_command && state.scripted && matches!(output.outcome, Outcome::Unknown | Outcome::Interrupted);
        if output.outcome == Outcome::Running || may_go_on {
            state.process = output.running.or(state.process.take()).or(Some(String::new()));
            transcript.finish_call(event, output.outcome, state.output.trim_end());
            if state.output.len() > GATHERED_BYTES {
                state.output = String::new();
            }
        } else {
            self.close(event, output.outcome, transcript);
        }
    }

    fn close(&mut self, event: EventId, outcome: Outcome, transcript: &mut Transcript) {
        let Some(mut open) = self.open.take_at(event) else { return };
        let output = std::mem::take(&mut open.state.output);
        open.finish(outcome, &output, transcript);
        if !open.state.scripted {
            self.ended.keep(open);
        }
    }
}
