//! A type that stands between a name and its literal: `apiKey string = "…"`, `password: str | None = "…"`.

use super::looks::{Look, look};
use super::value::Value;
use super::wrapped;
use crate::text::{byte, eat, is_listed, skip_blanks};

const LONGEST_TYPE: usize = 64;
const TEXT_TYPES: &str = "string text char varchar nvarchar varchar2";

/// The position after the `=` of a declaration whose name ends at `name_end`, if a literal follows.
pub(super) fn literal(text: &str, name_end: usize) -> Option<usize> {
    let sign = skip_blanks(text, name_end);
    let is_marked = matches!(byte(text, sign), b':' | b'[') || eat(text, sign, &["as "]).is_some();
    let start = skip_blanks(text, eat(text, sign, &[":", "as ", "constant "]).unwrap_or(sign));
    let end = end_of_type(text, start).filter(|&end| start > name_end || byte(text, end - 1) == b']')?;
    let equals = skip_blanks(text, end);
    let at = eat(text, equals, &[":=", "="]).filter(|_| equals > end || start == name_end)?;
    let at = skip_blanks(text, at);
    let value = wrapped::after_sign(text, name_end, at).map_or_else(|| Value::at(text, at), |wrapped| wrapped.first);
    let type_name = text[start..end].split('(').next().unwrap_or_default();
    let holds_text = match byte(text, sign) {
        // `password[32]` declares an array, and `password[user]` is an entry.
        b'[' => !type_name.contains(char::is_lowercase),
        _ => is_marked || is_listed(type_name, TEXT_TYPES),
    };
    // With a type of its own, a constant is mostly one of a set of names: `AuthPassword Method = "password"`.
    (value.quoted && (holds_text || look(value.text(text)) == Look::Odd)).then_some(at)
}

fn end_of_type(text: &str, start: usize) -> Option<usize> {
    let (mut at, mut depth) = (start, 0_usize);
    while at < start + LONGEST_TYPE {
        if let Some(next) = eat(text, at, &[" | ", "'static ", "const "]) {
            at = next;
            continue;
        }
        match byte(text, at) {
            b'[' | b'<' | b'(' => depth += 1,
            b']' | b'>' | b')' => depth = depth.checked_sub(1)?,
            b' ' | b',' | b';' if depth > 0 => {}
            sign if sign.is_ascii_alphanumeric() || b"_.&*?!|".contains(&sign) => {}
            _ => return (at > start && depth == 0).then_some(at),
        }
        at += 1;
    }
    None
}
