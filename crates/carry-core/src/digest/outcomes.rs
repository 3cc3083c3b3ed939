//! What the assistant reported: how each turn came out, and where the work stands.

use serde::{Deserialize, Serialize};

use super::commands;
use super::dated::Dated;
use super::ending::{Progress, progress};
use super::loose_ends;
use super::requests::opening_words;
use super::turn::Turn;
use super::verdict::true_outcome;
use crate::language::{cause_in, falls_short, gist, needs_its_reply};
use crate::model::{Actor, Call, CallKind, EventKind, Outcome};
use crate::text::{clip, clip_middle, clip_start, marker, one_line};

/// A reply is kept up to this many characters.
pub(super) const REPLY_CHARS: usize = 6_000;
/// A shorter reply is an aside or a word between two calls, unless it names a cause.
const SUBSTANTIAL_CHARS: usize = 200;
/// In a very long turn, only this many of the last replies are looked at.
const REPLIES: usize = 40;
/// Of an unfinished turn, this many replies show the way that it has come, and this much of its last output.
const TRAIL: usize = 6;
const OUTPUT_CHARS: usize = 300;
/// A subagent that was started before this many turns has been overtaken.
const REPORT_TURNS: usize = 5;

/// How a turn came out, in a line. That is the start of its last reply, after what an earlier one adds: the cause that
/// was found or, if the last only asks or says little, the substance.
pub(super) fn outcome(turn: Turn) -> Option<String> {
    let mut replies = turn.replies().rev().take(REPLIES);
    let closing = replies.next()?;
    let last = gist(&closing);
    let is_slight = last.len() < SUBSTANTIAL_CHARS || falls_short(&closing);
    // On the way through other work, a cause is that of some slip, such as a linter's complaint.
    let is_sought = is_slight || opening_words(turn).is_some_and(needs_its_reply);
    let earlier = Vec::from_iter(replies.take_while(|_| is_sought));
    let cause = [&closing].into_iter().chain(&earlier).find_map(|reply| cause_in(reply));
    let substance =
        earlier.iter().max_by_key(|reply| reply.len()).filter(|it| is_slight && it.len() > 3 * SUBSTANTIAL_CHARS);
    let lead = cause.as_deref().or(substance.map(|reply| &**reply)).map(gist);
    let line = match lead.filter(|lead| !last.contains(lead.as_str())) {
        Some(lead) => format!("{lead} […] {last}"),
        None => last,
    };
    Some(line).filter(|line| !line.is_empty())
}

/// What the last turns say of where the work stands.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Reports {
    /// The last reply. If that says little, the last one before it that says more comes first.
    pub(crate) status: Vec<Dated>,
    /// Whether the last reply says little, so that the one before it should be shown, from whichever session.
    says_little: bool,
    /// What was said on the way to those replies, and says more than they do. Oldest first.
    pub(crate) findings: Vec<Dated>,
    /// If the last turn is not over, the gist of its last replies that are not among those, oldest first.
    pub(crate) trail: Vec<Dated>,
    /// If a command ended that turn, so that nobody has read its result: the command, and the end of what it printed.
    pub(crate) unread: Option<Dated>,
    /// The client's recap, or the end of its summary, if the assistant has said nothing since.
    pub(crate) recap: Option<Dated>,
    /// What the last subagent of the last turns was for, and the start of its report.
    pub(crate) report: Option<Dated>,
}

