//! The tool calls of a dialogue.

use carry_core::{Actor, Call, CallKind, ChangeKind, EventId, Outcome, Todo};

use super::Dialogue;
use crate::kit::calls::finish;
use crate::kit::jsonl::Json;
use crate::kit::tools::Arguments;

impl Dialogue<'_> {
    /// Adds a call of `tool`, which awaits its result under the client's `id`. `arguments` is an object, or a string that
    /// holds one.
    pub fn call(&mut self, id: &str, tool: &str, arguments: Json) {
        self.call_with(id, tool, &Json::of(&arguments.embedded()).fields());
    }

    /// [`Self::call`], for arguments in another form.
    pub fn call_with(&mut self, id: &str, tool: &str, arguments: &impl Arguments) {
        let call = self.tools.map(|tools| tools.call(tool, arguments));
        self.add_call(id, call.unwrap_or_else(|| Call::new(CallKind::Other, "", "")));
    }

    /// [`Self::call`], for one that no table describes.
    pub fn add_call(&mut self, id: &str, mut call: Call) {
        if self.actor == Actor::Assistant {
            self.goes_on();
            self.ends_in_reply = false;
        }
        if !self.is_outlining() {
            call.actor = self.actor;
            self.calls.start(id, call, (), self.transcript);
        }
    }

    /// Adds a command that the user ran themselves, which awaits its result under `id`.
    pub fn user_command(&mut self, id: &str, command: &str) {
        let actor = std::mem::replace(&mut self.actor, Actor::User);
        self.add_call(id, Call::new(CallKind::Shell, "shell", command.trim()));
        self.actor = actor;
    }

    /// The call that awaits its result under `id`.
    pub fn open_call(&mut self, id: &str) -> Option<&mut Call> {
        self.transcript.call_mut(self.calls.get_mut(id)?.event)
    }

    /// What sort of tool the call `id` is, if it awaits its result.
    pub fn kind_of(&mut self, id: &str) -> Option<CallKind> {
        self.open_call(id).map(|call| call.kind)
    }

    /// Says that the file of the edit `id` did not exist before, or is gone after it.
    pub fn changes_as(&mut self, id: &str, kind: ChangeKind) {
        for change in self.open_call(id).into_iter().flat_map(|call| &mut call.changes) {
            change.kind = kind;
        }
    }

    /// Gives the call `id` its result.
    pub fn result(&mut self, id: &str, outcome: Outcome, output: &str) {
        if let Some(event) = self.close(id) {
            finish(event, outcome, output, self.transcript);
        }
    }

    /// Ends the question `id` with the user's `answer`.
    pub fn answered(&mut self, id: &str, answer: &str) {
        let question = self.open_call(id).map(|call| call.subject.clone()).unwrap_or_default();
        self.result(id, Outcome::Succeeded, "");
        self.answer(&question, answer);
    }

    /// Says that the call `id` goes on in the background, as `task`.
    pub fn backgrounded(&mut self, id: &str, task: &str) {
        if let Some(event) = self.close(id) {
            self.background.start(task, event, self.transcript);
        }
    }

    /// Takes in a report on a task in the background. An unknown task is ignored.
    pub fn task_ended(&mut self, task: &str, outcome: Outcome, output: &str) {
        self.background.end(task, outcome, output, self.transcript);
    }

    /// Replaces the todo list, unless it is a subagent's.
    pub fn todos(&mut self, todos: Vec<Todo>) {
        if !self.is_in_subagent() {
            self.todos = todos.as_slice().into();
            self.transcript.set_todos(todos);
        }
    }

    /// Ends the calls that await their result. A result that comes for one later is passed over.
    pub fn forget_calls(&mut self) {
        self.calls = Default::default();
    }

    pub(super) fn interrupt_calls(&mut self) {
        for call in std::mem::take(&mut self.calls).iter() {
            call.finish(Outcome::Interrupted, "", self.transcript);
        }
    }

    fn close(&mut self, id: &str) -> Option<EventId> {
        self.calls.take(id).map(|call| call.event)
    }
}
