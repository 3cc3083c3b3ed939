//! HTTP headers that carry credentials, on the wire or in code.

use std::ops::Range;

use super::value;
use crate::text::{eat, skip, skip_blanks};

const SCHEMES: &[&str] =
    &["bearer ", "basic ", "token ", "bot ", "apikey ", "api-key ", "key ", "negotiate ", "ntlm ", "oauth ", "ssws "];

pub(super) fn authorization(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let start = header_value(text, name.end)?;
    let after_scheme = eat(text, start, SCHEMES);
    let token = token_at(text, skip_blanks(text, after_scheme.unwrap_or(start)));
    let value = &text[token.clone()];
    let is_secret = match after_scheme {
        Some(_) => {
            value.len() >= 6
                && !value::is_placeholder(value)
                && !value::is_reference(value)
                && !value::is_ordinary_word(value)
        }
        None => value::is_random(value, 12),
    };
    is_secret.then_some(token)
}

pub(super) fn bearer(text: &str, scheme: Range<usize>) -> Option<Range<usize>> {
    Some(token_at(text, scheme.end)).filter(|token| value::is_random(&text[token.clone()], 12))
}

/// All of a header's cookies, if one of them could be a session's.
pub(super) fn cookie(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let start = header_value(text, name.end)?;
    let is_in_pair = |byte: u8| byte.is_ascii_graphic() && !b"\"'`\\;[".contains(&byte);
    let (mut at, mut end) = (start, None);
    for _ in 0..64 {
        let pair_end = skip(text, at, value::LONGEST, is_in_pair);
        let pair = text[at..pair_end].trim_end_matches(['.', ',', ')']);
        if pair.split_once('=').is_some_and(|(_, value)| value::is_random(value, 12)) {
            end = Some(at + pair.len());
        }
        match eat(text, pair_end, &["; ", ";"]) {
            Some(next) => at = next,
            None => break,
        }
    }
    Some(start..end?)
}

/// Passes over `: `, `": "`, `"] = "`, `", "` and the like.
fn header_value(text: &str, name_end: usize) -> Option<usize> {
    let end = skip(text, name_end, 12, |byte| b"\"'`\\]*:=>, \t".contains(&byte));
    text[name_end..end].contains([':', '=', '"', '\'']).then_some(end)
}

fn token_at(text: &str, start: usize) -> Range<usize> {
    let end = skip(text, start, value::LONGEST, |byte| byte.is_ascii_alphanumeric() || b"-._~+/=%|:".contains(&byte));
    start..start + text[start..end].trim_end_matches(['.', ':', '|']).len()
}
