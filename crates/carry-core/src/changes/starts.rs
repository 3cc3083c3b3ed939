//! Decides which task a starting session is shown, and remembers that.

use std::time::Duration;

use crate::error::Result;
use crate::handoff::{News, Sources, news};
use crate::model::{SessionKey, TaskId, TaskRef};
use crate::project::{Context, Project};
use crate::store::{Draft, Heard, Launch, LocalState, Started};

/// How long a launch waits for its session's start. A first run has dialogs to get through.
const LAUNCH_WAIT: Duration = Duration::from_secs(600);
/// A session that was saved this shortly before a clear is the one that was cleared.
const CLEAR_WAIT: Duration = Duration::from_secs(120);
/// How many starts are remembered.
const STARTS: usize = 200;

/// The start of a session.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Start {
    /// The session that is starting.
    pub session: SessionKey,
    /// Why.
    pub reason: StartReason,
    /// Whether a script runs it, with nobody at the terminal.
    pub headless: bool,
    /// Says whether the process with an id is running, for [`Engine::hand_over_by`](crate::Engine::hand_over_by). By
    /// default every one is.
    pub is_running: fn(u32) -> bool,
}

impl Start {
    /// The start of an interactive session.
    pub fn new(session: SessionKey, reason: StartReason) -> Self {
        Self { session, reason, headless: false, is_running: |_| true }
    }

    /// Whether a person is at the terminal, and the model has none of what carry told it before.
    pub(crate) fn is_fresh(&self) -> bool {
        !self.headless && self.reason != StartReason::Resume
    }
}

/// Why a session starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StartReason {
    /// The assistant was launched.
    Startup,
    /// The user cleared the conversation.
    Clear,
    /// The conversation was compacted.
    Compact,
    /// A session goes on with its history: it was reopened or forked, or has been given another prompt.
    Resume,
    /// The model of a new session asks for what is due, since no hook's answer has reached it. The session's id is empty if
    /// that is not known.
    Request,
}

/// What a starting session is given.
pub(crate) enum Due {
    /// A script runs it, or it has all that it needs from its history, its launch or an earlier call.
    Nothing,
    /// The request for notes alone, since the user wants a clean start.
    Request,
    /// The rules for all of the user's projects and the request, since the session has no task on record.
    UserRules,
    /// The handoff of this task, if that has anything to say, and the request for notes.
    Handoff(TaskRef),
    /// What other sessions have done on its task.
    News(Box<News>),
}

/// Notes that the next session of `assistant` has been given a task's handoff already.
pub(crate) fn note_launch(
    context: &Context,
    draft: &mut Draft,
    assistant: &str,
    task: Option<TaskId>,
    process: Option<u32>,
) {
    let launches = &mut draft.state_mut().launches;
    launches.retain(|launch| launch.assistant != assistant);
    launches.push(Launch { assistant: assistant.to_owned(), task, time: context.now, process });
}

/// Decides what a starting session is given.
pub(crate) fn due_at_start(sources: &Sources, state: &mut LocalState, start: &Start) -> Result<Due> {
    Ok(match start.reason {
        _ if start.headless => Due::Nothing,
        StartReason::Resume => due_to_old_session(sources, state, start)?,
        StartReason::Compact => sources.index.last_place_of(&start.session).map_or(Due::UserRules, Due::Handoff),
        StartReason::Startup | StartReason::Clear => due_to_new_session(sources, state, start),
        StartReason::Request => due_on_request(sources, state, start),
    })
}

fn due_to_old_session(sources: &Sources, state: &mut LocalState, start: &Start) -> Result<Due> {
    let known = state.starts.iter().find(|known| known.session == start.session).cloned();
    // A session that carry has just written is new, though its client resumes it.
    let created = sources.index.record.sessions.get(&start.session).map(|summary| summary.created);
    let is_new = known.is_none() && created.is_none_or(|created| sources.context.now.since(created) <= LAUNCH_WAIT);
    if is_new && let Some(launch) = take_launch(sources, state, start) {
        note_start(sources, state, start, launch.task);
        return Ok(Due::Nothing);
    }
    let (task, heard) = known.map_or((None, None), |known| (known.task, known.heard));
    let Some(news) = news(sources, &start.session, task.as_ref(), heard)? else { return Ok(Due::Nothing) };
    remember(state, Started { session: start.session.clone(), task, heard: Some(news.heard) });
    Ok(Due::News(Box::new(news)))
}

