//! A snapshot with facts added to it in memory.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::local::{LocalState, LocalTables, Revision};
use super::merge_searches::MergeSearch;
use super::snapshot::Snapshot;
use super::to_json;
use crate::error::Result;
use crate::model::BranchId;
use crate::record::{Branch, Entry, Fact, Holds, Lineage, Record, Rename, Stamp};

/// It reads as the snapshot that it would become. A command that only reads uses one too, to see edits, renames and
/// merges that no command has recorded yet.
pub(crate) struct Draft {
    pub(super) snapshot: Snapshot,
    stamp: Stamp,
    /// The branches whose handoffs its changes bear on.
    touched: BTreeSet<BranchId>,
    /// The renames that it has added, in order.
    pub(super) renames: Vec<Rename>,
    /// The files that a transaction which is made from it writes first.
    pub(super) first_files: Vec<(PathBuf, Vec<u8>)>,
    /// The texts of the stored pages that have nothing left to take in.
    pub(crate) read_pages: BTreeSet<String>,
}

impl Draft {
    pub(crate) fn new(snapshot: &Snapshot, stamp: Stamp) -> Self {
        Self {
            snapshot: snapshot.clone(),
            stamp,
            touched: BTreeSet::new(),
            renames: Vec::new(),
            first_files: Vec::new(),
            read_pages: BTreeSet::new(),
        }
    }

    pub(crate) fn into_snapshot(self) -> Snapshot {
        self.snapshot
    }

    /// Adds a fact to the record, in place of any that has its id.
    pub(crate) fn put<F: Fact>(&mut self, fact: F)
    where
        Record: Holds<F>,
    {
        self.snapshot.record.put(fact, &self.stamp);
    }

    /// Replaces an entry with one that carry has judged or worded anew. Its author stays, and its old words do not.
    pub(crate) fn revise(&mut self, entry: Entry) {
        if self.record().entries.get(&entry.id).is_some_and(|old| old.text != entry.text) {
            self.snapshot.record.drop_old_lines();
        }
        self.amend(entry);
    }

    /// Gives a fact of the record other content. Its author stays, and a pulled one does not become this clone's own.
    pub(crate) fn amend<F: Fact>(&mut self, fact: F)
    where
        Record: Holds<F>,
    {
        self.snapshot.record.revise(fact, self.stamp.time);
    }

    /// Puts a record with other pulled facts in the place of its own.
    pub(crate) fn replace_record(&mut self, record: Record) {
        self.snapshot.record.replace(record);
        // The marks of which sessions have been read rest on the record too.
        self.snapshot.change_local(|_| {});
    }

    /// Puts a tombstone in the place of a fact.
    pub(crate) fn remove<F: Fact>(&mut self, id: &F::Id)
    where
        Record: Holds<F>,
    {
        self.snapshot.record.remove::<F>(id, &self.stamp);
    }

    /// Records that a branch has another name. Its folder follows at the commit, unless that is a later branch's.
    pub(crate) fn rename(&mut self, rename: Rename) {
        let is_later = |known: &Branch| known.since > rename.time && rename.from != BranchId::OUTSIDE_GIT;
        let folder_stays = Lineage::new(self.record()).branch(&rename.from).is_some_and(is_later);
        if self.snapshot.record.put(rename.clone(), &self.stamp) && !folder_stays {
            self.renames.push(rename);
        }
    }

    /// Where the file that will be at `path` lies until the folders of renamed branches have followed them.
    pub(crate) fn before_renames(&self, path: &Path) -> Option<PathBuf> {
        let mut path = path.to_owned();
        for rename in self.renames.iter().rev() {
            let [from, to] = [&rename.from, &rename.to].map(|branch| self.layout.branch(branch));
            match path.strip_prefix(&to) {
                Ok(inside) if from.exists() || !to.exists() => path = from.join(inside),
                Err(_) if path.starts_with(&from) => return None,
                _ => {}
            }
        }
        Some(path)
    }

    /// Has a transaction that is made from it write a file before any other.
    pub(crate) fn write_first(&mut self, path: PathBuf, content: impl Into<Vec<u8>>) {
        self.first_files.push((path, content.into()));
    }

    /// Keeps a revision of a page that had none.
    pub(crate) fn adopt_revision(&mut self, id: &str, revision: Revision) -> Result<()> {
        let file = self.layout.revision(id);
        let content = to_json(&file, &revision)?;
        self.write_first(file, content);
        Arc::make_mut(&mut self.snapshot.unsaved).revisions.insert(id.to_owned(), revision);
        Ok(())
    }

    pub(crate) fn put_local<F: Fact>(&mut self, fact: F)
    where
        LocalTables: Holds<F>,
    {
        self.snapshot.change_local(|local| local.put(fact, &Stamp { author: None, ..self.stamp }));
    }

    pub(crate) fn remove_local<F: Fact>(&mut self, id: &F::Id)
    where
        LocalTables: Holds<F>,
    {
        self.snapshot.change_local(|local| local.remove::<F>(id, &Stamp { author: None, ..self.stamp }));
    }

    /// Has the commit write both journals anew, so that they keep no earlier version of a fact. A damaged line stays, as
    /// `erase` gives it.
    pub(crate) fn drop_old_lines(&mut self, erase: impl Fn(&str) -> String) {
        self.snapshot.record.drop_old_lines();
        self.snapshot.record.change_damaged(&erase);
        self.snapshot.change_local(|local| {
            local.drop_old_lines();
            local.change_damaged(&erase);
        });
    }

    pub(crate) fn state_mut(&mut self) -> &mut LocalState {
        &mut self.snapshot.state
    }

    pub(crate) fn note_merge_search(&mut self, branch: &BranchId, search: MergeSearch) {
        self.snapshot.merge_searches.insert(branch, search);
    }

    /// Notes that a branch's handoff has to be written anew.
    pub(crate) fn touch(&mut self, branch: &BranchId) {
        self.touched.insert(branch.clone());
    }

    pub(crate) fn touched(&self) -> &BTreeSet<BranchId> {
        &self.touched
    }
}

impl Deref for Draft {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.snapshot
    }
}
