//! The one way in to a project's handoffs.

mod handover;
mod records;
mod sessions;
mod types;

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex};

use carry_redact::{Redacted, Redactor};

pub use self::handover::Handover;
pub use self::types::{Decision, Handoff, MIN_BUDGET, Options, SavedHandoff, Start, StartReason, Update};
use crate::memory::Memory;
use crate::project::Project;
use crate::store::Store;
use crate::{Conversation, Error, Found, Host, Repository, Result, SessionKey, Summarizer, SummaryRequest};

/// Makes, keeps and hands over the handoffs of one project.
///
/// Any number of engines and processes may work on one project at once. Every method that changes something first
/// takes in what has been edited in `.carry/handoff.md`, and leaves the checked-out branch's handoff there.
///
/// | To | Call |
/// |---|---|
/// | take sessions or a brief in | [`update`](Self::update), and then [`summarize`](Self::summarize) if a model is to help |
/// | read without writing | [`handoff`](Self::handoff), [`log`](Self::log), [`decisions`](Self::decisions), or anything on a [`dry_run`](Self::dry_run) |
/// | start a successor | [`hand_over`](Self::hand_over), or from a hook [`start_session`](Self::start_session) |
/// | follow a checkout | [`activate`](Self::activate) |
/// | amend the record | [`decide`](Self::decide), [`revert`](Self::revert), [`edit`](Self::edit), [`import`](Self::import), [`forget`](Self::forget) |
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
    store: Store,
    /// The sessions that the last update read, for a summarizer.
    recent: Mutex<HashMap<SessionKey, Arc<Conversation>>>,
}

impl Engine {
    /// An engine for the project that `cwd` is in. It writes nothing until it is asked to.
    ///
    /// Without a repository, the project is that folder and its store is in the user's data folder. The folder need
    /// not exist, as for a session from another machine.
    pub fn new(host: Host, cwd: &Path, repository: Option<Box<dyn Repository>>, options: Options) -> Result<Self> {
        if options.budget < MIN_BUDGET {
            return Err(Error::Other(format!(
                "a budget of {} is too small: a handoff needs {MIN_BUDGET} characters",
                options.budget
            )));
        }
        let project = Project::new(host, cwd, repository, options)?;
        Ok(Self { store: Store::new(project.store_path.clone()), project: Arc::new(project), recent: Mutex::default() })
    }

    /// An engine that sees the same project, but whose changes stay in memory.
    pub fn dry_run(&self) -> Self {
        let earlier = self.project.earlier_store();
        let store = self.store.dry_run(earlier.as_deref().unwrap_or(self.store.path()));
        Self { project: Arc::clone(&self.project), store, recent: Mutex::default() }
    }

    /// The host that it was made with.
    pub fn host(&self) -> &Host {
        &self.project.host
    }

    /// The work tree's root, or outside git the project's folder.
    pub fn root(&self) -> &Path {
        &self.project.root
    }

    /// Its redactor, which knows the home folder, the project and the extra patterns.
    pub fn redactor(&self) -> &Redactor {
        &self.project.redactor
    }

    /// The store's folder.
    pub fn store_path(&self) -> &Path {
        self.store.path()
    }

    /// The checked-out branch, which is `detached-<commit>` if there is none. `None` outside git.
    pub fn branch(&self) -> Result<Option<String>> {
        Ok(Some(self.project.head()?).filter(|name| !name.is_empty()))
    }

    /// What went wrong since the last call without stopping the work. The user should be told.
    pub fn take_warnings(&self) -> Vec<String> {
        self.project.take_warnings()
    }

