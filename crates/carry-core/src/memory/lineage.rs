//! Where branches come from and what becomes of them: parents and renames.

use std::collections::BTreeMap;

use super::Memory;
use crate::project::branch_name;
use crate::store::{Branch, Rename};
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
                let rename = Rename { from: old.clone(), to: name.to_owned(), time: self.now };
                return self.move_state(&old, name, Some(rename).filter(|_| !is_recorded));
            }
        }
        let mut branch = Branch { name: name.to_owned(), ..Branch::default() };
        self.trace(&mut branch, self.history(name));
        Ok(branch)
    }

    /// Moves a loaded branch's folder to a new name, and gives its state. The ledger is told first, in case of a kill.
    fn move_state(&mut self, old: &str, new: &str, rename: Option<Rename>) -> Result<Branch> {
        if let Some(rename) = rename.filter(|rename| !self.ledger.renames.contains(rename)) {
            self.ledger.renames.push(rename);
            self.store.write_json(&self.store.ledger_file(), &self.ledger)?;
        }
        self.store.move_folder(&self.store.branch_folder(old), &self.store.branch_folder(new))?;
        self.store.remove(&self.store.state_file(old))?;
        Ok(Branch { name: new.to_owned(), ..self.branches.remove(old).unwrap_or_default() })
    }

    /// Records where a branch comes from, while the reflog still says.
    fn trace(&self, branch: &mut Branch, history: BranchHistory) {
        let checkouts = self.checkouts(&self.project.root);
        let entered = checkouts.iter().find(|checkout| branch_name(&checkout.to) == branch.name);
        // The first switch to it shows its parent only if that is when it was made.
        let made = entered.filter(|entered| {
            let left_before = checkouts.iter().take_while(|checkout| checkout != entered);
            let is_at_once = |created| entered.time >= created && entered.time.since(created).as_secs() <= 1;
            history.created.is_none_or(is_at_once)
                && left_before.into_iter().all(|checkout| branch_name(&checkout.from) != branch.name)
        });
        let began = made.map(|checkout| checkout.time).or(history.created);
        branch.since = began.map_or(self.now, |time| self.latest(time));
        branch.start = history.start;
        branch.parent = (history.parent)
            .or(made.map(|checkout| branch_name(&checkout.from)))
            .or_else(|| self.git_state()?.as_ref().ok()?.base.clone())
            .filter(|parent| *parent != branch.name && !branch.name.is_empty());
    }

    /// The last moment that a time from git can stand for, which may be cut to the second.
    pub(super) fn latest(&self, time: Timestamp) -> Timestamp {
        let is_cut = time.millis() % 1000 == 0;
        if is_cut { Timestamp::from_millis(time.millis() + 999).min(self.now.max(time)) } else { time }
    }

    /// Brings what is stored of a branch's history up to date, and gives that history.
    pub(super) fn follow(&mut self, name: &str) -> Result<BranchHistory> {
        let history = self.history(name);
        let branch = self.branch(name)?;
        let made_anew = history.created.filter(|created| *created > branch.since && branch.start.is_some());
        // One that came back from its remote has no parent, and is the same branch.
        if let Some(created) = made_anew.filter(|_| history.parent.is_some()) {
            self.retire(name, created)?;
        }
        let branch = self.branch(name)?;
        branch.own_commit = history.own_commits.first().cloned().or(branch.own_commit.take());
        Ok(history)
    }

    /// Gives a deleted branch a name that git cannot, since another branch has had its own from `reused` on.
    fn retire(&mut self, name: &str, reused: Timestamp) -> Result<()> {
        let names = [reused.date(), reused.to_string()].map(|time| format!("{name} until {time}"));
        let to = names[usize::from(self.is_stored(&names[0]))].clone();
        let rename =
            Rename { from: name.to_owned(), to: to.clone(), time: Timestamp::from_millis(reused.millis() - 1) };
        let retired = self.move_state(name, &to, Some(rename))?;
        self.store.write_json(&self.store.state_file(&to), &retired)?;
        self.branches.insert(to, retired);
        Ok(())
    }

    pub(super) fn parent(&mut self, name: &str) -> Result<Option<(String, Timestamp)>> {
        let branch = self.branch(name)?;
        let (Some(parent), since) = (branch.parent.clone(), branch.since) else { return Ok(None) };
        let parent = self.ledger.branch_now(&parent, since.min(self.now)).to_owned();
        let renamed = if self.is_stored(&parent) { None } else { self.history(&parent).renamed_to };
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
}
