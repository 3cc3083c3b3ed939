//! `.carry/`, the folder that carry keeps in a work tree.

use std::path::{Path, PathBuf};

use carry_redact::Redacted;

use crate::error::{Error, Result};
use crate::files::{write_atomically, write_if_changed};
use crate::project::Project;

pub(super) const FOLDER: &str = ".carry";
/// The handoff there, from the work tree's root.
pub(super) const ACTIVE: &str = ".carry/handoff.md";

pub(crate) fn active_file(root: &Path) -> PathBuf {
    root.join(FOLDER).join("handoff.md")
}

/// Whether carry may keep files in the work tree. A link there came from elsewhere, and could lead anywhere.
pub(super) fn may_use_folder(project: &Project) -> bool {
    let folder = project.root.join(FOLDER);
    let inside = ["handoff.md", ".gitignore", "launches"].map(|name| folder.join(name));
    let problem = match [&folder].into_iter().chain(&inside).find(|path| path.is_symlink()) {
        Some(link) => Error::invalid(link, "this is a link, so carry keeps its files out of the work tree"),
        None if folder.is_file() => {
            Error::invalid(&folder, "this is no folder, so carry keeps its files out of the work tree")
        }
        None => return project.root.is_dir(),
    };
    project.warn(problem);
    false
}

/// Writes a file under `.carry/`, which git is told to ignore first.
pub(super) fn write_in_folder(project: &Project, file: &Path, text: &Redacted) -> Result<()> {
    let ignore = project.root.join(FOLDER).join(".gitignore");
    if !ignore.exists() {
        write_atomically(&ignore, b"*\n")?;
    }
    write_if_changed(file, text.as_bytes())
}
