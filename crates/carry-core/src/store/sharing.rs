//! What this clone has pushed and pulled. It is kept apart from the local state, which every hook reads.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::layout::Layout;
use super::lock::Lock;
use super::{read_json, to_json};
use crate::error::{Error, Result};
use crate::files::{create_private_folder, write_if_changed};

/// It holds ids and hashes, and none of a session's words.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SharingState {
    /// By a hash of the remote's address.
    pub(crate) sent: BTreeMap<String, Sent>,
    /// By the [clone](crate::record::Source::clone) that each ref belongs to.
    pub(crate) received: BTreeMap<String, Received>,
}

/// What has been pushed to one remote.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Sent {
    /// The remote's name.
    pub(crate) remote: String,
    /// The last part of the name of this clone's ref. It has another on each remote, since those may hold different work.
    pub(crate) name: String,
    /// The commits that the ref may be at: the last that arrived, and any that were on their way since.
    pub(crate) commits: BTreeSet<String>,
    /// A hash of the files that arrived last. It is empty until a push has succeeded.
    pub(crate) content: String,
    /// A hash of what had been forgotten and erased by then.
    pub(crate) erased: String,
    pub(crate) selection: Selection,
}

/// What the user has asked to be sent. It only grows, since each push replaces the whole ref.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Selection {
    /// A key for each span, entry and other fact.
    pub(crate) items: BTreeSet<String>,
    /// For the spans whose transcripts go too, by the same key, the last turn that does.
    pub(crate) transcripts: BTreeMap<String, usize>,
}

impl Selection {
    pub(crate) fn extend(&mut self, other: &Self) {
        self.items.extend(other.items.iter().cloned());
        for (span, last) in &other.transcripts {
            let own = self.transcripts.entry(span.clone()).or_default();
            *own = (*last).max(*own);
        }
    }
}

/// Another clone's ref, as it was last taken in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Received {
    /// Hashes of the name and the address of the remote that it is on. The user may change either.
    pub(crate) remote: [String; 2],
    /// A hash of its commit and of who the user was. It is empty if the ref has to be read again.
    pub(crate) reading: String,
    /// How many of its facts the record had afterwards. If it has fewer now, the ref is read again.
    pub(crate) facts: usize,
    /// Hashes of the sessions that the user has had forgotten in that clone.
    pub(crate) forgotten: BTreeSet<String>,
    /// The same if it is a teammate's, each hashed with their name. Those sessions are left out of their other refs too.
    pub(crate) withdrawn: BTreeSet<String>,
    /// Its full name.
    pub(crate) reference: String,
    /// Short hashes of the sessions that it holds.
    pub(crate) sessions: BTreeSet<String>,
}

impl SharingState {
    pub(crate) fn read(layout: &Layout) -> Result<Self> {
        Ok(read_json(&state_file(&layout.sharing()))?.unwrap_or_default())
    }

    /// Whether this clone put its ref at `commit`, by whichever address.
    pub(crate) fn has_pushed(&self, commit: &str) -> bool {
        self.sent.values().any(|sent| sent.commits.contains(commit))
    }

    /// The name of this clone's ref among a remote's `refs`, and its commit.
    pub(crate) fn own_ref<'a>(&self, refs: &'a BTreeMap<String, String>) -> Option<(&'a String, &'a String)> {
        refs.iter()
            .find(|(name, commit)| self.sent.values().any(|sent| sent.name == **name && sent.commits.contains(*commit)))
    }

    /// The names of the remotes that hold a ref of this clone.
    pub(crate) fn remotes(&self) -> BTreeSet<String> {
        self.sent.values().filter(|sent| !sent.content.is_empty()).map(|sent| sent.remote.clone()).collect()
    }
}

/// One push or pull. No other can run in the same clone until it is dropped.
pub(crate) struct Transfer {
    pub(crate) state: SharingState,
    folder: PathBuf,
    scratch: PathBuf,
    _lock: Lock,
}

impl Transfer {
    pub(crate) fn begin(layout: &Layout) -> Result<Self> {
        let folder = layout.sharing();
        let lock = Lock::take(&Layout::new(folder.clone()), None)?;
        let scratch = folder.join("scratch");
        // A transfer that was killed leaves its files behind.
        _ = fs::remove_dir_all(&scratch);
        create_private_folder(&scratch).map_err(Error::io(&scratch))?;
        Ok(Self { state: SharingState::read(layout)?, folder, scratch, _lock: lock })
    }

    /// A folder for git's objects, so that none is left in the repository when its text is later forgotten.
    pub(crate) fn scratch(&self) -> &Path {
        &self.scratch
    }

    pub(crate) fn save(&self) -> Result<()> {
        let path = state_file(&self.folder);
        write_if_changed(&path, &to_json(&path, &self.state)?)
    }
}

impl Drop for Transfer {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.scratch);
    }
}

/// Removes the files of a transfer that was killed, unless another is under way.
pub(crate) fn clear_scratch(layout: &Layout) {
    let folder = layout.sharing();
    if folder.join("scratch").exists()
        && let Ok(_lock) = Lock::take(&Layout::new(folder.clone()), Some(std::time::Duration::ZERO))
    {
        _ = fs::remove_dir_all(folder.join("scratch"));
    }
}

fn state_file(folder: &Path) -> PathBuf {
    folder.join("state.json")
}
