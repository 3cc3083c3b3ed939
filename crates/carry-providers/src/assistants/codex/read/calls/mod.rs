//! Follows one thread's calls to their ends.
//!
//! A call is entered when the model makes it. Its end comes from an event where the version writes one, and else from
//! the output that the model was shown, which for a long command is spread over later polls.

mod events;
mod scripts;

use std::collections::VecDeque;

use carry_core::{Actor, Call, CallKind, EventId, Outcome, Todo, Transcript};

use self::events::outcome_of;
use super::output::Output;
use super::record::Payload;
use super::{tools, words};
use crate::kit::jsonl::Json;
use crate::kit::reading::{push_call, todo_list};

/// A running process's output is gathered up to this size, and then begun again.
const GATHERED_BYTES: usize = 64 << 10;

/// A call that has not ended.
struct Open {
    /// Its own id, or that of the script that makes it.
    id: String,
    event: EventId,
    role: Role,
    /// The number by which the model polls its process. Empty if a script started it and did not print that.
    process: Option<String>,
    /// The number by which the model waits for its script.
    cell: Option<String>,
    scripted: bool,
    output: String,
}

enum Role {
    Plain,
    /// It reads from the process with this number.
    Poll(String),
    /// It waits for the script with this number.
    Wait(String),
    /// It asks these questions, by id.
    Ask(Vec<(String, String)>),
    /// It stands for whatever a script does that its source does not show.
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
    open: VecDeque<Open>,
    /// The ids of the last calls that ended, since their events may still follow.
    ended: VecDeque<(String, EventId)>,
    has_command_events: bool,
    pub(super) effects: Vec<Effect>,
}

impl Calls {
    pub(super) fn new(actor: Actor) -> Self {
        Self { actor, ..Self::default() }
    }

    /// Takes in a response item. False if it is neither a call nor an output.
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
            "web_search_call" => {
                let event = self.add(tools::call_with("web_search", item.action), transcript);
                transcript.finish_call(event, outcome_of(item), "");
            }
            "function_call_output" | "custom_tool_call_output" => self.output(item, transcript),
            _ => return false,
        }
        true
    }

    /// Some versions record a process's end only if the model polls it, so one from before `last_turn` may well be over.
    pub(super) fn finish(&self, last_turn: EventId, transcript: &mut Transcript) {
        for open in self.open.iter().filter(|open| !self.has_command_events && open.event < last_turn) {
            transcript.call_mut(open.event).into_iter().for_each(|call| call.outcome = Outcome::Unknown);
        }
    }

    fn add(&self, mut call: Call, transcript: &mut Transcript) -> EventId {
        call.actor = self.actor;
        transcript.call(call)
    }

    fn enter(&mut self, id: &str, call: Call, role: Role, transcript: &mut Transcript) -> &mut Open {
        let event = self.add(call, transcript);
        let (id, output) = (id.to_owned(), String::new());
        push_call(&mut self.open, Open { id, event, role, process: None, cell: None, scripted: false, output })
    }

    fn function(&mut self, item: &Payload, transcript: &mut Transcript) {
        let (namespace, arguments) = (item.namespace.word(), item.arguments.text());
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
        let is_awaited = |open: &Open| open.id == item.call() && open.process.is_none();
        let Some(at) = self.open.iter().position(is_awaited) else { return };
        if self.open[at].scripted {
            return self.script_output(item.call(), item.output, transcript);
        }
        let text = item.output.get("content").or(item.output).content();
        let mut output = Output::parse(&text);
        let open = &self.open[at];
        let kind = transcript.call_mut(open.event).map(|call| call.kind);
        match &open.role {
            Role::Wait(cell) => {
                let script =
                    self.open.iter().rfind(|open| open.cell.as_ref() == Some(cell)).map(|open| open.id.clone());
                self.close(at, Outcome::Succeeded, transcript);
                return script.into_iter().for_each(|script| self.script_output(&script, item.output, transcript));
            }
            Role::Ask(asked) => {
                let answers = Json::of(&text).get("answers");
                for (id, question) in asked {
                    transcript.push(words::answer(
                        question,
                        &answers.get(id).get("answers").content().replace("user_note: ", ""),
                    ));
                }
                output.text = "".into();
            }
            _ if kind == Some(CallKind::Agent) => {
                if let Some(thread) = Json::of(&text).get("agent_id").string() {
                    self.effects.push(Effect::Spawned(thread, open.event));
                    return drop(self.open.remove(at));
                }
            }
            _ => {}
        }
        if output.outcome == Outcome::Unknown && kind != Some(CallKind::Shell) {
            output.outcome = Outcome::Succeeded;
        }
        self.advance(at, output, transcript);
    }

    /// Gives an open call an output, which ends it unless its process goes on.
    fn advance(&mut self, mut at: usize, output: Output, transcript: &mut Transcript) {
        if let Role::Poll(process) = &self.open[at].role {
            let process = process.clone();
            self.close(at, Outcome::Succeeded, transcript);
            // A script need not print the number of the process that it started, so it may first show in a poll.
            let is_unnumbered = |open: &Open| open.process.as_deref() == Some("");
            let polled = self.open.iter().rposition(|open| open.process.as_ref() == Some(&process));
            let printed = || self.open.iter().rposition(|open| is_unnumbered(open) && open.output.contains(&process));
            let Some(polled) = polled.or_else(printed).or_else(|| self.open.iter().rposition(is_unnumbered)) else {
                return;
            };
            (at, self.open[polled].process) = (polled, Some(process));
            // A poll that fails says nothing of how the process ended.
            if output.outcome == Outcome::Failed(None) {
                return self.close(at, Outcome::Unknown, transcript);
            }
        }
        let open = &mut self.open[at];
        open.output.push_str(&output.text);
        let is_command = transcript.call_mut(open.event).is_some_and(|call| call.kind == CallKind::Shell);
        // A script's command may outlive it unseen, and end in a later poll or event.
        let may_go_on =
            is_command && open.scripted && matches!(output.outcome, Outcome::Unknown | Outcome::Interrupted);
        if output.outcome == Outcome::Running || may_go_on {
            open.process = output.running.or(open.process.take()).or(Some(String::new()));
            transcript.finish_call(open.event, output.outcome, open.output.trim_end());
            if open.output.len() > GATHERED_BYTES {
                open.output = String::new();
            }
        } else {
            self.close(at, output.outcome, transcript);
        }
    }

    fn close(&mut self, at: usize, outcome: Outcome, transcript: &mut Transcript) {
        let Some(open) = self.open.remove(at) else { return };
        let kind = transcript.call_mut(open.event).map(|call| call.kind);
        let is_stock = outcome == Outcome::Succeeded && matches!(kind, Some(CallKind::Edit | CallKind::Bookkeeping));
        transcript.finish_call(open.event, outcome, if is_stock { "" } else { open.output.trim_end() });
        if !open.scripted {
            push_call(&mut self.ended, (open.id, open.event));
        }
    }
}
