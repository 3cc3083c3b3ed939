//! Tokens whose fixed part stands in their middle.

use std::ops::{Range, RangeInclusive};

use crate::text::{skip, skip_back};

/// A bot's number, a colon and 35 characters.
pub(super) fn telegram(text: &str, fixed: Range<usize>) -> Option<Range<usize>> {
    let start = skip_back(text, fixed.start, 12, |byte| byte.is_ascii_digit());
    let end = end_of_rest(text, fixed.end, b"_-", 31..=34)?;
    (fixed.start - start >= 8 && &text[fixed] == ":AA").then_some(start..end)
}

/// The secret of an application in Microsoft Entra.
pub(super) fn azure(text: &str, fixed: Range<usize>) -> Option<Range<usize>> {
    let start = skip_back(text, fixed.start, 3, |byte| byte.is_ascii_alphanumeric() || b"_~.-".contains(&byte));
    let end = end_of_rest(text, fixed.end, b"_~.-", 31..=35)?;
    (fixed.start - start == 3).then_some(start..end.min(fixed.end + 34))
}

pub(super) fn terraform(text: &str, fixed: Range<usize>) -> Option<Range<usize>> {
    let start = skip_back(text, fixed.start, 14, |byte| byte.is_ascii_alphanumeric());
    Some(start..end_of_rest(text, fixed.end, b"_=-", 60..=90)?)
}

/// The end of the letters, digits and `signs` from `at`, if their number is in `length`.
fn end_of_rest(text: &str, at: usize, signs: &[u8], length: RangeInclusive<usize>) -> Option<usize> {
    let end = skip(text, at, length.end() + 1, |byte| byte.is_ascii_alphanumeric() || signs.contains(&byte));
    length.contains(&(end - at)).then_some(end)
}
