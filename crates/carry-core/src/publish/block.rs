//! A marked block in an instruction file. The file is the user's, so it is edited as bytes.

use std::fs;
use std::ops::Range;
use std::path::Path;

use memchr::memmem;

use crate::error::{Error, Result};
use crate::files::{read_if_present, write_atomically};
use crate::text::Fence;

/// The comments between which a block stands.
pub(super) struct Markers {
    pub(super) start: &'static str,
    pub(super) end: &'static str,
}

impl Markers {
    /// What a file has between them. `None` if it has no such block.
    pub(super) fn read(&self, path: &Path) -> Result<Option<String>> {
        let content = read_if_present(path)?.unwrap_or_default();
        let place = self.find(&content).ok().flatten();
        Ok(place.map(|place| String::from_utf8_lossy(&content[place]).into_owned()))
    }

    /// Puts `block`, which has the markers, in the place of the one in the file or else at its end. A new file starts with
    /// `front_matter`.
    pub(super) fn write(&self, path: &Path, front_matter: &[u8], block: &str) -> Result<()> {
        let old = read_if_present(path)?;
        let new = (self.with_block(old.as_deref().unwrap_or(front_matter), block))
            .map_err(|reason| Error::invalid(path, format!("{reason}, so it was left alone")))?;
        match old {
            Some(old) if old == new => Ok(()),
            Some(_) => write_atomically(path, &new),
            None => create_shared(path).and_then(|()| write_atomically(path, &new)),
        }
    }

    fn with_block(&self, old: &[u8], block: &str) -> Result<Vec<u8>, String> {
        if old.contains(&0) {
            return Err("it is not UTF-8 text (it may be UTF-16)".to_owned());
        }
        let crlf = memmem::find_iter(old, b"\r\n").count();
        let newline = if crlf * 2 > memchr::memchr_iter(b'\n', old).count() { "\r\n" } else { "\n" };
        let block = block.replace('\n', newline);
        if let Some(place) = self.find(old)? {
            return Ok([&old[..place.start], block.as_bytes(), &old[place.end..]].concat());
        }
        let gap = match old.strip_prefix("\u{feff}".as_bytes()).unwrap_or(old) {
            [] | [.., b'\n', b'\n'] | [.., b'\n', b'\r', b'\n'] => 0,
            [.., b'\n'] => 1,
            _ => 2,
        };
        Ok([old, newline.repeat(gap).as_bytes(), block.as_bytes(), newline.as_bytes()].concat())
    }

    /// From the start marker through the end marker. Markers that the file only shows as code do not count.
    fn find(&self, content: &[u8]) -> Result<Option<Range<usize>>, String> {
        let Self { start: opening, end: closing } = self;
        // After a code block that is never closed, the block that carry appended must still be found.
        let fences_close = Fence::open_after(&String::from_utf8_lossy(content)).is_none();
        let (mut starts, mut ends, mut fence, mut offset) = (Vec::new(), Vec::new(), None, 0);
        for line in content.split_inclusive(|&byte| byte == b'\n') {
            if !(fences_close && Fence::step(&mut fence, String::from_utf8_lossy(line).trim_end())) {
                let is_outside_span = |at: &usize| memchr::memchr_iter(b'`', &line[..*at]).count().is_multiple_of(2);
                starts.extend(memmem::find_iter(line, opening).filter(is_outside_span).map(|at| offset + at));
                ends.extend(
                    memmem::find_iter(line, closing).filter(is_outside_span).map(|at| offset + at + closing.len()),
                );
            }
            offset += line.len();
        }
        match (&starts[..], &ends[..]) {
            ([], []) => Ok(None),
            (&[start], &[end]) if start < end => Ok(Some(start..end)),
            ([_], [_]) => Err(format!("its markers are unbalanced: `{closing}` comes before `{opening}`")),
            _ => Err(format!(
                "its markers are unbalanced: it has {} `{opening}` and {} `{closing}`, not one of each",
                starts.len(),
                ends.len()
            )),
        }
    }
}

/// Creates an empty file with the mode of any other in the project, where carry's own files are private.
fn create_shared(path: &Path) -> Result<()> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::File::create_new(path))
        .map(drop)
        .map_err(Error::io(path))
}
