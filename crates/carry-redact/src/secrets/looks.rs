//! How much a word looks like a secret, whatever stands around it.

use super::value;
use crate::text::{byte, eat, is_listed, skip, words_backwards};
use crate::vocabulary::is_common;

/// The more a word looks like a secret, the less its context has to say so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Look {
    /// It plainly has another role: a path, an address, a version, a variable.
    Harmless,
    /// Letters alone, as in any word: `swordfish`.
    Plain,
    /// Digits alone.
    Number,
    /// Words with digits, which could also be a name: `hunter2`, `blue-fox-42`.
    Mixed,
    /// An uncommon word with a number, as people make up passwords and little else: `Winter2026`, `heron417`.
    Chosen,
    /// Nothing that a person would call a thing: `Tr0ub4dor&3`, `kQ7zx9Rb`.
    Odd,
}

/// For each letter, those that often follow it in English and in code.
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxy",
    "aeijlorstuy",
    "acehiklortuy",
    "adegilorsuy",
    "abcdefgilmnopqrstuvwxy",
    "aefilorstuy",
    "aeghilnorsuy",
    "aeimortuy",
    "abcdefgklmnoprstvxz",
    "aeosu",
    "aeins",
    "adefilostuvy",
    "abeimopsuy",
    "acdefgiklmnopstuvy",
    "abcdefgiklmnoprstuvwxy",
    "aehiloprstuy",
    "lu",
    "abcdefgiklmnoprstuvwy",
    "acehiklmopqstuwy",
    "acehiloprstuwy",
    "abcdefgilmnoprst",
    "aeio",
    "aehinors",
    "aceipt",
    "elmnopst",
    "aeio",
];
const SYMBOLS: &[u8] = b"!@#$%^&*+~?";
/// Names of algorithms, protocols and tools that come with a number.
const TERMS: &str = "base sha md aes rsa hs rs es ps argon pbkdf bcrypt scrypt oauth utf ed ecdsa x pkcs tls ssl http ipv wpa ntlm ntlmv \
    rfc cve iso fido log4j auth scram python node java php ubuntu win windows postgres pg mysql sqlite gpt int uint float varchar char \
    md5sum uuid uuidv v version step phase line port";
/// What is named with its version, of at most three digits.
const PRODUCTS: &str = "firefox safari chrome chromium edge opera ios android macos debian fedora angular react vue django rails laravel \
    spring dotnet redis mongo mongodb mariadb oracle iphone pixel";
const UNITS: &str = "ms s sec secs min mins h hr hrs d days px rem em kb mb gb tb k m x bit bits byte bytes char chars digit digits \
    st nd rd th fa am pm password";

/// A quick test that passes over plain words, which is most of them.
pub(crate) fn may_be_more_than_plain(word: &str) -> bool {
    word.len() >= 4 && (word.bytes().any(|byte| byte.is_ascii_digit() || SYMBOLS.contains(&byte)) || is_scrambled(word))
}

pub(crate) fn look(word: &str) -> Look {
    let core = word.trim_end_matches(['!', '?', '*']);
    if core.len() < 4 || value::is_placeholder(word) || value::is_location(core) {
        return Look::Harmless;
    }
    if core.bytes().all(|byte| byte.is_ascii_digit()) {
        return Look::Number;
    }
    if !core.contains(char::is_alphabetic) || core.contains(' ') || is_address(core) || is_file_name(core) {
        return Look::Harmless;
    }
    let has_digit = core.bytes().any(|byte| byte.is_ascii_digit());
    let has_symbol =
        core.trim_start_matches(['*', '#', '@', '!', '&', '~', '$']).bytes().any(|byte| SYMBOLS.contains(&byte));
    let is_call = core
        .split_once(['(', '['])
        .is_some_and(|(name, _)| value::is_words(name.trim_end_matches('!')) && !is_scrambled(name));
    let is_markup =
        core.starts_with('\\') || ["://", "](", "=\"", "{\"", ",\""].iter().any(|signs| core.contains(signs));
    let is_markup = is_markup || eat(core, 0, &["sha256:", "sha1:", "md5:"]).is_some();
    let is_code = is_call
        || is_markup
        || value::is_call(core)
        || core.contains("::")
        || core.starts_with("--")
        || is_setting(core);
    if is_code || value::is_version_or_time(core) {
        return Look::Harmless;
    }
    let is_shortcut = eat(core, 0, &["ctrl+", "cmd+", "alt+", "shift+", "meta+"]).is_some();
    let is_variable = core.contains('_')
        && !core.contains(char::is_lowercase)
        && value::is_reference(core.trim_end_matches(|last: char| last.is_ascii_digit()));
    if is_shortcut || is_variable || is_product(core) {
        return Look::Harmless;
    }
    if is_scrambled(core) {
        return Look::Odd;
    }
    if is_term(core) || core.contains(['/', '=', '\\', '<', '>', '|']) || value::is_reference(core) {
        return Look::Harmless;
    }
    // `root@db01` is an account, and `ctrl+f5` two keys.
    let is_joined = !core.contains(char::is_uppercase) && !core.contains(['!', '#', '$', '%', '^', '&', '*']);
    match (word.len() >= 6, has_digit, has_symbol) {
        (true, true, true) if !is_joined => Look::Odd,
        (true, true, false) if word.ends_with('!') && core.contains(char::is_uppercase) => Look::Odd,
        (true, true, false) if is_chosen(core) => Look::Chosen,
        (true, true, _) | (true, _, true) => Look::Mixed,
        _ if has_digit || has_symbol || value::is_expression(core) => Look::Harmless,
        _ => Look::Plain,
    }
}

