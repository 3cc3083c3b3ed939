//! What is still at work in the background.

use std::collections::HashSet;

use super::commands;
use super::turn::Turn;
use super::verdict::shows_ci_at_work;
use crate::model::{Call, CallKind, Outcome};
use crate::text::is_in;

/// An agent that was started within this many turns is still waited for.
const AGENT_TURNS: usize = 5;
/// This many of the last commands can show that an earlier run is over.
const REMEMBERED: usize = 200;
/// Words of commands that run until they are stopped.
const SERVING: &str =
    "dev flask ngrok nodemon preview runserver serve server start storybook tail tunnel up uvicorn vite watch";

/// Newest first. A command that has since been run to its end is not among them.
fn running<'a>(turns: &[Turn<'a>]) -> impl Iterator<Item = &'a Call> {
    let mut ended = HashSet::new();
    turns.iter().rev().flat_map(|turn| turn.calls().rev()).filter(move |call| {
        let has_ended = matches!(call.outcome, Outcome::Succeeded | Outcome::Failed(_));
        if has_ended && call.kind == CallKind::Shell && ended.len() < REMEMBERED {
            ended.insert(call.subject.as_str());
        }
        call.outcome == Outcome::Running && !ended.contains(call.subject.as_str())
    })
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

/// Whether the work depends on something that will end by itself: a recent agent, a call of the last turn, or CI, if
/// the last turn's last command found that at work.
pub(super) fn is_waiting(turns: &[Turn]) -> bool {
    let last = |count: usize| &turns[turns.len().saturating_sub(count)..];
    let last_command = turns.last().and_then(|turn| turn.calls().rfind(|call| call.kind == CallKind::Shell));
    running(last(AGENT_TURNS)).any(|call| call.kind == CallKind::Agent)
        || running(last(1)).any(|call| !serves(call))
        || last_command.is_some_and(shows_ci_at_work)
}

/// What a session has at work in the background.
#[derive(Clone, Debug, Default)]
pub struct BackgroundWork {
    /// The last few commands and agents.
    pub running: Vec<String>,
    /// Whether a recent one will end by itself, as a build does and a server does not.
    pub will_end: bool,
}

impl BackgroundWork {
    pub(crate) fn of(turns: &[Turn]) -> Self {
        let recent = &turns[turns.len().saturating_sub(AGENT_TURNS)..];
        Self { running: subjects(turns), will_end: running(recent).any(|call| !serves(call)) }
    }
}

fn serves(call: &Call) -> bool {
    let has = |list: &str| call.subject.split([' ', ':', '.']).any(|word| is_in(list, word.trim_start_matches('-')));
    // A watched test run goes on too, and `gh run watch` ends with the run.
    let ends = has("apply deploy gh glab") || (commands::is_check(call) && !has("watch"));
    call.kind == CallKind::Shell && has(SERVING) && !ends
}
