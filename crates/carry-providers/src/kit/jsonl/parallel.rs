//! Parses a large file on several cores, and still hands over its records in order.
//!
//! While the sink takes in the records of one chunk, the next chunk is read and parsed. No thread ever waits on a lock,
//! and no more than two chunks are in memory.

use carry_core::Result;
use rayon::prelude::*;

use super::lines::{Lines, Lost, offer, retry, split};

/// A smaller file has been read before threads would pay off.
const LARGE_BYTES: u64 = 16 << 20;
/// A larger chunk holds a huge line. Nothing is read ahead of it, so that only one such line is in memory at a time.
const HUGE_CHUNK_BYTES: usize = 4 << 20;
/// A parsed record takes about a kilobyte however short its line is, so only this many of a chunk are parsed ahead.
const PARSED_AHEAD: usize = 2_048;
/// Fewer lines than this are not worth handing to another thread.
const LINES_PER_TASK: usize = 16;

/// What takes in the records of one format. See [`Lines::feed`].
pub trait Sink: Send {
    /// One line of the file.
    type Record<'a>: Send;

    /// Parses a line. This may run on any core, so it should do all the costly work that needs no earlier record.
    fn parse(line: &str) -> serde_json::Result<Self::Record<'_>>;

    /// Takes in the next record.
    fn accept(&mut self, record: &Self::Record<'_>);
}

/// The lines of one chunk, on their way to the sink.
enum Batch<'a, S: Sink> {
    /// The lines, and the records of the first of them. `None` is a line that did not parse.
    Parsed {
        lines: Vec<&'a [u8]>,
        records: Vec<Option<S::Record<'a>>>,
    },
    Huge(Vec<u8>),
    End,
}

impl Lines {
    /// Gives every record to `sink`, in order. A large file is parsed on rayon's threads.
    ///
    /// A caller that is itself on one of rayon's threads is taken to be reading many sessions side by side, and its
    /// file is read on that thread alone. A thread that waited for help would start on other sessions in the meantime,
    /// and any number of them could then be in memory at once.
    pub fn feed<S: Sink>(self, sink: &mut S) -> Result<Lost> {
        if self.size() < LARGE_BYTES || rayon::current_thread_index().is_some() {
            return self.until(|line| take_in(sink, line));
        }
        rayon::scope(|_| self.feed_in_parallel(sink))
    }

    fn feed_in_parallel<S: Sink>(mut self, sink: &mut S) -> Result<Lost> {
        let mut lost = Lost::default();
        // Records borrow from their chunk, so two chunks take turns.
        let mut first_chunk = Vec::new();
        let mut second_chunk = Vec::new();
        let mut first = self.next_batch::<S>(&mut first_chunk)?;
        while !matches!(first, Batch::End) {
            let second = self.advance(first, sink, &mut lost, &mut second_chunk)?;
            first = self.advance(second, sink, &mut lost, &mut first_chunk)?;
        }
        lost += self.lost();
        Ok(lost)
    }

    /// Gives `batch` to the sink, and reads the next one into `chunk`.
    fn advance<'a, S: Sink>(
        &mut self,
        batch: Batch<'_, S>,
        sink: &mut S,
        lost: &mut Lost,
        chunk: &'a mut Vec<u8>,
    ) -> Result<Batch<'a, S>> {
        match batch {
            Batch::End => Ok(Batch::End),
            Batch::Huge(huge) => {
                offer(split(&huge), lost, |line| take_in(sink, line));
                drop(huge);
                self.next_batch(chunk)
            }
            Batch::Parsed { lines, records } => {
                rayon::join(move || deliver(&lines, &records, sink, lost), || self.next_batch(chunk)).1
            }
        }
    }

    fn next_batch<'a, S: Sink>(&mut self, chunk: &'a mut Vec<u8>) -> Result<Batch<'a, S>> {
        if !self.fill(chunk)? {
            return Ok(Batch::End);
        }
        if chunk.len() > HUGE_CHUNK_BYTES {
            return Ok(Batch::Huge(std::mem::take(chunk)));
        }
        let lines: Vec<&[u8]> = split(chunk).collect();
        let ahead = lines[..lines.len().min(PARSED_AHEAD)].par_iter().with_min_len(LINES_PER_TASK);
        let records = ahead.map(|line| S::parse(str::from_utf8(line).ok()?).ok()).collect();
        Ok(Batch::Parsed { lines, records })
    }
}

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
        let mut numbers = Numbers::default();
        let lost = Lines::open(file.path()).unwrap().feed(&mut numbers).unwrap();
        assert!(numbers.0.into_iter().eq(0..20_000));
        assert_eq!(lost, Lost { damaged: 20, oversized: 0 });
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
            self.0 += 1;
        }
    }
}
