//! The files of a commit, what it changed, and which of those changes are renames.

use std::collections::HashSet;

use carry_core::{ChangeKind, FileDiff};
use gix::ObjectId;

use crate::patch::Patch;
use crate::{Result, commits};

/// The size in bytes above which a file's text is not read.
pub(super) const LARGEST: u64 = 8 << 20;
/// How many bytes of text one commit's diff holds.
const DIFF_BYTES: usize = 128 << 20;
/// How many deleted files a new one is compared with, and how many new files of one commit are compared at all.
const COMPARED: usize = 100;

/// A file in a commit.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    pub(super) commit: ObjectId,
    pub(super) path: String,
    pub(super) blob: ObjectId,
}

impl Entry {
    /// The same file in each parent that has it, under this name or another.
    pub(super) fn in_parents(&self, repository: &gix::Repository) -> Result<Vec<Self>> {
        let (parents, mut entries) = (parents(repository, self.commit)?, Vec::new());
        for &parent in &parents {
            entries.extend(entry_in(repository, parent, &self.path)?);
        }
        // A merge that only takes the file from one side needs no search for a rename on the other.
        if entries.iter().any(|entry| entry.blob == self.blob) {
            return Ok(entries);
        }
        for parent in parents {
            if entries.iter().all(|entry| entry.commit != parent) {
                let mut gone = deleted(&changed(repository, Some(parent), self.commit)?, parent);
                let same =
                    gone.iter().position(|entry| entry.blob == self.blob && is_namesake(&entry.path, &self.path));
                let source =
                    same.or_else(|| most_alike(repository, &gone, &self.path, &text_of(repository, self.blob)));
                entries.extend(source.map(|at| gone.swap_remove(at)));
            }
        }
        Ok(entries)
    }
}

/// A path with its blob before and after a commit.
type Changed = (String, Option<ObjectId>, Option<ObjectId>);

pub(super) fn entry_in(repository: &gix::Repository, commit: ObjectId, path: &str) -> Result<Option<Entry>> {
    let entry = repository.find_commit(commit)?.tree()?.lookup_entry(path.split('/'))?;
    let file = entry.filter(|entry| entry.mode().is_blob_or_symlink());
    Ok(file.map(|file| Entry { commit, path: path.to_owned(), blob: file.object_id() }))
}

/// It is empty if the blob is missing, large or binary.
pub(super) fn text_of(repository: &gix::Repository, blob: ObjectId) -> String {
    let is_small = repository.find_header(blob).is_ok_and(|header| header.size() <= LARGEST);
    let blob = is_small.then(|| repository.find_blob(blob).ok()).flatten().filter(|blob| !blob.data.contains(&0));
    blob.map(|blob| String::from_utf8_lossy(&blob.data).into_owned()).unwrap_or_default()
}

pub(crate) fn file_at(repository: &gix::Repository, commit: &str, file: &str) -> Result<Option<String>> {
    let Some(commit) = commits::existing(repository, commit) else { return Ok(None) };
    Ok(entry_in(repository, commit, file)?.map(|entry| text_of(repository, entry.blob)))
}

/// What a commit changed from its first parent.
pub(crate) fn commit_diff(repository: &gix::Repository, commit: &str) -> Result<Vec<FileDiff>> {
    let Some(commit) = commits::existing(repository, commit) else { return Ok(Vec::new()) };
    let parent = parents(repository, commit)?.first().copied();
    let changed = changed(repository, parent, commit)?;
    let mut gone = deleted(&changed, parent.unwrap_or(commit));
    let (mut files, mut room, mut compared) = (Vec::new(), DIFF_BYTES, 0);
    let mut text = |blob: Option<ObjectId>| {
        let text = blob.filter(|_| room > 0).map(|blob| text_of(repository, blob)).unwrap_or_default();
        room = room.saturating_sub(text.len());
        text
    };
    for (path, mut before, after) in changed.into_iter().filter(|(_, _, after)| after.is_some()) {
        let mut file = FileDiff::new(ChangeKind::Modified, path);
        file.after = text(after);
        if before.is_none() {
            let same = gone.iter().position(|entry| Some(entry.blob) == after);
            compared += usize::from(same.is_none());
            let alike = || most_alike(repository, &gone, &file.path, &file.after);
            match same.or_else(|| (compared <= COMPARED).then(alike).flatten()).map(|at| gone.remove(at)) {
                Some(source) => (before, file.renamed_from) = (Some(source.blob), Some(source.path)),
                None => file.kind = ChangeKind::Created,
            }
        }
        file.before = text(before);
        files.push(file);
    }
    for entry in gone {
        let mut file = FileDiff::new(ChangeKind::Deleted, entry.path);
        file.before = text(Some(entry.blob));
        files.push(file);
    }
    Ok(files)
}

/// Which of the files that are `gone` has become the one at `path`: the most alike, if they share half of their text.
pub(super) fn most_alike(repository: &gix::Repository, gone: &[Entry], path: &str, text: &str) -> Option<usize> {
    let lines: HashSet<&str> = text.lines().collect();
    let size: usize = lines.iter().map(|line| line.len()).sum();
    let mut order = Vec::from_iter(0..gone.len());
    order.sort_by_key(|&at| !is_namesake(&gone[at].path, path));
    let scores = order.into_iter().take(COMPARED).filter_map(|at| {
        let earlier = text_of(repository, gone[at].blob);
        let earlier: HashSet<&str> = earlier.lines().collect();
        let shared: usize = earlier.intersection(&lines).map(|line| line.len()).sum();
        let percent = (100 * shared).checked_div(size.max(earlier.iter().map(|line| line.len()).sum()))?;
        (percent >= 50).then_some((percent, at))
    });
    scores.min_by_key(|(percent, _)| std::cmp::Reverse(*percent)).map(|(_, at)| at)
}

fn is_namesake(a: &str, b: &str) -> bool {
    a.rsplit('/').next() == b.rsplit('/').next()
}

/// A shallow clone lacks the parents of its oldest commits.
fn parents(repository: &gix::Repository, commit: ObjectId) -> Result<Vec<ObjectId>> {
    let commit = repository.find_commit(commit)?;
    Ok(commit.parent_ids().map(gix::Id::detach).filter(|id| repository.has_object(id)).collect())
}

fn changed(repository: &gix::Repository, parent: Option<ObjectId>, commit: ObjectId) -> Result<Vec<Changed>> {
    let tree = |commit| -> Result<ObjectId> { Ok(repository.find_commit(commit)?.tree_id()?.detach()) };
    let before = parent.map_or(Ok(ObjectId::empty_tree(repository.object_hash())), tree)?;
    Ok(Patch::between(repository, before, tree(commit)?).iter().flat_map(Patch::blobs).collect())
}

fn deleted(changed: &[Changed], parent: ObjectId) -> Vec<Entry> {
    let gone = changed.iter().filter(|(_, _, after)| after.is_none());
    gone.filter_map(|(path, before, _)| Some(Entry { commit: parent, path: path.clone(), blob: (*before)? })).collect()
}
