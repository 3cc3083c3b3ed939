//! Streams the lines of a plain or zstd file through one reused buffer.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use carry_core::{Error, Result, Transcript};

use super::salvage::salvage;

/// A longer line is skipped and counted. The longest on record is 52 MiB.
const LINE_BYTES: usize = 128 << 20;
/// Reads start small, since some callers want only the first records, and grow to a size that stays in the CPU's cache.
const READ_BYTES: (usize, usize) = (16 << 10, 512 << 10);
/// A zstd file may unpack to this many bytes, or to this multiple of its size if that is more. Sessions pack 5 to 30
/// times.
const UNPACKED: (u64, u64) = (256 << 20, 200);
const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// The records that could not be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lost {
    /// How many could not be parsed.
    pub damaged: u64,
    /// How many were over the size limit.
    pub oversized: u64,
}

impl Lost {
    /// Counts them on the transcript.
    pub fn report(self, transcript: &mut Transcript) {
        transcript.skip_damaged(self.damaged);
        transcript.skip_oversized(self.oversized);
    }
}

impl std::ops::AddAssign for Lost {
    fn add_assign(&mut self, more: Self) {
        self.damaged += more.damaged;
        self.oversized += more.oversized;
    }
}

/// The lines of one file.
pub struct Lines {
    path: PathBuf,
    size: u64,
    input: io::Take<Box<dyn Read + Send>>,
    /// For a zstd file, how much more it may unpack to.
    allowance: Option<u64>,
    /// The start of a line whose end has not been read yet.
    partial: Vec<u8>,
    /// Whether the input stands within a line that is to be passed over.
    skipping: bool,
    ended: bool,
    read_bytes: usize,
    line_bytes: usize,
    lost: Lost,
}

impl Lines {
    /// All the lines of a file. A zstd file is known by its content and unpacked.
    pub fn open(path: &Path) -> Result<Self> {
        Self::tail(path, u64::MAX)
    }

    /// The whole lines within the last `bytes` of a file. A zstd file cannot be entered midway, so it gives all.
    pub fn tail(path: &Path, bytes: u64) -> Result<Self> {
        let open = || {
            let mut file = File::open(path)?;
            let size = file.metadata()?.len();
            let mut magic = [0; 4];
            let packed = file.read(&mut magic)? == magic.len() && magic == ZSTD_MAGIC;
            let start = if packed { 0 } else { size.saturating_sub(bytes) };
            // One byte early, so that a line that begins exactly at `start` is kept.
            file.seek(SeekFrom::Start(start.saturating_sub(1)))?;
            let input: Box<dyn Read + Send> = if packed { Box::new(zstd::Decoder::new(file)?) } else { Box::new(file) };
            Ok(Self {
                path: path.to_owned(),
                size,
                input: input.take(u64::MAX),
                allowance: packed.then(|| UNPACKED.0.max(size.saturating_mul(UNPACKED.1))),
                partial: Vec::new(),
                skipping: start > 0,
                ended: false,
                read_bytes: READ_BYTES.0,
                line_bytes: LINE_BYTES,
                lost: Lost::default(),
            })
        };
        open().map_err(Error::io(path))
    }

    /// Stops after `bytes`, counted after unpacking.
    pub fn head(mut self, bytes: u64) -> Self {
        self.input.set_limit(bytes);
        self
    }

    /// Gives each record to `each`, which fails if it cannot parse it.
    pub fn each(self, mut each: impl FnMut(&str) -> serde_json::Result<()>) -> Result<Lost> {
        self.until(|line| each(line).map(|()| false))
    }

    /// Like [`Self::each`], until `each` returns true.
    pub fn until(mut self, mut each: impl FnMut(&str) -> serde_json::Result<bool>) -> Result<Lost> {
        let mut chunk = Vec::new();
        while self.fill(&mut chunk)? && !offer(split(&chunk), &mut self.lost, &mut each) {}
        Ok(self.lost)
    }

