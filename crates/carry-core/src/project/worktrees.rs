//! Remembers which project each work tree belongs to, since git forgets that when one is removed.
//!
//! The notes are the user's and no project's, because sessions are listed long before a project has a store. There is a
//! folder for each project and in it a file for each work tree, so that writers need no lock.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::folders::{is_work_tree, resolved};
use crate::files::{list_folder, write_if_changed};
use crate::model::Host;
use crate::text::names;

fn all_notes(host: &Host) -> PathBuf {
    host.data_home().join("carry").join("worktrees")
}

fn name_of(path: &Path) -> String {
    names::hash(&[&path.to_string_lossy()], 16)
}

/// Notes that the work tree at `root` is of the project whose own folder is `common_dir`. Where that cannot be written,
/// nothing is noted.
pub(super) fn note(host: &Host, common_dir: &Path, root: &Path) {
    _ = write_if_changed(
        &all_notes(host).join(name_of(common_dir)).join(name_of(root)),
        root.to_string_lossy().as_bytes(),
    );
}

/// Notes the linked work trees that `folders` lie in.
pub fn note_worktrees<'a>(host: &Host, folders: impl IntoIterator<Item = &'a Path>) {
    let folders: BTreeSet<&Path> = folders.into_iter().collect();
    let roots = folders.into_iter().filter_map(|folder| folder.ancestors().find(|above| is_work_tree(above)));
    for root in roots.map(resolved).collect::<BTreeSet<_>>() {
        if let Some(common_dir) = common_dir_of(&root) {
            note(host, &common_dir, &root);
        }
    }
}

/// The roots of the work trees that a repository has been seen to have.
pub(super) fn noted(host: &Host, common_dir: &Path) -> Vec<PathBuf> {
    roots_in(&all_notes(host).join(name_of(common_dir)))
}

/// The roots of all work trees that have been seen, of every project. They need not exist any more.
pub fn known_roots(host: &Host) -> Vec<PathBuf> {
    list_folder(&all_notes(host)).iter().flat_map(|project| roots_in(project)).collect()
}

/// Whether several projects have had a work tree at `root`, one after the other.
pub(super) fn is_contested(host: &Host, root: &Path) -> bool {
    let name = name_of(root);
    // A folder that was a project of its own before `git init` is noted under its own name too.
    let projects = list_folder(&all_notes(host)).into_iter().filter(|project| !project.ends_with(&name));
    projects.filter(|project| project.join(&name).exists()).count() > 1
}

/// A work tree that still exists, of the project that had one at or above `folder`, which is gone.
pub(super) fn sibling_of(host: &Host, folder: &Path) -> Option<PathBuf> {
    let names = Vec::from_iter(folder.ancestors().take_while(|above| !above.exists()).map(name_of));
    let mut projects = list_folder(&all_notes(host));
    projects.retain(|project| names.iter().any(|name| project.join(name).exists()));
    projects.iter().flat_map(|project| roots_in(project)).find(|root| root.exists())
}

fn roots_in(notes: &Path) -> Vec<PathBuf> {
    let roots = list_folder(notes).into_iter().filter_map(|note| fs::read_to_string(note).ok()).map(PathBuf::from);
    roots.filter(|root| root.is_absolute()).collect()
}

/// The folder of the repository that has a work tree at `root`.
pub(super) fn git_folder_of(root: &Path) -> PathBuf {
    common_dir_of(root).or_else(|| linked_folder(root)).unwrap_or_else(|| root.join(".git"))
}

/// The main work tree of a repository that has a linked one at `root`.
pub(super) fn main_of(root: &Path) -> Option<PathBuf> {
    common_dir_of(root)?.parent().filter(|main| is_work_tree(main)).map(Path::to_owned)
}

/// The folder that a work tree's `.git` names, if that is a file.
fn linked_folder(root: &Path) -> Option<PathBuf> {
    let link = fs::read_to_string(root.join(".git")).ok()?;
    Some(resolved(&root.join(link.strip_prefix("gitdir:")?.trim())))
}

/// A linked work tree's `.git` is a file that names `<common dir>/worktrees/<name>`.
fn common_dir_of(root: &Path) -> Option<PathBuf> {
    let own = linked_folder(root)?;
    let all = own.parent().filter(|all| all.ends_with("worktrees"))?;
    all.parent().map(Path::to_owned)
}
