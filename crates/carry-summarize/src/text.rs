//! Fits text to a number of bytes.

use std::borrow::Cow;
use std::time::Duration;

use carry_core::{Redactor, internal, printable};

const GAP: &str = " […] ";

/// At most `limit` bytes of `text`: its start and its end, where conclusions and errors are.
pub(crate) fn ends(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return Cow::Borrowed(text);
    }
    let Some(room) = limit.checked_sub(GAP.len()) else { return Cow::Borrowed("") };
    let head = &text[..text.floor_char_boundary(room / 2)];
    let tail = &text[text.ceil_char_boundary(text.len() - room / 2)..];
    Cow::Owned(format!("{head}{GAP}{tail}"))
}

/// Another program's message, as one short line. It is redacted first, since part of a key matches no rule.
pub(crate) fn message(text: &str) -> String {
    ends(&one_line(&Redactor::new().redact(text)), 300).into_owned()
}

/// Printable text, with each run of white space made one space.
pub(crate) fn one_line(text: &str) -> String {
    internal::one_line(&printable(text))
}

/// Cuts `text` into pieces of at most `limit` bytes, each but the last three quarters full or more. A cut falls between
/// paragraphs if it can, else between lines, else between words.
pub(crate) fn pieces(mut text: &str, limit: usize) -> Vec<&str> {
    let mut pieces = Vec::new();
    while text.len() > limit {
        let (from, to) = (text.ceil_char_boundary(limit - limit / 4), text.floor_char_boundary(limit));
        let gap = ["\n\n", "\n", " "].into_iter().find_map(|gap| Some(from + text[from..to].rfind(gap)? + gap.len()));
        let (piece, rest) = text.split_at(gap.unwrap_or(to));
        pieces.push(piece);
        text = rest;
    }
    pieces.push(text);
    pieces
}

pub(crate) fn seconds(duration: Duration) -> String {
    format!("{} s", duration.as_millis() as f64 / 1000.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ends_never_pass_the_limit() {
        let text = "返金 refund ".repeat(9);
        assert!((0..200).all(|limit| ends(&text, limit).len() <= limit));
        assert_eq!(ends("the start, a long middle, the end", 21), "the sta […] the end");
    }

    #[test]
    fn no_cut_leaves_part_of_a_key() {
        let key = format!("ghp_{}", "aZ9".repeat(12));
        for after in 100..160 {
            assert!(!message(&format!("{}{key} {}", "no ".repeat(99), "x".repeat(after))).contains("Z9"));
        }
    }

    #[test]
    fn pieces_lose_nothing_and_prefer_paragraphs() {
        let text = format!("{}\n\nb b\n{}", "a".repeat(32), "返".repeat(50));
        let pieces = pieces(&text, 40);
        assert_eq!(pieces.concat(), text);
        assert!(pieces[0].ends_with("a\n\n") && pieces.iter().all(|piece| piece.len() <= 40));
    }
}
