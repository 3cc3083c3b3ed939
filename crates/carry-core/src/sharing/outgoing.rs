//! Makes the bundle that a push sends: the selected facts, without anything that is this machine's or this user's alone.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::bundle::{Bundle, Line, Shared};
use super::deleted::{strike_digest, strike_fact};
use super::lines::{lines, own};
use super::names::has_plain_names;
use super::screen::Screen;
use super::selection::span_key;
use super::transcripts::keep_shared;
use crate::error::{Error, Result};
use crate::handoff::{Deletions, Said, Sources};
use crate::model::{BranchId, Conversation, SessionKey, TaskId, short_id};
use crate::project::Project;
use crate::record::{Dismissals, SessionSummary, Span};
use crate::store::{Digests, Selection, Snapshot, change_texts};

/// A session that goes, with only those of its spans that do.
struct Part<'a> {
    session: SessionSummary,
    is_whole: bool,
    /// What was deleted from the handoffs of each span's branch.
    deletions: Vec<&'a Deletions<'a>>,
    /// The same for each span's task.
    dismissed: Vec<Dismissals>,
}

/// `transcript` gives a session's transcript, if there still is one.
pub(crate) fn bundle(
    sources: &Sources,
    selection: &Selection,
    transcript: impl Fn(&SessionKey) -> Result<Option<Conversation>> + Sync,
) -> Result<Bundle> {
    let (index, snapshot, project) = (&sources.index, sources.snapshot, sources.context.project);
    let screen = Screen::of(sources);
    let deletions = BTreeMap::from_iter(index.lineage.names().map(|name| (name, Deletions::of(index, name))));
    let mut dismissed = BTreeMap::new();
    for name in index.lineage.names() {
        dismissed.extend(index.tasks(name).iter().map(|task| ((name.clone(), task.id.clone()), task.dismissed())));
    }
    let dismissed_in = |branch: &BranchId, task: &TaskId| {
        dismissed.get(&(branch.clone(), index.record.task_now(task).clone())).cloned().unwrap_or_default()
    };
    let none = Deletions::default();

    let mut parts = Vec::new();
    for (_, session) in own(&index.record.sessions).filter(|(_, it)| !project.is_forgotten(snapshot, &it.key)) {
        let goes = |span: &&Span| selection.items.contains(&span_key(&session.key, span));
        let spans = Box::from_iter(session.spans.iter().filter(goes).cloned());
        let deletions =
            spans.iter().map(|span| deletions.get(index.lineage.branch_of(span)).unwrap_or(&none)).collect();
        let dismissed = spans.iter().map(|span| dismissed_in(index.lineage.branch_of(span), &span.task)).collect();
        let is_whole = spans.len() == session.spans.len();
        parts.extend((!spans.is_empty()).then(|| Part {
            session: SessionSummary { spans, ..session.clone() },
            is_whole,
            deletions,
            dismissed,
        }));
    }
    let files = parts.par_iter().map(|part| {
        let conversation = part
            .session
            .spans
            .iter()
            .any(|span| selection.transcripts.contains_key(&span_key(&part.session.key, span)));
        let conversation = if conversation { project.or_warn(transcript(&part.session.key)) } else { None };
        let conversation = conversation.map(|whole| shared_transcript(&screen, selection, part, whole)).transpose()?;
        Ok((shared_digests(snapshot, &screen, part)?, conversation))
    });
    let files: Vec<_> = files.collect::<Result<_>>()?;

    let mut bundle = Bundle::default();
    let mut sessions = Vec::new();
    for (part, (digests, conversation)) in parts.into_iter().zip(files) {
        let Some(digests) = digests else {
            project
                .warn(format!("session {} was left out, since its digest is missing", short_id(&part.session.key.id)));
            continue;
        };
        bundle.digests.insert(part.session.key.clone(), digests);
        bundle.transcripts.extend(conversation.map(|conversation| (part.session.key.clone(), conversation)));
        sessions.push(shared_session(part));
    }
    bundle.lines = lines(index, selection, sessions);
    let mut masked = BTreeSet::new();
    for Line { fact, .. } in &mut bundle.lines {
        if let Shared::Task(fact) = fact {
            let branch = index.lineage.name_now(&fact.branch, fact.time).clone();
            let dismissed = dismissed_in(&branch, &fact.task);
            strike_fact(fact, deletions.get(&branch).unwrap_or(&none), &dismissed);
        }
        if let Shared::Branch(branch) = fact {
            branch.former_names.retain(|(name, _)| screen.redactor.redact(&name.to_string()).masks() == 0);
        }
        for text in fact.texts_mut() {
            screen.apply(text);
        }
        for (branch, time) in fact.branches_mut() {
            let name = index.lineage.name_now(branch, time).to_string();
            let shown = screen.redactor.redact(&name).into_string();
            masked.extend((shown != name).then(|| shown.clone()));
            *branch = BranchId::named(&shown);
        }
    }
    drop_odd_names(&mut bundle, project);
    for name in masked {
        project.warn(format!("a branch's name is sent as `{name}`, so other clones find its handoff only under that"));
    }
    Ok(bundle)
}

