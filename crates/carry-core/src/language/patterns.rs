//! Compiles the patterns that prose is held against.
//!
//! They work on bytes, which keeps them quick to compile: `\w`, `\b` and `(?i)` know only ASCII. An apostrophe in a
//! form stands for the typographic one too.

pub(super) use regex_automata::meta::Regex;
use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::util::syntax;

/// A pattern for short texts, which matches where any of `forms` does.
pub(super) fn any_of(forms: &[&str]) -> Regex {
    compile(forms, false)
}

/// The same for one that every reply of a session is searched with. It takes longer to compile, and skips text quickly.
pub(super) fn any_of_in_bulk(forms: &[&str]) -> Regex {
    compile(forms, true)
}

fn compile(forms: &[&str], is_for_bulk: bool) -> Regex {
    let pattern = forms.join("|").replace('\'', r"(?:'|\xE2\x80\x99)");
    let config = Regex::config().auto_prefilter(is_for_bulk).which_captures(WhichCaptures::Implicit).utf8_empty(false);
    let syntax = syntax::Config::new().unicode(false).utf8(false);
    Regex::builder().configure(config).syntax(syntax).build(&pattern).expect("a valid pattern")
}

/// The first bytes of `text`, up to `most`.
pub(super) fn opening(text: &str, most: usize) -> &[u8] {
    let bytes = text.trim_start().as_bytes();
    &bytes[..bytes.len().min(most)]
}
