//! Secrets in a piece of a file that starts after the name that would give them away.

use crate::edit::MASK;
use crate::secrets::looks::{Look, is_hex, is_scrambled, look};
use crate::secrets::names::names_secret;
use crate::secrets::spaces::is_dashed_phrase;
use crate::secrets::value::{self, Value};
use crate::text::{byte, eat, is_listed, skip, skip_blanks, words_backwards};
use crate::vocabulary::is_common;

/// Keys that say nothing of their value, whose name is on another line.
const BLANK_KEYS: &str = "value default defaultValue stringValue";
/// A random word of this length is taken for a credential whatever stands beside it.
const LONG: usize = 16;

/// Where in its file a piece of text starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// At the start of a line.
    Line,
    /// Perhaps in the middle of a line.
    Anywhere,
}

/// Whether an edit from `old` to `new` shows what could be a credential, with nothing before it to say if it is one.
/// Both texts have been redacted.
///
/// ```
/// use carry_redact::{Start, shows_nameless_secret};
///
/// assert!(shows_nameless_secret("changeme", "swordfish", Start::Anywhere));
/// assert!(!shows_nameless_secret("load_user", "fetch_user_v2", Start::Anywhere));
/// ```
pub fn shows_nameless_secret(old: &str, new: &str, start: Start) -> bool {
    let (old_values, new_values) = (nameless_values(old, start), nameless_values(new, start));
    [(old, &old_values, new, &new_values), (new, &new_values, old, &old_values)].into_iter().any(
        |(text, values, other_text, others)| {
            let replaces_stand_in = others.iter().any(|other| stands_for_secret(other.text));
            let replaces_lookup = !other_text.trim().contains('\n') && is_lookup(other_text.trim());
            let is_secret = |value: &Nameless| {
                let is_in_place = replaces_stand_in || (replaces_lookup && value.quoted);
                could_be_credential(value) || (is_in_place && !value.starts_sentence && could_be_password(value.text))
            };
            values.iter().any(is_secret)
                || has_key_line(text)
                || (start == Start::Anywhere && text.lines().next().is_some_and(has_random_word))
        },
    )
}

struct Nameless<'a> {
    text: &'a str,
    quoted: bool,
    starts_sentence: bool,
}

/// The values before the first line that has a name, and those under a key such as `value`.
fn nameless_values(text: &str, start: Start) -> Vec<Nameless<'_>> {
    let mut values = Vec::new();
    let (mut is_leading, mut follows_name) = (true, false);
    for (number, line) in text.lines().map(str::trim).enumerate() {
        if eat(line, 0, &["# ", "// "]).is_some() {
            // A sketch of an edit has such a comment in place of the lines that it leaves out.
            is_leading |= line.contains("...");
            continue;
        }
        let (key, after_key) = key_of(line);
        let is_blank_key = is_listed(key, BLANK_KEYS);
        if is_blank_key && !follows_name {
            values.push(value_at(line, after_key).0);
        } else if is_leading {
            let is_cut = number == 0 && start == Start::Anywhere;
            let at = skip(line, 0, 8, |byte| b"-+=:,([> ".contains(&byte));
            let (value, rest) = value_at(line, at);
            let rest = rest.split(['#', '/']).next().unwrap_or_default();
            is_leading = !rest.contains(char::is_alphanumeric) && !rest.contains([':', '=', '(', '[', '{']);
            if is_leading || (is_cut && !rest.trim_start().starts_with([':', '='])) {
                values.push(value);
            }
        }
        follows_name = !is_blank_key && is_listed(key, "name key");
    }
    values
}

/// The key in `key: …`, `"key": …`, `key = …` or `<key>…`, and where its value starts.
fn key_of(line: &str) -> (&str, usize) {
    let start = skip(line, 0, 4, |byte| b"-{<\"' ".contains(&byte));
    let end = skip(line, start, 16, |byte| byte.is_ascii_alphabetic());
    let sign = skip(line, end, 24, |byte| b"\"' ".contains(&byte));
    eat(line, sign, &["=>", ":", "=", ">"]).map_or(("", 0), |at| (&line[start..end], skip_blanks(line, at)))
}

/// The value at `at`, and what is left of its line.
fn value_at(line: &str, at: usize) -> (Nameless<'_>, &str) {
    let value = Value::at(line, at);
    let text = value.text(line).trim_end_matches("\\n");
    let rest = line[value.after..].trim_start_matches("\\n");
    let starts_sentence = !value.quoted && byte(rest, 0) == b' ' && byte(rest, 1).is_ascii_alphabetic();
    (Nameless { text, quoted: value.quoted, starts_sentence }, rest)
}