/// One fact with such a name would have every other clone refuse the whole ref.
fn drop_odd_names(bundle: &mut Bundle, project: &Project) {
    for Line { fact, .. } in bundle.lines.extract_if(.., |line| !has_plain_names(&mut line.fact)) {
        if let Shared::Session(session) = fact {
            bundle.digests.remove(&session.key);
            bundle.transcripts.remove(&session.key);
        }
        project.warn("a session whose id has unusual characters was left out, with its rules and decisions");
    }
}

fn shared_session(Part { mut session, is_whole, deletions, .. }: Part) -> SessionSummary {
    // These may tell of the turns that stay here.
    if !is_whole {
        (session.title, session.first_prompt) = (None, None);
    }
    session.branch = None;
    for (span, deletions) in session.spans.iter_mut().zip(deletions) {
        span.has_unmatched_notes = false;
        for text in session.title.iter_mut().chain(&mut session.first_prompt).chain([&mut span.gist]) {
            deletions.strike(text, Said::ByOther(span.began));
        }
    }
    session
}

/// `None` if the store has lost them.
fn shared_digests(snapshot: &Snapshot, screen: &Screen, part: &Part) -> Result<Option<Digests>> {
    let Some(stored) = snapshot.digests(&part.session.key)? else { return Ok(None) };
    let mut digests = Digests { facts: stored.facts.clone(), spans: BTreeMap::new() };
    for ((span, deletions), dismissed) in part.session.spans.iter().zip(&part.deletions).zip(&part.dismissed) {
        let Some(mut digest) = stored.of(span).cloned() else { continue };
        // What these say is in the log by now, and goes from there if it may.
        digest.statements.clear();
        digest.notes.unmatched.clear();
        strike_digest(&mut digest, deletions, dismissed)?;
        digests.spans.insert(span.id.clone(), digest);
    }
    change_texts(&mut digests, &mut |text| screen.apply(text)).map_err(Error::external)?;
    Ok(Some(digests))
}

fn shared_transcript(
    screen: &Screen,
    selection: &Selection,
    part: &Part,
    mut all: Conversation,
) -> Result<Conversation> {
    let last_turns =
        Vec::from_iter(part.session.spans.iter().map(|it| selection.transcripts.get(&span_key(&part.session.key, it))));
    keep_shared(&mut all, |turn| {
        let goes =
            |(span, last): (&Span, &Option<&usize>)| span.has_turn(turn) && last.is_some_and(|last| turn <= *last);
        Some(part.deletions[part.session.spans.iter().zip(&last_turns).position(goes)?])
    });
    all.redact_again(&screen.redactor);
    change_texts(&mut all, &mut |text| screen.hide_personal(text)).map_err(Error::external)?;
    Ok(all)
}
