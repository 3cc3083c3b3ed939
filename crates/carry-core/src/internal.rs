//! What carry's own crates share. It is no part of the API, which is why they ask for one another's exact version.

pub use crate::digest::BackgroundWork;
pub use crate::engine::{
    Pending, background_work, forget_in_all, has_expired, holds, is_in_a_turn, is_small_talk, pending_sessions,
    session_of_branch, skips_next_start, target_files,
};
pub use crate::files::{decode_text, write_atomically};
pub use crate::model::is_branch_name;
pub use crate::project::{
    FolderSecrets, folder_name, forgotten_sessions, hooks_log, is_work_tree, known_roots, note_forgotten,
    note_worktrees, session_index,
};
pub use crate::recall::{Listed, Rank, Said, SessionMatch, SessionQuery, SessionSearch, Verdict};
pub use crate::text::marker::opens_written_session;
pub use crate::text::{Fence, counted, one_line};

/// Set in the environment of a process whose hooks are to do nothing, such as an assistant that is summarizing.
pub const NO_HOOKS: &str = "CARRY_NO_HOOKS";
/// How the name of the folder starts in which an assistant summarizes. A session that it saves there is not listed.
pub const SUMMARIZER_FOLDER: &str = "carry-summarizer-";
