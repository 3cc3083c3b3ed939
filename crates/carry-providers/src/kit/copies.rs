//! Copies of a handoff, for assistants that read unasked only in scratch folders of their own.

use std::fs;
use std::path::{Path, PathBuf};

use carry_core::Timestamp;
use carry_core::launch::{Launch, Request};

use crate::kit::files::{files_in, modified};

use crate::kit::hash::sha256;

const PREFIX: &str = "carry-handoff-";
/// A session reads its copy with its first turn, and has the text from then on.
const KEPT_MILLIS: i64 = 24 * 60 * 60 * 1000;

/// A launch that first copies the handoff into `folder`, and the path of that copy.
pub fn copy_in(folder: &Path, request: &Request) -> (Launch, PathBuf) {
    let markdown = request.handover.markdown.as_str();
    let path = path_in(folder, markdown, "md");
    (Launch::new().file(&path, markdown), path)
}

/// The path in `folder` of a copy that is named after `text`. A later launch clears it away.
pub fn path_in(folder: &Path, text: &str, extension: &str) -> PathBuf {
    folder.join(format!("{PREFIX}{:.12}.{extension}", sha256(text)))
}

/// If `path` is a copy, clears away the old ones in its folder. One that cannot be removed stops no launch.
pub fn remove_old_beside(path: &Path, now: Timestamp) {
    let is_copy = |path: &Path| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PREFIX));
    let Some(folder) = path.parent().filter(|_| is_copy(path)) else { return };
    for copy in files_in(folder).into_iter().filter(|file| is_copy(file)) {
        if modified(&copy).is_some_and(|written| now.millis() - written.millis() > KEPT_MILLIS) {
            let _ = fs::remove_file(copy);
        }
    }
}
