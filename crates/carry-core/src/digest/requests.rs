//! The user's words.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::ending::Progress;
use super::turn::Turn;
use super::{commits, ending, outcomes};
use crate::language::{
    Piece, asks_for_a_label, command_states_a_task, is_bare, is_routine, may_be_a_chore, needs_context, own_prose,
    points_back, split_pastes, states_a_task,
};
use crate::model::{Author, EventKind, Prompt, PromptKind, Stop, Timestamp};
use crate::text::{clip_start, marker};

/// Of a very long session, this many requests are kept from the start and from the end.
const KEPT: (usize, usize) = (20, 400);
/// Of the first and the last turns, this many keep their outcome.
const TURNS_WITH_OUTCOME: (usize, usize) = (5, 60);
/// A request keeps this many of the files that were changed for it.
const FILES: usize = 8;
/// The commands that carry installs. They are about the handoff, not the task.
const OWN_COMMANDS: [&str; 3] = ["compact-all", "carry", "handoff"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Request {
    /// `None` for a request that was given to carry with `--next`, and so is in no session.
    pub(crate) turn: Option<usize>,
    pub(crate) time: Timestamp,
    pub(crate) kind: PromptKind,
    pub(crate) pieces: Vec<Piece>,
    /// The end of the reply that it answered, for a last request that says little alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) answering: Option<String>,
    /// How its turn came out, in the assistant's words. This and the facts below are with a turn's first request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) reply: Option<String>,
    /// Whether a limit or a failure ended its turn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) cut_off: bool,
    /// Whether that was a usage limit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) limited: bool,
    /// Whether its turn ended early, for whatever reason.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) unfinished: bool,
    /// Whether it was the user who stopped its turn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) interrupted: bool,
    /// Whether it was sent while the assistant worked, after the last step of that turn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) late: bool,
    /// Some of the files that its turn changed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) files: Vec<String>,
    /// Whether its turn made a commit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) committed: bool,
    /// Who asked it, if its session was pulled from another author than the user.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) teammate: Option<Author>,
}

impl Request {
    pub(crate) fn new(turn: Option<usize>, time: Timestamp, kind: PromptKind, text: &str) -> Self {
        Self {
            turn,
            time,
            kind,
            pieces: split_pastes(text),
            answering: None,
            reply: None,
            cut_off: false,
            limited: false,
            unfinished: false,
            interrupted: false,
            late: false,
            files: Vec::new(),
            committed: false,
            teammate: None,
        }
    }

    /// The words that were typed, without the pastes.
    pub(crate) fn typed(&self) -> String {
        let typed = self.pieces.iter().filter_map(|piece| match piece {
            Piece::Typed(text) => Some(text.as_str()),
            Piece::Pasted { .. } => None,
        });
        typed.collect::<Vec<_>>().join("\n")
    }

    /// The lines that are the user's own beyond doubt.
    pub(crate) fn own_prose(&self) -> String {
        let pieces = self.pieces.iter().map(|piece| match piece {
            Piece::Typed(text) => Cow::Borrowed(text.as_str()),
            Piece::Pasted { .. } => Cow::Owned(Prompt::fence("")),
        });
        own_prose(&pieces.collect::<Vec<_>>().join("\n"))
    }

    fn only_typed(&self) -> Option<&str> {
        match &self.pieces[..] {
            [Piece::Typed(text)] => Some(text),
            _ => None,
        }
    }

    /// Whether it only agrees or says to go on.
    pub(crate) fn is_bare(&self) -> bool {
        !matches!(self.kind, PromptKind::Answer(_)) && self.only_typed().is_some_and(is_bare)
    }

    /// Whether it is a chore such as "commit and push".
    pub(crate) fn is_routine(&self) -> bool {
        self.only_typed().is_some_and(is_routine)
    }

    /// Whether it could be the request that set a task.
    pub(crate) fn sets_task(&self) -> bool {
        match (&self.kind, self.only_typed()) {
            (PromptKind::Typed, None) => true,
            (kind, text) => can_set_task(kind, text.unwrap_or(&self.typed())),
        }
    }

    /// Whether it speaks only of git or names no subject, as "remove it" does. One that led to edits is more than that.
    fn may_be_a_chore(&self) -> bool {
        let is_slight =
            |text: &str| may_be_a_chore(text) || (points_back(text) && text.split_whitespace().count() <= 3);
        self.only_typed().is_some_and(|text| asks_for_a_label(text) || (self.files.is_empty() && is_slight(text)))
    }
}

fn can_set_task(kind: &PromptKind, text: &str) -> bool {
    match kind {
        PromptKind::Typed => states_a_task(text),
        PromptKind::Command => command_states_a_task(text),
        _ => false,
    }
}

/// Which of a task's requests opened it. One that may be a git chore counts only if no other can.
pub(crate) fn opening_request(requests: &[Request]) -> Option<usize> {
    let mut candidates = (0..requests.len()).filter(|&at| requests[at].sets_task());
    candidates.clone().find(|&at| !requests[at].may_be_a_chore()).or_else(|| candidates.next())
}

fn opening_prompt(turn: Turn<'_>) -> Option<&Prompt> {
    prompts(turn).next().map(|(_, prompt)| prompt).filter(|prompt| prompt.kind.starts_turn())
}

/// What the user typed to start a turn. It may have carry's own text in it.
pub(super) fn opening_words(turn: Turn<'_>) -> Option<&str> {
    opening_prompt(turn).map(|prompt| prompt.text.as_str())
}

/// Whether a turn starts with words that could set a task.
pub(super) fn sets_task(turn: Turn) -> bool {
    opening_prompt(turn).is_some_and(|prompt| own_words(prompt).is_some_and(|it| can_set_task(&prompt.kind, &it)))
}

pub(super) fn prompts(turn: Turn<'_>) -> impl Iterator<Item = (Timestamp, &Prompt)> {
    turn.events.iter().filter_map(move |event| match &event.kind {
        EventKind::Prompt(prompt) => Some((event.time.unwrap_or(turn.began), prompt)),
        _ => None,
    })
}

/// A prompt without what carry wrote, or `None` if that leaves nothing.
pub(super) fn own_words(prompt: &Prompt) -> Option<Cow<'_, str>> {
    let name = prompt.text.strip_prefix(['/', '$']).and_then(|command| command.split([' ', ':', '\n']).next());
    if name.is_some_and(|name| OWN_COMMANDS.contains(&name)) {
        return None;
    }
    let words = marker::without_own_text(&prompt.text);
    let is_left = match &words {
        Cow::Borrowed(_) => true,
        Cow::Owned(rest) => rest.contains(char::is_alphanumeric),
    };
    is_left.then_some(words)
}

