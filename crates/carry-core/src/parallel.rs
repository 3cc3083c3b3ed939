//! Shares long lists among the processor's cores.

use rayon::prelude::*;

/// Redacting or digesting fewer messages than this takes less time than starting threads for them.
pub(crate) const ITEMS_PER_THREAD: usize = 256;

/// Maps `items` in their order, on all cores if they are many.
pub(crate) fn map_in_parallel<T: Send, R: Send>(items: Vec<T>, map: impl Fn(T) -> R + Sync + Send) -> Vec<R> {
    if items.len() > ITEMS_PER_THREAD {
        items.into_par_iter().map(map).collect()
    } else {
        items.into_iter().map(map).collect()
    }
}
