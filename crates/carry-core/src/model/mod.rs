//! Sessions, what happens in them, and the names of things. It is plain data that every other module uses.

mod brief;
mod host;
mod ids;
mod kinds;
mod limit;
mod session;
mod timestamp;
mod transcript;

pub use self::brief::{Brief, TurnNote};
pub use self::host::Host;
pub(crate) use self::ids::{Author, BranchId, EntryId, SpanId, TaskId, TaskRef};
pub(crate) use self::kinds::Scope;
pub use self::kinds::{DecisionKind, Origin};
pub use self::limit::Limit;
pub(crate) use self::session::short_id;
pub use self::session::{Locator, Session, SessionKey, is_branch_name};
pub use self::timestamp::Timestamp;
pub(crate) use self::timestamp::days;
pub use self::transcript::{
    Actor, Call, CallKind, Change, ChangeKind, Conversation, Event, EventId, EventKind, Extent, Hunk, Outcome, Prompt,
    PromptKind, Skipped, Stop, Todo, TodoStatus, Transcript, Usage,
};
pub(crate) use self::transcript::{EditFilter, OutputFilter, is_file_of_secrets};
