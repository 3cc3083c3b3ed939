//! Work that was taken back: by a reverted edit, by git, or in words.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::requests::{opening_words, own_words, prompts};
use super::script::Script;
use super::turn::Turn;
use super::{commits, outcomes};
use crate::language::{asks_to_redo, asks_to_undo, gist, shared_topics, undoing_in, without_notes};
use crate::model::{Actor, Call, CallKind, Event, EventKind, Outcome, PromptKind, Timestamp};
use crate::text::{clip, one_line};

/// This many of a task's last turns are searched, and this many finds are kept.
const SEARCHED_TURNS: usize = 200;
const KEPT: usize = 8;
/// What is undone was done at most this many turns before.
const REACH: usize = 10;
const WORDS_CHARS: usize = 240;

/// Something that was done and then taken back. Its texts are quotations, and any may be empty.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Undone {
    pub(crate) time: Timestamp,
    /// The files that a record shows to have been put back.
    pub(crate) files: Vec<String>,
    /// The request for the work, if that was in an earlier turn.
    pub(crate) request: String,
    /// What the assistant said of the work.
    pub(crate) work: String,
    /// What the user said against it.
    pub(crate) objection: String,
    /// What the assistant said as it took the work back.
    pub(crate) remark: String,
    /// Whether the user has asked for it, and nothing has happened yet.
    pub(crate) is_due: bool,
    /// The number of the earlier turn that did the work.
    #[serde(skip)]
    pub(super) turn: Option<usize>,
}

/// The paths whose uncommitted edits a call threw away. `.` stands for all.
pub(super) fn discarded(call: &Call) -> Vec<String> {
    let may_discard = ["checkout", "restore", "--hard"].iter().any(|word| call.subject.contains(word));
    if call.kind != CallKind::Shell || call.outcome != Outcome::Succeeded || !may_discard {
        return Vec::new();
    }
    let script = Script::parse(&call.subject);
    let mut paths = Vec::new();
    for (_, arguments) in
        (0..script.commands.len()).filter_map(|at| script.invocation(at)).filter(|(it, _)| *it == "git")
    {
        let has = |flags: &[&str]| arguments.iter().any(|word| flags.contains(&word.as_str()));
        match arguments.first().map(String::as_str) {
            Some("reset") if has(&["--hard"]) => paths.push(".".to_owned()),
            Some("restore") if has(&["--staged", "-S"]) && !has(&["--worktree", "-W"]) => {}
            Some("checkout" | "restore") if !has(&["--ours", "--theirs", "-b", "-B"]) => {
                paths.extend(arguments[1..].iter().filter(|word| !word.starts_with('-')).cloned());
            }
            _ => {}
        }
    }
    paths
}

/// Whether `file`, as the session's edits name it, is at or under one of the `paths` that git was given.
pub(super) fn is_among(file: &str, paths: &[String]) -> bool {
    let file = format!("/{}/", file.trim_start_matches("./"));
    let covers = |path: &String| file.contains(&format!("/{}/", path.trim_start_matches("./").trim_end_matches('/')));
    paths.iter().any(|path| path == "." || covers(path))
}

