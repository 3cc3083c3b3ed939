//! Searches sessions on every core, newest first, and ranks what it finds.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use carry_redact::{Ends, printable};
use rayon::prelude::*;
use regex::Regex;

use super::past::PastSession;
use super::terms::Fit;
use super::{Hit, Query, Recall, Voice};
use crate::error::Result;
use crate::model::{Call, CallKind, Conversation, EventKind, PromptKind, Stop};
use crate::text::marker::without_own_text;
use crate::text::{clip, key, one_line};

/// A search that has enough passages stops after it has read this much. Up to there it goes on, since an older session
/// may have the user's own words.
const ENOUGH_BYTES: u64 = 64 << 20;
/// Bytes shown before the words.
const REACH: usize = 120;
const CALL_CHARS: usize = 80;

/// What one session gave.
#[derive(Default)]
struct Searched {
    /// Newest first, each with how well it holds the words.
    hits: Vec<(Hit, Fit)>,
    bytes_read: u64,
    problem: Option<String>,
}

/// What several have given, which decides when to stop.
#[derive(Default)]
struct Tally {
    passages: HashSet<String>,
    bytes_read: u64,
}

impl Tally {
    fn add(&mut self, searched: &Searched) {
        self.passages.extend(searched.hits.iter().map(|(hit, _)| identity(hit)));
        self.bytes_read += searched.bytes_read;
    }

    fn is_enough(&self, query: &Query) -> bool {
        // Sessions that only repeat one passage must not keep a search going for ever.
        let needed = if self.passages.len() > query.limit { ENOUGH_BYTES } else { 2 * ENOUGH_BYTES };
        !self.passages.is_empty() && self.bytes_read >= needed
    }
}

/// What a passage shares with its repeats, as in a fork or a command that was run twice.
fn identity(hit: &Hit) -> String {
    format!("{} {}", hit.voice.label(), key(&hit.excerpt))
}

pub(super) fn run(query: &Query, sessions: &[PastSession]) -> Recall {
    // Work trees of one project list the same saved transcripts, and the client's own file has more than those.
    let mut sessions: Vec<_> = sessions.iter().collect();
    sessions.sort_by_key(|past| past.found.is_none());
    let mut seen = HashSet::new();
    // A session that changed folder has a part in each of its projects.
    sessions.retain(|past| {
        let has_moved = !past.session().moves.is_empty();
        seen.insert((past.session().key(), has_moved.then(|| past.snapshot.layout.folder())))
    });
    sessions.sort_by_key(|past| Reverse(past.session().updated));

    // Threads may have gone further than was needed. Leaving that out makes the result the same on every run.
    let (mut tally, mut hits, mut unsearched) = (Tally::default(), Vec::new(), sessions.len());
    let mut problems = Vec::new();
    for searched in search_until_enough(query, &sessions) {
        if tally.is_enough(query) {
            break;
        }
        tally.add(&searched);
        hits.extend(searched.hits);
        problems.extend(searched.problem);
        unsearched -= 1;
    }
    hits.sort_by_key(|(hit, fit)| (*fit == Fit::Loose, hit.voice != Voice::User, *fit, hit.voice));
    let mut seen = HashSet::new();
    let hits: Vec<_> = hits.into_iter().map(|(hit, _)| hit).filter(|hit| seen.insert(identity(hit))).collect();
    Recall { more: hits.len().saturating_sub(query.limit), hits: choose(hits, query.limit), unsearched, problems }
}

/// The first `limit` of the ranked hits, but with the best of each voice among them.
fn choose(hits: Vec<Hit>, limit: usize) -> Vec<Hit> {
    let leads =
        [Voice::User, Voice::Assistant, Voice::Tool].map(|voice| hits.iter().position(|hit| hit.voice == voice));
    let mut chosen: Vec<_> = (0..hits.len()).collect();
    chosen.sort_by_key(|&index| !leads.contains(&Some(index)));
    chosen.truncate(limit);
    chosen.sort_unstable();
    chosen.into_iter().map(|index| hits[index].clone()).collect()
}

