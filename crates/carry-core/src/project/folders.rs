//! Which folders are a project's, and so which sessions.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::{Project, worktrees};
use crate::model::{Host, Session, Timestamp};
use crate::plugin::{Head, Repository};
use crate::text::names;

/// Where in a project a folder lies.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    /// The root of its work tree, spelled as the folder's own path spells it.
    pub(crate) root: PathBuf,
    /// The way from there, with `/` between its parts.
    pub(crate) folder: String,
}

#[derive(Clone)]
enum Owner {
    Project(Arc<Place>),
    Other,
    /// The folder is gone, and was never seen to be this project's alone.
    Unknown,
}

/// What has been found out about folders. Finding out means resolving links, so each is looked at once.
#[derive(Default)]
pub(super) struct Folders {
    work_trees: OnceLock<Vec<PathBuf>>,
    stored: OnceLock<BTreeSet<PathBuf>>,
    removed: OnceLock<Vec<PathBuf>>,
    /// By the path as it is spelled, which is much quicker to hash than its parts.
    owners: Mutex<HashMap<OsString, Owner>>,
    /// The answers of [`Project::worked_on_elsewhere_since`].
    branches: Mutex<HashMap<String, Option<Timestamp>>>,
}

impl Project {
    /// The roots of the work trees that it has today.
    pub(crate) fn work_trees(&self) -> &[PathBuf] {
        self.folders.work_trees.get_or_init(|| {
            let all = self.repository.iter().flat_map(|repository| repository.work_trees());
            let others = all.map(|root| resolved(&root)).filter(|root| *root != self.root);
            others.chain([self.root.clone()]).collect()
        })
    }

    /// The roots of all in which the store has been used. A damaged store is reported by whatever reads it next.
    fn stored_work_trees(&self) -> &BTreeSet<PathBuf> {
        let read = || self.store.snapshot().map(|snapshot| snapshot.state().roots.clone()).unwrap_or_default();
        self.folders.stored.get_or_init(read)
    }

    /// The roots of those that have been moved or removed.
    fn removed_work_trees(&self) -> &[PathBuf] {
        self.folders.removed.get_or_init(|| {
            let mut roots = self.stored_work_trees().clone();
            roots.extend(self.common_dir().into_iter().flat_map(|common| worktrees::noted(&self.host, common)));
            roots.into_iter().filter(|root| !root.exists() && !worktrees::is_contested(&self.host, root)).collect()
        })
    }

    /// Whether a session has worked in this project.
    pub(crate) fn owns(&self, session: &Session) -> bool {
        session.folders().any(|folder| self.place_of(session, folder).is_some())
    }

    /// Where in this project one of a session's folders lies, if it does.
    pub(crate) fn place_of(&self, session: &Session, folder: &Path) -> Option<Arc<Place>> {
        let owners = || self.folders.owners.lock().unwrap_or_else(PoisonError::into_inner);
        let known = owners().get(folder.as_os_str()).cloned();
        let owner = known.unwrap_or_else(|| {
            let owner = self.owner_of(folder);
            owners().insert(folder.into(), owner.clone());
            owner
        });
        match owner {
            Owner::Project(place) => Some(place),
            Owner::Unknown if self.was_work_tree(session, folder) => {
                Some(Arc::new(Place { root: folder.to_owned(), folder: String::new() }))
            }
            Owner::Unknown | Owner::Other => None,
        }
    }

    /// Whether one of a session's folders lies in the work tree that this is opened in.
    pub(crate) fn is_in_work_tree(&self, session: &Session, folder: &Path) -> bool {
        self.place_of(session, folder)
            .is_some_and(|place| place.root == self.root || resolved(&place.root) == self.root)
    }

