//! Which task a session belongs to, and which task a branch's handoff is about.

use super::intake::days;
use super::{Memory, Subject};
use crate::digest::{Digest, Lead, goes_on};
use crate::page::View;
use crate::store::{Digests, Part, SessionRecord, Task, names};
use crate::text::topics;
use crate::{Result, SessionKey};

impl Memory<'_> {
    /// The task that a branch's handoff is about: the newest, with one begun in the working folder preferred.
    pub(crate) fn current(&mut self, branch: &str) -> Result<Subject> {
        self.current_without(branch, None)
    }

    /// The same, as a session that is just starting should see it.
    pub(super) fn current_without(&mut self, branch: &str, session: Option<&SessionKey>) -> Result<Subject> {
        let (folder, patience) = (&self.project.folder, days(self.project.options.stale_days));
        let is_only = |task: &Task, test: &dyn Fn(&Part) -> bool| !task.parts.is_empty() && task.parts.iter().all(test);
        let tasks =
            self.branch(branch)?.tasks.iter().filter(|task| !is_only(task, &|part| Some(&part.session) == session));
        let newness = |task: &&Task| ((!task.is_small_talk(), !is_only(task, &|part| part.headless)), task.updated());
        let newest = tasks.clone().max_by_key(newness);
        let begun_here = tasks
            .filter(|task| task.parts.iter().min_by_key(|part| part.began).is_none_or(|part| part.folder == *folder));
        let near = begun_here.max_by_key(newness).zip(newest).filter(|(near, newest)| {
            newness(near).0 == newness(newest).0 && newest.updated().since(near.updated()) <= patience
        });
        Ok(Subject {
            branch: branch.to_owned(),
            task: near.map(|(near, _)| near).or(newest).map(|task| task.id.clone()),
        })
    }

    /// A session's task, on the branch that it was last on.
    pub(crate) fn subject_of(&mut self, session: &SessionKey) -> Result<Option<Subject>> {
        let Some(record) = self.ledger.session(session).cloned() else { return Ok(None) };
        let task = self.ledger.task_now(&record.task).to_owned();
        for branch in self.branches_in(&record).into_iter().rev() {
            if self
                .branch(&branch)?
                .task(&task)
                .is_some_and(|task| task.parts.iter().any(|part| part.session == *session))
            {
                return Ok(Some(Subject { branch, task: Some(task) }));
            }
        }
        Ok(None)
    }

    /// Whether nothing was asked or done in a subject's task.
    pub(crate) fn is_small_talk(&self, subject: &Subject) -> bool {
        let branch = self.branches.get(&subject.branch);
        branch.zip(subject.task.as_ref()).and_then(|(branch, id)| branch.task(id)).is_some_and(Task::is_small_talk)
    }

    /// The subject's task, which is made if the branch has none.
    pub(super) fn task_mut(&mut self, subject: &mut Subject) -> Result<&mut Task> {
        let (now, is_new) = (self.now, subject.task.is_none());
        let id = subject.task.get_or_insert_with(|| names::hash(&[&subject.branch, &now.to_string()], 8));
        self.touched.insert(subject.branch.clone());
        let task = self.branch(&subject.branch)?.task_mut(id);
        if is_new || task.is_empty() {
            task.created = Some(now);
        }
        Ok(task)
    }

    /// The branches that a session has been on, by today's names, in order.
    pub(super) fn branches_in(&self, record: &SessionRecord) -> Vec<String> {
        let names = record.branches.iter().map(|(time, name)| self.ledger.branch_now(name, *time).to_owned());
        let names: Vec<String> = names.collect();
        if names.is_empty() { vec![self.head.clone()] } else { names }
    }

    /// The task that a session goes on with, or else one of its own.
    pub(super) fn task_of(
        &mut self,
        key: &SessionKey,
        earlier: Option<&SessionRecord>,
        lead: Option<&Lead>,
        digests: &Digests,
    ) -> Result<String> {
        let own = names::hash(&[&key.source, &key.id], 8);
        if let Some(task) = earlier.map(|record| self.ledger.task_now(&record.task)).filter(|task| *task != own) {
            return Ok(task.to_owned());
        }
        let Some((branch, digest)) = digests.branches.iter().min_by_key(|(_, digest)| digest.began) else {
            return Ok(own);
        };
        let continued = match lead {
            Some(Lead::Resumed(task)) => Some(self.ledger.task_now(task).to_owned()),
            _ => match self.forked_from(key, branch, digest)? {
                Some(task) => Some(task),
                None => self.went_on_with(key, lead, branch, digest)?,
            },
        };
        // That a session goes on with a task may show only after some turns.
        if let (Some(task), Some(record)) = (&continued, earlier) {
            self.absorb(task, &own, &self.branches_in(record))?;
        }
        Ok(continued.unwrap_or(own))
    }

    /// A fork repeats its origin's first turn, to the millisecond.
    fn forked_from(&mut self, key: &SessionKey, branch: &str, digest: &Digest) -> Result<Option<String>> {
        let gist = digest.goal().map(|goal| super::intake::gist(&goal.typed()));
        let is_origin = |part: &Part| {
            part.session != *key
                && part.session.source == key.source
                && part.began == digest.began
                && Some(&part.gist) == gist.as_ref()
        };
        Ok(self.branch(branch)?.tasks.iter().find(|task| task.parts.iter().any(is_origin)).map(|task| task.id.clone()))
    }

    /// The task whose handoff a session was given, if it plainly went on with that work.
    fn went_on_with(
        &mut self,
        key: &SessionKey,
        lead: Option<&Lead>,
        branch: &str,
        digest: &Digest,
    ) -> Result<Option<String>> {
        let given =
            self.ledger.starts.iter().find(|start| start.session == *key).and_then(|start| start.task.as_deref());
        let task = match given.map(|task| self.ledger.task_now(task).to_owned()) {
            Some(task) => Some(task),
            None if lead == Some(&Lead::Read) => {
                let earlier = self.branch(branch)?.tasks.iter().filter(|task| task.began() < digest.began);
                earlier.max_by_key(|task| (!task.is_small_talk(), task.updated())).map(|task| task.id.clone())
            }
            None => None,
        };
        let view = self.task_view(&Subject { branch: branch.to_owned(), task: task.clone() })?;
        Ok(task.filter(|_| plainly_goes_on(digest, &view)))
    }

    /// Puts a session's parts on their branches, in place of its earlier ones.
    pub(super) fn replace_parts(
        &mut self,
        key: &SessionKey,
        earlier: Option<&SessionRecord>,
        task: &str,
        parts: Vec<(String, Part)>,
    ) -> Result<()> {
        let mut removed = Vec::new();
        for name in earlier.map(|record| self.branches_in(record)).unwrap_or_default() {
            for task in &mut self.branch(&name)?.tasks {
                removed.extend(task.parts.extract_if(.., |part| part.session == *key).map(|part| (name.clone(), part)));
            }
            self.touched.insert(name);
        }
        for (name, mut part) in parts {
            part.summarized = removed.iter().find(|(branch, _)| *branch == name).and_then(|(_, old)| old.summarized);
            let parts = &mut self.branch(&name)?.task_mut(task).parts;
            parts.retain(|known| known.session != *key);
            parts.insert(parts.partition_point(|known| known.ended <= part.ended), part);
            self.mark_current(&Subject { branch: name, task: Some(task.to_owned()) })?;
        }
        self.branches.values_mut().for_each(|branch| branch.tasks.retain(|task| !task.is_empty()));
        Ok(())
    }

    /// Notes that a task's handoff is up to date with its branch's commits.
    pub(crate) fn mark_current(&mut self, subject: &Subject) -> Result<()> {
        let Some(id) = &subject.task else { return Ok(()) };

        self.branch(&subject.branch)?.task_mut(id).commit = self.tip(&subject.branch);
        self.touched.insert(subject.branch.clone());
        Ok(())
    }

    /// Makes one task of the tasks of these sessions.
    pub(crate) fn join(&mut self, sessions: &[SessionKey]) -> Result<()> {
        let mut records: Vec<SessionRecord> = Vec::new();
        for key in sessions {
            if !self.subject_of(key)?.is_some_and(|subject| self.is_small_talk(&subject)) {
                records.extend(self.ledger.session(key).cloned());
            }
        }
        records.sort_by_key(|record| record.session.created);
        let Some(first) = records.first().map(|record| self.ledger.task_now(&record.task).to_owned()) else {
            return Ok(());
        };
        let branches = self.all_branches();
        for record in &records {
            let task = self.ledger.task_now(&record.task).to_owned();
            self.absorb(&first, &task, &branches)?;
        }
        Ok(())
    }

    fn absorb(&mut self, into: &str, from: &str, branches: &[String]) -> Result<()> {
        if into == from {
            return Ok(());
        }
        self.ledger.joined.values_mut().filter(|task| *task == from).for_each(|task| into.clone_into(task));
        self.ledger.joined.insert(from.to_owned(), into.to_owned());
        for name in branches {
            let branch = self.branch(name)?;
            let Some(old) = branch.tasks.extract_if(.., |task| task.id == from).last() else { continue };
            let task = branch.task_mut(into);
            task.parts.extend(old.parts);
            task.parts.sort_by_key(|part| part.ended);
            task.briefs.extend(old.briefs);
            task.briefs.sort_by_key(|brief| brief.time);
            task.asked.extend(old.asked);
            task.dismissed.extend(old.dismissed);
            task.created = task.created.or(old.created);
            self.touched.insert(name.clone());
        }
        Ok(())
    }
}

