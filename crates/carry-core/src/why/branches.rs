//! Learns from git whether the branch of an edit leads to the change that is being explained.

use std::collections::HashMap;

use super::diff::Diff;
use super::placing::{Lines, is_slight, is_telling, lines_of};
use super::replay::normalized;
use super::target::{Target, text_at};
use super::touches::Touch;
use crate::error::Result;
use crate::plugin::{BranchHistory, BranchWork, Commit, FileVersion, Head, Repository, RewrittenMerge};
use crate::project::Project;

/// Git is asked about this many of the branches on which a file was last edited.
const BRANCHES: usize = 8;

/// What became of an edit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Fate {
    /// It was made where the change was.
    Own,
    /// The change has the work of its branch, by a merge, a squash or a rebase.
    Merged,
    /// Git does not say.
    #[default]
    Unknown,
    /// It was committed on a branch that the change does not have in full. A part may have been picked.
    Apart,
    /// It was committed on another branch, which has no more in common with the change than chance would give.
    Unrelated,
}

impl Fate {
    pub(super) fn is_carried(self) -> bool {
        matches!(self, Self::Own | Self::Merged)
    }
}

/// Where an edit went.
#[derive(Clone, Default)]
pub(super) struct Route {
    pub(super) fate: Fate,
    /// The id of the next commit of the file on the edit's branch.
    pub(super) next_commit: Option<String>,
}

pub(super) struct Branches<'a> {
    project: &'a Project,
    /// The commit that made the change. There is none if it is in the work tree.
    commit: Option<&'a Commit>,
    histories: HashMap<String, BranchHistory>,
    /// By the branch, and the commit in whose history it was looked for.
    merges: HashMap<(String, String), Option<RewrittenMerge>>,
}

impl<'a> Branches<'a> {
    pub(super) fn new(project: &'a Project, commit: Option<&'a Commit>) -> Self {
        Self { project, commit, histories: HashMap::new(), merges: HashMap::new() }
    }

    /// The route of each of the target's `edits`, which are oldest first.
    pub(super) fn routes(&mut self, target: &Target, edits: &[&Touch]) -> Vec<Route> {
        let mut names = Vec::new();
        for name in edits.iter().rev().filter_map(|touch| touch.branch.as_deref()) {
            if names.len() < BRANCHES && !names.contains(&name) {
                names.push(name);
            }
        }
        let mut routes = vec![Route::default(); edits.len()];
        for name in names {
            let is_own = |(touch, _): &(&Touch, _)| touch.branch.as_deref() == Some(name);
            self.follow(name, target, edits.iter().copied().zip(&mut routes).filter(is_own).collect());
        }
        routes
    }

    /// Whether `later` was made on a branch that lacked `earlier`, which took this route.
    pub(super) fn lacks(&mut self, later: &Touch, earlier: &Touch, route: &Route) -> bool {
        let (Some(name), Some(other), Some(commit)) = (&later.branch, &earlier.branch, &route.next_commit) else {
            return false;
        };
        let Some(tip) = self.tip(name).filter(|_| name != other) else { return false };
        !self.reaches(&tip, commit) && self.merge(other, &tip).is_none_or(|merge| merge.time > later.time)
    }

    fn follow(&mut self, name: &str, target: &Target, edits: Vec<(&Touch, &mut Route)>) {
        let end = self.commit.cloned().or_else(|| self.ask(|it| it.last_commit()));
        let (Some(end), Some(tip), Some((first, _))) = (end, self.tip(name), edits.first()) else { return };
        let mut versions = self.ask(|it| it.file_history(Some(&tip), &target.file.path, first.time));
        versions.retain(|version| version.commit.time <= target.until);
        let is_checked_out = self.commit.is_none() && self.ask(|it| Ok(it.head()? == Head::Branch(name.to_owned())));
        let mut known = HashMap::new();
        for (touch, route) in edits {
            let Some(next) = versions.iter().rfind(|version| version.commit.time.plus_millis(999) >= touch.time) else {
                route.fate = if is_checked_out { Fate::Own } else { Fate::Unknown };
                continue;
            };
            let (text, fate) = known.entry(&next.commit.id).or_insert_with(|| {
                (text_at(self.project, next), self.fate_of(name, &next.commit, &versions[0], target, &end))
            });
            route.next_commit = Some(next.commit.id.clone());
            // An edit that is not committed goes along with a switch to another branch.
            route.fate = if shows_in(touch, text) { *fate } else { Fate::Unknown };
        }
    }

