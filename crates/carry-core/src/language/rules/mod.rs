//! Finds the instructions in what the user typed, and judges how far they reach where no model has.
//!
//! Patterns cannot tell a standing rule from a remark about the job at hand. A wrong rule binds every later session,
//! while a missed one can be kept by hand. So an instruction binds only its task unless its wording leaves no doubt.

mod choice;
mod english;
mod languages;
mod quotes;
mod reversal;
mod words;

use serde::{Deserialize, Serialize};

use self::choice::Choice;
pub(crate) use self::quotes::{quoted_rule, rules_quoted, speaks_of};
pub(crate) use self::reversal::{RuleIndex, TakeBack, take_backs_in};
use self::words::{STANDING, has, spaced};
use super::quotations::undoubted;
use crate::model::Scope;
use crate::text::{clip, clip_start, is_in, is_question, key, list_item, one_line, prose_lines, sentences};

/// A longer sentence is an argument or a description, and would crowd out the real rules.
const RULE_CHARS: usize = 420;
/// The most that a rule takes along of the sentence that it needs.
const CONTEXT_CHARS: usize = 270;

/// How far an instruction reaches, shortest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Reach {
    /// It is about one step, or one specification: "don't commit yet". Saying it in two tasks does not make it last.
    Moment,
    /// It binds its task, and may be worth keeping.
    #[default]
    Task,
    /// It plainly lasts: "never", "from now on".
    Repository,
    /// "In all my repos".
    User,
}

impl Reach {
    pub(crate) fn lasts(self) -> bool {
        self >= Self::Repository
    }
}

impl From<Reach> for Scope {
    fn from(reach: Reach) -> Self {
        match reach {
            Reach::Moment | Reach::Task => Self::Task,
            Reach::Repository => Self::Repository,
            Reach::User => Self::User,
        }
    }
}

/// An instruction, in the user's words.
#[derive(Debug, PartialEq)]
pub(crate) struct Instruction {
    pub(crate) text: String,
    pub(crate) reach: Reach,
}

/// A sentence of a prompt.
struct Sentence<'a> {
    text: &'a str,
    /// The line that it stands in.
    line: &'a str,
    /// The sentence that its list hangs from, if that makes rules of the items.
    lead: Option<&'a str>,
}

/// The sentences of a prompt. An item of a list of rules counts as one.
fn prose_sentences(own: &str) -> Vec<Sentence<'_>> {
    let mut all = Vec::new();
    let mut lead = None;
    for line in prose_lines(own).filter(|line| !line.trim().is_empty()) {
        match list_item(line) {
            Some(item) if lead.is_some() && !item.ends_with(':') => {
                all.push(Sentence { text: item, line, lead });
                continue;
            }
            Some(_) => {}
            None => lead = sentences(line).pop().filter(|last| leads_rules(last)),
        }
        all.extend(sentences(line).into_iter().map(|text| Sentence { text, line, lead: None }));
    }
    all
}

/// The instructions in `own`, which is a prompt's [own prose](super::own_prose).
///
/// `has_just_run` says whether the assistant has just run a command that starts with these words.
pub(crate) fn rules_in(own: &str, has_just_run: &dyn Fn(&[String]) -> bool) -> Vec<Instruction> {
    let own = &undoubted(own);
    let all = prose_sentences(own);
    let mut rules = Vec::new();
    for (at, &Sentence { text, lead, .. }) in all.iter().enumerate() {
        if text.chars().nth(RULE_CHARS).is_some() {
            continue;
        }
        if let Some(lead) = lead {
            let text = if english::is_list_title(&plain(lead)) { text.to_owned() } else { format!("{lead} {text}") };
            rules.push(Instruction { reach: reach(&text), text: one_line(&text) });
        } else if text.ends_with(':') || text.starts_with('#') {
            continue;
        } else if corrects_a_tool(text, has_just_run) {
            rules.push(Instruction { text: one_line(text), reach: reach(text).max(Reach::Repository) });
        } else if is_rule(text) {
            let (text, reach) = match with_context(&all, at) {
                Some(whole) => (whole, reach(text)),
                None => (text.to_owned(), Reach::Moment),
            };
            rules.push(Instruction { text: one_line(&text), reach });
        }
    }
    if is_a_document(own, rules.len()) {
        // "Never" in a specification is about what is to be built, and a document may be a paste that nothing gives away.
        for rule in rules.iter_mut().filter(|rule| !has(&spaced(&rule.text), STANDING)) {
            rule.reach = Reach::Moment;
        }
    }
    rules
}

