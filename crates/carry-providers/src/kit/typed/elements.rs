//! The elements that programs add, as against the markup that people paste and the tags that structure their requests.

use super::LAYERS;
use super::headers::after_rules;
use super::names::Name;
use crate::kit::tags::{Element, leading_element};

/// Attributes that only the markup of a page or a document has.
const MARKUP_ATTRIBUTES: &[&str] =
    &[" class=", " className=", " style=", " slot=", " xmlns", " @", " :", " v-", " (", " ["];

/// An element, or a block between banners, at the start of a text.
struct Block<'a> {
    element: Element<'a>,
    /// Its opening tag or banner.
    opening: &'a str,
    name: Name,
}

impl<'a> Block<'a> {
    fn leading(text: &'a str) -> Option<Self> {
        let element = leading_element(text).or_else(|| between_banners(text)).or_else(|| between_comments(text))?;
        let opening = text.split(['>', '\n']).next().unwrap_or_default();
        Some(Self { name: Name::new(element.name), opening, element })
    }

    /// Whether it is a component of a page. Those have hyphens in their names too.
    fn is_markup(&self) -> bool {
        MARKUP_ATTRIBUTES.iter().any(|attribute| self.opening.contains(attribute))
    }

    fn has_prose(&self) -> bool {
        let body = self.element.body.trim();
        !body.starts_with('<') && (body.split_whitespace().nth(3).is_some() || body.ends_with('.'))
    }

    /// Whether a program wrote it, whatever stands beside it. Unless its name says which program, it must also have
    /// something to say and end its line, since `<toast-notification>Saved</toast-notification>` may open a sentence.
    fn is_notice(&self) -> bool {
        let Element { body, rest, .. } = self.element;
        let ends_line = rest.lines().next().is_none_or(|line| line.trim().is_empty());
        let is_message = self.name.has_sender() || ends_line && (self.has_prose() || body.trim().starts_with('<'));
        let sets_mode = self.name.ends_with("mode") && self.has_prose();
        let is_plugins = self.opening.starts_with("<!--") && self.name.has_sender();
        // A plugin shouts at the model, where people write `<IMPORTANT>` at most.
        let shouts = self.name.ends_with("important") && !self.element.name.contains(char::is_lowercase);
        (self.name.is_a_notices() || sets_mode || shouts || is_plugins) && is_message && !self.is_markup()
    }

    /// Whether a program wrote it, given that no words stand beside it. People mostly join the words of their own tags
    /// with underscores, so such a name gets more benefit of the doubt than one with hyphens.
    fn is_added_if_alone(&self) -> bool {
        let name = &self.name;
        let is_added = if self.element.name.contains('-') {
            let has_report = name.may_be_a_reports() && !self.element.body.trim().is_empty();
            (has_report || self.has_prose() && !name.may_be_a_sections()) && !name.ends_as_a_sections()
        } else {
            name.may_be_a_reports() && (!name.may_be_a_sections() || name.ends_with("context event"))
        };
        (name.is_a_notices() || name.is_only_a_notices() || name.is_compound() && is_added) && !self.is_markup()
    }
}

/// Reads `===name===`, a body and `===name_end===` as an element.
fn between_banners(text: &str) -> Option<Element<'_>> {
    let (name, inner) =
        text.strip_prefix("===")?.split_once("===\n").filter(|(name, _)| !name.contains([' ', '\n']))?;
    let (body, rest) = inner.split_once(&format!("==={name}"))?;
    Some(Element { name, body, rest: rest.split_once("===")?.1 })
}

/// Reads `<!-- name -->`, a body and `<!-- /name -->` as an element.
fn between_comments(text: &str) -> Option<Element<'_>> {
    let (name, inner) =
        text.strip_prefix("<!-- ")?.split_once(" -->\n").filter(|(name, _)| !name.contains([' ', '\n']))?;
    let (body, rest) = inner.split_once(&format!("<!-- /{name} -->"))?;
    Some(Element { name, body, rest })
}

/// What follows the notice that `text` opens with, if it opens with one.
pub(super) fn after_leading(text: &str) -> Option<&str> {
    Block::leading(text).filter(Block::is_notice).map(|block| after_rules(block.element.rest))
}

/// What precedes the notice that `text` ends with, if it ends with one that starts a line. A notice that follows a
/// colon is one that the user quotes.
pub(super) fn before_trailing(text: &str) -> Option<&str> {
    let inner = text.strip_suffix('>')?;
    let (_, name) = inner[inner.floor_char_boundary(inner.len().saturating_sub(64))..].rsplit_once("</")?;
    let start = memchr::memmem::rfind(text.as_bytes(), format!("\n<{name}").as_bytes())?;
    let before = text[..start].trim_end();
    let block = Block::leading(&text[start + 1..])?;
    (block.element.rest.is_empty() && block.is_notice() && !before.ends_with(':')).then_some(before)
}

/// Whether `text` is nothing but elements that a program wrote.
pub(super) fn are_all_added(mut text: &str) -> bool {
    for _ in 0..LAYERS {
        match Block::leading(text).filter(|block| block.is_notice() || block.is_added_if_alone()) {
            Some(block) => text = block.element.rest.trim_start(),
            None => break,
        }
    }
    text.is_empty()
}
