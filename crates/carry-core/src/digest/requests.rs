//! The user's words.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::ending;
use super::ending::Progress;
use super::turn::Turn;
use crate::language::{Piece, goes_on, is_bare, is_routine, needs_context, own_prose, split_pastes};
use crate::model::{EventKind, Prompt, PromptKind, Timestamp};
use crate::text::{Fence, clip, clip_start, marker, one_line};

/// Of a very long session, this many requests are kept from the start and from the end.
const KEPT: (usize, usize) = (20, 400);
/// This many of the last turns keep the gist of their reply.
const TURNS_WITH_REPLY: usize = 15;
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
    /// The gist of the reply that ended its turn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) reply: Option<String>,
    /// Whether a limit or a failure ended its turn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) cut_off: bool,
}

impl Request {
    pub(crate) fn new(turn: Option<usize>, time: Timestamp, kind: PromptKind, text: &str) -> Self {
        Self { turn, time, kind, pieces: split_pastes(text), answering: None, reply: None, cut_off: false }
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
        match self.kind {
            PromptKind::Typed => {
                !self.is_routine() && !self.only_typed().is_some_and(|text| text.len() < 50 && goes_on(text))
            }
            PromptKind::Command => self.typed().split_whitespace().count() > 4,
            _ => false,
        }
    }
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

    for turn in turns.iter().rev().take(TURNS_WITH_REPLY) {
        let mut own = requests.iter_mut().filter(|request| request.turn == Some(turn.number));
        // What the assistant said on its way through an unfinished turn is no answer.
        if ending::progress(*turn) != Progress::Answered {
            for request in own {
                request.cut_off = ending::is_cut_off(*turn);
            }
        } else if let Some(last) = own.next_back() {
            last.reply = turn.replies().next_back().map(|reply| gist(&reply)).filter(|gist| !gist.is_empty());
        }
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

/// The start of a reply on one line, without tables and the marks of headings and code blocks.
pub(crate) fn gist(reply: &str) -> String {
    let lines = reply.lines().take(100).map(|line| line.trim_start_matches(['#', ' ']));
    let lines: Vec<_> = lines.filter(|line| !line.starts_with('|') && !Fence::step(&mut None, line)).collect();
    clip(&one_line(&lines.join(" ")), 400).into_owned()
}
