//! Offers the items of an imported page as they were written, and shorter where the budget is smaller.

use super::Heading;
use super::formatter::Formatter;
use super::layout::{Item, Page};
use super::next_step::label_without;
use super::quoter::LONGER;
use super::rank::Rank;
use super::rules::THIS_TASK;
use crate::handoff::imported::{Block, Form, Imported, Part, progress_in, split_tag};
use crate::handoff::state::Open;
use crate::handoff::view::{ListItem, View};
use crate::language::{Worth, excerpt, highlights};
use crate::model::Origin;
use crate::text::{clip, length};

/// Offers the sections that go before what this clone's own sessions add to them.
pub(super) fn write_earlier(page: &mut Page, view: &View, budget: usize, formatter: &Formatter) {
    let Some(imported) = &view.imported else { return };
    for heading in imported.page.sections.keys().copied().filter(|heading| !comes_last(*heading, view, imported)) {
        write(page, heading, view, imported, budget, formatter);
    }
    for heading in &imported.page.left_out {
        page.name_as_left_out(*heading);
    }
}

/// Offers the sections in which newer words lead.
pub(super) fn write_later(page: &mut Page, view: &View, budget: usize, formatter: &Formatter) {
    let Some(imported) = &view.imported else { return };
    for heading in imported.page.sections.keys().copied().filter(|heading| comes_last(*heading, view, imported)) {
        write(page, heading, view, imported, budget, formatter);
    }
}

fn comes_last(heading: Heading, view: &View, imported: &Imported) -> bool {
    match heading {
        Heading::NextStep => !imported.has_next_step,
        Heading::Goal => !imported.has_goal(view),
        _ => heading == Heading::Status,
    }
}

fn write(page: &mut Page, heading: Heading, view: &View, imported: &Imported, budget: usize, formatter: &Formatter) {
    let section = &imported.page.sections[&heading];
    page.leave_out(heading, section.more);
    let is_overtaken = match heading {
        Heading::NextStep => !imported.has_next_step,
        Heading::Status => !imported.has_status,
        _ => false,
    };
    // A goal that was replaced is listed under `Requests`.
    let skipped = usize::from(heading == Heading::Goal && !imported.has_goal(view));
    let mut size = 0;
    for (at, block) in section.blocks.iter().enumerate().skip(skipped) {
        let age = section.blocks.len() - at;
        let block = &if is_overtaken { overtaken(block) } else { with_present_label(block, view) };
        size += length(block.words()) + "- \n".len();
        let (shorter, whole) = match heading {
            _ if is_overtaken => (vec![(Rank::OtherOpenItem, 300)], Rank::StatusWhole),
            Heading::Rules if size <= budget / 2 => (Vec::new(), Rank::Rule),
            _ => ranks(heading, block, at, age),
        };
        // In these lists the newest entry is the last.
        let is_by_time = matches!(heading, Heading::Decisions | Heading::Requests | Heading::Commits);
        let mut item =
            if block.is_list_item() { Item::entry(if is_by_time { at } else { age }) } else { Item::default() };
        let parts = Vec::from_iter(block.parts.iter().map(|part| Part::new(part.form, formatter.raw(&part.text))));
        for (rank, max) in shorter {
            item = item.form(rank, markdown(&parts, heading, max));
        }
        let text = markdown(&parts, heading, usize::MAX);
        let item = match without_users_tag(&text).filter(|_| matches!(heading, Heading::Rules | Heading::Decisions)) {
            Some(brief) => item.form(whole, brief).form(whole.max(Rank::Tag), text),
            None => item.form(whole, text),
        };
        page.add(heading, item.imported());
    }
}

