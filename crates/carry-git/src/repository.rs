//! The [`Repository`] trait on git.

use std::fmt;
use std::path::{Path, PathBuf};

use carry_core::{BranchHistory, Checkout, Commit, Error, Head, Host, Repository, RepositoryState, Timestamp};

use crate::refs::Refs;
use crate::status::Status;
use crate::{Failure, Result, commits, history, open, reflog, status};

/// One work tree of a git repository.
pub struct GitRepository {
    shared: gix::ThreadSafeRepository,
    host: Host,
    work_tree: PathBuf,
    common_dir: PathBuf,
}

impl GitRepository {
    /// The work tree that `cwd` lies in, or `None` outside of one.
    ///
    /// The user's git settings and `GIT_CEILING_DIRECTORIES` come from `host`. `GIT_DIR` is not heeded. It is an error
    /// if the repository is damaged, or belongs to another user and `safe.directory` does not list it.
    pub fn discover(cwd: &Path, host: &Host) -> Result<Option<Self>, Error> {
        let Some(work_tree) = open::work_tree(cwd, host) else { return Ok(None) };
        let repository = open::repository(&work_tree, host).map_err(|failure| unreadable(&work_tree, &failure))?;
        if repository.workdir().is_none() {
            return Ok(None);
        }
        let common_dir = real(repository.common_dir());
        Ok(Some(Self { shared: repository.into_sync(), host: host.clone(), work_tree, common_dir }))
    }

    fn read<T>(&self, read: impl FnOnce(&Refs) -> Result<T>) -> Result<T, Error> {
        let mut repository = self.shared.to_thread_local();
        repository.object_cache_size_if_unset(4 << 20);
        let refs = Refs { repository: &repository, host: &self.host, work_tree: &self.work_tree };
        read(&refs).map_err(|failure| unreadable(&self.work_tree, &failure))
    }

    /// Each work tree's root and its own folder in the repository, the main one first.
    fn trees(&self) -> Vec<(PathBuf, PathBuf)> {
        let repository = self.shared.to_thread_local();
        let own = real(repository.git_dir());
        let main = self.common_dir.parent().filter(|_| self.common_dir.ends_with(".git"));
        let mut trees: Vec<_> = main.map(|root| (root.to_owned(), self.common_dir.clone())).into_iter().collect();
        let linked = repository.worktrees().unwrap_or_default();
        trees.extend(linked.iter().filter_map(|tree| Some((real(&tree.base().ok()?), real(tree.git_dir())))));
        // Git does not know where a work tree is that was moved by hand.
        match trees.iter_mut().find(|(_, git_dir)| *git_dir == own) {
            Some((root, _)) => root.clone_from(&self.work_tree),
            None => trees.insert(0, (self.work_tree.clone(), own)),
        }
        trees
    }

    fn git_dir_of(&self, work_tree: &Path) -> Option<PathBuf> {
        let work_tree = real(work_tree);
        self.trees().into_iter().find(|(root, _)| *root == work_tree).map(|(_, git_dir)| git_dir)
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
        self.read(|refs| refs.head(refs.repository.git_dir()))
    }

    fn state(&self) -> Result<RepositoryState, Error> {
        self.read(|refs| {
            let mut state = RepositoryState::default();
            if let Some(tip) = refs.resolve("HEAD")? {
                let head = refs.head(refs.repository.git_dir())?;
                let base = refs.default_branch()?.filter(|(name, _)| head != Head::Branch(name.clone()));
                let (base, tips) = base.unzip();
                state.base = base;
                state.last_commit = Some(commits::describe(refs.repository, tip)?);
                (state.commits, state.ahead) = commits::ahead(refs.repository, tip, &tips.unwrap_or_default())?;
            }
            let status = Status::read(refs)?;
            state.uncommitted = status.changes();
            state.conflicted = status.conflicted.into_iter().collect();
            state.operation = status::operation(refs)?.map(str::to_owned);
            Ok(state)
        })
    }

    fn work_trees(&self) -> Vec<PathBuf> {
        self.trees().into_iter().map(|(root, _)| root).collect()
    }

    fn head_of(&self, work_tree: &Path) -> Result<Option<Head>, Error> {
        self.read(|refs| self.git_dir_of(work_tree).map(|git_dir| refs.head(&git_dir)).transpose())
    }

    fn last_commit(&self) -> Result<Option<Commit>, Error> {
        self.read(|refs| refs.resolve("HEAD")?.map(|id| commits::describe(refs.repository, id)).transpose())
    }

    fn checkouts(&self, work_tree: &Path) -> Result<Vec<Checkout>, Error> {
        let Some(git_dir) = self.git_dir_of(work_tree) else { return Ok(Vec::new()) };
        let mut checkouts =
            self.read(|refs| Ok(reflog::checkouts(&refs.head_log(&git_dir)?, &refs.head(&git_dir)?)))?;
        // The log has whole seconds, but the last switch is also the last time that HEAD was written.
        if let Some(last) = checkouts.last_mut()
            && let Ok(written) = git_dir.join("HEAD").metadata().and_then(|file| file.modified()).map(Timestamp::from)
            && written.millis() / 1000 == last.time.millis() / 1000
        {
            last.time = written;
        }
        Ok(checkouts)
    }

    fn branch(&self, name: &str) -> Result<BranchHistory, Error> {
        let git_dirs: Vec<_> = self.trees().into_iter().map(|(_, git_dir)| git_dir).collect();
        self.read(|refs| history::of(refs, &git_dirs, name))
    }

    fn reached(&self, tip: &str, commits: &[String]) -> Result<Vec<String>, Error> {
        self.read(|refs| commits::reached(refs.repository, tip, commits))
    }

    fn arrival(&self, branch: &str, commit: &str) -> Result<Option<Timestamp>, Error> {
        self.read(|refs| history::arrival(refs, branch, commit))
    }

    fn accounted_for(&self, files: &[String], since: Timestamp) -> Result<Vec<String>, Error> {
        self.read(|refs| {
            let mut surprising = status::watched(refs, files)?;
            if let Some(tip) = refs.resolve("HEAD")? {
                surprising = commits::untouched(refs.repository, tip, surprising, since)?;
            }
            Ok(files.iter().filter(|file| !surprising.contains(file)).cloned().collect())
        })
    }

    fn is_tracked(&self, file: &str) -> Result<bool, Error> {
        self.read(|refs| status::is_tracked(refs.repository, file))
    }
}

impl fmt::Debug for GitRepository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GitRepository").field("work_tree", &self.work_tree).finish_non_exhaustive()
    }
}

fn real(path: &Path) -> PathBuf {
    gix::path::realpath(path).unwrap_or_else(|_| path.to_owned())
}

fn unreadable(work_tree: &Path, failure: &Failure) -> Error {
    let causes = std::iter::successors(Some(&**failure as &dyn std::error::Error), |cause| cause.source());
    let causes: Vec<_> = causes.map(ToString::to_string).collect();
    Error::invalid(work_tree, format!("the git repository cannot be read: {}", causes.join(": ")))
}
