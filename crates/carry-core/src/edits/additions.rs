//! Words the items that a list has gained, so that each can stand alone.

use super::items::{Item, Kind, Known, ends_sentence, items};
use super::lines::{Line, likeness};
use crate::handoff::ITEM_CHARS;
use crate::language::rules_in;

/// What lists have gained besides their items.
#[derive(Default)]
pub(super) struct Leftovers {
    /// Quotations, which are nobody's rule or decision.
    pub(super) quotations: Vec<String>,
    /// Paragraphs that follow a whole list of rules or decisions, such as the last words of a chat.
    pub(super) afterwords: Vec<String>,
    pub(super) ticked: Vec<String>,
    pub(super) asides: Vec<String>,
    /// Labels with no new item below them.
    pub(super) labels: Vec<String>,
}

/// What sort of list a section is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum List {
    /// Rules or decisions.
    Log,
    /// Items that can be ticked off.
    Open,
}

/// A heading, or a line that ends in a colon, with which the items below it start.
struct Label {
    text: String,
    is_used: bool,
}

/// The items in `lines` that are not `known`. Each starts with its labels and ends with its sub-items.
pub(super) fn added_items(lines: &[Line], known: &Known, list: List, leftovers: &mut Leftovers) -> Vec<String> {
    let is_new = |text: &str| text.contains(char::is_alphanumeric) && !known.contains(&likeness(text));
    let items = items(lines, known);
    let mut added = Vec::new();
    let mut labels: Vec<Label> = Vec::new();
    // Positions in `labels`.
    let (mut heading, mut lead_in) = (None, None);
    for (at, item) in items.iter().enumerate() {
        let text = item.text();
        if item.kind != Kind::Bullet || !is_new(&text) {
            lead_in = None;
        }
        let is_lead_in = introduces(item, items.get(at + 1));
        if item.kind == Kind::Label || is_lead_in {
            let label = is_new(&text).then_some(labels.len());
            labels.extend(label.map(|_| Label { text: text.trim_end_matches(':').to_owned(), is_used: false }));
            *(if is_lead_in { &mut lead_in } else { &mut heading }) = label;
            continue;
        }
        let mut details = Vec::new();
        for (detail, is_ticked) in item.details().filter(|(detail, _)| is_new(detail)) {
            if is_ticked && list == List::Open { &mut leftovers.ticked } else { &mut details }.push(detail);
        }
        if item.is_ticked() && list == List::Open {
            leftovers.ticked.extend(Some(text).filter(|text| is_new(text)));
            added.extend(details);
        } else if !text.contains(char::is_alphanumeric) {
            added.extend(details);
        } else if !is_new(&text) && details.is_empty() {
            // It is as it was.
        } else if item.kind == Kind::Quotation && list == List::Log {
            leftovers.quotations.extend(with_details(&text, details));
        } else if details.is_empty() && is_aside(&text) {
            leftovers.asides.push(text);
        } else if list == List::Log && known.is_empty() && is_afterword(&items, at) {
            leftovers.afterwords.extend(with_details(&text, details));
        } else if details.is_empty() && item.details().next().is_some() && list == List::Log && is_caption(&text) {
            // All that it groups was there before.
            leftovers.labels.push(text);
        } else {
            let mut start = String::new();
            for label in [heading, lead_in].into_iter().flatten() {
                labels[label].is_used = true;
                start += &format!("{}: ", labels[label].text);
            }
            added.extend(with_details(&(start + &text), details));
        }
    }
    leftovers.labels.extend(labels.into_iter().filter(|label| !label.is_used).map(|label| label.text));
    added
}

/// Whether `item` is a line such as "Never touch these:" above a list.
fn introduces(item: &Item, next: Option<&Item>) -> bool {
    item.kind == Kind::Plain
        && item.text().ends_with(':')
        && item.details().next().is_none()
        && next.is_some_and(|next| next.kind == Kind::Bullet)
}

/// Whether the item at `at` is a last paragraph after a list, and is not worded as a rule.
fn is_afterword(items: &[Item], at: usize) -> bool {
    let [earlier @ .., last] = items else { return false };
    at + 1 == items.len()
        && earlier.iter().rfind(|item| item.kind != Kind::Quotation).is_some_and(|item| item.kind == Kind::Bullet)
        && last.kind == Kind::Plain
        && rules_in(&last.text(), &|_| false).is_empty()
}

fn is_caption(text: &str) -> bool {
    text.trim_end_matches(['*', '_']).ends_with(':') || (text.split(' ').count() <= 2 && !ends_sentence(text))
}

/// Whether it is a remark such as `_(nothing yet)_`.
fn is_aside(text: &str) -> bool {
    (text.starts_with("_(") && text.ends_with(")_")) || (text.starts_with("*(") && text.ends_with(")*"))
}

/// An item with its sub-items, on one line. If that would be too long, the item is repeated with the rest of them.
fn with_details(text: &str, details: Vec<String>) -> Vec<String> {
    let mut lines = vec![text.to_owned()];
    for detail in details {
        let is_full = |line: &&String| *line != text && line.chars().count() + detail.chars().count() + 2 > ITEM_CHARS;
        if lines.last().filter(is_full).is_some() {
            lines.push(text.to_owned());
        }
        let end = lines.len() - 1;
        let line = &mut lines[end];
        let separator = match line.trim_end_matches(['*', '_']) {
            said if said.ends_with([':', ',', ';']) || ends_sentence(said) => " ",
            _ if line == text => ": ",
            _ => "; ",
        };
        line.extend([separator, &detail]);
    }
    lines
}
