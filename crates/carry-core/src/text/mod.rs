//! Measuring, shortening and comparing text, and putting it in Markdown.

mod markdown;
pub(crate) mod marker;
pub(crate) mod names;
mod public;
mod sections;
mod sentences;
mod wording;

use std::borrow::Cow;

use carry_redact::{Redactor, printable};

pub use self::markdown::Fence;
pub(crate) use self::markdown::{bare_item, code, inline, item_text, longest_ticks, quote};
pub(crate) use self::public::{public_code, public_line};
pub(crate) use self::sections::{sections, unstruck};
pub(crate) use self::sentences::{is_question, list_item, prose_lines, sentences};
pub(crate) use self::wording::Wording;

/// The length that counts against a budget. Clients measure in UTF-16 units, which is never less than characters.
pub(crate) fn length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(char::len_utf16).sum() }
}

/// `text` with each run of white space made one space.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len() + 1);
    for word in text.split_whitespace() {
        line.push_str(word);
        line.push(' ');
    }
    line.pop();
    line
}

/// Untrusted text as one line that can be kept or shown.
pub(crate) fn safe_line(redactor: &Redactor, text: &str) -> String {
    one_line(&redactor.redact(&printable(text)))
}

/// Whether `word` is one of those that `list` has between spaces.
pub(crate) fn is_in(list: &str, word: &str) -> bool {
    // One vectorized search rules out most words.
    list.contains(word) && list.as_bytes().split(|byte| *byte == b' ').any(|known| known == word.as_bytes())
}

/// At most `max` characters from the start, cut between words and marked with `…`.
pub(crate) fn clip(text: &str, max: usize) -> Cow<'_, str> {
    if text.chars().nth(max).is_none() {
        return Cow::Borrowed(text);
    }
    Cow::Owned(format!("{} …", head(text, max.saturating_sub(2))).trim_start().to_owned())
}

/// About `max` characters from both ends: what is asked or concluded is as often last as first.
pub(crate) fn clip_middle(text: &str, max: usize) -> Cow<'_, str> {
    if text.chars().nth(max).is_none() {
        return Cow::Borrowed(text);
    }
    let (start, end) = (head(text, max * 3 / 5), tail(text, max * 2 / 5));
    let gap = &text[start.len()..text.len() - end.len()];
    let space = if gap.contains('\n') { "\n" } else { " " };
    // The cut may fall inside a code block at either end.
    let close = Fence::open_after(start).map_or(String::new(), |fence| format!("\n{fence}"));
    let reopen =
        Fence::open_after(&text[..start.len() + gap.len()]).map_or(String::new(), |fence| format!("{fence}\n"));
    let space = if close.is_empty() && reopen.is_empty() { space } else { "\n" };
    Cow::Owned(format!("{start}{close}{space}[…]{space}{reopen}{end}").trim().to_owned())
}

/// At most `max` characters from the end, cut between words and marked with `…`.
pub(crate) fn clip_start(text: &str, max: usize) -> Cow<'_, str> {
    if text.chars().nth(max).is_none() {
        return Cow::Borrowed(text);
    }
    let end = tail(text, max.saturating_sub(2));
    let reopen =
        Fence::open_after(&text[..text.len() - end.len()]).map_or(" ".to_owned(), |fence| format!("\n{fence}\n"));
    Cow::Owned(format!("…{reopen}{end}"))
}

/// Scripts that put no space between words may be cut anywhere.
pub(crate) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}')
}

fn head(text: &str, max: usize) -> &str {
    let Some((limit, next)) = text.char_indices().nth(max) else { return text };
    let room = &text[..limit + next.len_utf8()];
    // A whole line or sentence reads better than a few more words.
    let near_end = |at: &usize| *at >= limit * 4 / 5;
    let end = (room.rfind('\n').filter(near_end))
        .or_else(|| room.rfind(". ").map(|at| at + 1).filter(near_end))
        .or_else(|| room.rfind(|c: char| c.is_whitespace() || is_unspaced(c)).filter(|at| *at >= limit / 4))
        .or_else(|| room.rfind(['/', '\\', ',', ';', '=', '&', '[']))
        .unwrap_or(limit);
    text[..end].trim_end()
}

fn tail(text: &str, max: usize) -> &str {
    let Some((limit, _)) = text.char_indices().rev().nth(max) else { return text };
    let room = &text[limit..];
    let near_start = |at: &usize| *at <= room.len() / 4;
    let start = (room.find('\n').filter(near_start))
        .or_else(|| room.find(". ").map(|at| at + 1).filter(near_start))
        .or_else(|| room.find(|c: char| c.is_whitespace() || is_unspaced(c)))
        .unwrap_or(room.len());
    room[start..].trim_start()
}

/// What two spellings of one statement share: their letters and digits in lower case, and the signs that tell C from
/// C++, `<=` from `>=` and 1.5 from 15. A lone `>` is left out, since it also marks a quotation.
pub(crate) fn key(text: &str) -> String {
    let mut key = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let is_before_digit = || text[at + 1..].starts_with(|next: char| next.is_ascii_digit());
        let counts = match c {
            '+' | '#' => true,
            '<' | '=' => !key.is_empty(),
            '>' | '!' => !key.is_empty() && text[at + 1..].starts_with('='),
            '.' => text[..at].ends_with(|last: char| last.is_ascii_digit()) && is_before_digit(),
            '-' => !text[..at].ends_with(char::is_alphabetic) && is_before_digit(),
            _ => c.is_alphanumeric(),
        };
        if counts {
            key.extend(c.to_lowercase());
        }
    }
    key
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_falls_between_words() {
        assert_eq!(clip("alpha beta gamma", 16), "alpha beta gamma");
        assert_eq!(clip("alpha beta gamma", 15), "alpha beta …");
        assert_eq!(clip_start("alpha beta gamma", 14), "… beta gamma");
        assert_eq!(clip_middle("one two three four five six seven", 20), "one two […] seven");
        assert_eq!(clip("返金の処理を追加してください", 7), "返金の処理 …");
        assert_eq!(clip("https://example.test/a/long/path", 26), "https://example.test/a …");
    }

    #[test]
    fn a_cut_inside_a_code_block_closes_and_reopens_it() {
        let text = format!("Before\n```\n{}```\nAfter", "line of code\n".repeat(20));
        assert_eq!(
            clip_middle(&text, 60),
            "Before\n```\nline of code\nline of code\n```\n[…]\n```\nline of code\n```\nAfter"
        );
    }

    #[test]
    fn spelling_does_not_change_a_key() {
        assert_eq!(key("Don't use `npm`."), key("don’t  use NPM"));
        assert_eq!(key("> - Use UTF-8 in \\<meta>!"), key("use utf8 in <meta>"));
    }

    #[test]
    fn a_sign_that_changes_the_meaning_changes_a_key() {
        let pairs = [("C++", "C"), ("node >= 18", "node <= 18"), ("`!=`", "`==`"), ("1.5 s", "15 s"), ("-1", "1")];
        for (one, other) in pairs {
            assert_ne!(key(&format!("Use {one}.")), key(&format!("Use {other}.")));
        }
    }
}
