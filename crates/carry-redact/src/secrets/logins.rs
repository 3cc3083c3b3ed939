//! A password in a sentence that says how to log in, and never uses the word.

use std::ops::Range;

use super::looks::{Look, is_address, is_hex, look, may_be_more_than_plain};
use super::sentences::{after_user, has_user};
use super::spaces::is_dashed_phrase;
use super::words::words_after;
use crate::edit::MASK;
use crate::text::{byte, skip, starts_word};

pub(super) const VERBS: &[&str] = &[
    "log in",
    "login",
    "log on",
    "logon",
    "log me in",
    "logged in",
    "logging in",
    "logs in",
    "sign in",
    "signin",
    "signed in",
    "signing in",
    "authenticate",
    "unlock",
    "decrypt",
    "connect as",
    "ssh in",
    "ssh as",
];

/// `log in as admin with X`, `sign in with ada@shop.test and X`, `login is ada / X`.
pub(super) fn password(text: &str, verb: Range<usize>) -> Option<Range<usize>> {
    let start = skip(text, verb.end, 3, |byte| byte.is_ascii_lowercase() || byte == b':');
    if !starts_word(text, verb.start) || byte(text, start) != b' ' {
        return None;
    }
    // Whether the word before leads to an account, and whether it leads to a password.
    let (mut expects_user, mut expects_password) = (true, false);
    let mut knows_user = false;
    for word in words_after(text, start).take(10) {
        // A command's options have rules of their own.
        let is_option = word.text.len() > 1 && word.text.starts_with('-');
        if is_option || word.text.contains(MASK) || text[word.range.start..].starts_with(&text[verb.clone()]) {
            return None;
        }
        if let Some(password) = after_user(text, &word).filter(|_| expects_user) {
            return Some(password);
        }
        let least = if knows_user { Look::Mixed } else { Look::Chosen };
        if expects_password && may_be_more_than_plain(word.text) && look(word.text) >= least && !is_hex(word.text) {
            return Some(word.range);
        }
        if expects_password && is_dashed_phrase(word.text) {
            return Some(word.range);
        }
        // What a login fails with is an error.
        if word.ends_sentence() || word.is("fail fails failed failing crashes returns responds") {
            return None;
        }
        let is_user = (is_address(word.text) && word.text.contains('@'))
            || (!word.is("and with w/ using") && has_user(text, word.range.end));
        knows_user |= is_user;
        expects_user = word.is("as with using is use via still") || word.punctuation.contains(':');
        expects_password = word.is("with w/ using")
            || (knows_user && word.is("and / -"))
            || (is_user && look(word.text) != Look::Plain);
    }
    None
}
