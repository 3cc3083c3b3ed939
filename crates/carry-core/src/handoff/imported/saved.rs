//! Reads back a page that carry wrote, and puts it in the form in which the record keeps it.

use std::collections::{BTreeMap, BTreeSet};

use super::blocks::{Block, Form, add_line, split_tag};
use super::header::Header;
use crate::handoff::page::Heading;
use crate::model::Author;
use crate::text::{Fence, bare_item, clip, key, list_item};

/// No more of a page than this is read.
pub(crate) const PAGE_CHARS: usize = 200_000;
/// The record keeps a page in texts of at most this length, which a pull leaves whole.
pub(crate) const PIECE_CHARS: usize = 16_000;
/// No count of entries that were left out is believed beyond this.
const MOST_LEFT_OUT: usize = 1_000_000;
/// How carry's own lines under `Repository state` start.
const OF_GIT: [&str; 9] = [
    "On `",
    "Not checked out.",
    "Git could not be read",
    "**A ",
    "Conflicts:",
    "Uncommitted:",
    "Earlier on this branch:",
    "Before that:",
    "**Check these:**",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Section {
    pub(crate) blocks: Vec<Block>,
    /// How many entries it says that it lacks.
    pub(crate) more: usize,
}

/// What a page says, apart from what each clone writes for itself: its title, its guidance and git's state.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct SavedPage {
    pub(crate) header: Header,
    pub(crate) sections: BTreeMap<Heading, Section>,
    /// The sections that it had no room for.
    pub(crate) left_out: BTreeSet<Heading>,
}

impl SavedPage {
    /// Reads what stands between a page's title and its last line. Whatever a person has added in a form that carry
    /// does not write is given back as Markdown, to be read as a brief.
    pub(crate) fn read(text: &str) -> (Self, String) {
        let mut reader = Reader::default();
        let mut fence = None;
        for line in text.lines().map(str::trim_end) {
            let title = Some(line).filter(|line| is_heading(line)).map(key);
            let heading = Heading::ALL.iter().map(|(heading, ..)| *heading);
            let heading = title.and_then(|title| heading.clone().find(|it| key(it.title()) == title.replace('#', "")));
            // A fence that is never closed must not hide the sections after it.
            match heading.filter(|heading| fence.is_none() || Some(*heading) > reader.heading) {
                Some(heading) => {
                    (reader.heading, reader.is_added, fence) = (Some(heading), false, None);
                }
                None if Fence::step(&mut fence, line) => reader.set_aside(line),
                None => reader.add(line),
            }
        }
        reader.finish()
    }

    /// The page that the record keeps as `pieces`. Nothing is assumed of them, since they may have been pulled.
    pub(crate) fn of_pieces(pieces: &[String]) -> Self {
        Self::read(&clip(&pieces.join("\n"), 2 * PAGE_CHARS)).0
    }

    /// The texts in which the record keeps it. A section starts a new one, so that erasing words cannot join two.
    pub(crate) fn pieces(&self) -> Vec<String> {
        let mut texts = vec![self.header.markdown()];
        for (heading, section) in &self.sections {
            let blocks = section.blocks.iter().map(Block::markdown);
            let more = (section.more > 0).then(|| format!("- _({} more)_", section.more));
            texts.push(format!("## {}", heading.title()));
            texts.push(Vec::from_iter(blocks.chain(more)).join("\n\n"));
        }
        if !self.left_out.is_empty() {
            let titles = Vec::from_iter(self.left_out.iter().map(|heading| heading.title()));
            texts.push(format!("\n_(Left out: {})_", titles.join(", ")));
        }
        texts.iter().flat_map(|text| split(text)).collect()
    }

    pub(crate) fn blocks(&self, heading: Heading) -> &[Block] {
        self.sections.get(&heading).map_or(&[], |section| &section.blocks)
    }

    /// Whether it has all that there was to say under `heading`.
    pub(crate) fn has_all(&self, heading: Heading) -> bool {
        !self.left_out.contains(&heading) && self.sections.get(&heading).is_none_or(|section| section.more == 0)
    }

    /// The [`key`] of all of its text.
    pub(crate) fn words(&self) -> String {
        self.sections.values().flat_map(|section| &section.blocks).map(|block| key(&block.text())).collect()
    }

    pub(crate) fn retain(&mut self, heading: Heading, is_kept: impl FnMut(&Block) -> bool) {
        if let Some(section) = self.sections.get_mut(&heading) {
            section.blocks.retain(is_kept);
        }
    }
}

