//! What the engine needs to know from version control.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::blame::{FileDiff, FileVersion, LineOrigin};
use crate::error::Result;
use crate::model::{BranchId, Change, Timestamp};

/// One work tree of a repository. No method writes to it, and each gives the state at the time of the call.
///
/// Paths of files are relative to the work tree's root, with `/` between their parts.
pub trait Repository: Send + Sync {
    /// The root of this work tree.
    fn work_tree(&self) -> &Path;

    /// The repository's own folder, which all of its work trees share.
    fn common_dir(&self) -> &Path;

    /// What is checked out. During a rebase that is the branch being rebased.
    fn head(&self) -> Result<Head>;

    /// The uncommitted changes and recent commits. A failure to read them is an error, never a clean state.
    fn state(&self) -> Result<RepositoryState>;

    /// The roots of all of the repository's work trees, this one included.
    fn work_trees(&self) -> Vec<PathBuf> {
        vec![self.work_tree().to_owned()]
    }

    /// What is checked out in one of [`Self::work_trees`]. `None` for a folder that is not among them.
    fn head_of(&self, work_tree: &Path) -> Result<Option<Head>> {
        (work_tree == self.work_tree()).then(|| self.head()).transpose()
    }

    /// The commit that is checked out, if there is one yet.
    fn last_commit(&self) -> Result<Option<Commit>> {
        Ok(self.state()?.last_commit)
    }

    /// The switches of branch that are on record for one of [`Self::work_trees`], oldest first.
    fn checkouts(&self, _work_tree: &Path) -> Result<Vec<Checkout>> {
        Ok(Vec::new())
    }

    /// What is on record about a local branch, even one that has since been deleted or renamed.
    fn branch(&self, _name: &str) -> Result<BranchHistory> {
        Ok(BranchHistory::default())
    }

    /// [`Self::branch`] for each of `names`, in their order. The engine asks so where it needs many, so that the logs can
    /// be read once for all of them.
    fn branches(&self, names: &[&str]) -> Result<Vec<BranchHistory>> {
        names.iter().map(|name| self.branch(name)).collect()
    }

    /// Those of `commits` that are `tip` or among its ancestors. A commit that no longer exists is not.
    fn reached(&self, _tip: &str, _commits: &[String]) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// For each of `branches`, in their order, its latest squash or rebase merge in the history of `tip`.
    ///
    /// Such a merge brings all that the branch had changed by then, in commits that are not the branch's own. A branch that
    /// changes nothing has none, and neither has one whose commits no longer exist. The search may be bounded.
    fn rewritten_merges(&self, _tip: &str, branches: &[BranchWork]) -> Result<Vec<Option<RewrittenMerge>>> {
        Ok(vec![None; branches.len()])
    }

    /// When a local branch first reached `commit`, to the second, if that is on record.
    fn arrival(&self, _branch: &str, _commit: &str) -> Result<Option<Timestamp>> {
        Ok(None)
    }

    /// Those of `files` whose having no uncommitted change is no surprise: they are ignored, lie in a submodule or a
    /// nested repository, or were changed by a commit that HEAD reaches and that was made at or after `since`.
    fn accounted_for(&self, _files: &[String], _since: Timestamp) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Whether `file` is under version control.
    fn is_tracked(&self, _file: &str) -> Result<bool> {
        Ok(false)
    }

    /// [`Self::is_tracked`] for a file in another of [`Self::work_trees`]. By default this one answers for it.
    fn is_tracked_in(&self, _work_tree: &Path, file: &str) -> Result<bool> {
        self.is_tracked(file)
    }

    /// Whether any file in `folder`, or below it, is under version control.
    fn tracks_files_in(&self, _folder: &str) -> Result<bool> {
        Ok(true)
    }

    /// The commit that a revision names, such as `HEAD~2`, a branch or the start of an id.
    fn commit_named(&self, _revision: &str) -> Result<Option<Commit>> {
        Ok(None)
    }

    /// What the commit with this full id changed from its first parent.
    fn commit_diff(&self, _commit: &str) -> Result<Vec<FileDiff>> {
        Ok(Vec::new())
    }

    /// The text of `file` in the commit with this full id, if that has the file.
    fn file_at(&self, _commit: &str, _file: &str) -> Result<Option<String>> {
        Ok(None)
    }

    /// The commits that changed `file`, newest first and across renames. They are those that `commit` reaches or, with
    /// none, those behind the file in the work tree. One commit from before `since` stands for all that are older.
    fn file_history(&self, _commit: Option<&str>, _file: &str, _since: Timestamp) -> Result<Vec<FileVersion>> {
        Ok(Vec::new())
    }

