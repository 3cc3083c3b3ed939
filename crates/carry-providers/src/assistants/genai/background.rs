//! Work that goes on after its call has returned: commands, monitors, agents and wakeups.

use carry_core::{Call, CallKind, Outcome, Transcript};

use crate::kit::calls::{Background, task_outcome};
use crate::kit::jsonl::Fields;
use crate::kit::tags::element;

/// Qwen Code keeps one wakeup at most, and the record of its firing does not name it.
pub(super) const WAKEUP: &str = "wakeup";

/// How a result opens when its work goes on.
const LAUNCHES: &[&str] = &[
    "Background agent launched",
    "Background shell started",
    "Command is running in background",
    "Command moved to background",
    "Monitor started",
];

/// The names by which later records may know the task that a result announces. `None` if it announces none.
pub(super) fn started_task(kind: CallKind, result: &str) -> Option<Vec<&str>> {
    if kind == CallKind::Bookkeeping && result.starts_with("Scheduled loop wakeup") {
        return Some(vec![WAKEUP]);
    }
    if !matches!(kind, CallKind::Shell | CallKind::Agent) || !LAUNCHES.iter().any(|launch| result.starts_with(launch)) {
        return None;
    }
    let value = |label| result.split_once(label)?.1.split([' ', '\n', ')']).next();
    let labels = ["\nid: ", "\ntask_id: ", "\nagentId: ", "\npid: ", "PID: "];
    Some(labels.into_iter().filter_map(value).map(|name| name.trim_end_matches('.')).collect())
}

/// The tasks that a call stops if it succeeds. Gemini CLI has no tool for that, so its model uses `kill`.
pub(super) fn stopped_tasks(call: &Call, args: &Fields) -> Vec<String> {
    if call.tool == "task_stop" {
        return Vec::from_iter(args.get("task_id").string());
    }
    let killed =
        call.subject.strip_prefix("kill ").filter(|rest| call.kind == CallKind::Shell && !rest.starts_with("-0"));
    let killed = killed.and_then(|rest| rest.split([';', '&', '|', '\n']).next()).unwrap_or_default();
    killed.split_whitespace().map(|process| process.trim_start_matches('-').to_owned()).collect()
}

/// Takes in Qwen Code's notices that tasks have ended.
pub(super) fn notify(tasks: &mut Background, notices: &str, transcript: &mut Transcript) {
    for notice in notices.split("</task-notification>") {
        let field = |name| element(notice, name).unwrap_or_default();
        let code = field("result").strip_prefix("exited with code ").unwrap_or(field("exit-code")).parse().ok();
        let outcome = task_outcome(field("status"), code);
        if outcome == Outcome::Running {
            continue;
        }
        let printed = notice.split_once("<output-tail").and_then(|(_, tail)| tail.split(['>', '<']).nth(1));
        let printed = printed.unwrap_or(if code.is_some() { "" } else { field("result") });
        tasks.end(field("task-id"), outcome, &unescape(printed.trim()), transcript);
    }
}

/// Takes in Gemini CLI's list of processes, whose lines read ``- [PID 7] EXITED: `make` (Exit Code: 2)``.
pub(super) fn note_listing(tasks: &mut Background, listing: &str, transcript: &mut Transcript) {
    for (process, rest) in listing.split("- [PID ").filter_map(|entry| entry.split_once("] EXITED")) {
        let code = rest.rsplit_once("(Exit Code: ").and_then(|(_, code)| code.split(')').next()?.parse().ok());
        tasks.end(process, code.map_or(Outcome::Interrupted, Outcome::of_exit), "", transcript);
    }
}

fn unescape(xml: &str) -> String {
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&amp;", "&")];
    entities.into_iter().fold(xml.to_owned(), |text, (entity, plain)| text.replace(entity, plain))
}
