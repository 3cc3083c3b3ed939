//! Groups edits by their turn, and cuts each to what can be shown.

use std::collections::BTreeMap;

use carry_redact::printable;

use super::diff::Diff;
use super::placing::lines_of;
use super::replay::normalized;
use super::touches::Touch;
use super::{Edit, Evidence, Reason};
use crate::model::{ChangeKind, Extent, Hunk, SessionKey};
use crate::project::Project;
use crate::text::{clip, counted, safe_line};

/// The most edits and requests that are shown of one turn.
const EDITS: usize = 4;
const REQUESTS: usize = 4;
/// The most lines of one edit, how many of them come before the line that is asked about, and the length of each.
const LINES: usize = 12;
const LINES_BEFORE: usize = 4;
const LINE_CHARS: usize = 200;

pub(super) struct Reasons<'a> {
    project: &'a Project,
    /// Each with the number of requests that came before its last edit.
    by_turn: BTreeMap<(SessionKey, usize), (Reason, usize)>,
    others: Vec<Reason>,
}

impl<'a> Reasons<'a> {
    pub(super) fn new(project: &'a Project) -> Self {
        Self { project, by_turn: BTreeMap::new(), others: Vec::new() }
    }

    /// Adds a change with whatever text it has.
    pub(super) fn add(&mut self, touch: &Touch) {
        if touch.change.hunks.is_empty() {
            let says_all = touch.moved_from.is_some() || touch.change.kind == ChangeKind::Deleted;
            self.push(touch, None, if says_all { Evidence::Edit } else { Evidence::Call });
        }
        for hunk in 0..touch.change.hunks.len() {
            self.add_hunk(touch, hunk, None);
        }
    }

    /// Adds one hunk, of which the part around `line` is shown.
    pub(super) fn add_hunk(&mut self, touch: &Touch, hunk: usize, line: Option<&str>) {
        self.push(touch, Some((&touch.change.hunks[hunk], line)), Evidence::Edit);
    }

    pub(super) fn add_without_text(&mut self, touch: &Touch) {
        self.push(touch, None, Evidence::Call);
    }

    pub(super) fn extend(&mut self, reasons: Vec<Reason>) {
        self.others.extend(reasons);
    }

    fn push(&mut self, touch: &Touch, text: Option<(&Hunk, Option<&str>)>, evidence: Evidence) {
        let entry = self.by_turn.entry((touch.turn.session.clone(), touch.turn.turn));
        let (reason, requests) = entry.or_insert_with(|| (Reason { evidence, ..Reason::clone(&touch.turn) }, 0));
        (reason.evidence, *requests) = (reason.evidence.min(evidence), touch.requests.max(*requests));
        if reason.edits.len() >= EDITS {
            reason.more_edits += 1;
            return;
        }
        let redactor = &self.project.redactor;
        let edit = Edit {
            path: safe_line(redactor, &touch.change.path),
            change: touch.change.kind,
            moved_from: touch.moved_from.as_deref().map(|path| safe_line(redactor, path)),
            tool: Some(clip(&safe_line(redactor, &touch.tool), 60).into_owned()),
            is_confirmed: touch.is_confirmed,
            diff: text.map(|(hunk, line)| {
                let [old, new] = [&hunk.old, &hunk.new].map(|text| redactor.redact(&printable(text)).into_string());
                excerpt(&old, &new, hunk.extent, line)
            }),
        };
        if !reason.edits.contains(&edit) {
            reason.edits.push(edit);
        }
    }

    pub(super) fn finish(self) -> Vec<Reason> {
        let own = self.by_turn.into_values().map(|(mut reason, requests)| {
            reason.requests.truncate(requests);
            reason
        });
        let mut reasons = Vec::from_iter(own.chain(self.others));
        for reason in &mut reasons {
            // The first request opened the turn, and the last ones are nearest to the edit.
            if reason.requests.len() > REQUESTS {
                reason.requests.drain(1..=reason.requests.len() - REQUESTS);
            }
            reason.more_edits += reason.edits.len().saturating_sub(EDITS);
            reason.edits.truncate(EDITS);
            // A secret may have become known after the turn was read.
            let earlier = reason.earlier_request.as_mut().map(|request| &mut request.text);
            for text in reason.requests.iter_mut().chain(&mut reason.reply).chain(earlier) {
                self.project.redactor.redact_in_place(text);
            }
        }
        reasons
    }
}

/// Some lines of an edit as a diff: those around `line`, or else around its first change.
fn excerpt(old: &str, new: &str, extent: Extent, line: Option<&str>) -> String {
    let lines = Diff::marked(&lines_of(old), &lines_of(new));
    let line = line.map(str::trim_end).filter(|line| !line.is_empty());
    let added = |fits: &dyn Fn(&str, &str) -> bool| {
        line.and_then(|line| lines.iter().position(|(mark, text)| *mark == '+' && fits(line, &normalized(text))))
    };
    let centre = added(&|line, text| line == text)
        .or_else(|| added(&|line, text| extent == Extent::Part && !text.is_empty() && line.contains(text)))
        .or_else(|| lines.iter().position(|(mark, _)| *mark != ' '));
    let start = centre.unwrap_or(0).saturating_sub(LINES_BEFORE).min(lines.len().saturating_sub(LINES));
    let end = lines.len().min(start + LINES);
    let gap = |count: usize| (count > 0).then(|| format!("… {}", counted(count, "line")));
    let shown = lines[start..end].iter().map(|(mark, text)| match text.char_indices().nth(LINE_CHARS) {
        Some((cut, _)) => format!("{mark}{} …", &text[..cut]),
        None => format!("{mark}{text}"),
    });
    Vec::from_iter(gap(start).into_iter().chain(shown).chain(gap(lines.len() - end))).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_edit_is_cut_around_the_line() {
        let text = String::from_iter((1..=100).map(|number| format!("\tline {number}\n")));
        let shown = excerpt("", &text, Extent::File, Some("  line 50"));
        assert!(shown.starts_with("… 45 lines\n+\tline 46\n") && shown.ends_with("line 57\n… 43 lines"), "{shown}");
    }
}
