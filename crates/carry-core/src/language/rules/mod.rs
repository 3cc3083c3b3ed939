//! Finds standing instructions and corrections in what the user typed.
//!
//! A wrong rule binds every later session, while a missed one still stands under `Requests`. So the patterns ask for
//! the form of an instruction, and not just for a word such as "never".

mod english;
mod languages;
mod reversal;

pub(crate) use self::reversal::{RuleIndex, TakeBack, take_backs_in};
use crate::text::{is_question, list_item, one_line, prose_lines, sentences};

/// A longer sentence is an argument or a description, and would crowd out the real rules.
const RULE_CHARS: usize = 420;

/// How long a rule binds by its wording, shortest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    /// Until its task ends: "don't commit yet".
    Task,
    /// Until it is taken back.
    Lasting,
    /// The same, and the user said so: "never", "from now on".
    Explicit,
}

/// The sentences of `typed` that are rules, as they were typed.
pub(crate) fn rules_in(typed: &str) -> Vec<String> {
    let mut rules = Vec::new();
    // The line that a list hangs from, if that makes rules of its items.
    let mut lead: Option<&str> = None;
    let lines: Vec<&str> = prose_lines(typed).filter(|line| !line.trim().is_empty()).collect();
    for (at, &line) in lines.iter().enumerate() {
        match (list_item(line), lead) {
            (Some(item), Some(lead)) if !item.ends_with(':') => {
                let rule =
                    if english::is_list_title(&plain(lead)) { item.to_owned() } else { format!("{lead} {item}") };
                rules.push(rule);
                continue;
            }
            (Some(_), _) => {}
            (None, _) => lead = sentences(line).pop().filter(|last| leads_rules(last)),
        }
        let mut before = line_before(&lines[..at], line).and_then(|line| sentences(line).pop());
        for sentence in
            sentences(line).into_iter().filter(|sentence| !sentence.ends_with(':') && !sentence.starts_with('#'))
        {
            if is_rule(sentence) {
                // "Don't do that." means nothing without the sentence before it.
                let context = before.filter(|before| {
                    english::points_back(&plain(sentence)) && before.len() < RULE_CHARS / 2 && !is_rule(before)
                });
                let stop = if context.is_some_and(|before| before.ends_with(char::is_alphanumeric)) { "." } else { "" };
                rules.push(context.map_or(sentence.to_owned(), |before| format!("{before}{stop} {sentence}")));
                before = None;
            } else {
                before = Some(sentence);
            }
        }
    }
    rules.into_iter().map(|rule| one_line(&rule)).filter(|rule| rule.chars().nth(RULE_CHARS).is_none()).collect()
}

/// The line that `line` follows on from: the nearest one that is not nested deeper.
fn line_before<'a>(earlier: &[&'a str], line: &str) -> Option<&'a str> {
    let depth = |line: &str| line.len() - line.trim_start().len();
    earlier.iter().rev().take(20).find(|other| depth(other) <= depth(line)).copied()
}

/// "Rules:", or "Never touch these:".
fn leads_rules(line: &str) -> bool {
    english::is_list_title(&plain(line)) || (line.ends_with(':') && line.len() < 60 && is_rule(line))
}

fn is_rule(sentence: &str) -> bool {
    let plain = plain(sentence);
    if is_question(sentence) {
        english::is_polite_rule(&plain)
    } else {
        english::is_rule(&plain) || languages::is_rule(&plain)
    }
}

pub(crate) fn reach(rule: &str) -> Reach {
    let plain = plain(rule);
    if english::is_explicit(&plain) || languages::is_explicit(&plain) {
        Reach::Explicit
    } else if english::is_momentary(&plain) || languages::is_momentary(&plain) {
        Reach::Task
    } else {
        Reach::Lasting
    }
}

/// Lower case, one kind of apostrophe, no emphasis, and each code span or quotation as the word `x`, since an
/// instruction inside one is not the user's. A span of one word stays.
fn plain(sentence: &str) -> String {
    let mut text = sentence.to_lowercase();
    for (mark, plain) in [("’", "'"), ("“", "\""), ("”", "\""), ("**", "")] {
        if text.contains(mark) {
            text = text.replace(mark, plain);
        }
    }
    for mark in ['`', '"'].into_iter().filter(|_| sentence.contains(['`', '"', '“', '”'])) {
        let parts: Vec<&str> = text.split(mark).collect();
        let is_quoted = |at: usize| at % 2 == 1 && at + 1 < parts.len();
        text = parts
            .iter()
            .enumerate()
            .map(|(at, part)| if is_quoted(at) && part.contains(' ') { "x" } else { part })
            .collect();
    }
    one_line(&text)
}

#[cfg(test)]
mod tests;
