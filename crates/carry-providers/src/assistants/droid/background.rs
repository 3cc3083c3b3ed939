//! Reads the start and the end of a command or a subagent that works in the background.

use carry_core::{CallKind, Outcome};

use crate::kit::calls::task_outcome;
use crate::kit::dialogue::Dialogue;
use crate::kit::jsonl::Json;
use crate::kit::text::{labelled, number_after};

/// The name under which the call `id` goes on, if its `result` says that it has only started.
pub(super) fn started<'a>(id: &'a str, kind: CallKind, result: &'a str) -> Option<&'a str> {
    match kind {
        CallKind::Shell if result.starts_with("Background process started") => Some(id),
        CallKind::Agent if result.starts_with("Task launched in background") => Some(labelled(result, "task_id:")),
        _ => None,
    }
}

/// Reads the message `id` if it is the client's report of an end, and says whether it is.
pub(super) fn ended(id: &str, content: Json, dialogue: &mut Dialogue) -> bool {
    let Some((sort, call)) = id.split_once("-completion:") else { return false };
    let text = content.content();
    let (head, output) = text.split_once("\noutput:").unwrap_or((&text, ""));
    if sort == "execute" {
        let outcome = number_after(labelled(head, "exit_status:"), "code").map_or(Outcome::Unknown, Outcome::of_exit);
        dialogue.task_ended(call, outcome, output.trim());
    } else {
        let outcome = match labelled(head, "reason:") {
            "error" => Outcome::Failed(None),
            reason => Some(task_outcome(reason, None)).filter(|it| *it != Outcome::Running).unwrap_or(Outcome::Unknown),
        };
        dialogue.task_ended(labelled(head, "task_id:"), outcome, output.trim());
    }
    true
}
