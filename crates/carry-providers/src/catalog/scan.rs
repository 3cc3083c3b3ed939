//! Walks the stores, and describes the sessions that the index does not have as they are now.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;

use carry_core::{Found, Locator, Redactor, Result, Session, Source, is_resume_prompt, printable};

use super::index::{self, Entry, Excluded, Key};
use super::{Catalog, Listing, Problem};
use crate::hash::fingerprint;

/// The most characters of a title or first prompt that are kept.
const NAME_CHARS: usize = 200;
/// More threads than this only wait for the disk, and each holds a buffer.
const THREADS: usize = 8;

pub(super) fn scan(catalog: &Catalog) -> Listing {
    let Catalog { registry, host, .. } = catalog;
    let masks = Masks::new(catalog);
    let mut listing = Listing::default();

    let sources = registry.providers().iter().filter_map(|provider| Some((provider.id(), provider.source()?)));
    let sources: Vec<_> = sources.collect();
    let load = || if catalog.reads_index { index::load(host) } else { Vec::new() };
    let (mut entries, stores) = thread::scope(|scope| {
        let loading = thread::Builder::new().spawn_scoped(scope, load);
        let stores = in_parallel(&sources, |&(id, source)| (id, source, source.discover(host)));
        (loading.ok().and_then(|loading| loading.join().ok()).unwrap_or_else(load), stores)
    });
    let indexed = entries.len();
    entries.retain(|entry| masks.still_hold_for(entry));

    let mut current = vec![false; entries.len()];
    let positions: HashMap<_, _> = entries.iter().enumerate().map(|(at, entry)| (entry.key(), at)).collect();
    let mut unknown = Vec::new();
    for (id, source, found) in stores {
        for located in found {
            match located {
                Ok(locator) => match positions.get(&Key(id, &locator)) {
                    Some(&at) => current[at] = true,
                    None => unknown.push((id, source, locator)),
                },
                Err(error) => listing.problems.push(Problem { source: id.to_owned(), error }),
            }
        }
    }
    let mut current = current.into_iter();
    entries.retain(|_| current.next() == Some(true));

    let kept = entries.len();
    let described = in_parallel(&unknown, |(id, source, locator)| describe(&masks, id, *source, locator));
    for (result, (id, ..)) in described.into_iter().zip(&unknown) {
        match result {
            Ok(entry) => entries.push(entry),
            Err(error) => listing.problems.push(Problem { source: (*id).to_owned(), error }),
        }
    }
    let excluded = Excluded::load(host);
    let to_index: Vec<_> = entries.iter().filter(|entry| excluded.allows(entry)).collect();
    if catalog.writes_index && (!catalog.reads_index || kept != indexed || kept != to_index.len()) {
        // Where it cannot be written, as in an assistant's sandbox, the next scan just takes longer.
        let _ = index::save(host, &to_index);
    }

    listing.sessions.extend(entries.into_iter().filter_map(|entry| match entry {
        Entry::Listed { session, .. } => Some(Found::new(registry.get(&session.source)?.clone(), session)),
        Entry::Unlisted { .. } => None,
    }));
    listing.sessions.sort_unstable_by(|a, b| rank(&a.session).cmp(&rank(&b.session)));
    listing
}

/// Newest first, and in the same order with an index as without.
fn rank(session: &Session) -> impl Ord {
    (Reverse((session.updated, session.locator.modified)), &session.source, &session.id, &session.locator.path)
}

/// Asks a provider about a locator, and makes the answer fit to keep and to print.
pub(super) fn describe(masks: &Masks, id: &str, source: &dyn Source, locator: &Locator) -> Result<Entry> {
    let (id, locator) = (id.to_owned(), locator.clone());
    let Some(mut session) = source.describe(&masks.catalog.host, &locator)?.filter(|session| !is_summarizers(session))
    else {
        return Ok(Entry::Unlisted { source: id, locator });
    };
    if session.first_prompt.as_deref().is_some_and(is_resume_prompt) {
        session.first_prompt = Some("Continued from a handoff".to_owned());
    }
    let redactor = masks.redactor(&session.cwd);
    for field in [&mut session.title, &mut session.first_prompt, &mut session.model] {
        let redacted = field.as_deref().zip(redactor.as_ref()).map(|(text, by)| by.redact(&printable(text)));
        *field = redacted.map(|text| short_line(&text)).filter(|line| !line.is_empty());
    }
    let patterns = masks.patterns(&session.cwd, |_, hash| hash);
    (session.source, session.locator) = (id, locator);
    Ok(Entry::Listed { session, patterns })
}

