//! What the tool calls of several clients have in common.

use std::collections::VecDeque;

use carry_core::{CallKind, Todo, TodoStatus};

use super::Json;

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
