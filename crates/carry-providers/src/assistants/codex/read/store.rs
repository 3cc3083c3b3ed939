//! The files of a store, and the names of its threads.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;

use carry_core::{Locator, Result};

use super::imports;
use crate::kit::files::find_files;
use crate::kit::hash::fingerprint;
use crate::kit::jsonl::{self, Json, Lines};

pub(super) const FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];
pub(super) const NAMES: &str = "session_index.jsonl";
/// What a file's name says: `rollout-<start>-<thread id>[_<rollout id>].jsonl[.zst]`.
pub(super) struct Name<'a> {
    pub(super) thread: &'a str,
    /// Empty for a thread's first file. Later ids sort later.
    pub(super) rollout: &'a str,
    pub(super) plain: bool,
}

impl<'a> Name<'a> {
    pub(super) fn of(path: &'a Path) -> Self {
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let stem = name.trim_end_matches(".zst").trim_end_matches(".jsonl");
        let (start, rollout) = stem.split_once('_').unwrap_or((stem, ""));
        let thread = start.get(start.len().saturating_sub(36)..).unwrap_or(start);
        Self { thread, rollout, plain: !name.ends_with(".zst") }
    }

    pub(super) fn rank(&self) -> (&'a str, bool) {
        (self.rollout, self.plain)
    }
}

pub(super) fn is_rollout(name: &str) -> bool {
    name.starts_with("rollout-") && name.trim_end_matches(".zst").ends_with(".jsonl")
}

pub(super) fn rollouts(home: &Path) -> impl Iterator<Item = Result<Locator>> {
    FOLDERS.iter().flat_map(|folder| find_files(&home.join(folder), 3, &is_rollout))
}

/// The current file of each thread.
pub(super) fn threads(home: &Path) -> Vec<Result<Locator>> {
    let (names, originals) = (names(home), imports::originals(home));
    let mut places = HashMap::new();
    let mut threads: Vec<Result<Locator>> = Vec::new();
    for found in rollouts(home) {
        let Ok(mut locator) = found else {
            threads.push(found);
            continue;
        };
        let name = Name::of(&locator.path);
        locator.revision = revision(names.get(name.thread), imports::is_gone(originals.get(name.thread)));
        match places.entry(name.thread.to_owned()) {
            Entry::Vacant(place) => {
                place.insert(threads.len());
                threads.push(Ok(locator));
            }
            Entry::Occupied(place) => {
                let known = &mut threads[*place.get()];
                if known.as_ref().is_ok_and(|known| Name::of(&known.path).rank() < name.rank()) {
                    *known = Ok(locator);
                }
            }
        }
    }
    threads
}

/// A thread's file shows neither its name nor that the session which it was imported from is gone, so these go into the
/// locator's revision. 0 is for neither.
pub(super) fn revision(name: Option<&String>, lost_original: bool) -> u64 {
    name.map_or(0, |name| fingerprint(name) | 1) ^ (u64::from(lost_original) << 1)
}

fn names(home: &Path) -> HashMap<String, String> {
    let mut names = HashMap::new();
    let each = |line: &str| {
        let entry: Json = jsonl::parse(line)?;
        names.insert(entry.get("id").word().to_owned(), entry.get("thread_name").text().into_owned());
        Ok(())
    };
    // Most stores have no file of names, and a thread can be listed without its name.
    Lines::open(&home.join(NAMES)).and_then(|lines| lines.each(each)).ok();
    names
}

/// The id that a file's name gives, for one whose header is lost.
pub(super) fn id_in_name(path: &Path) -> &str {
    Name::of(path).thread
}
