//! What one session did on one branch: a pure function of its turns.

mod activity;
mod commands;
mod ending;
mod excerpt;
mod failures;
mod files;
mod pastes;
mod plan;
mod questions;
mod replies;
mod requests;
mod rules;
mod talk;
mod verdict;

use serde::{Deserialize, Serialize};

pub(crate) use self::activity::Activity;
pub(crate) use self::ending::{Progress, falls_short};
use self::ending::{progress, stop};
pub(crate) use self::excerpt::{Worth, excerpt};
pub(crate) use self::failures::{Failure, Failures};
pub(crate) use self::files::{ChangedFile, Files};
pub(crate) use self::pastes::Piece;
pub(crate) use self::plan::Plan;
pub(crate) use self::questions::Questions;
pub(crate) use self::requests::{Request, gist};
pub(crate) use self::rules::{Reach, Rule, TakeBack, reach, rules_in, take_backs_in};
pub(crate) use self::talk::{goes_on, is_small_talk};
use crate::text::{clip, clip_middle, one_line};
use crate::{Call, CallKind, Conversation, Event, EventKind, Outcome, Stop, Timestamp, Todo, cores, marker};

/// A reply is kept up to this many characters.
const REPLY_CHARS: usize = 6_000;

/// One turn of a conversation.
#[derive(Clone, Copy)]
pub(crate) struct Turn<'a> {
    /// Counted from 1 over the whole session.
    pub(crate) number: usize,
    /// When it began, or failing that when the last dated event before it happened.
    pub(crate) began: Timestamp,
    pub(crate) ended: Timestamp,
    pub(crate) events: &'a [Event],
}

impl<'a> Turn<'a> {
    pub(crate) fn all(conversation: &'a Conversation) -> Vec<Self> {
        let mut last = conversation.session.created;
        let turns = conversation.turns().zip(1..).map(|(events, number)| {
            // The user can compact long after a turn, and on another branch.
            let dated = events.iter().filter(|event| !matches!(event.kind, EventKind::Compaction(_)));
            let mut times = dated.filter_map(|event| event.time);
            let began = times.next().unwrap_or(last);
            last = times.fold(began, Timestamp::max);
            Self { number, began, ended: last, events }
        });
        turns.collect()
    }

    pub(crate) fn calls(self) -> impl DoubleEndedIterator<Item = &'a Call> {
        self.events.iter().filter_map(|event| match &event.kind {
            EventKind::Call(call) => Some(&**call),
            _ => None,
        })
    }

    fn replies(self) -> impl DoubleEndedIterator<Item = &'a str> {
        self.events.iter().filter_map(|event| match &event.kind {
            EventKind::Reply(text) => Some(text.as_str()),
            _ => None,
        })
    }

    /// Whether the assistant did more than read or save a handoff and glance at the project.
    fn has_work(self) -> bool {
        self.calls().any(is_work) || self.calls().filter(|call| call.kind != CallKind::Bookkeeping).count() > 6
    }

    /// When the user last spoke or the assistant last did work.
    fn last_work(self) -> Timestamp {
        let last = self.events.iter().rfind(|event| match &event.kind {
            EventKind::Prompt(prompt) => requests::own_words(prompt).is_some(),
            EventKind::Call(call) => is_work(call),
            _ => false,
        });
        last.and_then(|event| event.time).unwrap_or(self.began)
    }

    /// Whether carry or a word of thanks set the turn going, and the assistant only said what it had read or saved.
    fn is_idle(self) -> bool {
        let mut prompts = requests::prompts(self).peekable();
        let asks_nothing = |prompt| requests::own_words(prompt).is_none_or(|words| talk::is_thanks(&words));
        prompts.peek().is_some() && prompts.all(|(_, prompt)| asks_nothing(prompt)) && !self.has_work()
    }
}

