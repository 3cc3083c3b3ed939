//! A page that carry wrote elsewhere, as a part of a task here.
//!
//! The record keeps its text. A view shows each of its items as it was written, for as long as no later work has
//! overtaken that, and also has its goal, its last request and its open items in the form that sessions give them.

mod blocks;
mod header;
mod later;
mod meaning;
mod saved;

use std::collections::HashSet;

pub(crate) use self::blocks::{Block, Form, Part, split_tag};
use self::meaning::{MINUTE, NO_TURN};
pub(crate) use self::meaning::{progress_in, tells_of_a_failed_run};
pub(crate) use self::saved::{PAGE_CHARS, PIECE_CHARS, SavedPage};
use super::page::Heading;
use super::view::View;
use crate::digest::{Progress, Request, Run};
use crate::model::{Author, DecisionKind, EntryId, Origin, TaskRef, Timestamp};
use crate::record::{Index, Logged, Task, TaskChange, TaskSpan};
use crate::text::{key, one_line};

/// This much of the start of a text shows that a page has it.
const OPENING_CHARS: usize = 40;

pub(crate) struct Imported {
    /// What is still to be shown of it.
    pub(crate) page: SavedPage,
    /// When its work ended. A page cannot date that after its own arrival.
    pub(crate) time: Timestamp,
    /// The checks that it tells of.
    pub(crate) runs: Vec<Run>,
    /// Whether its last request was not answered.
    is_open: bool,
    /// When it was imported.
    arrived: Timestamp,
    /// Who imported it, if not the user.
    teammate: Option<Author>,
    /// The [`key`] of all of its text.
    words: String,
    /// Whether no session has worked on the task since, so that the header is its own.
    pub(crate) is_newest: bool,
    /// Whether its `Next step` stands as it was written.
    pub(crate) has_next_step: bool,
    /// Whether its `Status` does.
    pub(crate) has_status: bool,
    /// The entries of the log that its lines stand for.
    pub(crate) entries: Vec<EntryId>,
    /// The keys of the open items that its lines stand for.
    pub(crate) items: HashSet<String>,
}

impl Imported {
    /// The newest page that was imported into `task`, unless the task has the sessions that it was written from. The
    /// user's own goes before any teammate's.
    pub(super) fn of(task: &Task) -> Option<Self> {
        let pages = task.facts.iter().filter_map(|fact| {
            let TaskChange::Brief(stored) = &fact.change else { return None };
            let page = (!stored.page.is_empty()).then(|| SavedPage::of_pieces(&stored.page))?;
            (!page.is_made_from(&task.spans, fact.time)).then_some((fact, page))
        });
        let (fact, page) = pages.max_by_key(|(fact, page)| (fact.teammate.is_none(), page.header.time, fact.time))?;
        let time = page.header.time.map_or(fact.time, |time| time.min(fact.time));
        Some(Self {
            time,
            runs: page.runs(time.plus_millis(MINUTE - 1).min(fact.time)),
            is_open: page.last_request(time).is_some_and(|last| last.progress != Progress::Answered),
            arrived: fact.time,
            teammate: fact.teammate.clone(),
            words: page.words(),
            page,
            is_newest: false,
            has_next_step: false,
            has_status: false,
            entries: Vec::new(),
            items: HashSet::new(),
        })
    }

    /// Whether it stands in for a span. A teammate's page hides nothing.
    pub(super) fn covers(&self, part: &TaskSpan) -> bool {
        self.teammate.is_none() && self.page.covers(part, self.arrived)
    }

    /// Whether it has a `text` that was given to the task at `time`.
    pub(super) fn repeats(&self, text: &str, time: Timestamp) -> bool {
        self.teammate.is_none() && time <= self.arrived && self.words.contains(&opening(text))
    }

    /// Its goal and its last request, which may be one.
    pub(super) fn requests(&self) -> Vec<Request> {
        let last = self.page.last_request(self.time).map(|last| last.request);
        let is_last = |goal: &Request| last.as_ref().is_some_and(|last| key(&last.typed()) == key(&goal.typed()));
        let goal = self.page.goal(self.time.plus_millis(-1)).filter(|goal| !is_last(goal));
        let mut requests = Vec::from_iter(goal.into_iter().chain(last));
        for request in requests.iter_mut().filter(|_| self.teammate.is_some()) {
            (request.teammate, request.turn) = (self.teammate.clone(), Some(NO_TURN));
        }
        requests
    }

    /// Whether `request` is one of [`Self::requests`].
    pub(crate) fn has_request(&self, request: &Request) -> bool {
        request.turn.map_or(request.time == self.time, |turn| turn == NO_TURN)
    }

    /// Whether `request` is the one that it gives as unanswered or unfinished.
    pub(crate) fn leaves_open(&self, request: &Request) -> bool {
        self.is_open && self.has_request(request) && request.time == self.time
    }

