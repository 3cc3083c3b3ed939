//! Where a repository's work trees are.

use std::path::{Path, PathBuf};

/// A work tree, or the top folder of a bare layout, which holds the repository and has no files of its own.
pub(crate) struct WorkTree {
    pub(crate) root: PathBuf,
    /// Its own folder in the repository, where its HEAD is.
    pub(crate) git_dir: PathBuf,
}

/// All work trees of a repository that was opened at `root`, the main one first.
pub(crate) fn all(repository: &gix::Repository, root: &Path) -> Vec<WorkTree> {
    let common_dir = real(repository.common_dir());
    let mut trees = Vec::new();
    if let Some(main) = common_dir.parent().filter(|parent| is_git_dir_of(&common_dir, parent)) {
        trees.push(WorkTree { root: main.to_owned(), git_dir: common_dir.clone() });
    }
    for linked in repository.worktrees().unwrap_or_default() {
        if let Ok(root) = linked.base() {
            trees.push(WorkTree { root: real(&root), git_dir: real(linked.git_dir()) });
        }
    }
    // Git does not know where a work tree is that was moved by hand.
    let own = WorkTree { root: root.to_owned(), git_dir: real(repository.git_dir()) };
    match trees.iter_mut().find(|tree| tree.git_dir == own.git_dir) {
        Some(tree) => *tree = own,
        None => trees.insert(0, own),
    }
    trees
}

/// Whether `git_dir` is the `.git` in `folder`, or the folder that a `.git` file there points to.
fn is_git_dir_of(git_dir: &Path, folder: &Path) -> bool {
    let dot_git = folder.join(".git");
    let points_there = || gix::discover::path::from_gitdir_file(&dot_git).is_ok_and(|target| real(&target) == git_dir);
    git_dir == dot_git || (dot_git.is_file() && points_there())
}

/// `path` without symbolic links.
pub(crate) fn real(path: &Path) -> PathBuf {
    gix::path::realpath(path).unwrap_or_else(|_| path.to_owned())
}