    /// What became of a commit on a branch whose last version of the file is `last`.
    fn fate_of(&mut self, name: &str, commit: &Commit, last: &FileVersion, target: &Target, end: &Commit) -> Fate {
        if self.reaches(&end.id, &commit.id) {
            return if self.history(name).own_commits.contains(&commit.id) { Fate::Own } else { Fate::Merged };
        }
        let merge = self.merge(name, &end.id).filter(|merge| self.reaches(&merge.original, &commit.id));
        let is_named = self.commit.is_some_and(|Commit { subject, .. }| {
            subject.contains(&commit.subject)
                || subject.to_lowercase().starts_with("squash")
                || subject.contains("(#")
                || subject.split([' ', '\'', '"', ':']).any(|word| word == name)
        });
        let is_chance = !is_named
            && shares_one_common_line(target, &text_at(self.project, last))
            && merge.as_ref().is_none_or(|merge| self.ask(|it| it.commit_diff(&merge.commit)).len() == 1);
        match merge {
            _ if is_chance => Fate::Unrelated,
            Some(_) => Fate::Merged,
            None => Fate::Apart,
        }
    }

    fn history(&mut self, name: &str) -> &BranchHistory {
        if !self.histories.contains_key(name) {
            self.histories.insert(name.to_owned(), self.ask(|it| it.branch(name)));
        }
        &self.histories[name]
    }

    /// The last commit of a branch, which may have been deleted.
    fn tip(&mut self, name: &str) -> Option<String> {
        let history = self.history(name);
        history.tip.as_ref().or(history.tips.first()).or(history.own_commits.first()).cloned()
    }

    fn reaches(&self, tip: &str, commit: &str) -> bool {
        tip == commit || !self.ask(|it| it.reached(tip, &[commit.to_owned()])).is_empty()
    }

    /// The last squash or rebase of a branch in the history of `into`.
    fn merge(&mut self, name: &str, into: &str) -> Option<RewrittenMerge> {
        let key = (name.to_owned(), into.to_owned());
        if !self.merges.contains_key(&key) {
            let BranchHistory { mut tips, own_commits, .. } = self.history(name).clone();
            if tips.is_empty() {
                tips.extend(self.tip(name));
            }
            let work = BranchWork { tips, own_commits, searched: None };
            self.merges.insert(key.clone(), self.ask(|it| it.rewritten_merges(into, &[work])).pop().flatten());
        }
        self.merges[&key].clone()
    }

    fn ask<T: Default>(&self, question: impl FnOnce(&dyn Repository) -> Result<T>) -> T {
        self.project.repository.as_deref().map(|it| self.project.or_warn(question(it))).unwrap_or_default()
    }
}

/// Whether `text` has some of what an edit wrote, if it wrote anything.
fn shows_in(touch: &Touch, text: &str) -> bool {
    let mut has_written = false;
    for hunk in &touch.change.hunks {
        let (old, new) = (normalized(&hunk.old), normalized(&hunk.new));
        let old = Lines::of(&old);
        for line in lines_of(&new).into_iter().filter(|line| !line.is_empty() && !old.has(line)) {
            if text.contains(line.trim()) {
                return true;
            }
            has_written = true;
        }
    }
    !has_written
}

/// Whether all that the target's change has in common with `other`, another version of the file, is that it inserts one
/// line which anybody might write.
fn shares_one_common_line(target: &Target, other: &str) -> bool {
    let (before, after, other) = (lines_of(&target.file.before), lines_of(&target.file.after), Lines::of(other));
    let Diff { removed, added } = Diff::of(&before, &after);
    let removes_too = before.iter().zip(removed).any(|(line, is_removed)| is_removed && !other.has(line));
    let shared = after.iter().zip(added).filter(|(line, is_added)| *is_added && !is_slight(line) && other.has(line));
    !removes_too && matches!(Vec::from_iter(shared)[..], [(line, _)] if !is_telling(line))
}