fn is_work(call: &Call) -> bool {
    let is_own = is_about_handoff(call) || call.subject.starts_with("carry ");
    let acts = match call.kind {
        CallKind::Shell => !call.changes.is_empty() || !commands::only_looks(&call.subject),
        kind => matches!(kind, CallKind::Edit | CallKind::Agent),
    };
    acts && !is_own
}

fn is_about_handoff(call: &Call) -> bool {
    ["handoff.md", "carry/launches/", "carry\\launches\\"].iter().any(|name| call.subject.contains(name))
}

/// How a session came by an earlier one's handoff, as far as its own records show.
#[derive(Debug, PartialEq)]
pub(crate) enum Lead {
    /// It was resumed from this task.
    Resumed(String),
    /// The assistant opened a handoff file.
    Read,
}

impl Lead {
    pub(crate) fn of(turns: &[Turn]) -> Option<Self> {
        let mut opening = turns.iter().take(3);
        let mut prompts = opening.clone().flat_map(|turn| requests::prompts(*turn));
        let resumed =
            prompts.find_map(|(_, prompt)| marker::task(&prompt.text)).map(|task| Self::Resumed(task.to_owned()));
        resumed.or_else(|| opening.any(|turn| turn.calls().any(is_about_handoff)).then_some(Self::Read))
    }
}

