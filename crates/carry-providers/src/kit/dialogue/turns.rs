//! What the user takes back or clears away.

use std::sync::Arc;

use carry_core::{EventId, Todo};

use super::Dialogue;

/// The start of a turn, and what a rewind to it restores.
pub(super) struct TurnStart {
    /// The client's name for the turn.
    name: String,
    first: EventId,
    todos: Arc<[Todo]>,
}

impl Dialogue<'_> {
    /// Says that the turn which the client calls `name` begins here. If one of that name began before, the user has
    /// rewound to it.
    pub fn begin_turn(&mut self, name: &str) {
        if !self.is_in_subagent() {
            self.rewind_to(name);
            let (first, todos) = (self.transcript.next_id(), Arc::clone(&self.todos));
            self.turns.push(TurnStart { name: name.to_owned(), first, todos });
        }
    }

    /// Takes back the turn that the client calls `name`, and all after it.
    pub fn rewind_to(&mut self, name: &str) {
        // A damaged file with very many turns must not make this slow.
        let mut recent = self.turns.iter().rev().take(4_096);
        if let Some(later) = recent.position(|turn| !name.is_empty() && turn.name == name) {
            self.undo(later + 1);
        }
    }

    /// Takes back the last `count` turns, and what they did to the todo list.
    pub fn undo(&mut self, count: usize) {
        if self.is_in_subagent() {
            return;
        }
        let Some(turn) = self.turns.drain(self.turns.len().saturating_sub(count)..).next() else { return };
        self.transcript.retract(turn.first..self.transcript.next_id());
        self.todos(turn.todos.to_vec());
        self.outline.limit = None;
        self.ends_in_reply = false;
    }

    /// Says that the user has emptied the model's context. The earlier turns took place, so they stay, but their todo
    /// list is no longer being worked on, and the next request may begin another task.
    pub fn clear(&mut self) {
        self.is_cleared = true;
        self.todos(Vec::new());
    }
}
