//! Colocated jj repositories, in which bookmarks take the place of branches. The jj program is never run.
//!
//! jj keeps git's HEAD detached at the working copy's parent, and gives every reflog entry the same message. So the
//! current bookmark, the switches and the bookmarks' histories all come from jj's own operation log.

mod nearest;
mod operations;
mod protobuf;
mod timeline;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use carry_core::{BranchHistory, Checkout, Head, Timestamp};
use gix::ObjectId;

use self::nearest::Search;
use self::operations::{OperationLog, View};
use self::timeline::Timeline;
use crate::history::OWN_COMMITS;
use crate::reflog::Entry;
use crate::refs::{Pointer, Refs};
use crate::work_trees::WorkTree;
use crate::{Result, commits, reflog};

/// The last timeline that was replayed. It holds until jj's next operation.
#[derive(Default)]
pub(crate) struct Cache(Mutex<Option<(CacheKey, Arc<Timeline>)>>);

/// A workspace's root and the id of the latest operation.
type CacheKey = (PathBuf, String);

/// A git work tree that is also a jj workspace.
pub(crate) struct Workspace<'a> {
    refs: &'a Refs<'a>,
    tree: &'a WorkTree,
    cache: &'a Cache,
    log: Option<OperationLog>,
    /// The name of the default branch.
    trunk: Option<String>,
}

impl<'a> Workspace<'a> {
    /// `None` if jj is not used in `tree`.
    pub(crate) fn open(refs: &'a Refs<'a>, tree: &'a WorkTree, cache: &'a Cache) -> Result<Option<Self>> {
        if !tree.root.join(".jj").is_dir() {
            return Ok(None);
        }
        let trunk = refs.default_branch()?.map(|(name, _)| name);
        Ok(Some(Self { refs, tree, cache, log: OperationLog::open(&tree.root), trunk }))
    }

    /// The bookmark that the working copy belongs to, or else what git has checked out.
    pub(crate) fn head(&self) -> Result<Head> {
        let pointer = self.refs.pointer(&self.tree.git_dir)?;
        let nearest = match (&pointer, self.current_view(&pointer)?) {
            // HEAD stays on a branch until the working copy gets another parent. Only a bookmark on the working copy
            // itself is nearer than that branch.
            (Pointer::Branch(_), Some((view, id))) if view.bookmarks.values().any(|ids| ids.contains(&id)) => {
                self.nearest(&view, id)?
            }
            (Pointer::Branch(_), _) | (Pointer::JjRoot, None) => Vec::new(),
            (_, Some((view, id))) => self.nearest(&view, id)?,
            (Pointer::Commit(id), None) => self.nearest(&self.view_by_git()?, *id)?,
        };
        let bookmark = if nearest.len() > 1 { self.timeline()?.choose(&nearest) } else { nearest.into_iter().next() };
        bookmark.map_or_else(|| self.refs.head(&self.tree.git_dir), |name| Ok(Head::Branch(name)))
    }

    /// The switches that jj made, together with those that git made.
    pub(crate) fn checkouts(&self) -> Result<Vec<Checkout>> {
        let log = self.refs.head_log(&self.tree.git_dir)?;
        let now = self.head()?;
        let mut moves = self.moves_by_jj(&log)?;
        let heads = reflog::heads(&log, &now);
        for (at, entry) in log.iter().enumerate() {
            let Some((_, typed)) = entry.moved() else { continue };
            if moves.iter().all(|(time, _)| *time > entry.time) {
                moves.push((entry.time, heads[at].clone()));
            }
            // jj detaches HEAD without a checkout, so the log alone cannot always tell that a name was a branch's.
            let is_branch = self.refs.tip(typed)?.is_some();
            moves.push((entry.time, if is_branch { Head::Branch(typed.to_owned()) } else { heads[at + 1].clone() }));
        }
        moves.sort_by_key(|(time, _)| *time);
        if let Some((last, _)) = moves.last() {
            // Git may have moved HEAD or a branch since jj last looked.
            let written = reflog::written(&self.tree.git_dir.join("HEAD"));
            moves.push((written.map_or(*last, |written| written.max(*last)), now));
        }
        let changes = moves.windows(2).filter(|pair| pair[0].1 != pair[1].1);
        Ok(changes.map(|pair| Checkout::new(pair[1].0, pair[0].1.clone(), pair[1].1.clone())).collect())
    }