/// A rule or a decision, where it was stated.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Statement {
    pub(crate) kind: StatementKind,
    pub(crate) text: String,
    pub(crate) turn: usize,
    pub(crate) time: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum StatementKind {
    Rule,
    /// One of many rules in a specification, and so about its task alone unless it says otherwise.
    Detail,
    /// The user's answer to a question.
    Answer,
    /// A choice that the assistant made.
    Choice,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Digest {
    pub(crate) began: Timestamp,
    pub(crate) ended: Timestamp,
    /// A brief from before this time has been overtaken.
    pub(crate) last_work: Timestamp,
    pub(crate) requests: Vec<Request>,
    /// How many requests from the middle of a very long session are not in `requests`.
    pub(crate) omitted_requests: usize,
    pub(crate) plan: Option<Plan>,
    /// The client's summary of earlier turns, where the session starts with one.
    pub(crate) summary: Option<String>,
    /// The last reply, after the one that ended the turn before if the last says little.
    pub(crate) status: Vec<String>,
    /// `None` if nothing happened but a greeting of the handoff.
    pub(crate) progress: Option<Progress>,
    pub(crate) stop: Option<Stop>,
    pub(crate) statements: Vec<Statement>,
    pub(crate) todos: Vec<Todo>,
    /// Commands and agents still at work in the background.
    pub(crate) running: Vec<String>,
    pub(crate) questions: Questions,
    pub(crate) failures: Failures,
    pub(crate) dead_ends: Vec<String>,
    pub(crate) files: Files,
    pub(crate) activity: Activity,
    pub(crate) reasoning: Vec<String>,
}

impl Digest {
    /// Digests `own`, the turns on one branch. What is still open follows the session to its last branch.
    pub(crate) fn new(conversation: &Conversation, all: &[Turn], own: &[Turn]) -> Self {
        let real = |turns: &[_]| turns.iter().copied().filter(|turn: &Turn| !turn.is_idle()).collect::<Vec<_>>();
        let (turns, session) = (real(own), real(all));
        let of_the_assistant = || {
            let told = [questions::answers(&turns), replies::choices(&turns)].concat();
            (told, Failures::of(&turns), Files::of(&turns), Activity::of(&turns))
        };
        let of_the_user = || (requests::collect(&turns, &session), requests::statements(&turns));
        let ((told, failures, files, activity), ((requests, omitted_requests), mut statements)) =
            cores::both(turns.len(), of_the_assistant, of_the_user);
        statements.extend(told);
        statements.sort_by_key(|statement| statement.turn);
        let mut digest = Self {
            began: own.first().map(|turn| turn.began).unwrap_or_default(),
            ended: turns.last().or(own.last()).map(|turn| turn.ended).unwrap_or_default(),
            last_work: turns.last().map(|turn| turn.last_work()).unwrap_or_default(),
            requests,
            omitted_requests,
            plan: Plan::last(&turns),
            summary: opening_summary(own),
            status: status(&turns),
            progress: Progress::of(&turns),
            statements,
            failures,
            dead_ends: replies::dead_ends(&turns),
            files,
            activity,
            reasoning: reasoning(&turns),
            ..Self::default()
        };
        if let Some(last) = all.last().filter(|last| own.last().is_some_and(|own| own.number == last.number)) {
            digest.stop = stop(*last);
            digest.todos = conversation.todos.clone();
            digest.running = running(&session);
            digest.questions = Questions::of(&session);
        }
        digest
    }

    /// Whether the user only said hello or tried the line, and the assistant did nothing.
    pub(crate) fn is_small_talk(&self) -> bool {
        let asks_nothing = |request: &Request| {
            let is_heeded = !self.status.is_empty() && goes_on(&request.typed());
            matches!(&request.pieces[..], [Piece::Typed(text)] if is_small_talk(text)) && !is_heeded
        };
        let has_more = self.plan.is_some() || self.summary.is_some() || !self.activity.counts.is_empty();
        !has_more && !self.requests.is_empty() && self.requests.iter().all(asks_nothing)
    }

    /// The sentences with which the user may have taken a rule back, each with its request.
    pub(crate) fn take_backs(&self) -> impl Iterator<Item = (&Request, String)> {
        let is_meant = |at: usize| !self.requests.get(at + 1).is_some_and(|next| talk::takes_back(&next.typed()));
        let meant = self.requests.iter().enumerate().filter(move |(at, _)| is_meant(*at));
        meant.flat_map(|(_, request)| take_backs_in(&request.typed()).into_iter().map(move |text| (request, text)))
    }

    /// The request that set the task.
    pub(crate) fn goal(&self) -> Option<&Request> {
        self.requests.iter().take(8).find(|request| request.sets_task())
    }
}

fn status(turns: &[Turn]) -> Vec<String> {
    let mut replies = turns.iter().rev().filter_map(|turn| Some((*turn, turn.replies().next_back()?)));
    let Some((turn, last)) = replies.next() else { return Vec::new() };
    // "Committed." tells nothing of the work, where a short reply that follows edits does.
    let is_aside = last.chars().count() < 200 && turn.calls().all(|call| call.changes_made().is_empty());
    let says_little = is_aside || progress(turn) != Progress::Answered;
    let before = replies.next().filter(|_| says_little).map(|(_, reply)| reply);
    let kept = before.into_iter().chain([last]).map(marker::without_own_text);
    kept.map(|reply| clip_middle(reply.trim(), REPLY_CHARS).into_owned()).collect()
}

fn opening_summary(turns: &[Turn]) -> Option<String> {
    match &turns.first()?.events.first()?.kind {
        EventKind::Compaction(summary) if !summary.is_empty() => Some(clip(summary, REPLY_CHARS).into_owned()),
        _ => None,
    }
}

fn running(turns: &[Turn]) -> Vec<String> {
    let calls = turns.iter().rev().flat_map(|turn| turn.calls().rev());
    let mut running = Vec::new();
    for call in calls.filter(|call| call.outcome == Outcome::Running).take(5) {
        let subject = commands::shorten(&call.subject);
        if !running.contains(&subject) {
            running.insert(0, subject);
        }
    }
    running
}

fn reasoning(turns: &[Turn]) -> Vec<String> {
    let recent = turns.iter().rev().take(3).flat_map(|turn| turn.events.iter().rev());
    let thoughts = recent.filter_map(|event| match &event.kind {
        EventKind::Reasoning(text) => Some(clip(&one_line(text), 200).into_owned()),
        _ => None,
    });
    let mut thoughts: Vec<_> = thoughts.take(2).collect();
    thoughts.dedup();
    thoughts.reverse();
    thoughts
}
