//! What the user must be told about how a text was read.

use carry_redact::Redactor;

use crate::handoff::Heading;
use crate::text::{clip, counted, safe_line};

/// This much of a text is enough to find it by.
const EXCERPT_CHARS: usize = 60;

/// Something that was left out, or that could have been meant in another way. The texts in it are not yet redacted.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Warning {
    /// The line that opens a code block which is never closed.
    OpenFence(String),
    /// The lines before and after a fence around the whole text.
    OutsideFence(Vec<String>),
    /// The lines before and after an imported page.
    OutsidePage(Vec<String>),
    /// Comments and asides.
    Remarks(Vec<String>),
    /// Labels with no new item below them.
    IdleLabels(Vec<String>),
    Ticked(Vec<String>),
    /// A heading whose lines might have been meant as rules or decisions.
    UnclearHeading(String),
    /// Paragraphs after a list of rules or decisions, which might have been meant as more of them.
    Afterwords(Vec<String>),
    /// Quotations among rules or decisions.
    Quotations(Vec<String>),
    /// A heading was deleted, and its lines were not.
    MissingHeading(Heading),
    /// Rules or decisions that have left their section but not the page.
    StillStanding(Vec<String>),
    /// The page lacks its first or its last line, and this many rules and decisions.
    Incomplete(usize),
    /// The parts of an imported handoff that carry makes anew for each page.
    Generated(Vec<&'static str>),
    /// Rules from a writer who may not make any.
    ForeignRules(Vec<String>),
    TooLong {
        texts: Vec<String>,
        most: usize,
    },
    TooMany {
        heading: Heading,
        left_out: Vec<String>,
        most: usize,
    },
}

impl Warning {
    /// One line for the user.
    pub(crate) fn message(&self, redactor: &Redactor) -> String {
        let one = |text: &str| format!("\"{}\"", clip(&safe_line(redactor, text), EXCERPT_CHARS));
        let some = |texts: &[String]| {
            let named: Vec<String> = texts.iter().take(3).map(|text| one(text)).collect();
            match texts.len() - named.len() {
                0 => named.join(", "),
                more => format!("{} and {more} more", named.join(", ")),
            }
        };
        match self {
            Self::OpenFence(line) => {
                format!("the code fence {} is never closed, so it was taken to end with its section", one(line))
            }
            Self::OutsideFence(lines) => format!("the text outside the code fence was left out: {}", some(lines)),
            Self::OutsidePage(lines) => format!("the text around the handoff was left out: {}", some(lines)),
            Self::Remarks(texts) => format!("comments and asides were left out: {}", some(texts)),
            Self::IdleLabels(texts) => format!("headings with nothing new under them were left out: {}", some(texts)),
            Self::Ticked(texts) => format!("ticked items count as done, and were left out: {}", some(texts)),
            Self::UnclearHeading(title) => format!(
                "it is unclear whether the heading {} lists rules or decisions, so its lines were kept as notes; if it \
                 does, put them under `## Rules` or `## Key decisions`",
                one(title)
            ),
            Self::Afterwords(texts) => format!(
                "a paragraph after a list of rules or decisions was kept as a note: {}; to make it one of them, give \
                 it a bullet",
                some(texts)
            ),
            Self::Quotations(texts) => {
                format!("a quotation is no rule or decision, so it was kept as a note: {}", some(texts))
            }
            Self::MissingHeading(heading) => format!(
                "the heading `## {}` is gone but its lines are not, so they count as unchanged; any new line among \
                 them was read with the section above",
                heading.title()
            ),
            Self::StillStanding(texts) => format!(
                "a rule or decision stays in force while its words stand elsewhere on the page: {}; to revoke one, \
                 delete every line that has it or run `carry decide --revert ID`",
                some(texts)
            ),
            Self::Incomplete(count) => format!(
                "the handoff lacks carry's first or last line, so it may be incomplete, and {} that it no longer has \
                 stayed in force; `carry decide --revert ID` revokes one",
                if *count == 1 { "1 rule or decision".to_owned() } else { format!("{count} rules or decisions") }
            ),
            Self::Generated(parts) => {
                format!("what carry writes anew for each handoff was left out: {}", parts.join(", "))
            }
            Self::ForeignRules(texts) => {
                format!("the shared memory file makes no rules, so these were left out: {}", some(texts))
            }
            Self::TooLong { texts, most } => format!("text was cut to {most} characters: {}", some(texts)),
            Self::TooMany { heading, left_out, most } => format!(
                "the list for {} was cut to {most} items, which left out {}: {}",
                heading.title(),
                counted(left_out.len(), "item"),
                some(left_out)
            ),
        }
    }
}

/// Adds a warning about `texts`, if there are any.
pub(super) fn warn_of(warnings: &mut Vec<Warning>, warning: fn(Vec<String>) -> Warning, texts: Vec<String>) {
    if !texts.is_empty() {
        warnings.push(warning(texts));
    }
}
