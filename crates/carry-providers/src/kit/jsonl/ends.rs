//! Reads the ends of a file, to describe a session without reading all of it.

use std::path::Path;

use carry_core::Result;

use super::Lines;

/// The first prompt is looked for this far into a file. It may come after instructions or hook output, or hold images.
const HEAD_BYTES: u64 = 32 << 20;
const TAIL_BYTES: [u64; 3] = [24 << 10, 256 << 10, 8 << 20];

/// Gives `each` the first records of a file, until it returns true.
pub fn search_head(path: &Path, each: impl FnMut(&str) -> serde_json::Result<bool>) -> Result<()> {
    Lines::open(path)?.head(HEAD_BYTES).until(each).map(drop)
}

/// What `take` makes of the last record that holds `marker` and that it wants, within the last 8 MiB of a file of
/// `size` bytes. Other lines are not parsed.
pub fn search_last<T>(
    path: &Path,
    size: u64,
    marker: &str,
    take: impl Fn(&str) -> serde_json::Result<Option<T>>,
) -> Result<Option<T>> {
    let mut last = None;
    for bytes in TAIL_BYTES {
        Lines::tail(path, bytes)?.each_with(&[marker], |line| take(line).map(|taken| last = taken.or(last.take())))?;
        if last.is_some() || bytes >= size {
            break;
        }
    }
    Ok(last)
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
