//! Reads the ends of a file, to describe a session without reading all of it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use carry_core::{Error, Result};

use super::Lines;

/// The first prompt is looked for this far into a file. It may come after instructions or hook output, or hold images.
const HEAD_BYTES: u64 = 32 << 20;
const LONGEST_TAIL: u64 = 8 << 20;
const TAIL_BYTES: [u64; 3] = [24 << 10, 256 << 10, LONGEST_TAIL];
/// A search backwards reads this much at a time.
const BLOCK_BYTES: u64 = 32 << 10;

/// Gives `each` the first records of a file, until it returns true.
pub fn search_head(path: &Path, each: impl FnMut(&str) -> serde_json::Result<bool>) -> Result<()> {
    Lines::open(path)?.head(HEAD_BYTES).until(each).map(drop)
}

/// What `take` makes of the last record that holds `marker`, within the last 8 MiB of a file that is not compressed.
///
/// The file is searched backwards as bytes, and only that one line is parsed.
pub fn search_last<T>(path: &Path, marker: &str, take: impl Fn(&str) -> serde_json::Result<T>) -> Result<Option<T>> {
    let Some(bytes) = tail_from_marked_line(path, marker).map_err(Error::io(path))? else { return Ok(None) };
    let mut taken = None;
    Lines::tail(path, bytes)?.until(|line| {
        if line.contains(marker) {
            taken = Some(take(line)?);
        }
        Ok(taken.is_some())
    })?;
    Ok(taken)
}

/// How many bytes before the end of the file the last line with `marker` begins.
fn tail_from_marked_line(path: &Path, marker: &str) -> io::Result<Option<u64>> {
    let mut file = File::open(path)?;
    let size = file.metadata()?.len();
    let limit = size.saturating_sub(LONGEST_TAIL);
    let Some(at) = find_backwards(&mut file, limit..size, marker)? else { return Ok(None) };
    let line_start = find_backwards(&mut file, limit..at, "\n")?.map_or(limit, |line_break| line_break + 1);
    Ok(Some(size - line_start))
}

/// The offset of the last `text` within a `range` of the file.
fn find_backwards(file: &mut File, range: Range<u64>, text: &str) -> io::Result<Option<u64>> {
    let finder = memchr::memmem::Finder::new(text);
    let mut buffer = vec![0; BLOCK_BYTES as usize + text.len()];
    let mut end = range.end;
    while end > range.start {
        let start = end.saturating_sub(BLOCK_BYTES).max(range.start);
        // Each block reaches into the one after it, so that a text on their border is found.
        let block = &mut buffer[..(range.end.min(end + text.len() as u64) - start) as usize];
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(block)?;
        if let Some(at) = finder.find_iter(block).last() {
            return Ok(Some(start + at as u64));
        }
        end = start;
    }
    Ok(None)
}

/// Gives `each` the records of ever longer tails of a file of `size` bytes, until one has a record that it wanted.
pub fn search_tail(path: &Path, size: u64, mut each: impl FnMut(&str) -> serde_json::Result<bool>) -> Result<()> {
    for bytes in TAIL_BYTES {
        let mut found = false;
        Lines::tail(path, bytes)?.each(|line| each(line).map(|wanted| found |= wanted))?;
        if found || bytes >= size {
            break;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::super::{Json, parse};
    use super::*;

    #[test]
    fn the_last_marked_record_is_found_on_either_side_of_a_blocks_border() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let marked = |n: u8| format!("{{\"mark\":{n},\"pad\":\"{}\"}}\n", "x".repeat(20));
        let last =
            |marker| search_last(file.path(), marker, |line| Ok(parse::<Json>(line)?.get("mark").number::<u8>()));
        for after in (BLOCK_BYTES - 60..BLOCK_BYTES - 20).chain([0, 3 * BLOCK_BYTES]) {
            std::fs::write(&file, marked(1) + &marked(2) + &"\n".repeat(after as usize)).unwrap();
            assert_eq!(last("\"mark\"").unwrap(), Some(Some(2)), "{after}");
        }
        assert_eq!(last("absent").unwrap(), None);
    }
}
