//! The approved plan.

use serde::{Deserialize, Serialize};

use super::Turn;
use crate::model::EventKind;
use crate::text::{clip, list_item, one_line, prose_lines};

/// No record says which steps of a plan were done. After this many more turns, they are no longer shown as pending.
const FRESH_TURNS: usize = 2;
/// After this many, the work has moved on, and only the start is kept of a plan that did not set the task.
const RECENT_TURNS: usize = 8;

/// Reads a line as a step, if it has a certain form.
type Form<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub(crate) text: String,
    /// Whether it came before any request, and so is what set the task.
    pub(crate) opens: bool,
    /// Whether any file was changed after it.
    pub(crate) begun: bool,
    /// Its steps, while they may still be open.
    pub(crate) steps: Vec<String>,
}

impl Plan {
    pub(super) fn last(turns: &[Turn]) -> Option<Self> {
        let (later_turns, turn, at, text) = turns.iter().rev().enumerate().find_map(|(later_turns, turn)| {
            turn.events.iter().enumerate().rev().find_map(|(at, event)| match &event.kind {
                EventKind::Plan(text) => Some((later_turns, turn, at, text)),
                _ => None,
            })
        })?;
        let asked = turn.events[..at].iter().any(|event| matches!(event.kind, EventKind::Prompt(_)));
        let steps = if later_turns <= FRESH_TURNS { steps(text) } else { Vec::new() };
        let mut after =
            turn.events[at..].iter().chain(turns[turns.len() - later_turns..].iter().flat_map(|turn| turn.events));
        let begun = after.any(|event| matches!(&event.kind, EventKind::Call(call) if !call.changes_made().is_empty()));
        let opens = later_turns + 1 == turns.len() && !asked;
        let kept = if opens || later_turns <= RECENT_TURNS { 8_000 } else { 300 };
        Some(Self { text: clip(text.trim(), kept).into_owned(), opens, begun, steps })
    }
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
