//! What Copilot CLI's calls and results mean: how a call ended, the user's words in it, and work in the background.

use carry_core::{Actor, CallKind, EventKind, Outcome, PromptKind, Transcript};

use super::record::Data;
use super::{todos, tools};
use crate::kit::calls::{Background, OpenCalls, task_outcome};
use crate::kit::jsonl::Json;
use crate::kit::typed::own_answer;

#[derive(Default)]
struct State {
    /// The background shell or agent that the call is about.
    task: String,
    /// Whether an event of its own has given the user's words, which the result then repeats.
    heard: bool,
    denied: bool,
    /// Whether its command is to outlive the client.
    detached: bool,
    /// The closing summary that it gives, if it is the call that completes the task.
    summary: Option<String>,
}

#[derive(Default)]
pub(super) struct Calls {
    open: OpenCalls<State>,
    /// A task goes by the id of its shell or agent. An agent also goes by the id of the call that started it.
    background: Background,
    /// The tasks that end when the client quits.
    attached: Vec<String>,
    /// The turn's closing summary, which some versions record both in a call and in an event.
    pub(super) summary: String,
    /// In autopilot mode the client answers questions itself, in the form of an answer that the user typed.
    pub(super) on_autopilot: bool,
}

impl Calls {
    pub(super) fn start(&mut self, data: &Data, actor: Actor, transcript: &mut Transcript) {
        // A `!command` may be announced twice.
        if self.find(data).is_some() {
            return;
        }
        let tool = data.tool_name.word();
        let arguments = data.arguments;
        let mut call = tools::call(tool, arguments);
        call.actor = actor;
        let mut task = String::new();
        if call.kind == CallKind::Bookkeeping {
            task = arguments.first_of(&["shellId", "sessionId", "agent_id"]).text().into();
        }
        if tool == "update_todo" && actor == Actor::Assistant {
            transcript.set_todos(todos::in_checklist(&arguments.get("todos").text()));
        }
        let detached = call.kind == CallKind::Shell && arguments.get("detach").is_true();
        let summary =
            (tool == "task_complete" && actor == Actor::Assistant).then(|| arguments.get("summary").text().into());
        self.open.start(
            data.tool_call_id.word(),
            call,
            State { task, detached, summary, ..State::default() },
            transcript,
        );
    }

    fn find(&mut self, data: &Data) -> Option<&mut State> {
        self.open.get_mut(data.tool_call_id.word()).map(|open| &mut open.state)
    }

    /// Takes in the answer to a request for permission.
    pub(super) fn permission(&mut self, data: &Data, transcript: &mut Transcript) {
        let feedback = data.result.feedback.string();
        if let Some(open) = self.find(data).filter(|_| data.result.kind.word().starts_with("denied")) {
            open.denied = true;
            open.heard = feedback.is_some();
        }
        if let Some(words) = feedback {
            transcript.prompt(PromptKind::Rejection, words);
        }
    }

    /// Takes in the answer to a question or to a plan.
    pub(super) fn response(&mut self, data: &Data, transcript: &mut Transcript) {
        let response = data.response;
        if let Some(open) = self.find(data) {
            open.heard = true;
        }
        if response.get("responseKind").word() == "exit_plan_mode" {
            let approved = response.get("approved").is_true();
            if approved {
                let plan = response.get("planContent").string().or(response.get("summary").string());
                transcript.push(EventKind::Plan(plan.unwrap_or_default()));
            }
            let kind = if approved { PromptKind::MidTurn } else { PromptKind::Rejection };
            transcript.prompt(kind, response.get("feedback").text());
        } else if data.actor.word() != "host_automation" {
            let question = response.first_of(&["question", "message"]).text().into();
            let answer = response.get("answer").string().unwrap_or_else(|| filled_in(response.get("content")));
            transcript.prompt(PromptKind::Answer(question), own_answer(&answer));
        }
    }

