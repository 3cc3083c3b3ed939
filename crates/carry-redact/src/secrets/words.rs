//! The words of a line of prose.

use std::ops::Range;

use super::value::Value;
use crate::text::{after_escape, byte, eat, ends_line, is_listed, skip, skip_back, skip_blanks};

/// How far back the words before a place are looked for.
const REACH: usize = 160;

/// A word, or all that stands between two quotes.
#[derive(Clone)]
pub(crate) struct Word<'a> {
    /// Without its quotes and its punctuation.
    pub(crate) text: &'a str,
    pub(crate) range: Range<usize>,
    pub(crate) quoted: bool,
    /// Whether a bracket opens before it.
    pub(crate) is_bracketed: bool,
    /// The signs that follow it, such as a comma.
    pub(crate) punctuation: &'a str,
    /// Whether nothing more stands on its line.
    pub(crate) is_last: bool,
}

impl Word<'_> {
    /// Whether it is in a list that is separated by spaces, in any case.
    pub(crate) fn is(&self, list: &str) -> bool {
        is_listed(self.text.trim_end_matches(['?', '!']), list)
    }

    pub(crate) fn ends_sentence(&self) -> bool {
        self.is_last || self.punctuation.contains(['.', ';']) || self.text.ends_with('?')
    }

    pub(crate) fn ends_clause(&self) -> bool {
        self.ends_sentence() || self.punctuation.contains([',', ')', '"', '\'', '`'])
    }
}

/// The words from `at` to the end of its line.
pub(crate) fn words_after(text: &str, mut at: usize) -> impl Iterator<Item = Word<'_>> {
    std::iter::from_fn(move || {
        let start = skip(text, skip_blanks(text, at), 3, |byte| b"(*".contains(&byte));
        if ends_line(text, start) || eat(text, start, &["\x1b", "\\u001b"]).is_some() {
            return None;
        }
        let value = Value::at(text, start);
        let (mut range, mut after) = (value.range, value.after);
        if range.is_empty() {
            // A sign, or words in a script that is written without spaces.
            let is_ascii = byte(text, start).is_ascii();
            after = if is_ascii { start + 1 } else { skip(text, start, 240, |byte| !byte.is_ascii()) };
            range = start..after;
        } else if !value.quoted && text[range.clone()].ends_with("**") {
            // Bold text ends here.
            range.end = range.start + text[range.clone()].trim_end_matches(['*', ':']).len();
            after = range.end;
        }
        at = skip(text, after, 6, |byte| b".,;:)*\"'`".contains(&byte));
        let is_last = ends_line(text, skip_blanks(text, at));
        Some(Word {
            text: &text[range.clone()],
            range,
            quoted: value.quoted,
            is_bracketed: text[..start].ends_with('('),
            punctuation: &text[after..at],
            is_last,
        })
    })
}

/// The words that stand before `at` in its sentence, nearest first.
pub(crate) fn words_before(text: &str, at: usize) -> impl Iterator<Item = Word<'_>> {
    let limit = at.saturating_sub(REACH);
    let mut end = at;
    std::iter::from_fn(move || {
        let last = skip_back(text, end, 8, |byte| byte == b' ');
        let start = skip_back(text, last, last.saturating_sub(limit), |byte| byte > b' ');
        let line = text[start..last].rfind("\\n").map_or(start, |line| after_escape(text, start + line + 1));
        let whole = &text[line..last];
        let word = whole.trim_end_matches(['.', ',', ';', ':', ')', '*', '"', '\'', '`', '\\']);
        let punctuation = &whole[word.len()..];
        let word_end = line + word.len();
        let opening = skip_back(text, word_end, word.len(), |byte| !b"\"`[;".contains(&byte));
        let opening = text[opening..word_end]
            .rfind(|sign: char| sign >= '\u{3000}')
            .map_or(opening, |sign| text.ceil_char_boundary(opening + sign + 1));
        let bare = text[after_escape(text, opening).min(word_end)..word_end].trim_start_matches(['(', '*', '\'']);
        let range = word_end - bare.len()..word_end;
        end = if line > start { 0 } else { start };
        let quoted = punctuation.contains(['"', '\'', '`']);
        (!whole.is_empty() && !punctuation.contains('.')).then_some(Word {
            text: bare,
            range,
            quoted,
            is_bracketed: false,
            punctuation,
            is_last: false,
        })
    })
}

/// Where the first line with words on it starts, if the line ends at `at`. The opening of a code block is passed over.
pub(crate) fn next_line(text: &str, at: usize) -> Option<usize> {
    let mut at = skip_blanks(text, at);
    let end = at;
    for _ in 0..6 {
        let Some(line) = eat(text, at, &["\r\n", "\n", "\\r\\n", "\\n"]) else { break };
        at = skip_blanks(text, line);
        if let Some(fence) = eat(text, at, &["```"]) {
            at = skip(text, fence, 12, |byte| byte == b'`' || byte.is_ascii_lowercase());
        }
    }
    (at > end && !ends_line(text, at)).then_some(at)
}
