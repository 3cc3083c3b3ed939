//! What happens when an assistant calls `carry hook`.

mod mark;
mod queue;
mod records;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use carry_core::integration::{HookEvent, Integration};
use carry_core::internal::NO_HOOKS;
use carry_core::{
    Engine, Found, Handoff, Host, Provider, Redacted, Result, SessionKey, Start, StartReason, Timestamp, Update,
};

use self::mark::Work;
use self::queue::{Job, Queue};
use self::records::Records;
use crate::Catalog;

/// The largest session that a hook saves while its client waits.
const SAVED_AT_ONCE: u64 = 32 << 20;
/// How long a start spends on larger ones. Then it answers with what has been saved, and leaves them to the worker.
const CATCH_UP_WAIT: Duration = Duration::from_secs(8);

/// What hooks and the [`Watcher`](crate::Watcher) need from the program that runs them. A hook that fires on every turn asks for none of it.
pub trait HookServices {
    /// The engine of the project that `folder` lies in.
    fn engine(&self, folder: &Path) -> Result<Engine>;

    /// The sessions as they are now.
    fn catalog(&self) -> Result<Catalog>;

    /// Whether [`Self::summarize`] has anything to do.
    fn summarizes(&self) -> bool {
        false
    }

    /// Has a model write a brief for `handoff`. It is called after a compaction or a session's end.
    fn summarize(&self, _engine: &Engine, _handoff: Handoff) -> Result<()> {
        Ok(())
    }

    /// A command that calls [`Hooks::work`]. Without one, slow work is done inside the hook.
    fn worker(&self) -> Option<Command> {
        None
    }
}

/// Answers the assistants' hooks, and knows when they ran and how they failed.
///
/// Nothing here returns an error or prints one, since a client must not be disturbed. Failures go to a bounded log.
#[derive(Debug)]
pub struct Hooks {
    host: Host,
    records: Records,
}

impl Hooks {
    /// The hooks of the user of `host`. Nothing is read yet.
    pub fn new(host: Host) -> Self {
        Self { records: Records::new(&host), host }
    }

    /// Acts on what the assistant passed to a hook, and gives what the hook is to print.
    pub fn handle(&self, provider: &dyn Provider, payload: &str, services: &dyn HookServices) -> Option<String> {
        if self.host.var(NO_HOOKS).is_some() {
            return None;
        }
        let integration = provider.integration()?;
        let event = integration.event(&self.host, payload).filter(|event| event.cwd.is_absolute())?;
        let context = self.act(provider.id(), integration, &event, services);
        let context = context.inspect_err(|error| self.log(provider.id(), &error.to_string())).ok()??;
        Some(integration.reply(&event, &context))
    }

    /// Does the slow work that hooks have left, unless another process is at it already.
    pub fn work(&self, services: &dyn HookServices) {
        let drained = self.queue().drain(|job| {
            if let Err(error) = self.run(&job, services) {
                self.log(&job.session.source, &error.to_string());
            }
        });
        if let Err(error) = drained {
            self.log("worker", &error.to_string());
        }
    }

    /// Adds a line to the log, with secrets masked.
    pub fn log(&self, assistant: &str, message: &str) {
        self.records.log(self.host.now(), assistant, message);
    }

    /// Where the log is.
    pub fn log_path(&self) -> PathBuf {
        self.records.log_path()
    }

    /// When a hook of this assistant last ran.
    pub fn last_run(&self, assistant: &str) -> Option<Timestamp> {
        self.records.last_run(assistant)
    }

    /// When the log last had something to say about this assistant.
    pub fn last_failure(&self, assistant: &str) -> Option<Timestamp> {
        self.records.last_failure(assistant)
    }

    fn act(
        &self,
        source: &str,
        integration: &dyn Integration,
        event: &HookEvent,
        services: &dyn HookServices,
    ) -> Result<Option<Redacted>> {
        let job = Job::new(SessionKey::new(source, &event.session), &event.cwd, event.transcript.clone());
        self.records.ran(source, self.host.now())?;
        match self.records.with_mark(&job.session, |mark| mark.advance(integration, event, &job))? {
            None => Ok(None),
            Some(Work::Start(reason)) => self.start(job, reason, event.headless, services),
            Some(Work::Save { milestone }) => {
                let summarize = milestone && !event.headless && services.summarizes();
                self.save(Job { milestone, summarize, ..job }, services).map(|()| None)
            }
        }
    }

