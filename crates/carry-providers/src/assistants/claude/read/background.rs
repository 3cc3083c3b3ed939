//! Work that goes on after its call has returned: commands, monitors, agents, teammates and timers.

use carry_core::{EventId, Outcome, Timestamp, Transcript};

use super::record::Details;
use crate::kit::calls::{Background, task_outcome};
use crate::kit::jsonl::{Fields, Json};
use crate::kit::tags::{element, leading_element};

/// A session has one wakeup at most, since each replaces the last. The client gives it no id.
const WAKEUP: &str = "wakeup";

/// How a result opens when its work goes on, up to the task's id. Not every result has details that say so.
const LAUNCHES: &[&str] = &["Command running in background with ID: ", "Monitor started (task "];

/// How a monitor's last event opens. The notice that holds it has no status.
const MONITOR_ENDS: &[&str] = &["[Monitor expired", "[Monitor stopped", "[Monitor timed out"];

/// No record has more messages of teammates. The bound keeps unclosed ones from costing quadratic time.
const MOST_MESSAGES: usize = 256;

/// What a call may do to background work.
pub(super) enum Intent {
    /// It may start a task.
    Start,
    /// It stops the task with this id.
    Stop(String),
    /// It reports on the task with this id.
    Poll(String),
    /// It writes to the agent of this name, which sets one that is idle to work again.
    Message(String),
    Wakeup,
    /// It schedules a prompt, to be sent once or again and again.
    Schedule {
        repeats: bool,
    },
}

impl Intent {
    pub(super) fn of_call(tool: &str, input: &Fields) -> Option<Self> {
        let task = || input.first_of(&["task_id", "shell_id", "bash_id", "id"]).word().to_owned();
        Some(match tool {
            "Agent" | "Bash" | "Monitor" | "PowerShell" | "Task" | "Workflow" => Self::Start,
            "CronDelete" | "KillBash" | "KillShell" | "TaskStop" => Self::Stop(task()),
            "BashOutput" | "TaskOutput" => Self::Poll(task()),
            "SendMessage" => Self::Message(input.first_of(&["to", "recipient"]).word().to_owned()),
            "ScheduleWakeup" if input.get("stop").is_true() => Self::Stop(WAKEUP.to_owned()),
            "ScheduleWakeup" => Self::Wakeup,
            "CronCreate" => Self::Schedule { repeats: input.get("recurring").raw() != "false" },
            _ => return None,
        })
    }
}

#[derive(Default)]
pub(super) struct Tasks {
    running: Background,
    /// The names of the teammates, which are also the ids of their tasks.
    teammates: Vec<String>,
    /// When the wakeup is due.
    due: Option<Timestamp>,
    /// The scheduled prompts, each with whether it repeats.
    scheduled: Vec<(String, bool)>,
}

impl Tasks {
    /// Takes in the result of the call at `event`, which succeeded. Returns true if its work goes on.
    pub(super) fn succeeded(
        &mut self,
        intent: &Intent,
        event: EventId,
        output: &str,
        details: &Details,
        transcript: &mut Transcript,
    ) -> bool {
        let task = match intent {
            Intent::Start if details.status.word() == "teammate_spawned" => {
                self.teammates.push(details.name.word().to_owned());
                details.name.word()
            }
            Intent::Start => started_task(output, details),
            Intent::Message(name) if self.teammates.contains(name) && !self.running.has(name, transcript) => name,
            Intent::Message(_) => details.resumed_agent_id.word(),
            // The client answers so when no wakeup could be set.
            Intent::Wakeup if details.scheduled_for.raw() == "0" => "",
            Intent::Wakeup => {
                self.running.end(WAKEUP, Outcome::Succeeded, "", transcript);
                self.due = details.scheduled_for.time();
                WAKEUP
            }
            Intent::Schedule { repeats } => {
                self.scheduled.push((details.id.word().to_owned(), *repeats));
                details.id.word()
            }
            Intent::Stop(task) => {
                self.running.end(name_of(task), Outcome::Interrupted, "", transcript);
                ""
            }
            Intent::Poll(task) => {
                let field = |name| element(output, name).unwrap_or_default().trim();
                let printed = element(output, "output")
                    .map_or_else(|| [field("stdout"), field("stderr")].join("\n"), String::from);
                let outcome = task_outcome(field("status"), field("exit_code").parse().ok());
                self.running.end(task, outcome, printed.trim(), transcript);
                ""
            }
        };
        if !task.is_empty() {
            self.running.start(task, event, transcript);
        }
        !task.is_empty()
    }

