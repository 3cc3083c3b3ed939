//! Gathers what the record has of one branch, and of the branches that were merged into it.

use super::commits::{BranchCommit, branch_commits};
use crate::digest::{Account, Digest, Request, Run};
use crate::error::Result;
use crate::handoff::{Deletions, RepositoryView, Said, Sources, View, task_view, view};
use crate::language::{Report, reason_after};
use crate::model::{BranchId, TaskRef, Timestamp};
use crate::plugin::RepositoryState;
use crate::record::{Merge, Task};

/// Git is asked about the files of this many of the newest tasks.
const CHECKED_TASKS: usize = 30;

pub(super) struct BranchWork<'a> {
    pub(super) branch: BranchId,
    /// The branch and those that were merged into it, each with the time up to which its work counts.
    pub(super) parts: Vec<(BranchId, Timestamp)>,
    /// In the order in which they began.
    pub(super) tasks: Vec<TaskWork<'a>>,
    /// Oldest first.
    pub(super) commits: Vec<BranchCommit>,
    /// How many earlier commits git has than those.
    pub(super) earlier_commits: usize,
    /// Newest first.
    pub(super) runs: Vec<Run>,
    /// What git says now, if the branch is checked out.
    pub(super) state: Option<RepositoryState>,
}

pub(super) struct TaskWork<'a> {
    pub(super) task: &'a Task<'a>,
    pub(super) view: View,
    /// What was said of the turns that changed files.
    pub(super) accounts: Vec<Account>,
    /// The request that set it on another branch, if none did on this one.
    pub(super) opening: Option<Request>,
    /// The files that it changed, of which git shows no sign.
    pub(super) unseen: Vec<String>,
    /// Whether its last session went on to other work on the same branch.
    pub(super) was_left: bool,
    /// Its work counts up to this time, which is that of the merge if it is of another branch.
    pub(super) until: Timestamp,
    deletions: Vec<Deletions<'a>>,
}

impl<'a> BranchWork<'a> {
    pub(super) fn of<'r: 'a>(sources: &'a Sources<'r>, branch: &BranchId) -> Result<Self> {
        let repository = view(sources, &sources.current_task(branch))?.and_then(|view| view.repository);
        let (state, is_current) = match repository {
            Some(RepositoryView::Read { state, as_of, .. }) => (Some(*state), as_of.is_none()),
            _ => (None, false),
        };
        let parts = parts(sources, branch, state.as_ref());
        let mut all = Vec::new();
        for (part, until) in &parts {
            let tasks = sources.index.tasks(part).iter();
            all.extend(tasks.filter(|task| task.began() <= *until).map(|task| (part, task, *until)));
        }
        all.sort_by_key(|(_, task, _)| task.began());

        let (mut tasks, mut files) = (Vec::new(), Vec::new());
        for (at, &(part, task, until)) in all.iter().enumerate().filter(|(_, (_, task, _))| !task.is_small_talk()) {
            let place = TaskRef { branch: part.clone(), task: Some(task.id.clone()) };
            let mut work = TaskWork::of(sources, task, &place, branch, until)?;
            if all.len() - at <= CHECKED_TASKS && work.has_changes() {
                work.add_setting(view(sources, &place)?);
            }
            for part in &task.spans {
                let Some(digests) = sources.snapshot.digests(&part.session.key)? else { continue };
                if let Some(digest) = digests.of(part.span) {
                    work.add_accounts(digest);
                }
                files.push((part.span, digests, until));
            }
            tasks.push(work);
        }
        let digests = files.iter().filter(|(span, _, until)| span.began <= *until);
        let imported = tasks.iter().flat_map(|task| &task.view.imported).flat_map(|page| page.runs.clone()).collect();
        let runs = Run::across(&Vec::from_iter(digests.filter_map(|(span, digests, _)| digests.of(span))), imported);
        let (commits, earlier_commits) = branch_commits(sources, branch, &tasks, state.as_ref(), is_current);
        let state = state.filter(|_| is_current);
        Ok(Self { branch: branch.clone(), parts, tasks, commits, earlier_commits, runs, state })
    }
}

