//! Sorts the lines of a brief or a handoff by the heading that they stand under.

use std::collections::BTreeMap;

use super::headings::{Candidate, Setting, Style, underline};
use super::lines::{self, Line, Role};
use super::titles::Naming;
use super::warning::Warning;
use crate::handoff::Heading;
use crate::model::Timestamp;
use crate::text::{key, list_item, marker};

/// The text of a brief or a handoff, by heading.
#[derive(Debug, Default)]
pub(crate) struct Sections {
    pub(super) title: String,
    /// What comes before the first heading.
    pub(super) opening: Vec<Line>,
    pub(super) sections: BTreeMap<Heading, Vec<Line>>,
    pub(super) others: Vec<Other>,
    /// Whether it has a handoff's first line.
    pub(super) has_marker: bool,
    /// Whether it has a handoff's last line, and so was not cut short.
    pub(super) is_closed: bool,
    pub(super) warnings: Vec<Warning>,
}

/// A section that a handoff does not have.
#[derive(Debug)]
pub(super) struct Other {
    pub(super) title: String,
    pub(super) lines: Vec<Line>,
    /// Whether its lines might have been meant as rules or decisions.
    pub(super) is_unclear: bool,
}

impl Sections {
    pub(crate) fn parse(markdown: &str) -> Self {
        let mut warnings = Vec::new();
        let lines = lines::read(markdown, &mut warnings);
        let read = Self {
            has_marker: marker::revision(markdown).is_some(),
            is_closed: markdown.lines().any(|line| line.trim() == marker::CLOSE),
            warnings,
            ..Self::default()
        };
        let mut sorter = Sorter { read, place: Place::Opening, style: None, is_grouped: false };
        let has_levels = (0..lines.len())
            .filter_map(|at| heading_at(&lines, at, true))
            .any(|heading| matches!(heading.style, Style::Level(_)) && heading.names_section());
        for (at, line) in lines.iter().enumerate() {
            match heading_at(&lines, at, has_levels) {
                Some(heading) => {
                    let next = (at + 1..lines.len()).find(|&at| !lines[at].is_blank() && !is_divider(&lines[at]));
                    let is_over_heading = next.is_some_and(|next| heading_at(&lines, next, has_levels).is_some());
                    sorter.add_heading(&heading, line, is_over_heading);
                }
                None => sorter.add_line(line.clone()),
            }
        }
        sorter.read
    }

    pub(crate) fn has_sections(&self) -> bool {
        !self.sections.is_empty()
    }

    /// Whether it began as a copy of a handoff, and was not written anew.
    pub(crate) fn is_copy(&self) -> bool {
        self.has_marker || self.is_closed
    }

    pub(super) fn lines(&self, heading: Heading) -> &[Line] {
        self.sections.get(&heading).map_or(&[], Vec::as_slice)
    }

    /// Whether what it lacks under `heading` was deleted, and not lost because the text was cut short.
    pub(super) fn reaches(&self, heading: Heading) -> bool {
        self.is_closed || self.sections.contains_key(&heading)
    }

    /// The lines of each of its parts, with the heading if that is one of a handoff's.
    pub(super) fn parts(&self) -> impl Iterator<Item = (Option<Heading>, &[Line])> {
        let sections = self.sections.iter().map(|(heading, lines)| (Some(*heading), &lines[..]));
        let others = self.others.iter().map(|other| (None, &other.lines[..]));
        [(None, &self.opening[..])].into_iter().chain(sections).chain(others)
    }
}

fn heading_at(lines: &[Line], at: usize, has_levels: bool) -> Option<Candidate<'_>> {
    let setting = Setting {
        next: lines.get(at + 1).map_or("", |next| &next.text),
        follows_blank: at == 0 || lines[at - 1].is_blank(),
        has_levels,
    };
    Candidate::of(&lines[at].text, setting).filter(|_| lines[at].role == Role::Text)
}

/// An underline, or a line across the page.
fn is_divider(line: &Line) -> bool {
    let marks = line.text.replace(' ', "");
    let is_run_of = |mark: char| marks.len() >= 3 && marks.chars().all(|c| c == mark);
    line.role == Role::Text && (underline(&marks).is_some() || is_run_of('*') || is_run_of('_'))
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Opening,
    Under(Heading),
    /// The last of the other sections.
    Other,
}