/// `text` in runs of whole lines.
fn split(text: &str) -> Vec<String> {
    let (mut pieces, mut size) = (Vec::<String>::new(), 0);
    for line in text.split('\n').map(|line| clip(line, PIECE_CHARS)) {
        let length = line.chars().count() + 1;
        match pieces.last_mut().filter(|_| size + length <= PIECE_CHARS) {
            Some(last) => last.extend(["\n", &line]),
            None => {
                pieces.push(line.into_owned());
                size = 0;
            }
        }
        size += length;
    }
    pieces
}

#[derive(Default)]
struct Reader<'a> {
    page: SavedPage,
    opening: Vec<&'a str>,
    heading: Option<Heading>,
    follows_blank: bool,
    /// Whether the lines stand under a heading that a person has added.
    is_added: bool,
    added: String,
    /// The section that the last of the added lines stood in.
    added_under: Option<Heading>,
}

impl<'a> Reader<'a> {
    fn add(&mut self, line: &'a str) {
        let follows_blank = std::mem::replace(&mut self.follows_blank, line.is_empty());
        if self.heading.is_none() && !self.is_added && !line.starts_with("##") {
            // A title of a person's own is kept as a note.
            self.opening.push(line.strip_prefix("# ").unwrap_or(line));
        } else {
            self.is_added |= is_heading(line);
        }
        if let Some(titles) = aside(line).and_then(|words| words.strip_prefix("Left out: ")) {
            let named = Heading::ALL.iter().filter(|(_, own, _)| titles.split(", ").any(|title| title == *own));
            return self.page.left_out.extend(named.map(|(heading, ..)| *heading));
        }
        let Some(heading) = self.heading else {
            if self.is_added {
                self.set_aside(line);
            }
            return;
        };
        let item = list_item(line).unwrap_or(line);
        let count = aside(item).and_then(|words| words.split_once(" more")?.0.parse::<usize>().ok());
        let is_list = (Heading::Rules..=Heading::Gotchas).contains(&heading);
        let is_ticked = heading >= Heading::Pending && (item.starts_with("[x]") || item.starts_with("[X]"));
        let words = bare_item(item);
        let is_struck = is_list && (is_ticked || (words.starts_with("~~") && words.ends_with("~~")));
        if let Some(count) = count {
            self.page.sections.entry(heading).or_default().more = count.min(MOST_LEFT_OUT);
        } else if self.is_added && !is_struck && split_tag(line).1.is_some_and(|tag| tag.contains(Author::CREDIT)) {
            // A brief has no tags, and would make it the user's.
            let heading = if is_list { heading } else { Heading::Notes };
            add_line(&mut self.page.sections.entry(heading).or_default().blocks, line, true);
        } else if self.is_added || is_struck || item.starts_with("<!--") {
            self.set_aside(line);
        } else if !line.is_empty() {
            add_line(&mut self.page.sections.entry(heading).or_default().blocks, line, follows_blank);
        }
    }

    fn set_aside(&mut self, line: &str) {
        self.set_aside_under(self.heading.unwrap_or(Heading::Notes), line);
    }

    fn set_aside_under(&mut self, heading: Heading, line: &str) {
        if self.added_under.replace(heading) != Some(heading) {
            self.added += &format!("\n## {}\n", heading.title());
        }
        self.added.extend([line, "\n"]);
    }

    fn finish(mut self) -> (SavedPage, String) {
        let opening = std::mem::take(&mut self.opening);
        for paragraph in opening.split(|line| line.is_empty()) {
            for line in self.page.header.read(paragraph).into_iter().filter(|line| aside(line).is_none()) {
                self.added_under = None;
                self.set_aside_under(Heading::Notes, line);
            }
        }
        // In these sections carry writes only list items, and the reader of briefs knows what else people write.
        for heading in [Heading::Rules, Heading::Decisions, Heading::Pending, Heading::Questions, Heading::Gotchas] {
            let Some(section) = self.page.sections.get_mut(&heading) else { continue };
            let others = Vec::from_iter(section.blocks.extract_if(.., |block| block.parts[0].form != Form::Bullet));
            for block in others {
                self.added_under = None;
                self.set_aside_under(heading, &block.markdown());
            }
        }
        for block in self.page.sections.remove(&Heading::Repository).unwrap_or_default().blocks {
            if !OF_GIT.iter().any(|start| block.words().starts_with(start)) {
                self.added_under = None;
                self.set_aside_under(Heading::Notes, &block.markdown());
            }
        }
        self.page.left_out.remove(&Heading::Repository);
        (self.page, self.added)
    }
}

/// Whether a line is a heading, or all bold as people write one.
fn is_heading(line: &str) -> bool {
    let is_all_in = |mark| line.starts_with(mark) && line.trim_end_matches(':').ends_with(mark);
    line.starts_with('#') || is_all_in("**") || is_all_in("__")
}

/// The words of `_(words)_`.
fn aside(text: &str) -> Option<&str> {
    [("_(", ")_"), ("*(", ")*")].iter().find_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close))
}
