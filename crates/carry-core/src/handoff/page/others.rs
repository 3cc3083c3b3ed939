//! The section `Other tasks`.

use super::Heading;
use super::formatter::Formatter;
use super::layout::{Item, Page};
use super::rank::Rank;
use crate::handoff::view::{OtherTask, TaskDetails, View};
use crate::model::{Author, short_id};

pub(super) fn write(page: &mut Page, view: &View, formatter: &Formatter) {
    page.leave_out(Heading::Others, view.unnamed_tasks);
    for (at, task) in view.other_tasks.iter().enumerate() {
        let urgency = view.other_tasks.len() - at;
        let item = match &task.details {
            Some(details) => overview(task, details, urgency, formatter),
            None if !task.is_of_same_session => Item::default().form(Rank::Note, line(task, 100, "", formatter)),
            None => {
                let outcome = format!(" It stopped at: “{}”", formatter.line(&task.outcome, 160));
                let outcome = if task.outcome.is_empty() { "" } else { &outcome };
                let item = Item::entry(urgency).form(Rank::OtherTask, line(task, 100, "", formatter));
                item.form(Rank::Outcome, line(task, 100, outcome, formatter))
            }
        };
        page.add(Heading::Others, item);
    }
}

fn line(task: &OtherTask, max: usize, more: &str, formatter: &Formatter) -> String {
    let date = task.updated.date();
    let credit = task.teammate.as_ref().map(Author::credit);
    let tag: Vec<&str> =
        [task.state, task.branch.as_deref(), Some(&date), credit.as_deref()].into_iter().flatten().collect();
    format!("- {}{more}{}", formatter.line(&task.goal, max), formatter.tag(&tag.join(" · ")))
}

/// A sub-item, or nothing if there is no `text`.
fn part(label: &str, text: &str, max: usize, formatter: &Formatter) -> String {
    if text.is_empty() { String::new() } else { format!("\n  - {label}: {}", formatter.line(text, max)) }
}

fn overview(task: &OtherTask, details: &TaskDetails, urgency: usize, formatter: &Formatter) -> Item {
    let parts = |label, texts: &[String]| String::from_iter(texts.iter().map(|text| part(label, text, 240, formatter)));
    let request = if details.request == task.goal { "" } else { &details.request };
    let state =
        |max| part("Open request", request, max, formatter) + &part("Last reply", &task.outcome, max, formatter);
    let open =
        parts("Rule of that task", &details.rules) + &parts("Open", &details.open) + &parts("Gotcha", &details.gotchas);
    let files: Vec<String> = details.files.iter().map(|file| formatter.code(file)).collect();
    let files = if files.is_empty() { String::new() } else { format!("\n  - Last changed: {}", files.join(", ")) };
    let session = details.session.iter().map(|session| {
        format!(
            "\n  - Its session: {}",
            formatter.code(&format!("carry export {}", formatter.raw(short_id(&session.id))))
        )
    });
    let whole =
        [line(task, 500, "", formatter), state(400), open.clone(), files].concat() + &String::from_iter(session);
    let item = Item::entry(urgency);
    if task.is_done {
        let told = line(task, 200, "", formatter) + &state(200) + &open;
        return item.form(Rank::OtherTask, line(task, 120, "", formatter)).form(Rank::Outcome, told);
    }
    item.form(Rank::OpenItem, line(task, 120, "", formatter))
        .form(Rank::StatusLong, line(task, 200, "", formatter) + &state(200))
        .form(Rank::RequestBrief, line(task, 200, "", formatter) + &state(200) + &open)
        .form(Rank::RequestLong, whole)
}
