//! An assistant's own copy of the handoff.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Site, resolve_inside};
use crate::error::{Error, Result};
use crate::files::{read_if_present, write_atomically};
use crate::plugin::TargetFiles;
use crate::text::Fence;

/// How every copy starts.
const OWN: &str = "<!-- carry:handoff";
/// Stands in for an imported copy, since an import of a missing file is an error at each start.
const NO_HANDOFF: &str = "<!-- carry:handoff none -->\nThis branch has no handoff yet.\n";

pub(super) fn write(site: &Site, files: &TargetFiles, handoff: &str) -> Result<()> {
    let copy = Copy::find(site, files)?;
    if copy.is_foreign() {
        return Err(Error::invalid(
            copy.path,
            "carry did not write this file, so it was left alone; move it to get a copy of the handoff here",
        ));
    }
    if (site.is_tracked)(&copy.name) {
        return Err(Error::invalid(
            copy.path,
            "git tracks this file, so it was left alone; `git rm --cached` it to get a copy of the handoff here",
        ));
    }
    if let Some(common_dir) = site.common_dir {
        exclude(&common_dir.join("info").join("exclude"), &copy.name)?;
    }
    if files.imported { copy.replace(&without_imports(handoff)) } else { copy.replace(handoff) }
}

pub(super) fn withdraw(site: &Site, files: &TargetFiles) -> Result<()> {
    let copy = Copy::find(site, files)?;
    if copy.content.is_none() || copy.is_foreign() || (site.is_tracked)(&copy.name) {
        Ok(())
    } else if files.imported {
        copy.replace(NO_HANDOFF)
    } else {
        fs::remove_file(&copy.path).map_err(Error::io(&copy.path))
    }
}

/// Whether the file at `path` is a copy that carry wrote.
pub(crate) fn is_own_copy(path: &Path) -> bool {
    fs::read_to_string(path).is_ok_and(|text| text.trim_start_matches('\u{feff}').trim_start().starts_with(OWN))
}

struct Copy {
    path: PathBuf,
    /// As git knows it: from the root, with links followed.
    name: String,
    content: Option<Vec<u8>>,
}

impl Copy {
    fn find(site: &Site, files: &TargetFiles) -> Result<Self> {
        let inside = resolve_inside(site.root, &site.root.join(&files.copy))?;
        let name = inside.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
        let path = site.root.join(inside);
        Ok(Self { content: read_if_present(&path)?, path, name })
    }

    fn is_foreign(&self) -> bool {
        let text = String::from_utf8_lossy(self.content.as_deref().unwrap_or_default());
        let text = text.trim_start_matches('\u{feff}').trim_start();
        !text.is_empty() && !text.starts_with(OWN)
    }

    fn replace(&self, text: &str) -> Result<()> {
        if self.content.as_deref() == Some(text.as_bytes()) {
            Ok(())
        } else {
            write_atomically(&self.path, text.as_bytes())
        }
    }
}

/// Adds a file to the repository's private list of ignored files.
fn exclude(list: &Path, name: &str) -> Result<()> {
    let mut pattern = String::from("/");
    for letter in name.chars() {
        pattern.extend("\\*?[ ".contains(letter).then_some('\\').into_iter().chain([letter]));
    }
    let mut content = read_if_present(list)?.unwrap_or_default();
    if String::from_utf8_lossy(&content).lines().any(|line| line == pattern) {
        return Ok(());
    }
    if content.last().is_some_and(|&last| last != b'\n') {
        content.push(b'\n');
    }
    content.extend(pattern.bytes().chain([b'\n']));
    write_atomically(list, &content)
}

/// An imported file is searched for imports in turn, so a quoted `@.env` would send that file to the model.
fn without_imports(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut fence = None;
    for line in text.split_inclusive('\n') {
        let in_block = Fence::step(&mut fence, line.trim_end());
        let spans_close = line.matches('`').count() % 2 == 0 && !line.contains("``");
        let (mut in_span, mut previous) = (false, ' ');
        for letter in line.chars() {
            in_span ^= letter == '`' && spans_close;
            if letter == '@' && previous.is_whitespace() && !in_block && !in_span {
                out.push('\\');
            }
            out.push(letter);
            previous = letter;
        }
    }
    out
}
