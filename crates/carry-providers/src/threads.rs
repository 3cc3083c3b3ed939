//! Shares work among the processor's cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

/// More threads than this only wait for the disk, and each holds a buffer.
const THREADS: usize = 8;

/// Runs `work` once on each core, but on no more than `most`, and gives what each run gave.
pub(crate) fn run_on<R: Send>(most: usize, work: impl Fn() -> R + Sync) -> Vec<R> {
    let threads = if most > 1 { thread::available_parallelism().map_or(1, usize::from).min(most) } else { 1 };
    thread::scope(|scope| {
        // Where a thread cannot be started, the others do its share.
        let helpers: Vec<_> =
            (1..threads).filter_map(|_| thread::Builder::new().spawn_scoped(scope, &work).ok()).collect();
        let own = work();
        let joined =
            helpers.into_iter().map(|helper| helper.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        joined.chain([own]).collect()
    })
}

/// Maps `items` on all cores, keeping their order.
pub(crate) fn map<'a, T: Sync, R: Send>(items: &'a [T], map: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take = || {
        let at = next.fetch_add(1, Ordering::Relaxed);
        items.get(at).map(|item| (at, map(item)))
    };
    let shares = run_on(THREADS.min(items.len()), || std::iter::from_fn(&take).collect::<Vec<_>>());
    let mut done: Vec<_> = shares.into_iter().flatten().collect();
    done.sort_unstable_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, result)| result).collect()
}
