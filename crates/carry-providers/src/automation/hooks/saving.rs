//! Saves sessions, inside a hook or in the worker.

use std::path::Path;

use carry_core::{Engine, Found, Handoff, Result, Update};

use super::queue::{Chore, Job};
use super::{Hooks, SAVED_AT_ONCE, WORKER};
use crate::{Located, Projects};

impl Hooks {
    /// Saves a session if that is quick, and leaves the rest to the worker.
    pub(super) fn save(&self, job: Job, projects: &dyn Projects) -> Result<()> {
        // A session that is nowhere to be found is one in which nothing was said.
        let Some(found) = job.find(&projects.catalog()?) else { return Ok(()) };
        let job = Job { summarize: job.summarize && !found.session.headless, ..job };
        if found.session.locator.bytes <= SAVED_AT_ONCE {
            self.update(&job, found, projects)?;
            if !job.summarize {
                return Ok(());
            }
        }
        self.leave_to_worker(&[Chore::Save(job)], projects)
    }

    pub(super) fn save_and_summarize(&self, job: &Job, projects: &dyn Projects) -> Result<()> {
        let Some(found) = job.find(&projects.catalog()?) else { return Ok(()) };
        if let Some((engine, handoff)) = self.update(job, found, projects)?.filter(|_| job.summarize) {
            projects.summarize(&engine, handoff)?;
            self.log_warnings(&job.session.source, &engine);
        }
        Ok(())
    }

    pub(super) fn catch_up(&self, project: &Path, projects: &dyn Projects) -> Result<()> {
        let engine = projects.engine(project)?;
        let taken = engine.catch_up(projects.catalog()?.sessions(), |_, _| {});
        self.log_warnings(WORKER, &engine);
        taken.map(drop)
    }

    /// Saves a session in each project that it has been in. Gives the handoff of the one that it is in now, unless it
    /// was forgotten there.
    fn update(&self, job: &Job, found: Found, projects: &dyn Projects) -> Result<Option<(Engine, Handoff)>> {
        let source = &job.session.source;
        let engine = projects.engine(&job.cwd)?;
        // A shell command can take the payload's folder out of the project, and the session does not go with it.
        let has_strayed = !engine.owns(&found.session) && found.session.folders().next_back().is_some_and(Path::is_dir);
        let located = match has_strayed {
            true => Located::new(projects, engine, &job.cwd, found)?,
            false => Located { found, engine, folder: None },
        };
        for other in self.or_log(source, located.other_engines(projects)).unwrap_or_default() {
            self.or_log(source, other.catch_up(std::slice::from_ref(&located.found), |_, _| {}));
            self.log_warnings(source, &other);
        }
        let Located { found, engine, .. } = located;
        if engine.is_forgotten(&job.session)? {
            return Ok(None);
        }
        let update = Update::new().session(found);
        let handoff = engine.update(if job.milestone { update.keep_copy() } else { update });
        self.log_warnings(source, &engine);
        Ok(Some((engine, handoff?)))
    }
}
