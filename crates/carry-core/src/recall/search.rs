//! Searches sessions on every core, newest first, and ranks what it finds.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use carry_redact::Ends;
use regex::Regex;

use super::words::Fit;
use super::{Hit, PastSession, Query, Recall, Voice};
use crate::marker::without_own_text;
use crate::text::{clip, key, one_line};
use crate::{Call, CallKind, Conversation, EventKind, PromptKind, Result, Stop, cores, printable};

/// A search that has enough passages stops after it has read this much. Up to there it goes on, since an older session
/// may have the user's own words.
const ENOUGH_BYTES: u64 = 64 << 20;
/// Each thread holds a transcript, and the disk is the limit anyway.
const MOST_THREADS: usize = 8;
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
    sessions.retain(|past| seen.insert(past.session().key()));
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
    let shared = Mutex::new((Vec::<Searched>::new(), Tally::default()));
    let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
    let take = || {
        let (results, tally) = &mut *lock();
        let index = results.len();
        (index < sessions.len() && !tally.is_enough(query)).then(|| results.push(Searched::default())).map(|()| index)
    };
    let work = || {
        // A regular expression is fastest on the thread that first used it.
        let (query, mut buffer) = (query.clone(), Vec::new());
        while let Some(index) = take() {
            let searched = search(&query, sessions[index], &mut buffer).unwrap_or_else(|error| {
                let problem = format!("session {} was not searched: {error}", sessions[index].session().short_id());
                Searched { problem: Some(problem), ..Searched::default() }
            });
            let (results, tally) = &mut *lock();
            tally.add(&searched);
            results[index] = searched;
        }
    };
    cores::run_on(MOST_THREADS.min(sessions.len()), work);
    std::mem::take(&mut lock().0)
}

fn search(query: &Query, past: &PastSession, buffer: &mut Vec<u8>) -> Result<Searched> {
    let locator = &past.session().locator;
    let source = past.found.as_ref().and_then(|found| found.provider.source());
    let files = source.map(|source| source.text_files(past.engine.host(), locator)).unwrap_or_default();
    if !query.words.may_be_in_files(&files, buffer) || past.engine.is_forgotten(&past.session().key())? {
        return Ok(Searched::default());
    }
    // An output is redacted whole before any of it is cut, since a secret is often known only by what is around it.
    let (words, redactor) = (query.words.clone(), past.engine.redactor().clone());
    let conversation = past.read(Some(Arc::new(move |output| {
        let output = words.may_be_in(output).then(|| without_own_text(output))?;
        let excerpt = words.excerpt(&redactor.redact(&printable(&output)), 2 * REACH)?;
        Some(Ends::of(&excerpt, excerpt.len(), 0))
    })))?;
    let hits = find(query, &conversation);
    // A session that had to be read to rule it out is no reason to stop sooner.
    let bytes_read = if files.is_empty() && hits.is_empty() { 0 } else { locator.bytes };
    Ok(Searched { hits, bytes_read, problem: None })
}

fn find(query: &Query, conversation: &Conversation) -> Vec<(Hit, Fit)> {
    let session = &conversation.session;
    let turns = conversation.turns().zip(1..).filter(|(_, turn)| query.turn.is_none_or(|wanted| wanted == *turn));
    let events = turns.flat_map(|(events, turn)| events.iter().map(move |event| (event, turn)));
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
        Some((Hit { session: session.key(), cwd: session.cwd.clone(), turn, time, voice, call, excerpt }, fit))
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
        EventKind::Reasoning(text) | EventKind::Compaction(text) => (Voice::Notes, vec![text.into()]),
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
        let pattern =
            r#"(^|[ \n;&|(/\\])carry(\.exe)?["']? +(--cwd[ =][^ ]+ +)?(recall|export|show|decisions|list|ls)( |\n|$)"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    let is_tool = |name| call.tool.contains("carry") && call.tool.ends_with(name);
    ["recall", "get_handoff", "list_sessions"].into_iter().any(is_tool)
        || (call.kind == CallKind::Read && call.subject.contains(".carry/"))
        || (call.kind == CallKind::Shell && call.subject.contains("carry") && COMMAND.is_match(&call.subject))
}
