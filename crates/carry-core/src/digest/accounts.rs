//! What the assistant said of the turns in which it changed the project.

use serde::{Deserialize, Serialize};

use super::Turn;
use super::ending::{Progress, progress};
use super::requests::{own_words, prompts};
use crate::model::Timestamp;
use crate::text::{clip, marker};

/// This many of the last such turns are kept, each with this much of its reply.
const KEPT: usize = 40;
const REPLY_CHARS: usize = 1_000;

/// A turn that changed files of the project, and ended with a reply.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Account {
    pub(crate) turn: usize,
    /// The time of its request or, with none, of its start.
    pub(crate) began: Timestamp,
    /// The start of its last reply, with the lines and lists that an outcome lacks.
    pub(crate) reply: String,
}

impl Account {
    /// Those of `turns`, oldest first.
    pub(super) fn collect(turns: &[Turn]) -> Vec<Self> {
        let of_turn = |turn: &Turn| {
            turn.calls().flat_map(|call| call.changes_made()).find(|change| change.path.starts_with("./"))?;
            let reply = turn.replies().next_back().filter(|_| progress(*turn) == Progress::Answered)?;
            let reply = clip(marker::without_own_text(&reply).trim(), REPLY_CHARS).into_owned();
            let request = prompts(*turn).find(|(_, prompt)| own_words(prompt).is_some());
            Some(Self { turn: turn.number, began: request.map_or(turn.began, |(time, _)| time), reply })
        };
        let mut accounts = Vec::from_iter(turns.iter().rev().filter_map(of_turn).take(KEPT));
        accounts.reverse();
        accounts
    }
}
