//! Reads what the client tells the model about commands, and about work in the background.

use carry_core::Outcome;

use crate::kit::dialogue::Dialogue;
use crate::kit::text::number_after;

/// The ids of the commands and subagents that have gone to the background.
#[derive(Default)]
pub(super) struct Tasks {
    commands: Vec<String>,
    subagents: Vec<String>,
}

impl Tasks {
    /// Leaves the call of `tool` running if its `result` says that it goes on, and says whether it does.
    pub(super) fn start(&mut self, tool: &str, result: &str, dialogue: &mut Dialogue) -> bool {
        let (list, task) = if tool == "invoke_subagent" {
            (&mut self.subagents, result.split_once("\"conversationId\":").and_then(|(_, rest)| rest.split('"').nth(1)))
        } else {
            let is_started = result.lines().next().is_some_and(|line| line.to_lowercase().contains("background"));
            (&mut self.commands, word_after(result, "task id: ").filter(|_| is_started))
        };
        let Some(task) = task else { return false };
        list.push(task.to_owned());
        dialogue.backgrounded(tool, task);
        true
    }

    /// Reads a `SYSTEM_MESSAGE`, which may hold several messages.
    pub(super) fn report(&mut self, content: &str, dialogue: &mut Dialogue) {
        for message in content.split("\n[Message] ") {
            self.message(message.trim_end().trim_end_matches("</SYSTEM_MESSAGE>"), dialogue);
        }
    }

    fn message(&mut self, message: &str, dialogue: &mut Dialogue) {
        // A command may print anything, so only what comes before its output is the client's.
        let head = String::from_iter(message.split_inclusive('\n').take_while(|line| !is_label(line)));
        let output = message[head.len()..].split_once('\n').map_or("", |(_, output)| output);
        let (sender, code) = (word_after(&head, "sender="), head.lines().find_map(exit_code));
        if sender == Some("system") && head.contains("background tasks have been stopped") {
            for task in self.commands.drain(..).chain(self.subagents.drain(..)) {
                dialogue.task_ended(&task, Outcome::Interrupted, "");
            }
        }
        // A command also sends messages while it runs.
        let has_ended = |sender: &&str| code.is_some() || self.subagents.iter().any(|known| known == sender);
        let named = head.split_once("Task id \"").and_then(|(_, rest)| rest.split_once('"'));
        let Some((task, rest)) = named.or(sender.filter(has_ended).map(|sender| (sender, ""))) else { return };
        let is_stopped = rest.trim_start().starts_with("was cancel");
        let outcome = if is_stopped { Outcome::Interrupted } else { code.map_or(Outcome::Unknown, Outcome::of_exit) };
        dialogue.task_ended(task, outcome, output.rsplit_once("\nLog: file:").map_or(output, |(own, _)| own).trim());
    }
}

/// Whether `line` stands above a command's output.
pub(super) fn is_label(line: &str) -> bool {
    matches!(line.trim(), "Command output:" | "Output:" | "Stdout:" | "Stderr:")
}

/// The exit code in a line of the client's about a command.
pub(super) fn exit_code(line: &str) -> Option<i32> {
    let line = line.to_lowercase();
    let openings = ["command failed with exit code:", "command exited with code"];
    let code = openings.iter().find_map(|words| number_after(&line, words));
    code.or_else(|| line.contains("command completed successfully").then_some(0))
}

fn word_after<'a>(text: &'a str, marker: &str) -> Option<&'a str> {
    text.split_once(marker)?.1.split_whitespace().next()
}
