//! The turns of a conversation.

use std::borrow::Cow;
use std::path::Path;

use super::ending::{Progress, progress};
use super::{commands, requests};
use crate::language::{is_thanks, without_notes};
use crate::model::{Call, CallKind, Conversation, Event, EventKind, TaskId, Timestamp};
use crate::text::marker;

/// A reply of this many characters is more than the few lines in which an assistant says what it picked up.
const ANSWER_CHARS: usize = 1_000;

/// One turn of a conversation.
#[derive(Clone, Copy)]
pub(crate) struct Turn<'a> {
    /// Counted from 1 over the whole session.
    pub(crate) number: usize,
    /// When it began, or failing that when the last dated event before it happened.
    pub(crate) began: Timestamp,
    pub(crate) ended: Timestamp,
    /// The folder that the session was in when the turn ended.
    pub(crate) folder: Option<&'a Path>,
    pub(crate) events: &'a [Event],
}

impl<'a> Turn<'a> {
    pub(crate) fn all(conversation: &'a Conversation) -> Vec<Self> {
        let mut last = conversation.session.created;
        let turns = conversation.numbered_turns().map(|(number, events)| {
            // A compaction or a recap can come long after a turn, and on another branch.
            let dated =
                events.iter().filter(|event| !matches!(event.kind, EventKind::Compaction(_) | EventKind::Recap(_)));
            let mut times = dated.filter_map(|event| event.time);
            let began = times.next().unwrap_or(last);
            last = times.fold(began, Timestamp::max);
            Self { number, began, ended: last, folder: conversation.folder_of(events), events }
        });
        turns.collect()
    }

    pub(crate) fn calls(self) -> impl DoubleEndedIterator<Item = &'a Call> {
        self.dated_calls().map(|(_, call)| call)
    }

    pub(super) fn dated_calls(self) -> impl DoubleEndedIterator<Item = (Timestamp, &'a Call)> {
        self.events.iter().filter_map(move |event| match &event.kind {
            EventKind::Call(call) => Some((event.time.unwrap_or(self.began), &**call)),
            _ => None,
        })
    }

    /// What the assistant said, without its notes.
    pub(super) fn replies(self) -> impl DoubleEndedIterator<Item = Cow<'a, str>> {
        self.dated_replies().map(|(_, reply)| reply)
    }

    pub(super) fn dated_replies(self) -> impl DoubleEndedIterator<Item = (Timestamp, Cow<'a, str>)> {
        self.events.iter().filter_map(move |event| match &event.kind {
            EventKind::Reply(text) => {
                Some((event.time.unwrap_or(self.ended), without_notes(text))).filter(|(_, reply)| !reply.is_empty())
            }
            _ => None,
        })
    }

    pub(super) fn has_edits(self) -> bool {
        self.calls().any(|call| !call.changes_made().is_empty())
    }

    /// When the assistant last did work, if it did any.
    pub(super) fn last_action(self) -> Option<Timestamp> {
        self.dated_calls().rfind(|(_, call)| is_work(call)).map(|(time, _)| time)
    }

    /// Whether the assistant did more than read or save a handoff and glance at the project.
    pub(super) fn has_work(self) -> bool {
        self.calls().any(is_work) || self.calls().filter(|call| call.kind != CallKind::Bookkeeping).count() > 6
    }

    /// When the user last spoke or the assistant last did work.
    pub(super) fn last_work(self) -> Timestamp {
        let last = self.events.iter().rfind(|event| match &event.kind {
            EventKind::Prompt(prompt) => requests::own_words(prompt).is_some(),
            EventKind::Call(call) => is_work(call),
            _ => false,
        });
        last.and_then(|event| event.time).unwrap_or(self.began)
    }

    /// Whether nothing happened in it: its prompt was carry's own or a word of thanks, and the assistant did no work.
    pub(crate) fn is_idle(self) -> bool {
        let mut prompts = requests::prompts(self).peekable();
        let asks_nothing = |prompt| requests::own_words(prompt).is_none_or(|words| is_thanks(&words));
        let is_unasked = prompts.peek().is_some() && prompts.all(|(_, prompt)| asks_nothing(prompt));
        is_unasked && !self.has_work() && !self.answers_in_words()
    }

    /// Whether carry handed it a request, and the assistant changed nothing but replied at length or after a look at
    /// the project. That is all that a question needs.
    pub(super) fn answers_in_words(self) -> bool {
        let looks = |call: &Call| call.kind != CallKind::Bookkeeping && !is_own(call);
        let is_long = || self.replies().map(|reply| reply.chars().count()).sum::<usize>() >= ANSWER_CHARS;
        requests::opening_words(self).is_some_and(marker::hands_over_request)
            && progress(self) == Progress::Answered
            && !self.has_work()
            && (self.calls().any(looks) || is_long())
    }
}

pub(super) fn without_idle<'a>(turns: &[Turn<'a>]) -> Vec<Turn<'a>> {
    turns.iter().copied().filter(|turn| !turn.is_idle()).collect()
}

fn is_work(call: &Call) -> bool {
    let acts = match call.kind {
        CallKind::Shell => !call.changes.is_empty() || !commands::only_looks(&call.subject),
        kind => matches!(kind, CallKind::Edit | CallKind::Agent),
    };
    acts && !is_own(call)
}

/// Whether a call runs carry, or reads a handoff.
pub(crate) fn is_own(call: &Call) -> bool {
    is_about_handoff(call) || call.subject.starts_with("carry ")
}

fn is_about_handoff(call: &Call) -> bool {
    let is_command =
        || call.subject.contains("carry") && call.subject.contains(" hook ") && call.subject.ends_with(" --ask");
    ["handoff.md", "carry/launches/", "carry\\launches\\"].iter().any(|name| call.subject.contains(name))
        || call.is_carrys_tool(&["get_handoff", "start_session"])
        || is_command()
}

/// How a session received an earlier one's handoff, as far as its own records show.
#[derive(Debug, PartialEq)]
pub(crate) enum Receipt {
    /// It was resumed from this task.
    Resumed(TaskId),
    /// The assistant opened a handoff file.
    Read,
}

impl Receipt {
    pub(crate) fn of(turns: &[Turn]) -> Option<Self> {
        let mut opening = turns.iter().take(3);
        let mut prompts = opening.clone().flat_map(|turn| requests::prompts(*turn));
        let resumed =
            prompts.find_map(|(_, prompt)| marker::task(&prompt.text)).map(|task| Self::Resumed(TaskId::new(task)));
        resumed.or_else(|| opening.any(|turn| turn.calls().any(is_about_handoff)).then_some(Self::Read))
    }
}
