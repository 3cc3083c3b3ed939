//! Replays the todo tools.

use std::ops::Range;

use carry_core::{EventId, Todo, TodoStatus};

use crate::kit::jsonl::Fields;
use crate::kit::tools::todo_list;

/// What a call does to the list.
pub(super) enum TodoEdit {
    Replace(Vec<Todo>),
    /// The id comes with the result.
    Create {
        id: String,
        text: String,
    },
    Update {
        id: String,
        text: Option<String>,
        status: Option<TodoStatus>,
    },
}

impl TodoEdit {
    pub(super) fn of_call(tool: &str, input: &Fields) -> Option<Self> {
        Some(match tool {
            "TodoWrite" => Self::Replace(todo_list(input.get("todos"), &["content"])),
            "TaskCreate" => Self::Create { id: String::new(), text: input.get("subject").string()? },
            "TaskUpdate" => Self::Update {
                id: input.get("taskId").raw().trim_matches('"').to_owned(),
                text: input.get("subject").string(),
                status: input.get("status").exists().then(|| TodoStatus::from_word(input.get("status").word())),
            },
            _ => return None,
        })
    }
}

/// The list after the edits that were not rewound. `rewound` is in descending order.
pub(super) fn replay(edits: Vec<(EventId, TodoEdit)>, rewound: &[Range<EventId>]) -> Vec<Todo> {
    let mut list: Vec<(String, Todo)> = Vec::new();
    for (event, edit) in edits {
        if rewound.get(rewound.partition_point(|range| range.start > event)).is_some_and(|range| range.contains(&event))
        {
            continue;
        }
        match edit {
            TodoEdit::Replace(todos) => list = todos.into_iter().map(|todo| (String::new(), todo)).collect(),
            TodoEdit::Create { id, text } => {
                // Ids start again when the client has begun a new list.
                if id == "1" {
                    list.clear();
                }
                list.push((id, Todo::new(TodoStatus::Pending, text)));
            }
            TodoEdit::Update { id, text, status } => {
                if let Some((_, todo)) = list.iter_mut().rfind(|(known, _)| *known == id) {
                    todo.status = status.unwrap_or(todo.status);
                    if let Some(text) = text {
                        todo.text = text;
                    }
                }
            }
        }
    }
    list.into_iter().map(|(_, todo)| todo).collect()
}
