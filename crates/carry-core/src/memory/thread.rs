//! Lays a task's sessions and briefs end to end.

use super::{Memory, Subject, deletions};
use crate::digest::{Digest, Failures, Files, Progress, Questions, Request};
use crate::page::{Note, Prose, SessionFacts, Thread, View};
use crate::store::{Digests, StoredBrief, Task};
use crate::text::{code, key, topics};
use crate::{Brief, Origin, PromptKind, Result, Timestamp, TodoStatus};

/// A task's digests on one branch, in the order of their ends.
pub(super) struct Chain {
    pub(super) digests: Vec<Digest>,
    pub(super) sessions: Vec<SessionFacts>,
    /// The branch that the last session was on before it came to this one.
    pub(super) came_from: Option<String>,
}

impl Memory<'_> {
    pub(super) fn chain(&self, task: &Task) -> Result<Chain> {
        let mut chain = Chain { digests: Vec::new(), sessions: Vec::new(), came_from: None };
        for part in &task.parts {
            let Some(Digests { facts, mut branches }) = self.store.read_json(&self.store.digest_file(&part.session))?
            else {
                continue;
            };
            let Some(at) = branches.iter().position(|(name, _)| *name == part.digest) else { continue };
            let (_, digest) = branches.remove(at);
            let before = branches.iter().rfind(|(_, other)| other.began < digest.began && other.progress.is_some());
            chain.came_from = before.map(|(name, other)| self.ledger.branch_now(name, other.ended).to_owned());
            chain.digests.push(digest);
            chain.sessions.push(facts);
        }
        Ok(chain)
    }

    /// What a task's own sessions and briefs say. The log, git and other branches are added by [`Self::view`].
    pub(super) fn task_view(&mut self, subject: &Subject) -> Result<View> {
        Ok(self.task_view_with_origin(subject)?.0)
    }

    /// The same, with the branch that the task's only session came from.
    pub(super) fn task_view_with_origin(&mut self, subject: &Subject) -> Result<(View, Option<String>)> {
        let branch = self.branch(&subject.branch)?;
        let Some(task) = subject.task.as_ref().and_then(|id| branch.task(id)).cloned() else {
            return Ok(Default::default());
        };
        let Chain { digests, sessions, came_from } = self.chain(&task)?;
        let worked = digests.iter().rfind(|digest| digest.progress.is_some());
        let asked = task.asked.iter().map(|(time, _)| *time).max();
        let is_asked_anew = asked > worked.map(|digest| digest.last_work);
        let mut view = View {
            task: task.id.clone(),
            updated: Some(task.updated().max(task.briefs.last().map(|brief| brief.time).unwrap_or_default())),
            ended: task.parts.last().map(|part| part.ended),
            stop: digests.last().and_then(|digest| digest.stop.clone()),
            progress: worked.and_then(|digest| digest.progress).filter(|_| !is_asked_anew).unwrap_or_default(),
            thread: thread(&digests, &task.asked),
            status: digests
                .iter()
                .rev()
                .map(|digest| &digest.status)
                .find(|status| !status.is_empty())
                .cloned()
                .unwrap_or_default(),
            pending: pending(&digests),
            questions: questions(&digests),
            gotchas: digests
                .iter()
                .rev()
                .take(3)
                .flat_map(|digest| &digest.dead_ends)
                .map(|text| Note::new(text, None))
                .collect(),
            reasoning: worked.map(|digest| digest.reasoning.clone()).unwrap_or_default(),
            dismissed: task.dismissed.clone(),
            summarizer_failure: task.summarizer_failure.clone(),
            sessions,
            ..View::default()
        };
        digests.iter().for_each(|digest| view.activity.extend(&digest.activity));
        let last_work = digests.iter().map(|digest| digest.last_work).chain(asked).max().unwrap_or_default();
        add_briefs(&mut view, &task.briefs, last_work, asked);
        deletions::strike_view(&self.branches[&subject.branch].deleted, &mut view);
        Ok((view, came_from.filter(|_| task.parts.len() == 1)))
    }
}

