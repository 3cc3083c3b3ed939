//! Reads a client's SQLite database in place, while the client may be writing to it.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use carry_core::{Error, Locator, Result, Timestamp};
use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags};

/// Every command lists the stores, so none waits long for one. A client's own writes are over well within this.
const BUSY_TIMEOUT: Duration = Duration::from_secs(1);
const MAGIC: &[u8] = b"SQLite format 3\0";

/// A database as it stood when it was first read.
pub struct Database {
    path: PathBuf,
    /// The name of the client, for messages.
    owner: &'static str,
    connection: Connection,
}

/// One row. A value of another type reads as empty.
pub struct Row<'r>(&'r rusqlite::Row<'r>);

impl Row<'_> {
    /// A column's text. Bytes that are not UTF-8 are replaced.
    pub fn text(&self, column: usize) -> String {
        match self.0.get_ref(column) {
            Ok(ValueRef::Text(bytes) | ValueRef::Blob(bytes)) => String::from_utf8_lossy(bytes).into_owned(),
            _ => String::new(),
        }
    }

    /// The number of the column that is called `name`. One that the table lacks reads as empty.
    pub fn column(&self, name: &str) -> usize {
        self.0.as_ref().column_index(name).unwrap_or(usize::MAX)
    }

    /// A column's whole number.
    pub fn number(&self, column: usize) -> i64 {
        self.0.get(column).unwrap_or_default()
    }
}

impl Database {
    /// Opens a database for reading. `owner` is the name of its client, for error messages.
    pub fn open(path: &Path, owner: &'static str) -> Result<Self> {
        let header = header(path).map_err(Error::io(path))?;
        let mut log = path.canonicalize().map_err(Error::io(path))?.into_os_string();
        log.push("-wal");
        // A reader creates the write-ahead log where it is missing, which needs a writable folder and leaves litter.
        // With no log there is no writer, and the file holds everything. With one, `immutable` would miss its rows.
        let at_rest = header.get(18) == Some(&2) && !Path::new(&log).exists();
        let name: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
        let open = || {
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let connection = Connection::open_with_flags(format!("file:{name}?immutable={at_rest}"), flags)?;
            connection.busy_timeout(BUSY_TIMEOUT)?;
            // A file from elsewhere could have a view that never ends in place of a table.
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
            connection.execute_batch("BEGIN")?;
            Ok(connection)
        };
        let connection = open().map_err(|cause| explain(path, owner, &cause))?;
        Ok(Self { path: path.to_owned(), owner, connection })
    }

    /// Whether the database has a table of this name.
    pub fn has_table(&self, name: &str) -> Result<bool> {
        Ok(!self.all("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?1", &[name], |_| ())?.is_empty())
    }

    /// What `map` makes of each row of `query`, in which `?1`, `?2` and so on stand for `values`.
    pub fn all<T>(&self, query: &str, values: &[&str], map: impl Fn(&Row) -> T) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.until(query, values, |row| {
            all.push(map(row));
            Ok(false)
        })?;
        Ok(all)
    }

    /// Gives each row to `each`, until that returns true.
    pub fn until(&self, query: &str, values: &[&str], mut each: impl FnMut(&Row) -> Result<bool>) -> Result<()> {
        let failed = |cause| explain(&self.path, self.owner, &cause);
        let mut statement = self.connection.prepare_cached(query).map_err(failed)?;
        let mut rows = statement.query(rusqlite::params_from_iter(values)).map_err(failed)?;
        while let Some(row) = rows.next().map_err(failed)?
            && !each(&Row(row))?
        {}
        Ok(())
    }
}

/// The locator of the session `id` in the database at `path`.
pub fn session_in(path: &Path, id: String, modified: Timestamp, revision: u64) -> Locator {
    let mut locator = Locator::new(path);
    (locator.key, locator.modified, locator.revision) = (Some(id), modified, revision);
    locator
}

/// The error for a session `id` that the database at `path` no longer has.
pub fn deleted(path: &Path, id: &str) -> Error {
    Error::invalid(path, format!("the session {id} has been deleted"))
}

/// The sessions of one database as `discover` gives them, or else why it cannot be read.
pub fn each_or_error(found: Result<Vec<Locator>>) -> Vec<Result<Locator>> {
    found.map_or_else(|error| vec![Err(error)], |sessions| sessions.into_iter().map(Ok).collect())
}

/// Whether the file is a database, sound or not.
pub fn is_database(path: &Path) -> bool {
    header(path).is_ok_and(|header| header.starts_with(MAGIC))
}

fn header(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut header = Vec::new();
    File::open(path)?.take(20).read_to_end(&mut header)?;
    Ok(header)
}

fn explain(path: &Path, owner: &str, cause: &rusqlite::Error) -> Error {
    let code = cause.sqlite_error_code();
    // The display of an error in a statement quotes all of that.
    let cause = match cause {
        rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
        other => other.to_string(),
    };
    let reason = match code {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            format!("another program has locked this database; wait for it or close {owner}, then try again")
        }
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => format!(
            "this database is damaged ({cause}); close {owner} and restore a backup, or rescue a copy with the \
             `.recover` command of sqlite3"
        ),
        Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => format!(
            "this database cannot be opened ({cause}); allow access to its folder and its -wal and -shm files, or try \
             again while {owner} runs"
        ),
        // This is what a missing table or column gives.
        Some(ErrorCode::Unknown) | None => {
            format!("this database has a layout that carry does not know ({cause}); a newer carry may read it")
        }
        Some(_) => format!("this database cannot be read ({cause})"),
    };
    Error::invalid(path, reason)
}
