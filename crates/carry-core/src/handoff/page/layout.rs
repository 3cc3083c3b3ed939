//! Fits a page to its budget.
//!
//! Each item offers forms, from its shortest to its fullest, and each form has a rank. Forms are taken in order of rank
//! for as long as they fit, so the least valuable text is what is missing, and every item is whole or cut by its owner.

use super::Heading;
use super::rank::Rank;
use crate::record::Dismissals;
use crate::text::{clip, item_text, length};

/// One paragraph or list item.
#[derive(Default)]
pub(super) struct Item {
    forms: Vec<(Rank, String)>,
    /// Among forms of equal rank, a higher one is taken first.
    urgency: usize,
    /// Whether leaving it out is counted.
    counted: bool,
    /// Whether it is from an imported page.
    is_imported: bool,
}

impl Item {
    /// An item that counts towards "3 more" when it is left out.
    pub(super) fn entry(urgency: usize) -> Self {
        Self { forms: Vec::new(), urgency, counted: true, is_imported: false }
    }

    /// Marks it as a part of an imported page, which is kept whole if it can be.
    pub(super) fn imported(self) -> Self {
        Self { is_imported: true, ..self }
    }

    /// Adds a fuller form, unless it says no more than the last.
    pub(super) fn form(mut self, rank: Rank, text: String) -> Self {
        if self.forms.last().is_none_or(|(_, last)| *last != text) && !text.is_empty() {
            self.forms.push((rank, text));
        }
        self
    }
}

#[derive(Default)]
struct Section {
    items: Vec<Item>,
    /// Entries that were never offered.
    unoffered: usize,
    /// Whether an imported page had no room for it.
    was_left_out: bool,
}

pub(super) struct Page<'a> {
    header: String,
    sections: [Section; Heading::ALL.len()],
    dismissed: &'a Dismissals,
}

impl<'a> Page<'a> {
    pub(super) fn new(header: String, dismissed: &'a Dismissals) -> Self {
        Self { header, sections: Default::default(), dismissed }
    }

    pub(super) fn add(&mut self, heading: Heading, item: Item) {
        let can_be_dismissed =
            matches!(heading, Heading::Pending | Heading::Questions | Heading::Gotchas | Heading::Notes);
        if item.forms.first().is_some_and(|(_, text)| !(can_be_dismissed && self.dismissed.has(item_text(text)))) {
            self.sections[heading as usize].items.push(item);
        }
    }

    /// Adds an item with one form, whose absence needs no mention.
    pub(super) fn add_line(&mut self, heading: Heading, rank: Rank, text: String) {
        self.add(heading, Item::default().form(rank, text));
    }

    pub(super) fn leave_out(&mut self, heading: Heading, entries: usize) {
        self.sections[heading as usize].unoffered += entries;
    }

    pub(super) fn name_as_left_out(&mut self, heading: Heading) {
        self.sections[heading as usize].was_left_out = true;
    }

    fn fills(&self) -> Vec<Fill<'_>> {
        self.sections.iter().zip(Heading::ALL).map(|(section, (heading, ..))| Fill::new(heading, section)).collect()
    }

    fn text(&self, fills: &[Fill]) -> String {
        format!("{}\n{}{}", self.header, fills.iter().map(Fill::text).collect::<String>(), footer(fills))
    }

    /// All of an imported page, if that fits and only git's state and other tasks are added to it. These then get the
    /// room that is left, unless git has a warning.
    fn imported_whole(&self, room: usize) -> Option<Vec<Fill<'_>>> {
        let mut fills = self.fills();
        for fill in &mut fills {
            let can_give_way = matches!(fill.heading, Heading::Repository | Heading::Others);
            for (at, item) in fill.section.items.iter().enumerate() {
                if item.is_imported {
                    fill.choose(at, Some(item.forms.len() - 1));
                } else if !can_give_way || item.forms[0].0 == Rank::Warning {
                    return None;
                }
            }
            fill.may_be_missing = can_give_way && !fill.section.was_left_out;
        }
        (fills.iter().any(|fill| fill.shown > 0) && length(&self.text(&fills)) <= room).then_some(fills)
    }

    /// The page in at most `room` characters.
    pub(super) fn fit(&self, room: usize) -> String {
        let mut offers = Vec::new();
        for (s, section) in self.sections.iter().enumerate() {
            for (i, item) in section.items.iter().enumerate() {
                offers.extend(
                    item.forms
                        .iter()
                        .enumerate()
                        .map(|(f, (rank, _))| (*rank, std::cmp::Reverse(item.urgency), s, i, f)),
                );
            }
        }
        offers.sort_unstable();

        let mut fills: Vec<Fill> = self.imported_whole(room).unwrap_or_else(|| self.fills());
        let fixed = length(&self.header) + 1;
        for (_, _, s, i, f) in offers {
            let before = fills[s].choose(i, Some(f));
            let size = fixed + fills.iter().map(Fill::size).sum::<usize>() + length(&footer(&fills));
            if size > room || before > Some(f) {
                fills[s].choose(i, before);
            }
        }
        let text = self.text(&fills);
        if length(&text) <= room { text } else { clip(&text, room / 2).into_owned() }
    }
}

