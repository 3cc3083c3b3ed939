//! What happened in a span of turns. A digest is a pure function of its session, so it is made without the store.

mod accounts;
mod activity;
mod boundaries;
mod checks;
mod commands;
mod commits;
mod dated;
mod discards;
mod ending;
mod failures;
mod files;
mod loose_ends;
mod notes;
mod outcomes;
mod plan;
mod questions;
mod replies;
mod requests;
mod reversals;
mod running;
mod script;
mod stashes;
mod statements;
mod stretch;
mod todos;
mod turn;
mod undoing;
mod verdict;

use serde::{Deserialize, Serialize};

pub(crate) use self::accounts::Account;
pub(crate) use self::activity::Activity;
use self::boundaries::BoundaryKind;
pub(crate) use self::checks::Run;
pub(crate) use self::commits::Commit;
pub(crate) use self::dated::Dated;
pub(crate) use self::ending::Progress;
pub(crate) use self::failures::{Failure, Failures};
pub(crate) use self::files::{ChangedFile, Files};
pub(crate) use self::loose_ends::LooseEnd;
use self::notes::Notes;
pub(crate) use self::notes::{Noted, Quote, noted_sentence};
use self::outcomes::{REPLY_CHARS, Reports};
pub(crate) use self::plan::Plan;
pub(crate) use self::questions::Questions;
pub(crate) use self::requests::{Request, opening_request};
pub use self::running::BackgroundWork;
pub(crate) use self::statements::{Statement, StatementKind};
pub(crate) use self::stretch::Stretch;
use self::todos::TodoAge;
use self::turn::without_idle;
pub(crate) use self::turn::{Receipt, Turn, is_own};
pub(crate) use self::undoing::Undone;
use crate::language::{Piece, Turning, goes_on, is_small_talk, take_backs_in, withdraws_last_message, without_turning};
use crate::model::{Conversation, EventKind, SessionKey, Skipped, Stop, Timestamp, Todo, Usage};
use crate::parallel::ITEMS_PER_THREAD;
use crate::text::{clip, one_line};

