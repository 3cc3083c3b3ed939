//! Work that was taken back: by a reversed edit, by git, or in words.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::commits::{self, History};
use super::discards::{discarded, is_among};
use super::outcomes::outcome;
use super::requests::{opening_words, own_words};
use super::turn::Turn;
use crate::language::{
    UndoOrder, asks_to_redo, closing_questions, falls_short, gist, is_incidental, topics, undoing_in, without_notes,
};
use crate::model::{Actor, Author, Call, Event, EventKind, PromptKind, Timestamp};
use crate::text::clip;

/// This many of a task's last turns are searched, and this many finds are kept.
const SEARCHED_TURNS: usize = 200;
const KEPT: usize = 8;
/// What is undone was done at most this many turns before.
const REACH: usize = 10;
const WORDS_CHARS: usize = 240;

/// Something that was done and then taken back. Its texts are quotations, and any may be empty.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Undone {
    pub(crate) time: Timestamp,
    /// The files that a record shows to have been put back.
    pub(crate) files: Vec<String>,
    /// The request for the work, if that was in an earlier turn.
    pub(crate) request: String,
    /// What the assistant said of the work, or the title of its commit.
    pub(crate) work: String,
    /// What the user said against it.
    pub(crate) objection: String,
    /// What the assistant said as it took the work back.
    pub(crate) remark: String,
    /// Whether the user has asked for it, and nothing has happened yet.
    pub(crate) is_due: bool,
    /// Who asked and objected, if that was not the user.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) teammate: Option<Author>,
    /// The number of the earlier turn whose work was undone, if that was all of it.
    #[serde(skip)]
    pub(super) whole_turn: Option<usize>,
}

/// An edit, by the positions of its turn and its event.
#[derive(Clone, Copy)]
struct Edit<'a> {
    turn: usize,
    event: usize,
    path: &'a str,
    is_committed: bool,
}

/// What shows, in one turn, that work was taken back.
#[derive(Default)]
struct Signs<'a> {
    /// The position of the first sign among the turn's events.
    first: Option<usize>,
    /// The user's message, and the order in it.
    order: Option<(&'a str, UndoOrder)>,
    remark: Option<String>,
    files: Vec<String>,
    /// The titles of commits that were taken back.
    commits: Vec<String>,
}

/// What was undone in `turns`, oldest first.
pub(super) fn collect(turns: &[Turn]) -> Vec<Undone> {
    let turns = &turns[turns.len().saturating_sub(SEARCHED_TURNS)..];
    let (mut found, mut edits, mut history) = (Vec::<Undone>::new(), Vec::<Edit>::new(), History::default());
    for (at, turn) in turns.iter().enumerate() {
        if opening_words(*turn).is_some_and(asks_to_redo) {
            found.pop_if(|undone| undone.time >= turns[at.saturating_sub(2)].began);
        }
        edits.retain(|edit| edit.turn + REACH >= at);
        let mut signs = Signs::default();
        for (position, event) in turn.events.iter().enumerate() {
            signs.hear(event, !edits.is_empty());
            if let EventKind::Call(call) = &event.kind {
                signs.see(call, &edits);
                signs.commits.extend(history.follow(turn.began, call));
                if commits::is_commit(call) {
                    edits.iter_mut().for_each(|edit| edit.is_committed = true);
                }
                let paths = call.changes_made().iter().map(|change| change.path.as_str());
                edits.extend(paths.map(|path| Edit { turn: at, event: position, path, is_committed: false }));
            }
            signs.first = signs.first.or(signs.has_any().then_some(position));
        }
        found.extend(signs.undone(turns, at, &edits));
    }
    found.split_off(found.len().saturating_sub(KEPT))
}

impl<'a> Signs<'a> {
    fn has_any(&self) -> bool {
        self.order.is_some() || self.remark.is_some() || !self.files.is_empty() || !self.commits.is_empty()
    }

    /// Notes what the user or the assistant says.
    fn hear(&mut self, event: &'a Event, follows_edits: bool) {
        match &event.kind {
            EventKind::Prompt(prompt) if self.order.is_none() && !matches!(prompt.kind, PromptKind::Answer(_)) => {
                let order = UndoOrder::in_text(&prompt.text).filter(|_| own_words(prompt).is_some());
                self.order = order.map(|order| (prompt.text.as_str(), order));
            }
            EventKind::Reply(reply) if self.remark.is_none() && follows_edits => {
                self.remark = undoing_in(&without_notes(reply));
            }
            _ => {}
        }
    }

    /// Notes the files that a call puts back. `edits` are those before it.
    fn see(&mut self, call: &Call, edits: &[Edit]) {
        let paths = discarded(call);
        let thrown = edits.iter().filter(|edit| !paths.is_empty() && !edit.is_committed && is_among(edit.path, &paths));
        let reversed = call.changes_made().iter().filter(|_| call.undoes).map(|change| change.path.as_str());
        for file in thrown.map(|edit| edit.path).chain(reversed) {
            if call.actor != Actor::Subagent && !self.files.iter().any(|known| known == file) {
                self.files.push(file.to_owned());
            }
        }
    }

