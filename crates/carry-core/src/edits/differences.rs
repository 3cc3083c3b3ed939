//! What a text says that another did not.

use std::collections::BTreeSet;

use super::additions::{Leftovers, List, added_items};
use super::items::{Kind, Known, bare, items, likenesses};
use super::lines::{Line, dedented, likeness, says_the_same};
use super::sections::Sections;
use super::warning::{Warning, warn_of};
use crate::handoff::Heading;
use crate::model::{Author, Brief};
use crate::text::{key, list_item};

/// The sections that carry fills from sessions and from git alone.
const GENERATED: [Heading; 2] = [Heading::Activity, Heading::Repository];

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Edits {
    pub(crate) brief: Brief,
    pub(crate) rules: Vec<String>,
    /// Text that belongs under none of a brief's headings.
    pub(crate) notes: Vec<String>,
    /// The keys of deleted rules and decisions.
    pub(crate) revoked: BTreeSet<String>,
    /// The keys of deleted or ticked open items.
    pub(crate) dismissed: BTreeSet<String>,
}

impl Sections {
    /// All that the text says, as a brief.
    pub(crate) fn whole(&self) -> (Edits, Vec<Warning>) {
        self.edits_since(&Self::default())
    }

    pub(crate) fn edits_since(&self, base: &Self) -> (Edits, Vec<Warning>) {
        let mut comparison =
            Comparison { text: self, base, leftovers: Leftovers::default(), warnings: self.warnings.clone() };
        let is_handoff = key(&self.title).starts_with("handoff");
        let mut edits = Edits {
            brief: Brief {
                description: if is_handoff || self.title == base.title { String::new() } else { self.title.clone() },
                goal: comparison.rewritten(Heading::Goal),
                status: comparison.rewritten(Heading::Status),
                next_step: added_prose(self.lines(Heading::NextStep), base.lines(Heading::NextStep)),
                decisions: comparison.added(Heading::Decisions),
                pending: comparison.added(Heading::Pending),
                questions: comparison.added(Heading::Questions),
                gotchas: comparison.added(Heading::Gotchas),
                ..Brief::default()
            },
            rules: comparison.added(Heading::Rules),
            notes: comparison.notes(),
            revoked: comparison.revoked(),
            dismissed: comparison.dismissed(),
        };
        if !comparison.is_imported_page() {
            let opening = added_prose(&self.opening, &base.opening);
            match edits.brief.status.is_empty() && base.opening.is_empty() {
                true => edits.brief.status = opening,
                false => edits.notes.extend(Some(opening).filter(|text| !text.is_empty())),
            }
        }
        let Comparison { leftovers, mut warnings, .. } = comparison;
        edits.notes.extend(leftovers.quotations.iter().cloned());
        warn_of(&mut warnings, Warning::Quotations, leftovers.quotations);
        edits.notes.extend(leftovers.afterwords.iter().cloned());
        warn_of(&mut warnings, Warning::Afterwords, leftovers.afterwords);
        warn_of(&mut warnings, Warning::Ticked, leftovers.ticked);
        warn_of(&mut warnings, Warning::Remarks, leftovers.asides);
        warn_of(&mut warnings, Warning::IdleLabels, leftovers.labels);
        (edits, warnings)
    }
}

struct Comparison<'a> {
    text: &'a Sections,
    base: &'a Sections,
    leftovers: Leftovers,
    warnings: Vec<Warning>,
}

