//! Where a value ends, and whether it is a secret or only stands for one.

use std::ops::Range;

use super::looks::is_scrambled;
use crate::text::{byte, eat, ends_with_any, is_listed, skip, words_backwards};

/// No secret on one line is longer.
pub(crate) const LONGEST: usize = 8 << 10;

const NOTHING: &str = "null nil none undefined true false yes no on off empty unset str string int bool boolean any text bytes number required optional";
const STAND_INS: &str =
    "your yours here example placeholder changeme change replace redacted masked hidden dummy todo tbd xxx xxxx insert";
const TELLING_WORDS: &str =
    "password passwd passphrase pass pwd pw secret token key apikey credential credentials auth";
/// Words that follow `password is` or `--password` in prose and are not known by their ending.
const PROSE: &str = "a an and are as at but by can for from if in is it must not now of or so that the then this to was when will with \
    argument bad blank both correct default different env error field file flag fine given gone good incorrect input instead invalid \
    kept known long lost mandatory necessary never null okay option parameter plain plaintext present prompt public private random read \
    ready reset right safe same secure sent set short shown simple strong there unknown unsafe insecure used valid value varchar weak \
    written wrong above below again auth header hash scheme token tokens credentials prefix format";

pub(crate) struct Value {
    /// Without its quotes.
    pub(crate) range: Range<usize>,
    pub(crate) quoted: bool,
    /// The position after it and its quotes.
    pub(crate) after: usize,
}

impl Value {
    /// The quoted text or the bare word that starts at `at`.
    pub(crate) fn at(text: &str, at: usize) -> Self {
        // Code marks a text as bytes or Unicode with a letter before its quote.
        let at = at + usize::from(matches!(text.as_bytes()[at..], [b'b' | b'u' | b'N' | b'E', b'"' | b'\'', ..]));
        let quotes =
            [("\"", "\""), ("'", "'"), ("`", "`"), ("\\\"", "\\\""), ("\\\\\\\"", "\\\\\\\""), ("“", "”"), ("‘", "’")];
        let Some((open, close)) = quotes.into_iter().find(|(open, _)| text[at..].starts_with(open)) else {
            return Self::bare(text, at);
        };
        let start = at + open.len();
        // A quote before one of these closes a text that the name was part of, as in `print("password: " + x)`.
        if byte(text, start) <= b' ' || b",);".contains(&byte(text, start)) || text[start..].starts_with("\\n") {
            return Self { range: at..at, quoted: false, after: at };
        }
        let mut end = start;
        while end < text.len().min(start + LONGEST) && byte(text, end) >= b' ' {
            if text.as_bytes()[end..].starts_with(close.as_bytes()) {
                return Self { range: start..end, quoted: true, after: end + close.len() };
            }
            end += if byte(text, end) == b'\\' { 2 } else { 1 };
        }
        // The text is cut off within the value.
        if end >= text.len() && text.len() - start > 64 {
            return Self { range: start..text.len(), quoted: true, after: text.len() };
        }
        Self::bare(text, start)
    }

    /// The value itself, of the `text` that it was found in.
    pub(crate) fn text<'a>(&self, text: &'a str) -> &'a str {
        &text[self.range.clone()]
    }

    fn bare(text: &str, start: usize) -> Self {
        let mut end = start;
        for (offset, letter) in text[start..].char_indices().take(LONGEST) {
            let at = start + offset;
            let next = byte(text, at + 1);
            let stops = match letter {
                '"' | '\'' | '`' => !next.is_ascii_alphanumeric(),
                '\\' => b"nrt\"\\\n\r".contains(&next) || eat(text, at + 1, &["u001b"]).is_some(),
                '<' => next == b'/',
                '&' | ';' | ',' => next == b'&' || starts_pair(text, at + 1),
                // From here on are the scripts that are written without spaces, and their punctuation.
                _ => letter <= ' ' || letter.is_whitespace() || letter >= '\u{2000}',
            };
            if stops {
                break;
            }
            end = at + letter.len_utf8();
        }
        let mut word = &text[start..end];
        while let Some(last) = word.bytes().last().filter(|_| !word.ends_with("...")) {
            let is_outside = match last {
                b')' => !word.contains('('),
                b']' => !word.contains('['),
                b'}' => !word.contains('{'),
                _ => b".,;:".contains(&last),
            };
            if !is_outside {
                break;
            }
            word = &word[..word.len() - 1];
        }
        Self { range: start..start + word.len(), quoted: false, after: start + word.len() }
    }
}

/// Whether the next `name=` of a query or a connection string starts at `at`.
fn starts_pair(text: &str, at: usize) -> bool {
    let end = skip(text, at, 32, |byte| byte.is_ascii_alphabetic() || byte == b'_');
    end > at + 1 && byte(text, end) == b'='
}

