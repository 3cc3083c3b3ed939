//! The sections that list what the user asked earlier: `Requests` and `Background`.

use std::collections::HashSet;

use super::layout::{Item, Page};
use super::quoter::{Quoter, Size, WHOLE};
use super::rank::Rank;
use super::situation::{LONGER, goal_item};
use super::{Heading, facts, lists};
use crate::digest::{Request, gist};
use crate::handoff::view::{Background, View};
use crate::language::{Piece, Worth};
use crate::model::PromptKind;
use crate::parallel::map_in_parallel;
use crate::text::{inline, key, quote};

/// This many of the newest requests are what the last one follows on from, whatever they say.
const RECENT: usize = 5;

/// `last` is where the requests under `Next step` start.
pub(super) fn write(page: &mut Page, view: &View, last: usize, quoter: &Quoter) {
    let work = &view.work;
    // A brief's goal takes the heading, and the request that it replaces must not be lost.
    let goal = work.goal.filter(|_| view.brief_goal.is_none());
    page.leave_out(Heading::Requests, work.omitted_requests);
    let quoted: Vec<String> = view.status.iter().map(|reply| gist(reply)).collect();
    let is_answered = work.requests[last..].iter().any(|request| request.answering.is_some());
    let items = map_in_parallel(listed(&work.requests, last, goal), |at| {
        let request = &work.requests[at];
        let is_above = |reply: &str| (is_answered && at + 1 == last) || quoted.iter().any(|quoted| quoted == reply);
        let reply = request.reply.as_deref().filter(|reply| !is_above(reply));
        item(request, reply, at, work.requests.len() - at, quoter)
    });
    for item in items {
        page.add(Heading::Requests, item);
    }
    if let Some(background) = &view.background {
        write_background(page, background, quoter);
    }
}

/// Which of the requests before `end` say something that no other part of the page does.
fn listed(requests: &[Request], end: usize, goal: Option<usize>) -> Vec<usize> {
    let keys: Vec<String> = requests.iter().map(|request| key(&request.typed())).collect();
    let mut later: HashSet<&str> = keys[end..].iter().map(String::as_str).collect();
    let mut listed = Vec::new();
    for (at, request) in requests[..end].iter().enumerate().rev() {
        let own = keys[at].as_str();
        let is_within = |other: Option<&String>| own.len() > 20 && other.is_some_and(|other| other.contains(own));
        // People stop the assistant and send the same words again, or more of them.
        let is_repeat = !own.is_empty() && !later.insert(own)
            || is_within(keys.get(at + 1))
            || is_within(goal.map(|goal| &keys[goal]));
        let is_decision = matches!(request.kind, PromptKind::Answer(_));
        if !(is_repeat || is_decision || request.is_bare() || goal == Some(at)) {
            listed.push(at);
        }
    }
    listed.reverse();
    listed
}

fn item(request: &Request, reply: Option<&str>, urgency: usize, age: usize, quoter: &Quoter) -> Item {
    let form = |size| {
        let text = quoter.with_occasion(request, quoter.without_rules(request, size));
        match text.lines().filter(|line| !line.trim().is_empty()).count() {
            0 => String::new(),
            1..=3 if !text.contains("```") => format!("- {}", inline(&text)),
            _ => format!("- {}", quote(&text).replace('\n', "\n  ")),
        }
    };
    let typed = request.typed();
    let first = match Worth::of(&typed) {
        _ if request.is_routine() => Rank::RoutineRequest,
        _ if age <= RECENT || request.kind == PromptKind::Rejection => Rank::DirectiveRequest,
        Worth::Directive => Rank::DirectiveRequest,
        Worth::Statement => Rank::RequestBrief,
        Worth::Passing => Rank::PassingRequest,
    };
    let sizes = [(first, 300), (Rank::RequestLong, 600), (Rank::RequestLong, 1_000)];
    let sizes = sizes.into_iter().chain(LONGER.map(|size| (Rank::TypedWhole, size)));
    let (mut item, mut whole) = (Item::entry(urgency), String::new());
    for (rank, size) in sizes {
        whole = form(Size(size, 0));
        item = item.form(first.max(rank), whole.clone());
        if typed.len() <= size {
            break;
        }
    }
    if whole.is_empty() {
        return item;
    }
    let (rank, max) = if age < RECENT { (Rank::RecentReply, 400) } else { (Rank::OldReply, 200) };
    let reply = reply.map(|reply| format!("\n  - Reply: {}", quoter.formatter.line(reply, max))).unwrap_or_default();
    let item = item.form(rank, whole + &reply);
    match request.pieces.iter().any(|piece| matches!(piece, Piece::Pasted { .. })) {
        true => item.form(rank.max(Rank::Paste), form(Size(WHOLE, 300)) + &reply),
        false => item,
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
        Some(_) => page.add(Heading::Background, goal_item(work, &format!("{origin} The goal there was:\n"), quoter)),
        None => page.add_line(Heading::Background, Rank::StatusBrief, origin),
    }
    if background.same_session {
        let requests = &work.requests;
        for at in listed(requests, requests.len(), work.goal) {
            let reply = requests[at].reply.as_deref();
            page.add(Heading::Background, item(&requests[at], reply, at, requests.len() - at, quoter));
        }
        page.add(Heading::Background, facts::files_in_a_line(&work.files, quoter.formatter));
    }
    for failure in &work.failures {
        page.add_line(Heading::Background, Rank::OtherOpenItem, lists::failure(failure, quoter.formatter));
    }
}
