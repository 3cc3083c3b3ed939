//! The notes on a task's turns, checked against what the user typed.

use serde::{Deserialize, Serialize};

use super::requests::{own_words, prompts, sets_task};
use super::turn::Turn;
use crate::language::{Note, notes_in, own_prose, quoted_rule, speaks_of};
use crate::model::{EventKind, Origin, PromptKind, Timestamp};
use crate::text::{clip, clip_start};

/// A reply with more notes than this is not making them one by one.
const NOTES_PER_TURN: usize = 20;
/// The most that is kept of a note's text, or of the sentences that it quotes.
const NOTE_CHARS: usize = 690;

/// A note on a turn, and who gave it.
pub(crate) struct Noted {
    pub(crate) turn: usize,
    pub(crate) note: Note,
    pub(crate) origin: Origin,
}

impl Noted {
    /// The notes in the assistant's replies.
    pub(crate) fn in_replies(turns: &[Turn]) -> Vec<Self> {
        let of_turn = |turn: &Turn| {
            let replies = turn.events.iter().filter_map(|event| match &event.kind {
                EventKind::Reply(text) => Some(text),
                _ => None,
            });
            let notes = replies.flat_map(|reply| notes_in(reply)).take(NOTES_PER_TURN);
            Vec::from_iter(notes.map(|note| Self { turn: turn.number, note, origin: Origin::Assistant }))
        };
        turns.iter().flat_map(of_turn).collect()
    }
}

/// The user's sentence that a `rule` note points to.
pub(super) struct NotedRule {
    pub(super) text: String,
    pub(super) turn: usize,
    pub(super) time: Timestamp,
}

/// A note that quotes the user, on a turn that began at `time`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Quote {
    pub(crate) words: String,
    pub(crate) turn: usize,
    pub(crate) time: Timestamp,
}

/// What a model said was tried in vain.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct DeadEnd {
    pub(crate) text: String,
    pub(crate) turn: usize,
    pub(crate) origin: Origin,
}

/// What a span keeps of its notes. The rules among them are statements.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Notes {
    /// The title of the task that its first turn starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) title: Option<String>,
    /// The `rule` notes whose words the user did not type in this session. An earlier one of the task may have them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) unmatched: Vec<Quote>,
    /// The `drop` notes of turns in which the user spoke of the rule.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) drops: Vec<Quote>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) dead_ends: Vec<DeadEnd>,
}

impl Notes {
    /// Checks those of `all` a session's notes that are on `turns`, which are those of one task. `is_pointed` says that
    /// a note or the user started that.
    pub(super) fn check(turns: &[Turn], all: &[Noted], is_pointed: bool) -> (Self, Vec<NotedRule>) {
        let (mut notes, mut rules) = (Self::default(), Vec::new());
        // Each prompt's own prose is found once, however many notes are held against it.
        let typed = std::cell::LazyCell::new(|| Vec::from_iter(turns.iter().flat_map(|turn| typed_in(*turn))));
        for Noted { turn, note, origin } in all {
            let Ok(at) = turns.binary_search_by_key(turn, |turn| turn.number) else { continue };
            let quote = |words: &str, time| Quote { words: clip(words, NOTE_CHARS).into_owned(), turn: *turn, time };
            match note {
                // A note on a go-ahead is about the request that went before.
                Note::NewTask(title) if (at == 0 && has_request(turns[0])) || (is_pointed && !sets_task(turns[at])) => {
                    notes.title.get_or_insert_with(|| clip(title, 100).into_owned());
                }
                Note::NewTask(_) => {}
                Note::Rule(words) => {
                    let mut earlier = typed.iter().rev().filter(|(typed_in, ..)| typed_in <= turn);
                    match earlier.find_map(|(turn, time, own)| Some((*turn, *time, noted_sentence(words, own)?))) {
                        Some((turn, time, text)) => rules.push(NotedRule { text, turn, time }),
                        None => notes.unmatched.push(quote(words, turns[at].began)),
                    }
                }
                Note::Drop(words) => {
                    let spoken = typed.iter().find(|(typed_in, _, own)| typed_in == turn && speaks_of(own, words));
                    notes.drops.extend(spoken.map(|(_, time, _)| quote(words, *time)));
                }
                Note::DeadEnd(text) => {
                    let text = clip(text, NOTE_CHARS).into_owned();
                    notes.dead_ends.push(DeadEnd { text, turn: *turn, origin: *origin });
                }
            }
        }
        (notes, rules)
    }

    /// The part that belongs to a span with these turns. `opens_task` says whether it has the task's first.
    pub(super) fn of_span(&self, has_turn: impl Fn(usize) -> bool, opens_task: bool) -> Self {
        let mut own = self.clone();
        own.title.take_if(|_| !opens_task);
        own.unmatched.retain(|quote| has_turn(quote.turn));
        own.drops.retain(|quote| has_turn(quote.turn));
        own.dead_ends.retain(|dead_end| has_turn(dead_end.turn));
        own
    }
}

/// The sentences of `own` prose that have the quoted `words`, at a length that the log takes.
pub(crate) fn noted_sentence(words: &str, own: &str) -> Option<String> {
    let text = quoted_rule(words, own)?;
    // Of a longer text, the part with the quoted words is kept.
    let opening: String = words.chars().take(12).collect();
    let start = text.to_ascii_lowercase().find(&opening.to_ascii_lowercase());
    let (before, rest) = text.split_at(start.filter(|_| text.chars().nth(NOTE_CHARS).is_some()).unwrap_or(0));
    Some(clip(&format!("{}{rest}", clip_start(before, NOTE_CHARS / 3)), NOTE_CHARS).into_owned())
}

/// Whether the user asked for something in a turn. Only then can it start a task.
pub(super) fn has_request(turn: Turn) -> bool {
    !turn.is_idle() && prompts(turn).any(|(_, prompt)| own_words(prompt).is_some())
}

/// The number of a turn, and the time and own prose of each of its prompts. An answer may be an option that the
/// assistant wrote, and is left out.
fn typed_in(turn: Turn<'_>) -> impl Iterator<Item = (usize, Timestamp, String)> {
    let typed = prompts(turn).filter(|(_, prompt)| !matches!(prompt.kind, PromptKind::Answer(_)));
    typed.filter_map(move |(time, prompt)| Some((turn.number, time, own_prose(&own_words(prompt)?))))
}
