//! A value that does not follow its name's sign at once: it stands in brackets, on the next line or in a YAML block.

use super::looks::{Look, look};
use super::value::{LONGEST, Value};
use crate::text::{byte, eat, ends_line, is_listed, skip, skip_back, skip_blanks};

const LINE_BREAKS: &[&str] = &["\n", "\r\n", "\\n", "\\r\\n"];
/// How many literals in a row, or lines of a block, are taken for one value.
const MOST_PIECES: usize = 128;

/// A value of one or more pieces. The first is judged, and all are masked.
pub(super) struct Wrapped {
    pub(super) first: Value,
    /// Where the last piece ends, before its quote.
    pub(super) end: usize,
}

/// The value for the name that starts at `name`, whose sign ends before `at`.
pub(super) fn after_sign(text: &str, name: usize, at: usize) -> Option<Wrapped> {
    let at = skip_blanks(text, at);
    let wrapped = match byte(text, at) {
        b'|' | b'>' => block(text, name, at),
        b'(' => in_brackets(text, at + 1),
        b'"' | b'\'' => in_triple_quotes(text, at),
        b'\n' | b'\r' | b'\\' if !opens_code(text, name) => on_next_line(text, at),
        _ => None,
    }?;
    // A message is broken after a space, and a key with a first line of dashes has a rule of its own.
    let first = wrapped.first.text(text);
    (!first.ends_with(' ') && !first.starts_with("-----")).then_some(wrapped)
}

/// The start of a call's last argument, if it is a random literal on the line after `at`.
pub(super) fn last_argument(text: &str, at: usize) -> Option<usize> {
    let start = next_line(text, at)?;
    let value = Value::at(text, start);
    let after = eat(text, value.after, &[","]).unwrap_or(value.after);
    let is_last = byte(text, next_line(text, after).unwrap_or(after)) == b')';
    (value.quoted && is_last && look(value.text(text)) == Look::Odd).then_some(start)
}

/// Where the next line's text starts, if no more than a comment or a backslash is left of the line at `at`.
fn next_line(text: &str, at: usize) -> Option<usize> {
    let mut at = skip_blanks(text, at);
    if eat(text, at, &["# ", "// "]).is_some() {
        at = skip(text, at, 120, |byte| !b"\r\n\\".contains(&byte));
    }
    let line = eat(text, at, LINE_BREAKS).or_else(|| eat(text, at, &["\\\n", "\\\r\n"]))?;
    // A diff has a plus before each new line.
    Some(skip_blanks(text, eat(text, line, &["+"]).unwrap_or(line)))
}

/// Whether the colon after `name` opens a block of code, as in `class Token:` and `if not password:`.
fn opens_code(text: &str, name: usize) -> bool {
    let end = skip_back(text, name, 2, |byte| b" \"'".contains(&byte));
    let start = skip_back(text, end, 8, |byte| byte.is_ascii_alphabetic());
    is_listed(&text[start..end], "class if elif not while case")
}

/// Literals in a row, which a language joins, and the position of what follows them.
fn literals(text: &str, at: usize) -> Option<(Wrapped, usize)> {
    let first = Some(Value::at(text, at)).filter(|value| value.quoted)?;
    let (mut end, mut after) = (first.range.end, first.after);
    let past_space = |at| next_line(text, at).unwrap_or_else(|| skip_blanks(text, at));
    for _ in 0..MOST_PIECES {
        let next = past_space(after);
        let piece = Value::at(text, eat(text, next, &["+"]).map_or(next, past_space));
        if !piece.quoted || is_key(text, &piece) {
            break;
        }
        (end, after) = (piece.range.end, piece.after);
    }
    Some((Wrapped { first, end }, past_space(after)))
}

fn is_key(text: &str, literal: &Value) -> bool {
    b":=".contains(&byte(text, skip_blanks(text, literal.after)))
}

fn in_brackets(text: &str, at: usize) -> Option<Wrapped> {
    let (wrapped, next) = literals(text, next_line(text, at).unwrap_or(at))?;
    // A hunk may end before the bracket closes.
    matches!(byte(text, next), b')' | 0).then_some(wrapped)
}

fn on_next_line(text: &str, at: usize) -> Option<Wrapped> {
    let start = next_line(text, at)?;
    let first = Value::at(text, start);
    let next = skip_blanks(text, first.after);
    if first.quoted {
        // Backticks on the next line are Markdown's more often than a language's.
        let is_whole = ends_line(text, next) || b",;)}+#/\\\"'".contains(&byte(text, next));
        let is_literal = byte(text, start) != b'`' || look(first.text(text)) == Look::Odd;
        return literals(text, start).filter(|_| is_whole && is_literal).map(|(wrapped, _)| wrapped);
    }
    let is_indented = text[..start].ends_with([' ', '\t']);
    let is_plain = first.text(text).bytes().all(|byte| !b"()[]<>:".contains(&byte));
    (is_indented && is_plain && ends_line(text, next) && look(first.text(text)) >= Look::Chosen)
        .then_some(Wrapped { end: first.range.end, first })
}

fn in_triple_quotes(text: &str, at: usize) -> Option<Wrapped> {
    let open = eat(text, at, &["\"\"\"", "'''"])?;
    let start = next_line(text, open).unwrap_or(open);
    let end = skip(text, start, LONGEST, |sign| sign > b' ' && sign != byte(text, at));
    let close = next_line(text, end).unwrap_or(end);
    let first = Value { range: start..end, quoted: true, after: end };
    text[close..].starts_with(&text[at..open]).then_some(Wrapped { first, end })
}

/// The lines of a YAML block scalar, whose `|` or `>` is at `at`.
fn block(text: &str, name: usize, at: usize) -> Option<Wrapped> {
    let header = skip(text, at + 1, 2, |byte| b"+-".contains(&byte) || byte.is_ascii_digit());
    let start = next_line(text, header)?;
    let indent = |at| at - skip_back(text, at, 80, |byte| byte == b' ');
    let key = skip_back(text, name, 64, |byte| byte.is_ascii_alphanumeric() || b"\"'._-".contains(&byte));
    let depth = indent(start);
    if depth <= indent(key) || !text[..at].trim_end_matches(' ').ends_with(':') {
        return None;
    }
    let is_escaped = !text[header..start].contains('\n');
    let end_of_line = |at| {
        let end = skip(text, at, LONGEST, |byte| byte >= b' ' && !(is_escaped && b"\\\"".contains(&byte)));
        at + text[at..end].trim_end().len()
    };
    let mut end = end_of_line(start);
    let first = Value { range: start..end, quoted: true, after: end };
    // What is nested in a block is a file of settings, whose own names tell.
    if first.text(text).contains(": ") || first.text(text).ends_with(':') {
        return None;
    }
    for _ in 0..MOST_PIECES {
        let Some(line) = next_line(text, end).filter(|&line| indent(line) >= depth) else { break };
        end = end_of_line(line);
    }
    Some(Wrapped { first, end })
}
