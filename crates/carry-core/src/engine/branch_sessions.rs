//! Which session a branch's handoff is about, even before that session has been taken in.

use std::path::{Component, Path, PathBuf};

use super::Engine;
use super::sessions::{is_pending, is_small_talk};
use crate::error::Result;
use crate::handoff::Handoff;
use crate::model::{BranchId, Session, SessionKey};
use crate::plugin::Found;
use crate::project::{Context, last_branch};
use crate::record::{Index, Task};

/// The one of `sessions`, which are newest first, that the checked-out branch's handoff is about once they have all been
/// taken in. It reads none that is large, so it goes by the branch on which each one ended.
pub fn session_of_branch<'a>(engine: &Engine, sessions: &[&'a Found]) -> Result<Option<&'a Found>> {
    let (project, snapshot) = (&*engine.project, engine.store.snapshot()?);
    let (context, index) = (Context::new(project), Index::new(snapshot.record()));
    let head = &context.git.head;
    let task = index.task(&context.current_task(&index, head));
    let listed = |key: &SessionKey| sessions.iter().copied().find(|it| it.session.has_key(key));
    let shown = task.and_then(|task| task.spans.iter().rev().find_map(|part| listed(&part.session.key)));

    let is_new_work = |found: &&Found| {
        let session = &found.session;
        let is_on_head = || {
            session.branch.as_deref() == head.name()
                || last_branch(&context, &snapshot, &index.lineage, session) == *head
        };
        is_pending(project, &snapshot, session) && is_on_head() && !is_small_talk(engine, found)
    };
    let is_shown = |found: &&Found| shown.is_some_and(|shown| std::ptr::eq(shown, *found));
    let has_work = |found: &&Found| (is_shown(found) && !task.is_some_and(Task::is_small_talk)) || is_new_work(found);
    // This is how `Index::current_task` ranks tasks.
    let best = |headless: bool| {
        let alike = || sessions.iter().copied().filter(move |found| found.session.headless == headless);
        let newest = alike().find(has_work)?;
        let is_recent =
            |found: &&Found| newest.session.updated.since(found.session.updated) <= project.options.stale_after();
        let began_here = |found: &&Found| {
            let place = found.session.folders().find_map(|folder| project.place_of(&found.session, folder));
            place.is_some_and(|place| place.folder == project.folder)
        };
        alike().take_while(is_recent).filter(began_here).find(has_work).or(Some(newest))
    };
    Ok(best(false).or_else(|| best(true)).or(shown))
}

impl Engine {
    /// The root of the work tree in which `branch` is checked out, if it is in any.
    pub fn work_tree_of(&self, branch: &str) -> Option<PathBuf> {
        let repository = self.project.repository.as_ref()?;
        let head_of = |root: &PathBuf| Some(repository.head_of(root).ok()??.branch());
        self.project.work_trees().iter().find(|root| head_of(root) == Some(BranchId::named(branch))).cloned()
    }

    /// The folder of this work tree that a handoff's last session worked in, if that was pulled from another of the user's
    /// clones and is not the root.
    pub fn pulled_folder(&self, handoff: &Handoff) -> Option<PathBuf> {
        let (snapshot, key) = (self.store.snapshot().ok()?, handoff.session.as_ref()?);
        let sessions = &snapshot.record().sessions;
        sessions.source_of(key).filter(|source| !source.is_teammates)?;
        let folder = Path::new(&sessions.get(key)?.spans.last()?.folder);
        let is_plain = folder.components().all(|part| matches!(part, Component::Normal(_)));
        let folder = Some(self.root().join(folder)).filter(|_| is_plain && folder != "")?;
        (folder.canonicalize().ok()?.starts_with(self.root().canonicalize().ok()?)).then_some(folder)
    }

    /// The last of a session's folders that lies in this work tree, and not just in this project.
    pub fn folder_in_work_tree<'a>(&self, session: &'a Session) -> Option<&'a Path> {
        session.folders().rfind(|folder| self.project.is_in_work_tree(session, folder))
    }
}
