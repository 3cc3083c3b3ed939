//! Digests a session and stages its files. This is the slow part of taking one in, and it needs no lock.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::task_starts::{given_tasks, task_start};
use crate::digest::{Digest, Noted, Receipt, Request, SessionFacts, Stretch, Turn};
use crate::language::{Note, without_turning};
use crate::model::{BranchId, Conversation, EventKind, Origin, Session, SessionKey, SpanId, TaskId, Timestamp};
use crate::project::{Context, Git, Project, Reading, restore_beginning, turn_branches};
use crate::record::{GivenNote, Lineage, SessionSummary, Span, TaskStart};
use crate::store::{Digests, LocalSession, Snapshot, Staging};
use crate::text::{clip, key, one_line, prose_lines, sentences};

/// A session that is ready to be taken in.
pub(crate) struct Prepared {
    /// Its spans are of the tasks that it began, whichever those have been joined to.
    pub(super) summary: SessionSummary,
    pub(super) local: LocalSession,
    pub(super) digests: Arc<Digests>,
    /// Today's name of each span's branch.
    pub(super) branches: Vec<BranchId>,
    pub(super) receipt: Option<Receipt>,
    /// Where the user has just said that its task began.
    pub(super) start: Option<TaskStart>,
    /// The times at which the user or the assistant said something. An entry of any other time has been rewound.
    pub(super) said_at: HashSet<Timestamp>,
    /// What the record has from before this time stays as it is, since those turns can no longer be read.
    pub(super) readable_from: Timestamp,
    /// The numbers of the turns that it spent in another project.
    pub(super) absent_turns: BTreeSet<usize>,
    /// The work trees that it ran in.
    pub(super) roots: Vec<PathBuf>,
}

impl Prepared {
    pub(crate) fn key(&self) -> &SessionKey {
        &self.summary.key
    }
}

/// The turns of one span.
struct SpanTurns<'a> {
    branch: &'a BranchId,
    /// Whether they were on a deleted branch whose name another has been given since.
    is_on_namesake: bool,
    turns: Vec<Turn<'a>>,
}

/// Also gives the session as the project now has it.
pub(crate) fn prepare(
    context: &Context,
    snapshot: &Snapshot,
    lineage: &Lineage,
    staging: &Staging,
    mut reading: Reading,
) -> (Prepared, Conversation) {
    let project = context.project;
    let lost_beginning = restore_beginning(project, snapshot, &mut reading);
    let mut conversation = reading.conversation;
    let first_time = conversation.events.iter().find_map(|event| event.time).unwrap_or(Timestamp::END);
    let readable_from = if lost_beginning { first_time } else { Timestamp::BEGINNING };
    project.keep_own_turns(&mut conversation);

    let session = &conversation.session;
    let key = session.key();
    let turns = Turn::all(&conversation);
    let names = turn_branches(context, snapshot, lineage, session, &turns);
    let receipt = Receipt::of(&turns);
    let (mut spans, mut digests) = unreadable_spans(project, snapshot, &key, readable_from);
    let mut notes = Noted::in_replies(&turns);
    notes.extend(given_notes(snapshot, &key, &turns));
    notes.sort_by_key(|noted| noted.turn);
    let mut rest = &names[..];
    let start = reading.from_turn.and_then(|number| task_start(&key, &turns, number));
    let mut tasks: Vec<TaskId> = Vec::new();
    for stretch in &Stretch::all(&turns, &notes, &given_tasks(snapshot.record(), &key, &turns, start.as_ref())) {
        let task = match stretch.returns_to() {
            Some(earlier) => tasks[earlier].clone(),
            None if tasks.is_empty() => own_task(&key),
            None => later_task(&key, stretch),
        };
        tasks.push(task.clone());
        let branches = rest.split_off(..stretch.turns.len()).unwrap_or_default();
        for group in split_into_spans(&context.git, lineage, stretch.turns, branches) {
            let digest = Digest::new(&conversation, stretch, &group.turns);
            let span = span(project, lineage, session, (&task, tasks.len() > 1), &group, &digest);
            let has_content = digest.progress.is_some() || matches!(receipt, Some(Receipt::Resumed(_)));
            digests.insert(span.id.clone(), digest);
            spans.extend(has_content.then_some(span));
        }
    }
    spans.sort_by_key(|span| span.ended);

    let digests = Arc::new(Digests { facts: SessionFacts::of(&conversation), spans: digests });
    staging.add(snapshot.layout.digests(&key), &digests);
    let keeps_transcript = project.options.keep_days > 0 && !turns.is_empty();
    if keeps_transcript {
        staging.add(snapshot.layout.transcript(&key), &conversation);
    }
    let mut branches: Vec<_> = turns.iter().map(|turn| turn.ended).zip(&names).collect();
    branches.dedup_by(|later, earlier| later.1 == earlier.1);
    branches.retain(|(_, name)| **name != BranchId::unknown());
    let branches = branches.into_iter().map(|(time, name)| (time, lineage.name_at(name, time))).collect();
    let said =
        conversation.events.iter().filter(|event| matches!(event.kind, EventKind::Prompt(_) | EventKind::Reply(_)));
    let prepared = Prepared {
        branches: spans.iter().map(|span| lineage.branch_of(span).clone()).collect(),
        summary: SessionSummary::of(session, spans),
        local: LocalSession {
            branches,
            saved: keeps_transcript.then_some(context.now),
            lost_beginning,
            ..LocalSession::of(session)
        },
        digests,
        receipt,
        start,
        said_at: said.filter_map(|event| event.time).collect(),
        readable_from,
        absent_turns: conversation.absent_turns.clone(),
        roots: session
            .folders()
            .filter_map(|folder| project.place_of(session, folder))
            .map(|place| place.root.clone())
            .collect(),
    };
    (prepared, conversation)
}