fn reverts_commit(call: &Call) -> bool {
    let takes_back =
        ["git revert ", "reset --hard HEAD~", "reset --hard HEAD^"].iter().any(|it| call.subject.contains(it));
    call.kind == CallKind::Shell
        && call.outcome == Outcome::Succeeded
        && takes_back
        && !call.subject.contains("--abort")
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
    /// The position of the first sign among the turn's events, and the edits up to there.
    first: Option<(usize, Vec<Edit<'a>>)>,
    order: Option<&'a str>,
    remark: Option<String>,
    files: Vec<String>,
}

/// What was undone in `turns`, oldest first.
pub(super) fn collect(turns: &[Turn]) -> Vec<Undone> {
    let turns = &turns[turns.len().saturating_sub(SEARCHED_TURNS)..];
    let (mut found, mut edits) = (Vec::new(), Vec::<Edit>::new());
    for (at, turn) in turns.iter().enumerate() {
        if opening_words(*turn).is_some_and(asks_to_redo) {
            found.pop();
        }
        edits.retain(|edit| edit.turn + REACH >= at);
        let mut signs = Signs::default();
        for (position, event) in turn.events.iter().enumerate() {
            if signs.hear(event, &edits) && signs.first.is_none() {
                signs.first = Some((position, edits.clone()));
            }
            let EventKind::Call(call) = &event.kind else { continue };
            if commits::is_commit(call) {
                edits.iter_mut().for_each(|edit| edit.is_committed = true);
            }
            let paths = call.changes_made().iter().map(|change| change.path.as_str());
            edits.extend(paths.map(|path| Edit { turn: at, event: position, path, is_committed: false }));
        }
        found.extend(signs.undone(turns, at));
    }
    found.drain(..found.len().saturating_sub(KEPT));
    found
}

impl<'a> Signs<'a> {
    /// Notes an event, and says whether it is a sign. `edits` are those before it.
    fn hear(&mut self, event: &'a Event, edits: &[Edit]) -> bool {
        match &event.kind {
            EventKind::Prompt(prompt) if !matches!(prompt.kind, PromptKind::Answer(_)) => {
                let is_order = asks_to_undo(&prompt.text) && own_words(prompt).is_some();
                self.order = self.order.or(is_order.then_some(&prompt.text));
                is_order
            }
            EventKind::Reply(reply) if self.remark.is_none() && !edits.is_empty() => {
                self.remark = undoing_in(&without_notes(reply));
                self.remark.is_some()
            }
            EventKind::Call(call) if call.actor != Actor::Subagent => {
                let paths = discarded(call);
                let thrown =
                    edits.iter().filter(|edit| !paths.is_empty() && !edit.is_committed && is_among(edit.path, &paths));
                let reversed = call.changes_made().iter().filter(|_| call.undoes).map(|change| change.path.as_str());
                let files: Vec<&str> = thrown.map(|edit| edit.path).chain(reversed).collect();
                for file in &files {
                    if !self.files.iter().any(|known| known == file) {
                        self.files.push((*file).to_owned());
                    }
                }
                !files.is_empty() || reverts_commit(call)
            }
            _ => false,
        }
    }

    /// What the signs in the turn at `at` come to.
    fn undone(mut self, turns: &[Turn], at: usize) -> Option<Undone> {
        let (position, mut edits) = self.first.take()?;
        let turn = turns[at];
        edits.retain(|edit| self.files.is_empty() || self.files.iter().any(|file| file == edit.path));
        edits.dedup_by_key(|edit| edit.turn);
        let told = |turn: usize| {
            [opening_words(turns[turn]).unwrap_or_default(), &outcomes::outcome(turns[turn]).unwrap_or_default()]
                .join(" ")
        };
        // The user may name older work than the last.
        let fit = |edit: &&Edit| self.order.map_or(0, |order| shared_topics(&words(order), &told(edit.turn)));
        let by_command = || (self.order.is_some() && at > 0 && turns[at - 1].has_work()).then(|| at - 1);
        let edit = edits.iter().max_by_key(fit);
        let source = edit.map(|edit| edit.turn).or_else(by_command)?;

        let (before, after) = turn.events.split_at(position);
        let work_start = edit.filter(|edit| edit.turn == at).map(|edit| edit.event);
        let said_at_sign = || last_reply(&before[work_start.unwrap_or(0)..]).or_else(|| after.iter().find_map(reply));
        let objection = self.order.or_else(|| prompts(turn).next().filter(|_| source < at).map(|(_, it)| &*it.text));
        self.files.truncate(5);
        Some(Undone {
            time: after[0].time.unwrap_or(turn.began),
            files: self.files,
            request: words(opening_words(turns[source]).filter(|_| source < at).unwrap_or_default()),
            work: words(&match work_start {
                Some(start) => last_reply(&before[..start]).map(|text| gist(&text)).unwrap_or_default(),
                None => outcomes::outcome(turns[source]).unwrap_or_default(),
            }),
            objection: words(objection.unwrap_or_default()),
            remark: words(&self.remark.or_else(|| said_at_sign().map(|text| gist(&text))).unwrap_or_default()),
            is_due: after.iter().all(|event| matches!(event.kind, EventKind::Prompt(_) | EventKind::Stop(_))),
            turn: (source < at).then_some(turns[source].number),
        })
    }
}

fn words(text: &str) -> String {
    clip(&one_line(&clip(text, 2 * WORDS_CHARS)), WORDS_CHARS).into_owned()
}

fn reply(event: &Event) -> Option<Cow<'_, str>> {
    if let EventKind::Reply(text) = &event.kind { Some(without_notes(text)) } else { None }
}

fn last_reply(events: &[Event]) -> Option<Cow<'_, str>> {
    events.iter().rev().find_map(reply)
}
