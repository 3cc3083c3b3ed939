//! What the launchers of several assistants share.

use carry_core::launch::{Launch, Request};

/// The user's arguments and, where the handoff lies outside the working folder, `flag` with the handoff's folder.
pub(crate) fn allowing_folder(request: &Request, flag: &str) -> Launch {
    let launch = Launch::new().args(request.args);
    match request.outside_folder() {
        Some(folder) => launch.arg(flag).arg(folder),
        None => launch,
    }
}

/// Keeps Gemini CLI and its forks from taking `@name` in a prompt for a file to attach.
pub(crate) fn escape_mentions(prompt: &str) -> String {
    prompt.replace('@', r"\@")
}
