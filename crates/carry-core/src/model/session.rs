//! Names and describes one assistant session.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::limit::Limit;
use super::timestamp::Timestamp;

/// Where a session is, and how it stood when it was found. Only its provider interprets `path` and `key`.
///
/// Two equal locators promise equal content: caches and the engine rely on that to skip unchanged sessions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Locator {
    /// The file, folder or database.
    pub path: PathBuf,
    /// Which session in it, where it holds several.
    pub key: Option<String>,
    /// The session's size.
    pub bytes: u64,
    /// When it was last written.
    pub modified: Timestamp,
    /// Any value that changes with the session where size and time do not, such as a hash of a title kept elsewhere.
    pub revision: u64,
}

impl Locator {
    /// A session at `path`, of unknown size and time.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    /// A session that is one file.
    pub fn of_file(path: impl Into<PathBuf>, metadata: &Metadata) -> Self {
        let modified = metadata.modified().map(Timestamp::from).unwrap_or_default();
        Self { bytes: metadata.len(), modified, ..Self::new(path) }
    }
}

/// Names a session across all assistants.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SessionKey {
    /// The id of its provider.
    pub source: String,
    /// The assistant's own id for it.
    pub id: String,
}

impl SessionKey {
    /// The session `id` of the provider `source`.
    pub fn new(source: impl Into<String>, id: impl Into<String>) -> Self {
        Self { source: source.into(), id: id.into() }
    }
}

/// What is known of a session without reading all of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Session {
    /// The id of its provider.
    pub source: String,
    /// The assistant's own id for it.
    pub id: String,
    /// Where it is.
    pub locator: Locator,
    /// The folder that the assistant was started in, spelled as the session's own system spells it.
    pub cwd: Option<PathBuf>,
    /// The folders that it moved to afterwards, in order, as with `/cd`. A `cd` in a shell command is no move.
    pub moves: Vec<PathBuf>,
    /// The last git branch that the session records.
    pub branch: Option<String>,
    /// The title that the user gave it, else the one that the client made up.
    pub title: Option<String>,
    /// The first thing that the user asked.
    pub first_prompt: Option<String>,
    /// The last model that answered.
    pub model: Option<String>,
    /// The time of its first record.
    pub created: Timestamp,
    /// The time of its last message.
    pub updated: Timestamp,
    /// Whether a script ran it, with nobody at the terminal.
    pub headless: bool,
    /// The limit that stopped its last turn, if one did.
    pub limit: Option<Limit>,
}

impl Session {
    /// A session of the provider `source`, with nothing else known yet.
    pub fn new(source: impl Into<String>, id: impl Into<String>, locator: Locator) -> Self {
        let (created, updated) = (locator.modified, locator.modified);
        Self { source: source.into(), id: id.into(), locator, created, updated, ..Self::default() }
    }

    /// Its name across all assistants.
    pub fn key(&self) -> SessionKey {
        SessionKey::new(&self.source, &self.id)
    }

    /// Whether `key` is its [key](Self::key). This allocates nothing.
    pub fn has_key(&self, key: &SessionKey) -> bool {
        self.id == key.id && self.source == key.source
    }

    /// Every folder that it has worked in, in order: [`Self::cwd`], and then [`Self::moves`].
    pub fn folders(&self) -> impl DoubleEndedIterator<Item = &Path> + Clone {
        self.cwd.iter().chain(&self.moves).map(PathBuf::as_path)
    }

    /// What to call it: its title, else its first prompt.
    pub fn name(&self) -> Option<&str> {
        self.title.as_deref().or(self.first_prompt.as_deref())
    }

    /// The start of its id, enough to tell it from others when typed.
    pub fn short_id(&self) -> &str {
        short_id(&self.id)
    }
}

/// Random UUIDs differ within 8 characters. Ids that start with a time, as UUIDv7 does, need more.
pub(crate) fn short_id(id: &str) -> &str {
    let is_uuid = id.len() == 36 && id.as_bytes()[8] == b'-';
    let length = match (is_uuid, id.as_bytes().get(14)) {
        (true, Some(b'7')) => 13,
        (true, _) => 8,
        (false, _) => 16,
    };
    &id[..id.floor_char_boundary(length)]
}

/// Whether what a client recorded as the branch is one. Clients write `HEAD` where none is checked out.
pub fn is_branch_name(name: &str) -> bool {
    !matches!(name, "" | "HEAD")
}
