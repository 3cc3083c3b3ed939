//! The database of version 1.2 and later. Version 2 has other tables, and an upgraded database has both sets.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use carry_core::{Locator, Result, Timestamp};

use super::store::{Info, Location, MOVED, Move, Order, Store, Stored};
use crate::assistants::opencode::Client;
use crate::kit::files::{find_files, locate, name_of, newest_of_each};
use crate::kit::hash::fingerprint;
use crate::kit::jsonl::Json;
use crate::kit::sqlite::{Database, Row, deleted, each_or_error};

/// The queries of one version.
struct Layout {
    sessions: &'static str,
    /// The column for [`Location::subfolder`].
    subfolder: &'static str,
    /// When the session `s` last had a message written. The one before the last may be the one at work, since a
    /// prompt can be sent ahead. It seeks in indexes, so it does not slow down as a session grows.
    written: &'static str,
    /// The id, type and data of a session's messages: oldest first, and newest first.
    messages: [&'static str; 2],
    parts: Option<&'static str>,
    /// The data of a session's messages of one type, oldest first, where messages have types.
    of_type: Option<&'static str>,
    /// The size of a session. `octet_length` takes a value's size from its row's header, without reading the value.
    bytes: &'static str,
}

const LAYOUTS: [Layout; 2] = [
    Layout {
        sessions: "session",
        subfolder: "''",
        written:
            "SELECT max(max(m.time_updated, ifnull((SELECT max(time_updated) FROM part WHERE message_id = m.id), 0)))
            FROM (SELECT id, time_updated FROM message WHERE session_id = s.id ORDER BY time_created DESC LIMIT 2) m",
        messages: [
            "SELECT id, '', data FROM message WHERE session_id = ?1 ORDER BY time_created, id",
            "SELECT id, '', data FROM message WHERE session_id = ?1 ORDER BY time_created DESC, id DESC",
        ],
        parts: Some("SELECT data FROM part WHERE message_id = ?1 ORDER BY id"),
        of_type: None,
        bytes: "SELECT (SELECT ifnull(sum(octet_length(data)), 0) FROM message WHERE session_id = ?1)
            + (SELECT ifnull(sum(octet_length(data)), 0) FROM part WHERE session_id = ?1)",
    },
    Layout {
        sessions: "session_v2",
        subfolder: "path",
        written: "SELECT max(time_updated)
            FROM (SELECT time_updated FROM session_message WHERE session_id = s.id ORDER BY seq DESC LIMIT 2)",
        messages: [
            "SELECT id, type, data FROM session_message WHERE session_id = ?1 ORDER BY seq",
            "SELECT id, type, data FROM session_message WHERE session_id = ?1 ORDER BY seq DESC",
        ],
        parts: None,
        of_type: Some("SELECT data FROM session_message WHERE session_id = ?1 AND type = ?2 ORDER BY seq"),
        bytes: "SELECT sum(octet_length(data)) FROM session_message WHERE session_id = ?1",
    },
];

/// Version 2 keeps a prompt here until the model takes it, which during a rate limit may be never.
const INBOX: &str = "session_inbox";
const QUEUED: &str = "
    SELECT id, type, json_set(payload, '$.time.created', time_created) FROM session_inbox
    WHERE session_id = ?1 AND type = 'user' AND json_valid(payload) ORDER BY enqueued_seq";

/// The tables that hold one session and its subagents.
pub(super) struct Tables {
    database: Database,
    layout: &'static Layout,
}

/// The sessions in the `chosen` database, or else in those of every release channel.
pub(super) fn discover(client: Client, home: &Path, chosen: Option<PathBuf>) -> Vec<Result<Locator>> {
    let databases = match chosen {
        Some(path) => Vec::from_iter(locate(&path).map(Ok)),
        None => find_files(home, 0, &|name| has_database_name(client, name)),
    };
    let mut found = Vec::new();
    for database in databases {
        found.extend(each_or_error(database.and_then(|database| sessions(client, &database.path))));
    }
    newest_of_each(found, |locator| locator.key.clone())
}

/// The newest session in a database. One that cannot be read is known by its name, so that the user learns why.
///
/// Only its name tells the database of Kilo Code from OpenCode's.
pub(super) fn recognize(client: Client, file: Locator) -> Option<Locator> {
    let (name, kilo) = (name_of(&file.path), crate::assistants::kilo::CLIENT);
    match sessions(client, &file.path) {
        _ if has_database_name(kilo, &name) && client.id != kilo.id => None,
        Ok(sessions) => sessions.into_iter().max_by_key(|session| session.modified),
        Err(_) => has_database_name(client, &name).then(|| with_key(file, String::new())),
    }
}

fn has_database_name(client: Client, name: &str) -> bool {
    name.strip_prefix(client.id).is_some_and(|rest| rest == ".db" || rest.starts_with('-') && rest.ends_with(".db"))
}

fn with_key(mut locator: Locator, id: String) -> Locator {
    locator.key = Some(id);
    locator
}

fn layouts(database: &Database) -> Result<Vec<&'static Layout>> {
    let present = LAYOUTS.iter().map(|layout| Ok(database.has_table(layout.sessions)?.then_some(layout)));
    let present: Vec<_> = present.filter_map(Result::transpose).collect::<Result<_>>()?;
    // A database that is in use and has neither set is of a later version. The failing query then says so.
    let is_later = present.is_empty() && (database.has_table("project")? || database.has_table("session_message")?);
    Ok(if is_later { vec![&LAYOUTS[1]] } else { present })
}

