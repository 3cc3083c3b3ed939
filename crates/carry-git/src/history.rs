//! Where branches came from and what became of them, from the reflogs.
//!
//! Each log is read and indexed once, however many branches are asked about, and only if one of them needs it.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use carry_core::{BranchHistory, Checkout, Head, Timestamp};
use gix::ObjectId;

use crate::reflog::{self, Entry};
use crate::refs::{BRANCHES, REMOTES, Refs};
use crate::work_trees::WorkTree;
use crate::{Result, commits};

/// How many of a branch's own commits are given, and how many of its tips.
pub(crate) const OWN_COMMITS: usize = 20;

/// The history of each of `names`, in their order. `trees` are all of the repository's work trees, the main one first.
pub(crate) fn of(refs: &Refs, trees: &[WorkTree], names: &[&str]) -> Result<Vec<BranchHistory>> {
    let tips = names.iter().map(|name| refs.tip(name)).collect::<Result<Vec<_>>>()?;
    // A name that no branch has may be the old name of any branch, which only that branch's log tells.
    let branch_logs = if tips.contains(&None) { refs.all_branch_logs()? } else { refs.branch_logs(names)? };
    let logs = Logs { refs, trees, renames: renames(&branch_logs), branch_logs: &branch_logs, heads: OnceCell::new() };
    let history = |(name, tip): (&&str, _)| match tip {
        Some(tip) => logs.living(name, tip),
        None => logs.missing(name),
    };
    names.iter().zip(tips).map(history).collect()
}

/// When `branch` first reached `commit`, by the branch's log.
pub(crate) fn arrival(refs: &Refs, branch: &str, commit: &str) -> Result<Option<Timestamp>> {
    let log = if refs.tip(branch)?.is_some() { refs.log(&format!("{BRANCHES}{branch}"))? } else { Vec::new() };
    let commit = [commit.to_owned()];
    let lacks = |entry: &Entry| commits::reached(refs.repository, &entry.id, &commit).is_empty();
    Ok(log.get(log.partition_point(lacks)).map(|entry| entry.time))
}

struct Logs<'a> {
    refs: &'a Refs<'a>,
    trees: &'a [WorkTree],
    branch_logs: &'a HashMap<String, Vec<Entry>>,
    /// Today's name for each former name of a branch.
    renames: HashMap<&'a str, &'a str>,
    heads: OnceCell<Vec<HeadLog>>,
}

