//! Keeps away the sentences that were deleted or rewritten where a handoff quotes a session.
//!
//! A digest is made anew from its transcript, so it cannot hold an edit. The record keeps a hash of each such sentence.

use std::collections::HashMap;

use super::view::{OtherTask, View, Work};
use crate::language::Piece;
use crate::model::{BranchId, PromptKind, Timestamp};
use crate::record::{Index, Task};
use crate::text::{key, names, sentences};

/// Stands for a last request of which nothing is left.
pub(crate) const DELETED: &str = "[deleted by an edit]";

/// Whose words a text has, and their time.
#[derive(Clone, Copy)]
pub(crate) enum Said {
    ByUser(Timestamp),
    ByOther(Timestamp),
}

type Visit<'a> = &'a mut dyn FnMut(&mut String, Said);

/// The hash of each sentence that was deleted on a branch, with the time up to which it stays out.
#[derive(Default)]
pub(crate) struct Deletions<'a>(HashMap<&'a str, Timestamp>);

pub(crate) fn sentence_hash(sentence: &str) -> String {
    names::hash(&[&key(sentence)], 16)
}

/// Whether a sentence is too long to come up again by chance.
pub(crate) fn is_distinct(sentence: &str) -> bool {
    key(sentence).len() >= 20
}

impl<'a> Deletions<'a> {
    pub(crate) fn of(index: &Index<'a>, branch: &BranchId) -> Self {
        let mut deletions = HashMap::new();
        for deletion in index.deletions(branch) {
            let until = deletions.entry(deletion.sentence.as_str()).or_insert(deletion.until);
            *until = deletion.until.max(*until);
        }
        Self(deletions)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes the deleted sentences out of `text`. What the user says again later is a new request, and stays.
    pub(crate) fn strike(&self, text: &mut String, said: Said) {
        if self.0.is_empty() {
            return;
        }
        let is_deleted = |sentence: &str| {
            self.0.get(sentence_hash(sentence).as_str()).is_some_and(|until| match said {
                Said::ByUser(time) => time <= *until,
                Said::ByOther(time) => time <= *until || is_distinct(sentence),
            })
        };
        let mut lines = Vec::new();
        let mut is_changed = false;
        for line in text.lines() {
            let all = sentences(line);
            let left: Vec<&str> = all.iter().copied().filter(|sentence| !is_deleted(sentence)).collect();
            is_changed |= left.len() < all.len();
            if left.len() == all.len() {
                lines.push(line.to_owned());
            } else if !left.is_empty() {
                let bullet = &line[..line.find(all[0]).unwrap_or(0)];
                lines.push(format!("{bullet}{}", left.join(" ")));
            }
        }
        if is_changed {
            lines.join("\n").trim().clone_into(text);
        }
    }

    /// What a task is about, in a line, without the deleted sentences.
    pub(super) fn gist_of(&self, task: &Task) -> String {
        let mut gist = task.gist().to_owned();
        self.strike(&mut gist, Said::ByOther(task.began()));
        gist
    }

    /// Takes the deleted sentences out of a task's own view, and drops what that leaves empty.
    pub(super) fn strike_view(&self, view: &mut View) {
        if self.0.is_empty() {
            return;
        }
        visit_quotations(view, &mut |text, said| self.strike(text, said));
        view.status.retain(|reply| !reply.is_empty());
        view.reasoning.retain(|thought| !thought.is_empty());
        for prose in [&mut view.brief_goal, &mut view.brief_status, &mut view.brief_next_step] {
            prose.take_if(|prose| prose.text.is_empty());
        }
        let mark = if view.brief_next_step.is_none() { DELETED } else { "[replaced by an edit]" };
        if let Some(imported) = &mut view.imported {
            imported.drop_blanks(mark);
        }
        // Were the last request dropped, the one before it would seem to be open.
        if let Some(last) = view.work.requests.last_mut().filter(|last| last.pieces.iter().all(is_blank)) {
            view.is_request_deleted = view.brief_next_step.is_none();
            last.pieces = vec![Piece::Typed(mark.to_owned())];
            let at = view.work.requests.len() - 1;
            view.work.goal.take_if(|goal| *goal == at);
        }
        drop_blanks(&mut view.work);
    }

    /// The same for another task that a page tells of.
    pub(super) fn strike_other(&self, other: &mut OtherTask) {
        visit_other(other, &mut |text, said| self.strike(text, said));
    }

    /// The same for the work that a branch grew out of.
    pub(super) fn strike_work(&self, work: &mut Work) {
        if !self.0.is_empty() {
            visit_work(work, &mut |text, said| self.strike(text, said));
            drop_blanks(work);
        }
    }
}

fn is_blank(piece: &Piece) -> bool {
    matches!(piece, Piece::Typed(text) | Piece::Pasted { start: text, .. } if text.is_empty())
}

fn drop_blanks(work: &mut Work) {
    for request in &mut work.requests {
        request.pieces.retain(|piece| !is_blank(piece));
        request.reply.take_if(|reply| reply.is_empty());
        request.answering.take_if(|reply| reply.is_empty());
    }
    let goal = work.goal.filter(|&at| !work.requests[at].pieces.is_empty());
    work.goal = goal.map(|at| work.requests[..at].iter().filter(|request| !request.pieces.is_empty()).count());
    work.requests.retain(|request| !request.pieces.is_empty());
    work.commits.retain(|commit| !(commit.title.is_empty() && commit.body.is_empty()));
    work.plan.take_if(|plan| plan.text.is_empty());
    work.summary.take_if(|summary| summary.is_empty());
}

/// Calls `visit` with each text of a view that its page may quote.
pub(crate) fn visit_quotations(view: &mut View, visit: Visit) {
    let said = Said::ByOther(view.ended.unwrap_or_default());
    let prose = [&mut view.brief_goal, &mut view.brief_status, &mut view.brief_next_step].into_iter().flatten();
    let replies = view
        .status
        .iter_mut()
        .chain(&mut view.findings)
        .chain(&mut view.recap)
        .chain(&mut view.report)
        .chain(&mut view.trail)
        .chain(&mut view.unread)
        .chain(view.loose_end.iter_mut().flat_map(|open| &mut open.sentence));
    for text in prose.map(|prose| &mut prose.text).chain(replies).chain(&mut view.reasoning) {
        visit(text, said);
    }
    for other in &mut view.other_tasks {
        visit_other(other, visit);
    }
    if let Some(imported) = &mut view.imported {
        let said = Said::ByOther(imported.time);
        imported.visit_quotations(|text| visit(text, said));
    }
    visit_work(&mut view.work, visit);
    if let Some(background) = &mut view.background {
        visit_work(&mut background.work, visit);
    }
}

fn visit_other(other: &mut OtherTask, visit: Visit) {
    let details = other
        .details
        .iter_mut()
        .flat_map(|it| it.open.iter_mut().chain(&mut it.gotchas).chain(&mut it.rules).chain([&mut it.request]));
    for text in [&mut other.goal, &mut other.outcome].into_iter().chain(details) {
        visit(text, Said::ByOther(other.updated));
    }
}

fn visit_work(work: &mut Work, visit: Visit) {
    for undone in &mut work.undone {
        for text in [&mut undone.request, &mut undone.work, &mut undone.objection, &mut undone.remark] {
            visit(text, Said::ByOther(undone.time));
        }
    }
    for commit in &mut work.commits {
        for text in [&mut commit.title, &mut commit.body] {
            visit(text, Said::ByOther(commit.time));
        }
    }
    for request in &mut work.requests {
        for Piece::Typed(text) | Piece::Pasted { start: text, .. } in &mut request.pieces {
            visit(text, Said::ByUser(request.time));
        }
        let question = if let PromptKind::Answer(question) = &mut request.kind { Some(question) } else { None };
        for text in request.reply.iter_mut().chain(&mut request.answering).chain(question) {
            visit(text, Said::ByOther(request.time));
        }
    }
    let began = work.requests.first().map(|request| request.time).unwrap_or_default();
    for text in work.plan.iter_mut().map(|plan| &mut plan.text).chain(&mut work.summary) {
        visit(text, Said::ByOther(began));
    }
}
