//! Commits and what they changed. gix reads objects whatever the format of the references.

use std::collections::HashSet;

use carry_core::{Commit, Timestamp};
use gix::ObjectId;
use gix::revision::walk::Sorting;
use gix::traverse::commit::simple::CommitTimeOrder::NewestFirst;

use crate::Result;

/// How many commits a state lists.
const LISTED: usize = 20;

pub(crate) fn describe(repository: &gix::Repository, id: ObjectId) -> Result<Commit> {
    let commit = repository.find_commit(id)?;
    let message = String::from_utf8_lossy(commit.message_raw_sloppy());
    Ok(Commit::new(
        id.to_string(),
        message.trim().lines().next().unwrap_or_default(),
        Timestamp::from_seconds(commit.time()?.seconds),
    ))
}

/// The newest commits that `tip` has and all of `bases` lack, and how many there are. With no base, none are counted.
pub(crate) fn ahead(repository: &gix::Repository, tip: ObjectId, bases: &[ObjectId]) -> Result<(Vec<Commit>, usize)> {
    let walk = repository.rev_walk([tip]).sorting(Sorting::ByCommitTime(NewestFirst)).with_hidden(bases.to_vec());
    let mut ids = Vec::new();
    for commit in walk.all()?.take(if bases.is_empty() { LISTED } else { usize::MAX }) {
        ids.push(commit?.id);
    }
    let newest = ids.iter().take(LISTED).map(|id| describe(repository, *id)).collect::<Result<_>>()?;
    Ok((newest, if bases.is_empty() { 0 } else { ids.len() }))
}

/// The id that `text` spells out, if it is of the repository's kind.
pub(crate) fn parse(repository: &gix::Repository, text: &str) -> Option<ObjectId> {
    ObjectId::from_hex(text.as_bytes()).ok().filter(|id| id.kind() == repository.object_hash())
}

/// The id that `text` spells out, if the repository has that object.
pub(crate) fn existing(repository: &gix::Repository, text: &str) -> Option<ObjectId> {
    parse(repository, text).filter(|id| repository.has_object(id))
}

/// Those of `commits` that `tip` reaches, in one walk.
pub(crate) fn reached(repository: &gix::Repository, tip: &str, commits: &[String]) -> Vec<String> {
    let Some(tip) = existing(repository, tip) else { return Vec::new() };
    let commits: Vec<ObjectId> = commits.iter().filter_map(|id| existing(repository, id)).collect();
    let not_reached = not_reached(repository, tip, &commits);
    commits.iter().filter(|id| !not_reached.contains(*id)).map(ObjectId::to_string).collect()
}

/// Those of `commits`, and of their ancestors, that `tip` does not reach. One with a missing ancestor is among them.
pub(crate) fn not_reached(repository: &gix::Repository, tip: ObjectId, commits: &[ObjectId]) -> HashSet<ObjectId> {
    if commits.is_empty() {
        return HashSet::new();
    }
    beyond(repository, commits, &[tip]).unwrap_or_else(|_| match commits {
        [broken] => HashSet::from([*broken]),
        // One missing commit fails the whole walk, so the halves are tried apart.
        _ => commits.chunks(commits.len().div_ceil(2)).flat_map(|half| not_reached(repository, tip, half)).collect(),
    })
}

/// The commits that one of `tips` reaches and none of `bases` does.
pub(crate) fn beyond(repository: &gix::Repository, tips: &[ObjectId], bases: &[ObjectId]) -> Result<HashSet<ObjectId>> {
    let mut ids = HashSet::new();
    for commit in repository.rev_walk(tips.to_vec()).with_hidden(bases.to_vec()).all()? {
        ids.insert(commit?.id);
    }
    Ok(ids)
}

/// Those of `files` that no commit behind `tip` has changed at or after `since`.
pub(crate) fn untouched<'a>(
    repository: &gix::Repository,
    tip: ObjectId,
    mut files: Vec<&'a String>,
    since: Timestamp,
) -> Result<Vec<&'a String>> {
    let sorting = Sorting::ByCommitTimeCutoff { order: NewestFirst, seconds: since.millis() / 1000 };
    for commit in repository.rev_walk([tip]).sorting(sorting).all()? {
        if files.is_empty() {
            break;
        }
        let commit = commit?.object()?;
        // A shallow clone lacks the parents of its oldest commits.
        let parent = commit.parent_ids().next().and_then(|id| repository.find_commit(id).ok());
        let before = parent.map_or_else(|| Ok(repository.empty_tree()), |parent| parent.tree())?;
        let after = commit.tree()?;
        let mut same = Vec::new();
        for file in files {
            if content(&before, file)? == content(&after, file)? {
                same.push(file);
            }
        }
        files = same;
    }
    Ok(files)
}

fn content(tree: &gix::Tree, file: &str) -> Result<Option<(ObjectId, gix::object::tree::EntryMode)>> {
    Ok(tree.lookup_entry(file.split('/'))?.map(|entry| (entry.object_id(), entry.mode())))
}
