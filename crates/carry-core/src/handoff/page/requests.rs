//! The sections that list what the user asked earlier: `Requests` and `Background`.

use std::collections::HashSet;

use super::goal::request_item;
use super::layout::{Item, Page};
use super::quoter::{LONGER, Quoter, Size, WHOLE};
use super::rank::Rank;
use super::{Heading, facts, lists};
use crate::digest::Request;
use crate::handoff::view::{Background, View};
use crate::language::{Piece, Worth, gist, is_decision, needs_its_reply};
use crate::model::PromptKind;
use crate::parallel::map_in_parallel;
use crate::text::{inline, key, quote};

/// This many of the newest requests are what the last one follows on from, whatever they say.
const RECENT: usize = 5;
/// At most this many of the newest requests are sure to have their outcome.
const OUTCOMES: usize = 50;

/// `last` is where the requests under `Next step` start.
pub(super) fn write(page: &mut Page, view: &View, last: usize, quoter: &Quoter) {
    let work = &view.work;
    // A brief's goal takes the heading, and the request that it replaces must not be lost.
    let goal = work.goal.filter(|_| view.brief_goal.is_none());
    page.leave_out(Heading::Requests, work.omitted_requests);
    let quoted: Vec<String> = view.status.iter().map(|reply| gist(reply)).filter(|gist| !gist.is_empty()).collect();
    let is_answered = work.requests[last..].iter().any(|request| request.answering.is_some());
    let listed = listed(&work.requests, last, [goal, work.moved]);
    let items = map_in_parallel(listed.iter().copied().enumerate().collect(), |(place, at)| {
        let request = &work.requests[at];
        let is_last_outcome = || work.requests[at + 1..last].iter().all(|later| later.reply.is_none());
        let is_last_turn = || work.requests[at + 1..last].iter().all(|later| !later.kind.starts_turn());
        let is_above = |reply: &str| {
            (is_answered && is_last_turn() && !reply.contains(" […] "))
                || (quoted.iter().any(|it| reply.ends_with(it)) && is_last_outcome())
        };
        let entry = Entry {
            request,
            reply: request.reply.as_deref().filter(|it| !is_above(it)),
            at,
            age: listed.len() - place,
        };
        match Some(at) {
            at if at == work.moved => Some(entry.under_goal("(the request at which the work moved, see Goal)", quoter)),
            at if at == goal => Some(entry.under_goal("(the request under Goal)", quoter)),
            _ => entry.item(quoter),
        }
    });
    page.leave_out(Heading::Requests, items.iter().filter(|item| item.is_none()).count());
    for item in items.into_iter().flatten() {
        page.add(Heading::Requests, item);
    }
    if let Some(summary) = &work.summary {
        let form = |max| format!("The client's summary of earlier turns:\n{}", quoter.formatter.quote(summary, max));
        let first = if work.goal.is_none() { Rank::GoalBrief } else { Rank::StatusBrief };
        let item =
            Item::default().form(first, form(300)).form(Rank::Finding, form(1_000)).form(Rank::GoalLong, form(2_500));
        page.add(Heading::Background, item.form(Rank::TypedWhole, form(WHOLE)));
    }
    if let Some(background) = &view.background {
        write_background(page, background, quoter);
    }
}

/// Which of the requests before `end` say something that no other part of the page does. Of the `goals`, that is the
/// outcome.
fn listed(requests: &[Request], end: usize, goals: [Option<usize>; 2]) -> Vec<usize> {
    let keys: Vec<String> = requests.iter().map(|request| key(&request.typed())).collect();
    let mut later: HashSet<&str> = keys[end..].iter().map(String::as_str).collect();
    let mut listed = Vec::new();
    for (at, request) in requests[..end].iter().enumerate().rev() {
        let own = keys[at].as_str();
        let is_within = |other: Option<&String>| own.len() > 20 && other.is_some_and(|other| other.contains(own));
        // People stop the assistant and send the same words again, or more of them.
        let is_repeat = !own.is_empty() && !later.insert(own)
            || is_within(keys.get(at + 1))
            || is_within(goals[0].map(|goal| &keys[goal]));
        let is_decided =
            matches!(&request.kind, PromptKind::Answer(question) if is_decision(question, &request.typed()));
        let says_nothing = is_repeat || is_decided || request.is_bare() || request.is_routine();
        // "Yes" and "go on" say nothing, and the work that they led to does.
        let has_more = requests.get(at + 1).is_some_and(|next| !next.kind.starts_turn());
        let led_to_work = request.reply.is_some() && (has_more || !request.files.is_empty());
        if goals.contains(&Some(at)) || !says_nothing || led_to_work {
            listed.push(at);
        }
    }
    listed.reverse();
    listed
}

/// A request in a list.
struct Entry<'a> {
    request: &'a Request,
    /// Its outcome, unless that stands elsewhere.
    reply: Option<&'a str>,
    /// Its position among the task's requests.
    at: usize,
    /// It is 1 for the last in the list.
    age: usize,
}

