//! Choices and dead ends that the assistant told the user about.

use super::turn::Turn;
use super::{Statement, StatementKind};
use crate::language::{choices_in, dead_ends_in, without_notes};
use crate::model::EventKind;

/// Dead ends from before this many turns are seldom in anyone's way.
const RECENT_TURNS: usize = 40;

pub(super) fn choices(turns: &[Turn]) -> Vec<Statement> {
    let mut choices = Vec::new();
    for turn in turns {
        for event in turn.events {
            let EventKind::Reply(reply) = &event.kind else { continue };
            let (kind, time) = (StatementKind::Choice, event.time.unwrap_or(turn.ended));
            choices.extend(
                choices_in(&without_notes(reply)).into_iter().map(|text| Statement::new(kind, text, turn.number, time)),
            );
        }
    }
    choices
}

pub(super) fn dead_ends(turns: &[Turn]) -> Vec<String> {
    let recent = turns[turns.len().saturating_sub(RECENT_TURNS)..].iter().flat_map(|turn| turn.replies());
    let mut found: Vec<String> = recent.flat_map(|reply| dead_ends_in(&reply)).collect();
    found.drain(..found.len().saturating_sub(5));
    found
}
