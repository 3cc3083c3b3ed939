//! What the assistant reported: how each turn came out, and where the work stands.

use serde::{Deserialize, Serialize};

use super::dated::Dated;
use super::ending::{Progress, progress};
use super::turn::Turn;
use crate::language::{cause_in, gist};
use crate::model::EventKind;
use crate::text::{clip_middle, clip_start, marker};

/// A reply is kept up to this many characters.
pub(super) const REPLY_CHARS: usize = 6_000;
/// A shorter reply is an aside or a word between two calls, unless it names a cause.
const SUBSTANTIAL_CHARS: usize = 200;
/// In a very long turn, only this many of the last replies are looked at.
const REPLIES: usize = 40;

/// How a turn came out, in a line: the cause that it found, if its last reply does not open with that, and then that reply.
pub(super) fn outcome(turn: Turn) -> Option<String> {
    let last = gist(&turn.replies().next_back()?);
    let cause = turn.replies().rev().take(REPLIES).find_map(|reply| cause_in(&reply));
    let line = match cause.filter(|cause| !last.contains(cause.as_str())) {
        Some(cause) => format!("{cause} […] {last}"),
        None => last,
    };
    Some(line).filter(|line| !line.is_empty())
}

/// What the last turns say of where the work stands.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Reports {
    /// The last reply. If that says little, the one that ended the turn before comes first.
    pub(crate) status: Vec<Dated>,
    /// Whether the last reply says little, so that the one before it should be shown, from whichever session.
    pub(crate) says_little: bool,
    /// What was said on the way to those replies, and says more than they do. Oldest first.
    pub(crate) findings: Vec<Dated>,
    /// The client's recap, or the end of its summary, if the assistant has said nothing since.
    pub(crate) recap: Option<Dated>,
}

impl Reports {
    pub(super) fn of(turns: &[Turn]) -> Self {
        let recap = turns.last().and_then(|turn| recap(*turn));
        let mut replied = turns.iter().rev().map(|turn| (*turn, replies(*turn))).filter(|(_, all)| !all.is_empty());
        let Some((turn, mut own)) = replied.next() else { return Self { recap, ..Self::default() } };
        let mut status = Vec::from_iter(own.pop());
        let is_over = progress(turn) == Progress::Answered;
        let mut findings = findings(own, &status[0].text, is_over);
        // "Committed." tells nothing of the work, where a short reply that follows edits does.
        let is_aside = status[0].text.chars().count() < SUBSTANTIAL_CHARS && !turn.has_edits() && findings.is_empty();
        let says_little = is_aside || !is_over;
        if let Some((turn, mut own)) = replied.next().filter(|_| says_little) {
            status.splice(..0, own.pop());
            if findings.is_empty() {
                findings = self::findings(own, &status[0].text, progress(turn) == Progress::Answered);
            }
        }
        Self { status, says_little, findings, recap }
    }
}

/// The last replies of a turn, oldest first.
fn replies(turn: Turn) -> Vec<Dated> {
    let last = turn.dated_replies().rev().take(REPLIES);
    let mut replies: Vec<Dated> = last
        .map(|(time, reply)| {
            Dated::new(clip_middle(marker::without_own_text(&reply).trim(), REPLY_CHARS).into_owned(), time)
        })
        .collect();
    replies.reverse();
    replies
}

/// Those of a turn's `earlier` replies that its `last` does not make up for: the last to name a cause, and the longest.
/// Of a turn that is not over, also the last that says anything.
fn findings(earlier: Vec<Dated>, last: &str, is_over: bool) -> Vec<Dated> {
    let length = |at: &usize| earlier[*at].text.chars().count();
    let is_summed_up = is_over && last.chars().count() >= 3 * SUBSTANTIAL_CHARS;
    let cause = earlier.iter().rposition(|reply| cause_in(&reply.text).is_some());
    let cause = cause.filter(|_| !is_summed_up && cause_in(last).is_none());
    let least = if is_over { SUBSTANTIAL_CHARS.max(2 * last.chars().count()) } else { SUBSTANTIAL_CHARS };
    let longest = (0..earlier.len()).max_by_key(length).filter(|at| length(at) >= least);
    let latest = (0..earlier.len()).rfind(|at| !is_over && length(at) >= SUBSTANTIAL_CHARS / 2);
    let kept = [cause, longest, latest];
    earlier.into_iter().enumerate().filter(|(at, _)| kept.contains(&Some(*at))).map(|(_, reply)| reply).collect()
}

fn recap(turn: Turn) -> Option<Dated> {
    // What the assistant has said since is newer than it.
    let mut since_reply = turn.events.iter().rev().take_while(|event| !matches!(event.kind, EventKind::Reply(_)));
    since_reply.find_map(|event| match &event.kind {
        // A summary ends with the present work and the next step.
        EventKind::Recap(text) | EventKind::Compaction(text) if !text.is_empty() => {
            Some(Dated::new(clip_start(text, REPLY_CHARS / 3).into_owned(), event.time.unwrap_or(turn.ended)))
        }
        _ => None,
    })
}
