//! The sessions that the user has had forgotten, in whichever project.
//!
//! A session can come to belong to a project that has no tombstone for it, as when it changes folder. So the user has
//! one list beside the projects' own.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use crate::error::Result;
use crate::files::write_atomically;
use crate::model::{Host, SessionKey};

fn list(host: &Host) -> PathBuf {
    host.data_home().join("carry").join("unindexed")
}

/// The sessions on the user's list.
pub fn forgotten_sessions(host: &Host) -> BTreeSet<SessionKey> {
    let text = fs::read_to_string(list(host)).unwrap_or_default();
    let keys = text.lines().filter_map(|line| line.split_once(':'));
    keys.map(|(source, id)| SessionKey::new(source, id)).collect()
}

/// Adds a session to the user's list.
pub fn note_forgotten(host: &Host, session: &SessionKey) -> Result<()> {
    let mut sessions = forgotten_sessions(host);
    sessions.insert(session.clone());
    let lines: String = sessions.iter().map(|key| format!("{}:{}\n", key.source, key.id)).collect();
    write_atomically(&list(host), lines.as_bytes())
}