impl Logs<'_> {
    fn living(&self, name: &str, tip: ObjectId) -> Result<BranchHistory> {
        let log = self.branch_logs.get(name).map_or(&[][..], Vec::as_slice);
        let mut history = BranchHistory::default();
        history.tip = Some(tip.to_string());
        history.own_commits = newest(log.iter().filter(|entry| entry.made_commit()));
        history.tips = newest_tips(log.iter());
        let Some(first) = log.first() else { return Ok(history) };
        history.created = (first.is_root() || first.created_from().is_some()).then_some(first.time);
        if let Some(from) = first.created_from() {
            let parent = match from {
                "HEAD" => self.checked_out_before(name, first.time)?,
                _ => local_branch(self.refs, from)?,
            };
            history.start = Some(first.id.clone());
            history.parent = parent.filter(|parent| parent != name);
            let steps = self.in_head_logs(|head_log| head_log.steps_of(name))?;
            let is_namesakes = |step: &&Entry| step.time < first.time;
            history.namesake_commit = steps.into_iter().rfind(is_namesakes).map(|step| step.id.clone());
        }
        Ok(history)
    }

    /// A branch's log is deleted with it, but HEAD's still shows what was committed on it, or how it was merged.
    fn missing(&self, name: &str) -> Result<BranchHistory> {
        let mut history = BranchHistory::default();
        history.own_commits = newest(self.in_head_logs(|log| log.steps_of(name))?);
        history.tips = newest_tips(self.in_head_logs(|log| log.stays_on(name))?.into_iter());
        history.renamed_to = match self.renames.get(name) {
            Some(today) => Some((*today).to_owned()),
            None if history.tips.is_empty() => self.renamed_and_deleted(name)?.or(self.renamed_while_unborn(name)?),
            None => self.renamed_while_unborn(name)?,
        };
        Ok(history)
    }

    /// The last name of a deleted branch that was called `name` before. HEAD's log has a rename of what was checked out.
    fn renamed_and_deleted(&self, name: &str) -> Result<Option<String>> {
        let mut last = name;
        for (old, new) in self.in_head_logs(HeadLog::renames)?.into_iter().filter_map(Entry::renamed) {
            if old == last {
                last = new;
            }
        }
        Ok((last != name && self.refs.tip(last)?.is_none()).then(|| last.to_owned()))
    }

    /// The first branch, if `name` is what `git init` calls it. Git logs no rename before the first commit.
    fn renamed_while_unborn(&self, name: &str) -> Result<Option<String>> {
        if self.refs.configured_branch().as_deref().unwrap_or("master") != name {
            return Ok(None);
        }
        let log = &self.head_logs()?[0];
        let is_whole = match log.entries.first() {
            Some(first) => first.is_first_commit(),
            None => self.refs.resolve("HEAD")?.is_none(),
        };
        let was_used = log.heads.contains(&Head::Branch(name.to_owned()));
        Ok(branch_name(&log.heads[0]).filter(|_| is_whole && !was_used))
    }

    /// The branch that `HEAD` stood for when `name` was created from it.
    fn checked_out_before(&self, name: &str, created: Timestamp) -> Result<Option<String>> {
        let logs = self.head_logs()?;
        let left = logs.iter().find_map(|log| log.left_for(name, created));
        // `git worktree add -b` switches nowhere, and is mostly run in the main work tree.
        Ok(branch_name(left.unwrap_or_else(|| logs[0].checked_out_at(created))))
    }

    /// The entries that `select` takes from each work tree's log, oldest first.
    fn in_head_logs<'b, I>(&'b self, select: impl Fn(&'b HeadLog) -> I) -> Result<Vec<&'b Entry>>
    where
        I: Iterator<Item = &'b Entry>,
    {
        let mut entries: Vec<_> = self.head_logs()?.iter().flat_map(select).collect();
        entries.sort_by_key(|entry| entry.time);
        Ok(entries)
    }

    fn head_logs(&self) -> Result<&[HeadLog]> {
        if let Some(logs) = self.heads.get() {
            return Ok(logs);
        }
        let logs = self.trees.iter().map(|tree| HeadLog::read(self.refs, tree)).collect::<Result<_>>()?;
        Ok(self.heads.get_or_init(|| logs))
    }
}

/// The log of one work tree's HEAD, indexed by branch.
struct HeadLog {
    entries: Vec<Entry>,
    /// What was checked out before the first entry, and then after each.
    heads: Vec<Head>,
    now: Head,
    checkouts: Vec<Checkout>,
    /// The latest time of the checkouts up to each one. It is sorted even if the clock was set back.
    latest_times: Vec<Timestamp>,
    /// For each branch, the positions in `checkouts` of the switches to it.
    switches: HashMap<String, Vec<usize>>,
    /// For each branch, the positions in `entries` of the commits on it and of the merges of it.
    steps: HashMap<String, Vec<usize>>,
    /// For each branch, the runs of `entries` after which it was checked out.
    stays: HashMap<String, Vec<Range<usize>>>,
    /// The positions in `entries` of the renames.
    renames: Vec<usize>,
}

