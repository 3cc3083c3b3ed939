//! Writes handoffs where they are read: the store, the work tree and the targets.

use std::path::PathBuf;

use carry_redact::Redacted;

use super::briefs::description;
use super::deletions::struck;
use super::{Memory, Subject, named};
use crate::digest::Progress;
use crate::page::{self, Audience, View};
use crate::store::{Task, names};
use crate::targets::{self, Site};
use crate::{Found, Handoff, Result, Stop, Target};

impl Memory<'_> {
    pub(super) fn render(&self, subject: &Subject, view: &View, audience: &Audience, budget: usize) -> Redacted {
        let entries = entry_ids(view).concat();
        page::render(view, audience, budget, &self.project.redactor, |body| {
            names::hash(&[body, &subject.branch, &view.task, &entries], 12)
        })
    }

    pub(crate) fn handoff_file(&self, branch: &str) -> PathBuf {
        self.store.branch_folder(branch).join("handoff.md")
    }

    /// A task in a few words.
    pub(super) fn describe(&self, branch: &str, task: Option<&Task>) -> String {
        let gist = task.map(|task| struck(&self.branches[branch].deleted, task.gist(), task.began()));
        description(&self.project.redactor.redact(&gist.unwrap_or_default()))
    }

    /// A subject's handoff, marked stale if one of the `unread` sessions is newer.
    fn compose(&mut self, subject: &Subject, unread: &[Found]) -> Result<Option<(Handoff, View)>> {
        let Some(mut view) = self.view(subject)? else { return Ok(None) };
        if let Some(newer) = unread.iter().rfind(|found| self.has_newer_work(found, &subject.branch, view.ended)) {
            view.stale =
                Some(format!("a {} session has newer work, which `carry handoff` takes in", newer.provider.label()));
        }
        let task = subject.task.as_ref().and_then(|id| self.branches[&subject.branch].task(id));
        let handoff = Handoff {
            markdown: self.render(subject, &view, &Audience::Successor, self.project.options.budget),
            path: self.handoff_file(&subject.branch),
            copy: None,
            branch: named(&subject.branch),
            description: self.describe(&subject.branch, task),
            updated: view.updated.unwrap_or(self.branches[&subject.branch].since.min(self.now)),
            stale: view.stale.clone(),
            session: view.sessions.last().map(|facts| facts.key.clone()),
            usage: view.sessions.last().and_then(|facts| facts.usage),
            rate_limited: view.stop == Some(Stop::RateLimit),
            unanswered: is_unanswered(&view),
            subject: subject.clone(),
            entries: entry_ids(&view),
        };
        Ok(Some((handoff, view)))
    }

    /// Saves, and brings the files of the checked-out branch and of every changed one up to date.
    /// Gives the checked-out branch's handoff.
    pub(crate) fn publish(&mut self, unread: &[Found]) -> Result<Option<Handoff>> {
        self.find_merges()?;
        let head = self.head.clone();
        let mut active = None;
        // Composing stores a snapshot and may trace a branch, so it comes before the saving.
        let mut files = Vec::new();
        for branch in
            std::mem::take(&mut self.touched).into_iter().filter(|branch| *branch != head).chain([head.clone()])
        {
            let subject = self.current(&branch)?;
            active = self.compose(&subject, unread)?;
            files.push((self.handoff_file(&branch), active.as_ref().map(|(handoff, _)| handoff.markdown.clone())));
        }
        let copies = self.project.options.targets.iter().filter_map(Target::copy);
        self.ledger.copies.extend(copies.map(|copy| self.project.root.join(copy)));
        let shared = self.shared_text(active.as_ref().map(|(_, view)| view));
        self.save()?;
        for (file, markdown) in files {
            markdown
                .map_or_else(|| self.store.remove(&file), |markdown| self.store.write(&file, markdown.as_bytes()))?;
        }

        // The handoff is safe in the store, so a work tree that cannot be written is no failure.
        let is_in_project = self.project.or_warn(self.set_active(active.as_ref().map(|(handoff, _)| handoff)));
        self.sync_assistants(active.as_ref().map(|(handoff, _)| &handoff.markdown));
        if let Some((file, text)) = shared {
            self.project.or_warn(self.store.write(&file, text.as_bytes()));
        }
        let Some((mut handoff, _)) = active else { return Ok(None) };
        if is_in_project {
            handoff.path = self.active_file();
        }
        Ok(Some(handoff))
    }

    fn sync_assistants(&self, markdown: Option<&Redacted>) {
        let project = self.project;
        if self.store.is_dry() || !project.options.in_project || !project.root.is_dir() {
            return;
        }
        let common_dir = project.repository.as_ref().map(|repository| repository.common_dir());
        let site = Site { root: &project.root, common_dir, is_tracked: &|file| project.is_tracked(file) };
        targets::sync_assistants(&site, &project.options.targets, markdown)
            .into_iter()
            .for_each(|error| project.warn(error));
    }

    /// Publishes, and gives the subject's handoff. One that is not its branch's own gets a named copy to be read from.
    pub(crate) fn deliver(&mut self, subject: &Subject, keep_copy: bool, unread: &[Found]) -> Result<Handoff> {
        let active = self.publish(unread)?.filter(|handoff| handoff.subject == *subject);
        let mut handoff = match active {
            Some(handoff) => handoff,
            None => self.compose(subject, unread)?.ok_or_else(|| self.no_handoff(&subject.branch))?.0,
        };
        let is_current = self.current(&subject.branch)? == *subject;
        if keep_copy || !is_current {
            let copy = self.keep_copy(&handoff)?;
            handoff.path = if is_current { handoff.path } else { copy.clone() };
            handoff.copy = Some(copy);
            self.save()?;
        }
        Ok(handoff)
    }

    /// The stored branch that a user means by `name`.
    pub(crate) fn stored_branch(&mut self, name: &str) -> Result<String> {
        let exists = name == self.head
            || self.all_branches().iter().any(|stored| stored == name)
            || self.history(name).tip.is_some();
        if exists { Ok(name.to_owned()) } else { Err(self.no_handoff(name)) }
    }
}

fn entry_ids(view: &View) -> Vec<String> {
    view.rules.iter().chain(&view.decisions).map(|entry| entry.id.clone()).collect()
}

/// Whether a successor should set to work. What the user interrupted, they may not want finished.
fn is_unanswered(view: &View) -> bool {
    let is_wanted = |turn: usize| turn == 0 || view.stop != Some(Stop::Interrupt);
    // A session that opens with a plan has no request but that.
    let last = view.thread.requests.last().map(|request| request.turn).or(view.thread.plan.as_ref().map(|_| 1));
    view.progress != Progress::Answered && !view.is_request_deleted && last.is_some_and(is_wanted)
}
