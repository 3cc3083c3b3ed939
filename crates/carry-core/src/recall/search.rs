//! Searches sessions on every core, newest first, and ranks what it finds.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use carry_redact::{Ends, printable};
use rayon::prelude::*;

use super::files::recorded_path;
use super::passages::{REACH, find};
use super::past::{Keep, PastSession};
use super::terms::{Fit, Terms};
use super::{Hit, Query, Recall, Voice};
use crate::error::Result;
use crate::model::{EditFilter, OutputFilter};
use crate::text::key;
use crate::text::marker::without_own_text;

/// A search that has enough passages stops after it has read this much. Up to there it goes on, since an older session
/// may have the user's own words.
const ENOUGH_BYTES: u64 = 64 << 20;

/// What one session gave.
#[derive(Default)]
struct Searched {
    /// Newest first, each with how well it holds the words.
    hits: Vec<(Hit, Fit)>,
    bytes_read: u64,
    problem: Option<String>,
}

/// What several have given, which decides when to stop.
#[derive(Default)]
struct Tally {
    passages: HashSet<String>,
    bytes_read: u64,
}

impl Tally {
    fn add(&mut self, searched: &Searched) {
        self.passages.extend(searched.hits.iter().map(|(hit, _)| identity(hit)));
        self.bytes_read += searched.bytes_read;
    }

    fn is_enough(&self, query: &Query) -> bool {
        // Sessions that only repeat one passage must not keep a search going for ever.
        let needed = if self.passages.len() > query.limit { ENOUGH_BYTES } else { 2 * ENOUGH_BYTES };
        !self.passages.is_empty() && self.bytes_read >= needed
    }
}

/// What a passage shares with its repeats, as in a fork or a command that was run twice.
fn identity(hit: &Hit) -> String {
    format!("{} {}", hit.voice.label(), key(&hit.excerpt))
}

pub(super) fn run(query: &Query, sessions: &[PastSession]) -> Recall {
    // Work trees of one project list the same saved transcripts, and the client's own file has more than those.
    let mut sessions: Vec<_> = sessions.iter().collect();
    sessions.sort_by_key(|past| past.found.is_none());
    let mut seen = HashSet::new();
    // A session that changed folder has a part in each of its projects.
    sessions.retain(|past| {
        let has_moved = !past.session().moves.is_empty();
        seen.insert((past.session().key(), has_moved.then(|| past.snapshot.layout.folder())))
    });
    sessions.sort_by_key(|past| Reverse(past.session().updated));

    // Threads may have gone further than was needed. Leaving that out makes the result the same on every run.
    let (mut tally, mut hits, mut unsearched) = (Tally::default(), Vec::new(), sessions.len());
    let mut problems = Vec::new();
    for searched in search_until_enough(query, &sessions) {
        if tally.is_enough(query) {
            break;
        }
        tally.add(&searched);
        hits.extend(searched.hits);
        problems.extend(searched.problem);
        unsearched -= 1;
    }
    match query.words.is_empty() {
        true => hits.sort_by_key(|(hit, _)| Reverse(hit.time)),
        false => hits.sort_by_key(|(hit, fit)| (*fit == Fit::Loose, hit.voice != Voice::User, *fit, hit.voice)),
    }
    // In a list of turns, two that say "yes" are not one passage.
    let (mut seen, time) = (HashSet::new(), |hit: &Hit| query.words.is_empty().then_some(hit.time));
    let hits =
        Vec::from_iter(hits.into_iter().map(|(hit, _)| hit).filter(|hit| seen.insert((identity(hit), time(hit)))));
    Recall { more: hits.len().saturating_sub(query.limit), hits: choose(hits, query), unsearched, problems }
}

/// As many of the ranked hits as are asked for, but with the best of each voice among them.
fn choose(hits: Vec<Hit>, query: &Query) -> Vec<Hit> {
    let lead = |voice| hits.iter().position(|hit| hit.voice == voice).filter(|_| !query.words.is_empty());
    let leads = [Voice::User, Voice::Teammate, Voice::Assistant, Voice::Tool].map(lead);
    let mut chosen: Vec<_> = (0..hits.len()).collect();
    chosen.sort_by_key(|&index| !leads.contains(&Some(index)));
    chosen.truncate(query.limit);
    chosen.sort_unstable();
    chosen.into_iter().map(|index| hits[index].clone()).collect()
}

/// The results of the first so many sessions, in their order.
fn search_until_enough(query: &Query, sessions: &[&PastSession]) -> Vec<Searched> {
    let tally = Mutex::new(Tally::default());
    let tally = || tally.lock().unwrap_or_else(PoisonError::into_inner);
    // The bridge hands the sessions out in their order, so those that are searched are the newest.
    let due = sessions.iter().enumerate().take_while(|_| !tally().is_enough(query)).par_bridge();
    // A regular expression is fastest on the thread that first used it.
    let searched = due.map_init(
        || (query.clone(), Vec::new()),
        |(query, buffer), (at, past)| {
            let searched = search(query, past, buffer)
                .unwrap_or_else(|error| Searched { problem: Some(past.problem(&error)), ..Searched::default() });
            tally().add(&searched);
            (at, searched)
        },
    );
    searched.collect::<BTreeMap<_, _>>().into_values().collect()
}

fn search(query: &Query, past: &PastSession, buffer: &mut Vec<u8>) -> Result<Searched> {
    if past.is_forgotten() || query.since.is_some_and(|since| past.session().updated < since) {
        return Ok(Searched::default());
    }
    let (files, path) = (past.text_files(), query.file.as_ref().map(|file| recorded_path(past.project, file)));
    let name = path.as_deref().map(|path| Terms::any_of(path.rsplit('/').next()));
    if ![&query.words].into_iter().chain(&name).all(|terms| terms.may_be_in_files(&files, buffer)) {
        return Ok(Searched::default());
    }
    // An output is redacted whole before any of it is cut, since a secret is often known only by what is around it.
    let (words, redactor) = (query.words.clone(), past.project.redactor.clone());
    let outputs: OutputFilter = Arc::new(move |output| {
        let output = (!words.is_empty() && words.may_be_in(output)).then(|| without_own_text(output))?;
        let excerpt = words.excerpt(&redactor.redact(&printable(&output)), 2 * REACH)?;
        Some(Ends::of(&excerpt, excerpt.len(), 0))
    });
    let words = query.words.clone();
    let edits: EditFilter = Arc::new(move |change| {
        !words.is_empty() && change.hunks.iter().any(|hunk| words.may_be_in(&hunk.new) || words.may_be_in(&hunk.old))
    });
    let conversation = past.read_own(Keep { outputs: Some(outputs), edits: Some(edits) })?;
    let hits = find(query, path.as_deref(), &conversation);
    // A session that had to be read to rule it out is no reason to stop sooner.
    let bytes_read = if hits.is_empty() && !files.tell_all() { 0 } else { past.session().locator.bytes };
    Ok(Searched { hits, bytes_read, problem: None })
}