/// Nothing, a mask, a variable of a shell or a template, or words that ask for the real value.
pub(crate) fn is_placeholder(value: &str) -> bool {
    let value = value.trim_start_matches('\\');
    let enclosed = |open, close| value.starts_with(open) && (value.ends_with(close) || is_words(&value[1..]));
    let is_variable = match value.as_bytes() {
        [b'$' | b'#' | b'%' | b'{', b'{' | b'(', ..] | [b'<', b'%', ..] | [b'$', b'0'..=b'9'] | [b'%', b'a'..=b'z'] => {
            true
        }
        [b'$', ..] => {
            let end = skip(value, 1, 64, |byte| byte.is_ascii_alphabetic() || b"_:.".contains(&byte));
            let is_upper_case = !value.bytes().any(|byte| byte.is_ascii_lowercase()) && end > 2;
            is_upper_case || end == value.len() || b"-[(/".contains(&byte(value, end))
        }
        _ => {
            enclosed('<', '>') || enclosed('{', '}') || enclosed('[', ']') || enclosed('%', '%') || value.contains("${")
        }
    };
    is_variable
        || value.len() < 3
        || value.starts_with("[RED")
        || value.starts_with("REDACTED")
        || value.ends_with("...")
        || value.ends_with('…')
        || value.contains("***")
        || value.chars().all(|letter| !letter.is_alphanumeric() || matches!(letter, 'x' | 'X'))
        || is_listed(value, NOTHING)
        || (is_words(value)
            && words_backwards(value).any(|word| is_listed(word, STAND_INS))
            && (is_phrase(value) || is_reference(value)))
}

/// A path or an address, which says where a secret is.
pub(crate) fn is_location(value: &str) -> bool {
    let scheme = skip(value, 0, 16, |byte| byte.is_ascii_lowercase());
    let folder = skip(value, 1.min(value.len()), 16, |byte| byte.is_ascii_lowercase());
    eat(value, 0, &["./", "../", "~/", "/Users/", "arn:"]).is_some()
        || eat(value, 1, &[":\\"]).is_some()
        || ends_with_any(value, &[".json", ".yaml", ".yml", ".toml", ".txt", ".pem", ".p12", ".env"])
        || value[scheme..].starts_with("://")
        || (value.starts_with('/') && folder > 3 && matches!(byte(value, folder), b'/' | 0))
}

/// `name(…)` or `name[…]`, or as much of that as comes before a space or a quote.
pub(crate) fn is_call(value: &str) -> bool {
    let end = skip(value, 0, 128, |byte| byte.is_ascii_alphanumeric() || b"_.:?!".contains(&byte));
    let is_name = value[..end].split(['.', ':', '_', '?', '!']).all(is_name_part)
        || (end >= 8 && is_words(&value[..end]) && !is_scrambled(&value[..end]));
    let is_column = is_listed(&value[..end], "char varchar nvarchar varchar2 binary varbinary");
    end > 0
        && (is_name || &value[end..] == "()")
        && b"([<{".contains(&byte(value, end))
        && (is_column || end + 1 == value.len() || !byte(value, end + 1).is_ascii_digit())
}

/// Code that gives a value: a call, a field, a type, a borrow.
pub(crate) fn is_expression(value: &str) -> bool {
    let inner =
        value.trim_start_matches(['&', '*', '!', '@', ':', '(', '[', '{', '|', '_', '.']).trim_end_matches(['?', '!']);
    let is_path = inner.contains(['.', ':']) || inner.contains("->");
    let is_names = inner.split(['.', ':', '_', '?', '-', '>']).all(is_name_part) && !byte(inner, 0).is_ascii_digit();
    is_call(inner)
        || value.starts_with(['[', '{', '('])
        || (is_names && (is_path || !value.starts_with(inner)))
        || is_reference(inner)
}

/// Letters, with few capitals and at most the digits of a `utf8` or a `sha256`.
fn is_name_part(part: &str) -> bool {
    let words = words_backwards(part).count();
    let mut numbers = part.split(|letter: char| letter.is_ascii_alphabetic()).filter(|number| !number.is_empty());
    let is_sized =
        numbers.next().is_none_or(|size| is_listed(size, "8 16 32 64 256 512 25519")) && numbers.next().is_none();
    is_sized && (words <= 2 || words * 4 <= part.len())
}

/// The name of a variable or a type that has to do with secrets: `db_password`, `API_TOKEN`, `SecretStr`.
pub(crate) fn is_reference(value: &str) -> bool {
    let is_name = value.split(['_', '.']).all(is_name_part) && words_backwards(value).nth(1).is_some();
    let is_telling =
        |word| is_listed(word, TELLING_WORDS) || is_listed(word, "string str field type input array buffer value");
    is_name && words_backwards(value).any(is_telling)
}

