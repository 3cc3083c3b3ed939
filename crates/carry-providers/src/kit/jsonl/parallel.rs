//! Parses a large file on several cores, and still hands over its records in order.
//!
//! Each thread reads a chunk, parses it, waits for the sink, gives it the records and passes it on to the thread with the
//! next chunk. So a chunk stays in one core's cache from the read until it is done with.

use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::{mem, panic, thread};

use carry_core::Result;

use super::lines::{Lines, Lost, offer, retry, split};

/// A smaller file has been read before threads would pay off.
const LARGE_BYTES: u64 = 16 << 20;
/// A larger chunk holds a huge line. Nothing is read ahead of it, so that only one such line is in memory at a time.
const HUGE_CHUNK_BYTES: usize = 4 << 20;
/// A parsed record takes about a kilobyte however short its line is, so only this many of a chunk are parsed ahead.
const PARSED_AHEAD: usize = 2_048;
/// A third of the work is the sink's, so more threads would only wait for it.
const MOST_THREADS: usize = 3;

/// What takes in the records of one format. See [`Lines::feed`].
pub trait Sink: Send {
    /// One line of the file.
    type Record<'a>: Send;

    /// Parses a line. This may run on any core, so it should do all the costly work that needs no earlier record.
    fn parse(line: &str) -> serde_json::Result<Self::Record<'_>>;

    /// Takes in the next record.
    fn accept(&mut self, record: &Self::Record<'_>);
}

/// What the threads share.
struct Relay<'s, S> {
    lines: Lines,
    /// Where the sink arrives, with what has been lost so far, once it has had every chunk that has been read.
    arrival: Receiver<(&'s mut S, Lost)>,
}

impl Lines {
    /// Gives every record to `sink`, in order. A large file is parsed on several threads.
    ///
    /// A caller that is on one of rayon's threads is taken to be reading many sessions side by side, and its file is
    /// read on that thread alone.
    pub fn feed<S: Sink>(self, sink: &mut S) -> Result<Lost> {
        if self.size() < LARGE_BYTES || rayon::current_thread_index().is_some() {
            return self.until(|line| take_in(sink, line));
        }
        self.feed_on(thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS), sink)
    }

