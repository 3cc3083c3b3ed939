//! Writes a review's sections as Markdown, within a budget.

use carry_redact::Redactor;

use crate::model::Author;
use crate::text::{length, public_code, public_line};

/// A list of files in a sentence names this many.
const FILES: usize = 5;

/// Turns text from the record into Markdown for a public page.
#[derive(Clone, Copy)]
pub(super) struct Writer<'a>(&'a Redactor);

impl<'a> Writer<'a> {
    pub(super) fn new(redactor: &'a Redactor) -> Self {
        Self(redactor)
    }

    pub(super) fn line(self, text: &str, max: usize) -> String {
        public_line(self.0, text, max)
    }

    pub(super) fn code(self, text: &str) -> String {
        public_code(self.0, text)
    }

    /// `a`, `b` and 3 more.
    pub(super) fn files(self, paths: &[&str]) -> String {
        let named = paths.iter().take(FILES).map(|path| self.code(path.trim_start_matches("./")));
        let named = Vec::from_iter(named).join(", ");
        if paths.len() > FILES { format!("{named} and {} more", paths.len() - FILES) } else { named }
    }

    /// ` (asked by NAME)` for a teammate, and nothing for the user. As code, the name pings nobody.
    pub(super) fn credit(self, verb: &str, teammate: Option<&Author>) -> String {
        teammate.map(|author| format!(" ({verb} by {})", self.code(author))).unwrap_or_default()
    }
}

/// An entry of a section. Its texts are Markdown, each on one line.
pub(super) struct Item {
    pub(super) text: String,
    /// What stands under it, while there is room.
    pub(super) details: Vec<String>,
}

impl Item {
    pub(super) fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), details: Vec::new() }
    }

    fn length(&self) -> usize {
        length(&self.text) + "- \n".len() + self.length_of_details()
    }

    fn length_of_details(&self) -> usize {
        self.details.iter().map(|detail| length(detail) + "  - \n".len()).sum()
    }
}

pub(super) struct Section {
    heading: &'static str,
    items: Vec<Item>,
    left_out: usize,
}

impl Section {
    /// Of several items with the same words, it keeps the first.
    pub(super) fn new(heading: &'static str, mut items: Vec<Item>) -> Self {
        let mut seen = std::collections::HashSet::new();
        items.retain(|item| !item.text.is_empty() && seen.insert(item.text.clone()));
        Self { heading, items, left_out: 0 }
    }

    fn is_empty(&self) -> bool {
        self.items.is_empty() && self.left_out == 0
    }

    fn markdown(&self) -> String {
        let mut text = format!("## {}\n\n", self.heading);
        if let ([only], 0) = (&self.items[..], self.left_out)
            && only.details.is_empty()
        {
            return text + &only.text + "\n";
        }
        for item in &self.items {
            text += &format!("- {}\n", item.text);
            text.extend(item.details.iter().map(|detail| format!("  - {detail}\n")));
        }
        if self.left_out > 0 {
            text += &format!("- … and {} more, for which there is no room here\n", self.left_out);
        }
        text
    }

    /// Takes out the longest details or, with none, the last item. Gives the room that this makes.
    fn shorten(&mut self) -> usize {
        let detailed = self.items.iter_mut().filter(|item| !item.details.is_empty());
        if let Some(item) = detailed.max_by_key(|item| item.length_of_details()) {
            let room = item.length_of_details();
            item.details.clear();
            return room;
        }
        self.left_out += 1;
        self.items.pop().map_or(0, |item| item.length())
    }
}

/// The page. The longest section gives way first, so that a long list of changes does not crowd out what is open.
pub(super) fn write(mut sections: Vec<Section>, budget: usize) -> String {
    sections.retain(|section| !section.is_empty());
    let mut lengths = Vec::from_iter(sections.iter().map(|it| it.items.iter().map(Item::length).sum::<usize>()));
    loop {
        if lengths.iter().sum::<usize>() <= budget {
            let page = Vec::from_iter(sections.iter().map(Section::markdown)).join("\n");
            if length(&page) <= budget || lengths.iter().all(|length| *length == 0) {
                return page;
            }
        }
        let longest = (0..sections.len()).max_by_key(|&at| lengths[at]).unwrap_or_default();
        lengths[longest] -= sections[longest].shorten();
    }
}
