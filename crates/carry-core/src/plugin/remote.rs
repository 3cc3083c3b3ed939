//! A place that several clones of a repository can write to and read from.

use std::collections::BTreeMap;
use std::path::Path;

use crate::error::Result;

/// A remote of the project's repository. Each clone keeps one ref there, whose commit is a flat set of files.
///
/// A method that takes `scratch` may keep files in that folder, and nowhere else. The engine gives the same folder to all
/// calls of one push or pull, and removes it afterwards. All that a remote returns is untrusted.
pub trait Remote {
    /// What the user calls it, such as `origin`.
    fn name(&self) -> &str;

    /// Where it is, without any credentials.
    fn address(&self) -> &str;

    /// The ref of every clone, by the part of its name after `refs/carry/`, with the id of its commit.
    fn refs(&self, scratch: &Path) -> Result<BTreeMap<String, String>>;

    /// Downloads these commits. It fails once that has taken more than about `most_bytes`.
    fn fetch(&self, scratch: &Path, commits: &[&str], most_bytes: u64) -> Result<()>;

    /// Says what a commit that has been fetched holds.
    fn list(&self, scratch: &Path, commit: &str) -> Result<Listing>;

    /// The content of those files of a commit that have these `names`, in their order.
    fn read(&self, scratch: &Path, commit: &str, names: &[&str]) -> Result<Vec<Vec<u8>>>;

    /// Makes a commit of `files` for the ref `name`, and gives its id. It has no parent, and nothing is sent yet.
    fn commit(
        &self,
        scratch: &Path,
        name: &str,
        author: Option<&str>,
        files: &BTreeMap<String, Vec<u8>>,
    ) -> Result<String>;

    /// Moves the ref `name` from the commit `from` to the commit `to`. `None` stands for its absence. It fails if the ref
    /// is not at `from`.
    fn update(&self, scratch: &Path, name: &str, from: Option<&str>, to: Option<&str>) -> Result<()>;
}

/// What a commit of a [`Remote`] holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listing {
    /// The e-mail address or the name that the commit gives as its author's.
    pub author: Option<String>,
    /// The size of each plain file at its top, by name.
    pub files: BTreeMap<String, u64>,
}
