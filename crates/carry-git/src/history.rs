//! Where a branch came from and what became of it, from the reflogs.

use std::path::{Path, PathBuf};

use carry_core::{BranchHistory, Head, Timestamp};

use crate::reflog::{self, Entry};
use crate::refs::{BRANCHES, Refs};
use crate::{Result, commits};

/// How many of a branch's own commits are given.
const OWN_COMMITS: usize = 20;

/// `git_dirs` are the own folders of all work trees, the main one first.
pub(crate) fn of(refs: &Refs, git_dirs: &[PathBuf], name: &str) -> Result<BranchHistory> {
    let mut history = BranchHistory::default();
    let Some(tip) = refs.tip(name)? else {
        let logs = refs.branch_logs()?;
        let renames = logs.into_iter().filter(|(_, entry)| entry.renamed().is_some_and(|(old, _)| old == name));
        history.renamed_to = renames.max_by_key(|(_, entry)| entry.time).map(|(branch, _)| branch);
        if history.renamed_to.is_none() {
            history.renamed_to = renamed_while_unborn(refs, &git_dirs[0], name)?;
        }
        history.own_commits = newest(&steps_of_deleted(refs, git_dirs, name)?);
        return Ok(history);
    };
    let log = refs.branch_log(name)?;
    history.tip = Some(tip.to_string());
    history.own_commits = newest(log.iter().filter(|entry| entry.made_commit()));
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

pub(crate) fn arrival(refs: &Refs, branch: &str, commit: &str) -> Result<Option<Timestamp>> {
    let log = if refs.tip(branch)?.is_some() { refs.branch_log(branch)? } else { Vec::new() };
    let commit = [commit.to_owned()];
    let lacks = |entry: &Entry| !commits::reached(refs.repository, &entry.id, &commit).is_ok_and(|ids| ids == commit);
    Ok(log.get(log.partition_point(lacks)).map(|entry| entry.time))
}

fn newest<'a>(entries: impl IntoIterator<Item = &'a Entry, IntoIter: DoubleEndedIterator>) -> Vec<String> {
    entries.into_iter().rev().take(OWN_COMMITS).map(|entry| entry.id.clone()).collect()
}

/// The first branch, if `name` is what `git init` calls it. Git logs no rename before the first commit.
fn renamed_while_unborn(refs: &Refs, git_dir: &Path, name: &str) -> Result<Option<String>> {
    let initial = refs.repository.config_snapshot().string("init.defaultBranch").unwrap_or_else(|| "master".into());
    if initial != name {
        return Ok(None);
    }
    let log = refs.head_log(git_dir)?;
    let heads = reflog::heads(&log, &refs.head(git_dir)?);
    let is_whole = match log.first() {
        Some(first) => first.is_first_commit(),
        None => refs.resolve("HEAD")?.is_none(),
    };
    Ok(match &heads[0] {
        Head::Branch(first) if is_whole && !heads.contains(&Head::Branch(name.to_owned())) => Some(first.clone()),
        _ => None,
    })
}

/// A branch's log is deleted with it, but HEAD's still shows what was committed on it, or how it was merged.
fn steps_of_deleted(refs: &Refs, git_dirs: &[PathBuf], name: &str) -> Result<Vec<Entry>> {
    let branch = Head::Branch(name.to_owned());
    let mut entries: Vec<Entry> = Vec::new();
    for git_dir in git_dirs {
        let log = refs.head_log(git_dir)?;
        let heads = reflog::heads(&log, &refs.head(git_dir)?);
        let steps = log.into_iter().zip(heads.into_iter().skip(1));
        let own = steps.filter(|(entry, head)| entry.merged(name) || (*head == branch && entry.made_commit()));
        entries.extend(own.map(|(entry, _)| entry));
    }
    entries.sort_by_key(|entry| entry.time);
    Ok(entries)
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
