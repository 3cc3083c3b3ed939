//! One project on one machine: its folders, its repository and its settings.

mod folders;
mod forgotten;
mod git;
mod messages;
mod options;
mod reading;
mod secrets;
mod turn_branches;
mod user_files;
mod worktrees;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use carry_redact::Redactor;

use self::folders::{Folders, claims, folder_in, resolved};
pub use self::folders::{folder_name, is_work_tree};
pub use self::forgotten::{forgotten_sessions, note_forgotten};
pub(crate) use self::git::Git;
use self::messages::Messages;
pub use self::options::{MIN_BUDGET, Options};
pub(crate) use self::reading::{Reading, restore_beginning, saved_conversation};
pub use self::secrets::FolderSecrets;
pub(crate) use self::secrets::{Eraser, Erasers, note_scrubbed, note_swept_patterns, unswept_patterns};
use self::secrets::{Secrets, learn_from_env_files};
pub(crate) use self::turn_branches::{last_branch, turn_branches};
pub(crate) use self::user_files::user_store;
pub use self::user_files::{hooks_log, session_index};
pub use self::worktrees::{known_roots, note_worktrees};
use crate::error::{Error, Result};
use crate::language::NOTE_REQUEST;
use crate::model::{BranchId, Host, SessionKey, TaskRef, Timestamp};
use crate::plugin::Repository;
use crate::record::Index;
use crate::store::{Layout, Snapshot, Store};
use crate::text::names;

pub(crate) struct Project {
    pub(crate) host: Host,
    pub(crate) options: Options,
    pub(crate) repository: Option<Box<dyn Repository>>,
    /// The work tree's root, or outside git the working folder.
    pub(crate) root: PathBuf,
    /// The working folder, from the root.
    pub(crate) folder: String,
    pub(crate) store: Arc<Store>,
    /// Writes paths in this work tree as `./`.
    pub(crate) redactor: Redactor,
    /// The same without a work tree, from which those for other folders are made.
    rootless_redactor: Redactor,
    /// The values that both mask wherever they stand.
    pub(crate) secrets: Secrets,
    erasers: OnceLock<Erasers>,
    folders: Folders,
    forgotten: OnceLock<BTreeSet<SessionKey>>,
    warnings: Messages,
    notices: Messages,
}

/// What one command knows beside the store: its project, what git says, and the time.
pub(crate) struct Context<'a> {
    pub(crate) project: &'a Project,
    pub(crate) git: Git<'a>,
    pub(crate) now: Timestamp,
    /// The [version](Secrets::version) of the project's secrets when the command began.
    pub(crate) secrets_version: u64,
}

impl Project {
    pub(crate) fn new(
        host: Host,
        cwd: &Path,
        repository: Option<Box<dyn Repository>>,
        options: Options,
    ) -> Result<Self> {
        if options.budget < MIN_BUDGET {
            return Err(Error::BudgetTooSmall { budget: options.budget, least: MIN_BUDGET });
        }
        let cwd = resolved(cwd);
        let repository = repository.filter(|repository| {
            let root = resolved(repository.work_tree());
            claims(&host, &root, Some(&**repository), &folder_in(&root, &cwd))
        });
        let root = repository.as_ref().map_or(cwd.clone(), |repository| resolved(repository.work_tree()));
        let outside_git = Layout::new(folder_store(&host, &root));
        let user = user_store(&host);
        let store = match &repository {
            Some(repository) => {
                Store::new(Layout::new(resolved(repository.common_dir()).join("carry")), Some(outside_git), user)
            }
            None => Store::new(outside_git, None, user),
        };
        let secrets = Secrets::load(&host, store.lists_of_secrets())?;
        let patterns = [&options.extra_patterns[..], &options.project_patterns, &options.visitor_patterns].concat();
        let rootless_redactor = Redactor::new().with_patterns(&patterns)?.with_known(secrets.known());
        let rootless_redactor = rootless_redactor.with_home(&host.home().to_string_lossy());
        let project = Self {
            redactor: rootless_redactor.clone().with_project(&root.to_string_lossy()),
            rootless_redactor,
            secrets,
            erasers: OnceLock::new(),
            folder: folder_in(&root, &cwd),
            store: Arc::new(store),
            folders: Folders::default(),
            forgotten: OnceLock::new(),
            warnings: Messages::default(),
            notices: Messages::default(),
            host,
            options,
            repository,
            root,
        };
        learn_from_env_files(&project);
        Ok(project)
    }

