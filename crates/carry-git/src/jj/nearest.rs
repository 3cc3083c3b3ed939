//! Which bookmarks a working copy belongs to, by its place among the commits.

use std::collections::HashMap;

use gix::ObjectId;

use super::operations::View;
use crate::{Result, commits};

/// How many commits may lie between the working copy and its bookmark.
const REACH: usize = 1000;

/// A search for bookmarks. It keeps the commits that it has read, as one view after another has mostly the same ones.
pub(super) struct Search<'a> {
    repository: &'a gix::Repository,
    /// The name of the default branch.
    trunk: Option<&'a str>,
    known: HashMap<ObjectId, Option<Link>>,
}

/// A commit in a chain of first parents.
#[derive(Clone, Copy)]
struct Link {
    id: ObjectId,
    seconds: i64,
    parent: Option<ObjectId>,
}

impl<'a> Search<'a> {
    pub(super) fn new(repository: &'a gix::Repository, trunk: Option<&'a str>) -> Self {
        Self { repository, trunk, known: HashMap::new() }
    }

    /// The bookmarks that `start` belongs to. There are several if they are equally near, and none if none is in reach.
    ///
    /// Going down the first parents from `start`, the first commit that is one of these decides:
    ///
    /// - a commit with a bookmark;
    /// - a commit in the history of the default branch;
    /// - a commit that a bookmark builds upon, as when one in the middle of a stack is edited.
    pub(super) fn bookmarks(&mut self, view: &View, start: ObjectId) -> Result<Vec<String>> {
        let (repository, trunk) = (self.repository, self.trunk);
        self.link(start).ok_or_else(|| format!("the commit {start} is missing"))?;
        let trunk_time = view.trunk.iter().filter_map(|id| self.link(*id)).map(|commit| commit.seconds).max();
        let mut unmarked = Vec::new();
        let mut below = Vec::new();
        let mut off_trunk = None;
        for commit in self.first_parents(start) {
            let here = view.bookmarks.iter().filter(|(_, targets)| targets.contains(&commit.id));
            below.extend(here.map(|(name, _)| name.clone()));
            // The trunk's history has neither a commit that is newer than its tip, nor the working copy, which jj
            // keeps out of it. So the usual case needs no walk of that history.
            let may_be_in_trunk = Some(commit.seconds) <= trunk_time && Some(commit.id) != view.working_copy;
            if below.is_empty() && may_be_in_trunk {
                if off_trunk.is_none() {
                    off_trunk = Some(commits::beyond(repository, &[commit.id], &view.trunk)?);
                }
                if off_trunk.as_ref().is_some_and(|ids| !ids.contains(&commit.id)) {
                    below.extend(trunk.map(str::to_owned));
                }
            }
            if !below.is_empty() {
                break;
            }
            unmarked.push(commit);
        }
        let above = self.building_upon(view, &unmarked);
        Ok(if above.is_empty() { below } else { above })
    }

    /// The bookmarks that are nearest above the first commit of `line` that has any above it.
    fn building_upon(&mut self, view: &View, line: &[Link]) -> Vec<String> {
        let Some(oldest) = line.iter().map(|commit| commit.seconds).min() else { return Vec::new() };
        let positions: HashMap<_, _> = line.iter().enumerate().map(|(at, commit)| (commit.id, at)).collect();
        let mut found = Vec::new();
        for (name, targets) in &view.bookmarks {
            // A commit is no older than its parent, so the search from an old bookmark ends at once.
            let newer = self.first_parents(targets[0]).take_while(|commit| commit.seconds >= oldest);
            let distance = newer.enumerate().find_map(|(steps, commit)| Some((positions.get(&commit.id)?, steps)));
            if let Some(distance) = distance {
                found.push((distance, name));
            }
        }
        let least = found.iter().map(|(distance, _)| *distance).min();
        found.into_iter().filter(|(distance, _)| Some(*distance) == least).map(|(_, name)| name.clone()).collect()
    }

    /// `start`, its first parent, and so on. The chain ends early at a missing commit, as in a shallow clone.
    fn first_parents(&mut self, start: ObjectId) -> impl Iterator<Item = Link> {
        std::iter::successors(self.link(start), |commit| self.link(commit.parent?)).take(REACH)
    }

    fn link(&mut self, id: ObjectId) -> Option<Link> {
        *self.known.entry(id).or_insert_with(|| {
            let commit = self.repository.find_commit(id).ok()?;
            let parent = commit.parent_ids().next().map(gix::Id::detach);
            Some(Link { id, seconds: commit.time().ok()?.seconds, parent })
        })
    }
}
