//! Tasks: chains of spans, with what was said about them.

use std::collections::HashMap;

use super::Record;
use super::dismissals::Dismissals;
use super::facts::{SessionSummary, Span, StoredBrief, Summarized, TaskChange, TaskFact};
use super::lineage::Lineage;
use crate::model::{Author, BranchId, SessionKey, TaskId, Timestamp};

/// A task, as far as it happened on one branch.
pub(crate) struct Task<'a> {
    pub(crate) id: &'a TaskId,
    /// In the order of their ends.
    pub(crate) spans: Vec<TaskSpan<'a>>,
    /// Oldest first.
    pub(crate) facts: Vec<&'a TaskFact>,
}

/// A span with its session.
#[derive(Clone, Copy)]
pub(crate) struct TaskSpan<'a> {
    pub(crate) session: &'a SessionSummary,
    pub(crate) span: &'a Span,
}

/// The tasks of each branch, in the order in which they began.
pub(super) fn tasks_by_branch<'a>(record: &'a Record, lineage: &Lineage<'a>) -> HashMap<&'a BranchId, Vec<Task<'a>>> {
    let mut tasks = HashMap::<(&BranchId, &TaskId), Task>::with_capacity(record.sessions.versions().len());
    for session in record.sessions.iter() {
        for span in &session.spans {
            let id = record.task_now(&span.task);
            let task = tasks.entry((lineage.branch_of(span), id)).or_insert_with(|| Task::new(id));
            task.spans.push(TaskSpan { session, span });
        }
    }
    for fact in record.task_facts.iter() {
        let id = record.task_now(&fact.task);
        tasks.entry((lineage.name_now(&fact.branch, fact.time), id)).or_insert_with(|| Task::new(id)).facts.push(fact);
    }
    let mut by_branch = HashMap::<_, Vec<Task>>::new();
    for ((branch, _), mut task) in tasks {
        if !task.spans.is_empty() || task.has_words() {
            task.spans.sort_by_key(|part| part.span.ended);
            task.facts.sort_by_key(|fact| fact.time);
            by_branch.entry(branch).or_default().push(task);
        }
    }
    for tasks in by_branch.values_mut() {
        tasks.sort_by_cached_key(|task| (task.began(), task.id));
    }
    by_branch
}

fn has_words(fact: &TaskFact) -> bool {
    matches!(fact.change, TaskChange::Opened | TaskChange::Brief(_) | TaskChange::Asked(_))
}

impl<'a> Task<'a> {
    fn new(id: &'a TaskId) -> Self {
        Self { id, spans: Vec::with_capacity(1), facts: Vec::new() }
    }

    /// The facts that `pick` wants, oldest first, each with its time.
    fn picked<T>(&self, pick: fn(&'a TaskChange) -> Option<T>) -> impl DoubleEndedIterator<Item = (Timestamp, T)> {
        self.facts.iter().filter_map(move |fact| Some((fact.time, pick(&fact.change)?)))
    }

    pub(crate) fn briefs(&self) -> impl DoubleEndedIterator<Item = (Timestamp, &'a StoredBrief)> {
        self.picked(|change| if let TaskChange::Brief(stored) = change { Some(&**stored) } else { None })
    }

    /// The briefs that hold an imported page.
    fn pages(&self) -> impl DoubleEndedIterator<Item = (Timestamp, &'a StoredBrief)> {
        self.briefs().filter(|(_, stored)| !stored.page.is_empty())
    }

    /// What the user asked for with `--next`.
    pub(crate) fn asked(&self) -> impl DoubleEndedIterator<Item = (Timestamp, &'a str)> {
        self.picked(|change| if let TaskChange::Asked(text) = change { Some(text.as_str()) } else { None })
    }

    /// When an overview was last asked for, and how far back it reaches.
    pub(crate) fn overview(&self) -> Option<(Timestamp, Timestamp)> {
        self.picked(|change| if let TaskChange::Overview(since) = change { Some(*since) } else { None }).next_back()
    }

    /// The open items that were deleted from its handoff.
    pub(crate) fn dismissed(&self) -> Dismissals {
        let keys = self.picked(|change| if let TaskChange::Dismissed(key) = change { Some(key) } else { None });
        keys.map(|(_, key)| key.as_str()).collect()
    }

    /// How far a summarizer has read in one of its sessions.
    pub(crate) fn summarized(&self, session: &SessionKey) -> Option<&'a Summarized> {
        let all = self.picked(|change| if let TaskChange::Summarized(seen) = change { Some(seen) } else { None });
        all.map(|(_, seen)| seen).rfind(|seen| seen.session == *session)
    }

