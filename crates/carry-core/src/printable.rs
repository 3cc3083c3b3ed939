//! Keeps untrusted text from acting on a terminal.

use std::borrow::Cow;

/// Removes escape sequences, control characters and the marks that reorder text. Tabs and line feeds stay, and every
/// other kind of line break becomes a line feed.
pub fn printable(text: &str) -> Cow<'_, str> {
    // Without an early exit this loop is vectorized.
    let is_plain = text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~' | b'\n' | b'\t'));
    if is_plain || !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let mut clean = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\x1b' if chars.next_if_eq(&'[').is_some() => {
                while chars.next_if(|c| (' '..='?').contains(c)).is_some() {}
                chars.next_if(|c| ('@'..='~').contains(c));
            }
            '\x1b' if chars.next_if_eq(&']').is_some() => {
                while chars.next_if(|c| !c.is_control()).is_some() {}
                if chars.next_if_eq(&'\x1b').is_some() {
                    chars.next_if_eq(&'\\');
                }
            }
            '\r' if chars.peek() == Some(&'\n') => {}
            '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => clean.push('\n'),
            c if is_unsafe(c) => {}
            c => clean.push(c),
        }
    }
    Cow::Owned(clean)
}

fn is_unsafe(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_go_and_their_text_stays() {
        assert_eq!(printable("\x1b[1;31mred\x1b[0m \x1b]0;title\x07a\x1b]8;;x\x1b\\b\u{9b}\0"), "red ab");
        assert_eq!(printable("one\r\ntwo\rthree\u{2028}返金\t\u{202e}"), "one\ntwo\nthree\n返金\t");
    }
}