/// A quoted text that is a message, a caption or a variable's name.
pub(crate) fn is_label(value: &str) -> bool {
    let is_sentence = value.contains(' ')
        && (value.starts_with(char::is_uppercase)
            || value.split(' ').any(|word| is_listed(word, TELLING_WORDS) || is_listed(word, "must is not")));
    let is_variable = value.contains(['_', '.'])
        && is_reference(value)
        && (value.contains('.') || !value.contains(char::is_lowercase));
    is_sentence || is_variable || value == "Password"
}

/// An English word of the kind that describes a password rather than being one.
pub(crate) fn is_ordinary_word(value: &str) -> bool {
    let endings = ["ed", "ing", "ly", "ble", "ion", "ive", "ent", "ous", "less", "where"];
    is_words(value) && (is_listed_as_ordinary(value) || ends_with_any(value, &endings))
}

/// Like [`is_ordinary_word`], with no guess from the word's ending.
pub(crate) fn is_listed_as_ordinary(value: &str) -> bool {
    is_listed(value, PROSE) || is_listed(value, NOTHING)
}

pub(crate) fn is_words(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_alphabetic() || b"-_ .".contains(&byte))
}

/// Short words and small numbers joined by dashes or the like: `learn-pipeline-v2`, `UTF-8`, `2026-01-31`.
pub(crate) fn is_phrase(value: &str) -> bool {
    value.split(['-', '_', '.', '/', ' ', ':']).all(|part| {
        let is_word = part.len() <= 15
            && (part.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
                || part.bytes().all(|byte| byte.is_ascii_uppercase()));
        is_word || part.len() <= 3 || (part.len() == 4 && part.bytes().all(|byte| byte.is_ascii_digit()))
    })
}

/// Made by a machine: at least `length` bytes that are neither words nor code.
pub(crate) fn is_random(value: &str, length: usize) -> bool {
    if value.len() < length {
        return false;
    }
    let is_names =
        value.split(['-', '_', '.', '/', ':']).all(is_name_part) && words_backwards(value).all(|word| word.len() < 20);
    let is_number = value.len() < 16 && value.bytes().all(|byte| byte.is_ascii_digit() || b"_.,".contains(&byte));
    let is_token = value.bytes().all(|byte| byte.is_ascii_graphic())
        && !is_call(value)
        && !is_placeholder(value)
        && !is_location(value);
    is_token && !is_names && !is_number && !is_phrase(value)
}

/// `^1.7.0`, `0.7.0-rc1` or `2026-01-31T10:00`, as follows the name of a package or a test.
pub(crate) fn is_version_or_time(value: &str) -> bool {
    let mut parts = value.trim_start_matches(['^', '~', '>', '=', 'v']).splitn(3, '.');
    let is_number = |part: &str| (1..=3).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_version = (0..3).all(|_| parts.next().and_then(|part| part.split(['-', '+']).next()).is_some_and(is_number));
    is_version || has_form(value, "2000-00-00T00:")
}

pub(crate) fn is_uuid(value: &str) -> bool {
    value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

/// Whether `value` starts as `form` does, with any digit for a 0.
fn has_form(value: &str, form: &str) -> bool {
    form.bytes().enumerate().all(|(at, wanted)| match wanted {
        b'0' => byte(value, at).is_ascii_digit(),
        _ => byte(value, at) == wanted,
    })
}

/// As long as a commit's id or a SHA-256 sum.
pub(crate) fn is_hash(value: &str) -> bool {
    matches!(value.len(), 40 | 64) && value.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Made by a person: letters mixed with digits or symbols, or a row of digits.
pub(crate) fn looks_like_password(value: &str) -> bool {
    let inner = value.trim_end_matches(['!', '?', '*']);
    let has_digit = inner.contains(|letter: char| letter.is_ascii_digit());
    let has_symbol = inner.trim_start_matches(['*', '#', '@']).contains(['!', '@', '#', '$', '%', '^', '&', '*', '+']);
    let is_measure =
        inner.split_once(['-', '+']).is_some_and(|(number, unit)| number.parse::<u16>().is_ok() && is_words(unit));
    let is_term = is_listed(
        inner,
        "base64 sha256 sha512 sha-256 aes-256 argon2 argon2id pbkdf2 oauth2 utf-8 ed25519 scram-sha-256",
    );
    let is_mixed = inner.contains(char::is_alphabetic) || inner.bytes().all(|byte| byte.is_ascii_digit());
    value.len() >= 6
        && !value.contains(' ')
        && (has_digit || has_symbol)
        && is_mixed
        && !is_measure
        && !is_term
        && !is_call(value)
}
