//! Reads the sessions that name some files, and collects what each did to them.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use regex::Regex;

use super::Reason;
use super::turns::Account;
use crate::digest::Turn;
use crate::error::Result;
use crate::model::{Actor, Call, CallKind, Change, EventKind, Extent, Outcome, Timestamp};
use crate::recall::{Keep, PastSession, Terms, in_project};

/// One change to one file that may have taken place.
pub(super) struct Touch {
    /// Its turn, with no edits yet.
    pub(super) turn: Arc<Reason>,
    /// How many of the turn's requests had been made by then.
    pub(super) requests: usize,
    pub(super) time: Timestamp,
    /// The branch that the session records for it.
    pub(super) branch: Option<Arc<str>>,
    pub(super) tool: String,
    /// Its path is from the project's root.
    pub(super) change: Change,
    pub(super) moved_from: Option<String>,
    pub(super) is_confirmed: bool,
}

impl Touch {
    /// Whether nothing says that the two were made on different branches.
    pub(super) fn shares_branch(&self, other: &Self) -> bool {
        self.branch.is_none() || other.branch.is_none() || self.branch == other.branch
    }
}

/// What to look for.
#[derive(Clone, Default)]
pub(super) struct Wanted {
    /// The names of files, without their folders.
    pub(super) names: HashSet<String>,
    /// Lines, to be found in a file that was written under any name.
    pub(super) lines: Vec<String>,
}

impl Wanted {
    fn has(&self, change: &Change) -> bool {
        let has_line = |text: &str| self.lines.iter().any(|line| text.contains(line));
        self.names.contains(file_name(&change.path))
            || change.hunks.iter().any(|hunk| hunk.extent == Extent::File && has_line(&hunk.new))
    }
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The wanted changes and all moves, oldest first, and a line on each session that could not be read.
pub(super) fn gather(sessions: &[&PastSession], wanted: Wanted) -> (Vec<Touch>, Vec<String>) {
    let by_name = (!wanted.names.is_empty()).then(|| Terms::any_of(wanted.names.iter().map(String::as_str)));
    let by_line = wanted.lines.iter().map(|line| Terms::new(line).unwrap_or_else(|_| Terms::none()));
    let (signs, wanted) = (Vec::from_iter(by_name.into_iter().chain(by_line)), Arc::new(wanted));
    let read = sessions.par_iter().map_init(Vec::new, |buffer, past| {
        let files = past.text_files();
        let may_have = signs.iter().any(|sign| sign.may_be_in_files(&files, buffer));
        if may_have { touches_in(past, &wanted).map_err(|error| past.problem(&error)) } else { Ok(Vec::new()) }
    });
    let (mut touches, mut problems) = (Vec::new(), Vec::new());
    for result in read.collect::<Vec<_>>() {
        match result {
            Ok(found) => touches.push(found),
            Err(problem) => problems.push(problem),
        }
    }
    // A fork repeats the turns of the session that it came from, and `sessions` has that first.
    let mut seen = HashSet::new();
    let identity =
        |touch: &Touch| (touch.time, touch.turn.time, touch.turn.requests.first().cloned(), touch.change.path.clone());
    for own in &mut touches {
        own.retain(|touch| !seen.contains(&identity(touch)));
        seen.extend(own.iter().map(identity));
    }
    let mut touches = Vec::from_iter(touches.into_iter().flatten());
    touches.sort_by_key(|touch| touch.time);
    (touches, problems)
}

fn touches_in(past: &PastSession, wanted: &Arc<Wanted>) -> Result<Vec<Touch>> {
    let picked = Arc::clone(wanted);
    let conversation =
        past.read_own(Keep { outputs: None, edits: Some(Arc::new(move |change| picked.has(change))) })?;
    let (turns, mut touches) = (Turn::all(&conversation), Vec::new());
    for (at, turn) in turns.iter().enumerate() {
        let (mut account, mut time) = (None, turn.began);
        for (place, event) in turn.events.iter().enumerate() {
            time = event.time.unwrap_or(time).max(time);
            let EventKind::Call(call) = &event.kind else { continue };
            let changes = changes_of(call);
            for (number, change) in changes.iter().enumerate() {
                let Some(path) = in_project(&change.path).filter(|_| change.ends_move || wanted.has(change)) else {
                    continue;
                };
                let source = number.checked_sub(1).filter(|_| change.ends_move).map(|from| &changes[from].path);
                let account = account.get_or_insert_with(|| Account::of(past, &conversation, &turns[..=at]));
                let mut change = Change::clone(change);
                path.clone_into(&mut change.path);
                touches.push(Touch {
                    turn: Arc::clone(&account.reason),
                    requests: account.asked_at.partition_point(|asked| *asked < place),
                    time,
                    branch: event.branch.clone().or_else(|| conversation.session.branch.as_deref().map(Arc::from)),
                    tool: call.tool.clone(),
                    change,
                    moved_from: source.and_then(|path| in_project(path)).map(str::to_owned),
                    is_confirmed: call.outcome != Outcome::Unknown,
                });
            }
        }
    }
    Ok(touches)
}

/// The changes that are a call's own work, each once.
fn changes_of(call: &Call) -> Vec<&Change> {
    static RESTORES: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"\bgit +(-C +[^ ]+ +)?(checkout|switch|restore|reset|stash|merge|pull|rebase|cherry-pick|am)\b";
        Regex::new(pattern).expect("the pattern is valid")
    });
    if call.actor == Actor::User {
        return Vec::new();
    }
    let (recorded, spelled) = (call.possible_changes(), call.possible_spelled_out());
    // What git brings into the work tree was written before, and perhaps by someone else.
    let restores = call.kind == CallKind::Shell && !recorded.is_empty() && RESTORES.is_match(&call.subject);
    let recorded = if restores { &[] } else { recorded };
    let has_text = |change: &Change| recorded.iter().any(|it| it.path == change.path && !it.hunks.is_empty());
    let spelled = Vec::from_iter(spelled.iter().filter(|change| change.hunks.is_empty() || !has_text(change)));
    let is_spelled = |change: &Change| spelled.iter().any(|it| it.path == change.path);
    let recorded = recorded.iter().filter(|change| !change.hunks.is_empty() || !is_spelled(change));
    spelled.iter().copied().chain(recorded).collect()
}
