//! The section `Goal`, and how a request is quoted.

use std::collections::HashSet;

use super::page::{Item, Writer};
use super::work::TaskWork;
use crate::digest::Request;
use crate::handoff::Sources;
use crate::language::{only_asks, wishes_in, without_turning};
use crate::model::{Author, DecisionKind};
use crate::record::TaskChange;
use crate::text::{key, sentences};

/// The room for the only goal, and for each of several.
const ONLY_GOAL_CHARS: usize = 550;
const GOAL_CHARS: usize = 350;
/// A shorter request leans on the talk before it.
const SELF_CONTAINED_CHARS: usize = 40;

pub(super) fn items(sources: &Sources, tasks: &[&TaskWork], writer: Writer) -> Vec<Item> {
    let rules = sources.index.record.entries.iter().filter(|entry| entry.kind == DecisionKind::Rule);
    // A rule may begin with the sentence that it leans on, which is none.
    let rules: HashSet<String> = rules.filter_map(|rule| sentences(&rule.text).pop().map(key)).collect();
    let max = if tasks.len() == 1 { ONLY_GOAL_CHARS } else { GOAL_CHARS };
    let item = |task: &&TaskWork| {
        let (text, teammate) = goal(task)?;
        let mut wishes = wishes_in(without_turning(&text));
        // A sentence with a secret in it gave the assistant access to something, and is not what the work is for.
        let is_goal = |wish: &&str| !rules.contains(&key(wish)) && !wish.contains("[REDACTED");
        if wishes.iter().any(is_goal) {
            wishes.retain(is_goal);
        }
        let line = Some(writer.line(&opening(&wishes, max), max)).filter(|line| !line.is_empty())?;
        Some(Item::new(line + &writer.credit("asked", teammate)))
    };
    tasks.iter().filter_map(item).collect()
}

/// A brief's goal, or else the request or the plan that set the task.
fn goal<'a>(task: &'a TaskWork) -> Option<(String, Option<&'a Author>)> {
    let work = &task.view.work;
    if let Some(prose) = &task.view.brief_goal {
        let has_it = |change: &TaskChange| matches!(change, TaskChange::Brief(it) if !it.brief.goal.is_empty());
        let fact = task.task.facts.iter().rfind(|fact| has_it(&fact.change));
        return Some((prose.text.clone(), fact.and_then(|fact| fact.teammate.as_ref())));
    }
    let has_words = |request: &&Request| !wishes_in(&request.typed()).is_empty();
    // What is to be done next is under `Open`, and is the goal only if nothing came before it.
    let asked = work.goal.map(|at| &work.requests[at]).filter(has_words);
    let first = || work.requests.iter().filter(has_words).find(|request| request.sets_task());
    let asked = if asked.is_some_and(|request| request.turn.is_none()) { first().or(asked) } else { asked };
    // A session often opens with a question, and comes to its work later.
    let is_aside = |request: &&Request| request.files.is_empty() && only_asks(&request.typed());
    let led_to_edits = || work.requests.iter().find(|request| !task.standing(&request.files).is_empty());
    let ordered =
        || led_to_edits().filter(|request| request.sets_task() && request.typed().len() >= SELF_CONTAINED_CHARS);
    let asked = asked.filter(is_aside).and_then(|_| ordered().filter(has_words)).or(asked);
    if let Some(request) = asked.or(task.opening.as_ref()) {
        return Some((request.typed(), request.teammate.as_ref()));
    }
    let teammate = task.task.teammates().next().filter(|_| task.task.is_teammates());
    work.plan.as_ref().map(|plan| (plan.title().to_owned(), teammate))
}

/// The first of `sentences` that fit in `max` characters, on one line. The very first is there in any case.
pub(super) fn opening(sentences: &[impl AsRef<str>], max: usize) -> String {
    let mut line = String::new();
    for sentence in sentences.iter().map(AsRef::as_ref) {
        if line.is_empty() {
            line += sentence;
        } else if line.chars().count() + sentence.chars().count() + 2 <= max {
            // The lines of a list have no full stops to keep them apart.
            let is_open = line.ends_with(|c: char| c.is_alphanumeric() || "`)".contains(c));
            line.extend([if is_open { "; " } else { " " }, sentence]);
        } else {
            break;
        }
    }
    line
}
