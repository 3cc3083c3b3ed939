//! Takes sessions and briefs in, and gives the handoff that results.

use super::Engine;
use super::intake::{Batch, Input};
use super::operation::CommitOptions;
use super::sessions::pending_sessions;
use crate::changes::{add_overview, ask, join, mark_up_to_date, match_notes, set_goal, stored_branch, take_brief};
use crate::error::Result;
use crate::handoff::{Handoff, Sources, view};
use crate::model::{SessionKey, TaskRef, Timestamp, Transcript};
use crate::plugin::Found;
use crate::project::Context;
use crate::record::Index;
use crate::store::{Draft, Snapshot};

/// How many sessions back the one that a session goes on with is looked for, since greetings may lie between them.
const PREDECESSORS: usize = 3;

/// What [`Engine::update`] is to take in.
#[derive(Default)]
#[must_use]
pub struct Update {
    inputs: Vec<Input>,
    earlier: Option<Earlier>,
    /// The branch whose handoff is wanted in place of the last session's. `Some(None)` is the checked-out one.
    branch: Option<Option<String>>,
    join: bool,
    overview: bool,
    from_turn: Option<usize>,
    goal: Option<String>,
    brief: Option<String>,
    next: Option<String>,
    keep_copy: bool,
}

/// The sessions among which to look for earlier ones, and whom to tell how far that has got.
type Earlier = (Vec<Found>, Box<dyn Fn(usize, usize) + Send + Sync>);

impl Update {
    /// An update that takes in nothing but edits and the repository's state.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a session. It is read only if it has changed since it was last digested.
    pub fn session(mut self, found: Found) -> Self {
        self.inputs.push(Input::Session(Box::new(found)));
        self
    }

    /// Adds a session that has already been read.
    pub fn transcript(mut self, transcript: Transcript) -> Self {
        self.inputs.push(Input::Transcript(Box::new(transcript)));
        self
    }

    /// Also takes in those of `sessions` that are this project's and ended no later than the ones that were added, as
    /// [`Engine::catch_up`] does.
    pub fn earlier(mut self, sessions: &[Found], progress: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        self.earlier = Some((sessions.to_vec(), Box::new(progress)));
        self
    }

    /// Gives the handoff of a branch, or with `None` of the checked-out one, as [`Engine::handoff`] would afterwards.
    /// [`Self::earlier`] then takes in later sessions too. Where the branch has no work and this update gives it none, the
    /// task of a session that was added takes its place, with a warning.
    pub fn of_branch(mut self, branch: Option<&str>) -> Self {
        self.branch = Some(branch.map(str::to_owned));
        self
    }

    /// Makes one task of the sessions.
    pub fn join(mut self) -> Self {
        self.join = true;
        self
    }

    /// Gives the handoff of the newest task, with the goal and state of the sessions' other tasks. They stay apart, and
    /// the page tells of them so until its own task is worked on again.
    pub fn overview(mut self) -> Self {
        self.overview = true;
        self
    }

    /// Says that the last session's present task began at the turn with this number. It is remembered.
    pub fn from_turn(mut self, number: usize) -> Self {
        self.from_turn = Some(number);
        self
    }

    /// Says what the task is, in the user's words. The next step stays as it is.
    pub fn goal(mut self, text: &str) -> Self {
        self.goal = Some(text.to_owned());
        self
    }

    /// Adds a brief: Markdown under a handoff's headings. A `# Title` is its description, and bare text its status.
    pub fn brief(mut self, markdown: &str) -> Self {
        self.brief = Some(markdown.to_owned());
        self
    }

    /// Sets a new goal, in the user's words. It is the next step until a session has worked on it.
    pub fn next(mut self, text: &str) -> Self {
        self.next = Some(text.to_owned());
        self
    }

    /// Also saves a copy that is named after the session and the task.
    pub fn keep_copy(mut self) -> Self {
        self.keep_copy = true;
        self
    }
}

