//! What happens when an assistant calls `carry hook`.

mod detached;
mod mark;
mod queue;
mod records;
mod returning;
mod saving;
mod starting;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use carry_core::integration::{HookEvent, HookKind, Integration};
use carry_core::internal::{NO_HOOKS, one_line};
use carry_core::{Engine, Host, Provider, Redacted, Redactor, Result, SessionKey, StartReason, Timestamp, printable};

use self::mark::{Mark, Work};
use self::queue::{Chore, Job, Queue};
use self::records::Records;
use self::starting::Answer;
use crate::Projects;

/// The largest session that a hook saves while its client waits.
const SAVED_AT_ONCE: u64 = 32 << 20;
/// Stands in the log where no assistant is concerned.
const WORKER: &str = "worker";

/// Answers the assistants' hooks, and knows when they ran and how they failed.
///
/// Nothing here returns an error or prints one, since a client must not be disturbed. Failures go to a bounded log.
#[derive(Debug)]
pub struct Hooks {
    host: Host,
    records: Records,
    /// A program and its arguments.
    worker: Option<(PathBuf, Vec<OsString>)>,
}

impl Hooks {
    /// The hooks of the user of `host`. Nothing is read yet.
    pub fn new(host: Host) -> Self {
        Self { records: Records::new(&host), host, worker: None }
    }

    /// Leaves slow work to this command, which must call [`Self::work`]. Without one, it is done inside the hook.
    #[must_use]
    pub fn with_worker(mut self, program: PathBuf, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.worker = Some((program, args.into_iter().map(Into::into).collect()));
        self
    }

    /// Acts on what the assistant passed to a hook, and gives what the hook is to print.
    ///
    /// A hook at the end of a turn asks nothing of `projects`. One at a prompt asks only for the registry, unless another
    /// session has changed.
    pub fn handle(&self, provider: &dyn Provider, payload: &str, projects: &dyn Projects) -> Option<String> {
        let (integration, event) = self.event(provider, payload)?;
        let source = provider.id();
        let job = Job::new(SessionKey::new(source, &event.session), &event.cwd, event.transcript.clone());
        // Hooks whose own files cannot be written still deliver.
        self.or_log(source, self.records.ran(source, self.host.now()));
        let advance = |mark: &mut Mark| mark.advance(integration, &event, &job);
        let work = self.or_log(source, self.records.with_mark(&job.session, advance));
        let reason = match work.unwrap_or_else(|| advance(&mut Mark::default()))? {
            Work::Start(reason) => reason,
            Work::Prompt(seen) => {
                let has_news =
                    !event.headless && self.or_log(source, self.others_have_changed(&job, seen, projects))?;
                has_news.then_some(StartReason::Resume)?
            }
            Work::Save { milestone } => {
                let summarize = milestone && !event.headless && projects.summarizes();
                self.or_log(source, self.save(Job { milestone, summarize, ..job }, projects));
                return None;
            }
        };
        // A client that cannot show a notice has no reply for one alone.
        let shows_notices = integration.reply_with_notice(&event, None, &Redacted::default()).is_some();
        let Answer { context, notices } = self.start(&job, reason, event.headless, shows_notices, projects);
        if notices.is_empty() {
            return Some(integration.reply(&event, &context?));
        }
        integration.reply_with_notice(&event, context.as_ref(), &self.notice(&notices.join(" · ")))
    }

    /// What a start hook would have given a new session of `provider` in `cwd`, for a model that has to ask for it.
    pub fn answer_request(&self, provider: &dyn Provider, cwd: &Path, projects: &dyn Projects) -> String {
        let asking = || projects.catalog().ok()?.asking(&projects.engine(cwd).ok()?, provider.id());
        let answer = self.host.var(NO_HOOKS).is_none().then(|| {
            self.or_log(provider.id(), self.records.ran(provider.id(), self.host.now()));
            let session = asking().unwrap_or_else(|| SessionKey::new(provider.id(), ""));
            self.start(&Job::new(session, cwd, None), StartReason::Request, false, false, projects)
        });
        let Answer { context, notices } = answer.unwrap_or_default();
        let context = context.or_else(|| notices.first().map(|notice| self.notice(notice)));
        context.map_or_else(|| "There is no handoff for this session.".to_owned(), Redacted::into_string)
    }

    /// What a hook is to print when it has had to give up for this `reason`. That is a notice, if a handoff was due.
    pub fn give_up(&self, provider: &dyn Provider, payload: &str, reason: &str) -> Option<String> {
        let (integration, event) = self.event(provider, payload)?;
        let was_due =
            matches!(event.kind, HookKind::Started | HookKind::Cleared | HookKind::Compacted) && !event.headless;
        was_due.then(|| integration.reply_with_notice(&event, None, &self.notice(&starting::no_handoff(reason))))?
    }

    /// Does the slow work that hooks have left, unless another process is at it already.
    pub fn work(&self, projects: &dyn Projects) {
        let drained = self.queue().drain(|chore| match &chore {
            Chore::Save(job) => _ = self.or_log(&job.session.source, self.save_and_summarize(job, projects)),
            Chore::CatchUp { project } => _ = self.or_log(WORKER, self.catch_up(project, projects)),
        });
        self.or_log(WORKER, drained);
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

    fn event<'a>(&self, provider: &'a dyn Provider, payload: &str) -> Option<(&'a dyn Integration, HookEvent)> {
        let integration = provider.integration().filter(|_| self.host.var(NO_HOOKS).is_none())?;
        Some((integration, integration.event(&self.host, payload).filter(|event| event.cwd.is_absolute())?))
    }

    fn notice(&self, text: &str) -> Redacted {
        Redactor::new().with_home(&self.host.home().to_string_lossy()).redact(&one_line(&printable(text)))
    }

    fn leave_to_worker(&self, chores: &[Chore], projects: &dyn Projects) -> Result<()> {
        if chores.is_empty() {
            return Ok(());
        }
        let queue = self.queue();
        for chore in chores {
            queue.push(chore)?;
        }
        let Some((program, args)) = &self.worker else {
            self.work(projects);
            return Ok(());
        };
        queue.wake(program, args)
    }

    fn queue(&self) -> Queue {
        Queue::new(self.records.folder())
    }

    fn or_log<T>(&self, source: &str, result: Result<T>) -> Option<T> {
        result.inspect_err(|error| self.log(source, &error.to_string())).ok()
    }

    fn log_warnings(&self, source: &str, engine: &Engine) {
        for warning in engine.take_warnings() {
            self.log(source, &warning);
        }
    }
}