fn thread(digests: &[Digest], asked: &[(Timestamp, String)]) -> Thread {
    let given = asked.iter().map(|(time, text)| Request::new(0, *time, PromptKind::Typed, text));
    let mut requests: Vec<Request> =
        digests.iter().flat_map(|digest| digest.requests.iter().cloned()).chain(given).collect();
    requests.sort_by_key(|request| request.time);
    // A fork repeats the turns of its origin.
    requests.dedup_by(|later, earlier| {
        (later.time, later.turn, &later.pieces) == (earlier.time, earlier.turn, &earlier.pieces)
    });

    let first = digests.iter().min_by_key(|digest| digest.began);
    let plan = digests.iter().rev().find_map(|digest| digest.plan.clone());
    let summary = first.and_then(|digest| digest.summary.clone());
    let is_set_by_plan = plan.as_ref().is_some_and(|plan| plan.opens)
        && first.is_some_and(|digest| digest.plan.as_ref().is_some_and(|plan| plan.opens));
    let set = requests.iter().take(12).position(Request::sets_task).filter(|_| !is_set_by_plan && summary.is_none());
    // A session that was resumed to do an open request has no words of its own to show that it did.
    let resumed = digests.iter().filter(|digest| !digest.status.is_empty()).map(|digest| digest.began).max();
    requests.iter_mut().filter(|request| Some(request.time) < resumed).for_each(|request| request.cut_off = false);
    let mut failures = Failures::default();
    digests.iter().for_each(|digest| failures.extend(&digest.failures, &digest.files));
    Thread {
        goal: requests.iter().rposition(|request| request.turn == 0).or(set),
        requests,
        omitted_requests: digests.iter().map(|digest| digest.omitted_requests).sum(),
        plan,
        summary,
        failures: failures.open,
        files: Files::fold(digests.iter().flat_map(|digest| digest.files.0.iter().cloned())),
    }
}

fn pending(digests: &[Digest]) -> Vec<Note> {
    let mut pending = Vec::new();
    // A later session's list overrules an earlier one's for the items that it has too.
    let mut listed: Vec<&str> = Vec::new();
    for (age, digest) in digests.iter().rev().filter(|digest| digest.progress.is_some()).enumerate() {
        let is_overruled = |text: &str| listed.iter().any(|later| is_alike(later, text));
        for todo in digest.todos.iter().filter(|todo| todo.status != TodoStatus::Done && !is_overruled(&todo.text)) {
            let begun = (todo.status == TodoStatus::InProgress).then_some("in progress");
            pending.push(Note::new(&todo.text, if age > 0 { Some("from an earlier session's list") } else { begun }));
        }
        listed.extend(digest.todos.iter().map(|todo| todo.text.as_str()));
        if age == 0 {
            let is_open = digest.todos.is_empty() && digest.progress != Some(Progress::Answered);
            let steps = digest
                .plan
                .iter()
                .filter(|plan| is_open || (digest.todos.is_empty() && !plan.begun))
                .flat_map(|plan| &plan.steps);
            pending.extend(steps.map(|step| Note::new(step, Some("planned; no record says whether it is done"))));
            pending.extend(
                digest.running.iter().map(|command| Note::new(code(command), Some("left running in the background"))),
            );
        }
    }
    pending
}

fn is_alike(one: &str, other: &str) -> bool {
    let (about, other_about) = (topics(one), topics(other));
    key(one) == key(other) || about.intersection(&other_about).count() * 4 > about.len().max(other_about.len()) * 3
}

fn questions(digests: &[Digest]) -> Vec<Note> {
    let mut open = Questions::default();
    for digest in digests {
        digest.requests.iter().for_each(|request| open.hear(&request.typed()));
        open.extend(&digest.questions);
    }
    open.texts().map(|text| Note::new(text, None)).collect()
}

/// The newest brief that has a part gives it. Edits add to lists, where a whole new brief replaces the last one's.
fn add_briefs(view: &mut View, briefs: &[StoredBrief], last_work: Timestamp, asked: Option<Timestamp>) {
    let tag = |stored: &StoredBrief| format!("{} · {}", stored.time.date(), stored.origin.label());
    let prose = |part: fn(&Brief) -> &String, after: Option<Timestamp>| {
        let stored = briefs.iter().rfind(|stored| !part(&stored.brief).is_empty() && Some(stored.time) >= after)?;
        Some(Prose { text: part(&stored.brief).clone(), tag: tag(stored), current: stored.time >= last_work })
    };
    // A goal carries on through the task, until the user sets another.
    view.brief_goal = prose(|brief| &brief.goal, asked).map(|goal| Prose { current: true, ..goal });
    view.brief_status = prose(|brief| &brief.status, None);
    view.brief_next_step = prose(|brief| &brief.next_step, asked);

    let adds = |stored: &StoredBrief| matches!(stored.origin, Origin::Edited | Origin::Memory);
    let extend = |notes: &mut Vec<Note>, part: &dyn Fn(&StoredBrief) -> &Vec<String>| {
        let newest = briefs
            .iter()
            .rposition(|stored| !adds(stored) && (stored.origin == Origin::Summarizer || !part(stored).is_empty()));
        for (_, stored) in briefs.iter().enumerate().filter(|(at, stored)| adds(stored) || newest == Some(*at)) {
            let tag = if stored.time >= last_work { stored.origin.label().to_owned() } else { tag(stored) };
            for text in part(stored) {
                if notes.iter().all(|known| key(&known.text) != key(text)) {
                    notes.push(Note::new(text, Some(&tag)));
                }
            }
        }
    };
    extend(&mut view.pending, &|stored| &stored.brief.pending);
    extend(&mut view.questions, &|stored| &stored.brief.questions);
    extend(&mut view.gotchas, &|stored| &stored.brief.gotchas);
    extend(&mut view.notes, &|stored| &stored.notes);
}