impl Engine {
    /// Digests sessions, takes in a brief, and saves.
    ///
    /// It gives the handoff of the last session's task, or without sessions the checked-out branch's. A session that
    /// cannot be read is a failure if it is the only one, and otherwise a warning.
    pub fn update(&self, update: Update) -> Result<Handoff> {
        let Update { inputs, earlier, branch, join: joins, overview, from_turn, goal, brief, next, keep_copy } = update;
        let mut context = Context::new(&self.project);
        let last_end = inputs.iter().map(|input| input.session().updated).max();
        let last_end = last_end.filter(|_| branch.is_none()).unwrap_or(Timestamp::END);
        let mut batch = self.read_named(&context, inputs, from_turn)?;
        let keys = std::mem::take(&mut batch.keys);
        if let Some((sessions, progress)) = earlier {
            let mut pending =
                Vec::from_iter(pending_sessions(self, &sessions)?.into_iter().map(|pending| pending.found));
            pending.retain(|found| found.session.updated <= last_end && !keys.contains(&found.session.key()));
            if !pending.is_empty() {
                // The sessions that were asked for go first, so that an interruption leaves their handoff. Only those
                // just before them come earlier still, since a session can join only a task that is on record.
                let (nearest, older) = pending.split_at(pending.len().min(PREDECESSORS));
                self.catch_up(nearest, |read, _| progress(read, pending.len()))?;
                self.commit_batch(&context, &std::mem::replace(&mut batch, Batch::new(&self.store)))?;
                self.catch_up(older, |read, _| progress(nearest.len() + read, pending.len()))?;
                context = Context::new(&self.project);
            }
        }
        let changed =
            self.change(&context, CommitOptions { staging: Some(&batch.staging), patience: None }, |operation| {
                let context = operation.context;
                let transaction = &mut operation.transaction;
                batch.take_in(context, transaction);
                if joins {
                    join(transaction, &keys);
                    match_notes(context, transaction, &keys.iter().collect());
                }
                let of_branch = branch.as_ref().map(|name| task_of_branch(context, transaction, name.as_deref()));
                let has_words = brief.is_some() || next.is_some() || goal.is_some();
                let mut place = match of_branch.transpose()? {
                    Some(place) if keys.is_empty() || has_words || has_work(context, transaction, &place)? => place,
                    _ => task_to_show(context, transaction, &keys, joins || overview),
                };
                if let Some(markdown) = &brief {
                    take_brief(context, transaction, &mut place, markdown)?;
                }
                if let Some(text) = &next {
                    ask(context, transaction, &mut place, text)?;
                }
                if let Some(text) = &goal {
                    set_goal(context, transaction, &mut place, text)?;
                }
                if overview {
                    add_overview(context, transaction, &place, &keys);
                }
                mark_up_to_date(context, transaction, [&place]);
                transaction.touch(&place.branch);
                operation.deliver(&place, keep_copy)
            })?;
        changed.into_handoff(&self.project)
    }
}

fn task_of_branch(context: &Context, draft: &mut Draft, name: Option<&str>) -> Result<TaskRef> {
    let branch = name.map_or_else(|| Ok(context.git.head.clone()), |name| stored_branch(context, draft, name))?;
    Ok(context.current_task(&Index::new(draft.record()), &branch))
}

fn has_work(context: &Context, snapshot: &Snapshot, place: &TaskRef) -> Result<bool> {
    Ok(place.task.is_some() || view(&Sources::new(context, snapshot), place)?.is_some_and(|view| view.has_work()))
}

/// The task of the last of `sessions` that is more than small talk or, with none, the checked-out branch's. With
/// `prefers_head`, one on the checked-out branch goes first.
fn task_to_show(context: &Context, snapshot: &Snapshot, sessions: &[SessionKey], prefers_head: bool) -> TaskRef {
    let index = Index::new(snapshot.record());
    let head = &context.git.head;
    let places = sessions.iter().rev().filter_map(|session| index.last_place_of(session));
    let best = places.min_by_key(|place| (index.is_small_talk(place), !(prefers_head && place.branch == *head)));
    let place = best.unwrap_or_else(|| context.current_task(&index, head));
    if place.branch != *head && !prefers_head {
        context.project.warn(format!("the session's last turn was on {}, and {head} is checked out", place.branch));
    }
    place
}
