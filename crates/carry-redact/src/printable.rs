//! Keeps untrusted text from acting on a terminal.

use std::borrow::Cow;
use std::ops::Range;

use crate::text::skip;

const LINE_BREAKS: [char; 4] = ['\r', '\u{85}', '\u{2028}', '\u{2029}'];

/// Removes escape sequences, control characters and the marks that reorder text. Tabs and line feeds stay, and every
/// other kind of line break becomes a line feed.
pub fn printable(text: &str) -> Cow<'_, str> {
    // Without an early exit this loop is vectorized.
    if text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~' | b'\n' | b'\t')) {
        return Cow::Borrowed(text);
    }
    let shown = Shown::of(text).map_or(Cow::Borrowed(text), |shown| Cow::Owned(shown.text));
    if shown.contains(LINE_BREAKS) { shown.replace("\r\n", "\n").replace(LINE_BREAKS, "\n").into() } else { shown }
}

/// A text without what [`printable`] removes.
pub(crate) struct Shown {
    pub(crate) text: String,
    /// Where each stretch that is left starts, here and in the source.
    stretches: Vec<(usize, usize)>,
}

impl Shown {
    /// `None` if nothing is removed.
    pub(crate) fn of(source: &str) -> Option<Self> {
        if !has_unseen(source) {
            return None;
        }
        let mut shown = Self { text: String::with_capacity(source.len()), stretches: vec![(0, 0)] };
        let mut at = 0;
        while let Some((length, first)) = source[at..].char_indices().find(|(_, c)| is_unseen(*c)) {
            shown.text.push_str(&source[at..at + length]);
            at = end_of_sequence(source, at + length).unwrap_or(at + length + first.len_utf8());
            shown.stretches.pop_if(|(start, _)| *start == shown.text.len());
            shown.stretches.push((shown.text.len(), at));
        }
        shown.text.push_str(&source[at..]);
        Some(shown)
    }

    /// Where a part of this text, which is not empty, stands in the source.
    pub(crate) fn source(&self, part: &Range<usize>) -> Range<usize> {
        let source = |at| {
            let (shown, source) = self.stretches[self.stretches.partition_point(|&(start, _)| start <= at) - 1];
            source + (at - shown)
        };
        source(part.start)..source(part.end - 1) + 1
    }
}

fn is_unseen(c: char) -> bool {
    (c.is_control() && !matches!(c, '\n' | '\t' | '\r' | '\u{85}'))
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// All that is redacted passes through here, so it looks at bytes: the unseen characters beyond ASCII start with one of three.
fn has_unseen(text: &str) -> bool {
    let is_control = |byte: u8| ((byte < b' ') & (byte != b'\t') & (byte != b'\n') & (byte != b'\r')) | (byte == 0x7f);
    // With no branch the loop is vectorized. The top bit tells of a byte beyond ASCII, and the lowest of a control one.
    let found = text.bytes().fold(0, |found, byte| found | (byte & 0x80) | u8::from(is_control(byte)));
    let mut starts = memchr::memchr3_iter(0xc2, 0xe2, 0xef, text.as_bytes());
    found & 1 != 0 || (found != 0 && starts.any(|at| text[at..].starts_with(is_unseen)))
}

/// The end of the colour or cursor code, title or link that starts at `start`, if one does.
fn end_of_sequence(text: &str, start: usize) -> Option<usize> {
    let body = start + 2;
    match text.get(start..body)? {
        "\x1b[" => {
            let last = skip(text, body, text.len(), |byte| (b' '..=b'?').contains(&byte));
            Some(skip(text, last, 1, |byte| (b'@'..=b'~').contains(&byte)))
        }
        "\x1b]" => {
            let end = text[body..].find(char::is_control).map_or(text.len(), |length| body + length);
            Some(if text[end..].starts_with("\x1b\\") { end + 2 } else { end })
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_go_and_their_text_stays() {
        assert_eq!(printable("\x1b[1;31mred\x1b[0m \x1b]0;title\x07a\x1b]8;;x\x1b\\b\u{9b}\0"), "red ab");
        assert_eq!(printable("one\r\ntwo\rthree\u{2028}返金\t\u{202e}"), "one\ntwo\nthree\n返金\t");
    }

    #[test]
    fn the_search_by_bytes_misses_no_character() {
        assert!(('\0'..=char::MAX).all(|c| has_unseen(c.encode_utf8(&mut [0; 4])) == is_unseen(c)));
    }

    #[test]
    fn what_is_removed_does_not_hide_a_secret() {
        let line = format!("DB_PASSWORD={}", "hunter2".repeat(2));
        for between in ["\0", "\u{feff}", "\x1b]8;;\x07", "\x1b[1m\x7f"] {
            let spread: String = line.chars().flat_map(|c| [c.to_string(), between.to_owned()]).collect();
            assert_eq!(printable(&crate::Redactor::new().redact(&spread)), "DB_PASSWORD=[REDACTED:password]");
        }
    }
}