    /// Like [`Self::each`], for the lines that hold any of `markers`. This is several times faster than parsing all.
    pub fn each_with(mut self, markers: &[&str], mut each: impl FnMut(&str) -> serde_json::Result<()>) -> Result<Lost> {
        let has_marker = marker_test(markers);
        let mut chunk = Vec::new();
        while self.fill(&mut chunk)? {
            if has_marker(&chunk) {
                let lines = split(&chunk).filter(|line| has_marker(line));
                offer(lines, &mut self.lost, |line| each(line).map(|()| false));
            }
        }
        Ok(self.lost)
    }

    /// Whether any line holds any of `markers`. No record is parsed.
    pub fn mentions(mut self, markers: &[&str]) -> Result<bool> {
        let has_marker = marker_test(markers);
        let mut chunk = Vec::new();
        while self.fill(&mut chunk)? {
            if has_marker(&chunk) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Gives the next few records to `each`, so that several files can be read in step. Returns false at the end.
    pub(super) fn some(&mut self, mut each: impl FnMut(&str) -> serde_json::Result<()>) -> Result<bool> {
        let mut chunk = Vec::new();
        Ok(self.fill(&mut chunk)? && !offer(split(&chunk), &mut self.lost, |line| each(line).map(|()| false)))
    }

    /// The file's size on disk.
    pub(super) fn size(&self) -> u64 {
        self.size
    }

    /// What has been lost so far.
    pub(super) fn lost(&self) -> Lost {
        self.lost
    }

    /// Replaces `chunk` with the next whole lines. False at the end of the file.
    pub(super) fn fill(&mut self, chunk: &mut Vec<u8>) -> Result<bool> {
        // The old bytes are overwritten where they lie, since a cleared buffer would have to be zeroed for each read.
        let mut filled = self.partial.len();
        chunk.resize(chunk.len().max(filled), 0);
        chunk[..filled].copy_from_slice(&self.partial);
        self.partial.clear();
        while !self.ended {
            let start = filled;
            chunk.resize(start + self.read_bytes, 0);
            filled += self.read_into(&mut chunk[start..])?;
            self.read_bytes = READ_BYTES.1.min(self.read_bytes + self.read_bytes / 2);
            if self.skipping {
                let end = memchr::memchr(b'\n', &chunk[..filled]);
                filled -= chunk.drain(..end.unwrap_or(filled)).len();
                self.skipping = end.is_none();
            }
            if let Some(end) = memchr::memrchr(b'\n', &chunk[start..filled]) {
                self.partial.extend(&chunk[start + end + 1..filled]);
                filled = start + end;
                chunk.truncate(filled);
                return Ok(true);
            }
            if filled > self.line_bytes {
                self.lost.oversized += 1;
                self.skipping = true;
                filled = 0;
            }
        }
        chunk.truncate(filled);
        Ok(filled > 0)
    }

    fn read_into(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let result = self.input.read(buffer);
        let count = *result.as_ref().unwrap_or(&0);
        match (result, &mut self.allowance) {
            (Err(cause), _) if cause.kind() == io::ErrorKind::Interrupted => {}
            (Ok(read), Some(allowance)) if read as u64 > *allowance => {
                self.ended = true;
                let reason = format!("it unpacks to over {} times its size, which no session does", UNPACKED.1);
                return Err(Error::invalid(&self.path, reason));
            }
            (Ok(read), allowance) => {
                *allowance = allowance.map(|left| left - read as u64);
                self.ended = read == 0;
            }
            // A zstd stream that breaks off is a torn file: what came before it is good.
            (Err(_), Some(_)) => {
                self.lost.damaged += 1;
                self.ended = true;
            }
            (Err(cause), None) => return Err(Error::io(&self.path)(cause)),
        }
        Ok(count)
    }
}

/// Whether any of a file's first records is one that `is_ours` knows.
pub fn opens_with(path: &Path, is_ours: impl Fn(&str) -> serde_json::Result<bool>) -> bool {
    let mut records = 0;
    let mut ours = false;
    let each = |line: &str| {
        records += 1;
        ours = is_ours(line)?;
        Ok(ours || records >= 200)
    };
    Lines::open(path).and_then(|lines| lines.head(LINE_BYTES as u64).until(each)).is_ok() && ours
}

fn marker_test(markers: &[&str]) -> impl Fn(&[u8]) -> bool {
    let finders: Vec<_> = markers.iter().map(memchr::memmem::Finder::new).collect();
    move |text| finders.iter().any(|finder| finder.find(text).is_some())
}

/// The lines of `chunk` that are not blank.
pub(super) fn split(chunk: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', chunk).chain([chunk.len()]);
    ends.map(move |end| chunk[std::mem::replace(&mut start, end + 1)..end].trim_ascii()).filter(|line| !line.is_empty())
}

/// Gives `each` the records in `lines`. True if it asks to stop.
pub(super) fn offer<'a>(
    mut lines: impl Iterator<Item = &'a [u8]>,
    lost: &mut Lost,
    mut each: impl FnMut(&str) -> serde_json::Result<bool>,
) -> bool {
    lines.any(|line| {
        let parsed = simdutf8::basic::from_utf8(line).ok().and_then(|line| each(line).ok());
        parsed.unwrap_or_else(|| retry(line, lost, &mut each))
    })
}

/// Offers `each` what can be salvaged from a line that it refused. True if it asks to stop.
#[cold]
pub(super) fn retry(line: &[u8], lost: &mut Lost, mut each: impl FnMut(&str) -> serde_json::Result<bool>) -> bool {
    salvage(&String::from_utf8_lossy(line)).any(|record| {
        let outcome = record.and_then(|record| each(record).ok());
        lost.damaged += u64::from(outcome.is_none());
        outcome.unwrap_or(false)
    })
}

#[cfg(test)]
mod tests {
    use super::super::{Json, parse};
    use super::*;

