//! Which of a handoff's sections a title names.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::handoff::Heading;
use crate::text::{is_in, key};

/// A longer title is a sentence.
const MOST_WORDS: usize = 12;
/// Words that can stand beside a section's name without changing what it means, as in "Project rules".
const NEUTRAL: &str = "active additional all and architectural architecture basic binding brief coding core critical \
    current design extra far follow for from general global ground hard house immediate important in items key known \
    list made main more my new of open other our outstanding overall project recommended remaining remember repo \
    repository s session so standing strict suggested taken team technical the these this to unresolved user work \
    working your";
/// Words which say that the rules or decisions below them do not hold.
const NOT_IN_FORCE: &str = "abandoned archived candidate deferred deleted deprecated disabled draft dropped example \
    expired former ignored inactive needed no not obsolete old open outdated past pending possible previous proposed \
    rejected removed retired reverted revoked suggested superseded unresolved";

/// How a title names a section.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Naming {
    /// By one of its names alone: `2. Rules`.
    Exact(Heading),
    /// With words that change nothing: `Project rules`, `Rules and limits`.
    Loose(Heading),
    /// With words that say what the rules or decisions are about: `Deploy rules`.
    Narrowed(Heading),
    /// It speaks of rules or decisions that may not hold: `Old rules`.
    Lapsed,
    /// It speaks of them in some other way: `How the rules are checked`.
    Unclear,
    Unknown,
}

pub(super) fn naming(title: &str) -> Naming {
    let all = words(title);
    if all.len() > MOST_WORDS {
        return Naming::Unknown;
    }
    if let Some(heading) = named(&all) {
        return Naming::Exact(heading);
    }
    let is_about_log = |word: &String| is_in("rules decisions", word);
    if all.iter().any(is_about_log) && all.iter().any(|word| is_in(NOT_IN_FORCE, word)) {
        return Naming::Lapsed;
    }
    // Of "Rules (do not break)" or "Status and next steps", the first part counts.
    let first = words(title.split(['(', '&', '/', ',', '–', '—']).find(|part| !words(part).is_empty()).unwrap_or(""));
    let first = first.split(|word| word == "and").next().unwrap_or_default();
    let spans =
        (1..=first.len().min(4)).rev().flat_map(|length| (0..=first.len() - length).map(move |at| at..at + length));
    for span in spans {
        let Some(heading) = named(&first[span.clone()]) else { continue };
        if first[..span.start].iter().chain(&first[span.end..]).all(|word| is_in(NEUTRAL, word)) {
            return Naming::Loose(heading);
        }
        let is_its_subject = first.get(span.end).is_none_or(|next| is_in("for about on when", next));
        if matches!(heading, Heading::Rules | Heading::Decisions) && is_its_subject && first.len() <= 5 {
            return Naming::Narrowed(heading);
        }
    }
    if all.iter().any(is_about_log) { Naming::Unclear } else { Naming::Unknown }
}

/// The section that has these words for a name, in the singular or the plural.
fn named(words: &[String]) -> Option<Heading> {
    static NAMES: LazyLock<HashMap<String, Heading>> = LazyLock::new(|| {
        let mut names = HashMap::new();
        for (heading, own, others) in Heading::ALL {
            for name in others.iter().chain([&own]) {
                names.insert(key(name).trim_end_matches('s').to_owned(), heading);
            }
        }
        names
    });
    NAMES.get(words.concat().trim_end_matches('s')).copied()
}

/// A title's words in lower case, without numbering, emoji and an anchor such as `{#rules}`.
fn words(title: &str) -> Vec<String> {
    let title = title.split("{#").next().unwrap_or(title).trim_start_matches(|c: char| !c.is_alphanumeric());
    let is_numeral = |start: &str| start.len() == 1 || start.chars().all(|c| "IVXivx".contains(c));
    let title = title.split_once(['.', ')']).filter(|(start, _)| is_numeral(start)).map_or(title, |(_, rest)| rest);
    // Unicode counts the emoji ℹ as a letter.
    let words = title.split(|c: char| !c.is_alphabetic() || c == 'ℹ');
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}