fn due_to_new_session(sources: &Sources, state: &mut LocalState, start: &Start) -> Due {
    if state.starts.iter().any(|known| known.session == start.session) {
        return Due::Nothing;
    }
    let launch = take_launch(sources, state, start);
    let was_launched = launch.is_some();
    let is_skipped = !was_launched && std::mem::take(&mut state.skip_next_start);
    state.last_skipped = is_skipped.then(|| (start.session.source.clone(), sources.context.now));
    let place = (!was_launched && !is_skipped).then(|| {
        let cleared = (start.reason == StartReason::Clear).then(|| cleared_task(sources, start));
        cleared.flatten().unwrap_or_else(|| task_of_branch(sources, start))
    });
    let task = launch.and_then(|launch| launch.task).or(place.as_ref().and_then(|place| place.task.clone()));
    note_start(sources, state, start, task);
    if was_launched { Due::Nothing } else { place.map_or(Due::Request, Due::Handoff) }
}

/// The session's own start hook may have run already, so a skip which that has just used up holds here too.
fn due_on_request(sources: &Sources, state: &mut LocalState, start: &Start) -> Due {
    let (assistant, now) = (&start.session.source, sources.context.now);
    let was_skipped =
        state.last_skipped.take_if(|(source, time)| source == assistant && now.since(*time) <= LAUNCH_WAIT);
    let is_skipped = std::mem::take(&mut state.skip_next_start) || was_skipped.is_some();
    let place = (!is_skipped).then(|| task_of_branch(sources, start));
    if !start.session.id.is_empty() {
        note_start(sources, state, start, place.as_ref().and_then(|place| place.task.clone()));
    }
    place.map_or(Due::Request, Due::Handoff)
}

fn task_of_branch(Sources { context, index, .. }: &Sources, start: &Start) -> TaskRef {
    let Project { folder, options, .. } = context.project;
    index.current_task(&context.git.head, folder, options.stale_after(), Some(&start.session))
}

/// The launch that this start comes from, if there is one.
fn take_launch(sources: &Sources, state: &mut LocalState, start: &Start) -> Option<Launch> {
    let now = sources.context.now;
    state
        .launches
        .retain(|launch| now.since(launch.time) <= LAUNCH_WAIT && launch.process.is_none_or(start.is_running));
    state.launches.extract_if(.., |launch| launch.assistant == start.session.source).last()
}

/// Notes that a new session has been given all that is on record of `task`.
fn note_start(sources: &Sources, state: &mut LocalState, start: &Start, task: Option<TaskId>) {
    let on_head = sources.index.task(&TaskRef { branch: sources.context.git.head.clone(), task: task.clone() });
    let heard = on_head.map(|task| Heard { until: task.updated(), open: None });
    remember(state, Started { session: start.session.clone(), task, heard });
}

fn remember(state: &mut LocalState, started: Started) {
    state.starts.retain(|known| known.session != started.session);
    state.starts.push(started);
    state.starts.drain(..state.starts.len().saturating_sub(STARTS));
}

/// The task of the session that was just cleared. Clients do not say which that was.
fn cleared_task(sources: &Sources, start: &Start) -> Option<TaskRef> {
    let Sources { context, snapshot, index } = sources;
    let is_candidate = |key: &SessionKey| key.source == start.session.source && *key != start.session;
    let last_kept = snapshot.state().last_kept.as_ref();
    let just_saved = last_kept.filter(|(key, time)| is_candidate(key) && context.now.since(*time) <= CLEAR_WAIT);
    let own = index.record.sessions.iter().filter(|session| index.record.sessions.source_of(&session.key).is_none());
    let others = own.filter(|session| !session.headless && is_candidate(&session.key));
    let cleared =
        just_saved.map(|(key, _)| key).or_else(|| Some(&others.max_by_key(|session| session.updated)?.key))?;
    index.last_place_of(cleared).filter(|place| place.branch == context.git.head && !index.is_small_talk(place))
}
