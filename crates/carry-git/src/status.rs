//! The work tree and the index against HEAD.

use std::collections::{BTreeMap, BTreeSet};

use carry_core::Change;
use carry_core::ChangeKind::{self, Created, Deleted, Modified};
use gix::bstr::ByteSlice;
use gix::diff::index::Change as Staged;
use gix::state::InProgress;
use gix::status::index_worktree::iter::Summary;
use gix::status::tree_index::TrackRenames;
use gix::status::{Item, Submodule, UntrackedFiles};
use gix::worktree::stack::state::attributes;

use crate::refs::Refs;
use crate::{Failure, Result};

#[derive(Default)]
pub(crate) struct Status {
    staged: BTreeMap<String, ChangeKind>,
    unstaged: BTreeMap<String, ChangeKind>,
    pub(crate) conflicted: BTreeSet<String>,
}

impl Status {
    pub(crate) fn read(refs: &Refs) -> Result<Self> {
        let by_program = || Ok(Self::from_porcelain(&refs.program(refs.repository.git_dir()).status()?));
        let index = refs.repository.index_or_empty()?;
        let mut status = if refs.has_reftables() || index.is_sparse() {
            by_program()?
        } else {
            // A submodule may have reftables where its parent has none.
            Self::by_gix(refs.repository).or_else(|failure| by_program().map_err(|_: Failure| failure))?
        };
        status.unstaged.retain(|path, kind| *kind != Modified || is_only_unfiltered(refs, &index, path) != Some(true));
        Ok(status)
    }

    /// Each file's staged and unstaged change as one, sorted by path.
    pub(crate) fn changes(&self) -> Vec<Change> {
        let paths: BTreeSet<_> = self.staged.keys().chain(self.unstaged.keys()).collect();
        let change = |path: &String| {
            let kind = match (self.staged.get(path), self.unstaged.get(path)) {
                (_, Some(Deleted)) | (Some(Deleted), None) => Deleted,
                (Some(Created), _) | (None, Some(Created)) => Created,
                _ => Modified,
            };
            Change::new(kind, path)
        };
        paths.into_iter().filter(|path| !self.conflicted.contains(*path)).map(change).collect()
    }

    fn by_gix(repository: &gix::Repository) -> Result<Self> {
        let walk = repository.dirwalk_options()?;
        let items = repository
            .status(gix::progress::Discard)?
            // Untracked files are listed even with `status.showUntrackedFiles = no`, which turns this walk off.
            .index_worktree_options_mut(|options| options.dirwalk_options = Some(walk))
            .untracked_files(UntrackedFiles::Files)
            .index_worktree_submodules(Submodule::AsConfigured { check_dirty: true })
            .tree_index_track_renames(TrackRenames::Disabled)
            .into_iter(None)?;
        let mut status = Self::default();
        for item in items {
            let item = item?;
            let kind = match &item {
                Item::TreeIndex(Staged::Addition { .. }) => Created,
                Item::TreeIndex(Staged::Deletion { .. }) => Deleted,
                Item::TreeIndex(_) => Modified,
                Item::IndexWorktree(change) => match change.summary() {
                    None => continue,
                    Some(Summary::Conflict) => {
                        status.conflicted.insert(item.location().to_string());
                        continue;
                    }
                    Some(Summary::Added | Summary::IntentToAdd) => Created,
                    Some(Summary::Removed) => Deleted,
                    Some(_) => Modified,
                },
            };
            status.add(&item.location().to_str_lossy(), kind, matches!(item, Item::TreeIndex(_)));
        }

        Ok(status)
    }

    fn from_porcelain(listing: &str) -> Self {
        let mut status = Self::default();
        for (code, path) in listing.split('\0').filter_map(|line| line.split_at_checked(3)) {
            if code.contains('U') || matches!(code, "AA " | "DD ") {
                status.conflicted.insert(path.to_owned());
                continue;
            }
            for (column, letter) in code.chars().enumerate().filter(|(_, letter)| *letter != ' ') {
                let kind = match letter {
                    'A' | '?' => Created,
                    'D' => Deleted,
                    _ => Modified,
                };
                status.add(path.trim_end_matches('/'), kind, column == 0 && letter != '?');
            }
        }
        status
    }

    fn add(&mut self, path: &str, kind: ChangeKind, is_staged: bool) {
        let changes = if is_staged { &mut self.staged } else { &mut self.unstaged };
        changes.insert(path.to_owned(), kind);
    }
}

/// Whether a file only seems changed because its filter, such as Git LFS, was not run. That is so if it has a filter,
/// and its size and time are those in the index. Such a file is reported at all only when it is no older than the
/// index, because then its content is compared too.
fn is_only_unfiltered(refs: &Refs, index: &gix::index::State, path: &str) -> Option<bool> {
    let known = index.entry_by_path(path.into())?.stat;
    let file = gix::index::fs::Metadata::from_path_no_follow(&refs.work_tree.join(path)).ok()?;
    let now = gix::index::entry::Stat::from_fs(&file).ok()?;
    if (now.size, now.mtime) != (known.size, known.mtime) {
        return Some(false);
    }
    let mut attributes = refs.repository.attributes_only(index, attributes::Source::WorktreeThenIdMapping).ok()?;
    let mut found = attributes.selected_attribute_matches(["filter"]);
    attributes.at_entry(path, None).ok()?.matching_attributes(&mut found);
    Some(found.iter_selected().any(|filter| filter.assignment.state.as_bstr().is_some()))
}

/// What is in progress, as a noun.
pub(crate) fn operation(refs: &Refs) -> Result<Option<&'static str>> {
    Ok(match refs.repository.state() {
        Some(InProgress::Merge) => Some("merge"),
        Some(InProgress::Bisect) => Some("bisect"),
        Some(InProgress::CherryPick | InProgress::CherryPickSequence) => Some("cherry-pick"),
        Some(InProgress::Revert | InProgress::RevertSequence) => Some("revert"),
        Some(_) => Some("rebase"),
        // With reftables, these two are not files.
        None if refs.has_reftables() && refs.resolve("CHERRY_PICK_HEAD")?.is_some() => Some("cherry-pick"),
        None if refs.has_reftables() && refs.resolve("REVERT_HEAD")?.is_some() => Some("revert"),
        None => None,
    })
}