/// Some clients save a session even while they only write a brief for carry, in a folder named for that.
fn is_summarizers(session: &Session) -> bool {
    let folder = session.cwd.as_deref().and_then(|cwd| cwd.file_name());
    folder.is_some_and(|name| name.to_string_lossy().starts_with("carry-summarizer-"))
}

fn short_line(text: &str) -> String {
    let mut line = String::new();
    for word in text.split_whitespace() {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
        if let Some((end, _)) = line.char_indices().nth(NAME_CHARS) {
            line.truncate(line[..end].rfind(' ').filter(|space| *space > end / 2).unwrap_or(end));
            line.push('…');
            break;
        }
    }
    line
}

type ByFolder<T> = Mutex<HashMap<Option<PathBuf>, T>>;

/// How the sessions of each folder are redacted, worked out once a folder.
pub(super) struct Masks<'a> {
    catalog: &'a Catalog,
    patterns: ByFolder<Vec<String>>,
    redactors: ByFolder<Option<Redactor>>,
}

impl<'a> Masks<'a> {
    pub(super) fn new(catalog: &'a Catalog) -> Self {
        Self { catalog, patterns: Mutex::default(), redactors: Mutex::default() }
    }

    fn still_hold_for(&self, entry: &Entry) -> bool {
        match entry {
            Entry::Listed { session, patterns } => self.patterns(&session.cwd, |_, hash| hash == *patterns),
            Entry::Unlisted { .. } => true,
        }
    }

    fn patterns<T>(&self, folder: &Option<PathBuf>, with: impl FnOnce(&[String], u64) -> T) -> T {
        let mut known = self.patterns.lock().unwrap_or_else(PoisonError::into_inner);
        let patterns = known.entry(folder.clone()).or_insert_with(|| (self.catalog.patterns)(folder.as_deref()));
        with(patterns, fingerprint(&*patterns))
    }

    /// `None` where a pattern is not valid, since then nothing is safe to keep.
    fn redactor(&self, folder: &Option<PathBuf>) -> Option<Redactor> {
        let mut known = self.redactors.lock().unwrap_or_else(PoisonError::into_inner);
        let make = || {
            let redactor = self.patterns(folder, |patterns, _| Redactor::new().with_patterns(patterns)).ok()?;
            let redactor = redactor.with_home(&self.catalog.host.home().to_string_lossy());
            Some(match folder {
                Some(folder) => redactor.with_project(&folder.to_string_lossy()),
                None => redactor,
            })
        };
        known.entry(folder.clone()).or_insert_with(make).clone()
    }
}

/// Maps `items` on all cores, keeping their order.
fn in_parallel<T: Sync, R: Send>(items: &[T], map: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if items.len() < 2 {
        return items.iter().map(map).collect();
    }
    let (next, done) = (AtomicUsize::new(0), Mutex::new(Vec::with_capacity(items.len())));
    let work = || {
        loop {
            let at = next.fetch_add(1, Ordering::Relaxed);
            let Some(result) = items.get(at).map(&map) else { break };
            done.lock().unwrap_or_else(PoisonError::into_inner).push((at, result));
        }
    };
    thread::scope(|scope| {
        for _ in 1..thread::available_parallelism().map_or(1, usize::from).min(THREADS).min(items.len()) {
            drop(thread::Builder::new().spawn_scoped(scope, work));
        }
        work();
    });
    let mut done = done.into_inner().unwrap_or_else(PoisonError::into_inner);
    done.sort_unstable_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, result)| result).collect()
}