    /// The change that brought in a line of `text`, which is what the work tree has in `file`. Lines count from 0.
    fn line_origin(&self, _file: &str, _text: &str, _line: usize) -> Result<Option<LineOrigin>> {
        Ok(None)
    }

    /// Whom this user's commits are by: an e-mail address or, failing that, a name. `None` if neither is set.
    fn user(&self) -> Option<String> {
        None
    }
}

/// What is checked out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Head {
    /// A branch, by its short name. It may have no commit yet.
    Branch(String),
    /// No branch, but the commit with this full id at which HEAD was detached.
    Detached(String),
}

impl Head {
    /// The branch under which its work is kept.
    pub(crate) fn branch(&self) -> BranchId {
        match self {
            Self::Branch(name) => BranchId::named(name),
            Self::Detached(commit) => {
                BranchId::named(&format!("detached-{}", &commit[..commit.floor_char_boundary(7)]))
            }
        }
    }
}

/// A switch from one branch to another. The detours of a rebase are not switches.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checkout {
    /// When. A whole second stands for any moment within it.
    pub time: Timestamp,
    /// What was checked out before.
    pub from: Head,
    /// What was checked out after.
    pub to: Head,
}

impl Checkout {
    /// A switch at `time`.
    pub fn new(time: Timestamp, from: Head, to: Head) -> Self {
        Self { time, from, to }
    }
}

/// Where a branch came from and what became of it. A field is empty where no record says.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BranchHistory {
    /// The full id of the commit that it points to. `None` if it does not exist.
    pub tip: Option<String>,
    /// When it was created.
    pub created: Option<Timestamp>,
    /// The full id of the commit that it was created at.
    pub start: Option<String>,
    /// The local branch that it was created from.
    pub parent: Option<String>,
    /// The last commits that were made on it, and not merely fast-forwarded to, newest first.
    pub own_commits: Vec<String>,
    /// The last commits that it has pointed to, however it came to them, newest first.
    pub tips: Vec<String>,
    /// The last commit that was made on a deleted branch whose name it has taken.
    pub namesake_commit: Option<String>,
    /// Its name today or when it was deleted, if it was renamed and no branch has the old name.
    pub renamed_to: Option<String>,
}

/// A branch that [`Repository::rewritten_merges`] is to look for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BranchWork {
    /// The commits that it has pointed to, newest first.
    pub tips: Vec<String>,
    /// The commits that were made on it, newest first.
    pub own_commits: Vec<String>,
    /// A commit whose history has been searched for this branch already, and can be left out.
    pub searched: Option<String>,
}

/// A squash or a rebase merge of a branch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RewrittenMerge {
    /// The full id of the commit that the branch was at.
    pub original: String,
    /// The full id of the squash, or of the last commit that the rebase made.
    pub commit: String,
    /// When `commit` was committed.
    pub time: Timestamp,
}

impl RewrittenMerge {
    /// A merge in which the work up to `original` was rewritten, ending with `commit` at `time`.
    pub fn new(original: impl Into<String>, commit: impl Into<String>, time: Timestamp) -> Self {
        Self { original: original.into(), commit: commit.into(), time }
    }
}

/// A commit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Commit {
    /// Its full id.
    pub id: String,
    /// The first line of its message.
    pub subject: String,
    /// When it was committed.
    pub time: Timestamp,
}

impl Commit {
    /// A commit with this id, subject and time.
    pub fn new(id: impl Into<String>, subject: impl Into<String>, time: Timestamp) -> Self {
        Self { id: id.into(), subject: subject.into(), time }
    }
}

/// How a work tree stands.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RepositoryState {
    /// The commit that is checked out, if there is one yet.
    pub last_commit: Option<Commit>,
    /// The default branch, unless that is the one checked out or there is none.
    pub base: Option<String>,
    /// How many commits HEAD has that `base` lacks.
    pub ahead: usize,
    /// The newest 20 of those, or of all commits where there is no `base`, newest first.
    pub commits: Vec<Commit>,
    /// Staged, unstaged and untracked changes, file by file, sorted by path.
    pub uncommitted: Vec<Change>,
    /// The files with unresolved conflicts, sorted.
    pub conflicted: Vec<String>,
    /// What is in progress, as a noun: `rebase`, `merge`, `cherry-pick`, `revert` or `bisect`.
    pub operation: Option<String>,
}
