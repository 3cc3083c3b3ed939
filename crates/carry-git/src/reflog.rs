//! What the messages in a reflog mean. Git never translates them.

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
    /// What a checkout left, as a branch or a full id, and where it went, as the user typed that.
    fn moved(&self) -> Option<(&str, &str)> {
        self.message.strip_prefix("checkout: moving from ")?.split_once(" to ")
    }

    /// A branch's old and new name.
    pub(crate) fn renamed(&self) -> Option<(&str, &str)> {
        let (old, new) = self.message.strip_prefix("Branch: renamed ")?.split_once(" to ")?;
        old.strip_prefix(BRANCHES).zip(new.strip_prefix(BRANCHES))
    }

    /// What a new branch began at, as the user typed that.
    pub(crate) fn created_from(&self) -> Option<&str> {
        self.message.strip_prefix("branch: Created from ")
    }

    /// Whether this begins a branch that comes from no other one here.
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

    /// Whether this merged the branch with that name.
    pub(crate) fn merged(&self, branch: &str) -> bool {
        self.parts().0.strip_prefix("merge ") == Some(branch)
    }

    fn starts_rebase(&self) -> bool {
        self.parts().0.ends_with("(start)")
    }

    /// The branch that a rebase ended on, which `git rebase main other` never checked out in so many words.
    fn returned_to(&self) -> Option<&str> {
        self.parts().1.strip_prefix("returning to ")?.strip_prefix(BRANCHES)
    }

    fn parts(&self) -> (&str, &str) {
        self.message.split_once(": ").unwrap_or((&self.message, ""))
    }
}

pub(crate) fn is_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The commit at which a detached HEAD was detached. Commits made since do not change it.
pub(crate) fn detached_at(log: &[Entry]) -> Option<&str> {
    log.iter().rfind(|entry| entry.moved().is_some()).or(log.first()).map(|entry| entry.id.as_str())
}

/// What was checked out before HEAD's log began, and then after each of its entries. Branches have today's names.
pub(crate) fn heads(log: &[Entry], now: &Head) -> Vec<Head> {
    let named = |name: &str, id: &str| if is_id(name) { Head::Detached(id.into()) } else { Head::Branch(name.into()) };
    let left_after = |at: usize| log[at..].iter().find_map(Entry::moved).map(|(from, _)| from);
    let first = match (left_after(0), log.first()) {
        (Some(from), Some(entry)) => named(from, if entry.moved().is_some() { from } else { &entry.id }),
        _ => now.clone(),
    };
    let mut heads = vec![first];
    let mut rebase_start = None;
    for (at, entry) in log.iter().enumerate() {
        let mut head = heads[at].clone();
        if let Some((_, to)) = entry.moved() {
            // `to` may be a tag or `HEAD~2`. Only the way in which it was left shows whether it was a branch.
            let left = left_after(at + 1).map_or_else(|| now.clone(), |from| named(from, &entry.id));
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
        }
        heads.push(head);
        if let Some((old, new)) = entry.renamed() {
            let old = Head::Branch(old.to_owned());
            heads.iter_mut().filter(|head| **head == old).for_each(|head| *head = Head::Branch(new.to_owned()));
        }
    }
    if let Some(start) = rebase_start.filter(|start| left_after(*start).is_none()) {
        heads[start..].fill(now.clone());
    }
    heads
}

/// The switches in HEAD's log, oldest first.
pub(crate) fn checkouts(log: &[Entry], now: &Head) -> Vec<Checkout> {
    let heads = heads(log, now);
    let switches = log.iter().zip(heads.windows(2)).filter(|(_, pair)| pair[0] != pair[1]);
    switches.map(|(entry, pair)| Checkout::new(entry.time, pair[0].clone(), pair[1].clone())).collect()
}