impl Reports {
    pub(super) fn of(turns: &[Turn]) -> Self {
        let recap = turns.last().and_then(|turn| recap(*turn));
        let report = subagent_report(&turns[turns.len().saturating_sub(REPORT_TURNS)..]);
        let unread = turns.last().and_then(|turn| unread_output(*turn));
        let mut replied = turns.iter().rev().map(|turn| (*turn, replies(*turn))).filter(|(_, all)| !all.is_empty());
        let Some((turn, mut own)) = replied.next() else { return Self { recap, report, unread, ..Self::default() } };
        let mut status = Vec::from_iter(own.pop());
        let is_over = progress(turn) == Progress::Answered;
        let mut findings = findings(&own, &status[0].text, is_over);
        own.retain(|reply| !is_over && findings.iter().all(|finding| finding.text != reply.text));
        let trail = own[own.len().saturating_sub(TRAIL)..].iter();
        let trail = trail.map(|reply| Dated { text: gist(&reply.text), time: reply.time }).collect();
        // "Committed." tells nothing of the work, where a short reply that follows edits or tests does.
        let has_worked = turn.has_edits() || turn.calls().any(commands::is_check);
        let is_aside = status[0].text.chars().count() < SUBSTANTIAL_CHARS && !has_worked && findings.is_empty();
        let says_little = is_aside || !is_over;
        let is_slight = |(turn, own): &(Turn, Vec<Dated>)| {
            loose_ends::is_aside(*turn) && own.iter().all(|reply| reply.text.chars().count() < SUBSTANTIAL_CHARS)
        };
        let before = Vec::from_iter(replied.take(if says_little { loose_ends::ASIDES } else { 0 }));
        let at = before.iter().position(|turn| !is_slight(turn)).unwrap_or(0);
        if let Some((turn, mut own)) = before.into_iter().nth(at) {
            status.splice(..0, own.pop());
            if findings.is_empty() {
                findings = self::findings(&own, &status[0].text, progress(turn) == Progress::Answered);
            }
        }
        Self { status, says_little, findings, trail, unread, recap, report }
    }

    /// Whether the status needs a reply from before the last.
    pub(crate) fn needs_two(&self) -> bool {
        self.says_little || self.status.len() > 1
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
fn findings(earlier: &[Dated], last: &str, is_over: bool) -> Vec<Dated> {
    let length = |at: &usize| earlier[*at].text.chars().count();
    let is_summed_up = is_over && last.chars().count() >= 3 * SUBSTANTIAL_CHARS;
    let cause = earlier.iter().rposition(|reply| cause_in(&reply.text).is_some());
    let cause = cause.filter(|_| !is_summed_up && cause_in(last).is_none());
    let least = if is_over { SUBSTANTIAL_CHARS.max(2 * last.chars().count()) } else { SUBSTANTIAL_CHARS };
    let longest = (0..earlier.len()).max_by_key(length).filter(|at| length(at) >= least);
    let kept = (0..earlier.len()).filter(|&at| [cause, longest].contains(&Some(at)));
    kept.map(|at| earlier[at].clone()).collect()
}

fn unread_output(turn: Turn) -> Option<Dated> {
    let last = turn.events.iter().rfind(|event| matches!(event.kind, EventKind::Call(_) | EventKind::Reply(_)))?;
    let EventKind::Call(call) = &last.kind else { return None };
    // What a look at a file printed is in that file, and a failure is told elsewhere.
    let is_news =
        call.kind == CallKind::Shell && call.actor == Actor::Assistant && !commands::only_looks(&call.subject);
    let output = clip_start(call.output().trim(), OUTPUT_CHARS);
    let is_untold =
        is_news && !output.is_empty() && matches!(true_outcome(call), Outcome::Succeeded | Outcome::Unknown);
    let text = format!("$ {}\n{output}", commands::shorten(&call.subject));
    is_untold.then(|| Dated::new(text, last.time.unwrap_or(turn.ended)))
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

fn subagent_report(turns: &[Turn]) -> Option<Dated> {
    let has_reported = |call: &Call| {
        call.kind == CallKind::Agent && call.outcome == Outcome::Succeeded && call.output().len() >= SUBSTANTIAL_CHARS
    };
    let (time, call) = turns.iter().flat_map(|turn| turn.dated_calls()).rfind(|(_, call)| has_reported(call))?;
    // A client may put a note of its own before the report, in brackets.
    let noted = call.output().strip_prefix('[').and_then(|output| output.split_once("]\n"));
    let report = gist(noted.map_or(call.output(), |(_, report)| report));
    Some(Dated::new(format!("{}: {report}", clip(&one_line(&call.subject), 80)), time))
}
