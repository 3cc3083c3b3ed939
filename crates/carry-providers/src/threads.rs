//! Shares a list of files to read among the processor's cores.

use std::sync::atomic::{AtomicUsize, Ordering};

use carry_core::internal::run_on;

/// More threads than this only wait for the disk, and each holds a buffer.
const THREADS: usize = 8;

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
