//! Collects the secrets that redaction comes across, and decides which are worth looking for elsewhere.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use super::SHORTEST_KNOWN;
use crate::edit::{Edit, MASK};
use crate::secrets::value;

/// The secrets that [noting](crate::Redactor::noting) redactors have recognised by their context.
#[derive(Default)]
pub struct Findings(Mutex<BTreeSet<String>>);

impl Findings {
    /// Takes out the secrets that were noted. Short and common values are not among them.
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner)).into_iter().collect()
    }

    /// Notes what `edits` mask in `text`.
    pub(crate) fn note(&self, text: &str, edits: &[Edit]) {
        for edit in edits {
            let found = &text[edit.range.clone()];
            let secret = match edit.guessed_kind() {
                Some("url-credentials") => found.split_once(':').map_or(found, |(_, password)| password),
                Some("password" | "secret" | "auth-header") => found,
                _ => continue,
            };
            if is_worth_knowing(secret) {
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
pub(super) fn is_worth_knowing(secret: &str) -> bool {
    secret.len() >= SHORTEST_KNOWN
        && !secret.contains(MASK)
        && !secret.contains(char::is_control)
        && !secret.bytes().all(|byte| byte.is_ascii_digit())
        && (value::looks_like_password(secret) || value::is_random(secret, 12))
}
