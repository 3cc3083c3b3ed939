//! What the last turn of real work left open, where only questions and chores have followed it.

use serde::{Deserialize, Serialize};

use super::commands;
use super::commits::is_commit;
use super::ending::{Progress, is_cut_off, progress};
use super::requests::opening_words;
use super::turn::Turn;
use crate::language::{
    awaited_in, is_about_committing, is_bare, is_routine, is_small_talk, left_open_in, only_asks, shared_topics,
};
use crate::model::Timestamp;

/// After this many asides in a row, what came before them is no longer looked at.
pub(super) const ASIDES: usize = 5;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LooseEnd {
    /// When that turn began.
    pub(crate) time: Timestamp,
    /// The sentence of its reply that tells of it. `None` if the turn itself ended early.
    pub(crate) sentence: Option<String>,
    /// Whether the user stopped that turn.
    pub(crate) was_stopped: bool,
}

/// Whether a turn is a question, a greeting or a chore, which changed and tested nothing.
pub(super) fn is_aside(turn: Turn) -> bool {
    let asks_little = |words: &str| {
        if is_bare(words) { !turn.has_work() && is_small_talk(words) } else { is_routine(words) || only_asks(words) }
    };
    opening_words(turn).is_some_and(asks_little) && !turn.has_edits() && !turn.calls().any(commands::is_check)
}

impl LooseEnd {
    pub(super) fn of(turns: &[Turn]) -> Option<Self> {
        let asides = turns.iter().rev().take(ASIDES).take_while(|turn| is_aside(**turn)).count();
        let (earlier, asides) = turns.split_at(turns.len() - asides);
        let turn = *earlier.last().filter(|turn| !asides.is_empty() && !is_aside(**turn))?;
        if progress(turn) != Progress::Answered {
            return Some(Self { time: turn.began, sentence: None, was_stopped: !is_cut_off(turn) });
        }
        let reply = turn.replies().next_back()?;
        let calls = || asides.iter().flat_map(|turn| turn.calls());
        // A later reply on the same matter knows better.
        let is_news = |sentence: &String| {
            !asides
                .iter()
                .filter_map(|turn| turn.replies().next_back())
                .any(|later| shared_topics(&later, sentence) > 0)
        };
        let awaited = awaited_in(&reply).filter(|_| !calls().any(commands::looks_at_ci));
        let left = || left_open_in(&reply).filter(|it| !(is_about_committing(it) && calls().any(is_commit)));
        let sentence = awaited.or_else(left).filter(is_news)?;
        Some(Self { time: turn.began, sentence: Some(sentence), was_stopped: false })
    }
}