/// A mask, or what people write where a secret is still to be filled in.
fn stands_for_secret(value: &str) -> bool {
    let is_telling = |word| is_listed(word, "changeme placeholder todo tbd xxx xxxx your replace change");
    let is_name = value.contains('_') && value.contains(char::is_lowercase) && !value.starts_with("your");
    let is_stand_in = !is_name && value::is_placeholder(value) && words_backwards(value).any(is_telling);
    value.starts_with(MASK) || is_stand_in || (value.len() >= 3 && value.bytes().all(|byte| b"xX*".contains(&byte)))
}

/// Code that fetches a secret: `os.environ["API_TOKEN"]`, `settings.db_password`.
fn is_lookup(code: &str) -> bool {
    code.len() <= 128 && !code.starts_with(['"', '\'']) && names_secret(code)
}

/// Whether it could be a password at all, in a place where one is expected.
fn could_be_password(value: &str) -> bool {
    let is_excluded = value::is_placeholder(value) || value::is_expression(value) || value::is_label(value);
    value.len() >= 6 && !is_excluded && look(value) > Look::Harmless && !is_common(value)
}

fn could_be_credential(value: &Nameless) -> bool {
    let word = value.text;
    if is_random(word) || (is_hex(word) && word.len() >= LONG && !word.starts_with("0x")) {
        return true;
    }
    if value.starts_sentence || (!value.quoted && is_code(word)) {
        return false;
    }
    let digits = word.bytes().rev().take_while(u8::is_ascii_digit).count();
    match look(word) {
        Look::Odd | Look::Chosen => true,
        Look::Mixed => {
            let has_own_word = words_backwards(word).any(|word| word.len() >= 4 && !is_common(word));
            let is_versioned = words_backwards(word).next().is_some_and(|last| last.len() <= 2);
            let is_numbered = digits >= 3 || (digits > 0 && has_own_word);
            word.trim_start_matches(['@', '#', '!', '$']).contains(['@', '#', '!', '$'])
                || (is_numbered && !is_versioned && !word.contains(['_', '.']))
        }
        Look::Number => digits >= 8 && !word.ends_with("000"),
        Look::Plain => is_dashed_phrase(word),
        Look::Harmless => false,
    }
}

/// A hexadecimal number, a name in several parts, or arithmetic: `0x7f3a`, `read_u32_le`, `width*2`.
fn is_code(word: &str) -> bool {
    let signs = ['*', '+', '%', '^', '&', '_', '.'];
    let is_operand = |part: &str| {
        let is_capitalized = byte(part, 0).is_ascii_uppercase() && byte(part, 1).is_ascii_lowercase();
        let is_word = part.bytes().all(|byte| byte.is_ascii_alphanumeric()) && !is_scrambled(part);
        is_word && !is_capitalized && (part.len() <= 6 || value::is_words(part))
    };
    let is_name = word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && word.matches('_').count() >= if word.contains(char::is_lowercase) { 2 } else { 1 };
    word.starts_with("0x") || is_name || (word.contains(signs) && word.split(signs).all(is_operand))
}

/// The runs of the letters that Base64 has. An escaped line break ends one.
fn base64_runs(text: &str) -> impl Iterator<Item = &str> {
    text.split("\\n").flat_map(|part| part.split(|sign: char| !sign.is_ascii_alphanumeric() && !"+/=".contains(sign)))
}

fn is_random(word: &str) -> bool {
    word.len() >= LONG
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=_-".contains(&byte))
        && word.split(['/', '_', '-', '=']).any(|part| part.len() >= 10 && is_scrambled(part) && !is_hex(part))
        && is_scrambled(word)
}

fn has_random_word(line: &str) -> bool {
    base64_runs(line).any(is_random)
}

/// Whether a line as long as those of a PEM, OpenSSH or PGP key comes before any line that says what it belongs to.
fn has_key_line(text: &str) -> bool {
    // Such a line fills one of these blocks wherever it starts. Nearly all code is ruled out by a few bytes of each.
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
    if !text.as_bytes().as_chunks::<32>().0.iter().any(|block| block.iter().all(is_base64)) {
        return false;
    }
    let unlabelled = text.find("-----BEGIN").map_or(text, |label| &text[..label]);
    base64_runs(unlabelled).any(|run| matches!(run.len(), 64 | 70 | 76) && is_random(run))
}
