//! The handoff as Markdown, within a budget.

mod facts;
mod formatter;
mod goal;
mod header;
mod imported;
mod layout;
mod lists;
mod next_step;
mod others;
mod quoter;
mod rank;
mod requests;
mod rules;
mod situation;
mod status;

use carry_redact::{Redacted, Redactor};

use self::formatter::Formatter;
pub(crate) use self::header::Audience;
pub(super) use self::header::{RESET_TIME, TEAMMATES, stop_in_words};
use self::layout::Page;
pub(crate) use self::lists::ITEM_CHARS;
pub(super) use self::next_step::{GIVEN, REPLY_WAITS};
pub(super) use self::rules::THIS_TASK;
use super::view::{ListItem, View};
use crate::digest::Failure;
use crate::text::{item_text, length, marker};

/// The headings of a handoff, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Heading {
    NextStep,
    Goal,
    Status,
    Rules,
    Decisions,
    Pending,
    Questions,
    Gotchas,
    Requests,
    Commits,
    Files,
    Activity,
    Repository,
    Background,
    Others,
    Notes,
}

impl Heading {
    /// Each heading with its title, and the other titles that it has in briefs and in other tools' handoffs. A title
    /// also stands for its singular or plural.
    pub(crate) const ALL: [(Self, &str, &[&str]); 16] = [
        (
            Self::NextStep,
            "Next step",
            &["Next", "Next action", "Up next", "Whats next", "What is next", "What to do next"],
        ),
        (Self::Goal, "Goal", &["Task", "Objective"]),
        (Self::Status, "Status", &["Summary", "Progress", "Current state", "Where things stand"]),
        (Self::Rules, "Rules", &["Constraints", "Conventions", "Guidelines"]),
        (Self::Decisions, "Key decisions", &["Decisions"]),
        (
            Self::Pending,
            "Pending",
            &[
                "Open threads",
                "Todo",
                "Checklist",
                "Pending checklist",
                "Pending tasks",
                "Open tasks",
                "Remaining tasks",
                "Open items",
                "Remaining work",
            ],
        ),
        (Self::Questions, "Open questions", &["Questions"]),
        (Self::Gotchas, "Gotchas", &["Known issues", "Pitfalls"]),
        (Self::Requests, "Requests", &[]),
        (Self::Commits, "Commits and pull requests", &[]),
        (Self::Files, "Files changed", &[]),
        (Self::Activity, "Tool activity", &[]),
        (Self::Repository, "Repository state", &[]),
        (Self::Background, "Background", &[]),
        (Self::Others, "Other tasks", &[]),
        (Self::Notes, "Session notes", &["Notes"]),
    ];

    pub(crate) fn title(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    /// Whether its section has words from a session, which an edit can delete.
    pub(crate) fn quotes_a_session(self) -> bool {
        self <= Self::Status || matches!(self, Self::Requests | Self::Commits | Self::Background | Self::Others)
    }

    /// The command that lists all of its entries, if there is one.
    fn command(self) -> Option<&'static str> {
        match self {
            Self::Rules => Some("carry rules"),
            Self::Decisions => Some("carry decisions"),
            _ => None,
        }
    }
}

/// Stands for the revision until the text that it is a hash of is known.
const NO_REVISION: &str = "000000000000";

/// Writes the handoff in at most `budget` characters. `revise` names its revision, given the rest of its text.
pub(super) fn write_page(
    view: &View,
    audience: &Audience,
    budget: usize,
    redactor: &Redactor,
    revise: impl Fn(&str) -> String,
) -> Redacted {
    let formatter = Formatter::new(redactor);
    let mut page = Page::new(header::write(view, audience, &formatter), &view.dismissed);
    if matches!(audience, Audience::Expired(_) | Audience::First) {
        rules::write(&mut page, &view.lasting_rules(), budget, &formatter);
    } else {
        imported::write_earlier(&mut page, view, budget, &formatter);
        let rules = Vec::from_iter(view.rules.iter().filter(|rule| !view.has_imported_line(rule)));
        rules::write(&mut page, &rules, budget, &formatter);
        situation::write(&mut page, view, &formatter);
        lists::open_items(&mut page, view, budget, &formatter);
        facts::write(&mut page, view, &formatter);
        others::write(&mut page, view, &formatter);
        imported::write_later(&mut page, view, budget, &formatter);
    }
    if let Audience::Returning { dropped_rules } = audience {
        rules::write_dropped(&mut page, dropped_rules, &formatter);
    }
    let branch = formatter.raw(view.branch.as_deref().unwrap_or_default());
    let wrap = |body: &str, revision: &str| {
        format!(
            "{}\n{body}\n{}\n",
            marker::open(&branch, view.task.as_deref().unwrap_or_default(), revision),
            marker::CLOSE
        )
    };
    let mut room = budget.saturating_sub(length(&wrap("", NO_REVISION)));
    loop {
        let body = page.fit(room);
        // Joining lines can reveal a secret, and its mask can be longer than it was.
        let text = redactor.redact(&wrap(&body, &revise(&body)));
        match length(&text).saturating_sub(budget) {
            0 => return text,
            _ if room == 0 => return redactor.redact(""),
            over => room = room.saturating_sub(over),
        }
    }
}

/// A failure in the words that `Gotchas` has for it.
pub(crate) fn failure_item(failure: &Failure, redactor: &Redactor) -> ListItem {
    ListItem::new(item_text(&lists::failure(failure, &Formatter::new(redactor))), None)
}

/// What git says, for a summarizer.
pub(crate) fn render_repository(view: &View, redactor: &Redactor) -> Redacted {
    let mut page = Page::new(String::new(), &view.dismissed);
    facts::repository(&mut page, view, &Formatter::new(redactor));
    redactor.redact(page.fit(4_000).trim())
}