    /// Where jj's operations put the working copy, and when. `log` is that of git's HEAD.
    fn moves_by_jj(&self, log: &[Entry]) -> Result<Vec<(Timestamp, Head)>> {
        let mut moves = Vec::new();
        for (time, bookmark) in &self.timeline()?.switches {
            let head = if let Some(name) = bookmark {
                Head::Branch(name.clone())
            } else {
                // With no bookmark, the name is the one that git's log gave to the detached HEAD at that time.
                let until_then = &log[..log.partition_point(|entry| entry.time <= *time)];
                match reflog::detached_at(until_then).or(log.first().map(|entry| entry.id.as_str())) {
                    Some(id) => Head::Detached(id.to_owned()),
                    None => self.refs.head_by_log(&self.tree.git_dir, log)?,
                }
            };
            moves.push((*time, head));
        }
        Ok(moves)
    }

    /// Adds what jj knows of the bookmarks `names` to what git's logs tell of them.
    pub(crate) fn complete(&self, names: &[&str], histories: &mut [BranchHistory]) -> Result<()> {
        let timeline = self.timeline()?;
        for (name, history) in names.iter().zip(histories) {
            if history.tip.is_none() && history.renamed_to.is_none() {
                history.renamed_to = timeline.renames.get(*name).cloned();
            }
            let Some(life) = timeline.lives.get(*name) else { continue };
            if let Some((time, start)) = life.created.filter(|_| history.created.is_none() && history.tip.is_some()) {
                history.created = Some(time);
                history.start = Some(start.to_string());
                history.parent.clone_from(&life.parent);
            }
            // A bookmark that was put on one of the trunk's commits did not make that commit.
            let is_own = |(id, trunk): &&(ObjectId, Vec<ObjectId>)| {
                let is_off_trunk =
                    || commits::beyond(self.refs.repository, &[*id], trunk).is_ok_and(|ids| !ids.is_empty());
                trunk.is_empty() || self.trunk.as_deref() == Some(*name) || is_off_trunk()
            };
            let newest = life.commits.iter().rev().take(OWN_COMMITS).filter(is_own);
            let mut own: Vec<_> = newest.map(|(id, _)| id.to_string()).collect();
            history.own_commits.retain(|id| !own.contains(id));
            own.append(&mut history.own_commits);
            own.truncate(OWN_COMMITS);
            history.own_commits = own;
            // Git's logs miss the moves that jj makes.
            history.tips.clear();
        }
        Ok(())
    }

    /// jj's latest view and its working-copy commit, unless git has moved HEAD since or they cannot be read.
    fn current_view(&self, pointer: &Pointer) -> Result<Option<(View, ObjectId)>> {
        let head = match pointer {
            Pointer::Branch(name) => self.refs.tip(name)?,
            Pointer::Commit(id) => Some(*id),
            Pointer::JjRoot => None,
        };
        let read = |log: &OperationLog| {
            let view = log.view(&log.latest()?, self.trunk.as_deref())?;
            let commit = self.refs.repository.find_commit(view.working_copy?).ok()?;
            let parent = commit.parent_ids().next().map(gix::Id::detach);
            (parent == head).then_some((view, commit.id))
        };
        Ok(self.log.as_ref().and_then(read))
    }

    /// jj exports its bookmarks as git's branches, so those can stand in for a view.
    fn view_by_git(&self) -> Result<View> {
        let bookmarks = self.refs.tips()?.into_iter().map(|(name, id)| (name, vec![id])).collect();
        let trunk = self.refs.default_branch()?.map(|(_, tips)| tips).unwrap_or_default();
        Ok(View { working_copy: None, bookmarks, trunk })
    }

    fn nearest(&self, view: &View, start: ObjectId) -> Result<Vec<String>> {
        Search::new(self.refs.repository, self.trunk.as_deref()).bookmarks(view, start)
    }

    fn timeline(&self) -> Result<Arc<Timeline>> {
        let trunk = self.trunk.as_deref();
        let Some((log, latest)) = self.log.as_ref().and_then(|log| Some((log, log.latest()?))) else {
            return Ok(Arc::new(Timeline::empty(trunk)));
        };
        let key = (self.tree.root.clone(), latest.id.clone());
        let mut cached = self.cache.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, timeline)) = cached.as_ref().filter(|(known, _)| *known == key) {
            return Ok(Arc::clone(timeline));
        }
        let head_log = self.refs.head_log(&self.tree.git_dir)?;
        let timeline = Arc::new(Timeline::replay(self.refs.repository, log, latest, trunk, &head_log));
        *cached = Some((key, Arc::clone(&timeline)));
        Ok(timeline)
    }
}
