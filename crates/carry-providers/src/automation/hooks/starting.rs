//! Serves a session that is starting.

use std::fmt::Display;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use carry_core::internal::{Pending, pending_sessions};
use carry_core::{Engine, Found, Redacted, Result, Start, StartReason};

use super::queue::{Chore, Job};
use super::returning::Others;
use super::{Hooks, SAVED_AT_ONCE};
use crate::automation::processes::is_running;
use crate::{Catalog, Projects};

/// How long a start spends on sessions that are too large to be saved at once. Then it answers with what has been
/// saved, and leaves them to the worker.
const LARGE_SESSIONS_WAIT: Duration = Duration::from_secs(8);

/// What a start hook has to say.
#[derive(Default)]
pub(super) struct Answer {
    /// For the model.
    pub(super) context: Option<Redacted>,
    /// For the user.
    pub(super) notices: Vec<String>,
}

pub(super) fn no_handoff(reason: impl Display) -> String {
    format!("carry gave this session no handoff: {reason}")
}

impl Hooks {
    pub(super) fn start(
        &self,
        own: &Job,
        reason: StartReason,
        headless: bool,
        shows_notices: bool,
        projects: &dyn Projects,
    ) -> Answer {
        let source = &own.session.source;
        let mut start = Start::new(own.session.clone(), reason);
        (start.headless, start.is_running) = (headless, is_running);
        let error = match self.serve(own, &mut start, shows_notices, projects) {
            Ok((answer, chores)) => {
                self.or_log(source, self.leave_to_worker(&chores, projects));
                return answer;
            }
            Err(error) => error,
        };
        self.log(source, &error.to_string());
        if start.headless || reason == StartReason::Resume {
            return Answer::default();
        }
        match projects.ignoring_faults().and_then(|lenient| self.serve(own, &mut start, shows_notices, &*lenient).ok())
        {
            Some((mut answer, _)) => {
                answer.notices.push(format!("carry saves nothing until this is mended: {error}"));
                answer
            }
            None => Answer { context: None, notices: vec![no_handoff(error)] },
        }
    }

    /// Gives the answer, and what is left for the worker.
    fn serve(
        &self,
        own: &Job,
        start: &mut Start,
        shows_notices: bool,
        projects: &dyn Projects,
    ) -> Result<(Answer, Vec<Chore>)> {
        let engine = projects.engine(&own.cwd)?;
        let catalog = projects.catalog()?;
        // In a project of many sessions, listing them takes about as long as reading the store, so both are done at once.
        thread::scope(|scope| {
            _ = thread::Builder::new().spawn_scoped(scope, || catalog.sessions().len());
            engine.is_forgotten(&own.session)
        })?;
        start.headless |= own.find(&catalog).is_some_and(|found| found.session.headless);
        let (large, small): (Vec<_>, Vec<_>) = self
            .pending(&engine, &catalog, start)?
            .into_iter()
            .partition(|pending| pending.found.session.locator.bytes > SAVED_AT_ONCE);
        let urgent: Vec<Found> =
            large.iter().filter(|pending| pending.is_urgent).map(|pending| pending.found.clone()).collect();
        // A session that goes on with its history needs only the others.
        let is_needed = |found: &&Found| start.reason != StartReason::Resume || found.session.key() != start.session;
        let needed = Vec::from_iter(urgent.iter().filter(is_needed).cloned());
        let is_complete = needed.is_empty() || start.headless || save_in_time(projects.engine(&own.cwd)?, needed);
        let mut sessions: Vec<Found> = small.into_iter().map(|pending| pending.found).collect();
        let context = engine.start_session(start, &sessions);
        self.log_warnings(&own.session.source, &engine);
        // What an edit changed is told only once, so it waits for a start that can show it.
        let notices = if shows_notices && !start.headless { engine.take_notices() } else { Vec::new() };
        let answer = Answer { context: context?, notices };
        if is_complete {
            let others = Others::of_project(own, &engine, &catalog);
            self.or_log(&own.session.source, self.records.with_mark(&own.session, |mark| mark.others = others));
        }

        // The worker's own search would not find a session that only hooks know of, so urgent ones are named to it.
        let late =
            pending_sessions(&engine, &urgent).unwrap_or_default().into_iter().map(|pending| pending.found.session);
        let mut chores = Vec::from_iter(
            late.map(|session| Chore::Save(Job::new(session.key(), engine.root(), Some(session.locator.path)))),
        );
        sessions.extend(large.into_iter().filter(|pending| !pending.is_urgent).map(|pending| pending.found));
        if pending_sessions(&engine, &sessions).is_ok_and(|left| !left.is_empty()) {
            chores.push(Chore::CatchUp { project: engine.root().to_owned() });
        }
        // Freeing thousands of sessions one by one takes time that the client need not wait for.
        _ = thread::Builder::new().spawn(move || drop((engine, catalog)));
        Ok((answer, chores))
    }

    /// The sessions that the project has yet to take in.
    fn pending(&self, engine: &Engine, catalog: &Catalog, start: &Start) -> Result<Vec<Pending>> {
        let mut pending = pending_sessions(engine, catalog.sessions())?;
        // A client with a store of its own choosing is known only by what its hooks have said.
        let unlisted =
            self.records.marked(self.host.now()).into_iter().filter(|job| catalog.get(&job.session).is_none());
        pending.extend(pending_sessions(engine, &Vec::from_iter(unlisted.filter_map(|job| job.find(catalog))))?);
        // Some clients call at the first prompt, when the new session is on disk. It is not the work to go on with.
        let is_old = matches!(start.reason, StartReason::Compact | StartReason::Resume);
        pending.retain(|pending| is_old || pending.found.session.key() != start.session);
        Ok(pending)
    }
}

/// Saves as many of `sessions` as there is time for, one by one, and says whether that was all. One that fails stays
/// pending, so the worker reports it.
fn save_in_time(engine: Engine, sessions: Vec<Found>) -> bool {
    let (done, finished) = mpsc::channel();
    thread::spawn(move || {
        for found in sessions {
            _ = engine.catch_up(&[found], |_, _| {});
        }
        done.send(())
    });
    finished.recv_timeout(LARGE_SESSIONS_WAIT).is_ok()
}
