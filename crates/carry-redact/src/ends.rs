//! Shortens a text before it is redacted, without hiding a secret from the rules.

use crate::edit::{self, Edit};
use crate::secrets;
use crate::text::{skip, skip_back};

/// Bytes kept beyond each cut and never shown, by which a secret that lies across the cut is still known.
const MARGIN: usize = 256;
/// A text is not cut to save less than this.
const SLACK: usize = 32;

/// The start and end of a long text, cut so that they can still be redacted safely later.
///
/// ```
/// use carry_redact::{Ends, Redactor};
///
/// let log = format!("building\n{}failed with password=hunter2", "still going\n".repeat(1000));
/// let ends = Ends::of(&log, 9, 28);
/// assert_eq!(Redactor::new().redact_ends(&ends).as_str(), "building\n[…]\nfailed with password=[REDACTED:password]");
/// ```
#[derive(Clone)]
pub struct Ends {
    /// The whole text, or the head and its margin followed by the tail's margin and the tail.
    text: String,
    cut: Option<Cut>,
}

#[derive(Clone, Copy)]
struct Cut {
    /// Where the two margins meet.
    seam: usize,
    head: usize,
    tail: usize,
}

impl Ends {
    /// Keeps about `head` bytes from the start of `text` and `tail` from its end. Costs no more than copying them.
    ///
    /// Cuts fall between words, so a very long word at a cut is left out.
    pub fn of(text: &str, head: usize, tail: usize) -> Self {
        if text.len() <= head.saturating_add(tail).saturating_add(SLACK) {
            return Self { text: text.to_owned(), cut: None };
        }
        let start = &text[..text.floor_char_boundary(head + MARGIN)];
        let end = &text[text.ceil_char_boundary(text.len().saturating_sub(tail + MARGIN))..];
        Self { text: [start, end].concat(), cut: Some(Cut { seam: start.len(), head, tail }) }
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    /// What is to be shown, with the secrets that `find` sees in it and its margins masked.
    pub(crate) fn join(&self, find: impl Fn(&str) -> Vec<Edit>) -> String {
        let Some(cut) = self.cut else { return self.text.clone() };
        let (start, end) = self.text.split_at(cut.seam);
        let head = edit::apply(start, 0..head_end(start, cut.head), &find(start));
        let tail = edit::apply(end, tail_start(end, cut.tail)..end.len(), &find(end));
        let parts = [head.trim_end(), "[…]", tail.trim_start_matches(['\r', '\n'])];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
    }
}

/// A secret longer than the margin is one unbroken word, and part of a word may match no rule.
fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_graphic() && byte != b'"'
}

/// The end of a line if one is near, or else of a word.
fn head_end(text: &str, wanted: usize) -> usize {
    let at = text.floor_char_boundary(wanted);
    text[..at].rfind('\n').filter(|&line| line >= at - at / 4).unwrap_or_else(|| skip_back(text, at, at, is_in_word))
}

fn tail_start(text: &str, wanted: usize) -> usize {
    let at = text.ceil_char_boundary(text.len().saturating_sub(wanted).max(secrets::end_of_cut_key(text)));
    let line = text.as_bytes()[at.saturating_sub(1)..].iter().take(wanted / 4 + 1).position(|&byte| byte == b'\n');
    match line {
        Some(line) => at.max(1) + line,
        None => skip(text, skip(text, at, text.len(), is_in_word), 1, |byte| byte == b' '),
    }
}
