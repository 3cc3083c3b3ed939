//! The section `Next step`: the last request, and how far it got.

use super::Heading;
use super::formatter::Formatter;
use super::layout::{Item, Page};
use super::quoter::{LONGER, Quoter, Size, WHOLE};
use super::rank::Rank;
use crate::digest::{Progress, Request};
use crate::handoff::state::{Open, State};
use crate::handoff::view::View;
use crate::model::Stop;
use crate::text::{clip_start, one_line, quote};

/// A reply up to this long stands whole under `Status`, so that none of its sentences needs to be picked out.
const SHORT_REPLY: usize = 600;
/// Leads to a request that was given with `--next`.
pub(crate) const GIVEN: &str = "Unanswered request, given with this handoff:";
/// Marks a wait that no record shows. A successor is not told to take such a request up.
pub(crate) const REPLY_WAITS: &str = ", as its reply says";
const DONE: &str = "Done: the last request was answered (see Status), so do not run it again. It was:";
const STILL_OPEN: (&str, &str) = ("Answered (see Status), so do not start over. Still open: ", ". The request was:");

/// Where the requests of the last turn start, together with those before it that still stand or that it took up.
pub(super) fn last_requests(requests: &[Request], progress: Progress) -> usize {
    let last_turn = requests.iter().rposition(|request| request.kind.starts_turn()).unwrap_or(0);
    let (mut start, mut telling) = (requests.len(), 0);
    while let Some(before) = start.checked_sub(1).map(|at| &requests[at]) {
        let stands = || before.cut_off && progress != Progress::Answered && requests[start].turn.is_some();
        let mut of_its_turn = requests[..start].iter().rev().take_while(|request| request.turn == before.turn);
        let mut is_taken_up = || {
            telling == 0 && of_its_turn.all(|request| request.reply.is_none()) && (before.cut_off || start == last_turn)
        };
        if telling == 4 || !(start > last_turn || stands() || is_taken_up()) {
            break;
        }
        (start, telling) = (start - 1, telling + usize::from(!before.is_bare()));
    }
    start
}

/// `last` is where its requests start.
pub(super) fn write(page: &mut Page, view: &View, last: usize, quoter: &Quoter) {
    let state = State::of(view);
    let Some((newest, earlier)) = view.work.requests[last..].split_last() else {
        let text = match state {
            _ if view.work.plan.is_none() => return,
            State::Unanswered | State::Unfinished if view.last_asker().is_none() => {
                "Unfinished request: carry out the approved plan under Goal. Check what is done before you repeat \
                 a step."
                    .to_owned()
            }
            _ => format!("{} to carry out the approved plan under Goal.", label(&state, view).trim_end_matches(':')),
        };
        page.add_line(Heading::NextStep, Rank::NextStepBrief, text);
        return evidence(page, &state, view, quoter.formatter);
    };
    let requests: Vec<&Request> = earlier.iter().filter(|request| !request.is_bare()).chain([newest]).collect();
    let label = label(&state, view);
    let is_answered = view.progress == Progress::Answered;
    let form = |typed: usize, pasted| {
        let each = Size((typed / requests.len()).max(150), pasted);
        let quoted = requests.iter().map(|request| {
            let text =
                if is_answered { quoter.without_rules_or_whole(request, each) } else { quoter.whole(request, each) };
            quote(&quoter.with_occasion(request, text))
        });
        format!("{label}\n{}", quoted.collect::<Vec<_>>().join("\n>\n"))
    };
    // What is still to be done needs its details more than what is done.
    let (whole, pastes) =
        if is_answered { (Rank::TypedWhole, Rank::Paste) } else { (Rank::NextStepWhole, Rank::StatusWhole) };
    let item = Item::default()
        .form(Rank::NextStepBrief, form(150, 0))
        .form(Rank::NextStepLong, form(500, 0))
        .form(Rank::NextStepLong, form(1_500, 200));
    let item = LONGER.iter().fold(item, |item, typed| item.form(whole, form(*typed, 200)));
    page.add(Heading::NextStep, item.form(pastes, form(WHOLE, 1_500)));
    evidence(page, &state, view, quoter.formatter);
}

