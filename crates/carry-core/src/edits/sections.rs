//! Reads a brief, or a handoff that someone edited.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use carry_redact::printable;

use crate::handoff::Heading;
use crate::model::Brief;
use crate::text::{Wording, bare_item, item_text, key, list_item, marker, sections, unstruck};

/// The text of a brief or a handoff, by heading.
#[derive(Debug, Default)]
pub(crate) struct Sections {
    title: String,
    /// What comes before the first heading.
    opening: Vec<String>,
    sections: BTreeMap<Heading, Vec<String>>,
    /// What stands under headings that a handoff does not have.
    other: Vec<String>,
    /// Whether it has a handoff's last line, and so was not cut short.
    closed: bool,
}

/// What a text says that another did not.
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
    pub(crate) fn parse(markdown: &str) -> Self {
        enum Place {
            Opening,
            Under(Heading),
            Other,
            Ignored,
        }
        let text = unstruck(&with_spaced_headings(&printable(markdown)));
        let mut read = Self { closed: text.lines().any(|line| line.trim() == marker::CLOSE), ..Self::default() };
        let mut place = Place::Opening;
        for section in sections(&text) {
            // A heading that starts no section of a handoff is a line of the one that it stands in.
            let mut lines = Vec::new();
            match (section.level, section.title) {
                (0, _) => {}
                (_, title) if let Some(known) = known_heading(title) => place = Place::Under(known),
                (_, title) if key(title) == "updated" => place = Place::Ignored,
                (1, title) if read.title.is_empty() => title.clone_into(&mut read.title),
                (1 | 2, title) => {
                    place = Place::Other;
                    lines.push(format!("- {title}:"));
                }
                _ => lines.push(section.heading.to_owned()),
            }
            let content = section.lines.iter().filter(|line| line.is_code || !is_furniture(line.text));
            lines.extend(content.filter(|line| line.text.trim() != marker::CLOSE).map(|line| line.text.to_owned()));
            match place {
                Place::Opening => read.opening.extend(lines),
                Place::Under(heading) => read.sections.entry(heading).or_default().extend(lines),
                Place::Other => read.other.extend(lines),
                Place::Ignored => {}
            }
        }
        read
    }

    pub(crate) fn has_sections(&self) -> bool {
        !self.sections.is_empty()
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.closed
    }

    /// The words under the headings that quote a session, but for those that `saved` lost by being cut short.
    pub(crate) fn quotations(&self, saved: &Self) -> Wording {
        let headings = [Heading::NextStep, Heading::Goal, Heading::Status, Heading::Requests, Heading::Background];
        let present = headings.into_iter().filter(|heading| saved.closed || saved.sections.contains_key(heading));
        Wording::of(&present.map(|heading| self.lines(heading).join("\n")).collect::<Vec<_>>().join("\n"))
    }

    fn wording(&self) -> Wording {
        let lines = self.opening.iter().chain(self.sections.values().flatten()).chain(&self.other);
        Wording::of(&lines.map(String::as_str).collect::<Vec<_>>().join("\n"))
    }

    /// The titles of the sections that have a line, or a word like a password, which was in `before` and not in `after`.
    pub(crate) fn bringing_back(&self, before: &Self, after: &Self) -> Vec<&'static str> {
        let (before, after) = (before.wording(), after.wording());
        let is_back = |text: &str| Wording::of(text).runs().any(|run| before.has(run) && !after.has(run));
        let is_code =
            |word: &&str| word.len() >= 6 && word.contains(char::is_numeric) && word.contains(char::is_alphabetic);
        let has_return = |line: &String| {
            // Other lines are carry's own labels.
            let is_content = list_item(line).is_some() || line.trim_start().starts_with('>');
            let text = item_text(line);
            is_content && (is_back(text) || text.split(|c: char| !c.is_alphanumeric()).filter(is_code).any(is_back))
        };
        let sections = self.sections.iter().filter(|(_, lines)| lines.iter().any(has_return));
        sections.map(|(heading, _)| heading.title()).collect()
    }

    fn lines(&self, heading: Heading) -> &[String] {
        self.sections.get(&heading).map_or(&[], Vec::as_slice)
    }

    /// All that the text says, as a brief.
    pub(crate) fn whole(&self) -> Edits {
        self.edits_since(&Self::default())
    }

    pub(crate) fn edits_since(&self, base: &Self) -> Edits {
        let added = |heading| added_items(self.lines(heading), base.lines(heading));
        let removed = |headings: &[Heading]| {
            let present = headings.iter().filter(|heading| self.closed || self.sections.contains_key(heading));
            let keys = present.flat_map(|heading| added_items(base.lines(*heading), self.lines(*heading)));
            keys.map(|item| key(&item)).collect()
        };
        let rewritten = |heading| {
            let lines = self.lines(heading);
            let before = base.lines(heading);
            // Unquoted lines that were there before are carry's own labels.
            let kept = lines.iter().filter(|line| line.is_empty() || line.starts_with('>') || !before.contains(line));
            if says_the_same(lines, before) { String::new() } else { prose(kept) }
        };
        let is_handoff = key(&self.title).starts_with("handoff");
        let mut changes = Edits {
            brief: Brief {
                description: if is_handoff || self.title == base.title { String::new() } else { self.title.clone() },
                goal: rewritten(Heading::Goal),
                status: rewritten(Heading::Status),
                next_step: prose(added_lines(self.lines(Heading::NextStep), base.lines(Heading::NextStep))),
                decisions: added(Heading::Decisions),
                pending: added(Heading::Pending),
                questions: added(Heading::Questions),
                gotchas: added(Heading::Gotchas),
                ..Brief::default()
            },
            rules: added(Heading::Rules),
            notes: [Heading::Notes, Heading::Requests, Heading::Background, Heading::Files]
                .into_iter()
                .flat_map(added)
                .collect(),
            revoked: removed(&[Heading::Rules, Heading::Decisions]),
            dismissed: removed(&[Heading::Pending, Heading::Questions, Heading::Gotchas, Heading::Notes]),
        };
        changes.notes.extend(added_items(&self.other, &base.other));
        // A whole handoff opens with carry's own header.
        if !(is_handoff && base.opening.is_empty()) {
            let opening = prose(added_lines(&self.opening, &base.opening));
            match changes.brief.status.is_empty() && base.opening.is_empty() {
                true => changes.brief.status = opening,
                false => changes.notes.extend(Some(opening).filter(|text| !text.is_empty())),
            }
        }
        changes
    }
}

