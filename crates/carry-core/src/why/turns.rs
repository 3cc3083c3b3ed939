//! What was asked and answered in a turn, from its transcript or else from its digest.

use std::sync::Arc;

use carry_redact::printable;

use super::target::Target;
use super::{EarlierRequest, Edit, Evidence, Reason};
use crate::digest::{Digest, Request, Turn};
use crate::language::{Piece, goes_on, is_an_answer, is_bare, without_notes};
use crate::model::{ChangeKind, Conversation, EventKind, PromptKind, SessionKey, TaskId, Timestamp};
use crate::project::Project;
use crate::recall::{PastSession, in_project, teammate_of};
use crate::record::TaskChange;
use crate::store::Snapshot;
use crate::text::{clip_middle, marker, one_line, safe_line};

/// The most characters of a request or a reply.
const SAID_CHARS: usize = 700;
/// Longer words say something of their own, even if they open with a yes.
const GO_AHEAD_BYTES: usize = 40;

/// A turn that is read from its transcript.
pub(super) struct Account {
    pub(super) reason: Arc<Reason>,
    /// The place of each request among the turn's events.
    pub(super) asked_at: Vec<usize>,
}

impl Account {
    /// The last of `turns`, which are the conversation's up to there.
    pub(super) fn of(past: &PastSession, conversation: &Conversation, turns: &[Turn]) -> Self {
        let (project, turn, session) = (past.project, turns[turns.len() - 1], conversation.session.key());
        let (asked_at, requests): (Vec<_>, Vec<_>) =
            requests(turn).map(|(at, text)| (at, said(project, &text))).unzip();
        let last_reply = turn.events.iter().rev().find_map(|event| match &event.kind {
            EventKind::Reply(text) => Some(said(project, &without_notes(text))).filter(|text| !text.is_empty()),
            _ => None,
        });
        let reason = Reason {
            earlier_request: went_on_with(past, conversation, turns),
            teammate: conversation.teammate.clone(),
            session,
            turn: turn.number,
            time: turn.began,
            evidence: Evidence::Edit,
            requests,
            edits: Vec::new(),
            more_edits: 0,
            reply: last_reply,
        };
        Self { reason: Arc::new(reason), asked_at }
    }
}

/// Session text as it may be shown.
fn said(project: &Project, text: &str) -> String {
    clip_middle(project.redactor.redact(&printable(text)).as_str().trim(), SAID_CHARS).into_owned()
}

/// The words of a turn's prompts, or the plan that it opens with, each with its place.
fn requests(turn: Turn<'_>) -> impl Iterator<Item = (usize, String)> {
    let words = turn.events.iter().enumerate().filter_map(|(at, event)| match &event.kind {
        EventKind::Prompt(prompt) => Some(match &prompt.kind {
            PromptKind::Answer(question) => (at, format!("{} → {}", one_line(question), prompt.text)),
            _ => (at, marker::without_own_text(&prompt.text).into_owned()),
        }),
        EventKind::Plan(plan) if at == 0 => Some((at, plan.clone())),
        _ => None,
    });
    words.filter(|(_, text)| text.contains(|c: char| !c.is_whitespace()))
}

fn only_goes_on(text: &str) -> bool {
    let text = text.trim();
    is_bare(text) || (text.len() <= GO_AHEAD_BYTES && (goes_on(text) || is_an_answer(text)))
}

/// The request that the last of `turns` went on with, if that turn opens with none of its own.
fn went_on_with(past: &PastSession, conversation: &Conversation, turns: &[Turn]) -> Option<EarlierRequest> {
    let (last, session) = (turns.last()?, conversation.session.key());
    for turn in turns.iter().rev() {
        let opening = turn.events.iter().enumerate().find_map(|(at, event)| match &event.kind {
            EventKind::Prompt(prompt) if prompt.kind.starts_turn() => Some((at, &prompt.text)),
            _ => None,
        });
        let own = requests(*turn).find(|(at, _)| *at == opening.map_or(0, |(at, _)| at));
        if let Some((_, text)) = own.filter(|(_, text)| !only_goes_on(text)) {
            let (teammate, text) = (conversation.teammate.clone(), said(past.project, &text));
            let request = EarlierRequest { session: Some(session), turn: Some(turn.number), teammate, text };
            return (turn.number != last.number).then_some(request);
        }
        if let Some(task) = opening.and_then(|(_, text)| marker::task(text)) {
            return last_request(past.project, &past.snapshot, &TaskId::new(task), turn.began);
        }
    }
    let known = past.snapshot.record().sessions.get(&session)?;
    let span = known.spans.iter().find(|span| span.has_turn(last.number))?;
    last_request(past.project, &past.snapshot, &span.task, turns[0].began)
}

