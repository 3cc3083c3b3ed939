//! How a turn ended, and so how far its request got.

use serde::{Deserialize, Serialize};

use super::{Turn, questions};
use crate::text::{clip, is_question, one_line, prose_lines, sentences};
use crate::{Actor, EventKind, Outcome, Stop};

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
        EventKind::Compaction(_) | EventKind::Reasoning(_) => false,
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
    if matches!(events.peek(), Some(EventKind::Reply(reply)) if !announces_work(reply)) {
        Progress::Answered
    } else if events.any(|kind| matches!(kind, EventKind::Reply(_) | EventKind::Call(_))) {
        Progress::Unfinished
    } else {
        Progress::Unanswered
    }
}

/// Whether it ended early against the user's will, so that its request still stands.
pub(super) fn is_cut_off(turn: Turn) -> bool {
    let by_user = match closing_events(turn).next() {
        Some(EventKind::Call(call)) => matches!(call.outcome, Outcome::Rejected | Outcome::Interrupted),
        last => last == Some(&EventKind::Stop(Stop::Interrupt)),
    };
    !by_user && progress(turn) != Progress::Answered
}

/// "I'll run it now.": the words before a call that never came.
fn announces_work(reply: &str) -> bool {
    let Some(last) = reply.trim_end().lines().next_back().filter(|line| line.ends_with(':') || line.ends_with(" now."))
    else {
        return false;
    };
    let last = sentences(last).pop().unwrap_or_default().replace('’', "'");
    let is_intent =
        ["I'll ", "I will ", "Let me ", "Now I'll ", "Now let me "].iter().any(|opening| last.starts_with(opening));
    is_intent && !last.ends_with("for now.") && !last.starts_with("Let me know")
}

/// Whether a reply opens by saying that the work could not be done, or by asking what it needs to know.
pub(crate) fn falls_short(reply: &str) -> bool {
    const ADMISSIONS: [&str; 7] =
        ["I couldn't ", "I could not ", "I can't ", "I cannot ", "I was unable ", "I wasn't able ", "I was not able "];
    let Some(first) = prose_lines(reply).flat_map(sentences).next() else { return false };
    let plain = first.replace('’', "'");
    let plain = ["Sorry, ", "Unfortunately, ", "Unfortunately "]
        .iter()
        .fold(&*plain, |text, lead| text.trim_start_matches(lead));
    ADMISSIONS.iter().any(|admission| plain.starts_with(admission))
        || (is_question(first) && !questions::is_offer(first))
}
