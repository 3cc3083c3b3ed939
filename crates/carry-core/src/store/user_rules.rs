//! The rules that bind all of a user's projects. They lie in a file of the user's, and in no project's.
//!
//! In memory they are entries of the project's record like any other, so only reading and saving know of them.

use std::sync::Arc;

use super::journal::Journal;
use super::layout::Layout;
use super::lock::Lock;
use super::snapshot::Snapshot;
use crate::error::Result;
use crate::model::{Scope, Timestamp};
use crate::record::{Entry, Record, Row, Tables};

fn is_users(row: &Row) -> bool {
    matches!(row, Row::Entry(version) if version.fact().is_some_and(|entry| entry.scope == Scope::User))
}

/// Adds the user's rules to a snapshot. A project still opens if they cannot be read.
pub(super) fn add(snapshot: &mut Snapshot, user: &Layout) {
    let path = user.record();
    snapshot.watch(path.clone());
    match user.format().and_then(|_| Journal::<Record>::read(&path)) {
        Ok(journal) => {
            snapshot.warnings.extend(journal.warning(&path));
            // The file also has the later versions of entries that are no longer the user's.
            let own = &snapshot.record.tables.entries;
            let is_wanted = |row: &Row| is_users(row) || matches!(row, Row::Entry(version) if own.has(&version.id()));
            for row in Vec::from_iter(journal.tables.rows().filter(is_wanted)) {
                Arc::make_mut(&mut snapshot.record.tables).insert(row);
            }
        }
        Err(error) => snapshot.warnings.push(error.to_string()),
    }
}

/// Saves a snapshot's new facts: the user's rules in the user's file, and all others in the project's.
pub(super) fn save_record(snapshot: &mut Snapshot, user: &Layout) -> Result<()> {
    let path = user.record();
    let unsaved = snapshot.record.unsaved();
    let news = |file: &Journal<Record>| {
        let replaces = |row: &Row| matches!(row, Row::Entry(version) if file.tables.entries.has(&version.id()));
        Vec::from_iter(unsaved.iter().filter(|row| is_users(row) || replaces(row)).cloned())
    };
    if unsaved.iter().any(|row| matches!(row, Row::Entry(_)))
        && !news(&Journal::read(&path).unwrap_or_default()).is_empty()
    {
        // Other projects write this file too, so it is read again under its own lock.
        let _lock = Lock::take(user, None)?;
        user.format()?;
        user.declare_current_format()?;
        let mut file = Journal::<Record>::read(&path)?;
        for row in news(&file) {
            Arc::make_mut(&mut file.tables).insert(row);
        }
        file.rewrite(&path, |_| true)?;
    }
    snapshot.record.save(&snapshot.layout.record(), |row| !is_users(row))
}

/// Replaces entries in the user's file with those that `revised` gives for it. Their authors stay.
pub(crate) fn revise_user_rules(user: &Layout, now: Timestamp, revised: impl Fn(&Record) -> Vec<Entry>) -> Result<()> {
    let path = user.record();
    if !path.exists() {
        return Ok(());
    }
    let _lock = Lock::take(user, None)?;
    user.format()?;
    let mut file = Journal::<Record>::read(&path)?;
    for entry in revised(&file.tables) {
        file.revise(entry, now);
        file.drop_old_lines();
    }
    file.save(&path, |_| true)
}

/// Whether a record has more than the user's rules.
pub(super) fn has_own_facts(record: &Record) -> bool {
    record.rows().any(|row| !is_users(&row))
}
