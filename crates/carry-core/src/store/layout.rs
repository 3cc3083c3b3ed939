//! Where each file of a store lies.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::files::{read_text, write_if_changed};
use crate::model::{BranchId, SessionKey};
use crate::text::names;

/// The format that this release writes.
const FORMAT: u32 = 2;

/// What a store's folder holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Format {
    /// Nothing has been committed yet.
    Empty,
    One,
    Current,
}

/// The paths in one store's folder.
#[derive(Clone, Debug)]
pub(crate) struct Layout(PathBuf);

impl Layout {
    /// In a branch's folder, its own handoff and the folder of its named copies.
    pub(crate) const HANDOFF: &str = "handoff.md";
    pub(crate) const NAMED_COPIES: &str = "handoffs";

    pub(crate) fn new(folder: PathBuf) -> Self {
        Self(folder)
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.0
    }

    /// It is an error if the store is of a later format.
    pub(super) fn format(&self) -> Result<Format> {
        let Some(text) = read_text(&self.version())? else { return Ok(Format::Empty) };
        match text.trim().parse() {
            Ok(..FORMAT) => Ok(Format::One),
            Ok(FORMAT) => Ok(Format::Current),
            Ok(format) => Err(Error::NewerStore { path: self.0.clone(), format }),
            Err(_) => Err(Error::invalid(self.version(), "this should hold the number of the store's format")),
        }
    }

    pub(super) fn declare_current_format(&self) -> Result<()> {
        write_if_changed(&self.version(), format!("{FORMAT}\n").as_bytes())
    }

    pub(super) fn version(&self) -> PathBuf {
        self.0.join("version")
    }

    pub(super) fn lock(&self) -> PathBuf {
        self.0.join("lock")
    }

    pub(super) fn staging(&self) -> PathBuf {
        self.0.join("staging")
    }

    /// Holds all that could be shared with another clone, and nothing else.
    pub(super) fn shareable(&self) -> PathBuf {
        self.0.join("record")
    }

    pub(super) fn record(&self) -> PathBuf {
        self.shareable().join("facts.jsonl")
    }

    pub(crate) fn all_digests(&self) -> PathBuf {
        self.shareable().join("digests")
    }

    pub(crate) fn digests(&self, session: &SessionKey) -> PathBuf {
        self.all_digests().join(session_file(session))
    }

    /// Holds what is true of this machine alone.
    pub(super) fn local(&self) -> PathBuf {
        self.0.join("local")
    }

    pub(super) fn local_tables(&self) -> PathBuf {
        self.local().join("files.jsonl")
    }

    pub(super) fn local_state(&self) -> PathBuf {
        self.local().join("state.json")
    }

    /// Keyed hashes of the values that are known to be secrets in the project.
    pub(crate) fn secrets(&self) -> PathBuf {
        self.local().join("secrets")
    }

    /// Holds what this clone has pushed and pulled.
    pub(super) fn sharing(&self) -> PathBuf {
        self.local().join("sharing")
    }

    pub(super) fn merge_searches(&self) -> PathBuf {
        self.0.join("cache").join("merge-searches.json")
    }

    pub(super) fn read_marks(&self) -> PathBuf {
        self.0.join("cache").join("read-marks.json")
    }

    pub(crate) fn transcripts(&self) -> PathBuf {
        self.0.join("transcripts")
    }

    pub(crate) fn transcript(&self, session: &SessionKey) -> PathBuf {
        self.transcripts().join(session_file(session))
    }

    pub(crate) fn revisions(&self) -> PathBuf {
        self.0.join("revisions")
    }

    pub(crate) fn revision(&self, revision: &str) -> PathBuf {
        self.revisions().join(names::file_name(revision) + ".json")
    }

    pub(crate) fn launches(&self) -> PathBuf {
        self.0.join("launches")
    }

    pub(crate) fn branches(&self) -> PathBuf {
        self.0.join("branches")
    }

    pub(crate) fn branch(&self, branch: &BranchId) -> PathBuf {
        self.branches().join(names::file_name(&branch.to_string()))
    }

    pub(crate) fn handoff(&self, branch: &BranchId) -> PathBuf {
        self.branch(branch).join(Self::HANDOFF)
    }

    /// Holds the id of the revision that was last written to a branch's handoff.
    pub(crate) fn last_revision(&self, branch: &BranchId) -> PathBuf {
        self.branch(branch).join("revision")
    }

    pub(crate) fn named_copy(&self, branch: &BranchId, file: &str) -> PathBuf {
        self.branch(branch).join(Self::NAMED_COPIES).join(file)
    }

    pub(crate) fn saved_repository(&self, branch: &BranchId) -> PathBuf {
        self.branch(branch).join("repository.json")
    }
}

fn session_file(session: &SessionKey) -> String {
    names::file_name(&format!("{}/{}", session.source, session.id)) + ".json"
}
