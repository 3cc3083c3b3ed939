//! The todo list. The model keeps it with SQL in a database of the session's own, and before that as Markdown.

use carry_core::{Todo, TodoStatus};

/// The items of a Markdown checklist.
pub(super) fn in_checklist(markdown: &str) -> Vec<Todo> {
    let item = |line: &str| {
        let (mark, text) =
            line.trim_start().strip_prefix(['-', '*'])?.trim_start().strip_prefix('[')?.split_once("] ")?;
        let status = if mark.eq_ignore_ascii_case("x") { TodoStatus::Done } else { TodoStatus::Pending };
        Some(Todo::new(status, text.trim()))
    };
    markdown.lines().filter_map(item).collect()
}

/// Sets the list from the database beside the events. One that cannot be read counts as a damaged record.
#[cfg(feature = "sqlite")]
pub(super) fn read_database(events: &std::path::Path, transcript: &mut carry_core::Transcript) {
    let Some(file) = super::beside(events, "session.db") else { return };
    let todos = crate::kit::sqlite::Database::open(&file.path, "Copilot CLI").and_then(|database| {
        let todo = |row: &crate::kit::sqlite::Row| Todo::new(TodoStatus::from_word(&row.text(1)), row.text(0));
        let query = "SELECT title, status FROM todos ORDER BY rowid";
        if database.has_table("todos")? { database.all(query, &[], todo) } else { Ok(Vec::new()) }
    });
    match todos {
        Ok(todos) if todos.is_empty() => {}
        Ok(todos) => transcript.set_todos(todos),
        Err(_) => transcript.skip_damaged(1),
    }
}