    /// Whether its `Goal` stands as it was written.
    pub(crate) fn has_goal(&self, view: &View) -> bool {
        let is_its = view.work.goal.is_none_or(|at| self.has_request(&view.work.requests[at]));
        self.teammate.is_none() && view.brief_goal.is_none() && is_its
    }

    /// Calls `visit` with each text that it quotes of a session.
    pub(super) fn visit_quotations(&mut self, mut visit: impl FnMut(&mut String)) {
        let quoting = self.page.sections.iter_mut().filter(|(heading, _)| heading.quotes_a_session());
        let parts = quoting.flat_map(|(_, section)| &mut section.blocks).flat_map(|block| &mut block.parts);
        for part in parts.filter(|part| part.form != Form::Plain) {
            visit(&mut part.text);
        }
    }

    /// Drops the items whose words were all deleted. `mark` takes the place of the last request.
    pub(super) fn drop_blanks(&mut self, mark: &str) {
        for section in self.page.sections.values_mut() {
            section.blocks.retain_mut(|block| {
                block.parts.retain(|part| part.form != Form::Detail || !part.text.is_empty());
                let is_last_request = progress_in(block.label()).is_some();
                let blank = block.parts.iter_mut().find(|part| part.text.is_empty());
                blank.is_none_or(|blank| {
                    mark.clone_into(&mut blank.text);
                    is_last_request
                })
            });
        }
    }
}

/// Ties the rules and decisions of a view's imported page to the log, and drops those that are no longer in force.
pub(super) fn follow_log(view: &mut View, index: &Index, place: &TaskRef) {
    let Some(imported) = &mut view.imported else { return };
    let (log, visibility) = (index.log(), index.lineage.visibility(&place.branch));
    let page = imported.page.clone();
    for heading in [Heading::Rules, Heading::Decisions] {
        let Some(section) = imported.page.sections.get_mut(&heading) else { continue };
        section.blocks.retain(|block| {
            let entry = page.entry(heading, block, imported.time, place);
            let mut twins = Vec::from_iter(log.twins(&entry));
            let is_unknown = twins.is_empty();
            let binds = |twin: &Logged| twin.binds(place.task.as_ref()) || entry.teammate.is_some();
            twins.retain(|twin| binds(twin) && log.stands(twin, &visibility));
            imported.entries.extend(twins.iter().map(|twin| twin.entry.id.clone()));
            is_unknown || !twins.is_empty()
        });
    }
    // The page says itself what was taken back, in the words that the log has for that here.
    let is_reversal = |id| index.record.entries.get(id).is_some_and(|entry| entry.kind == DecisionKind::Reversal);
    let lines = HashSet::<String>::from_iter(page.blocks(Heading::Decisions).iter().map(Block::key));
    let is_told = |text: &str, origin| origin == Origin::Imported || lines.contains(&key(text));
    let reversals = view.decisions.iter().filter(|it| is_reversal(&it.id) && is_told(&it.text, it.origin));
    imported.entries.extend(reversals.map(|reversal| reversal.id.clone()));

    // What the page only counts, this clone may have and list.
    for (heading, items) in [(Heading::Rules, &view.rules), (Heading::Decisions, &view.decisions)] {
        let counted = items.iter().filter(|it| it.of_this_task && !imported.entries.contains(&it.id));
        let counted = counted.filter(|item| item.time <= imported.arrived).count();
        if let Some(section) = imported.page.sections.get_mut(&heading) {
            section.more = section.more.saturating_sub(counted);
        }
    }
}

/// Takes out what this clone would say of other tasks and branches, where the imported page says the same.
pub(super) fn drop_repeats(view: &mut View) {
    let Some(imported) = &view.imported else { return };
    let others = imported.page.blocks(Heading::Others);
    let is_named = |goal: &str| others.iter().any(|line| is_same_start(line.words(), goal));
    view.other_tasks.retain(|other| !is_named(&other.goal));
    view.background.take_if(|_| !imported.page.blocks(Heading::Background).is_empty());
}

fn opening(text: &str) -> String {
    key(text).chars().take(OPENING_CHARS).collect()
}

/// Whether two texts start alike. Either may have been cut short.
fn is_same_start(text: &str, other: &str) -> bool {
    let [text, other] = [text, other].map(opening);
    text == other || (text.len().min(other.len()) >= 20 && (text.starts_with(&other) || other.starts_with(&text)))
}

/// An item of a teammate's page, with nothing in it that could pass for the user's or for carry's own words.
fn credited(block: &Block, teammate: &Author) -> Block {
    let text = block.text().replace("The user", "The teammate").replace("the user", "the teammate");
    let parts = if block.is_list_item() {
        let (start, words) = text.strip_prefix("[ ] ").map_or(("", text.as_str()), |words| ("[ ] ", words));
        vec![Part::new(Form::Bullet, format!("{start}({}) {}", teammate.credit(), one_line(words)))]
    } else {
        vec![Part::new(Form::Plain, format!("As noted _({})_:", teammate.credit())), Part::new(Form::Quotation, text)]
    };
    Block { parts }
}
