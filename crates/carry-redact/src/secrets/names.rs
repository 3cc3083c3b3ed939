//! What a name says about the value that it is given.

use std::ops::Range;

use crate::edit::MASK;
use crate::text::{after_escape, ends_with_any, is_listed, skip, skip_back, words_backwards};

/// Words that may follow the telling one, as in `API_KEY_PROD` and `SECRET_KEY_BASE`.
const QUALIFIERS: &str = "prod production dev staging test live local ci old new value data base b raw plain hex str string confirm confirmation v";
const PASSWORD_ENDINGS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "passwort",
    "storepass",
    "keypass",
    "requirepass",
    "sshpass",
    "dbpass",
];
const PASSWORD_OWNERS: &str = "db database mysql pg postgres redis mongo smtp mail email imap ftp ssh ldap admin root user login auth proxy sudo become bind wifi default";
const KEY_OWNERS: &str = "api secret private access auth encryption signing master license licence client app account subscription service role admin consumer shared preshared hmac jwt deploy";
/// A token or a key after one of these words is an id, a position or a piece of syntax.
pub(super) const HARMLESS_OWNERS: &str = "public pub publishable cache idempotency primary foreign partition sort storage object page next continuation cancellation cancel sync resume pad eos bos unk design gpg";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Class {
    Password,
    Secret,
}

pub(crate) struct Name<'a> {
    pub(crate) text: &'a str,
    pub(crate) range: Range<usize>,
    /// What precedes it, for a name of two words such as `API key`.
    before: &'a str,
}

impl<'a> Name<'a> {
    /// The name that `keyword` is part of, unless that is the kind in a mask.
    pub(crate) fn around(text: &'a str, keyword: Range<usize>) -> Option<Self> {
        let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
        let start = after_escape(text, skip_back(text, keyword.start, 64, is_in_name)).min(keyword.start);
        let range = start..skip(text, keyword.end, 32, is_in_name);
        (!text[..start].ends_with(MASK)).then(|| Self { text: &text[range.clone()], range, before: &text[..start] })
    }

    /// `text` as a name, if it could be one.
    pub(crate) fn whole(text: &'a str) -> Option<Self> {
        Self::around(text, 0..0).filter(|name| name.range.end == text.len() || text.len() > 32).map(|_| Self {
            text,
            range: 0..text.len(),
            before: "",
        })
    }

    /// Written like an environment variable.
    pub(crate) fn is_upper_case(&self) -> bool {
        !self.text.bytes().any(|byte| byte.is_ascii_lowercase())
    }

    pub(crate) fn is_option(&self) -> bool {
        self.text.starts_with('-')
    }

    /// Whether `value` only spells a name of several words in another way, as a constant's value often does.
    pub(crate) fn is_spelled_by(&self, value: &str) -> bool {
        let letters = |text: &'_ str| -> Vec<_> {
            text.bytes().filter(|byte| !b"_-".contains(byte)).map(|byte| byte.to_ascii_lowercase()).collect()
        };
        words_backwards(self.text).nth(1).is_some() && letters(self.text) == letters(value)
    }

    /// Whether its last word is `secret`, which unlike `token` and `key` names little else.
    pub(crate) fn is_secret(&self) -> bool {
        ends_with_any(self.text, &["secret", "secret_key", "secretkey"])
    }

    /// Whether its last word is `pat`, which is a personal access token or a pattern.
    pub(crate) fn is_pat(&self) -> bool {
        ends_with_any(self.text, &["_pat", "-pat"])
    }

    /// Whether it is a bare `key` that someone offers: `my key`, `use this key`.
    pub(crate) fn is_offered_key(&self) -> bool {
        self.text == "key" && ends_with_any(self.before, &["my ", "our ", "this ", "new "])
    }

    /// What it names, and whether it leaves no doubt of that. `token` and `pass` also name many harmless things.
    pub(crate) fn meaning(&self) -> Option<(Class, bool)> {
        let mut words = words_backwards(self.text).skip_while(|word| is_listed(word, QUALIFIERS));
        let (last, owner) = (words.next()?, words.next());
        let word_before = self
            .before
            .strip_suffix(' ')
            .map(|before| &before[skip_back(before, before.len(), 16, |byte| byte.is_ascii_alphabetic())..]);
        let is_owner = |word: &&str| {
            is_listed(word, "api access secret private license db admin root") || is_listed(word, HARMLESS_OWNERS)
        };
        let word_before = word_before.filter(is_owner);
        let owned_by = |owners| owner.or(word_before).is_some_and(|owner| is_listed(owner, owners));
        let is_variable = self.is_upper_case() && owner.is_some();
        if ends_with_any(last, PASSWORD_ENDINGS) {
            Some((Class::Password, !owned_by("no has is show hide forgot require use ask")))
        } else if is_listed(last, "pass pwd pw psk") {
            let is_test_result = self.text == "PASS";
            // A connection string's `Pwd` and a network's `psk` mean nothing else.
            let is_certain =
                is_variable || self.is_option() || owned_by(PASSWORD_OWNERS) || matches!(self.text, "Pwd" | "psk");
            (!is_test_result).then_some((Class::Password, is_certain))
        } else if owned_by(HARMLESS_OWNERS) {
            None
        } else if ends_with_any(last, &["secret", "token"]) {
            Some((
                Class::Secret,
                self.is_upper_case() || owned_by(KEY_OWNERS) || owned_by("refresh bearer session webhook"),
            ))
        } else if ends_with_any(last, &["apikey", "secretkey", "accesskey", "authkey"])
            || (is_listed(last, "key") && owned_by(KEY_OWNERS))
        {
            Some((Class::Secret, true))
        } else if is_listed(last, "pat") && owner.is_some() {
            Some((Class::Secret, false))
        } else {
            let is_weak = is_listed(last, "key salt pepper sk") && is_variable;
            (is_weak || is_listed(last, "auth credential credentials creds")).then_some((Class::Secret, false))
        }
    }
}

/// Whether a table's column of this name holds secrets.
pub(super) fn is_secret_column(name: &str) -> bool {
    Name::whole(name).and_then(|name| name.meaning()).is_some()
}

/// Whether a variable, a field or a file of this name holds a secret: `$API_TOKEN`, `.data.password`, `secrets/db`.
pub(crate) fn names_secret(name: &str) -> bool {
    let mut parts =
        name.split(|sign: char| !sign.is_ascii_alphanumeric() && !"_-".contains(sign)).filter(|part| !part.is_empty());
    let last = parts.next_back().and_then(|last| if last == "txt" { parts.next_back() } else { Some(last) });
    let is_named = last
        .and_then(Name::whole)
        .is_some_and(|name| name.meaning().is_some() && !is_listed(name.text, "auth pwd passwd"));
    is_named || name.ends_with(".key") || name.contains("/run/secrets/")
}
