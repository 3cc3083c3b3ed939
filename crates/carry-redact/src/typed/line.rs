//! The lines of a message.

use std::cell::OnceCell;

use crate::secrets::looks::may_be_more_than_plain;
use crate::secrets::words::{Word, words_after};

/// A line of a message.
pub(super) struct Line<'a> {
    message: &'a str,
    pub(super) start: usize,
    /// Without the space around it.
    pub(super) text: &'a str,
    /// Whether it is in a code block, as pasted text is.
    pub(super) is_pasted: bool,
    words: OnceCell<Vec<Word<'a>>>,
}

impl<'a> Line<'a> {
    /// Most lines are passed over before they are split.
    pub(super) fn words(&self) -> &[Word<'a>] {
        self.words.get_or_init(|| words_after(self.message, self.start).collect())
    }

    pub(super) fn has_more_than_plain_word(&self) -> bool {
        self.text
            .split_ascii_whitespace()
            .any(|word| word.len() >= 6 && may_be_more_than_plain(word) && word.contains(char::is_alphabetic))
    }

    /// Its word, if it has only one.
    pub(super) fn only_word(&self) -> Option<&Word<'a>> {
        self.words().first().filter(|_| self.words().len() == 1)
    }
}

/// The lines that have words, without those that open and close a code block.
pub(super) fn lines(text: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let (mut at, mut is_pasted) = (0, false);
    for whole in text.split_inclusive('\n') {
        let line = whole.trim();
        if line.starts_with("```") && !line.trim_start_matches('`').contains('`') {
            is_pasted = !is_pasted;
        } else if !line.is_empty() {
            let start = at + whole.len() - whole.trim_start().len();
            lines.push(Line { message: text, start, text: line, is_pasted, words: OnceCell::new() });
        }
        at += whole.len();
    }
    lines
}
