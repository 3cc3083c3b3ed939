//! Rules a session out by the bytes of its files, without parsing them.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use memchr::memmem::Finder;
use regex::bytes::Regex;

/// Small enough to stay in the processor's cache between the read and the search.
const CHUNK_BYTES: usize = 128 << 10;
/// More than any needle takes, however it is escaped.
const OVERLAP_BYTES: usize = 1 << 10;

/// Files that between them hold all of a session's text. With none, it must be read to tell what it says.
pub(crate) struct TextFiles {
    pub(super) paths: Vec<PathBuf>,
    /// See [`crate::Source::signs_of_more_files`].
    pub(super) signs_of_more: &'static [&'static str],
}

impl TextFiles {
    /// Whether a session that may match is sure to have the needle in these very files.
    pub(super) fn tell_all(&self) -> bool {
        !self.paths.is_empty() && self.signs_of_more.is_empty()
    }

    /// False only if the session's text, with its ASCII letters in lower case, cannot match `needle`.
    pub(super) fn may_match(&self, needle: &Regex, buffer: &mut Vec<u8>) -> bool {
        let signs = Vec::from_iter(self.signs_of_more.iter().map(Finder::new));
        let mut has = |path| {
            any_chunk(path, buffer, |chunk| {
                let has_more = signs.iter().any(|sign| sign.find(chunk).is_some());
                // This and a search in one case are twice as quick as a search in any case.
                chunk.make_ascii_lowercase();
                has_more || needle.is_match(chunk)
            })
        };
        self.paths.is_empty() || self.paths.iter().any(|path| has(path).unwrap_or(true))
    }
}

/// Whether any of a file's chunks, which overlap, passes `test`.
fn any_chunk(path: &Path, buffer: &mut Vec<u8>, test: impl Fn(&mut [u8]) -> bool) -> io::Result<bool> {
    let mut file = File::open(path)?;
    buffer.resize(OVERLAP_BYTES + CHUNK_BYTES, 0);
    let (mut overlap, mut kept) = ([0; OVERLAP_BYTES], 0);
    loop {
        let end = kept + file.read(&mut buffer[kept..kept + CHUNK_BYTES])?;
        if end == kept {
            return Ok(false);
        }
        kept = end.min(OVERLAP_BYTES);
        overlap[..kept].copy_from_slice(&buffer[end - kept..end]);
        if test(&mut buffer[..end]) {
            return Ok(true);
        }
        buffer[..kept].copy_from_slice(&overlap[..kept]);
    }
}

#[cfg(test)]
mod tests {
    use super::super::Terms;
    use super::*;

    fn may_be_in_file(query: &str, content: &str) -> bool {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, content).unwrap();
        let files = TextFiles { paths: vec![file.path().to_owned()], signs_of_more: &["\"childId\""] };
        Terms::new(query).unwrap().may_be_in_files(&files, &mut Vec::new())
    }

    #[test]
    fn no_spelling_in_a_file_hides_a_word() {
        for (query, stored) in [
            ("REFUND", "a Refund"),
            ("CAFÉ", "café"),
            ("café", r"CAF\u00C9"),
            ("CAFÉ 返金😀", r"caf\u00e9 \u8FD4\\u91d1\ud83d\ude00"),
            ("./src/cart.py", r"\/home\/dev\/shop\/src\/cart.py"),
            (r#"Vec<"T"> C:\tmp"#, r#"Vec\u003c\"T\"\u003e C:\\tmp"#),
            ("=>", "anything"),
        ] {
            assert!(may_be_in_file(query, stored), "{query}");
        }
        assert!(!may_be_in_file("refund shipping", "a refund"));
    }

    #[test]
    fn a_word_or_a_sign_of_more_files_is_found_across_two_reads() {
        for (text, shift) in ["reFund", "\"childId\""].iter().flat_map(|text| (0..10).map(move |shift| (text, shift))) {
            assert!(may_be_in_file("refund", &format!("{}{text}", " ".repeat(CHUNK_BYTES - shift))));
        }
    }
}
