//! The section `How it was tested`. It has the runs on record, and nothing that a reply claims.

use super::page::{Item, Writer};
use super::work::BranchWork;
use crate::digest::Run;
use crate::model::Outcome;
use crate::text::counted;

/// This many runs that did not fail are named. Each failure is.
const NAMED: usize = 6;
/// The exit code of a shell that cannot find the program.
const NOT_FOUND: i32 = 127;

pub(super) fn items(work: &BranchWork, writer: Writer) -> Vec<Item> {
    let mut runs = Vec::from_iter(&work.runs);
    runs.sort_by_cached_key(|run| (!has_failed(run), run.edited_since, !run.has_tests()));
    let unnamed = runs.split_off(runs.len().min(NAMED + runs.iter().filter(|run| has_failed(run)).count()));
    let mut items = Vec::new();
    if !work.runs.iter().any(Run::has_tests) {
        items.push(Item::new("No test run is recorded."));
    }
    items.extend(runs.into_iter().map(|run| Item::new(sentence(run, writer))));
    if !unnamed.is_empty() {
        items.push(Item::new(format!("… and {}", counted(unnamed.len(), "other run"))));
    }
    items
}

pub(super) fn has_failed(run: &Run) -> bool {
    matches!(run.outcome, Outcome::Failed(_))
}

fn sentence(run: &Run, writer: Writer) -> String {
    let error = if run.error.is_empty() { String::new() } else { format!(": {}", writer.code(&run.error)) };
    let result = match run.outcome {
        Outcome::Succeeded if run.is_masked => "showed no failure".to_owned(),
        Outcome::Succeeded => "passed".to_owned(),
        Outcome::Failed(Some(NOT_FOUND)) => format!("**could not be run**{error}"),
        Outcome::Failed(_) => format!("**failed**{error}"),
        Outcome::Interrupted | Outcome::Rejected => "was stopped before its end".to_owned(),
        _ => "was started, and its result is not recorded".to_owned(),
    };
    let since = if run.edited_since { " Files were edited after that run." } else { "" };
    format!("{} {result}.{since}", writer.code(&run.command))
}
