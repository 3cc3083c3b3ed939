//! What every kind of store gives the reader.

use carry_core::{Result, Timestamp};

use crate::kit::jsonl::Json;

pub(super) trait Store {
    fn info(&self, session: &str) -> Result<Info>;

    /// Gives `each` a session's messages, until it returns true.
    fn messages(&self, session: &str, order: Order, each: &mut dyn FnMut(&Stored) -> Result<bool>) -> Result<()>;

    /// The size of a session's messages, in a store where the size of its file does not tell that.
    fn bytes(&self, _session: &str) -> Result<Option<u64>> {
        Ok(None)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    OldestFirst,
    NewestFirst,
}

impl Order {
    /// Puts a list that is oldest first in this order.
    pub(super) fn of<T>(self, mut list: Vec<T>) -> Vec<T> {
        if self == Self::NewestFirst {
            list.reverse();
        }
        list
    }
}

/// One message, as JSON text.
#[derive(Default)]
pub(super) struct Stored {
    pub(super) id: String,
    /// Its type, where that is kept outside `data`.
    pub(super) kind: String,
    pub(super) data: String,
    /// In version 1 the content is kept apart.
    pub(super) parts: Vec<String>,
}

/// The type of the message by which version 2 records that a session has moved.
pub(super) const MOVED: &str = "location-switched";

/// A folder that a session works in.
#[derive(Clone, Default)]
pub(super) struct Location {
    pub(super) directory: String,
    /// The path from the repository's root to `directory`.
    pub(super) subfolder: String,
}

impl Location {
    /// Where a session worked that names no folder, given its project's work tree. The project that stands for all
    /// folders outside a repository has the root there.
    pub(super) fn of_worktree(worktree: &str) -> Self {
        Self { directory: if worktree == "/" { "" } else { worktree }.to_owned(), ..Self::default() }
    }

    /// The location that a session's object or a move names.
    pub(super) fn of(object: Json) -> Self {
        Self {
            directory: object.get("directory").or(object.get("location").get("directory")).text().into(),
            subfolder: object.get("subpath").text().into(),
        }
    }
}

pub(super) struct Move {
    from: Location,
    pub(super) to: Location,
}

impl Move {
    /// Reads a message of the type [`MOVED`].
    pub(super) fn of(message: Json) -> Self {
        Self { from: Location::of(message.get("previous")), to: Location::of(message) }
    }
}

/// What is kept about a session apart from its messages.
#[derive(Default)]
pub(super) struct Info {
    pub(super) is_subagent: bool,
    /// Where the session works now.
    pub(super) location: Location,
    pub(super) moves: Vec<Move>,
    pub(super) title: String,
    pub(super) created: Timestamp,
    /// The first of the messages that `/undo` took back. They stay in the store until the next prompt.
    pub(super) undone_from: String,
    pub(super) headless: bool,
}

impl Info {
    /// From the session's object in a file.
    pub(super) fn of(session: Json) -> Self {
        Self {
            is_subagent: session.get("parentID").exists(),
            location: Location::of(session),
            title: session.get("title").text().into(),
            created: session.get("time").get("created").time().unwrap_or_default(),
            ..Self::of_state(session.get("revert"), session.get("permission"))
        }
    }

    /// Where the session began. The store overwrites its location at each move, but the move names the one before.
    pub(super) fn first_location(&self) -> &Location {
        match self.moves.first() {
            Some(first) if first.from.directory.is_empty() => &first.to,
            Some(first) => &first.from,
            None => &self.location,
        }
    }

    /// `opencode run` forbids questions, since nobody is there to answer. Nothing else marks its sessions.
    pub(super) fn of_state(revert: Json, permission: Json) -> Self {
        let forbids_questions =
            |rule: &Json| rule.get("permission").word() == "question" && rule.get("action").word() == "deny";
        let headless = permission.items().iter().any(forbids_questions);
        Self { undone_from: revert.get("messageID").text().into(), headless, ..Self::default() }
    }
}

/// Whether `object` is a session, as a file or an export has it.
pub(super) fn is_session(object: Json) -> bool {
    object.get("id").word().starts_with("ses_") && object.get("time").exists()
}
