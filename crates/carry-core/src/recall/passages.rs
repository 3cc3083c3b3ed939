//! Finds the passages of one conversation that a query asks for.

use std::borrow::Cow;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::files::touches;
use super::terms::Fit;
use super::{Hit, Query, Voice};
use crate::model::{Call, CallKind, Conversation, Event, EventKind, PromptKind, Stop};
use crate::text::marker::without_own_text;
use crate::text::{clip, one_line};

/// Bytes shown before the words.
pub(super) const REACH: usize = 120;
const CALL_CHARS: usize = 80;

/// The passages, newest first, each with how well it holds the words. `file` is the query's, as sessions record it.
pub(super) fn find(query: &Query, file: Option<&str>, conversation: &Conversation) -> Vec<(Hit, Fit)> {
    let session = &conversation.session;
    let mut hits = Vec::new();
    for (turn, events) in conversation.numbered_turns() {
        if query.turn.is_some_and(|wanted| wanted != turn) || file.is_some_and(|file| !touches(events, file)) {
            continue;
        }
        let time_of = |event: &Event| event.time.unwrap_or(session.updated);
        let is_recent = |event: &Event| query.since.is_none_or(|since| time_of(event) >= since);
        let found = match query.words.is_empty() {
            true => Vec::from_iter(opening(events).filter(|_| events.iter().any(is_recent))),
            false => events.iter().filter(|event| is_recent(event)).filter_map(|event| matched(query, event)).collect(),
        };
        hits.extend(found.into_iter().map(|(event, voice, excerpt)| {
            let fit = query.words.fit(&excerpt);
            let hit = Hit {
                session: session.key(),
                cwd: event.folder.as_deref().or(session.cwd.as_deref()).map(Path::to_owned),
                turn,
                time: time_of(event),
                voice: if voice == Voice::User && conversation.teammate.is_some() { Voice::Teammate } else { voice },
                teammate: conversation.teammate.clone(),
                call: call_line(event, &excerpt),
                excerpt,
            };
            (hit, fit)
        }));
    }
    hits.reverse();
    hits
}

fn matched<'a>(query: &Query, event: &'a Event) -> Option<(&'a Event, Voice, String)> {
    let (voice, texts) = passages(&event.kind)?;
    Some((event, voice, texts.iter().find_map(|text| query.words.excerpt(&without_own_text(text), REACH))?))
}

/// The start of a turn's request or, where a handoff began it, of the first thing that was said or done.
fn opening(turn: &[Event]) -> Option<(&Event, Voice, String)> {
    let starts = turn.iter().filter_map(|event| {
        let (voice, texts) = passages(&event.kind)?;
        let text = texts.iter().map(|text| without_own_text(text)).find(|text| !text.trim().is_empty())?;
        Some((event, voice, clip(text.trim(), 3 * REACH).into_owned()))
    });
    starts.min_by_key(|(_, voice, _)| *voice)
}

fn call_line(event: &Event, excerpt: &str) -> Option<String> {
    let EventKind::Call(call) = &event.kind else { return None };
    // Of a long command only the part with the words was kept, which does not say what the command is.
    let is_telling = excerpt != call.subject.trim() && !call.subject.starts_with('…');
    let subject = if is_telling { one_line(&call.subject) } else { String::new() };
    Some(one_line(&format!("{} {} → {}", call.tool, clip(&subject, CALL_CHARS), call.outcome)))
}

/// The texts of an event, the most telling first.
pub(super) fn passages(kind: &EventKind) -> Option<(Voice, Vec<Cow<'_, str>>)> {
    Some(match kind {
        EventKind::Prompt(prompt) => match &prompt.kind {
            PromptKind::Answer(question) => (Voice::User, vec![format!("{question} → {}", prompt.text).into()]),
            _ => (Voice::User, vec![prompt.text.as_str().into()]),
        },
        EventKind::Reply(text) | EventKind::Plan(text) => (Voice::Assistant, vec![text.into()]),
        EventKind::Reasoning(text) | EventKind::Compaction(text) | EventKind::Recap(text) => {
            (Voice::Notes, vec![text.into()])
        }
        EventKind::Stop(Stop::Error(text)) => (Voice::Tool, vec![text.into()]),
        EventKind::Call(call) if call.kind != CallKind::Bookkeeping && !is_echo(call) => {
            let paths: Vec<_> = call.changes.iter().map(|change| change.path.as_str()).collect();
            let hunks = call.changes.iter().chain(&call.spelled_out).flat_map(|change| &change.hunks);
            let edits = hunks.clone().map(|hunk| &hunk.new).chain(hunks.map(|hunk| &hunk.old)).map(Cow::from);
            let texts = [call.output().into(), call.subject.as_str().into(), paths.join("\n").into()];
            (Voice::Tool, texts.into_iter().chain(edits).collect())
        }
        EventKind::Call(_) | EventKind::Stop(_) => return None,
    })
}

/// Whether a call only had carry repeat what earlier sessions said.
fn is_echo(call: &Call) -> bool {
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(^|[ \n;&|(/\\])carry(\.exe)?["']? +(--cwd[ =][^ ]+ +)?(recall|why|export|show|decisions|list|ls|hook)( |\n|$)"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    call.is_carrys_tool(&["recall", "why", "get_handoff", "start_session", "list_sessions"])
        || (call.kind == CallKind::Read && call.subject.contains(".carry/"))
        || (call.kind == CallKind::Shell && call.subject.contains("carry") && COMMAND.is_match(&call.subject))
}
