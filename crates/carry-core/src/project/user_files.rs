//! Where the files lie that all of a user's projects share, and that may hold a session's words.

use std::path::PathBuf;

use crate::model::Host;
use crate::store::Layout;

/// The cache of the sessions' titles and first prompts.
pub fn session_index(host: &Host) -> PathBuf {
    host.cache_home().join("carry").join("index")
}

/// The hooks' log. Each line has a time, a source and a message, with a space between them.
pub fn hooks_log(host: &Host) -> PathBuf {
    host.data_home().join("carry").join("hooks").join("failures.log")
}

/// The store of the rules for all projects.
pub(crate) fn user_store(host: &Host) -> Layout {
    Layout::new(host.data_home().join("carry").join("rules"))
}
