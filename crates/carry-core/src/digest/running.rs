//! What is still at work in the background.

use super::commands;
use super::turn::Turn;
use crate::model::{Call, CallKind, Outcome};
use crate::text::is_in;

/// An agent that was started within this many turns is still waited for.
const AGENT_TURNS: usize = 5;
/// Words of commands that run until they are stopped.
const SERVING: &str =
    "dev flask ngrok nodemon preview runserver serve server start storybook tail tunnel up uvicorn vite watch";

fn running<'a>(turns: &[Turn<'a>]) -> impl Iterator<Item = &'a Call> {
    turns.iter().rev().flat_map(|turn| turn.calls().rev()).filter(|call| call.outcome == Outcome::Running)
}

/// The last few commands and agents that no record says have ended, oldest first.
pub(super) fn subjects(turns: &[Turn]) -> Vec<String> {
    let mut subjects = Vec::new();
    for call in running(turns).take(5) {
        let subject = commands::shorten(if call.subject.is_empty() { &call.tool } else { &call.subject });
        if !subjects.contains(&subject) {
            subjects.insert(0, subject);
        }
    }
    subjects
}

/// Whether the work depends on something that will end by itself: a recent agent, or a call of the last turn.
pub(super) fn is_waiting(turns: &[Turn]) -> bool {
    let last = |count: usize| &turns[turns.len().saturating_sub(count)..];
    running(last(AGENT_TURNS)).any(|call| call.kind == CallKind::Agent) || running(last(1)).any(|call| !serves(call))
}

fn serves(call: &Call) -> bool {
    let words = || call.subject.split([' ', ':', '.']).map(|word| word.trim_start_matches('-'));
    // `gh run watch` ends with the run.
    call.kind == CallKind::Shell
        && words().any(|word| is_in(SERVING, word))
        && !words().any(|word| is_in("gh glab", word))
}
