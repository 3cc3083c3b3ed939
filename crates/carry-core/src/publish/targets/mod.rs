//! Writes the targets: the files outside carry's own folders to which the active handoff is copied.

mod copy;
pub(crate) mod memory;
mod pointer;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use carry_redact::Redacted;

pub(super) use self::copy::is_own_copy;
use crate::error::{Error, Result};
use crate::files::follow_links;
use crate::plugin::{Target, TargetFiles};

/// The work tree that is synced.
pub(crate) struct Site<'a> {
    pub(crate) root: &'a Path,
    pub(crate) common_dir: Option<&'a Path>,
    pub(crate) is_tracked: &'a dyn Fn(&str) -> bool,
}

/// Writes the copies and pointers that differ from what they should be. One target's failure stops no other.
///
/// With no handoff carry's copies go. The pointers stay, since instruction files are committed and a change to one at each
/// checkout would get in git's way.
pub(crate) fn sync_assistants(
    site: &Site,
    targets: &[Target],
    handoff: Option<&Redacted>,
    asks_for_notes: bool,
) -> Vec<Error> {
    let mut errors = Vec::new();
    // Assistants share an instruction file by name or through a link, and it gets one block for them all.
    let mut readers = BTreeMap::<PathBuf, Vec<&TargetFiles>>::new();
    for files in targets.iter().filter_map(|target| target.files.as_ref()) {
        let synced = match handoff {
            None => copy::withdraw(site, files),
            Some(handoff) => copy::write(site, files, handoff).and_then(|()| {
                readers
                    .entry(resolve_inside(site.root, &site.root.join(&files.instructions))?)
                    .or_default()
                    .push(files);
                Ok(())
            }),
        };
        errors.extend(synced.err());
    }
    for (file, readers) in &readers {
        errors.extend(pointer::write(&site.root.join(file), readers, asks_for_notes).err());
    }
    errors
}

pub(crate) fn has_memory(targets: &[Target]) -> bool {
    targets.iter().any(|target| target.files.is_none())
}

/// Where `path`, which need not exist, leads, relative to `root`. Fails if that is outside or in git's own folder.
pub(super) fn resolve_inside(root: &Path, path: &Path) -> Result<PathBuf> {
    let real = resolve(path).map_err(Error::io(path))?;
    let is_ordinary = |part: Component| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    match real.strip_prefix(resolve(root).map_err(Error::io(root))?) {
        Ok(inside) if inside.components().all(is_ordinary) => Ok(inside.to_owned()),
        _ => Err(Error::invalid(
            path,
            format!("it leads out of the project, to {}, so it was left alone", real.display()),
        )),
    }
}

/// `canonicalize` for a path whose last parts may be missing, or be links to something that is.
fn resolve(path: &Path) -> std::io::Result<PathBuf> {
    let path = follow_links(path)?;
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Err(error), Some(parent), Some(name)) if error.kind() == std::io::ErrorKind::NotFound => {
            Ok(resolve(parent)?.join(name))
        }
        (result, ..) => result,
    }
}
