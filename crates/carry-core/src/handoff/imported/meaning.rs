//! The few facts that later work needs of a saved page: its goal, its last request, its rules, its checks and its sessions.

use super::blocks::{Block, Form, unescaped};
use super::saved::SavedPage;
use crate::digest::{Progress, Request, Run};
use crate::handoff::page::{GIVEN, Heading, REPLY_WAITS, THIS_TASK};
use crate::language::has_an_end;
use crate::model::{Author, DecisionKind, Origin, Outcome, PromptKind, Scope, Stop, TaskRef, Timestamp, short_id};
use crate::record::{Entry, TaskSpan};
use crate::text::one_line;

/// The turn of a request that is known only from a page. Sessions count theirs from 1.
pub(super) const NO_TURN: usize = 0;
/// A page's time is cut to the minute.
pub(super) const MINUTE: i64 = 60_000;
const FAILED: &str = "` failed when last run";

/// The last request of a page, and how far it got.
pub(crate) struct LastRequest {
    pub(crate) request: Request,
    pub(super) progress: Progress,
    pub(super) is_waiting: bool,
}

/// How far the work got, if this is the label that leads to the last request.
pub(crate) fn progress_in(label: &str) -> Option<Progress> {
    let answered = ["Waiting: ", "The last request may not be done: ", "Answered (see Status)", "Done: the last"];
    match label {
        _ if label.starts_with("Unanswered request") => Some(Progress::Unanswered),
        _ if label.starts_with("Unfinished request") => Some(Progress::Unfinished),
        _ => answered.iter().any(|start| label.starts_with(start)).then_some(Progress::Answered),
    }
}

/// Whether an item under `Gotchas` is a page's line on a command that failed.
pub(crate) fn tells_of_a_failed_run(item: &str) -> bool {
    item.starts_with('`') && item.contains(FAILED)
}

impl SavedPage {
    /// Its last request, dated `time`.
    pub(crate) fn last_request(&self, time: Timestamp) -> Option<LastRequest> {
        let mut blocks = self.blocks(Heading::NextStep).iter();
        let (block, progress) = blocks.find_map(|block| Some((block, progress_in(block.label())?)))?;
        let label = block.label();
        let is_of_plan = label.contains("carry out the approved plan");
        let text = block.quotation().or(is_of_plan.then_some("Carry out the approved plan under Goal."))?;
        let mut request = request(text, time);
        // Several requests can stand together, and the last one counts.
        let last_named = text.lines().rev().find_map(credit_in);
        let named = last_named.or(self.header.last_teammate.clone().filter(|_| is_of_plan));
        request.teammate = match progress {
            _ if label.contains("a teammate's") => named.or_else(|| Some(Author::plain(""))),
            Progress::Answered => named,
            _ => request.teammate.filter(|_| text.matches(Author::CREDIT).count() > text.matches("\n\n").count()),
        };
        if request.teammate.is_none() {
            request.pieces = Request::new(None, time, PromptKind::Typed, &unescaped(text)).pieces;
        }
        let stop = self.header.stop.as_ref().filter(|_| progress != Progress::Answered && label != GIVEN);
        request.turn = request.turn.filter(|_| label != GIVEN);
        request.limited = stop == Some(&Stop::RateLimit);
        request.cut_off = matches!(stop, Some(Stop::RateLimit | Stop::Error(_) | Stop::Compaction));
        request.interrupted = stop == Some(&Stop::Interrupt);
        request.unfinished = progress == Progress::Unfinished;
        let is_waiting = label.starts_with("Waiting: ") && !label.contains(REPLY_WAITS);
        Some(LastRequest { request, progress, is_waiting })
    }

    /// The words of the first thing under `heading`.
    pub(crate) fn opening(&self, heading: Heading) -> Option<String> {
        let block = self.blocks(heading).first()?;
        Some(unescaped(block.quotation().unwrap_or(&block.text())))
    }

    /// Its goal as a request, dated `time`.
    pub(super) fn goal(&self, time: Timestamp) -> Option<Request> {
        let block = self.blocks(Heading::Goal).first()?;
        let mut goal = request(block.quotation().unwrap_or(&block.text()), time);
        let tag = block.label().split_once(Author::CREDIT).and_then(|(_, rest)| rest.split(')').next());
        goal.teammate = goal.teammate.or(tag.map(Author::plain));
        Some(goal)
    }

    /// The paths under `Files changed`.
    pub(crate) fn files(&self) -> impl Iterator<Item = &str> {
        self.blocks(Heading::Files).iter().filter_map(first_code)
    }