    /// Takes in a call that failed. If that is because its task is over, no other record may say so.
    pub(super) fn failed(&mut self, intent: &Intent, error: &str, transcript: &mut Transcript) {
        if let Intent::Stop(task) | Intent::Poll(task) = intent
            && ["No shell found", "No task found", "is not running"].iter().any(|sign| error.contains(sign))
        {
            self.running.end(task, Outcome::Unknown, "", transcript);
        }
    }

    /// Takes in the client's notices about tasks, and the messages of teammates.
    pub(super) fn notify(&mut self, notices: &str, transcript: &mut Transcript) {
        for notice in notices.split_inclusive("-notification>") {
            let field = |name| element(notice, name).unwrap_or_default().trim();
            let code = field("summary").rsplit_once("exit code ").map(|(_, code)| code.trim_end_matches([')', '.']));
            let has_expired = MONITOR_ENDS.iter().any(|end| field("event").starts_with(end));
            let status = if has_expired { "stopped" } else { field("status") };
            let outcome = task_outcome(status, code.and_then(|code| code.parse().ok()));
            // One notice lists all the tasks that the client stopped when it last quit.
            let heading = notice.split("<summary>").next().unwrap_or_default();
            for tag in ["<task-id>", "<shell-id>", "<agent-id>"] {
                for task in heading.split(tag).skip(1).filter_map(|rest| rest.split('<').next()) {
                    self.running.end(task.trim(), outcome, field("result"), transcript);
                }
            }
        }
        for (start, _) in notices.match_indices("<teammate-message ").take(MOST_MESSAGES) {
            let message = &notices[start..];
            let Some(body) = leading_element(message).map(|message| Json::of(message.body.trim())) else { break };
            if matches!(body.get("type").word(), "idle_notification" | "shutdown_approved") {
                let name = message.split('"').nth(1).unwrap_or_default();
                self.running.end(name_of(name), Outcome::Succeeded, "", transcript);
            }
        }
    }

    /// Takes in a message in the user's role. A wakeup that was due by then has fired, though older versions do not
    /// record that, and an agent that hands back its report has finished.
    pub(super) fn note_message(&mut self, time: Option<Timestamp>, origin: Json, transcript: &mut Transcript) {
        if self.due.take_if(|due| Some(*due) <= time).is_some() {
            self.running.end(WAKEUP, Outcome::Succeeded, "", transcript);
        }
        if origin.get("handback").is_true() {
            self.running.end(
                name_of(origin.first_of(&["senderTaskId", "from"]).word()),
                Outcome::Succeeded,
                "",
                transcript,
            );
        }
    }

    /// Takes in the record that a timer has fired. `task` is its id, in the versions that give one.
    pub(super) fn fire(&mut self, task: &str, transcript: &mut Transcript) {
        let is_meant = |(id, repeats): &&(String, bool)| id == task || task.is_empty() && !repeats;
        let is_wakeup = task.is_empty() && self.running.has(WAKEUP, transcript);
        match self.scheduled.iter().filter(is_meant).find(|(id, _)| !is_wakeup && self.running.has(id, transcript)) {
            Some((_, true)) => {}
            Some((id, false)) => self.running.end(id, Outcome::Succeeded, "", transcript),
            None => self.running.end(WAKEUP, Outcome::Succeeded, "", transcript),
        }
    }
}

/// The id of the task that a result announces, or else the empty string.
fn started_task<'t>(output: &'t str, details: &Details<'t>) -> &'t str {
    let agent = if details.status.word().ends_with("_launched") { details.agent_id } else { Json::default() };
    let in_text = || {
        let of_agent = || Some(output.strip_prefix("Async agent launched")?.split_once("agentId: ")?.1);
        let rest = LAUNCHES.iter().find_map(|launch| output.strip_prefix(launch)).or_else(of_agent)?;
        rest.split(|c: char| !c.is_ascii_alphanumeric()).next()
    };
    match agent.or(details.background_task_id).or(details.task_id).word() {
        "" => in_text().unwrap_or_default(),
        task => task,
    }
}

/// A teammate's id is its name, with or without `@` and its team's.
fn name_of(id: &str) -> &str {
    id.split('@').next().unwrap_or_default()
}
