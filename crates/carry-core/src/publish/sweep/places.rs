//! The files outside a project's store that carry has put words in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::files::{files_under, list_folder, read_text};
use crate::project::Project;
use crate::publish::folder::FOLDER;
use crate::publish::rules::has_published;
use crate::publish::targets::{is_own_copy, memory, resolve_inside};
use crate::store::LocalState;

pub(crate) struct Places {
    /// What is in `.carry/`, and the targets' copies, each after the root of its work tree.
    pub(super) pages: Vec<(PathBuf, PathBuf)>,
    pub(super) memory: Vec<PathBuf>,
    /// The files that have a block of published rules.
    pub(super) instructions: BTreeSet<PathBuf>,
}

impl Places {
    /// Those of the work trees that the project has today. A folder that it once had may be another project's now.
    pub(crate) fn of(project: &Project, state: &LocalState) -> Self {
        let (mut pages, mut instructions) = (Vec::new(), state.published.clone());
        for root in project.work_trees() {
            // A link came from elsewhere, and could lead anywhere.
            let folder = Some(root.join(FOLDER)).filter(|folder| !folder.is_symlink());
            let mut files = folder.as_deref().map(files_under).unwrap_or_default();
            files.retain(|file| file.is_file() && !file.is_symlink() && !file.ends_with(".gitignore"));
            let is_inside = |file: &&PathBuf| file.starts_with(root) && resolve_inside(root, file).is_ok();
            let copies = state.target_copies.iter().filter(|copy| work_tree_of(project, copy) == Some(root));
            files.extend(copies.filter(is_inside).filter(|copy| is_own_copy(copy)).cloned());
            pages.extend(files.into_iter().map(|file| (root.clone(), file)));

            // A block is committed, so it also turns up where this store has not put it.
            let beside = list_folder(root);
            let markdown = beside.iter().filter(|file| file.extension().is_some_and(|end| end == "md"));
            instructions.extend(markdown.filter(is_inside).cloned());
        }
        instructions.retain(|file| file.is_file() && has_published(file));
        Self { pages, memory: memory_files(project, state).into_iter().map(|(file, _)| file).collect(), instructions }
    }

    pub(crate) fn into_files(self) -> impl Iterator<Item = PathBuf> {
        self.pages.into_iter().map(|(_, file)| file).chain(self.memory).chain(self.instructions)
    }
}

/// One work tree may lie inside another.
fn work_tree_of<'a>(project: &'a Project, file: &Path) -> Option<&'a PathBuf> {
    project.work_trees().iter().filter(|root| file.starts_with(root)).max_by_key(|root| root.components().count())
}

/// The shared memory files that have lines from this store, each with its text. They need not be targets any more.
pub(crate) fn memory_files(project: &Project, state: &LocalState) -> Vec<(PathBuf, String)> {
    if state.shared.written.is_empty() {
        return Vec::new();
    }
    let roots = state.roots.iter().chain(project.work_trees());
    let files = BTreeSet::from_iter(roots.map(|root| memory::path(&project.host, root)));
    let texts = files.into_iter().filter_map(|file| Some((read_text(&file).ok()??, file)));
    texts.filter(|(text, _)| memory::has_own(&state.shared, text)).map(|(text, file)| (file, text)).collect()
}
