//! The sessions that the index must not hold. They are the user's choice, so they are not kept with the cache.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use carry_core::internal::write_atomically;
use carry_core::{Host, Result, SessionKey};

use super::index::{Entry, Index};

pub(super) struct Excluded(BTreeSet<SessionKey>);

impl Excluded {
    fn path(host: &Host) -> PathBuf {
        host.data_home().join("carry").join("unindexed")
    }

    pub(super) fn load(host: &Host) -> Self {
        let text = fs::read_to_string(Self::path(host)).unwrap_or_default();
        let keys = text.lines().filter_map(|line| line.split_once(':'));
        Self(keys.map(|(source, id)| SessionKey::new(source, id)).collect())
    }

    pub(super) fn allows(&self, entry: &Entry) -> bool {
        self.0.is_empty() || entry.session.as_ref().is_none_or(|session| !self.0.contains(&session.key()))
    }

    /// Adds a session, and takes it out of the index.
    pub(super) fn add(mut self, host: &Host, session: &SessionKey) -> Result<()> {
        self.0.insert(session.clone());
        let lines: String = self.0.iter().map(|key| format!("{}:{}\n", key.source, key.id)).collect();
        write_atomically(&Self::path(host), lines.as_bytes())?;
        let index = Index::load(host);
        let kept = index.stamps().filter(|stamp| index.get(*stamp).is_some_and(|entry| self.allows(&entry)));
        index.save(host, &kept.collect::<Vec<_>>(), &[])
    }
}
