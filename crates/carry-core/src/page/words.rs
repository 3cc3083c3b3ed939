//! The sections that quote the conversation: `Next step`, `Goal`, `Status`, `Requests` and `Background`.

use std::collections::HashSet;

use super::layout::{Item, Page};
use super::rank::Rank;
use super::{Background, Heading, Pen, Prose, Thread, View, facts, lists};
use crate::digest::{Piece, Progress, Request};
use crate::text::{clip, clip_middle, clip_start, counted, inline, key, quote};
use crate::{Prompt, PromptKind};

const WHOLE: usize = 12_000;
const SEE_RULES: &str = "[see Rules]";

/// How much of a request is shown: characters of typed text, and of each paste.
#[derive(Clone, Copy)]
struct Size(usize, usize);

struct Writer<'a> {
    pen: &'a Pen<'a>,
    /// Sentences that stand elsewhere, or no longer hold, with what to put in their place.
    elsewhere: Vec<(String, &'static str)>,
}

pub(super) fn write(page: &mut Page, view: &View, pen: &Pen) {
    let rules = view.rules.iter().filter(|rule| rule.of_this_task).map(|rule| (pen.raw(&rule.text), SEE_RULES));
    let withdrawn = view.withdrawn.iter().map(|rule| (pen.raw(rule), "[a rule since withdrawn]"));
    let writer = Writer { pen, elsewhere: rules.chain(withdrawn).collect() };
    let thread = &view.thread;
    let last = last_requests(&thread.requests);
    writer.next_step(page, view, last);
    writer.goal(page, view, last);
    writer.status(page, view);
    // A brief's goal takes the heading, and the request that it replaces must not be lost.
    let goal = thread.goal.filter(|_| view.brief_goal.is_none());
    page.leave_out(Heading::Requests, thread.omitted_requests);
    writer.requests(page, Heading::Requests, &thread.requests, last, goal);
    if let Some(background) = &view.background {
        writer.background(page, background);
    }
}

/// Where the requests of the last turn start, together with those just before it that got no reply.
fn last_requests(requests: &[Request]) -> usize {
    let mut start = requests.iter().rposition(|request| request.kind.starts_turn()).unwrap_or(0);
    while start > 0 && requests.len() - start < 3 && requests[start].is_bare() && requests[start - 1].reply.is_none() {
        start -= 1;
    }
    start.max(requests.len().saturating_sub(4))
}

