//! A column of secrets in a CSV file, a Markdown table or the result of a query.

use std::ops::Range;

use super::looks::{Look, look};
use super::names::is_secret_column;
use super::value;
use crate::text::{byte, byte_before, skip, skip_back};

pub(super) const HEADINGS: &[&str] =
    &["password", "passwd", "secret", "token", "api_key", "api key", "apikey", "secret key", "secret_key"];
/// A longer line is no table's heading.
const WIDEST: usize = 300;

pub(super) fn column(text: &str, heading: Range<usize>, found: &mut Vec<Range<usize>>) {
    let is_in_cell = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b' ' | b'"' | b'*');
    // The telling word is the last of its cell.
    let end = skip(text, heading.end, 60, |byte| matches!(byte, b' ' | b'"' | b'*' | b'\r'));
    if !matches!(byte(text, end), b',' | b';' | b'|' | b'\t' | b'\n') || text[end..].starts_with(", ") {
        return;
    }
    let cell = skip_back(text, heading.start, 40, is_in_cell)..end;
    let is_sign = |sign: &u8| b",;|\t".contains(sign);
    let Some(sign) = [byte(text, cell.end), byte_before(text, cell.start)].into_iter().find(is_sign) else { return };
    let line =
        skip_back(text, cell.start, WIDEST, |byte| byte != b'\n')..skip(text, cell.end, WIDEST, |byte| byte != b'\n');
    if byte(text, line.end) != b'\n'
        || !is_secret_column(&text[cell.clone()].trim_matches([' ', '"', '*', '\r']).replace(' ', "_"))
    {
        return;
    }
    let count = |part: &str| part.bytes().filter(|&byte| byte == sign).count();
    let (index, width) = (count(&text[line.start..cell.start]), count(&text[line.clone()]));
    let mut rows = text[line.end + 1..].split_inclusive('\n').peekable();
    let mut at = line.end + 1;
    let is_heading = if sign == b'|' {
        let ruler = rows.next_if(|row| row.contains("--") && !row.contains(char::is_alphabetic));
        at += ruler.map_or(0, str::len);
        ruler.is_some()
    } else {
        // A list of names in code has a space after each comma.
        let previous = skip_back(text, line.start.saturating_sub(1), WIDEST, |byte| byte != b'\n');
        let heading = text[line.clone()].trim_end();
        let are_names =
            heading.bytes().all(|byte| is_in_cell(byte) || byte == sign || b"\t-".contains(&byte) || !byte.is_ascii());
        are_names
            && !heading.contains(", ")
            && !heading.ends_with(char::from(sign))
            && count(&text[previous..line.start]) != width
    };
    let least = if text[heading].to_ascii_lowercase().starts_with("pass") { Look::Plain } else { Look::Odd };
    for row in rows.take_while(|row| is_heading && count(row) == width) {
        let before: usize = row.split(char::from(sign)).take(index).map(|cell| cell.len() + 1).sum();
        let cell = row[before..].split(char::from(sign)).next().unwrap_or_default();
        let is_outside = |sign: char| sign.is_whitespace() || "\"`".contains(sign);
        let start = at + before + cell.len() - cell.trim_start_matches(is_outside).len();
        let value = cell.trim_matches(is_outside);
        if look(value) >= least && !value::is_ordinary_word(value) {
            found.push(start..start + value.len());
        }
        at += row.len();
    }
}
