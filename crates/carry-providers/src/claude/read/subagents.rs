//! Merges the subagents' files into the session by time.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use carry_core::{Locator, Timestamp};

use super::record::Record;
use crate::jsonl::{self, Lines, Lost, find_files};

/// The files of the subagents of the session that has this folder. Workflows keep theirs two levels down.
pub(super) fn files(folder: &Path) -> Vec<Locator> {
    let found =
        find_files(&folder.join("subagents"), 2, &|name| name.starts_with("agent-") && name.ends_with(".jsonl"));
    found.into_iter().flatten().collect()
}

/// One subagent's file, read a little ahead.
struct Feed {
    lines: Lines,
    ahead: VecDeque<(Timestamp, String)>,
}

impl Feed {
    fn open(path: &Path) -> Option<Self> {
        Some(Self { lines: Lines::open(path).ok()?, ahead: VecDeque::new() })
    }

    /// The time of the next message, or `None` at the end.
    fn next_time(&mut self) -> Option<Timestamp> {
        while self.ahead.is_empty() {
            let more = self.lines.some(|line| {
                let record: Record = jsonl::parse(line)?;
                if matches!(record.r#type.word(), "user" | "assistant") {
                    self.ahead.push_back((record.timestamp.time().unwrap_or_default(), line.to_owned()));
                }
                Ok(())
            });
            more.ok().filter(|more| *more)?;
        }
        self.ahead.front().map(|(time, _)| *time)
    }
}

#[derive(Default)]
pub(super) struct Subagents {
    /// Those that have not begun yet, the next one last. They are kept closed, since a session may have thousands.
    waiting: Vec<(Timestamp, PathBuf)>,
    running: Vec<Feed>,
    pub(super) any: bool,
    pub(super) lost: Lost,
}

impl Subagents {
    pub(super) fn add(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        self.waiting.extend(paths.into_iter().filter_map(|path| Some((Feed::open(&path)?.next_time()?, path))));
        self.waiting.sort_by_key(|(start, _)| Reverse(*start));
        self.any |= !self.waiting.is_empty();
    }

    /// The next record of any subagent that is older than `time`.
    pub(super) fn next_before(&mut self, time: Timestamp) -> Option<String> {
        while let Some((_, path)) = self.waiting.pop_if(|(start, _)| *start < time) {
            self.running.extend(Feed::open(&path));
        }
        for ended in self.running.extract_if(.., |feed| feed.next_time().is_none()) {
            self.lost += ended.lines.lost();
        }
        let feed = self.running.iter_mut().min_by_key(|feed| feed.ahead[0].0)?;
        feed.ahead.pop_front_if(|(next, _)| *next < time).map(|(_, line)| line)
    }
}
