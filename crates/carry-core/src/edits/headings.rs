//! Finds the lines that look like headings.

use super::items::ends_sentence;
use super::titles::{Naming, naming};
use crate::text::list_item;

/// How a heading is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Style {
    /// With `#` or an underline, which give it a level.
    Level(usize),
    /// In bold or italics.
    Emphasis,
    /// As ordinary text, mostly with a colon.
    Plain,
}

#[derive(Debug)]
pub(super) struct Candidate<'a> {
    pub(super) style: Style,
    pub(super) title: &'a str,
    pub(super) naming: Naming,
    /// What follows on the same line, as in `**Status:** Half done.`
    pub(super) rest: &'a str,
}

/// What stands around a line.
#[derive(Clone, Copy, Default)]
pub(super) struct Setting<'a> {
    pub(super) next: &'a str,
    pub(super) follows_blank: bool,
    /// Whether the text names its sections with `#` or underlines, so that plain lines and list items are just that.
    pub(super) has_levels: bool,
}

impl<'a> Candidate<'a> {
    fn new(style: Style, title: &'a str) -> Self {
        let title = title.trim_matches([' ', '\t', ':', '：']);
        let title = emphasized(title).filter(|(_, rest)| rest.is_empty()).map_or(title, |(inner, _)| inner);
        Self { style, title: title.trim_end_matches(':'), naming: naming(title), rest: "" }
    }

    /// The heading that `line` may be. A quotation is never one.
    pub(super) fn of(line: &'a str, setting: Setting) -> Option<Self> {
        let text = line.trim();
        let indent = line.len() - line.trim_start().len();
        if text.starts_with(['>', '|']) || indent > 3 {
            return None;
        }
        if text.starts_with('#') {
            return Self::with_hashes(text);
        }
        let item = list_item(text);
        let is_bulleted = item.is_some() && !text.starts_with(|c: char| c.is_ascii_digit());
        if let Some(level) = underline(setting.next).filter(|_| !is_bulleted) {
            let heading = Self::new(Style::Level(level), text);
            let may_be_title = item.is_none() && (level == 1 || (setting.follows_blank && is_short(text, 5)));
            if heading.names_section() || may_be_title {
                return Some(heading);
            }
        }
        // An indented line belongs to the list item above it.
        if indent > 1 || (item.is_some() && setting.has_levels) {
            return None;
        }
        let text = item.unwrap_or(text).trim_start_matches(|c: char| !c.is_alphanumeric() && !c.is_ascii() || c == ' ');
        let heading = Self::with_emphasis(text).or_else(|| Self::plain(text, item.is_some(), setting))?;
        let is_item = item.is_some() && !matches!(heading.naming, Naming::Exact(_));
        (!is_item).then_some(heading)
    }

    fn with_hashes(text: &'a str) -> Option<Self> {
        let title = text.trim_start_matches('#');
        let style = Style::Level(text.len() - title.len());
        let unclosed = title.trim_end_matches('#');
        let heading = Self::new(style, if unclosed.ends_with(' ') { unclosed } else { title });
        // People type `##Rules`, which is no heading in Markdown, and mean one.
        if !title.starts_with([' ', '\t']) && !matches!(heading.naming, Naming::Exact(_)) {
            return None;
        }
        let has_text_too = style != Style::Level(1) && !matches!(heading.naming, Naming::Exact(_));
        Self::before_colon(style, title).filter(|_| has_text_too).or(Some(heading))
    }

    fn with_emphasis(text: &'a str) -> Option<Self> {
        let (inner, after) = emphasized(text)?;
        let heading = Self::new(Style::Emphasis, inner);
        let rest = after.trim_start_matches([' ', ':', '：', '-', '–', '—']);
        if rest.is_empty() || (rest.starts_with('(') && rest.trim_end_matches(':').ends_with(')')) {
            let most_words = if inner.ends_with(':') || after.ends_with(':') { 8 } else { 3 };
            return (heading.is_name() || is_short(inner, most_words)).then_some(heading);
        }
        let is_set_off = inner.ends_with(':') || rest.len() < after.trim_start().len();
        (is_set_off && heading.is_name()).then_some(Self { rest, ..heading })
    }

    fn plain(text: &'a str, is_item: bool, setting: Setting) -> Option<Self> {
        let heading = Self::new(Style::Plain, text);
        let is_capitalized = text.starts_with(char::is_uppercase);
        if text.ends_with([':', '：']) {
            // The last word of a wrapped sentence can stand alone on a line too.
            let starts_afresh = is_capitalized || setting.follows_blank || !setting.has_levels;
            return (starts_afresh && (heading.is_name() || is_short(text, 2))).then_some(heading);
        }
        let is_alone = setting.follows_blank && is_capitalized && text.chars().all(|c| c.is_alphabetic() || c == ' ');
        if is_alone && matches!(heading.naming, Naming::Exact(_)) && !(is_item && setting.next.trim().is_empty()) {
            return Some(heading);
        }
        Self::before_colon(Style::Plain, text).filter(|_| !setting.has_levels && !is_item)
    }

    /// A section's name, a colon and the section's first words.
    fn before_colon(style: Style, text: &'a str) -> Option<Self> {
        let (title, rest) = text.split_once(": ")?;
        let heading = Self { rest: rest.trim(), ..Self::new(style, title) };
        matches!(heading.naming, Naming::Exact(_)).then_some(heading)
    }

    /// Whether it is plainly a section's name, and no sentence that happens to have one in it.
    fn is_name(&self) -> bool {
        matches!(self.naming, Naming::Exact(_) | Naming::Loose(_)) && !ends_sentence(self.title)
    }

    pub(super) fn names_section(&self) -> bool {
        self.is_name() || (matches!(self.naming, Naming::Narrowed(_)) && !ends_sentence(self.title))
    }
}

/// For each of `lines`, whether it would start a section of a handoff if it were no code.
pub(super) fn section_starts(lines: &[&str]) -> Vec<bool> {
    let starts = (0..lines.len()).map(|at| {
        let setting = Setting { next: lines.get(at + 1).unwrap_or(&""), ..Setting::default() };
        Candidate::of(lines[at], setting).is_some_and(|heading| heading.names_section())
    });
    starts.collect()
}

/// The level of the heading that `line` would underline.
pub(super) fn underline(line: &str) -> Option<usize> {
    let is_run_of = |mark: char| line.trim().len() >= 2 && line.trim().chars().all(|c| c == mark);
    is_run_of('=').then_some(1).or(is_run_of('-').then_some(2))
}

/// The emphasized words that `text` starts with, and what follows them.
fn emphasized(text: &str) -> Option<(&str, &str)> {
    let inner = text.trim_start_matches(['*', '_']);
    let mark: String = text[..text.len() - inner.len()].chars().rev().collect();
    inner.split_once(&mark).filter(|_| !mark.is_empty() && !inner.starts_with([' ', '(']))
}

fn is_short(text: &str, most_words: usize) -> bool {
    (1..=most_words).contains(&text.split_whitespace().count()) && !ends_sentence(text)
}
