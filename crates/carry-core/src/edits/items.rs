//! Groups a section's lines into items: each with its wrapped lines and its sub-items.

use std::collections::BTreeSet;
use std::ops::Range;

use super::lines::{Line, Role, likeness};
use crate::text::{Fence, bare_item, code, is_in, list_item};

/// A line this long that does not end a sentence was wrapped.
const WRAPPED_CHARS: usize = 60;
/// No item of a page is this long, so a longer paragraph need not be compared with them at each of its lines.
const LONGEST_KNOWN_BYTES: usize = 16_000;
/// No sentence ends in one of these words.
const UNFINISHED: &str = "a an and at by for from in into not of on or than the to unless use with without";

/// The [`likeness`] of the items and sub-items that a section had before it was edited.
pub(super) type Known = BTreeSet<String>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Bullet,
    /// A paragraph, a line with no bullet, or a row of a table.
    Plain,
    Quotation,
    /// A heading that groups the items below it.
    Label,
}

#[derive(Debug)]
pub(super) struct Item {
    pub(super) kind: Kind,
    /// Where it stands among the section's lines.
    pub(super) lines: Range<usize>,
    /// Its own text and then that of each sub-item, as they were written but on one line each.
    parts: Vec<String>,
    indent: usize,
    is_numbered: bool,
}

impl Item {
    /// Its own words, without its sub-items.
    pub(super) fn text(&self) -> String {
        bare(&self.parts[0])
    }

    /// The words of its sub-items, each with whether it is ticked.
    pub(super) fn details(&self) -> impl Iterator<Item = (String, bool)> {
        let details = self.parts[1..].iter().map(|part| (bare(part), is_ticked(part)));
        details.filter(|(text, _)| text.contains(char::is_alphanumeric))
    }

    pub(super) fn is_ticked(&self) -> bool {
        is_ticked(&self.parts[0])
    }

    fn last(&self) -> &str {
        &self.parts[self.parts.len() - 1]
    }

    /// How a line of text that is no list item stands to this item, which is the last before it.
    fn link(&self, line: &Line, above: &Line, known: &Known) -> Link {
        let text = line.text.trim();
        let is_indented = indent(&line.text) > self.indent;
        let apart = if is_indented { Link::Detail } else { Link::Apart };
        if above.is_blank() || above.role == Role::Code {
            return apart;
        }
        if self.kind == Kind::Quotation || line.is_quoted() {
            let is_lazy = self.kind == Kind::Quotation && !starts_sentence(text);
            let is_same = self.kind == Kind::Quotation && line.is_quoted();
            return if is_lazy || is_same { Link::Wrapped } else { apart };
        }
        let last = self.last();
        if last.len() > LONGEST_KNOWN_BYTES {
            return Link::Wrapped;
        }
        let joined = likeness(&bare(&format!("{last} {text}")));
        let is_rewrapped = known.range(joined.clone()..).next().is_some_and(|whole| whole.starts_with(&joined));
        if is_rewrapped || text.trim_start_matches(['_', '*', '\\']).starts_with('(') {
            return Link::Wrapped;
        }
        let is_known = |text: &str| known.contains(&likeness(&bare(text)));
        let is_complete = is_known(last) && (ends_sentence(last) || starts_sentence(text));
        if has_tag(last) || is_complete || is_known(text) {
            return apart;
        }
        let is_wrapped = self.kind == Kind::Bullet || is_indented || goes_on(last, above.text.trim(), text);
        if is_wrapped { Link::Wrapped } else { Link::Apart }
    }

    /// Whether a list item that follows it is one of its sub-items.
    fn holds(&self, line: &str) -> bool {
        // "1. Never touch these:" can be followed by bullets at the margin.
        let is_introduced = self.is_numbered && self.parts[0].ends_with(':') && !is_numbered(line);
        self.kind == Kind::Bullet && (indent(line) >= self.indent + 2 || is_introduced)
    }
}

enum Link {
    /// It goes on with the sentence or paragraph above.
    Wrapped,
    /// It is a sub-item.
    Detail,
    Apart,
}

