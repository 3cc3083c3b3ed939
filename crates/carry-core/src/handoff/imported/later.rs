//! Joins an imported page with the work that a task's own sessions have done.

use super::blocks::{Block, Form, unescaped};
use super::meaning::{first_code, progress_in, tells_of_a_failed_run};
use super::{Imported, credited, is_same_start};
use crate::digest::{Digest, Progress, Request};
use crate::handoff::deletions::DELETED;
use crate::handoff::page::Heading;
use crate::handoff::view::{ListItem, View};
use crate::language::{gist, is_alike, is_an_answer, shared_topics};
use crate::model::{Origin, Outcome, short_id};
use crate::text::key;

/// A question goes after this many requests about other things.
const REQUESTS_PAST_A_QUESTION: usize = 4;

/// How the lines of `Next step` and `Status` start that are only about the turn which the page ends with.
const OF_LAST_TURN: [&str; 13] = [
    "It followed",
    "The reply says",
    "An earlier reply",
    "The reply before",
    "The last reply",
    "Earlier in that turn",
    "On the way there",
    "A recent subagent's",
    "The client's recap",
    "Nobody has read",
    "The last check",
    "Edited after",
    "Unfinished request: carry out",
];

impl Imported {
    /// Makes it a part of a view whose requests include [`Self::requests`]. `digests` are those that it does not cover.
    pub(crate) fn join(mut self, view: &mut View, digests: &[&Digest]) {
        let later = Vec::from_iter(digests.iter().copied().filter(|it| it.progress.is_some() && it.ended >= self.time));
        let last = self.page.last_request(self.time);
        let requests = &view.work.requests;
        let is_last_its = requests.last().is_none_or(|request| self.has_request(request));
        // With no request of its own, it cannot say how one of the sessions' stands.
        self.is_newest = later.is_empty() && (last.is_some() || digests.is_empty());
        let leads = self.is_newest && is_last_its;
        self.has_status = view.status.is_empty() || self.is_newest;
        self.has_next_step = leads && (self.teammate.is_none() || last.is_none());

        let status = self.page.opening(Heading::Status);
        let is_answered = last.as_ref().is_some_and(|last| last.progress == Progress::Answered);
        if let Some(request) = view.work.requests.iter_mut().rfind(|it| self.has_request(it)).filter(|_| is_answered) {
            request.reply = status.as_deref().map(gist).filter(|reply| !reply.is_empty());
        }
        if self.has_status {
            view.status = Vec::from_iter(status);
        }
        if self.is_newest {
            self.lead(view);
        }
        if leads {
            view.progress = last.as_ref().map_or(Progress::Answered, |last| last.progress);
            view.is_waiting = last.as_ref().is_some_and(|last| last.is_waiting);
            view.is_request_deleted = last.is_some_and(|last| last.request.typed() == DELETED);
        }
        view.teammates.extend(self.page.header.teammates.iter().cloned());
        self.set_goal(view);
        self.drop_overtaken(view, &later, leads);
        self.drop_doubles(view);
        if let Some(teammate) = &self.teammate {
            // The log has their rules as suggestions, and the view has their goal and their request.
            for heading in [Heading::NextStep, Heading::Goal, Heading::Rules, Heading::Decisions] {
                self.page.sections.remove(&heading);
            }
            for block in self.page.sections.values_mut().flat_map(|section| &mut section.blocks) {
                *block = credited(block, teammate);
            }
        }
        self.add_open_items(view);
        view.imported = Some(self);
    }

    /// Puts its header's facts in the view, in place of all that earlier sessions ended with.
    fn lead(&self, view: &mut View) {
        let header = &self.page.header;
        (view.ended, view.stop, view.limit_resets) = (Some(self.time), header.stop.clone(), header.limit_resets);
        view.last_teammate = self.teammate.clone().or(header.last_teammate.clone());
        (view.only_replied, view.loose_end, view.findings_before) = (false, None, 0);
        (view.unread, view.recap, view.report) = (None, None, None);
        view.findings.clear();
        view.trail.clear();
    }

    /// Its goal stays the task's, until the user gives another.
    fn set_goal(&self, view: &mut View) {
        let work = &mut view.work;
        let is_own = |at: &usize| !self.has_request(&work.requests[*at]);
        let own = work.goal.filter(is_own);
        let stays = own.filter(|&at| {
            let request = &work.requests[at];
            request.turn.is_none() || (self.teammate.is_some() && request.time < self.time)
        });
        let has_goal = !self.page.blocks(Heading::Goal).is_empty();
        work.goal = stays.or(work.requests.iter().position(|it| self.has_request(it)).filter(|_| has_goal)).or(own);
    }

