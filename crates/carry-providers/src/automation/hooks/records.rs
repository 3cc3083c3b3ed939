//! The hooks' own files: when they ran, a mark for each session, and the log.
//!
//! They are written on every turn and can all be lost without harm, so nothing waits for the disk.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use carry_core::internal::{FolderSecrets, hooks_log, write_atomically};
use carry_core::{Error, Host, Redactor, Result, SessionKey, Timestamp, printable};

use super::mark::Mark;
use super::queue::Job;
use crate::kit::files::{files_in, modified};
use crate::kit::hash::sha256;

const LOG_LINES: usize = 200;
const LINE_BYTES: usize = 500;
const MARKS_LAST: Duration = Duration::from_secs(14 * 24 * 3600);

#[derive(Debug)]
pub(super) struct Records {
    host: Host,
    folder: PathBuf,
}

impl Records {
    pub(super) fn new(host: &Host) -> Self {
        Self { host: host.clone(), folder: host.data_home().join("carry").join("hooks") }
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    /// The first call also makes the folder, private to the user.
    pub(super) fn ran(&self, source: &str, now: Timestamp) -> Result<()> {
        let path = self.ran_path(source);
        if !path.exists() {
            write_atomically(&path, b"")?;
        }
        let time = UNIX_EPOCH + now.since(Timestamp::default());
        File::options().write(true).open(&path).and_then(|file| file.set_modified(time)).map_err(Error::io(path))
    }

    pub(super) fn last_run(&self, source: &str) -> Option<Timestamp> {
        modified(&self.ran_path(source))
    }

    fn ran_path(&self, source: &str) -> PathBuf {
        self.folder.join(format!("{source}.ran"))
    }

    /// Changes a session's mark, under a lock. A damaged mark starts afresh.
    pub(super) fn with_mark<T>(&self, session: &SessionKey, change: impl FnOnce(&mut Mark) -> T) -> Result<T> {
        let path = self.marks().join(file_name(session));
        let rewrite = || -> io::Result<T> {
            fs::create_dir_all(self.marks())?;
            let mut file = File::options().read(true).write(true).create(true).truncate(false).open(&path)?;
            file.lock()?;
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes)?;
            let mut mark = serde_json::from_slice(&bytes).unwrap_or_default();
            let result = change(&mut mark);
            let bytes = serde_json::to_vec(&mark)?;
            file.rewind()?;
            file.write_all(&bytes)?;
            file.set_len(bytes.len() as u64)?;
            Ok(result)
        };
        rewrite().map_err(Error::io(&path))
    }

    /// The sessions that have had a turn and have not ended. Old marks are removed on the way.
    pub(super) fn marked(&self, now: Timestamp) -> Vec<Job> {
        let changed = |path: PathBuf| {
            if now.since(modified(&path)?) > MARKS_LAST {
                return fs::remove_file(path).ok().and(None);
            }
            serde_json::from_slice::<Mark>(&fs::read(path).ok()?).ok()?.changed
        };
        files_in(&self.marks()).into_iter().filter_map(changed).collect()
    }

    fn marks(&self) -> PathBuf {
        self.folder.join("sessions")
    }

    pub(super) fn log_path(&self) -> PathBuf {
        hooks_log(&self.host)
    }

    /// There is nowhere to report a failure to write the log.
    pub(super) fn log(&self, now: Timestamp, source: &str, message: &str) {
        // That the scrubbed values cannot be read may be the very failure that is to be logged.
        let redactor = FolderSecrets::new(&self.host, None).added_to(Redactor::new()).unwrap_or_default();
        let line = redactor.redact(&printable(&format!("{now} {source} {message}"))).replace('\n', " ");
        let old = self.read_log();
        let mut lines: Vec<_> = old.lines().collect();
        lines.push(&line[..line.floor_char_boundary(LINE_BYTES)]);
        let kept = lines[lines.len().saturating_sub(LOG_LINES)..].join("\n") + "\n";
        let _ = write_atomically(&self.log_path(), kept.as_bytes());
    }

    pub(super) fn last_failure(&self, source: &str) -> Option<Timestamp> {
        let log = self.read_log();
        let line = log.lines().rfind(|line| line.split(' ').nth(1) == Some(source))?;
        Timestamp::parse(line.split(' ').next()?)
    }

    fn read_log(&self) -> String {
        fs::read_to_string(self.log_path()).unwrap_or_default()
    }
}

/// A payload's id may be any text, so it never becomes part of a path.
pub(super) fn file_name(session: &SessionKey) -> String {
    format!("{}-{}", session.source, &sha256(&session.id)[..24])
}
