//! Where a project's settings files are, and where else a `.carry.toml` may have been put.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use carry_core::internal::is_work_tree;
use carry_core::{Host, Repository};
use carry_git::GitRepository;

pub(super) const PROJECT_FILE: &str = ".carry.toml";

/// How many names are looked at in the search of a project's subfolders, since a hook waits for it.
const SEARCHED_NAMES: usize = 1000;
/// Folders of other people's code, and of what a build makes.
const NOT_SEARCHED: &[&str] = &["node_modules", "target", "vendor", "venv", "build", "dist"];

pub(super) fn users_file(host: &Host) -> PathBuf {
    host.config_home().join("carry").join("config.toml")
}

/// A working folder within its project.
pub(super) struct Place<'a> {
    host: &'a Host,
    pub(super) folder: &'a Path,
    /// The root of the work tree, or outside git the folder itself.
    pub(super) root: &'a Path,
    pub(super) is_in_git: bool,
}

impl<'a> Place<'a> {
    /// `None` for another system's folder, which has no settings here.
    pub(super) fn of(host: &'a Host, folder: &'a Path) -> Option<Self> {
        let root = folder.is_absolute().then(|| folder.ancestors().find(|folder| is_work_tree(folder)))?;
        Some(Self { host, folder, root: root.unwrap_or(folder), is_in_git: root.is_some() })
    }

    /// Whether the root is the home folder or above it, and so holds unrelated work.
    pub(super) fn is_rooted_at_home(&self) -> bool {
        self.host.home().starts_with(self.root)
    }

    /// The folders whose file is read whole. One under a repository of dotfiles may be a project of its own.
    pub(super) fn own_folders(&self) -> Vec<&'a Path> {
        let own = (self.root != self.folder && self.is_rooted_at_home()).then_some(self.folder);
        [self.root].into_iter().chain(own).collect()
    }

    /// The folders from the working folder up to the root, without the root.
    pub(super) fn folders_below_root(&self) -> impl Iterator<Item = &'a Path> {
        self.folder.ancestors().take_while(|folder| *folder != self.root)
    }

    /// The folders of the projects that this one lies in. The home folder is one only as a repository.
    pub(super) fn enclosing_folders(&self) -> Vec<&'a Path> {
        let between = self.folders_below_root().skip(1).filter(|_| self.is_rooted_at_home());
        let is_project = |folder: &&Path| *folder != self.host.home() || is_work_tree(folder);
        let folders = between.chain(self.root.ancestors().skip(1));
        folders.filter(|folder| has_file(folder) && is_project(folder) && !is_open_to_all(folder)).collect()
    }

    /// The roots of the repository's other work trees, whose sessions go into the same store.
    pub(super) fn other_work_trees(&self) -> Vec<PathBuf> {
        let git = self.root.join(".git");
        if !git.is_file() && !git.join("worktrees").is_dir() {
            return Vec::new();
        }
        // A repository that cannot be opened is reported by whatever needs it.
        let repository = GitRepository::discover(self.root, self.host).ok().flatten();
        let roots = repository.iter().flat_map(Repository::work_trees);
        roots.filter(|root| root != self.root).collect()
    }

    /// The subfolders that have a `.carry.toml`, among those nearest to the root.
    pub(super) fn subfolders_with_file(&self) -> Vec<PathBuf> {
        let mut found = Vec::new();
        let mut waiting = VecDeque::from_iter((!self.is_rooted_at_home()).then(|| self.root.to_owned()));
        let mut names_left = SEARCHED_NAMES;
        while let Some(folder) = waiting.pop_front().filter(|_| names_left > 0) {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten().take(names_left) {
                names_left -= 1;
                let name = entry.file_name();
                let is_searched = name.to_str().is_some_and(|it| !it.starts_with('.') && !NOT_SEARCHED.contains(&it));
                if is_searched && entry.file_type().is_ok_and(|kind| kind.is_dir()) && !is_work_tree(&entry.path()) {
                    found.extend(Some(entry.path()).filter(|subfolder| has_file(subfolder)));
                    waiting.push_back(entry.path());
                }
            }
        }
        found.sort();
        found
    }
}

fn has_file(folder: &Path) -> bool {
    folder.join(PROJECT_FILE).is_file()
}

/// Whether any user may put a file into `folder`, as into `/tmp`.
#[cfg(unix)]
fn is_open_to_all(folder: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    // The sticky bit marks such a folder. A mounted Windows drive only seems to be open to all.
    folder.metadata().is_ok_and(|folder| folder.permissions().mode() & 0o1002 == 0o1002)
}

#[cfg(not(unix))]
fn is_open_to_all(_folder: &Path) -> bool {
    false
}
