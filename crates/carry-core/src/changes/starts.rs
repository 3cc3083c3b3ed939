//! Decides which task a starting session is shown, and remembers that.

use std::time::Duration;

use crate::handoff::Sources;
use crate::model::{SessionKey, TaskId, TaskRef};
use crate::project::{Context, Project};
use crate::store::{Draft, Launch, LocalState, Started};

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
}

impl Start {
    /// The start of an interactive session.
    pub fn new(session: SessionKey, reason: StartReason) -> Self {
        Self { session, reason, headless: false }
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
    /// An old session was reopened or forked, with its history.
    Resume,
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
}

/// Notes that the next session of `assistant` has been given a task's handoff already.
pub(crate) fn note_launch(context: &Context, draft: &mut Draft, assistant: &str, task: Option<TaskId>) {
    let launches = &mut draft.state_mut().launches;
    launches.retain(|launch| launch.assistant != assistant);
    launches.push(Launch { assistant: assistant.to_owned(), task, time: context.now });
}

/// Decides what a starting session is given.
pub(crate) fn due_at_start(sources: &Sources, state: &mut LocalState, start: &Start) -> Due {
    if !start.is_fresh() {
        Due::Nothing
    } else if start.reason == StartReason::Compact {
        sources.index.last_place_of(&start.session).map_or(Due::UserRules, Due::Handoff)
    } else {
        due_to_new_session(sources, state, start)
    }
}

fn due_to_new_session(sources: &Sources, state: &mut LocalState, start: &Start) -> Due {
    let Sources { context, index, .. } = sources;
    if state.starts.iter().any(|known| known.session == start.session) {
        return Due::Nothing;
    }
    state.launches.retain(|launch| context.now.since(launch.time) <= LAUNCH_WAIT);
    let launch = state.launches.extract_if(.., |launch| launch.assistant == start.session.source).last();
    let was_launched = launch.is_some();
    let is_left_alone = was_launched || std::mem::take(&mut state.skip_next_start);
    let place = (!is_left_alone).then(|| {
        let cleared = (start.reason == StartReason::Clear).then(|| cleared_task(sources, start));
        cleared.flatten().unwrap_or_else(|| {
            let Project { folder, options, .. } = context.project;
            index.current_task(&context.git.head, folder, options.stale_after(), Some(&start.session))
        })
    });
    let task = launch.and_then(|launch| launch.task).or(place.as_ref().and_then(|place| place.task.clone()));
    state.starts.push(Started { session: start.session.clone(), task });
    state.starts.drain(..state.starts.len().saturating_sub(STARTS));
    if was_launched { Due::Nothing } else { place.map_or(Due::Request, Due::Handoff) }
}

/// The task of the session that was just cleared. Clients do not say which that was.
fn cleared_task(sources: &Sources, start: &Start) -> Option<TaskRef> {
    let Sources { context, snapshot, index } = sources;
    let is_candidate = |key: &SessionKey| key.source == start.session.source && *key != start.session;
    let last_kept = snapshot.state().last_kept.as_ref();
    let just_saved = last_kept.filter(|(key, time)| is_candidate(key) && context.now.since(*time) <= CLEAR_WAIT);
    let others = index.record.sessions.iter().filter(|session| !session.headless && is_candidate(&session.key));
    let cleared =
        just_saved.map(|(key, _)| key).or_else(|| Some(&others.max_by_key(|session| session.updated)?.key))?;
    index.last_place_of(cleared).filter(|place| place.branch == context.git.head && !index.is_small_talk(place))
}
