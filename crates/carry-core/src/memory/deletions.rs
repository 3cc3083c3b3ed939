//! Keeps away the sentences that were deleted or rewritten where a handoff quotes a session.
//!
//! A digest is made anew from its transcript, so it cannot hold an edit. The branch keeps a hash of each such sentence
//! instead, which leaves nothing to read once the session is forgotten.

use super::{Memory, Subject};
use crate::digest::Piece;
use crate::page::parse::Outline;
use crate::page::{Audience, Thread, View};
use crate::store::{Deleted, names};
use crate::text::{Wording, key, sentences};
use crate::{Brief, PromptKind, Result, Timestamp};

/// A sentence with this many letters does not come up again by chance.
const DISTINCT: usize = 20;

/// Whose words a text has, and their time.
#[derive(Clone, Copy)]
pub(super) enum Said {
    ByUser(Timestamp),
    ByOther(Timestamp),
}

type Visit<'a> = &'a mut dyn FnMut(&mut String, Said);

impl Memory<'_> {
    /// Notes which of the sentences that `before` quoted are not in `after`, the page as it was saved at `time`.
    pub(super) fn note_deletions(
        &mut self,
        subject: &Subject,
        before: &Outline,
        after: &Outline,
        time: Timestamp,
    ) -> Result<()> {
        let (shown, kept) = (before.quotations(after), after.quotations(after));
        if shown == kept {
            return Ok(());
        }
        let Some(mut view) = self.view(subject)? else { return Ok(()) };
        // A session's clock may be ahead of this one.
        let until = time.max(view.ended.unwrap_or_default());
        let branch = self.branch(&subject.branch)?;
        let mut gone = Vec::new();
        let mut check = |text: &mut String, _| gone.extend(gone_from(text, &shown, &kept).into_iter().map(fingerprint));
        visit_view(&mut view, &mut check);
        for task in &branch.tasks {
            check(&mut task.gist().to_owned(), Said::ByOther(until));
        }
        branch.deleted.extend(gone.into_iter().map(|sentence| (sentence, until)));
        self.touched.insert(subject.branch.clone());
        Ok(())
    }

    /// Lets sentences that were written back into the page be shown again.
    pub(super) fn note_additions(&mut self, branch: &str, brief: &Brief) -> Result<()> {
        let deleted = &mut self.branch(branch)?.deleted;
        let lines = [&brief.goal, &brief.status, &brief.next_step].into_iter().flat_map(|text| text.lines());
        lines.flat_map(sentences).for_each(|sentence| _ = deleted.remove(&fingerprint(sentence)));
        Ok(())
    }

    /// Tells the user if the next page has something that they took out of this one.
    pub(super) fn warn_of_returns(&mut self, subject: &Subject, before: &Outline, after: &Outline) -> Result<()> {
        let Some(view) = self.view(subject)? else { return Ok(()) };
        let next = self.render(subject, &view, &Audience::Successor, self.project.options.budget);
        let headings = Outline::parse(&next).bringing_back(before, after);
        if !headings.is_empty() {
            self.project.warn(format!(
                "text that was deleted from the handoff comes back under {} when it is refreshed; to keep it out, add a \
                 pattern to `redact.extra_patterns` or run `carry forget SESSION`",
                headings.join(", ")
            ));
        }
        Ok(())
    }
}

fn fingerprint(sentence: &str) -> String {
    names::hash(&[&key(sentence)], 16)
}

/// The sentences of `text` that an edit took out or changed.
fn gone_from<'a>(text: &'a str, shown: &Wording, kept: &Wording) -> Vec<&'a str> {
    let all = text.lines().flat_map(sentences).map(|sentence| (sentence, Wording::of(sentence)));
    let (gone, others): (Vec<_>, Vec<_>) =
        all.partition(|(_, words)| words.runs().any(|run| shown.has(run) && !kept.has(run)));
    // A long text is shown in part, and its hidden sentences must not take the place of the deleted ones.
    let is_all_gone = gone.iter().any(|(sentence, _)| key(sentence).len() >= DISTINCT)
        && !others.iter().any(|(_, words)| words.runs().any(|run| kept.has(run)));
    let hidden = others.into_iter().filter(|(sentence, _)| is_all_gone && !key(sentence).is_empty());
    gone.into_iter().chain(hidden).map(|(sentence, _)| sentence).collect()
}

