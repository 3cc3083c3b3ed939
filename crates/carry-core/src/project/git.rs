//! What git says during one command. Each thing is asked once, so that all of the command's steps agree.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use carry_redact::Redactor;

use super::Project;
use crate::error::Result;
use crate::model::{Author, BranchId, Timestamp};
use crate::plugin::{BranchHistory, Checkout, Head, Repository, RepositoryState};
use crate::record::Lineage;

pub(crate) struct Git<'a> {
    project: &'a Project,
    /// The branch that was checked out when the command began.
    pub(crate) head: BranchId,
    histories: Mutex<HashMap<BranchId, Arc<BranchHistory>>>,
    checkouts: Mutex<HashMap<PathBuf, Arc<[Checkout]>>>,
    state: OnceLock<Option<Result<RepositoryState, String>>>,
    last_commit: OnceLock<Option<String>>,
    author: OnceLock<Option<Author>>,
}

impl<'a> Git<'a> {
    pub(super) fn new(project: &'a Project) -> Self {
        let head = project.head().unwrap_or_else(|error| {
            project.warn(error);
            BranchId::unknown()
        });
        Self {
            project,
            head,
            histories: Mutex::default(),
            checkouts: Mutex::default(),
            state: OnceLock::new(),
            last_commit: OnceLock::new(),
            author: OnceLock::new(),
        }
    }

    pub(crate) fn repository(&self) -> Option<&'a dyn Repository> {
        self.project.repository.as_deref()
    }

    /// Whether another branch has been checked out since the command began.
    pub(crate) fn has_switched(&self) -> bool {
        self.project.head().is_ok_and(|head| head != self.head)
    }

    pub(crate) fn author(&self) -> Option<Author> {
        self.author.get_or_init(|| self.repository()?.user().map(Author::new)).clone()
    }

    /// Asks about many branches in one go, so that [`Self::history`] need not ask about each.
    pub(crate) fn load_histories<'b>(&self, branches: impl IntoIterator<Item = &'b BranchId>) {
        let Some(repository) = self.repository() else { return };
        let mut histories = self.histories.lock().unwrap_or_else(PoisonError::into_inner);
        let wanted = branches.into_iter().filter(|branch| !histories.contains_key(*branch));
        // A name with a space in it is one that carry made up.
        let names: BTreeSet<&str> = wanted.filter_map(BranchId::name).filter(|name| !name.contains(' ')).collect();
        if names.is_empty() {
            return;
        }
        let names = Vec::from_iter(names);
        let mut found = self.project.or_warn(repository.branches(&names)).into_iter();
        for name in names {
            histories.insert(BranchId::named(name), Arc::new(found.next().unwrap_or_default()));
        }
    }

    pub(crate) fn history(&self, branch: &BranchId) -> Arc<BranchHistory> {
        self.load_histories([branch]);
        self.histories.lock().unwrap_or_else(PoisonError::into_inner).get(branch).cloned().unwrap_or_default()
    }

    /// The switches of branch in a work tree, oldest first.
    pub(crate) fn checkouts(&self, work_tree: &Path) -> Arc<[Checkout]> {
        let mut known = self.checkouts.lock().unwrap_or_else(PoisonError::into_inner);
        let read = || self.repository().map(|repository| self.project.or_warn(repository.checkouts(work_tree)));
        Arc::clone(known.entry(work_tree.to_owned()).or_insert_with(|| read().unwrap_or_default().into()))
    }

    /// The commit that a branch is at, which is empty before the first. `None` if git does not say.
    ///
    /// It is looked up by the branch's name where it can be, so a checkout in the meantime cannot give another's.
    pub(crate) fn tip(&self, branch: &BranchId) -> Option<String> {
        let checked_out = || {
            let commit = self.repository()?.last_commit().ok()?;
            (!self.has_switched()).then(|| commit.map(|commit| commit.id).unwrap_or_default())
        };
        let by_name = self.history(branch).tip.clone();
        by_name.or_else(|| (*branch == self.head).then(|| self.last_commit.get_or_init(checked_out).clone())?)
    }

    /// The work tree's state, redacted and without carry's own files, or why it cannot be read. `None` outside git, and
    /// where the work tree had been switched to another branch by the time that it was read.
    pub(crate) fn state(&self) -> Option<&Result<RepositoryState, String>> {
        let read = || match self.repository()?.state() {
            Ok(_) if self.has_switched() => None,
            Ok(state) => Some(Ok(redacted(state, &self.project.redactor))),
            Err(error) => {
                self.project.warn(&error);
                Some(Err(error.to_string()))
            }
        };
        self.state.get_or_init(read).as_ref()
    }

    /// When a deleted branch's name was given to today's branch, unless the record knows of that or it never happened.
    pub(crate) fn name_reused(&self, lineage: &Lineage, name: &BranchId) -> Option<Timestamp> {
        let history = self.history(name);
        // One that came back from its remote has no parent, and is the same branch.
        let created = history.created.filter(|_| history.parent.is_some())?;
        let is_on_record = lineage.branch(name).is_some_and(|known| known.start.is_some() && created > known.since);
        let is_in_reflog =
            || lineage.freed(name).is_none() && self.first_visit(name).is_some_and(|visit| visit.time < created);
        (is_on_record || is_in_reflog()).then_some(created)
    }

    /// The first switch to or from a branch of this name in the project's work tree.
    pub(crate) fn first_visit(&self, name: &BranchId) -> Option<Checkout> {
        let is_it = |head: &Head| match head {
            Head::Branch(other) => name.name() == Some(other),
            Head::Detached(_) => head.branch() == *name,
        };
        let checkouts = self.checkouts(&self.project.root);
        checkouts.iter().find(|checkout| is_it(&checkout.to) || is_it(&checkout.from)).cloned()
    }
}

fn redacted(mut state: RepositoryState, redactor: &Redactor) -> RepositoryState {
    state.uncommitted.retain(|change| !change.path.starts_with(".carry/"));
    for path in state.uncommitted.iter_mut().map(|change| &mut change.path).chain(&mut state.conflicted) {
        *path = redactor.redact(&format!("./{path}")).into_string();
    }
    for commit in state.commits.iter_mut().chain(&mut state.last_commit) {
        redactor.redact_in_place(&mut commit.subject);
    }
    state
}
