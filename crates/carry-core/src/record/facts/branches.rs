//! The facts about branches.

use serde::{Deserialize, Serialize};

use crate::model::{Author, BranchId, TaskId, Timestamp};
use crate::record::Fact;

/// Where a branch comes from. It is recorded while git's reflog still says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Branch {
    pub(crate) name: BranchId,
    /// When it began. It sees its parent's log up to then.
    pub(crate) since: Timestamp,
    pub(crate) parent: Option<BranchId>,
    /// The commit that it began at.
    pub(crate) start: Option<String>,
    /// The last commit known to have been made on it, by which a merge is found after the branch has been deleted.
    pub(crate) own_commit: Option<String>,
    /// The clone whose account this is, if it was pulled. Two clones may have begun the branch in the same second.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) pulled_from: Option<String>,
    /// In an account from another of the user's clones: what the branch was called there before, and until when.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) former_names: Vec<(BranchId, Timestamp)>,
}

impl Fact for Branch {
    type Id = (BranchId, Timestamp, Option<String>);

    fn id(&self) -> Self::Id {
        (self.name.clone(), self.since, self.pulled_from.clone())
    }
}

/// What was called `from` up to `time` is called `to`. After that time the old name may mean another branch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rename {
    pub(crate) from: BranchId,
    pub(crate) to: BranchId,
    pub(crate) time: Timestamp,
}

impl Rename {
    /// Whether it renames what was called `branch` at `time`.
    pub(crate) fn applies_to(&self, branch: &BranchId, time: Timestamp) -> bool {
        // Work from outside git may be dated by another clock, and no later branch can be without a name.
        self.from == *branch && (time <= self.time || *branch == BranchId::OUTSIDE_GIT)
    }
}

impl Fact for Rename {
    type Id = (Timestamp, BranchId);

    fn id(&self) -> Self::Id {
        (self.time, self.from.clone())
    }
}

/// The work of the branch `from` has reached the branch `into`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Merge {
    pub(crate) into: BranchId,
    pub(crate) from: BranchId,
    /// When it was made or, where git does not say, noticed.
    pub(crate) time: Timestamp,
    /// The last commit of `from` that `into` has. `None` if the branch was imported by hand.
    pub(crate) commit: Option<String>,
    /// The log of `from` counts up to this time.
    pub(crate) until: Timestamp,
    /// `None` if it brings only the log, as a parent's work does.
    pub(crate) open: Option<OpenItems>,
}

impl Merge {
    /// The open items that it brings.
    pub(crate) fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.open.iter_mut().flat_map(|open| [&mut open.pending, &mut open.questions, &mut open.gotchas]).flatten()
    }
}

impl Fact for Merge {
    type Id = (BranchId, Timestamp, BranchId);

    fn id(&self) -> Self::Id {
        (self.into.clone(), self.time, self.from.clone())
    }
}

/// What was still open on a branch when it was merged. It is kept as it stood, since work may go on there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct OpenItems {
    /// `None` until a task of that branch has been taken in.
    pub(crate) task: Option<TaskId>,
    pub(crate) pending: Vec<String>,
    pub(crate) questions: Vec<String>,
    pub(crate) gotchas: Vec<String>,
    /// The teammate who worked on that task or merged it, if one did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) teammate: Option<Author>,
}

/// A quoted sentence was deleted from a branch's handoff.
///
/// Only its hash is kept, so that nothing is left to read once its session has been forgotten.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Deletion {
    pub(crate) branch: BranchId,
    pub(crate) sentence: String,
    /// What was said up to this time stays out. What the user types again later is a new request.
    pub(crate) until: Timestamp,
}

impl Fact for Deletion {
    type Id = (BranchId, String);

    fn id(&self) -> Self::Id {
        (self.branch.clone(), self.sentence.clone())
    }
}
