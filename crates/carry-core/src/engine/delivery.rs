//! Words what a starting session is given, and the line that tells the user of it.

use std::path::Path;

use carry_redact::{Redacted, printable};

use crate::changes::StartReason;
use crate::handoff::{Audience, Handoff, News, Sources, View, describe, render, view_of_user_rules};
use crate::model::{BranchId, TaskRef};
use crate::project::{Context, Project};
use crate::text::{counted, length, one_line};

/// The most that a starting session is given, in characters. Some clients cut a hook's output at 10,000.
const HOOK_BUDGET: usize = 9_500;

/// The most that a returning session is told. It has its own history, to which this is added.
const NEWS_BUDGET: usize = 6_000;

/// What a starting session is given.
pub(super) struct Delivery {
    /// For the model. It is empty if there is no page and notes are turned off.
    text: Redacted,
    /// For the user, if `text` holds a page.
    notice: Option<String>,
}

impl Delivery {
    /// The request for notes alone.
    pub(super) fn of_request(project: &Project) -> Self {
        Self { text: project.redactor.redact(project.note_request().unwrap_or_default()), notice: None }
    }

    /// The rules for all of the user's projects, if there are any, and the request.
    pub(super) fn of_user_rules(sources: &Sources) -> Self {
        let Context { project, git, .. } = sources.context;
        let Some(view) = view_of_user_rules(sources, &git.head) else { return Self::of_request(project) };
        let notice = notice("your rules for all projects", view.rules.len(), view.suggested_rules);
        Self { text: page_and_request(project, &git.head, &view, &Audience::First), notice: Some(notice) }
    }

    /// A task's handoff and the request. `file` is where the whole handoff can be read.
    pub(super) fn of_task(sources: &Sources, place: &TaskRef, view: &View, reason: StartReason, file: &Path) -> Self {
        let project = sources.context.project;
        let (mut given, mut in_force) = (task_name(&describe(sources, place)), view.rules.len());
        let audience = if reason == StartReason::Compact {
            Audience::Compacted
        } else if view.has_work() && sources.context.has_expired(sources.updated(view, &place.branch)) {
            given = format!("only the lasting rules, since {given} is old");
            in_force = view.lasting_rules().len();
            Audience::Expired(file.to_owned())
        } else {
            Audience::Newcomer
        };
        // The rules of a task that is too old are suggested, like those of any earlier one.
        let notice = notice(&given, in_force, view.suggested_rules + view.rules.len() - in_force);
        Self { text: page_and_request(project, &place.branch, view, &audience), notice: Some(notice) }
    }

    /// What other sessions have done on the task.
    pub(super) fn of_news(project: &Project, News { place, view, dropped_rules, .. }: News) -> Self {
        let others = one_line(&printable(&view.assistants()));
        let budget = project.options.budget.min(NEWS_BUDGET);
        let text = render(project, &place.branch, &view, &Audience::Returning { dropped_rules }, budget);
        Self { text, notice: Some(format!("carry told this session what was done in {others} since its last turn.")) }
    }

    /// Leaves the line for the user, and gives the text for the model if there is any.
    pub(super) fn announce(self, project: &Project) -> Option<Redacted> {
        if let Some(notice) = self.notice {
            project.tell(notice);
        }
        Some(self.text).filter(|text| !text.is_empty())
    }
}

impl Handoff {
    /// The line that tells the user of its delivery: the task, and how many rules are in force and suggested.
    pub fn notice(&self) -> String {
        notice(&task_name(&self.description), self.rules_in_force, self.rules_suggested)
    }
}

/// The request stands after the page's last line, so that it is no part of the page.
fn page_and_request(project: &Project, branch: &BranchId, view: &View, audience: &Audience) -> Redacted {
    let request = Delivery::of_request(project).text;
    let request = if request.is_empty() { String::new() } else { format!("\n{request}\n") };
    let budget = project.options.budget.min(HOOK_BUDGET.saturating_sub(length(&request)));
    project.redactor.redact(&format!("{}{request}", render(project, branch, view, audience, budget)))
}

/// `description` has been redacted, and is empty if there is no task.
fn task_name(description: &str) -> String {
    match one_line(&printable(description)) {
        words if words.is_empty() => "this branch's handoff".to_owned(),
        words => format!("\"{words}\""),
    }
}

fn notice(given: &str, in_force: usize, suggested: usize) -> String {
    let hint = if suggested > 0 { " (see `carry rules`)" } else { "" };
    format!("carry delivered {given}: {} in force, {suggested} suggested{hint}.", counted(in_force, "rule"))
}
