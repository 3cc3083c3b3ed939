//! The paragraphs and list items of a page that is read back.

use super::meaning::progress_in;
use crate::text::{Fence, bare_item, inline, key, list_item, quote};

/// How a part stands on the page.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    /// A line with no mark, such as the label of a quotation.
    Plain,
    Quotation,
    Bullet,
    /// A list item that is a quotation.
    QuotedBullet,
    /// A sub-item.
    Detail,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Part {
    pub(crate) form: Form,
    /// It has the page's escapes, and not the marks that start its lines.
    pub(crate) text: String,
}

impl Part {
    pub(crate) fn new(form: Form, text: impl Into<String>) -> Self {
        Self { form, text: text.into() }
    }

    pub(crate) fn is_quoted(&self) -> bool {
        matches!(self.form, Form::Quotation | Form::QuotedBullet)
    }

    /// `text` in this part's form. Escaping changes nothing in what carry wrote, and makes any other text harmless.
    pub(crate) fn markdown(&self, text: &str) -> String {
        match self.form {
            Form::Plain => inline(text),
            Form::Quotation => quote(text),
            Form::Bullet => format!("- {}", inline(text)),
            Form::QuotedBullet => format!("- {}", quote(text).replace('\n', "\n  ")),
            Form::Detail => format!("  - {}", inline(text)),
        }
    }
}

/// A paragraph with the quotation that it leads to, or a list item with its sub-items. It has at least one part.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Block {
    pub(crate) parts: Vec<Part>,
}

impl Block {
    pub(crate) fn is_list_item(&self) -> bool {
        matches!(self.parts[0].form, Form::Bullet | Form::QuotedBullet)
    }

    /// Its first line, if that has no mark.
    pub(crate) fn label(&self) -> &str {
        if self.parts[0].form == Form::Plain { &self.parts[0].text } else { "" }
    }

    pub(crate) fn quotation(&self) -> Option<&str> {
        self.parts.iter().find(|part| part.is_quoted()).map(|part| part.text.as_str())
    }

    /// A list item's own words, without its check box and its tag.
    pub(crate) fn words(&self) -> &str {
        bare_item(&self.parts[0].text)
    }

    /// What a list item is known by when it is dismissed.
    pub(crate) fn key(&self) -> String {
        key(self.words())
    }

    pub(crate) fn tag(&self) -> Option<&str> {
        split_tag(&self.parts[0].text).1
    }

    /// All of its parts, a line each.
    pub(crate) fn text(&self) -> String {
        Vec::from_iter(self.parts.iter().map(|part| part.text.as_str())).join("\n")
    }

    pub(super) fn markdown(&self) -> String {
        Vec::from_iter(self.parts.iter().map(|part| part.markdown(&part.text))).join("\n")
    }
}

/// A list item's text, and the words of the tag that ends it. Formatters write the tag's `_` as `*`.
pub(crate) fn split_tag(item: &str) -> (&str, Option<&str>) {
    let split =
        [(" _(", ")_"), (" *(", ")*")].iter().find_map(|(open, close)| item.strip_suffix(close)?.rsplit_once(open));
    split.map_or((item, None), |(text, tag)| (text, Some(tag)))
}

/// Adds a line that is not blank to a section's blocks.
pub(super) fn add_line(blocks: &mut Vec<Block>, line: &str, follows_blank: bool) {
    let text = line.trim_start();
    let is_indented = text.len() + 2 <= line.len();
    let quoted = text.strip_prefix("> ").or((text == ">").then_some(""));
    let part = match (quoted, text.strip_prefix("- ").or_else(|| list_item(text))) {
        (Some(words), _) => Part::new(Form::Quotation, words),
        (None, Some(item)) if is_indented && blocks.last().is_some_and(Block::is_list_item) => {
            Part::new(Form::Detail, item)
        }
        (None, Some(item)) => match item.strip_prefix("> ") {
            Some(words) => Part::new(Form::QuotedBullet, words),
            None => Part::new(Form::Bullet, item),
        },
        (None, None) => Part::new(Form::Plain, text),
    };
    let Some(parts) = blocks.last_mut().map(|block| &mut block.parts) else {
        return blocks.push(Block { parts: vec![part] });
    };
    let end = parts.len() - 1;
    let last = &mut parts[end];
    match (last.form, part.form) {
        (Form::Quotation | Form::QuotedBullet, Form::Quotation) if !follows_blank => {
            last.text.extend(["\n", &part.text]);
        }
        // A formatter puts a blank line between a label and its quotation.
        (Form::Plain, Form::Quotation) if !follows_blank || last.text.ends_with(':') => parts.push(part),
        (_, Form::Detail) => parts.push(part),
        // The line was wrapped, unless a tag has ended the item.
        (Form::Plain | Form::Bullet | Form::Detail, Form::Plain)
            if !follows_blank && split_tag(&last.text).1.is_none() && progress_in(text).is_none() =>
        {
            last.text.extend([" ", &part.text]);
        }
        _ => blocks.push(Block { parts: vec![part] }),
    }
}

/// `text` without the backslashes that a page adds to keep it from being Markdown.
pub(super) fn unescaped(text: &str) -> String {
    let mut fence = None;
    let lines = text.lines().map(|line| {
        if Fence::step(&mut fence, line) {
            return line.to_owned();
        }
        let (mut plain, mut is_code) = (String::new(), false);
        let mut chars = line.chars().peekable();
        while let Some(c) = chars.next() {
            let is_at_start = !plain.contains(char::is_alphabetic);
            let is_escaped = |next: &char| {
                "<`".contains(*next)
                    || (*next == '[' && plain.ends_with('!'))
                    || (is_at_start && "#=-~".contains(*next))
            };
            match c {
                '\\' if !is_code => plain.push(chars.next_if(is_escaped).unwrap_or(c)),
                _ => plain.push(c),
            }
            is_code ^= c == '`' && chars.peek() != Some(&'`');
        }
        plain
    });
    Vec::from_iter(lines).join("\n").replace("<\\!--", "<!--")
}