/// The items in `lines`. Where it is unclear at which line one ends, those that are `known` are kept as they were.
pub(super) fn items(lines: &[Line], known: &Known) -> Vec<Item> {
    let mut items: Vec<Item> = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        let is_fence = line.role == Role::Code && Fence::of(&line.text).is_some();
        let is_row = line.role == Role::Text && line.text.trim_start().starts_with('|');
        let is_table_head = is_table_rule(line) || (is_row && lines.get(at + 1).is_some_and(is_table_rule));
        if is_fence || is_table_head || (line.is_blank() && !matches!(line.role, Role::Label(_))) {
            continue;
        }
        let bullet = list_item(&line.text).or(matches!(line.text.trim(), "-" | "*" | "+").then_some(""));
        let mut text = bullet.unwrap_or(line.text.trim()).to_owned();
        let last = items.last_mut().filter(|last| last.kind != Kind::Label);
        let link = match (&line.role, &last) {
            (Role::Label(title), _) => {
                text.clone_from(title);
                Link::Apart
            }
            _ if is_row => {
                text = text.trim_matches('|').split('|').map(str::trim).collect::<Vec<_>>().join(" – ");
                Link::Apart
            }
            (_, None) => Link::Apart,
            (Role::Code, Some(last)) if bullet.is_none() && lines[last.lines.start].role != Role::Code => {
                text = code(&text);
                Link::Detail
            }
            (_, Some(last)) if bullet.is_some() && last.holds(&line.text) => Link::Detail,
            (_, Some(_)) if bullet.is_some() => Link::Apart,
            (Role::Code, _) => Link::Apart,
            (Role::Text, Some(last)) => last.link(line, &lines[at - 1], known),
        };
        match (link, last) {
            (Link::Wrapped, Some(last)) => {
                let end = last.parts.len() - 1;
                let part = &mut last.parts[end];
                part.truncate(part.trim_end_matches('\\').len());
                part.extend([" ", text.trim_start_matches(['>', ' '])]);
                last.lines.end = at + 1;
            }
            (Link::Detail, Some(last)) => {
                last.parts.push(text);
                last.lines.end = at + 1;
            }
            _ => {
                let kind = match line.role {
                    Role::Label(_) => Kind::Label,
                    _ if line.is_quoted() => Kind::Quotation,
                    _ if bullet.is_some() => Kind::Bullet,
                    _ => Kind::Plain,
                };
                let (indent, is_numbered) = (indent(&line.text), is_numbered(&line.text));
                items.push(Item { kind, lines: at..at + 1, parts: vec![text], indent, is_numbered });
            }
        }
    }
    items
}

/// The likeness of each item and sub-item in `lines`.
pub(super) fn likenesses(lines: &[Line], known: &Known) -> Known {
    let items = items(lines, known);
    let texts = items.iter().flat_map(|item| item.details().map(|(text, _)| text).chain([item.text()]));
    texts.map(|text| likeness(&text)).filter(|likeness| !likeness.is_empty()).collect()
}

/// Whether `next` goes on with `item`, which has no bullet and whose last line is `above`.
fn goes_on(item: &str, above: &str, next: &str) -> bool {
    let last_word = above.rsplit(' ').next().unwrap_or_default();
    if ends_sentence(above) || above.starts_with('|') {
        return false;
    }
    // Someone who starts no line with a capital gives no sign by that.
    let is_lower_case = starts_sentence(item) && !starts_sentence(next);
    is_lower_case
        || above.ends_with([',', ':'])
        || is_in(UNFINISHED, last_word)
        || (above.chars().count() >= WRAPPED_CHARS && (ends_sentence(next) || !starts_sentence(next)))
}

pub(super) fn ends_sentence(text: &str) -> bool {
    text.trim_end_matches(['*', '_', ')', '"', '”', ' ']).ends_with(['.', '!', '?', '。', '！', '？'])
}

fn starts_sentence(text: &str) -> bool {
    let text = text.trim_start_matches(|c: char| {
        matches!(c, '*' | '_' | '"' | '[' | ']' | ' ') || !(c.is_ascii() || c.is_alphabetic())
    });
    text.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase())
}

fn indent(line: &str) -> usize {
    line.chars().take_while(|c| c.is_whitespace()).map(|c| if c == '\t' { 4 } else { 1 }).sum()
}

fn is_numbered(line: &str) -> bool {
    line.trim_start().starts_with(|c: char| c.is_ascii_digit())
}

/// The line between a table's head and its rows.
fn is_table_rule(line: &Line) -> bool {
    line.text.contains('|') && line.text.contains('-') && line.text.chars().all(|c| "|-: ".contains(c))
}

fn is_ticked(part: &str) -> bool {
    ["[x]", "[X]"].iter().any(|tick| unescaped(part).starts_with(tick))
}

fn has_tag(part: &str) -> bool {
    let part = unescaped(part);
    !part.trim_end().ends_with(bare_item(&part))
}

/// An item's words, without its check box and its tag. People also write on after the tag.
pub(super) fn bare(part: &str) -> String {
    let mut text = unescaped(part);
    if is_ticked(&text) {
        text.drain(.."[x]".len());
    }
    for (open, close) in [(" _(", ")_"), (" *(", ")*")] {
        if let Some((before, rest)) = text.split_once(open)
            && let Some((tag, after)) = rest.split_once(close)
            && tag.contains('·')
        {
            text = format!("{before}{after}");
        }
    }
    bare_item(&text).to_owned()
}

/// `part` without the backslashes that some formatters put in check boxes and tags.
fn unescaped(part: &str) -> String {
    let marks =
        [("\\_(", "_("), (")\\_", ")_"), ("\\[ \\]", "[ ]"), ("\\[ ]", "[ ]"), ("\\[x\\]", "[x]"), ("\\[x]", "[x]")];
    marks.iter().fold(part.to_owned(), |text, (escaped, plain)| text.replace(escaped, plain))
}
