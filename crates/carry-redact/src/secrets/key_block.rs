//! Private keys in PEM, OpenSSH, PGP and PuTTY form.
//!
//! A key's lines reach a transcript numbered, quoted, escaped or as part of a diff, and often without their first or last
//! line. So a key is a chain of long base64 runs, close to each other, that touches a `BEGIN` or an `END` line.

use std::ops::Range;

use crate::text::{byte, eat, skip, skip_back};

/// The most that may stand between two lines of a key: a line number, a file's name, or the headers of an encrypted key.
const GAP: usize = 160;
/// How far back from an `END` line a key may start. An RSA key of 8,192 bits takes 6.4 KB.
const LONGEST: usize = 16 << 10;

pub(super) fn find(text: &str, keyword: Range<usize>) -> Option<Range<usize>> {
    if text[keyword.clone()].ends_with(':') {
        return Some(keyword.end..lines_after(text, keyword.end).last()?.end);
    }
    let label = skip_back(text, keyword.start, 32, |byte| byte.is_ascii_alphanumeric() || byte == b' ');
    let start = skip_back(text, label, 5, |byte| byte == b'-');
    match text[label..].trim_start() {
        line if line.starts_with("BEGIN") => Some(start..end_of_key(text, keyword.end)?),
        line if line.starts_with("END") => Some(start_of_key(text, start)?..keyword.end),
        _ => None,
    }
}

/// Where the lines of a key stop if `text` starts among them, or else 0.
pub(crate) fn end_of_cut_key(text: &str) -> usize {
    let is_full_line = |line: &Range<usize>| (60..=78).contains(&line.len()) && has_both_cases(&text[line.clone()]);
    if lines_after(text, 0).take(3).filter(is_full_line).count() < 2 {
        return 0;
    }
    end_of_key(text, 0).unwrap_or(0)
}

fn end_of_key(text: &str, body: usize) -> Option<usize> {
    let last = lines_after(text, body).last().map(|line| line.end);
    let at = last.unwrap_or(body);
    let near = &text[at..text.floor_char_boundary(at + GAP)];
    if let Some(footer) = near.find("--END").or_else(|| near.find("- END")) {
        let is_short_body = near[..footer].bytes().any(|byte| byte.is_ascii_alphanumeric())
            && !near[..footer].contains(['`', '"', '\'', '.']);
        let label =
            skip(text, at + footer + 2, 48, |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b' ');
        return (last.is_some() || is_short_body).then(|| skip(text, label, 5, |byte| byte == b'-'));
    }
    // The key is cut off, or its last line is short.
    let next = eat(text, last?, &["\r\n", "\n", "\\n"]).unwrap_or(at);
    let end = skip(text, next, GAP, is_base64);
    Some(if end > next && (has_both_cases(&text[next..end]) && byte(text, end) != b' ') { end } else { at })
}

fn start_of_key(text: &str, footer: usize) -> Option<usize> {
    let (mut start, mut at) = (footer, footer);
    while at > 0 && start - at <= GAP && footer - at < LONGEST {
        let run = skip_back(text, at, LONGEST, is_base64);
        if is_key_line(&text[run..at]) {
            start = run;
        } else if text[..run].ends_with("-----") {
            break;
        }
        at = text.floor_char_boundary(run.saturating_sub(1));
    }
    (start < footer).then_some(start)
}

/// The chain of key lines that starts near `at`, up to the next line of dashes.
fn lines_after(text: &str, mut at: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let limit = (at + GAP).min(text.len());
        while at < limit && !text[at..].starts_with("----") {
            let run = at..skip(text, at, usize::MAX, is_base64);
            at = text.ceil_char_boundary(run.end.max(at + 1));
            if is_key_line(&text[run.clone()]) {
                return Some(run);
            }
        }
        None
    })
}

fn is_key_line(run: &str) -> bool {
    run.len() >= 56 || (run.len() >= 24 && has_both_cases(run))
}

fn has_both_cases(run: &str) -> bool {
    run.bytes().filter(u8::is_ascii_uppercase).count() * 8 > run.len()
        && run.bytes().any(|byte| byte.is_ascii_lowercase())
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}
