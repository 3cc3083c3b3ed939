//! The user's words.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::ending::Progress;
use super::turn::Turn;
use super::{Statement, StatementKind, ending};
use crate::language::{
    Piece, crux, excerpt, goes_on, is_bare, is_routine, needs_context, rules_in, split_pastes, withdraws_last_message,
    without_quotations,
};
use crate::model::{EventKind, Prompt, PromptKind, Timestamp};
use crate::parallel::map_in_parallel;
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
            last.reply = turn.replies().next_back().map(gist).filter(|gist| !gist.is_empty());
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
        last.answering = before.map(|reply| clip_start(marker::without_own_text(reply).trim(), 1_500).into_owned());
    }
    (requests, omitted)
}

/// The start of a reply on one line, without tables and the marks of headings and code blocks.
pub(crate) fn gist(reply: &str) -> String {
    let lines = reply.lines().take(100).map(|line| line.trim_start_matches(['#', ' ']));
    let lines: Vec<_> = lines.filter(|line| !line.starts_with('|') && !Fence::step(&mut None, line)).collect();
    clip(&one_line(&lines.join(" ")), 400).into_owned()
}

/// The rules that the user stated and the questions that they decided.
pub(super) fn statements(turns: &[Turn]) -> Vec<Statement> {
    let said = turns.iter().flat_map(|turn| prompts(*turn).map(move |(time, prompt)| (turn.number, time, prompt)));
    let heard = map_in_parallel(said.collect(), |(turn, time, prompt)| {
        let words = own_words(prompt)?;
        Some((withdraws_last_message(&words), stated_in(turn, time, &prompt.kind, &words)))
    });
    let mut statements = Vec::new();
    let mut before_last_prompt = 0;
    for (takes_back, stated) in heard.into_iter().flatten() {
        if takes_back {
            statements.truncate(before_last_prompt);
        }
        before_last_prompt = statements.len();
        statements.extend(stated);
    }
    statements
}

fn stated_in(turn: usize, time: Timestamp, kind: &PromptKind, words: &str) -> Vec<Statement> {
    let state = |kind, text| Statement { kind, text, turn, time };
    if let PromptKind::Answer(question) = kind {
        return vec![state(StatementKind::Answer, format!("{} → {}", crux(question), excerpt(&one_line(words), 500)))];
    }
    let typed = Request::new(Some(turn), time, PromptKind::Typed, words).typed();
    let rules = rules_in(&without_quotations(&typed));
    let is_specification = rules.len() > 12 || (rules.len() > 3 && typed.len() > 2_000);
    let kind = if is_specification { StatementKind::Detail } else { StatementKind::Rule };
    rules.into_iter().map(|rule| state(kind, rule)).collect()
}
