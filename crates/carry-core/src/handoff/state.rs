//! How far a task has got. "Done" is a claim, and is made only when nothing in the record is open.

use super::imported::{Block, progress_in};
use super::page::Heading;
use super::view::{RepositoryView, View};
use crate::digest::{Failure, Progress};
use crate::language::{awaited_in, falls_short, is_an_answer, left_open_in, offered_in};
use crate::model::{CallKind, Outcome};

pub(crate) enum State {
    Unanswered,
    Unfinished,
    /// The turn ended while CI, an agent or a command was at work. It has the reply's sentence, if that says so.
    Waiting(Option<String>),
    /// The assistant could not go on, or asked for more.
    Blocked,
    /// The last request was answered, and these things are open.
    Open(Vec<Open>),
    Done,
}

pub(crate) enum Open {
    /// The last reply says so, in this sentence.
    Admitted(String),
    /// An earlier reply says so, and only questions and chores have followed.
    Earlier(String),
    /// The user agreed to some work, and the reply, with no file changed, only offers it in this sentence.
    Offered(String),
    /// The session that was handed the request changed nothing, which is enough only for a question.
    OnlyReplied,
    /// An earlier request's turn ended early, and only questions and chores have followed.
    Request,
    /// The same for one that the user stopped.
    Stopped,
    Failure,
    Pending,
    Question,
    Suggestion,
    /// A merge or the like is in progress.
    Git,
}

impl State {
    pub(crate) fn of(view: &View) -> Self {
        match view.progress {
            Progress::Unanswered => return Self::Unanswered,
            Progress::Unfinished => return Self::Unfinished,
            Progress::Answered => {}
        }
        let reply = view.status.last().map_or("", String::as_str);
        let awaited = awaited_in(reply);
        if view.is_waiting || awaited.is_some() {
            return Self::Waiting(awaited);
        }
        // An imported page may have only a part of the reply that its state was judged by.
        let imported = view.imported.as_ref().filter(|imported| imported.has_next_step);
        let mut labels = imported.iter().flat_map(|it| it.page.blocks(Heading::NextStep)).map(Block::label);
        let said = labels.find(|label| progress_in(label).is_some()).unwrap_or_default();
        if said.starts_with("Waiting") {
            return Self::Waiting(None);
        }
        if falls_short(reply) || said.starts_with("The last request may not be done") {
            return Self::Blocked;
        }
        let last = view.work.requests.iter().rfind(|request| request.kind.starts_turn());
        let last_work = view.loose_end.as_ref().map(|open| open.time).or(last.map(|request| request.time));
        let is_only_talk = last.is_some_and(|it| it.files.is_empty() && !it.committed && is_an_answer(&it.typed()));
        let is_open = |failure: &Failure| {
            let has_failed = failure.kind != CallKind::Other && failure.outcome != Outcome::Rejected;
            // A command that failed on the way to later edits was only a look around.
            let is_passed_by = failure.kind == CallKind::Shell && failure.edited_since;
            failure.is_check() || (has_failed && !is_passed_by && failure.time >= last_work)
        };
        let is_git_busy = matches!(&view.repository, Some(RepositoryView::Read { state, as_of: None, .. })
            if state.operation.is_some() || !state.conflicted.is_empty());
        let open = [
            view.loose_end.as_ref().map(|open| match &open.sentence {
                Some(sentence) => Open::Earlier(sentence.clone()),
                None if open.was_stopped => Open::Stopped,
                None => Open::Request,
            }),
            view.only_replied.then_some(Open::OnlyReplied),
            view.work.failures.iter().any(is_open).then_some(Open::Failure),
            view.pending.iter().any(|item| !view.is_dismissed(item)).then_some(Open::Pending),
            view.questions.iter().any(|item| !view.is_dismissed(item)).then_some(Open::Question),
            view.brief_next_step.as_ref().filter(|prose| prose.current).map(|_| Open::Suggestion),
            is_git_busy.then_some(Open::Git),
            left_open_in(reply).map(Open::Admitted),
            offered_in(reply).filter(|_| is_only_talk).map(Open::Offered),
            said.contains("a failure under Gotchas").then_some(Open::Failure),
        ];
        let open: Vec<Open> = open.into_iter().flatten().collect();
        if open.is_empty() { Self::Done } else { Self::Open(open) }
    }

    /// The state of a task that its session has left. The user's next words have answered any question.
    pub(crate) fn once_left(self) -> Self {
        match self {
            Self::Open(open) if matches!(open[..], [Open::Question | Open::Offered(_)]) => Self::Done,
            state => state,
        }
    }

    /// In a word or two.
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Unanswered => "unanswered",
            Self::Unfinished => "unfinished",
            Self::Waiting(_) => "waiting",
            Self::Blocked => "blocked",
            Self::Open(_) => "answered, with work open",
            Self::Done => "done",
        }
    }
}
