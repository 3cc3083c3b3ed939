//! From a snapshot and what git says to a [`View`], and from that to Markdown. Nothing here changes anything.

mod compose;
mod deletions;
mod erase;
mod goal;
mod imported;
mod log_items;
mod news;
mod open_items;
mod others;
mod page;
mod repeats;
mod reports;
mod repository;
mod staleness;
mod state;
mod task;
mod view;

use std::path::PathBuf;

use carry_redact::Redacted;

pub(crate) use self::compose::{describe, description, view, view_of_user_rules};
pub(crate) use self::deletions::{DELETED, Deletions, Said, is_distinct, sentence_hash, visit_quotations};
pub(crate) use self::erase::erased_page;
pub(crate) use self::imported::{PAGE_CHARS, PIECE_CHARS, SavedPage, tells_of_a_failed_run};
pub(crate) use self::news::{News, news};
pub(crate) use self::page::{Audience, Heading, ITEM_CHARS, failure_item, render_repository};
pub(crate) use self::state::{Open, State};
pub(crate) use self::task::{split_read, task_view};
pub(crate) use self::view::{ListItem, LogItem, Prose, RepositoryView, View};
use crate::error::Result;
use crate::model::{BranchId, EntryId, SessionKey, Stop, TaskRef, Timestamp, Usage};
use crate::plugin::Found;
use crate::project::{Context, Project};
use crate::record::Index;
use crate::store::{Revision, Snapshot};
use crate::text::names;

/// A task's handoff.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Handoff {
    /// The page.
    pub markdown: Redacted,
    /// The file to read it from: the work tree's if it is the active one, else one in the store.
    pub path: PathBuf,
    /// The named copy, if one was saved.
    pub copy: Option<PathBuf>,
    /// Its branch. `None` outside git.
    pub branch: Option<String>,
    /// The task in at most eight words.
    pub description: String,
    /// The time of the last thing that it tells of.
    pub updated: Timestamp,
    /// Why it is out of date, if it is.
    pub stale: Option<String>,
    /// The task's newest session.
    pub session: Option<SessionKey>,
    /// The teammates whose pulled work it tells of.
    pub teammates: Vec<String>,
    /// How full that session's context is.
    pub usage: Option<Usage>,
    /// Whether that session was stopped by a rate limit.
    pub rate_limited: bool,
    /// When that limit resets, if the session records it.
    pub limit_resets: Option<Timestamp>,
    /// Whether there is a request that a successor should act on without being asked again.
    pub unanswered: bool,
    /// How many rules bind its task.
    pub rules_in_force: usize,
    /// How many rules of other tasks [`Engine::rules`](crate::Engine::rules) suggests.
    pub rules_suggested: usize,
    pub(crate) place: TaskRef,
    /// The log entries that it could show.
    pub(crate) entries: Vec<EntryId>,
}

impl Handoff {
    /// The handoff as it stands at `time`, for edits to be compared with.
    pub(crate) fn revision(&self, time: Timestamp) -> Revision {
        let TaskRef { branch, task } = self.place.clone();
        Revision { branch, task, time, entries: self.entries.clone(), markdown: self.markdown.to_string() }
    }
}

/// All that a handoff is made from.
pub(crate) struct Sources<'a> {
    pub(crate) context: &'a Context<'a>,
    pub(crate) snapshot: &'a Snapshot,
    pub(crate) index: Index<'a>,
}

impl<'a> Sources<'a> {
    pub(crate) fn new(context: &'a Context<'a>, snapshot: &'a Snapshot) -> Self {
        Self { context, snapshot, index: Index::new(snapshot.record()) }
    }

    pub(crate) fn current_task(&self, branch: &BranchId) -> TaskRef {
        self.context.current_task(&self.index, branch)
    }

    /// When a view's task was last added to or, if it has none, when its branch began.
    pub(crate) fn updated(&self, view: &View, branch: &BranchId) -> Timestamp {
        let since = self.index.lineage.origin(branch).map_or(self.context.now, |branch| branch.since);
        view.updated.unwrap_or(since.min(self.context.now))
    }
}

/// A task's handoff, and the view that it shows. `None` if there is nothing to say.
///
/// It is marked as stale if one of the `pending` sessions, which are newest first, has later work on its branch.
pub(crate) fn compose(sources: &Sources, place: &TaskRef, pending: &[Found]) -> Result<Option<(Handoff, View)>> {
    let Some(mut view) = view(sources, place)? else { return Ok(None) };
    if let Some(newer) = staleness::newer_session(sources, pending, &place.branch, view.ended) {
        let assistant = newer.provider.label();
        view.stale = Some(format!("a {assistant} session has newer work, which `carry handoff` takes in"));
    }
    let project = sources.context.project;
    let last_session = view.sessions.last();
    let handoff = Handoff {
        markdown: render(project, &place.branch, &view, &Audience::Successor, project.options.budget),
        path: sources.snapshot.layout.handoff(&place.branch),
        copy: None,
        branch: place.branch.to_name(),
        description: describe(sources, place),
        updated: sources.updated(&view, &place.branch),
        stale: view.stale.clone(),
        session: last_session.map(|facts| facts.key.clone()),
        teammates: view.teammates.iter().map(|teammate| teammate.to_string()).collect(),
        usage: last_session.and_then(|facts| facts.usage),
        rate_limited: view.stop == Some(Stop::RateLimit),
        limit_resets: view.limit_resets,
        unanswered: view.is_unanswered(),
        rules_in_force: view.rules.len(),
        rules_suggested: view.suggested_rules,
        place: place.clone(),
        entries: view.entry_ids().cloned().collect(),
    };
    Ok(Some((handoff, view)))
}

/// A view as Markdown of at most `budget` characters.
pub(crate) fn render(
    project: &Project,
    branch: &BranchId,
    view: &View,
    audience: &Audience,
    budget: usize,
) -> Redacted {
    let entries: String = view.entry_ids().map(|id| &**id).collect();
    let task = view.task.as_deref().unwrap_or_default();
    let revise = |body: &str| names::hash(&[body, &branch.to_string(), task, &entries], 12);
    page::write_page(view, audience, budget, &project.redactor, revise)
}
