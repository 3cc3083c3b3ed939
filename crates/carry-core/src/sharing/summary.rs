//! What a ref holds, as the user is told before it is sent and after it has been pulled.

use std::collections::{BTreeMap, HashSet};

use super::bundle::{Bundle, Shared};
use crate::model::{DecisionKind, EntryId, Scope, TaskId, Timestamp};
use crate::record::{Record, TaskChange};
use crate::text::{clip, one_line};

/// What one clone's ref holds. Its texts are redacted, and are a line each.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contents {
    /// The branches that it has tasks or decisions of, by name.
    pub branches: Vec<SharedBranch>,
    /// The repository's rules that have not been taken back.
    pub rules: Vec<String>,
    /// How many sessions it tells of.
    pub sessions: usize,
    /// How many of those have their transcript in it.
    pub transcripts: usize,
    /// How many rules, decisions, sentences and sessions it says were taken back, deleted or forgotten.
    pub taken_back: usize,
}

/// What a ref holds of one branch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SharedBranch {
    /// The branch.
    pub name: String,
    /// What each task is about, newest first.
    pub tasks: Vec<String>,
    /// How many decisions it has.
    pub decisions: usize,
}

impl Bundle {
    /// `record` says which tasks have been joined.
    pub(crate) fn contents(&self, record: &Record) -> Contents {
        let facts = || self.lines.iter().map(|line| &line.fact);
        let entries = || facts().filter_map(|fact| if let Shared::Entry(entry) = fact { Some(entry) } else { None });
        let reverted: HashSet<&EntryId> = entries().filter_map(|entry| entry.reverts.as_ref()).collect();
        let mut contents =
            Contents { sessions: self.digests.len(), transcripts: self.transcripts.len(), ..Contents::default() };
        let takes_back = |fact: &&Shared| match fact {
            Shared::Entry(entry) => entry.reverts.is_some(),
            Shared::Task(fact) => matches!(fact.change, TaskChange::Dismissed(_)),
            other => matches!(other, Shared::Deletion(_) | Shared::Forgotten(_)),
        };
        contents.taken_back = facts().filter(takes_back).count();
        let mut branches = BTreeMap::<String, SharedBranch>::new();
        let mut seen = HashSet::new();
        for entry in entries().filter(|entry| !reverted.contains(&entry.id)) {
            let is_reverted = entry.repeats.as_ref().is_some_and(|first| reverted.contains(first));
            match entry.kind {
                DecisionKind::Rule if entry.scope == Scope::Repository && !is_reverted && seen.insert(&entry.text) => {
                    contents.rules.push(one_line(&entry.line()));
                }
                DecisionKind::Decision => branches.entry(entry.branch.to_string()).or_default().decisions += 1,
                _ => {}
            }
        }

        // A task is named by the first words that were said of it.
        let mut named: Vec<(Timestamp, String, &TaskId, &str)> = Vec::new();
        for fact in facts() {
            match fact {
                Shared::Session(session) => named.extend(
                    session.spans.iter().map(|span| (span.began, span.branch.to_string(), &span.task, &*span.gist)),
                ),
                Shared::Task(fact) => {
                    let words = match &fact.change {
                        TaskChange::Asked(text) => text,
                        TaskChange::Brief(stored) if stored.brief.goal.is_empty() => &stored.brief.status,
                        TaskChange::Brief(stored) => &stored.brief.goal,
                        _ => continue,
                    };
                    named.push((fact.time, fact.branch.to_string(), &fact.task, words));
                }
                _ => {}
            }
        }
        named.sort_by_key(|(time, .., words)| (words.is_empty(), *time));
        let mut seen = HashSet::new();
        named.retain(|(_, branch, task, _)| seen.insert((branch.clone(), record.task_now(task))));
        for (_, branch, _, words) in named.into_iter().rev() {
            branches.entry(branch).or_default().tasks.push(clip(&one_line(words), 100).into_owned());
        }
        contents.branches = branches.into_iter().map(|(name, branch)| SharedBranch { name, ..branch }).collect();
        contents
    }
}
