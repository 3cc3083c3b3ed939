//! Which paths git tracks, and which it ignores.

use gix::bstr::ByteSlice;
use gix::worktree::stack::state::ignore;

use crate::Result;
use crate::refs::Refs;

/// Those of `files` that a status would show: not ignored, and in no other repository.
pub(crate) fn watched<'a>(refs: &Refs, files: &'a [String]) -> Result<Vec<&'a String>> {
    let index = refs.repository.index_or_empty()?;
    let mut excludes = refs.repository.excludes(&index, None, ignore::Source::WorktreeThenIdMappingIfNotSkipped)?;
    let mut watched = Vec::new();
    for file in files {
        let is_nested = folders(file).any(|folder| refs.work_tree.join(folder).join(".git").exists());
        // The lookup fails for a path that git does not allow, and a status would not show such a path either.
        let mut is_ignored = || excludes.at_entry(file.as_str(), None).map_or(true, |entry| entry.is_excluded());
        if !is_nested && (index.entry_by_path(file.as_str().into()).is_some() || !is_ignored()) {
            watched.push(file);
        }
    }
    Ok(watched)
}

/// Whether a checkout may have put `file` there: under another case, or behind a link, a submodule or a sparse folder.
pub(crate) fn is_tracked(repository: &gix::Repository, file: &str) -> Result<bool> {
    let index = repository.index_or_empty()?;
    let paths: Vec<_> = folders(file).chain([file]).collect();
    Ok(index.entries().iter().any(|entry| {
        let tracked = entry.path(&index).trim_end_with(|letter| letter == '/');
        paths.iter().any(|path| tracked.eq_ignore_ascii_case(path.as_bytes()))
    }))
}

/// Whether HEAD or the index has a file in `folder` or below it. A submodule counts as a folder with files.
pub(crate) fn tracks_files_in(refs: &Refs, folder: &str) -> Result<bool> {
    let repository = refs.repository;
    let parts: Vec<_> = folder.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    // HEAD's tree answers with one object for each part of the path, whereas the index has to be read whole.
    if let Some(head) = refs.resolve("HEAD")?
        && has_folder(&repository.find_commit(head)?.tree()?, &parts)?
    {
        return Ok(true);
    }
    let ignores_case = repository.config_snapshot().boolean("core.ignoreCase").unwrap_or(false);
    let is_same = |one: &[u8], other: &[u8]| if ignores_case { one.eq_ignore_ascii_case(other) } else { one == other };
    let index = repository.index_or_empty()?;
    for entry in index.entries() {
        let mut tracked = entry.path(&index).split_str("/").filter(|part| !part.is_empty()).peekable();
        let mut shared = 0;
        while shared < parts.len() && tracked.next_if(|part| is_same(part, parts[shared].as_bytes())).is_some() {
            shared += 1;
        }
        let is_in_folder = match tracked.next() {
            Some(_) => shared == parts.len(),
            // A sparse index has one entry for a whole folder that is not checked out.
            None if entry.mode.is_sparse() => has_folder(&repository.find_tree(entry.id)?, &parts[shared..])?,
            None => entry.mode.is_submodule() && shared == parts.len(),
        };
        if is_in_folder {
            return Ok(true);
        }
    }
    Ok(false)
}

fn has_folder(tree: &gix::Tree, parts: &[&str]) -> Result<bool> {
    if parts.is_empty() {
        return Ok(tree.iter().next().is_some());
    }
    Ok(tree.lookup_entry(parts.iter().copied())?.is_some_and(|entry| entry.mode().is_tree()))
}

/// The folders that `file` lies in, the outermost first.
fn folders(file: &str) -> impl Iterator<Item = &str> {
    file.match_indices('/').map(|(end, _)| &file[..end])
}
