//! The section `Rules`.

use super::Heading;
use super::formatter::Formatter;
use super::layout::{Item, Page};
use super::lists::{ITEM_CHARS, Tags};
use super::rank::Rank;
use crate::handoff::view::LogItem;
use crate::model::Scope;
use crate::text::length;

/// Marks a rule that ends with its task.
pub(crate) const THIS_TASK: &str = "this task";

/// Rules are offered in the order of their worth: those that someone has judged, the task's own, and then the rest.
///
/// The first half of the budget's worth goes before nearly everything. The others wait for the goal, the status and the
/// open items, and those that were only detected in earlier tasks take the room that is then free.
pub(super) fn write(page: &mut Page, rules: &[&LogItem], budget: usize, formatter: &Formatter) {
    let mut by_worth: Vec<usize> = (0..rules.len()).collect();
    by_worth.sort_by_key(|&at| (rules[at].is_judged, rules[at].of_this_task, rules[at].weight));

    let (mut size, mut size_of_earlier) = (0, 0);
    let mut offers = Vec::new();
    // A project can have thousands of rules, and most need not be redacted to show that they do not fit.
    while let Some(at) = by_worth.pop_if(|_| size <= budget) {
        let rule = &rules[at];
        let is_earlier = !rule.is_judged && !rule.of_this_task;
        size += length(&rule.text) + "- \n".len();
        size_of_earlier += if is_earlier { length(&rule.text) + "- \n".len() } else { 0 };
        let rank = match (is_earlier, size <= budget / 2) {
            (false, true) => Rank::Rule,
            (false, false) => Rank::OtherRule,
            (true, true) if size_of_earlier <= budget / 5 => Rank::EarlierRule,
            (true, _) => Rank::OtherEarlierRule,
        };
        offers.push((at, rank, by_worth.len()));
    }
    page.leave_out(Heading::Rules, by_worth.len());

    // No rule gives way to another's tag.
    let tag_rank = if offers.iter().any(|(_, rank, _)| *rank > Rank::Tag) { Rank::EarlierDecision } else { Rank::Tag };
    let mut tags = Tags::new(formatter);
    offers.sort_unstable();
    for (at, rank, urgency) in offers {
        let rule = &rules[at];
        let line = format!("- {}", formatter.line(&rule.text, 2 * ITEM_CHARS));
        let extent = match rule.scope {
            Scope::Task => Some(THIS_TASK),
            Scope::User => Some("all projects"),
            _ => None,
        };
        let whole = line.clone() + tags.of(rule.tag(extent));
        let brief = match rule.scope {
            _ if !rule.is_users() => whole.clone(),
            Scope::Task => line + tags.of(THIS_TASK.to_owned()),
            _ => line,
        };
        page.add(Heading::Rules, Item::entry(urgency).form(rank, brief).form(tag_rank, whole));
    }
}

/// For a session that has these rules in its own history.
pub(super) fn write_dropped(page: &mut Page, rules: &[String], formatter: &Formatter) {
    for rule in rules {
        page.add_line(
            Heading::Rules,
            Rank::Rule,
            format!("- No longer in force: {}", formatter.line(rule, ITEM_CHARS)),
        );
    }
}
