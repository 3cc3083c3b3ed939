//! The one way in to a project's handoffs. Each method reads, plans a change, commits it and publishes.

mod all_projects;
mod amend;
mod branch_sessions;
mod delivery;
mod handing_over;
mod intake;
mod notices;
mod operation;
mod pull;
mod push;
mod reviewing;
mod rules;
mod scrub;
mod sessions;
mod starts;
mod summaries;
mod sweep;
#[cfg(test)]
mod tests;
mod update;
mod why;

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use carry_redact::Redactor;

pub use self::all_projects::RepositoryOpener;
pub use self::amend::{Decision, forget_in_all};
pub use self::branch_sessions::session_of_branch;
pub use self::pull::{PassedOver, Pulled, PulledRef};
pub use self::push::{Push, PushOptions, Pushed};
pub use self::rules::{Rule, RuleScope, RuleSource};
pub use self::scrub::{Scrubbed, scrub};
pub use self::sessions::{Pending, background_work, holds, is_in_a_turn, is_small_talk, pending_sessions};
pub use self::starts::{has_expired, skips_next_start};
pub use self::update::Update;
use crate::changes::stored_branch;
use crate::error::Result;
use crate::handoff::{Handoff, Sources, compose};
use crate::model::{Conversation, Host, SessionKey};
use crate::plugin::{Found, Repository};
use crate::project::{Context, Options, Project};
use crate::publish::{SavedHandoff, active_file, saved_handoffs};
use crate::store::{Store, Untold};

/// Makes, keeps and hands over the handoffs of one project.
///
/// Any number of engines and processes may work on one project at once. Every method that changes something first
/// takes in what has been edited in a saved handoff, and leaves the checked-out branch's in `.carry/handoff.md`.
///
/// | To | Call |
/// |---|---|
/// | take sessions or a brief in | [`update`](Self::update), and then [`summarize`](Self::summarize) if a model is to help |
/// | take in all that a project has had | [`catch_up`](Self::catch_up) |
/// | read without writing | [`handoff`](Self::handoff), [`log`](Self::log), [`decisions`](Self::decisions), or anything on a [`dry_run`](Self::dry_run) |
/// | start a successor | [`hand_over`](Self::hand_over), [`history`](Self::history), or from a hook [`start_session`](Self::start_session) |
/// | share with other clones | [`plan_push`](Self::plan_push) and [`push`](Self::push), [`pull`](Self::pull) |
/// | follow a checkout | [`activate`](Self::activate) |
/// | list and prune the rules | [`rules`](Self::rules), [`add_rule`](Self::add_rule), [`keep_rules`](Self::keep_rules), [`drop_rules`](Self::drop_rules), [`edit_rule`](Self::edit_rule) |
/// | amend the record | [`decide`](Self::decide), [`revert`](Self::revert), [`edit`](Self::edit), [`import`](Self::import), [`forget`](Self::forget) |
///
/// The secrets that it recognises in a session, and those in the `.env` files that the project has when the engine is
/// made, are masked wherever else they stand. The next change erases them from what was kept before, as it does what a
/// new pattern matches. [`scrub`] erases a secret that the user names.
///
/// Trouble that does not stop the work is kept for [`take_warnings`](Self::take_warnings).
///
/// ```
/// use carry_core::{DecisionKind, Engine, Host, Options, Update};
///
/// # let folder = tempfile::tempdir()?;
/// # let (home, project) = (folder.path(), folder.path());
/// let engine = Engine::new(Host::new(home), project, None, Options::default())?;
/// engine.decide(DecisionKind::Rule, "Keep prices in cents.")?;
/// let handoff = engine.update(Update::new().next("Add refunds."))?;
/// assert!(std::fs::read_to_string(handoff.path)?.contains("- Keep prices in cents."));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Engine {
    project: Arc<Project>,
    /// The project's store or, in a dry run, one that keeps changes in memory.
    store: Arc<Store>,
    /// The sessions that the last update read, for a summarizer.
    recent: Mutex<HashMap<SessionKey, Arc<Conversation>>>,
    /// What the store has as untold, and the notices now tell of.
    told: Mutex<Untold>,
    /// How to open the user's other projects, if it is to erase in them.
    repository_of: Option<RepositoryOpener>,
}

