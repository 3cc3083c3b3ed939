//! The sections that say where the conversation stands: `Next step`, `Goal` and `Status`.

use super::formatter::Formatter;
use super::layout::{Item, Page};
use super::quoter::{Quoter, Size, WHOLE};
use super::rank::Rank;
use super::{Heading, requests};
use crate::digest::{Progress, Request};
use crate::handoff::view::{Prose, View, Work};
use crate::language::falls_short;
use crate::text::{clip, clip_start, quote};

pub(super) fn write(page: &mut Page, view: &View, formatter: &Formatter) {
    let quoter = Quoter::new(view, formatter);
    let last = last_requests(&view.work.requests, view.progress);
    let answering = view.work.requests[last..].iter().find_map(|request| request.answering.as_deref());
    next_step(page, view, last, &quoter);
    let replies = replies(page, view, answering, formatter);
    if let Some(prose) = &view.brief_next_step {
        page.add(Heading::NextStep, prose_item(prose, "Suggested", Rank::NextStepLong, formatter));
    }
    goal(page, view, last, &quoter);
    status(page, view, replies, formatter);
    requests::write(page, view, last, &quoter);
}

/// Where the requests of the last turn start, together with those before it that still stand or that it took up.
fn last_requests(requests: &[Request], progress: Progress) -> usize {
    let last_turn = requests.iter().rposition(|request| request.kind.starts_turn()).unwrap_or(0);
    let (mut start, mut telling) = (requests.len(), 0);
    while let Some(before) = start.checked_sub(1).map(|at| &requests[at]) {
        let stands = || before.cut_off && progress != Progress::Answered && requests[start].turn.is_some();
        let is_taken_up = || telling == 0 && before.reply.is_none() && (before.cut_off || start == last_turn);
        if telling == 4 || !(start > last_turn || stands() || is_taken_up()) {
            break;
        }
        (start, telling) = (start - 1, telling + usize::from(!before.is_bare()));
    }
    start
}

fn next_step(page: &mut Page, view: &View, last: usize, quoter: &Quoter) {
    let Some((newest, earlier)) = view.work.requests[last..].split_last() else {
        if view.work.plan.is_some() && view.progress != Progress::Answered {
            let text = "Unfinished request: carry out the approved plan under Goal. Check what is done before you repeat a step.";
            page.add_line(Heading::NextStep, Rank::NextStepBrief, text.to_owned());
        }
        return;
    };
    let requests: Vec<&Request> = earlier.iter().filter(|request| !request.is_bare()).chain([newest]).collect();
    let label = match view.progress {
        Progress::Unanswered if newest.turn.is_none() => "Unanswered request, given with this handoff:",
        Progress::Unanswered => "Unanswered request:",
        Progress::Unfinished => {
            "Unfinished request. Work on it had begun, so check what is done before you repeat a step:"
        }
        Progress::Answered if view.status.last().is_some_and(|reply| falls_short(reply)) => {
            "The last request may not be done: the assistant could not go on, or asked for more (see Status). It was:"
        }
        Progress::Answered => "Done: the last request was answered (see Status), so do not run it again. It was:",
    };
    let form = |typed: usize, pasted| {
        let each = Size((typed / requests.len()).max(150), pasted);
        let quoted = requests.iter().map(|request| {
            let is_done = view.progress == Progress::Answered;
            let text = if is_done { quoter.without_rules_or_whole(request, each) } else { quoter.whole(request, each) };
            quote(&quoter.with_occasion(request, text))
        });
        format!("{label}\n{}", quoted.collect::<Vec<_>>().join("\n>\n"))
    };
    // What is still to be done needs its details more than what is done.
    let (whole, pastes) = match view.progress {
        Progress::Answered => (Rank::TypedWhole, Rank::Paste),
        _ => (Rank::NextStepWhole, Rank::StatusWhole),
    };
    let item = Item::default()
        .form(Rank::NextStepBrief, form(150, 0))
        .form(Rank::NextStepBrief, form(500, 0))
        .form(Rank::NextStepLong, form(1_500, 200));
    let item = LONGER.iter().fold(item, |item, typed| item.form(whole, form(*typed, 200)));
    page.add(Heading::NextStep, item.form(pastes, form(WHOLE, 1_500)));
}

/// The sizes by which a long text grows to its whole, so that it can take whatever room is left.
pub(super) const LONGER: [usize; 6] = [2_200, 3_000, 4_000, 5_500, 8_000, WHOLE];