    /// Its last check, if that passed, and the checks that it says failed, all dated `time`.
    pub(super) fn runs(&self, time: Timestamp) -> Vec<Run> {
        let code = |text: &str| text.trim().trim_matches('`').trim().to_owned();
        let passed = self.blocks(Heading::Status).iter().filter_map(|block| {
            let (command, since) = block.label().strip_prefix("The last check, ")?.rsplit_once("`, passed.")?;
            Some(Run { edited_since: !since.is_empty(), ..Run::told(&code(command), Outcome::Succeeded, time)? })
        });
        let failed = self.blocks(Heading::Gotchas).iter().filter_map(|item| {
            let (command, rest) = item.words().split_once(FAILED).filter(|_| tells_of_a_failed_run(item.words()))?;
            let (exit, error) = rest.split_once(": ").unwrap_or((rest, ""));
            let exit = exit.trim_start_matches(" (exit ").trim_end_matches(')').parse().ok();
            let run = Run::told(&code(command), Outcome::Failed(exit), time)?;
            Some(Run { error: code(error), edited_since: item.tag().is_some(), ..run })
        });
        failed.chain(passed).collect()
    }

    /// The entry of the log that an item under `Rules` or `Key decisions` stands for.
    pub(crate) fn entry(&self, heading: Heading, block: &Block, time: Timestamp, place: &TaskRef) -> Entry {
        let details = block.parts.iter().filter(|part| part.form == Form::Detail).map(|part| part.text.as_str());
        let text = format!("{} {}", block.words(), Vec::from_iter(details).join("; "));
        let text = one_line(&unescaped(&text));
        let tags = Vec::from_iter(block.tag().unwrap_or_default().split(" · "));
        let teammate = tags.iter().find_map(|tag| tag.strip_prefix(Author::CREDIT)).map(Author::plain);
        if heading != Heading::Rules {
            return Entry { teammate, ..Entry::new(DecisionKind::Decision, text, time, place, Origin::Imported) };
        }
        // An older carry marked no rule, and neither does a person who adds one.
        let is_marked = |block: &Block| block.tag().is_some_and(|tag| tag.ends_with(THIS_TASK));
        let is_by_hand = [Origin::Recorded, Origin::Edited].iter().any(|origin| tags.contains(&origin.label()));
        let has_end = !is_by_hand && has_an_end(&text) && !self.blocks(heading).iter().any(is_marked);
        let scope = if is_marked(block) || has_end || teammate.is_some() { Scope::Task } else { Scope::Repository };
        let of_path = text.strip_prefix("In `").and_then(|rest| rest.split_once("`: "));
        let of_path = of_path.filter(|(path, _)| scope.lasts() && !path.contains(['`', ' ']));
        let (path, text) = of_path.map_or((None, text.as_str()), |(path, text)| (Some(path.to_owned()), text));
        Entry { scope, path, teammate, ..Entry::new(DecisionKind::Rule, text.into(), time, place, Origin::Imported) }
    }

    /// Whether the work that it ends with is among `spans`, so that the record has all that it was written from. It
    /// came to this clone at the time `imported`.
    pub(crate) fn is_made_from(&self, spans: &[TaskSpan], imported: Timestamp) -> bool {
        let Some(time) = self.header.time.filter(|_| self.header.assistant.is_some()) else { return false };
        let last = self.blocks(Heading::Notes).iter().rfind(|block| block.words().contains("`carry export "));
        spans.iter().filter(|part| part.span.ended >= time).any(|part| match last {
            Some(line) => names(line, part),
            None => part.span.began < imported.min(time.plus_millis(MINUTE)),
        })
    }

    /// Whether it tells of all the work of a span.
    pub(super) fn covers(&self, part: &TaskSpan, imported: Timestamp) -> bool {
        let is_earlier = self.header.time.is_some_and(|time| part.span.ended < imported.min(time.plus_millis(MINUTE)));
        let Some(line) = self.blocks(Heading::Notes).iter().find(|line| names(line, part)) else {
            return is_earlier && !self.has_all(Heading::Notes);
        };
        // The session may have gone on here while the page was elsewhere.
        let turns = line.words().split_once("`: ").and_then(|(_, rest)| rest.split_once(" turn")?.0.parse().ok());
        is_earlier && turns.is_none_or(|turns: usize| part.span.turns.iter().all(|(_, last)| *last <= turns))
    }
}

/// Whether a line of `Session notes` is about the session of a span.
fn names(line: &Block, part: &TaskSpan) -> bool {
    line.words().contains(&format!(" session `{}`", short_id(&part.session.key.id)))
}

/// The first code span of a list item.
pub(super) fn first_code(block: &Block) -> Option<&str> {
    block.words().split('`').map(str::trim).skip(1).find(|code| !code.is_empty())
}

fn request(quoted: &str, time: Timestamp) -> Request {
    let credited = quoted.strip_prefix('(').and_then(|rest| rest.strip_prefix(Author::CREDIT)?.split_once(')'));
    let text = credited.map_or(quoted, |(_, text)| text.trim_start());
    let teammate = credited.map(|(name, _)| Author::plain(name));
    Request { teammate, ..Request::new(Some(NO_TURN), time, PromptKind::Typed, &unescaped(text)) }
}

/// The teammate whom the asides at the start of a request's line name.
fn credit_in(line: &str) -> Option<Author> {
    let (_, rest) = line.split_once(&format!("({}", Author::CREDIT)).filter(|_| line.starts_with('('))?;
    rest.split(')').next().map(Author::plain)
}