    /// The field `n` of each record, and the losses.
    fn read(content: &[u8], open: impl Fn(&Path) -> Result<Lines>) -> Result<(Vec<String>, Lost)> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, content).unwrap();
        let mut names = Vec::new();
        let lost =
            open(file.path())?.each(|line| parse::<Json>(line).map(|json| names.push(json.get("n").text().into())))?;
        Ok((names, lost))
    }

    #[test]
    fn damaged_lines_give_up_their_records() {
        let content = b"\xef\xbb\xbf{\"n\":\"a\"}\r\n\n{\"n\":\"b\xff\"}{\"n\":\"c\"}\n\0\0{\"n\":\"d\"}\n{\"n\":\"to";
        let (names, lost) = read(content, Lines::open).unwrap();
        assert_eq!(names, ["a", "b\u{fffd}", "c", "d"]);
        assert_eq!(lost, Lost { damaged: 1, oversized: 0 });
    }

    #[test]
    fn a_long_line_is_read_and_an_oversized_one_is_counted() {
        let line = |bytes| format!("{{\"n\":\"{}\"}}\n", "x".repeat(bytes));
        let content = [line(1), line(300_000), line(2_000_000), line(2)].concat();
        let open = |path: &Path| Ok(Lines { line_bytes: 500_000, ..Lines::open(path)? });
        let (names, lost) = read(content.as_bytes(), open).unwrap();
        assert_eq!(names.iter().map(String::len).collect::<Vec<_>>(), [1, 300_000, 2]);
        assert_eq!(lost, Lost { damaged: 0, oversized: 1 });
    }

    #[test]
    fn head_and_tail_give_whole_lines() {
        let content = b"{\"n\":\"a\"}\n{\"n\":\"b\"}\n{\"n\":\"c\"}\n";
        assert_eq!(read(content, |path| Lines::tail(path, 20)).unwrap().0, ["b", "c"]);
        assert_eq!(read(content, |path| Lines::tail(path, 19)).unwrap().0, ["c"]);
        assert_eq!(read(content, |path| Ok(Lines::open(path)?.head(15))).unwrap().0, ["a"]);
    }

    #[test]
    fn zstd_is_unpacked_as_far_as_it_goes_and_no_further_than_allowed() {
        let frame = zstd::encode_all(&b"{\"n\":\"a\"}\n"[..], 1).unwrap();
        let torn = [&frame[..], &frame[..8]].concat();
        assert_eq!(read(&torn, Lines::open).unwrap(), (vec!["a".into()], Lost { damaged: 1, oversized: 0 }));

        let open = |path: &Path| Ok(Lines { allowance: Some(95), ..Lines::open(path)? });
        assert!(read(&frame.repeat(10), open).unwrap_err().to_string().contains("unpacks to over"));
    }
}
