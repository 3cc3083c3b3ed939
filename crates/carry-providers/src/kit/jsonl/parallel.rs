//! Parses a large file on several cores, and still hands over its records in order.

use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;

use carry_core::Result;
use rayon::prelude::*;

use super::lines::{Lines, Lost, offer, retry, split};

/// A smaller file is read before threads would pay.
const LARGE_BYTES: u64 = 16 << 20;
/// Only parsing is shared out, so more threads would wait for their turn to read or to hand over.
const THREADS: usize = 3;
/// A parsed record takes about a kilobyte however short its line is, so no more than this many wait for their turn.
const PARSED_AHEAD: usize = 2_048;

/// What takes in the records of one format.
pub(crate) trait Sink: Send {
    type Record<'a>;

    /// Runs on any core, so it should do all the costly work that needs no earlier record.
    fn parse(line: &str) -> serde_json::Result<Self::Record<'_>>;

    fn accept(&mut self, record: &Self::Record<'_>);
}

struct Shared<'s, S> {
    /// The file, and the number of the next chunk in it.
    input: Mutex<(Lines, u64)>,
    /// The sink, the number of the chunk that it is to get next, and the lines that were lost.
    output: Mutex<(&'s mut S, u64, Lost)>,
    turn: Condvar,
}

impl Lines {
    /// Gives every record to `sink`.
    pub(crate) fn feed<S: Sink>(self, sink: &mut S) -> Result<Lost> {
        if self.size() < LARGE_BYTES {
            return self.until(|line| take_in(sink, line));
        }
        self.feed_in_parallel(sink)
    }

    fn feed_in_parallel<S: Sink>(self, sink: &mut S) -> Result<Lost> {
        let shared = Shared {
            input: Mutex::new((self, 0)),
            output: Mutex::new((sink, 0, Lost::default())),
            turn: Condvar::new(),
        };
        (0..THREADS).into_par_iter().with_max_len(1).try_for_each(|_| shared.work())?;
        let (_, _, mut lost) = shared.output.into_inner().unwrap_or_else(PoisonError::into_inner);
        lost += shared.input.into_inner().unwrap_or_else(PoisonError::into_inner).0.lost();
        Ok(lost)
    }
}

impl<S: Sink> Shared<'_, S> {
    fn work(&self) -> Result<()> {
        let mut chunk = Vec::new();
        loop {
            let Ok(mut input) = self.input.lock() else { return Ok(()) };
            if !input.0.fill(&mut chunk)? {
                return Ok(());
            }
            let turn = Turn { shared: self, number: input.1 };
            input.1 += 1;
            // A huge line keeps the file locked, so that only one is in memory at a time.
            let _held = (chunk.len() as u64 > LARGE_BYTES / 4).then_some(input);

            let parse = |line| str::from_utf8(line).ok().and_then(|line| S::parse(line).ok()).ok_or(line);
            let mut lines = split(&chunk);
            let records: Vec<_> = lines.by_ref().take(PARSED_AHEAD).map(parse).collect();
            let output =
                self.output.lock().and_then(|output| self.turn.wait_while(output, |output| output.1 < turn.number));
            let Ok(mut output) = output else { return Ok(()) };
            let (sink, _, lost) = &mut *output;
            for record in &records {
                match record {
                    Ok(record) => sink.accept(record),
                    Err(line) => _ = retry(line, lost, |line| take_in(*sink, line)),
                }
            }
            offer(lines, lost, |line| take_in(*sink, line));
            drop(output);
            drop(turn);
            drop(records);
            if chunk.len() as u64 > LARGE_BYTES / 4 {
                chunk = Vec::new();
            }
        }
    }
}

/// Parses a line for `sink`, and asks for more.
fn take_in<S: Sink>(sink: &mut S, line: &str) -> serde_json::Result<bool> {
    S::parse(line).map(|record| sink.accept(&record)).map(|()| false)
}

/// Passes the turn on when it is dropped, so that a panic in one thread does not leave the others waiting.
struct Turn<'t, 's, S> {
    shared: &'t Shared<'s, S>,
    number: u64,
}

impl<S> Drop for Turn<'_, '_, S> {
    fn drop(&mut self) {
        let next = &mut self.shared.output.lock().unwrap_or_else(PoisonError::into_inner).1;
        *next = if thread::panicking() { u64::MAX } else { (*next).max(self.number + 1) };
        self.shared.turn.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Json, parse};
    use super::*;

    impl Sink for Vec<u32> {
        type Record<'a> = Json<'a>;

        fn parse(line: &str) -> serde_json::Result<Json<'_>> {
            parse(line)
        }

        fn accept(&mut self, record: &Json) {
            self.extend(record.get("n").number::<u32>());
        }
    }

    #[test]
    fn records_come_in_order_with_the_salvaged_ones_among_them() {
        let line = |n| format!("{}{{\"n\":{n},\"pad\":\"{:200}\"}}\n", if n % 1000 == 0 { "{\"torn" } else { "" }, "");
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, (0..20_000).map(line).collect::<String>()).unwrap();
        let mut numbers = Vec::new();
        let lost = Lines::open(file.path()).unwrap().feed_in_parallel(&mut numbers).unwrap();
        assert!(numbers.into_iter().eq(0..20_000));
        assert_eq!(lost, Lost { damaged: 20, oversized: 0 });
    }
}
