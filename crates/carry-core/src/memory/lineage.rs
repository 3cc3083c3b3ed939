//! Where branches come from and what becomes of them: parents, renames and merges.

use std::collections::BTreeMap;

use super::{Memory, STATE, Subject};
use crate::page::Note;
use crate::project::branch_name;
use crate::store::{Branch, Merge, Rename, Store};
use crate::{BranchHistory, Result, Timestamp};

/// The branches whose log a branch sees, each up to a time.
pub(super) type Horizons = BTreeMap<String, Timestamp>;

impl Memory<'_> {
    pub(super) fn history(&self, branch: &str) -> BranchHistory {
        let repository = self.project.repository.as_ref().filter(|_| !branch.is_empty());
        repository.map(|repository| self.project.or_warn(repository.branch(branch))).unwrap_or_default()
    }

    /// The state for a branch that has none under its name.
    pub(super) fn renamed_or_new(&mut self, name: &str) -> Result<Branch> {
        for old in self.all_branches() {
            let is_recorded = self.ledger.branch_now(&old, self.branches[&old].since) == name;
            // The work from before `git init` belongs to the first branch.
            if is_recorded || old.is_empty() || self.history(&old).renamed_to.as_deref() == Some(name) {
                if !is_recorded {
                    self.ledger.renames.push(Rename { from: old.clone(), to: name.to_owned(), time: self.now });
                    self.store.write_json(&self.store.ledger_file(), &self.ledger)?;
                }
                let folder = self.store.branch_folder(&old);
                self.store.move_folder(&folder, &self.store.branch_folder(name))?;
                self.store.remove(&folder.join(STATE))?;
                return Ok(Branch { name: name.to_owned(), ..self.branches.remove(&old).unwrap_or_default() });
            }
        }
        let mut branch = Branch { name: name.to_owned(), ..Branch::default() };
        self.trace(&mut branch, self.history(name));
        Ok(branch)
    }

    /// Records where a branch comes from, while the reflog still says.
    fn trace(&self, branch: &mut Branch, history: BranchHistory) {
        let checkouts = self.checkouts(&self.project.root);
        let entered = checkouts.iter().find(|checkout| branch_name(&checkout.to) == branch.name);
        // The first switch to it shows its parent only if that is when it was made.
        let left_before =
            |time| checkouts.iter().any(|checkout| checkout.time <= time && branch_name(&checkout.from) == branch.name);
        let made = entered.filter(|checkout| {
            history
                .created
                .map_or(!left_before(checkout.time), |created| created == checkout.time && !left_before(created))
        });
        // A reflog's times are cut to the second.
        let began = history
            .created
            .or(made.map(|checkout| checkout.time))
            .map(|time| Timestamp::from_millis(time.millis() + 999));
        branch.since = began.unwrap_or(self.now);
        branch.start = history.start;
        branch.parent = (history.parent)
            .or(made.map(|checkout| branch_name(&checkout.from)))
            .or_else(|| self.git_state()?.as_ref().ok()?.base.clone())
            .filter(|parent| *parent != branch.name && !branch.name.is_empty());
    }

    /// Brings what is stored of a branch's history up to date, and gives its tip.
    pub(super) fn follow(&mut self, name: &str) -> Result<Option<String>> {
        let (history, now) = (self.history(name), self.now);
        let tip = history.tip.clone();
        let branch = self.branch(name)?;
        if let Some(commit) = history
            .own_commit
            .as_ref()
            .filter(|commit| branch.own_commit.as_ref().is_none_or(|(known, _)| known != *commit))
        {
            branch.own_commit = Some((commit.clone(), now));
        }
        // The name was deleted and used again.
        if history.created.is_some_and(|created| created > branch.since) && branch.start.is_some() {
            let mut branch = std::mem::take(branch);
            self.trace(&mut branch, history);
            self.branches.insert(name.to_owned(), branch);
        }
        Ok(tip)
    }

    pub(super) fn parent(&mut self, name: &str) -> Result<Option<(String, Timestamp)>> {
        let branch = self.branch(name)?;
        let (Some(parent), since) = (branch.parent.clone(), branch.since) else { return Ok(None) };
        let parent = self.ledger.branch_now(&parent, since.min(self.now)).to_owned();
        let is_stored = self.branches.contains_key(&parent) || self.store.branch_folder(&parent).join(STATE).exists();
        let renamed = if is_stored { None } else { self.history(&parent).renamed_to };
        Ok(Some((renamed.unwrap_or(parent), since)).filter(|(parent, _)| parent != name))
    }

    /// The branch's parent, that one's parent, and so on.
    pub(super) fn ancestors(&mut self, name: &str) -> Vec<String> {
        let mut line = vec![name.to_owned()];
        while let Some((parent, _)) = self
            .project
            .or_warn(self.parent(&line[line.len() - 1].clone()))
            .filter(|(parent, _)| !line.contains(parent))
        {
            line.push(parent);
        }
        line.split_off(1)
    }

    pub(super) fn horizons(&mut self, name: &str) -> Horizons {
        let mut horizons = Horizons::new();
        let mut queue = vec![(name.to_owned(), Timestamp::from_millis(i64::MAX))];
        while let Some((name, until)) = queue.pop() {
            if horizons.get(&name).is_some_and(|known| *known >= until) {
                continue;
            }
            horizons.insert(name.clone(), until);
            queue.extend(self.project.or_warn(self.parent(&name)).map(|(parent, since)| (parent, since.min(until))));
            let merges = self
                .branches
                .get(&name)
                .into_iter()
                .flat_map(|branch| &branch.merges)
                .filter(|merge| merge.time <= until);
            queue.extend(
                merges.map(|merge| (self.ledger.branch_now(&merge.branch, merge.time).to_owned(), merge.until)),
            );
        }
        horizons
    }

    /// Notes the branches whose own commits have reached the checked-out one.
    pub(crate) fn find_merges(&mut self) -> Result<()> {
        let (project, head) = (self.project, self.head.clone());
        let Some(repository) = &project.repository else { return Ok(()) };
        let Some(tip) = project.or_warn(repository.last_commit()).map(|commit| commit.id) else { return Ok(()) };
        self.save_new_branches()?;
        let searched = Some((tip.clone(), Store::list(&self.store.path().join("branches")).len()));
        if self.branch(&head)?.searched == searched {
            return Ok(());
        }
        self.follow(&head)?;
        let ancestors = self.ancestors(&head);
        let contains = |tip: &str, commit: &str| project.or_warn(repository.contains(tip, commit));
        for other in self.all_branches().into_iter().filter(|other| *other != head) {
            let earlier = self.branches[&other].own_commit.clone();
            self.follow(&other)?;
            let latest = self.branches[&other].own_commit.clone().map(|(commit, _)| (commit, self.now));
            let here = &self.branches[&head];
            let is_known = |commit: &String| {
                here.merges.iter().any(|merge| merge.branch == other && merge.commit.as_ref() == Some(commit))
            };
            let mut candidates = latest.into_iter().chain(earlier).take_while(|(commit, _)| !is_known(commit));
            let Some((commit, until)) = candidates.find(|(commit, _)| contains(&tip, commit)) else { continue };
            let inherited = here.start.as_ref().is_some_and(|start| contains(start, &commit));
            let is_ancestor = ancestors.contains(&other);
            // A parent's work is here from the start, and the open items of what was merged into it are its own.
            if !(is_ancestor && (inherited || here.start.is_none())) {
                self.merge(&other, Some(commit), until, !inherited && !is_ancestor)?;
            }
        }
        self.branch(&head)?.searched = searched;
        Ok(())
    }

    /// Saves if a loaded branch has no folder yet, so that counting folders counts it.
    fn save_new_branches(&mut self) -> Result<()> {
        if self.branches.keys().all(|name| self.store.branch_folder(name).exists()) { Ok(()) } else { self.save() }
    }

    /// Takes another branch's rules, decisions and open items into the checked-out one, as after a squash merge.
    pub(crate) fn import_branch(&mut self, other: &str) -> Result<()> {
        if !self.all_branches().iter().any(|name| name == other) {
            return Err(self.no_handoff(other));
        }
        if other == self.head { Ok(()) } else { self.merge(other, None, self.now, true) }
    }

    fn merge(&mut self, other: &str, commit: Option<String>, until: Timestamp, with_open_items: bool) -> Result<()> {
        let mut merge = Merge { branch: other.to_owned(), commit, until, time: self.now, ..Merge::default() };
        if with_open_items {
            let subject = self.current(other)?;
            let view = self.task_view(&Subject { branch: other.to_owned(), task: subject.task.clone() })?;
            let tag = format!("from {other}");
            let open = |notes: Vec<Note>| {
                let open = notes.into_iter().filter(|note| !view.dismissed.contains(&crate::text::key(&note.text)));
                open.map(|note| Note::new(note.text, Some(&tag))).collect()
            };
            let failures =
                view.thread.failures.iter().map(|failure| crate::page::failure_note(failure, &self.project.redactor));
            merge.gotchas = open(failures.chain(view.gotchas.clone()).collect());
            (merge.pending, merge.questions, merge.task) =
                (open(view.pending.clone()), open(view.questions.clone()), subject.task);
        }
        let merges = &mut self.branch(&self.head.clone())?.merges;
        // The earlier merge stays for branches that began between the two, but its open items are overtaken.
        for earlier in merges.iter_mut().filter(|earlier| earlier.branch == other && with_open_items) {
            (earlier.pending, earlier.questions, earlier.gotchas) = Default::default();
        }
        merges.push(merge);
        Ok(())
    }
}
