//! Retells a turn as plain messages, for another assistant's model.
//!
//! A call becomes a line of prose that names no tool, since a model imitates the names of tools that it does not have.

use carry_redact::printable;

use crate::handoff::{Deletions, Said};
use crate::language::without_notes;
use crate::model::{Actor, Call, CallKind, ChangeKind, Event, EventKind, Prompt, PromptKind, Stop};
use crate::text::{clip, clip_middle, code, counted, marker, one_line};

/// The most characters of one of the user's messages, and of all that the assistant said and did in answer to it.
const MESSAGE_CHARS: (usize, usize) = (12_000, 8_000);
/// Of a run of calls, this many are told from its start and from its end.
const CALLS: (usize, usize) = (4, 8);
const SUBJECT_CHARS: usize = 160;

/// What the user said, and what the assistant then said and did. Neither is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Exchange {
    pub(super) asked: String,
    pub(super) answered: String,
}

/// The exchanges of one turn of a session with `assistant`. Words that the user sent during it begin another.
pub(super) fn exchanges(turn: &[Event], assistant: &str, deletions: &Deletions) -> Vec<Exchange> {
    let is_prompt = |event: &Event| matches!(event.kind, EventKind::Prompt(_));
    let exchange = |events: &[Event]| {
        let (prompts, work) = events.split_at(events.iter().take_while(|event| is_prompt(event)).count());
        let asked = Vec::from_iter(prompts.iter().filter_map(|event| said(event, deletions))).join("\n\n");
        let fit = |text: &str, max, otherwise: String| match printable(text).trim() {
            "" => otherwise,
            text => clip_middle(text, max).into_owned(),
        };
        Exchange {
            asked: fit(&asked, MESSAGE_CHARS.0, format!("(The work went on in {assistant}.)")),
            answered: fit(&answer(work, assistant, deletions), MESSAGE_CHARS.1, "(No reply was recorded.)".to_owned()),
        }
    };
    turn.chunk_by(|event, next| is_prompt(event) || !is_prompt(next)).map(exchange).collect()
}

fn answer(work: &[Event], assistant: &str, deletions: &Deletions) -> String {
    let is_call = |event: &Event| matches!(event.kind, EventKind::Call(_) | EventKind::Reasoning(_));
    let paragraphs =
        work.chunk_by(|event, next| is_call(event) && is_call(next)).filter_map(|events| match &events[0].kind {
            EventKind::Stop(stop) => Some(format!("({assistant} {} here.)", how_it_stopped(stop)?)),
            _ if is_call(&events[0]) => steps(events),
            _ => said(&events[0], deletions),
        });
    Vec::from_iter(paragraphs).join("\n\n")
}

/// The words of a prompt, a reply or a plan, without carry's own and without those deleted from the handoff.
fn said(event: &Event, deletions: &Deletions) -> Option<String> {
    let time = event.time.unwrap_or_default();
    let (text, by) = match &event.kind {
        EventKind::Prompt(Prompt { text, kind: PromptKind::Answer(question), .. }) => {
            (format!("(Asked “{}”) {text}", one_line(question)), Said::ByUser(time))
        }
        EventKind::Prompt(Prompt { text, kind: PromptKind::Rejection, .. }) => {
            (format!("(Refusing that step) {text}"), Said::ByUser(time))
        }
        EventKind::Prompt(prompt) => (prompt.text.clone(), Said::ByUser(time)),
        EventKind::Reply(text) => (without_notes(text).into_owned(), Said::ByOther(time)),
        EventKind::Plan(text) => (format!("(The user approved this plan.)\n{text}"), Said::ByOther(time)),
        _ => return None,
    };
    let mut text = marker::without_own_text(&text).trim().to_owned();
    deletions.strike(&mut text, by);
    Some(text).filter(|text| !text.is_empty())
}

fn how_it_stopped(stop: &Stop) -> Option<&'static str> {
    match stop {
        Stop::RateLimit => Some("was stopped by a usage limit"),
        Stop::Interrupt => Some("was interrupted by the user"),
        Stop::Error(_) => Some("was stopped by an error"),
        Stop::Unfinished => Some("had not finished"),
        Stop::Compaction => None,
    }
}

/// A line for each of a run of calls.
fn steps(events: &[Event]) -> Option<String> {
    let calls =
        events.iter().filter_map(|event| if let EventKind::Call(call) = &event.kind { step(call) } else { None });
    let mut lines = Vec::from_iter(calls.map(|step| format!("({step}.)")));
    lines.dedup();
    if lines.len() > CALLS.0 + CALLS.1 + 1 {
        let middle = CALLS.0..lines.len() - CALLS.1;
        let notice = format!("({} left out.)", counted(middle.len(), "step"));
        lines.splice(middle, [notice]);
    }
    Some(lines.join("\n")).filter(|text| !text.is_empty())
}

fn step(call: &Call) -> Option<String> {
    let subject = code(&clip(&one_line(&call.subject), SUBJECT_CHARS));
    let outcome = call.outcome;
    let changes = call.changes_made().iter().map(|change| {
        let verb = match change.kind {
            ChangeKind::Created => "Created",
            ChangeKind::Modified => "Changed",
            ChangeKind::Deleted => "Deleted",
        };
        format!("{verb} {}", code(&change.path))
    });
    Some(match (call.actor, call.kind) {
        (_, CallKind::Edit) if !call.changes_made().is_empty() => Vec::from_iter(changes).join(". "),
        (Actor::Subagent, _) | (_, CallKind::Bookkeeping | CallKind::Question) => return None,
        _ if call.subject.trim().is_empty() => format!("Used a tool: {outcome}"),
        (Actor::User, _) => format!("The user ran {subject}: {outcome}"),
        (_, CallKind::Shell) => format!("Ran {subject}: {outcome}"),
        (_, CallKind::Edit) => format!("Tried to change {subject}: {outcome}"),
        (_, CallKind::Read) => format!("Opened {subject}: {outcome}"),
        (_, CallKind::Search) => format!("Searched for {subject}: {outcome}"),
        (_, CallKind::Web) => format!("Looked up {subject}: {outcome}"),
        (_, CallKind::Agent) => format!("Gave a subagent the job {subject}: {outcome}"),
        (_, CallKind::Other) => format!("Used a tool on {subject}: {outcome}"),
    })
}