/// A branch that reached the base, and came here with that, is no part of this one's work.
fn parts(sources: &Sources, branch: &BranchId, state: Option<&RepositoryState>) -> Vec<(BranchId, Timestamp)> {
    let lineage = &sources.index.lineage;
    let is_own = |merge: &'_ Merge, source: &BranchId| {
        let is_ahead = |id: &String| state.is_some_and(|state| state.commits.iter().any(|commit| commit.id == *id));
        merge.open.is_some()
            && (merge.commit.as_ref().is_none_or(is_ahead) || lineage.ancestors(source).contains(&branch))
    };
    let (mut parts, mut next) = (vec![(branch.clone(), Timestamp::END)], 0);
    while let Some((into, until)) = parts.get(next).cloned() {
        for merge in lineage.merges_into(&into).iter().rev().filter(|merge| merge.time <= until) {
            let source = lineage.source_of(merge);
            if is_own(merge, source) && parts.iter().all(|(known, _)| known != source) {
                parts.push((source.clone(), merge.until));
            }
        }
        next += 1;
    }
    parts
}

impl<'a> TaskWork<'a> {
    fn of<'r: 'a>(
        sources: &Sources<'r>,
        task: &'a Task<'a>,
        place: &TaskRef,
        reviewed: &BranchId,
        until: Timestamp,
    ) -> Result<Self> {
        let was_left = task
            .spans
            .last()
            .is_some_and(|last| last.session.spans.iter().any(|span| span.began > last.span.ended && !span.small_talk));
        let branches = [&place.branch].into_iter().chain((*reviewed != place.branch).then_some(reviewed));
        Ok(Self {
            task,
            view: task_view(sources, place)?,
            accounts: Vec::new(),
            opening: None,
            unseen: Vec::new(),
            was_left,
            until,
            deletions: branches.map(|branch| Deletions::of(&sources.index, branch)).collect(),
        })
    }

    /// Takes what git and the other branches add from the task's whole view.
    fn add_setting(&mut self, whole: Option<View>) {
        let Some(whole) = whole else { return };
        if let Some(RepositoryView::Read { unseen, .. }) = whole.repository {
            self.unseen = unseen;
        }
        let before = whole.background.filter(|background| background.same_session);
        self.opening = before.and_then(|before| before.work.requests.get(before.work.goal?).cloned());
    }

    /// Where the user deleted a part of an outcome, the reply that it came from is not used, since it has those words in
    /// another form.
    fn add_accounts(&mut self, digest: &Digest) {
        for account in &digest.accounts {
            let request = digest.requests.iter().find(|request| request.turn == Some(account.turn));
            let outcome = request.map_or(&digest.resumed_outcome, |request| &request.reply);
            let is_whole = outcome.as_ref().is_none_or(|outcome| self.kept(outcome, account.began) == *outcome);
            // A fork repeats the turns of its origin.
            let is_known = self.accounts.iter().any(|it| (it.began, &it.reply) == (account.began, &account.reply));
            if is_whole && !is_known {
                self.accounts.push(account.clone());
            }
        }
    }

    /// What was said at `time`, without the sentences that the user deleted from the handoff.
    pub(super) fn kept(&self, text: &str, time: Timestamp) -> String {
        let mut text = text.to_owned();
        for deletions in &self.deletions {
            deletions.strike(&mut text, Said::ByOther(time));
        }
        text
    }

    /// The sentence with which a reply went on to give the reason for a choice.
    pub(super) fn reason_for(&self, choice: &str) -> Option<String> {
        let reason = self.accounts.iter().find_map(|it| Some(self.kept(&reason_after(choice, &it.reply)?, it.began)));
        reason.filter(|reason| Report::of(reason).lead.contains(reason))
    }

    /// The files that an imported page says were changed, and that no session here changed.
    pub(super) fn imported_files(&self) -> Vec<&str> {
        self.view.imported.iter().flat_map(|it| it.page.files()).filter(|path| is_in_project(path)).collect()
    }

    /// Those of `paths` that are in the project, and whose edits were not thrown away.
    pub(super) fn standing<'p>(&self, paths: &'p [String]) -> Vec<&'p str> {
        let stands = |path: &&String| is_in_project(path) && self.view.work.files.0.iter().any(|it| it.path == **path);
        paths.iter().filter(stands).map(String::as_str).collect()
    }

    /// Whether it changed the project, or a brief tells of its work.
    pub(super) fn has_changes(&self) -> bool {
        let work = &self.view.work;
        work.files.0.iter().any(|file| is_in_project(&file.path))
            || work.commits.iter().any(|commit| commit.pull_request.is_none())
            || !self.imported_files().is_empty()
            || self.view.brief_status.is_some()
            || (self.task.spans.is_empty() && self.view.brief_goal.is_some())
    }
}

pub(super) fn is_in_project(path: &str) -> bool {
    path.starts_with("./") && !path.starts_with("./.carry/") && !path.starts_with("./.git/")
}
