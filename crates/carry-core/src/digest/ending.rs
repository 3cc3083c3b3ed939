//! How a turn ended, and so how far its request got.

use serde::{Deserialize, Serialize};

use super::turn::Turn;
use crate::language::{announces_work, without_notes};
use crate::model::{Actor, EventKind, Outcome, Stop};
use crate::text::{clip, one_line};

/// How far the assistant got with the user's last words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Progress {
    #[default]
    Unanswered,
    Unfinished,
    Answered,
}

impl Progress {
    /// That of the last turn together with those just before it that were cut off.
    pub(super) fn of(turns: &[Turn]) -> Option<Self> {
        let last = progress(*turns.last()?);
        let mut open = turns.iter().rev().take_while(|turn| is_cut_off(**turn));
        Some(if open.any(|turn| progress(*turn) == Self::Unfinished) { Self::Unfinished } else { last })
    }
}

/// The events of a turn that show how it ended, last first.
fn closing_events(turn: Turn<'_>) -> impl Iterator<Item = &EventKind> {
    turn.events.iter().rev().map(|event| &event.kind).filter(|kind| match kind {
        EventKind::Compaction(_) | EventKind::Recap(_) | EventKind::Reasoning(_) => false,
        EventKind::Call(call) => call.actor == Actor::Assistant,
        _ => true,
    })
}

pub(super) fn stop(turn: Turn) -> Option<Stop> {
    match closing_events(turn).next()? {
        EventKind::Stop(Stop::Error(message)) => Some(Stop::Error(clip(&one_line(message), 200).into_owned())),
        EventKind::Stop(stop) => Some(stop.clone()),
        _ => None,
    }
}

pub(super) fn progress(turn: Turn) -> Progress {
    let mut events = closing_events(turn).peekable();
    if matches!(events.peek(), Some(EventKind::Reply(reply)) if !announces_work(&without_notes(reply))) {
        Progress::Answered
    } else if events.any(|kind| matches!(kind, EventKind::Reply(_) | EventKind::Call(_))) {
        Progress::Unfinished
    } else {
        Progress::Unanswered
    }
}

/// How many of the user's messages came after the assistant's last reply or call.
pub(super) fn late_messages(turn: Turn) -> usize {
    let since = closing_events(turn).take_while(|kind| !matches!(kind, EventKind::Reply(_) | EventKind::Call(_)));
    since.filter(|kind| matches!(kind, EventKind::Prompt(_))).count()
}

/// Whether it ended early against the user's will, so that its request still stands.
pub(super) fn is_cut_off(turn: Turn) -> bool {
    let by_user = match closing_events(turn).next() {
        Some(EventKind::Call(call)) => matches!(call.outcome, Outcome::Rejected | Outcome::Interrupted),
        last => last == Some(&EventKind::Stop(Stop::Interrupt)),
    };
    !by_user && progress(turn) != Progress::Answered
}
