//! The approved plan.

use serde::{Deserialize, Serialize};

use super::Turn;
use super::commits::is_commit;
use super::ending::{Progress, progress};
use super::requests::{opening_words, sets_task};
use crate::language::{Bearing, awaited_in, closing_questions, falls_short, is_about_committing, left_open_in};
use crate::model::EventKind;
use crate::text::{clip, list_item, one_line, prose_lines};

/// No record says which steps of a plan were done. After this many more turns, they are no longer shown as pending.
const FRESH_TURNS: usize = 2;
/// After this many, the work has moved on, whatever became of the plan.
const RECENT_TURNS: usize = 8;

/// Reads a line as a step, if it has a certain form.
type Form<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub(crate) text: String,
    /// Whether the task was set by a plan and not by a request: by this one, or by one that it replaced.
    pub(crate) opens: bool,
    /// Whether the work on it is over: a turn made changes and left nothing open, or the session has moved on.
    #[serde(default)]
    pub(crate) is_past: bool,
    /// Its steps, while they may still be open.
    pub(crate) steps: Vec<String>,
}

impl Plan {
    /// `is_planned` says that a plan started their task in the middle of a session.
    pub(super) fn last(turns: &[Turn], is_planned: bool) -> Option<Self> {
        let (later_turns, turn, at, text) = turns.iter().rev().enumerate().find_map(|(later_turns, turn)| {
            turn.events.iter().enumerate().rev().find_map(|(at, event)| match &event.kind {
                EventKind::Plan(text) => Some((later_turns, turn, at, text)),
                _ => None,
            })
        })?;
        let later = &turns[turns.len() - later_turns..];
        let mut since = [Turn { events: &turn.events[at..], ..*turn }].into_iter().chain(later.iter().copied());
        let begun = since.clone().any(Turn::has_edits);
        let is_committed = later.iter().any(|turn| turn.calls().any(is_commit)) && later_turns > FRESH_TURNS;
        let is_past = (begun && (later_turns > RECENT_TURNS || is_committed)) || since.any(concludes);
        let steps = if later_turns <= FRESH_TURNS && !is_past { steps(text) } else { Vec::new() };
        let has_plan = turns[0].events.iter().any(|event| matches!(event.kind, EventKind::Plan(_)));
        // The talk that leads to a plan may start with a remark that is no goal.
        let is_remark = || opening_words(turns[0]).is_some_and(|words| Bearing::of(words) == Bearing::Reacts);
        let opens = (has_plan || is_planned) && (!sets_task(turns[0]) || (is_planned && is_remark()));
        Some(Self { text: clip(text.trim(), 8_000).into_owned(), opens, is_past, steps })
    }

    /// Its first line, without the marks of a heading.
    pub(crate) fn title(&self) -> &str {
        self.text.lines().next().unwrap_or_default().trim_start_matches(['#', ' '])
    }
}

/// Whether a turn changed files, and ended with nothing left to do or to ask.
fn concludes(turn: Turn) -> bool {
    let is_final = |reply: &str| {
        closing_questions(reply).iter().all(|question| is_about_committing(question))
            && !falls_short(reply)
            && left_open_in(reply).is_none()
            && awaited_in(reply).is_none()
    };
    turn.has_edits()
        && progress(turn) == Progress::Answered
        && turn.replies().next_back().is_some_and(|it| is_final(&it))
}

/// The plan's open check boxes, else its numbered headings, else its numbered lines, else its bullets.
fn steps(plan: &str) -> Vec<String> {
    let numbered =
        |line: &'_ str| line.starts_with(|c: char| c.is_ascii_digit()).then(|| list_item(line).map(str::to_owned))?;
    let boxes = |line: &str| list_item(line)?.strip_prefix("[ ] ").map(str::to_owned);
    let headings = |line: &str| {
        let title = line.strip_prefix('#')?.trim_start_matches(['#', ' ']);
        let is_step = ["Step ", "Phase ", "Task "].iter().any(|word| title.starts_with(word));
        if is_step { Some(title.to_owned()) } else { numbered(title) }
    };
    let bullets = |line: &str| {
        line.starts_with(['-', '*']).then(|| list_item(line).map(str::to_owned))?.filter(|item| !item.starts_with('['))
    };
    let forms: [Form; 4] = [&boxes, &headings, &numbered, &bullets];
    let found =
        forms.iter().map(|form| prose_lines(plan).filter_map(form).collect::<Vec<_>>()).find(|steps| !steps.is_empty());
    found.unwrap_or_default().iter().take(20).map(|step| clip(&one_line(step), 200).into_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_specific_form_gives_the_steps() {
        assert_eq!(steps("# Plan\n- [x] Read\n- [ ] Write\n1. Other"), ["Write"]);
        assert_eq!(steps("## Context\n- why\n### 1. Parse\n- detail\n### Step 2: Print"), ["Parse", "Step 2: Print"]);
        assert_eq!(steps("1. Parse\n   1. nested\n2. Print"), ["Parse", "Print"]);
    }
}