/// Whether a prompt with so many `rules` is a specification or some other document.
fn is_a_document(own: &str, rules: usize) -> bool {
    let headings =
        || prose_lines(own).filter(|line| line.starts_with('#') && line.trim_start_matches('#').starts_with(' '));
    let has_sections =
        headings().nth(1).is_some() || headings().any(|line| line.starts_with("# ") || own.len() > 1_000);
    has_sections || rules > 12 || (rules > 3 && own.len() > 2_000)
}

/// A sentence together with the one that it needs, as "Don't do that." does. `None` if it needs one and there is none.
fn with_context(all: &[Sentence], at: usize) -> Option<String> {
    let Sentence { text, line, .. } = all[at];
    if !english::needs_context(&plain(text)) {
        return Some(text.to_owned());
    }
    let depth = |line: &str| line.len() - line.trim_start().len();
    let join = |first: &str, second: &str| {
        format!("{first}{} {second}", if first.ends_with(char::is_alphanumeric) { "." } else { "" })
    };
    // The sentence that it follows on from is the nearest that is not nested deeper.
    match all[..at].iter().rev().take(20).find(|other| depth(other.line) <= depth(line)) {
        Some(before) => Some(join(&clip_start(before.text, CONTEXT_CHARS), text)),
        // "Never do that again. You deleted my notes."
        None => {
            let after = all.get(at + 1).filter(|after| std::ptr::eq(after.line, line) && !is_rule(after.text))?;
            english::is_reproach(&plain(after.text)).then(|| join(text, &clip(after.text, CONTEXT_CHARS)))
        }
    }
}

/// "Use pnpm, not npm" or "no, use pnpm", after the assistant has run npm.
fn corrects_a_tool(sentence: &str, has_just_run: &dyn Fn(&[String]) -> bool) -> bool {
    const SIGNS: [&str; 7] = ["not ", "n't ", "n’t ", "dont ", "instead of", "rather than", "prefer"];
    /// Programs whose names are as likely those of functions.
    const AMBIGUOUS: &str = "cut date echo env file find head set sort tail test time tree type";
    let has_sign = || {
        let lower = sentence.to_lowercase();
        SIGNS.iter().any(|sign| lower.contains(sign)) || (lower.len() < 50 && lower.contains("use"))
    };
    if sentence.len() > 160 || is_question(sentence) || !has_sign() {
        return false;
    }
    let choice = Choice::of(sentence);
    let says_use = has(&spaced(sentence), "use|uses");
    // "Don't run pytest" is about the job at hand, and "the fault is in the lock file, not npm" chooses nothing.
    let was_run = match (choice.chosen.len(), &choice.rejected_words[..]) {
        (1, []) => says_use && choice.rivals().into_iter().any(|(rival, _)| has_just_run(&[(*rival).to_owned()])),
        (_, []) => false,
        (_, [word]) if is_in(AMBIGUOUS, word) => false,
        (count, rejected) => (count == 1 || (count <= 2 && says_use)) && has_just_run(rejected),
    };
    was_run && choice.is_general() && !english::has_an_end(&plain(sentence))
}

/// What two ways of giving one instruction share: "Please do not push" and "don't push".
pub(crate) fn wording(rule: &str) -> String {
    const OPENERS: [&str; 7] = ["again", "also", "and", "btw", "please", "pls", "remember"];
    let words = key(rule);
    let mut rest = words.strip_suffix("please").unwrap_or(&words);
    while let Some(shorter) = OPENERS.iter().find_map(|opener| rest.strip_prefix(opener)) {
        rest = shorter;
    }
    rest.replace("donot", "dont")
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

/// How far a rule reaches by its wording alone.
pub(crate) fn reach(rule: &str) -> Reach {
    let whole = plain(rule);
    let lasts = |sentence: &str| english::plainly_lasts(sentence) || languages::is_explicit(sentence);
    if english::has_an_end(&whole) {
        Reach::Moment
    } else if english::is_for_all_projects(&whole) {
        Reach::User
    } else if sentences(&whole).into_iter().any(lasts) {
        Reach::Repository
    } else if english::is_momentary(&whole) || languages::is_momentary(&whole) {
        Reach::Moment
    } else {
        Reach::Task
    }
}

/// How far a rule reaches that someone has judged to last.
pub(crate) fn lasting_reach(rule: &str) -> Reach {
    if english::names_all_projects(&plain(rule)) { Reach::User } else { Reach::Repository }
}

/// Whether a rule says when it ends: "don't deploy today".
pub(crate) fn has_an_end(rule: &str) -> bool {
    english::has_an_end(&plain(rule))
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
    english::without_look_alikes(one_line(&text))
}

#[cfg(test)]
mod tests;