/// The requests in `turns`, and how many more there were. `session` has the turns on every branch.
pub(super) fn collect(turns: &[Turn], session: &[Turn]) -> (Vec<Request>, usize) {
    let said = turns.iter().flat_map(|turn| {
        prompts(*turn).filter_map(|(time, prompt)| Some((turn.number, time, &prompt.kind, own_words(prompt)?)))
    });
    let mut said: Vec<_> = said.collect();
    let omitted = said.len().saturating_sub(KEPT.0 + KEPT.1);
    if omitted > 0 {
        said.drain(KEPT.0..KEPT.0 + omitted);
    }
    let mut requests: Vec<_> =
        said.into_iter().map(|(turn, time, kind, text)| Request::new(Some(turn), time, kind.clone(), &text)).collect();

    let (first, rest) = turns.split_at(turns.len().min(TURNS_WITH_OUTCOME.0));
    for turn in first.iter().chain(&rest[rest.len().saturating_sub(TURNS_WITH_OUTCOME.1)..]) {
        let start = requests.partition_point(|request| request.turn < Some(turn.number));
        let end = requests.partition_point(|request| request.turn <= Some(turn.number));
        add_outcome(&mut requests[start..end], *turn);
    }
    if let Some(last) = requests.iter_mut().rfind(|request| request.kind.starts_turn())
        && last.only_typed().is_some_and(needs_context)
        && (last.is_bare() || !last.is_routine())
        && !turns.iter().rfind(|turn| Some(turn.number) < last.turn).is_some_and(|turn| ending::is_cut_off(*turn))
    {
        let before = session
            .iter()
            .rev()
            .filter(|turn| Some(turn.number) < last.turn)
            .find_map(|turn| turn.replies().next_back());
        last.answering = before.map(|reply| clip_start(marker::without_own_text(&reply).trim(), 1_500).into_owned());
    }
    (requests, omitted)
}

/// Tells the `requests` of one turn how it came out.
fn add_outcome(requests: &mut [Request], turn: Turn) {
    let Some(first) = requests.first_mut() else { return };
    for change in turn.calls().flat_map(|call| call.changes_made()) {
        if first.files.len() < FILES && !first.files.contains(&change.path) {
            first.files.push(change.path.clone());
        }
    }
    first.committed = turn.calls().any(commits::is_commit);
    // What the assistant said on its way through an unfinished turn is no answer.
    if ending::progress(turn) == Progress::Answered {
        first.reply = outcomes::outcome(turn);
    } else {
        let (cut_off, limited) = (ending::is_cut_off(turn), ending::stop(turn) == Some(Stop::RateLimit));
        first.interrupted = !cut_off;
        first.unfinished = true;
        for request in requests.iter_mut().rev().take(ending::late_messages(turn)) {
            request.late = request.kind == PromptKind::MidTurn;
        }
        for request in requests {
            (request.cut_off, request.limited) = (cut_off, limited);
        }
    }
}