    /// The threads are not rayon's, since one of those that waits for help may start on the next chunk meanwhile, and
    /// would then wait for itself.
    fn feed_on<S: Sink>(self, threads: usize, sink: &mut S) -> Result<Lost> {
        let (start, arrival) = sync_channel(1);
        _ = start.send((sink, Lost::default()));
        let relay = Mutex::new(Relay { lines: self, arrival });
        thread::scope(|scope| {
            let others = Vec::from_iter((1..threads).map(|_| scope.spawn(|| take_turns(&relay))));
            take_turns(&relay)?;
            others.into_iter().try_for_each(|other| other.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
        })?;
        let Relay { lines, arrival } = relay.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut lost = lines.lost();
        lost += arrival.recv().expect("the last thread has passed the sink on").1;
        Ok(lost)
    }
}

/// Takes chunks until the file ends, or until another thread has panicked and so never passes the sink on.
fn take_turns<S: Sink>(relay: &Mutex<Relay<S>>) -> Result<()> {
    let mut chunk = Vec::new();
    while let Ok(mut shared) = relay.lock() {
        if !shared.lines.fill(&mut chunk)? {
            break;
        }
        let (onward, next_arrival) = sync_channel(1);
        let arrival = mem::replace(&mut shared.arrival, next_arrival);
        let held = (chunk.len() > HUGE_CHUNK_BYTES).then_some(shared);
        let lines = Vec::from_iter(split(&chunk));
        let ahead = lines.iter().take(PARSED_AHEAD);
        let records = Vec::from_iter(ahead.map(|line| S::parse(simdutf8::basic::from_utf8(line).ok()?).ok()));
        let Ok((sink, mut lost)) = arrival.recv() else { break };
        deliver(&lines, &records, sink, &mut lost);
        _ = onward.send((sink, lost));
        drop(records);
        if held.is_some() {
            chunk = Vec::new();
        }
    }
    Ok(())
}

/// Gives `sink` the records of the first lines, where `None` is one that did not parse, and then the other lines.
fn deliver<S: Sink>(lines: &[&[u8]], records: &[Option<S::Record<'_>>], sink: &mut S, lost: &mut Lost) {
    for (line, record) in lines.iter().zip(records) {
        match record {
            Some(record) => sink.accept(record),
            None => _ = retry(line, lost, |line| take_in(sink, line)),
        }
    }
    offer(lines[records.len()..].iter().copied(), lost, |line| take_in(sink, line));
}

/// Parses a line for `sink`. The `false` asks for more lines.
fn take_in<S: Sink>(sink: &mut S, line: &str) -> serde_json::Result<bool> {
    S::parse(line).map(|record| sink.accept(&record)).map(|()| false)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use rayon::prelude::*;
    use tempfile::NamedTempFile;

    use super::super::{Json, parse};
    use super::*;

    #[derive(Default)]
    struct Numbers(Vec<usize>);

    impl Sink for Numbers {
        type Record<'a> = Json<'a>;

        fn parse(line: &str) -> serde_json::Result<Json<'_>> {
            parse(line)
        }

        /// It uses rayon itself, which must not make the reading wait for ever.
        fn accept(&mut self, record: &Json) {
            self.0.extend(rayon::join(|| record.get("n").number::<usize>(), || ()).0);
        }
    }

    /// A file of `count` numbered records. Every thousandth follows a torn one.
    fn file(count: usize, padding: impl Fn(usize) -> usize) -> NamedTempFile {
        let line = |n: usize| {
            let torn = if n.is_multiple_of(1000) { "{\"torn" } else { "" };
            format!("{torn}{{\"n\":{n},\"pad\":\"{}\"}}\n", "x".repeat(padding(n)))
        };
        let file = NamedTempFile::new().unwrap();
        std::fs::write(&file, (0..count).map(line).collect::<String>()).unwrap();
        file
    }

    #[test]
    fn records_come_in_order_with_the_salvaged_and_the_huge_ones_among_them() {
        let file = file(20_000, |n| if matches!(n, 7_001 | 7_002 | 19_999) { 6 << 20 } else { n % 200 });
        for threads in 1..=MOST_THREADS {
            let mut numbers = Numbers::default();
            let lost = Lines::open(file.path()).unwrap().feed_on(threads, &mut numbers).unwrap();
            assert!(numbers.0.into_iter().eq(0..20_000));
            assert_eq!(lost, Lost { damaged: 20, oversized: 0 });
        }
    }

    #[test]
    fn a_panic_in_the_sink_reaches_the_caller_and_leaves_no_thread_waiting() {
        let file = file(5_000, |_| 200);
        let feed = || Lines::open(file.path()).unwrap().feed_on(MOST_THREADS, &mut Count(usize::MAX - 2_500));
        assert!(panic::catch_unwind(feed).is_err());
    }

    #[test]
    fn within_rayon_each_thread_reads_one_file_at_a_time() {
        let file = file(300, |_| 64 << 10);
        for threads in [1, 3] {
            let reading = AtomicUsize::new(0);
            let most = AtomicUsize::new(0);
            let count = |_| {
                most.fetch_max(reading.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
                let mut count = Count(0);
                Lines::open(file.path()).unwrap().feed(&mut count).unwrap();
                reading.fetch_sub(1, Ordering::SeqCst);
                count.0
            };
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            assert_eq!(pool.install(|| (0..8).into_par_iter().map(count).collect::<Vec<_>>()), [300; 8]);
            assert!(most.into_inner() <= threads);
        }
    }

    struct Count(usize);

    impl Sink for Count {
        type Record<'a> = Json<'a>;

        fn parse(line: &str) -> serde_json::Result<Json<'_>> {
            parse(line)
        }

        fn accept(&mut self, _: &Json) {
            self.0 = self.0.strict_add(1);
        }
    }
}