    /// Drops what the `later` sessions have settled.
    fn drop_overtaken(&mut self, view: &View, later: &[&Digest], leads: bool) {
        for (heading, stands) in [(Heading::NextStep, leads), (Heading::Status, self.has_status)] {
            let Some(section) = self.page.sections.get_mut(&heading).filter(|_| !stands) else { continue };
            section.blocks.retain(|block| {
                let label = block.label();
                let is_of_last_turn = OF_LAST_TURN.iter().any(|start| label.starts_with(start));
                !(is_of_last_turn || progress_in(label).is_some() || block.parts[0].form == Form::Quotation)
            });
            self.page.left_out.remove(&heading);
        }
        if later.is_empty() {
            return;
        }
        self.page.sections.remove(&Heading::Activity);
        self.page.retain(Heading::Notes, |line| !line.words().starts_with("Reasoning: "));

        let todos = Vec::from_iter(later.iter().flat_map(|digest| &digest.todos));
        self.page.retain(Heading::Pending, |item| {
            let is_of_last_turn = item.tag().is_some_and(|it| it.starts_with("planned;") || it.starts_with("left run"));
            !is_of_last_turn && !todos.iter().any(|todo| is_alike(&todo.text, item.words()))
        });

        let heard = view.work.requests.iter().filter(|it| it.time >= self.time && !self.has_request(it));
        let heard = Vec::from_iter(heard.map(Request::typed));
        self.page.retain(Heading::Questions, |question| {
            let is_answered = heard.first().is_some_and(|words| is_an_answer(words))
                || heard.iter().any(|words| shared_topics(words, question.words()) > 0);
            !is_answered && heard.len() < REQUESTS_PAST_A_QUESTION
        });

        let activity = &view.activity;
        let samples = activity.samples.iter().map(|sample| (&sample.subject, sample.outcome));
        let runs = samples.chain(activity.last_check.iter().map(|check| (&check.command, check.outcome)));
        let worked = runs.filter(|(_, outcome)| *outcome == Outcome::Succeeded).map(|(command, _)| command);
        let rerun = Vec::from_iter(worked.chain(view.work.failures.iter().map(|failure| &failure.subject)));
        self.page.retain(Heading::Gotchas, |item| {
            let is_rerun = first_code(item).is_some_and(|command| rerun.iter().any(|it| *it == command));
            !(is_rerun && tells_of_a_failed_run(item.words()))
        });
    }

    /// Drops the lines that the view's own sessions give again.
    fn drop_doubles(&mut self, view: &View) {
        let work = &view.work;
        let own = Vec::from_iter(work.requests.iter().filter(|it| it.time < self.time && !self.has_request(it)));
        self.page.retain(Heading::Requests, |line| !own.iter().any(|it| is_same_start(line.words(), &it.typed())));
        self.page
            .retain(Heading::Commits, |line| !work.commits.iter().any(|it| is_same_start(line.words(), &it.title)));
        self.page.retain(Heading::Files, |line| !work.files.0.iter().any(|it| first_code(line) == Some(&it.path)));
        let is_own_session = |line: &Block| {
            let id = first_code(line).filter(|_| line.words().contains(" session `"));
            view.sessions.iter().any(|facts| id == Some(short_id(&facts.key.id)))
        };
        self.page.retain(Heading::Notes, |line| !is_own_session(line));
        // The newest session has the line that says how to read all of it.
        if let Some(notes) = self.page.sections.get_mut(&Heading::Notes).filter(|_| !self.is_newest) {
            for text in notes.blocks.iter_mut().map(|line| &mut line.parts[0].text) {
                text.truncate(text.find(". All of it: `carry export ").unwrap_or(text.len()));
            }
        }
    }

    /// Gives the view its open items, which count for the task's state and go along with a merge.
    fn add_open_items(&mut self, view: &mut View) {
        for (heading, items) in [
            (Heading::Pending, &mut view.pending),
            (Heading::Questions, &mut view.questions),
            (Heading::Gotchas, &mut view.gotchas),
        ] {
            let blocks = self.page.blocks(heading);
            self.items.extend(blocks.iter().map(Block::key));
            items.retain(|item| !self.items.contains(&key(&item.text)));
            let item = |block: &Block| ListItem {
                origin: Some(Origin::Imported),
                ..ListItem::new(unescaped(block.words()), block.tag())
            };
            items.splice(..0, blocks.iter().map(item));
        }
        self.items.extend(self.page.blocks(Heading::Notes).iter().map(Block::key));
    }
}