    pub(super) fn finish(&mut self, data: &Data, transcript: &mut Transcript) {
        let open = self.open.take(data.tool_call_id.word());
        let failed = data.success.raw() == "false";
        let text = data.error.get("message").or(data.error).or(data.result.content).text();
        let refusal = text.strip_prefix("The user rejected this tool call.").filter(|_| failed);
        let heard = open.as_ref().is_some_and(|open| open.state.heard);
        // The user's words count even if the call's own event was lost.
        if let Some((_, words)) = refusal.filter(|_| !heard).and_then(|rest| rest.split_once("User feedback: ")) {
            transcript.prompt(PromptKind::Rejection, words);
        }
        let Some(open) = open else { return };
        let is_work = transcript.call_mut(open.event).is_some_and(|call| call.kind != CallKind::Bookkeeping);
        if data.file_edits.exists() && is_work {
            transcript.set_changes(open.event, tools::changes(data.file_edits));
        }
        let Some(call) = transcript.call_mut(open.event) else { return };
        let (outcome, output) = match call.kind {
            _ if open.state.denied || refusal.is_some() => (Outcome::Rejected, ""),
            _ if matches!(data.error.get("code").word(), "denied" | "rejected") => (Outcome::Rejected, &*text),
            CallKind::Shell => {
                let (outcome, output, shell) = command_result(&text, data);
                if let Some(shell) = shell {
                    self.background.start(shell, open.event, transcript);
                    self.attached.extend((!open.state.detached).then(|| shell.to_owned()));
                }
                (outcome, output)
            }
            _ if failed => (Outcome::Failed(None), &*text),
            _ if open.state.summary.is_some() => {
                self.complete_task(open.state.summary.as_deref().unwrap_or_default(), transcript);
                (Outcome::Succeeded, "")
            }
            CallKind::Agent if text.starts_with("Agent started in background") => {
                for task in [&open.id, reported(&text, "agent_id")] {
                    self.background.start(task, open.event, transcript);
                }
                self.attached.push(open.id.clone());
                (Outcome::Running, "")
            }
            CallKind::Question => {
                let typed = text.strip_prefix("User responded:").filter(|_| !self.on_autopilot);
                let answer = typed.or(text.strip_prefix("User selected:")).filter(|_| !heard);
                let kind = PromptKind::Answer(call.subject.clone());
                transcript.prompt(kind, own_answer(answer.unwrap_or_default().trim()));
                (Outcome::Succeeded, "")
            }
            CallKind::Bookkeeping if call.tool == "read_agent" => {
                let report = preview(&text).trim_end();
                self.end_task(&open.state.task, agent_outcome(reported(report, "status")), "", transcript);
                return transcript.finish_call(open.event, Outcome::Succeeded, report);
            }
            CallKind::Bookkeeping if !open.state.task.is_empty() => {
                let (outcome, output, _) = command_result(&text, data);
                let outcome = if call.tool.starts_with("stop_") { Outcome::Interrupted } else { outcome };
                if outcome != Outcome::Unknown {
                    self.end_task(&open.state.task, outcome, output, transcript);
                }
                // If the report gives no outcome, its text stays with the call that asked for it.
                let kept = if outcome == Outcome::Unknown { preview(output).trim_end() } else { "" };
                return transcript.finish_call(open.event, Outcome::Succeeded, kept);
            }
            _ => (Outcome::Succeeded, &*text),
        };
        open.finish(outcome, preview(output), transcript);
    }

    /// Takes in the client's notice that a shell or an agent in the background has ended.
    pub(super) fn notify(&mut self, notice: Json, transcript: &mut Transcript) {
        let outcome = match notice.get("type").word() {
            "shell_completed" | "shell_detached_completed" => {
                notice.get("exitCode").number().map_or(Outcome::Unknown, Outcome::of_exit)
            }
            "agent_completed" if notice.get("status").word() == "failed" => Outcome::Failed(None),
            "agent_completed" | "agent_idle" => Outcome::Succeeded,
            _ => return,
        };
        self.end_task(&notice.first_of(&["shellId", "agentId"]).text(), outcome, "", transcript);
    }

