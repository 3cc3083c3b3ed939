//! How one thread's history runs across several files of a store.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use carry_core::Result;

use super::imports;
use super::record::Record;
use super::store::{FOLDERS, NAMES, Name, is_rollout, revision, rollouts};
use crate::kit::files::find_files;
use crate::kit::jsonl::{Json, Lines};

/// Each backtrack or fork adds a file to a history. A chain this long is a damaged or hostile one.
const LONGEST_CHAIN: usize = 1_000;

/// How a rollout points to an earlier part of its history, or to a subagent's file.
pub(super) const OTHER_FILES: &[&str] = &[r#""end_ordinal_exclusive""#, r#""spawn_agent""#, r#""agent_thread_id""#];

/// One file of a history.
pub(super) struct Part {
    pub(super) path: PathBuf,
    /// The ordinal of the first record that does not belong to it.
    end: Option<u64>,
}

impl Part {
    pub(super) fn whole(path: &Path) -> Self {
        Self { path: path.to_owned(), end: None }
    }

    pub(super) fn ends_before(&self, record: &Record) -> bool {
        self.end.is_some_and(|end| record.ordinal.number().is_some_and(|ordinal: u64| ordinal >= end))
    }
}

/// The store as seen from one rollout, which may have been copied from elsewhere.
pub(super) struct Store {
    home: PathBuf,
    rollout: PathBuf,
    files: OnceCell<Vec<PathBuf>>,
}

impl Store {
    pub(super) fn around(rollout: &Path, default_home: PathBuf) -> Self {
        let folder = rollout.ancestors().take(5).find(|folder| FOLDERS.iter().any(|name| folder.ends_with(name)));
        let home = folder.and_then(Path::parent).map_or(default_home, Path::to_owned);
        Self { home, rollout: rollout.to_owned(), files: OnceCell::new() }
    }

    pub(super) fn revision(&self) -> u64 {
        revision(self.name_of(Name::of(&self.rollout).thread).as_ref(), imports::is_gone(self.original().as_ref()))
    }

    /// The file of the session that the thread was imported from.
    pub(super) fn original(&self) -> Option<PathBuf> {
        imports::originals(&self.home).remove(Name::of(&self.rollout).thread)
    }

    /// The last name that a thread was given.
    pub(super) fn name_of(&self, thread: &str) -> Option<String> {
        let index = std::fs::read(self.home.join(NAMES)).ok()?;
        let at = memchr::memmem::find_iter(&index, format!("\"{thread}\"").as_bytes()).last()?;
        let start = memchr::memrchr(b'\n', &index[..at]).map_or(0, |end| end + 1);
        let line = index[start..].split(|byte| *byte == b'\n').next()?;
        Json::of(&String::from_utf8_lossy(line)).get("thread_name").string()
    }

    fn best(&self, wanted: impl Fn(&Name) -> bool) -> Option<PathBuf> {
        let files = self.files.get_or_init(|| {
            let beside = find_files(&self.rollout.with_file_name("."), 0, &is_rollout);
            rollouts(&self.home).chain(beside).flatten().map(|locator| locator.path).collect()
        });
        files.iter().filter(|path| wanted(&Name::of(path))).max_by_key(|path| Name::of(path).rank()).cloned()
    }

    pub(super) fn thread(&self, id: &str) -> Option<PathBuf> {
        self.best(|name| name.thread == id)
    }

    /// The files that come before the rollout, oldest first, and whether they are all there. `base` is from its header.
    pub(super) fn bases(&self, base: Json) -> (Vec<Part>, bool) {
        let mut parts: Vec<Part> = Vec::new();
        let mut next = base.exists().then(|| base.raw().to_owned());
        while let Some(base) = next.take() {
            let base = Json::of(&base);
            // Despite its name, this is the id of one file of a thread.
            let id = base.get("thread_id").word();
            let found = self.best(|name| id == if name.rollout.is_empty() { name.thread } else { name.rollout });
            let is_new = |path: &PathBuf| *path != self.rollout && parts.iter().all(|part| part.path != *path);
            let Some(path) = found.filter(|path| is_new(path) && parts.len() < LONGEST_CHAIN) else {
                return (parts, false);
            };
            next = header(&path, |record| record.payload.history_base.raw().to_owned()).ok().flatten();
            next.take_if(|base| !Json::of(base).exists());
            parts.insert(0, Part { path, end: base.get("end_ordinal_exclusive").number() });
        }
        (parts, true)
    }
}

/// What `take` makes of a rollout's first record, if that is a header.
pub(super) fn header<T>(path: &Path, mut take: impl FnMut(&Record) -> T) -> Result<Option<T>> {
    let mut taken = None;
    Lines::open(path)?.until(|line| {
        taken = Some(Record::parse(line)?).filter(Record::is_header).map(|record| take(&record));
        Ok(true)
    })?;
    Ok(taken)
}
