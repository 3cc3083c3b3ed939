//! Reads several files in step, by the time of their records.

use std::cmp::Reverse;
use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};

use carry_core::Timestamp;

use super::{Lines, Lost};

/// The time of a record, or `None` for one that is not wanted.
type TimeOf = fn(&str) -> serde_json::Result<Option<Timestamp>>;

/// One file, read a little ahead.
struct Feed {
    path: PathBuf,
    lines: Lines,
    ahead: VecDeque<(Timestamp, String)>,
}

impl Feed {
    fn open(path: PathBuf) -> Option<Self> {
        Some(Self { lines: Lines::open(&path).ok()?, path, ahead: VecDeque::new() })
    }

    /// The time of the next record, or `None` at the end.
    fn next_time(&mut self, time_of: TimeOf) -> Option<Timestamp> {
        while self.ahead.is_empty() {
            let more = self
                .lines
                .some(|line| time_of(line).map(|time| self.ahead.extend(time.map(|time| (time, line.to_owned())))));
            more.ok().filter(|more| *more)?;
        }
        self.ahead.front().map(|(time, _)| *time)
    }
}

/// Files whose records are to be placed among those of another, as subagents' are among their session's.
pub struct Merge {
    time_of: TimeOf,
    /// Those that have not begun yet, the next one last. They are kept closed, since a session may have thousands.
    waiting: Vec<(Timestamp, PathBuf)>,
    running: Vec<Feed>,
    added: HashSet<PathBuf>,
    lost: Lost,
}

impl Merge {
    /// An empty merge. `time_of` gives the time of a record, or `None` for one that is not wanted.
    pub fn new(time_of: TimeOf) -> Self {
        Self { time_of, waiting: Vec::new(), running: Vec::new(), added: HashSet::new(), lost: Lost::default() }
    }

    /// Adds files, each once. True if any of them can be read.
    pub fn add(&mut self, paths: impl IntoIterator<Item = PathBuf>) -> bool {
        let before = self.waiting.len();
        let feeds = paths.into_iter().filter(|path| self.added.insert(path.clone())).filter_map(Feed::open);
        self.waiting.extend(feeds.filter_map(|mut feed| Some((feed.next_time(self.time_of)?, feed.path))));
        self.waiting.sort_by_key(|(start, _)| Reverse(*start));
        self.waiting.len() > before
    }

    /// The next record of any file that is older than `time`, with its file.
    pub fn next_before(&mut self, time: Timestamp) -> Option<(&Path, String)> {
        while let Some((_, path)) = self.waiting.pop_if(|(start, _)| *start < time) {
            self.running.extend(Feed::open(path));
        }
        for ended in self.running.extract_if(.., |feed| feed.next_time(self.time_of).is_none()) {
            self.lost += ended.lines.lost();
        }
        let feed = self.running.iter_mut().min_by_key(|feed| feed.ahead[0].0)?;
        feed.ahead.pop_front_if(|(next, _)| *next < time).map(|(_, line)| (&*feed.path, line))
    }

    /// What was lost in the files that have been read to their ends.
    pub fn lost(&self) -> Lost {
        self.lost
    }
}
