//! A cache of how far each branch's history has been searched for merges.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::model::{BranchId, Timestamp};

/// How many branches' searches are kept.
const KEPT: usize = 16;

/// The last search in one branch's history.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct MergeSearch {
    pub(crate) time: Timestamp,
    /// The commit that the branch was at.
    pub(crate) tip: String,
    /// How many branches were on record.
    pub(crate) branches: usize,
    /// The abbreviated tips of the branches whose squash or rebase merges were looked for.
    compared: BTreeSet<String>,
}

impl MergeSearch {
    pub(crate) fn new(time: Timestamp, tip: &str, branches: usize, compared: &[String]) -> Self {
        let compared = compared.iter().map(|commit| abbreviated(commit).to_owned()).collect();
        Self { time, tip: tip.to_owned(), branches, compared }
    }

    /// Whether it looked for a squash or rebase merge of the branch that is now at `tip`.
    pub(crate) fn has_compared(&self, tip: &str) -> bool {
        self.compared.contains(abbreviated(tip))
    }
}

fn abbreviated(commit: &str) -> &str {
    commit.get(..10).unwrap_or(commit)
}

/// The searches, by the branch whose history was searched.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct MergeSearches(BTreeMap<String, MergeSearch>);

impl MergeSearches {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn get(&self, branch: &BranchId) -> Option<&MergeSearch> {
        self.0.get(&branch.to_string())
    }

    pub(super) fn insert(&mut self, branch: &BranchId, search: MergeSearch) {
        self.0.insert(branch.to_string(), search);
        if self.0.len() > KEPT
            && let Some((oldest, _)) = self.0.iter().min_by_key(|(_, search)| search.time)
        {
            self.0.remove(&oldest.clone());
        }
    }
}
