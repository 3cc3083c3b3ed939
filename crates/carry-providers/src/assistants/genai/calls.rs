//! What the clients' calls and results mean: todo lists, plans and the user's answers.

use std::path::PathBuf;

use carry_core::{Actor, Call, CallKind, ChangeKind, EventId, EventKind, Outcome, PromptKind, Todo, Transcript};

use super::background;
use super::results::{Reported, is_declined};
use super::tools::{self, TOOLS};
use crate::kit::calls::{Background, OpenCall, OpenCalls, finish};
use crate::kit::hunks::diff_hunks;
use crate::kit::jsonl::Json;
use crate::kit::tools::question_list;
use crate::kit::typed::own_answer;

/// What follows if a call succeeds.
enum Effect {
    None,
    Todos(Vec<Todo>),
    Questions(Vec<String>),
    /// It stops these background tasks.
    Stop(Vec<String>),
    /// It lists the background processes.
    Listing,
    /// It puts a plan to the user: this one, or else the one in the plan file.
    Plan(Option<String>),
    /// It changes a Markdown file, which may be the plan file. With nothing `old` it writes the whole.
    Markdown {
        old: String,
        new: String,
    },
}

#[derive(Default)]
pub(crate) struct Calls {
    open: OpenCalls<Effect>,
    tasks: Background,
    /// Each state of the todo list, so that a rewind can go back to an earlier one.
    todos: Vec<(EventId, Vec<Todo>)>,
    plan_file: String,
    /// Where the client keeps the session's overlong outputs.
    pub(crate) saved_outputs: Option<PathBuf>,
}

impl Calls {
    pub(crate) fn start(&mut self, id: &str, tool: &str, args: Json, actor: Actor, transcript: &mut Transcript) {
        // Qwen Code keeps most tools of MCP servers from the model, which calls them through this one.
        let inner = (tool == "tool_call").then(|| (args.get("name").word(), args.get("arguments").embedded()));
        let (tool, args) = match &inner {
            Some((name, arguments)) if !name.is_empty() => (*name, Json::of(arguments).fields()),
            _ => (tool, args.fields()),
        };
        let mut call = TOOLS.call(tool, &args);
        call.actor = actor;
        let stopped = background::stopped_tasks(&call, &args);
        let effect = match tool {
            _ if !stopped.is_empty() => Effect::Stop(stopped),
            "list_background_processes" => Effect::Listing,
            "ask_user" | "ask_user_question" => Effect::Questions(question_list(args.get("questions"))),
            _ if actor == Actor::Subagent => Effect::None,
            "todo_write" | "write_todos" => Effect::Todos(tools::todos(args.get("todos"))),
            "exit_plan_mode" => Effect::Plan(args.get("plan").string()),
            _ if call.kind == CallKind::Edit && call.subject.ends_with(".md") => Effect::Markdown {
                old: args.get("old_string").text().into(),
                new: args.first_of(&["content", "new_string"]).text().into(),
            },
            _ => Effect::None,
        };
        self.open.start(id, call, effect, transcript);
    }

    /// Gives an open call its result. `None` if there is no such call.
    pub(crate) fn finish(&mut self, id: &str, reported: Reported, transcript: &mut Transcript) -> Option<Outcome> {
        let OpenCall { event, state: effect, .. } = self.open.take(id)?;
        let call = transcript.call_mut(event)?;
        let text = reported.text(self.saved_outputs.as_deref());
        let (mut outcome, output) = reported.outcome(&text, call.kind == CallKind::Shell);
        if matches!(effect, Effect::Plan(_) | Effect::Questions(_)) && is_declined(output) {
            outcome = Outcome::Rejected;
        }
        let is_made = call.kind == CallKind::Edit && outcome == Outcome::Succeeded;
        if is_made {
            note_edit(call, output, reported.display);
        }
        let kind = call.kind;
        let is_own = call.actor == Actor::Assistant;
        // The diff has whole lines, and shows which of a written file's are new. If the user changed the edit before
        // accepting it, the diff has their lines too.
        if let [change] = &call.changes[..]
            && is_made
            && change.kind == ChangeKind::Modified
            && !output.contains("User modified")
        {
            let patched = change.clone().with_hunks(diff_hunks(&reported.display.get("fileDiff").text()));
            transcript.set_changes(event, vec![patched]);
        }
        if let Some(names) = background::started_task(kind, output).filter(|_| outcome == Outcome::Succeeded) {
            finish(event, Outcome::Running, "", transcript);
            for name in names {
                self.tasks.start(name, event, transcript);
            }
            return Some(Outcome::Running);
        }
        let is_stock_refusal = outcome == Outcome::Rejected && is_declined(output);
        finish(event, outcome, if is_stock_refusal { "" } else { output }, transcript);
        match (outcome, effect) {
            (Outcome::Succeeded, Effect::Stop(tasks)) => {
                for task in tasks {
                    self.tasks.end(&task, Outcome::Interrupted, "", transcript);
                }
            }
            (Outcome::Succeeded, Effect::Listing) => background::note_listing(&mut self.tasks, output, transcript),
            (Outcome::Rejected, Effect::Plan(_)) => {
                let words = output.split_once("User feedback: ").map_or("", |(_, words)| words);
                transcript.prompt(PromptKind::Rejection, words.split("\n\nThe plan is stored at").next().unwrap_or(""));
            }
            (Outcome::Succeeded, Effect::Todos(todos)) => self.todos.push((event, todos)),
            (Outcome::Succeeded, Effect::Questions(questions)) => answers(questions, output, reported, transcript),
            (Outcome::Succeeded, Effect::Plan(plan)) => {
                transcript.push(EventKind::Plan(plan.unwrap_or_else(|| self.plan_file.clone())));
            }
            (Outcome::Succeeded, Effect::Markdown { old, new }) if kind == CallKind::Bookkeeping => {
                self.plan_file = if old.is_empty() { new } else { self.plan_file.replacen(&old, &new, 1) };
            }
            // Each of the tracker's tools shows the whole list.
            (Outcome::Succeeded, _) if kind == CallKind::Bookkeeping && is_own => {
                let list = reported.display.get("todos");
                self.todos.extend(list.exists().then(|| (event, tools::todos(list))));
            }
            _ => {}
        }
        Some(outcome)
    }

