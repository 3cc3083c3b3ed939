//! What the tool calls of several clients have in common.

use std::collections::VecDeque;

use carry_core::{CallKind, EventId, Outcome, Todo, TodoStatus, Transcript};

use crate::kit::jsonl::Json;

/// More calls than this are never open at once. Older ones lost their results to a crash.
const OPEN_CALLS: usize = 256;

/// Adds a call to those that await more records, and forgets the oldest if there are too many.
pub(crate) fn push_call<T>(calls: &mut VecDeque<T>, call: T) -> &mut T {
    if calls.len() == OPEN_CALLS {
        calls.pop_front();
    }
    calls.push_back_mut(call)
}

/// Whether a call of this kind, if it succeeds, prints only the client's stock words.
pub(crate) fn has_stock_output(kind: CallKind) -> bool {
    matches!(kind, CallKind::Edit | CallKind::Question | CallKind::Bookkeeping)
}

/// What the status in a notice about background work says of it.
pub(crate) fn task_outcome(status: &str, code: Option<i32>) -> Outcome {
    match status {
        "completed" => code.map_or(Outcome::Succeeded, Outcome::of_exit),
        "failed" => Outcome::Failed(code),
        "killed" | "stopped" | "cancelled" => Outcome::Interrupted,
        _ => Outcome::Running,
    }
}

/// Takes in how a background call ended. The first word on that counts: a command that the assistant stopped is then
/// reported as failed, with the signal's exit code.
pub(crate) fn end_background(event: EventId, outcome: Outcome, output: &str, transcript: &mut Transcript) {
    if let Some(call) = transcript.call_mut(event).filter(|call| call.outcome == Outcome::Running) {
        call.outcome = outcome;
    }
    transcript.set_output(event, output);
}

/// A todo list whose items have a `status`, and their text under one of `keys`.
pub(crate) fn todo_list(list: Json, keys: &[&str]) -> Vec<Todo> {
    let todo =
        |item: Json| Some(Todo::new(TodoStatus::from_word(item.get("status").word()), item.first_of(keys).string()?));
    list.items().into_iter().filter_map(todo).collect()
}

/// The texts in a question tool's list.
pub(crate) fn question_list(list: Json) -> Vec<String> {
    list.items().into_iter().map(|item| item.get("question").text().into_owned()).collect()
}
