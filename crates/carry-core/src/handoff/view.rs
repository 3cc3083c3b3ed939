//! Everything that one handoff could say.

use std::collections::BTreeSet;

use super::imported::Imported;
use crate::digest::{Activity, Commit, Failure, Files, LooseEnd, Plan, Progress, Request, SessionFacts, Undone};
use crate::model::{Author, BranchId, EntryId, Origin, Scope, SessionKey, Stop, TaskId, Timestamp};
use crate::plugin::RepositoryState;
use crate::record::Dismissals;
use crate::text::key;

#[derive(Default)]
pub(crate) struct View {
    pub(crate) project: String,
    pub(crate) branch: Option<String>,
    pub(crate) task: Option<TaskId>,
    pub(crate) updated: Option<Timestamp>,
    /// When the last session's last turn ended. An edit or a brief may be later.
    pub(crate) ended: Option<Timestamp>,
    /// When the user last spoke or the assistant last did work.
    pub(crate) last_work: Timestamp,
    pub(crate) stop: Option<Stop>,
    pub(crate) limit_resets: Option<Timestamp>,
    pub(crate) stale: Option<String>,
    pub(crate) work: Work,
    /// How far the last request got.
    pub(crate) progress: Progress,
    /// Whether the session that was handed the last request answered in words alone.
    pub(crate) only_replied: bool,
    /// Whether the last request was deleted from the page, with nothing put in its place.
    pub(crate) is_request_deleted: bool,
    /// Whether the last turn depends on a call that is still running.
    pub(crate) is_waiting: bool,
    pub(crate) loose_end: Option<LooseEnd>,
    /// The last reply, after the one before it if it says little.
    pub(crate) status: Vec<String>,
    /// What was said on the way to those replies, newest first.
    pub(crate) findings: Vec<String>,
    /// How many of the findings led to the reply before the last.
    pub(crate) findings_before: usize,
    /// The last steps of an unfinished turn, oldest first.
    pub(crate) trail: Vec<String>,
    /// Its last command with the output that nobody has read.
    pub(crate) unread: Option<String>,
    pub(crate) recap: Option<String>,
    /// What a recent subagent reported.
    pub(crate) report: Option<String>,
    pub(crate) brief_goal: Option<Prose>,
    pub(crate) brief_status: Option<Prose>,
    pub(crate) brief_next_step: Option<Prose>,
    pub(crate) rules: Vec<LogItem>,
    /// How many rules of other tasks are suggested.
    pub(crate) suggested_rules: usize,
    /// Rules that were taken out of force.
    pub(crate) withdrawn: Vec<String>,
    pub(crate) decisions: Vec<LogItem>,
    pub(crate) pending: Vec<ListItem>,
    pub(crate) questions: Vec<ListItem>,
    pub(crate) gotchas: Vec<ListItem>,
    /// The list items that the user deleted.
    pub(crate) dismissed: Dismissals,
    pub(crate) activity: Activity,
    pub(crate) repository: Option<RepositoryView>,
    pub(crate) background: Option<Background>,
    /// Oldest first.
    pub(crate) sessions: Vec<SessionFacts>,
    /// The teammates whose work it tells of.
    pub(crate) teammates: BTreeSet<Author>,
    /// Whose the last session is, if not the user's.
    pub(crate) last_teammate: Option<Author>,
    /// How many sessions from the middle of a very long task it knows nothing of, beyond their rules and decisions.
    pub(crate) unread_sessions: usize,
    pub(crate) summarizer_failure: Option<String>,
    pub(crate) notes: Vec<ListItem>,
    pub(crate) reasoning: Vec<String>,
    /// Newest first. In an overview, those that are not done go before the others.
    pub(crate) other_tasks: Vec<OtherTask>,
    /// How many more there are of those that it should tell of.
    pub(crate) unnamed_tasks: usize,
    /// The page that its task was imported from.
    pub(crate) imported: Option<Imported>,
}

impl View {
    /// The ids of the rules and decisions that its page could show.
    pub(crate) fn entry_ids(&self) -> impl Iterator<Item = &EntryId> {
        let own = self.rules.iter().chain(&self.decisions).filter(|entry| !self.has_imported_line(entry));
        own.map(|entry| &entry.id).chain(self.imported.iter().flat_map(|imported| &imported.entries))
    }

    /// Whether a line of its imported page stands for a rule or a decision.
    pub(super) fn has_imported_line(&self, entry: &LogItem) -> bool {
        self.imported.as_ref().is_some_and(|imported| imported.entries.contains(&entry.id))
    }

    /// The open items or notes that no line of its imported page stands for.
    pub(super) fn not_imported<'a>(&self, items: &'a [ListItem]) -> Vec<&'a ListItem> {
        let is_imported =
            |item: &ListItem| self.imported.as_ref().is_some_and(|it| it.items.contains(&key(&item.text)));
        items.iter().filter(|item| !is_imported(item)).collect()
    }

    /// Whether it tells of any work, and not just of rules and decisions.
    pub(crate) fn has_work(&self) -> bool {
        self.task.is_some() || self.background.is_some() || !(self.pending.is_empty() && self.questions.is_empty())
    }

    /// The assistants of its sessions, each named once: `Codex and Gemini CLI`.
    pub(crate) fn assistants(&self) -> String {
        let mut seen = BTreeSet::new();
        let names = self.sessions.iter().map(|session| session.assistant.as_str()).filter(|name| seen.insert(*name));
        Vec::from_iter(names).join(" and ")
    }

    /// The rules that outlast its task.
    pub(crate) fn lasting_rules(&self) -> Vec<&LogItem> {
        self.rules.iter().filter(|rule| rule.scope.lasts()).collect()
    }

    /// The teammate who made the last request, or whose session had only a plan.
    pub(super) fn last_asker(&self) -> Option<&Author> {
        self.work.requests.last().map_or(self.last_teammate.as_ref(), |request| request.teammate.as_ref())
    }

    /// Whether a successor should set to work. What the user interrupted, they may not want finished, and what a
    /// teammate asked for, they may not want at all.
    pub(super) fn is_unanswered(&self) -> bool {
        let was_interrupted = self.stop == Some(Stop::Interrupt);
        let is_wanted = match self.work.requests.last() {
            Some(request) => request.turn.is_none() || !was_interrupted,
            // A session that opens with a plan has no request but that.
            None => self.work.plan.is_some() && !was_interrupted,
        };
        is_wanted
            && self.last_asker().is_none()
            && (self.progress != Progress::Answered || self.is_waiting)
            && !self.is_request_deleted
    }

    /// Whether an open item was deleted from the page.
    pub(crate) fn is_dismissed(&self, item: &ListItem) -> bool {
        self.dismissed.has(&item.text)
    }
}

