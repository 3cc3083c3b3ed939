//! Collects the secrets that redaction comes across, and decides which are worth looking for elsewhere.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use percent_encoding::percent_decode_str;

use super::SHORTEST_KNOWN;
use crate::edit::{self, Edit, MASK};
use crate::outputs;
use crate::secrets::looks::{Look, look};
use crate::secrets::{self, value};
use crate::text::words_backwards;
use crate::vocabulary::is_common;

/// The secrets that [noting](crate::Redactor::noting) redactors have recognised by their context.
#[derive(Default)]
pub struct Findings(Mutex<BTreeSet<String>>);

/// Where a secret was found.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    /// In the user's own words, settings or store of secrets, where even a plain word is meant as the secret.
    User,
    /// In code, output or a reply, where a plain word is as often an example.
    Other,
}

impl Findings {
    /// Takes out the secrets that were noted. Short and common values are not among them.
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner)).into_iter().collect()
    }

    /// Masks and notes the secret in the `output` of a `command` that prints one, such as `gh auth token`. It does not
    /// redact anything else, but notes all the secrets of printed settings, since only the ends of those may be kept.
    pub fn mask_output<'a>(&self, command: &str, output: &'a str) -> Cow<'a, str> {
        if outputs::are_settings(command, output) {
            let mut edits = Vec::new();
            secrets::find(output, &mut edits);
            self.note(output, &edits, Source::Other);
        }
        if !outputs::may_hold_secret(command, output) {
            return Cow::Borrowed(output);
        }
        let edits = edit::find(output, |output, edits| {
            let start = edits.len();
            outputs::find(command, output, edits);
            self.note(output, &edits[start..], Source::User);
        });
        if edits.is_empty() { Cow::Borrowed(output) } else { Cow::Owned(edit::apply(output, 0..output.len(), &edits)) }
    }

    /// Whether programs keep their passwords in a file of this name, so that all of it is worth [reading](Self::mask_file).
    pub fn is_settings_file(path: &str) -> bool {
        outputs::is_settings(path)
    }

    /// Like [`Self::mask_output`], for what a tool has read of the file at `path`, such as `.pgpass` or `master.key`.
    pub fn mask_file<'a>(&self, path: &str, content: &'a str) -> Cow<'a, str> {
        self.mask_output(&format!("cat {}", path.replace([' ', '\\'], "/")), content)
    }

    /// Notes what `edits` mask in `text`.
    pub(crate) fn note(&self, text: &str, edits: &[Edit], source: Source) {
        for edit in edits {
            let found = &text[edit.range.clone()];
            match edit.guessed_kind() {
                Some("url-credentials") => {
                    let (user, password) = found.split_once(':').unwrap_or(("", found));
                    // A password that is also the account's or the database's name is a word of the project.
                    let near = &text[edit.range.end..text.floor_char_boundary(edit.range.end + 256)];
                    let rest = near.split(char::is_whitespace).next().unwrap_or_default();
                    if user != password && !rest.contains(password) {
                        self.add(&percent_decode_str(password).decode_utf8_lossy(), source);
                    }
                }
                Some("aws-key") => {
                    self.add(found.rsplit([',', ':', ' ', '\n', '"', '\'']).next().unwrap_or(found), source)
                }
                Some("password" | "secret" | "auth-header" | "recovery-phrase") => self.add(found, source),
                _ => {}
            }
        }
    }

    pub(super) fn add(&self, secret: &str, source: Source) {
        // The signs at its ends may be the sentence's.
        for secret in [secret, secret.trim_matches('*').trim_end_matches(['?', '!'])] {
            if is_worth_knowing(secret, source) {
                self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(secret.to_owned());
            }
        }
    }
}

impl fmt::Debug for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Findings")
    }
}

/// Whether `secret` is rare enough that every other place where it stands is the secret too.
fn is_worth_knowing(secret: &str, source: Source) -> bool {
    if secret.len() < SHORTEST_KNOWN || secret.contains(MASK) || secret.contains(char::is_control) {
        return false;
    }
    let look = look(secret);
    let words = words_backwards(secret).count();
    let has_own_word = words_backwards(secret).any(|word| word.len() > 2 && !is_common(word));
    let digits = secret.bytes().filter(u8::is_ascii_digit).count();
    let has_own_number = digits >= 5 && !secret.contains("1234");
    // A generator's password may have digits so often that no word is left in it.
    let is_jumbled = secret.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).count() >= 3
        && secret.contains(char::is_uppercase)
        && secret.contains(char::is_lowercase);
    match look {
        Look::Odd | Look::Chosen => true,
        Look::Number => digits >= 12 && has_own_number,
        Look::Mixed => has_own_word || has_own_number || is_jumbled,
        Look::Plain => {
            has_own_word
                && (secret.len() > 12 || !value::is_ordinary_word(secret))
                && (words >= 3 || source == Source::User && secret.len() >= 8)
        }
        Look::Harmless if secret.contains(' ') => {
            has_own_word && (words >= 3 || source == Source::User) && !value::is_label(secret)
        }
        Look::Harmless => source == Source::User && has_own_word && value::is_random(secret, 12),
    }
}
