//! A project's memory, opened under its lock: sessions go in, and handoffs come out.
//!
//! A change is saved in an order that any kill leaves usable: digests, then the log, then branches, and last the
//! ledger, which is what marks a session as digested. Every step can be done twice.

mod active;
mod briefs;
mod compose;
mod copies;
mod decide;
mod deletions;
mod edits;
mod forget;
mod intake;
mod lineage;
mod merges;
mod publish;
mod repository;
mod reversals;
mod shared;
mod staleness;
mod standing;
mod starts;
mod summary;
mod tasks;
mod thread;
mod turns;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

pub(crate) use self::intake::{RELEASE, days};
use crate::project::Project;
use crate::store::{Branch, Ledger, Lock, Log, STATE, Store};
use crate::{Error, RepositoryState, Result, Timestamp};

/// The name for the checked-out branch when git cannot say what it is. No real branch has a space in its name.
const UNKNOWN_BRANCH: &str = "unknown branch";

/// What a handoff is about: a task on a branch, or a branch that has no task yet.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Subject {
    pub(crate) branch: String,
    pub(crate) task: Option<String>,
}

pub(crate) struct Memory<'a> {
    project: &'a Project,
    store: &'a Store,
    now: Timestamp,
    /// The checked-out branch. Empty outside git.
    head: String,
    ledger: Ledger,
    log: Log,
    /// The branches that have been loaded.
    branches: BTreeMap<String, Branch>,
    /// Branches whose handoff is out of date.
    touched: BTreeSet<String>,
    git_state: OnceCell<Option<Result<RepositoryState, String>>>,
    /// Whether the work tree's handoff may be written.
    may_write_active: bool,
    lock: Option<Lock>,
}

impl<'a> Memory<'a> {
    /// Opens the store, and takes in what has been written to carry's files since it was last open.
    pub(crate) fn open(project: &'a Project, store: &'a Store) -> Result<Self> {
        let lock = store.lock()?;
        if let Some(earlier) = project.earlier_store().filter(|_| !store.is_dry()) {
            Store::new(earlier.clone()).check_format()?;
            store.adopt(&earlier)?;
        }
        let head = project.head().unwrap_or_else(|error| {
            project.warn(error);
            UNKNOWN_BRANCH.to_owned()
        });
        let log = Log::load(store)?;
        log.warning().into_iter().for_each(|warning| project.warn(warning));
        let mut memory = Self {
            project,
            store,
            now: project.host.now(),
            head: head.clone(),
            ledger: store.read_json(&store.ledger_file())?.unwrap_or_default(),
            log,
            branches: BTreeMap::new(),
            touched: BTreeSet::new(),
            git_state: OnceCell::new(),
            may_write_active: false,
            lock,
        };
        memory.clear_up();
        memory.ledger.roots.extend(project.work_trees());
        memory.follow(&head)?;
        memory.take_in_edits()?;
        memory.take_in_shared_file()?;
        Ok(memory)
    }

    /// Removes what a killed process left half written, in the store and beside each file that carry keeps.
    fn clear_up(&self) {
        let Some(lock) = self.lock.as_ref().filter(|lock| lock.follows_kill) else { return };
        lock.sweep(self.store.path(), 3);
        if self.has_folder() {
            lock.sweep(&self.project.root.join(active::FOLDER), 1);
        }
        let files = self.project.options.targets.iter().flat_map(|target| [target.copy(), target.instructions()]);
        for file in files.flatten().map(|file| self.project.root.join(file)) {
            file.parent().into_iter().for_each(|folder| lock.sweep(folder, 0));
        }
    }

    pub(crate) fn head(&self) -> &str {
        &self.head
    }

    pub(crate) fn save(&mut self) -> Result<()> {
        self.log.save(self.store)?;
        for branch in self.branches.values() {
            self.store.write_json(&self.store.state_file(&branch.name), branch)?;
        }
        self.store.write_json(&self.store.ledger_file(), &self.ledger)
    }

    /// A branch's state, which is begun if there is none.
    fn branch(&mut self, name: &str) -> Result<&mut Branch> {
        let branch = match self.branches.remove(name) {
            Some(branch) => branch,
            None => match self.store.read_json::<Branch>(&self.store.state_file(name))? {
                Some(stored) => Branch { name: name.to_owned(), ..stored },
                None => self.renamed_or_new(name)?,
            },
        };
        Ok(self.branches.entry(name.to_owned()).or_insert(branch))
    }

    /// Loads every branch that has a state, and gives their names. A damaged one is reported and left out.
    fn all_branches(&mut self) -> Vec<String> {
        let loaded: BTreeSet<_> = self.branches.keys().map(|name| self.store.branch_folder(name)).collect();
        for folder in Store::list(&self.store.path().join("branches")).iter().filter(|folder| !loaded.contains(*folder))
        {
            let stored: Option<Branch> = self.project.or_warn(self.store.read_json(&folder.join(STATE)));
            // A folder that is not the one for its branch was left by a rename that was cut short, or copied by hand.
            if let Some(branch) = stored.filter(|branch| self.store.branch_folder(&branch.name) == *folder) {
                self.branches.insert(branch.name.clone(), branch);
            }
        }
        self.branches.keys().cloned().collect()
    }

    pub(crate) fn no_handoff(&self, branch: &str) -> Error {
        Error::NoHandoff { branch: if branch.is_empty() { self.project.name() } else { branch.to_owned() } }
    }
}

/// A branch's name as the public API gives it.
fn named(branch: &str) -> Option<String> {
    (!branch.is_empty()).then(|| branch.to_owned())
}
