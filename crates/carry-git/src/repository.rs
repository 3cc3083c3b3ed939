//! The [`Repository`] trait on git.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

use carry_core::{
    BranchHistory, BranchWork, Checkout, Commit, Error, FileDiff, FileVersion, Head, Host, LineOrigin, Repository,
    RepositoryState, RewrittenMerge, Timestamp,
};

use crate::refs::{BRANCHES, Refs};
use crate::status::Status;
use crate::work_trees::{self, WorkTree, real};
use crate::{Failure, Result, blame, commits, config, history, jj, open, reflog, rewrites, status, tracking};

/// One work tree of a git repository, or the top folder of a bare layout.
///
/// That top folder has a `.git` that is, or points to, a bare repository. It has no files of its own, so its state is
/// that of the work tree in which the bare repository's HEAD branch is checked out.
pub struct GitRepository {
    shared: gix::ThreadSafeRepository,
    host: Host,
    work_tree: PathBuf,
    common_dir: PathBuf,
    is_bare: bool,
    jj: jj::Cache,
}

impl GitRepository {
    /// The work tree or bare layout that `cwd` lies in, or `None` outside of one.
    ///
    /// The user's git settings and `GIT_CEILING_DIRECTORIES` come from `host`. `GIT_DIR` is not heeded. It is an error
    /// if the repository is damaged, or belongs to another user and `safe.directory` does not list it.
    pub fn discover(cwd: &Path, host: &Host) -> Result<Option<Self>, Error> {
        open::work_tree(cwd, host).map(|work_tree| Self::open(work_tree, host)).transpose()
    }

    fn open(work_tree: PathBuf, host: &Host) -> Result<Self, Error> {
        let (repository, is_bare) =
            open::repository(&work_tree, host).map_err(|failure| unreadable(&work_tree, &failure))?;
        let common_dir = real(repository.common_dir());
        Ok(Self {
            shared: repository.into_sync(),
            host: host.clone(),
            work_tree,
            common_dir,
            is_bare,
            jj: jj::Cache::default(),
        })
    }

    fn read<T>(&self, read: impl FnOnce(&Refs) -> Result<T>) -> Result<T, Error> {
        let mut repository = self.shared.to_thread_local();
        repository.object_cache_size_if_unset(4 << 20);
        read(&Refs::new(&repository, &self.host, &self.work_tree))
            .map_err(|failure| unreadable(&self.work_tree, &failure))
    }

    fn own_tree(&self) -> WorkTree {
        WorkTree { root: self.work_tree.clone(), git_dir: self.shared.git_dir().to_owned() }
    }

    fn trees(&self) -> Vec<WorkTree> {
        work_trees::all(&self.shared.to_thread_local(), &self.work_tree)
    }

    fn tree_at(&self, root: &Path) -> Option<WorkTree> {
        let root = real(root);
        self.trees().into_iter().find(|tree| tree.root == root)
    }

    fn head_in(&self, tree: &WorkTree) -> Result<Head, Error> {
        self.read(|refs| match jj::Workspace::open(refs, tree, &self.jj)? {
            Some(workspace) => workspace.head(),
            None => refs.head(&tree.git_dir),
        })
    }

    /// The other work tree that has `head` checked out, unless its folder is gone or is no longer this repository's.
    fn other_tree_with(&self, head: &Head) -> Result<Option<Self>, Error> {
        for tree in self.trees() {
            if tree.git_dir != self.common_dir && tree.root.join(".git").exists() && self.head_in(&tree)? == *head {
                let other = Self::open(tree.root, &self.host)?;
                if other.common_dir == self.common_dir && !other.is_bare {
                    return Ok(Some(other));
                }
            }
        }
        Ok(None)
    }
}

impl Repository for GitRepository {
    fn work_tree(&self) -> &Path {
        &self.work_tree
    }

    fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    fn head(&self) -> Result<Head, Error> {
        self.head_in(&self.own_tree())
    }

    fn state(&self) -> Result<RepositoryState, Error> {
        let head = self.head()?;
        if self.is_bare
            && matches!(head, Head::Branch(_))
            && let Some(other) = self.other_tree_with(&head)?
        {
            return other.state();
        }
        self.read(|refs| {
            let mut state = RepositoryState::default();
            if let Some(tip) = refs.resolve("HEAD")? {
                let base = refs.default_branch()?.filter(|(name, _)| head != Head::Branch(name.clone()));
                let (base, tips) = base.unzip();
                state.base = base;
                state.last_commit = Some(commits::describe(refs.repository, tip)?);
                (state.commits, state.ahead) = commits::ahead(refs.repository, tip, &tips.unwrap_or_default())?;
            }
            if !self.is_bare {
                let status = Status::read(refs)?;
                state.uncommitted = status.changes();
                state.conflicted = status.conflicted.into_iter().collect();
                state.operation = status::operation(refs)?.map(str::to_owned);
            }
            Ok(state)
        })
    }

    fn work_trees(&self) -> Vec<PathBuf> {
        self.trees().into_iter().map(|tree| tree.root).collect()
    }

    fn head_of(&self, work_tree: &Path) -> Result<Option<Head>, Error> {
        self.tree_at(work_tree).map(|tree| self.head_in(&tree)).transpose()
    }

    fn last_commit(&self) -> Result<Option<Commit>, Error> {
        self.read(|refs| refs.resolve("HEAD")?.map(|id| commits::describe(refs.repository, id)).transpose())
    }