    /// The request for notes, unless those are turned off.
    pub(crate) fn note_request(&self) -> Option<&'static str> {
        self.options.notes.then_some(NOTE_REQUEST)
    }

    /// The repository's name, which its linked work trees share. Outside git, the name of the folder.
    pub(crate) fn name(&self) -> String {
        let common = self.common_dir().map(Path::to_string_lossy);
        let main = common.as_ref().and_then(|common| common.strip_suffix(".git").or(common.strip_suffix(".bare")));
        let root = main.map_or(self.root.to_string_lossy(), Into::into);
        folder_name(&root).unwrap_or("project").to_owned()
    }

    /// The repository's own folder, without links.
    fn common_dir(&self) -> Option<&Path> {
        self.repository.as_ref().and(self.store.layout().folder().parent())
    }

    /// What is checked out at this moment.
    pub(crate) fn head(&self) -> Result<BranchId> {
        self.repository.as_ref().map_or(Ok(BranchId::OUTSIDE_GIT), |repository| Ok(repository.head()?.branch()))
    }

    pub(crate) fn is_tracked(&self, file: &str) -> bool {
        // A file that may have come with a clone is treated as if it had.
        self.repository.as_ref().is_some_and(|repository| repository.is_tracked(file).unwrap_or(true))
    }

    /// The same for the file at `path`, which lies in the work tree at `root`.
    pub(crate) fn is_tracked_in(&self, root: &Path, path: &Path) -> bool {
        let file = folder_in(root, path);
        match &self.repository {
            Some(repository) if root != self.root => repository.is_tracked_in(root, &file).unwrap_or(true),
            _ => self.is_tracked(&file),
        }
    }

    /// Whether the user has had a session forgotten, here or in another project.
    pub(crate) fn is_forgotten(&self, snapshot: &Snapshot, session: &SessionKey) -> bool {
        snapshot.record().is_forgotten(session)
            || self.forgotten.get_or_init(|| forgotten_sessions(&self.host)).contains(session)
    }

    /// Notes its work trees among the user's, so that a command in any folder can find the project's store.
    pub(crate) fn note_work_trees(&self) {
        for root in self.work_trees() {
            worktrees::note(&self.host, self.common_dir().unwrap_or(&self.root), root);
        }
    }

    pub(crate) fn no_handoff(&self, branch: &BranchId) -> Error {
        Error::NoHandoff { branch: branch.to_name().unwrap_or_else(|| self.name()) }
    }

    pub(crate) fn warn(&self, warning: impl ToString) {
        self.warnings.add(warning.to_string());
    }

    /// Has the user told of something that went as it should. `notice` is one line, and has been redacted.
    pub(crate) fn tell(&self, notice: String) {
        self.notices.add(notice);
    }

    /// Goes on without the result of a step that failed, and tells the user.
    pub(crate) fn or_warn<T: Default>(&self, result: Result<T>) -> T {
        result.unwrap_or_else(|error| {
            self.warn(error);
            T::default()
        })
    }

    pub(crate) fn take_warnings(&self) -> Vec<String> {
        self.warnings.take()
    }

    pub(crate) fn take_notices(&self) -> Vec<String> {
        self.notices.take()
    }
}

impl<'a> Context<'a> {
    /// Reads the clock, what is checked out, and the secrets that other processes have saved.
    pub(crate) fn new(project: &'a Project) -> Self {
        project.or_warn(project.secrets.reload());
        Self { project, git: Git::new(project), now: project.host.now(), secrets_version: project.secrets.version() }
    }

    /// The task that a branch's handoff is about, as seen from the working folder.
    pub(crate) fn current_task(&self, index: &Index, branch: &BranchId) -> TaskRef {
        index.current_task(branch, &self.project.folder, self.project.options.stale_after(), None)
    }

    /// Whether a task that was last added to at this time is too old to be given to a new session.
    pub(crate) fn has_expired(&self, updated: Timestamp) -> bool {
        self.now.since(updated) > self.project.options.stale_after()
    }

    /// When a file was saved. That is when its edits were made, however much later they are noticed.
    pub(crate) fn modified(&self, file: &Path) -> Timestamp {
        fs::metadata(file).and_then(|metadata| metadata.modified()).map_or(self.now, |time| self.now.min(time.into()))
    }

    /// The last moment that a time from git can stand for, since git cuts its times to the second.
    pub(crate) fn latest(&self, time: Timestamp) -> Timestamp {
        let is_cut = time.millis() % 1000 == 0;
        if is_cut { time.plus_millis(999).min(self.now.max(time)) } else { time }
    }
}

/// The store of a project that is no repository.
fn folder_store(host: &Host, root: &Path) -> PathBuf {
    let name = names::slug(&root.file_name().unwrap_or_default().to_string_lossy());
    let hash = names::hash(&[&root.to_string_lossy()], 12);
    host.data_home().join("carry").join("projects").join(format!("{name}-{hash}"))
}
