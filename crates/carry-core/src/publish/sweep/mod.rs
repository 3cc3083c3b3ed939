//! Erases words from the files that were written before those were known to be secret.
//!
//! Each file is replaced whole, and erasing twice changes nothing. So a sweep that was cut short can be done again.

mod places;
mod stored;
mod user_files;

use std::fs::{self, File};
use std::path::Path;

pub(crate) use self::places::Places;
pub(super) use self::places::memory_files;
pub(crate) use self::user_files::sweep_user_files;
use super::rules::erase_published;
use crate::error::{Error, Result};
use crate::files::{read_text, write_atomically};
use crate::handoff::erased_page;
use crate::project::{Eraser, Project};
use crate::store::Snapshot;

/// Sweeps all of a project's files but its journals, and gives what went wrong. One file's failure stops no other.
///
/// Without `has_new_patterns`, a file in which no known value stands is not parsed.
pub(crate) fn sweep_files(project: &Project, snapshot: &Snapshot, has_new_patterns: bool) -> Vec<Error> {
    let eraser = &project.erasers().own;
    let mut errors = stored::sweep(project, &snapshot.layout, has_new_patterns);
    let Places { pages, memory, instructions } = Places::of(project, snapshot.state());
    for (root, file) in &pages {
        errors.extend(sweep_page(eraser, file, || !project.is_tracked_in(root, file)).err());
    }
    for file in &memory {
        errors.extend(sweep_page(eraser, file, || true).err());
    }
    for file in &instructions {
        errors.extend(erase_published(project, file).err());
    }
    errors.extend(sweep_user_files(&project.host, eraser));
    errors
}

/// `may_write` is asked only if the page has to change.
fn sweep_page(eraser: &Eraser, file: &Path, may_write: impl Fn() -> bool) -> Result<()> {
    let text = match read_text(file) {
        Ok(Some(text)) => text,
        // What is no text is not carry's, as an editor's swap file is not.
        Ok(None) | Err(Error::Invalid { .. }) => return Ok(()),
        Err(error) => return Err(error),
    };
    let erased = erased_page(eraser, &text);
    if erased != text && may_write() { replace(file, erased.as_bytes()) } else { Ok(()) }
}

/// Replaces a file and keeps its time, which dates an edit and says which copies are the oldest.
fn replace(file: &Path, content: &[u8]) -> Result<()> {
    let modified = fs::metadata(file).and_then(|metadata| metadata.modified());
    write_atomically(file, content)?;
    _ = modified.and_then(|time| File::options().write(true).open(file)?.set_modified(time));
    Ok(())
}
