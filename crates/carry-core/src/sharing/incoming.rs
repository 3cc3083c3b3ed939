//! Reads another clone's ref. Nothing in it is believed: it is bounded, checked, redacted and marked as its author's.

use std::collections::BTreeMap;
use std::path::Path;

use carry_redact::{Redactor, printable};
use rayon::prelude::*;

use super::bounds::{Refusal, bounded, damaged, hold_times, typed, unreadable};
use super::bundle::{
    Bundle, FACTS, FILE_BYTES, FORMAT, Line, REF_BYTES, Shared, VERSION, clear_places, digests_file, session_mark,
    transcript_file, withdrawal,
};
use super::names::{NAME_CHARS, has_plain_names};
use crate::handoff::{DELETED, ITEM_CHARS};
use crate::language::Piece;
use crate::model::{Author, Conversation, DecisionKind, Scope, SessionKey, Timestamp, days};
use crate::plugin::Remote;
use crate::project::Context;
use crate::record::{SessionSummary, Source, TaskChange};
use crate::store::{Digests, visit_texts};
use crate::text::{clip, counted, one_line, safe_line};

/// No text of a fact or a digest that carry writes is longer.
const TEXT_CHARS: usize = 20_000;

/// A ref that has been read, and is fit for the record.
pub(crate) struct Arrival {
    pub(crate) source: Source,
    pub(crate) author: Author,
    pub(crate) bundle: Bundle,
    /// How many bytes it was read from.
    pub(crate) bytes: u64,
}

impl Arrival {
    pub(crate) fn fact_count(&self) -> usize {
        self.bundle.lines.len()
    }

    /// Hashes of the sessions that the user has had forgotten in its clone.
    pub(crate) fn forgotten(&self) -> impl Iterator<Item = String> {
        self.forgotten_hashes().filter(|_| !self.source.is_teammates).cloned()
    }

    /// The [marks](withdrawal) of the sessions that a teammate has had forgotten in its clone.
    pub(crate) fn withdrawn(&self) -> impl Iterator<Item = String> {
        self.forgotten_hashes().filter(|_| self.source.is_teammates).map(|hash| withdrawal(&self.author, hash))
    }

    /// The [marks](session_mark) of the sessions that it holds.
    pub(crate) fn sessions(&self) -> impl Iterator<Item = String> {
        self.bundle.digests.keys().map(session_mark)
    }

    fn forgotten_hashes(&self) -> impl Iterator<Item = &String> {
        let facts = self.bundle.lines.iter().map(|line| &line.fact);
        facts.filter_map(|fact| if let Shared::Forgotten(hash) = fact { Some(hash) } else { None })
    }
}

/// Reads a `commit` that has been fetched, as the ref of `clone`.
pub(crate) fn receive(
    context: &Context,
    remote: &dyn Remote,
    scratch: &Path,
    (clone, commit): (&str, &str),
) -> Result<Arrival, Refusal> {
    let redactor = &context.project.redactor;
    let listing = remote.list(scratch, commit).map_err(damaged)?;
    let mut bytes = 0;
    let mut read = |names: &[&str]| {
        for name in names {
            let size = *listing.files.get(*name).ok_or_else(|| damaged(format_args!("it lacks {name}")))?;
            bytes += size.min(REF_BYTES);
            if size > FILE_BYTES || bytes > REF_BYTES {
                let (each, all) = (FILE_BYTES >> 20, REF_BYTES >> 20);
                return Err(format!("it is too large: a file may have {each} MiB, and a ref {all} MiB"));
            }
        }
        remote.read(scratch, commit, names).map_err(damaged)
    };
    match String::from_utf8_lossy(&read(&[VERSION])?.concat()).trim().parse::<u32>() {
        Ok(FORMAT) => {}
        Ok(format) if format > FORMAT => {
            return Err(format!("its format, {format}, is newer than this carry; upgrade to read it"));
        }
        _ => return Err(damaged("it names no format")),
    }

    let user = context.git.author();
    let is_users = user.zip(listing.author.as_ref()).is_some_and(|(user, author)| user.eq_ignore_ascii_case(author));
    let author = name_of_author(redactor, listing.author.as_deref().unwrap_or_default());
    let teammate = (!is_users).then(|| author.clone());
    let reader = Reader { redactor, teammate, clone, latest: context.now.plus(days(1)) };
    let facts = read(&[FACTS])?.concat();
    let lines = Vec::from_iter(facts.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()));
    let lines: Vec<_> = lines.par_iter().map(|line| reader.line(line)).collect::<Result<_, _>>()?;
    let count = lines.len();
    let lines = Vec::from_iter(lines.into_iter().flatten());
    if lines.len() < count {
        let facts = counted(count - lines.len(), "fact");
        context.project.warn(format!("left out {facts} of {}, dated more than a day ahead of this clock", &*author));
    }

    let sessions = lines.iter().filter_map(|line| if let Shared::Session(it) = &line.fact { Some(it) } else { None });
    let sessions = Vec::from_iter(sessions);
    let names = Vec::from_iter(sessions.iter().map(|session| digests_file(&session.key)));
    let contents = read(&Vec::from_iter(names.iter().map(String::as_str)))?;
    let digests =
        sessions.par_iter().zip(contents).map(|(it, bytes)| Ok((it.key.clone(), reader.digests(it, &bytes)?)));
    let digests: BTreeMap<_, _> = digests.collect::<Result<_, Refusal>>()?;

    let keeps_transcripts = context.project.options.keep_days > 0;
    let with_file = digests.keys().map(|key| (key, transcript_file(key)));
    let (keys, names): (Vec<_>, Vec<_>) =
        with_file.filter(|(_, name)| keeps_transcripts && listing.files.contains_key(name)).unzip();
    let contents = read(&Vec::from_iter(names.iter().map(String::as_str)))?;
    let transcripts =
        keys.par_iter().zip(contents).map(|(&key, bytes)| Ok((key.clone(), reader.transcript(key, &bytes)?)));
    let transcripts = transcripts.collect::<Result<_, Refusal>>()?;

    let source = Source { clone: clone.to_owned(), is_teammates: !is_users };
    Ok(Arrival { source, author, bundle: Bundle { lines, digests, transcripts }, bytes })
}

