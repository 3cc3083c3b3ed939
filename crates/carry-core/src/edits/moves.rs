//! Puts the lines that an edit displaced back in their sections, so that they count neither as deleted nor as new.

use std::collections::BTreeMap;

use super::items::{Kind, Known, items, likenesses};
use super::lines::{Line, likeness};
use super::sections::Sections;
use super::titles::{Naming, naming};
use super::warning::{Warning, warn_of};
use crate::handoff::Heading;

impl Sections {
    /// Reads `markdown`, which is an edited copy of `base`.
    pub(crate) fn parse_edited(markdown: &str, base: &Self) -> Self {
        let mut edited = Self::parse(markdown);
        let before: BTreeMap<Heading, Known> =
            base.sections.iter().map(|(heading, lines)| (*heading, likenesses(lines, &Known::new()))).collect();
        edited.restore_renamed(&before);
        edited.restore_unheaded(&before);
        edited.restore_moved(&before);
        edited
    }

    /// A section under a heading of its own that has the lines of a missing one is that one.
    fn restore_renamed(&mut self, before: &BTreeMap<Heading, Known>) {
        for other in std::mem::take(&mut self.others) {
            let mut missing = before.iter().filter(|(heading, _)| !self.sections.contains_key(heading));
            // A heading such as "Old rules" may mean that they no longer hold, so it takes no new ones.
            let is_lapsed = naming(&other.title) == Naming::Lapsed;
            match missing.find(|(_, known)| !is_lapsed && !likenesses(&other.lines, known).is_disjoint(known)) {
                Some((heading, _)) => _ = self.sections.insert(*heading, other.lines),
                None => self.others.push(other),
            }
        }
    }

    /// The lines of a section whose heading was deleted have become the last of the section above.
    fn restore_unheaded(&mut self, before: &BTreeMap<Heading, Known>) {
        let mut above = None;
        for (&heading, known) in before {
            if self.sections.contains_key(&heading) {
                above = Some(heading);
                continue;
            }
            let own = above.and_then(|above| before.get(&above));
            let lines = above.and_then(|above| self.sections.get_mut(&above)).unwrap_or(&mut self.opening);
            let found = take_items(lines, &without(known, own), true);
            if !found.is_empty() {
                self.sections.insert(heading, found);
                self.warnings.push(Warning::MissingHeading(heading));
            }
        }
    }

    /// A rule or a decision stays what it was wherever its line goes, except that a decision can be made a rule.
    fn restore_moved(&mut self, before: &BTreeMap<Heading, Known>) {
        for home in [Heading::Rules, Heading::Decisions] {
            let Some(known) = before.get(&home) else { continue };
            let gone = without(known, Some(&likenesses(self.lines(home), known)));
            let mut found = take_items(&mut self.opening, &gone, false);
            for (heading, lines) in
                self.sections.iter_mut().filter(|(heading, _)| ![home, Heading::Rules].contains(heading))
            {
                found.extend(take_items(lines, &without(&gone, before.get(heading)), false));
            }
            for other in &mut self.others {
                found.extend(take_items(&mut other.lines, &gone, false));
            }
            let texts = items(&found, known).iter().map(|item| item.text()).collect();
            warn_of(&mut self.warnings, Warning::StillStanding, texts);
            if !found.is_empty() {
                self.sections.entry(home).or_default().extend(found);
            }
        }
    }
}

fn without(known: &Known, others: Option<&Known>) -> Known {
    known.iter().filter(|item| !others.is_some_and(|others| others.contains(*item))).cloned().collect()
}

/// Takes the `wanted` items out of `lines`, and gives their lines with a blank one before each item.
fn take_items(lines: &mut Vec<Line>, wanted: &Known, takes_quotations: bool) -> Vec<Line> {
    let mut taken = Vec::new();
    for item in items(lines, wanted).into_iter().rev() {
        if (takes_quotations || item.kind != Kind::Quotation) && wanted.contains(&likeness(&item.text())) {
            taken.splice(..0, [Line::new("")].into_iter().chain(lines.drain(item.lines)));
        }
    }
    taken
}