impl Comparison<'_> {
    /// Whether the text is a whole page of carry's, with carry's own header and nothing to be compared with.
    fn is_imported_page(&self) -> bool {
        let has_header = self.text.opening.iter().any(|line| line.text.contains("`carry recall"));
        self.base.opening.is_empty() && has_header
    }

    fn known(&self, heading: Heading) -> Known {
        likenesses(self.base.lines(heading), &Known::new())
    }

    fn is_unchanged(&self, heading: Heading) -> bool {
        says_the_same(self.text.lines(heading), self.base.lines(heading))
    }

    /// A section's prose, if it has changed.
    fn rewritten(&self, heading: Heading) -> String {
        if self.is_unchanged(heading) {
            return String::new();
        }
        // Unquoted lines that were there before are carry's own labels.
        let labels = self.base.lines(heading).iter().filter(|line| !line.is_quoted() && !line.is_blank());
        let labels: Known = labels.map(|line| likeness(&line.text)).collect();
        let lines = self.text.lines(heading).iter();
        let text = prose(lines.filter(|line| line.is_quoted() || !labels.contains(&likeness(&line.text))));
        if Author::without_credit(&text).is_empty() { String::new() } else { text }
    }

    fn added(&mut self, heading: Heading) -> Vec<String> {
        if self.is_unchanged(heading) {
            return Vec::new();
        }
        let list = if matches!(heading, Heading::Rules | Heading::Decisions) { List::Log } else { List::Open };
        added_items(self.text.lines(heading), &self.known(heading), list, &mut self.leftovers)
    }

    fn notes(&mut self) -> Vec<String> {
        let mut headings = vec![
            Heading::Notes,
            Heading::Requests,
            Heading::Commits,
            Heading::Background,
            Heading::Others,
            Heading::Files,
        ];
        if self.is_imported_page() {
            let present = GENERATED.iter().filter(|heading| self.text.sections.contains_key(heading));
            let parts = ["the header"].into_iter().chain(present.map(|heading| heading.title()));
            self.warnings.push(Warning::Generated(parts.collect()));
        } else {
            headings.extend(GENERATED);
        }
        let mut notes: Vec<String> = headings.into_iter().flat_map(|heading| self.added(heading)).collect();
        for other in &self.text.others {
            let added = added_items(&other.lines, &Known::new(), List::Open, &mut self.leftovers);
            if added.is_empty() {
                self.leftovers.labels.extend(Some(other.title.clone()).filter(|title| key(title) != "updated"));
                continue;
            }
            self.warnings.extend(other.is_unclear.then(|| Warning::UnclearHeading(other.title.clone())));
            notes.push(format!("{}:", other.title));
            notes.extend(added);
        }
        notes
    }

    /// The items under `heading` that are in the base, and not among those `kept`.
    fn missing(&self, heading: Heading, kept: &Known) -> Vec<String> {
        if self.is_unchanged(heading) {
            return Vec::new();
        }
        let before = items(self.base.lines(heading), &Known::new());
        before.iter().map(|item| item.text()).filter(|text| !kept.contains(&likeness(text))).collect()
    }

    fn revoked(&mut self) -> BTreeSet<String> {
        let (mut revoked, mut standing, mut lost) = (BTreeSet::new(), Vec::new(), 0);
        for heading in [Heading::Rules, Heading::Decisions] {
            let known = self.known(heading);
            let missing = self.missing(heading, &likenesses(self.text.lines(heading), &known));
            let elsewhere = if missing.is_empty() { Known::new() } else { self.statements(&known) };
            for text in missing {
                if elsewhere.contains(&likeness(&text)) {
                    standing.push(text);
                } else if self.text.has_marker && self.text.reaches(heading) {
                    revoked.insert(key(&text));
                } else {
                    lost += 1;
                }
            }
        }
        warn_of(&mut self.warnings, Warning::StillStanding, standing);
        self.warnings.extend((lost > 0).then_some(Warning::Incomplete(lost)));
        revoked
    }

    /// The likeness of every line and item of the text that does not quote a session.
    fn statements(&self, known: &Known) -> Known {
        let mut all: Known = self.text.others.iter().map(|other| likeness(&bare(&other.title))).collect();
        for (heading, lines) in self.text.parts() {
            // Some requests are quoted as list items.
            let before = heading.filter(|heading| heading.quotes_a_session()).map(|heading| self.base.lines(heading));
            let listed = items(before.unwrap_or_default(), known).into_iter().filter(|item| item.kind == Kind::Bullet);
            let mut quoted: Known = listed.map(|item| likeness(&item.text())).collect();
            for item in items(lines, known) {
                if item.kind == Kind::Quotation || quoted.remove(&likeness(&item.text())) {
                    continue;
                }
                let own_lines = lines[item.lines.clone()].iter().filter(|line| !line.is_quoted());
                let own_lines = own_lines.map(|line| bare(list_item(&line.text).unwrap_or(&line.text)));
                let texts = item.details().map(|(text, _)| text).chain([item.text()]).chain(own_lines);
                all.extend(texts.map(|text| likeness(&text)));
            }
        }
        all
    }

    fn dismissed(&self) -> BTreeSet<String> {
        let mut dismissed = BTreeSet::new();
        for heading in [Heading::Pending, Heading::Questions, Heading::Gotchas, Heading::Notes] {
            // A text without the first line was written anew rather than edited, so what it lacks was not deleted.
            if !self.text.has_marker || !self.text.reaches(heading) {
                continue;
            }
            let items = items(self.text.lines(heading), &self.known(heading));
            let parts = items.iter().flat_map(|item| item.details().chain([(item.text(), item.is_ticked())]));
            let open: Known = parts.filter(|(_, is_ticked)| !is_ticked).map(|(text, _)| likeness(&text)).collect();
            dismissed.extend(self.missing(heading, &open).iter().map(|text| key(text)));
        }
        dismissed
    }
}

/// The lines that `before` lacks, as prose.
fn added_prose(lines: &[Line], before: &[Line]) -> String {
    if says_the_same(lines, before) {
        return String::new();
    }
    // A formatter may have wrapped the paragraphs that are still there.
    let paragraphs = likenesses(before, &Known::new());
    let kept = items(lines, &paragraphs).into_iter().filter(|item| paragraphs.contains(&likeness(&item.text())));
    let kept: BTreeSet<usize> =
        kept.filter(|item| item.details().next().is_none()).flat_map(|item| item.lines).collect();
    let before: Known = before.iter().map(|line| likeness(&line.text)).filter(|words| !words.is_empty()).collect();
    let is_new = |(at, line): &(usize, &Line)| !kept.contains(at) && !before.contains(&likeness(&line.text));
    prose(lines.iter().enumerate().filter(is_new).map(|(_, line)| line))
}

fn prose<'a>(lines: impl Iterator<Item = &'a Line>) -> String {
    let unquoted = lines.map(|line| match line.text.strip_prefix('>') {
        Some(rest) => rest.strip_prefix(' ').unwrap_or(rest),
        None => &line.text,
    });
    let text = dedented(&unquoted.collect::<Vec<_>>());
    if text.contains(char::is_alphanumeric) { text.trim().to_owned() } else { String::new() }
}
