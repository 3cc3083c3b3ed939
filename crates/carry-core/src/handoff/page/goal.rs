//! The section `Goal`.

use super::Heading;
use super::layout::{Item, Page};
use super::quoter::{LONGER, Quoter, Size, WHOLE};
use super::rank::Rank;
use super::situation::prose_item;
use crate::digest::{Plan, Request};
use crate::handoff::view::View;
use crate::text::{clip, quote};

/// After this many requests, a goal is said to be only the opening.
const FRESH_REQUESTS: usize = 12;

/// `last` is where the requests under `Next step` start.
pub(super) fn write(page: &mut Page, view: &View, last: usize, quoter: &Quoter) {
    let work = &view.work;
    let request = |at: usize, label: &str, is_present: bool| match at >= last {
        // It is quoted in full just above.
        true => {
            let text = quoter.without_rules_or_whole(&work.requests[at], Size(1_500, 0));
            Item::default().form(Rank::GoalBrief, format!("{label}{}", quote(&clip(&text, 200))))
        }
        false => request_item(&work.requests[at], label, is_present, quoter),
    };
    let is_present = work.moved.is_none();
    match (&view.brief_goal, work.goal) {
        _ if view.imported.as_ref().is_some_and(|imported| imported.has_goal(view)) => {}
        (Some(prose), _) => page.add(Heading::Goal, prose_item(prose, "As noted", Rank::GoalBrief, quoter.formatter)),
        (None, Some(goal)) => {
            let label = match (work.summary.is_some(), is_present && work.requests.len() - goal <= FRESH_REQUESTS) {
                (true, _) => "The first request since the summary under Background:\n",
                (false, false) => "The opening request:\n",
                (false, true) => "",
            };
            page.add(Heading::Goal, request(goal, label, is_present));
        }
        (None, None) => {}
    }
    if let Some(plan) = &work.plan {
        let is_goal = plan.opens && work.goal.is_none() && view.brief_goal.is_none();
        page.add(Heading::Goal, plan_item(plan, is_goal, is_present, quoter));
    }
    if let Some(moved) = work.moved {
        page.add(Heading::Goal, request(moved, "The work seems to have moved on since, at this request:\n", true));
    }
}

/// A request as a goal. One that is no longer the present one gets more than its start only where there is room.
pub(super) fn request_item(request: &Request, label: &str, is_present: bool, quoter: &Quoter) -> Item {
    let form = |size| format!("{label}{}", quote(&quoter.without_rules_or_whole(request, size)));
    let item = Item::default()
        .form(Rank::GoalBrief, form(Size(200, 0)))
        .form(Rank::StatusBrief, form(Size(700, 0)))
        .form(Rank::GoalLong, form(Size(1_500, 200)));
    let item = LONGER.iter().fold(item, |item, typed| item.form(Rank::TypedWhole, form(Size(*typed, 200))));
    if is_present { item.form(Rank::Paste, form(Size(WHOLE, 600))) } else { item }
}

/// Of a plan whose work is over, only the title is left, or the start if it set the task.
fn plan_item(plan: &Plan, is_goal: bool, is_present: bool, quoter: &Quoter) -> Item {
    let text = quoter.formatter.raw(&plan.text);
    let form = |label: &str, max| format!("{label}:\n{}", quote(&clip(&text, max)));
    let rank = if is_goal { Rank::GoalBrief } else { Rank::Finding };
    if plan.is_past {
        let label = match (is_goal, is_present) {
            (true, false) => "The opening plan, whose work has ended",
            (true, true) => "The approved plan, whose work has ended",
            (false, _) => "An earlier plan, whose work has ended",
        };
        let title = format!("{label}:\n{}", quoter.formatter.quote(plan.title(), 200));
        let start = if is_goal { form(label, 400) } else { String::new() };
        return Item::default().form(rank, title).form(Rank::StatusBrief, start);
    }
    let label = if is_goal && !is_present { "The opening plan" } else { "The approved plan" };
    let long = if is_goal { Rank::GoalLong } else { Rank::Plan };
    let item = Item::default()
        .form(rank, form(label, 200))
        .form(if is_goal { Rank::StatusBrief } else { Rank::GoalLong }, form(label, 500));
    LONGER.iter().fold(item.form(long, form(label, 2_000)), |item, max| item.form(Rank::Plan, form(label, *max)))
}
