//! Tells from a running client's own records when a usage limit has stopped it.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use carry_core::internal::{BackgroundWork, background_work};
use carry_core::launch::RequestLog;
use carry_core::{Engine, Error, Found, Host, Limit, Locator, Provider, Result, Timestamp};

use super::own_sessions::OwnSessions;
use super::request_log::LogFile;

/// A limit must stand this long, since a client may go on at once with a queued prompt or another model.
const SETTLING: Duration = Duration::from_secs(3);
/// How long a stopped client is left running for work in the background that will end by itself.
const BACKGROUND_WAIT: Duration = Duration::from_secs(30);

/// Watches one run of one client. It has no thread: call [`Self::poll`] every [`Self::INTERVAL`].
///
/// At rest it lists that assistant's store. It reads the two ends of a session that has changed, and the whole only at
/// a limit.
pub struct Lookout {
    provider: Arc<dyn Provider>,
    host: Host,
    began: Timestamp,
    /// Whether a script's session is expected. Otherwise one is a command that the model ran.
    headless: bool,
    sessions: OwnSessions,
    log: Option<LogFile>,
    standing: Option<Standing>,
    /// The background work of a session, as it stood at that locator.
    background: Option<(Locator, BackgroundWork)>,
}

/// A limit that nothing has followed yet.
#[derive(Clone, Copy)]
struct Standing {
    limit: Limit,
    seen: Timestamp,
    /// When the first of a series was seen. A background task that ends has the client try again.
    first_seen: Timestamp,
}

/// A session that a limit has stopped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stopped {
    /// The session. Its title and first prompt are not redacted.
    pub found: Found,
    /// The limit.
    pub limit: Limit,
    /// The commands and agents that were still at work in its background.
    pub running: Vec<String>,
}

impl Lookout {
    /// How often to poll.
    pub const INTERVAL: Duration = Duration::from_millis(500);

    /// Notes how the assistant's store stands. Call it just before the client starts with the user's `args`.
    pub fn new(host: &Host, provider: Arc<dyn Provider>, args: &[OsString]) -> Result<Self> {
        let source =
            provider.source().ok_or_else(|| Error::external(format!("{} has no sessions", provider.label())))?;
        Ok(Self {
            began: host.now(),
            headless: provider.launcher().is_some_and(|launcher| launcher.is_headless(args)),
            sessions: OwnSessions::new(host, source, args),
            log: request_log(&*provider).map(|_| LogFile::new()).transpose()?,
            standing: None,
            background: None,
            host: host.clone(),
            provider,
        })
    }

    /// The variables that the client needs in `cwd`, where its session alone does not show a limit in time.
    pub fn variables(&self, cwd: &Path) -> Vec<(&'static str, OsString)> {
        let log = request_log(&*self.provider).zip(self.log.as_ref());
        log.map(|(format, file)| format.variables(&self.host, cwd, file.path())).unwrap_or_default()
    }

    /// The session of the client with this process id, once a limit has stopped it and it is time to end the client.
    pub fn poll(&mut self, engine: &Engine, client: u32, now: Timestamp) -> Option<Stopped> {
        let earlier = self.standing.take();
        let (found, limit) = self.limited(engine, client, now)?;
        let fresh = Standing { limit, seen: now, first_seen: earlier.map_or(now, |earlier| earlier.first_seen) };
        let standing = *self.standing.insert(earlier.filter(|earlier| earlier.limit == limit).unwrap_or(fresh));
        if now.since(standing.seen) < SETTLING {
            return None;
        }
        let work = self.background_of(engine, &found);
        let is_worth_a_wait = work.will_end && now.since(standing.first_seen) < BACKGROUND_WAIT;
        (!is_worth_a_wait).then(|| Stopped { found, limit, running: work.running.clone() })
    }

    /// The session of a client that has exited with `code`, if it gave up at a limit. One that exits with 0 was quit by
    /// its user, unless a script runs it.
    pub fn after_exit(&mut self, engine: &Engine, client: u32, code: i32, now: Timestamp) -> Option<Stopped> {
        let (found, limit) = self.limited(engine, client, now).filter(|_| code != 0 || self.headless)?;
        Some(Stopped { running: self.background_of(engine, &found).running.clone(), found, limit })
    }

    /// The session that the client is in, if its last request met a limit that no retry will get past.
    fn limited(&mut self, engine: &Engine, client: u32, now: Timestamp) -> Option<(Found, Limit)> {
        self.sessions.refresh(&self.host, self.provider.source()?, client);
        let log = request_log(&*self.provider).zip(self.log.as_mut());
        let logged = log.map(|(format, file)| file.read(format).clone()).unwrap_or_default();
        let current = self.sessions.current(engine, logged.session.as_deref(), self.headless)?;
        // A session that is reopened may end with the limit that it met last time.
        let recorded = current.session.limit.filter(|limit| current.is_new || limit.met >= self.began);
        let limit = recorded.or(logged.limit).filter(|limit| limit.is_final(now))?;
        Some((Found::new(Arc::clone(&self.provider), current.session.clone()), limit))
    }

    fn background_of(&mut self, engine: &Engine, found: &Found) -> &BackgroundWork {
        let locator = &found.session.locator;
        self.background.take_if(|(known, _)| known != locator);
        &self.background.get_or_insert_with(|| (locator.clone(), background_work(engine, found).unwrap_or_default())).1
    }
}

fn request_log(provider: &dyn Provider) -> Option<&dyn RequestLog> {
    provider.launcher()?.request_log()
}