/// Takes a text's lines in their order.
struct Sorter {
    read: Sections,
    place: Place,
    /// How the heading of the current section is written.
    style: Option<Style>,
    /// Whether the current section began with a heading that groups its lines.
    is_grouped: bool,
}

impl Sorter {
    fn lines(&mut self) -> &mut Vec<Line> {
        match (self.place, self.read.others.last_mut()) {
            (Place::Under(heading), _) => self.read.sections.entry(heading).or_default(),
            (Place::Other, Some(other)) => &mut other.lines,
            _ => &mut self.read.opening,
        }
    }

    fn is_empty(&mut self) -> bool {
        self.lines().iter().all(Line::is_blank)
    }

    fn add_line(&mut self, line: Line) {
        let text = list_item(&line.text).unwrap_or(&line.text);
        let is_alone = list_item(&line.text).is_some() || self.is_empty();
        let is_placeholder = is_alone && line.role == Role::Text && ["none", "na"].contains(&key(text).as_str());
        // The five-section kind of handoff ends with a line that says when it was written and by whom.
        let is_stamp = self.place == Place::Other
            && self.read.others.last().is_some_and(|other| key(&other.title) == "updated")
            && text.split_whitespace().count() <= 5
            && text.get(..10).is_some_and(|date| Timestamp::parse(&format!("{date}T00:00:00Z")).is_some());
        let is_nothing = is_placeholder || is_stamp || is_divider(&line);
        self.lines().push(if is_nothing { Line::new("") } else { line });
    }

    fn add_heading(&mut self, heading: &Candidate, line: &Line, is_over_heading: bool) {
        let is_first = self.place == Place::Opening && self.read.title.is_empty();
        let is_title = is_first && (heading.style == Style::Level(1) || (is_over_heading && self.is_empty()));
        let is_within = self.is_within(heading.style);
        let is_in_log = matches!(self.place, Place::Under(Heading::Rules | Heading::Decisions));
        let label = Line { text: line.text.clone(), role: Role::Label(heading.title.to_owned()) };
        match heading.naming {
            Naming::Exact(name) => self.open(name, heading),
            Naming::Loose(name)
                if !(is_within && self.place == Place::Under(Heading::Rules) && name > Heading::Decisions) =>
            {
                self.open(name, heading);
            }
            _ if is_title => heading.title.clone_into(&mut self.read.title),
            Naming::Narrowed(name) if !(is_within && is_in_log) && heading.style != Style::Plain => {
                self.open(name, heading);
                self.lines().push(label);
            }
            Naming::Lapsed if is_in_log => self.open_other(heading, true),
            Naming::Lapsed | Naming::Unclear if !is_within => self.open_other(heading, true),
            _ if is_within => {
                self.is_grouped |= self.is_empty();
                self.add_line(if heading.style == Style::Plain { line.clone() } else { label });
                if !heading.rest.is_empty() {
                    self.add_line(Line::new(heading.rest));
                }
            }
            // Without levels, nothing tells a group of rules from the next section.
            _ => self.open_other(heading, is_in_log && !matches!(heading.style, Style::Level(_))),
        }
    }

    /// Whether a heading in this style stands within the current section, and does not end it.
    fn is_within(&mut self, style: Style) -> bool {
        match (style, self.style) {
            (Style::Level(level), Some(Style::Level(current))) => level > current,
            (Style::Level(level), _) => level > 2,
            // Prose has short lines that end in a colon.
            (Style::Plain, _) if matches!(self.place, Place::Under(heading) if heading < Heading::Rules) => true,
            (style, current) => Some(style) != current || self.is_grouped || self.is_empty(),
        }
    }

    fn open(&mut self, name: Heading, heading: &Candidate) {
        let is_same = self.place == Place::Under(name) && self.is_within(heading.style);
        if !is_same {
            (self.place, self.style, self.is_grouped) = (Place::Under(name), Some(heading.style), false);
        }
        // Where a section comes twice, the groups of its first part end here.
        let has_lines = !self.is_empty();
        self.lines().extend(has_lines.then(|| Line { text: String::new(), role: Role::Label(String::new()) }));
        if !heading.rest.is_empty() {
            self.add_line(Line::new(heading.rest));
        }
    }

    fn open_other(&mut self, heading: &Candidate, is_unclear: bool) {
        (self.place, self.style, self.is_grouped) = (Place::Other, Some(heading.style), false);
        self.read.others.push(Other { title: heading.title.to_owned(), lines: Vec::new(), is_unclear });
    }
}