impl Writer<'_> {
    /// A request's text, redacted and shortened but not yet Markdown.
    fn text(&self, request: &Request, size: Size, shorn: bool) -> String {
        let typed_pieces = request.pieces.iter().filter(|piece| matches!(piece, Piece::Typed(_))).count();
        let pieces = request.pieces.iter().map(|piece| match piece {
            Piece::Typed(text) => {
                let text = self.pen.raw(text);
                let text = if shorn { self.without_rules(text) } else { text };
                clip_middle(&text, size.0 / typed_pieces.min(3)).into_owned()
            }
            Piece::Pasted { start, lines } => {
                let start = self.pen.raw(start);
                // With nothing typed, the paste is all that says what was asked.
                let shown = clip(&start, if typed_pieces == 0 { size.1.max(size.0 / 2) } else { size.1 });
                let excerpt = if shown.len() < 10 { String::new() } else { Prompt::fence(&shown) };
                format!("[pasted: {}]{}", counted(*lines, "line"), excerpt.trim_end())
            }
        });
        let text = pieces.collect::<Vec<_>>().join("\n");
        clip_middle(text.trim(), size.0 + 3 * size.1 + 100).into_owned()
    }

    /// Says each rule once, under `Rules`.
    fn without_rules(&self, mut text: String) -> String {
        for (rule, mark) in &self.elsewhere {
            if rule.len() > 12 && text.contains(rule.as_str()) {
                text = text.replace(rule.as_str(), mark);
            }
        }
        if !text.contains(SEE_RULES) {
            return text;
        }
        let is_only_marks =
            |line: &str| line.contains(SEE_RULES) && !line.replace(SEE_RULES, "").contains(char::is_alphabetic);
        let mut text = text.lines().filter(|line| !is_only_marks(line)).collect::<Vec<_>>().join("\n");
        let twice = format!("{SEE_RULES} {SEE_RULES}");
        while text.contains(&twice) {
            text = text.replace(&twice, SEE_RULES);
        }
        text.trim().trim_start_matches(SEE_RULES).trim_end_matches(SEE_RULES).trim().to_owned()
    }

    fn next_step(&self, page: &mut Page, view: &View, last: usize) {
        let requests = &view.thread.requests[last..];
        let label = match view.progress {
            _ if requests.last().is_some_and(|request| request.turn == 0) && view.progress == Progress::Unanswered => {
                "Unanswered request, given with this handoff:"
            }
            Progress::Unanswered => "Unanswered request:",
            Progress::Unfinished => {
                "Unfinished request. Work on it had begun, so check what is done before you repeat a step:"
            }
            Progress::Answered => "Done: the last request was answered (see Status), so do not run it again. It was:",
        };
        let form = |size| {
            let each = Size(size_each(size, requests.len()), size.1);
            let quoted = requests.iter().map(|request| {
                let (text, how) = (self.text(request, each, false), self.occasion(request));
                quote(&how.map_or(text.clone(), |how| format!("({how}) {text}")))
            });
            format!("{label}\n{}", quoted.collect::<Vec<_>>().join("\n>\n"))
        };
        if !requests.is_empty() {
            let item = Item::default()
                .form(Rank::NextStepBrief, form(Size(150, 0)))
                .form(Rank::NextStepBrief, form(Size(500, 0)))
                .form(Rank::NextStepLong, form(Size(1_500, 200)))
                .form(Rank::NextStepWhole, form(Size(WHOLE, 200)))
                .form(Rank::Paste, form(Size(WHOLE, 1_500)));
            page.add(Heading::NextStep, item);
        }
        if let Some(reply) = requests.iter().find_map(|request| request.answering.as_ref()) {
            let end = clip_start(reply, 80);
            if view.status.iter().any(|status| status.ends_with(end.trim_start_matches(['…', ' '])))
                && !view.brief_status.as_ref().is_some_and(|prose| prose.current)
            {
                page.add_line(
                    Heading::NextStep,
                    Rank::NextStepLong,
                    "It followed the first reply under Status.".to_owned(),
                );
            } else {
                let form = |max| format!("It followed this reply:\n{}", quote(&clip_start(&self.pen.raw(reply), max)));
                let rank = if view.progress == Progress::Answered { Rank::RequestLong } else { Rank::NextStepLong };
                page.add(Heading::NextStep, Item::default().form(rank, form(400)).form(Rank::StatusWhole, form(1_500)));
            }
        }
        if let Some(prose) = &view.brief_next_step {
            page.add(Heading::NextStep, self.prose(prose, "Suggested", Rank::NextStepLong));
        }
    }

    /// How a request was given, where that changes its meaning.
    fn occasion(&self, request: &Request) -> Option<String> {
        match &request.kind {
            PromptKind::Rejection => Some("refusing a step".to_owned()),
            PromptKind::Answer(question) => Some(format!("asked “{}”", clip(&self.pen.raw(question), 150))),
            _ => None,
        }
    }

    fn prose(&self, prose: &Prose, what: &str, rank: Rank) -> Item {
        let label = if prose.current { what.to_owned() } else { format!("{what}, before the latest work") };
        let form = |max| format!("{label}{}:\n{}", self.pen.tag(&prose.tag), self.pen.quote(&prose.text, max));
        let (brief, long) =
            if prose.current { (rank, Rank::StatusLong) } else { (Rank::OtherOpenItem, Rank::StatusWhole) };
        Item::default().form(brief, form(600)).form(long, form(2_000)).form(Rank::StatusWhole, form(WHOLE))
    }

    fn goal(&self, page: &mut Page, view: &View, last: usize) {
        let thread = &view.thread;
        if let Some(prose) = &view.brief_goal {
            page.add(Heading::Goal, self.prose(prose, "From a brief", Rank::GoalBrief));
        } else if thread.goal.is_some_and(|goal| goal >= last) {
            // It is quoted in full just above.
            let request = &thread.requests[thread.goal.unwrap_or(last)];
            let text = self.goal_text(request, Size(200, 0));
            page.add_line(Heading::Goal, Rank::GoalBrief, quote(&text));
        } else {
            page.add(Heading::Goal, self.goal_item(thread, ""));
        }
        if let Some(plan) = &thread.plan {
            let form = |max| format!("The approved plan:\n{}", quote(&clip(&self.pen.raw(&plan.text), max)));
            let (brief, long) =
                if plan.opens { (Rank::GoalBrief, Rank::GoalLong) } else { (Rank::OtherOpenItem, Rank::Plan) };
            page.add(
                Heading::Goal,
                Item::default().form(brief, form(500)).form(long, form(2_000)).form(Rank::Plan, form(WHOLE)),
            );
        }
    }

    fn goal_text(&self, request: &Request, size: Size) -> String {
        let shorn = self.text(request, size, true);
        if shorn.chars().count() < 12 { self.text(request, size, false) } else { shorn }
    }

    fn goal_item(&self, thread: &Thread, label: &str) -> Item {
        let form = |size: Size| match (thread.goal, &thread.summary) {
            (Some(goal), _) => format!("{label}{}", quote(&self.goal_text(&thread.requests[goal], size))),
            (None, Some(summary)) => {
                format!("{label}The client's summary of earlier turns:\n{}", self.pen.quote(summary, size.0))
            }
            (None, None) => String::new(),
        };
        Item::default()
            .form(Rank::GoalBrief, form(Size(200, 0)))
            .form(Rank::StatusBrief, form(Size(700, 0)))
            .form(Rank::GoalLong, form(Size(1_500, 200)))
            .form(Rank::TypedWhole, form(Size(2_500, 200)))
            .form(Rank::TypedWhole, form(Size(4_000, 200)))
            .form(Rank::TypedWhole, form(Size(WHOLE, 200)))
            .form(Rank::Paste, form(Size(WHOLE, 1_500)))
    }

    fn status(&self, page: &mut Page, view: &View) {
        let brief = view.brief_status.as_ref();
        if let Some(prose) = brief.filter(|prose| prose.current) {
            page.add(Heading::Status, self.prose(prose, "From a brief", Rank::StatusBrief));
            let last = view.status.last().map(|reply| format!("The last reply:\n{}", self.pen.quote(reply, 1_000)));
            page.add_line(Heading::Status, Rank::RecentReply, last.unwrap_or_default());
            return;
        }
        for (at, reply) in view.status.iter().enumerate() {
            let form = |max| format!("{}{}", if at > 0 { "Then:\n" } else { "" }, self.pen.quote(reply, max));
            let ranks = match at + 1 == view.status.len() {
                true => [Rank::StatusBrief, Rank::StatusLong, Rank::StatusWhole],
                false => [Rank::StatusLong, Rank::StatusWhole, Rank::RecentReply],
            };
            page.add(
                Heading::Status,
                Item::default().form(ranks[0], form(600)).form(ranks[1], form(1_500)).form(ranks[2], form(4_000)),
            );
        }
        if let Some(prose) = brief {
            page.add(Heading::Status, self.prose(prose, "From a brief", Rank::StatusBrief));
        }
    }

    /// Lists the requests before `end`, each once.
    fn requests(&self, page: &mut Page, heading: Heading, requests: &[Request], end: usize, goal: Option<usize>) {
        let keys: Vec<String> = requests.iter().map(|request| key(&request.typed())).collect();
        let mut later: HashSet<&str> = keys[end..].iter().map(String::as_str).collect();
        let mut items = Vec::new();
        for (at, request) in requests[..end].iter().enumerate().rev() {
            let own = keys[at].as_str();
            let is_within = |other: Option<&String>| own.len() > 20 && other.is_some_and(|other| other.contains(own));
            // People stop the assistant and send the same words again, or more of them.
            let is_repeat = !own.is_empty() && !later.insert(own)
                || is_within(keys.get(at + 1))
                || is_within(goal.map(|goal| &keys[goal]));
            let is_decision = matches!(request.kind, PromptKind::Answer(_));
            if !(is_repeat || is_decision || request.is_bare() || goal == Some(at)) {
                items.push(self.request(request, at, requests.len() - at));
            }
        }
        items.into_iter().rev().for_each(|item| page.add(heading, item));
    }

    fn request(&self, request: &Request, urgency: usize, age: usize) -> Item {
        let form = |size| {
            let text = self.text(request, size, true);
            let text = self
                .occasion(request)
                .filter(|_| !text.is_empty())
                .map_or(text.clone(), |how| format!("({how}) {text}"));
            match text.lines().filter(|line| !line.trim().is_empty()).count() {
                0 => String::new(),
                1..=3 if !text.contains("```") => format!("- {}", inline(&text)),
                _ => format!("- {}", quote(&text).replace('\n', "\n  ")),
            }
        };
        let first = if request.is_routine() { Rank::RoutineRequest } else { Rank::RequestBrief };
        let mut item = Item::entry(urgency)
            .form(first, form(Size(300, 0)))
            .form(first.max(Rank::RequestLong), form(Size(1_000, 0)))
            .form(first.max(Rank::TypedWhole), form(Size(2_500, 0)))
            .form(first.max(Rank::TypedWhole), form(Size(WHOLE, 0)));
        let typed = form(Size(WHOLE, 0));
        let reply = |max| {
            request.reply.as_ref().map_or(String::new(), |reply| format!("\n  - Reply: {}", self.pen.line(reply, max)))
        };
        if !typed.is_empty() {
            let (rank, max) = if age <= 4 { (Rank::RecentReply, 400) } else { (Rank::OldReply, 200) };
            item =
                item.form(rank, typed + &reply(max)).form(rank.max(Rank::Paste), form(Size(WHOLE, 300)) + &reply(max));
        }
        item
    }

    fn background(&self, page: &mut Page, background: &Background) {
        let (thread, branch) = (&background.thread, self.pen.code(&background.branch));
        let origin = match background.same_session {
            true => format!("The same session was on {branch} before."),
            false => format!("This branch began from {branch}."),
        };
        match thread.goal {
            Some(_) => {
                page.add(Heading::Background, self.goal_item(thread, &format!("{origin} The goal there was:\n")))
            }
            None => page.add_line(Heading::Background, Rank::StatusBrief, origin),
        }
        if background.same_session {
            self.requests(page, Heading::Background, &thread.requests, thread.requests.len(), thread.goal);
            page.add(Heading::Background, facts::files_in_a_line(&thread.files, self.pen));
        }
        for failure in &thread.failures {
            page.add_line(Heading::Background, Rank::OtherOpenItem, lists::failure(failure, self.pen));
        }
    }
}

fn size_each(size: Size, requests: usize) -> usize {
    (size.0 / requests.max(1)).max(size.0.min(150))
}
