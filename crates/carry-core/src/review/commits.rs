//! A branch's own commits. Git says which there are, and the sessions have the rest of their messages.

use super::work::TaskWork;
use crate::handoff::Sources;
use crate::model::{BranchId, Timestamp};
use crate::plugin::RepositoryState;
use crate::text::key;

pub(super) struct BranchCommit {
    pub(super) title: String,
    /// Empty unless a session made it.
    pub(super) body: String,
    /// When a session made it, or else when it was committed.
    pub(super) time: Timestamp,
    /// Which of the tasks made it.
    pub(super) task: Option<usize>,
}

impl BranchCommit {
    /// Whether one of `all` took it back, and was not taken back in turn.
    pub(super) fn is_reverted(&self, all: &[Self]) -> bool {
        let is_later = |verb, than: &Self, other: &Self| {
            other.time >= than.time && other.title == format!("{verb} \"{}\"", self.title)
        };
        let stands = |revert: &Self| !revert.is_reverted(all) && !all.iter().any(|it| is_later("Reapply", revert, it));
        all.iter().any(|other| is_later("Revert", self, other) && stands(other))
    }
}

/// The commits, oldest first, and how many earlier ones there are. `is_current` says that `state` was read just now.
pub(super) fn branch_commits(
    sources: &Sources,
    branch: &BranchId,
    tasks: &[TaskWork],
    state: Option<&RepositoryState>,
    is_current: bool,
) -> (Vec<BranchCommit>, usize) {
    let mut commits = Vec::new();
    for (at, task) in tasks.iter().enumerate() {
        let made = task.view.work.commits.iter().filter(|it| it.pull_request.is_none() && it.time <= task.until);
        commits.extend(made.filter(|commit| !commit.title.is_empty()).map(|commit| BranchCommit {
            title: commit.title.clone(),
            body: commit.body.clone(),
            time: commit.time,
            task: Some(at),
        }));
    }
    let mut earlier = 0;
    // On the default branch, git cannot say which commits are of this work.
    if let Some(state) = state.filter(|state| state.base.is_some()) {
        let inherited = inherited(sources, branch, state);
        let own = Vec::from_iter(state.commits.iter().rev().filter(|commit| !inherited.contains(&commit.id)));
        if inherited.is_empty() {
            earlier = state.ahead.saturating_sub(state.commits.len());
        }
        if is_current {
            // One that git no longer has was squashed, reworded or dropped.
            commits.retain(|made| own.iter().any(|commit| key(&commit.subject) == key(&made.title)));
        }
        for commit in own {
            if commits.iter().all(|made| key(&made.title) != key(&commit.subject)) {
                let title = tasks.iter().fold(commit.subject.clone(), |title, task| task.kept(&title, commit.time));
                commits.push(BranchCommit { title, body: String::new(), time: commit.time, task: None });
            }
        }
    }
    commits.retain(|commit| !is_mechanical(&commit.title));
    commits.sort_by_key(|commit| commit.time);
    (commits, earlier)
}

/// The commits that a branch has from its parent, where that is not the default branch.
fn inherited(sources: &Sources, branch: &BranchId, state: &RepositoryState) -> Vec<String> {
    let git = &sources.context.git;
    let parent = sources.index.lineage.parent(branch).map(|(parent, _)| parent);
    let tip = parent.filter(|parent| parent.name() != state.base.as_deref()).and_then(|parent| git.tip(parent));
    let Some((repository, tip)) = git.repository().zip(tip.filter(|tip| !tip.is_empty())) else { return Vec::new() };
    let ids = Vec::from_iter(state.commits.iter().map(|commit| commit.id.clone()));
    sources.context.project.or_warn(repository.reached(&tip, &ids))
}

/// Whether git wrote the title itself.
fn is_mechanical(title: &str) -> bool {
    ["Merge branch ", "Merge remote-tracking ", "fixup! ", "squash! "].iter().any(|start| title.starts_with(start))
}