/// The ranks and sizes of an item's shorter forms, and the rank of the whole. `age` is 1 for a section's last item.
fn ranks(heading: Heading, block: &Block, at: usize, age: usize) -> (Vec<(Rank, usize)>, Rank) {
    let growing = |start: &[(Rank, usize)], whole| ([start, &LONGER.map(|max| (whole, max))].concat(), whole);
    let single = |rank| (Vec::new(), rank);
    let is_main_goal = at == 0 || block.label().starts_with("The work seems");
    match heading {
        Heading::NextStep if at == 0 || progress_in(block.label()).is_some() => growing(
            &[(Rank::NextStepBrief, 150), (Rank::NextStepLong, 500), (Rank::NextStepLong, 1_500)],
            Rank::NextStepWhole,
        ),
        Heading::NextStep => (vec![(Rank::OpenItem, 400)], Rank::StatusLong),
        Heading::Goal if is_main_goal => {
            growing(&[(Rank::GoalBrief, 200), (Rank::StatusBrief, 700), (Rank::GoalLong, 1_500)], Rank::TypedWhole)
        }
        Heading::Goal => growing(&[(Rank::Finding, 200), (Rank::GoalLong, 500)], Rank::Plan),
        Heading::Status if at == 0 => {
            growing(&[(Rank::StatusGist, 200), (Rank::StatusBrief, 600), (Rank::StatusLong, 1_500)], Rank::StatusWhole)
        }
        Heading::Status if block.quotation().is_none() => single(Rank::OpenItem),
        Heading::Status => (vec![(Rank::Finding, 500), (Rank::FindingLong, 1_500)], Rank::Activity),
        Heading::Rules => single(Rank::OtherRule),
        Heading::Decisions => single(if age <= 6 { Rank::Decision } else { Rank::OtherDecision }),
        Heading::Pending | Heading::Questions | Heading::Gotchas => {
            single(if at < 6 { Rank::OpenItem } else { Rank::OtherOpenItem })
        }
        Heading::Requests => {
            let first = match Worth::of(block.words()) {
                _ if age <= 5 => Rank::RecentRequest,
                Worth::Directive => Rank::DirectiveRequest,
                Worth::Statement => Rank::RequestBrief,
                Worth::Passing => Rank::PassingRequest,
            };
            growing(&[(first, 260), (Rank::RequestLong, 1_000)], Rank::TypedWhole)
        }
        Heading::Commits => (vec![(if age <= 3 { Rank::Commit } else { Rank::Outcome }, 150)], Rank::Commits),
        Heading::Files => single(if at < 12 { Rank::MainFile } else { Rank::OtherFile }),
        Heading::Background if at == 0 => {
            growing(&[(Rank::StatusBrief, 300), (Rank::GoalLong, 1_500)], Rank::TypedWhole)
        }
        Heading::Background | Heading::Others => (vec![(Rank::OtherTask, 200)], Rank::RequestLong),
        Heading::Notes if block.words().contains("`carry export ") => single(Rank::SessionId),
        Heading::Notes if block.words().starts_with("Reasoning: ") => single(Rank::Reasoning),
        Heading::Notes => single(Rank::Note),
        Heading::Activity | Heading::Repository => single(Rank::Activity),
    }
}

/// Redacted `parts` with about `max` characters of each. Labels and tags stay whole.
fn markdown(parts: &[Part], heading: Heading, max: usize) -> String {
    let shortened = |part: &Part| match (part.form, split_tag(&part.text)) {
        _ if part.text.chars().nth(max).is_none() => part.text.clone(),
        (Form::Plain, _) if parts.len() > 1 => part.text.clone(),
        (Form::Quotation, _) if heading == Heading::Status => highlights(&part.text, max).to_string(),
        (Form::Bullet, (text, Some(tag))) => format!("{} _({tag})_", excerpt(text, max)),
        (Form::Detail, _) => clip(&part.text, max).into_owned(),
        _ => excerpt(&part.text, max).into_owned(),
    };
    Vec::from_iter(parts.iter().map(|part| part.markdown(&shortened(part)))).join("\n")
}

/// The user's own rule or decision without the tag that can go when space is short.
fn without_users_tag(line: &str) -> Option<String> {
    let (text, tag) = split_tag(line);
    let tag = tag.filter(|tag| [Origin::User, Origin::Answer].iter().any(|origin| tag.contains(origin.label())))?;
    Some(if tag.ends_with(THIS_TASK) { format!("{text} _({THIS_TASK})_") } else { text.to_owned() })
}

/// A note that later work has not replaced, marked as older than that.
fn overtaken(block: &Block) -> Block {
    let label = block.label().strip_suffix(':').filter(|_| block.quotation().is_some());
    let text = block.quotation().filter(|_| label.is_some()).map_or_else(|| block.text(), str::to_owned);
    let label = match label.unwrap_or("As noted") {
        label if label.contains("before the latest work") => format!("{label}:"),
        label => format!("{label}, before the latest work:"),
    };
    Block { parts: vec![Part::new(Form::Plain, label), Part::new(Form::Quotation, text)] }
}

/// The block, whose label no longer calls a list open once all of that has been ticked or deleted.
fn with_present_label(block: &Block, view: &View) -> Block {
    let mut block = block.clone();
    let is_closed = |items: &[ListItem]| !items.is_empty() && items.iter().all(|item| view.is_dismissed(item));
    for (items, open) in [(&view.pending, Open::Pending), (&view.questions, Open::Question)] {
        if progress_in(block.label()).is_some() && is_closed(items) {
            block.parts[0].text = label_without(block.label(), &open);
        }
    }
    block
}
