//! Compiles the patterns that prose is held against.

use regex::bytes::Regex;

/// A pattern that matches where any of `forms` does. An apostrophe in them stands for the typographic one too.
///
/// It works on bytes, which keeps it quick to compile: `\w`, `\b` and `(?i)` know only ASCII.
pub(super) fn any_of(forms: &[&str]) -> Regex {
    let pattern = forms.join("|").replace('\'', r"(?:'|\xE2\x80\x99)");
    Regex::new(&format!("(?-u){pattern}")).expect("a valid pattern")
}

/// The first bytes of `text`, up to `most`.
pub(super) fn opening(text: &str, most: usize) -> &[u8] {
    let bytes = text.trim_start().as_bytes();
    &bytes[..bytes.len().min(most)]
}