/// The results of the first so many sessions, in their order.
fn search_until_enough(query: &Query, sessions: &[&PastSession]) -> Vec<Searched> {
    let tally = Mutex::new(Tally::default());
    let tally = || tally.lock().unwrap_or_else(PoisonError::into_inner);
    // The bridge hands the sessions out in their order, so those that are searched are the newest.
    let due = sessions.iter().enumerate().take_while(|_| !tally().is_enough(query)).par_bridge();
    // A regular expression is fastest on the thread that first used it.
    let searched = due.map_init(
        || (query.clone(), Vec::new()),
        |(query, buffer), (at, past)| {
            let searched = search(query, past, buffer).unwrap_or_else(|error| {
                let problem = format!("session {} was not searched: {error}", past.session().short_id());
                Searched { problem: Some(problem), ..Searched::default() }
            });
            tally().add(&searched);
            (at, searched)
        },
    );
    searched.collect::<BTreeMap<_, _>>().into_values().collect()
}

fn search(query: &Query, past: &PastSession, buffer: &mut Vec<u8>) -> Result<Searched> {
    let files = past.text_files();
    if past.is_forgotten() || !query.words.may_be_in_files(&files, buffer) {
        return Ok(Searched::default());
    }
    // An output is redacted whole before any of it is cut, since a secret is often known only by what is around it.
    let words = query.words.clone();
    let redactor = past.project.redactor.clone();
    let mut conversation = past.read(Some(Arc::new(move |output| {
        let output = words.may_be_in(output).then(|| without_own_text(output))?;
        let excerpt = words.excerpt(&redactor.redact(&printable(&output)), 2 * REACH)?;
        Some(Ends::of(&excerpt, excerpt.len(), 0))
    })))?;
    past.project.keep_own_turns(&mut conversation);
    let hits = find(query, &conversation);
    // A session that had to be read to rule it out is no reason to stop sooner.
    let bytes_read = if files.is_empty() && hits.is_empty() { 0 } else { past.session().locator.bytes };
    Ok(Searched { hits, bytes_read, problem: None })
}

fn find(query: &Query, conversation: &Conversation) -> Vec<(Hit, Fit)> {
    let session = &conversation.session;
    let turns = conversation.numbered_turns().filter(|(turn, _)| query.turn.is_none_or(|wanted| wanted == *turn));
    let events = turns.flat_map(|(turn, events)| events.iter().map(move |event| (event, turn)));
    let hits = events.filter_map(|(event, turn)| {
        let (voice, texts) = passages(&event.kind)?;
        let excerpt = texts.iter().find_map(|text| query.words.excerpt(&without_own_text(text), REACH))?;
        let call = match &event.kind {
            EventKind::Call(call) => {
                // Of a long command only the part with the words was kept, which does not say what the command is.
                let is_telling = excerpt != call.subject.trim() && !call.subject.starts_with('…');
                let subject = if is_telling { one_line(&call.subject) } else { String::new() };
                Some(one_line(&format!("{} {} → {}", call.tool, clip(&subject, CALL_CHARS), call.outcome)))
            }
            _ => None,
        };
        let (time, fit) = (event.time.unwrap_or(session.updated), query.words.fit(&excerpt));
        Some((
            Hit {
                session: session.key(),
                cwd: event.folder.as_deref().or(session.cwd.as_deref()).map(Path::to_owned),
                turn,
                time,
                voice,
                call,
                excerpt,
            },
            fit,
        ))
    });
    let mut hits: Vec<_> = hits.collect();
    hits.reverse();
    hits
}

/// The texts of an event, the most telling first.
fn passages(kind: &EventKind) -> Option<(Voice, Vec<Cow<'_, str>>)> {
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
            (Voice::Tool, vec![call.output().into(), call.subject.as_str().into(), paths.join("\n").into()])
        }
        EventKind::Call(_) | EventKind::Stop(_) => return None,
    })
}

/// Whether a call only had carry repeat what earlier sessions said.
fn is_echo(call: &Call) -> bool {
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(^|[ \n;&|(/\\])carry(\.exe)?["']? +(--cwd[ =][^ ]+ +)?(recall|export|show|decisions|list|ls|hook)( |\n|$)"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    call.is_carrys_tool(&["recall", "get_handoff", "start_session", "list_sessions"])
        || (call.kind == CallKind::Read && call.subject.contains(".carry/"))
        || (call.kind == CallKind::Shell && call.subject.contains("carry") && COMMAND.is_match(&call.subject))
}
