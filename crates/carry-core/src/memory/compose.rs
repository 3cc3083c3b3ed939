//! Puts a task in its setting: the log, merged branches, the parent branch and the other tasks.

use std::collections::HashMap;

use super::deletions::{strike_thread, struck};
use super::{Memory, Subject, named};
use crate::digest::Reach;
use crate::page::{Background, Note, Stated, View};
use crate::session::is_branch_name;
use crate::store::{Entry, Task};
use crate::text::key;
use crate::{DecisionKind, Origin, Result};

const OTHER_TASKS: usize = 3;

impl Memory<'_> {
    /// Everything that a subject's handoff could say. `None` if that is nothing.
    pub(crate) fn view(&mut self, subject: &Subject) -> Result<Option<View>> {
        let (mut view, came_from) = self.task_view_with_origin(subject)?;
        let task = subject.task.as_ref().and_then(|id| self.branches[&subject.branch].task(id)).cloned();
        self.add_log(&mut view, subject, task.as_ref());
        self.add_merged_items(&mut view, subject);
        view.background = self.project.or_warn(self.background(&view, subject, came_from));
        let has_open_items = [&view.pending, &view.questions, &view.gotchas].iter().any(|notes| !notes.is_empty());
        if task.is_none()
            && view.background.is_none()
            && view.rules.is_empty()
            && view.decisions.is_empty()
            && !has_open_items
        {
            return Ok(None);
        }

        view.project = self.project.name();
        // With no repository to ask, the session's own word for its branch is the best there is.
        let recorded = || {
            self.ledger.session(&view.sessions.last()?.key)?.session.branch.clone().filter(|name| is_branch_name(name))
        };
        view.branch = named(&subject.branch).or_else(recorded);
        view.repository = self.repository_view(&subject.branch, &view.thread.files)?;
        let current = self.current(&subject.branch)?;
        let mut others: Vec<&Task> =
            self.branches[&subject.branch].tasks.iter().filter(|other| other.id != view.task).collect();
        others.sort_by_key(|other| std::cmp::Reverse(other.updated()));
        let deleted = &self.branches[&subject.branch].deleted;
        let others = others.into_iter().filter(|other| !other.is_small_talk());
        let others = others.map(|other| (struck(deleted, other.gist(), other.began()), other.updated().date()));
        let others = others.filter(|(gist, _)| !gist.is_empty()).take(OTHER_TASKS);
        view.other_tasks =
            others.map(|(gist, date)| Note::new(super::briefs::description(&gist), Some(&date))).collect();
        if let Some(task) = &task {
            let tip = self.tip(&subject.branch);
            if tip.is_some() && task.commit.is_some() && tip != task.commit {
                view.stale = Some("the branch has a newer commit".to_owned());
            } else if current != *subject
                && self.branches[&subject.branch]
                    .tasks
                    .iter()
                    .any(|other| other.updated() > task.updated() && !other.is_small_talk())
            {
                view.stale = Some("a newer session on this branch worked on another task".to_owned());
            }
        }
        Ok(Some(view))
    }

    fn add_log(&mut self, view: &mut View, subject: &Subject, task: Option<&Task>) {
        let (horizons, ancestors) = (self.horizons(&subject.branch), self.ancestors(&subject.branch));
        let reversals = self.reversals(&horizons);
        let parts = task.map_or(&[][..], |task| &task.parts);
        let mut repeats: HashMap<&str, (usize, bool)> = HashMap::new();
        for record in &self.ledger.sessions {
            for id in &record.repeats {
                let (count, here) = repeats.entry(id).or_default();
                (*count, *here) = (*count + 1, *here || parts.iter().any(|part| record.is(&part.session)));
            }
        }
        // A session that comes from the parent to an older branch brings along what the user told it there.
        let was_brought = |entry: &Entry| {
            let branch = self.ledger.branch_now(&entry.branch, entry.time);
            let is_earlier_turn =
                parts.iter().any(|part| entry.session.as_ref() == Some(&part.session) && entry.time < part.ended);
            is_earlier_turn && ancestors.iter().any(|ancestor| ancestor == branch)
        };

        let mut entries: Vec<&Entry> =
            self.log.entries().iter().filter(|entry| self.sees(&horizons, entry) || was_brought(entry)).collect();
        entries.sort_by_key(|entry| entry.time);
        let mut said = std::collections::HashSet::new();
        for entry in entries {
            let (repeated, repeated_here) = repeats.get(entry.id.as_str()).copied().unwrap_or_default();
            let of_this_task = repeated_here || self.task_of_entry(entry) == subject.task.as_deref();
            if let Some(reversal) = reversals.get(entry.id.as_str()) {
                if entry.kind == DecisionKind::Rule && reversal.origin != Origin::Rewound {
                    view.withdrawn.push(entry.text.clone());
                }
                continue;
            }
            let is_shown = match entry.kind {
                // What was deleted from the page does not come back as a note of its deletion.
                DecisionKind::Reversal => {
                    of_this_task
                        && !matches!(entry.origin, Origin::Rewound | Origin::Edited)
                        && !view.dismissed.contains(&key(&entry.text))
                }
                _ => of_this_task || entry.reach != Reach::Task,
            };
            // Two branches can each have stated it before they were merged.
            if is_shown && said.insert((entry.kind, key(&entry.text))) {
                let list = if entry.kind == DecisionKind::Rule { &mut view.rules } else { &mut view.decisions };
                list.push(self.stated(entry, of_this_task, repeated));
            }
        }
        view.withdrawn.retain(|text| !said.contains(&(DecisionKind::Rule, key(text))));
    }

    fn stated(&self, entry: &Entry, of_this_task: bool, repeated: usize) -> Stated {
        let branch = named(self.ledger.branch_now(&entry.branch, entry.time));
        let origin = (entry.origin != Origin::Assistant).then(|| entry.origin.label().to_owned());
        let is_deliberate = matches!(entry.origin, Origin::Answer | Origin::Recorded | Origin::Edited);
        Stated {
            id: entry.id.clone(),
            text: entry.text.clone(),
            tag: [Some(entry.time.date()), branch, origin].into_iter().flatten().collect::<Vec<_>>().join(" · "),
            by_user: matches!(entry.origin, Origin::User | Origin::Answer),
            of_this_task,
            weight: 2 * usize::from(entry.reach == Reach::Explicit || is_deliberate) + repeated.min(3),
        }
    }

    /// A merged branch's open items stay through the first task that begins after the merge.
    fn add_merged_items(&self, view: &mut View, subject: &Subject) {
        let branch = &self.branches[&subject.branch];
        for merge in &branch.merges {
            if branch.tasks.iter().filter(|task| task.began() > merge.time).count() > 1 {
                continue;
            }
            for (notes, merged) in [
                (&mut view.pending, &merge.pending),
                (&mut view.questions, &merge.questions),
                (&mut view.gotchas, &merge.gotchas),
            ] {
                let new: Vec<Note> = merged
                    .iter()
                    .filter(|note| notes.iter().all(|known| key(&known.text) != key(&note.text)))
                    .cloned()
                    .collect();
                notes.extend(new);
            }
        }
    }

    /// The work that the branch grew out of, until it has a session of its own that sets a goal.
    fn background(&mut self, view: &View, subject: &Subject, came_from: Option<String>) -> Result<Option<Background>> {
        let horizons = self.horizons(&subject.branch);
        let came_from = came_from.filter(|branch| horizons.contains_key(branch));
        let parent = self.parent(&subject.branch)?;
        let has_sessions =
            self.branches[&subject.branch].tasks.iter().any(|task| !task.parts.is_empty() && !task.is_small_talk());
        let (origin, same_session) = match (came_from, parent) {
            (Some(branch), _) => (Subject { branch, task: subject.task.clone() }, true),
            (None, Some((branch, since))) if !has_sessions => {
                let earlier = self.branch(&branch)?.tasks.iter().filter(|task| task.began() <= since);
                let task = earlier
                    .max_by_key(|task| (!task.is_small_talk(), task.updated().min(since)))
                    .map(|task| task.id.clone());
                (Subject { branch, task }, false)
            }
            (None, Some((branch, _))) if view.thread.goal.is_none() => {
                (Subject { branch, task: subject.task.clone() }, false)
            }
            _ => return Ok(None),
        };
        let mut thread = self.task_view(&origin)?.thread;
        strike_thread(&self.branches[&subject.branch].deleted, &mut thread);
        Ok((!thread.requests.is_empty()).then_some(Background { branch: origin.branch, same_session, thread }))
    }
}