/// Takes the deleted sentences out of `text`. What the user says again later is a new request.
pub(super) fn strike(deleted: &Deleted, text: &mut String, said: Said) {
    if deleted.is_empty() {
        return;
    }
    let is_deleted = |sentence: &&str| {
        deleted.get(&fingerprint(sentence)).is_some_and(|until| match said {
            Said::ByUser(time) => time <= *until,
            Said::ByOther(time) => time <= *until || key(sentence).len() >= DISTINCT,
        })
    };
    let (mut lines, mut is_changed) = (Vec::new(), false);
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

/// `text` without the deleted sentences, for what is shown of a task in a line.
pub(super) fn struck(deleted: &Deleted, text: &str, time: Timestamp) -> String {
    let mut text = text.to_owned();
    strike(deleted, &mut text, Said::ByOther(time));
    text
}

/// Takes the deleted sentences out of a task's own view, and drops what that leaves empty.
pub(super) fn strike_view(deleted: &Deleted, view: &mut View) {
    if deleted.is_empty() {
        return;
    }
    visit_view(view, &mut |text, said| strike(deleted, text, said));
    view.status.retain(|reply| !reply.is_empty());
    view.reasoning.retain(|thought| !thought.is_empty());
    for prose in [&mut view.brief_goal, &mut view.brief_status, &mut view.brief_next_step] {
        prose.take_if(|prose| prose.text.is_empty());
    }
    // Were the last request dropped, the one before it would seem to be open.
    if let Some(last) = view.thread.requests.last_mut().filter(|last| last.pieces.iter().all(is_blank)) {
        let is_replaced = view.brief_next_step.is_some();
        let mark = if is_replaced { "[replaced by an edit]" } else { "[deleted by an edit]" };
        (last.pieces, view.is_request_deleted) = (vec![Piece::Typed(mark.to_owned())], !is_replaced);
        let at = view.thread.requests.len() - 1;
        view.thread.goal.take_if(|goal| *goal == at);
    }
    drop_blanks(&mut view.thread);
}

/// The same for the work that a branch grew out of.
pub(super) fn strike_thread(deleted: &Deleted, thread: &mut Thread) {
    if !deleted.is_empty() {
        visit_thread(thread, &mut |text, said| strike(deleted, text, said));
        drop_blanks(thread);
    }
}

fn is_blank(piece: &Piece) -> bool {
    matches!(piece, Piece::Typed(text) | Piece::Pasted { start: text, .. } if text.is_empty())
}

fn drop_blanks(thread: &mut Thread) {
    for request in &mut thread.requests {
        request.pieces.retain(|piece| !is_blank(piece));
        request.reply.take_if(|reply| reply.is_empty());
        request.answering.take_if(|reply| reply.is_empty());
    }
    let goal = thread.goal.filter(|&at| !thread.requests[at].pieces.is_empty());
    thread.goal = goal.map(|at| thread.requests[..at].iter().filter(|request| !request.pieces.is_empty()).count());
    thread.requests.retain(|request| !request.pieces.is_empty());
    thread.plan.take_if(|plan| plan.text.is_empty());
    thread.summary.take_if(|summary| summary.is_empty());
}

fn visit_view(view: &mut View, visit: Visit) {
    let said = Said::ByOther(view.ended.unwrap_or_default());
    let prose = [&mut view.brief_goal, &mut view.brief_status, &mut view.brief_next_step].into_iter().flatten();
    let texts = prose.map(|prose| &mut prose.text).chain(&mut view.status).chain(&mut view.reasoning);
    texts.for_each(|text| visit(text, said));
    visit_thread(&mut view.thread, visit);
    view.background.iter_mut().for_each(|background| visit_thread(&mut background.thread, visit));
}

fn visit_thread(thread: &mut Thread, visit: Visit) {
    for request in &mut thread.requests {
        for Piece::Typed(text) | Piece::Pasted { start: text, .. } in &mut request.pieces {
            visit(text, Said::ByUser(request.time));
        }
        let question = if let PromptKind::Answer(question) = &mut request.kind { Some(question) } else { None };
        let replies = request.reply.iter_mut().chain(&mut request.answering).chain(question);
        replies.for_each(|text| visit(text, Said::ByOther(request.time)));
    }
    let began = thread.requests.first().map(|request| request.time).unwrap_or_default();
    let texts = thread.plan.iter_mut().map(|plan| &mut plan.text).chain(&mut thread.summary);
    texts.for_each(|text| visit(text, Said::ByOther(began)));
}
