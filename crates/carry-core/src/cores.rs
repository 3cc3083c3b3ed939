//! Shares work among the processor's cores.

use std::sync::{Mutex, PoisonError};
use std::{panic, thread};

/// A thread takes this many items at a time, and none is started for a list of one or two such shares.
const SHARE: usize = 128;
const THREADS: usize = 4;

/// Calls `work` on each item, in no set order.
pub(crate) fn for_each<T: Send>(items: &mut [T], work: impl Fn(&mut T) + Sync) {
    if items.len() <= 2 * SHARE {
        return items.iter_mut().for_each(work);
    }
    let shares = Mutex::new(items.chunks_mut(SHARE));
    let next = || shares.lock().unwrap_or_else(PoisonError::into_inner).next();
    run_on(THREADS, || std::iter::from_fn(&next).flatten().for_each(&work));
}

/// Does two jobs on as many `items`, side by side if those are many.
pub(crate) fn both<A: Send, B>(items: usize, first: impl Fn() -> A + Sync, second: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let helper = (items > 2 * SHARE).then(|| thread::Builder::new().spawn_scoped(scope, &first).ok()).flatten();
        let second = second();
        (helper.and_then(|helper| helper.join().ok()).unwrap_or_else(&first), second)
    })
}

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
