//! Gathers a task's newest turns from its sessions, within a budget.

use super::PastSession;
use super::retelling::{Exchange, exchanges};
use crate::digest::Turn;
use crate::handoff::{Deletions, Handoff, Sources};
use crate::model::{TaskId, Timestamp};
use crate::plugin::history::{History, Message};
use crate::record::TaskSpan;
use crate::text::{length, marker, one_line};

/// The most characters of turns, beside the handoff: about 15,000 tokens, which no client's context is too small for.
const BUDGET: usize = 60_000;

const INTRODUCTION: &str = "You have it above. The task's last turns follow, copied from earlier sessions. A line in \
    parentheses there only says what happened, so use your own tools to act. Where they differ, the handoff holds.";
const COPIES_BEGIN: &str = "(The copied turns begin here.)";
const COPIES_END: &str = "(The copied turns end here.)";

/// A turn, retold.
struct Retold {
    began: Timestamp,
    exchanges: Vec<Exchange>,
}

/// The history of a handoff's task. `sessions` are those of its sessions that can still be read.
pub(crate) fn history(sources: &Sources, handoff: &Handoff, sessions: &[PastSession]) -> History {
    let project = sources.context.project;
    let spans = sources.index.task(&handoff.place).map_or(&[][..], |task| &task.spans);
    let (turns, unread) = newest_turns(sources, handoff, spans, sessions);
    let (exchanges, told) = within_budget(&turns);

    // A new session on a branch with no task begins one.
    let task = handoff.place.task.clone().unwrap_or_else(|| TaskId::of(&[&handoff.markdown]));
    let now = sources.context.now;
    let (mark, resume) = (marker::history(now.millis()), marker::resume_close(&task));
    let request = project.note_request().unwrap_or_default();
    let opening = one_line(&[marker::RESUME_OPEN, INTRODUCTION, request, &mark, &resume].join(" "));
    let mut texts = vec![format!("{}\n{opening}", handoff.markdown), COPIES_BEGIN.to_owned()];
    texts.extend(exchanges.into_iter().flat_map(|exchange| [exchange.asked.clone(), exchange.answered.clone()]));
    if let Some(last) = texts.last_mut() {
        *last += &format!("\n\n{COPIES_END} {mark}");
    }
    let messages = texts.iter().zip(1 - texts.len() as i64..).enumerate().map(|(at, (text, offset))| Message {
        is_users: at % 2 == 0,
        text: project.redactor.redact(text),
        time: now.plus_millis(offset),
    });
    let prompt = || format!("{} Do {} in it. {resume}", marker::RESUME_OPEN, marker::OPEN_REQUEST);
    History {
        title: format!("From carry: {}", one_line(&carry_redact::printable(&handoff.description))),
        messages: messages.collect(),
        turns: told,
        omitted_turns: turns.len() - told + unread,
        prompt: handoff.unanswered.then(prompt),
        task: handoff.place.task.clone(),
    }
}

/// The task's turns in their order, and how many more there are in sessions that were not read. Sessions are read from
/// the newest until their turns fill the budget.
fn newest_turns(
    sources: &Sources,
    handoff: &Handoff,
    spans: &[TaskSpan],
    sessions: &[PastSession],
) -> (Vec<Retold>, usize) {
    let deletions = Deletions::of(&sources.index, &handoff.place.branch);
    let (mut turns, mut unread, mut size) = (Vec::new(), 0, 0);
    for TaskSpan { session, span } in spans.iter().rev() {
        // A teammate's prompts would stand in the user's role.
        let is_wanted = size < BUDGET && session.teammate.is_none();
        let past = sessions.iter().find(|past| past.session().key() == session.key).filter(|_| is_wanted);
        let Some(conversation) = past.and_then(|past| sources.context.project.or_warn(past.read(None).map(Some)))
        else {
            unread += span.turn_count();
            continue;
        };
        for turn in Turn::all(&conversation).into_iter().filter(|turn| span.has_turn(turn.number) && !turn.is_idle()) {
            let exchanges = exchanges(turn.events, &conversation.assistant, &deletions);
            size += exchanges.iter().map(size_of_exchange).sum::<usize>();
            turns.push(Retold { began: turn.began, exchanges });
        }
    }
    turns.sort_by_key(|turn| turn.began);
    // A fork repeats the turns of its origin.
    turns.dedup_by(|later, earlier| later.began == earlier.began && later.exchanges == earlier.exchanges);
    (turns, unread)
}

/// The last exchanges that fit, and how many turns they are of.
fn within_budget(turns: &[Retold]) -> (Vec<&Exchange>, usize) {
    let (mut kept, mut told, mut room) = (Vec::new(), 0, BUDGET);
    let newest_first =
        turns.iter().rev().zip(1..).flat_map(|(turn, count)| turn.exchanges.iter().rev().map(move |it| (it, count)));
    for (exchange, count) in newest_first {
        let Some(left) = room.checked_sub(size_of_exchange(exchange)) else { break };
        (room, told) = (left, count);
        kept.push(exchange);
    }
    kept.reverse();
    (kept, told)
}

fn size_of_exchange(exchange: &Exchange) -> usize {
    length(&exchange.asked) + length(&exchange.answered)
}