/// A host or a version has a shorter number, or one that starts with 0.
fn is_chosen(word: &str) -> bool {
    let letters = word.trim_end_matches(|last: char| last.is_ascii_digit());
    let number = &word[letters.len()..];
    let least = if letters.contains(char::is_uppercase) { 2 } else { 3 };
    number.len() >= least
        && !number.starts_with('0')
        && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
        && letters.contains(char::is_lowercase)
        && words_backwards(letters).any(|word| word.len() >= 4 && !is_common(word))
}

/// Whether the letters and digits of `word` follow one another as they do in no language.
pub(crate) fn is_scrambled(word: &str) -> bool {
    if word.len() < 7 {
        return false;
    }
    // Both are counted in halves. A number within a word says nothing either way.
    let (mut pairs, mut roughness) = (0, 0);
    for &[first, second] in word.as_bytes().array_windows() {
        let (weight, rough) = match (first, second) {
            (b'a'..=b'z', b'A'..=b'Z') => (2, 1),
            (b'a'..=b'z' | b'A'..=b'Z', b'a'..=b'z' | b'A'..=b'Z') => {
                (2, if often_follows(first, second) { 0 } else { 2 })
            }
            (b'a'..=b'z' | b'A'..=b'Z', b'0'..=b'9') | (b'0'..=b'9', b'a'..=b'z' | b'A'..=b'Z') => (2, 2),
            _ => (0, 0),
        };
        pairs += weight;
        roughness += rough;
    }
    roughness >= 8 && roughness * 8 >= pairs * 3 && is_one_piece(word)
}

fn often_follows(first: u8, second: u8) -> bool {
    FOLLOWERS[usize::from(first.to_ascii_lowercase() - b'a')]
        .bytes()
        .any(|letter| letter == second.to_ascii_lowercase())
}

/// Whether it has a long row of letters and digits or is groups of one length, unlike `e2e-s3-v2`.
fn is_one_piece(word: &str) -> bool {
    let lengths = || word.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()).map(<[u8]>::len);
    let longest = lengths().max().unwrap_or(0);
    longest >= 7 || (longest >= 4 && lengths().filter(|&length| length == longest).count() >= 3)
}

/// Hexadecimal digits, as a commit, a checksum and many an id have. Only a name can tell that they are a key.
pub(crate) fn is_hex(word: &str) -> bool {
    value::is_uuid(word)
        || (word.len() >= 7 && word.trim_start_matches("0x").bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// An e-mail address, or a host with its port.
pub(crate) fn is_address(word: &str) -> bool {
    let is_host = |host: &str| {
        host.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b".-".contains(&byte))
    };
    let is_email = word.split_once('@').is_some_and(|(_, host)| is_host(host) && host.contains('.'));
    let has_port = word.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    is_email || has_port
}

/// `NAME=value`, which its name speaks for.
pub(crate) fn is_setting(word: &str) -> bool {
    word.trim_end_matches('=')
        .split_once('=')
        .is_some_and(|(name, _)| name.len() > 2 && value::is_words(name) && !is_scrambled(name))
}

/// A file's or a host's name, or a field: it ends in a dot and a few small letters.
fn is_file_name(word: &str) -> bool {
    word.rsplit_once('.').is_some_and(|(stem, ending)| {
        let is_ending = (1..=8).contains(&ending.len()) && ending.bytes().all(|byte| byte.is_ascii_lowercase());
        is_ending && stem.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-/*".contains(&byte))
    })
}

/// `Safari17`, or an encoding such as `utf8mb4_bin`.
fn is_product(word: &str) -> bool {
    let name = word.trim_end_matches(|last: char| last.is_ascii_digit());
    let version = &word[name.len()..];
    word.starts_with("utf8") || ((1..=3).contains(&version.len()) && version != "123" && is_listed(name, PRODUCTS))
}

/// `sha256`, `OAuth2`, `30min`, `12-character`, or a ticket such as `AUTH-123`.
fn is_term(word: &str) -> bool {
    let letters = skip(word, 0, 16, |byte| byte.is_ascii_alphabetic());
    let digits = skip(word, 0, 6, |byte| byte.is_ascii_digit());
    let rest = word[letters..].trim_start_matches(['-', '#']);
    let is_ticket = byte(word, letters) == b'-'
        && !word.contains(char::is_lowercase)
        && rest.bytes().all(|byte| byte.is_ascii_digit());
    let is_measure = digits > 0
        && (is_listed(&word[digits..], UNITS)
            || matches!(byte(word, digits), b'-' | b'+') && value::is_words(&word[digits + 1..]));
    let is_plain = rest.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    is_ticket
        || is_measure
        || (is_listed(&word[..letters], TERMS)
            && byte(rest, 0).is_ascii_digit()
            && is_plain
            && !rest.starts_with("123"))
}
