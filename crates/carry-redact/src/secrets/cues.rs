//! The words with which people speak of a secret.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::looks::{Look, look};
use super::named::OTHER_WORDS;
use super::names::{Class, HARMLESS_OWNERS, Name};
use super::value;
use super::words::{Word, words_after, words_before};
use crate::text::{ends_with_any, is_listed};

/// Every cue has one of these in it.
pub(super) const PASSWORD_KEYWORDS: &[&str] = &["pas", "pw", "psw", "psk", "mdp", "p/w", "cred", "pin", "otp", " code"];
pub(super) const SECRET_KEYWORDS: &[&str] = &["secret", "token", "key", " pat", " seed"];

const PASSWORDS: &str =
    "password passwords passwd passphrase passcode pw pwd mdp psk psw pswd pword p/w passw passord creds credentials";
const OWNERS: &str = "my our your his her their same new old temp db database mysql postgres redis mongo smtp mail email ftp sftp ssh ldap \
    admin root user login proxy sudo wifi vpn router server staging prod production dev test account keystore vault master";
/// A code after one of these words lets someone in.
const CODE_OWNERS: &str =
    "2fa mfa otp totp verification auth authenticator sms security access backup recovery one-time login unlock pin";
/// A key after one of these words is no credential.
const OTHER_KEYS: &str = "the a an that each every which same map hash dict json config translation row unique index lookup host shortcut hot arrow let const var mut";
/// Words that speak of getting in, and so of a password without naming it.
const ACCESS: &str = "login logon log-in signin sign-in authentication sudo wifi wi-fi locked unlock unlocks decrypt decrypts protected encrypted authenticate";
/// What those words have in them, and `log in` and the like.
const ACCESS_SIGNS: &[&str] = &[
    "login",
    "logon",
    "sign",
    "sudo",
    "wifi",
    "wi-fi",
    "lock",
    "crypt",
    "protected",
    "auth",
    "log in",
    "log-in",
    "log on",
    "get in",
];
/// What a word says is about to come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cue {
    /// Something that a person may have chosen, and so may be a plain word.
    Password,
    /// A PIN or a one-time code.
    Code,
    /// A key or a token that can be nothing else, so that even hexadecimal digits are one.
    Credential,
    /// A bare `key` or `token`, which also name many harmless things.
    Doubtful,
}

/// A quick test that passes over text in which no word is a cue.
pub(crate) fn may_be_in(text: &str) -> bool {
    SIGNS.is_match(text)
}

/// Like [`may_be_in`], for the cues of a password.
pub(crate) fn may_be_password_in(text: &str) -> bool {
    SIGNS.find_overlapping_iter(text).any(|sign| sign.pattern().as_usize() >= SECRET_KEYWORDS.len())
}

/// What every cue has in it, those of keys first.
static SIGNS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    // The first letter is left out, since it may be a capital beyond ASCII.
    let elsewhere =
        foreign_names().map(|word| if word.chars().count() > 4 { &word[word.ceil_char_boundary(1)..] } else { word });
    let signs = SECRET_KEYWORDS
        .iter()
        .chain(PASSWORD_KEYWORDS)
        .chain(ACCESS_SIGNS)
        .map(|keyword| keyword.trim())
        .chain(elsewhere);
    AhoCorasick::builder().ascii_case_insensitive(true).build(signs).expect("the signs are few and short")
});

/// What `password` is in other languages, and the Chinese for a secret key.
fn foreign_names() -> impl Iterator<Item = &'static str> {
    OTHER_WORDS.iter().copied().chain(["密钥"])
}

/// Whether these words speak of logging in or unlocking.
pub(crate) fn speak_of_access(words: &[Word]) -> bool {
    words.iter().any(|word| word.is(ACCESS) || word.quoted && word.text.split(' ').any(|part| is_listed(part, ACCESS)))
        || words.windows(2).any(|pair| {
            pair[0].is("log sign get") && pair[1].is("in into") || pair[0].is("basic") && pair[1].is("auth")
        })
}

/// Whether a cue is a word of another language than English.
pub(crate) fn is_foreign(word: &str) -> bool {
    let word = word.trim_end_matches(['?', '!']);
    word.chars().any(|letter| letter.is_alphabetic() && !letter.is_ascii())
        || is_listed(word, "senha passe")
        || ends_with_any(word, &["passwort", "kennwort", "wachtwoord"])
}

/// What `word` speaks of, given the words before it in `text`.
pub(crate) fn cue(text: &str, word: &Word) -> Option<Cue> {
    let name = word.text.trim_end_matches(['?', '!', '*']).trim_end_matches("'s").trim_end_matches("’s");
    let owner = || words_before(text, word.range.start).next().filter(|owner| owner.punctuation.is_empty());
    let is_owned_by = |owners| owner().is_some_and(|owner| owner.is(owners));
    let is_mistyped =
        (6..=9).contains(&name.len()) && name.starts_with("pas") && name.contains('w') && name.ends_with(['d', 'r']);
    if is_listed(name.trim_end_matches("-protected"), PASSWORDS) || (is_mistyped && value::is_words(name)) {
        Some(Cue::Password)
    } else if is_listed(name, "pass") {
        let follows_user =
            words_before(text, word.range.start).take(3).any(|word| word.is("user username login email"));
        let follows_user = follows_user || ends_with_any(&text[..word.range.start], &["user/", "username/", "login/"]);
        let next = words_after(text, word.range.end).next();
        let is_label = next.is_some_and(|next| {
            next.is("phrase") || next.is_last && look(next.text) >= Look::Chosen && owner().is_none()
        });
        (follows_user || is_label || is_owned_by(OWNERS) || is_owned_by("the with and")).then_some(Cue::Password)
    } else if is_listed(name, "pin otp") {
        (name != "pin"
            || text[word.range.end..].starts_with(" for ")
            || is_owned_by(OWNERS)
            || is_owned_by("the sim card"))
        .then_some(Cue::Code)
    } else if is_listed(name, "code codes") {
        is_owned_by(CODE_OWNERS).then_some(Cue::Code)
    } else if is_listed(name, "seed") {
        is_owned_by("totp otp 2fa mfa").then_some(Cue::Credential)
    } else if is_listed(name, "auth") {
        text[word.range.end..].starts_with(" string").then_some(Cue::Credential)
    } else if is_listed(name, "key keys token tokens secret pat apikey") {
        let is_certain = match name.to_ascii_lowercase().trim_end_matches('s') {
            "key" => owner().is_some_and(|owner| {
                owner.text.starts_with(char::is_alphabetic)
                    && !owner.is(OTHER_KEYS)
                    && !owner.is("my our this new your")
            }),
            "pat" => name == "PAT" || is_owned_by("github gitlab my the"),
            _ => true,
        };
        (!is_owned_by(HARMLESS_OWNERS)).then_some(if is_certain { Cue::Credential } else { Cue::Doubtful })
    } else if is_foreign(name) {
        let start = text.floor_char_boundary(word.range.start.saturating_sub("mot de ".len()));
        let phrase = text[start..word.range.end].to_lowercase();
        foreign_names().any(|word| phrase.contains(word)).then_some(Cue::Password)
    } else if name.contains(['_', '-']) {
        match Name::whole(name)?.meaning()? {
            (Class::Password, true) => Some(Cue::Password),
            (Class::Secret, true) => Some(Cue::Credential),
            _ => Some(Cue::Doubtful),
        }
    } else {
        None
    }
}
