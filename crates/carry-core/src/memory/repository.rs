//! What git says about a branch, now or when it was last checked out.

use super::{Memory, UNKNOWN_BRANCH};
use crate::digest::Files;
use crate::page::RepositoryView;
use crate::store::Snapshot;
use crate::{ChangeKind, RepositoryState, Result, Timestamp};

/// A snapshot lists no more uncommitted files than this.
const LISTED: usize = 100;

impl Memory<'_> {
    /// The work tree's state, redacted and without carry's own files. It is read once.
    pub(super) fn git_state(&self) -> Option<&Result<RepositoryState, String>> {
        let read = || {
            let state = self.project.repository.as_ref()?.state();
            Some(
                state
                    .map(|state| self.redacted(state))
                    .map_err(|error| error.to_string())
                    .inspect_err(|why| self.project.warn(why)),
            )
        };
        self.git_state.get_or_init(read).as_ref()
    }

    fn redacted(&self, mut state: RepositoryState) -> RepositoryState {
        state.uncommitted.retain(|change| !change.path.starts_with(".carry/"));
        let paths = state.uncommitted.iter_mut().map(|change| &mut change.path).chain(&mut state.conflicted);
        paths.for_each(|path| *path = self.project.redactor.redact(&format!("./{path}")).into_string());
        let commits = state.commits.iter_mut().chain(&mut state.last_commit);
        commits.for_each(|commit| self.project.redactor.redact_in_place(&mut commit.subject));
        state
    }

    /// The commit that a branch is at, which is empty before the first. `None` if git does not say.
    pub(super) fn tip(&self, branch: &str) -> Option<String> {
        if branch != self.head {
            return self.history(branch).tip;
        }
        let commit = self.project.repository.as_ref()?.last_commit().ok()?;
        Some(commit.map(|commit| commit.id).unwrap_or_default())
    }

    pub(super) fn repository_view(&mut self, branch: &str, edited: &Files) -> Result<Option<RepositoryView>> {
        if branch != self.head && self.head != UNKNOWN_BRANCH {
            let stored = self.branch(branch)?.snapshot.clone();
            return Ok(stored.map(|Snapshot { time, state, unlisted }| RepositoryView::Read {
                state: Box::new(state),
                unlisted,
                as_of: Some(time),
                unseen: Vec::new(),
            }));
        }
        let mut state = match self.git_state() {
            None => return Ok(None),
            Some(Err(why)) => return Ok(Some(RepositoryView::Unreadable(why.clone()))),
            Some(Ok(state)) => state.clone(),
        };
        let unseen = match self.unseen(&state, edited) {
            Ok(unseen) => unseen,
            Err(error) => return Ok(Some(RepositoryView::Unreadable(error.to_string()))),
        };
        // The task's own files are the ones to name.
        state.uncommitted.sort_by_key(|change| edited.0.iter().all(|file| file.path != change.path));
        let unlisted = state.uncommitted.drain(state.uncommitted.len().min(LISTED)..).count();
        let time = self.now;
        let snapshot = &mut self.branch(branch)?.snapshot;
        if snapshot.as_ref().is_none_or(|last| (&last.state, last.unlisted) != (&state, unlisted)) {
            *snapshot = Some(Snapshot { time, state: state.clone(), unlisted });
        }
        Ok(Some(RepositoryView::Read { state: Box::new(state), unlisted, as_of: None, unseen }))
    }

    /// The edits that git shows no sign of.
    fn unseen(&self, state: &RepositoryState, edited: &Files) -> Result<Vec<String>> {
        let Some(repository) = &self.project.repository else { return Ok(Vec::new()) };
        let is_uncommitted = |path: &String| {
            state.uncommitted.iter().any(|change| change.path == *path) || state.conflicted.contains(path)
        };
        let mut missing = Vec::new();
        for file in edited.0.iter().filter(|file| !is_uncommitted(&file.path)) {
            // A name that was redacted cannot be looked up.
            let path = file
                .path
                .strip_prefix("./")
                .filter(|path| !path.contains("<user>") && !path.contains("[REDACTED") && !path.starts_with(".git/"));
            let is_gone_as_meant =
                |path: &&str| file.kind == ChangeKind::Deleted && !self.project.root.join(path).exists();
            missing.extend(path.filter(|path| !is_gone_as_meant(path)).map(|path| (path.to_owned(), file.since)));
        }
        let Some(since) = missing.iter().map(|(_, since)| *since).min() else { return Ok(Vec::new()) };
        let paths: Vec<String> = missing.into_iter().map(|(path, _)| path).collect();
        // A commit's time is cut to the second.
        let accounted = repository.accounted_for(&paths, Timestamp::from_millis(since.millis() / 1000 * 1000))?;
        Ok(paths.into_iter().filter(|path| !accounted.contains(path)).map(|path| format!("./{path}")).collect())
    }
}
