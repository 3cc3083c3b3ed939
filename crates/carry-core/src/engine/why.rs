//! Answers why a line, a file or a commit is as it is.

use std::path::Path;

use super::Engine;
use crate::error::Result;
use crate::plugin::Found;
use crate::recall::path_from_root;
use crate::why::{Why, why};

impl Engine {
    /// The turns behind `subject`, which is `FILE:LINE`, `FILE` or a revision: the newest `limit` of them.
    ///
    /// It reads those of `sessions` that are this project's, the saved transcripts and the digests, and writes nothing.
    /// Having no evidence is not an error. A subject that does not exist is one.
    pub fn why(&self, subject: &str, sessions: &[Found], limit: usize) -> Result<Why> {
        let sessions = self.past_sessions(sessions.iter().filter(|found| self.owns(&found.session)).cloned())?;
        why(&self.project, &*self.store.snapshot()?, &sessions, subject, limit)
    }

    /// A path that is absolute or relative to the working folder, as one from the project's root. It need not exist, and
    /// it is an error if it leads out of the project.
    pub fn path_from_root(&self, path: &Path) -> Result<String> {
        path_from_root(&self.project, path)
    }
}
