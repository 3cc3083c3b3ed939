//! Turns a text into the lines that say something.

use carry_redact::printable;

use super::fences;
use super::warning::{Warning, warn_of};
use crate::text::{Fence, key, list_item, marker, unstruck};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Line {
    pub(super) text: String,
    pub(super) role: Role,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Role {
    Text,
    /// A line of a code block, or one of its fences.
    Code,
    /// A heading with this title that groups lines within a section.
    Label(String),
}

impl Line {
    pub(super) fn new(text: &str) -> Self {
        Self { text: text.to_owned(), role: Role::Text }
    }

    pub(super) fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    pub(super) fn is_quoted(&self) -> bool {
        list_item(&self.text).unwrap_or(self.text.trim_start()).starts_with('>')
    }
}

/// The lines of `markdown` without what is struck out, comments, and carry's markers and counts of what it left out.
pub(super) fn read(markdown: &str, warnings: &mut Vec<Warning>) -> Vec<Line> {
    // Text that was copied from a web page has no-break spaces after its bullets and in its indentation.
    let mended = fences::mend(&printable(markdown).replace('\u{a0}', " "), warnings);
    let text = unstruck(&dedented(&mended.lines().collect::<Vec<_>>()));
    let all: Vec<&str> = text.lines().map(str::trim_end).collect();
    let (mut lines, mut comments) = (Vec::new(), Vec::new());
    let (mut at, mut fence) = (0, None);
    while let Some(&line) = all.get(at) {
        let mut length = 1;
        if line.trim() == marker::CLOSE {
            // It is no content, even inside a code block.
        } else if Fence::step(&mut fence, line) {
            lines.push(Line { text: line.to_owned(), role: Role::Code });
        } else if let Some(comment) = comment_length(&all[at..]) {
            length = comment;
            comments.extend(Some(all[at..at + length].join(" ")).filter(|text| !text.contains("carry:")));
        } else if let Some(count) = count_length(&all[at..]) {
            length = count;
        } else {
            lines.push(Line::new(line));
        }
        at += length;
    }
    warn_of(warnings, Warning::Remarks, comments);
    lines
}

/// The lines as one text, without the indentation that they share.
pub(super) fn dedented(lines: &[&str]) -> String {
    let written = lines.iter().filter(|line| !line.trim().is_empty());
    let shared = written.map(|line| line.len() - line.trim_start_matches([' ', '\t']).len()).min().unwrap_or(0);
    lines.iter().map(|line| line.get(shared..).unwrap_or("")).collect::<Vec<_>>().join("\n")
}

/// How many lines the comment has that `lines` start with.
fn comment_length(lines: &[&str]) -> Option<usize> {
    list_item(lines[0]).unwrap_or(lines[0].trim_start()).strip_prefix("<!--")?;
    let last = lines.iter().position(|line| line.contains("-->"))?;
    let is_another = last > 0 && lines[last].contains("<!--");
    (!is_another && lines[last].ends_with("-->")).then_some(last + 1)
}

/// How many lines the `_(3 more)_` or `_(Left out: …)_` has that `lines` start with. A formatter may have wrapped it.
fn count_length(lines: &[&str]) -> Option<usize> {
    let is_mark = |c: char| matches!(c, '_' | '*' | '\\');
    list_item(lines[0]).unwrap_or(lines[0]).strip_prefix(is_mark)?.trim_start_matches(is_mark).strip_prefix('(')?;
    let last = lines.iter().take(6).position(|line| line.trim_end_matches(is_mark).ends_with(')'))?;
    let text = lines[..=last].join(" ");
    let words = key(list_item(&text).unwrap_or(&text));
    let uncounted = words.trim_start_matches(|c: char| c.is_ascii_digit());
    (words.starts_with("leftout") || (uncounted.len() < words.len() && uncounted.starts_with("more")))
        .then_some(last + 1)
}

/// What two spellings of a text share, also after a formatter has escaped it anew.
pub(super) fn likeness(text: &str) -> String {
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#39;", "'"), ("&nbsp;", " "), ("&amp;", "&")];
    key(&entities.iter().fold(text.replace('\\', ""), |text, (entity, plain)| text.replace(entity, plain)))
}

/// Whether the words are the same, however the lines are wrapped and whatever their bullets.
pub(super) fn says_the_same(lines: &[Line], before: &[Line]) -> bool {
    let words = |lines: &[Line]| {
        likeness(&lines.iter().map(|line| list_item(&line.text).unwrap_or(&line.text)).collect::<Vec<_>>().join(" "))
    };
    words(lines) == words(before)
}
