//! Walks the stores, and describes the sessions that the index does not have as they are now.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use carry_core::internal::note_worktrees;
use carry_core::{Error, Found, Locator, Provider, Session, Source};
use rayon::prelude::*;

use super::describe::Describer;
use super::excluded::Excluded;
use super::index::{Entry, Index, Stamp};
use super::{Catalog, Listing, Problem};

/// A session is compared with this many of the next newer ones that began at the same moment.
const MOST_COPIES: usize = 8;

type Store<'a> = (&'a Arc<dyn Provider>, &'a dyn Source);

/// What a walk through one or more stores found.
#[derive(Default)]
struct Walk<'a> {
    listing: Listing,
    /// The entries of the index that still hold.
    kept: Vec<Stamp>,
    unknown: Vec<(Store<'a>, Locator)>,
}

pub(super) fn scan(catalog: &Catalog) -> Listing {
    let Catalog { registry, host, .. } = catalog;
    let (describer, excluded) = (Describer::new(catalog), Excluded::load(host));
    // The thread that is first through its store reads it.
    let index = LazyLock::new(|| if catalog.reads_index { Index::load(host) } else { Index::default() });
    let look_up = |stamp| index.get(stamp).filter(|entry| describer.is_current(entry) && excluded.allows(entry));

    let stores = registry.providers().iter().filter_map(|provider| Some((provider, provider.source()?)));
    let stores: Vec<Store> = stores.collect();
    let walks = stores.par_iter().map(|&store| Walk::of(store, store.1.discover(host), look_up));
    let Walk { mut listing, kept, mut unknown } = walks.reduce_with(Walk::join).unwrap_or_default();
    unknown.retain(|(_, locator)| !catalog.passed_over.contains(locator));

    let described = unknown.par_iter().map(|((provider, source), locator)| {
        describer.describe(provider.id(), *source, locator).map(|entry| (Stamp::of(provider.id(), locator), entry))
    });
    let described: Vec<_> = described.collect();
    let new = described.iter().flatten().map(|(stamp, entry)| (*stamp, entry));
    let new: Vec<_> = new.filter(|(_, entry)| excluded.allows(entry)).collect();
    if catalog.writes_index && (!catalog.reads_index || !new.is_empty() || kept.len() != index.stamps().len()) {
        // Where it cannot be written, as in an assistant's sandbox, the next scan just takes longer.
        let _ = index.save(host, &kept, &new);
        note_worktrees(host, new.iter().flat_map(|(_, entry)| &entry.session).flat_map(Session::folders));
    }
    for (result, ((provider, _), locator)) in described.into_iter().zip(unknown) {
        match result {
            Ok((_, entry)) => listing.add(provider, entry, locator),
            Err(error) => listing.report(provider, error),
        }
    }
    listing.sessions.sort_unstable_by(|a, b| rank(&a.session).cmp(&rank(&b.session)));
    drop_superseded(&mut listing.sessions);
    listing
}

/// Leaves out each session that its client went on with under another id. `sessions` are newest first.
fn drop_superseded(sessions: &mut Vec<Found>) {
    let mut order = Vec::from_iter(sessions.iter().enumerate().map(|(at, found)| (found.session.created, at)));
    order.sort_unstable();
    let mut superseded = HashSet::new();
    for alike in order.chunk_by(|a, b| a.0 == b.0) {
        for (place, &(_, at)) in alike.iter().enumerate() {
            let Found { provider, session: older, .. } = &sessions[at];
            let goes_on_as = |&(_, at): &(_, usize)| {
                let newer = &sessions[at].session;
                (&newer.source, &newer.first_prompt) == (&older.source, &older.first_prompt)
                    && provider.source().is_some_and(|source| source.goes_on_as(older, newer))
            };
            if alike[place.saturating_sub(MOST_COPIES)..place].iter().any(goes_on_as) {
                superseded.insert(at);
            }
        }
    }
    let mut places = 0..;
    sessions.retain(|_| places.next().is_some_and(|at| !superseded.contains(&at)));
}

impl<'a> Walk<'a> {
    fn of(store: Store<'a>, found: Vec<Result<Locator, Error>>, look_up: impl Fn(Stamp) -> Option<Entry>) -> Self {
        let (mut walk, provider) = (Self::default(), store.0);
        walk.listing.sessions.reserve(found.len());
        for located in found {
            match located.map(|locator| (Stamp::of(provider.id(), &locator), locator)) {
                Ok((stamp, locator)) => match look_up(stamp) {
                    Some(entry) => {
                        walk.kept.push(stamp);
                        walk.listing.add(provider, entry, locator);
                    }
                    None => walk.unknown.push((store, locator)),
                },
                Err(error) => walk.listing.report(provider, error),
            }
        }
        walk
    }

    fn join(mut self, next: Self) -> Self {
        self.listing.sessions.extend(next.listing.sessions);
        self.listing.problems.extend(next.listing.problems);
        self.listing.masked_branches.extend(next.listing.masked_branches);
        self.kept.extend(next.kept);
        self.unknown.extend(next.unknown);
        self
    }
}

impl Listing {
    fn add(&mut self, provider: &Arc<dyn Provider>, entry: Entry, mut locator: Locator) {
        if let Some(mut session) = entry.session {
            locator.bytes = locator.bytes.max(session.locator.bytes);
            session.locator = locator;
            self.masked_branches.extend(entry.masked_branch.map(|name| (session.locator.clone(), name)));
            self.sessions.push(Found::new(provider.clone(), session));
        }
    }

    fn report(&mut self, provider: &Arc<dyn Provider>, error: Error) {
        self.problems.push(Problem { source: provider.id().to_owned(), error });
    }
}

/// Newest first, and in the same order with an index as without.
fn rank(session: &Session) -> impl Ord {
    (Reverse((session.updated, session.locator.modified)), &session.source, &session.id, &session.locator.path)
}
