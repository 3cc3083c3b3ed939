//! What a sweep erases from the text that carry has kept, and when one is due.

use std::sync::Arc;

use carry_redact::{KnownValues, Redactor};

use crate::error::Result;
use crate::project::{Context, Project};
use crate::store::{Snapshot, Swept};

/// A pattern that changes a third of these words is taken to be a mistake. Erasing cannot be undone.
const ORDINARY_TEXT: &str = "Add refunds to the cart page, and keep all prices in cents. Never push before the tests \
    have passed. I chose a small table because it is quick to read, then ran `cargo test` in ./src with 2 failures. \
    Should expired coupons be hidden? The next step is to write down what was changed, and why that seemed right. ";

/// Masks known values and patterns, and nothing else. The built-in rules were applied when the text was written.
#[derive(Clone)]
pub(crate) struct Eraser(Redactor);

impl Eraser {
    pub(crate) fn of_values(known: &Arc<KnownValues>) -> Self {
        Self(Redactor::without_rules().with_known(known))
    }

    pub(crate) fn redactor(&self) -> &Redactor {
        &self.0
    }

    pub(crate) fn erase(&self, text: &mut String) {
        self.0.redact_in_place(text);
    }

    pub(crate) fn erased(&self, text: &str) -> String {
        self.0.redact(text).into_string()
    }

    pub(crate) fn finds_in(&self, text: &str) -> bool {
        self.erased(text) != text
    }

    /// Adds those of `patterns` that are fit to erase with, and puts the others in `too_wide`.
    fn with_patterns(mut self, patterns: &[String], too_wide: &mut Vec<String>) -> Self {
        for pattern in patterns {
            let pattern = std::slice::from_ref(pattern);
            // A project is opened only if its patterns are valid.
            match Redactor::without_rules().with_patterns(pattern) {
                Ok(alone) if is_too_wide(&alone) => too_wide.extend_from_slice(pattern),
                _ => self.0 = self.0.clone().with_patterns(pattern).unwrap_or(self.0),
            }
        }
        self
    }
}

fn is_too_wide(redactor: &Redactor) -> bool {
    let text = ORDINARY_TEXT.repeat(8);
    let masked = redactor.redact(&text);
    let left = masked.split_whitespace().filter(|word| !word.contains("[REDACTED:")).count();
    left * 3 < text.split_whitespace().count() * 2
}

/// A project's erasers.
pub(crate) struct Erasers {
    /// For what belongs to the project.
    pub(crate) own: Eraser,
    /// For the rules of all projects. It lacks the repository's patterns, which may have come with a clone.
    pub(crate) users: Eraser,
    /// The patterns that both leave out.
    pub(crate) too_wide: Vec<String>,
}

impl Project {
    pub(crate) fn erasers(&self) -> &Erasers {
        self.erasers.get_or_init(|| {
            let mut too_wide = Vec::new();
            let users = Eraser::of_values(self.secrets.known());
            let users = users.with_patterns(&self.options.extra_patterns, &mut too_wide);
            let own = users.clone().with_patterns(&self.options.project_patterns, &mut too_wide);
            Erasers { own, users, too_wide }
        })
    }

    /// Saves hashes of the secrets that it has learned. The store must be locked.
    pub(crate) fn save_secrets(&self) -> Result<()> {
        self.secrets.save(self.marked_patterns().next().is_some())
    }

    /// What a sweep would erase now. `None` until [`Self::save_secrets`] has made that possible to say.
    pub(crate) fn sweep_mark(&self) -> Option<Swept> {
        let key = self.secrets.key();
        let patterns = self.marked_patterns().map(|pattern| Some(key?.digest(&pattern))).collect::<Option<_>>()?;
        Some(Swept { patterns, values: self.secrets.digest()? })
    }

    /// A pattern that moves to the user's settings reaches further, so it counts as a new one.
    fn marked_patterns(&self) -> impl Iterator<Item = String> {
        let users = self.options.extra_patterns.iter().map(|pattern| format!("user {pattern}"));
        users.chain(self.options.project_patterns.iter().map(|pattern| format!("project {pattern}")))
    }
}

impl Context<'_> {
    /// Whether the store, or what this command has read for it, may hold a word that is to be erased.
    pub(crate) fn is_sweep_due(&self, snapshot: &Snapshot) -> bool {
        let is_swept = self.project.sweep_mark().is_some_and(|mark| snapshot.state().swept.covers(&mark));
        !is_swept || self.secrets_version != self.project.secrets.version()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_pattern_that_ruins_ordinary_text_is_too_wide() {
        let check = |pattern: &str| is_too_wide(&Redactor::without_rules().with_patterns(&[pattern.into()]).unwrap());
        for pattern in [".", r"\w+", "(?s).*", r"\S{3,}", "[a-z]", "e", r"\s", ".{500,}"] {
            assert!(check(pattern), "{pattern}");
        }
        for pattern in ["swordfish", "session", "the", r"\d+", "[a-f0-9]{8}", r"\w{20,}", r"ACME-\d+"] {
            assert!(!check(pattern), "{pattern}");
        }
    }
}