/// What was asked and done in a task on one branch.
#[derive(Default)]
pub(crate) struct Work {
    pub(crate) requests: Vec<Request>,
    pub(crate) omitted_requests: usize,
    /// Which of `requests` set the task.
    pub(crate) goal: Option<usize>,
    /// At which of them the work seems to have moved on from there.
    pub(crate) moved: Option<usize>,
    pub(crate) plan: Option<Plan>,
    pub(crate) summary: Option<String>,
    pub(crate) failures: Vec<Failure>,
    /// Oldest first, as are the commits.
    pub(crate) undone: Vec<Undone>,
    pub(crate) commits: Vec<Commit>,
    pub(crate) files: Files,
}

/// A task beside the one that a page is about.
pub(crate) struct OtherTask {
    pub(crate) goal: String,
    /// `None` if it has no session.
    pub(crate) state: Option<&'static str>,
    pub(crate) is_done: bool,
    /// Whether one of the page's own sessions worked on it.
    pub(crate) is_of_same_session: bool,
    /// A teammate who has worked on it.
    pub(crate) teammate: Option<Author>,
    /// The start of its status, where the page is to have that.
    pub(crate) outcome: String,
    pub(crate) updated: Timestamp,
    /// `None` if it is on the page's own branch.
    pub(crate) branch: Option<String>,
    pub(crate) details: Option<TaskDetails>,
}

/// What an overview says of a task, so that it can be taken up.
pub(crate) struct TaskDetails {
    /// Its last request, if that is open.
    pub(crate) request: String,
    pub(crate) open: Vec<String>,
    pub(crate) gotchas: Vec<String>,
    /// The rules that bind it alone, unless it is done.
    pub(crate) rules: Vec<String>,
    pub(crate) files: Vec<String>,
    pub(crate) session: Option<SessionKey>,
}

/// Part of a brief.
pub(crate) struct Prose {
    pub(crate) text: String,
    /// Who wrote it and when.
    pub(crate) tag: String,
    /// When it was written.
    pub(super) time: Timestamp,
    /// Whether no work has been done since.
    pub(crate) current: bool,
}

/// An open item or a note.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ListItem {
    pub(crate) text: String,
    pub(crate) tag: Option<String>,
    /// Who wrote it, if it comes from a brief.
    pub(crate) origin: Option<Origin>,
}

impl ListItem {
    pub(crate) fn new(text: impl Into<String>, tag: Option<&str>) -> Self {
        Self { text: text.into(), tag: tag.map(str::to_owned), origin: None }
    }
}

/// A rule or a decision that is in force.
pub(crate) struct LogItem {
    pub(crate) id: EntryId,
    pub(crate) text: String,
    pub(crate) time: Timestamp,
    pub(crate) branch: BranchId,
    pub(crate) origin: Origin,
    /// Who stated it, if not the user.
    pub(crate) teammate: Option<Author>,
    pub(crate) scope: Scope,
    pub(crate) of_this_task: bool,
    /// Whether it was recorded, edited, kept or noted, and not just detected.
    pub(crate) is_judged: bool,
    /// Higher for judged and repeated ones.
    pub(crate) weight: usize,
}

impl LogItem {
    /// When, where and by whom it was stated.
    pub(super) fn tag(&self, extent: Option<&str>) -> String {
        let teammate = self.teammate.as_ref().map(Author::credit);
        let origin = teammate.as_deref().or((self.origin != Origin::Assistant).then(|| self.origin.label()));
        let date = self.time.date();
        // A rule for all projects may have been stated on another's branch.
        let branch = self.branch.name().filter(|_| self.scope != Scope::User);
        // A long name must not push out whose it is.
        let branch = branch.filter(|name| self.teammate.is_none() || name.len() <= 40);
        [Some(date.as_str()), branch, origin, extent].into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    /// Whether the user stated it in a session or by hand, so that its tag can go when space is short.
    pub(super) fn is_users(&self) -> bool {
        let is_chosen = matches!(self.origin, Origin::User | Origin::Answer) || (self.is_judged && self.scope.lasts());
        is_chosen && self.teammate.is_none()
    }
}

pub(crate) enum RepositoryView {
    Read {
        state: Box<RepositoryState>,
        /// How many uncommitted changes there are beyond those in `state`.
        unlisted: usize,
        /// When it was read, if the branch is no longer checked out.
        as_of: Option<Timestamp>,
        /// Edits that git shows no sign of.
        unseen: Vec<String>,
    },
    Unreadable(String),
}

/// The work that a branch grew out of.
pub(crate) struct Background {
    pub(crate) branch: BranchId,
    pub(crate) task: Option<TaskId>,
    pub(crate) same_session: bool,
    pub(crate) work: Work,
}
