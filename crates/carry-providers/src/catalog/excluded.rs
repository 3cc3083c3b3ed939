//! The sessions that the index must not hold, because the user has had them forgotten.

use std::collections::BTreeSet;

use carry_core::internal::{forgotten_sessions, note_forgotten};
use carry_core::{Host, Result, SessionKey};

use super::index::{Entry, Index};

pub(super) struct Excluded(BTreeSet<SessionKey>);

impl Excluded {
    pub(super) fn load(host: &Host) -> Self {
        Self(forgotten_sessions(host))
    }

    pub(super) fn allows(&self, entry: &Entry) -> bool {
        self.0.is_empty() || entry.session.as_ref().is_none_or(|session| !self.0.contains(&session.key()))
    }

    /// Adds a session, and takes it out of the index.
    pub(super) fn add(host: &Host, session: &SessionKey) -> Result<()> {
        note_forgotten(host, session)?;
        let excluded = Self::load(host);
        let index = Index::load(host);
        let kept = index.stamps().filter(|stamp| index.get(*stamp).is_some_and(|entry| excluded.allows(&entry)));
        index.save(host, &kept.collect::<Vec<_>>(), &[])
    }
}
