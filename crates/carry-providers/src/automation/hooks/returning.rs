//! Finds out at little cost whether another session may have gone on since a session's last prompt.
//!
//! It compares hashes and no times, since a session's file may be dated by another clock.

use carry_core::{Engine, Locator, Result};
use serde::{Deserialize, Serialize};

use super::Hooks;
use super::queue::Job;
use crate::kit::hash::fingerprint;
use crate::{Catalog, Projects};

/// How the other sessions stood when a session was last served.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Others {
    /// A hash of all on this machine.
    anywhere: Option<u64>,
    /// A hash of those of its project.
    in_project: Option<u64>,
}

impl Others {
    pub(super) fn of_project(own: &Job, engine: &Engine, catalog: &Catalog) -> Self {
        let sessions = catalog.sessions().iter().map(|found| &found.session);
        let others = sessions.filter(|session| session.id != own.session.id && engine.owns(session));
        Self { anywhere: None, in_project: Some(hash(others.map(|session| &session.locator))) }
    }
}

impl Hooks {
    /// Whether another session of the project has changed since they stood as `seen`.
    ///
    /// Where no session on the machine has, this only lists the stores, and opens no session, repository or settings.
    pub(super) fn others_have_changed(&self, own: &Job, seen: Others, projects: &dyn Projects) -> Result<bool> {
        let registry = projects.registry()?;
        let sources = registry.providers().iter().filter_map(|provider| provider.source());
        let all = sources.flat_map(|source| source.discover(&self.host)).flatten();
        let (its_own, others): (Vec<_>, Vec<_>) = all.partition(|locator| own.may_be_at(locator));
        let anywhere = Some(hash(others.iter()));
        if anywhere == seen.anywhere {
            return Ok(false);
        }
        // Its own file has grown with each turn, and describing a session that has moved reads all of it.
        let catalog = projects.catalog()?.passing_over(its_own);
        let now = Others { anywhere, ..Others::of_project(own, &projects.engine(&own.cwd)?, &catalog) };
        if now.in_project != seen.in_project {
            return Ok(true);
        }
        self.records.with_mark(&own.session, |mark| mark.others = now).map(|()| false)
    }
}

/// The same in any order.
fn hash<'a>(locators: impl Iterator<Item = &'a Locator>) -> u64 {
    let stamp = |it: &Locator| fingerprint((it.path.as_os_str(), &it.key, it.bytes, it.modified, it.revision));
    locators.map(stamp).fold(0, u64::wrapping_add)
}
