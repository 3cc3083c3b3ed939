//! A password that is known by following a user's name: `login: ada / X`, `auth=("ada", "X")`.

use std::ops::Range;

use super::looks::{is_hex, is_scrambled};
use super::value::{self, Value};
use crate::text::{byte_before, eat, skip, skip_back, skip_blanks};

pub(super) const LABELS: &[&str] = &["login:", "creds", "credentials"];
pub(super) const CALLS: &[&str] = &["auth=(", "basicauth(", "basic_auth(", "digestauth(", ".login("];

pub(super) fn after_label(text: &str, label: Range<usize>) -> Option<Range<usize>> {
    let user = skip_blanks(text, eat(text, label.end - 1, &[":", "s:", "s are "])?);
    let user_end = skip(text, user, 64, |byte| byte.is_ascii_alphanumeric() || b"@._-".contains(&byte));
    let value = Value::at(text, eat(text, user_end, &[" / ", "/", ":"]).filter(|_| user_end > user)?);
    let found = &text[value.range.clone()];
    let is_path = found.contains(['/', '.', ':']) || found.bytes().all(|byte| byte.is_ascii_digit());
    (value::looks_like_password(found) && !is_path && !value::is_placeholder(found)).then_some(value.range)
}

/// `(ada / X)` with no label, where `X` is so random that it can be no second name.
pub(super) fn after_slash(text: &str, slash: Range<usize>) -> Option<Range<usize>> {
    let user = skip_back(text, slash.start, 32, |byte| byte.is_ascii_lowercase());
    let value = Value::at(text, slash.end);
    let found = value.text(text);
    let is_random = found.len() >= 16
        && found.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && is_scrambled(found)
        && !is_hex(found);
    (slash.start - user >= 3 && byte_before(text, user) == b'(' && is_random).then_some(value.range)
}

pub(super) fn second_argument(text: &str, call: Range<usize>) -> Option<Range<usize>> {
    let user = Value::at(text, call.end);
    let value = Value::at(text, skip_blanks(text, eat(text, user.after, &[","])?));
    (user.quoted && value.quoted && !value::is_placeholder(&text[value.range.clone()])).then_some(value.range)
}