impl Engine {
    /// An engine for the project that `cwd` is in. It writes nothing until it is asked to.
    ///
    /// Without a repository, the project is that folder and its store is in the user's data folder. The same goes for a
    /// folder that only lies under a repository of dotfiles in the home folder. The folder need not exist, as for a
    /// session from another machine.
    pub fn new(host: Host, cwd: &Path, repository: Option<Box<dyn Repository>>, options: Options) -> Result<Self> {
        let project = Arc::new(Project::new(host, cwd, repository, options)?);
        Ok(Self {
            store: Arc::clone(&project.store),
            project,
            recent: Mutex::default(),
            told: Mutex::default(),
            repository_of: None,
        })
    }

    /// An engine that sees the same project, but whose changes stay in memory.
    pub fn dry_run(&self) -> Self {
        Self {
            project: Arc::clone(&self.project),
            store: Arc::new(self.store.dry_run()),
            recent: Mutex::default(),
            told: Mutex::default(),
            repository_of: None,
        }
    }

    /// Whether its changes stay in memory.
    pub fn is_dry_run(&self) -> bool {
        self.store.is_dry()
    }

    /// The host that it was made with.
    pub fn host(&self) -> &Host {
        &self.project.host
    }

    /// The work tree's root, or outside git the project's folder.
    pub fn root(&self) -> &Path {
        &self.project.root
    }

    /// Its redactor, which knows the home folder, the project, its secrets and the extra patterns.
    pub fn redactor(&self) -> &Redactor {
        &self.project.redactor
    }

    /// The store's folder.
    pub fn store_path(&self) -> &Path {
        self.store.layout().folder()
    }

    /// The checked-out branch, which is `detached-<commit>` if there is none. `None` outside git.
    pub fn branch(&self) -> Result<Option<String>> {
        Ok(self.project.head()?.to_name())
    }

    /// What went wrong since the last call without stopping the work. The user should be told.
    pub fn take_warnings(&self) -> Vec<String> {
        self.project.take_warnings()
    }

    /// What the user should see of what was done since the last call, a line each: which rules an edit added and
    /// revoked, or what a starting session was given.
    ///
    /// Call it only to show them: what an edit did is told again, by this engine or another, until it has been taken
    /// after a call that changes something.
    pub fn take_notices(&self) -> Vec<String> {
        self.mark_told();
        self.project.take_notices()
    }

    /// A branch's handoff as it stands, or with `None` the checked-out branch's. Nothing is written.
    ///
    /// It says so if it is older than the branch's last commit or than one of `sessions`.
    pub fn handoff(&self, branch: Option<&str>, sessions: &[Found]) -> Result<Handoff> {
        let project = &*self.project;
        let context = Context::new(project);
        let (mut draft, files) = self.read(&context)?;
        let branch = match branch {
            Some(name) => stored_branch(&context, &mut draft, name)?,
            None => context.git.head.clone(),
        };
        let sources = Sources::new(&context, &draft);
        let composed = compose(&sources, &sources.current_task(&branch), &self.newest_pending(&draft, sessions))?;
        let (mut handoff, _) = composed.ok_or_else(|| project.no_handoff(&branch))?;
        if branch == context.git.head && project.options.in_project && files.active.is_of(project, &draft, &branch) {
            handoff.path = active_file(&project.root);
        }
        Ok(handoff)
    }

    /// Makes the checked-out branch's handoff the active one and copies it to the targets. `None` if it has none.
    ///
    /// It says so if it is older than the branch's last commit or than one of `sessions`.
    pub fn activate(&self, sessions: &[Found]) -> Result<Option<Handoff>> {
        let changed = self.change_now(|operation| {
            let pending = self.newest_pending(&operation.transaction, sessions);
            let head = &operation.context.git.head;
            let handoff = operation.publish(&pending, |_, _, publication| Ok(publication.handoff.clone()))?;
            Ok(handoff.ok_or_else(|| self.project.no_handoff(head)))
        })?;
        Ok(changed.into_handoff(&self.project).ok())
    }

    /// The saved handoffs by branch, the checked-out one first. A branch's own comes before its copies, newest first.
    pub fn log(&self) -> Result<Vec<SavedHandoff>> {
        let context = Context::new(&self.project);
        Ok(saved_handoffs(&Sources::new(&context, &self.read(&context)?.0)))
    }
}

/// The files that the engine's targets stand for, whether or not they exist.
pub fn target_files(engine: &Engine) -> Vec<PathBuf> {
    crate::publish::target_files(&engine.project)
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").field("root", &self.root()).field("store", &self.store_path()).finish_non_exhaustive()
    }
}