    /// What the signs in the turn at `at` come to. `edits` are those up to its end.
    fn undone(self, turns: &[Turn], at: usize, edits: &[Edit]) -> Option<Undone> {
        let first = self.first?;
        let (before, after) = turns[at].events.split_at(first);
        if self.is_declined(Turn { events: after, ..turns[at] }) {
            return None;
        }
        let mut undone = Undone {
            time: after[0].time.unwrap_or(turns[at].began),
            objection: words(self.order.as_ref().map_or("", |(text, _)| text)),
            is_due: after.iter().all(|event| matches!(event.kind, EventKind::Prompt(_) | EventKind::Stop(_))),
            files: self.files.iter().take(5).cloned().collect(),
            ..Undone::default()
        };
        let earlier = Vec::from_iter(edits.iter().copied().filter(|edit| (edit.turn, edit.event) < (at, first)));
        let mut since_work = before;
        match self.source(turns, at, &earlier) {
            _ if !self.commits.is_empty() => {
                undone.work = words(&self.commits.join("; "));
                since_work = &[];
            }
            Some((turn, start)) if turn == at => {
                undone.work = last_gist(&before[..start]).unwrap_or_default();
                since_work = &before[start..];
            }
            Some((turn, _)) => {
                undone.request = words(opening_words(turns[turn]).unwrap_or_default());
                undone.work = words(&outcome(turns[turn]).unwrap_or_default());
                if self.order.is_none() {
                    undone.objection = words(opening_words(turns[at]).unwrap_or_default());
                }
                undone.whole_turn = self.covers(turn, &earlier).then_some(turns[turn].number);
            }
            // The user's order names what it is about, and no turn fits that.
            None if self.order.is_some() && !earlier.is_empty() => {}
            None => return None,
        }
        let next_reply = || after.iter().find_map(reply).map(|text| words(&gist(&text)));
        undone.remark =
            self.remark.as_deref().map(words).or_else(|| last_gist(since_work)).or_else(next_reply).unwrap_or_default();
        let was_no_attempt = self.order.is_none() && (is_incidental(&undone.work) || is_incidental(&undone.remark));
        (!was_no_attempt).then_some(undone)
    }

    /// Whether the user's order is the only sign, and the assistant answered it with a refusal or a question.
    fn is_declined(&self, rest: Turn) -> bool {
        let objects =
            |reply: Cow<str>| falls_short(&reply) || (!rest.has_work() && !closing_questions(&reply).is_empty());
        self.remark.is_none()
            && self.files.is_empty()
            && self.commits.is_empty()
            && rest.replies().next_back().is_some_and(objects)
    }

    /// The positions of the turn and the event at which the work was done: the last that the signs fit.
    fn source(&self, turns: &[Turn], at: usize, edits: &[Edit]) -> Option<(usize, usize)> {
        let is_of_files = |edit: &&Edit| self.files.is_empty() || self.files.iter().any(|file| file == edit.path);
        let mut firsts = Vec::from_iter(edits.iter().filter(is_of_files));
        firsts.dedup_by_key(|edit| edit.turn);
        let edit = match &self.order {
            Some((_, UndoOrder::Named(named))) if self.files.is_empty() => {
                let fit = |edit: &&Edit| {
                    let told = [
                        opening_words(turns[edit.turn]).unwrap_or_default(),
                        &outcome(turns[edit.turn]).unwrap_or_default(),
                    ];
                    topics(&told.map(words).join(" ")).intersection(named).count()
                };
                firsts.into_iter().filter(|edit| fit(edit) > 0).max_by_key(fit)
            }
            _ => firsts.pop(),
        };
        // A command may have changed files with no record of that.
        let is_by_command = matches!(self.order, Some((_, UndoOrder::Last))) && at > 0 && turns[at - 1].has_work();
        edit.map(|edit| (edit.turn, edit.event)).or(is_by_command.then(|| (at - 1, 0)))
    }

    /// Whether all that was edited in the turn at `turn` has been put back.
    fn covers(&self, turn: usize, edits: &[Edit]) -> bool {
        let mut own = edits.iter().filter(|edit| edit.turn == turn);
        match self.order {
            Some((_, UndoOrder::Last)) => true,
            Some(_) => false,
            None => own.all(|edit| self.files.iter().any(|file| file == edit.path)),
        }
    }
}

fn words(text: &str) -> String {
    clip(text.trim(), WORDS_CHARS).into_owned()
}

fn reply(event: &Event) -> Option<Cow<'_, str>> {
    if let EventKind::Reply(text) = &event.kind { Some(without_notes(text)) } else { None }
}

fn last_gist(events: &[Event]) -> Option<String> {
    events.iter().rev().find_map(reply).map(|text| words(&gist(&text)))
}