/// People type `##Rules`, which is no heading in Markdown, and mean one.
fn with_spaced_headings(markdown: &str) -> String {
    let spaced = markdown.split_inclusive('\n').map(|line| {
        let (marks, title) = line.split_at(line.len() - line.trim_start_matches('#').len());
        let is_meant = !marks.is_empty() && !title.starts_with(' ') && known_heading(title).is_some();
        if is_meant { Cow::Owned(format!("{marks} {title}")) } else { Cow::Borrowed(line) }
    });
    spaced.collect()
}

fn known_heading(title: &str) -> Option<Heading> {
    let title = key(title.trim_end().trim_end_matches('#'));
    let mut all = Heading::ALL.into_iter();
    all.find(|(_, own, others)| others.iter().chain([own]).any(|name| key(name) == title)).map(|(heading, ..)| heading)
}

/// Markers, counts of what was left out, and placeholders for empty sections.
fn is_furniture(line: &str) -> bool {
    let text = list_item(line).unwrap_or(line).trim();
    let is_aside = text.starts_with("_(") && text.ends_with(")_");
    is_aside || (text.starts_with("<!--") && text.ends_with("-->")) || ["none", "na"].contains(&key(text).as_str())
}

/// Whether the words are the same, however the lines are wrapped.
fn says_the_same(lines: &[String], before: &[String]) -> bool {
    key(&lines.join(" ")) == key(&before.join(" "))
}

fn added_lines<'a>(lines: &'a [String], before: &[String]) -> impl Iterator<Item = &'a String> {
    let lines = if says_the_same(lines, before) { &[] } else { lines };
    let before: BTreeSet<String> = before.iter().map(|line| key(line)).collect();
    lines.iter().filter(move |line| line.is_empty() || !before.contains(&key(line)))
}