impl Entry<'_> {
    fn outcome(&self, max: usize, quoter: &Quoter) -> String {
        match self.reply {
            Some(reply) => format!("\n  - Reply: {}", quoter.formatter.line(reply, max)),
            None if self.request.unfinished && self.request.reply.is_none() => {
                let how = match self.request.interrupted {
                    true if self.request.teammate.is_some() => "The teammate stopped its turn",
                    true => "The user stopped its turn",
                    false => "Its turn was cut short",
                };
                let files = Vec::from_iter(self.request.files.iter().take(3).map(|file| quoter.formatter.code(file)));
                let after =
                    if files.is_empty() { String::new() } else { format!(", after edits to {}", files.join(", ")) };
                format!("\n  - {how}{after}.")
            }
            None => String::new(),
        }
    }

    /// Only the outcome, for a request that is quoted as a goal.
    fn under_goal(&self, name: &str, quoter: &Quoter) -> Item {
        let form = |max| self.reply.map(|_| format!("- {name}{}", self.outcome(max, quoter))).unwrap_or_default();
        Item::entry(self.at).form(Rank::RecentRequest, form(200)).form(Rank::Outcome, form(500))
    }

    /// `None` if it is to be left out, and counted.
    fn item(&self, quoter: &Quoter) -> Option<Item> {
        let request = self.request;
        let form = |size| {
            let mut text = quoter.with_occasion(request, quoter.without_rules(request, size));
            if request.kind == PromptKind::MidTurn && !text.is_empty() {
                text.insert_str(0, "(during a turn) ");
            }
            match text.lines().filter(|line| !line.trim().is_empty()).count() {
                0 => String::new(),
                1..=3 if !text.contains("```") => format!("- {}", inline(&text)),
                _ => format!("- {}", quote(&text).replace('\n', "\n  ")),
            }
        };
        let mut words = form(Size(300, 0));
        if words.is_empty() {
            return Some(Item::default());
        }
        let typed = request.typed();
        let is_recent = self.age <= RECENT;
        let has_paste = request.pieces.iter().any(|piece| matches!(piece, Piece::Pasted { .. }));
        let is_empty_talk = request.is_bare() || request.is_routine();
        let rank = match Worth::of(&typed) {
            _ if is_recent => Rank::RecentRequest,
            _ if is_empty_talk => Rank::Outcome,
            _ if request.kind == PromptKind::Rejection => Rank::DirectiveRequest,
            Worth::Directive => Rank::DirectiveRequest,
            Worth::Statement => Rank::RequestBrief,
            // Its answer is no longer kept.
            Worth::Passing if self.reply.is_none() && self.age > OUTCOMES => return None,
            Worth::Passing => Rank::PassingRequest,
        };
        // A question or a report of a fault would seem open without its reply.
        let is_paired = is_recent || is_empty_talk || has_paste || needs_its_reply(&typed);
        let mut outcome = self.outcome(if is_recent { 260 } else { 160 }, quoter);
        let mut item = Item::entry(self.at).form(rank, words.clone() + if is_paired { &outcome } else { "" });
        item = item.form(rank.max(Rank::Outcome), words.clone() + &outcome);
        let sizes = [600, 1_000].map(|size| (Rank::RequestLong, size));
        let mut shown = 300;
        for (longer, size) in sizes.into_iter().chain(LONGER.map(|size| (Rank::TypedWhole, size))) {
            if typed.len() <= shown {
                break;
            }
            (words, shown) = (form(Size(size, 0)), size);
            item = item.form(rank.max(longer), words.clone() + &outcome);
        }
        if is_recent {
            outcome = self.outcome(600, quoter);
            item = item.form(Rank::Commits, words + &outcome);
        }
        // An older paste has been dealt with, and its reply says what it showed.
        let shows_paste = has_paste && (is_recent || request.reply.is_none());
        Some(if shows_paste { item.form(Rank::Paste, form(Size(WHOLE, 300)) + &outcome) } else { item })
    }
}

fn write_background(page: &mut Page, background: &Background, quoter: &Quoter) {
    let work = &background.work;
    let branch = quoter.formatter.code(&background.branch.to_string());
    let origin = match background.same_session {
        true => format!("The same session was on {branch} before."),
        false => format!("This branch began from {branch}."),
    };
    match work.goal {
        Some(goal) => {
            let label = format!("{origin} The goal there was:\n");
            page.add(Heading::Background, request_item(&work.requests[goal], &label, true, quoter));
        }
        None => page.add_line(Heading::Background, Rank::StatusBrief, origin),
    }
    if background.same_session {
        let mut listed = listed(&work.requests, work.requests.len(), [work.goal, None]);
        listed.retain(|&at| Some(at) != work.goal);
        for (place, &at) in listed.iter().enumerate() {
            let request = &work.requests[at];
            let entry = Entry { request, reply: request.reply.as_deref(), at, age: listed.len() - place };
            page.add(Heading::Background, entry.item(quoter).unwrap_or_default());
        }
        page.add(Heading::Background, facts::files_in_a_line(&work.files, quoter.formatter));
    }
    for failure in &work.failures {
        page.add_line(Heading::Background, Rank::OtherOpenItem, lists::failure(failure, quoter.formatter));
    }
}