/// The forms chosen so far in one section.
struct Fill<'a> {
    heading: Heading,
    section: &'a Section,
    chosen: Vec<Option<usize>>,
    shown: usize,
    missing: usize,
    /// The length of the chosen forms, with their line breaks.
    used: usize,
    /// Whether it can be left out with no mention.
    may_be_missing: bool,
}

/// List items follow each other directly. Anything else has a blank line on both sides.
fn is_list_item(text: &str) -> bool {
    text.starts_with("- ")
}

impl<'a> Fill<'a> {
    fn new(heading: Heading, section: &'a Section) -> Self {
        let missing = section.unoffered + section.items.iter().filter(|item| item.counted).count();
        Self {
            heading,
            section,
            chosen: vec![None; section.items.len()],
            shown: 0,
            missing,
            used: 0,
            may_be_missing: false,
        }
    }

    /// Gives an item another form, and returns the one that it had.
    fn choose(&mut self, index: usize, form: Option<usize>) -> Option<usize> {
        let item = &self.section.items[index];
        let before = std::mem::replace(&mut self.chosen[index], form);
        let cost = |form: Option<usize>| {
            form.map_or(0, |form| length(&item.forms[form].1) + if is_list_item(&item.forms[form].1) { 1 } else { 3 })
        };
        self.used = self.used + cost(form) - cost(before);
        self.shown = self.shown + usize::from(form.is_some()) - usize::from(before.is_some());
        if item.counted {
            self.missing = self.missing + usize::from(before.is_some()) - usize::from(form.is_some());
        }
        before
    }

    fn more(&self) -> String {
        match (self.missing, self.heading.command()) {
            (0, _) => String::new(),
            (missing, Some(command)) => format!("- _({missing} more: `{command}` lists them)_\n"),
            (missing, None) => format!("- _({missing} more)_\n"),
        }
    }

    /// Whether the page has it. Rules bind even where none fits, so they are always counted.
    fn is_shown(&self) -> bool {
        self.shown > 0 || (self.heading == Heading::Rules && self.missing > 0)
    }

    /// No less than the length of [`Self::text`].
    fn size(&self) -> usize {
        if !self.is_shown() { 0 } else { "\n## \n".len() + self.heading.title().len() + self.used + self.more().len() }
    }

    fn text(&self) -> String {
        if !self.is_shown() {
            return String::new();
        }
        let mut text = format!("\n## {}\n", self.heading.title());
        let mut last: Option<&str> = None;
        for form in self.section.items.iter().zip(&self.chosen).filter_map(|(item, form)| Some(&item.forms[(*form)?].1))
        {
            let follows_directly =
                last.is_none_or(|last| is_list_item(form) && (is_list_item(last) || last.ends_with(':')));
            text.extend([if follows_directly { "" } else { "\n" }, form, "\n"]);
            last = Some(form);
        }
        text + &self.more()
    }
}

/// Names the sections that are missing altogether.
fn footer(fills: &[Fill]) -> String {
    let has_text = |fill: &Fill| fill.missing > 0 || !fill.section.items.is_empty() || fill.section.was_left_out;
    let is_missing = |fill: &&Fill| !fill.is_shown() && !fill.may_be_missing && has_text(fill);
    let missing: Vec<&str> = fills.iter().filter(is_missing).map(|fill| fill.heading.title()).collect();
    if missing.is_empty() { String::new() } else { format!("\n_(Left out: {})_\n", missing.join(", ")) }
}
