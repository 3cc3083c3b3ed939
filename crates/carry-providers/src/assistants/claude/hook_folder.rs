//! Works out which folder a hook is about.
//!
//! Neither thing that the client says will do alone. The payload's `cwd` follows the session when it moves, but it also
//! follows a `cd` in a shell command. `CLAUDE_PROJECT_DIR` stays where the client was started, even after `/cd` and
//! `/clear`. The session's file tells the two apart, since the client keeps it under the name of the session's folder.

use std::path::{Path, PathBuf};

use carry_core::integration::HookEvent;

use super::read::records_a_move;
use crate::kit::history::dashed;

/// The client cuts the name for a folder to this length, and then adds a hash.
pub(super) const NAME_LENGTH: usize = 200;

/// The folder that the session of `event` works in. `started_in` is the value of `CLAUDE_PROJECT_DIR`.
pub(super) fn session_folder(event: &HookEvent, started_in: Option<&Path>) -> PathBuf {
    let shell = event.cwd.as_path();
    let file = event.transcript.as_deref();
    let stored_under = file.and_then(|file| file.parent()?.file_name()?.to_str()).unwrap_or_default();
    // A name that was cut also fits the subfolders, so the outermost folder that fits is taken.
    let named = shell.ancestors().filter(|folder| is_name_of(stored_under, folder)).last();
    match named.or(started_in) {
        // Older versions leave the file where it is when the session enters a worktree.
        Some(folder) if shell.starts_with(folder.join(".claude").join("worktrees")) => shell,
        Some(folder) if shell.starts_with(folder) => folder,
        // A command can also take the shell to a folder that was added to the session with `/add-dir`.
        Some(folder) if file.is_some_and(|file| matches!(records_a_move(file), Ok(false))) => folder,
        _ => shell,
    }
    .to_owned()
}

fn is_name_of(name: &str, folder: &Path) -> bool {
    let spelled = dashed(folder);
    if spelled.len() <= NAME_LENGTH { name == spelled } else { name.starts_with(&spelled[..NAME_LENGTH]) }
}