/// Raise this when digests come to say something new. Each session that is still there is then read again.
pub(crate) const DIGEST_VERSION: u32 = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Digest {
    pub(crate) began: Timestamp,
    pub(crate) ended: Timestamp,
    /// When the last turn began in which anything happened.
    pub(crate) last_began: Timestamp,
    /// A brief from before this time has been overtaken.
    pub(crate) last_work: Timestamp,
    /// When the assistant last did work.
    pub(crate) acted: Option<Timestamp>,
    /// Whether its first turn is known to start a task, so that it goes on with no other session's.
    pub(crate) starts_task: bool,
    /// Whether the user or a model has pointed to its first request as the goal.
    pub(crate) is_goal_first: bool,
    /// How its first turn came out, if that had a handoff in place of a request.
    pub(crate) resumed_outcome: Option<String>,
    pub(crate) requests: Vec<Request>,
    /// How many requests from the middle of a very long session are not in `requests`.
    pub(crate) omitted_requests: usize,
    pub(crate) plan: Option<Plan>,
    /// The client's summary of earlier turns, where the session starts with one.
    pub(crate) summary: Option<String>,
    #[serde(flatten)]
    pub(crate) reports: Reports,
    /// `None` if the assistant only said that it had read or saved a handoff.
    pub(crate) progress: Option<Progress>,
    /// Whether its last turn was handed a request, and answered in words alone.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) only_replied: bool,
    pub(crate) stop: Option<Stop>,
    /// When the limit resets that stopped it, if that is how its session ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) limit_resets: Option<Timestamp>,
    pub(crate) loose_end: Option<LooseEnd>,
    pub(crate) statements: Vec<Statement>,
    pub(crate) todos: Vec<Todo>,
    pub(crate) todo_age: Option<TodoAge>,
    /// Commands and agents still at work in the background.
    pub(crate) running: Vec<String>,
    /// Whether one of those is to end by itself, and the last turns depend on it.
    pub(crate) is_waiting: bool,
    pub(crate) questions: Questions,
    pub(crate) failures: Failures,
    pub(crate) dead_ends: Vec<String>,
    pub(crate) undone: Vec<Undone>,
    pub(crate) commits: Vec<Commit>,
    pub(crate) files: Files,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) accounts: Vec<Account>,
    /// Newest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) runs: Vec<Run>,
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
            let digest = Self {
                failures: Failures::of(&turns),
                files: Files::of(&turns),
                accounts: Account::collect(&turns),
                runs: Run::collect(&turns),
                activity: Activity::of(&turns),
                commits: commits::collect(&turns),
                ..Self::default()
            };
            (told, digest)
        };
        let of_the_user = || {
            let stated = statements::of_the_user(&turns, session, &stretch.noted_rules);
            (requests::collect(&turns, session), stated, undoing::collect(&turns))
        };
        let ((told, of_calls), ((requests, omitted_requests), mut statements, undone)) =
            if turns.len() > ITEMS_PER_THREAD {
                rayon::join(of_the_assistant, of_the_user)
            } else {
                (of_the_assistant(), of_the_user())
            };
        statements.extend(told);
        statements.sort_by_key(|statement| statement.turn);
        reversals::mark_superseded(&mut statements, &turns, &undone);
        let opens_stretch = stretch.turns.first().is_some_and(|first| has_turn(first.number));
        let resumed = turns.first().filter(|turn| !notes::has_request(**turn));
        let mut digest = Self {
            began: own.first().map(|turn| turn.began).unwrap_or_default(),
            ended: turns.last().or(own.last()).map(|turn| turn.ended).unwrap_or_default(),
            last_began: turns.last().map(|turn| turn.began).unwrap_or_default(),
            last_work: turns.last().map(|turn| turn.last_work()).unwrap_or_default(),
            acted: turns.iter().rev().find_map(|turn| turn.last_action()),
            starts_task: opens_stretch && !matches!(stretch.start, BoundaryKind::Opening | BoundaryKind::Return(_)),
            is_goal_first: opens_stretch && stretch.start == BoundaryKind::Pointed,
            resumed_outcome: resumed
                .filter(|it| ending::progress(**it) == Progress::Answered)
                .and_then(|it| outcomes::outcome(*it)),
            requests,
            omitted_requests,
            plan: Plan::last(&turns, opens_stretch && stretch.start == BoundaryKind::Planned),
            summary: opening_summary(own),
            reports: Reports::of(&turns),
            progress: Progress::of(&turns),
            only_replied: turns.last().is_some_and(|turn| turn.answers_in_words()),
            loose_end: LooseEnd::of(&turns),
            statements,
            dead_ends: replies::dead_ends(&turns),
            undone,
            reasoning: reasoning(&turns),
            notes: stretch.notes.of_span(has_turn, opens_stretch),
            ..of_calls
        };
        if let Some(last) = stretch.turns.last().filter(|last| has_turn(last.number)) {
            let task = without_idle(stretch.turns);
            digest.stop = ending::stop(*last);
            let ends_session = || conversation.numbered_turns().last().is_some_and(|(number, _)| number == last.number);
            let limit = conversation.session.limit.filter(|_| digest.stop == Some(Stop::RateLimit) && ends_session());
            digest.limit_resets = limit.and_then(|limit| limit.resets);
            if stretch.has_todos && !conversation.todos.is_empty() {
                digest.todos.clone_from(&conversation.todos);
                digest.todo_age = TodoAge::of(&task);
            }
            digest.running = running::subjects(&task);
            digest.is_waiting = running::is_waiting(&task);
            digest.questions = Questions::of(&task);
        }
        digest
    }

    /// Whether the user only said hello, tried the line or announced another task, and the assistant did nothing.
    pub(crate) fn is_small_talk(&self) -> bool {
        let asks_nothing = |request: &Request| {
            let is_heeded = !self.reports.status.is_empty() && goes_on(&request.typed());
            let is_idle = |text: &str| is_small_talk(without_turning(text));
            matches!(&request.pieces[..], [Piece::Typed(text)] if is_idle(text)) && !is_heeded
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
        self.pointed_goal().or_else(|| Some(&self.requests[opening_request(&self.requests)?]))
    }

    /// The request that the user or a model has pointed to, unless it says nothing of its own.
    pub(crate) fn pointed_goal(&self) -> Option<&Request> {
        let says_something = |request: &&Request| {
            let is_announcement = !request.sets_task() && Turning::in_text(&request.typed()).is_some();
            request.kind.starts_turn() && !request.is_routine() && !is_announcement
        };
        self.requests.first().filter(|_| self.is_goal_first).filter(says_something)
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

fn opening_summary(turns: &[Turn]) -> Option<String> {
    match &turns.first()?.events.first()?.kind {
        EventKind::Compaction(summary) if !summary.is_empty() => Some(clip(summary, REPLY_CHARS).into_owned()),
        _ => None,
    }
}

fn reasoning(turns: &[Turn]) -> Vec<String> {
    // Once a turn is over, its reply says more than the thoughts that led to it.
    let open = turns.last().filter(|turn| ending::progress(**turn) != Progress::Answered);
    let recent = open.into_iter().flat_map(|turn| turn.events.iter().rev());
    let thoughts = recent.filter_map(|event| match &event.kind {
        EventKind::Reasoning(text) => Some(clip(&one_line(text), 200).into_owned()),
        _ => None,
    });
    let mut thoughts: Vec<_> = thoughts.take(2).collect();
    thoughts.dedup();
    thoughts.reverse();
    thoughts
}
