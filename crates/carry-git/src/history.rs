//! Where a branch came from and what became of it, from the reflogs.

use std::path::PathBuf;

use carry_core::{BranchHistory, Head, Timestamp};

use crate::Result;
use crate::reflog::{self, Entry};
use crate::refs::{BRANCHES, Refs};

/// `git_dirs` are the own folders of all work trees, the main one first.
pub(crate) fn of(refs: &Refs, git_dirs: &[PathBuf], name: &str) -> Result<BranchHistory> {
    let mut history = BranchHistory::default();
    let Some(tip) = refs.tip(name)? else {
        let logs = refs.branch_logs()?;
        let renames = logs.into_iter().filter(|(_, entry)| entry.renamed().is_some_and(|(old, _)| old == name));
        history.renamed_to = renames.max_by_key(|(_, entry)| entry.time).map(|(branch, _)| branch);
        history.own_commit = last_commit_of_deleted(refs, git_dirs, name)?;
        return Ok(history);
    };
    let log = refs.branch_log(name)?;
    history.tip = Some(tip.to_string());
    history.own_commit = log.iter().rfind(|entry| entry.made_commit()).map(|entry| entry.id.clone());
    let Some(first) = log.first() else { return Ok(history) };
    history.created = (first.is_root() || first.created_from().is_some()).then_some(first.time);
    if let Some(from) = first.created_from() {
        history.start = Some(first.id.clone());
        history.parent = match from {
            "HEAD" => checked_out_before(refs, git_dirs, name, first.time)?,
            _ => local_branch(refs, from)?,
        }
        .filter(|parent| parent != name);
    }
    Ok(history)
}

/// A branch's log is deleted with it, but HEAD's still shows what was committed on it, or how it was merged.
fn last_commit_of_deleted(refs: &Refs, git_dirs: &[PathBuf], name: &str) -> Result<Option<String>> {
    let branch = Head::Branch(name.to_owned());
    let mut entries: Vec<Entry> = Vec::new();
    for git_dir in git_dirs {
        let log = refs.head_log(git_dir)?;
        let heads = reflog::heads(&log, &refs.head(git_dir)?);
        let steps = log.into_iter().zip(heads.into_iter().skip(1));
        let own = steps.filter(|(entry, head)| entry.merged(name) || (*head == branch && entry.made_commit()));
        entries.extend(own.map(|(entry, _)| entry));
    }
    Ok(entries.into_iter().max_by_key(|entry| entry.time).map(|entry| entry.id))
}

/// The branch that `HEAD` stood for when `name` was created from it.
fn checked_out_before(refs: &Refs, git_dirs: &[PathBuf], name: &str, created: Timestamp) -> Result<Option<String>> {
    let branch = Head::Branch(name.to_owned());
    let mut parent = None;
    for git_dir in git_dirs {
        let now = refs.head(git_dir)?;
        let checkouts = reflog::checkouts(&refs.head_log(git_dir)?, &now);
        let is_at_once = |time: Timestamp| time >= created && time.since(created).as_secs() <= 1;
        if let Some(switch) = checkouts.iter().find(|checkout| checkout.to == branch && is_at_once(checkout.time)) {
            parent = Some(switch.from.clone());
            break;
        }
        // `git worktree add -b` switches nowhere, and is mostly run in the main work tree.
        let next = checkouts.iter().find(|checkout| checkout.time > created);
        parent.get_or_insert(next.map_or(now, |checkout| checkout.from.clone()));
    }
    Ok(if let Some(Head::Branch(parent)) = parent { Some(parent) } else { None })
}

/// The local branch that `typed` names, or whose remote twin it names.
fn local_branch(refs: &Refs, typed: &str) -> Result<Option<String>> {
    let name = typed.strip_prefix(BRANCHES).or(typed.strip_prefix("refs/remotes/")).unwrap_or(typed);
    let name = match name.split_once('/') {
        Some((_, twin)) if refs.resolve(&format!("refs/remotes/{name}"))?.is_some() => twin,
        _ => name,
    };
    Ok(refs.tip(name)?.map(|_| name.to_owned()))
}
