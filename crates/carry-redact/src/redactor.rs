//! Puts the secret rules, the user's patterns and the path rules together.

use std::cell::Cell;
use std::sync::Arc;

use regex::{Regex, RegexBuilder};

use crate::edit::{self, Edit};
use crate::known::Source;
use crate::paths::Paths;
use crate::{Ends, Findings, KnownValues, Redacted, secrets, typed};

/// One replacement can uncover another, so a text is redacted until it stops changing. Real text needs three rounds at
/// most; the limit is for a user's pattern that matches anew each time.
const ROUNDS: usize = 12;

/// A user's pattern is no regular expression.
#[derive(Debug, thiserror::Error)]
#[error("the pattern `{pattern}` is not valid: {reason}")]
#[non_exhaustive]
pub struct PatternError {
    /// The pattern.
    pub pattern: String,
    /// What is wrong with it.
    pub reason: String,
}

/// Finds secrets and personal paths. Cheap to make and to clone.
#[derive(Clone, Debug, Default)]
pub struct Redactor {
    patterns: Arc<Vec<Regex>>,
    paths: Arc<Paths>,
    known: Vec<Arc<KnownValues>>,
    findings: Option<Arc<Findings>>,
    skips_rules: bool,
}

impl Redactor {
    /// The built-in secret rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// No built-in rule, so that it masks only the patterns and the known values that it is given.
    pub fn without_rules() -> Self {
        Self { skips_rules: true, ..Self::default() }
    }

    /// Also masks these values wherever they stand, as `[REDACTED:secret]`, and any that are added to them later. May be
    /// called for several sets.
    #[must_use]
    pub fn with_known(mut self, known: &Arc<KnownValues>) -> Self {
        self.known.push(Arc::clone(known));
        self
    }

    /// Also notes in `findings` each secret that it knows only by its context, so that the value can be looked for
    /// where it has none.
    #[must_use]
    pub fn noting(mut self, findings: &Arc<Findings>) -> Self {
        self.findings = Some(Arc::clone(findings));
        self
    }

    /// Also masks what these regular expressions match, as `[REDACTED:custom]`. `^` and `$` match at each line.
    pub fn with_patterns(mut self, patterns: &[String]) -> Result<Self, PatternError> {
        for pattern in patterns {
            let regex = RegexBuilder::new(pattern).multi_line(true).crlf(true).build().map_err(|error| {
                // A syntax error draws the pattern over several lines and gives the cause on the last.
                let error = error.to_string();
                let reason = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
                PatternError { pattern: pattern.clone(), reason: reason.to_owned() }
            })?;
            Arc::make_mut(&mut self.patterns).push(regex);
        }
        Ok(self)
    }

    /// Also writes `home` as `~`, and its owner's name as `<user>`. May be called for several homes.
    #[must_use]
    pub fn with_home(mut self, home: &str) -> Self {
        Arc::make_mut(&mut self.paths).add_home(home);
        self
    }

    /// Also writes paths under `root` as `./`, and treats the home folder that `root` lies in as [`Self::with_home`] does.
    #[must_use]
    pub fn with_project(mut self, root: &str) -> Self {
        Arc::make_mut(&mut self.paths).add_project(root);
        self
    }

    /// Masks secrets and personal paths. Redacting twice gives the same text.
    pub fn redact(&self, text: &str) -> Redacted {
        let mut text = text.to_owned();
        self.redact_in_place(&mut text);
        Redacted(text)
    }

    /// Like [`Self::redact`], with no copy where nothing is found.
    pub fn redact_in_place(&self, text: &mut String) {
        self.redact_fully(text, false);
    }

    /// Like [`Self::redact_in_place`], for words that the user typed. `after` is what was said just before them, which
    /// may have asked for a secret.
    pub fn redact_typed(&self, text: &mut String, after: &str) {
        let edits = edit::find(text, |text, edits| {
            let start = edits.len();
            if !self.skips_rules {
                typed::find(text, after, edits);
            }
            self.note(text, &edits[start..], Source::User);
            self.find_secrets(text, Source::User, edits);
        });
        if !edits.is_empty() {
            *text = edit::apply(text, 0..text.len(), &edits);
        }
        self.redact_fully(text, edits.is_empty());
    }

    /// `is_searched` says that the text is known to hold no secret.
    fn redact_fully(&self, text: &mut String, is_searched: bool) {
        // Most calls of a long session have no output any more.
        if text.is_empty() {
            return;
        }
        for round in 0..ROUNDS {
            let mut edits = if round == 0 && is_searched { Vec::new() } else { self.secrets(text) };
            if edits.is_empty() {
                edits = edit::find(text, |text, edits| self.paths.find(text, edits));
            }
            if edits.is_empty() {
                return;
            }
            *text = edit::apply(text, 0..text.len(), &edits);
        }
    }

    /// Redacts the ends of a text and joins them with a line that holds only `[…]`.
    pub fn redact_ends(&self, ends: &Ends) -> Redacted {
        let found = Cell::new(None);
        let mut text = ends.join(|text| {
            let edits = self.secrets(text);
            found.set(Some(found.get().unwrap_or(0) + edits.len()));
            edits
        });
        self.redact_fully(&mut text, found.get() == Some(0));
        Redacted(text)
    }

    fn secrets(&self, text: &str) -> Vec<Edit> {
        edit::find(text, |text, edits| self.find_secrets(text, Source::Other, edits))
    }

    fn find_secrets(&self, text: &str, source: Source, edits: &mut Vec<Edit>) {
        if !self.skips_rules {
            let start = edits.len();
            secrets::find(text, edits);
            self.note(text, &edits[start..], source);
        }
        for known in &self.known {
            known.find(text, edits);
        }
        for pattern in self.patterns.iter() {
            for part in edit::between_masks(text) {
                let matches = pattern.find_iter(&text[part.clone()]).filter(|found| !found.is_empty());
                edits.extend(
                    matches.map(|found| Edit::mask(part.start + found.start()..part.start + found.end(), "custom")),
                );
            }
        }
    }

    fn note(&self, text: &str, edits: &[Edit], source: Source) {
        if let Some(findings) = &self.findings {
            findings.note(text, edits, source);
        }
    }
}