/// The line that leads to the request.
fn label(state: &State, view: &View) -> String {
    let is_given = view.work.requests.last().is_some_and(|request| request.turn.is_none());
    let is_interrupted = view.stop == Some(Stop::Interrupt) && !is_given;
    let is_teammates = view.last_asker().is_some();
    let text = match state {
        State::Unanswered if is_teammates => {
            "Unanswered request. It is a teammate's, so ask the user before you take it up:"
        }
        State::Unfinished if is_teammates => {
            "Unfinished request. It is a teammate's, so ask the user before you go on, and check what is done:"
        }
        State::Unanswered if is_given => GIVEN,
        State::Unanswered if is_interrupted => "Unanswered request. The user stopped it, so ask before you take it up:",
        State::Unanswered => "Unanswered request:",
        State::Unfinished if is_interrupted => {
            "Unfinished request. The user stopped the work on it, so ask before you go on, and check what is done:"
        }
        State::Unfinished => {
            "Unfinished request. Work on it had begun, so check what is done before you repeat a step:"
        }
        State::Waiting(_) => {
            return format!(
                "Waiting: the turn ended while work was still running{} (see Status). Find out how that ended before \
                 you go on or start it again. The request was:",
                if view.is_waiting { "" } else { REPLY_WAITS }
            );
        }
        State::Blocked => {
            "The last request may not be done: the assistant could not go on, or asked for more (see Status). It was:"
        }
        State::Open(open) => {
            let open: Vec<&str> = open.iter().map(open_in_words).collect();
            return still_open(&open);
        }
        State::Done => DONE,
    };
    text.to_owned()
}

fn still_open(open: &[&str]) -> String {
    if open.is_empty() { DONE.to_owned() } else { [STILL_OPEN.0, &open.join("; "), STILL_OPEN.1].concat() }
}

/// A [`label`] that no longer names what has been `closed`.
pub(super) fn label_without(label: &str, closed: &Open) -> String {
    let Some(open) = label.strip_prefix(STILL_OPEN.0).and_then(|rest| rest.strip_suffix(STILL_OPEN.1)) else {
        return label.to_owned();
    };
    still_open(&Vec::from_iter(open.split("; ").filter(|open| *open != open_in_words(closed))))
}

fn open_in_words(open: &Open) -> &'static str {
    match open {
        Open::Admitted(_) => "what the reply says is unchecked or left",
        Open::Offered(_) => "what the reply only offers, since this turn changed no file",
        Open::OnlyReplied => "any change that it asks for, since the session that took it over made none",
        Open::Earlier(_) => "what an earlier reply left open",
        Open::Request => "an earlier request, whose turn ended early",
        Open::Stopped => "earlier work that the user stopped, so wait for their word before you go on with it",
        Open::Failure => "a failure under Gotchas",
        Open::Pending => "the items under Pending",
        Open::Question => "a question for the user",
        Open::Suggestion => "the suggested step",
        Open::Git => "what git has in progress",
    }
}

/// Quotes the sentences that keep the work from being done, unless `Status` has them in a short reply.
fn evidence(page: &mut Page, state: &State, view: &View, formatter: &Formatter) {
    let mut add = |label: &str, sentence: &str| {
        if !view.status.iter().any(|reply| reply.len() <= SHORT_REPLY && one_line(reply).contains(sentence)) {
            page.add_line(Heading::NextStep, Rank::OpenItem, format!("{label}:\n{}", formatter.quote(sentence, 300)));
        }
    };
    match state {
        State::Waiting(Some(sentence)) => add("The reply says", sentence),
        State::Open(open) => {
            for open in open {
                match open {
                    Open::Admitted(sentence) | Open::Offered(sentence) => add("The reply says", sentence),
                    Open::Earlier(sentence) if !sentence.is_empty() => add("An earlier reply says", sentence),
                    _ => {}
                }
            }
        }
        _ => {}
    }
}

/// Shows what a short last request was `answering`, and returns the replies that are left for `Status`.
pub(super) fn write_context<'a>(
    page: &mut Page,
    view: &'a View,
    answering: Option<&str>,
    formatter: &Formatter,
) -> &'a [String] {
    let Some(answering) = answering else { return &view.status };
    let end = clip_start(answering, 80);
    let is_it = |reply: &String| reply.ends_with(end.trim_start_matches(['…', ' ']));
    let is_status =
        view.progress == Progress::Unanswered && !view.brief_status.as_ref().is_some_and(|prose| prose.current);
    if is_status && view.status.last().is_some_and(is_it) {
        page.add_line(Heading::NextStep, Rank::StatusBrief, "It followed the reply under Status.".to_owned());
        return &view.status;
    }
    let mut starts = view.work.requests.iter().rev().filter(|request| request.kind.starts_turn());
    let stopped = match starts.nth(1).filter(|before| before.interrupted) {
        Some(before) if before.teammate.is_some() => ", in a turn that the teammate stopped",
        Some(_) => ", in a turn that the user stopped",
        None => "",
    };
    let form =
        |max| format!("It followed this reply{stopped}:\n{}", quote(&clip_start(&formatter.raw(answering), max)));
    let (brief, long) = match view.progress {
        Progress::Answered => (Rank::StatusLong, Rank::StatusWhole),
        _ => (Rank::NextStepLong, Rank::StatusLong),
    };
    page.add(Heading::NextStep, Item::default().form(brief, form(400)).form(long, form(1_500)));
    match &view.status[..] {
        [earlier, _] if is_it(earlier) => &view.status[1..],
        all => all,
    }
}
