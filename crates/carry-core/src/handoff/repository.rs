//! What git says about a branch, now or when it was last checked out.

use super::Sources;
use super::view::RepositoryView;
use crate::digest::Files;
use crate::error::Result;
use crate::model::{BranchId, ChangeKind, Timestamp};
use crate::plugin::RepositoryState;
use crate::project::Project;

/// No more uncommitted files than this are kept by name.
const LISTED: usize = 100;

/// `edited` are the files that the task's sessions changed.
pub(super) fn repository_view(sources: &Sources, branch: &BranchId, edited: &Files) -> Result<Option<RepositoryView>> {
    let git = &sources.context.git;
    let is_checked_out = *branch == git.head || git.head == BranchId::unknown();
    let mut state = match is_checked_out.then(|| git.state()).flatten() {
        Some(Ok(state)) => state.clone(),
        Some(Err(why)) => return Ok(Some(RepositoryView::Unreadable(why.clone()))),
        None => {
            return Ok(sources.snapshot.saved_repository(branch)?.map(|saved| RepositoryView::Read {
                state: Box::new(saved.state),
                unlisted: saved.unlisted,
                as_of: Some(saved.time),
                unseen: Vec::new(),
            }));
        }
    };
    let unseen = match unseen(sources.context.project, &state, edited) {
        Ok(unseen) => unseen,
        Err(error) => return Ok(Some(RepositoryView::Unreadable(error.to_string()))),
    };
    // The task's own files are the ones to name.
    state.uncommitted.sort_by_key(|change| edited.0.iter().all(|file| file.path != change.path));
    let unlisted = state.uncommitted.drain(state.uncommitted.len().min(LISTED)..).count();
    Ok(Some(RepositoryView::Read { state: Box::new(state), unlisted, as_of: None, unseen }))
}

/// The edits that git shows no sign of.
fn unseen(project: &Project, state: &RepositoryState, edited: &Files) -> Result<Vec<String>> {
    let Some(repository) = &project.repository else { return Ok(Vec::new()) };
    let is_uncommitted =
        |path: &String| state.uncommitted.iter().any(|change| change.path == *path) || state.conflicted.contains(path);
    let mut missing = Vec::new();
    for file in edited.0.iter().filter(|file| !is_uncommitted(&file.path)) {
        let Some(path) = file.path.strip_prefix("./") else { continue };
        // A name that was redacted cannot be looked up.
        let is_unknown_to_git = path.contains("<user>") || path.contains("[REDACTED") || path.starts_with(".git/");
        let is_gone_as_meant = || file.kind == ChangeKind::Deleted && !project.root.join(path).exists();
        if !is_unknown_to_git && !is_gone_as_meant() {
            missing.push((path.to_owned(), file.since));
        }
    }
    let Some(since) = missing.iter().map(|(_, since)| *since).min() else { return Ok(Vec::new()) };
    let paths: Vec<String> = missing.into_iter().map(|(path, _)| path).collect();
    // A commit's time is cut to the second.
    let accounted = repository.accounted_for(&paths, Timestamp::from_millis(since.millis() / 1000 * 1000))?;
    Ok(paths.into_iter().filter(|path| !accounted.contains(path)).map(|path| format!("./{path}")).collect())
}
