//! What the messages in a reflog mean. Git never translates them.

use std::collections::HashMap;
use std::path::Path;

use carry_core::{Checkout, Head, Timestamp};

use crate::refs::BRANCHES;

/// A line of a reflog.
pub(crate) struct Entry {
    /// The commit that the reference moved to.
    pub(crate) id: String,
    pub(crate) time: Timestamp,
    pub(crate) message: String,
}

impl Entry {
    /// For a checkout, the branch or full commit id that it left, and its destination as the user typed it.
    pub(crate) fn moved(&self) -> Option<(&str, &str)> {
        self.message.strip_prefix("checkout: moving from ")?.split_once(" to ")
    }

    /// A branch's old and new name.
    pub(crate) fn renamed(&self) -> Option<(&str, &str)> {
        let (old, new) = self.message.strip_prefix("Branch: renamed ")?.split_once(" to ")?;
        old.strip_prefix(BRANCHES).zip(new.strip_prefix(BRANCHES))
    }

    /// For the creation of a branch, its starting point as the user typed it.
    pub(crate) fn created_from(&self) -> Option<&str> {
        self.message.strip_prefix("branch: Created from ")
    }

    /// Whether this starts a branch that has no parent branch: by the first commit, or by a clone.
    pub(crate) fn is_root(&self) -> bool {
        self.is_first_commit() || self.parts().0 == "clone"
    }

    pub(crate) fn is_first_commit(&self) -> bool {
        self.parts().0 == "commit (initial)"
    }

    /// Whether the commit was made by this step, and not merely moved to.
    pub(crate) fn made_commit(&self) -> bool {
        let (action, detail) = self.parts();
        match action.split(' ').next().unwrap_or_default() {
            "commit" | "cherry-pick" | "revert" | "am" => true,
            // A branch with no commit of its own ends a rebase at the very commit that it was put onto.
            _ if action.ends_with("(finish)") => detail.split_once(" onto ").is_some_and(|(_, onto)| onto != self.id),
            _ => action.ends_with("(pick)") || action.ends_with("(continue)") || detail.starts_with("Merge made by"),
        }
    }

    /// The branch that this merged, as the user typed it.
    pub(crate) fn merged(&self) -> Option<&str> {
        self.parts().0.strip_prefix("merge ")
    }

    fn starts_rebase(&self) -> bool {
        self.parts().0.ends_with("(start)")
    }

    /// The branch that a rebase ended on. `git rebase main other` ends on `other` without logging a checkout of it.
    fn returned_to(&self) -> Option<&str> {
        self.parts().1.strip_prefix("returning to ")?.strip_prefix(BRANCHES)
    }

    /// The action, such as `commit (amend)`, and the detail after it.
    fn parts(&self) -> (&str, &str) {
        self.message.split_once(": ").unwrap_or((&self.message, ""))
    }
}

pub(crate) fn is_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A log has whole seconds. If `file` was last written within the second that is `logged`, its time is more exact.
pub(crate) fn exact_time(logged: Timestamp, file: &Path) -> Timestamp {
    written(file).filter(|written| written.millis() / 1000 == logged.millis() / 1000).unwrap_or(logged)
}

/// When `file` was last written.
pub(crate) fn written(file: &Path) -> Option<Timestamp> {
    Some(file.metadata().ok()?.modified().ok()?.into())
}

/// The commit at which a detached HEAD was detached. Commits made since do not change it.
pub(crate) fn detached_at(log: &[Entry]) -> Option<&str> {
    log.iter().rfind(|entry| entry.moved().is_some()).or(log.first()).map(|entry| entry.id.as_str())
}

/// What was checked out before HEAD's log began, and then after each of its entries. Branches have today's names.
pub(crate) fn heads(log: &[Entry], now: &Head) -> Vec<Head> {
    let named = |name: &str, id: &str| if is_id(name) { Head::Detached(id.into()) } else { Head::Branch(name.into()) };
    // For each position, what the first checkout from there on left.
    let mut next_left = vec![None; log.len() + 1];
    for (at, entry) in log.iter().enumerate().rev() {
        next_left[at] = entry.moved().map(|(from, _)| from).or(next_left[at + 1]);
    }
    let first = match (next_left[0], log.first()) {
        (Some(from), Some(entry)) => named(from, if entry.moved().is_some() { from } else { &entry.id }),
        _ => now.clone(),
    };
    let mut heads = vec![first];
    let mut rebase_start = None;
    for (at, entry) in log.iter().enumerate() {
        let mut head = heads[at].clone();
        if let Some((_, to)) = entry.moved() {
            // `to` may be a tag or `HEAD~2`. It was a branch only if the next checkout left a branch.
            let left = next_left[at + 1].map_or_else(|| now.clone(), |from| named(from, &entry.id));
            head = match left {
                Head::Branch(_) if !is_id(to) && to != "HEAD" => Head::Branch(to.to_owned()),
                Head::Branch(_) => left,
                _ => Head::Detached(entry.id.clone()),
            };
        } else if entry.starts_rebase() {
            rebase_start = Some(at + 1);
        } else if let Some(branch) = entry.returned_to() {
            head = Head::Branch(branch.to_owned());
            heads[rebase_start.take().unwrap_or(at + 1)..].fill(head.clone());
        } else if let Some((old, new)) = entry.renamed()
            && matches!(&head, Head::Branch(name) if name == old)
        {
            head = Head::Branch(new.to_owned());
        }
        heads.push(head);
    }
    // A rebase that is still in progress is on the branch that is checked out now.
    if let Some(start) = rebase_start.filter(|start| next_left[*start].is_none()) {
        heads[start..].fill(now.clone());
    }
    give_todays_names(log, &mut heads);
    heads
}

/// Goes back through the log, so that each head gets the outcome of all the renames that came after it.
fn give_todays_names(log: &[Entry], heads: &mut [Head]) {
    let mut today: HashMap<&str, &str> = HashMap::new();
    for (entry, before) in log.iter().zip(heads).rev() {
        if let Some((old, new)) = entry.renamed() {
            today.insert(old, today.get(new).copied().unwrap_or(new));
        }
        if let Head::Branch(name) = before
            && let Some(renamed) = today.get(name.as_str())
        {
            *name = (*renamed).to_owned();
        }
    }
}

/// The switches in HEAD's log, oldest first, given its [`heads`].
pub(crate) fn checkouts(log: &[Entry], heads: &[Head]) -> Vec<Checkout> {
    let switches = log.iter().zip(heads.windows(2)).filter(|(_, pair)| pair[0] != pair[1]);
    switches.map(|(entry, pair)| Checkout::new(entry.time, pair[0].clone(), pair[1].clone())).collect()
}
