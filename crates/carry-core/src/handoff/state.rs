//! How far a task has got. "Done" is a claim, and is made only when nothing in the record is open.

use super::view::{RepositoryView, View};
use crate::digest::{Failure, Progress};
use crate::language::{awaited_in, falls_short, left_open_in};
use crate::model::{CallKind, Outcome};

pub(super) enum State {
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

pub(super) enum Open {
    /// The last reply says so, in this sentence.
    Admitted(String),
    Failure,
    Pending,
    Question,
    Suggestion,
    /// A merge or the like is in progress.
    Git,
}

impl State {
    pub(super) fn of(view: &View) -> Self {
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
        if falls_short(reply) {
            return Self::Blocked;
        }
        let last_turn = view.work.requests.iter().rfind(|request| request.kind.starts_turn()).map(|it| it.time);
        let is_open = |failure: &Failure| {
            let has_failed = failure.kind != CallKind::Other && failure.outcome != Outcome::Rejected;
            failure.is_check() || (has_failed && failure.time >= last_turn)
        };
        let is_git_busy = matches!(&view.repository, Some(RepositoryView::Read { state, as_of: None, .. })
            if state.operation.is_some() || !state.conflicted.is_empty());
        let open = [
            view.work.failures.iter().any(is_open).then_some(Open::Failure),
            view.pending.iter().any(|item| !view.is_dismissed(item)).then_some(Open::Pending),
            view.questions.iter().any(|item| !view.is_dismissed(item)).then_some(Open::Question),
            view.brief_next_step.as_ref().filter(|prose| prose.current).map(|_| Open::Suggestion),
            is_git_busy.then_some(Open::Git),
            left_open_in(reply).map(Open::Admitted),
        ];
        let open: Vec<Open> = open.into_iter().flatten().collect();
        if open.is_empty() { Self::Done } else { Self::Open(open) }
    }

    /// In a word or two.
    pub(super) fn name(&self) -> &'static str {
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
