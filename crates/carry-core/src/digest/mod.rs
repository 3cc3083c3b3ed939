//! What happened in a span of turns. A digest is a pure function of its session, so it is made without the store.

mod activity;
mod commands;
mod ending;
mod failures;
mod files;
mod notes;
mod plan;
mod questions;
mod replies;
mod requests;
mod statements;
mod stretch;
mod turn;
mod verdict;

use serde::{Deserialize, Serialize};

pub(crate) use self::activity::Activity;
pub(crate) use self::ending::Progress;
use self::ending::{progress, stop};
pub(crate) use self::failures::{Failure, Failures};
pub(crate) use self::files::{ChangedFile, Files};
use self::notes::Notes;
pub(crate) use self::notes::{Noted, Quote, noted_sentence};
pub(crate) use self::plan::Plan;
pub(crate) use self::questions::Questions;
pub(crate) use self::requests::{Request, gist};
pub(crate) use self::statements::{Statement, StatementKind};
pub(crate) use self::stretch::Stretch;
use self::turn::without_idle;
pub(crate) use self::turn::{Receipt, Turn};
use crate::language::{Piece, goes_on, is_small_talk, take_backs_in, withdraws_last_message};
use crate::model::{Conversation, EventKind, Outcome, SessionKey, Skipped, Stop, Timestamp, Todo, Usage};
use crate::parallel::ITEMS_PER_THREAD;
use crate::text::{clip, clip_middle, marker, one_line};

/// Raise this when digests come to say something new. Each session that is still there is then read again.
pub(crate) const DIGEST_VERSION: u32 = 3;
/// A reply is kept up to this many characters.
const REPLY_CHARS: usize = 6_000;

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
    /// The last reply. If that says little, the one that ended the turn before comes first.
    pub(crate) status: Vec<String>,
    /// `None` if the assistant only said that it had read or saved a handoff.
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
    pub(crate) notes: Notes,
}

impl Digest {
    /// Digests `own`, which are some of a stretch's turns. What is still open goes with its last turn.
    pub(crate) fn new(conversation: &Conversation, stretch: &Stretch, own: &[Turn]) -> Self {
        let (turns, session) = (without_idle(own), &*stretch.session);
        let has_turn = |number: usize| own.iter().any(|turn| turn.number == number);
        let of_the_assistant = || {
            let told = [questions::answers(&turns), replies::choices(&turns)].concat();
            (told, Failures::of(&turns), Files::of(&turns), Activity::of(&turns))
        };
        let of_the_user =
            || (requests::collect(&turns, session), statements::of_the_user(&turns, session, &stretch.noted_rules));
        let ((told, failures, files, activity), ((requests, omitted_requests), mut statements)) =
            if turns.len() > ITEMS_PER_THREAD {
                rayon::join(of_the_assistant, of_the_user)
            } else {
                (of_the_assistant(), of_the_user())
            };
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
            notes: stretch.notes.of_span(has_turn, stretch.turns.first().is_some_and(|first| has_turn(first.number))),
            ..Self::default()
        };
        if let Some(last) = stretch.turns.last().filter(|last| has_turn(last.number)) {
            let task = without_idle(stretch.turns);
            digest.stop = stop(*last);
            digest.todos = if stretch.has_todos { conversation.todos.clone() } else { Vec::new() };
            digest.running = running(&task);
            digest.questions = Questions::of(&task);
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
        let is_meant = |at: usize| !self.requests.get(at + 1).is_some_and(|next| withdraws_last_message(&next.typed()));
        let meant = self.requests.iter().enumerate().filter(move |(at, _)| is_meant(*at));
        meant.flat_map(|(_, request)| take_backs_in(&request.own_prose()).into_iter().map(move |text| (request, text)))
    }

    /// The request that set the task.
    pub(crate) fn goal(&self) -> Option<&Request> {
        self.noted_goal().or_else(|| self.requests.iter().take(8).find(|request| request.sets_task()))
    }

    /// The request of the turn at which a note says that the task began, unless that only agrees.
    pub(crate) fn noted_goal(&self) -> Option<&Request> {
        self.requests.first().filter(|request| self.notes.title.is_some() && !request.is_bare())
    }
}

/// What a page says of a session as a whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SessionFacts {
    pub(crate) key: SessionKey,
    pub(crate) assistant: String,
    pub(crate) model: Option<String>,
    pub(crate) usage: Option<Usage>,
    pub(crate) turns: usize,
    pub(crate) compactions: usize,
    pub(crate) skipped: Skipped,
}

impl SessionFacts {
    pub(crate) fn of(conversation: &Conversation) -> Self {
        let compactions = conversation.events.iter().filter(|event| matches!(event.kind, EventKind::Compaction(_)));
        Self {
            key: conversation.session.key(),
            assistant: conversation.assistant.clone(),
            model: conversation.session.model.clone(),
            usage: conversation.usage,
            turns: conversation.turns().count(),
            compactions: compactions.count(),
            skipped: conversation.skipped.clone(),
        }
    }
}

fn status(turns: &[Turn]) -> Vec<String> {
    let mut replies = turns.iter().rev().filter_map(|turn| Some((*turn, turn.replies().next_back()?)));
    let Some((turn, last)) = replies.next() else { return Vec::new() };
    // "Committed." tells nothing of the work, where a short reply that follows edits does.
    let is_aside = last.chars().count() < 200 && turn.calls().all(|call| call.changes_made().is_empty());
    let says_little = is_aside || progress(turn) != Progress::Answered;
    let before = replies.next().filter(|_| says_little).map(|(_, reply)| reply);
    let kept = before.into_iter().chain([last]);
    kept.map(|reply| clip_middle(marker::without_own_text(&reply).trim(), REPLY_CHARS).into_owned()).collect()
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
