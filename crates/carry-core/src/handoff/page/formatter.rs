//! Turns stored text into Markdown: redact, then shorten, then escape.

use carry_redact::{Redactor, printable};

use crate::text::{clip, clip_middle, code, inline, one_line, quote};

/// Stored text is redacted again, so that patterns newer than it apply.
pub(super) struct Formatter<'a> {
    redactor: &'a Redactor,
}

impl<'a> Formatter<'a> {
    pub(super) fn new(redactor: &'a Redactor) -> Self {
        Self { redactor }
    }

    /// Redacted, but not yet Markdown.
    pub(super) fn raw(&self, text: &str) -> String {
        self.redactor.redact(&printable(text)).into_string()
    }

    pub(super) fn line(&self, text: &str, max: usize) -> String {
        inline(&clip(&one_line(&self.raw(text)), max))
    }

    pub(super) fn code(&self, text: &str) -> String {
        code(&clip(&self.raw(text), 240))
    }

    pub(super) fn quote(&self, text: &str, max: usize) -> String {
        quote(&clip_middle(&self.raw(text), max))
    }

    /// ` _(tag)_`, to end a list item with.
    pub(super) fn tag(&self, tag: &str) -> String {
        format!(" _({})_", self.line(tag, 120))
    }
}
