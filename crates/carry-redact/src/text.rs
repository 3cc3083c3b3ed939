//! Small steps through a text. Each looks a bounded way, so that no input makes a search quadratic.

/// The end of the run of at most `limit` bytes from `at` that pass `test`.
pub(crate) fn skip(text: &str, at: usize, limit: usize, test: impl Fn(u8) -> bool) -> usize {
    text.floor_char_boundary(at + text.as_bytes()[at..].iter().take(limit).take_while(|&&byte| test(byte)).count())
}

/// The start of the run of at most `limit` bytes before `at` that pass `test`.
pub(crate) fn skip_back(text: &str, at: usize, limit: usize, test: impl Fn(u8) -> bool) -> usize {
    text.ceil_char_boundary(at - text.as_bytes()[..at].iter().rev().take(limit).take_while(|&&byte| test(byte)).count())
}

/// The position after any spaces and tabs.
pub(crate) fn skip_blanks(text: &str, at: usize) -> usize {
    skip(text, at, 80, |byte| matches!(byte, b' ' | b'\t'))
}

/// The byte at `at`, or NUL past the end.
pub(crate) fn byte(text: &str, at: usize) -> u8 {
    text.as_bytes().get(at).copied().unwrap_or(0)
}

/// The byte before `at`, or NUL at the start.
pub(crate) fn byte_before(text: &str, at: usize) -> u8 {
    byte(text, at.wrapping_sub(1))
}

/// The position after the first of `options` that stands at `at`, in any case.
pub(crate) fn eat(text: &str, at: usize, options: &[&str]) -> Option<usize> {
    let stands = |option: &&&str| {
        text.as_bytes().get(at..at + option.len()).is_some_and(|here| here.eq_ignore_ascii_case(option.as_bytes()))
    };
    options.iter().find(stands).map(|option| at + option.len())
}

/// Whether `text` ends with one of `options`, in any case.
pub(crate) fn ends_with_any(text: &str, options: &[&str]) -> bool {
    options
        .iter()
        .any(|option| text.len().checked_sub(option.len()).is_some_and(|at| eat(text, at, &[option]).is_some()))
}

/// Whether `word` is in a list that is separated by spaces, in any case.
pub(crate) fn is_listed(word: &str, list: &str) -> bool {
    let (word, list) = (word.as_bytes(), list.as_bytes());
    let (Some(first), Some(last)) = (word.first(), word.last()) else { return false };
    // Nearly every word is ruled out by its two ends, in a loop that has no branch and so is vectorized.
    let is_like = |one: &u8, other: &u8| one | 0x20 == other | 0x20;
    let ends = list.iter().zip(list.get(word.len() - 1..).unwrap_or_default());
    ends.fold(false, |found, (start, end)| found | (is_like(start, first) & is_like(end, last)))
        && list.split(|byte| *byte == b' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Whether no letter or digit stands before `at`. The last letter of an escape or a colour code is none.
pub(crate) fn starts_word(text: &str, at: usize) -> bool {
    match text.as_bytes()[..at] {
        [.., last] if !last.is_ascii_alphanumeric() => true,
        [] | [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', b'0'..=b'7', _] | [.., b'\\', b'u', b'0', b'0', _, _] => true,
        [.., b'm' | b'K'] => {
            let code = skip_back(text, at - 1, 24, |byte| byte.is_ascii_digit() || byte == b';');
            ends_with_any(&text[..code], &["\x1b[", "\\u001b[", "\\x1b[", "\\033[", "\\e["])
        }
        _ => false,
    }
}

/// `start`, moved past what belongs to an escape or a colour code before it: the `n` of `\n`, the `32m` of `\e[32m`.
pub(crate) fn after_escape(text: &str, start: usize) -> usize {
    let end = skip(text, start, 4, |byte| byte.is_ascii_digit());
    match (byte_before(text, start), byte(text, end)) {
        (b'\\', b'n' | b'r' | b't') | (b'[' | b';', b'm' | b'K') if starts_word(text, end + 1) => end + 1,
        _ => start,
    }
}

/// Whether a line, real or escaped, ends at `at`.
pub(crate) fn ends_line(text: &str, at: usize) -> bool {
    matches!(text.as_bytes()[at..], [] | [b'\n' | b'\r', ..] | [b'\\', b'n' | b'r', ..])
}

/// The words of a name in `snake_case`, `kebab-case` or `camelCase`, last first, without digits.
pub(crate) fn words_backwards(name: &str) -> impl Iterator<Item = &str> {
    let mut end = name.len();
    std::iter::from_fn(move || {
        let last = skip_back(name, end, end, |byte| !byte.is_ascii_alphabetic());
        end = skip_back(name, last, last, |byte| byte.is_ascii_lowercase());
        end = skip_back(name, end, if end == last { end } else { 1 }, |byte| byte.is_ascii_uppercase());
        (end < last).then(|| &name[end..last])
    })
}