    fn owner_of(&self, folder: &Path) -> Owner {
        let is_gone = !folder.exists();
        let removed = if is_gone { self.removed_work_trees() } else { &[] };
        let find = |path: PathBuf| {
            let roots = self.work_trees().iter().chain(removed).filter(|root| path.starts_with(root));
            roots.max_by_key(|root| root.components().count()).map(|root| (root, path.clone()))
        };
        let Some((root, real)) = find(folder.to_owned()).or_else(|| find(resolved(folder))) else {
            return if is_gone { Owner::Unknown } else { Owner::Other };
        };
        let within = real.strip_prefix(root).unwrap_or(&real);
        let depth = within.components().count();
        let from_root = folder_in(root, &real);
        // A repository inside this one is a project of its own.
        if real.ancestors().take(depth).any(is_work_tree)
            || !claims(&self.host, root, self.repository.as_deref(), &from_root)
        {
            return Owner::Other;
        }
        let spelled = folder.ancestors().nth(depth).filter(|_| folder.ends_with(within));
        Owner::Project(Arc::new(Place { root: spelled.unwrap_or(root).to_owned(), folder: from_root }))
    }

    /// Whether a folder that is gone was a work tree of this repository while a session ran in it.
    ///
    /// Git keeps no record of that. So the folder must be one that the project has had or be named after it, and the
    /// session's branch must be one that was worked on in a work tree which is gone.
    fn was_work_tree(&self, session: &Session, folder: &Path) -> bool {
        let Some(branch) = session.branch.as_deref().filter(|_| self.repository.is_some()) else { return false };
        let name = format!("-{}-", names::slug(&self.name()));
        let mut last_parts = folder.iter().rev().take(3).map(|part| names::slug(&part.to_string_lossy()));
        let is_likely =
            last_parts.any(|part| format!("-{part}-").contains(&name)) || self.stored_work_trees().contains(folder);
        is_likely && self.worked_on_elsewhere_since(branch).is_some_and(|created| created <= session.updated)
    }

    /// When a branch was created, if commits were made on it although none of today's work trees has ever been on it.
    fn worked_on_elsewhere_since(&self, branch: &str) -> Option<Timestamp> {
        let repository = self.repository.as_ref()?;
        let ask = || {
            let history = repository.branch(branch).ok().filter(|history| !history.own_commits.is_empty())?;
            let head = Head::Branch(branch.to_owned());
            for root in self.work_trees() {
                let was_on_it =
                    repository.checkouts(root).ok()?.iter().any(|switch| switch.from == head || switch.to == head);
                if was_on_it || repository.head_of(root).ok()?.as_ref() == Some(&head) {
                    return None;
                }
            }
            history.created
        };
        *self
            .folders
            .branches
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(branch.to_owned())
            .or_insert_with(ask)
    }
}

/// Whether the project at `root` has its subfolder `folder` as a part of it.
///
/// The home folder holds unrelated work, even where it is a repository of dotfiles. So a project there, or above it,
/// has only the folders in which it tracks files.
pub(super) fn claims(host: &Host, root: &Path, repository: Option<&dyn Repository>, folder: &str) -> bool {
    folder.is_empty()
        || !resolved(host.home()).starts_with(root)
        || repository.is_some_and(|repository| repository.tracks_files_in(folder).unwrap_or(false))
}

/// Whether `folder` is the root of a git work tree. Sandboxes leave an empty `.git` behind, which git passes over.
pub fn is_work_tree(folder: &Path) -> bool {
    let git = folder.join(".git");
    git.metadata().is_ok_and(|entry| entry.is_file() || git.join("HEAD").exists())
}

/// The last part of a folder's path, whichever system spelled it.
pub fn folder_name(folder: &str) -> Option<&str> {
    folder.rsplit(['/', '\\']).find(|part| !part.is_empty())
}

/// `path` without links, if it exists. Windows's `\\?\` is dropped, since no session spells a path with it.
pub(super) fn resolved(path: &Path) -> PathBuf {
    let Ok(real) = path.canonicalize() else { return path.to_owned() };
    real.to_str()
        .and_then(|text| text.strip_prefix(r"\\?\"))
        .filter(|rest| !rest.starts_with("UNC"))
        .map_or(real.clone(), PathBuf::from)
}

pub(super) fn folder_in(root: &Path, folder: &Path) -> String {
    folder.strip_prefix(root).map(|folder| folder.to_string_lossy().replace('\\', "/")).unwrap_or_default()
}
