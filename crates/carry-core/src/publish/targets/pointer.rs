//! The block in an instruction file that points to the copies. The file is the user's, so it is edited as bytes.

use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;
use std::path::Path;

use memchr::memmem;

use crate::error::{Error, Result};
use crate::files::{read_if_present, write_atomically};
use crate::plugin::TargetFiles;
use crate::text::{Fence, code};

const START: &str = "<!-- carry:start -->";
const END: &str = "<!-- carry:end -->";

pub(super) fn write(path: &Path, readers: &[&TargetFiles]) -> Result<()> {
    let old = read_if_present(path)?;
    let front_matter = readers.iter().map(|files| files.front_matter.as_bytes()).max().unwrap_or_default();
    let new = with_block(old.as_deref().unwrap_or(front_matter), &block(readers))
        .map_err(|reason| Error::invalid(path, format!("{reason}, so it was left alone")))?;
    match old {
        Some(old) if old == new => Ok(()),
        Some(_) => write_atomically(path, &new),
        None => create_shared(path).and_then(|()| write_atomically(path, &new)),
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

/// It holds nothing of any handoff, so it can be committed and does not change.
fn block(readers: &[&TargetFiles]) -> String {
    let copies: BTreeSet<_> = readers.iter().map(|files| code(&files.copy)).collect();
    let imports: BTreeSet<_> =
        readers.iter().filter(|files| files.imported).map(|files| format!("\n@{}\n", files.copy)).collect();
    let copies = Vec::from_iter(copies).join(" or ");
    let advice = if readers.iter().all(|files| files.imported) {
        "The handoff from the last session on this branch follows, if there is one.".to_owned()
    } else {
        format!("Before you start, read {copies} if it exists: it is the handoff from the last session on this branch.")
    };
    format!(
        "{START}\n{advice}\nKeep to its rules, and take up its next step only when asked to go on.\n{}{END}",
        String::from_iter(imports)
    )
}

fn with_block(old: &[u8], block: &str) -> Result<Vec<u8>, String> {
    if old.contains(&0) {
        return Err("it is not UTF-8 text (it may be UTF-16)".to_owned());
    }
    let crlf = memmem::find_iter(old, b"\r\n").count();
    let newline = if crlf * 2 > memchr::memchr_iter(b'\n', old).count() { "\r\n" } else { "\n" };
    let block = block.replace('\n', newline);
    if let Some(place) = find_block(old)? {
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
fn find_block(content: &[u8]) -> Result<Option<Range<usize>>, String> {
    // After a code block that is never closed, the block that carry appended must still be found.
    let fences_close = Fence::open_after(&String::from_utf8_lossy(content)).is_none();
    let (mut starts, mut ends, mut fence, mut offset) = (Vec::new(), Vec::new(), None, 0);
    for line in content.split_inclusive(|&byte| byte == b'\n') {
        if !(fences_close && Fence::step(&mut fence, String::from_utf8_lossy(line).trim_end())) {
            let is_outside_span = |at: &usize| memchr::memchr_iter(b'`', &line[..*at]).count().is_multiple_of(2);
            starts.extend(memmem::find_iter(line, START).filter(is_outside_span).map(|at| offset + at));
            ends.extend(memmem::find_iter(line, END).filter(is_outside_span).map(|at| offset + at + END.len()));
        }
        offset += line.len();
    }
    match (&starts[..], &ends[..]) {
        ([], []) => Ok(None),
        (&[start], &[end]) if start < end => Ok(Some(start..end)),
        ([_], [_]) => Err(format!("its markers are unbalanced: `{END}` comes before `{START}`")),
        _ => Err(format!(
            "its markers are unbalanced: it has {} `{START}` and {} `{END}`, not one of each",
            starts.len(),
            ends.len()
        )),
    }
}