/// The sessions that users began. Adding up their sizes would visit every row of the database on every command,
/// so that is left to `describe`, which runs only for a session that has changed.
fn sessions(client: Client, path: &Path) -> Result<Vec<Locator>> {
    let database = Database::open(path, client.label)?;
    let mut sessions: HashMap<String, Locator> = HashMap::new();
    // What else changes a session: its queued prompts and its subagents.
    let mut touches = Vec::new();
    if database.has_table(INBOX)? {
        let touch = |row: &Row| (row.text(0), Timestamp::from_millis(row.number(1)));
        touches = database.all("SELECT session_id, time_created FROM session_inbox", &[], touch)?;
    }
    for Layout { sessions: table, written, .. } in layouts(&database)? {
        let query = format!("SELECT id, parent_id, time_updated, ({written}), title, revert IS NULL FROM {table} s");
        database.until(&query, &[], |row| {
            let id = row.text(0);
            let parent = row.text(1);
            let times = (row.number(2), row.number(3));
            let modified = Timestamp::from_millis(times.0.max(times.1));
            if !parent.is_empty() {
                touches.push((parent, modified));
                return Ok(false);
            }
            let locator = sessions.entry(id.clone()).or_insert_with(|| with_key(Locator::new(path), id));
            let state = (locator.revision, times, row.text(4), row.number(5));
            locator.revision = fingerprint(state);
            locator.modified = locator.modified.max(modified);
            Ok(false)
        })?;
    }
    for (id, time) in touches {
        sessions.entry(id).and_modify(|session| session.modified = session.modified.max(time));
    }
    let mut sessions: Vec<_> = sessions.into_values().collect();
    sessions.sort_unstable_by(|a, b| a.key.cmp(&b.key));
    Ok(sessions)
}

impl Tables {
    /// Opens the tables that hold the session `id`. If both versions have a copy, the one that was updated last is
    /// used.
    pub(super) fn holding(client: Client, path: &Path, id: &str) -> Result<Self> {
        let database = Database::open(path, client.label)?;
        let mut copies = Vec::new();
        for layout in layouts(&database)? {
            let query = format!("SELECT time_updated FROM {} WHERE id = ?1", layout.sessions);
            copies.extend(database.all(&query, &[id], |row| (row.number(0), layout))?);
        }
        match copies.into_iter().max_by_key(|(updated, _)| *updated) {
            Some((_, layout)) => Ok(Self { database, layout }),
            None => sessions(client, path).and(Err(deleted(path, id))),
        }
    }

    fn message(&self, row: &Row) -> Result<Stored> {
        let id = row.text(0);
        let parts = self.layout.parts.map(|query| self.database.all(query, &[&id], |part| part.text(0))).transpose()?;
        Ok(Stored { id, kind: row.text(1), data: row.text(2), parts: parts.unwrap_or_default() })
    }
}

impl Store for Tables {
    fn info(&self, session: &str) -> Result<Info> {
        let Layout { sessions, subfolder, .. } = self.layout;
        let columns = format!("parent_id, directory, {subfolder}, title, time_created, revert, permission");
        let mut infos =
            self.database.all(&format!("SELECT {columns} FROM {sessions} WHERE id = ?1"), &[session], |row| Info {
                is_subagent: !row.text(0).is_empty(),
                location: Location { directory: row.text(1), subfolder: row.text(2) },
                title: row.text(3),
                created: Timestamp::from_millis(row.number(4)),
                ..Info::of_state(Json::of(&row.text(5)), Json::of(&row.text(6)))
            })?;
        let mut info = infos.pop().unwrap_or_default();
        if info.location.directory.is_empty() && self.database.has_table("project")? {
            let query =
                format!("SELECT worktree FROM project WHERE id = (SELECT project_id FROM {sessions} WHERE id = ?1)");
            let mut worktrees = self.database.all(&query, &[session], |row| Location::of_worktree(&row.text(0)))?;
            info.location = worktrees.pop().unwrap_or_default();
        }
        if let Some(query) = self.layout.of_type {
            info.moves = self.database.all(query, &[session, MOVED], |row| Move::of(Json::of(&row.text(0))))?;
        }
        Ok(info)
    }

    fn bytes(&self, session: &str) -> Result<Option<u64>> {
        Ok(self.database.all(self.layout.bytes, &[session], |row| row.number(0).unsigned_abs())?.pop())
    }

    fn messages(&self, session: &str, order: Order, each: &mut dyn FnMut(&Stored) -> Result<bool>) -> Result<()> {
        let written = self.layout.messages[usize::from(order == Order::NewestFirst)];
        let queued = self.database.has_table(INBOX)?.then_some(QUEUED);
        let mut done = false;
        for query in order.of([written].into_iter().chain(queued).collect()) {
            self.database.until(query, &[session], |row| {
                done = done || each(&self.message(row)?)?;
                Ok(done)
            })?;
        }
        Ok(())
    }
}