/// Shows what a short last request answered, and returns the replies that are left for `Status`.
fn replies<'a>(page: &mut Page, view: &'a View, answering: Option<&str>, formatter: &Formatter) -> &'a [String] {
    let Some(answering) = answering else { return &view.status };
    let end = clip_start(answering, 80);
    let is_it = |reply: &String| reply.ends_with(end.trim_start_matches(['…', ' ']));
    let is_status =
        view.progress == Progress::Unanswered && !view.brief_status.as_ref().is_some_and(|prose| prose.current);
    if is_status && view.status.last().is_some_and(is_it) {
        page.add_line(Heading::NextStep, Rank::StatusBrief, "It followed the reply under Status.".to_owned());
        return &view.status;
    }
    let form = |max| format!("It followed this reply:\n{}", quote(&clip_start(&formatter.raw(answering), max)));
    let (brief, long) = match view.progress {
        Progress::Answered => (Rank::StatusLong, Rank::RecentReply),
        _ => (Rank::NextStepLong, Rank::StatusLong),
    };
    page.add(Heading::NextStep, Item::default().form(brief, form(400)).form(long, form(1_500)));
    match &view.status[..] {
        [earlier, _] if is_it(earlier) => &view.status[1..],
        all => all,
    }
}

fn prose_item(prose: &Prose, what: &str, rank: Rank, formatter: &Formatter) -> Item {
    let label = if prose.current { what.to_owned() } else { format!("{what}, before the latest work") };
    let form = |max| format!("{label}{}:\n{}", formatter.tag(&prose.tag), formatter.quote(&prose.text, max));
    let (brief, long) = if prose.current { (rank, Rank::StatusLong) } else { (Rank::OtherOpenItem, Rank::StatusWhole) };
    Item::default().form(brief, form(600)).form(long, form(2_000)).form(Rank::StatusWhole, form(WHOLE))
}

fn goal(page: &mut Page, view: &View, last: usize, quoter: &Quoter) {
    let work = &view.work;
    match (&view.brief_goal, work.goal) {
        (Some(prose), _) => page.add(Heading::Goal, prose_item(prose, "As noted", Rank::GoalBrief, quoter.formatter)),
        // It is quoted in full just above.
        (None, Some(goal)) if goal >= last => {
            page.add_line(
                Heading::Goal,
                Rank::GoalBrief,
                quote(&quoter.without_rules_or_whole(&work.requests[goal], Size(200, 0))),
            );
        }
        _ => page.add(Heading::Goal, goal_item(work, "", quoter)),
    }
    if let Some(plan) = &work.plan {
        let form = |max| format!("The approved plan:\n{}", quote(&clip(&quoter.formatter.raw(&plan.text), max)));
        let (brief, long) =
            if plan.opens { (Rank::GoalBrief, Rank::GoalLong) } else { (Rank::OtherOpenItem, Rank::Plan) };
        let item = Item::default().form(brief, form(500)).form(long, form(2_000));
        page.add(Heading::Goal, LONGER.iter().fold(item, |item, max| item.form(Rank::Plan, form(*max))));
    }
}

pub(super) fn goal_item(work: &Work, label: &str, quoter: &Quoter) -> Item {
    let form = |size: Size| match (work.goal, &work.summary) {
        (Some(goal), _) => format!("{label}{}", quote(&quoter.without_rules_or_whole(&work.requests[goal], size))),
        (None, Some(summary)) => {
            format!("{label}The client's summary of earlier turns:\n{}", quoter.formatter.quote(summary, size.0))
        }
        (None, None) => String::new(),
    };
    let item = Item::default()
        .form(Rank::GoalBrief, form(Size(200, 0)))
        .form(Rank::StatusBrief, form(Size(700, 0)))
        .form(Rank::GoalLong, form(Size(1_500, 200)));
    let item = LONGER.iter().fold(item, |item, typed| item.form(Rank::TypedWhole, form(Size(*typed, 200))));
    item.form(Rank::Paste, form(Size(WHOLE, 1_500)))
}

fn status(page: &mut Page, view: &View, replies: &[String], formatter: &Formatter) {
    let brief = view.brief_status.as_ref();
    if let Some(prose) = brief.filter(|prose| prose.current) {
        page.add(Heading::Status, prose_item(prose, "As noted", Rank::StatusBrief, formatter));
        let last = replies.last().map(|reply| format!("The last reply:\n{}", formatter.quote(reply, 1_000)));
        return page.add_line(Heading::Status, Rank::RecentReply, last.unwrap_or_default());
    }
    let is_short = replies.last().is_some_and(|reply| reply.len() < 600);
    let earlier = if is_short { Rank::StatusLong } else { Rank::StatusWhole };
    let forms = [
        ("", [Rank::StatusBrief, Rank::StatusLong, Rank::StatusWhole]),
        ("The reply before that:\n", [earlier, Rank::StatusWhole, Rank::RecentReply]),
    ];
    for (reply, (label, ranks)) in replies.iter().rev().zip(forms) {
        let sizes = ranks.into_iter().zip([600, 1_500, 4_000]);
        let form = |item: Item, (rank, max)| item.form(rank, format!("{label}{}", formatter.quote(reply, max)));
        page.add(Heading::Status, sizes.fold(Item::default(), form));
    }
    if let Some(prose) = brief {
        page.add(Heading::Status, prose_item(prose, "As noted", Rank::StatusBrief, formatter));
    }
}