impl HeadLog {
    fn read(refs: &Refs, tree: &WorkTree) -> Result<Self> {
        let entries = refs.head_log(&tree.git_dir)?;
        let now = refs.head_by_log(&tree.git_dir, &entries)?;
        let heads = reflog::heads(&entries, &now);
        let checkouts = reflog::checkouts(&entries, &heads);

        let mut latest_times: Vec<Timestamp> = Vec::new();
        let mut switches: HashMap<_, Vec<_>> = HashMap::new();
        for (at, checkout) in checkouts.iter().enumerate() {
            latest_times.push(latest_times.last().map_or(checkout.time, |latest| checkout.time.max(*latest)));
            if let Some(name) = branch_name(&checkout.to) {
                switches.entry(name).or_default().push(at);
            }
        }
        let mut steps: HashMap<_, Vec<_>> = HashMap::new();
        for (at, (entry, head)) in entries.iter().zip(&heads[1..]).enumerate() {
            let committed_on = if entry.made_commit() { branch_name(head) } else { None };
            let merged = entry.merged().filter(|merged| committed_on.as_deref() != Some(merged)).map(str::to_owned);
            for name in committed_on.into_iter().chain(merged) {
                steps.entry(name).or_default().push(at);
            }
        }
        let mut stays: HashMap<_, Vec<_>> = HashMap::new();
        let mut start = 0;
        for run in heads[1..].chunk_by(Head::eq) {
            if let Some(name) = branch_name(&run[0]) {
                stays.entry(name).or_default().push(start..start + run.len());
            }
            start += run.len();
        }
        let renames = (0..entries.len()).filter(|at| entries[*at].renamed().is_some()).collect();
        Ok(Self { entries, heads, now, checkouts, latest_times, switches, steps, stays, renames })
    }

    fn steps_of(&self, branch: &str) -> impl Iterator<Item = &Entry> {
        self.steps.get(branch).into_iter().flatten().map(|at| &self.entries[*at])
    }

    fn renames(&self) -> impl Iterator<Item = &Entry> {
        self.renames.iter().map(|at| &self.entries[*at])
    }

    fn stays_on(&self, branch: &str) -> impl Iterator<Item = &Entry> {
        self.stays.get(branch).into_iter().flatten().flat_map(|run| &self.entries[run.clone()])
    }

    /// What was left for `branch`, if that was checked out here as soon as it was created.
    fn left_for(&self, branch: &str, created: Timestamp) -> Option<&Head> {
        let mut switches = self.switches.get(branch)?.iter().map(|at| &self.checkouts[*at]);
        let switch = switches.find(|switch| switch.time >= created && switch.time.since(created).as_secs() <= 1)?;
        Some(&switch.from)
    }

    fn checked_out_at(&self, time: Timestamp) -> &Head {
        let next = self.latest_times.partition_point(|latest| *latest <= time);
        self.checkouts.get(next).map_or(&self.now, |checkout| &checkout.from)
    }
}

/// Where several branches once had a name, it goes to the one that had it last.
fn renames(logs: &HashMap<String, Vec<Entry>>) -> HashMap<&str, &str> {
    let mut renames = Vec::new();
    for (today, log) in logs {
        renames.extend(log.iter().filter_map(|entry| Some((entry.time, today.as_str(), entry.renamed()?.0))));
    }
    renames.sort_unstable();
    renames.into_iter().map(|(_, today, former)| (former, today)).collect()
}

fn newest<'a>(entries: impl IntoIterator<Item = &'a Entry, IntoIter: DoubleEndedIterator>) -> Vec<String> {
    entries.into_iter().rev().take(OWN_COMMITS).map(|entry| entry.id.clone()).collect()
}

/// The last commits that `entries` moved to, each once, newest first.
fn newest_tips<'a>(entries: impl DoubleEndedIterator<Item = &'a Entry>) -> Vec<String> {
    let mut seen = HashSet::new();
    entries.rev().filter(|entry| seen.insert(&entry.id)).take(OWN_COMMITS).map(|entry| entry.id.clone()).collect()
}

fn branch_name(head: &Head) -> Option<String> {
    if let Head::Branch(name) = head { Some(name.clone()) } else { None }
}

/// The local branch that `typed` names, or the one with the same name as the remote branch that it names.
fn local_branch(refs: &Refs, typed: &str) -> Result<Option<String>> {
    let name = typed.strip_prefix(BRANCHES).or(typed.strip_prefix(REMOTES)).unwrap_or(typed);
    let name = match name.split_once('/') {
        Some((_, local)) if refs.resolve(&format!("{REMOTES}{name}"))?.is_some() => local,
        _ => name,
    };
    Ok(refs.tip(name)?.map(|_| name.to_owned()))
}