    fn checkouts(&self, work_tree: &Path) -> Result<Vec<Checkout>, Error> {
        let Some(tree) = self.tree_at(work_tree) else { return Ok(Vec::new()) };
        self.read(|refs| {
            if let Some(workspace) = jj::Workspace::open(refs, &tree, &self.jj)? {
                return workspace.checkouts();
            }
            let log = refs.head_log(&tree.git_dir)?;
            let heads = reflog::heads(&log, &refs.head_by_log(&tree.git_dir, &log)?);
            let mut checkouts = reflog::checkouts(&log, &heads);
            // The last switch is also the last time that HEAD was written.
            if let Some(last) = checkouts.last_mut() {
                last.time = reflog::exact_time(last.time, &tree.git_dir.join("HEAD"));
            }
            Ok(checkouts)
        })
    }

    fn branch(&self, name: &str) -> Result<BranchHistory, Error> {
        Ok(self.branches(&[name])?.remove(0))
    }

    fn branches(&self, names: &[&str]) -> Result<Vec<BranchHistory>, Error> {
        self.read(|refs| {
            let trees = self.trees();
            let mut histories = history::of(refs, &trees, names)?;
            // The bookmarks are shared, and a git work tree that was added beside jj's workspace has no `.jj` of its own.
            for tree in &trees {
                if let Some(workspace) = jj::Workspace::open(refs, tree, &self.jj)? {
                    workspace.complete(names, &mut histories)?;
                    break;
                }
            }
            Ok(histories)
        })
    }

    fn reached(&self, tip: &str, commits: &[String]) -> Result<Vec<String>, Error> {
        self.read(|refs| Ok(commits::reached(refs.repository, tip, commits)))
    }

    fn rewritten_merges(&self, tip: &str, branches: &[BranchWork]) -> Result<Vec<Option<RewrittenMerge>>, Error> {
        self.read(|refs| Ok(rewrites::find(refs.repository, tip, branches)))
    }

    fn arrival(&self, branch: &str, commit: &str) -> Result<Option<Timestamp>, Error> {
        self.read(|refs| history::arrival(refs, branch, commit))
    }

    fn accounted_for(&self, files: &[String], since: Timestamp) -> Result<Vec<String>, Error> {
        // No status covers the files at the top of a bare layout, so none of them is missing from one.
        if self.is_bare {
            return Ok(files.to_vec());
        }
        self.read(|refs| {
            let mut surprising = tracking::watched(refs, files)?;
            if let Some(tip) = refs.resolve("HEAD")? {
                surprising = commits::untouched(refs.repository, tip, surprising, since)?;
            }
            let surprising: HashSet<_> = surprising.into_iter().collect();
            Ok(files.iter().filter(|file| !surprising.contains(file)).cloned().collect())
        })
    }

    fn is_tracked(&self, file: &str) -> Result<bool, Error> {
        Ok(!self.is_bare && self.read(|refs| tracking::is_tracked(refs.repository, file))?)
    }

    fn is_tracked_in(&self, work_tree: &Path, file: &str) -> Result<bool, Error> {
        Self::open(work_tree.to_owned(), &self.host)?.is_tracked(file)
    }

    fn tracks_files_in(&self, folder: &str) -> Result<bool, Error> {
        if self.is_bare {
            // The top stands for the whole repository. Any other folder has tracked files only in a work tree.
            let folder = self.work_tree.join(folder);
            return Ok(self.trees().iter().any(|tree| tree.root.starts_with(&folder)));
        }
        self.read(|refs| tracking::tracks_files_in(refs, folder))
    }

    fn commit_named(&self, revision: &str) -> Result<Option<Commit>, Error> {
        self.read(|refs| blame::commit_named(refs, revision))
    }

    fn commit_diff(&self, commit: &str) -> Result<Vec<FileDiff>, Error> {
        self.read(|refs| blame::commit_diff(refs.repository, commit))
    }

    fn file_at(&self, commit: &str, file: &str) -> Result<Option<String>, Error> {
        self.read(|refs| blame::file_at(refs.repository, commit, file))
    }

    fn file_history(&self, commit: Option<&str>, file: &str, since: Timestamp) -> Result<Vec<FileVersion>, Error> {
        self.read(|refs| blame::file_history(refs, commit, file, since))
    }

    fn line_origin(&self, file: &str, text: &str, line: usize) -> Result<Option<LineOrigin>, Error> {
        self.read(|refs| blame::line_origin(refs, file, text, line)).map(Some)
    }

    fn user(&self) -> Option<String> {
        let branch = match self.head() {
            Ok(Head::Branch(name)) => format!("{BRANCHES}{name}").try_into().ok(),
            _ => None,
        };
        let settings = config::all(&self.shared.to_thread_local(), branch.as_ref(), &self.host);
        config::user(&settings.unwrap_or_default(), &self.host)
    }
}

impl fmt::Debug for GitRepository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GitRepository").field("work_tree", &self.work_tree).finish_non_exhaustive()
    }
}

fn unreadable(work_tree: &Path, failure: &Failure) -> Error {
    let causes = std::iter::successors(Some(&**failure as &dyn std::error::Error), |cause| cause.source());
    let causes: Vec<_> = causes.map(ToString::to_string).collect();
    Error::invalid(work_tree, format!("the git repository cannot be read: {}", causes.join(": ")))
}
