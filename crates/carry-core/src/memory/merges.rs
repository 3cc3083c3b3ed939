//! What a merged branch brings to the one that it was merged into.

use std::collections::{BTreeMap, HashSet};

use super::{Memory, Subject};
use crate::page::{Note, failure_note};
use crate::store::{Merge, Store};
use crate::text::key;
use crate::{Repository, Result};

impl Memory<'_> {
    /// Notes the branches whose own commits have reached the checked-out one.
    pub(crate) fn find_merges(&mut self) -> Result<()> {
        let (project, head) = (self.project, self.head.clone());
        let Some(repository) = &project.repository else { return Ok(()) };
        let Some(tip) = project.or_warn(repository.last_commit()).map(|commit| commit.id) else { return Ok(()) };
        self.refresh_open_items()?;
        // Counting folders must count the branches that were begun just now.
        if self.branches.keys().any(|name| !self.store.branch_folder(name).exists()) {
            self.save()?;
        }
        let searched = Some((tip.clone(), Store::list(&self.store.path().join("branches")).len()));
        if self.branch(&head)?.searched != searched {
            self.search(&**repository, &tip)?;
            self.branch(&head)?.searched = searched;
        }
        Ok(())
    }

    fn search(&mut self, repository: &dyn Repository, tip: &str) -> Result<()> {
        let (project, head) = (self.project, self.head.clone());
        let candidates = self.unmerged_commits()?;
        let reached = project.or_warn(repository.reached(tip, &Vec::from_iter(candidates.values().flatten().cloned())));
        let start = self.branches[&head].start.clone();
        let inherited = start.as_ref().map(|start| project.or_warn(repository.reached(start, &reached)));
        let ancestors = self.ancestors(&head);
        for (other, commits) in candidates {
            let Some(commit) = commits.into_iter().find(|commit| reached.contains(commit)) else { continue };
            let is_inherited = inherited.as_ref().is_some_and(|inherited| inherited.contains(&commit));
            let is_ancestor = ancestors.contains(&other);
            // A parent's work is here from the start, and the open items of what was merged into it are its own.
            if !(is_ancestor && (is_inherited || start.is_none())) {
                let arrival = project.or_warn(repository.arrival(&head, &commit));
                let time = arrival.map_or(self.now, |time| self.latest(time));
                let merge = Merge { branch: other, commit: Some(commit), until: time, time, ..Merge::default() };
                self.merge(merge, !is_inherited && !is_ancestor)?;
            }
        }
        Ok(())
    }

    /// Each other branch's own commits since it was last merged into this one or a parent, newest first.
    fn unmerged_commits(&mut self) -> Result<BTreeMap<String, Vec<String>>> {
        let mut known = HashSet::new();
        for (name, until) in self.horizons(&self.head.clone()) {
            let merges = self.branches.get(&name).into_iter().flat_map(|branch| &branch.merges);
            known.extend(merges.filter(|merge| merge.time <= until).filter_map(|merge| merge.commit.clone()));
        }
        let mut unmerged = BTreeMap::new();
        for mut other in self.all_branches() {
            let is_loaded = self.branches.contains_key(&other);
            if other == self.head || !is_loaded {
                continue;
            }
            let mut history = self.follow(&other)?;
            if let Some(name) = history.renamed_to.clone().filter(|name| !self.is_stored(name)) {
                (history, other) = (self.follow(&name)?, name);
            }
            let commits = history.own_commits.into_iter().chain(self.branch(&other)?.own_commit.clone());
            unmerged.insert(other, commits.take_while(|commit| !known.contains(commit)).collect());
        }
        Ok(unmerged)
    }

    pub(super) fn is_stored(&self, branch: &str) -> bool {
        self.branches.contains_key(branch) || self.store.state_file(branch).exists()
    }

    /// Takes another branch's rules, decisions and open items into the checked-out one, as after a squash merge.
    pub(crate) fn import_branch(&mut self, other: &str) -> Result<()> {
        let branch = self.stored_branch(other)?;
        let subject = self.current(&branch)?;
        if self.view(&subject)?.is_none() {
            return Err(self.no_handoff(other));
        }
        if branch == self.head {
            return Ok(());
        }
        self.merge(Merge { branch, until: self.now, time: self.now, ..Merge::default() }, true)
    }

    fn merge(&mut self, mut merge: Merge, with_open_items: bool) -> Result<()> {
        if with_open_items {
            self.fill(&mut merge)?;
        }
        let merges = &mut self.branch(&self.head.clone())?.merges;
        // The earlier merge stays for branches that began between the two, but its open items are overtaken.
        for earlier in merges.iter_mut().filter(|earlier| earlier.branch == merge.branch && with_open_items) {
            earlier.close();
        }
        merges.push(merge);
        Ok(())
    }

    /// A merged branch's sessions may be digested only after the merge.
    fn refresh_open_items(&mut self) -> Result<()> {
        let head = self.head.clone();
        let mut merges = self.branch(&head)?.merges.clone();
        for merge in merges.iter_mut().filter(|merge| merge.task.is_some()) {
            if self.touched.contains(&merge.branch) {
                self.fill(merge)?;
            }
        }
        self.branch(&head)?.merges = merges;
        Ok(())
    }

    /// Gives a merge what was open on its branch, unless the work there has since gone on.
    fn fill(&mut self, merge: &mut Merge) -> Result<()> {
        let earlier = self.branch(&merge.branch)?.tasks.iter().filter(|task| task.began() <= merge.time);
        let Some(task) = earlier.max_by_key(|task| task.updated().min(merge.time)) else { return Ok(()) };
        let (task, updated) = (Some(task.id.clone()), task.updated());
        let view = self.task_view(&Subject { branch: merge.branch.clone(), task: task.clone() })?;
        if view.thread.requests.last().is_some_and(|request| request.time > merge.time) {
            return Ok(());
        }
        let tag = format!("from {}", merge.branch);
        let open = |notes: &[Note]| {
            let open = notes.iter().filter(|note| !view.dismissed.contains(&key(&note.text)));
            open.map(|note| Note::new(&note.text, Some(&tag))).collect()
        };
        let failures = view.thread.failures.iter().map(|failure| failure_note(failure, &self.project.redactor));
        merge.gotchas = open(&Vec::from_iter(failures.chain(view.gotchas.clone())));
        (merge.pending, merge.questions) = (open(&view.pending), open(&view.questions));
        // The turn that made the merge ends after it.
        (merge.task, merge.until) = (task, merge.until.max(updated));
        Ok(())
    }
}