/// The last request of a task before `time` that says what is wanted.
fn last_request(project: &Project, snapshot: &Snapshot, task: &TaskId, time: Timestamp) -> Option<EarlierRequest> {
    let record = snapshot.record();
    let is_own = |other: &TaskId| record.task_now(other) == record.task_now(task);
    let sessions = record.sessions.iter().filter(|known| !project.is_forgotten(snapshot, &known.key));
    let mut spans = Vec::from_iter(sessions.flat_map(|known| known.spans.iter().map(move |span| (known, span))));
    spans.retain(|(_, span)| span.began < time && is_own(&span.task));
    spans.sort_by_key(|(_, span)| span.ended.min(time));
    let in_session = spans.into_iter().rev().find_map(|(known, span)| {
        let digests = project.or_warn(snapshot.digests(&known.key))?;
        let says_enough = |request: &&Request| {
            request.time < time && request.kind.starts_turn() && !request.is_routine() && !only_goes_on(&words(request))
        };
        let request = digests.of(span)?.requests.iter().rfind(says_enough)?;
        let (teammate, text) = (teammate_of(project, snapshot, &known.key), said(project, &words(request)));
        Some((request.time, EarlierRequest { session: Some(known.key.clone()), turn: request.turn, teammate, text }))
    });
    let given = record.task_facts.iter().filter(|fact| fact.time < time && is_own(&fact.task)).filter_map(|fact| {
        let TaskChange::Asked(text) = &fact.change else { return None };
        let teammate = fact.teammate.as_ref().map(|author| safe_line(&project.redactor, author));
        Some((fact.time, EarlierRequest { session: None, turn: None, teammate, text: said(project, text) }))
    });
    given.chain(in_session).max_by_key(|(time, _)| *time).map(|(_, request)| request)
}

fn words(request: &Request) -> String {
    let pieces = request.pieces.iter().map(|(Piece::Typed(text) | Piece::Pasted { start: text, .. })| text.as_str());
    Vec::from_iter(pieces).join("\n")
}

/// The turns of a session that changed one of the `targets` after the time beside it, by the session's digests.
pub(super) fn from_digests(
    project: &Project,
    snapshot: &Snapshot,
    session: &SessionKey,
    targets: &[(&Target, Timestamp)],
) -> Vec<Reason> {
    let Some(known) = snapshot.record().sessions.get(session) else { return Vec::new() };
    let is_in_time = targets.iter().any(|(target, since)| known.created <= target.until && known.updated >= *since);
    let Some(digests) = is_in_time.then(|| project.or_warn(snapshot.digests(session))).flatten() else {
        return Vec::new();
    };
    let mut reasons = Vec::new();
    for (span, digest) in known.spans.iter().filter_map(|span| Some((span, digests.of(span)?))) {
        for (time, turn, requests) in turns_of(digest, span.turns.first().map_or(1, |(first, _)| *first)) {
            let next = digest.requests.iter().find(|it| it.turn > Some(turn)).map_or(Timestamp::END, |it| it.time);
            let is_listed = |path: &String| requests.iter().any(|request| request.files.contains(path));
            let edits = Vec::from_iter(digest.files.0.iter().filter_map(|file| {
                let path = in_project(&file.path)?;
                // A request lists only a few files. The times of a file's first and last edit give two more turns.
                let edited = [Some(file.since), file.until].into_iter().flatten().find(|at| (time..next).contains(at));
                let at = edited.or(is_listed(&file.path).then_some(time))?;
                let is_asked = targets
                    .iter()
                    .any(|(target, since)| target.was_at(path, at) && next > *since && digest.ended >= *since);
                let is_first = file.kind == ChangeKind::Created && file.since >= time;
                let is_last = file.kind == ChangeKind::Deleted && file.until.is_some_and(|until| until < next);
                is_asked.then(|| Edit {
                    path: one_line(&said(project, path)),
                    change: if is_first || is_last { file.kind } else { ChangeKind::Modified },
                    moved_from: None,
                    tool: None,
                    is_confirmed: !file.unconfirmed,
                    diff: None,
                })
            }));
            if edits.is_empty() {
                continue;
            }
            let is_go_ahead = requests.first().is_none_or(|request| only_goes_on(&words(request)));
            reasons.push(Reason {
                session: session.clone(),
                turn,
                time,
                teammate: teammate_of(project, snapshot, session),
                evidence: Evidence::Digest,
                requests: requests.iter().map(|request| said(project, &words(request))).collect(),
                earlier_request: is_go_ahead.then(|| last_request(project, snapshot, &span.task, time)).flatten(),
                edits,
                more_edits: 0,
                reply: requests.iter().find_map(|request| request.reply.as_deref()).map(|text| said(project, text)),
            });
        }
    }
    reasons
}

/// The time, number and requests of each turn that a digest knows. Its `first` has no request if a handoff began it.
fn turns_of(digest: &Digest, first: usize) -> Vec<(Timestamp, usize, &[Request])> {
    let asked = digest.requests.chunk_by(|request, next| request.turn == next.turn);
    let asked = asked.filter_map(|requests| Some((requests[0].time, requests[0].turn?, requests)));
    let is_resumed = digest.requests.first().is_none_or(|request| request.turn > Some(first));
    is_resumed.then_some((digest.began, first, &[][..])).into_iter().chain(asked).collect()
}