    pub(crate) fn summarizer_failure(&self) -> Option<&'a str> {
        let mut all =
            self.picked(|change| if let TaskChange::SummarizerFailed(why) = change { Some(why) } else { None });
        all.next_back().map(|(_, why)| why.as_str())
    }

    /// The commit that its branch was at when it was last brought up to date.
    pub(crate) fn commit(&self) -> Option<&'a str> {
        let mut all =
            self.picked(|change| if let TaskChange::UpToDateAt(commit) = change { Some(commit) } else { None });
        all.next_back().map(|(_, commit)| commit.as_str())
    }

    fn opened(&self) -> Option<Timestamp> {
        self.facts.iter().find(|fact| fact.change == TaskChange::Opened).map(|fact| fact.time)
    }

    pub(crate) fn began(&self) -> Timestamp {
        self.spans.iter().map(|part| part.span.began).chain(self.opened()).min().unwrap_or_default()
    }

    pub(crate) fn updated(&self) -> Timestamp {
        let ended = self.spans.iter().map(|part| part.span.ended);
        let imported = self.pages().filter(|(_, stored)| stored.teammate.is_none()).map(|(time, _)| time);
        ended.chain(self.opened()).chain(imported).chain(self.asked().map(|(time, _)| time)).max().unwrap_or_default()
    }

    /// When it was last worked on, or given a brief.
    pub(crate) fn last_news(&self) -> Timestamp {
        self.briefs().map(|(time, _)| time).fold(self.updated(), Timestamp::max)
    }

    pub(crate) fn first_span(&self) -> Option<&'a Span> {
        self.spans.iter().map(|part| part.span).min_by_key(|span| span.began)
    }

    /// Whether one of its sessions went on until `time` or later.
    pub(crate) fn is_of_sessions_since(&self, time: Timestamp) -> bool {
        self.spans.iter().any(|part| part.session.updated >= time)
    }

    /// Whether it has sessions, and all of them pass `test`.
    pub(crate) fn has_only(&self, test: impl Fn(&SessionSummary) -> bool) -> bool {
        !self.spans.is_empty() && self.spans.iter().all(|part| test(part.session))
    }

    /// The teammates who have worked on it or said anything of it. One may come up several times.
    pub(crate) fn teammates(&self) -> impl Iterator<Item = &'a Author> {
        self.contributors().flatten()
    }

    /// Whether the user has had no part in it.
    pub(crate) fn is_teammates(&self) -> bool {
        self.contributors().all(|teammate| teammate.is_some())
    }

    /// Whose each span is, and each fact with words. `None` stands for the user.
    fn contributors(&self) -> impl Iterator<Item = Option<&'a Author>> {
        let of_facts = self.facts.iter().filter(|fact| has_words(fact)).map(|fact| fact.teammate.as_ref());
        self.spans.iter().map(|part| part.session.teammate.as_ref()).chain(of_facts)
    }

    /// Whether anyone has said anything of it outside its sessions.
    fn has_words(&self) -> bool {
        self.facts.iter().any(|fact| has_words(fact))
    }

    /// Whether all that it has is sessions in which nothing was asked or done.
    pub(crate) fn is_small_talk(&self) -> bool {
        !self.has_words() && self.spans.iter().all(|part| part.span.small_talk)
    }

    /// What it is about, in a line.
    pub(crate) fn gist(&self) -> &'a str {
        let briefs = || self.briefs().map(|(_, stored)| &stored.brief);
        let described = briefs().rev().map(|brief| brief.description.as_str());
        let asked = self.asked().rev().map(|(_, text)| text);
        let spans = self.spans.iter().map(|part| part.span).filter(|span| !span.gist.is_empty());
        let opening = spans.min_by_key(|span| span.began).map(|span| span.gist.as_str());
        let stated = briefs().flat_map(|brief| [brief.goal.as_str(), &brief.status]);
        // The sessions that went on with an imported task did not set it.
        let is_first = |time: &Timestamp| self.opened().is_some_and(|opened| opened <= *time);
        let imported = self.pages().filter(|(time, _)| is_first(time)).map(|(_, stored)| stored.brief.goal.as_str());
        described
            .chain(asked)
            .chain(imported)
            .chain(opening)
            .chain(stated)
            .find(|text| !text.is_empty())
            .unwrap_or_default()
    }
}