fn prose<'a>(lines: impl Iterator<Item = &'a String>) -> String {
    let unquoted =
        lines.map(|line| line.strip_prefix('>').map_or(line.as_str(), |rest| rest.strip_prefix(' ').unwrap_or(rest)));
    unquoted.collect::<Vec<_>>().join("\n").trim().to_owned()
}

/// The open items in `lines` that `before` lacks.
fn added_items(lines: &[String], before: &[String]) -> Vec<String> {
    let lines = if says_the_same(lines, before) { &[] } else { lines };
    let before: BTreeSet<String> = items(before).iter().map(|item| key(item)).collect();
    items(lines).into_iter().filter(|item| !before.contains(&key(item))).collect()
}

/// List items and other lines, without bullets, tags and ticked items. An indented line goes on with the item above.
fn items(lines: &[String]) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();
    for line in lines.iter().filter(|line| line.contains(char::is_alphanumeric)) {
        match (list_item(line), items.last_mut()) {
            (None, Some(last)) if line.starts_with([' ', '\t']) => {
                *last += &format!(" {}", line.trim_start_matches([' ', '\t', '>']))
            }
            (item, _) => items.push(item.unwrap_or(line).to_owned()),
        }
    }
    items.retain(|item| !item.starts_with("[x]") && !item.starts_with("[X]"));
    items.iter().map(|item| bare_item(item).to_owned()).filter(|item| item.contains(char::is_alphanumeric)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const BASE: &str = "# Handoff: shop\n\nFrom A.\n\n## Status\n> Half done.\n\n## Rules\n- Use tabs. _(a · b)_\n- Never push.\n\n\
                        ## Pending\n- [ ] One\n- [ ] Two\n- _(3 more)_\n<!-- /carry:handoff -->\n";

    fn changes(edited: &str) -> Edits {
        Sections::parse(edited).edits_since(&Sections::parse(BASE))
    }

    #[test]
    fn saving_in_another_style_is_no_edit() {
        let restyled = format!(
            "\u{feff}{}",
            BASE.replace("\n- ", "\n* ").replace("_(a · b)_", "*(a · b)*").replace('\n', "  \r\n")
        );
        assert_eq!(changes(&restyled), Edits::default());
    }

    #[test]
    fn wrapping_lines_anew_is_no_edit() {
        let base = BASE.replace("## Status", "## Next step\n> Add the refunds.\n\n## Status");
        let wrapped = base.replace("From A", "From\nA").replace("the ref", "the\n> ref").replace("Never ", "Never\n");
        assert_eq!(Sections::parse(&wrapped).edits_since(&Sections::parse(&base)), Edits::default());
    }

    #[test]
    fn only_the_edits_are_taken() {
        let edited = BASE
            .replace("- Never push.", "- Ask first,\n  always.")
            .replace("[ ] One", "[x] One")
            .replace("Half", "All");
        let changes = changes(&edited);
        assert_eq!(
            (changes.rules, changes.brief.status.as_str()),
            (vec!["Ask first, always.".to_owned()], "All done.")
        );
        assert_eq!(
            (Vec::from_iter(changes.revoked), Vec::from_iter(changes.dismissed)),
            (vec!["neverpush".into()], vec!["one".into()])
        );
    }

    #[test]
    fn a_file_cut_short_revokes_nothing() {
        assert_eq!(changes(BASE.split("## Rules").next().unwrap()), Edits::default());
    }

    #[test]
    fn a_brief_may_be_bare_text_or_use_other_titles() {
        let brief = Sections::parse(
            "# Fix login\nNearly there.\n### Next steps:\nDeploy.\n## Links\nA wiki\n```\n## Rules\n```",
        )
        .whole();
        assert_eq!((brief.brief.description.as_str(), brief.brief.status.as_str()), ("Fix login", "Nearly there."));
        assert_eq!(
            (brief.brief.next_step.as_str(), brief.rules.len(), &brief.notes[..2]),
            ("Deploy.", 0, &["Links:".into(), "A wiki".into()][..])
        );
    }
}
