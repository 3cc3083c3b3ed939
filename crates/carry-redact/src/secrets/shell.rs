//! The arguments of a command that stands somewhere in a text.

use super::value::Value;
use crate::text::{byte, eat, ends_line, skip, skip_blanks};

/// No command that takes a secret has more arguments before it.
const MOST_ARGUMENTS: usize = 40;

/// Where each argument starts that follows `at` in the same command.
pub(super) fn arguments(text: &str, mut at: usize) -> impl Iterator<Item = usize> {
    let starts = std::iter::from_fn(move || {
        let start = next_argument(text, at)?;
        at = end_of_argument(text, start);
        Some(start)
    });
    starts.take(MOST_ARGUMENTS)
}

/// The start of the next argument of the same command.
pub(super) fn next_argument(text: &str, at: usize) -> Option<usize> {
    let mut word = skip_blanks(text, at);
    if let Some(continued) = eat(text, word, &["\\\n", "\\\r\n", "\\\\\\n"]) {
        word = skip_blanks(text, continued);
    }
    let is_over =
        word == at || ends_line(text, word) || b"|&;`>".contains(&byte(text, word)) || text[..at].ends_with([';', '`']);
    (!is_over).then_some(word)
}

fn end_of_argument(text: &str, start: usize) -> usize {
    let name = skip(text, start, 128, |byte| byte.is_ascii_alphanumeric() || b"-_=".contains(&byte));
    let value = Value::at(text, name);
    let end = if value.quoted { value.after } else { name };
    skip(text, end, 512, |byte| byte > b' ' && byte != b'\\')
}