    /// Adds a command that the user ran with `!`.
    pub(crate) fn add_user_command(command: &str, output: &str, transcript: &mut Transcript) {
        let mut call = Call::new(CallKind::Shell, "run_shell_command", command);
        call.actor = Actor::User;
        let code =
            output.strip_prefix("Command exited with code ").and_then(|rest| rest.split('.').next()?.parse().ok());
        let event = transcript.call(call);
        transcript.finish_call(event, code.map_or(Outcome::Unknown, Outcome::of_exit), output);
    }

    /// Takes in the client's notices that background work has ended.
    pub(crate) fn notify(&mut self, notices: &str, transcript: &mut Transcript) {
        background::notify(&mut self.tasks, notices, transcript);
    }

    /// Takes in the record that a timer has fired.
    pub(crate) fn wake(&mut self, transcript: &mut Transcript) {
        self.tasks.end(background::WAKEUP, Outcome::Succeeded, "", transcript);
    }

    /// Takes back all that happened from `start` on.
    pub(crate) fn rewind(&mut self, start: EventId, transcript: &mut Transcript) {
        transcript.retract(start..transcript.next_id());
        self.todos.truncate(self.todos.partition_point(|(event, _)| *event < start));
    }

    /// The todo list as it last stood.
    pub(crate) fn into_todos(mut self) -> Vec<Todo> {
        self.todos.pop().map(|(_, todos)| todos).unwrap_or_default()
    }
}

/// Completes an edit that succeeded. The arguments may name the file loosely, where the display has the real path.
fn note_edit(call: &mut Call, output: &str, display: Json) {
    let [change] = &mut call.changes[..] else { return };
    if let Some(path) = display.get("filePath").string() {
        change.path = path;
    }
    if output.starts_with("Successfully created") || output.starts_with("Created new file") {
        change.kind = ChangeKind::Created;
    }
    let path = change.path.replace('\\', "/");
    if path.contains("/.gemini/tmp/") && path.contains("/plans/") || path.contains("/.qwen/plans/") {
        call.kind = CallKind::Bookkeeping;
        call.changes.clear();
    }
}

/// Gemini CLI gives the answers by the number of the question, and Qwen Code shows them with the question's text.
fn answers(questions: Vec<String>, output: &str, reported: Reported, transcript: &mut Transcript) {
    let numbered = Json::of(output).get("answers").members().into_iter().map(|(number, answer)| {
        let question = number.word().parse().ok().and_then(|number: usize| questions.get(number));
        (question.cloned().unwrap_or_default(), answer.content())
    });
    let shown = reported.display.get("answers").items().into_iter();
    let shown = shown.map(|item| (item.get("question").text().into_owned(), item.get("answer").content()));
    let mut answers: Vec<_> = numbered.chain(shown).collect();
    if let (true, Some((_, all))) = (answers.is_empty(), output.split_once("the following answers:")) {
        answers.push((questions.join("\n"), all.trim().into()));
    }
    for (question, answer) in answers {
        transcript.prompt(PromptKind::Answer(question), own_answer(&answer));
    }
}
