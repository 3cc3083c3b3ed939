//! Describes a whole branch's work for a human reviewer, as the body of a pull request.

mod commits;
mod decisions;
mod done;
mod goals;
mod open;
mod page;
mod picks;
mod testing;
mod work;

use self::page::{Section, Writer};
use self::work::{BranchWork, TaskWork};
use crate::error::Result;
use crate::handoff::Sources;
use crate::model::BranchId;

/// The characters that a review has at most, unless it is given another budget.
const BUDGET: usize = 16_000;
/// GitHub refuses a body of more than 65,536 characters.
const LARGEST_BUDGET: usize = 60_000;

/// What a reviewer wants to know of a branch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Review {
    /// The page. It is redacted, pings nobody and closes no issue.
    pub markdown: String,
    /// Its branch. `None` outside git.
    pub branch: Option<String>,
    /// How many secrets are masked in it.
    pub masks: usize,
}

/// The review of a branch. `None` if nothing was changed, decided or left open on it.
pub(crate) fn review(sources: &Sources, branch: &BranchId, budget: Option<usize>) -> Result<Option<Review>> {
    let redactor = &sources.context.project.redactor;
    let (work, writer) = (BranchWork::of(sources, branch)?, Writer::new(redactor));
    let (done, commits) = done::items(&work, writer);
    let has_news = |task: &&TaskWork| task.has_changes() || !open::of_task(task, writer).is_empty();
    let told = Vec::from_iter(work.tasks.iter().filter(has_news));
    let (decisions, dead_ends) = (decisions::decisions(sources, &work, writer), decisions::dead_ends(&work, writer));
    // Git's commits alone are nothing that a reviewer does not see anyway.
    if told.is_empty() && decisions.is_empty() && dead_ends.is_empty() {
        return Ok(None);
    }
    let sections = vec![
        Section::new("Goal", goals::items(sources, &told, writer)),
        Section::new("What was done", done),
        Section::new(if commits.len() < work.commits.len() { "Other commits" } else { "Commits" }, commits),
        Section::new("Decisions", decisions),
        Section::new("Dead ends", dead_ends),
        Section::new("How it was tested", testing::items(&work, writer)),
        Section::new("Open", open::items(&work, writer)),
    ];
    let markdown = page::write(sections, budget.unwrap_or(BUDGET).min(LARGEST_BUDGET));
    Ok(Some(Review { masks: redactor.redact(&markdown).masks(), markdown, branch: branch.to_name() }))
}