    fn open(&self) -> Result<Memory<'_>> {
        Memory::open(&self.project, &self.store)
    }

    /// Digests sessions, takes in a brief, and saves.
    ///
    /// It gives the handoff of the last session's task, or without sessions the checked-out branch's. A session that
    /// cannot be read is a failure if it is the only one, and otherwise a warning.
    pub fn update(&self, update: Update) -> Result<Handoff> {
        let (keys, conversations) = self.read(update.inputs)?;
        let mut memory = self.open()?;
        conversations.iter().try_for_each(|conversation| memory.take_in(conversation))?;
        self.remember(conversations);
        if update.join {
            memory.join(&keys)?;
        }
        let head = memory.head().to_owned();
        let mut subjects = Vec::new();
        for key in keys.iter().rev() {
            subjects.extend(memory.subject_of(key)?);
        }
        subjects.sort_by_key(|subject| memory.is_small_talk(subject));
        // Joined sessions are one task on each of their branches, and the one to show is the one at hand.
        let here =
            subjects.iter().find(|subject| update.join && subject.branch == head && !memory.is_small_talk(subject));
        let mut subject = match here.or(subjects.first()) {
            Some(subject) => subject.clone(),
            None => memory.current(&head)?,
        };
        if subject.branch != head && !update.join {
            self.project.warn(format!("the session's last turn was on {}, and {head} is checked out", subject.branch));
        }
        if let Some(markdown) = &update.brief {
            memory.take_brief(&mut subject, markdown)?;
        }
        if let Some(text) = &update.next {
            memory.ask(&mut subject, text)?;
        }
        memory.mark_current(&subject)?;
        memory.expire_transcripts()?;
        memory.deliver(&subject, update.keep_copy, &[])
    }

    /// A branch's handoff as it stands, or with `None` the checked-out branch's. Nothing is written.
    ///
    /// It says so if it is older than the branch's last commit or than one of `sessions`.
    pub fn handoff(&self, branch: Option<&str>, sessions: &[Found]) -> Result<Handoff> {
        let (engine, unread) = (self.dry_run(), self.changed(sessions)?);
        let mut memory = engine.open()?;
        let name = branch.unwrap_or(memory.head()).to_owned();
        let branch = memory.stored_branch(&name)?;
        let subject = memory.current(&branch)?;
        let is_active = memory.is_active(&branch);
        let handoff = memory.deliver(&subject, false, &unread)?;
        Ok(if is_active { handoff } else { Handoff { path: memory.handoff_file(&branch), ..handoff } })
    }

    /// Makes the checked-out branch's handoff the active one and copies it to the targets. `None` if it has none.
    ///
    /// It says so if it is older than the branch's last commit or than one of `sessions`.
    pub fn activate(&self, sessions: &[Found]) -> Result<Option<Handoff>> {
        let unread = self.changed(sessions)?;
        self.open()?.publish(&unread)
    }

    /// Exactly what [`Self::summarize`] would ask. `None` if there has been no turn since the last summary.
    pub fn summary_request(&self, handoff: &Handoff) -> Result<Option<SummaryRequest>> {
        let request = self.dry_run().open()?.summary_request(&handoff.subject, |key| self.conversation(key))?;
        Ok(request.map(|(request, _)| request))
    }

    /// Has a model write a brief for a handoff's task, and gives the handoff with it.
    ///
    /// The summarizer's failure is no error: the handoff stands as it was, with the reason in its notes and in the
    /// warnings. The store is not locked while the model thinks, and dropping the future loses nothing.
    pub async fn summarize(&self, summarizer: &dyn Summarizer, handoff: Handoff) -> Result<Handoff> {
        let request = self.dry_run().open()?.summary_request(&handoff.subject, |key| self.conversation(key))?;
        let Some((request, coverage)) = request else { return Ok(handoff) };
        let answer = summarizer.summarize(&request).await.map_err(|error| {
            let why = self.redactor().redact(&format!("The summarizer {} gave no brief: {error}", summarizer.id()));
            self.project.warn(&why);
            why.into_string()
        });
        let (mut memory, mut subject) = (self.open()?, handoff.subject);
        memory.take_summary(&mut subject, answer, &coverage)?;
        memory.deliver(&subject, handoff.copy.is_some(), &[])
    }

    /// Freezes a copy of a handoff for a fresh session of the provider `assistant`.
    ///
    /// That assistant's next start, if it comes within ten minutes, gets nothing from [`Self::start_session`].
    pub fn hand_over(&self, handoff: &Handoff, assistant: &str) -> Result<Handover> {
        let mut memory = self.open()?;
        let path = memory.hand_over(handoff, assistant)?;
        memory.publish(&[])?;
        Ok(Handover::new(handoff, path))
    }

    /// Catches up on those of `sessions` that have changed, and gives the text to put before a starting session's model.
    ///
    /// A new session gets the branch's handoff once, and a cleared or compacted one its own task's. There is no text for
    /// a resumed or headless session, one begun by [`Self::hand_over`], or the first after [`Self::skip_next_start`].
    /// The text has at most 9,500 characters, since some clients cut a hook's output at 10,000.
    pub fn start_session(&self, start: &Start, sessions: &[Found]) -> Result<Option<Redacted>> {
        let mut changed = self.changed(sessions)?;
        changed.retain(|found| start.reason == StartReason::Compact || found.session.key() != start.session);
        if changed.is_empty() && self.project.options.targets.is_empty() && !Store::exists(self.dry_run().store_path())
        {
            return Ok(None);
        }
        let conversations = self.read_each(changed);
        let mut memory = self.open()?;
        for conversation in &conversations {
            self.project.or_warn(memory.take_in(conversation));
        }
        memory.expire_transcripts()?;
        memory.find_merges()?;
        let text = memory.start(start)?;
        memory.publish(&[])?;
        Ok(text)
    }

    /// Lets the next new or cleared session start clean.
    pub fn skip_next_start(&self) -> Result<()> {
        self.change(|memory| {
            memory.skip_next_start();
            Ok(())
        })
    }

    /// Changes the memory, then saves and publishes.
    fn change<T>(&self, change: impl FnOnce(&mut Memory) -> Result<T>) -> Result<T> {
        let mut memory = self.open()?;
        let result = change(&mut memory)?;
        memory.publish(&[])?;
        Ok(result)
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").field("root", &self.root()).field("store", &self.store_path()).finish_non_exhaustive()
    }
}
