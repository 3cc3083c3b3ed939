//! Adds, keeps, drops and rewords rules by hand, and gives a scope to those that have none yet.

use std::collections::HashSet;

use carry_redact::printable;

use super::log::{add_entries, add_reversal, entry_by_hand, named_entry, reverted_text};
use super::take_backs::{Saying, hear};
use crate::error::{Error, Result};
use crate::language::reach;
use crate::model::{DecisionKind, EntryId, Origin, Scope, TaskRef};
use crate::project::Context;
use crate::record::{Entry, Index, Judgement};
use crate::store::Draft;
use crate::text::one_line;

/// No glob is longer.
const PATH_CHARS: usize = 200;

/// Gives the id of the entry that says it.
pub(crate) fn add_rule(
    context: &Context,
    draft: &mut Draft,
    text: &str,
    scope: Scope,
    path: Option<&str>,
) -> Result<EntryId> {
    let place = context.current_task(&Index::new(draft.record()), &context.git.head);
    let path = path.map(|path| glob_from_root(context, path)).transpose()?;
    let entry = Entry { scope, path, ..entry_by_hand(context, DecisionKind::Rule, text, &place, Origin::Recorded)? };
    add_entries(draft, &place, vec![entry]).pop().ok_or(Error::NothingToRecord)
}

/// A glob as the page names it. One that starts with `./` is meant from the working folder.
fn glob_from_root(context: &Context, glob: &str) -> Result<String> {
    let project = context.project;
    let glob = one_line(&printable(glob));
    let glob = match glob.strip_prefix("./").or(glob.strip_prefix(".\\")).or((glob == ".").then_some("")) {
        Some(rest) if !project.folder.is_empty() => format!("{}/{rest}", project.folder),
        _ => glob,
    };
    let glob = project.redactor.redact(&glob).trim_start_matches("./").trim_start_matches('/').to_owned();
    let is_usable = !["", "."].contains(&glob.as_str())
        && !glob.starts_with("..")
        && !glob.starts_with('~')
        && glob.chars().nth(PATH_CHARS).is_none();
    if is_usable { Ok(glob) } else { Err(Error::UnusablePath { most: PATH_CHARS }) }
}

/// The rule, in force or suggested, whose id starts with `prefix`.
fn named_rule(index: &Index, prefix: &str) -> Result<Entry> {
    let log = index.log();
    let named = named_entry(log, prefix)?;
    match named.entry.kind {
        DecisionKind::Rule if log.is_standing_rule(named) => Ok(Entry { scope: named.scope, ..named.entry.clone() }),
        DecisionKind::Rule => Err(Error::NotInForce { id: prefix.to_owned() }),
        _ => Err(Error::NotARule { id: prefix.to_owned() }),
    }
}

/// The rules with these ids. Of several ids for the same words, the first counts.
fn named_rules(draft: &Draft, prefixes: &[impl AsRef<str>]) -> Result<Vec<Entry>> {
    let index = Index::new(draft.record());
    let mut rules = prefixes.iter().map(|prefix| named_rule(&index, prefix.as_ref())).collect::<Result<Vec<_>>>()?;
    let mut seen = HashSet::new();
    rules.retain(|rule| seen.insert(index.log().get(&rule.id).map(|logged| logged.wording)));
    Ok(rules)
}

/// Makes rules last, at least as far as `scope`. They keep their ids, which it gives.
pub(crate) fn keep_rules(
    context: &Context,
    draft: &mut Draft,
    prefixes: &[impl AsRef<str>],
    scope: Scope,
) -> Result<Vec<EntryId>> {
    let rules = named_rules(draft, prefixes)?;
    let place = context.current_task(&Index::new(draft.record()), &context.git.head);
    for rule in rules.iter().filter(|rule| rule.scope < scope || !rule.is_by_hand()) {
        let judgement = Some(Judgement::Kept(context.now));
        draft.put(Entry { scope: rule.scope.max(scope), judgement, ..rule.clone() });
    }
    // Keeping a rule is choosing it today, so it replaces what it contradicts.
    let chosen = |rule: &Entry| {
        let entry =
            Entry { scope: rule.scope.max(scope), origin: Origin::Recorded, session: None, turn: None, ..rule.clone() };
        Saying::of_rule(&Entry { time: context.now, ..entry }, place.clone())
    };
    let sayings = rules.iter().filter_map(chosen);
    hear(draft, sayings.collect());
    draft.touch(&place.branch);
    Ok(rules.into_iter().map(|rule| rule.id).collect())
}

/// Takes rules out of force, or off the suggestions, and gives their ids. The page does not tell of it.
pub(crate) fn drop_rules(context: &Context, draft: &mut Draft, prefixes: &[impl AsRef<str>]) -> Result<Vec<EntryId>> {
    let rules = named_rules(draft, prefixes)?;
    let place = context.current_task(&Index::new(draft.record()), &context.git.head);
    for rule in &rules {
        add_reversal(context, draft, &rule.id, &reverted_text(&rule.line()), &place, Origin::Edited);
    }
    Ok(rules.into_iter().map(|rule| rule.id).collect())
}

/// Puts a rule with other words in the place of one. It binds as far, and has a new id.
pub(crate) fn edit_rule(context: &Context, draft: &mut Draft, prefix: &str, text: &str) -> Result<EntryId> {
    let index = Index::new(draft.record());
    let old = named_rule(&index, prefix)?;
    let twins = index.log().twins(&old).filter(|twin| index.log().is_standing_rule(twin));
    let scope = twins.map(|twin| twin.scope).max().unwrap_or(old.scope);
    let place = match scope {
        Scope::Task => TaskRef {
            branch: index.lineage.name_now(&old.branch, old.time).clone(),
            task: old.task.as_ref().map(|task| index.record.task_now(task).clone()),
        },
        _ => context.current_task(&index, &context.git.head),
    };
    let new =
        Entry { scope, path: old.path, ..entry_by_hand(context, DecisionKind::Rule, text, &place, Origin::Edited)? };
    drop_rules(context, draft, &[&*old.id])?;
    add_entries(draft, &place, vec![new]).pop().ok_or(Error::NothingToRecord)
}

/// Judges the rules that an earlier format bound to their branch. What was written by hand lasts, and what was detected
/// does if its wording says so. Reading its session again may judge it otherwise.
pub(crate) fn judge_branch_rules(draft: &mut Draft) {
    let entries = &draft.record().entries;
    let is_unjudged = |entry: &Entry| entry.kind == DecisionKind::Rule && entry.scope == Scope::Branch;
    if !entries.iter().any(is_unjudged) {
        return;
    }
    let mut judged = Vec::new();
    for entry in entries.iter() {
        if is_unjudged(entry) && entry.origin == Origin::User {
            judged.push(Entry { scope: reach(&entry.text).into(), ..entry.clone() });
        } else if is_unjudged(entry) || entry.reverts.as_ref().and_then(|id| entries.get(id)).is_some_and(is_unjudged) {
            judged.push(Entry { scope: Scope::Repository, ..entry.clone() });
        }
    }
    for entry in judged {
        draft.revise(entry);
    }
}
