//! Decisions that the session itself went back on.

use super::requests::opening_words;
use super::turn::Turn;
use super::undoing::Undone;
use super::{Statement, StatementKind};
use crate::language::{Reach, Rethink, is_a_pick, is_alike, shared_topics};

/// A question is compared with this many later answers.
const LATER_ANSWERS: usize = 10;

/// Whether it chooses one thing over another. "Use pandas" does, though it is logged as a rule of its task.
fn is_choice(statement: &Statement) -> bool {
    statement.kind != StatementKind::Rule
        || (statement.reach == Reach::Task && !statement.noted && is_a_pick(&statement.text))
}

fn question_of(statement: &Statement) -> Option<&str> {
    statement.text.split_once(" → ").filter(|_| statement.kind == StatementKind::Answer).map(|(question, _)| question)
}

/// Marks each choice whose work was undone, that the user's next words go against, or whose question was answered anew.
/// `statements` are in the order of their turns.
pub(super) fn mark_superseded(statements: &mut [Statement], turns: &[Turn], undone: &[Undone]) {
    let choices = Vec::from_iter((0..statements.len()).filter(|&at| is_choice(&statements[at])));
    for (place, &at) in choices.iter().enumerate() {
        let statement = &statements[at];
        let is_of_its_turn =
            |other: Option<&usize>| other.is_some_and(|&other| statements[other].turn == statement.turn);
        let is_alone = !is_of_its_turn(choices[..place].last()) && !is_of_its_turn(choices.get(place + 1));
        let next = turns.get(turns.partition_point(|turn| turn.number <= statement.turn));
        let is_contradicted =
            next.and_then(|turn| opening_words(*turn)).is_some_and(|words| match Rethink::of(words) {
                Some(Rethink::Unnamed) if is_alone => true,
                rethink => rethink.is_some() && shared_topics(words, &statement.text) > 0,
            });
        let is_undone = undone.iter().any(|undone| undone.whole_turn == Some(statement.turn));
        let mut later = statements[at + 1..].iter().take(LATER_ANSWERS).filter_map(question_of);
        let is_answered_anew = question_of(statement).is_some_and(|asked| later.any(|other| is_alike(asked, other)));
        statements[at].is_superseded = is_undone || is_contradicted || is_answered_anew;
    }
}