/// Being shown a handoff is not enough: `/clear` is also how people start something new.
fn plainly_goes_on(digest: &Digest, earlier: &View) -> bool {
    let Some(first) = digest.requests.iter().take(3).find(|request| !request.is_bare() || goes_on(&request.typed()))
    else {
        return false;
    };
    let (words, thread) = (first.typed(), &earlier.thread);
    let asked = topics(&words);
    let shared = |text: &str| topics(text).intersection(&asked).count();
    let last_request = thread
        .requests
        .last()
        .filter(|_| earlier.progress != crate::digest::Progress::Answered)
        .map(|request| request.typed());
    let open = earlier.pending.iter().chain(&earlier.questions).map(|note| note.text.clone());
    let mut open = open.chain(last_request).chain(earlier.brief_next_step.as_ref().map(|prose| prose.text.clone()));
    let takes_up = |item: String| shared(&item) >= 2 && shared(&item) * 2 >= topics(&item).len().min(asked.len());
    let same_files = digest.files.0.iter().any(|file| thread.files.0.iter().any(|earlier| earlier.path == file.path));
    let same_subject =
        || thread.goal.is_some_and(|goal| shared(&thread.requests[goal].typed()) >= 2.max(asked.len() / 2));
    goes_on(&words) || open.any(takes_up) || (same_files && same_subject())
}