/// The name that a ref gives. Only carry may mark a name as cut short.
fn name_of_author(redactor: &Redactor, claimed: &str) -> Author {
    Author::plain(&safe_line(redactor, claimed).replace('…', " "))
}

struct Reader<'a> {
    redactor: &'a Redactor,
    /// `None` if the ref is from another of the user's clones.
    teammate: Option<Author>,
    clone: &'a str,
    /// What is dated later would stay the newest work for good.
    latest: Timestamp,
}

impl Reader<'_> {
    fn clean(&self, text: &mut String) {
        *text = clip(&self.redactor.redact(&printable(text)), TEXT_CHARS).into_owned();
    }

    /// `None` if it is dated ahead.
    fn line(&self, bytes: &[u8]) -> Result<Option<Line>, Refusal> {
        let mut value = bounded(bytes)?;
        if hold_times(&mut value, self.latest) {
            return Ok(None);
        }
        let mut line: Line = typed(value)?;
        let fact = &mut line.fact;
        if !has_plain_names(fact) {
            return Err(damaged("it has a name or an id that carry does not write"));
        }
        for text in fact.texts_mut() {
            self.clean(text);
        }
        if let Some(named) = fact.teammate_mut() {
            *named = self.teammate.clone().or(named.as_ref().map(|named| name_of_author(self.redactor, named)));
        }
        match fact {
            Shared::Session(session) => {
                session.branch = None;
                session.teammate.clone_from(&self.teammate);
            }
            Shared::Entry(entry) => {
                entry.text = clip(&one_line(&entry.text), 2 * ITEM_CHARS).into_owned();
                entry.path = entry.path.as_ref().map(|path| clip(&one_line(path), NAME_CHARS).into_owned());
                entry.scope = entry.scope.min(Scope::Repository);
                if self.teammate.is_some() {
                    (entry.judgement, entry.occasion) = (None, None);
                    entry.scope = match entry.kind {
                        DecisionKind::Rule => Scope::Task,
                        DecisionKind::Decision => entry.scope.min(Scope::Branch),
                        DecisionKind::Reversal => entry.scope,
                    };
                }
            }
            Shared::Task(task) => {
                if let TaskChange::Brief(stored) = &mut task.change {
                    stored.teammate.clone_from(&self.teammate);
                    stored.brief.notes.clear();
                }
                *task = task.clone().of_clone(self.clone);
            }
            Shared::Branch(branch) => {
                (branch.start, branch.pulled_from) = (None, Some(self.clone.to_owned()));
                // A rename moves the user's work to another branch, from which it may be pushed.
                branch.former_names.retain(|_| self.teammate.is_none());
            }
            _ => {}
        }
        Ok(Some(line))
    }

    fn digests(&self, session: &SessionSummary, bytes: &[u8]) -> Result<Digests, Refusal> {
        let mut value = bounded(bytes)?;
        hold_times(
            &mut value,
            session.spans.iter().map(|span| span.ended).fold(session.updated, Timestamp::max).plus(days(1)),
        );
        visit_texts(&mut value, &mut |text| self.clean(text));
        let mut digests: Digests = typed(value)?;
        digests.facts.key = session.key.clone();
        digests.facts.assistant = clip(&safe_line(self.redactor, &digests.facts.assistant), 60).into_owned();
        digests.spans.retain(|id, _| session.spans.iter().any(|span| span.id == *id));
        for digest in digests.spans.values_mut() {
            digest.statements.clear();
            digest.notes.unmatched.clear();
            for undone in &mut digest.undone {
                undone.teammate.clone_from(&self.teammate);
            }
            for request in &mut digest.requests {
                request.teammate.clone_from(&self.teammate);
                // A teammate's deletions are not taken in, so nothing else would say why it has no words.
                if self.teammate.is_some() && request.pieces.iter().all(|it| *it == Piece::Typed(String::new())) {
                    request.pieces = vec![Piece::Typed(DELETED.to_owned())];
                }
            }
        }
        Ok(digests)
    }

    fn transcript(&self, key: &SessionKey, bytes: &[u8]) -> Result<Conversation, Refusal> {
        let mut conversation: Conversation = serde_json::from_slice(bytes).map_err(unreadable)?;
        (conversation.session.source, conversation.session.id) = (key.source.clone(), key.id.clone());
        conversation.assistant = clip(&safe_line(self.redactor, &conversation.assistant), 60).into_owned();
        clear_places(&mut conversation);
        conversation.redact_again(self.redactor);
        Ok(conversation)
    }
}