    fn start(
        &self,
        own: Job,
        reason: StartReason,
        headless: bool,
        services: &dyn HookServices,
    ) -> Result<Option<Redacted>> {
        let (engine, catalog) = (services.engine(&own.cwd)?, services.catalog()?);
        let mut sessions = catalog.sessions().to_vec();
        // A client with a store of its own choosing is known only by what its hooks have said.
        let unlisted = |job: &Job| job.listed_in(&catalog).is_none();
        let marked = self.records.marked(self.host.now()).into_iter().filter(unlisted);
        sessions.extend(marked.filter_map(|job| job.find(&catalog)));

        let mut start = Start::new(own.session.clone(), reason);
        start.headless = headless || own.find(&catalog).is_some_and(|found| found.session.headless);
        // Some clients call at the first prompt, when the new session is on disk. It is not the work to go on with.
        if matches!(reason, StartReason::Startup | StartReason::Clear) {
            sessions.retain(|found| found.session.key() != own.session);
        }
        let mut late = too_large(&engine, &sessions)?;
        if !late.is_empty() && !start.headless && reason != StartReason::Resume {
            save_in_time(services.engine(&own.cwd)?, late);
            late = too_large(&engine, &sessions)?;
        }
        let job = |found: Found| Job::new(found.session.key(), engine.root(), Some(found.session.locator.path));
        let late: Vec<_> = late.into_iter().map(job).collect();
        sessions.retain(|found| !late.iter().any(|job| job.session == found.session.key()));

        let context = engine.start_session(&start, &sessions);
        self.log_warnings(&own.session.source, &engine);
        if let Err(error) = self.leave_to_worker(&late, services) {
            self.log(&own.session.source, &error.to_string());
        }
        context
    }

    /// A session that is nowhere to be found is one in which nothing was said.
    fn save(&self, job: Job, services: &dyn HookServices) -> Result<()> {
        let Some(found) = job.find(&services.catalog()?) else { return Ok(()) };
        let job = Job { summarize: job.summarize && !found.session.headless, ..job };
        if found.session.locator.bytes <= SAVED_AT_ONCE {
            self.update(&job, found, services)?;
            if !job.summarize {
                return Ok(());
            }
        }
        self.leave_to_worker(&[job], services)
    }

    fn run(&self, job: &Job, services: &dyn HookServices) -> Result<()> {
        let Some(found) = job.find(&services.catalog()?) else { return Ok(()) };
        if let Some((engine, handoff)) = self.update(job, found, services)?.filter(|_| job.summarize) {
            services.summarize(&engine, handoff)?;
            self.log_warnings(&job.session.source, &engine);
        }
        Ok(())
    }

    fn update(&self, job: &Job, found: Found, services: &dyn HookServices) -> Result<Option<(Engine, Handoff)>> {
        let engine = services.engine(&job.cwd)?;
        if engine.is_forgotten(&job.session)? {
            return Ok(None);
        }
        let update = Update::new().session(found);
        let handoff = engine.update(if job.milestone { update.keep_copy() } else { update });
        self.log_warnings(&job.session.source, &engine);
        Ok(Some((engine, handoff?)))
    }

    fn leave_to_worker(&self, jobs: &[Job], services: &dyn HookServices) -> Result<()> {
        if jobs.is_empty() {
            return Ok(());
        }
        let queue = self.queue();
        jobs.iter().try_for_each(|job| queue.push(job))?;
        match services.worker() {
            Some(worker) => queue.wake(worker)?,
            None => self.work(services),
        }
        Ok(())
    }

    fn queue(&self) -> Queue {
        Queue::new(self.records.folder())
    }

    fn log_warnings(&self, source: &str, engine: &Engine) {
        engine.take_warnings().iter().for_each(|warning| self.log(source, warning));
    }
}

/// The changed sessions that are too large to be read while a client waits, newest first.
fn too_large(engine: &Engine, sessions: &[Found]) -> Result<Vec<Found>> {
    let changed = engine.changed(sessions)?.into_iter().rev();
    Ok(changed.filter(|found| found.session.locator.bytes > SAVED_AT_ONCE).collect())
}

/// Saves as many of `sessions` as there is time for. One that fails is still changed, so the worker will report it.
fn save_in_time(engine: Engine, sessions: Vec<Found>) {
    let (done, finished) = mpsc::channel();
    thread::spawn(move || {
        sessions.into_iter().for_each(|found| drop(engine.update(Update::new().session(found))));
        done.send(())
    });
    let _ = finished.recv_timeout(CATCH_UP_WAIT);
}