/// The notes that summarizers have given on a session's turns.
fn given_notes(snapshot: &Snapshot, session: &SessionKey, turns: &[Turn]) -> Vec<Noted> {
    let own = snapshot.record().notes.iter().filter(|given| given.session == *session);
    let still_there =
        own.filter(|given| turns.iter().any(|turn| (turn.number, turn.began) == (given.turn, given.began)));
    let noted = |given: &GivenNote| {
        Some(Noted { turn: given.turn, note: Note::parse(&given.line)?, origin: Origin::Summarizer })
    };
    still_there.filter_map(noted).collect()
}

/// A session's spans that began before `readable_from`, and their digests, as they were stored.
fn unreadable_spans(
    project: &Project,
    snapshot: &Snapshot,
    session: &SessionKey,
    readable_from: Timestamp,
) -> (Vec<Span>, BTreeMap<SpanId, Digest>) {
    let known = snapshot.record().sessions.get(session).into_iter().flat_map(|known| &known.spans);
    let spans: Vec<Span> = known.filter(|span| span.began < readable_from).cloned().collect();
    let stored = if spans.is_empty() { None } else { project.or_warn(snapshot.digests(session)) };
    let digests = spans.iter().filter_map(|span| Some((span.id.clone(), stored.as_ref()?.of(span)?.clone()))).collect();
    (spans, digests)
}

/// Groups turns by branch, in the order in which the session last left each.
fn split_into_spans<'a>(
    git: &Git,
    lineage: &Lineage,
    turns: &[Turn<'a>],
    branches: &'a [BranchId],
) -> Vec<SpanTurns<'a>> {
    let mut groups: Vec<SpanTurns> = Vec::new();
    let mut reuses = BTreeMap::new();
    for (turn, branch) in turns.iter().zip(branches) {
        let reused = reuses.entry(branch).or_insert_with(|| git.name_reused(lineage, branch));
        let is_on_namesake = reused.is_some_and(|reused| turn.ended < reused);
        let known = groups.iter().position(|group| group.branch == branch && group.is_on_namesake == is_on_namesake);
        let mut group =
            known.map_or_else(|| SpanTurns { branch, is_on_namesake, turns: Vec::new() }, |at| groups.remove(at));
        group.turns.push(*turn);
        groups.push(group);
    }
    groups
}

/// `is_later` says that the session worked on another task before these turns.
fn span(
    project: &Project,
    lineage: &Lineage,
    session: &Session,
    (task, is_later): (&TaskId, bool),
    group: &SpanTurns,
    digest: &Digest,
) -> Span {
    let plan = digest.plan.as_ref().filter(|plan| plan.opens).map(|plan| plan.title().to_owned());
    let goal = (digest.notes.title.clone().or(plan))
        .or(digest.goal().or(digest.requests.first()).map(Request::typed))
        .unwrap_or_default();
    let goal = Some(without_turning(&goal)).filter(|rest| rest.contains(char::is_alphanumeric)).unwrap_or(&goal);
    let runs = group.turns.chunk_by(|turn, next| turn.number + 1 == next.number);
    let place = group.turns[0].folder.and_then(|folder| project.place_of(session, folder));
    let later_turn = is_later.then_some(group.turns[0].number);
    Span {
        id: Span::id_of(&session.key(), group.branch, digest.began, later_turn),
        task: task.clone(),
        branch: lineage.name_at(group.branch, digest.ended),
        turns: runs.map(|run| (run[0].number, run[run.len() - 1].number)).collect(),
        began: digest.began,
        ended: digest.ended,
        folder: place.map(|place| place.folder.clone()).unwrap_or_default(),
        small_talk: digest.is_small_talk(),
        has_unmatched_notes: !digest.notes.unmatched.is_empty(),
        gist: opening(goal),
    }
}

/// The task that a session begins, unless it turns out to go on with another.
pub(super) fn own_task(session: &SessionKey) -> TaskId {
    TaskId::of(&[&session.source, &session.id])
}

/// The task that begins in the middle of a session. A fork that repeats the turn has the same.
fn later_task(session: &SessionKey, stretch: &Stretch) -> TaskId {
    let first = stretch.turns[0];
    let words = key(&clip(stretch.opening_words(), 100));
    TaskId::of(&[&session.source, &first.began.to_string(), &first.number.to_string(), &words])
}

/// The first sentence of a goal that says enough. No more is taken, so that naming a task does not quote its rules.
fn opening(goal: &str) -> String {
    let mut opening = String::new();
    for sentence in prose_lines(goal).flat_map(sentences) {
        if opening.chars().count() >= 12 {
            break;
        }
        opening = one_line(&format!("{opening} {sentence}"));
    }
    clip(&opening, 100).into_owned()
}