    /// `task` is the id of a shell or an agent, or the id of the call that started an agent.
    pub(super) fn end_task(&mut self, task: &str, outcome: Outcome, output: &str, transcript: &mut Transcript) {
        self.background.end(task, outcome, output.trim(), transcript);
    }

    /// Ends the work that does not outlive the client.
    pub(super) fn quit(&mut self, transcript: &mut Transcript) {
        for task in std::mem::take(&mut self.attached) {
            self.end_task(&task, Outcome::Interrupted, "", transcript);
        }
    }

    /// Adds the summary with which the model closes its turn, unless that has been added.
    pub(super) fn complete_task(&mut self, summary: &str, transcript: &mut Transcript) {
        if summary.trim() != self.summary {
            summary.trim().clone_into(&mut self.summary);
            transcript.reply(&self.summary);
        }
    }

    /// A call that the user interrupts never gets a result.
    pub(super) fn interrupt(&mut self, transcript: &mut Transcript) {
        for open in self.open.iter() {
            open.finish(if open.state.denied { Outcome::Rejected } else { Outcome::Interrupted }, "", transcript);
        }
    }
}

/// A value in the first line of a report on an agent, which reads `… agent_id: audit, status: idle, …`.
fn reported<'t>(report: &'t str, name: &str) -> &'t str {
    let value = report.lines().next().and_then(|line| line.split_once(&format!(" {name}: ")));
    value.and_then(|(_, rest)| rest.split([',', ' ']).next()).unwrap_or_default().trim_end_matches('.')
}

/// An agent that is idle has answered, and waits for another message.
fn agent_outcome(status: &str) -> Outcome {
    if status == "idle" { Outcome::Succeeded } else { task_outcome(status, None) }
}

/// How a command ended, what it printed, and its shell's id if it goes on. The client says so in a last line.
fn command_result<'t>(text: &'t str, data: &Data) -> (Outcome, &'t str, Option<&'t str>) {
    let (printed, last) = text.trim_end().rsplit_once('\n').unwrap_or(("", text.trim_end()));
    let is_note = ["<shellId", "<command ", "<exited "].iter().any(|start| last.starts_with(start));
    let (printed, note) = if is_note { (printed, last.trim_end_matches('>')) } else { (text, "") };
    let in_note = note.rsplit_once("exit code ").and_then(|(_, code)| code.parse().ok());
    if let Some(code) = data.shell_execution.get("exitCode").number().or(in_note) {
        return (Outcome::of_exit(code), printed, None);
    }
    if note.contains("background") || note.contains("still running") {
        let id = note.split_once("Id: ").or(note.split_once("id: ")).and_then(|(_, rest)| rest.split(' ').next());
        return (Outcome::Running, printed, id);
    }
    (if data.success.raw() == "false" { Outcome::Failed(None) } else { Outcome::Unknown }, printed, None)
}

/// The client moves a long output to a temporary file and records only its start. This removes the notice about that.
fn preview(output: &str) -> &str {
    let preview = output.strip_prefix("Output too large to read at once").and_then(|rest| rest.split_once("chars):\n"));
    preview.map_or(output, |(_, preview)| preview)
}

/// The values of a form, with their names if there are several.
fn filled_in(form: Json) -> String {
    let fields = form.members();
    let value =
        |value: Json| if value.raw().starts_with(['"', '[']) { value.content().into() } else { value.raw().to_owned() };
    match fields[..] {
        [(_, only)] => value(only),
        _ => fields
            .iter()
            .map(|(name, given)| format!("{}: {}", name.text(), value(*given)))
            .collect::<Vec<_>>()
            .join("\n"),
    }
}
