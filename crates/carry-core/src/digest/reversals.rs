//! Decisions that the session itself went back on.

use super::requests::opening_words;
use super::turn::Turn;
use super::undoing::Undone;
use super::{Statement, StatementKind};
use crate::language::{goes_against, is_alike};

/// A question is compared with this many later answers.
const LATER_ANSWERS: usize = 10;

/// Marks each decision whose work was undone, that the user's next words contradict, or whose question was answered anew.
/// `statements` are in the order of their turns.
pub(super) fn mark_superseded(statements: &mut [Statement], turns: &[Turn], undone: &[Undone]) {
    let question = |statement: &Statement| {
        (statement.kind == StatementKind::Answer)
            .then(|| statement.text.split_once(" → "))?
            .map(|(it, _)| it.to_owned())
    };
    for at in 0..statements.len() {
        let statement = &statements[at];
        if statement.kind == StatementKind::Rule {
            continue;
        }
        let is_undone = undone.iter().any(|undone| undone.turn == Some(statement.turn));
        let next = turns.get(turns.partition_point(|turn| turn.number <= statement.turn));
        let is_contradicted =
            next.and_then(|turn| opening_words(*turn)).is_some_and(|it| goes_against(it, &statement.text));
        let is_answered_anew = question(statement).is_some_and(|asked| {
            statements[at + 1..].iter().take(LATER_ANSWERS).filter_map(question).any(|later| is_alike(&asked, &later))
        });
        statements[at].is_superseded = is_undone || is_contradicted || is_answered_anew;
    }
}
