//! Plays a file's edits in order, to learn the whole lines that each took out and put in.
//!
//! A tool may record only a part of a line, or a whole file of which most was there before. What the file held at the
//! time is known from the edits before, and from git.

use std::collections::HashSet;

use super::placing::lines_of;
use crate::model::{ChangeKind, Extent, Hunk};

/// How many unchanged lines a step has on each side.
const CONTEXT: usize = 3;
/// How many places of one replaced text are followed.
const MOST_PLACES: usize = 200;

/// Whole lines before and after an edit.
#[derive(Debug, PartialEq)]
pub(super) struct Step {
    pub(super) old: String,
    pub(super) new: String,
}

#[derive(Clone)]
pub(super) struct Replay<'a> {
    /// The file before and after the change that is being explained.
    before: &'a str,
    after: &'a str,
    /// The file as the edits so far leave it.
    text: String,
    /// The lines that the edits so far have replaced.
    replaced: HashSet<String>,
}

/// `text` without what git and the clients change on their own: the form of line ends, and of tabs that indent.
pub(super) fn normalized(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for line in text.trim_start_matches('\u{feff}').replace("\r\n", "\n").split_inclusive('\n') {
        let rest = line.trim_start_matches('\t');
        plain.extend(std::iter::repeat_n("  ", line.len() - rest.len()).chain([rest]));
    }
    plain
}

impl<'a> Replay<'a> {
    pub(super) fn new(before: &'a str, after: &'a str) -> Self {
        Self { before, after, text: before.to_owned(), replaced: HashSet::new() }
    }

    /// The file as the edits so far leave it.
    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// The ways in which the next hunk can be read. The file will bear out at most those that are true.
    pub(super) fn steps(&mut self, hunk: &Hunk, kind: ChangeKind) -> Vec<Step> {
        let (old, new) = (normalized(&hunk.old), normalized(&hunk.new));
        match hunk.extent {
            Extent::File => {
                let known = std::mem::replace(&mut self.text, new.clone());
                self.replaced.extend(only_in(&known, &new).into_iter().map(str::to_owned));
                vec![Step { old: if kind == ChangeKind::Created { old } else { known }, new }]
            }
            Extent::Sketch => {
                let known = if kind == ChangeKind::Created { String::new() } else { self.text.clone() };
                self.append(&new);
                vec![Step { old: known, new }]
            }
            _ if old.is_empty() => {
                let end = self.text[start_of_context(&self.text, self.text.len())..].to_owned();
                let appended = Step { new: format!("{end}{new}"), old: end };
                self.append(&new);
                vec![appended, Step { old, new }]
            }
            extent => self.replace(old, new, extent == Extent::Lines),
        }
    }

    fn append(&mut self, text: &str) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        self.text += text;
    }

    fn replace(&mut self, old: String, new: String, has_whole_lines: bool) -> Vec<Step> {
        let mut steps = in_context(&self.text, &old, &new);
        let replaced = Vec::from_iter(steps.iter().flat_map(|it| only_in(&it.old, &it.new)).map(str::to_owned));
        // A person may have changed the file between the edits, and committed that.
        if self.text != self.before {
            let mut others = in_context(self.before, &old, &new);
            others.retain(|step| !steps.contains(step));
            // To find a line that was replaced, the edit needs someone to have put it back. Any better reading wins.
            if steps.iter().any(|step| self.is_likely(step)) || only_cuts_words(self.before, &old) {
                others.retain(|step| !only_in(&step.old, &step.new).iter().any(|line| self.replaced.contains(*line)));
            }
            steps.extend(others);
        }
        self.replaced.extend(replaced);
        let count = if has_whole_lines { 1 } else { MOST_PLACES };
        match self.text.contains(&old) {
            true => self.text = self.text.replacen(&old, &new, count),
            false => self.append(&new),
        }
        if has_whole_lines || steps.is_empty() {
            // Models often leave out the indentation of the first line.
            let found = self.after.find(&new).filter(|_| !has_whole_lines && !lines_of(&new).is_empty());
            let lead = found.and_then(|at| self.after[..at].rsplit('\n').next()).filter(|it| it.trim().is_empty());
            let lead = lead.unwrap_or_default();
            steps.push(Step { old: format!("{lead}{old}"), new: format!("{lead}{new}") });
        }
        steps
    }

    /// Whether a step changes a line that git had before the change, or writes one that it has after.
    fn is_likely(&self, step: &Step) -> bool {
        let has_any = |text: &str, lines: Vec<&str>| text.lines().any(|line| lines.contains(&line.trim_end()));
        has_any(self.before, only_in(&step.old, &step.new)) || has_any(self.after, only_in(&step.new, &step.old))
    }
}

/// The lines of `text` that `other` lacks.
fn only_in<'a>(text: &'a str, other: &str) -> Vec<&'a str> {
    let other: HashSet<&str> = HashSet::from_iter(lines_of(other));
    lines_of(text).into_iter().filter(|line| !line.is_empty() && !other.contains(line)).collect()
}

/// Whether `part` begins or ends inside a word or a number wherever `text` has it.
fn only_cuts_words(text: &str, part: &str) -> bool {
    let cuts = |at: usize| text[..at].ends_with(char::is_alphanumeric) && text[at..].starts_with(char::is_alphanumeric);
    text.match_indices(part).all(|(at, _)| cuts(at) || cuts(at + part.len()))
}

/// The replacement at each place where `text` has `old`, with the lines around it.
fn in_context(text: &str, old: &str, new: &str) -> Vec<Step> {
    let step = |(at, _): (usize, &str)| {
        let past = at + old.len();
        let end = text[past..].match_indices('\n').nth(CONTEXT).map_or(text.len(), |(end, _)| past + end + 1);
        let lines = &text[start_of_context(text, at)..end];
        Step { old: lines.to_owned(), new: lines.replace(old, new) }
    };
    text.match_indices(old).take(MOST_PLACES).map(step).collect()
}

fn start_of_context(text: &str, at: usize) -> usize {
    text[..at].rmatch_indices('\n').nth(CONTEXT).map_or(0, |(start, _)| start + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn step(old: &str, new: &str) -> Step {
        Step { old: old.to_owned(), new: new.to_owned() }
    }

    #[test]
    fn a_part_of_a_line_is_completed_from_the_edits_before_it() {
        let mut replay = Replay::new("", "");
        replay.steps(&Hunk::new(Extent::File, "", "a\r\n\tfee(1)\r\n"), ChangeKind::Created);
        let steps = replay.steps(&Hunk::new(Extent::Part, "1", "2"), ChangeKind::Modified);
        assert_eq!(steps, [step("a\n  fee(1)\n", "a\n  fee(2)\n")]);
        let steps = replay.steps(&Hunk::new(Extent::File, "", "b\n"), ChangeKind::Modified);
        assert_eq!(steps, [step("a\n  fee(2)\n", "b\n")]);
    }

    #[test]
    fn an_unknown_line_gets_its_indentation_and_nothing_else() {
        let hunk = Hunk::new(Extent::Part, "fee(1)", "fee(2)");
        let steps = |after| Replay::new("", after).steps(&hunk, ChangeKind::Modified);
        assert_eq!(steps("a\n    fee(2)\n"), [step("    fee(1)", "    fee(2)")]);
        assert_eq!(steps("x = fee(2)\n"), [step("fee(1)", "fee(2)")]);
    }
}
